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

/// Every kind that capaso emits.
pub const ALL: [AsoKind; 8] = [
    RESOURCE_GROUP,
    VIRTUAL_NETWORK,
    SUBNET,
    PRIVATE_ENDPOINT,
    MANAGED_CLUSTER,
    AGENT_POOL,
    FLEET_MEMBER,
    EXTENSION,
];

/// The kinds that other clusters' resources can live in.
pub const SHAREABLE: [AsoKind; 3] = [RESOURCE_GROUP, VIRTUAL_NETWORK, SUBNET];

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
