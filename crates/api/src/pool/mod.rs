//! AzureMachinePool, a group of like VMs, and the machines that it makes.

mod machine;

pub use self::machine::*;

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Condition, Initialization, LongRunningOperation, ResourceStatus,
    machine::{Identities, Image, NodeInfo, VmSpec},
};

/// The pool that should exist. Its size, zones and version come from the MachinePool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1beta1",
    kind = "AzureMachinePool",
    namespaced,
    status = "AzureMachinePoolStatus",
    shortname = "amp",
    category = "cluster-api",
    derive = "PartialEq",
    doc = "A group of like virtual machines that become Nodes."
)]
#[serde(rename_all = "camelCase")]
pub struct AzureMachinePoolSpec {
    /// The Azure region, which is that of the cluster.
    pub location: String,
    /// What each VM looks like.
    pub template: PoolMachineTemplate,
    /// The managed identities of each VM.
    #[serde(flatten)]
    pub identities: Identities,
    /// How machines are replaced when the template changes.
    #[serde(default)]
    #[schemars(extend("default" = {"type": "RollingUpdate", "rollingUpdate": RollingUpdate::default()}))]
    pub strategy: Strategy,
    /// Both values give a Flexible scale set, whose VMs capaso makes one by one.
    #[serde(default = "default_orchestration_mode")]
    #[schemars(extend("enum" = ["Flexible", "Uniform"]))]
    pub orchestration_mode: String,
    /// The number of fault domains of the scale set. Defaults to 1, which lets Azure spread the VMs
    /// as widely as it can.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub platform_fault_domain_count: Option<i32>,
    /// Asks for the same number of VMs in each zone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone_balance: Option<bool>,
    /// Azure tags for the scale set and its VMs, on top of the cluster's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub additional_tags: BTreeMap<String, String>,
    /// The provider ID of the scale set. capaso fills it in.
    #[serde(rename = "providerID", default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub provider_id: Option<String>,
    /// The provider IDs of the pool's VMs. capaso fills it in.
    #[serde(rename = "providerIDList", default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub provider_id_list: Vec<String>,
}

impl Default for AzureMachinePoolSpec {
    fn default() -> Self {
        Self {
            location: String::new(),
            template: PoolMachineTemplate::default(),
            identities: Identities::default(),
            strategy: Strategy::default(),
            orchestration_mode: default_orchestration_mode(),
            platform_fault_domain_count: None,
            zone_balance: None,
            additional_tags: BTreeMap::new(),
            provider_id: None,
            provider_id_list: Vec::new(),
        }
    }
}

fn default_orchestration_mode() -> String {
    "Uniform".into()
}

/// A VM of a pool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PoolMachineTemplate {
    /// What it has in common with an AzureMachine.
    #[serde(flatten)]
    pub vm: VmSpec,
    /// The notice that a VM gets before it is deleted, from 5 to 15 minutes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terminate_notification_timeout: Option<i64>,
}

/// How the machines of a pool are replaced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Strategy {
    /// Always `RollingUpdate`.
    #[serde(default = "default_type")]
    #[schemars(extend("enum" = ["RollingUpdate"]))]
    pub r#type: String,
    /// The pace of the replacement.
    #[serde(default, skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub rolling_update: RollingUpdate,
}

impl Default for Strategy {
    fn default() -> Self {
        Self { r#type: default_type(), rolling_update: RollingUpdate::default() }
    }
}

fn default_type() -> String {
    "RollingUpdate".into()
}

/// The pace of a replacement. `maxSurge` and `maxUnavailable` cannot both be 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RollingUpdate {
    /// How many machines there may be above the desired number: a count, or a percentage that is
    /// rounded up.
    #[serde(default = "default_max_surge")]
    pub max_surge: IntOrString,
    /// How many of the desired machines may be missing: a count, or a percentage that is rounded
    /// down.
    #[serde(default = "default_max_unavailable")]
    pub max_unavailable: IntOrString,
    /// Which machines go first, among those that are equally fit.
    #[serde(default = "default_delete_policy")]
    #[schemars(extend("enum" = ["Random", "Newest", "Oldest"]))]
    pub delete_policy: String,
}

impl Default for RollingUpdate {
    fn default() -> Self {
        Self {
            max_surge: default_max_surge(),
            max_unavailable: default_max_unavailable(),
            delete_policy: default_delete_policy(),
        }
    }
}

fn default_max_surge() -> IntOrString {
    IntOrString::Int(1)
}

fn default_max_unavailable() -> IntOrString {
    IntOrString::Int(0)
}

fn default_delete_policy() -> String {
    "Oldest".into()
}

/// What capaso has observed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AzureMachinePoolStatus {
    /// The state of the pool, and what holds it up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The milestone that Cluster API waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initialization: Option<Initialization>,
    /// Whether the pool has been provisioned. The `Ready` condition tells its present state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready: Option<bool>,
    /// The number of machines that are ready.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replicas: Option<i32>,
    /// Tells Cluster API to make a Machine for each AzureMachinePoolMachine.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub infrastructure_machine_kind: Option<String>,
    /// `Succeeded` when the pool is as its spec says, and otherwise what it is doing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub provisioning_state: Option<String>,
    /// The Kubernetes version of new machines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub version: Option<String>,
    /// The image of new machines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
    /// The `cpu` and `memory` of one machine, so that the autoscaler can scale from zero.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub capacity: BTreeMap<String, IntOrString>,
    /// The platform of the pool's Nodes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_info: Option<NodeInfo>,
    /// The state of each ASO object of the pool itself.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<ResourceStatus>,
    /// Kept for objects that CAPZ wrote. See the AzureMachinePoolMachines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub instances: Vec<PoolInstance>,
    /// Kept for objects that CAPZ wrote. capaso does not use it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_reconciled_replicas: Option<i32>,
    /// Kept for objects that CAPZ wrote. capaso reports errors in `conditions`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub failure_reason: Option<String>,
    /// Kept for objects that CAPZ wrote. capaso reports errors in `conditions`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub failure_message: Option<String>,
    /// Kept for objects that CAPZ wrote. capaso does not use it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub long_running_operation_states: Vec<LongRunningOperation>,
}

/// An instance of a scale set, as CAPZ listed it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PoolInstance {
    /// Its ID in the scale set.
    #[serde(rename = "instanceID", default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub instance_id: Option<String>,
    /// Its host name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub instance_name: Option<String>,
    /// Its provider ID.
    #[serde(rename = "providerID", default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub provider_id: Option<String>,
    /// Azure's provisioning state of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub provisioning_state: Option<String>,
    /// Its Kubernetes version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub version: Option<String>,
    /// Whether it matches the pool's template.
    pub latest_model_applied: bool,
}
