//! AzureManagedControlPlane: an AKS cluster.

mod extension;
mod network;
mod operations;
mod security;

pub use self::{extension::*, network::*, operations::*, security::*};

use std::collections::BTreeMap;

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ApiEndpoint, Condition, LongRunningOperation, ObjectReference};

/// The AKS cluster that should exist. It takes the name of this object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "infrastructure.cluster.x-k8s.io",
    version = "v1beta1",
    kind = "AzureManagedControlPlane",
    namespaced,
    status = "AzureManagedControlPlaneStatus",
    shortname = "amcp",
    category = "cluster-api",
    derive = "PartialEq",
    doc = "An AKS cluster, with its resource group and its network."
)]
#[serde(rename_all = "camelCase")]
pub struct AzureManagedControlPlaneSpec {
    /// The Kubernetes version, such as `v1.33.2`. The `v` is optional. It cannot be lowered.
    #[schemars(length(min = 2))]
    pub version: String,
    /// The Azure region, such as `westeurope`. Immutable.
    pub location: String,
    /// The Azure subscription. Defaults to the controller's `AZURE_SUBSCRIPTION_ID`. Immutable.
    #[serde(rename = "subscriptionID", skip_serializing_if = "Option::is_none")]
    pub subscription_id: Option<String>,
    /// The AzureClusterIdentity that ASO signs in with.
    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub identity_ref: ObjectReference,
    /// The Azure cloud: `AzurePublicCloud` (the default), `AzureChinaCloud` or
    /// `AzureUSGovernmentCloud`. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub azure_environment: Option<String>,
    /// The group that holds the cluster, created if it is missing. Defaults to the name of the
    /// Cluster. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource_group_name: Option<String>,
    /// The group that AKS creates for the nodes. Defaults to
    /// `MC_<resourceGroupName>_<name>_<location>`. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_resource_group_name: Option<String>,
    /// Azure tags for the cluster, and for the groups and network that capaso creates.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub additional_tags: BTreeMap<String, String>,
    /// The pricing tier. Defaults to `Free`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sku: Option<AksSku>,
    /// The start of the API server's DNS name. Defaults to the name of this object. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dns_prefix: Option<String>,
    /// An OpenSSH public key in base64, for `azureuser` on Linux nodes. An empty string asks for a
    /// generated key whose private half is discarded. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ssh_public_key: Option<String>,
    /// The network of the nodes. By default a network and a subnet are created, both named after
    /// this object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub virtual_network: Option<VirtualNetwork>,
    /// The plugin that connects pods. With `none` you install your own. Immutable.
    #[serde(default = "default_network_plugin")]
    #[schemars(extend("enum" = ["azure", "kubenet", "none"]))]
    pub network_plugin: String,
    /// `overlay` gives pods addresses from the Cluster's pod range instead of the subnet. Not for
    /// `kubenet`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["overlay"]))]
    pub network_plugin_mode: Option<String>,
    /// What enforces NetworkPolicy objects. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["azure", "calico", "cilium"]))]
    pub network_policy: Option<String>,
    /// What forwards pod traffic. `cilium` needs overlay mode and the `cilium` policy. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["azure", "cilium"]))]
    pub network_dataplane: Option<String>,
    /// The address of cluster DNS, inside the Cluster's service range. Defaults to the address in
    /// it that ends in `.10`. Immutable.
    #[serde(rename = "dnsServiceIP", skip_serializing_if = "Option::is_none")]
    pub dns_service_ip: Option<String>,
    /// How traffic leaves the cluster. AKS defaults to `loadBalancer`. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["loadBalancer", "managedNATGateway", "userAssignedNATGateway", "userDefinedRouting"]))]
    pub outbound_type: Option<String>,
    /// The SKU of the cluster's load balancer. Immutable.
    #[serde(rename = "loadBalancerSKU", default = "default_load_balancer_sku")]
    #[schemars(extend("enum" = ["Basic", "Standard"]))]
    pub load_balancer_sku: String,
    /// The outbound settings of the load balancer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub load_balancer_profile: Option<LoadBalancerProfile>,
    /// A proxy for the outbound traffic of nodes and pods. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http_proxy_config: Option<HttpProxyConfig>,
    /// Who can reach the API server. Only `authorizedIPRanges` can change later.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_server_access_profile: Option<ApiServerAccessProfile>,
    /// Sign-in to the cluster through Microsoft Entra ID. It cannot be removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aad_profile: Option<AadProfile>,
    /// Turns off the cluster's static admin credential. Needs `aadProfile`. Immutable once set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disable_local_accounts: Option<bool>,
    /// The managed identity of the control plane. Defaults to one that Azure assigns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<ControlPlaneIdentity>,
    /// The ARM ID of the managed identity that kubelets use, for instance to pull images.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kubelet_user_assigned_identity: Option<String>,
    /// Publishes the keys that sign service account tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oidc_issuer_profile: Option<OidcIssuerProfile>,
    /// Optional security features. Once present, each can be disabled but not removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub security_profile: Option<SecurityProfile>,
    /// AKS add-ons. Once listed, each can be disabled but not removed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub addon_profiles: Vec<AddonProfile>,
    /// Tunes the autoscaler for all pools that have `scaling`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub autoscaler_profile: Option<AutoscalerProfile>,
    /// Lets AKS upgrade the cluster by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auto_upgrade_profile: Option<AutoUpgradeProfile>,
    /// Cluster extensions to install. One that leaves the list is uninstalled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub extensions: Vec<Extension>,
    /// Joins the cluster to an existing AKS Fleet. Removing it leaves the fleet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fleets_member: Option<FleetsMember>,
    /// Uses the preview API of AKS for the cluster and its pools, so that patches can set preview
    /// fields.
    #[serde(default)]
    pub enable_preview_features: bool,
    /// JSON merge patches, in JSON or YAML, applied in order to the ASO ManagedCluster. They reach
    /// settings that have no field here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub aso_managed_cluster_patches: Vec<String>,
    /// The address of the API server. capaso fills it in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control_plane_endpoint: Option<ApiEndpoint>,
    /// An empty placeholder that ClusterClass needs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine_template: Option<MachineTemplate>,
}

impl Default for AzureManagedControlPlaneSpec {
    fn default() -> Self {
        Self {
            version: String::new(),
            location: String::new(),
            subscription_id: None,
            identity_ref: ObjectReference::default(),
            azure_environment: None,
            resource_group_name: None,
            node_resource_group_name: None,
            additional_tags: BTreeMap::new(),
            sku: None,
            dns_prefix: None,
            ssh_public_key: None,
            virtual_network: None,
            network_plugin: default_network_plugin(),
            network_plugin_mode: None,
            network_policy: None,
            network_dataplane: None,
            dns_service_ip: None,
            outbound_type: None,
            load_balancer_sku: default_load_balancer_sku(),
            load_balancer_profile: None,
            http_proxy_config: None,
            api_server_access_profile: None,
            aad_profile: None,
            disable_local_accounts: None,
            identity: None,
            kubelet_user_assigned_identity: None,
            oidc_issuer_profile: None,
            security_profile: None,
            addon_profiles: Vec::new(),
            autoscaler_profile: None,
            auto_upgrade_profile: None,
            extensions: Vec::new(),
            fleets_member: None,
            enable_preview_features: false,
            aso_managed_cluster_patches: Vec::new(),
            control_plane_endpoint: None,
            machine_template: None,
        }
    }
}

fn default_network_plugin() -> String {
    "azure".into()
}

fn default_load_balancer_sku() -> String {
    "Standard".into()
}

/// AKS has no control plane machines to describe.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MachineTemplate {}

/// What capaso has observed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AzureManagedControlPlaneStatus {
    /// The state of the cluster and its Azure resources, and what holds them up.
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
    /// The Kubernetes version that runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The Kubernetes versions that run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub versions: Vec<RunningVersion>,
    /// The version that an upgrade channel has brought the cluster to.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 2))]
    pub auto_upgrade_version: Option<String>,
    /// The OIDC issuer, if it is enabled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oidc_issuer_profile: Option<OidcIssuerStatus>,
    /// The ARM ID of the AKS cluster.
    #[serde(rename = "resourceID", skip_serializing_if = "Option::is_none")]
    pub resource_id: Option<String>,
    /// The group that holds the cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource_group_name: Option<String>,
    /// The group that holds the nodes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_resource_group_name: Option<String>,
    /// The ARM ID of the subnet that pools use by default.
    #[serde(rename = "subnetID", skip_serializing_if = "Option::is_none")]
    pub subnet_id: Option<String>,
    /// Kept for objects that CAPZ wrote. capaso does not use it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub long_running_operation_states: Vec<LongRunningOperation>,
}

/// The milestone that Cluster API waits for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ControlPlaneInitialization {
    /// True from the first time that the API server was ready. It never goes back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control_plane_initialized: Option<bool>,
}

/// A Kubernetes version that the control plane runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunningVersion {
    /// The version, such as `v1.33.2`.
    pub version: String,
}

/// The cluster's OIDC issuer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OidcIssuerStatus {
    /// The URL to name in a federated credential.
    #[serde(rename = "issuerURL", skip_serializing_if = "Option::is_none")]
    pub issuer_url: Option<String>,
}
