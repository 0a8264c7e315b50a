//! Private endpoints in the cluster's subnet.

use capaso_api::PrivateEndpoint;
use capaso_aso::kind::{PRIVATE_ENDPOINT, RESOURCE_GROUP};
use capaso_aso::reference;
use capaso_plan::{Claim, Entry, Observed, Plan, Problem};
use serde_json::{Value, json};

use super::site::{Network, Site};
use crate::fields::{text, without_empty_text};
use crate::{names, tags};

const CONDITION: &str = "PrivateEndpointsReady";
const FIELD: &str = "spec.virtualNetwork.subnet.privateEndpoints";

pub(super) fn entries(
    seen: &Observed,
    site: &Site,
    plan: &mut Plan,
) -> Result<Vec<Entry>, Problem> {
    plan.conditions.push((CONDITION, Ok(())));
    let subnet = site.spec.virtual_network.as_ref().and_then(|vnet| vnet.subnet.as_ref());
    let endpoints = subnet.into_iter().flat_map(|subnet| &subnet.private_endpoints).enumerate();
    let entries = endpoints.map(|(index, endpoint)| {
        let network = site.network.as_ref().ok_or_else(|| {
            Problem::invalid(
                FIELD,
                "need spec.virtualNetwork to name the network that the pools are in",
            )
        })?;
        names::segment(&format!("{FIELD}[{index}].name"), &endpoint.name)?;
        Ok(entry(seen, site, network, endpoint))
    });
    entries.collect()
}

fn entry(seen: &Observed, site: &Site, network: &Network, endpoint: &PrivateEndpoint) -> Entry {
    let mut connections: Vec<_> = endpoint.private_link_service_connections.iter().collect();
    connections.sort_by_key(|connection| text(&connection.name));
    let connections = connections.into_iter().map(|it| {
        json!({
            "name": it.name,
            "privateLinkServiceReference": reference(text(&it.private_link_service_id)),
            "groupIds": it.group_ids,
            "requestMessage": it.request_message,
        })
    });
    let list = match endpoint.manual_approval {
        Some(true) => "manualPrivateLinkServiceConnections",
        _ => "privateLinkServiceConnections",
    };
    let mut spec = without_empty_text(json!({
        "owner": names::owner(seen, RESOURCE_GROUP, &network.group),
        "location": text(&endpoint.location).unwrap_or(&site.spec.location),
        "subnet": {"reference": reference(Some(network.subnet.as_str()))},
        "customNetworkInterfaceName": endpoint.custom_network_interface_name,
        list: connections.collect::<Value>(),
        "ipConfigurations": sorted(&endpoint.private_ip_addresses, |ip| json!({"privateIPAddress": ip})),
        "applicationSecurityGroups":
            sorted(&endpoint.application_security_groups, |id| json!({"reference": reference(Some(id))})),
    }));
    let mut additional = site.spec.additional_tags.clone();
    additional.remove(tags::NAME);
    let mut all = tags::common(seen.cluster_name(), &endpoint.name, &additional);
    all.retain(|key, _| key != tags::ROLE || additional.contains_key(key));
    spec["tags"] = json!(all);

    let id = network.group.resource("Microsoft.Network/privateEndpoints", &endpoint.name);
    let mut entry = Entry {
        claim: Claim::Tag(tags::owned(seen.cluster_name())),
        prerequisites: vec![network.group.clone(), network.subnet.clone()],
        condition: CONDITION,
        ..Entry::new(PRIVATE_ENDPOINT, names::normalize(&endpoint.name), id, spec)
    };
    if let Some(child) = seen.resource(&entry.kind, &entry.id) {
        crate::existing::inherit(&mut entry, &child);
    }
    entry
}

fn sorted(texts: &[String], item: impl Fn(&str) -> Value) -> Value {
    let mut texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    texts.sort_unstable();
    texts.into_iter().map(item).collect()
}
