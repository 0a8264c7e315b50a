//! Plays the kubelets and the cloud provider: registers the simulated Azure's Nodes with the API
//! server, marks those whose VMs have stopped, and deletes those whose VMs are gone.
//!
//! It acts only on changes in Azure. A Node that someone deletes stays deleted, as it would with a
//! real kubelet, so that a wrong deletion shows.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use simulated_azure::{Azure, Node};

use super::Workload;
use crate::objects::{Objects, items};
use crate::process::POLL;

/// The taints of a Node whose VM is deallocated.
const STOPPED: [&str; 2] =
    ["node.cloudprovider.kubernetes.io/shutdown", "node.kubernetes.io/unreachable"];

/// By provider ID: each Node as Azure last had it, and the name of its object.
type Registered = BTreeMap<String, (Node, String)>;

/// Runs for ever. The latest failure is kept in `log`.
pub(super) async fn mirror(azure: Azure, objects: Objects, log: PathBuf) {
    let mut changes = azure.changes();
    let mut registered = Registered::new();
    loop {
        changes.mark_unchanged();
        let outcome = follow(azure.nodes(), &mut registered, &objects).await;
        // Every call to Azure counts as a change, so let some gather.
        tokio::time::sleep(POLL).await;
        match outcome {
            Ok(()) => drop(changes.changed().await),
            Err(error) => drop(std::fs::write(&log, format!("{error:#}\n"))),
        }
    }
}

async fn follow(nodes: Vec<Node>, registered: &mut Registered, objects: &Objects) -> Result<()> {
    let nodes: BTreeMap<_, _> =
        nodes.into_iter().map(|node| (node.provider_id.clone(), node)).collect();
    let gone = registered.iter().filter(|(id, _)| !nodes.contains_key(*id));
    for (id, name) in gone.map(|(id, (_, name))| (id.clone(), name.clone())).collect::<Vec<_>>() {
        objects.delete("Node", "", &name).await?;
        registered.remove(&id);
    }
    let mut outcome = Ok(());
    for (id, node) in nodes {
        let name = match registered.get(&id) {
            Some((known, _)) if *known == node => continue,
            Some((_, name)) => name.clone(),
            // The clusters share one API server, so a name that is taken gets a domain.
            None if registered.values().any(|(_, name)| *name == node.name) => {
                format!("{}.{}", node.name, Workload::node_label(&node.cluster_id).1)
            }
            None => node.name.clone(),
        };
        // One scenario's bad Node must not keep out those of the others.
        match register(&node, &name, objects).await {
            Ok(()) => drop(registered.insert(id, (node, name))),
            Err(error) => outcome = Err(error),
        }
    }
    outcome
}

async fn register(node: &Node, name: &str, objects: &Objects) -> Result<()> {
    let mut labels = node.labels.clone();
    let (label, cluster) = Workload::node_label(&node.cluster_id);
    labels.insert(label.to_owned(), cluster);
    let role = node.is_control_plane().then_some(Node::CONTROL_PLANE);
    let taints = STOPPED.into_iter().filter(|_| !node.ready).chain(role);
    let taints: Vec<_> = taints.map(|key| json!({"key": key, "effect": "NoSchedule"})).collect();
    let (ready, reason) =
        if node.ready { ("True", "KubeletReady") } else { ("Unknown", "NodeStatusUnknown") };
    let now = k8s_openapi::jiff::Timestamp::now().strftime("%FT%TZ").to_string();
    let condition =
        json!({"type": "Ready", "status": ready, "reason": reason, "lastTransitionTime": now});
    // Cluster API calls a Node healthy only if it reports these as well.
    let relaxed = ["MemoryPressure", "DiskPressure", "PIDPressure"]
        .map(|name| json!({"type": name, "status": "False", "lastTransitionTime": now}));
    let conditions: Vec<_> = [condition].into_iter().chain(relaxed).collect();
    let object = json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": labels},
        "spec": {"providerID": node.provider_id, "taints": taints},
        "status": {"conditions": conditions, "nodeInfo": {"kubeletVersion": node.kubelet_version}},
    });
    // A Node takes its status when it is created, and later only through the subresource.
    let applied: Value = objects.apply(&object).await?;
    let has_readiness = |it: &Value| it["type"] == "Ready" && it["status"] == ready;
    if applied["status"]["nodeInfo"]["kubeletVersion"] != node.kubelet_version
        || !items(&applied["status"]["conditions"]).iter().any(has_readiness)
    {
        let status = json!({"status": object["status"]});
        objects.patch("Node", "", &format!("{name}/status"), &status).await?;
    }
    Ok(())
}
