//! The AKS rules hold on this API as on the classic one.

use capaso_scenarios::{ASO_CONTROL_PLANE, ASO_POOL, Manifest, Setup, World};
use serde_json::json;

#[tokio::test]
async fn an_upgrade_is_sequenced() {
    let world = World::start().await;
    let manifest = Manifest::aso_native(&world);
    manifest.provision(&world).await;
    let mut raised = manifest
        .edit(ASO_CONTROL_PLANE, json!({"spec": {"version": "v1.34.1"}}))
        .edit("MachinePool", json!({"spec": {"template": {"spec": {"version": "v1.34.1"}}}}));
    raised.objects.reverse();
    raised.apply(&world).await;
    world.until(ASO_POOL, "aks-system", |it| it["status"]["version"] == "v1.34.1").await;
    assert_eq!(world.get(ASO_CONTROL_PLANE, "aks").await["status"]["version"], "v1.34.1");
    assert_eq!(world.refusals(), [""; 0]);
}

#[tokio::test]
async fn what_aks_did_by_itself_is_not_undone() {
    let world = World::start().await;
    let manifest = Manifest::aso_native(&world)
        .edit_first(
            ASO_CONTROL_PLANE,
            json!({"spec": {"autoUpgradeProfile": {"upgradeChannel": "rapid"}}}),
        )
        .edit_first(
            ASO_POOL,
            json!({"spec": {"enableAutoScaling": true, "minCount": 1, "maxCount": 5}}),
        );
    manifest.provision(&world).await;
    world.settle().await;
    let (id, pool) = (world.aks_id("aks", "aks"), world.pool_id("system"));
    world.azure().edit(&id, json!({"properties": {"kubernetesVersion": "1.34.1", "currentKubernetesVersion": "1.34.1"}}));
    let properties = json!({"orchestratorVersion": "1.34.1", "currentOrchestratorVersion": "1.34.1", "count": 4});
    world.azure().edit(&pool, json!({"properties": properties}));
    let machine_pool =
        world.until("MachinePool", "aks-system", |it| it["spec"]["replicas"] == 4).await;
    assert_eq!(
        machine_pool["metadata"]["annotations"]["cluster.x-k8s.io/replicas-managed-by"],
        "aks"
    );

    let mut manifest = manifest.without("MachinePool");
    for (kind, id) in [(ASO_POOL, &pool), (ASO_CONTROL_PLANE, &id)] {
        manifest = manifest.edit_first(kind, json!({"spec": {"tags": {"a": "b"}}}));
        manifest.apply(&world).await;
        world
            .until_value(id, if kind == ASO_POOL { "/properties/tags/a" } else { "/tags/a" }, "b")
            .await;
    }
    world.until(ASO_CONTROL_PLANE, "aks", |it| it["status"]["version"] == "v1.34.1").await;
    assert_eq!(world.properties(&pool)["count"], 4);
    assert_eq!(world.refusals(), [""; 0]);
}

#[tokio::test]
async fn local_accounts_can_be_off() {
    let world =
        World::with(Setup { flags: vec!["--entra-tokens".into()], ..Setup::default() }).await;
    let spec = json!({"spec": {"aadProfile": {"managed": true}, "disableLocalAccounts": true}});
    Manifest::aso_native(&world).edit_first(ASO_CONTROL_PLANE, spec).provision(&world).await;
    assert!(world.journal().iter().all(|call| !call.id.contains("AdminCredential")));
    assert_eq!(world.nodes(&world.secret("aks-kubeconfig", "value").await).await.unwrap().len(), 1);
}

#[tokio::test]
async fn aso_may_export_straight_to_cluster_apis_secret_and_use_the_namespaces_credential() {
    let world = World::start().await;
    let exports =
        json!({"secrets": {"adminCredentials": {"name": "aks-kubeconfig", "key": "value"}}});
    let mut manifest = Manifest::aso_native(&world)
        .edit("Secret", json!({"metadata": {"name": "aso-credential"}}))
        .edit_first(ASO_CONTROL_PLANE, json!({"spec": {"operatorSpec": exports}}));
    for kind in [capaso_scenarios::ASO_CLUSTER, ASO_CONTROL_PLANE, ASO_POOL] {
        manifest = manifest.edit_first(kind, json!({"metadata": {"annotations": null}}));
    }
    manifest.provision(&world).await;
    assert_eq!(world.writes_after_restart().await, []);
    manifest.delete(&world).await;
    world.until_nothing_is_left(&[]).await;
}

#[tokio::test]
async fn a_pool_deleted_while_its_cluster_is_being_created_does_not_stay() {
    let world = World::start().await;
    let creating = world.azure().hold(&world.aks_id("aks", "aks"));
    Manifest::aso_native(&world).aso_pool("apps", json!({})).apply(&world).await;
    world.until_azure(|azure| azure.get(&world.pool_id("apps")).is_some()).await;

    world.delete("MachinePool", "aks-apps").await;
    world.until_condition(ASO_POOL, "aks-apps", "Ready", |it| it.reason == "Deleting").await;
    drop(creating);
    world.until_gone(ASO_POOL, "aks-apps").await;
    world.until_running("aks").await;
    assert_eq!(world.azure().get(&world.pool_id("apps")), None);
}
