//! The resources that exist.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::guest::Guest;
use crate::id::Id;
use crate::json::{self, text};
use crate::reference;

pub struct Resource {
    pub id: Id,
    /// What a GET shows, less the children that a parent lists.
    pub body: Value,
    /// The body when an operation last succeeded: what really runs. `Null` before that.
    pub settled: Value,
    /// Only a VM has one.
    pub guest: Option<Guest>,
    /// The terms under which the index has it.
    terms: Vec<String>,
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
pub struct Store {
    resources: BTreeMap<String, Resource>,
    /// The keys of the resources of a type, and of those that refer to an ID, all in lower case.
    index: BTreeMap<String, BTreeSet<String>>,
    created: u64,
}

impl Store {
    pub fn get(&self, id: &Id) -> Option<&Resource> {
        self.resources.get(id.key())
    }

    pub fn get_mut(&mut self, id: &Id) -> Option<&mut Resource> {
        self.resources.get_mut(id.key())
    }

    /// The resource's body, or `Null`.
    pub fn body(&self, id: &Id) -> &Value {
        self.get(id).map_or(&Value::Null, |resource| &resource.body)
    }

    pub fn all(&self) -> impl Iterator<Item = &Resource> {
        self.resources.values()
    }

    pub fn of_type(&self, resource_type: &str) -> impl Iterator<Item = &Resource> + use<'_> {
        self.indexed(&resource_type.to_lowercase())
    }

    /// The resources that refer to this one.
    pub fn users(&self, id: &Id) -> impl Iterator<Item = &Resource> + use<'_> {
        self.indexed(id.key())
    }

    /// How many resources have ever been created.
    pub fn created(&self) -> u64 {
        self.created
    }

    /// The resources of a scope, parents first.
    pub fn within(&self, scope: &Id) -> impl Iterator<Item = &Resource> + use<'_> {
        // '0' is the character after '/'.
        let below = self.resources.range(format!("{}/", scope.key())..format!("{}0", scope.key()));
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
        let new = || {
            self.created += 1;
            let (body, settled) = (Value::Null, Value::Null);
            Resource { id: id.clone(), body, settled, guest: None, terms: Vec::new() }
        };
        let resource = self.resources.entry(id.key().into()).or_insert_with(new);
        body["id"] = resource.id.to_string().into();
        body["name"] = resource.id.name().into();
        json::fill(&mut body, json!({"type": id.resource_type(), "properties": {}}));
        resource.body = body;
        self.reindex(id);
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
        self.reindex(id);
        true
    }

    pub fn remove(&mut self, id: &Id) {
        self.file(id, Vec::new());
        self.resources.remove(id.key());
    }

    fn indexed(&self, term: &str) -> impl Iterator<Item = &Resource> + use<'_> {
        self.index.get(term).into_iter().flatten().filter_map(|key| self.resources.get(key))
    }

    fn reindex(&mut self, id: &Id) {
        let used = reference::all(id, self.body(id));
        let used = used.iter().map(|used| used.key().to_owned());
        self.file(id, used.chain([id.resource_type().to_lowercase()]).collect());
    }

    fn file(&mut self, id: &Id, terms: Vec<String>) {
        let Some(resource) = self.resources.get_mut(id.key()) else { return };
        for term in std::mem::replace(&mut resource.terms, terms) {
            self.index.entry(term).or_default().remove(id.key());
        }
        for term in &resource.terms {
            self.index.entry(term.clone()).or_default().insert(id.key().into());
        }
    }
}
