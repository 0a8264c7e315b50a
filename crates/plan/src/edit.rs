//! The smallest patch that gives an object the metadata and spec asked for.

use serde_json::{Map, Value, json};

use crate::{Action, Object, Pairs, Write};

pub(crate) struct Edit<'a> {
    object: &'a Object,
    labels: Map<String, Value>,
    annotations: Map<String, Value>,
    /// A merge patch of everything else.
    rest: Value,
}

impl<'a> Edit<'a> {
    pub fn of(object: &'a Object) -> Self {
        Self { object, labels: Map::new(), annotations: Map::new(), rest: Value::Null }
    }

    /// Sets an annotation, or removes it for `None`.
    pub fn annotate(&mut self, key: &str, value: Option<&str>) {
        change(&mut self.annotations, &self.object.meta.annotations, key, value);
    }

    pub fn label(&mut self, key: &str, value: Option<&str>) {
        change(&mut self.labels, &self.object.meta.labels, key, value);
    }

    pub fn finalizer(&mut self, finalizer: &str, held: bool) {
        // The API server refuses a new finalizer on an object that is being deleted.
        if held == self.object.has_finalizer(finalizer) || (held && self.object.meta.deleting) {
            return;
        }
        let others =
            self.object.meta.finalizers.iter().map(|it| &**it).filter(|it| *it != finalizer);
        let all: Vec<&str> = others.chain(held.then_some(finalizer)).collect();
        self.rest["metadata"]["finalizers"] = json!(all);
    }

    /// Sets top-level fields of the spec, and tells whether any differed.
    pub fn spec_fields(&mut self, fields: &Map<String, Value>) -> bool {
        if fields.is_empty() {
            return false;
        }
        let live: Value = self.object.spec().unwrap_or_default();
        let mut differed = false;
        for (name, value) in fields.iter().filter(|(name, value)| live[*name] != **value) {
            self.rest["spec"][name] = value.clone();
            differed = true;
        }
        differed
    }

    /// Removes the spec's field at a dotted path.
    pub fn remove_from_spec(&mut self, path: &str) {
        let live: Value = self.object.spec().unwrap_or_default();
        if !path.split('.').fold(&live, |block, name| &block[name]).is_null() {
            *field(&mut self.rest["spec"], path) = Value::Null;
        }
    }

    pub fn data(&mut self, key: &str, encoded: Option<String>) {
        self.rest["data"][key] = json!(encoded);
    }

    /// The merge patch, unless nothing differs.
    pub fn finish(self) -> Option<Write> {
        let mut patch = self.rest;
        for (field, changes) in [("labels", self.labels), ("annotations", self.annotations)] {
            if !changes.is_empty() {
                patch["metadata"][field] = changes.into();
            }
        }
        if patch.is_null() {
            return None;
        }
        patch["metadata"]["resourceVersion"] = json!(self.object.meta.resource_version);
        Some(Write { key: (*self.object.key).clone(), action: Action::Merge(patch) })
    }

    /// The metadata changes together with a new owner, and perhaps a whole new spec.
    pub fn finish_with_owner(
        self,
        version: &str,
        spec: Option<&Value>,
        reference: &Value,
    ) -> Write {
        let (path, value) = match self.object.meta.owner_references.len() {
            0 => ("/metadata/ownerReferences", json!([reference])),
            _ => ("/metadata/ownerReferences/-", reference.clone()),
        };
        let additions = spec.map(|spec| ("/spec", spec)).into_iter().chain([(path, &value)]);
        self.finish_with(version, additions)
    }

    /// The metadata changes together with a whole new spec, written at `version`.
    pub fn finish_with_spec(self, version: &str, spec: &Value) -> Write {
        self.finish_with(version, [("/spec", spec)])
    }

    /// The metadata changes together with another controller in place of all owners.
    pub fn finish_with_heir(mut self, reference: &Value) -> Option<Write> {
        self.rest["metadata"]["ownerReferences"] = json!([reference]);
        self.finish()
    }

    fn finish_with<'v>(
        self,
        version: &str,
        additions: impl IntoIterator<Item = (&'v str, &'v Value)>,
    ) -> Write {
        let meta = &self.object.meta;
        let mut patch = vec![
            json!({"op": "replace", "path": "/metadata/resourceVersion", "value": meta.resource_version}),
        ];
        patch.extend(
            additions
                .into_iter()
                .map(|(path, value)| json!({"op": "add", "path": path, "value": value})),
        );
        for (field, changes) in [("labels", self.labels), ("annotations", self.annotations)] {
            let live = if field == "labels" { &meta.labels } else { &meta.annotations };
            if *live == Pairs::default() && !changes.is_empty() {
                patch.push(json!({"op": "add", "path": format!("/metadata/{field}"), "value": {}}));
            }
            for (key, value) in changes {
                let path =
                    format!("/metadata/{field}/{}", key.replace('~', "~0").replace('/', "~1"));
                patch.push(match value {
                    Value::Null => json!({"op": "remove", "path": path}),
                    value => json!({"op": "add", "path": path, "value": value}),
                });
            }
        }
        let action = Action::ReplaceSpec { version: version.to_owned(), patch: patch.into() };
        Write { key: (*self.object.key).clone(), action }
    }
}

/// The place for a dotted path, with whatever is in its way made a block.
pub(crate) fn field<'v>(value: &'v mut Value, path: &str) -> &'v mut Value {
    path.split('.').fold(value, |block, name| {
        if !block.is_object() {
            *block = Map::new().into();
        }
        &mut block[name]
    })
}

fn change(changes: &mut Map<String, Value>, live: &Pairs, key: &str, value: Option<&str>) {
    if live.get(key) == value {
        changes.remove(key);
    } else {
        changes.insert(key.to_owned(), json!(value));
    }
}

/// Deletes exactly the object that was seen.
pub(crate) fn delete(object: &Object) -> Write {
    let action = Action::Delete {
        uid: object.meta.uid.to_string(),
        resource_version: object.meta.resource_version.to_string(),
    };
    Write { key: (*object.key).clone(), action }
}
