//! How a VM stands: its provider ID and addresses, and whether it has failed for good.

use capaso_aso::kind::{NETWORK_INTERFACE, PUBLIC_IP};
use capaso_aso::status::{NetworkInterface, PublicIp, VirtualMachine};
use capaso_aso::{ArmId, Outcome};
use capaso_plan::{Child, Entry, Kind, Observed, Plan, Problem, Verdict};
use serde::Deserialize;
use serde_json::{Value, json};

use super::azure_json::user_identities;
use super::vm::Vm;

pub(super) const VM_RUNNING: &str = "VMRunning";
const CREATE_ERROR: &str = "CreateError";
const REPLACE: &str = "Delete the Machine to have it replaced";

pub(crate) struct Standing {
    /// Azure's provisioning state, or `Deleted`.
    pub state: Option<String>,
    pub provider_id: Option<String>,
    pub id: ArmId,
}

/// What the owner's status said before this pass.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Before {
    initialization: Value,
    /// All that CAPZ says.
    ready: bool,
    addresses: Value,
    failure_reason: String,
    failure_message: String,
}

/// Whether the status has recorded that the VM cannot be created. Only then is ASO stopped, which
/// erases Azure's words from its object.
pub(super) fn has_failed_creation(seen: &Observed) -> bool {
    seen.owner.status::<Before>().failure_reason == CREATE_ERROR
}

/// As the cloud provider writes it on the Node.
pub(crate) fn provider_id(id: &ArmId) -> String {
    let segments = id.as_str().split('/').enumerate();
    let segments =
        segments.map(|(index, it)| if index == 4 { it.to_lowercase() } else { it.to_owned() });
    format!("azure://{}", segments.collect::<Vec<_>>().join("/"))
}

/// Another's VM of the same name must not become this machine, unless the spec names it.
pub(super) fn clash(vm: &Vm) -> Option<Problem> {
    let (child, owner) = (vm.child.as_ref()?, &vm.seen.owner.key);
    let whose = match child.object.controller() {
        Some(other) if !child.object.is_controlled_by(owner) => {
            format!("belongs to {} {}", other.kind, other.name)
        }
        _ if vm.spec.provider_id.is_some() => return None,
        None if !child.object.is_unlinked_from(owner) => {
            format!("is what {} stands for", child.label())
        }
        _ if Verdict::on(&child.object) == Some(Verdict::Brought) => {
            "exists, and is not this cluster's".to_owned()
        }
        _ => return None,
    };
    Some(Problem::failed("NameTaken", format!("{} {whose}; give the machine another name", vm.id)))
}

pub(super) fn report(
    vm: &Vm,
    entries: &[Entry],
    obstacle: Option<&Problem>,
    plan: &mut Plan,
) -> Standing {
    let before: Before = vm.seen.owner.status();
    let child = vm.child.as_deref().filter(|_| clash(vm).is_none());
    let azures: VirtualMachine = child.and_then(Child::observed).unwrap_or_default();
    let is_gone = child.is_some() && vm.is_gone();

    let failure = if before.failure_reason == CREATE_ERROR {
        Some((CREATE_ERROR, Problem::failed("Failed", before.failure_message)))
    } else if is_gone {
        let message = format!("{} is not in Azure, and is never created again. {REPLACE}", vm.id);
        Some(("UpdateError", Problem::failed("VMDeleted", message)))
    } else {
        overdue(vm, plan).map(|problem| (CREATE_ERROR, problem))
    };
    let is_up = failure.is_none()
        && child.is_some_and(is_done)
        && azures.provisioning_state.as_deref() != Some("Failed");
    let provider_id = vm.spec.provider_id.clone().or(is_up.then(|| provider_id(&vm.id)));
    plan.spec.extend(provider_id.clone().map(|id| ("providerID".to_owned(), id.into())));

    let running = failure.as_ref().map(|(_, it)| it).or(obstacle).cloned();
    plan.conditions.push((VM_RUNNING, running.map_or(Ok(()), Err)));
    for entry in entries {
        if plan.conditions.iter().all(|(known, _)| *known != entry.condition) {
            plan.conditions.push((entry.condition, Ok(())));
        }
    }
    if is_up {
        plan.conditions.push((super::disk::CONDITION, Ok(())));
        plan.conditions.extend(identities(vm, &azures).map(|it| ("VMIdentitiesReady", it)));
    }

    let all_done = entries.iter().all(|it| vm.seen.object_for(it).is_some_and(|it| is_done(&it)));
    let provisioned =
        before.initialization["provisioned"] == true || before.ready || (is_up && all_done);
    plan.status = json!({
        "ready": provisioned && failure.is_none(),
        "initialization": {"provisioned": provisioned},
        "resourceID": vm.id.as_str(),
        "addresses": if is_up { addresses(vm) } else { before.addresses },
        "failureDomain": azures.zones.first().map(String::as_str).or(vm.order.zone),
        "interruptible": vm.spec.vm.spot_vm_options.as_ref().map(|_| true),
        "failureReason": failure.as_ref().map(|(reason, _)| reason),
        "failureMessage": failure.as_ref().map(|(_, it)| &it.message),
    });
    let state = match &failure {
        Some((CREATE_ERROR, _)) => Some("Failed".to_owned()),
        Some(_) => Some("Deleted".to_owned()),
        None => azures.provisioning_state,
    };
    Standing { state, provider_id, id: vm.id.clone() }
}

/// Whether a resource has been made, or was there and is only read.
fn is_done(child: &Child) -> bool {
    let is_only_read = child.is_frozen() || Verdict::on(&child.object) == Some(Verdict::Brought);
    child.has_reached_azure() || (is_only_read && child.exists())
}

/// ASO tries most errors again for ever. Slowness alone is no failure: ASO may only be down.
fn overdue(vm: &Vm, plan: &mut Plan) -> Option<Problem> {
    let begun = vm.child.as_ref().filter(|_| !vm.was_created)?.object.meta.creation_timestamp?;
    let due = begun.checked_add(vm.order.deadline).ok()?;
    if vm.seen.now < due {
        plan.wake_at = Some(due);
        return None;
    }
    vm.seen.children.iter().find_map(|child| {
        let Outcome::Failed { code, message } = &child.outcome else { return None };
        let message = format!(
            "{}: {code}: {}. The VM was not created within {:#}, so that is not tried again. {REPLACE}",
            child.label(),
            message.trim().trim_end_matches('.'),
            vm.order.deadline,
        );
        Some(Problem::failed("Failed", message))
    })
}

fn addresses(vm: &Vm) -> Value {
    let of_kind =
        |kind| vm.seen.children.iter().filter(move |it| it.object.key.kind == Kind::aso(kind));
    let nics = of_kind(NETWORK_INTERFACE).filter_map(|it| it.observed::<NetworkInterface>());
    // The others are its pods', and may be more than a Machine can list.
    let own =
        if vm.pins.0.contains_key(super::network_interface::ADDRESSES) { 1 } else { usize::MAX };
    let internal = nics
        .flat_map(|nic| nic.ip_configurations.into_iter().take(own))
        .filter_map(|it| it.private_ip_address);
    let public = of_kind(PUBLIC_IP).filter(|_| !vm.order.control_plane);
    let external = public.filter_map(|it| it.observed::<PublicIp>()?.ip_address);
    let all = std::iter::once(("InternalDNS", vm.name().to_owned()))
        .chain(internal.map(|it| ("InternalIP", it)))
        .chain(external.map(|it| ("ExternalIP", it)));
    all.map(|(r#type, address)| json!({"type": r#type, "address": address})).collect()
}

/// Whether the VM still has its user-assigned identities, if it is to have any.
fn identities(vm: &Vm, azures: &VirtualMachine) -> Option<Result<(), Problem>> {
    let wanted = user_identities(&vm.spec.identities).ok().filter(|it| !it.is_empty())?;
    let has = |id: &ArmId| {
        azures.identity.user_assigned_identities.keys().any(|it| ArmId::new(it) == *id)
    };
    Some(wanted.iter().find(|id| !has(id)).map_or(Ok(()), |id| {
        let message = format!("{id} has been removed from the VM; assign it again. Or: {REPLACE}");
        Err(Problem::missing("UserAssignedIdentityMissing", message))
    }))
}
