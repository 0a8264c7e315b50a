//! What one resource names of others: it must exist, and most of it cannot be deleted meanwhile.

use serde_json::Value;

use crate::id::Id;
use crate::json::text;
use crate::message::Error;
use crate::store::{Resource, Store};

/// The fields that hold a reference.
const FIELDS: [&str; 3] = ["id", "vnetSubnetID", "podSubnetID"];

/// Images come from galleries that are not simulated, and a VM's disks from the VM.
const UNCHECKED: [&str; 2] = ["imageReference", "managedDisk"];

/// The target of a reference of the form `{"id": …}`. It is empty if there is none.
pub fn to(reference: &Value) -> Id {
    Id::new(text(&reference["id"]))
}

/// Every ID in a body's properties, bar those of the resource's own parts.
pub fn all(id: &Id, body: &Value) -> Vec<Id> {
    let mut found = Vec::new();
    collect(&body["properties"], &[], &mut found);
    found.retain(|other| !id.contains(other));
    found
}

fn collect(value: &Value, skipped: &[&str], found: &mut Vec<Id>) {
    match value {
        Value::Object(fields) => {
            // What has a name is a part in its own right, and its ID is no reference.
            let is_part = fields.contains_key("name") && fields.contains_key("id");
            for (name, field) in fields.iter().filter(|(name, _)| !skipped.contains(&&***name)) {
                match field.as_str() {
                    Some(id) if !is_part && !id.is_empty() && FIELDS.contains(&&**name) => {
                        found.push(Id::new(id));
                    }
                    _ => collect(field, skipped, found),
                }
            }
        }
        Value::Array(items) => items.iter().for_each(|item| collect(item, skipped, found)),
        _ => {}
    }
}

/// Refuses a body that names something that does not exist, is elsewhere, or is not provisioned.
pub fn check(store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
    let mut targets = Vec::new();
    collect(&body["properties"], &UNCHECKED, &mut targets);
    let location = body["location"].as_str().or_else(|| location(store, id));
    targets.iter().filter(|target| !id.contains(target)).try_for_each(|target| {
        let found = find(store, target).ok_or_else(|| missing(target, id))?;
        let is_elsewhere = location.zip(self::location(store, target)).is_some_and(|(a, b)| a != b);
        if is_elsewhere { Err(missing(target, id)) } else { check_provisioned(found, id) }
    })
}

/// As [`check`], for one resource of a given type in any location.
pub fn check_one(store: &Store, id: &Id, target: &Id, resource_type: &str) -> Result<(), Error> {
    let found = store.get(target).filter(|_| target.is_a(resource_type));
    check_provisioned(found.ok_or_else(|| missing(target, id))?, id)
}

/// The resource with this ID, or the one that has such a part, as a load balancer has its pools.
pub fn find<'a>(store: &'a Store, id: &Id) -> Option<&'a Resource> {
    store.get(id).or_else(|| store.get(&id.parent()).filter(|whole| has_part(&whole.body, id)))
}

pub fn has_part(body: &Value, part: &Id) -> bool {
    let resource_type = part.resource_type();
    let collection = resource_type.rsplit('/').next().unwrap_or_default();
    let lists = body["properties"].as_object().into_iter().flatten();
    lists
        .filter(|(name, _)| name.eq_ignore_ascii_case(collection))
        .flat_map(|(_, list)| crate::json::items(list))
        .any(|item| text(&item["name"]).eq_ignore_ascii_case(part.name()))
}

pub fn missing(target: &Id, id: &Id) -> Error {
    let message = format!(
        "Resource {target} referenced by resource {id} was not found. Please make sure that the \
         referenced resource exists, and that both resources are in the same region."
    );
    Error::new(400, "InvalidResourceReference", message)
}

fn location<'a>(store: &'a Store, id: &Id) -> Option<&'a str> {
    store.body(&id.top_level())["location"].as_str()
}

fn check_provisioned(target: &Resource, id: &Id) -> Result<(), Error> {
    if target.settled.is_null() || target.state() == "Deleting" {
        let (target, state) = (&target.id, target.state());
        let message = format!("Resource {target} used by resource {id} is in {state} state.");
        return Err(Error::new(429, "RetryableError", message));
    }
    Ok(())
}
