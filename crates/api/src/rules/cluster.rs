//! The rules that every AzureCluster must keep.
//!
//! They judge what the spec says. Ranges that overlap, or that miss the network, once defaults are
//! applied are for translation to find.

use super::{Rule, Rules, between, cluster_update as update, each, matches, rule, unique};

const NAME: &str = "^[a-zA-Z0-9_.-]+$";
const IS_NAME: &str = "must be letters, digits, dots, hyphens or underscores";

pub fn rules() -> Rules {
    let in_policy = [general(), network(), subnets(), endpoints(), load_balancers()];
    Rules {
        in_schema: in_schema().into_iter().chain(update::in_schema()).collect(),
        in_policy: in_policy.into_iter().chain([update::in_policy()]).flatten().collect(),
        variables: variables().into_iter().chain(update::variables()).collect(),
    }
}

fn variables() -> Vec<(&'static str, String)> {
    [
        // A template has no such field.
        (
            "hasControlPlane",
            "!('controlPlaneEnabled' in dyn(object.spec)) || dyn(object.spec).controlPlaneEnabled",
        ),
        ("isPrivate", "$networkSpec.apiServerLB.type == 'Internal'"),
        ("frontends", "variables.hasControlPlane ? $networkSpec.apiServerLB.frontendIPs : []"),
        (
            "ranges",
            "size($networkSpec.vnet.cidrBlocks) > 0 ? $networkSpec.vnet.cidrBlocks : ['10.0.0.0/8']",
        ),
        (
            "hasIPv6",
            "$networkSpec.subnets.exists(it, it.role ?? '' in ['node', 'cluster'] && \
             (it.cidrBlocks ?? []).exists(range, range.contains(':')))",
        ),
    ]
    .map(|(name, value)| (name, value.to_owned()))
    .into()
}

fn in_schema() -> Vec<Rule> {
    vec![
        rule(
            "identityRef",
            "has($identityRef) && $identityRef.kind in ['', 'AzureClusterIdentity']",
            "must name the AzureClusterIdentity to sign in with",
        )
        .not_in_templates(),
        rule(
            "bastionSpec.azureBastion.sku",
            "!$bastionSpec.azureBastion.enableTunneling || $bastionSpec.azureBastion.sku == 'Standard'",
            "tunneling needs the higher tier; set this to Standard",
        )
        .not_in_templates(),
        rule(
            "networkSpec.apiServerLB.sku",
            "$networkSpec.apiServerLB.sku in ['', 'Standard']",
            "must be Standard; leave it out",
        ),
        rule(
            "networkSpec.apiServerLB.type",
            "$networkSpec.apiServerLB.type in ['', 'Public', 'Internal']",
            "must be Public or Internal",
        ),
        between("networkSpec.apiServerLB.idleTimeoutInMinutes", 4, 30),
        between("networkSpec.controlPlaneOutboundLB.idleTimeoutInMinutes", 4, 30),
        between("networkSpec.controlPlaneOutboundLB.frontendIPsCount", 0, 16).not_in_templates(),
        rule(
            "networkSpec.privateDNSZoneResourceGroup",
            "$networkSpec.privateDNSZoneResourceGroup == '' || $networkSpec.privateDNSZoneName != ''",
            "is for a zone that you name; set privateDNSZoneName, or remove this",
        ),
    ]
}

fn general() -> Vec<Rule> {
    const GROUP: &str = "^[a-zA-Z0-9_.()-]+$";
    const IS_GROUP: &str = "must be letters, digits, dots, hyphens, underscores or parentheses";
    let name = rule(
        "",
        "object.metadata.name.matches('^[a-z0-9][a-z0-9-]{0,42}[a-z0-9]$')",
        "Azure names are made from it; use 2 to 44 lower-case letters, digits or hyphens",
    );
    vec![
        Rule { path: "metadata.name".into(), ..name }.not_in_templates(),
        matches("networkSpec.vnet.resourceGroup", GROUP, IS_GROUP).not_in_templates(),
        matches("networkSpec.privateDNSZoneResourceGroup", GROUP, IS_GROUP),
        matches(
            "networkSpec.privateDNSZoneName",
            "^[a-zA-Z0-9_][a-zA-Z0-9_-]{0,62}([.][a-zA-Z0-9_][a-zA-Z0-9_-]{0,62})*[._]?$",
            "must be a DNS name, such as prod.example.com",
        ),
        rule(
            "networkSpec.privateDNSZoneName",
            "$networkSpec.privateDNSZoneName == '' || variables.isPrivate || !variables.hasControlPlane",
            "is for a private cluster; set apiServerLB.type to Internal, or remove this",
        ),
    ]
}

fn network() -> Vec<Rule> {
    let peers =
        "$networkSpec.vnet.peerings.map(it, it.remoteVnetName + '/' + it.resourceGroup ?? '')";
    vec![
        each(
            "networkSpec.vnet.cidrBlocks",
            "range",
            "isCIDR(range)",
            "must hold address ranges, such as 10.0.0.0/8",
        ),
        rule("networkSpec.vnet.peerings", unique(peers), "names a network twice; remove one"),
    ]
}

fn subnet(check: &str, message: &str) -> Rule {
    each("networkSpec.subnets", "it", check, message)
}

fn subnets() -> Vec<Rule> {
    let security_rule = |check: &str, message| {
        subnet(&format!("(it.securityGroup.securityRules ?? []).all(rule, {check})"), message)
    };
    vec![
        subnet("has(it.role)", "each subnet needs a role: control-plane, node, cluster or bastion"),
        subnet(
            &format!("it.name == '' || it.name.matches('{NAME}')"),
            &format!("each name {IS_NAME}"),
        ),
        // Only the first address counts, as with CAPZ: an existing subnet's range is never sent.
        subnet(
            "(it.cidrBlocks ?? []).all(range, isCIDR(range) && variables.ranges.exists(whole, \
             !isCIDR(whole) || cidr(whole).containsIP(range.split('/')[0])))",
            "each of cidrBlocks must be an address range inside vnet.cidrBlocks, which defaults to 10.0.0.0/8",
        ),
        security_rule(
            "rule.priority ?? 0 >= 100 && rule.priority <= 4096",
            "each security rule needs a priority from 100 to 4096",
        ),
        security_rule(
            "rule.source ?? '' == '' || size(rule.sources ?? []) == 0",
            "a security rule has both source and sources; keep one",
        ),
    ]
}

/// CAPZ does not check these in a template, whose patches may fill them in.
fn endpoints() -> Vec<Rule> {
    let within = |list: &str, check: &str, message: &str| {
        subnet(&format!("(it.{list} ?? []).all(endpoint, {check})"), message).not_in_templates()
    };
    let service = |check: &str, message: &str| within("serviceEndpoints", check, message);
    let private = |check: &str, message: &str| within("privateEndpoints", check, message);
    let connections = "(endpoint.privateLinkServiceConnections ?? [])";
    vec![
        service(
            "endpoint.service.matches('^Microsoft[.][a-zA-Z][a-zA-Z0-9.]*$')",
            "each service endpoint needs a service such as Microsoft.Storage",
        ),
        service(
            &format!(
                "size(endpoint.locations) > 0 && {} && \
                 endpoint.locations.all(region, region.matches('^([a-z]+[0-9]*|[*])$'))",
                unique("endpoint.locations")
            ),
            "each service endpoint needs locations such as eastus or *, each of them once",
        ),
        private(
            &format!(
                "endpoint.name.matches('{NAME}') && \
                 {connections}.all(link, link.name ?? '' == '' || link.name.matches('{NAME}'))"
            ),
            &format!("the name of a private endpoint, and of its connections, {IS_NAME}"),
        ),
        private(
            &format!(
                "size({connections}) > 0 && {connections}.all(link, (link.privateLinkServiceID ?? '')\
                 .matches('(?i)subscriptions/.+/resourceGroups/.+/providers/.+/.+/.+'))"
            ),
            "each private endpoint needs connections whose privateLinkServiceID is an ARM ID",
        ),
        private(
            "(endpoint.privateIPAddresses ?? []).all(address, isIP(address))",
            "privateIPAddresses must hold IP addresses, such as 10.1.0.5",
        ),
    ]
}

fn load_balancers() -> Vec<Rule> {
    const PUBLIC: &str = "size(variables.frontends.filter(it, has(it.publicIP)))";
    const PRIVATE: &str = "size(variables.frontends.filter(it, it.privateIP ?? '' != ''))";
    let frontends = |check: String, message: &str| {
        let check = format!("size(variables.frontends) == 0 || {check}");
        rule("networkSpec.apiServerLB.frontendIPs", check, message).not_in_templates()
    };
    // CAPZ checks the node load balancer only where nodes have no other way out.
    let with_ipv6 =
        |rule: Rule| Rule { check: format!("!variables.hasIPv6 || {}", rule.check), ..rule };
    vec![
        matches("networkSpec.apiServerLB.name", NAME, IS_NAME).not_in_templates(),
        rule(
            "networkSpec.apiServerLB.frontendIPsCount",
            "variables.isPrivate || !has($networkSpec.apiServerLB.frontendIPsCount) || \
             $networkSpec.apiServerLB.frontendIPsCount == 1",
            "the API server has one public address; leave this out",
        )
        .not_in_templates(),
        frontends(
            format!(
                "variables.isPrivate || {PUBLIC} == 1 && \
                 variables.frontends.all(it, !has(it.publicIP) || it.privateIP ?? '' == '')"
            ),
            "a public load balancer needs one frontend with a publicIP, and any privateIP in another",
        ),
        frontends(
            format!("!variables.isPrivate || {PUBLIC} == 0 && {PRIVATE} == 1"),
            "an internal load balancer needs one frontend with a privateIP, and no publicIP",
        ),
        frontends(
            "variables.frontends.all(it, it.privateIP ?? '' == '' || isIP(it.privateIP))".into(),
            "a privateIP must be an IP address in the control plane's subnet, such as 10.0.0.100",
        ),
        rule(
            "networkSpec.controlPlaneOutboundLB",
            "!has($networkSpec.controlPlaneOutboundLB) || variables.isPrivate || !variables.hasControlPlane",
            "a public API load balancer is the way out already; remove this",
        ),
        with_ipv6(between("networkSpec.nodeOutboundLB.idleTimeoutInMinutes", 4, 30)),
        with_ipv6(between("networkSpec.nodeOutboundLB.frontendIPsCount", 0, 16)).not_in_templates(),
    ]
}
