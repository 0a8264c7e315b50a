//! What an update of an AzureCluster, or of its template, must leave as it is.

use super::{
    IMMUTABLE, Rule, immutable, immutable_block, immutable_or, pinned_or, rule, same_block,
    same_members, same_or,
};

const API: &str = "networkSpec.apiServerLB";
const NODE: &str = "networkSpec.nodeOutboundLB";
const CONTROL_PLANE: &str = "networkSpec.controlPlaneOutboundLB";

pub fn variables() -> Vec<(&'static str, String)> {
    let nodes = "$networkSpec.subnets.filter(it, it.role ?? '' == 'node').map(it, it.name)";
    let pod_routes = "($networkSpec.subnets.filter(it, it.role ?? '' in ['node', 'cluster']).map(it, \
        it.routeTable.name ?? '' != '' ? it.routeTable.name : \
        variables.owner + (it.role == 'node' ? '-node-routetable' : '-routetable')) + \
        [variables.owner + '-node-routetable'])[0]";
    let private_ip = "($networkSpec.apiServerLB.frontendIPs.map(it, it.privateIP ?? '').filter(it, it != '') + \
        [variables.isPrivate ? '10.0.0.100' : ''])[0]";
    let old = |value: &str| value.replace('$', "$old.");
    vec![
        ("owner", "object.metadata.name".into()),
        ("defaultSubscription", pinned_or("subscriptionID", "''")),
        ("privateIP", private_ip.into()),
        ("oldPrivateIP", old(private_ip)),
        (
            "nodeLBIsFixed",
            "variables.hasIPv6 && (has($old.networkSpec.nodeOutboundLB) || !variables.isPrivate && \
             $old.networkSpec.subnets.exists(it, (it.cidrBlocks ?? []).exists(range, range.contains(':'))))"
                .into(),
        ),
        ("podRoutes", old(pod_routes)),
        ("subnets", subnets(nodes)),
        ("oldSubnets", old(&subnets(nodes))),
    ]
}

/// Each subnet as a map of strings, with the defaults that translation gives it.
fn subnets(nodes: &str) -> String {
    // The controller writes its pins without spaces, so the first after the key is the value.
    let pinned = |what: &str, default: &str| {
        format!(
            "['\"spec.networkSpec.subnets[' + it.name + '].{what}\":\"'].map(key, \
             variables.pinned.contains(key) ? variables.pinned.split(key)[1].split('\"')[0] : {default})[0]"
        )
    };
    let named = |block: &str, default: &str| {
        format!("'{block}': string(it.{block}.name ?? '' != '' ? it.{block}.name : {default})")
    };
    let by_role = |control_plane: &str, node: &str, cluster: &str| {
        format!(
            "(it.role ?? '' == 'control-plane' ? {control_plane} : it.role ?? '' == 'node' ? \
             variables.owner + {node} : it.role ?? '' == 'cluster' ? variables.owner + {cluster} : '')"
        )
    };
    let security_group = by_role("variables.owner + '-controlplane-nsg'", "'-node-nsg'", "'-nsg'");
    let route_table = by_role(
        &pinned("routeTable.name", "variables.podRoutes"),
        "'-node-routetable'",
        "'-routetable'",
    );
    let nat_gateway = format!(
        "(it.id ?? '' != '' || (it.cidrBlocks ?? []).exists(range, range.contains(':')) ? '' : {})",
        by_role("''", "'-node-natgw' + (number == '0' ? '' : '-' + number)", "'-natgw'")
    );
    format!(
        "$networkSpec.subnets.map(it, [{}].map(number, {{'name': string(it.name), \
         'ranges': string(size(it.cidrBlocks ?? []) > 0 ? it.cidrBlocks.join(',') : \
         '10.' + (it.role ?? '' != 'node' ? '0' : number == '0' ? '1' : number) + '.0.0/16'), {}, {}, {}}})[0])",
        pinned("number", &format!("string({nodes}.indexOf(it.name) + 1)")),
        named("securityGroup", &security_group),
        named("routeTable", &route_table),
        named("natGateway", &pinned("natGateway.name", &nat_gateway)),
    )
}

pub fn in_schema() -> Vec<Rule> {
    let once_set = |field: &str, zero: &str| {
        rule(field, format!("$old.{field} == {zero} || ${field} == $old.{field}"), IMMUTABLE)
    };
    vec![
        once_set("location", "''"),
        once_set("controlPlaneEndpoint.host", "''").not_in_templates(),
        once_set("controlPlaneEndpoint.port", "0").not_in_templates(),
        immutable_or("azureEnvironment", "'AzurePublicCloud'"),
        immutable("networkSpec.privateDNSZoneName"),
        immutable("networkSpec.privateDNSZoneResourceGroup"),
        immutable_or("networkSpec.privateDNSZone", "'System'").not_in_templates(),
        immutable_or(&format!("{API}.type"), "'Public'"),
        rule(&format!("{API}.idleTimeoutInMinutes"), same_timeout(API), IMMUTABLE),
    ]
}

pub fn in_policy() -> Vec<Rule> {
    let of_one_cluster = [general(), load_balancers(), attachments()].into_iter().flatten();
    let of_templates = templates().into_iter().map(Rule::only_in_templates);
    of_one_cluster.map(Rule::not_in_templates).chain(of_templates).collect()
}

fn general() -> Vec<Rule> {
    let bastion = [
        same_or("bastionSpec.azureBastion.name", "variables.owner + '-azure-bastion'"),
        same_or("bastionSpec.azureBastion.publicIP.name", "variables.owner + '-azure-bastion-pip'"),
        same_or("bastionSpec.azureBastion.subnet.name", "'AzureBastionSubnet'"),
    ];
    vec![
        immutable_or("resourceGroup", "variables.owner"),
        immutable_or("subscriptionID", "variables.defaultSubscription"),
        rule(
            "bastionSpec.azureBastion",
            format!(
                "!has($old.bastionSpec.azureBastion) || has($bastionSpec.azureBastion) && ({})",
                bastion.join(") && (")
            ),
            "cannot be removed or renamed; restore the earlier value",
        ),
    ]
}

fn same_number(field: &str, default: u8) -> String {
    format!(
        "(has(${field}) ? ${field} : {default}) == (has($old.{field}) ? $old.{field} : {default})"
    )
}

fn same_timeout(balancer: &str) -> String {
    same_number(&format!("{balancer}.idleTimeoutInMinutes"), 4)
}

fn same_zones(balancer: &str) -> String {
    format!("sets.equivalent(${balancer}.availabilityZones, $old.{balancer}.availabilityZones)")
}

fn load_balancers() -> Vec<Rule> {
    let of_node = |field: &str, check: String| {
        rule(&format!("{NODE}.{field}"), format!("!variables.nodeLBIsFixed || {check}"), IMMUTABLE)
    };
    let control_plane = [
        format!("has(${CONTROL_PLANE}) == has($old.{CONTROL_PLANE})"),
        same_or(&format!("{CONTROL_PLANE}.name"), "variables.owner + '-outbound-lb'"),
        same_number(&format!("{CONTROL_PLANE}.frontendIPsCount"), 1),
        same_timeout(CONTROL_PLANE),
        same_zones(CONTROL_PLANE),
    ];
    vec![
        immutable_or(
            &format!("{API}.name"),
            "variables.owner + (variables.isPrivate ? '-internal-lb' : '-public-lb')",
        ),
        rule(&format!("{API}.availabilityZones"), same_zones(API), IMMUTABLE),
        rule(
            &format!("{API}.frontendIPs"),
            "'' in [variables.privateIP, variables.oldPrivateIP] || variables.privateIP == variables.oldPrivateIP",
            "the privateIP cannot be changed; restore the earlier value",
        ),
        rule(CONTROL_PLANE, format!("({})", control_plane.join(") && (")), IMMUTABLE),
        of_node("name", same_or(&format!("{NODE}.name"), "variables.owner")),
        of_node("id", format!("${NODE}.id == $old.{NODE}.id")),
        of_node("idleTimeoutInMinutes", same_timeout(NODE)),
        rule(
            &format!("{NODE}.availabilityZones"),
            format!(
                "!variables.nodeLBIsFixed && !(has(${NODE}) && has($old.{NODE})) || {}",
                same_zones(NODE)
            ),
            IMMUTABLE,
        ),
    ]
}

/// Holds if `check` does for each subnet `it` that was there before, as `was`.
fn kept_subnets(check: &str) -> String {
    format!(
        "variables.subnets.all(it, variables.oldSubnets.all(was, it.name != was.name || {check}))"
    )
}

fn attachments() -> Vec<Rule> {
    let named = |block: &str| {
        rule(
            "networkSpec.subnets",
            kept_subnets(&format!("was.{block} in ['', it.{block}]")),
            format!(
                "the name of a subnet's {block} cannot be changed; restore it, or add a subnet"
            ),
        )
    };
    // Only CAPZ writes this tag into the spec. Otherwise Azure is the judge.
    let ranges = format!(
        "!('sigs.k8s.io_cluster-api-provider-azure_cluster_' + variables.owner in $old.networkSpec.vnet.tags) || {}",
        kept_subnets("it.ranges == was.ranges")
    );
    vec![
        named("securityGroup"),
        named("routeTable"),
        named("natGateway"),
        rule(
            "networkSpec.subnets",
            ranges,
            "a subnet's cidrBlocks cannot be changed; restore them, or add a subnet",
        ),
    ]
}

/// The rest of a template. CAPZ stored its defaults, which a manifest applied again takes out of
/// lists, so these are compared by what they mean.
fn templates() -> Vec<Rule> {
    let texts = [
        "name",
        "protocol",
        "action",
        "description",
        "source",
        "sourcePorts",
        "destination",
        "destinationPorts",
    ];
    let texts = texts.map(|field| format!("dyn(rule.{field} ?? '')")).join(", ");
    let rules_of = |subnet: &str| {
        format!(
            "({subnet}.securityGroup.securityRules ?? []).map(rule, [{texts}, \
             dyn(rule.direction ?? 'Inbound'), dyn(rule.priority ?? 0), dyn(rule.sources ?? [])])"
        )
    };
    let subnets = format!(
        "{} && $old.networkSpec.subnets.all(was, was.name == '' || $networkSpec.subnets.exists(it, it.name == was.name)) && \
         $networkSpec.subnets.all(it, $old.networkSpec.subnets.exists(was, {} && {} == {}))",
        kept_subnets("it == was"),
        same_members("it", "was", &["cidrBlocks", "natGateway", "securityGroup"]),
        rules_of("it"),
        rules_of("was"),
    );
    let outbound = |balancer: &str| {
        let check =
            format!("has(${balancer}) == has($old.{balancer}) && {}", same_timeout(balancer));
        rule(balancer, check, IMMUTABLE)
    };
    let vnet = format!(
        "{} && variables.ranges == (size($old.networkSpec.vnet.cidrBlocks) > 0 ? \
         $old.networkSpec.vnet.cidrBlocks : ['10.0.0.0/8'])",
        same_block("networkSpec.vnet", &["cidrBlocks", "peerings"])
    );
    let peerings = "$networkSpec.vnet.peerings.map(it, [dyn(it.remoteVnetName), dyn(it.resourceGroup ?? ''), \
        dyn(it.forwardPeeringProperties ?? {}), dyn(it.reversePeeringProperties ?? {})])";
    let blocks = [
        "additionalTags",
        "cloudProviderConfigOverrides",
        "extendedLocation",
        "failureDomains",
        "identityRef",
    ];
    let rules = [
        immutable("subscriptionID"),
        immutable("networkSpec.additionalAPIServerLBPorts"),
        rule(
            "bastionSpec",
            format!(
                "has($bastionSpec.azureBastion) == has($old.bastionSpec.azureBastion) && {}",
                same_block("bastionSpec", &[])
            ),
            IMMUTABLE,
        ),
        rule("networkSpec.subnets", subnets, IMMUTABLE),
        rule(
            "networkSpec.vnet",
            format!("{vnet} && {peerings} == {}", peerings.replace('$', "$old.")),
            IMMUTABLE,
        ),
        outbound(NODE),
        outbound(CONTROL_PLANE),
    ];
    rules.into_iter().chain(blocks.map(immutable_block)).collect()
}
