//! The virtual network of a self-managed cluster.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{LoadBalancer, LoadBalancerPort, PublicIp};
use crate::{PrivateEndpoint, ServiceEndpoint};

/// The network of a cluster. In a default, `<name>` is the name of the AzureCluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NetworkSpec {
    /// The virtual network.
    #[serde(default, skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub vnet: Vnet,
    /// The subnets. One for the control plane and one for nodes are added unless the list has such
    /// a role, or the role `cluster`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub subnets: Vec<Subnet>,
    /// The load balancer in front of the API server. Defaults to a public one.
    #[serde(rename = "apiServerLB", skip_serializing_if = "Option::is_none")]
    pub api_server_lb: Option<LoadBalancer>,
    /// Further TCP ports that it forwards to the control plane machines.
    #[serde(rename = "additionalAPIServerLBPorts", default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub additional_api_server_lb_ports: Vec<LoadBalancerPort>,
    /// A load balancer that takes nodes to the internet where no NAT gateway does. A public cluster
    /// with IPv6 has one by default.
    #[serde(rename = "nodeOutboundLB", skip_serializing_if = "Option::is_none")]
    pub node_outbound_lb: Option<LoadBalancer>,
    /// A load balancer that takes the control plane machines of a private cluster to the internet.
    /// Immutable.
    #[serde(rename = "controlPlaneOutboundLB", skip_serializing_if = "Option::is_none")]
    pub control_plane_outbound_lb: Option<LoadBalancer>,
    /// Whether a private cluster gets a private DNS zone. `System`, the default, makes one.
    /// Immutable.
    #[serde(rename = "privateDNSZone", skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["System", "None"]))]
    pub private_dns_zone: Option<String>,
    /// The name of that zone. Defaults to `<Cluster's name>.capz.io`. Immutable.
    #[serde(rename = "privateDNSZoneName", default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub private_dns_zone_name: Option<String>,
    /// The group of that zone. Defaults to that of the cluster. Immutable.
    #[serde(
        rename = "privateDNSZoneResourceGroup",
        default,
        skip_serializing_if = "Option::is_none"
    )]
    #[serde(deserialize_with = "crate::non_empty")]
    pub private_dns_zone_resource_group: Option<String>,
}

/// A virtual network, created if it is missing. One that exists is left as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Vnet {
    /// The name of the network. Defaults to `<name>-vnet`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub name: Option<String>,
    /// The group of the network. Defaults to that of the cluster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub resource_group: Option<String>,
    /// The address ranges of a new network. Defaults to `10.0.0.0/8`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub cidr_blocks: Vec<String>,
    /// Other networks to peer with, in both directions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub peerings: Vec<Peering>,
    /// Where CAPZ noted the ARM ID of the network. capaso reports it in `status.vnetID`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub id: Option<String>,
    /// Where CAPZ noted the tags that the network had. Set tags with `additionalTags`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub tags: BTreeMap<String, String>,
}

/// A peering with a network in the same subscription.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Peering {
    /// The name of the other network.
    pub remote_vnet_name: String,
    /// The group of the other network. Defaults to that of the cluster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub resource_group: Option<String>,
    /// Settings for the direction from the cluster's network to the other.
    #[serde(default, skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub forward_peering_properties: PeeringProperties,
    /// Settings for the direction from the other network to the cluster's.
    #[serde(default, skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub reverse_peering_properties: PeeringProperties,
}

/// Settings for one direction of a peering.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PeeringProperties {
    /// Admits traffic that the far network only passes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_forwarded_traffic: Option<bool>,
    /// Lets the far network use this one's gateway.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_gateway_transit: Option<bool>,
    /// Lets machines in the two networks reach each other.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_virtual_network_access: Option<bool>,
    /// Uses the far network's gateway.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub use_remote_gateways: Option<bool>,
}

/// A subnet, created if it is missing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Subnet {
    /// The name of the subnet. One subnet of the list may leave it out, and gets a name made of the
    /// cluster's and the role.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    #[schemars(extend("default" = ""))]
    pub name: Option<String>,
    /// What goes in the subnet. `cluster` takes both control plane machines and nodes. Only the
    /// bastion's subnet may leave it out.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    #[schemars(extend("enum" = ["node", "control-plane", "bastion", "cluster"]))]
    pub role: String,
    /// The address ranges of a new subnet, inside those of the network. Defaults to `10.0.0.0/16`,
    /// or to `10.<n>.0.0/16` for the n-th node subnet.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub cidr_blocks: Vec<String>,
    /// The subnet's network security group, made only in a network that capaso made.
    #[serde(default, skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub security_group: SecurityGroup,
    /// The subnet's route table, made only in a network that capaso made.
    #[serde(default, skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub route_table: RouteTable,
    /// The NAT gateway that takes the subnet's nodes to the internet. A node subnet has one by
    /// default, unless it has an IPv6 range or an `id`.
    #[serde(default, skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub nat_gateway: NatGateway,
    /// Azure services that the subnet reaches over Azure's own network.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["service"]))]
    pub service_endpoints: Vec<ServiceEndpoint>,
    /// Private endpoints to create in the subnet. One that leaves the list is deleted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub private_endpoints: Vec<PrivateEndpoint>,
    /// The ARM ID of a subnet that exists already. Such a subnet gets no NAT gateway by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub id: Option<String>,
}

/// A network security group. Subnets that name the same one share it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SecurityGroup {
    /// The name of the group. Defaults to one made of the cluster's name and the subnet's role.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub name: Option<String>,
    /// The rules. One that leaves the list is deleted. The control plane's group also admits SSH
    /// and the API port from anywhere, unless a rule here names that port.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub security_rules: Vec<SecurityRule>,
    /// Accepted for compatibility, and not read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub id: Option<String>,
    /// Accepted for compatibility, and not read. Set tags with `additionalTags`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub tags: BTreeMap<String, String>,
}

/// A rule of a network security group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SecurityRule {
    /// The name of the rule.
    pub name: String,
    /// What the rule is for, in up to 140 characters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub description: Option<String>,
    /// The protocol to match.
    #[schemars(extend("enum" = ["Tcp", "Udp", "Icmp", "*"]))]
    pub protocol: String,
    /// The direction to match. Defaults to `Inbound`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["Inbound", "Outbound"]))]
    pub direction: Option<String>,
    /// From 100 to 4096, and unique for the direction. Lower numbers are tried first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<i32>,
    /// What happens to traffic that matches.
    #[serde(default = "default_action")]
    #[schemars(extend("enum" = ["Allow", "Deny"]))]
    pub action: String,
    /// The source to match: an address, a range, a service tag or `*`. Excludes `sources`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub source: Option<String>,
    /// Several source addresses or ranges.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub sources: Vec<String>,
    /// The source port, a range such as `1000-2000`, or `*`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub source_ports: Option<String>,
    /// The destination to match: an address, a range, a service tag or `*`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub destination: Option<String>,
    /// The destination port, a range such as `1000-2000`, or `*`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub destination_ports: Option<String>,
}

impl Default for SecurityRule {
    fn default() -> Self {
        Self {
            name: String::new(),
            description: None,
            protocol: String::new(),
            direction: None,
            priority: None,
            action: default_action(),
            source: None,
            sources: Vec::new(),
            source_ports: None,
            destination: None,
            destination_ports: None,
        }
    }
}

fn default_action() -> String {
    "Allow".into()
}

/// A route table, which the cloud provider fills.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RouteTable {
    /// The name of the table. Defaults to `<name>-node-routetable`, or to `<name>-routetable` for
    /// the role `cluster`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub name: Option<String>,
    /// Accepted for compatibility, and not read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub id: Option<String>,
}

/// A NAT gateway.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NatGateway {
    /// The name of the gateway. Defaults to one made of the cluster's name and the subnet's role.
    /// Immutable once set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub name: Option<String>,
    /// The gateway's address. Its name defaults to `pip-<gateway's name>`.
    #[serde(default, skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub ip: PublicIp,
    /// The zone to put the gateway in. By default Azure chooses.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub zones: Vec<String>,
    /// Where CAPZ noted the ARM ID of the gateway.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub id: Option<String>,
}
