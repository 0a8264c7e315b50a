//! An API server's part: versions, generations, finalizers and garbage collection.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_plan::{Action, Key, Write};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::UNKNOWN;
use crate::management::Snapshot;
use crate::manifest::{is_aso, is_deleting, items, key_of, owners_of, text, version_of};

pub(super) struct Server {
    pub objects: Snapshot,
    /// Grows with every change.
    pub revision: u64,
    removed: BTreeSet<Key>,
    now: Timestamp,
}

impl Server {
    pub fn new(objects: Snapshot, now: Timestamp) -> Self {
        Self { objects, revision: 0, removed: BTreeSet::new(), now }
    }

    /// Stores an object as the successor of the one under its key, unless they are the same.
    pub fn save(&mut self, mut new: Value) -> Result<(), serde_json::Error> {
        let key = key_of(&new);
        let old = self.objects.stored(&key).cloned().unwrap_or_default();
        if new == *old {
            return Ok(());
        }
        self.revision += 1;
        if is_deleting(&new) && items(&new["metadata"]["finalizers"]).is_empty() {
            self.objects.remove(&key);
            self.removed.insert(key);
            return Ok(());
        }
        let generation = old["metadata"]["generation"].as_i64().unwrap_or_default();
        let is_new_generation =
            old.is_null() || new["spec"] != old["spec"] || is_deleting(&new) != is_deleting(&old);
        let mut metadata = json!({"generation": generation + i64::from(is_new_generation)});
        // A Secret's version tells of a new credential, so applying the same one again keeps it.
        if old.is_null()
            || ["data", "spec"].iter().any(|it| new[it] != old[it])
            || !same_marks(&new, &old)
        {
            metadata["resourceVersion"] =
                format!("{}+", text(&old["metadata"]["resourceVersion"])).into();
        }
        if old.is_null() {
            metadata["uid"] = format!("{}-{}", self.now.as_second(), self.revision).into();
            metadata["creationTimestamp"] = self.now.to_string().into();
        }
        json_patch::merge(&mut new, &json!({"metadata": metadata}));
        self.removed.remove(&key);
        self.objects.put(new)
    }

    /// Stores an object of capaso's or of a model's making, which is well formed.
    pub fn create(&mut self, manifest: Value) {
        let _ = self.save(manifest);
    }

    pub fn update(&mut self, key: &Key, edit: impl FnOnce(&mut Value)) {
        if let Some(mut object) = self.objects.stored(key).map(|it| Value::clone(it)) {
            edit(&mut object);
            let _ = self.save(object);
        }
    }

    pub fn merge(&mut self, key: &Key, patch: &Value) {
        self.update(key, |object| json_patch::merge(object, patch));
    }

    pub fn set_finalizer(&mut self, key: &Key, finalizer: &str, held: bool) {
        let Some(object) = self.objects.stored(key) else { return };
        let all = items(&object["metadata"]["finalizers"]).iter().map(text);
        if all.clone().any(|it| it == finalizer) != held {
            let all: Vec<&str> =
                all.filter(|it| *it != finalizer).chain(held.then_some(finalizer)).collect();
            let patch = json!({"metadata": {"finalizers": all}});
            self.merge(key, &patch);
        }
    }

    /// Adds an owner, unless the object has it.
    pub fn link(&mut self, key: &Key, owner: &Value) {
        let Some(object) = self.objects.stored(key) else { return };
        if !owners_of(object).any(|it| it == key_of(owner)) {
            let metadata = &owner["metadata"];
            let new = json!({"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": metadata["name"], "uid": metadata["uid"]});
            let all: Vec<&Value> =
                items(&object["metadata"]["ownerReferences"]).iter().chain([&new]).collect();
            let patch = json!({"metadata": {"ownerReferences": all}});
            self.merge(key, &patch);
        }
    }

    pub fn delete(&mut self, key: &Key) {
        if self.objects.stored(key).is_some_and(|it| !is_deleting(it)) {
            self.merge(key, &json!({"metadata": {"deletionTimestamp": self.now}}));
        }
    }

    /// Deletes an object whose owners have all gone.
    pub fn collect_garbage(&mut self, key: &Key) {
        let owners: Vec<Key> =
            self.objects.stored(key).into_iter().flat_map(|it| owners_of(it)).collect();
        if !owners.is_empty() && owners.iter().all(|owner| self.removed.contains(owner)) {
            self.delete(key);
        }
    }

    pub fn write(&mut self, Write { key, action }: &Write) {
        let patch = |object: &mut Value, patch: &Value| {
            if let Ok(patch) = serde_json::from_value::<json_patch::Patch>(patch.clone()) {
                // Its only test is of the UID, and nobody else writes here.
                let _ = json_patch::patch(object, &patch);
            }
        };
        match action {
            Action::Create(manifest) => {
                let mut manifest = manifest.clone();
                let version = version_of(&manifest).to_owned();
                convert(key, &mut manifest, &version);
                self.create(manifest);
            }
            Action::CreateSshKey { secret, key } | Action::CreatePassword { secret, key } => {
                let mut secret = secret.clone();
                json_patch::merge(
                    &mut secret,
                    &json!({"data": {*key: BASE64_STANDARD.encode(UNKNOWN)}}),
                );
                self.create(secret);
            }
            Action::Merge(changes) => self.merge(key, changes),
            Action::ReplaceSpec { version, patch: changes } => self.update(key, |object| {
                patch(object, changes);
                convert(key, object, version);
            }),
            Action::Status(changes) => self.update(key, |object| patch(object, changes)),
            Action::Delete { .. } => self.delete(key),
        }
    }
}

fn same_marks(new: &Value, old: &Value) -> bool {
    let marks = |object: &Value| {
        let metadata = &object["metadata"];
        let mut marks =
            json!({"labels": metadata["labels"], "annotations": metadata["annotations"]});
        json_patch::merge(&mut marks, &json!({"annotations": {super::apply::LAST_APPLIED: null}}));
        marks
    };
    marks(new) == marks(old)
}

/// What ASO's webhooks add to an object that is written at `version`.
pub(super) fn convert(key: &Key, object: &mut Value, version: &str) {
    if is_aso(key) {
        let name = object["spec"]["azureName"].as_str().unwrap_or(&key.name);
        let spec = json!({"originalVersion": version, "azureName": name});
        json_patch::merge(
            object,
            &json!({"apiVersion": format!("{}/{version}", key.kind.group), "spec": spec}),
        );
    }
}
