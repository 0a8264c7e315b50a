//! Access to an AKS cluster, its identities and its security features.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Who can reach the API server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApiServerAccessProfile {
    /// The CIDR ranges that may connect to a public API server. Empty allows all.
    #[serde(rename = "authorizedIPRanges", default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub authorized_ip_ranges: Vec<String>,
    /// Gives the API server a private address only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enable_private_cluster: Option<bool>,
    /// Publishes that private address in public DNS too.
    #[serde(rename = "enablePrivateClusterPublicFQDN", skip_serializing_if = "Option::is_none")]
    pub enable_private_cluster_public_fqdn: Option<bool>,
    /// The DNS zone of a private cluster: `System`, `None` or the ARM ID of your own zone.
    #[serde(rename = "privateDNSZone", skip_serializing_if = "Option::is_none")]
    pub private_dns_zone: Option<String>,
}

/// Sign-in through Microsoft Entra ID.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AadProfile {
    /// Turns on the integration that AKS manages, together with Azure RBAC for Kubernetes. It
    /// cannot be turned off.
    #[serde(default)]
    #[schemars(skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub managed: bool,
    /// The object IDs of the Entra groups that administer the cluster.
    #[serde(rename = "adminGroupObjectIDs")]
    pub admin_group_object_ids: Vec<String>,
}

/// The managed identity of the control plane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ControlPlaneIdentity {
    /// Whether Azure makes the identity or you bring one.
    #[schemars(extend("enum" = ["SystemAssigned", "UserAssigned"]))]
    pub r#type: String,
    /// The ARM ID of your identity. Set it exactly when `type` is `UserAssigned`.
    #[serde(rename = "userAssignedIdentityResourceID", skip_serializing_if = "Option::is_none")]
    pub user_assigned_identity_resource_id: Option<String>,
}

impl Default for ControlPlaneIdentity {
    fn default() -> Self {
        Self { r#type: "SystemAssigned".into(), user_assigned_identity_resource_id: None }
    }
}

/// The cluster's OIDC issuer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OidcIssuerProfile {
    /// Turns the issuer on; its URL appears in status. It cannot be turned off.
    #[serde(default)]
    pub enabled: bool,
}

/// Optional security features.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SecurityProfile {
    /// Encrypts Secrets in etcd with your key. Needs a `UserAssigned` identity.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub azure_key_vault_kms: Option<KeyVaultKms>,
    /// Microsoft Defender for Containers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub defender: Option<Defender>,
    /// Removes unused, vulnerable images from nodes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_cleaner: Option<ImageCleaner>,
    /// Lets pods sign in to Azure with their service accounts. Needs the OIDC issuer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workload_identity: Option<WorkloadIdentity>,
}

/// Encryption of etcd with a key in Key Vault.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KeyVaultKms {
    /// Turns encryption on or off.
    #[serde(default)]
    #[schemars(skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub enabled: bool,
    /// The URL of the key, with its version.
    #[serde(rename = "keyID")]
    pub key_id: String,
    /// How AKS reaches the vault: `Public` or `Private`.
    #[serde(default = "default_key_vault_network_access")]
    pub key_vault_network_access: String,
    /// The ARM ID of the vault. Set it exactly when access is `Private`.
    #[serde(rename = "keyVaultResourceID", skip_serializing_if = "Option::is_none")]
    pub key_vault_resource_id: Option<String>,
}

impl Default for KeyVaultKms {
    fn default() -> Self {
        Self {
            enabled: false,
            key_id: String::new(),
            key_vault_network_access: default_key_vault_network_access(),
            key_vault_resource_id: None,
        }
    }
}

fn default_key_vault_network_access() -> String {
    "Public".into()
}

/// Microsoft Defender for Containers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Defender {
    /// The ARM ID of the workspace that receives the findings.
    #[serde(rename = "logAnalyticsWorkspaceResourceID")]
    pub log_analytics_workspace_resource_id: String,
    /// Threat detection.
    #[serde(default)]
    #[schemars(skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub security_monitoring: SecurityMonitoring,
}

/// Defender's threat detection.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SecurityMonitoring {
    /// Turns threat detection on or off.
    #[serde(default)]
    #[schemars(skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub enabled: bool,
}

/// The removal of stale images.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImageCleaner {
    /// Turns the cleaner on or off.
    #[serde(default)]
    #[schemars(skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub enabled: bool,
    /// The hours between two runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 24, max = 2160))]
    pub interval_hours: Option<i64>,
}

/// Sign-in to Azure for pods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkloadIdentity {
    /// Turns workload identity on or off.
    #[serde(default)]
    #[schemars(skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub enabled: bool,
}
