//! Children that a parent lists: its PUT writes those in the list, and deletes the others.

use serde_json::{Value, json};

use crate::id::Id;
use crate::json::{self, items, text};
use crate::store::Store;

/// The children in a parent's body, each with its ID.
pub fn listed<'a>(parent: &Id, collection: &str, body: &'a Value) -> Vec<(Id, &'a Value)> {
    let children = items(&body["properties"][collection]).iter();
    children.map(|child| (parent.child(collection, text(&child["name"])), child)).collect()
}

/// The children that exist, and are not in a parent's body.
pub fn left_out(store: &Store, parent: &Id, collection: &str, body: &Value) -> Vec<Id> {
    let listed = listed(parent, collection, body);
    let existing = store.children(parent, collection).map(|child| child.id.clone());
    existing.filter(|child| listed.iter().all(|(id, _)| id != child)).collect()
}

/// Takes the list out of a parent's body, and makes its children match it.
pub fn write(store: &mut Store, parent: &Id, collection: &str, body: &mut Value) {
    for child in left_out(store, parent, collection, body) {
        super::remove(store, &child);
    }
    for (id, child) in listed(parent, collection, body) {
        let properties = child.get("properties").filter(|it| it.is_object());
        super::of(&id).write(store, &id, json!({"properties": properties.unwrap_or(&json!({}))}));
        store.set_state(&id, "Updating");
    }
    json::take(&mut body["properties"], collection);
}

pub fn show(store: &Store, parent: &Id, collection: &str, body: &mut Value) {
    body["properties"][collection] =
        store.children(parent, collection).map(|child| child.body.clone()).collect();
}

/// Gives the items of a list, which are no resources of their own, their IDs.
pub fn identify(parent: &Id, collection: &str, body: &mut Value) {
    let list = body["properties"].get_mut(collection).and_then(Value::as_array_mut);
    for part in list.into_iter().flatten().filter(|part| part.is_object()) {
        let id = parent.child(collection, text(&part["name"]));
        part["id"] = id.to_string().into();
        let properties = json!({"provisioningState": "Succeeded"});
        json::fill(part, json!({"type": id.resource_type(), "properties": properties}));
    }
}
