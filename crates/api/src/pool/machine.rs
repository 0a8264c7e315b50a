//! AzureMachinePoolMachine: one VM of a pool.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Condition, Initialization, LongRunningOperation, ObjectReference, ResourceStatus,
    machine::MachineAddress,
};

/// Which VM this is. capaso writes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1beta1",
    kind = "AzureMachinePoolMachine",
    namespaced,
    status = "AzureMachinePoolMachineStatus",
    shortname = "ampm",
    category = "cluster-api",
    derive = "PartialEq",
    doc = "One virtual machine of an AzureMachinePool, which makes these itself."
)]
#[serde(rename_all = "camelCase")]
pub struct AzureMachinePoolMachineSpec {
    /// The provider ID of the VM, once that exists.
    #[serde(rename = "providerID", default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub provider_id: Option<String>,
    /// The name of the VM, or its number in a scale set that CAPZ made.
    #[serde(rename = "instanceID", default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub instance_id: Option<String>,
    /// The zone that the pool chose for the VM.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub failure_domain: Option<String>,
}

/// What capaso has observed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AzureMachinePoolMachineStatus {
    /// The state of the VM, and what holds it up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The milestone that Cluster API waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initialization: Option<Initialization>,
    /// Whether the VM's Node is ready.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready: Option<bool>,
    /// The name and addresses of the VM.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub addresses: Vec<MachineAddress>,
    /// The zone of the VM.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub failure_domain: Option<String>,
    /// True for a spot VM. Cluster API then labels its Node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interruptible: Option<bool>,
    /// The host name of the VM.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub instance_name: Option<String>,
    /// Azure's provisioning state of the VM, or `Deleted`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub provisioning_state: Option<String>,
    /// Whether the VM matches the pool's present template.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latest_model_applied: Option<bool>,
    /// The VM's Node.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub node_ref: Option<ObjectReference>,
    /// The Kubernetes version of the Node.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub version: Option<String>,
    /// The ARM ID of the VM.
    #[serde(rename = "resourceID", default, skip_serializing_if = "Option::is_none")]
    pub resource_id: Option<String>,
    /// Why the machine cannot recover, as one word.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub failure_reason: Option<String>,
    /// Why the machine cannot recover, and what to do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub failure_message: Option<String>,
    /// The state of each ASO object.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<ResourceStatus>,
    /// Kept for objects that CAPZ wrote. capaso does not use it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub long_running_operation_states: Vec<LongRunningOperation>,
}
