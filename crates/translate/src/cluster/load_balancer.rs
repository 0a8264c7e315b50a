//! The load balancers of the API server, and those by which machines reach the internet.
//!
//! The SSH rules of control plane machines are objects of their own. They are all that ASO keeps of
//! what others add to a load balancer.

use capaso_aso::kind::LOAD_BALANCER;
use capaso_plan::{Entry, Intent, Kind, Problem};
use serde_json::{Value, json};

use super::draft::{Draft, Standing};
use super::site::{Address, FROZEN_COUNT};
use super::{LoadBalancer, Site, public_ip};
use crate::names::segment;
use crate::network::link;

const CONDITION: &str = "LoadBalancersReady";
const API: &str = "spec.networkSpec.apiServerLB";
const API_RULE: &str = "LBRuleHTTPS";
const PROBE: &str = "HTTPSProbe";

/// Where the API server is reached, and where it listens.
#[derive(Clone, Copy)]
pub(super) struct Ports {
    pub frontend: i32,
    pub backend: i32,
}

pub(super) fn add(draft: &mut Draft, ports: Ports) -> Result<(), Problem> {
    let site = draft.site;
    for (balancer, role) in [(&site.api, "apiserver"), (&site.internal_api, "apiserver-internal")] {
        let Some(balancer) = balancer else { continue };
        let mut entry = Entry { anchor: Some(API), ..entry(draft, balancer, role) };
        entry.spec["probes"] = json!([{
            "name": PROBE,
            "protocol": "Https",
            "port": ports.backend,
            "requestPath": "/readyz",
            "intervalInSeconds": 15,
            "probeThreshold": 1,
        }]);
        entry.spec["loadBalancingRules"] = api_rules(site, balancer, ports)?;
        refuse_anothers(draft, &mut entry);

        let standing = draft.standing(LOAD_BALANCER, &balancer.id);
        for ip in balancer.public_ips() {
            let mut ip = Entry { anchor: Some(API), ..public_ip::entry(draft.seen, site, ip) };
            // The endpoint's name is on it, so it is read even where it is not made.
            if standing == Standing::Brought && !draft.owns(&ip.id) {
                ip.intent = Intent::Observe;
                draft.add(ip);
            } else {
                draft.attach(ip, standing);
            }
        }
        draft.add(entry);
    }

    let outbound = [
        (&site.control_plane_outbound, "controlPlaneOutbound"),
        (&site.node_outbound, "nodeOutbound"),
    ];
    for (balancer, role) in outbound {
        let Some(balancer) = balancer else { continue };
        let standing = draft.standing(LOAD_BALANCER, &balancer.id);
        for ip in balancer.public_ips() {
            draft.attach(public_ip::entry(draft.seen, site, ip), standing);
        }
        draft.add(entry(draft, balancer, role));
    }
    let described = site.spec.network_spec.node_outbound_lb.as_ref();
    let wanted = described.and_then(|it| it.frontend_ips_count).unwrap_or(1);
    if let Some(count) = frozen_count(draft).filter(|count| wanted.try_into() != Ok(*count)) {
        draft.kept.push(format!(
            "{FROZEN_COUNT} stays {count}, since an update would remove the cloud provider's \
             Services from the load balancer"
        ));
    }
    Ok(())
}

/// How many frontends the node outbound load balancer has for good, once it has been made.
pub(super) fn frozen_count(draft: &Draft) -> Option<usize> {
    let balancer = draft.site.node_outbound.as_ref()?;
    let child = draft.seen.resource(&Kind::aso(LOAD_BALANCER), &balancer.id)?;
    (child.is_owned() && child.exists()).then_some(balancer.frontends.len())
}

fn entry(draft: &Draft, balancer: &LoadBalancer, role: &str) -> Entry {
    let subnet = draft.site.control_plane_subnet().map(|it| &it.id);
    let frontends = balancer.frontends.iter().map(|frontend| match &frontend.address {
        Address::Public(ip) => json!({"name": frontend.id.name(), "publicIPAddress": link(&ip.id)}),
        Address::Private { ip, .. } => json!({
            "name": frontend.id.name(),
            "subnet": subnet.map(link),
            "privateIPAllocationMethod": "Static",
            "privateIPAddress": ip,
            "privateIPAddressVersion": ip.contains(':').then_some("IPv6"),
            "zones": balancer.zones,
        }),
    });
    let way_out = balancer.public_ips().next().map(|_| {
        json!({
            "name": "OutboundNATAllProtocols",
            "protocol": "All",
            "idleTimeoutInMinutes": balancer.idle_timeout,
            "frontendIPConfigurations":
                balancer.frontends.iter().map(|it| link(&it.id)).collect::<Value>(),
            "backendAddressPool": link(&balancer.pool),
        })
    });
    let spec = json!({
        "extendedLocation": draft.site.spec.extended_location,
        "sku": {"name": "Standard"},
        "frontendIPConfigurations": frontends.collect::<Value>(),
        "backendAddressPools": [{"name": balancer.pool.name()}],
        "outboundRules": [way_out],
        "tags": draft.place.tags_of(None, Some(role)),
    });
    let mut entry = draft.place.in_group(LOAD_BALANCER, &balancer.id, CONDITION, spec);
    if draft.standing(LOAD_BALANCER, &balancer.id) != Standing::Brought {
        entry.prerequisites.extend(balancer.public_ips().map(|ip| ip.id.clone()));
        entry.prerequisites.extend(subnet.filter(|_| balancer.is_internal()).cloned());
    }
    if is_the_cloud_providers(draft, balancer) {
        entry.intent = Intent::Once;
    }
    entry
}

/// Whether the cloud provider adds Services to it, which a second PUT would remove. Unless it is
/// told of a node outbound load balancer, it takes those that have the cluster's name.
fn is_the_cloud_providers(draft: &Draft, balancer: &LoadBalancer) -> bool {
    let outbound = draft.site.node_outbound.as_ref();
    let name = outbound.map_or(draft.seen.cluster_name(), |it| it.id.name());
    let own = balancer.id.name();
    own.eq_ignore_ascii_case(name) || own.eq_ignore_ascii_case(&format!("{name}-internal"))
}

fn api_rules(site: &Site, balancer: &LoadBalancer, ports: Ports) -> Result<Value, Problem> {
    let mut rules = vec![(API_RULE, ports)];
    for (index, extra) in site.spec.network_spec.additional_api_server_lb_ports.iter().enumerate() {
        let field = format!("spec.networkSpec.additionalAPIServerLBPorts[{index}]");
        let name = segment(&format!("{field}.name"), &extra.name)?;
        let refuse = |part: &str, remedy: &str| Problem::invalid(format!("{field}.{part}"), remedy);
        if rules.iter().any(|(other, _)| other.eq_ignore_ascii_case(name)) {
            return Err(refuse("name", "another rule has this name; rename it"));
        }
        if !(1..=65534).contains(&extra.port) {
            return Err(refuse("port", "must be from 1 to 65534"));
        }
        let uses = |it: &Ports| [it.frontend, it.backend].contains(&extra.port);
        if let Some((other, _)) = rules.iter().find(|(_, ports)| uses(ports)) {
            return Err(refuse("port", &format!("rule {other} has this port; remove this one")));
        }
        rules.push((name, Ports { frontend: extra.port, backend: extra.port }));
    }
    let rule = |(name, ports): (&str, Ports)| {
        json!({
            "name": name,
            "protocol": "Tcp",
            "frontendPort": ports.frontend,
            "backendPort": ports.backend,
            "frontendIPConfiguration": balancer.frontends.first().map(|it| link(&it.id)),
            "backendAddressPool": link(&balancer.pool),
            "probe": link(&balancer.id.nested("probes", PROBE)),
            "idleTimeoutInMinutes": balancer.idle_timeout,
            // The outbound rule does that, for UDP too.
            "disableOutboundSnat": true,
            "enableFloatingIP": false,
            "loadDistribution": "Default",
        })
    };
    Ok(rules.into_iter().map(rule).collect())
}

/// Control plane machines must never join the pool of another cluster's API server.
fn refuse_anothers(draft: &Draft, entry: &mut Entry) {
    let seen = draft.seen;
    let here = seen.object_for(entry).filter(|it| {
        let is_a_clusters = it.object.controller().is_some_and(|it| it.is(&seen.owner.key.kind));
        is_a_clusters && !it.object.is_controlled_by(&seen.owner.key)
    });
    let elsewhere = || seen.owner_elsewhere(&Kind::aso(LOAD_BALANCER), &entry.id);
    let other = here.map(|it| (*it.object.key).clone()).or_else(elsewhere);
    if let Some(other) = other.filter(|_| !draft.owns(&entry.id)) {
        let remedy = format!(
            "{} is another cluster's, by {other}; give this cluster its own name or resource group",
            entry.id
        );
        entry.hold(Problem::invalid(API, remedy));
    }
}
