//! Pools whose size somebody else decides.

use capaso_scenarios::{Manifest, POOL, World};
use serde_json::json;

const MANAGED_BY: &str = "cluster.x-k8s.io/replicas-managed-by";

#[tokio::test]
async fn the_autoscalers_size_flows_to_the_machine_pool_down_to_zero() {
    let world = World::start().await;
    Manifest::new(&world)
        .pool("apps", json!({"scaling": {"minSize": 0, "maxSize": 5}}))
        .provision(&world)
        .await;
    let id = world.pool_id("apps");
    assert_eq!(world.properties(&id)["count"], 1);
    assert!(world.changes_to(&id).iter().all(|put| put.body["properties"]["count"].is_null()));
    let puts = world.changes().len();

    for count in [3, 0, 2] {
        world.azure().edit(&id, json!({"properties": {"count": count}}));
        let pool =
            world.until("MachinePool", "aks-apps", |it| it["spec"]["replicas"] == count).await;
        assert_eq!(pool["metadata"]["annotations"][MANAGED_BY], "true");
        world.until(POOL, "aks-apps", |it| it["status"]["replicas"] == count).await;
        assert_eq!(world.writes_after_restart().await, []);
    }
    assert_eq!(world.changes().len(), puts);

    world.patch(POOL, "aks-apps", json!({"spec": {"scaling": null}})).await;
    world.until_value(&id, "/properties/enableAutoScaling", false).await;
    world
        .until("MachinePool", "aks-apps", |it| it["metadata"]["annotations"][MANAGED_BY].is_null())
        .await;
    assert_eq!(world.properties(&id)["count"], 2);
    world.patch("MachinePool", "aks-apps", json!({"spec": {"replicas": 0}})).await;
    world.until_value(&id, "/properties/count", 0).await;
    assert_eq!(world.refusals(), [""; 0]);
}

#[tokio::test]
async fn another_managers_claim_on_the_replicas_is_respected() {
    let world = World::start().await;
    let claim = json!({"metadata": {"annotations": {MANAGED_BY: "karpenter"}}});
    Manifest::new(&world).edit("MachinePool", claim).provision(&world).await;
    let id = world.pool_id("system");
    world.azure().edit(&id, json!({"properties": {"count": 3}}));
    world.patch(POOL, "aks-system", json!({"spec": {"nodeLabels": {"a": "b"}}})).await;
    world.until_value(&id, "/properties/nodeLabels/a", "b").await;

    let pool = world.until("MachinePool", "aks-system", |it| it["spec"]["replicas"] == 3).await;
    assert_eq!(pool["metadata"]["annotations"][MANAGED_BY], "karpenter");
    assert_eq!(world.properties(&id)["count"], 3);
}
