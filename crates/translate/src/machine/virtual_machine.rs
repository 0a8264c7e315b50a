//! The VM itself. The disk driver attaches volumes to it, and one that has gone must not come back
//! with a stale token, so it freezes.

use capaso_api::machine::VmSpec;
use capaso_aso::ArmId;
use capaso_aso::kind::{SCALE_SET, VIRTUAL_MACHINE};
use capaso_aso::status::ScaleSet;
use capaso_plan::{Content, Entry, Intent, Kind, Plan, Problem, Secret};
use serde_json::{Value, json};

use super::vm::{Vm, given_id, link};
use super::{image, is_windows, status, storage};
use crate::fields::{self, text};
use crate::ssh;

const USER: &str = "capi";
const PASSWORD: &str = "password";

pub(super) fn entry(
    vm: &mut Vm,
    nics: &[Entry],
    set: Option<&ArmId>,
    custom_data: &Result<Value, Problem>,
    plan: &mut Plan,
) -> Result<Entry, Problem> {
    let (spec, order) = (vm.spec, vm.order);
    let field = order.field;
    // An upgrade in place changes the Machine's version, and not what the VM was made from.
    let version = order.image.version.filter(|_| spec.vm.image.is_none());
    let version = version.map(|it| vm.pinned("version", |_| Ok(it.to_owned()))).transpose()?;
    let wish = image::Wish { version: version.as_deref(), ..order.image };
    let (image, sold_as) = image::reference(field, &image::choose(field, &spec.vm, wish)?)?;
    let mut storage = storage::profile(field, &spec.vm, vm.name())?;
    storage["imageReference"] = image;

    let id = |name: &str, given| text(given).map(|it| given_id(&format!("{field}.{name}"), it));
    let scale_set =
        id("virtualMachineScaleSetID", &spec.virtual_machine_scale_set_id).transpose()?;
    let reservation =
        id("capacityReservationGroupID", &spec.capacity_reservation_group_id).transpose()?;
    let interfaces = nics.iter().enumerate();
    let interfaces = interfaces.map(
        |(index, nic)| json!({"reference": {"armId": nic.id.as_str()}, "primary": index == 0}),
    );
    let key = (!is_windows(&spec.vm)).then(|| ssh_key(vm)).transpose();
    let ultra = spec.vm.additional_capabilities.as_ref().and_then(|it| it.ultra_ssd_enabled);
    let body = json!({
        "zones": [order.zone],
        "extendedLocation": vm.edge_zone(),
        "hardwareProfile": {"vmSize": spec.vm.vm_size},
        "storageProfile": storage,
        "plan": sold_as,
        "osProfile": os_profile(vm, key.clone().unwrap_or_default()),
        "networkProfile": {"networkInterfaces": interfaces.collect::<Value>()},
        "availabilitySet": link(set.map(ArmId::as_str)),
        "virtualMachineScaleSet": link(scale_set.as_ref().map(ArmId::as_str)),
        "capacityReservation": {"capacityReservationGroup": link(reservation.as_ref().map(ArmId::as_str))},
        "additionalCapabilities": {
            "ultraSSDEnabled": ultra.or(spec.vm.data_disks.iter().any(storage::is_ultra).then_some(true)),
        },
        "securityProfile": fields::without_empty_text(json!(spec.vm.security_profile)),
        "diagnosticsProfile": {"bootDiagnostics": boot_diagnostics(field, &spec.vm)?},
        "identity": identity(vm)?,
        "priority": spec.vm.spot_vm_options.as_ref().map(|_| "Spot"),
        "evictionPolicy": eviction_policy(&spec.vm),
        "billingProfile": {"maxPrice": spot_price(field, &spec.vm)?},
        "scheduledEventsProfile": {"terminateNotificationProfile": order.terminate_notice.map(|minutes| {
            json!({"enable": true, "notBeforeTimeout": format!("PT{minutes}M")})
        })},
    });

    let role = if order.control_plane { "control-plane" } else { "node" };
    let mut entry = Entry {
        intent: Intent::Once,
        anchor: Some("spec.providerID"),
        prerequisites: nics.iter().map(|nic| nic.id.clone()).chain(set.cloned()).collect(),
        at_creation: vec![("osProfile.customData", custom_data.clone().unwrap_or_default())],
        ..vm.in_group(VIRTUAL_MACHINE, &vm.id, status::VM_RUNNING, Some(role), body)
    };
    let is_a_pools = order.key_owner != &*vm.seen.owner.key.name;
    if let Some(id) = scale_set.filter(|_| is_a_pools && !vm.was_created) {
        let child = vm.seen.resource(&Kind::aso(SCALE_SET), &id);
        let azures = child
            .filter(|it| it.is_owned() && vm.seen.is_this_clusters(&it.object))
            .and_then(|it| it.observed::<ScaleSet>());
        if azures.is_none_or(|it| it.virtual_machine_profile.is_some()) {
            entry.hold(Problem::waiting("Creating", "waiting for the pool's scale set"));
        }
        entry.prerequisites.push(id);
    }
    let secret = if is_windows(&spec.vm) { password(vm, &mut entry, plan) } else { key.map(drop) };
    if let Some(why) = secret.err().filter(|_| !vm.was_created) {
        entry.hold(why);
    }
    Ok(entry)
}

fn ssh_key(vm: &Vm) -> Result<String, Problem> {
    match text(&vm.spec.vm.ssh_public_key) {
        Some(key) => ssh::decode(&format!("{}.sshPublicKey", vm.order.field), key),
        None => ssh::stored(vm.seen, vm.order.key_owner),
    }
}

fn os_profile(vm: &Vm, key: Option<String>) -> Value {
    let mut profile = json!({
        "computerName": vm.name(),
        "adminUsername": USER,
        "allowExtensionOperations": vm.spec.disable_extension_operations != Some(true),
    });
    if is_windows(&vm.spec.vm) {
        profile["windowsConfiguration"] = json!({"enableAutomaticUpdates": false});
    } else {
        let key = json!({"path": format!("/home/{USER}/.ssh/authorized_keys"), "keyData": key});
        profile["linuxConfiguration"] =
            json!({"disablePasswordAuthentication": true, "ssh": {"publicKeys": [key]}});
    }
    profile
}

/// Azure demands a password for Windows. Nobody is to use it, so it lasts until the VM is frozen.
fn password(vm: &Vm, entry: &mut Entry, plan: &mut Plan) -> Result<(), Problem> {
    let name = format!("{}-password", vm.seen.owner.key.name);
    entry.at_creation.push(("osProfile.adminPassword", json!({"name": name, "key": PASSWORD})));
    let secret = vm.seen.get(&Kind::SECRET, &name);
    if vm.child.as_ref().is_some_and(|it| it.is_frozen()) {
        secret.filter(|it| it.is_controlled_by(&vm.seen.owner.key)).inspect(|it| plan.delete(it));
        return Ok(());
    }
    if !vm.was_created {
        plan.secrets.push(Secret::new(name, "Opaque", Content::Password(PASSWORD)));
    }
    secret.map(drop).ok_or_else(|| Problem::waiting("Creating", "generating a password"))
}

fn boot_diagnostics(field: &str, spec: &VmSpec) -> Result<Value, Problem> {
    let boot = spec.diagnostics.as_ref().and_then(|it| it.boot.as_ref());
    Ok(match boot.map(|it| (it.storage_account_type.as_str(), &it.user_managed)) {
        Some(("Disabled", _)) => json!({"enabled": false}),
        Some(("UserManaged", Some(it))) => {
            json!({"enabled": true, "storageUri": it.storage_account_uri})
        }
        Some(("UserManaged", None)) => {
            let field = format!("{field}.diagnostics.boot.userManaged");
            return Err(Problem::invalid(field, "must give the storage account, for UserManaged"));
        }
        _ => json!({"enabled": true}),
    })
}

fn identity(vm: &Vm) -> Result<Value, Problem> {
    let r#type = vm.spec.identities.identity.as_str();
    let ids = super::azure_json::user_identities(&vm.spec.identities)?;
    let links: Value = ids.iter().map(|id| link(Some(id.as_str()))).collect();
    let is_on = ["SystemAssigned", "UserAssigned"].contains(&r#type);
    Ok(json!(is_on.then(|| json!({"type": r#type, "userAssignedIdentities": links}))))
}

/// A VM whose disk is on its host cannot be kept after an eviction.
pub(crate) fn eviction_policy(spec: &VmSpec) -> Option<&str> {
    let default = if spec.os_disk.diff_disk_settings.is_some() { "Delete" } else { "Deallocate" };
    Some(text(&spec.spot_vm_options.as_ref()?.eviction_policy).unwrap_or(default))
}

pub(super) fn spot_price(field: &str, spec: &VmSpec) -> Result<Option<f64>, Problem> {
    let price = spec.spot_vm_options.as_ref().and_then(|it| it.max_price.as_ref());
    fields::price(&format!("{field}.spotVMOptions.maxPrice"), &json!(price))
}
