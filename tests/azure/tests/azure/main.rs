//! The simulated Azure, tested through its public API.

mod aks;
mod controls;
mod fleet;
mod machines;
mod network;
mod proxy;
mod recordings;
mod traffic;

use std::path::PathBuf;

use serde_json::{Value, json};
use simulated_azure::{Azure, Method, Response};

const GROUP: &str = "/subscriptions/s/resourceGroups/g";
const VNET: &str =
    "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/v";
const SUBNET: &str =
    "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/v/subnets/n";
const CLUSTER: &str =
    "/subscriptions/s/resourceGroups/g/providers/Microsoft.ContainerService/managedClusters/c";
const API_VERSION: &str = "2025-08-01";

/// Calls as a well-behaved client makes them.
trait Client {
    fn start(&self, method: Method, id: &str, body: Value) -> Response;
    /// Polls once, and gives `ok`, `running` or the error's code.
    fn end(&self, started: &Response) -> String;
    fn property(&self, id: &str, name: &str) -> Value;

    fn put(&self, id: &str, body: Value) -> String {
        self.end(&self.start(Method::PUT, id, body))
    }

    fn delete(&self, id: &str) -> String {
        self.end(&self.start(Method::DELETE, id, Value::Null))
    }
}

impl Client for Azure {
    fn start(&self, method: Method, id: &str, body: Value) -> Response {
        self.request(method, id, API_VERSION, Some(body))
    }

    fn end(&self, started: &Response) -> String {
        match self.poll(started) {
            None => "running".into(),
            Some(Ok(())) => "ok".into(),
            Some(Err(failure)) => failure.code,
        }
    }

    fn property(&self, id: &str, name: &str) -> Value {
        self.get(id).unwrap_or_else(|| panic!("{id} does not exist"))["properties"][name].clone()
    }
}

/// The body of a resource directly in a group.
fn located(properties: Value) -> Value {
    json!({"location": "westus2", "properties": properties})
}

fn child(properties: Value) -> Value {
    json!({"properties": properties})
}

fn pool(name: &str) -> String {
    format!("{CLUSTER}/agentPools/{name}")
}

fn cluster_body() -> Value {
    let system = json!({"name": "system", "mode": "System", "count": 2, "vnetSubnetID": SUBNET});
    located(json!({"dnsPrefix": "c", "kubernetesVersion": "1.32.4", "agentPoolProfiles": [system]}))
}

fn with_network() -> Azure {
    let azure = Azure::new();
    azure.seed(GROUP, located(json!({})));
    azure.seed(VNET, located(json!({"addressSpace": {"addressPrefixes": ["10.0.0.0/8"]}})));
    azure.seed(SUBNET, child(json!({"addressPrefix": "10.240.0.0/16"})));
    azure
}

fn with_cluster() -> Azure {
    let azure = with_network();
    assert_eq!(azure.put(CLUSTER, cluster_body()), "ok");
    azure
}

fn upstream(folder: &str) -> Option<PathBuf> {
    let root = std::env::var_os("CAPASO_UPSTREAM");
    if root.is_none() {
        eprintln!("skipped the comparison with {folder}: CAPASO_UPSTREAM is not set");
    }
    root.map(|root| PathBuf::from(root).join(folder))
}
