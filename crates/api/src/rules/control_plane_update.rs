//! What an update may not change in an AzureManagedControlPlane.

use super::{
    IMMUTABLE, Rule, immutable, immutable_block, immutable_once_set, immutable_or, rule,
    same_members, same_or,
};

pub fn in_schema() -> Vec<Rule> {
    let stays = |field: &str, remedy: &str| {
        rule(
            field,
            format!("!has($old.{field}) || has(${field})"),
            format!("cannot be removed, because AKS would keep it; {remedy}"),
        )
    };
    let stays_on = |field: &str| {
        rule(
            field,
            format!("!$old.{field} || ${field}"),
            "cannot be turned off in AKS; keep it true",
        )
    };
    const DISABLE: &str = "set enabled to false instead";
    vec![
        immutable("location"),
        immutable("networkPlugin"),
        immutable("networkPolicy"),
        immutable("loadBalancerSKU"),
        immutable("virtualNetwork.managedByAKS"),
        immutable("apiServerAccessProfile.enablePrivateCluster"),
        immutable("apiServerAccessProfile.enablePrivateClusterPublicFQDN"),
        immutable_or("networkDataplane", "'azure'"),
        immutable_or("outboundType", "'loadBalancer'"),
        immutable_or("azureEnvironment", "'AzurePublicCloud'").not_in_templates(),
        immutable_once_set("disableLocalAccounts").not_in_templates(),
        // An empty key asks for a generated one, and a missing key for none.
        rule(
            "sshPublicKey",
            "has($sshPublicKey) == has($old.sshPublicKey) && $sshPublicKey == $old.sshPublicKey",
            IMMUTABLE,
        ).not_in_templates(),
        rule(
            "networkPluginMode",
            "$networkPluginMode != 'overlay' || $old.networkPluginMode == 'overlay' || $old.networkPolicy == ''",
            "cannot become overlay in a cluster that has a networkPolicy; remove it, or replace the cluster",
        ).not_in_templates(),
        rule(
            "aadProfile.adminGroupObjectIDs",
            "!has($aadProfile) || size($aadProfile.adminGroupObjectIDs) > 0 || size($old.aadProfile.adminGroupObjectIDs) == 0",
            "cannot be emptied; keep at least one group",
        ),
        stays("aadProfile", "put it back"),
        stays("autoUpgradeProfile.upgradeChannel", "set it to none instead").not_in_templates(),
        stays("securityProfile.azureKeyVaultKms", DISABLE),
        stays("securityProfile.defender", "set securityMonitoring.enabled to false instead"),
        stays("securityProfile.imageCleaner", DISABLE),
        stays("securityProfile.workloadIdentity", DISABLE),
        stays_on("aadProfile.managed"),
        stays_on("oidcIssuerProfile.enabled").not_in_templates(),
    ]
}

pub fn in_policy() -> Vec<Rule> {
    let mut rules = vec![
        immutable_or("subscriptionID", "variables.defaultSubscription"),
        immutable_or("dnsPrefix", "object.metadata.name").not_in_templates(),
        immutable_or("virtualNetwork.name", "object.metadata.name").not_in_templates(),
        immutable_or("virtualNetwork.subnet.name", "variables.defaultSubnet"),
        immutable_in_group("resourceGroupName", "variables.defaultGroup").not_in_templates(),
        immutable_in_group("virtualNetwork.resourceGroup", "variables.group").not_in_templates(),
        immutable_in_group(
            "nodeResourceGroupName",
            "'MC_' + variables.group + '_' + object.metadata.name + '_' + $old.location",
        )
        .not_in_templates(),
        immutable_range("virtualNetwork.cidrBlock", "variables.defaultVnetCIDR"),
        immutable_range("virtualNetwork.subnet.cidrBlock", "variables.defaultSubnetCIDR"),
        immutable_block("httpProxyConfig").not_in_templates(),
        // The default depends on the Cluster, which a rule cannot see, but always ends in 10.
        rule(
            "dnsServiceIP",
            "$dnsServiceIP == $old.dnsServiceIP || \
             '' in [$dnsServiceIP, $old.dnsServiceIP] && ($dnsServiceIP + $old.dnsServiceIP).endsWith('.10')",
            IMMUTABLE,
        ),
        rule(
            "apiServerAccessProfile.privateDNSZone",
            "[[$apiServerAccessProfile.privateDNSZone, $old.apiServerAccessProfile.privateDNSZone]\
             .map(zone, zone == '' ? 'system' : zone.lowerAscii())].all(zones, zones[0] == zones[1])",
            IMMUTABLE,
        ),
        rule(
            "fleetsMember.name",
            format!(
                "$fleetsMember.managerName != $old.fleetsMember.managerName || \
                 $fleetsMember.managerResourceGroup != $old.fleetsMember.managerResourceGroup || \
                 $old.fleetsMember.name + variables.defaultMember == '' || {}",
                same_or("fleetsMember.name", "variables.defaultMember")
            ),
            "cannot be changed within a fleet; remove fleetsMember to leave, then join again",
        )
        .not_in_templates(),
        rule(
            "addonProfiles",
            "$old.addonProfiles.all(was, $addonProfiles.exists(it, it.name == was.name))",
            "an add-on cannot be removed, because AKS would keep it; set enabled to false instead",
        )
        .not_in_templates(),
    ];
    rules.extend(version());
    rules.extend(extensions());
    rules
}

/// A name whose default depends on the resource group. Nothing exists before that is known.
fn immutable_in_group(field: &str, default: &str) -> Rule {
    let check = format!("variables.group == '' || {}", same_or(field, default));
    rule(field, check, IMMUTABLE)
}

fn immutable_range(field: &str, default: &str) -> Rule {
    rule(
        field,
        same_or(field, default),
        "cannot be changed; set it to the range in use, which for an overlay cluster that left it \
         out is 10.224.0.0/12 for the network and 10.224.0.0/16 for the subnet",
    )
}

fn version() -> [Rule; 2] {
    // The semver functions are newer than the oldest supported Kubernetes. What is no version
    // ranks lowest.
    let ranks = |versions: &str| {
        format!(
            "[[{versions}].map(text, text.findAll('[0-9]+')).map(n, size(n) < 3 ? 0.0 : \
             double(n[0]) * 1e12 + double(n[1]) * 1e6 + double(n[2]))]"
        )
    };
    let upgraded = "has(variables.old.status) && has(variables.old.status.autoUpgradeVersion) ? \
                    variables.old.status.autoUpgradeVersion : ''";
    [
        rule(
            "version",
            format!("{}.all(rank, rank[0] >= rank[1])", ranks("$version, $old.version")),
            "cannot be lowered, because AKS never downgrades; restore the earlier version",
        ),
        rule(
            "version",
            format!(
                "{}.all(rank, rank[0] <= rank[1] || rank[0] >= rank[2])",
                ranks(&format!("$version, $old.version, {upgraded}"))
            ),
            "is below the version that AKS has upgraded to; use status.autoUpgradeVersion or later",
        )
        .not_in_templates(),
    ]
}

fn extensions() -> [Rule; 6] {
    let fixed = |field: &str, check: &str| {
        rule(
            "extensions",
            format!(
                "$extensions.all(it, $old.extensions.all(was, it.name != was.name || {check}))"
            ),
            format!(
                "the {field} of an extension cannot be changed; remove the extension, then add it again"
            ),
        )
    };
    let fixed_once_set = |field: &str| {
        let check = format!(
            "!has(it.{field}) || !has(was.{field}) || \
             it.{field} == '' || was.{field} == '' || it.{field} == was.{field}"
        );
        fixed(field, &check)
    };
    [
        fixed("extensionType", "it.extensionType == was.extensionType"),
        fixed_once_set("version"),
        fixed_once_set("releaseTrain"),
        // `identity` has only one value.
        fixed("identity", "has(it.identity) == has(was.identity)"),
        fixed(
            "scope",
            &format!(
                "has(it.scope) == has(was.scope) && (!has(it.scope) || {})",
                same_members("dyn(it.scope)", "dyn(was.scope)", &[])
            ),
        ),
        fixed(
            "plan",
            "!has(it.plan) || !has(was.plan) || [[dyn(it.plan), dyn(was.plan)]\
             .map(plan, ['name', 'product', 'publisher', 'version', 'promotionCode'].map(key, key in plan && plan[key] != null ? plan[key] : ''))\
             .map(p, [p[0] != '' ? p[0] : object.metadata.name + '-' + p[1], p[1], p[2], p[3], p[4]])]\
             .all(plans, plans[0] == plans[1])",
        ),
    ]
}
