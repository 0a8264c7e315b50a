//! The load balancers, and their frontends.

use capaso_api::cluster as api;
use capaso_aso::ArmId;
use capaso_plan::Problem;

use super::{PublicIp, Site, network_id};
use crate::Settings;
use crate::fields::text;
use crate::names::segment;

const API: &str = "spec.networkSpec.apiServerLB";
const NODE: &str = "spec.networkSpec.nodeOutboundLB";
const CONTROL_PLANE: &str = "spec.networkSpec.controlPlaneOutboundLB";

/// The pin of how many frontends the node outbound load balancer was frozen with.
pub(crate) const FROZEN_COUNT: &str = "spec.networkSpec.nodeOutboundLB.frontendIPsCount";
/// The pin of an internal load balancer that the gate `APIServerILB` added.
const GATED: &str = "spec.networkSpec.apiServerLB.internal";

const DEFAULT_PRIVATE_IP: &str = "10.0.0.100";
/// CAPZ checks its limit of 16 only for some clusters. This is Azure's.
const MOST_FRONTENDS: i32 = 600;

pub(crate) struct LoadBalancer {
    pub id: ArmId,
    pub pool: ArmId,
    pub frontends: Vec<Frontend>,
    pub idle_timeout: i32,
    pub zones: Vec<String>,
}

pub(crate) struct Frontend {
    pub id: ArmId,
    pub address: Address,
}

pub(crate) enum Address {
    Public(PublicIp),
    /// In the control plane's subnet. `field` is its path in the spec.
    Private {
        ip: String,
        field: String,
    },
}

impl LoadBalancer {
    pub fn is_internal(&self) -> bool {
        self.private_ip().is_some()
    }

    /// The address of an internal one, and its path in the spec.
    pub fn private_ip(&self) -> Option<(&str, &str)> {
        self.frontends.iter().find_map(|frontend| match &frontend.address {
            Address::Private { ip, field } => Some((ip.as_str(), field.as_str())),
            Address::Public(_) => None,
        })
    }

    pub fn public_ips(&self) -> impl Iterator<Item = &PublicIp> {
        self.frontends.iter().filter_map(|frontend| match &frontend.address {
            Address::Public(ip) => Some(ip),
            Address::Private { .. } => None,
        })
    }

    /// One that has no frontend yet.
    fn new(
        site: &Site,
        field: &str,
        spec: &api::LoadBalancer,
        name: &str,
        pool: &str,
    ) -> Result<Self, Problem> {
        let id = network_id(&site.group, "loadBalancers", &format!("{field}.name"), name)?;
        let pool = segment(&format!("{field}.backendPool.name"), pool)?;
        Ok(Self {
            pool: id.nested("backendAddressPools", pool),
            id,
            frontends: Vec::new(),
            idle_timeout: spec.idle_timeout_in_minutes.unwrap_or(4),
            zones: spec.availability_zones.clone(),
        })
    }

    fn add(&mut self, field: &str, name: &str, mut address: Address) -> Result<(), Problem> {
        if let Address::Public(ip) = &mut address {
            ip.zones.clone_from(&self.zones);
        }
        let name = segment(&format!("{field}.name"), name)?;
        let id = self.id.nested("frontendIPConfigurations", name);
        self.frontends.push(Frontend { id, address });
        Ok(())
    }

    /// Adds the first frontend of the spec that has a private address, or else the default one.
    fn add_private(&mut self, spec: &api::LoadBalancer, default_name: &str) -> Result<(), Problem> {
        let mut written = spec.frontend_ips.iter().enumerate();
        let found = written.find_map(|(index, it)| Some((index, &*it.name, text(&it.private_ip)?)));
        let (index, name, ip) = found.unwrap_or((spec.frontend_ips.len(), "", DEFAULT_PRIVATE_IP));
        let field = format!("{API}.frontendIPs[{index}]");
        let address = Address::Private { ip: ip.to_owned(), field: format!("{field}.privateIP") };
        self.add(&field, if name.is_empty() { default_name } else { name }, address)
    }
}

pub(super) fn resolve(
    site: &mut Site,
    owner: &str,
    cluster: &str,
    settings: &Settings,
) -> Result<(), Problem> {
    let network = site.spec.network_spec.clone();
    if site.spec.control_plane_enabled {
        let spec = network.api_server_lb.unwrap_or_default();
        let api = api(site, owner, cluster, &spec)?;
        if !api.is_internal() {
            site.internal_api = internal_api(site, &api, &spec, settings)?;
        }
        if let Some(spec) = &network.control_plane_outbound_lb {
            if !api.is_internal() {
                let remedy = "a public API load balancer is the way out already; remove this";
                return Err(Problem::invalid(CONTROL_PLANE, remedy));
            }
            let default = format!("{owner}-outbound-lb");
            let names = Outbound {
                name: text(&spec.name).unwrap_or(&default),
                pool_stem: &default,
                ip: format!("pip-{owner}-controlplane-outbound"),
            };
            let count = spec.frontend_ips_count.unwrap_or(1);
            site.control_plane_outbound = Some(outbound(site, CONTROL_PLANE, spec, names, count)?);
        }
        site.api = Some(api);
    }

    // Nodes with IPv6 get no NAT gateway, so they go out by a load balancer.
    let is_public = site.api.as_ref().is_some_and(|api| !api.is_internal());
    let has_ipv6 = site.node_subnets().flat_map(|it| &it.cidrs).any(|cidr| cidr.contains(':'));
    let by_default = site.pins.0.remove(NODE).is_some() || (is_public && has_ipv6);
    if network.node_outbound_lb.is_none() && by_default {
        site.pins.0.insert(NODE.to_owned(), "implicit".to_owned());
    }
    let Some(spec) = network.node_outbound_lb.or_else(|| by_default.then(Default::default)) else {
        site.pins.0.remove(FROZEN_COUNT);
        return Ok(());
    };
    let name = text(&spec.name).unwrap_or(owner);
    let names = Outbound { name, pool_stem: name, ip: format!("pip-{owner}-node-outbound") };
    let frozen = site.pins.0.get(FROZEN_COUNT).and_then(|count| count.parse().ok());
    let count = frozen.or(spec.frontend_ips_count).unwrap_or(1);
    site.node_outbound = Some(outbound(site, NODE, &spec, names, count)?);
    Ok(())
}

fn api(
    site: &Site,
    owner: &str,
    cluster: &str,
    spec: &api::LoadBalancer,
) -> Result<LoadBalancer, Problem> {
    let (internal, default) = match text(&spec.r#type) {
        None | Some("Public") => (false, format!("{owner}-public-lb")),
        Some("Internal") => (true, format!("{owner}-internal-lb")),
        Some(_) => {
            return Err(Problem::invalid(format!("{API}.type"), "must be Public or Internal"));
        }
    };
    let name = text(&spec.name).unwrap_or(&default);
    let (pool, frontend) = (format!("{name}-backendPool"), format!("{name}-frontEnd"));
    let pool = text(&spec.backend_pool.name).unwrap_or(&pool);
    let mut balancer = LoadBalancer::new(site, API, spec, name, pool)?;
    if internal {
        balancer.add_private(spec, &frontend)?;
        return Ok(balancer);
    }

    let mut written = spec.frontend_ips.iter().enumerate();
    let found = written.find_map(|(index, it)| Some((index, &*it.name, it.public_ip.clone()?)));
    let (index, name, described) = found.unwrap_or_default();
    let field = format!("{API}.frontendIPs[{index}]");
    let default = format!("pip-{owner}-apiserver");
    let mut ip = site.described_ip(&format!("{field}.publicIP"), &described, &default)?;
    ip.dns_name = ip.dns_name.or_else(|| Some(dns_name(site, cluster, ip.id.name())));
    balancer.add(&field, if name.is_empty() { &frontend } else { name }, Address::Public(ip))?;
    Ok(balancer)
}

/// CAPZ makes it under a gate and then writes its frontend into the spec, so either asks for it.
fn internal_api(
    site: &mut Site,
    public: &LoadBalancer,
    spec: &api::LoadBalancer,
    settings: &Settings,
) -> Result<Option<LoadBalancer>, Problem> {
    if !spec.frontend_ips.iter().any(|it| text(&it.private_ip).is_some()) {
        if !settings.api_server_ilb && !site.pins.0.contains_key(GATED) {
            return Ok(None);
        }
        site.pins.0.insert(GATED.to_owned(), "true".to_owned());
    }
    let [name, pool] = [&public.id, &public.pool].map(|id| format!("{}-internal", id.name()));
    let mut balancer = LoadBalancer::new(site, API, spec, &name, &pool)?;
    balancer.add_private(spec, &format!("{}-frontEnd-internal-ip", public.id.name()))?;
    Ok(Some(balancer))
}

struct Outbound<'a> {
    name: &'a str,
    pool_stem: &'a str,
    ip: String,
}

/// Its frontends come from `count` alone. CAPZ too overwrites those that a spec lists.
fn outbound(
    site: &Site,
    field: &str,
    spec: &api::LoadBalancer,
    names: Outbound,
    count: i32,
) -> Result<LoadBalancer, Problem> {
    if !(0..=MOST_FRONTENDS).contains(&count) {
        let remedy = format!("must be from 0 to {MOST_FRONTENDS}");
        return Err(Problem::invalid(format!("{field}.frontendIPsCount"), remedy));
    }
    let pool = format!("{}-outboundBackendPool", names.pool_stem);
    let pool = text(&spec.backend_pool.name).unwrap_or(&pool);
    let mut balancer = LoadBalancer::new(site, field, spec, names.name, pool)?;
    for number in 1..=count {
        let suffix = if count == 1 { String::new() } else { format!("-{number}") };
        let ip = site.public_ip(&format!("{}{suffix}", names.ip));
        balancer.add(field, &format!("{}-frontEnd{suffix}", names.name), Address::Public(ip))?;
    }
    Ok(balancer)
}

/// The name that CAPZ gives a public API server. Certificates hold it, so it never changes.
fn dns_name(site: &Site, cluster: &str, ip_name: &str) -> String {
    let hash =
        crate::names::fnv1a(&format!("{}/{}/{ip_name}", site.subscription, site.group.name()));
    let region = crate::catalogue::region_name(&site.spec.location);
    format!("{cluster}-{hash:x}.{region}.{}", site.cloud.dns_suffix).to_lowercase()
}
