//! The ASO kinds that capaso emits, at the API versions that CAPZ writes.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AsoKind {
    pub group: &'static str,
    pub name: &'static str,
    pub version: &'static str,
}

impl AsoKind {
    /// The same kind at AKS's preview version.
    pub const fn preview(self) -> Self {
        Self { version: "v20251002preview", ..self }
    }
}

const fn kind(group: &'static str, name: &'static str, version: &'static str) -> AsoKind {
    AsoKind { group, name, version }
}

const AKS: &str = "containerservice.azure.com";
const COMPUTE: &str = "compute.azure.com";
const NETWORK: &str = "network.azure.com";

pub const RESOURCE_GROUP: AsoKind = kind("resources.azure.com", "ResourceGroup", "v1api20200601");
pub const VIRTUAL_NETWORK: AsoKind = kind(NETWORK, "VirtualNetwork", "v1api20201101");
pub const SUBNET: AsoKind = kind(NETWORK, "VirtualNetworksSubnet", "v1api20201101");
pub const PRIVATE_ENDPOINT: AsoKind = kind(NETWORK, "PrivateEndpoint", "v1api20220701");
pub const MANAGED_CLUSTER: AsoKind = kind(AKS, "ManagedCluster", "v1api20250801");
pub const AGENT_POOL: AsoKind = kind(AKS, "ManagedClustersAgentPool", "v1api20250801");
pub const FLEET_MEMBER: AsoKind = kind(AKS, "FleetsMember", "v1api20250301");
pub const EXTENSION: AsoKind =
    kind("kubernetesconfiguration.azure.com", "Extension", "v1api20230501");
pub const PEERING: AsoKind = kind(NETWORK, "VirtualNetworksVirtualNetworkPeering", "v1api20240301");
pub const SECURITY_GROUP: AsoKind = kind(NETWORK, "NetworkSecurityGroup", "v1api20240301");
pub const SECURITY_RULE: AsoKind =
    kind(NETWORK, "NetworkSecurityGroupsSecurityRule", "v1api20240301");
pub const ROUTE_TABLE: AsoKind = kind(NETWORK, "RouteTable", "v1api20240301");
pub const PUBLIC_IP: AsoKind = kind(NETWORK, "PublicIPAddress", "v1api20240301");
pub const NAT_GATEWAY: AsoKind = kind(NETWORK, "NatGateway", "v1api20220701");
pub const BASTION: AsoKind = kind(NETWORK, "BastionHost", "v1api20220701");
pub const LOAD_BALANCER: AsoKind = kind(NETWORK, "LoadBalancer", "v1api20240301");
pub const NAT_RULE: AsoKind = kind(NETWORK, "LoadBalancersInboundNatRule", "v1api20240301");
pub const NETWORK_INTERFACE: AsoKind = kind(NETWORK, "NetworkInterface", "v1api20240301");
pub const PRIVATE_DNS_ZONE: AsoKind = kind(NETWORK, "PrivateDnsZone", "v1api20240601");
pub const PRIVATE_DNS_LINK: AsoKind =
    kind(NETWORK, "PrivateDnsZonesVirtualNetworkLink", "v1api20240601");
pub const A_RECORD: AsoKind = kind(NETWORK, "PrivateDnsZonesARecord", "v1api20240601");
pub const AAAA_RECORD: AsoKind = kind(NETWORK, "PrivateDnsZonesAAAARecord", "v1api20240601");
pub const VIRTUAL_MACHINE: AsoKind = kind(COMPUTE, "VirtualMachine", "v1api20220301");
pub const VM_EXTENSION: AsoKind = kind(COMPUTE, "VirtualMachinesExtension", "v1api20220301");
pub const SCALE_SET: AsoKind = kind(COMPUTE, "VirtualMachineScaleSet", "v1api20220301");
pub const AVAILABILITY_SET: AsoKind = kind(COMPUTE, "AvailabilitySet", "v1api20241101");
pub const DISK: AsoKind = kind(COMPUTE, "Disk", "v1api20240302");
pub const ROLE_ASSIGNMENT: AsoKind =
    kind("authorization.azure.com", "RoleAssignment", "v1api20220401");
pub const USER_IDENTITY: AsoKind =
    kind("managedidentity.azure.com", "UserAssignedIdentity", "v1api20230131");

/// Every kind that capaso emits.
pub const ALL: [AsoKind; 29] = [
    RESOURCE_GROUP,
    VIRTUAL_NETWORK,
    SUBNET,
    PRIVATE_ENDPOINT,
    MANAGED_CLUSTER,
    AGENT_POOL,
    FLEET_MEMBER,
    EXTENSION,
    PEERING,
    SECURITY_GROUP,
    SECURITY_RULE,
    ROUTE_TABLE,
    PUBLIC_IP,
    NAT_GATEWAY,
    BASTION,
    LOAD_BALANCER,
    NAT_RULE,
    NETWORK_INTERFACE,
    PRIVATE_DNS_ZONE,
    PRIVATE_DNS_LINK,
    A_RECORD,
    AAAA_RECORD,
    VIRTUAL_MACHINE,
    VM_EXTENSION,
    SCALE_SET,
    AVAILABILITY_SET,
    ROLE_ASSIGNMENT,
    USER_IDENTITY,
    DISK,
];

/// The kinds whose PUT leaves alone what it does not name. Any other's replaces the resource.
pub const KEEP_WHAT_IS_OMITTED: [AsoKind; 2] = [MANAGED_CLUSTER, AGENT_POOL];

/// The kinds that other clusters' resources can live in, or be attached to.
pub const SHAREABLE: [AsoKind; 6] =
    [RESOURCE_GROUP, VIRTUAL_NETWORK, SUBNET, SECURITY_GROUP, ROUTE_TABLE, NAT_GATEWAY];

/// ASO's API groups, without the `.azure.com` that each ends in. capaso's role covers these.
const GROUPS: &str = "alertsmanagement apimanagement app appconfiguration authorization batch \
    botservice cache cdn cognitiveservices communication compute \
    containerinstance containerregistry containerservice databasewatcher datafactory dataprotection \
    dbformysql dbforpostgresql devices documentdb entra eventgrid \
    eventhub insights keyvault kubernetesconfiguration kusto machinelearningservices \
    managedidentity monitor network network.frontdoor notificationhubs operationalinsights \
    portal quota redhatopenshift resources search security \
    servicebus servicelinker signalrservice sql storage subscription \
    synapse web";

/// Other projects have groups that end in `.azure.com` too.
pub fn is_aso_group(group: &str) -> bool {
    group.strip_suffix(".azure.com").is_some_and(|stem| GROUPS.split(' ').any(|it| it == stem))
}
