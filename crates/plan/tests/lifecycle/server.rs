//! An API server in memory: resource versions, generations, finalizers and garbage collection.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_plan::{Action, Key, Kind, Object, SecretData, Store, Term, View, Write};
use serde_json::{Value, json};

pub const FOREGROUND: &str = "foregroundDeletion";

/// A write that was decided on something that has changed since.
#[derive(Debug)]
pub struct Conflict;

#[derive(Default)]
pub struct Server {
    objects: BTreeMap<Key, Value>,
    store: Store,
    revision: u64,
    /// What a watch would deliver: each object before and after. Null stands for absence.
    pub changes: Vec<(Key, Value, Value)>,
}

impl Server {
    pub fn object(&self, key: &Key) -> Option<&Value> {
        self.objects.get(key)
    }

    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.objects.keys()
    }

    /// Grows with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn apply(&mut self, write: &Write) -> Result<(), Conflict> {
        let live = self.objects.get(&write.key).cloned();
        let patched = match (&write.action, live) {
            (Action::Create(manifest), None) => {
                self.create(manifest.clone());
                return Ok(());
            }
            (Action::CreateSshKey { .. } | Action::CreatePassword { .. }, _) => {
                panic!("no plan here asks for a key")
            }
            (Action::Create(_), Some(_)) | (_, None) => return Err(Conflict),
            (Action::Delete { uid, resource_version }, Some(live)) => {
                let meta = &live["metadata"];
                if meta["uid"] != *uid || meta["resourceVersion"] != *resource_version {
                    return Err(Conflict);
                }
                self.delete(&write.key);
                return Ok(());
            }
            (Action::Merge(patch), Some(mut live)) => {
                json_patch::merge(&mut live, patch);
                live
            }
            (Action::ReplaceSpec { patch, .. } | Action::Status(patch), Some(mut live)) => {
                let patch: json_patch::Patch = serde_json::from_value(patch.clone()).unwrap();
                json_patch::patch(&mut live, &patch).map_err(|_| Conflict)?;
                live
            }
        };
        let version = |object: &Value| object["metadata"]["resourceVersion"].clone();
        if version(&patched) != version(&self.objects[&write.key]) {
            return Err(Conflict);
        }
        self.update(&write.key, |object| *object = patched);
        Ok(())
    }

    pub fn create(&mut self, mut object: Value) {
        object["metadata"]["uid"] = format!("uid-{}", self.revision).into();
        object["metadata"]["generation"] = 1.into();
        let key = (*Object::from_manifest(&object).unwrap().key).clone();
        self.save(&key, object);
    }

    /// Edits an object, if it is there.
    pub fn update(&mut self, key: &Key, edit: impl FnOnce(&mut Value)) {
        let Some(old) = self.objects.get(key) else { return };
        let mut new = old.clone();
        edit(&mut new);
        if new == *old {
            return;
        }
        let gained = finalizers(&new).iter().any(|it| !finalizers(old).contains(it));
        assert!(!(gained && is_deleting(old)), "{key} is going, and cannot gain a finalizer");
        if new["spec"] != old["spec"] || is_deleting(&new) != is_deleting(old) {
            new["metadata"]["generation"] = (generation(old) + 1).into();
        }
        self.save(key, new);
    }

    pub fn merge(&mut self, key: &Key, patch: Value) {
        self.update(key, |object| json_patch::merge(object, &patch));
    }

    pub fn annotate(&mut self, key: &Key, name: &str, value: Option<&str>) {
        self.merge(key, json!({"metadata": {"annotations": {name: value}}}));
    }

    pub fn delete(&mut self, key: &Key) {
        self.merge(key, json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}}));
    }

    /// Deletes an object as `--cascade=foreground` does.
    pub fn delete_dependents_first(&mut self, key: &Key) {
        if self.object(key).is_some_and(|object| !is_deleting(object)) {
            self.update(key, |object| set_finalizer(object, FOREGROUND, true));
            self.delete(key);
        }
    }

    /// One round of the garbage collector.
    pub fn collect_garbage(&mut self) {
        self.keys().cloned().collect::<Vec<_>>().iter().for_each(|key| self.collect(key));
    }

    /// The garbage collector's look at one object.
    fn collect(&mut self, key: &Key) {
        let Some(object) = self.objects.get(key) else { return };
        let in_foreground = |object: &Value| finalizers(object).contains(&FOREGROUND);
        let owner = |link: &Value| {
            self.objects.values().find(|owner| owner["metadata"]["uid"] == link["uid"])
        };
        let (solid, lost): (Vec<_>, Vec<_>) =
            owners(object).iter().partition(|it| owner(it).is_some_and(|it| !in_foreground(it)));
        let links = self.objects.values().flat_map(owners);
        let dependents: Vec<_> =
            links.filter(|it| it["uid"] == object["metadata"]["uid"]).collect();

        if in_foreground(object) {
            if !dependents.iter().any(|link| link["blockOwnerDeletion"] == true) {
                self.update(key, |object| set_finalizer(object, FOREGROUND, false));
            }
            return;
        }
        if lost.is_empty() || is_deleting(object) {
            return;
        }
        if !solid.is_empty() {
            // An object that has another owner is not deleted, but unlinked.
            self.merge(key, json!({"metadata": {"ownerReferences": solid}}));
        } else if !dependents.is_empty() && lost.iter().any(|link| owner(link).is_some()) {
            self.delete_dependents_first(key);
        } else {
            self.delete(key);
        }
    }

    fn save(&mut self, key: &Key, mut object: Value) {
        self.revision += 1;
        object["metadata"]["resourceVersion"] = self.revision.to_string().into();
        let old = self.objects.remove(key).unwrap_or_default();
        if is_deleting(&object) && finalizers(&object).is_empty() {
            self.store.remove(key);
            object = Value::Null;
        } else {
            self.store.put(Object::from_manifest(&object).unwrap());
            self.objects.insert(key.clone(), object.clone());
        }
        self.changes.push((key.clone(), old, object));
    }
}

impl View for Server {
    fn get(&self, key: &Key) -> Option<Arc<Object>> {
        self.store.get(key).cloned()
    }

    fn find<'a>(
        &'a self,
        kinds: &'a [Kind],
        term: Term,
    ) -> Box<dyn Iterator<Item = Arc<Object>> + 'a> {
        Box::new(self.store.find(kinds, term).cloned())
    }

    fn serves(&self, _kind: &Kind, _version: &str) -> bool {
        true
    }

    fn secret(&self, key: &Key) -> Option<Arc<SecretData>> {
        let decode = |value: &Value| BASE64_STANDARD.decode(value.as_str().unwrap()).unwrap();
        let data = self.objects.get(key)?["data"].as_object().into_iter().flatten();
        Some(Arc::new(data.map(|(name, value)| (name.clone(), decode(value))).collect()))
    }
}

pub fn annotation<'a>(object: &'a Value, name: &str) -> Option<&'a str> {
    object["metadata"]["annotations"][name].as_str()
}

pub fn generation(object: &Value) -> i64 {
    object["metadata"]["generation"].as_i64().unwrap_or_default()
}

pub fn is_deleting(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

pub fn owners(object: &Value) -> &[Value] {
    object["metadata"]["ownerReferences"].as_array().map_or(&[], Vec::as_slice)
}

pub fn finalizers(object: &Value) -> Vec<&str> {
    let held = object["metadata"]["finalizers"].as_array().into_iter().flatten();
    held.filter_map(Value::as_str).collect()
}

pub fn set_finalizer(object: &mut Value, finalizer: &str, held: bool) {
    let others = finalizers(object).into_iter().filter(|it| *it != finalizer);
    object["metadata"]["finalizers"] = others.chain(held.then_some(finalizer)).collect();
}

/// The condition of a type, or null.
pub fn condition<'a>(object: &'a Value, r#type: &str) -> &'a Value {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|it| it["type"] == r#type).unwrap_or(&Value::Null)
}
