//! A running cluster for tests to break.

use std::sync::LazyLock;

use capaso_plan::Key;
use jiff::Timestamp;
use serde_json::Value;

use super::Rehearsal;
use crate::management::Snapshot;
use crate::management::installed::Configuration;
use crate::{input, offline};

/// The cluster `hello` of `examples/aks.yaml`, at rest.
pub fn running() -> Snapshot {
    static OBJECTS: LazyLock<Vec<Value>> =
        LazyLock::new(|| provision().iter().map(|(_, it)| Value::clone(it)).collect());
    let mut snapshot = Snapshot::default();
    OBJECTS.iter().for_each(|object| snapshot.put(object.clone()).unwrap());
    snapshot
}

fn provision() -> Snapshot {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/aks.yaml");
    let mut rehearsal =
        Rehearsal::new(&Snapshot::default(), &Configuration::assumed(), Timestamp::UNIX_EPOCH);
    for document in input::read(&[path.into()]).unwrap() {
        rehearsal.apply(&offline::as_stored(&document.object)).unwrap();
    }
    rehearsal.run();
    rehearsal.after().clone()
}

/// The snapshot after the controller has had its say.
pub fn settled(snapshot: &Snapshot) -> Snapshot {
    let mut rehearsal = Rehearsal::new(snapshot, &Configuration::assumed(), Timestamp::UNIX_EPOCH);
    rehearsal.clusters.extend(crate::tree::clusters(snapshot));
    rehearsal.run();
    rehearsal.after().clone()
}

impl Snapshot {
    pub fn key(&self, kind: &str, name: &str) -> Key {
        let found = self.iter().find(|(key, _)| key.kind.name == kind && *key.name == *name);
        found.unwrap_or_else(|| panic!("there is no {kind} {name}")).0.clone()
    }

    /// Applies a merge patch, or a JSON patch if it is a list.
    pub fn edit(&mut self, kind: &str, name: &str, patch: Value) {
        let mut object = Value::clone(self.stored(&self.key(kind, name)).unwrap());
        match serde_json::from_value::<json_patch::Patch>(patch.clone()) {
            Ok(patch) => json_patch::patch(&mut object, &patch).unwrap(),
            Err(_) => json_patch::merge(&mut object, &patch),
        }
        self.put(object).unwrap();
    }

    pub fn lose(&mut self, kind: &str, name: &str) {
        self.remove(&self.key(kind, name));
    }
}
