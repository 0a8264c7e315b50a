//! Moves that meet a crash, a deletion or a slow API server, or that stop half way.

use capaso_scenarios::{CONTROL_PLANE, Estate, Manifest, Method, POOL, World, condition, text};
use serde_json::{Value, json};

use super::{
    NAMESPACE_CREDENTIAL, POLICY, assert_moved, delete, name, remove_spare, seed_network,
    until_paused,
};

const AGENT_POOL: &str = "ManagedClustersAgentPool";
const BLOCK_MOVE: &str = "clusterctl.cluster.x-k8s.io/block-move";
const DELETE_FOR_MOVE: &str = "clusterctl.cluster.x-k8s.io/delete-for-move";
/// What no Cluster owns.
const CREDENTIALS: [&str; 2] = ["AzureClusterIdentity/identity", "Secret/aso-credential"];
/// Matches clusterctl's last request for an object that it deletes.
const FINALIZERS_GO: &str =
    "has(oldObject.metadata.finalizers) && !has(object.metadata.finalizers)";

/// As the manual says: clusterctl refuses a paused Cluster, and waits only for a `block-move` that
/// it saw at its start.
async fn resume(world: &World) {
    world.set_paused("aks", false).await;
    until_paused(world, CONTROL_PLANE, "aks", false).await;
    until_paused(world, POOL, "aks-system", false).await;
}

fn policy(object: &Value) -> &Value {
    &object["metadata"]["annotations"][POLICY]
}

/// Races 1, 2 and 5.
#[tokio::test]
async fn a_move_outlasts_capaso_at_both_ends_and_can_be_run_again() {
    let source = World::start().await;
    let target = source.twin().await;
    source.apply(NAMESPACE_CREDENTIAL).await;
    Manifest::new(&source).provision(&source).await;
    let witness = "example.com/witness";
    let patch = json!([{"op": "add", "path": "/metadata/finalizers/-", "value": witness}]);
    source.patch("ResourceGroup", "aks", patch).await;
    let estate = Estate::of(&source).await;

    source.controller().kill();
    let half_way = target.gate("CREATE", "managedclusters", "true").await;
    let mut moving = source.start_move(&target);
    moving.until_blocked().await;
    assert_eq!(target.everything().await.len(), 0);
    source.restart_controller().await;
    moving.until_at(&half_way).await;
    moving.kill().await;
    half_way.open().await;
    let copies = [source.aso_objects().await, target.aso_objects().await];
    assert!(copies.iter().all(|all| !all.is_empty() && all.iter().all(|it| policy(it) == "skip")));

    resume(&source).await;
    target.controller().kill();
    let erasing = format!("'{DELETE_FOR_MOVE}' in object.metadata.annotations");
    let copied = source.gate("UPDATE", "managedclustersagentpools", &erasing).await;
    let group_deleted = source.gate("UPDATE", "resourcegroups", FINALIZERS_GO).await;
    let owner_deleted = source.gate("UPDATE", "azuremanagedcontrolplanes", FINALIZERS_GO).await;
    let mut moving = source.start_move(&target);
    moving.until_at(&copied).await;
    source.controller().kill();
    copied.open().await;

    // ASO meets a deletion with no `skip`, a credential to fall back on, and nobody to stop it.
    moving.until_at(&group_deleted).await;
    let released = |it: &Value| it["metadata"]["finalizers"] == json!([witness]);
    assert!(policy(&source.until("ResourceGroup", "aks", released).await).is_null());
    group_deleted.open().await;

    moving.until_at(&owner_deleted).await;
    let earlier = source.writes().len();
    source.restart_controller().await;
    source.settle().await;
    let writes = source.writes().split_off(earlier);
    assert!(writes.iter().all(|it| it.resource.starts_with("azuremanagedclusters")), "{writes:?}");
    owner_deleted.open().await;
    moving.finish().await;

    target.restart_controller().await;
    assert_moved(&estate, &source, &target).await;
}

/// Races 3 and 11. An object whose annotations clusterctl has erased looks like one that is ours.
#[tokio::test]
async fn a_move_can_be_given_up_though_it_has_begun_to_delete() {
    let source = World::start().await;
    let target = source.twin().await;
    let (network, brought) = seed_network(&source);
    source.apply(NAMESPACE_CREDENTIAL).await;
    Manifest::new(&source).spec(json!({"virtualNetwork": network})).provision(&source).await;
    let estate = Estate::of(&source).await;

    source.annotate("Namespace", source.namespace(), POLICY, "skip").await;
    let copying = target.gate("CREATE", "clusters", "true").await;
    let erased = source.gate("DELETE", "virtualnetworkssubnets", "true").await;
    let mut moving = source.start_move(&target);
    moving.until_at(&copying).await;
    source.controller().kill();
    copying.open().await;
    moving.until_at(&erased).await;
    moving.kill().await;
    erased.open().await;

    // ASO cannot read the bare object's resource, and would succeed in writing it.
    let subnet = source.until("VirtualNetworksSubnet", "hub-nodes", |it| {
        condition(it, "Ready").message.contains("no resource id")
    });
    assert!(policy(&subnet.await).is_null());

    source.restart_controller().await;
    until_paused(&source, CONTROL_PLANE, "aks", true).await;
    remove_spare(&target, &CREDENTIALS).await;
    source.settle().await;
    let lifted = json!({"metadata": {"annotations": {POLICY: null}}});
    source.patch("Namespace", source.namespace(), lifted).await;
    resume(&source).await;
    estate.assert_intact(&source).await;
    delete(&source, &brought).await;
}

/// Race 11, from the other side.
#[tokio::test]
async fn a_move_that_stopped_while_deleting_can_be_finished_by_hand() {
    let source = World::start().await;
    let target = source.twin().await;
    Manifest::aso_native(&source).provision(&source).await;
    let estate = Estate::of(&source).await;

    let deleted = source.gate("UPDATE", "azureasomanagedmachinepools", FINALIZERS_GO).await;
    let mut moving = source.start_move(&target);
    moving.until_at(&deleted).await;
    moving.kill().await;
    deleted.open().await;

    let marked = |it: &&Value| it["metadata"]["annotations"][DELETE_FOR_MOVE].is_string();
    for object in source.everything().await.iter().filter(marked) {
        let (kind, patch) = (text(&object["kind"]), json!({"metadata": {"finalizers": null}}));
        // ASO may have released its own by now.
        source.objects().patch(kind, source.namespace(), name(object), &patch).await.ok();
    }
    remove_spare(&source, &["Secret/credential"]).await;
    target.set_paused("aks", false).await;
    estate.assert_intact(&target).await;
}

/// Races 10 and 6.
#[tokio::test]
async fn what_is_going_stays_gone_and_what_is_coming_arrives() {
    let source = World::start().await;
    let target = source.twin().await;
    Manifest::new(&source).pool("apps", json!({})).provision(&source).await;
    let (apps, system) = (source.pool_id("apps"), source.pool_id("system"));

    let deleting = source.azure().hold(&apps);
    source.delete("MachinePool", "aks-apps").await;
    let asked = || source.changes_to(&apps).iter().any(|it| it.method == Method::DELETE);
    source.until_azure(|_| asked()).await;
    let mut moving = source.start_move(&target);
    moving.until_blocked().await;
    until_paused(&source, CONTROL_PLANE, "aks", true).await;
    let assert_blocks = async || {
        source.settle().await;
        let pool = source.get(POOL, "aks-apps").await;
        assert!(pool["metadata"]["annotations"][BLOCK_MOVE].is_string());
        assert!(condition(&pool, "Paused").is_false());
    };
    assert_blocks().await;
    drop(deleting);
    source.until_gone(AGENT_POOL, "aks-apps").await;
    assert_blocks().await;
    moving.kill().await;
    assert_eq!(target.everything().await.len(), 0);
    resume(&source).await;
    source.until_gone("MachinePool", "aks-apps").await;

    // clusterctl has made its list when an extension appears and a pool begins to grow.
    let listed = source.gate("UPDATE", "clusters", "object.spec.?paused.orValue(false)").await;
    let mut moving = source.start_move(&target);
    moving.until_at(&listed).await;
    let extension = json!([{"name": "flux", "extensionType": "microsoft.flux"}]);
    source.patch(CONTROL_PLANE, "aks", json!({"spec": {"extensions": extension}})).await;
    source.until_ready(CONTROL_PLANE, "aks").await;
    let growing = source.azure().hold(&system);
    source.patch("MachinePool", "aks-system", json!({"spec": {"replicas": 2}})).await;
    source.until_azure(|_| source.properties(&system)["provisioningState"] != "Succeeded").await;
    listed.open().await;
    moving.finish().await;
    source.until_empty(&[]).await;
    drop(growing);

    Estate::of(&target).await;
    assert_eq!(target.properties(&system)["count"], 2);
    let extension = &target.list("Extension").await[0];
    assert_eq!(policy(extension), "manage");
    let deleted = source.changes().into_iter().filter(|it| it.method == Method::DELETE);
    assert_eq!(Vec::from_iter(deleted.map(|it| it.id)), [&*apps]);
    assert_eq!(target.azure().get(&apps), None);
}
