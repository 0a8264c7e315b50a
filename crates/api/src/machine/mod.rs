//! AzureMachine, one VM of a self-managed cluster, and its template.

mod disk;
mod identity;
mod image;
mod template;
mod vm;

pub use self::{disk::*, identity::*, image::*, template::*, vm::*};

use std::collections::BTreeMap;

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Condition, Initialization, LongRunningOperation, ResourceStatus};

/// The VM that should exist. It is made once: to change it, replace the machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1beta1",
    kind = "AzureMachine",
    namespaced,
    status = "AzureMachineStatus",
    category = "cluster-api",
    derive = "PartialEq",
    doc = "A virtual machine that becomes a Node."
)]
#[serde(rename_all = "camelCase")]
pub struct AzureMachineSpec {
    /// What a machine has in common with the machines of a pool.
    #[serde(flatten)]
    pub vm: VmSpec,
    /// The VM's managed identities.
    #[serde(flatten)]
    pub identities: Identities,
    /// The zone of the VM, unless the Machine names one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub failure_domain: Option<String>,
    /// Gives a worker a public address of its own.
    #[serde(rename = "allocatePublicIP", skip_serializing_if = "Option::is_none")]
    pub allocate_public_ip: Option<bool>,
    /// Lets the VM pass on traffic for other addresses, as some network plugins need.
    #[serde(rename = "enableIPForwarding", skip_serializing_if = "Option::is_none")]
    pub enable_ip_forwarding: Option<bool>,
    /// The DNS servers of the first network interface. Defaults to those of the network.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub dns_servers: Vec<String>,
    /// Forbids all extensions on the VM. Excludes `vmExtensions`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disable_extension_operations: Option<bool>,
    /// The ARM ID of a capacity reservation group to take the VM from.
    #[serde(
        rename = "capacityReservationGroupID",
        default,
        skip_serializing_if = "Option::is_none"
    )]
    #[serde(deserialize_with = "crate::non_empty")]
    pub capacity_reservation_group_id: Option<String>,
    /// The ARM ID of a Flexible scale set for the VM to join.
    #[serde(rename = "virtualMachineScaleSetID", default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub virtual_machine_scale_set_id: Option<String>,
    /// Azure tags for the VM and its network interfaces, on top of the cluster's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub additional_tags: BTreeMap<String, String>,
    /// The provider ID of the VM. capaso fills it in once the VM exists, and never creates a VM for
    /// a machine that has one.
    #[serde(rename = "providerID", default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub provider_id: Option<String>,
}

/// What capaso has observed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AzureMachineStatus {
    /// The state of the VM, and what holds it up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The milestone that Cluster API waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initialization: Option<Initialization>,
    /// Whether the VM has been provisioned, for older tools.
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
    /// Azure's provisioning state of the VM, or `Deleted`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub vm_state: Option<String>,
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

/// A way to reach a machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MachineAddress {
    /// `InternalDNS`, `InternalIP` or `ExternalIP`.
    pub r#type: String,
    /// The name or address.
    pub address: String,
}
