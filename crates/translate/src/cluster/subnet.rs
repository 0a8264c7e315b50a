//! The subnets, with their route tables and private endpoints.

use capaso_aso::ArmId;
use capaso_aso::kind::{ROUTE_TABLE, SUBNET};
use capaso_aso::status::Ranges;
use capaso_plan::{Entry, Kind, Problem};
use serde_json::json;

use super::draft::{Draft, Standing};
use super::{Subnet, ranges};
use crate::names::segment;
use crate::network::{link, private_endpoint};

/// A resource that subnets name.
pub(super) struct Attachment<'a> {
    pub id: &'a ArmId,
    /// The subnets that name it, of which `first` is one.
    pub subnets: Vec<&'a Subnet>,
    pub first: &'a Subnet,
    pub users: Standing,
}

/// The distinct resources of one sort that the subnets name.
pub(super) fn attachments<'a>(
    draft: &Draft<'a>,
    named: fn(&Subnet) -> &Option<ArmId>,
) -> Vec<Attachment<'a>> {
    let mut all: Vec<Attachment> = Vec::new();
    for subnet in &draft.site.subnets {
        let Some(id) = named(subnet) else { continue };
        let users = draft.standing(SUBNET, &subnet.id);
        match all.iter_mut().find(|it| it.id == id) {
            Some(known) => {
                known.subnets.push(subnet);
                known.users = known.users.max(users);
            }
            None => all.push(Attachment { id, subnets: vec![subnet], first: subnet, users }),
        }
    }
    all
}

/// The routes are the cloud provider's. ASO reads them before each PUT, and sends them back.
pub(super) fn add_route_tables(draft: &mut Draft) {
    for Attachment { id, users, .. } in attachments(draft, |it| &it.route_table) {
        let spec = json!({"tags": draft.place.tags_of(Some(id.name()), None)});
        draft.attach(draft.place.in_group(ROUTE_TABLE, id, "RouteTablesReady", spec), users);
    }
}

pub(super) fn add(draft: &mut Draft) {
    for subnet in &draft.site.subnets {
        let spec = &subnet.spec;
        let mut entry = draft.place.subnet(&subnet.id, &subnet.cidrs, &spec.service_endpoints);
        let brought = draft.standing(SUBNET, &subnet.id) == Standing::Brought;
        let attached = [
            ("networkSecurityGroup", &subnet.security_group),
            ("routeTable", &subnet.route_table),
            ("natGateway", &subnet.nat_gateway),
        ];
        for (field, id) in attached {
            let Some(id) = id else { continue };
            entry.spec[field] = link(id);
            entry.prerequisites.extend((!brought).then(|| id.clone()));
        }
        if brought && !spec.service_endpoints.is_empty() {
            draft.unapplied.push(format!("{}.serviceEndpoints", subnet.field));
        }
        draft.add(entry);
    }
}

pub(super) fn add_private_endpoints(draft: &mut Draft) -> Result<(), Problem> {
    for subnet in &draft.site.subnets {
        for (index, endpoint) in subnet.spec.private_endpoints.iter().enumerate() {
            let field = format!("{}.privateEndpoints[{index}].name", subnet.field);
            segment(&field, &endpoint.name)?;
            let entry =
                private_endpoint::entry(draft.place, &draft.site.group, &subnet.id, endpoint);
            if draft.entries.iter().any(|other| other.id == entry.id) {
                return Err(Problem::invalid(field, "another endpoint has this name; rename one"));
            }
            draft.add(entry);
        }
    }
    Ok(())
}

/// Holds each new subnet or private endpoint whose addresses a removed one still has, and tells
/// whether there is any. The removed one then has to go first, against the usual order.
pub(super) fn await_addresses(draft: &mut Draft) -> bool {
    let planned = |id: &ArmId| draft.entries.iter().any(|entry| entry.id == *id);
    let removed = draft.seen.children.iter().filter(|it| it.is_owned() && !planned(&it.id));
    let removed: Vec<_> = removed.map(|child| (child, addresses(&child.live_spec()))).collect();
    let mut waits = false;
    for entry in &mut draft.entries {
        let Entry { kind, spec, .. } = &*entry;
        let mut rivals = removed.iter().filter(|(child, _)| child.object.key.kind == *kind);
        let rival = rivals.find(|(_, had)| ranges::overlap(&addresses(spec), had).is_some());
        if let Some((child, _)) = rival {
            let message = format!("{} has to give up its addresses first", child.label());
            entry.hold(Problem::waiting("Creating", message));
            waits = true;
        }
    }
    waits
}

/// The ranges in the spec of a subnet, or the fixed addresses in that of a private endpoint.
fn addresses(spec: &serde_json::Value) -> Vec<String> {
    let list = |name: &str| spec[name].as_array().into_iter().flatten();
    let fixed = list("ipConfigurations").map(|it| &it["privateIPAddress"]);
    list("addressPrefixes").chain(fixed).filter_map(|it| Some(it.as_str()?.to_owned())).collect()
}

/// The ranges that a subnet has in Azure.
pub(super) fn observed_cidrs(draft: &Draft, subnet: &Subnet) -> Option<Vec<String>> {
    let child = draft.seen.resource(&Kind::aso(SUBNET), &subnet.id)?;
    Some(child.observed::<Ranges>()?.all())
}
