//! Plays the kubelets: registers the simulated Azure's Nodes with the API server.
//!
//! It acts only on changes in Azure. A Node that someone deletes stays deleted, as it would with a
//! real kubelet, so that a wrong deletion shows.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use simulated_azure::{Azure, Node};

use super::Workload;
use crate::objects::Objects;
use crate::process::POLL;

/// Runs for ever. The latest failure is kept in `log`.
pub(super) async fn mirror(azure: Azure, objects: Objects, log: PathBuf) {
    let mut changes = azure.changes();
    let mut registered = BTreeMap::new();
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

async fn follow(
    nodes: Vec<Node>,
    registered: &mut BTreeMap<String, Node>,
    objects: &Objects,
) -> Result<()> {
    let nodes: BTreeMap<_, _> = nodes.into_iter().map(|node| (node.name.clone(), node)).collect();
    let gone: Vec<_> =
        registered.keys().filter(|name| !nodes.contains_key(*name)).cloned().collect();
    for name in gone {
        objects.delete("Node", "", &name).await?;
        registered.remove(&name);
    }
    for (name, node) in nodes {
        if registered.get(&name) != Some(&node) {
            register(&node, objects).await?;
            registered.insert(name, node);
        }
    }
    Ok(())
}

async fn register(node: &Node, objects: &Objects) -> Result<()> {
    let mut labels = node.labels.clone();
    let (label, cluster) = Workload::node_label(&node.cluster_id);
    labels.insert(label.to_owned(), cluster);
    let info = json!({"kubeletVersion": node.kubelet_version});
    let ready = json!({"type": "Ready", "status": "True", "reason": "KubeletReady"});
    let object = json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": node.name, "labels": labels},
        "spec": {"providerID": node.provider_id},
        "status": {"conditions": [ready], "nodeInfo": info},
    });
    // A Node takes its status when it is created, and later only through the subresource.
    let applied: Value = objects.apply(&object).await?;
    if applied["status"]["nodeInfo"]["kubeletVersion"] != node.kubelet_version {
        let status = json!({"status": object["status"]});
        objects.patch("Node", "", &format!("{}/status", node.name), &status).await?;
    }
    Ok(())
}
