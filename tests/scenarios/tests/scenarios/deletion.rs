//! Deletion finishes in any order, or says what blocks it.

use capaso_scenarios::{CONTROL_PLANE, Lock, Manifest, Method, POOL, World};
use serde_json::json;

const POLICY: &str = "serviceoperator.azure.com/reconcile-policy";
const IDENTITY: &[&str] = &["AzureClusterIdentity/identity"];

#[tokio::test]
async fn the_last_system_pool_waits_for_the_rest_when_all_is_pruned_at_once() {
    let world = World::start().await;
    let mut manifest = Manifest::without_pools(&world, "aks")
        .pool("apps", json!({}))
        .pool("system", json!({"mode": "System"}));
    manifest.provision(&world).await;

    world.delete("MachinePool", "aks-system").await;
    world.until_condition(POOL, "aks-system", "Ready", |it| it.reason == "LastSystemPool").await;
    assert!(world.changes().iter().all(|call| call.method != Method::DELETE));

    manifest.objects.reverse();
    manifest.delete(&world).await;
    world.until_nothing_is_left(&[]).await;
}

#[tokio::test]
async fn the_last_system_pool_goes_once_it_has_a_successor() {
    let world = World::start().await;
    Manifest::new(&world).provision(&world).await;
    world.delete("MachinePool", "aks-system").await;
    world.until_condition(POOL, "aks-system", "Ready", |it| it.reason == "LastSystemPool").await;

    Manifest::without_pools(&world, "aks")
        .pool("next", json!({"mode": "System"}))
        .apply(&world)
        .await;
    world.until_gone(POOL, "aks-system").await;
    assert_eq!(world.azure().get(&world.pool_id("system")), None);
    assert_eq!(world.refusals(), [""; 0]);
}

#[tokio::test]
async fn deleting_the_namespace_leaves_nothing() {
    let world = World::start().await;
    Manifest::new(&world).pool("apps", json!({})).provision(&world).await;
    let objects = world.objects();
    objects.delete("Namespace", "", world.namespace()).await.unwrap();
    let gone = objects.until("Namespace", "", |all| {
        all.iter().all(|it| it["metadata"]["name"] != world.namespace()).then_some(())
    });
    world.within("the namespace to go", gone).await.unwrap();
    assert_eq!(world.resources().into_keys().collect::<Vec<_>>(), [""; 0]);
}

#[tokio::test]
async fn a_cluster_whose_resources_are_gone_is_deleted_and_not_made_again() {
    let world = World::start().await;
    Manifest::new(&world).provision(&world).await;
    world.settle().await;
    world.azure().remove(&world.group_id("aks"));
    let before = world.changes().len();

    world.delete("Cluster", "aks").await;
    world.until_nothing_is_left(IDENTITY).await;
    assert!(world.changes()[before..].iter().all(|call| call.method == Method::DELETE));
}

#[tokio::test]
async fn a_cluster_whose_credential_never_worked_can_be_deleted() {
    let world = World::start().await;
    world.azure().reject_client(&world.variable("AZURE_CLIENT_ID"));
    Manifest::new(&world).apply(&world).await;
    let ready =
        world.until_condition(CONTROL_PLANE, "aks", "Ready", |it| it.reason == "Failed").await;
    assert!(ready.message.contains("deleting the cluster needs no credential"), "{ready}");

    world.delete("Cluster", "aks").await;
    world.until_nothing_is_left(IDENTITY).await;
}

#[tokio::test]
async fn a_pool_deleted_while_its_cluster_is_being_created_does_not_stay() {
    let world = World::start().await;
    let id = world.aks_id("aks", "aks");
    let creating = world.azure().hold(&id);
    Manifest::new(&world).pool("apps", json!({})).apply(&world).await;
    world.until_azure(|azure| azure.get(&world.pool_id("apps")).is_some()).await;

    world.delete("MachinePool", "aks-apps").await;
    world.until_condition(POOL, "aks-apps", "Ready", |it| it.reason == "Deleting").await;
    drop(creating);
    world.until_gone(POOL, "aks-apps").await;
    world.until_running("aks").await;
    assert_eq!(world.azure().get(&world.pool_id("apps")), None);
}

#[tokio::test]
async fn a_system_pool_that_azure_refused_at_creation_can_be_replaced() {
    let world = World::start().await;
    let refusal = world.azure().fail(
        Method::PUT,
        &world.aks_id("aks", "aks"),
        400,
        "BadRequest",
        "no such size",
    );
    Manifest::without_pools(&world, "aks")
        .pool("system", json!({"mode": "System", "sku": "Wrong"}))
        .apply(&world)
        .await;
    world
        .until_condition(POOL, "aks-system", "Ready", |it| it.message.contains("no such size"))
        .await;

    world.delete("MachinePool", "aks-system").await;
    world.until_gone("MachinePool", "aks-system").await;
    drop(refusal);
    Manifest::new(&world).provision(&world).await;
    assert_eq!(world.properties(&world.pool_id("system"))["vmSize"], "Standard_D2s_v3");
}

#[tokio::test]
async fn a_cluster_marked_detach_on_delete_stays_with_its_pools_network_and_group() {
    let world = World::start().await;
    Manifest::new(&world).pool("apps", json!({})).provision(&world).await;
    world.annotate("ManagedCluster", "aks", POLICY, "detach-on-delete").await;
    let resources: Vec<String> = world.resources().into_keys().collect();

    world.delete("Cluster", "aks").await;
    world.until_empty(IDENTITY).await;
    assert_eq!(world.resources().into_keys().collect::<Vec<_>>(), resources);
}

#[tokio::test]
async fn a_lock_that_blocks_deletion_shows_in_azures_words() {
    let world = World::start().await;
    Manifest::new(&world).provision(&world).await;
    let lock = world.azure().lock(&world.aks_id("aks", "aks"), Lock::CanNotDelete);
    world.delete("Cluster", "aks").await;
    let ready = world
        .until_condition(CONTROL_PLANE, "aks", "Ready", |it| it.reason == "DeletionFailed")
        .await;
    assert!(ready.message.contains("ScopeLocked"), "{ready}");

    drop(lock);
    world.annotate(CONTROL_PLANE, "aks", "capaso/retry", "1").await;
    world.until_nothing_is_left(IDENTITY).await;
}

/// Argo CD prunes this way. The garbage collector then unlinks each ASO object that has a parent.
#[tokio::test]
async fn a_foreground_cascade_deletes_in_azure_too() {
    let world = World::start().await;
    world.azure().seed(&world.group_id("aks"), json!({"location": "westus2"}));
    Manifest::new(&world).pool("one", json!({})).pool("two", json!({})).provision(&world).await;
    let delete = async |what: &str| {
        world.kubectl(&["delete", what, "--cascade=foreground", "--wait=false"]).await
    };

    delete("ammp/aks-one").await;
    world.until_gone(POOL, "aks-one").await;
    assert_eq!(world.azure().get(&world.pool_id("one")), None);

    world.controller().kill();
    delete("machinepool/aks-two").await;
    let unlinked =
        |it: &serde_json::Value| !it["metadata"]["ownerReferences"].to_string().contains(POOL);
    world.until("ManagedClustersAgentPool", "aks-two", unlinked).await;
    world.restart_controller().await;
    world.until_gone(POOL, "aks-two").await;
    assert_eq!(world.azure().get(&world.pool_id("two")), None);

    delete("cluster/aks").await;
    world.until_empty(IDENTITY).await;
    assert_eq!(world.resources().into_keys().collect::<Vec<_>>(), [world.group_id("aks")]);
}

#[tokio::test]
async fn orphaning_deletes_nothing_and_applying_again_takes_all_up() {
    let world = World::start().await;
    let manifest = Manifest::new(&world).pool("apps", json!({}));
    manifest.provision(&world).await;
    world
        .kubectl(&[
            "delete",
            "amcp,ammp,amc,machinepool,cluster",
            "--all",
            "--cascade=orphan",
            "--wait=false",
        ])
        .await;
    for kind in ["Cluster", "MachinePool", CONTROL_PLANE, POOL] {
        world.until_list(kind, <[_]>::is_empty).await;
    }

    manifest.edit("MachinePool", json!({"spec": {"replicas": 2}})).provision(&world).await;
    assert_eq!(world.properties(&world.pool_id("apps"))["count"], 2);
    assert!(world.changes().iter().all(|call| call.method != Method::DELETE));
    world.delete("Cluster", "aks").await;
    world.until_nothing_is_left(IDENTITY).await;
}
