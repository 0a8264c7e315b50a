//! The ASO-native kinds, whose specs hold ASO objects as the user wrote them.

use kube::CustomResource;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{ApiEndpoint, Condition, ControlPlaneInitialization, Initialization, RunningVersion};

/// What the cluster needs around it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1beta1",
    kind = "AzureASOManagedCluster",
    root = "AzureAsoManagedCluster",
    namespaced,
    status = "AzureAsoManagedClusterStatus",
    category = "cluster-api",
    derive = "PartialEq",
    doc = "The infrastructure around an AKS cluster, as ASO objects."
)]
#[serde(rename_all = "camelCase")]
pub struct AzureAsoManagedClusterSpec {
    /// ASO objects to create in this namespace, such as a ResourceGroup and a VirtualNetwork. One
    /// that leaves the list is deleted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(schema_with = "any_objects")]
    pub resources: Vec<Value>,
    /// The address of the API server. capaso copies it from the control plane.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control_plane_endpoint: Option<ApiEndpoint>,
}

/// The AKS cluster that should exist.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1beta1",
    kind = "AzureASOManagedControlPlane",
    root = "AzureAsoManagedControlPlane",
    namespaced,
    status = "AzureAsoManagedControlPlaneStatus",
    category = "cluster-api",
    derive = "PartialEq",
    doc = "An AKS cluster, as ASO objects."
)]
#[serde(rename_all = "camelCase")]
pub struct AzureAsoManagedControlPlaneSpec {
    /// ASO objects to create in this namespace. One must be a ManagedCluster, which is completed
    /// with the version, the Cluster's address ranges and the first pools. One that leaves the list
    /// is deleted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(schema_with = "any_objects")]
    pub resources: Vec<Value>,
    /// The Kubernetes version, such as `v1.33.2`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
}

/// The node pool that should exist.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1beta1",
    kind = "AzureASOManagedMachinePool",
    root = "AzureAsoManagedMachinePool",
    namespaced,
    status = "AzureAsoManagedMachinePoolStatus",
    category = "cluster-api",
    derive = "PartialEq",
    doc = "A node pool of an AKS cluster, as ASO objects."
)]
#[serde(rename_all = "camelCase")]
pub struct AzureAsoManagedMachinePoolSpec {
    /// ASO objects to create in this namespace. One must be a ManagedClustersAgentPool, which is
    /// completed with the MachinePool's version and replicas. One that leaves the list is deleted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(schema_with = "any_objects")]
    pub resources: Vec<Value>,
    /// The provider IDs of the pool's Nodes. capaso fills it in.
    #[serde(rename = "providerIDList", default, skip_serializing_if = "Vec::is_empty")]
    pub provider_id_list: Vec<String>,
}

fn any_objects(_: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "type": "array",
        "items": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
    })
}

/// What capaso has observed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AzureAsoManagedClusterStatus {
    /// The state of the infrastructure, and what holds it up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The milestone that Cluster API waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initialization: Option<Initialization>,
    /// The same as `initialization.provisioned`, for older tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready: Option<bool>,
    /// The state of each object in `spec.resources`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<ResourceStatus>,
}

/// What capaso has observed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AzureAsoManagedControlPlaneStatus {
    /// The state of the cluster, and what holds it up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The milestone that Cluster API waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initialization: Option<ControlPlaneInitialization>,
    /// The same as `initialization.controlPlaneInitialized`, for older tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initialized: Option<bool>,
    /// Whether the cluster has been provisioned. The `Ready` condition tells its present state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready: Option<bool>,
    /// Tells Cluster API that the control plane has no Nodes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_managed_control_plane: Option<bool>,
    /// The address of the API server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control_plane_endpoint: Option<ApiEndpoint>,
    /// The Kubernetes version that runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The Kubernetes versions that run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub versions: Vec<RunningVersion>,
    /// The ARM ID of the AKS cluster.
    #[serde(rename = "resourceID", skip_serializing_if = "Option::is_none")]
    pub resource_id: Option<String>,
    /// The state of each object in `spec.resources`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<ResourceStatus>,
}

/// What capaso has observed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AzureAsoManagedMachinePoolStatus {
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
    /// The state of each object in `spec.resources`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<ResourceStatus>,
}

/// The state of one ASO object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResourceStatus {
    /// The object.
    pub resource: ResourceName,
    /// Whether Azure has taken its present spec.
    pub ready: bool,
    /// Why it is not ready, in Azure's words if Azure refused it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// Names an ASO object in the same namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResourceName {
    /// The API group, such as `resources.azure.com`.
    pub group: String,
    /// The API version, such as `v1api20200601`.
    pub version: String,
    /// The kind, such as `ResourceGroup`.
    pub kind: String,
    /// The name of the object.
    pub name: String,
}
