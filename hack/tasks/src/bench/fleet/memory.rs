//! An API server's store: versions, generations, finalizers and watches.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;
use std::sync::{Arc, Mutex};

use capaso_bed::Refusal;
use capaso_scenarios::text;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use serde_json::{Value, json};

use super::server::Event;
use super::{Requests, items, key, lock};

const BUILT_IN: [(&str, &str); 6] = [
    ("configmaps", "ConfigMap"),
    ("customresourcedefinitions", "CustomResourceDefinition"),
    ("events", "Event"),
    ("leases", "Lease"),
    ("namespaces", "Namespace"),
    ("secrets", "Secret"),
];

pub struct Memory {
    /// By plural.
    pub kinds: HashMap<String, String>,
    pub requests: Mutex<Requests>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    version: u64,
    collections: HashMap<String, Collection>,
}

#[derive(Default)]
struct Collection {
    /// By `namespace/name`.
    objects: BTreeMap<String, Arc<Value>>,
    watches: Vec<UnboundedSender<Event>>,
    /// No history is kept, so a watch cannot start before the last deletion.
    oldest_version: u64,
}

fn refusal(code: u16, message: impl ToString) -> Refusal {
    Refusal { code, message: message.to_string() }
}

fn version_of(object: &Value) -> u64 {
    text(&object["metadata"]["resourceVersion"]).parse().unwrap_or_default()
}

fn now() -> Value {
    format!("{:.0}", jiff::Timestamp::now()).into()
}

impl Memory {
    pub fn with(crds: Vec<Value>) -> Result<Self, Refusal> {
        let names = crds.iter().map(|crd| &crd["spec"]["names"]);
        let kinds = names.map(|it| (text(&it["plural"]), text(&it["kind"]))).chain(BUILT_IN);
        let kinds = kinds.map(|(plural, kind)| (plural.to_owned(), kind.to_owned())).collect();
        let memory = Self { kinds, requests: Mutex::default(), state: Mutex::default() };
        crds.into_iter().try_for_each(|crd| memory.create(crd).map(drop))?;
        Ok(memory)
    }

    pub fn requests(&self) -> Requests {
        *lock(&self.requests)
    }

    pub fn get(&self, kind: &str, namespace: &str, name: &str) -> Result<Arc<Value>, Refusal> {
        lock(&self.state).get(kind, namespace, name)
    }

    /// The store's version, and up to `limit` objects whose `namespace/name` follows `after`.
    pub fn list(
        &self,
        kind: &str,
        namespace: &str,
        after: &str,
        limit: usize,
    ) -> (u64, Vec<Arc<Value>>) {
        let mut state = lock(&self.state);
        let version = state.version;
        let rest =
            state.of(kind).objects.range::<str, _>((Bound::Excluded(after), Bound::Unbounded));
        let rest = rest.map(|(_, it)| it).filter(|it| [key(it).1, ""].contains(&namespace));
        (version, rest.take(limit).cloned().collect())
    }

    pub fn create(&self, mut object: Value) -> Result<Arc<Value>, Refusal> {
        let mut state = lock(&self.state);
        let (kind, namespace, name) = key(&object);
        if state.get(kind, namespace, name).is_ok() {
            return Err(refusal(409, "it exists"));
        }
        let metadata = &mut object["metadata"];
        metadata["uid"] = format!("00000000-0000-4000-8000-{:012}", state.version).into();
        (metadata["generation"], metadata["creationTimestamp"]) = (1.into(), now());
        Ok(state.store(object))
    }

    /// A merge patch, or a JSON patch if it is an array.
    pub fn patch(
        &self,
        kind: &str,
        namespace: &str,
        name: &str,
        patch: &Value,
    ) -> Result<Arc<Value>, Refusal> {
        let mut state = lock(&self.state);
        let old = state.get(kind, namespace, name)?;
        let mut new = Value::clone(&old);
        if patch.is_array() {
            let steps: json_patch::Patch =
                serde::Deserialize::deserialize(patch).map_err(|why| refusal(400, why))?;
            json_patch::patch(&mut new, &steps).map_err(|why| refusal(422, why))?;
        } else {
            json_patch::merge(&mut new, patch);
        }
        if version_of(&new) != version_of(&old) {
            return Err(refusal(409, "it has changed"));
        }
        if new["spec"] != old["spec"] {
            next_generation(&mut new);
        }
        Ok(if new == *old { old } else { state.store(new) })
    }

    pub fn delete(
        &self,
        kind: &str,
        namespace: &str,
        name: &str,
        version: Option<&str>,
    ) -> Result<Arc<Value>, Refusal> {
        let mut state = lock(&self.state);
        let old = state.get(kind, namespace, name)?;
        if version.is_some_and(|it| old["metadata"]["resourceVersion"] != it) {
            return Err(refusal(409, "it has changed"));
        }
        if !old["metadata"]["deletionTimestamp"].is_null() {
            return Ok(old);
        }
        let mut new = Value::clone(&old);
        new["metadata"]["deletionTimestamp"] = now();
        next_generation(&mut new);
        Ok(state.store(new))
    }

    /// The objects that have changed since a version, and then each change.
    pub fn watch(&self, kind: &str, since: u64) -> Result<UnboundedReceiver<Event>, Refusal> {
        let mut state = lock(&self.state);
        let collection = state.of(kind);
        if since > 0 && since < collection.oldest_version {
            return Err(refusal(410, "too old resource version"));
        }
        let (sender, events) = unbounded();
        let mut changed: Vec<_> =
            collection.objects.values().filter(|it| version_of(it) > since).collect();
        changed.sort_by_cached_key(|it| version_of(it));
        for object in changed {
            let _ = sender.unbounded_send(Event { object: object.clone(), is_gone: false });
        }
        collection.watches.push(sender);
        Ok(events)
    }

    pub fn expire_watches(&self) {
        let state = &mut *lock(&self.state);
        state.version += 1;
        for collection in state.collections.values_mut() {
            collection.watches.clear();
            collection.oldest_version = state.version;
        }
    }
}

fn next_generation(object: &mut Value) {
    let generation = &mut object["metadata"]["generation"];
    *generation = (generation.as_i64().unwrap_or_default() + 1).into();
}

impl State {
    fn of(&mut self, kind: &str) -> &mut Collection {
        self.collections.entry(kind.to_owned()).or_default()
    }

    fn get(&mut self, kind: &str, namespace: &str, name: &str) -> Result<Arc<Value>, Refusal> {
        let found = self.of(kind).objects.get(&format!("{namespace}/{name}")).cloned();
        found.ok_or_else(|| refusal(404, format!("{kind} {name} not found")))
    }

    /// An object that is being deleted goes with its last finalizer.
    fn store(&mut self, mut object: Value) -> Arc<Value> {
        self.version += 1;
        let version = self.version;
        object["metadata"]["resourceVersion"] = json!(version.to_string());
        let object = Arc::new(object);
        let ((kind, namespace, name), metadata) = (key(&object), &object["metadata"]);
        let is_gone =
            !metadata["deletionTimestamp"].is_null() && items(&metadata["finalizers"]).is_empty();
        let (collection, name) = (self.of(kind), format!("{namespace}/{name}"));
        if is_gone {
            collection.objects.remove(&name);
            collection.oldest_version = version;
        } else {
            collection.objects.insert(name, object.clone());
        }
        let event = Event { object: object.clone(), is_gone };
        collection.watches.retain(|watch| watch.unbounded_send(event.clone()).is_ok());
        object
    }
}
