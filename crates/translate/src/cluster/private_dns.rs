//! The name of an internal API server: a private DNS zone, its links and one record.

use capaso_aso::ArmId;
use capaso_aso::kind::{A_RECORD, AAAA_RECORD, PRIVATE_DNS_LINK, PRIVATE_DNS_ZONE};
use capaso_plan::{Entry, Observed, Problem};
use serde_json::{Value, json};

use super::draft::Draft;
use super::site::network_id;
use super::{Site, peering};
use crate::fields::{self, text};
use crate::network::{Place, link};

const HOST: &str = "apiserver";
const ZONE_NAME: &str = "spec.networkSpec.privateDNSZoneName";

fn zone_name(seen: &Observed, site: &Site) -> String {
    let given = text(&site.spec.network_spec.private_dns_zone_name);
    given.map_or_else(|| format!("{}.capz.io", seen.cluster_name()), str::to_owned)
}

/// The API server's name, whether the zone is ours or the user's own DNS answers for it.
pub(super) fn host(seen: &Observed, site: &Site) -> String {
    format!("{HOST}.{}", zone_name(seen, site))
}

pub(super) fn add(draft: &mut Draft) -> Result<(), Problem> {
    let (seen, site, place) = (draft.seen, draft.site, draft.place);
    let network = &site.spec.network_spec;
    let address = site.api.as_ref().and_then(|api| api.private_ip());
    let Some((ip, _)) = address.filter(|_| text(&network.private_dns_zone) != Some("None")) else {
        return Ok(());
    };
    let field = "spec.networkSpec.privateDNSZoneResourceGroup";
    let group = site.group_at(field, &network.private_dns_zone_resource_group)?;
    let id = network_id(&group, "privateDnsZones", ZONE_NAME, &zone_name(seen, site))?;
    draft.add(zone(place, site, &group, &id));

    let mut own = network_link(place, &id, &site.vnet);
    own.prerequisites.push(site.vnet.clone());
    draft.add(own);
    for remote in peering::remotes(site)? {
        draft.add(network_link(place, &id, &remote));
    }
    draft.add(record(draft, &id, ip));
    Ok(())
}

fn zone(place: Place, site: &Site, group: &ArmId, id: &ArmId) -> Entry {
    let spec = json!({"location": "global", "tags": place.tags_of(None, None)});
    let mut entry = place.in_group(PRIVATE_DNS_ZONE, id, "PrivateDNSZoneReady", spec);
    entry.anchor = Some("spec.networkSpec.privateDNSZone, its name or its group");
    // A group that holds nothing else of the cluster's has to exist already.
    if ![&site.group, &site.vnet_group].contains(&group) {
        entry.spec["owner"] = json!({"armId": group.as_str()});
        entry.prerequisites.clear();
    }
    entry
}

fn network_link(place: Place, zone: &ArmId, vnet: &ArmId) -> Entry {
    let id = zone.nested("virtualNetworkLinks", &format!("{}-link", vnet.name()));
    let spec = json!({
        "location": "global",
        "virtualNetwork": link(vnet),
        "registrationEnabled": false,
        "tags": place.tags_of(None, None),
    });
    let entry = place.part_of(PRIVATE_DNS_ZONE, PRIVATE_DNS_LINK, &id, "PrivateDNSLinkReady", spec);
    Entry { claim: place.claim(), ..entry }
}

fn record(draft: &Draft, zone: &ArmId, ip: &str) -> Entry {
    let (kind, r#type, list, field) = if ip.contains(':') {
        (AAAA_RECORD, "AAAA", "aaaaRecords", "ipv6Address")
    } else {
        (A_RECORD, "A", "aRecords", "ipv4Address")
    };
    let (id, spec) = (zone.nested(r#type, HOST), json!({"ttl": 300, list: [{field: ip}]}));
    let mut entry = draft.place.part_of(PRIVATE_DNS_ZONE, kind, &id, "PrivateDNSRecordReady", spec);

    // One that was there before is not overwritten, and may lead to another cluster.
    let brought = draft.seen.object_for(&entry).filter(|child| {
        draft.seen.verdict(child, &entry.claim) == Some(capaso_plan::Verdict::Brought)
            || !child.object.is_controlled_by(&draft.seen.owner.key)
    });
    let theirs: Option<Value> = brought.and_then(|child| child.observed());
    if theirs.is_some_and(|it| !fields::agrees(&entry.spec[list], &it[list])) {
        let remedy = format!("{id} exists, and does not say {ip}; correct it, or use another zone");
        entry.hold(Problem::invalid(ZONE_NAME, remedy));
    }
    entry
}
