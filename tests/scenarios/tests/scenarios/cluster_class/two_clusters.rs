//! A class that is shared.

use capaso_scenarios::World;
use serde_json::{Value, json};

use super::topology::{Api, Topology, until_at_rest};

on_both_apis!(a_class_of_placeholders_in_another_namespace_makes_two_clusters);
async fn a_class_of_placeholders_in_another_namespace_makes_two_clusters(api: Api) {
    let world = World::start().await;
    let classes = world.unwatched_namespace("classes").await;
    classes.apply_all(&api.class_of_placeholders("blank")).await;
    let (azure, vnet) = (world.azure(), world.vnet_id("Shared_RG", "hub"));
    let subnet = format!("{vnet}/subnets/nodes");
    let space = json!({"addressSpace": {"addressPrefixes": ["172.16.0.0/12"]}});
    azure.seed(&world.group_id("Shared_RG"), json!({"location": "eastus", "tags": {"a": "b"}}));
    azure.seed(&vnet, json!({"location": "westus2", "properties": space}));
    azure.seed(&subnet, json!({"properties": {"addressPrefix": "172.16.0.0/16"}}));
    let before = world.resources();

    let mut own = Topology::new(&world, api, "own").await;
    let mut guest = Topology::new(&world, api, "guest").await;
    guest.set("subnetID", subnet.as_str()).set("resourceGroup", "Shared_RG");
    guest.cluster["spec"]["clusterNetwork"] = json!({"services": {"cidrBlocks": ["10.96.0.0/16"]}});
    for topology in [&mut own, &mut guest] {
        topology.spec()["classRef"] = json!({"name": "blank", "namespace": classes.namespace()});
        topology.apply().await;
    }
    world.until_running("guest").await;
    until_at_rest(&world, "own").await;
    until_at_rest(&world, "guest").await;
    let (own_id, guest_id) = (world.aks_id("own", "own"), world.aks_id("Shared_RG", "guest"));
    for pool in ["pool0", "pool1"] {
        let subnet_of =
            |id| world.properties(&format!("{id}/agentPools/{pool}"))["vnetSubnetID"].take();
        assert_eq!(subnet_of(&guest_id), subnet);
        assert_ne!(subnet_of(&own_id), subnet);
    }
    assert_eq!(world.properties(&guest_id)["networkProfile"]["dnsServiceIP"], "10.96.0.10");
    assert!(!json!(world.resources()).to_string().contains("replace_me"));
    let refusal = own.refusal("subnetID", "nodes").await;
    assert!(refusal.contains("subnetID") && refusal.contains("must be an ARM ID"), "{refusal}");
    let refusal = guest.refusal("resourceGroup", Value::Null).await;
    assert!(
        refusal.contains("resourceGroup") && refusal.contains("cannot be changed"),
        "{refusal}"
    );

    let staying = azure.resources(&world.group_id("own"));
    world.delete("Cluster", "guest").await;
    world.until_gone("Cluster", "guest").await;
    assert_eq!(azure.resources(&world.group_id("own")), staying);
    assert_eq!(azure.resources(&world.group_id("Shared_RG")), before);
    assert!(before.keys().all(|id| world.changes_to(id).is_empty()));
}
