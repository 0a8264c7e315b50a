//! Software that Azure installs in an AKS cluster: add-ons and extensions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An AKS add-on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AddonProfile {
    /// The name that AKS knows the add-on by, such as `azurepolicy`.
    pub name: String,
    /// Turns the add-on on or off.
    #[serde(default)]
    #[schemars(skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub enabled: bool,
    /// The settings of the add-on.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub config: BTreeMap<String, String>,
}

/// A cluster extension.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Extension {
    /// The name of this installation.
    pub name: String,
    /// What to install, such as `microsoft.flux`. Immutable.
    pub extension_type: String,
    /// Lets Azure upgrade the extension. Must be false to set `version`.
    #[serde(default = "default_auto_upgrade_minor_version")]
    pub auto_upgrade_minor_version: bool,
    /// The version to stay at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The releases to follow, such as `Stable`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release_train: Option<String>,
    /// The settings of the extension. They are not kept secret.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub configuration_settings: BTreeMap<String, String>,
    /// Whether the extension serves the cluster or one namespace. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<ExtensionScope>,
    /// The Marketplace plan, for an extension that is sold there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<ExtensionPlan>,
    /// Gives the extension resource a managed identity. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["SystemAssigned"]))]
    pub identity: Option<String>,
    /// The type of the identity that AKS gives to the extension.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["SystemAssigned", "UserAssigned"]))]
    pub aks_assigned_identity_type: Option<String>,
}

impl Default for Extension {
    fn default() -> Self {
        Self {
            name: String::new(),
            extension_type: String::new(),
            auto_upgrade_minor_version: default_auto_upgrade_minor_version(),
            version: None,
            release_train: None,
            configuration_settings: BTreeMap::new(),
            scope: None,
            plan: None,
            identity: None,
            aks_assigned_identity_type: None,
        }
    }
}

fn default_auto_upgrade_minor_version() -> bool {
    true
}

/// Where an extension is installed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExtensionScope {
    /// `Cluster` takes `releaseNamespace`, and `Namespace` takes `targetNamespace`.
    #[schemars(extend("enum" = ["Cluster", "Namespace"]))]
    pub scope_type: String,
    /// The namespace to install a cluster-wide extension in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release_namespace: Option<String>,
    /// The one namespace that the extension serves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_namespace: Option<String>,
}

/// A plan in Azure Marketplace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExtensionPlan {
    /// The ID of the plan. Defaults to `<control plane name>-<product>`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The ID of the offer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub product: Option<String>,
    /// The ID of the publisher.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub publisher: Option<String>,
    /// The version of the offer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// A promotion code from the publisher.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub promotion_code: Option<String>,
}
