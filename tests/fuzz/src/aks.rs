//! The two Secrets whose content a translation parses, in an AKS cluster with a machine to join it.

use std::cell::RefCell;

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_plan::{Action, Key, Kind, View, Write, reconcile};
use capaso_simulation::blueprint::{Account, Blueprint, Family, Ground, Options};
use capaso_simulation::kubernetes::Server;
use capaso_simulation::{World, provider};
use serde_json::json;

const GROUP: &str = "infrastructure.cluster.x-k8s.io";
/// The seeds have it where real data has a secret.
const SECRET: &str = "hunter2";
const JOINING: &[u8] = include_bytes!("../seeds/bootstrap_data/cloud-config");
const EXPORTED: &[u8] = include_bytes!("../seeds/kubeconfig/admin");

thread_local!(static SERVER: RefCell<Server> = RefCell::new(cluster()));

fn cluster() -> Server {
    let blueprint = Blueprint::new(Family::Classic, Ground::Own, &Account::default());
    let mut world = World::alone(&blueprint, Options::new());
    world.settle().expect("the cluster comes up");
    let mut server = world.server;
    let machine =
        json!({"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Machine", "name": "node"});
    let metadata = json!({"namespace": "team", "name": "node", "labels": {"cluster.x-k8s.io/cluster-name": "home"}});
    let spec = json!({"version": "v1.33.5", "bootstrap": {"dataSecretName": "join"}});
    server.create(json!({"apiVersion": machine["apiVersion"], "kind": "Machine", "metadata": metadata, "spec": spec}));
    let spec = json!({"vmSize": "Standard_D2s_v3", "osDisk": {"osType": "Linux"}});
    let mut vm = json!({"apiVersion": format!("{GROUP}/v1beta1"), "kind": "AzureMachine", "metadata": metadata, "spec": spec});
    vm["metadata"]["ownerReferences"] = json!([machine]);
    server.create(vm);
    for name in ["join", "home-ca"] {
        let metadata = json!({"namespace": "team", "name": name});
        server.create(json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": {"tls.crt": "Y2E="}}));
    }
    server
}

/// The writes of a pass over each owner, with these contents in the two Secrets.
fn passes(bootstrap_data: &[u8], kubeconfig: &[u8], owners: &[(&'static str, &str)]) -> Vec<Write> {
    SERVER.with_borrow_mut(|server| {
        for (name, data) in [("join", bootstrap_data), ("home-aso-kubeconfig", kubeconfig)] {
            let data = json!({"data": {"value": BASE64_STANDARD.encode(data)}});
            server.merge(&Kind::SECRET.key("team", name), data);
        }
        server.changes.clear();
        let pass = |key: Key| {
            let provider = server.get(&key).and_then(|it| provider(&it)).expect("it is an owner");
            reconcile(provider, server, &key, server.now, None)
        };
        let passes =
            owners.iter().map(|(kind, name)| pass(Kind::of(GROUP, kind).key("team", name)));
        let mut writes = Vec::new();
        for pass in passes {
            assert!(pass.events.iter().all(|it| !it.message.contains(SECRET)));
            writes.extend(pass.writes);
        }
        assert!(statuses(&writes).all(|it| !it.contains(SECRET)));
        writes
    })
}

fn statuses(writes: &[Write]) -> impl Iterator<Item = String> {
    writes.iter().filter_map(|write| match &write.action {
        Action::Status(patch) => Some(patch.to_string()),
        _ => None,
    })
}

/// No bootstrap data is quoted in a status or an event.
pub fn bootstrap_data(data: &[u8]) -> bool {
    let writes = passes(data, EXPORTED, &[("AzureMachine", "node")]);
    writes.iter().any(|it| it.key.kind.name == "NetworkInterface")
}

/// No kubeconfig is either, and Cluster API gets it byte for byte.
pub fn kubeconfig(data: &[u8]) -> bool {
    let owners = [("AzureManagedControlPlane", "home"), ("AzureMachine", "node")];
    let writes = passes(JOINING, data, &owners);
    let published = writes.iter().find(|it| &*it.key.name == "home-kubeconfig");
    if let Some(Write { action: Action::Merge(patch), .. }) = published {
        assert_eq!(patch["data"]["value"], BASE64_STANDARD.encode(data));
    }
    published.is_some()
}
