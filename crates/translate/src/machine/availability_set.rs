//! What keeps like machines apart in a region without zones. One of them owns the set, and hands it
//! on when it goes.

use capaso_aso::ArmId;
use capaso_aso::kind::AVAILABILITY_SET;
use capaso_plan::{Entry, Kind, Problem, from_capz};
use serde_json::{Value, json};

use super::vm::Vm;
use crate::names::segment;

/// The number of fault domains that every region has.
const FEWEST_FAULT_DOMAINS: u32 = 2;

pub(super) fn id(vm: &mut Vm) -> Result<Option<ArmId>, Problem> {
    let (spec, order) = (vm.spec, vm.order);
    let placed = order.zone.is_some()
        || spec.vm.spot_vm_options.is_some()
        || spec.virtual_machine_scale_set_id.is_some();
    let Some(site) = vm.home.site().filter(|it| !placed && it.spec.extended_location.is_none())
    else {
        return Ok(None);
    };
    // CAPZ chose by the zones that Azure told it of, so only its VM can say.
    let is_capzs = vm.seen.from_capz == Some(from_capz::LOOKING) && vm.was_created;
    let azures: Option<Value> = vm.child.as_ref().filter(|_| is_capzs).and_then(|it| it.observed());
    if is_capzs && azures.is_none() {
        return Ok(None);
    }
    let name = vm.pinned("availabilitySet", |vm| {
        if let Some(azures) = azures {
            let set = azures["availabilitySet"]["id"].as_str();
            return Ok(set.map(|id| ArmId::new(id).name().to_owned()).unwrap_or_default());
        }
        let siblings = order.siblings.filter(|_| site.zones.is_empty());
        Ok(siblings.map(|it| format!("{}_{it}-as", vm.seen.cluster_name())).unwrap_or_default())
    })?;
    if name.is_empty() {
        return Ok(None);
    }
    let name = segment("metadata.annotations[capaso/pinned]", &name)?;
    Ok(Some(vm.home.group.resource("Microsoft.Compute/availabilitySets", name)))
}

/// None once the VM is in a set that another machine looks after.
pub(super) fn entry(vm: &Vm, id: &ArmId) -> Result<Option<Entry>, Problem> {
    let child = vm.seen.resource(&Kind::aso(AVAILABILITY_SET), id);
    let is_anothers = |it: &capaso_plan::Object| {
        it.controller().is_some() && !it.is_controlled_by(&vm.seen.owner.key)
    };
    if vm.was_created && child.as_ref().is_some_and(|it| is_anothers(&it.object)) {
        return Ok(None);
    }
    // Whichever machine has it, it stays as it was made.
    let azures: Value = child.and_then(|it| it.observed()).unwrap_or_default();
    let fault_domains = match azures["platformFaultDomainCount"].as_u64() {
        Some(count) => count,
        None => {
            let region = vm.home.settings.catalogue.read(vm.seen.view)?.region(vm.order.location);
            region.and_then(|it| it.fault_domains).unwrap_or(FEWEST_FAULT_DOMAINS).into()
        }
    };
    let spec = json!({"sku": {"name": "Aligned"}, "platformFaultDomainCount": fault_domains});
    let mut entry = vm.in_group(AVAILABILITY_SET, id, "AvailabilitySetReady", Some("common"), spec);
    if azures["tags"].is_object() {
        entry.spec["tags"] = azures["tags"].clone();
    }
    Ok(Some(entry))
}
