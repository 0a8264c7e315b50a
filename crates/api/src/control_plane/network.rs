//! The network of an AKS cluster.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A virtual network, created if it is missing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct VirtualNetwork {
    /// The name of the network. Defaults to the name of the control plane. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The group of the network. Defaults to that of the cluster. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource_group: Option<String>,
    /// The address range of a new network. An overlay cluster that leaves out all of
    /// `virtualNetwork` gets `10.224.0.0/12`. Immutable.
    pub cidr_block: String,
    /// The subnet that pools use unless they name another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subnet: Option<Subnet>,
    /// Lets AKS make the network in the node resource group, so that capaso creates none. Excludes
    /// the other fields here. Immutable.
    #[serde(rename = "managedByAKS", skip_serializing_if = "Option::is_none")]
    pub managed_by_aks: Option<bool>,
}

impl Default for VirtualNetwork {
    fn default() -> Self {
        Self {
            name: None,
            resource_group: None,
            cidr_block: "10.0.0.0/8".into(),
            subnet: None,
            managed_by_aks: None,
        }
    }
}

/// A subnet, created if it is missing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Subnet {
    /// The name of the subnet. Defaults to the name of the control plane, or of its template.
    /// Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The address range of a new subnet, inside that of the network. An overlay cluster that
    /// leaves out all of `subnet` gets `10.224.0.0/16`. Immutable.
    pub cidr_block: String,
    /// Azure services that the subnet reaches over Azure's own network.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["service"]))]
    #[serde(deserialize_with = "crate::or_default")]
    pub service_endpoints: Vec<ServiceEndpoint>,
    /// Private endpoints to create in the subnet. One that leaves the list is deleted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    #[serde(deserialize_with = "crate::or_default")]
    pub private_endpoints: Vec<PrivateEndpoint>,
}

impl Default for Subnet {
    fn default() -> Self {
        Self {
            name: None,
            cidr_block: "10.240.0.0/16".into(),
            service_endpoints: Vec::new(),
            private_endpoints: Vec::new(),
        }
    }
}

/// A route to an Azure service.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ServiceEndpoint {
    /// The service, such as `Microsoft.Storage`.
    pub service: String,
    /// The regions of the service to reach.
    pub locations: Vec<String>,
}

/// An address in the subnet for an Azure resource.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PrivateEndpoint {
    /// The name of the endpoint.
    pub name: String,
    /// The region of the endpoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    /// What the endpoint connects to. At least one is needed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub private_link_service_connections: Vec<PrivateLinkServiceConnection>,
    /// Asks the owner of the resource to approve the connections.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manual_approval: Option<bool>,
    /// Fixed addresses inside the subnet. By default Azure picks them.
    #[serde(rename = "privateIPAddresses", default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub private_ip_addresses: Vec<String>,
    /// The name of the endpoint's network interface.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub custom_network_interface_name: Option<String>,
    /// The ARM IDs of application security groups for the endpoint to join.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub application_security_groups: Vec<String>,
}

/// A connection of a private endpoint.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PrivateLinkServiceConnection {
    /// The name of the connection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The ARM ID of the resource to connect to.
    #[serde(rename = "privateLinkServiceID", skip_serializing_if = "Option::is_none")]
    pub private_link_service_id: Option<String>,
    /// The parts of the resource to connect to, such as `blob`.
    #[serde(rename = "groupIDs", default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub group_ids: Vec<String>,
    /// A note to whoever approves the connection.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 140))]
    pub request_message: Option<String>,
}

/// Outbound settings. The three sources of addresses exclude each other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LoadBalancerProfile {
    /// The number of public addresses for AKS to create, from 1 to 100. Excludes `outboundIPs` and
    /// `outboundIPPrefixes`.
    #[serde(rename = "managedOutboundIPs", skip_serializing_if = "Option::is_none")]
    pub managed_outbound_ips: Option<i64>,
    /// The ARM IDs of your own public addresses.
    #[serde(rename = "outboundIPs", default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub outbound_ips: Vec<String>,
    /// The ARM IDs of your own public address prefixes.
    #[serde(rename = "outboundIPPrefixes", default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub outbound_ip_prefixes: Vec<String>,
    /// The SNAT ports of each node, up to 64000. With 0 Azure decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allocated_outbound_ports: Option<i64>,
    /// How long an idle outbound flow is kept, from 4 to 120 minutes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idle_timeout_in_minutes: Option<i64>,
}

/// A proxy for outbound traffic.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HttpProxyConfig {
    /// The URL of the proxy for HTTP.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http_proxy: Option<String>,
    /// The URL of the proxy for HTTPS.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub https_proxy: Option<String>,
    /// Hosts and address ranges to reach directly.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub no_proxy: Vec<String>,
    /// The CA certificate of the proxy, as PEM in base64.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trusted_ca: Option<String>,
}
