//! The subnets, with their route tables and private endpoints.

use capaso_aso::ArmId;
use capaso_aso::kind::{NETWORK_INTERFACE, ROUTE_TABLE, SUBNET};
use capaso_aso::status::Ranges;
use capaso_plan::{Child, Entry, Kind, Problem};
use serde_json::json;

use super::draft::{Draft, Standing};
use super::{Subnet, ranges};
use crate::kinds;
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
        let brought = draft.standing(SUBNET, &subnet.id) == Standing::Brought;
        let cidrs = if brought { subnet.cidrs.clone() } else { wanted_cidrs(draft, subnet) };
        let mut entry = draft.place.subnet(&subnet.id, &cidrs, &spec.service_endpoints);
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

/// Holds each new subnet or private endpoint whose addresses a removed one still has, and returns
/// those removed ones. They have to go first, against the usual order.
pub(super) fn await_addresses(draft: &mut Draft) -> Vec<ArmId> {
    let removed = draft.removed().into_iter();
    let removed: Vec<_> = removed.map(|child| (child, addresses(&child.live_spec()))).collect();
    let mut in_the_way = Vec::new();
    for entry in &mut draft.entries {
        let Entry { kind, spec, .. } = &*entry;
        let mut rivals = removed.iter().filter(|(child, _)| child.object.key.kind == *kind);
        let rival = rivals.find(|(_, had)| ranges::overlap(&addresses(spec), had).is_some());
        if let Some((child, _)) = rival {
            let message = format!("{} has to give up its addresses first", child.label());
            entry.hold(Problem::waiting("Creating", message));
            in_the_way.push(child.id.clone());
        }
    }
    in_the_way
}

/// Holds each removed subnet that a machine is still in. Azure would refuse to delete it, and by
/// then restoring the spec could no longer call the deletion off.
pub(super) fn keep_inhabited(draft: &mut Draft) {
    let seen = draft.seen;
    for subnet in draft.removed().into_iter().filter(|it| it.object.key.kind == Kind::aso(SUBNET)) {
        let is_in_it = |interface: &Child| {
            let spec = interface.live_spec();
            let id = spec["ipConfigurations"][0]["subnet"]["reference"]["armId"].as_str();
            id.is_some_and(|id| ArmId::new(id) == subnet.id)
        };
        let kinds = [kinds::AZURE_MACHINE, kinds::POOL_MACHINE];
        let resident = kinds.into_iter().flat_map(|kind| seen.in_cluster(kind)).find(|machine| {
            seen.children_of(&machine.key, &[Kind::aso(NETWORK_INTERFACE)]).iter().any(is_in_it)
        });
        if let Some(machine) = resident {
            let message = format!(
                "subnet {} has left the spec, but {} is in it; it is deleted once it is empty",
                subnet.id.name(),
                machine.key
            );
            let mut entry = draft.place.subnet(&subnet.id, &[], &[]);
            entry.hold(Problem::missing("SubnetInUse", message));
            draft.entries.push(entry);
        }
    }
}

/// The ranges in the spec of a subnet, or the fixed addresses in that of a private endpoint.
fn addresses(spec: &serde_json::Value) -> Vec<String> {
    let list = |name: &str| spec[name].as_array().into_iter().flatten();
    let fixed = list("ipConfigurations").map(|it| &it["privateIPAddress"]);
    list("addressPrefixes").chain(fixed).filter_map(|it| Some(it.as_str()?.to_owned())).collect()
}

/// The ranges for a subnet of ours. The default is only for one that is still to be made.
pub(super) fn wanted_cidrs(draft: &Draft, subnet: &Subnet) -> Vec<String> {
    let found = observed_cidrs(draft, subnet).filter(|_| subnet.spec.cidr_blocks.is_empty());
    found.filter(|cidrs| !cidrs.is_empty()).unwrap_or_else(|| subnet.cidrs.clone())
}

/// The ranges that a subnet has in Azure.
pub(super) fn observed_cidrs(draft: &Draft, subnet: &Subnet) -> Option<Vec<String>> {
    let child = draft.seen.resource(&Kind::aso(SUBNET), &subnet.id)?;
    Some(child.observed::<Ranges>()?.all())
}
