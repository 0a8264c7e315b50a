//! AzureMachines, and the pools that are made of the same VMs.

mod creation;
mod frozen;
mod pools;
mod removal;
mod rollouts;

use capaso_scenarios::{Manifest, Method, World, text};
use serde_json::{Value, json};

/// What stays once the Cluster `shop` has been deleted.
const USERS_OWN: [&str; 4] = [
    "Secret/shop-kubeconfig",
    "Secret/control-plane-data",
    "Secret/worker-data",
    "AzureClusterIdentity/identity",
];

/// The cluster `shop` with the control plane machine `cp`.
fn cluster(world: &World) -> Manifest {
    Manifest::self_managed(world, "shop").control_plane_machine("cp", json!({}))
}

fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

fn puts(world: &World, id: &str) -> usize {
    world.changes_to(id).iter().filter(|call| call.method == Method::PUT).count()
}

/// Applies only the objects that `more` adds to a cluster which is there already.
async fn add(world: &World, more: impl FnOnce(Manifest) -> Manifest) {
    let mut manifest = Manifest::self_managed(world, "shop");
    manifest.objects.clear();
    more(manifest).apply(world).await;
}

/// Waits until the pool has settled with these machines, by the numbers in their names.
async fn until_pool_has(world: &World, pool: &str, numbers: &[u32]) {
    let expected: Vec<String> = numbers.iter().map(|it| format!("{pool}-{it:05}")).collect();
    let is_as_expected = |pool: &Value| {
        let ids = pool["spec"]["providerIDList"].as_array().into_iter().flatten();
        ids.filter_map(|id| text(id).rsplit('/').next()).eq(&expected)
    };
    world.until("AzureMachinePool", pool, is_as_expected).await;
    world.until_ready("AzureMachinePool", pool).await;
    world.until_running("shop").await;
    let mut vms = world.names_in("virtualMachines");
    vms.retain(|vm| vm.starts_with(&format!("{pool}-")));
    assert_eq!(vms, expected);
}

async fn scale(world: &World, pool: &str, replicas: u32) {
    world.patch("MachinePool", pool, json!({"spec": {"replicas": replicas}})).await;
}

async fn delete_cluster(world: &World) {
    world.delete("Cluster", "shop").await;
    world.until_nothing_is_left(&USERS_OWN).await;
}
