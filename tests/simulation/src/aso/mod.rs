//! ASO's generic reconciler, as far as a client can tell, in front of the simulated Azure.
//!
//! The names are spelt out here, not taken from `capaso_aso`, so that a slip there shows.

pub mod arm;
mod attempt;
pub mod kinds;

use std::collections::{BTreeMap, BTreeSet};

use capaso_plan::Key;
use serde_json::{Value, json};
use simulated_azure::{Azure, Method, Response};

use self::attempt::Attempt;
use crate::kubernetes::{Change, Server, annotation, condition, generation, is_aso};

pub const POLICY: &str = "serviceoperator.azure.com/reconcile-policy";
pub const RESOURCE_ID: &str = "serviceoperator.azure.com/resource-id";
pub const CREDENTIAL: &str = "serviceoperator.azure.com/credential-from";

pub fn policy(object: &Value) -> &str {
    annotation(object, POLICY).unwrap_or("manage")
}

/// Queues an object after a change that triggers a reconcile. Most changes do not.
pub fn watch(queue: &mut BTreeSet<Key>, Change { key, old, new, .. }: &Change) {
    if new.is_null() {
        queue.remove(key);
    } else if is_aso(key)
        && (generation(old) != generation(new)
            || (policy(old) == "skip") != (policy(new) == "skip")
            || annotation(old, CREDENTIAL) != annotation(new, CREDENTIAL))
    {
        queue.insert(key.clone());
    }
}

/// Within one generation, progress does not replace a verdict: `Ready` stays true during a PUT.
pub fn report(object: &mut Value, status: &str, severity: &str, reason: &str, message: &str) {
    let (old, generation) = (condition(object, "Ready"), generation(object));
    if severity == "Info" && old["observedGeneration"] == generation {
        return;
    }
    object["status"]["conditions"] = json!([{"type": "Ready", "status": status,
        "severity": severity, "reason": reason, "message": message, "observedGeneration": generation}]);
}

/// A PUT or a DELETE.
pub struct Call {
    pub method: Method,
    pub id: String,
    /// The cluster whose object it was for.
    pub cluster: String,
    pub is_accepted: bool,
    /// The resources that an accepted DELETE takes.
    pub doomed: Vec<String>,
}

#[derive(Default)]
pub struct Aso {
    /// The objects that it reconciles without waiting for its hourly resync.
    pub queue: BTreeSet<Key>,
    /// The calls that nobody has checked yet.
    pub calls: Vec<Call>,
    /// The answers that began the running operations, by ARM ID.
    operations: BTreeMap<String, Response>,
}

impl Aso {
    /// An ASO in another management cluster. A moved object carries its operation along.
    pub fn successor(&self) -> Self {
        Self { operations: self.operations.clone(), ..Self::default() }
    }

    pub fn reconcile(&mut self, key: &Key, server: &mut Server, azure: &Azure) {
        self.queue.remove(key);
        let Some(object) = server.object(key).cloned() else { return };
        if (Attempt { key, object, server, azure, aso: self }).run() {
            self.queue.insert(key.clone());
        }
    }
}
