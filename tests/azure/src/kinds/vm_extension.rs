//! Extensions of a VM. Only the bootstrap check does anything: it fails where the VM never joins.

use serde_json::Value;

use super::Kind;
use crate::id::Id;
use crate::json::{self, text};
use crate::message::Error;
use crate::store::{Resource, Store};

pub const TYPE: &str = "Microsoft.Compute/virtualMachines/extensions";

pub struct VmExtension;

impl Kind for VmExtension {
    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        store.get(id).map_or(Ok(()), super::check_idle)?;
        check_modifiable(store, id)?;
        if body["location"].is_null() {
            let message = "The location property is required for this definition.";
            return Err(Error::new(400, "LocationRequired", message));
        }
        let handler = |body: &Value| {
            let properties = &body["properties"];
            format!("{}.{}", text(&properties["publisher"]), text(&properties["type"]))
        };
        let mut others = store.children(&id.parent(), "extensions").filter(|it| it.id != *id);
        if others.any(|other| handler(&other.body) == handler(body)) {
            let message =
                format!("Multiple VMExtensions per handler not supported: {}.", handler(body));
            return Err(Error::new(400, "BadRequest", message));
        }
        Ok(())
    }

    fn write(&self, store: &mut Store, id: &Id, mut body: Value) {
        json::take(&mut body["properties"], "protectedSettings");
        store.put(id, body);
    }

    fn check_outcome(&self, store: &Store, id: &Id) -> Result<(), Error> {
        let guest = store.get(&id.parent()).and_then(|vm| vm.guest.as_ref());
        let is_check = text(&store.body(id)["properties"]["type"]).ends_with(".Bootstrapping");
        if is_check && guest.is_some_and(|guest| !guest.joins) {
            let message = format!(
                "VM has reported a failure when processing extension '{}'. Error message: \
                 'Enable failed: failed to execute command: command terminated with exit status=1'.",
                id.name()
            );
            return Err(Error::new(400, "VMExtensionProvisioningError", message));
        }
        Ok(())
    }

    fn check_delete(&self, store: &Store, extension: &Resource) -> Result<(), Error> {
        check_modifiable(store, &extension.id)
    }

    fn not_found(&self, _id: &Id) -> Error {
        Error::new(404, "NotFound", "The entity was not found in this Azure location.")
    }
}

fn check_modifiable(store: &Store, id: &Id) -> Result<(), Error> {
    let Some(vm) = store.get(&id.parent()) else { return Ok(()) };
    let message = if vm.properties()["osProfile"]["allowExtensionOperations"] == false {
        "This operation cannot be performed when extension operations are disallowed."
    } else if vm.settled.is_null() || vm.guest.as_ref().is_some_and(|guest| !guest.running) {
        "Cannot modify extensions in the VM when the VM is not running."
    } else {
        return Ok(());
    };
    Err(Error::new(409, "OperationNotAllowed", message))
}
