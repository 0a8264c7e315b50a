//! The default template, with the real kubeadm bootstrap and control plane providers.
//!
//! Nothing is supplied: Cluster API makes the CA and the kubeconfig, and reaches the workload
//! cluster at the endpoint that capaso published, through the load balancer that capaso made.

use std::collections::BTreeSet;

use capaso_scenarios::{MACHINE_TEMPLATE, SSH_KEY, World, condition, text, upstream};
use serde_json::{Value, json};

const CLUSTER: &str = "kubeadm";
const CONTROL_PLANE: &str = "kubeadm-control-plane";
const WORKERS: &str = "kubeadm-md-0";

/// CAPZ's, or else our own.
fn template() -> String {
    let ours = || capaso_bed::repository().join("manifests/flavors/cluster-template.yaml");
    let file = upstream("upstream/capz-templates/cluster-template.yaml").unwrap_or_else(ours);
    std::fs::read_to_string(file).unwrap()
}

/// Waits for this many workers, none of which is in `gone`, and returns their names.
async fn until_workers(world: &World, count: usize, gone: &[String]) -> Vec<String> {
    let name = |machine: &Value| text(&machine["metadata"]["name"]).to_owned();
    let is_settled = |all: &[Value]| {
        all.len() == count + 1
            && all.iter().all(|it| it["status"]["phase"] == "Running" && !gone.contains(&name(it)))
    };
    let machines = world.until_list("Machine", is_settled).await;
    let ids = |objects: &[Value]| {
        BTreeSet::from_iter(objects.iter().map(|it| text(&it["spec"]["providerID"]).to_owned()))
    };
    assert_eq!(ids(&machines), ids(&world.nodes_of(&world.workload_id(CLUSTER)).await));
    // The control plane has a second disk, for etcd.
    let counts =
        ["virtualMachines", "networkInterfaces", "disks"].map(|it| world.names_in(it).len());
    assert_eq!(counts, [count + 1, count + 1, count + 2]);
    machines.iter().map(name).filter(|name| name.starts_with(WORKERS)).collect()
}

#[tokio::test]
async fn the_default_template_comes_up_scales_rolls_heals_and_goes() {
    let world = World::start().await;
    world.set("CLUSTER_NAME", CLUSTER);
    world.set("WORKER_MACHINE_COUNT", "1");
    world.set("AZURE_CONTROL_PLANE_MACHINE_TYPE", "Standard_D2s_v3");
    world.set("AZURE_SSH_PUBLIC_KEY_B64", SSH_KEY);
    let group = world.group_id("capz-ci");
    let identities = "providers/Microsoft.ManagedIdentity/userAssignedIdentities";
    let identity = format!("{group}/{identities}/cloud-provider-user-identity");
    for id in [&group, &identity] {
        world.azure().seed(id, json!({"location": "westus2"}));
    }
    world.apply(&template()).await;

    world
        .until("KubeadmControlPlane", CONTROL_PLANE, |it| condition(it, "Initialized").is_true())
        .await;
    let first = until_workers(&world, 1, &[]).await;
    let data = world.azure().bootstrap_data(&world.vm_id(CLUSTER, &first[0])).unwrap();
    assert_eq!(data, world.secret(&first[0], "value").await);
    assert!(
        data.contains("kubeadm join") && data.contains("kubeadm-node-nsg"),
        "azure.json is missing"
    );

    world.patch("MachineDeployment", WORKERS, json!({"spec": {"replicas": 2}})).await;
    let scaled = until_workers(&world, 2, &[]).await;
    assert!(scaled.contains(&first[0]));

    let mut larger = world.get(MACHINE_TEMPLATE, WORKERS).await;
    larger["metadata"] = json!({"name": "larger"});
    larger["status"].take();
    larger["spec"]["template"]["spec"]["vmSize"] = "Standard_D4s_v3".into();
    world.apply_all(&[larger]).await;
    let machine = json!({"spec": {"infrastructureRef": {"name": "larger"}}});
    world.patch("MachineDeployment", WORKERS, json!({"spec": {"template": machine}})).await;
    let rolled = until_workers(&world, 2, &scaled).await;
    for vm in rolled.iter().map(|name| world.properties(&world.vm_id(CLUSTER, name))) {
        assert_eq!(vm["hardwareProfile"]["vmSize"], "Standard_D4s_v3");
    }

    let selector = json!({"matchLabels": {"cluster.x-k8s.io/deployment-name": WORKERS}});
    let check = json!({
        "apiVersion": "cluster.x-k8s.io/v1beta2",
        "kind": "MachineHealthCheck",
        "metadata": {"name": "workers"},
        "spec": {"clusterName": CLUSTER, "selector": selector},
    });
    world.apply_all(&[check]).await;
    let lost = world.vm_id(CLUSTER, &rolled[0]);
    let earlier = world.changes_to(&lost);
    world.azure().remove(&lost);
    assert!(until_workers(&world, 2, &rolled[..1]).await.contains(&rolled[1]));
    assert_eq!(world.changes_to(&lost), earlier, "a VM that is gone is not made again");
    world.assert_silent().await;

    world.delete("Cluster", CLUSTER).await;
    world.until_empty(&["AzureClusterIdentity/identity"]).await;
    assert_eq!(Vec::from_iter(world.resources().into_keys()), [group, identity]);
}
