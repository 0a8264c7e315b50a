//! The rules that a machine and a pool have in common.

use super::{IMMUTABLE, Rule, between, each, matches, rule};

pub const ARM_ID: &str = "(?i)^(azure://)?/subscriptions/[^/]+/resourceGroups/[^/]+/providers/.+";

const UUID: &str = "(?i)^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$";

/// Rules for the fields of a `VmSpec`, as if they were at the top of the spec.
pub fn in_schema() -> Vec<Rule> {
    vec![
        rule(
            "image",
            "!has($image) || ($image.id != '' ? 1 : 0) + (has($image.marketplace) ? 1 : 0) + \
             (has($image.computeGallery) ? 1 : 0) + (has($image.sharedGallery) ? 1 : 0) == 1",
            "takes one source; set exactly one of id, marketplace, computeGallery and sharedGallery",
        ),
        rule(
            "image.computeGallery",
            "($image.computeGallery.subscriptionID == '') == ($image.computeGallery.resourceGroup == '')",
            "a gallery of yours needs subscriptionID and resourceGroup, and a community's neither",
        ),
        between("osDisk.diskSizeGB", 1, 2048),
        rule("osDisk.osType", "$osDisk.osType != ''", "must not be empty; write Linux or Windows"),
        rule(
            "osDisk.managedDisk.storageAccountType",
            format!(
                "!has($osDisk.managedDisk) || $osDisk.managedDisk.storageAccountType in [{STORAGE}]"
            ),
            format!("must be one of {}", STORAGE.replace('\'', "")),
        ),
        rule(
            "osDisk.managedDisk.diskEncryptionSet",
            "!has($osDisk.managedDisk.diskEncryptionSet) || !has($osDisk.diffDiskSettings)",
            "an ephemeral disk cannot use a key of yours; remove this, or diffDiskSettings",
        ),
        rule(
            "osDisk.managedDisk.securityProfile.diskEncryptionSet",
            "!has($osDisk.managedDisk.securityProfile.diskEncryptionSet) || \
             $osDisk.managedDisk.securityProfile.securityEncryptionType == 'DiskWithVMGuestState'",
            "needs an encrypted disk; set securityEncryptionType to DiskWithVMGuestState",
        ),
        rule(
            "diagnostics.boot",
            "($diagnostics.boot.storageAccountType == 'UserManaged') == has($diagnostics.boot.userManaged)",
            "userManaged goes with the storageAccountType UserManaged; set both or neither",
        ),
        rule(
            "networkInterfaces",
            "size($networkInterfaces) == 0 || $subnetName == ''",
            "excludes the older subnetName; move that into the first interface",
        ),
    ]
}

/// What an OS disk can be stored on. A data disk can also be an Ultra Disk.
pub const STORAGE: &str = "'Premium_LRS', 'Premium_ZRS', 'PremiumV2_LRS', 'Standard_LRS', \
    'StandardSSD_LRS', 'StandardSSD_ZRS'";

pub fn in_policy() -> Vec<Rule> {
    vec![each(
        "networkInterfaces",
        "it",
        "it.subnetID ?? '' == '' || it.subnetName ?? '' == '' && it.subnetID.matches(\
         '(?i)^/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft[.]Network/virtualNetworks/[^/]+/subnets/[^/]+$')",
        "a subnetID must be the ARM ID of a subnet, and excludes subnetName",
    )]
}

/// `disableVMBootstrapExtension` may be set late, but not changed afterwards. Unset, it is true.
pub fn bootstrap_check(field: &str) -> Rule {
    let check = format!("!has($old.{field}) || (!has(${field}) || ${field}) == $old.{field}");
    rule(field, check, IMMUTABLE)
}

/// Rules for the fields of `Identities`, all of which belong in a policy.
pub fn identities() -> Vec<Rule> {
    const NEEDS_TYPE: &str = "is for the VM's own identity; set identity to SystemAssigned";
    const IS_UUID: &str = "must be a UUID; leave it out to have one derived";
    vec![
        rule(
            "userAssignedIdentities",
            "($identity == 'UserAssigned') == (size($userAssignedIdentities) > 0)",
            "goes with the identity UserAssigned; set both or neither",
        ),
        each(
            "userAssignedIdentities",
            "it",
            &format!("it.providerID == '' || it.providerID.matches('{ARM_ID}')"),
            "each providerID must be the ARM ID of a managed identity",
        ),
        rule(
            "systemAssignedIdentityRole",
            "!has($systemAssignedIdentityRole) || $identity == 'SystemAssigned'",
            NEEDS_TYPE,
        ),
        rule(
            "roleAssignmentName",
            "$roleAssignmentName == '' || $systemAssignedIdentityRole.name == ''",
            "is the older form of systemAssignedIdentityRole.name; keep only that",
        ),
        matches("systemAssignedIdentityRole.name", UUID, IS_UUID).not_in_templates(),
        matches("roleAssignmentName", UUID, IS_UUID).not_in_templates(),
    ]
}
