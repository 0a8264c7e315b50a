//! AzureCluster by itself: the network of a self-managed cluster, with no machine in it.

mod brought;
mod changes;
mod refusals;
mod sharing;

use capaso_scenarios::{AZURE_CLUSTER, Manifest, Namespace, World};
use serde_json::{Value, json};

const LOCATION: &str = "westus2";

fn manifest(namespace: &Namespace, name: &str, network: Value) -> Manifest {
    let spec = json!({"spec": {"networkSpec": network}});
    Manifest::self_managed(namespace, name).edit(AZURE_CLUSTER, spec)
}

/// Applies a cluster, and waits until Cluster API has it as provisioned.
async fn provision(world: &World, name: &str, network: Value) -> Value {
    manifest(world, name, network).apply(world).await;
    let is_up = |it: &Value| it["status"]["initialization"]["infrastructureProvisioned"] == true;
    world.until("Cluster", name, is_up).await;
    world.until_ready(AZURE_CLUSTER, name).await
}

async fn delete(world: &World, name: &str) {
    world.delete("Cluster", name).await;
    world.until_gone("Cluster", name).await;
}

fn subnet(name: &str, role: &str, cidr: &str) -> Value {
    json!({"name": name, "role": role, "cidrBlocks": [cidr]})
}

fn rule(name: &str, priority: u32) -> Value {
    json!({
        "name": name, "description": name, "priority": priority, "direction": "Inbound",
        "protocol": "Tcp", "source": "*", "sourcePorts": "*", "destination": "*",
        "destinationPorts": "80",
    })
}

/// Somebody else's network, in a group of its name.
fn seed_vnet(world: &World, name: &str, cidr: &str) -> String {
    world.azure().seed(&world.group_id(name), json!({"location": LOCATION}));
    let (id, space) = (world.vnet_id(name, name), json!({"addressPrefixes": [cidr]}));
    world.azure().seed(&id, json!({"location": LOCATION, "properties": {"addressSpace": space}}));
    id
}

/// What is in Azure, as `<group>/<type>/<name>` and so on.
fn inventory(world: &World) -> Vec<String> {
    let prefix = world.group_id("");
    let short = |id: String| id.replace(&prefix, "").replace("providers/Microsoft.Network/", "");
    let mut all: Vec<_> = world.resources().into_keys().map(short).collect();
    all.sort();
    all
}
