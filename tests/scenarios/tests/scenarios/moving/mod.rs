//! `clusterctl move`, between two management clusters that share one Azure. The races are numbered
//! as in `races.md`.
//!
//! A new kind gets a case in `round_trips`: provision it, and call [`round_trip`].

mod backup;
mod races;
mod round_trips;

use capaso_scenarios::{Condition, Estate, World, text};
use serde_json::{Value, json};

const POLICY: &str = "serviceoperator.azure.com/reconcile-policy";
const MOVE: &str = "clusterctl.cluster.x-k8s.io/move";

/// A credential that ASO falls back on for an object that names none.
const NAMESPACE_CREDENTIAL: &str = r#"
apiVersion: v1
kind: Secret
metadata:
  name: aso-credential
  labels: {clusterctl.cluster.x-k8s.io/move: "true"}
stringData:
  AZURE_SUBSCRIPTION_ID: ${AZURE_SUBSCRIPTION_ID}
  AZURE_TENANT_ID: ${AZURE_TENANT_ID}
  AZURE_CLIENT_ID: ${AZURE_CLIENT_ID}"#;

/// Moves the world's one cluster to its twin, scales it there, moves it back, and deletes it.
/// `staying` are the IDs of the resources that are not the cluster's to delete.
async fn round_trip(home: &World, staying: &[String]) {
    let away = home.twin().await;
    relocate(home, &away).await;
    scale(&away).await;
    relocate(&away, home).await;
    delete(home, staying).await;
}

/// One whole move, which changes nothing in Azure, carries everything and leaves nothing.
async fn relocate(source: &World, target: &World) {
    let estate = Estate::of(source).await;
    let earlier = source.writes().len();
    source.start_move(target).finish().await;
    assert_moved(&estate, source, target).await;
    // Race 4.
    for write in source.writes().split_off(earlier) {
        assert!(write.verb == "patch" || write.resource == "events", "{write:?}");
    }
}

async fn assert_moved(estate: &Estate, source: &World, target: &World) {
    source.until_empty(&[]).await;
    estate.assert_intact(target).await;
}

/// Adds a Node to the first pool.
async fn scale(world: &World) {
    let (cluster, pool) = (&world.list("Cluster").await[0], &world.list("MachinePool").await[0]);
    let replicas = pool["spec"]["replicas"].as_i64().unwrap() + 1;
    let pools = cluster["spec"]["topology"]["workers"]["machinePools"].as_array();
    if let Some(pools) = pools {
        let label = &pool["metadata"]["labels"]["topology.cluster.x-k8s.io/pool-name"];
        let index = pools.iter().position(|it| it["name"] == *label).unwrap();
        let path = format!("/spec/topology/workers/machinePools/{index}/replicas");
        let patch = json!([{"op": "add", "path": path, "value": replicas}]);
        world.patch("Cluster", name(cluster), patch).await;
    } else {
        world.patch("MachinePool", name(pool), json!({"spec": {"replicas": replicas}})).await;
    }
    world.until("MachinePool", name(pool), |it| it["status"]["readyReplicas"] == replicas).await;
}

async fn delete(world: &World, staying: &[String]) {
    let cluster = &world.list("Cluster").await[0];
    world.delete("Cluster", name(cluster)).await;
    world.until_gone("Cluster", name(cluster)).await;
    let mut staying = staying.to_vec();
    staying.sort();
    assert_eq!(Vec::from_iter(world.resources().into_keys()), staying);
}

/// Race 11, by the steps of the manual: removes a paused copy of a cluster that lives on elsewhere.
async fn remove_spare(world: &World, except: &[&str]) {
    for kind in ["Cluster", "MachinePool"] {
        for object in world.list(kind).await {
            world.objects().delete(kind, world.namespace(), name(&object)).await.unwrap();
        }
        for object in world.list(kind).await {
            world.patch(kind, name(&object), json!({"metadata": {"finalizers": null}})).await;
        }
    }
    world.until_empty(except).await;
}

async fn until_paused(world: &World, kind: &str, name: &str, paused: bool) {
    world.until_condition(kind, name, "Paused", |it| it.is_true() == paused).await;
}

/// Waits until `Movable` names all of `words`.
async fn until_warned(world: &World, kind: &str, words: &[&str]) -> Condition {
    let names_all = |it: &Condition| words.iter().all(|word| it.message.contains(word));
    world.until_condition(kind, "aks", "Movable", |it| it.is_false() && names_all(it)).await
}

async fn label_for_move(world: &World, kind: &str, name: &str) {
    world.patch(kind, name, json!({"metadata": {"labels": {MOVE: "true"}}})).await;
}

/// A network that the user brought, as a control plane names it, and its resources.
fn seed_network(world: &World) -> (Value, [String; 3]) {
    let (group, vnet) = (world.group_id("net"), world.vnet_id("net", "hub"));
    let subnet = format!("{vnet}/subnets/nodes");
    let space = json!({"addressSpace": {"addressPrefixes": ["172.16.0.0/12"]}});
    world.azure().seed(&group, json!({"location": "westus2"}));
    world.azure().seed(&vnet, json!({"location": "westus2", "properties": space}));
    world.azure().seed(&subnet, json!({"properties": {"addressPrefix": "172.16.0.0/16"}}));
    let named = json!({"resourceGroup": "net", "name": "hub", "subnet": {"name": "nodes"}});
    (named, [group, vnet, subnet])
}

fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}
