//! AzureMachineTemplate. Unlike the other templates it has a controller, and so a type.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::AzureMachineSpec;
use crate::Condition;

/// What machines are made from. It is immutable: make a new template, and refer to that.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1beta1",
    kind = "AzureMachineTemplate",
    namespaced,
    status = "AzureMachineTemplateStatus",
    category = "cluster-api",
    derive = "PartialEq",
    doc = "What a control plane or a MachineDeployment makes its AzureMachines from."
)]
#[serde(rename_all = "camelCase")]
pub struct AzureMachineTemplateSpec {
    /// The AzureMachine to make.
    pub template: AzureMachineTemplateResource,
}

/// An AzureMachine without a name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AzureMachineTemplateResource {
    /// What to add to its metadata.
    #[serde(default, skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub metadata: TemplateMetadata,
    /// Its spec.
    pub spec: AzureMachineSpec,
}

/// What to add to the metadata of an object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TemplateMetadata {
    /// Labels to add.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub labels: BTreeMap<String, String>,
    /// Annotations to add.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub annotations: BTreeMap<String, String>,
}

/// What a Node of this template will be like, so that the autoscaler can scale from zero.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AzureMachineTemplateStatus {
    /// The `cpu` and `memory` of the VM size. Empty if the catalogue does not know the size.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub capacity: BTreeMap<String, IntOrString>,
    /// The platform of the Node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_info: Option<NodeInfo>,
    /// What holds up the template's `azure.json` Secret.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
}

/// The platform of a Node.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeInfo {
    /// The processor architecture.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["amd64", "arm64"]))]
    pub architecture: Option<String>,
    /// The operating system.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["linux", "windows"]))]
    pub operating_system: Option<String>,
}
