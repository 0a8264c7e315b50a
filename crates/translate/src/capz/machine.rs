//! An AzureMachine, as CAPZ stores it, and the machines that it cannot run.

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_api::AzureMachineSpec;
use capaso_api::capi::ClusterSpec;
use capaso_aso::ArmId;
use capaso_aso::kind::{ROLE_ASSIGNMENT, SCALE_SET};
use capaso_aso::status::ScaleSet;
use capaso_plan::{Kind, Observed, Problem};
use serde_json::{Value, json};

use super::{each, fill};
use crate::machine::home::Home;
use crate::machine::{role_assignment, storage, virtual_machine};
use crate::pins::Pins;
use crate::{Settings, fields, kinds, ssh};

pub(super) fn write(seen: &Observed, settings: &Settings, spec: &mut Value) -> Result<(), Problem> {
    let typed: AzureMachineSpec = seen.owner.spec()?;
    // A Windows machine has none. CAPZ gives it one that is never used, once only.
    let key = ssh::stored(seen, &seen.owner.key.name).ok();
    fill(spec, "sshPublicKey", key.map(|key| BASE64_STANDARD.encode(key)));
    let profile = storage::profile("spec", &typed.vm, "")?;
    for (disk, sent) in
        each(spec, "/dataDisks").zip(profile["dataDisks"].as_array().into_iter().flatten())
    {
        fill(disk, "lun", sent["lun"].clone());
        fill(disk, "cachingType", sent["caching"].clone());
    }
    if typed.vm.spot_vm_options.is_some() {
        fill(
            spec,
            "spotVMOptions.evictionPolicy",
            json!(virtual_machine::eviction_policy(&typed.vm)),
        );
    }
    fill(spec, "diagnostics.boot.storageAccountType", "Managed");

    let mut first = json!({});
    for older in ["subnetName", "acceleratedNetworking"] {
        fill(&mut first, older, spec[older].clone());
        fields::set(spec, older, Value::Null);
    }
    fill(spec, "networkInterfaces", json!([first]));
    let pinned = Pins::of(&seen.owner).0.remove("subnet").map(ArmId::new);
    for interface in each(spec, "/networkInterfaces") {
        fill(interface, "subnetName", pinned.as_ref().map(ArmId::name));
        if interface["privateIPConfigs"].as_u64().unwrap_or_default() == 0 {
            fields::set(interface, "privateIPConfigs", 1.into());
        }
    }

    if typed.identities.identity == "SystemAssigned" {
        let subscription = format!("/subscriptions/{}", Home::of(seen, settings)?.subscription);
        let made = seen.children.iter().find(|it| it.object.key.kind == Kind::aso(ROLE_ASSIGNMENT));
        let named = spec["roleAssignmentName"].clone();
        fields::set(spec, "roleAssignmentName", Value::Null);
        fill(spec, "systemAssignedIdentityRole.name", named);
        fill(spec, "systemAssignedIdentityRole.name", made.map(|it| it.id.name()));
        fill(spec, "systemAssignedIdentityRole.scope", format!("{subscription}/"));
        fill(
            spec,
            "systemAssignedIdentityRole.definitionID",
            role_assignment::contributor(&subscription),
        );
    }
    Ok(())
}

pub(super) fn obstacles(seen: &Observed) -> Vec<String> {
    let cluster = seen.cluster().and_then(|it| it.spec::<ClusterSpec>()).ok();
    let is_on_aks = cluster
        .and_then(|it| it.infrastructure_ref)
        .is_some_and(|it| it.kind != kinds::AZURE_CLUSTER.name);
    let mut scale_sets =
        seen.children.iter().filter(|it| it.object.key.kind == Kind::aso(SCALE_SET));
    let is_ours = scale_sets
        .any(|it| it.observed::<ScaleSet>().is_none_or(|it| it.virtual_machine_profile.is_none()));
    let why = if is_on_aks && seen.from_capz.is_none() {
        "CAPZ cannot run nodes that joined AKS in capaso's way; delete them"
    } else if is_ours {
        "capaso made this pool, of single VMs, which CAPZ cannot run; replace it with a MachineDeployment"
    } else {
        return Vec::new();
    };
    vec![why.to_owned()]
}
