//! AzureManagedMachinePool: a node pool of an AKS cluster.

mod node;

pub use self::node::*;

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Condition, Initialization, LongRunningOperation};

/// The node pool that should exist. Its size and version come from the MachinePool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1beta1",
    kind = "AzureManagedMachinePool",
    namespaced,
    status = "AzureManagedMachinePoolStatus",
    shortname = "ammp",
    category = "cluster-api",
    derive = "PartialEq",
    doc = "A node pool of an AKS cluster."
)]
#[serde(rename_all = "camelCase")]
pub struct AzureManagedMachinePoolSpec {
    /// The name of the pool in AKS: up to 12 lower-case letters and digits (6 for Windows),
    /// starting with a letter. Defaults to the name of this object, or of its template. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// `System` pools run the cluster's own pods. A cluster needs at least one, and they run Linux.
    #[schemars(extend("enum" = ["System", "User"]))]
    pub mode: String,
    /// The VM size, such as `Standard_D2s_v3`. Immutable.
    pub sku: String,
    /// Turns on the autoscaler, which then sets the MachinePool's replicas.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scaling: Option<Scaling>,
    /// Whether a VM that is no longer needed is deleted or only stopped.
    #[serde(default = "default_scale_down_mode")]
    #[schemars(extend("enum" = ["Deallocate", "Delete"]))]
    pub scale_down_mode: String,
    /// `Spot` VMs cost less, and Azure can take them back. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["Regular", "Spot"]))]
    pub scale_set_priority: Option<String>,
    /// The most to pay for a spot VM, in US dollars an hour, such as `"0.05"`. With -1 it is the
    /// regular price.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("pattern" = crate::QUANTITY))]
    pub spot_max_price: Option<IntOrString>,
    /// The zones to spread the nodes over. Immutable.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub availability_zones: Vec<String>,
    /// The operating system. Immutable.
    #[serde(default = "default_os_type")]
    #[schemars(extend("enum" = ["Linux", "Windows"]))]
    pub os_type: String,
    /// The size of the OS disk. With 0 AKS decides. Immutable.
    #[serde(rename = "osDiskSizeGB", skip_serializing_if = "Option::is_none")]
    pub os_disk_size_gb: Option<i64>,
    /// Whether the OS disk is a managed disk or on the VM's host. Immutable.
    #[serde(default = "default_os_disk_type")]
    #[schemars(extend("enum" = ["Ephemeral", "Managed"]))]
    pub os_disk_type: String,
    /// The disk that holds images, logs and `emptyDir` volumes. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["OS", "Temporary"]))]
    pub kubelet_disk_type: Option<String>,
    /// Lets the nodes attach Ultra Disks. Immutable.
    #[serde(rename = "enableUltraSSD", skip_serializing_if = "Option::is_none")]
    pub enable_ultra_ssd: Option<bool>,
    /// Encrypts temporary disks and disk caches on the host. Immutable once set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enable_encryption_at_host: Option<bool>,
    /// Uses an OS image with FIPS-validated cryptography. Immutable once set.
    #[serde(rename = "enableFIPS", skip_serializing_if = "Option::is_none")]
    pub enable_fips: Option<bool>,
    /// An existing subnet of the cluster's network. Defaults to the control plane's subnet.
    /// Immutable once set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subnet_name: Option<String>,
    /// The most pods on a node, from 10 to 250. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_pods: Option<i64>,
    /// Gives each node a public address. Immutable.
    #[serde(rename = "enableNodePublicIP", skip_serializing_if = "Option::is_none")]
    pub enable_node_public_ip: Option<bool>,
    /// The ARM ID of the prefix that those addresses come from. Immutable.
    #[serde(rename = "nodePublicIPPrefixID", skip_serializing_if = "Option::is_none")]
    pub node_public_ip_prefix_id: Option<String>,
    /// Labels for the Nodes. The prefix `kubernetes.azure.com` belongs to AKS.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub node_labels: BTreeMap<String, String>,
    /// Taints for the Nodes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub taints: Vec<Taint>,
    /// Azure tags for the pool.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub additional_tags: BTreeMap<String, String>,
    /// The settings of the kubelet. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kubelet_config: Option<KubeletConfig>,
    /// The settings of the Linux kernel. Immutable.
    #[serde(rename = "linuxOSConfig", skip_serializing_if = "Option::is_none")]
    pub linux_os_config: Option<LinuxOsConfig>,
    /// JSON merge patches, in JSON or YAML, applied in order to the ASO ManagedClustersAgentPool.
    /// They reach settings that have no field here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub aso_managed_clusters_agent_pool_patches: Vec<String>,
    /// The provider IDs of the pool's Nodes. capaso fills it in.
    #[serde(rename = "providerIDList", default, skip_serializing_if = "Vec::is_empty")]
    pub provider_id_list: Vec<String>,
}

impl Default for AzureManagedMachinePoolSpec {
    fn default() -> Self {
        Self {
            name: None,
            mode: String::new(),
            sku: String::new(),
            scaling: None,
            scale_down_mode: default_scale_down_mode(),
            scale_set_priority: None,
            spot_max_price: None,
            availability_zones: Vec::new(),
            os_type: default_os_type(),
            os_disk_size_gb: None,
            os_disk_type: default_os_disk_type(),
            kubelet_disk_type: None,
            enable_ultra_ssd: None,
            enable_encryption_at_host: None,
            enable_fips: None,
            subnet_name: None,
            max_pods: None,
            enable_node_public_ip: None,
            node_public_ip_prefix_id: None,
            node_labels: BTreeMap::new(),
            taints: Vec::new(),
            additional_tags: BTreeMap::new(),
            kubelet_config: None,
            linux_os_config: None,
            aso_managed_clusters_agent_pool_patches: Vec::new(),
            provider_id_list: Vec::new(),
        }
    }
}

fn default_scale_down_mode() -> String {
    "Delete".into()
}

fn default_os_type() -> String {
    "Linux".into()
}

fn default_os_disk_type() -> String {
    "Managed".into()
}

/// The bounds of an autoscaled pool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Scaling {
    /// The fewest nodes. A `User` pool may go to 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_size: Option<i64>,
    /// The most nodes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_size: Option<i64>,
}

/// A taint for each Node of a pool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Taint {
    /// The key of the taint.
    pub key: String,
    /// The value of the taint, which may be empty.
    #[serde(default)]
    #[schemars(skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub value: String,
    /// What happens to pods that do not tolerate it.
    #[schemars(extend("enum" = ["NoSchedule", "NoExecute", "PreferNoSchedule"]))]
    pub effect: String,
}

/// What capaso has observed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AzureManagedMachinePoolStatus {
    /// The state of the pool, and what holds it up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The milestone that Cluster API waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initialization: Option<Initialization>,
    /// Whether the pool has been provisioned. The `Ready` condition tells its present state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready: Option<bool>,
    /// The number of nodes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replicas: Option<i32>,
    /// The name of the pool in AKS.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The ARM ID of the pool.
    #[serde(rename = "resourceID", skip_serializing_if = "Option::is_none")]
    pub resource_id: Option<String>,
    /// The Kubernetes version that the pool runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// Kept for objects that CAPZ wrote. capaso reports errors in `conditions`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_reason: Option<String>,
    /// Kept for objects that CAPZ wrote. capaso reports errors in `conditions`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_message: Option<String>,
    /// Kept for objects that CAPZ wrote. capaso does not use it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub long_running_operation_states: Vec<LongRunningOperation>,
}
