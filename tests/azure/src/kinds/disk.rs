//! Managed disks, most of which are made by the VM that lists them.

use serde_json::{Value, json};

use super::{Headers, Kind, Style};
use crate::id::Id;
use crate::json::{self, items, text};
use crate::message::Error;
use crate::reference;
use crate::store::{Resource, Store};

pub const TYPE: &str = "Microsoft.Compute/disks";

pub struct Disk;

impl Kind for Disk {
    fn style(&self) -> Style {
        Style { created_status: 202, put: Some(Headers::Both), ..Style::NETWORK }
    }

    fn in_use(&self) -> Option<(u16, &'static str)> {
        Some((409, "OperationNotAllowed"))
    }

    fn show(&self, store: &Store, id: &Id, body: &mut Value) {
        if store.get(id).is_some_and(Resource::is_busy) {
            return;
        }
        let vm = store.users(id).next();
        body["properties"]["diskState"] =
            if vm.is_some() { "Attached" } else { "Unattached" }.into();
        if let Some(vm) = vm {
            body["managedBy"] = vm.id.to_string().into();
        }
    }

    fn not_found(&self, id: &Id) -> Error {
        Error::new(404, "NotFound", format!("Disk {id} is not found."))
    }
}

/// A VM's OS disk and data disks.
pub fn of(vm: &Value) -> impl Iterator<Item = &Value> {
    let storage = &vm["properties"]["storageProfile"];
    storage.get("osDisk").into_iter().chain(items(&storage["dataDisks"]))
}

/// Refuses a VM whose disks cannot be made or attached.
pub fn check(store: &Store, id: &Id, vm: &Value) -> Result<(), Error> {
    let mut vm = vm.clone();
    name(id, &mut vm);
    let disks: Vec<_> = of(&vm).collect();
    for (position, disk) in disks.iter().enumerate() {
        let (name, managed) = (text(&disk["name"]), reference::to(&disk["managedDisk"]));
        let same = |field: &str| disks[..position].iter().any(|other| other[field] == disk[field]);
        let is_ultra = disk["managedDisk"]["storageAccountType"] == "UltraSSD_LRS";
        let fault = if position > 0 && (disk["lun"].is_null() || same("lun")) {
            "needs a LUN of its own"
        } else if same("name") {
            "is listed twice"
        } else if is_ultra && vm["properties"]["additionalCapabilities"]["ultraSSDEnabled"] != true
        {
            "needs 'additionalCapabilities.ultraSSDEnabled'"
        } else if is_ultra && disk["caching"] != "None" {
            "is an Ultra disk, which supports no caching"
        } else if is_ephemeral(disk) && disk["caching"] != "ReadOnly" {
            "is ephemeral, which supports only ReadOnly caching"
        } else if is_ephemeral(disk) && vm["properties"]["evictionPolicy"] == "Deallocate" {
            "is ephemeral, which supports only the eviction policy Delete"
        } else {
            ""
        };
        if !fault.is_empty() {
            return Err(Error::invalid_parameter(format!("Disk '{name}' {fault}.")));
        }
        let holder = store.users(&managed).next().map(|holder| &holder.id);
        let conflict = match (store.get(&managed), disk["createOption"] == "Attach") {
            _ if holder == Some(id) => continue,
            (None, true) => return Err(Disk.not_found(&managed)),
            (Some(_), false) => "already exists. Only CreateOption.Attach is supported",
            (Some(_), true) if holder.is_some() => "is attached to another VM",
            _ => continue,
        };
        return Err(Error::new(409, "OperationNotAllowed", format!("Disk {name} {conflict}.")));
    }
    Ok(())
}

/// Completes a VM's list of disks, and makes those that do not exist. One that the list no longer
/// has is thereby detached.
pub fn make(store: &mut Store, id: &Id, vm: &mut Value) {
    name(id, vm);
    for disk in of(vm).filter(|disk| !is_ephemeral(disk)) {
        let managed = reference::to(&disk["managedDisk"]);
        if store.get(&managed).is_none() {
            let mut body = json!({
                "location": vm["location"],
                "zones": vm["zones"],
                "tags": vm["tags"],
                "sku": {"name": disk["managedDisk"]["storageAccountType"]},
                "properties": {"diskSizeGB": disk["diskSizeGB"]},
            });
            json::drop_nulls(&mut body);
            store.put(&managed, body);
            super::succeed(store, &managed);
        }
    }
}

fn name(id: &Id, vm: &mut Value) {
    let complete = |disk: &mut Value, kind: &str, caching: &str| {
        let made_up = format!("{}_{kind}_{:032x}", id.name(), id.number(kind));
        let attached = reference::to(&disk["managedDisk"]);
        let name = disk["name"].as_str().or(Some(attached.name()).filter(|it| !it.is_empty()));
        let name = name.unwrap_or(&made_up).to_owned();
        let defaults = json!({
            "name": name,
            "caching": caching,
            "deleteOption": "Detach",
            "managedDisk": {
                "id": format!("{}/providers/{TYPE}/{name}", id.group()),
                "storageAccountType": "Standard_LRS",
            },
        });
        json::fill(disk, defaults);
    };
    let os_disk = json!({"createOption": "FromImage", "diskSizeGB": 30, "osType": "Linux"});
    json::fill(vm, json!({"properties": {"storageProfile": {"osDisk": os_disk, "dataDisks": []}}}));
    let storage = &mut vm["properties"]["storageProfile"];
    let caching = if is_ephemeral(&storage["osDisk"]) { "ReadOnly" } else { "ReadWrite" };
    complete(&mut storage["osDisk"], "OsDisk_1", caching);
    for disk in storage["dataDisks"].as_array_mut().into_iter().flatten() {
        complete(disk, &format!("disk{}", disk["lun"]), "None");
    }
}

fn is_ephemeral(disk: &Value) -> bool {
    !disk["diffDiskSettings"].is_null()
}
