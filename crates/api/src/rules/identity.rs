//! The rules of AzureClusterIdentity.

use super::{Rules, immutable, rule};

pub fn rules() -> Rules {
    let only_for = |field, kind| {
        rule(
            field,
            format!("${field} == '' || $type == '{kind}'"),
            format!("is only for the type {kind}; remove it"),
        )
    };
    Rules {
        in_schema: vec![
            immutable("type"),
            only_for("resourceID", "UserAssignedMSI"),
            only_for("userAssignedIdentityCredentialsPath", "UserAssignedIdentityCredential"),
            only_for("userAssignedIdentityCredentialsCloudType", "UserAssignedIdentityCredential"),
        ],
        ..Rules::default()
    }
}
