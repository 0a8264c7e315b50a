//! An AKS cluster that was there before.

use capaso_scenarios::{CONTROL_PLANE, Method, World};
use serde_json::json;

use super::topology::{Api, Topology};

const ADOPT: &str = "sigs.k8s.io/cluster-api-provider-azure-adopt";

on_both_apis!(an_existing_cluster_joins_a_class_and_follows_its_topology);
async fn an_existing_cluster_joins_a_class_and_follows_its_topology(api: Api) {
    let world = World::start().await;
    let (azure, id) = (world.azure(), world.aks_id("old", "legacy"));
    let pool_id = format!("{id}/agentPools/nodepool1");
    let pool = json!({
        "name": "nodepool1", "mode": "System", "count": 2, "vmSize": "Standard_D4s_v3",
        "type": "VirtualMachineScaleSets",
    });
    let properties = json!({
        "kubernetesVersion": "1.33.5", "dnsPrefix": "legacy-dns", "agentPoolProfiles": [pool],
        "networkProfile": {"networkPlugin": "azure"},
    });
    let identity = json!({"type": "SystemAssigned"});
    azure.seed(&world.group_id("old"), json!({"location": "westus2"}));
    azure.seed(&id, json!({"location": "westus2", "identity": identity, "properties": properties}));
    let (before, address) = (world.resources(), world.properties(&id)["fqdn"].take());

    world.apply_all(&api.class()).await;
    let mut topology = Topology::new(&world, api, "legacy").await;
    topology.cluster["spec"].as_object_mut().unwrap().remove("clusterNetwork");
    topology.set("resourceGroup", "old").set("vmSize", "Standard_D4s_v3");
    *topology.pools() =
        vec![json!({"name": "nodepool1", "class": "default-system", "replicas": 2})];
    if api == Api::Classic {
        topology.apply().await;
        world
            .until_condition(CONTROL_PLANE, "legacy", "Ready", |it| it.reason == "NotAdopted")
            .await;
        world.assert_silent().await;
        assert_eq!(world.changes().len(), 0);
        topology.spec()["controlPlane"] = json!({"metadata": {"annotations": {ADOPT: "true"}}});
    } else {
        topology.set("dnsPrefix", "legacy-dns");
    }
    topology.converge().await;
    assert!(world.resources().keys().eq(before.keys()));
    assert_eq!(world.properties(&id)["fqdn"], address);
    assert_eq!(world.properties(&pool_id)["count"], 2);

    topology.spec()["version"] = json!("v1.34.1");
    topology.apply().await;
    world.until_value(&pool_id, "/properties/currentOrchestratorVersion", "1.34.1").await;
    assert!(world.changes().iter().all(|call| call.method == Method::PUT));

    world.delete("Cluster", "legacy").await;
    world.until_gone("Cluster", "legacy").await;
    assert_eq!(world.resources().into_keys().collect::<Vec<_>>(), [world.group_id("old")]);
    assert_eq!(world.refusals(), [""; 0]);
}
