//! The scale set of a pool. It has no VM profile, and only spreads the VMs that are put into it.

use capaso_api::AzureMachinePoolSpec;
use capaso_aso::ArmId;
use capaso_aso::kind::SCALE_SET;
use capaso_aso::status::ScaleSet;
use capaso_plan::{Entry, Intent, Kind, Plan, Problem, Verdict};
use serde_json::{Value, json};

use crate::machine::home::Home;
use crate::machine::{is_windows, vm};
use crate::names::segment;
use crate::{existing, tags};

pub(super) const RUNNING: &str = "ScaleSetRunning";

/// Where the VMs go.
pub(super) struct Place {
    /// None on AKS, whose cloud provider is not known to handle such a scale set.
    pub id: Option<ArmId>,
    pub zones: Vec<String>,
    /// Whether VMs can be put there.
    pub state: Result<(), Problem>,
    /// The scale set makes its own instances, so they are not capaso's to list.
    pub has_profile: bool,
}

pub(super) fn plan(
    home: &Home,
    spec: &AzureMachinePoolSpec,
    name: &str,
    zones: &[String],
    plan: &mut Plan,
) -> Result<Place, Problem> {
    let (seen, mut zones) = (home.seen, zones.to_vec());
    let Some(site) = home.site() else {
        return Ok(Place { id: None, zones, state: Ok(()), has_profile: false });
    };
    let id = home
        .group
        .resource("Microsoft.Compute/virtualMachineScaleSets", segment("metadata.name", name)?);
    let tags = home.tags_with(&spec.additional_tags);
    let body = json!({
        "location": spec.location,
        "extendedLocation": site.spec.extended_location,
        "orchestrationMode": "Flexible",
        "singlePlacementGroup": false,
        "platformFaultDomainCount": spec.platform_fault_domain_count.unwrap_or(1),
        "zones": zones,
        "zoneBalance": spec.zone_balance.filter(|_| zones.len() > 1),
        "tags": tags::of(seen.cluster_name(), Some(name), Some("node"), &tags),
    });
    let mut entry = Entry {
        anchor: Some("spec.template.osDisk.osType"),
        credential: home.credential(&home.subscription, plan)?,
        ..vm::resource(seen, SCALE_SET, &id, RUNNING, body)
    };

    let child = seen.resource(&Kind::aso(SCALE_SET), &id);
    let azures = child.as_ref().and_then(|it| it.observed::<ScaleSet>());
    let has_profile = azures.as_ref().is_some_and(|it| it.virtual_machine_profile.is_some());
    if let (Some(child), Some(azures)) = (&child, &azures) {
        let fixed = ["zones", "zoneBalance", "platformFaultDomainCount"];
        let status: Value = child.object.status();
        let kept = existing::keep_create_only(&mut entry.spec, &status, &fixed);
        existing::follow(&mut entry.spec, &status, &["zones"]);
        existing::inherit(&mut entry, child);
        // Fewer zones than the scale set has are no conflict: the machines keep to them.
        let is_subset = zones.iter().all(|zone| azures.zones.contains(zone));
        let kept = kept.or_else(|why| {
            if is_subset && why.message.ends_with(": zones") { Ok(()) } else { Err(why) }
        });
        plan.side_conditions.push((existing::CONDITION, kept));
        zones.retain(|zone| azures.zones.contains(zone));
        if zones.is_empty() {
            zones.clone_from(&azures.zones);
        }
    }
    if has_profile {
        entry.intent = Intent::Once;
    }
    if let Err(why) = home.check_provisioned() {
        entry.hold(why);
    }
    plan.entries.push(entry);

    let is_ours = child
        .as_ref()
        .is_some_and(|it| it.is_owned() && it.object.is_controlled_by(&seen.owner.key));
    let is_anothers = child.as_ref().is_some_and(|it| {
        Verdict::on(&it.object) == Some(Verdict::Brought)
            || it.object.controller().is_some_and(|_| !it.object.is_controlled_by(&seen.owner.key))
    });
    let state = if has_profile {
        let message = format!(
            "{id} makes its own instances, which ASO can neither list nor delete, so it is left as \
             it is. To scale or upgrade, add a MachinePool under another name, then delete this one"
        );
        Err(Problem::missing("ScaleSetFrozen", message))
    } else if is_anothers {
        Err(Problem::failed(
            "NameTaken",
            format!("{id} exists, and is not this pool's; give the pool another name"),
        ))
    } else if is_ours && azures.is_some() {
        Ok(())
    } else {
        home.check_provisioned().and(Err(Problem::waiting("Creating", "waiting for the scale set")))
    };
    Ok(Place { id: Some(id), zones, state, has_profile })
}

/// Windows takes 15 characters for a VM's name, six of which number it.
pub(super) fn name(pool: &str, spec: &AzureMachinePoolSpec) -> String {
    match pool.get(pool.len().saturating_sub(5)..) {
        Some(tail) if is_windows(&spec.template.vm) && pool.len() > 9 => format!("win-{tail}"),
        _ => pool.to_owned(),
    }
}
