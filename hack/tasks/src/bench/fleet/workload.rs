//! One address for all workload clusters. The token says which is meant, and each has a connection
//! and a Node watch of its own, as in life.

use std::sync::Arc;

use anyhow::Result;
use capaso_bed::Authority;
use http::header::AUTHORIZATION;
use serde_json::{Value, json};

use super::https::{self, Address, Https};
use super::manifests::POOLS;

/// Brings a kubeconfig to the 10 kB of one from AKS, whose three certificates and keys have 4,096 bits.
const BALLAST: usize = 8_800;

pub fn kubeconfig(address: &Address, node_group: &str) -> String {
    let mut config: Value =
        serde_json::from_str(&address.kubeconfig(node_group)).unwrap_or_default();
    config["extensions"] = json!([{"name": "ballast", "extension": {"text": "x".repeat(BALLAST)}}]);
    config.to_string()
}

pub async fn serve(authority: Arc<Authority>) -> Result<Https> {
    Https::start(authority, |request| {
        if https::parameter(&request, "watch").is_some() {
            return https::lines(&request, futures::stream::pending());
        }
        let group = https::header(&request, AUTHORIZATION).trim_start_matches("Bearer ");
        let nodes = POOLS.map(|(pool, _)| node(group, pool));
        https::whole(200, json!({"metadata": {"resourceVersion": "1"}, "items": nodes}).to_string())
    })
    .await
}

/// Most of a Node is its list of images.
fn node(group: &str, pool: &str) -> Value {
    let image = |index| json!({"names": [format!("example.com/{index}@sha256:{index:064}")], "sizeBytes": 1 << 26});
    let set = format!("providers/Microsoft.Compute/virtualMachineScaleSets/aks-{pool}-vmss");
    json!({
        "metadata": {"name": format!("aks-{pool}-vmss000000"), "labels": {"kubernetes.azure.com/agentpool": pool}},
        "spec": {"providerID": format!("azure:///subscriptions/s/resourceGroups/{group}/{set}/virtualMachines/0")},
        "status": {
            "conditions": [{"type": "Ready", "status": "True"}],
            "nodeInfo": {"kubeletVersion": "v1.33.5"},
            "images": (0..50).map(image).collect::<Value>(),
        },
    })
}
