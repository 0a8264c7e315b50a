//! AzureCluster: the network of a self-managed cluster.

mod cloud_provider;
mod load_balancer;
mod network;

pub use self::{cloud_provider::*, load_balancer::*, network::*};

use std::collections::BTreeMap;

use kube::CustomResource;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{
    ApiEndpoint, Condition, Initialization, LongRunningOperation, ObjectReference, ResourceStatus,
};

/// The infrastructure that should exist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1beta1",
    kind = "AzureCluster",
    namespaced,
    status = "AzureClusterStatus",
    category = "cluster-api",
    derive = "PartialEq",
    doc = "The resource group, network and load balancers of a self-managed cluster."
)]
#[serde(rename_all = "camelCase")]
pub struct AzureClusterSpec {
    /// The Azure region, such as `westeurope`. Immutable.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub location: String,
    /// The subscription to build in. Immutable.
    #[serde(rename = "subscriptionID", default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub subscription_id: Option<String>,
    /// The group to build in, created if it is missing. Defaults to the name of this object.
    /// Immutable.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub resource_group: Option<String>,
    /// The AzureClusterIdentity to sign in with.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub identity_ref: Option<ObjectReference>,
    /// The cloud: `AzurePublicCloud` (the default), `AzureChinaCloud` or `AzureUSGovernmentCloud`.
    /// Immutable.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub azure_environment: Option<String>,
    /// An edge zone of the region to build in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extended_location: Option<ExtendedLocation>,
    /// Azure tags for the resources of the cluster and of its machines.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub additional_tags: BTreeMap<String, String>,
    /// The virtual network and the load balancers.
    #[serde(default, skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub network_spec: NetworkSpec,
    /// A way to reach machines that have no public address.
    #[serde(default, skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub bastion_spec: BastionSpec,
    /// Set it to false if the control plane runs elsewhere. There is then no control plane subnet
    /// and no API load balancer, and someone else sets `controlPlaneEndpoint`.
    #[serde(default = "default_control_plane_enabled")]
    pub control_plane_enabled: bool,
    /// The address of the API server. capaso fills in what is left out. Immutable once set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control_plane_endpoint: Option<ApiEndpoint>,
    /// Settings for the region's zones, by the name of the zone.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub failure_domains: BTreeMap<String, FailureDomainSettings>,
    /// Additions to the `azure.json` that machines are given. A change reaches new machines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cloud_provider_config_overrides: Option<CloudProviderConfigOverrides>,
}

impl Default for AzureClusterSpec {
    fn default() -> Self {
        Self {
            location: String::new(),
            subscription_id: None,
            resource_group: None,
            identity_ref: None,
            azure_environment: None,
            extended_location: None,
            additional_tags: BTreeMap::new(),
            network_spec: NetworkSpec::default(),
            bastion_spec: BastionSpec::default(),
            control_plane_enabled: default_control_plane_enabled(),
            control_plane_endpoint: None,
            failure_domains: BTreeMap::new(),
            cloud_provider_config_overrides: None,
        }
    }
}

fn default_control_plane_enabled() -> bool {
    true
}

/// An edge zone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExtendedLocation {
    /// The name of the zone, such as `losangeles`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub name: String,
    /// The sort of location.
    #[schemars(extend("enum" = ["EdgeZone"]))]
    pub r#type: String,
}

/// Settings for one zone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FailureDomainSettings {
    /// Whether control plane machines may go here. A zone that is listed without it takes none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control_plane: Option<bool>,
    /// Notes for tools that place machines.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub attributes: BTreeMap<String, String>,
}

/// The bastion of a cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BastionSpec {
    /// Creates an Azure Bastion host. `{}` takes every default. It cannot be removed or renamed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub azure_bastion: Option<AzureBastion>,
}

/// An Azure Bastion host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AzureBastion {
    /// The name of the host. Defaults to `<name>-azure-bastion`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub name: Option<String>,
    /// The tier of the host.
    #[serde(default = "default_sku")]
    #[schemars(extend("enum" = ["Basic", "Standard"]))]
    pub sku: String,
    /// Lets a local SSH or RDP client connect through the host. Needs the tier `Standard`.
    #[serde(default)]
    pub enable_tunneling: bool,
    /// The host's own subnet. Defaults to `AzureBastionSubnet` at `10.255.255.224/27`.
    #[serde(default, skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub subnet: Subnet,
    /// The host's address. Its name defaults to `<name>-azure-bastion-pip`.
    #[serde(rename = "publicIP", default, skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub public_ip: PublicIp,
}

impl Default for AzureBastion {
    fn default() -> Self {
        Self {
            name: None,
            sku: default_sku(),
            enable_tunneling: false,
            subnet: Subnet::default(),
            public_ip: PublicIp::default(),
        }
    }
}

fn default_sku() -> String {
    "Basic".into()
}

/// What capaso has observed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AzureClusterStatus {
    /// The state of the cluster's Azure resources, and what holds them up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The milestone that Cluster API waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initialization: Option<Initialization>,
    /// The same as `initialization.provisioned`, for older tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready: Option<bool>,
    /// The zones that machines can go in: a list of `name`, `controlPlane` and `attributes`. CAPZ
    /// wrote a map by name, which is read as well.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "list_or_map")]
    #[schemars(schema_with = "any_shape")]
    pub failure_domains: Vec<FailureDomain>,
    /// The group that holds the cluster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub resource_group_name: Option<String>,
    /// The ARM ID of the virtual network.
    #[serde(rename = "vnetID", default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub vnet_id: Option<String>,
    /// The subnets, with their defaults resolved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subnets: Vec<SubnetStatus>,
    /// The state of each ASO object.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<ResourceStatus>,
    /// Kept for objects that CAPZ wrote. capaso does not use it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub long_running_operation_states: Vec<LongRunningOperation>,
}

/// A zone that machines can go in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FailureDomain {
    /// The name of the zone, such as `1`.
    pub name: String,
    /// Whether control plane machines may go here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control_plane: Option<bool>,
    /// Notes for tools that place machines.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub attributes: BTreeMap<String, String>,
}

/// A subnet as it is in Azure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SubnetStatus {
    /// The name of the subnet.
    pub name: String,
    /// What the subnet is for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub role: Option<String>,
    /// The ARM ID of the subnet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub id: Option<String>,
    /// The address ranges of the subnet.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cidr_blocks: Vec<String>,
}

/// Cluster API's v1beta2 contract wants a list where its older one wanted a map.
fn list_or_map<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<FailureDomain>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Written {
        List(Vec<FailureDomain>),
        Map(BTreeMap<String, FailureDomainSettings>),
    }
    let named = |(name, FailureDomainSettings { control_plane, attributes })| FailureDomain {
        name,
        control_plane,
        attributes,
    };
    Ok(match Option::deserialize(from)? {
        Some(Written::List(domains)) => domains,
        Some(Written::Map(domains)) => domains.into_iter().map(named).collect(),
        None => Vec::new(),
    })
}

fn any_shape(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"x-kubernetes-preserve-unknown-fields": true})
}
