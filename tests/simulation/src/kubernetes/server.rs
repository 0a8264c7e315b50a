//! An API server in memory: resource versions, generations, finalizers, and the admission that
//! bears on deletion.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_plan::{Action, Key, Kind, Object, SecretData, Store, Term, View, Write};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{PRE_PAUSE, annotation, finalizers, generation, is_aso, is_deleting, key_of, text};
use crate::aso;

/// Why a write was turned down.
#[derive(Debug, PartialEq)]
pub enum Denial {
    /// It was decided on something that has changed since.
    Conflict,
    /// Its namespace is being deleted.
    Terminating,
    /// No controller should ever ask for it.
    Invalid(&'static str),
}

/// What a watch delivers. Null stands for absence.
#[derive(Clone)]
pub struct Change {
    pub revision: u64,
    pub key: Key,
    pub old: Arc<Value>,
    pub new: Arc<Value>,
}

#[derive(Default)]
pub struct Server {
    objects: BTreeMap<Key, Arc<Value>>,
    store: Store,
    revision: u64,
    pub now: Timestamp,
    /// The changes that nobody has taken yet.
    pub changes: Vec<Change>,
}

impl Server {
    /// An empty server that has no UID in common with `other`.
    pub fn after(other: &Self) -> Self {
        Self { revision: other.revision + 1_000_000, now: other.now, ..Self::default() }
    }

    pub fn object(&self, key: &Key) -> Option<&Value> {
        self.objects.get(key).map(Arc::as_ref)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Key, &Arc<Value>)> {
        self.objects.iter()
    }

    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.objects.keys()
    }

    /// Grows with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Carries out a write of capaso's.
    pub fn apply(&mut self, write: &Write) -> Result<(), Denial> {
        let key = &write.key;
        let patched = match (&write.action, self.object(key).cloned()) {
            (Action::Create(manifest), None) => return self.admit(manifest.clone()),
            (
                Action::CreateSshKey { secret, key } | Action::CreatePassword { secret, key },
                None,
            ) => {
                let mut secret = secret.clone();
                secret["data"][*key] = BASE64_STANDARD.encode("random").into();
                return self.admit(secret);
            }
            (Action::Delete { uid, resource_version }, Some(live)) => {
                let meta = &live["metadata"];
                if meta["uid"] != *uid || meta["resourceVersion"] != *resource_version {
                    return Err(Denial::Conflict);
                }
                self.delete(key);
                return Ok(());
            }
            (Action::Merge(patch), Some(mut live)) => {
                json_patch::merge(&mut live, patch);
                live
            }
            (Action::ReplaceSpec { patch, .. } | Action::Status(patch), Some(mut live)) => {
                let patch: json_patch::Patch =
                    serde_json::from_value(patch.clone()).expect("it is a JSON patch");
                json_patch::patch(&mut live, &patch).map_err(|_| Denial::Conflict)?;
                if let Action::ReplaceSpec { version, .. } = &write.action {
                    convert(key, &mut live, version);
                }
                live
            }
            _ => return Err(Denial::Conflict),
        };
        let live = &self.objects[key];
        if patched["metadata"]["resourceVersion"] != live["metadata"]["resourceVersion"] {
            return Err(Denial::Conflict);
        }
        let moves = ["owner", "azureName"].iter().any(|it| patched["spec"][it] != live["spec"][it]);
        if moves && annotation(live, aso::RESOURCE_ID).is_some() {
            return Err(Denial::Invalid("ASO lets nobody change spec.owner or spec.azureName"));
        }
        self.update(key, |object| *object = patched);
        Ok(())
    }

    /// Creates an object, unless its namespace is being deleted.
    pub fn admit(&mut self, mut manifest: Value) -> Result<(), Denial> {
        let key = key_of(&manifest);
        if self.object(&Kind::NAMESPACE.key("", &key.namespace)).is_some_and(is_deleting) {
            return Err(Denial::Terminating);
        }
        let version =
            text(&manifest["apiVersion"]).rsplit('/').next().unwrap_or_default().to_owned();
        convert(&key, &mut manifest, &version);
        self.create(manifest);
        Ok(())
    }

    pub fn create(&mut self, mut object: Value) {
        let metadata = &mut object["metadata"];
        metadata["uid"] = format!("uid-{}", self.revision).into();
        metadata["generation"] = 1.into();
        metadata["creationTimestamp"] = self.now.to_string().into();
        self.save(&key_of(&object), object);
    }

    /// Stores an object exactly as another server had it.
    pub fn restore(&mut self, object: Value) {
        self.store.put(parsed(&object));
        self.objects.insert(key_of(&object), Arc::new(object));
    }

    /// Edits an object, if it is there.
    pub fn update(&mut self, key: &Key, edit: impl FnOnce(&mut Value)) {
        let Some(old) = self.object(key) else { return };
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
        if self.object(key).is_some_and(|it| !is_deleting(it)) {
            self.merge(key, json!({"metadata": {"deletionTimestamp": self.now}}));
        }
    }

    /// Whether the shipped policy lets others than capaso delete an object.
    pub fn is_deletable(&self, key: &Key) -> bool {
        self.object(key).is_some_and(|object| {
            let has = |name: &str| annotation(object, name).is_some();
            !has("capaso/frozen") || aso::policy(object) != "skip" || has(PRE_PAUSE)
        })
    }

    fn save(&mut self, key: &Key, mut object: Value) {
        self.revision += 1;
        object["metadata"]["resourceVersion"] = self.revision.to_string().into();
        let old = self.objects.remove(key).unwrap_or_default();
        let new = if is_deleting(&object) && finalizers(&object).is_empty() {
            self.store.remove(key);
            Arc::default()
        } else {
            self.restore(object);
            self.objects[key].clone()
        };
        self.changes.push(Change { revision: self.revision, key: key.clone(), old, new });
    }
}

fn parsed(object: &Value) -> Object {
    Object::from_manifest(object).expect("the metadata is well formed")
}

/// What ASO's webhooks add to an object that is written at `version`.
fn convert(key: &Key, object: &mut Value, version: &str) {
    if is_aso(key) {
        let name = object["spec"]["azureName"].as_str().unwrap_or(&key.name);
        let patch = json!({"spec": {"originalVersion": version, "azureName": name}});
        json_patch::merge(object, &patch);
    }
}

/// A view that is never behind, and reaches no workload cluster.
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
        let decode = |value: &Value| BASE64_STANDARD.decode(text(value)).unwrap_or_default();
        let data = self.objects.get(key)?["data"].as_object().into_iter().flatten();
        Some(Arc::new(data.map(|(name, value)| (name.clone(), decode(value))).collect()))
    }
}
