//! The Nodes that agent pools and VMs bring into their clusters.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::guest;
use crate::json::{items, text};
use crate::kinds::{agent_pool, aks, virtual_machine};
use crate::store::{Resource, Store};

/// Of a Uniform scale set. These can only be seeded.
const INSTANCE_TYPE: &str = "Microsoft.Compute/virtualMachineScaleSets/virtualMachines";

/// A Node of an AKS agent pool, or of a VM.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// The managed cluster's ARM ID. A VM outside AKS has `<subscription>/clusters/<name>`, with
    /// the name in its `owned` tag.
    pub cluster_id: String,
    /// A VM's is its computer name, which another cluster may have too.
    pub name: String,
    pub provider_id: String,
    pub labels: BTreeMap<String, String>,
    /// With a leading `v`.
    pub kubelet_version: String,
    /// False while its VM is deallocated.
    pub ready: bool,
}

impl Node {
    /// The label and the taint that kubeadm gives a control plane's Node.
    pub const CONTROL_PLANE: &str = "node-role.kubernetes.io/control-plane";

    pub fn is_control_plane(&self) -> bool {
        self.labels.contains_key(Self::CONTROL_PLANE)
    }
}

pub fn all(store: &Store) -> Vec<Node> {
    let pools = store.of_type(agent_pool::TYPE).flat_map(|pool| of_pool(store, pool));
    let vms = store.of_type(virtual_machine::TYPE).filter_map(guest::joined);
    let instances = store.of_type(INSTANCE_TYPE).filter_map(|it| guest::of_instance(store, it));
    pools.chain(vms).chain(instances).collect()
}

pub fn of_pool(store: &Store, pool: &Resource) -> Vec<Node> {
    let cluster = store.get(&pool.id.parent());
    let Some(cluster) = cluster.filter(|it| !aks::is_stopped(it) && !aks::is_stopped(pool)) else {
        return Vec::new();
    };
    let count = pool.settled["properties"]["count"].as_u64().unwrap_or_default();
    (0..count).map(|index| node(cluster, pool, index)).collect()
}

/// The name of an agent pool's scale set.
pub fn scale_set(pool: &Resource) -> String {
    format!("aks-{}-{:08}-vmss", pool.id.name(), pool.id.number("scale set") % 100_000_000)
}

fn node(cluster: &Resource, pool: &Resource, index: u64) -> Node {
    let properties = &pool.settled["properties"];
    let lower = |field: &str| text(&properties[field]).to_lowercase();
    let node_group = text(&cluster.properties()["nodeResourceGroup"]);
    let location = text(&cluster.body["location"]);
    let scale_set = scale_set(pool);
    let name = format!("{scale_set}{}", base36(index));
    let zones = items(&properties["availabilityZones"]);
    let zone =
        zones.iter().cycle().nth(index as usize).map(|zone| format!("{location}-{}", text(zone)));

    let own_labels = properties["nodeLabels"].as_object().into_iter().flatten();
    let mut labels: BTreeMap<_, _> =
        own_labels.map(|(key, value): (_, &Value)| (key.clone(), text(value).into())).collect();
    let aks_labels = [
        ("agentpool", pool.id.name().into()),
        ("kubernetes.azure.com/agentpool", pool.id.name().into()),
        ("kubernetes.azure.com/cluster", label_value(node_group)),
        ("kubernetes.azure.com/mode", lower("mode")),
        ("kubernetes.azure.com/role", "agent".into()),
        ("kubernetes.io/arch", "amd64".into()),
        ("kubernetes.io/hostname", name.clone()),
        ("kubernetes.io/os", lower("osType")),
        ("node.kubernetes.io/instance-type", text(&properties["vmSize"]).into()),
        ("topology.kubernetes.io/region", location.into()),
        ("topology.kubernetes.io/zone", zone.unwrap_or_else(|| "0".into())),
    ];
    labels.extend(aks_labels.map(|(key, value)| (key.to_owned(), value)));
    Node {
        cluster_id: cluster.id.to_string(),
        provider_id: format!(
            "azure://{}/resourceGroups/{}/providers/Microsoft.Compute/virtualMachineScaleSets/{scale_set}/virtualMachines/{index}",
            cluster.id.subscription(),
            node_group.to_lowercase(),
        ),
        name,
        labels,
        kubelet_version: format!("v{}", text(&properties["currentOrchestratorVersion"])),
        ready: true,
    }
}

/// The six digits that end an instance's computer name.
fn base36(index: u64) -> String {
    (0..6)
        .rev()
        .filter_map(|place| char::from_digit((index / 36_u64.pow(place) % 36) as u32, 36))
        .collect()
}

/// A group's name may be longer than a label's value, and have other characters.
fn label_value(name: &str) -> String {
    let legal: String =
        name.chars().filter(|c| c.is_ascii_alphanumeric() || "-_.".contains(*c)).take(63).collect();
    legal.trim_matches(|c: char| !c.is_ascii_alphanumeric()).into()
}
