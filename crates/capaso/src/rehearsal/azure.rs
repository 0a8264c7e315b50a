//! What is known to be in Azure, and what a resource reports once it has been sent a spec.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use capaso_aso::{ArmId, NAMESPACE_CREDENTIAL, annotation as names};
use capaso_plan::{Key, Kind, View, digest};
use serde_json::{Map, Value, json};

use super::UNKNOWN;
use crate::management::Snapshot;
use crate::manifest::{ONLY_FOR_ASO, annotation, id_of, items, parent_among, text};

/// Everything is by lower-case ARM ID.
#[derive(Default)]
pub struct Azure {
    /// Each resource that a live object tells of, with that object if the resource exists.
    found: BTreeMap<String, Option<Arc<Value>>>,
    /// The statuses of the resources that have been written since.
    written: BTreeMap<String, Value>,
    deleted: BTreeSet<String>,
    /// The part of an ID between a resource's parent and its name, for each kind that was seen.
    paths: BTreeMap<Kind, String>,
}

impl Azure {
    pub(super) fn learn(&mut self, key: &Key, id: &ArmId, existing: Option<Arc<Value>>) {
        let known = self.found.entry(id.folded().to_owned()).or_default();
        *known = known.take().or(existing);
        self.learn_path(key, id);
    }

    fn learn_path(&mut self, key: &Key, id: &ArmId) {
        let path = id
            .parent()
            .and_then(|parent| id.as_str().strip_prefix(parent.as_str())?.strip_suffix(id.name()));
        if let Some(path) = path.filter(|_| !self.paths.contains_key(&key.kind)) {
            self.paths.insert(key.kind.clone(), path.to_owned());
        }
    }

    /// The status that a resource had at the start.
    pub fn at_first(&self, id: &ArmId) -> Option<&Value> {
        Some(&self.found.get(id.folded())?.as_ref()?["status"])
    }

    pub fn get(&self, id: &ArmId) -> Option<&Value> {
        self.written
            .get(id.folded())
            .or_else(|| self.at_first(id).filter(|_| self.deleted_with(id).is_none()))
    }

    pub(super) fn is_unheard_of(&self, id: &ArmId) -> bool {
        !self.found.contains_key(id.folded()) && !self.written.contains_key(id.folded())
    }

    /// The resource whose deletion took this one: itself, or one that it lives in.
    pub fn deleted_with(&self, id: &ArmId) -> Option<ArmId> {
        if self.deleted.is_empty() {
            return None;
        }
        id.lineage().find(|it| self.deleted.contains(it.folded()))
    }

    pub(super) fn delete(&mut self, id: &ArmId) {
        if self.deleted_with(id).is_none() {
            self.deleted.insert(id.folded().to_owned());
        }
        let inside = format!("{}/", id.folded());
        self.written.retain(|other, _| other != id.folded() && !other.starts_with(&inside));
    }

    pub(super) fn put(&mut self, key: &Key, id: &ArmId, spec: &Value) {
        let mut status = json!({});
        absorb(&mut status, &generated(key, id, spec));
        absorb(&mut status, self.get(id).unwrap_or(&Value::Null));
        let observed = as_observed(spec);
        absorb(&mut status, &observed);
        for replaced in ["tags", "nodeLabels"].into_iter().filter(|it| !observed[it].is_null()) {
            status[replaced] = observed[replaced].clone();
        }
        let facts = json!({
            "id": id.as_str(),
            "name": id.name(),
            "provisioningState": "Succeeded",
            "currentKubernetesVersion": spec["kubernetesVersion"],
            "currentOrchestratorVersion": spec["orchestratorVersion"],
        });
        absorb(&mut status, &facts);
        self.written.insert(id.folded().to_owned(), status);
        self.learn_path(key, id);
    }

    /// The object that `spec.owner.name` names.
    pub(super) fn parent(objects: &Snapshot, key: &Key, object: &Value) -> Option<Arc<Value>> {
        let name = object["spec"]["owner"]["name"].as_str()?;
        let namesakes: Vec<Key> =
            objects.kinds().map(|kind| kind.key(&key.namespace, name)).collect();
        let parent =
            parent_among(object, namesakes.iter().filter(|it| objects.stored(it).is_some()))?;
        objects.stored(parent).cloned()
    }

    /// The ID of a resource that a user declared, once its parent has one.
    pub(super) fn new_id(
        &self,
        objects: &Snapshot,
        key: &Key,
        object: &Value,
        parent: Option<&Value>,
    ) -> Option<ArmId> {
        let (spec, owner) = (&object["spec"], &object["spec"]["owner"]);
        let name = spec["azureName"].as_str().unwrap_or(&key.name);
        let parent = match owner["armId"].as_str() {
            Some(id) => ArmId::new(id),
            None if owner.is_null() => {
                let credential =
                    annotation(object, names::CREDENTIAL).unwrap_or(NAMESPACE_CREDENTIAL);
                let credential = objects.secret(&Kind::SECRET.key(&key.namespace, credential));
                let subscription = credential.and_then(|it| {
                    String::from_utf8(it.get("AZURE_SUBSCRIPTION_ID")?.clone()).ok()
                });
                return Some(ArmId::group(subscription.as_deref().unwrap_or(UNKNOWN).trim(), name));
            }
            None => id_of(parent?)?,
        };
        let path = match (&*key.kind.name, self.paths.get(&key.kind)) {
            (_, Some(path)) => path.clone(),
            ("ManagedCluster", _) => {
                "/providers/Microsoft.ContainerService/managedClusters/".to_owned()
            }
            ("ManagedClustersAgentPool", _) => "/agentPools/".to_owned(),
            (kind, None) => format!("/providers/{UNKNOWN}/{kind}/"),
        };
        Some(ArmId::new(format!("{parent}{path}{name}")))
    }
}

/// What Azure adds to a new resource, and translations wait for.
fn generated(key: &Key, id: &ArmId, spec: &Value) -> Value {
    // Distinct, since names are derived from it.
    let principal = format!("{UNKNOWN} {}", digest(&[id.folded()]));
    let identity = (!spec["identity"].is_null()).then(|| json!({"principalId": principal}));
    let addresses = |list: &str| {
        let address = |it: &Value| json!({"name": it["name"], "privateIPAddress": UNKNOWN});
        items(&spec[list]).iter().map(address).collect::<Vec<_>>()
    };
    match &*key.kind.name {
        "ManagedCluster" => json!({
            "fqdn": UNKNOWN,
            "privateFQDN": UNKNOWN,
            "nodeResourceGroup": UNKNOWN,
            "currentKubernetesVersion": UNKNOWN,
            "identity": identity,
        }),
        "PublicIPAddress" => json!({"ipAddress": UNKNOWN, "dnsSettings": {"fqdn": UNKNOWN}}),
        "NetworkInterface" => json!({"ipConfigurations": addresses("ipConfigurations")}),
        _ => json!({"identity": identity}),
    }
}

/// A spec in the words of a status, which has plain IDs in place of references.
pub fn as_observed(spec: &Value) -> Value {
    match spec {
        Value::Object(fields) => {
            let of_azures =
                fields.iter().filter(|(name, _)| !ONLY_FOR_ASO.contains(&name.as_str()));
            let observed = of_azures.map(|(name, field)| {
                match (name.as_str(), name.strip_suffix("Reference")) {
                    ("reference", _) => ("id".to_owned(), field["armId"].clone()),
                    (_, Some(stem)) if field["armId"].is_string() => {
                        (format!("{stem}ID"), field["armId"].clone())
                    }
                    ("userAssignedIdentities", _) => {
                        let identity = |it: &Value| {
                            (
                                text(&it["reference"]["armId"]).to_owned(),
                                json!({"clientId": UNKNOWN}),
                            )
                        };
                        (name.clone(), items(field).iter().map(identity).collect())
                    }
                    ("tags" | "nodeLabels", _) => (name.clone(), field.clone()),
                    _ => (name.clone(), as_observed(field)),
                }
            });
            observed.collect()
        }
        Value::Array(list) => list.iter().map(as_observed).collect(),
        other => other.clone(),
    }
}

/// Lays `new` over `status`. What Azure added to a block, or to a named item of a list, stays.
fn absorb(status: &mut Value, new: &Value) {
    match (&mut *status, new) {
        (_, Value::Null) => {}
        (Value::Object(fields), Value::Object(new)) => {
            for (name, new) in new.iter().filter(|(_, it)| !it.is_null()) {
                absorb(fields.entry(name).or_insert(Value::Null), new);
            }
        }
        (_, Value::Object(_)) => {
            *status = Map::new().into();
            absorb(status, new);
        }
        (Value::Array(old), Value::Array(new)) => {
            let item = |new: &Value| {
                let namesake =
                    old.iter().find(|it| it["name"].is_string() && it["name"] == new["name"]);
                let mut item = namesake.cloned().unwrap_or_default();
                absorb(&mut item, new);
                item
            };
            *status = new.iter().map(item).collect();
        }
        (Value::String(_), Value::String(new)) if new.contains(UNKNOWN) => {}
        _ => *status = new.clone(),
    }
}
