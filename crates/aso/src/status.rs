//! The parts of ASO's statuses that are read. Enumerations stay strings, since Azure adds values.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

/// Any resource that can carry tags.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Tagged {
    pub tags: BTreeMap<String, String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ManagedCluster {
    pub provisioning_state: Option<String>,
    pub power_state: PowerState,
    pub current_kubernetes_version: Option<String>,
    pub fqdn: Option<String>,
    #[serde(rename = "privateFQDN")]
    pub private_fqdn: Option<String>,
    pub api_server_access_profile: ApiServerAccess,
    pub node_resource_group: Option<String>,
    pub oidc_issuer_profile: OidcIssuer,
    pub auto_upgrade_profile: AutoUpgrade,
    pub disable_local_accounts: bool,
    pub agent_pool_profiles: Vec<AgentPool>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct PowerState {
    pub code: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ApiServerAccess {
    pub enable_private_cluster: bool,
    #[serde(rename = "enablePrivateClusterPublicFQDN")]
    pub enable_private_cluster_public_fqdn: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct OidcIssuer {
    pub enabled: bool,
    #[serde(rename = "issuerURL")]
    pub issuer_url: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AutoUpgrade {
    pub upgrade_channel: Option<String>,
}

/// An agent pool, by itself or as its cluster lists it.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AgentPool {
    pub name: String,
    pub mode: String,
    pub count: Option<i64>,
    pub provisioning_state: Option<String>,
    pub current_orchestrator_version: Option<String>,
    #[serde(rename = "vnetSubnetID")]
    pub vnet_subnet_id: Option<String>,
    #[serde(rename = "podSubnetID")]
    pub pod_subnet_id: Option<String>,
    pub max_pods: Option<u32>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FleetMember {
    pub cluster_resource_id: Option<String>,
}

/// A subnet. Azure gives one range or a list, as it was sent.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Ranges {
    address_prefix: Option<String>,
    address_prefixes: Vec<String>,
}

impl Ranges {
    pub fn all(self) -> Vec<String> {
        if self.address_prefixes.is_empty() {
            self.address_prefix.into_iter().collect()
        } else {
            self.address_prefixes
        }
    }
}

/// A managed cluster, as a machine that joins it needs to know it.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ManagedClusterNetwork {
    pub location: String,
    pub node_resource_group: Option<String>,
    pub node_resource_group_profile: NodeGroupProfile,
    pub current_kubernetes_version: Option<String>,
    pub identity: Identity,
    pub network_profile: NetworkProfile,
    pub agent_pool_profiles: Vec<AgentPool>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeGroupProfile {
    pub restriction_level: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NetworkProfile {
    pub network_plugin: Option<String>,
    pub network_plugin_mode: Option<String>,
    pub network_dataplane: Option<String>,
    pub outbound_type: Option<String>,
    pub service_cidr: Option<String>,
    #[serde(rename = "dnsServiceIP")]
    pub dns_service_ip: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Identity {
    pub principal_id: Option<String>,
    pub tenant_id: Option<String>,
    pub user_assigned_identities: BTreeMap<String, IgnoredAny>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VirtualMachine {
    pub provisioning_state: Option<String>,
    pub zones: Vec<String>,
    pub identity: Identity,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScaleSet {
    pub zones: Vec<String>,
    pub virtual_machine_profile: Option<IgnoredAny>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NetworkInterface {
    pub ip_configurations: Vec<IpConfiguration>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IpConfiguration {
    #[serde(rename = "privateIPAddress")]
    pub private_ip_address: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PublicIp {
    pub ip_address: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LoadBalancer {
    pub inbound_nat_rules: Vec<NatRule>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NatRule {
    pub frontend_port: Option<i64>,
}
