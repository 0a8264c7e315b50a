//! Templates, applied as they are published.

use std::fs;

use capaso_scenarios::{ASO_POOL, World, upstream};
use serde_json::json;

use super::topology::{Api, flavor, prepare, until_at_rest};

on_both_apis!(capzs_class_and_topology_run_and_upgrade_unchanged);
async fn capzs_class_and_topology_run_and_upgrade_unchanged(api: Api) {
    let Some(folder) = upstream("upstream/capz-templates") else { return };
    let world = World::start().await;
    prepare(&world).await;
    world.set("CLUSTER_CLASS_NAME", "capz");
    for part in ["clusterclass", "topology"] {
        let file = folder.join(format!("cluster-template-{}-{part}.yaml", api.name()));
        world.apply(&fs::read_to_string(file).unwrap()).await;
    }
    until_at_rest(&world, "aks").await;

    world.patch("Cluster", "aks", json!({"spec": {"topology": {"version": "v1.34.1"}}})).await;
    let versions = || {
        let all = world.resources().into_values();
        let pools = all.map(|mut it| it["properties"]["currentOrchestratorVersion"].take());
        pools.filter(|it| !it.is_null()).collect::<Vec<_>>()
    };
    world.until_azure(|_| versions() == ["1.34.1"; 2]).await;
    until_at_rest(&world, "aks").await;

    world.delete("Cluster", "aks").await;
    world.until_gone("Cluster", "aks").await;
    assert_eq!(world.resources().len(), 0);
}

#[tokio::test]
async fn the_aks_aso_flavor_runs() {
    let world = World::start().await;
    prepare(&world).await;
    world.apply(&flavor("cluster-template-aks-aso")).await;
    world.until_running("aks").await;
    for (pool, mode) in [("pool0", "System"), ("pool1", "User")] {
        world.until_ready(ASO_POOL, &format!("aks-{pool}")).await;
        assert_eq!(world.properties(&world.pool_id(pool))["mode"], mode);
    }
    world.assert_silent().await;
    assert_eq!(world.refusals(), [""; 0]);
}
