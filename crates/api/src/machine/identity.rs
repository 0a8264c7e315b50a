//! The managed identities of a VM.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The managed identities of a VM.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Identities {
    /// The sort of managed identity. With `None`, the cloud provider on the VM signs in with the
    /// cluster's own client secret.
    #[serde(default = "default_identity")]
    #[schemars(extend("enum" = ["None", "SystemAssigned", "UserAssigned"]))]
    pub identity: String,
    /// The identities for `UserAssigned`. The cloud provider uses the first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub user_assigned_identities: Vec<UserAssignedIdentity>,
    /// The role that a `SystemAssigned` identity is given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system_assigned_identity_role: Option<SystemAssignedIdentityRole>,
    /// The older way to write `systemAssignedIdentityRole.name`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub role_assignment_name: Option<String>,
}

impl Default for Identities {
    fn default() -> Self {
        Self {
            identity: default_identity(),
            user_assigned_identities: Vec::new(),
            system_assigned_identity_role: None,
            role_assignment_name: None,
        }
    }
}

fn default_identity() -> String {
    "None".into()
}

/// Names a managed identity.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UserAssignedIdentity {
    /// The ARM ID of the identity, with or without `azure://` in front.
    #[serde(rename = "providerID")]
    pub provider_id: String,
}

/// A role assignment for a VM's own identity.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SystemAssignedIdentityRole {
    /// The name of the assignment, a UUID. By default one is derived.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub name: Option<String>,
    /// The ARM ID of the role. Defaults to Contributor.
    #[serde(rename = "definitionID", default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub definition_id: Option<String>,
    /// The ARM ID of what the role applies to. Defaults to the whole subscription.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub scope: Option<String>,
}
