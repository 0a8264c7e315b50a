//! Clusters for which nothing is made, or not everything.

use capaso_scenarios::{AZURE_CLUSTER, World};
use serde_json::json;

use super::{delete, inventory, manifest, rule, seed_vnet, subnet};

#[tokio::test]
async fn a_refused_or_externally_managed_cluster_makes_nothing() {
    let world = World::start().await;
    let vnet = seed_vnet(&world, "net", "10.30.0.0/16");
    let range = json!({"properties": {"addressPrefix": "10.30.0.0/24"}});
    world.azure().seed(&format!("{vnet}/subnets/theirs"), range);
    let guard = json!({"name": "guard", "securityRules": [rule("web", 2200)]});
    let cases = [
        (
            "overlap",
            json!({"subnets": [subnet("web", "node", "10.0.4.0/24")]}),
            "subnets[0].cidrBlocks",
        ),
        (
            "priority",
            json!({"subnets": [{"name": "all", "role": "cluster", "securityGroup": guard}]}),
            "subnets[0].securityGroup.securityRules[0].priority",
        ),
        // Only Azure knows that the default address is outside this subnet.
        (
            "address",
            json!({
                "vnet": {"resourceGroup": "net", "name": "net"},
                "subnets": [{"name": "theirs", "role": "cluster"}],
                "apiServerLB": {"type": "Internal"},
            }),
            "apiServerLB.frontendIPs[0].privateIP",
        ),
    ];
    for (name, network, _) in &cases {
        manifest(&world, name, network.clone()).apply(&world).await;
    }
    let managed =
        json!({"metadata": {"annotations": {"cluster.x-k8s.io/managed-by": "terraform"}}});
    manifest(&world, "external", json!({})).edit(AZURE_CLUSTER, managed).apply(&world).await;

    for (name, _, field) in cases {
        let path = format!("spec.networkSpec.{field}: ");
        world
            .until_condition(AZURE_CLUSTER, name, "Ready", |it| it.message.starts_with(&path))
            .await;
    }
    world.until(AZURE_CLUSTER, "external", |it| it["metadata"]["ownerReferences"].is_array()).await;
    world.assert_silent().await;
    let external = world.get(AZURE_CLUSTER, "external").await;
    assert_eq!([&external["status"], &external["metadata"]["finalizers"]], [&json!(null); 2]);
    assert!(world.find("Secret", "external-aso-secret").await.is_none());

    for name in ["overlap", "priority", "address", "external"] {
        world.delete("Cluster", name).await;
    }
    world.until_list("Cluster", <[_]>::is_empty).await;
    assert!(world.changes().is_empty(), "{:#?}", world.changes());
}

#[tokio::test]
async fn a_cluster_without_a_control_plane_waits_for_its_endpoint_and_stays_once_handed_over() {
    let world = World::start().await;
    let hosted = json!({"spec": {"controlPlaneEnabled": false}});
    manifest(&world, "shop", json!({})).edit(AZURE_CLUSTER, hosted).apply(&world).await;
    let waits = |it: &capaso_scenarios::Condition| it.reason == "ExternallyManagedControlPlane";
    world.until_condition(AZURE_CLUSTER, "shop", "Ready", waits).await;
    assert_eq!(world.get(AZURE_CLUSTER, "shop").await["status"]["ready"], false);

    let endpoint = json!({"host": "hosted.example.com", "port": 443});
    world.patch(AZURE_CLUSTER, "shop", json!({"spec": {"controlPlaneEndpoint": endpoint}})).await;
    let cluster =
        world.until("Cluster", "shop", |it| it["status"]["failureDomains"].is_array()).await;
    assert_eq!(cluster["spec"]["controlPlaneEndpoint"], endpoint);
    assert_eq!(cluster["status"]["failureDomains"].as_array().map(Vec::len), Some(3));
    assert_eq!(world.names_in("loadBalancers"), [""; 0]);

    let before = inventory(&world);
    world.annotate(AZURE_CLUSTER, "shop", "cluster.x-k8s.io/managed-by", "terraform").await;
    delete(&world, "shop").await;
    assert_eq!(inventory(&world), before);
}
