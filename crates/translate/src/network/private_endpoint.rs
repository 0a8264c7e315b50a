//! An address in a subnet for an Azure resource.

use capaso_api::PrivateEndpoint;
use capaso_aso::kind::PRIVATE_ENDPOINT;
use capaso_aso::{ArmId, reference};
use capaso_plan::Entry;
use serde_json::{Value, json};

use super::{Place, link};
use crate::fields::{text, without_empty_text};

pub(crate) const CONDITION: &str = "PrivateEndpointsReady";

pub(crate) fn entry(
    place: Place,
    group: &ArmId,
    subnet: &ArmId,
    endpoint: &PrivateEndpoint,
) -> Entry {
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
        "location": endpoint.location,
        "subnet": link(subnet),
        "customNetworkInterfaceName": endpoint.custom_network_interface_name,
        list: connections.collect::<Value>(),
        "ipConfigurations": sorted(&endpoint.private_ip_addresses, |ip| json!({"privateIPAddress": ip})),
        "applicationSecurityGroups":
            sorted(&endpoint.application_security_groups, |id| json!({"reference": reference(Some(id))})),
    }));
    spec["tags"] = json!(place.tags_of(Some(&endpoint.name), None));

    let id = group.resource("Microsoft.Network/privateEndpoints", &endpoint.name);
    let mut entry = place.in_group(PRIVATE_ENDPOINT, &id, CONDITION, spec);
    entry.prerequisites.push(subnet.clone());
    entry
}

fn sorted(texts: &[String], item: impl Fn(&str) -> Value) -> Value {
    let mut texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    texts.sort_unstable();
    texts.into_iter().map(item).collect()
}
