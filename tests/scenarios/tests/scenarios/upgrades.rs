//! Kubernetes versions.

use capaso_scenarios::{CONTROL_PLANE, Manifest, POOL, World};
use serde_json::{Value, json};

fn pool_version(version: &str) -> Value {
    json!({"spec": {"template": {"spec": {"version": version}}}})
}

#[tokio::test]
async fn versions_raised_in_one_commit_go_control_plane_first() {
    let world = World::start().await;
    let manifest = Manifest::new(&world).pool("apps", json!({}));
    manifest.provision(&world).await;
    let id = world.aks_id("aks", "aks");
    let upgrading = world.azure().hold(&id);
    let mut raised =
        manifest.spec(json!({"version": "v1.34.1"})).edit("MachinePool", pool_version("v1.34.1"));
    raised.objects.reverse();
    raised.apply(&world).await;

    world.until_azure(|_| world.properties(&id)["kubernetesVersion"] == "1.34.1").await;
    world
        .until_condition(POOL, "aks-apps", "Ready", |it| {
            it.reason == "WaitingForControlPlaneVersion"
        })
        .await;
    world.settle().await;
    assert_eq!(world.get(CONTROL_PLANE, "aks").await["status"]["version"], "v1.33.5");
    assert_eq!(world.properties(&world.pool_id("apps"))["orchestratorVersion"], "1.33.5");

    drop(upgrading);
    for pool in ["aks-system", "aks-apps"] {
        world.until(POOL, pool, |it| it["status"]["version"] == "v1.34.1").await;
    }
    assert_eq!(world.get(CONTROL_PLANE, "aks").await["status"]["version"], "v1.34.1");
    assert_eq!(world.refusals(), [""; 0]);
}

#[tokio::test]
async fn the_control_plane_goes_alone_and_a_mistaken_pool_version_can_be_taken_back() {
    let world = World::start().await;
    Manifest::new(&world).provision(&world).await;
    world.patch("MachinePool", "aks-system", pool_version("v1.43.1")).await;
    world.patch(CONTROL_PLANE, "aks", json!({"spec": {"version": "v1.34.1"}})).await;
    world.until(CONTROL_PLANE, "aks", |it| it["status"]["version"] == "v1.34.1").await;
    world.settle().await;
    assert_eq!(world.properties(&world.pool_id("system"))["currentOrchestratorVersion"], "1.33.5");

    world.patch("MachinePool", "aks-system", pool_version("v1.34.1")).await;
    world
        .until_value(&world.pool_id("system"), "/properties/currentOrchestratorVersion", "1.34.1")
        .await;
    assert_eq!(world.refusals(), [""; 0]);
}

#[tokio::test]
async fn an_edit_after_aks_upgraded_and_resized_itself_sends_no_old_version_or_count() {
    let world = World::start().await;
    let manifest = Manifest::without_pools(&world, "aks")
        .pool("system", json!({"mode": "System", "scaling": {"minSize": 1, "maxSize": 5}}))
        .spec(json!({"autoUpgradeProfile": {"upgradeChannel": "stable"}}));
    manifest.provision(&world).await;
    world.settle().await;
    let (id, pool) = (world.aks_id("aks", "aks"), world.pool_id("system"));
    world.azure().edit(&id, json!({"properties": {"kubernetesVersion": "1.34.1", "currentKubernetesVersion": "1.34.1"}}));
    let properties = json!({"orchestratorVersion": "1.34.1", "currentOrchestratorVersion": "1.34.1", "count": 4});
    world.azure().edit(&pool, json!({"properties": properties}));

    world.patch(POOL, "aks-system", json!({"spec": {"nodeLabels": {"a": "b"}}})).await;
    world.until_value(&pool, "/properties/nodeLabels/a", "b").await;
    world.patch(CONTROL_PLANE, "aks", json!({"spec": {"additionalTags": {"a": "b"}}})).await;
    let control_plane =
        world.until(CONTROL_PLANE, "aks", |it| it["status"]["version"] == "v1.34.1").await;
    assert_eq!(control_plane["status"]["autoUpgradeVersion"], "v1.34.1");
    assert_eq!(world.properties(&pool)["count"], 4);

    // The MachinePool of a new pool still names the old version.
    manifest.without("MachinePool").pool("apps", json!({})).apply(&world).await;
    world
        .until_value(&world.pool_id("apps"), "/properties/currentOrchestratorVersion", "1.34.1")
        .await;
    assert_eq!(world.refusals(), [""; 0]);
}
