//! The resources that exist.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::id::Id;
use crate::json::{self, text};

pub struct Resource {
    pub id: Id,
    /// What a GET shows, less the children that a parent lists.
    pub body: Value,
    /// The body when an operation last succeeded: what really runs. `Null` before that.
    pub settled: Value,
}

impl Resource {
    pub fn properties(&self) -> &Value {
        &self.body["properties"]
    }

    pub fn state(&self) -> &str {
        text(&self.properties()["provisioningState"])
    }

    /// Whether an operation runs on it, be that a caller's or Azure's own.
    pub fn is_busy(&self) -> bool {
        !matches!(self.state(), "" | "Succeeded" | "Failed" | "Canceled")
    }
}

#[derive(Default)]
pub struct Store(BTreeMap<String, Resource>);

impl Store {
    pub fn get(&self, id: &Id) -> Option<&Resource> {
        self.0.get(id.key())
    }

    pub fn get_mut(&mut self, id: &Id) -> Option<&mut Resource> {
        self.0.get_mut(id.key())
    }

    /// The resource's body, or `Null`.
    pub fn body(&self, id: &Id) -> &Value {
        self.get(id).map_or(&Value::Null, |resource| &resource.body)
    }

    pub fn all(&self) -> impl Iterator<Item = &Resource> {
        self.0.values()
    }

    /// The resources of a scope, parents first.
    pub fn within(&self, scope: &Id) -> impl Iterator<Item = &Resource> + use<'_> {
        // '0' is the character after '/'.
        let below = self.0.range(format!("{}/", scope.key())..format!("{}0", scope.key()));
        self.get(scope).into_iter().chain(below.map(|(_, resource)| resource))
    }

    pub fn children(
        &self,
        parent: &Id,
        collection: &str,
    ) -> impl Iterator<Item = &Resource> + use<'_> {
        let collection = Id::new(&format!("{parent}/{collection}"));
        let parent = parent.clone();
        self.within(&collection).filter(move |child| child.id.parent() == parent)
    }

    /// Stores a body. A resource keeps the spelling of the ID that it was created with.
    pub fn put(&mut self, id: &Id, mut body: Value) {
        let new = || Resource { id: id.clone(), body: Value::Null, settled: Value::Null };
        let resource = self.0.entry(id.key().into()).or_insert_with(new);
        body["id"] = resource.id.to_string().into();
        body["name"] = resource.id.name().into();
        json::fill(&mut body, json!({"type": id.resource_type(), "properties": {}}));
        resource.body = body;
    }

    pub fn set_state(&mut self, id: &Id, state: &str) {
        if let Some(resource) = self.get_mut(id) {
            resource.body["properties"]["provisioningState"] = state.into();
        }
    }

    /// Patches the resource and what runs. Returns whether it exists.
    pub fn edit(&mut self, id: &Id, merge_patch: &Value) -> bool {
        let Some(resource) = self.get_mut(id) else {
            return false;
        };
        json_patch::merge(&mut resource.body, merge_patch);
        if !resource.settled.is_null() {
            json_patch::merge(&mut resource.settled, merge_patch);
        }
        true
    }

    pub fn remove(&mut self, id: &Id) {
        self.0.remove(id.key());
    }
}
