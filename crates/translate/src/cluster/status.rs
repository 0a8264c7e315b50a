//! What an AzureCluster tells Cluster API: failure domains, the endpoint, and that it is ready.

use capaso_aso::kind::PUBLIC_IP;
use capaso_aso::{Outcome, without_empty_values};
use capaso_plan::{Entry, Intent, Kind, Observed, Plan, Problem, Verdict};
use serde_json::{Value, json};

use super::draft::{Draft, Standing};
use super::load_balancer::Ports;
use super::site::ZONES;
use super::{Site, private_dns, subnet};
use crate::Settings;
use crate::fields::text;

/// CAPZ's condition for the whole.
pub(super) const NETWORK_READY: &str = "NetworkInfrastructureReady";

/// Settles the failure domains. They are pinned once known, and never shrink, because public IPs
/// and machines are in them. The error of an unknown region is no reason to stop.
pub(super) fn choose_zones(
    seen: &Observed,
    site: &mut Site,
    settings: &Settings,
) -> Result<Result<(), Problem>, Problem> {
    if site.spec.extended_location.is_some() || site.pins.0.contains_key(ZONES) {
        return Ok(Ok(()));
    }
    if site.zones.is_empty() {
        let catalogue = settings.catalogue.read(seen.view)?;
        let location = &site.spec.location;
        site.zones = match catalogue.region(location) {
            Some(region) => region.zones,
            None if !site.spec.failure_domains.is_empty() => {
                site.spec.failure_domains.keys().cloned().collect()
            }
            None => {
                let message = format!(
                    "region {location} is not in the catalogue, so no zones are used; list them in \
                     spec.failureDomains, or {}",
                    catalogue.remedy()
                );
                return Ok(Err(Problem::missing("UnknownRegion", message)));
            }
        };
        site.zones.sort();
    }
    site.pins.0.insert(ZONES.to_owned(), site.zones.join(","));
    Ok(Ok(()))
}

pub(super) fn ports(seen: &Observed, site: &Site) -> Result<Ports, Problem> {
    let cluster: Value = seen.cluster()?.spec()?;
    let given = cluster["clusterNetwork"]["apiServerPort"].as_i64();
    let backend = given.and_then(|it| it.try_into().ok()).filter(|it| *it != 0).unwrap_or(6443);
    Ok(Ports { frontend: given_endpoint(site).1.unwrap_or(backend), backend })
}

fn given_endpoint(site: &Site) -> (Option<&str>, Option<i32>) {
    let given = site.spec.control_plane_endpoint.as_ref();
    (given.and_then(|it| text(&it.host)), given.and_then(|it| it.port).filter(|it| *it != 0))
}

/// Writes the status and the endpoint, and tells how the whole stands.
pub(super) fn report(draft: &Draft, ports: Ports, plan: &mut Plan) -> Result<(), Problem> {
    let (seen, site) = (draft.seen, draft.site);
    let is_up = draft.entries.iter().all(|entry| is_up(seen, entry));
    let endpoint = endpoint(draft, ports);
    if is_up && let Ok(endpoint) = &endpoint {
        plan.spec.insert("controlPlaneEndpoint".to_owned(), endpoint.clone());
    }
    let provisioned = (is_up && endpoint.is_ok()) || seen.owner.status::<Value>()["ready"] == true;

    let domains = site.zones.iter().map(|zone| {
        let given = site.spec.failure_domains.get(zone);
        json!({"name": zone, "controlPlane": given.is_none_or(|it| it.control_plane == Some(true))})
    });
    let subnets = site.subnets.iter().map(|it| {
        let cidrs = subnet::observed_cidrs(draft, it).unwrap_or_else(|| it.cidrs.clone());
        json!({"name": it.id.name(), "role": it.role.as_str(), "id": it.id.as_str(), "cidrBlocks": cidrs})
    });
    plan.status = without_empty_values(json!({
        "ready": provisioned,
        "initialization": {"provisioned": provisioned},
        "failureDomains": domains.collect::<Value>(),
        "resourceGroupName": site.group.name(),
        "vnetID": site.vnet.as_str(),
        "subnets": subnets.collect::<Value>(),
    }));
    if !provisioned && !is_up {
        return Err(Problem::waiting("Creating", "waiting for the cluster's Azure resources"));
    }
    endpoint.map(drop)
}

/// Whether the resource is there, and is known to be ours or brought.
fn is_up(seen: &Observed, entry: &Entry) -> bool {
    let child = seen.object_for(entry).filter(|_| !matches!(entry.intent, Intent::Hold(_)));
    child.is_some_and(|child| {
        let judged = Verdict::on(&child.object).is_some()
            || entry.intent == Intent::Observe
            || !child.object.is_controlled_by(&seen.owner.key);
        judged && child.outcome == Outcome::Succeeded && !child.object.meta.deleting
    })
}

fn endpoint(draft: &Draft, ports: Ports) -> Result<Value, Problem> {
    let (seen, site) = (draft.seen, draft.site);
    let (host, port) = given_endpoint(site);
    let Some(api) = &site.api else {
        let message = "waiting for the control plane's provider to set spec.controlPlaneEndpoint";
        let both = host.zip(port).map(|(host, port)| json!({"host": host, "port": port}));
        return both.ok_or_else(|| Problem::waiting("ExternallyManagedControlPlane", message));
    };
    let host = match (host, api.public_ips().next()) {
        (Some(given), _) => Some(given.to_owned()),
        (None, None) => Some(private_dns::host(seen, site)),
        // An IP that was brought does not have the name that we would have given it.
        (None, Some(ip))
            if draft.standing(PUBLIC_IP, &ip.id) == Standing::Brought && !names_its_ip(site) =>
        {
            let child = seen.resource(&Kind::aso(PUBLIC_IP), &ip.id);
            let azures: Value = child.and_then(|it| it.observed()).unwrap_or_default();
            azures["dnsSettings"]["fqdn"].as_str().or(azures["ipAddress"].as_str()).map(Into::into)
        }
        (None, Some(ip)) => ip.dns_name.clone(),
    };
    let waiting = || Problem::waiting("Creating", "the API server's public IP has no address yet");
    Ok(json!({"host": host.ok_or_else(waiting)?, "port": ports.frontend}))
}

fn names_its_ip(site: &Site) -> bool {
    let frontends = site.spec.network_spec.api_server_lb.iter().flat_map(|it| &it.frontend_ips);
    frontends.filter_map(|it| it.public_ip.as_ref()).any(|ip| text(&ip.dns_name).is_some())
}
