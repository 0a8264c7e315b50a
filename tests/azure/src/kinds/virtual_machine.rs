//! Virtual machines. Any size and any image exists.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::placement::{self, missing};
use super::{Kind, disk, identity};
use crate::guest::Guest;
use crate::id::Id;
use crate::json::{self, items, text};
use crate::message::Error;
use crate::reference;
use crate::store::{Resource, Store};

pub const TYPE: &str = "Microsoft.Compute/virtualMachines";

const IMMUTABLE: &[&str] = &[
    "availabilitySet.id",
    "osProfile.adminUsername",
    "osProfile.computerName",
    "osProfile.linuxConfiguration.ssh",
    "priority",
    "storageProfile.imageReference",
    "storageProfile.osDisk.name",
    "virtualMachineScaleSet.id",
];

const MOST_CUSTOM_DATA: usize = 65_535;

pub struct VirtualMachine;

impl Kind for VirtualMachine {
    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        let properties = &body["properties"];
        match store.get(id) {
            Some(old) => check_change(old, body)?,
            None => check_os(properties)?,
        }
        if text(&properties["hardwareProfile"]["vmSize"]).is_empty() {
            return Err(missing("hardwareProfile.vmSize"));
        }
        // Compute has a code of its own for what is not there.
        let mut named = body.clone();
        json::take(&mut named["properties"], "storageProfile");
        if let Some(absent) = reference::all(id, &named).iter().find(|it| store.get(it).is_none()) {
            return Err(Error::new(404, "NotFound", format!("Resource {absent} not found.")));
        }
        reference::check(store, id, body)?;
        check_interfaces(store, id, interfaces(body))?;
        placement::check_member(store, id, body)?;
        identity::check(store, body)?;
        disk::check(store, id, body)
    }

    fn write(&self, store: &mut Store, id: &Id, mut body: Value) {
        let mut secret = |name| {
            let os = body["properties"].get_mut("osProfile");
            os.map(|os| json::take(os, name)).unwrap_or_default()
        };
        let (custom_data, _) = (secret("customData"), secret("adminPassword"));
        // A VM that is made again under the same name is another one.
        let vm_id = match store.body(id)["properties"]["vmId"].as_str() {
            Some(vm_id) => vm_id.to_owned(),
            None => id.guid(&format!("vm {}", store.created())),
        };
        identity::fill(store, id, &Id::new(&vm_id).guid("principal"), &mut body);
        body["properties"]["vmId"] = vm_id.into();
        json::fill(
            &mut body["properties"],
            json!({"osProfile": {"allowExtensionOperations": true}}),
        );
        disk::make(store, id, &mut body);
        let is_new = store.get(id).is_none();
        let guest = is_new.then(|| Guest::new(store, id, &body, text(&custom_data).into()));
        store.put(id, body);
        if let Some(vm) = store.get_mut(id).filter(|_| is_new) {
            vm.guest = guest;
        }
    }

    /// A DELETE takes the place of whatever operation runs.
    fn check_delete(&self, _store: &Store, _vm: &Resource) -> Result<(), Error> {
        Ok(())
    }

    fn dependents(&self, vm: &Resource) -> Vec<Id> {
        let disks = disk::of(&vm.body).filter(|disk| disk["deleteOption"] == "Delete");
        let interfaces = interfaces(&vm.body).iter();
        let interfaces = interfaces.filter(|it| it["properties"]["deleteOption"] == "Delete");
        disks.map(|disk| &disk["managedDisk"]).chain(interfaces).map(reference::to).collect()
    }
}

fn interfaces(body: &Value) -> &[Value] {
    items(&body["properties"]["networkProfile"]["networkInterfaces"])
}

fn check_change(old: &Resource, body: &Value) -> Result<(), Error> {
    super::check_idle(old)?;
    super::keep_zones(old, body)?;
    super::keep_in_compute(old, body, IMMUTABLE)?;
    let sent = body["properties"]["osProfile"]["customData"].as_str();
    if sent.zip(old.guest.as_ref()).is_some_and(|(sent, guest)| sent != guest.custom_data) {
        let message = "Changing property 'customData' is not allowed.";
        return Err(Error::new(409, "PropertyChangeNotAllowed", message));
    }
    Ok(())
}

fn check_os(properties: &Value) -> Result<(), Error> {
    let (os, storage) = (&properties["osProfile"], &properties["storageProfile"]);
    let is_windows = storage["osDisk"]["osType"] == "Windows";
    let has_key = !items(&os["linuxConfiguration"]["ssh"]["publicKeys"]).is_empty();
    let (name, longest) = (text(&os["computerName"]), if is_windows { 15 } else { 64 });
    let data = BASE64_STANDARD.decode(text(&os["customData"]));
    if storage["imageReference"].is_null() {
        Err(missing("imageReference"))
    } else if text(&os["adminUsername"]).is_empty() {
        Err(missing("adminUsername"))
    } else if text(&os["adminPassword"]).is_empty() && (is_windows || !has_key) {
        Err(missing("adminPassword"))
    } else if !(1..=longest).contains(&name.len()) || name.contains('_') {
        Err(Error::invalid_parameter(format!(
            "The computer name '{name}' must have 1 to {longest} characters, and no underscore."
        )))
    } else if !data.is_ok_and(|data| data.len() <= MOST_CUSTOM_DATA) {
        Err(Error::invalid_parameter(
            "Custom data in OSProfile must be in Base64 encoding and with a maximum length of \
             87380 characters.",
        ))
    } else {
        Ok(())
    }
}

fn check_interfaces(store: &Store, id: &Id, interfaces: &[Value]) -> Result<(), Error> {
    let primaries = interfaces.iter().filter(|it| it["properties"]["primary"] == true).count();
    if interfaces.len() != 1 && primaries != 1 {
        let message = format!("Virtual machine {id} must have one primary network interface.");
        return Err(Error::new(400, "VirtualMachineMustHaveOneNetworkInterfaceAsPrimary", message));
    }
    interfaces.iter().map(reference::to).try_for_each(|interface| {
        store.users(&interface).find(|user| user.id != *id).map_or(Ok(()), |user| {
            let message = format!("Network Interface {interface} is used by {}.", user.id);
            Err(Error::new(400, "NicInUse", message))
        })
    })
}
