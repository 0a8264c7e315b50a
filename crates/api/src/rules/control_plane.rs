//! The rules that every AzureManagedControlPlane must keep.

use super::{
    Rule, Rules, between, control_plane_update as update, entry, matches, pinned_or, rule,
};

const CLUSTER_LABEL: &str = "cluster.x-k8s.io/cluster-name";

pub fn rules() -> Rules {
    let in_schema = [traffic(), security(), update::in_schema()];
    let in_policy = [names(), addresses(), autoscaler(), extensions(), update::in_policy()];
    Rules {
        in_schema: in_schema.into_iter().flatten().collect(),
        in_policy: in_policy.into_iter().flatten().collect(),
        variables: variables(),
    }
}

fn variables() -> Vec<(&'static str, String)> {
    // CAPZ gives a template the flat ranges in either mode.
    let by_mode = |overlay: &str, flat: &str| {
        format!(
            "($old.networkPluginMode == 'overlay' && variables.template == '' ? '{overlay}' : '{flat}')"
        )
    };
    let or =
        |field: &str, default: &str| format!("${field} != '' ? ${field} : variables.{default}");
    vec![
        ("cluster", entry("object", "labels", CLUSTER_LABEL)),
        ("oldCluster", entry("variables.old", "labels", CLUSTER_LABEL)),
        ("defaultSubscription", pinned_or("subscriptionID", "''")),
        ("defaultGroup", pinned_or("resourceGroupName", "variables.oldCluster")),
        ("defaultSubnet", pinned_or("virtualNetwork.subnet.name", "variables.namesake")),
        ("defaultMember", pinned_or("fleetsMember.name", "variables.oldCluster")),
        (
            "defaultVnetCIDR",
            pinned_or("virtualNetwork.cidrBlock", &by_mode("10.224.0.0/12", "10.0.0.0/8")),
        ),
        (
            "defaultSubnetCIDR",
            pinned_or(
                "virtualNetwork.subnet.cidrBlock",
                &by_mode("10.224.0.0/16", "10.240.0.0/16"),
            ),
        ),
        ("group", or("old.resourceGroupName", "defaultGroup")),
        ("vnetCIDR", or("virtualNetwork.cidrBlock", "defaultVnetCIDR")),
        ("subnetCIDR", or("virtualNetwork.subnet.cidrBlock", "defaultSubnetCIDR")),
        // CAPZ checks endpoints only once the label is there. Until then Azure is the judge.
        (
            "endpoints",
            "variables.cluster != '' ? $virtualNetwork.subnet.privateEndpoints : []".into(),
        ),
    ]
}

fn names() -> Vec<Rule> {
    vec![
        Rule {
            path: "metadata.name".into(),
            check: "!object.metadata.name.matches('microsoft|windows')".into(),
            message: "Azure reserves the words microsoft and windows; choose a name without them"
                .into(),
            in_objects: true,
            in_templates: true,
        },
        matches(
            "version",
            "^v?(0|[1-9][0-9]*)([.](0|[1-9][0-9]*)){2}[-0-9a-zA-Z_.+]*$",
            "must have three numbers, such as v1.33.2",
        ),
        matches(
            "dnsPrefix",
            "^[a-zA-Z0-9][a-zA-Z0-9-]{0,52}[a-zA-Z0-9]$",
            "must be 2 to 54 letters, digits or hyphens, with no hyphen at either end",
        )
        .not_in_templates(),
        matches(
            "fleetsMember.name",
            "^[a-z0-9]([a-z0-9-]*[a-z0-9])?$",
            "must be lower-case letters, digits or hyphens, with no hyphen at either end",
        )
        .not_in_templates(),
        // The end of the zone's name differs between clouds, so it is left to Azure.
        matches(
            "apiServerAccessProfile.privateDNSZone",
            "(?i)^(system|none|/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft[.]Network/\
             privateDnsZones/([a-z0-9-]{1,32}[.])?private(link)?[.][a-z0-9]+[.][a-z0-9.-]+)$",
            "must be System, None or the ARM ID of a zone with a name like \
             privatelink.<region>.azmk8s.io, to which a subzone of up to 32 characters may be prefixed",
        ),
        rule(
            "apiServerAccessProfile.privateDNSZone",
            "!$apiServerAccessProfile.privateDNSZone.startsWith('/') || $apiServerAccessProfile.enablePrivateCluster",
            "a zone of your own needs a private cluster; set enablePrivateCluster to true",
        ),
    ]
}

fn traffic() -> Vec<Rule> {
    vec![
        rule(
            "networkPluginMode",
            "$networkPluginMode != 'overlay' || $networkPlugin != 'kubenet'",
            "overlay does not work with kubenet; remove it, or set networkPlugin to azure",
        )
        .not_in_templates(),
        rule(
            "networkDataplane",
            "$networkDataplane != 'cilium' || $networkPluginMode == 'overlay' && $networkPolicy == 'cilium'",
            "cilium needs two more settings; set networkPluginMode to overlay and networkPolicy to cilium",
        ),
        rule(
            "networkPolicy",
            "$networkPolicy != 'cilium' || $networkDataplane != 'azure'",
            "cilium does not work with the azure dataplane; set networkDataplane to cilium",
        ),
        between("loadBalancerProfile.managedOutboundIPs", 1, 100),
        between("loadBalancerProfile.allocatedOutboundPorts", 0, 64000),
        between("loadBalancerProfile.idleTimeoutInMinutes", 4, 120),
        rule(
            "loadBalancerProfile",
            "(has($loadBalancerProfile.managedOutboundIPs) ? 1 : 0) + \
             (size($loadBalancerProfile.outboundIPs) > 0 ? 1 : 0) + \
             (size($loadBalancerProfile.outboundIPPrefixes) > 0 ? 1 : 0) <= 1",
            "takes one source of addresses; keep only one of managedOutboundIPs, outboundIPs and outboundIPPrefixes",
        ),
        // The schema fills in cidrBlock, so its default has to pass for unset.
        rule(
            "virtualNetwork.managedByAKS",
            "!$virtualNetwork.managedByAKS || $virtualNetwork.name == '' && $virtualNetwork.resourceGroup == '' && \
             !has($virtualNetwork.subnet) && $virtualNetwork.cidrBlock in ['', '10.0.0.0/8']",
            "leaves the whole network to AKS; remove name, resourceGroup, cidrBlock and subnet",
        ),
    ]
}

fn security() -> Vec<Rule> {
    vec![
        rule(
            "identity.userAssignedIdentityResourceID",
            "($identity.type == 'UserAssigned') == ($identity.userAssignedIdentityResourceID != '')",
            "goes with the type UserAssigned; set both or neither",
        ).not_in_templates(),
        rule(
            "disableLocalAccounts",
            "!has($disableLocalAccounts) || has($aadProfile)",
            "needs Entra sign-in; add aadProfile, or remove this field",
        ).not_in_templates(),
        rule(
            "securityProfile.azureKeyVaultKms",
            "!has($securityProfile.azureKeyVaultKms) || $identity.type == 'UserAssigned'",
            "needs an identity that may already use the key; set identity.type to UserAssigned",
        ),
        rule(
            "securityProfile.azureKeyVaultKms.keyVaultResourceID",
            "($securityProfile.azureKeyVaultKms.keyVaultNetworkAccess == 'Private') == \
             ($securityProfile.azureKeyVaultKms.keyVaultResourceID != '')",
            "goes with the keyVaultNetworkAccess Private; set both or neither",
        ),
        rule(
            "securityProfile.workloadIdentity",
            "!has($securityProfile.workloadIdentity) || $oidcIssuerProfile.enabled",
            "needs the OIDC issuer; set oidcIssuerProfile.enabled to true",
        ),
    ]
}

fn addresses() -> Vec<Rule> {
    const CIDR: &str = "must be an address range, such as 10.1.0.0/16";
    let each_endpoint = |check: &str, message| {
        rule(
            "virtualNetwork.subnet.privateEndpoints",
            format!("variables.endpoints.all(endpoint, {check})"),
            message,
        )
    };
    vec![
        rule("virtualNetwork.cidrBlock", "isCIDR(variables.vnetCIDR)", CIDR),
        rule("virtualNetwork.subnet.cidrBlock", "isCIDR(variables.subnetCIDR)", CIDR),
        // Only the first address counts, as with CAPZ: an existing subnet's range is never sent.
        rule(
            "virtualNetwork.subnet.cidrBlock",
            "!isCIDR(variables.vnetCIDR) || !isCIDR(variables.subnetCIDR) || \
             cidr(variables.vnetCIDR).containsIP(variables.subnetCIDR.split('/')[0])",
            "must be inside virtualNetwork.cidrBlock; set both, since each has its own default",
        ),
        rule(
            "apiServerAccessProfile.authorizedIPRanges",
            "$apiServerAccessProfile.authorizedIPRanges.all(range, isCIDR(range))",
            "must hold address ranges; write a single address as 192.0.2.7/32",
        ),
        rule(
            "dnsServiceIP",
            "variables.cluster == '' || $dnsServiceIP == '' || isIP($dnsServiceIP)",
            "must be an IP address in the Cluster's service range, such as 10.0.0.10",
        ),
        each_endpoint(
            "endpoint.name.matches('^[a-zA-Z0-9_.-]+$')",
            "each name must be letters, digits, dots, hyphens or underscores",
        ),
        each_endpoint(
            "has(endpoint.privateLinkServiceConnections) && size(endpoint.privateLinkServiceConnections) > 0 && \
             endpoint.privateLinkServiceConnections.all(link, has(link.privateLinkServiceID) && \
             link.privateLinkServiceID.matches('(?i)subscriptions/.+/resourceGroups/.+/providers/.+/.+/.+'))",
            "each needs privateLinkServiceConnections; give at least one, each with an ARM ID as its privateLinkServiceID",
        ),
        each_endpoint(
            "!has(endpoint.privateIPAddresses) || !isCIDR(variables.subnetCIDR) || \
             endpoint.privateIPAddresses.all(address, isIP(address) && cidr(variables.subnetCIDR).containsIP(address))",
            "privateIPAddresses must be inside the subnet's cidrBlock; correct them, or let Azure choose",
        ),
    ]
}

fn autoscaler() -> Vec<Rule> {
    vec![
        matches(
            "autoscalerProfile.maxEmptyBulkDelete",
            "^[+]?[0-9]+$",
            "must be a whole number from 0, such as \"10\"",
        ),
        matches(
            "autoscalerProfile.maxTotalUnreadyPercentage",
            "^(0?[0-9]{1,2}|100)$",
            "must be from 0 to 100, such as \"45\"",
        ),
        matches(
            "autoscalerProfile.scaleDownUtilizationThreshold",
            "^(0+[.]?|0*[.][0-9]+|0*1([.]0*)?)$",
            "must be from 0 to 1, such as \"0.5\"",
        ),
        matches(
            "autoscalerProfile.newPodScaleUpDelay",
            "^[-+]?(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|ms|s|m|h))+)$",
            "must be a duration, such as 30s or 1h30m",
        ),
    ]
}

fn extensions() -> Vec<Rule> {
    let each =
        |check: &str, message| rule("extensions", format!("$extensions.all(it, {check})"), message);
    vec![
        each(
            "!has(it.version) || it.version == '' || !it.autoUpgradeMinorVersion",
            "a version cannot be kept while Azure upgrades it; set autoUpgradeMinorVersion to false",
        ),
        each(
            "!has(it.scope) || \
             (has(it.scope.releaseNamespace) && it.scope.releaseNamespace != '') == (it.scope.scopeType == 'Cluster') && \
             (has(it.scope.targetNamespace) && it.scope.targetNamespace != '') == (it.scope.scopeType == 'Namespace')",
            "a scope takes one namespace; set only releaseNamespace for Cluster, and only targetNamespace for Namespace",
        ),
    ]
}
