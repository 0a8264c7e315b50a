//! Membership of an AKS Fleet. The fleet itself is never written.

use capaso_aso::kind::FLEET_MEMBER;
use capaso_aso::status::FleetMember;
use capaso_aso::{ArmId, reference};
use capaso_plan::{Entry, Kind, Observed, Plan, Problem, digest};
use serde_json::json;

use super::site::Site;
use crate::fields::{text, without_empty_text};
use crate::identity::credential_name;
use crate::names::{normalize, segment};

const CONDITION: &str = "FleetReady";

/// The credential Secret and subscription of a fleet that is not in the cluster's subscription.
pub(super) fn credential<'a>(seen: &Observed, site: &'a Site) -> Option<(String, &'a str)> {
    let subscription = text(&site.spec.fleets_member.as_ref()?.manager_subscription_id)?;
    let name = format!("{}-{}", credential_name(seen), digest(&[&subscription.to_lowercase()]));
    (!subscription.eq_ignore_ascii_case(&site.subscription)).then_some((name, subscription))
}

pub(super) fn entry(
    seen: &Observed,
    site: &mut Site,
    plan: &mut Plan,
) -> Result<Option<Entry>, Problem> {
    let entry = member(seen, site)?;
    let state = entry.as_ref().map_or(Ok(()), |entry| can_join(seen, site, entry));
    let joining = state.is_ok();
    plan.conditions.push((CONDITION, state));
    // Left out rather than held, since the old member is pruned only when all entries are done.
    Ok(entry.filter(|entry| joining || seen.resource(&entry.kind, &entry.id).is_some()))
}

fn member(seen: &Observed, site: &mut Site) -> Result<Option<Entry>, Problem> {
    const NAME: &str = "spec.fleetsMember.name";
    let Some(member) = &site.spec.fleets_member else { return Ok(None) };
    let name = site.pins.or_default(NAME, text(&member.name), seen.cluster_name());
    let subscription = text(&member.manager_subscription_id).unwrap_or(&site.subscription);
    let fleet = ArmId::group(
        segment("spec.fleetsMember.managerSubscriptionID", subscription)?,
        segment("spec.fleetsMember.managerResourceGroup", &member.manager_resource_group)?,
    )
    .resource(
        "Microsoft.ContainerService/fleets",
        segment("spec.fleetsMember.managerName", &member.manager_name)?,
    );

    let spec = without_empty_text(json!({
        "owner": {"armId": fleet.as_str()},
        "group": if member.group.is_empty() { "default" } else { &member.group },
        "clusterResourceReference": reference(Some(site.id.as_str())),
    }));
    let id = fleet.nested("members", segment(NAME, &name)?);
    Ok(Some(Entry {
        prerequisites: vec![site.id.clone()],
        credential: credential(seen, site).map(|(name, _)| name).unwrap_or_default(),
        condition: CONDITION,
        ..Entry::new(FLEET_MEMBER, normalize(&name), id, spec)
    }))
}

fn can_join(seen: &Observed, site: &Site, entry: &Entry) -> Result<(), Problem> {
    // A cluster can be in only one fleet.
    let mut members =
        seen.children.iter().filter(|it| it.object.key.kind == Kind::aso(FLEET_MEMBER));
    if let Some(old) = members.find(|it| it.id != entry.id) {
        return Err(Problem::waiting(
            "Deleting",
            format!("{} leaves its fleet first", old.label()),
        ));
    }
    let found = seen.resource(&entry.kind, &entry.id).and_then(|it| it.observed::<FleetMember>());
    match found.and_then(|it| it.cluster_resource_id).filter(|id| ArmId::new(id) != site.id) {
        Some(other) => {
            let remedy =
                format!("the fleet has a member of this name for {other}; choose another name");
            Err(Problem::invalid("spec.fleetsMember.name", remedy))
        }
        None => Ok(()),
    }
}
