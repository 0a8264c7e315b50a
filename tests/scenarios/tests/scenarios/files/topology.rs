//! A class and its Cluster render as the objects do that the topology controller makes of them.

use std::fs;

use capaso_scenarios::{Setup, World, text, upstream};
use serde_json::{Value, json};

use super::render;
use crate::cluster_class::topology::{Api, Topology, flavor, prepare};

/// The characters that Cluster API draws for a name.
const RANDOM: &str = "bcdfghjklmnpqrstvwxz2456789";

/// Nothing has to reach Azure for this.
async fn world() -> World {
    let world = World::with(Setup { stopped: true, ..Setup::default() }).await;
    prepare(&world).await;
    world.set("AZURE_CONTROL_PLANE_MACHINE_TYPE", "Standard_D4s_v3");
    world.set("CONTROL_PLANE_MACHINE_COUNT", "3");
    world
}

#[tokio::test]
async fn our_aks_classes_with_every_variable() {
    for api in [Api::Classic, Api::AsoNative] {
        let world = world().await;
        let mut topology = Topology::new(&world, api, "shop").await;
        let fleet =
            format!("{}/providers/Microsoft.ContainerService/fleets/all", world.group_id("fleets"));
        topology.set("resourceGroup", "brought").set("fleet", json!({"id": fleet}));
        topology.set("subnetID", format!("{}/subnets/nodes", world.vnet_id("network", "hub")));
        let overrides = json!([
            {"name": "vmSize", "value": "Standard_D8s_v5"},
            {"name": "autoscaling", "value": {"minSize": 2, "maxSize": 5}},
        ]);
        topology.pools().push(json!({"name": "large", "class": "default-worker", "variables": {"overrides": overrides}}));
        compare(&world, [api.class(), vec![topology.cluster]].concat()).await;
    }
}

#[tokio::test]
async fn our_self_managed_class() {
    let world = world().await;
    let files = ["clusterclass-self-managed", "cluster-template-topology"]
        .map(|name| world.parse(&flavor(name)));
    compare(&world, files.concat()).await;
}

#[tokio::test]
async fn capzs_classes() {
    let Some(folder) = upstream("upstream/capz-templates") else { return };
    for prefix in ["cluster-template", "cluster-template-aks", "cluster-template-aks-aso"] {
        let world = world().await;
        world.set("CLUSTER_CLASS_NAME", "capz");
        let files = ["clusterclass", "topology"].map(|part| {
            world.parse(&fs::read_to_string(folder.join(format!("{prefix}-{part}.yaml"))).unwrap())
        });
        compare(&world, files.concat()).await;
    }
}

async fn compare(world: &World, mut sources: Vec<Value>) {
    sources.iter_mut().for_each(|it| it["metadata"]["namespace"] = world.namespace().into());
    world.apply_all(&sources).await;
    let cluster = sources.iter().find(|it| it["kind"] == "Cluster").unwrap();
    let topology = &cluster["spec"]["topology"];
    for (kind, list) in
        [("MachinePool", "machinePools"), ("MachineDeployment", "machineDeployments")]
    {
        let count = topology["workers"][list].as_array().map_or(0, Vec::len);
        world.until_list(kind, |all| all.len() == count).await;
    }
    let name = text(&cluster["metadata"]["name"]);
    world.until("Cluster", name, |it| it["spec"]["controlPlaneRef"].is_object()).await;

    // Without its class, the export can only be rendered from what Cluster API made.
    let mut made = world.everything().await;
    made.retain(|it| {
        let is_made = it["metadata"]["labels"]["topology.cluster.x-k8s.io/owned"].is_string();
        let is_machine = ["Machine", "AzureMachine"].contains(&text(&it["kind"]));
        it["kind"] == "Cluster" || (is_made && !is_machine)
    });
    let mut export = list(&made);
    for name in made.iter().map(|it| text(&it["metadata"]["name"])) {
        let is_random =
            |(_, end): &(&str, &str)| end.len() == 5 && end.chars().all(|it| RANDOM.contains(it));
        if let Some((start, _)) = name.rsplit_once('-').filter(is_random) {
            export = export.replace(name, &format!("{start}-xxxxx"));
        }
    }
    let identities: Vec<_> =
        sources.iter().filter(|it| it["kind"] == "AzureClusterIdentity").cloned().collect();

    let (expected, expanded) = (render(&(export + &list(&identities))), render(&list(&sources)));
    assert!(expected.len() >= 4, "{expected:?}");
    expected.iter().zip(&expanded).for_each(|(expected, expanded)| assert_eq!(expanded, expected));
    assert_eq!(expanded.len(), expected.len());
}

fn list(objects: &[Value]) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()
}
