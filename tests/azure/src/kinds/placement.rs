//! Availability sets and scale sets, which VMs join. A scale set makes no instances of its own here.

use serde_json::{Value, json};

use super::{Kind, Style, identity};
use crate::id::Id;
use crate::json::{self, items};
use crate::message::Error;
use crate::reference;
use crate::store::{Resource, Store};

pub const AVAILABILITY_SET_TYPE: &str = "Microsoft.Compute/availabilitySets";
pub const SCALE_SET_TYPE: &str = "Microsoft.Compute/virtualMachineScaleSets";

const FAULT_DOMAINS: &str = "platformFaultDomainCount";

pub struct AvailabilitySet;

impl Kind for AvailabilitySet {
    fn style(&self) -> Style {
        Style { created_status: 200, ..Style::IMMEDIATE }
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        if !body["properties"][FAULT_DOMAINS].as_u64().is_some_and(|it| (1..=3).contains(&it)) {
            return Err(Error::invalid_parameter(
                "The fault domain count must fall in the range 1 to 3.",
            ));
        }
        store.get(id).map_or(Ok(()), |old| super::keep_in_compute(old, body, &[FAULT_DOMAINS]))
    }

    fn finish(&self, _store: &Store, _id: &Id, body: &mut Value) {
        json::take(&mut body["properties"], "provisioningState");
        json::fill(body, json!({"sku": {"name": "Classic"}}));
    }

    fn in_use(&self) -> Option<(u16, &'static str)> {
        Some((409, "OperationNotAllowed"))
    }

    fn show(&self, store: &Store, id: &Id, body: &mut Value) {
        let members = store.users(id).map(|vm| json!({"id": vm.id.to_string()}));
        body["properties"]["virtualMachines"] = members.collect();
    }
}

pub struct ScaleSet;

impl Kind for ScaleSet {
    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        let properties = &body["properties"];
        if let Some(old) = store.get(id) {
            super::check_idle(old)?;
            super::keep_in_compute(old, body, &["orchestrationMode", FAULT_DOMAINS])?;
            if !items(&old.body["zones"]).iter().all(|zone| items(&body["zones"]).contains(zone)) {
                let message = "A zone cannot be removed from a Virtual Machine Scale Set.";
                return Err(Error::new(409, "PropertyChangeNotAllowed", message));
            }
        }
        let is_flexible = properties["orchestrationMode"] == "Flexible";
        let has_profile = !properties["virtualMachineProfile"].is_null();
        if is_flexible && properties[FAULT_DOMAINS].is_null() {
            return Err(missing(FAULT_DOMAINS));
        }
        if !has_profile && (!is_flexible || body["sku"]["capacity"].as_u64() > Some(0)) {
            return Err(missing("virtualMachineProfile"));
        }
        identity::check(store, body)?;
        reference::check(store, id, body)
    }

    fn write(&self, store: &mut Store, id: &Id, mut body: Value) {
        json::fill(&mut body["properties"], json!({"orchestrationMode": "Uniform"}));
        if let Some(sku) = body.get_mut("sku") {
            json::fill(sku, json!({"tier": "Standard"}));
        }
        identity::fill(store, id, &id.guid("principal"), &mut body);
        store.put(id, body);
    }

    fn in_use(&self) -> Option<(u16, &'static str)> {
        Some((409, "OperationNotAllowed"))
    }
}

/// Refuses a VM that does not fit the set that it names.
pub fn check_member(store: &Store, id: &Id, vm: &Value) -> Result<(), Error> {
    let set = |field: &str| store.get(&reference::to(&vm["properties"][field]));
    let zones = items(&vm["zones"]);
    let is_full =
        |set: &Resource, limit| store.get(id).is_none() && store.users(&set.id).count() >= limit;
    let fault = match (set("availabilitySet"), set("virtualMachineScaleSet")) {
        (None, None) => return Ok(()),
        (Some(_), Some(_)) => "it cannot be in both an availability set and a scale set",
        (Some(set), _) | (_, Some(set)) if set.id.group() != id.group() => {
            "its set is in another resource group"
        }
        (Some(_), _) if !zones.is_empty() => "it cannot have both an availability set and a zone",
        (Some(_), _) if vm["properties"]["priority"] == "Spot" => {
            "Azure Spot is not supported in an availability set"
        }
        (Some(set), _) if set.body["sku"]["name"] != "Aligned" => {
            "managed disks need an availability set with the SKU Aligned"
        }
        (Some(set), _) if is_full(set, 200) => "an availability set holds at most 200 VMs",
        (_, Some(set)) if set.properties()["orchestrationMode"] != "Flexible" => {
            "only a scale set with Flexible orchestration takes VMs"
        }
        (_, Some(set)) if !is_within(zones, items(&set.body["zones"])) => {
            "its zone must be one of its scale set's"
        }
        (_, Some(set)) if is_full(set, 1000) => "a scale set holds at most 1000 VMs",
        _ => return Ok(()),
    };
    let message = format!("Virtual Machine '{}' cannot be placed: {fault}.", id.name());
    Err(Error::new(409, "OperationNotAllowed", message))
}

fn is_within(zones: &[Value], allowed: &[Value]) -> bool {
    zones.first().map_or(allowed.is_empty(), |zone| allowed.contains(zone))
}

pub fn missing(parameter: &str) -> Error {
    Error::invalid_parameter(format!("Required parameter '{parameter}' is missing (null)."))
}
