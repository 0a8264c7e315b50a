//! What an API server and Cluster API do to manifests before capaso sees them.

use capaso_api::capi::Reference;
use capaso_plan::{Key, Kind, keys};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::cluster_api;
use crate::input;
use crate::manifest::key_of;

/// The key under which an object would be stored.
pub fn key(object: &Value) -> Key {
    let given = key_of(object);
    let namespace = match &*given.namespace {
        _ if given.kind == Kind::NAMESPACE => "",
        "" => "default",
        named => named,
    };
    given.kind.key(namespace, &given.name)
}

/// Puts an object that names no namespace into one, as `kubectl -n` does.
pub fn place(object: &mut Value, namespace: &str) {
    if object["metadata"]["namespace"].as_str().is_none_or(str::is_empty) {
        set(object, &["metadata", "namespace"], namespace.into());
    }
}

/// The object as it would be stored anew: in a namespace, without nulls, and without a past.
pub fn as_stored(object: &Value) -> Value {
    let key = key(object);
    let mut stored = json!({});
    let metadata = &object["metadata"];
    let kept = ["apiVersion", "kind", "spec", "data", "stringData"];
    kept.into_iter().for_each(|name| stored[name] = object[name].clone());
    stored["metadata"] = json!({
        "namespace": key.namespace,
        "name": key.name,
        "labels": metadata["labels"],
        "annotations": metadata["annotations"],
    });
    if key.kind == Kind::NAMESPACE {
        label(&mut stored, "kubernetes.io/metadata.name", &json!(key.name));
    }
    without_nulls(stored)
}

pub(super) fn without_nulls(mut value: Value) -> Value {
    input::normalize(&mut value);
    value
}

/// The key of what a reference leads to, in the form of either version of Cluster API.
pub(super) fn referred(reference: &Value, namespace: &str) -> Option<Key> {
    let Reference { api_group, kind, name } = Reference::deserialize(reference).ok()?;
    Some(Kind::parse(&format!("{api_group}/"), &kind).key(namespace, &name))
        .filter(|_| !name.is_empty())
}

/// An object that Cluster API gives an owner and a cluster's label.
pub struct Link {
    pub object: Key,
    pub owner: Key,
    pub cluster: String,
}

impl Link {
    pub fn apply(&self, object: &mut Value) {
        label(object, keys::CLUSTER_NAME, &json!(self.cluster));
        let Key { kind, name, .. } = &self.owner;
        let owner =
            json!({"apiVersion": cluster_api::API_VERSION, "kind": kind.name, "name": name});
        object["metadata"]["ownerReferences"] = json!([owner]);
    }
}

/// The name of the cluster that one of Cluster API's own objects belongs to.
pub(super) fn cluster_of(object: &Value) -> Option<&str> {
    let name = match object["kind"].as_str()? {
        "Cluster" => &object["metadata"]["name"],
        _ => &object["spec"]["clusterName"],
    };
    name.as_str()
}

/// The objects that a Cluster, MachinePool or Machine comes to own.
pub fn links(object: &Value) -> Vec<Link> {
    let (owner, spec) = (key(object), &object["spec"]);
    let references = match &owner.kind {
        kind if *kind == Kind::CLUSTER => {
            vec![&spec["controlPlaneRef"], &spec["infrastructureRef"]]
        }
        kind if *kind == Kind::MACHINE_POOL => vec![&spec["template"]["spec"]["infrastructureRef"]],
        kind if *kind == Kind::MACHINE => vec![&spec["infrastructureRef"]],
        _ => Vec::new(),
    };
    let cluster = cluster_of(object).unwrap_or_default();
    let objects = references.into_iter().filter_map(|it| referred(it, &owner.namespace));
    objects
        .map(|object| Link { object, owner: owner.clone(), cluster: cluster.to_owned() })
        .collect()
}

pub(super) fn label(object: &mut Value, key: &str, value: &Value) {
    if value.is_string() {
        set(object, &["metadata", "labels", key], value.clone());
    }
}

/// Sets a field, unless something on the way to it is there and is not a map.
pub(super) fn set(object: &mut Value, path: &[&str], value: Value) {
    let field = path
        .iter()
        .try_fold(object, |at, name| (at.is_object() || at.is_null()).then(|| &mut at[name]));
    if let Some(field) = field {
        *field = value;
    }
}

/// The labels and annotations of several `metadata`, of which the later ones count.
pub(super) fn merged(layers: &[&Value]) -> Value {
    let pairs = |field: &str| {
        let layers = layers.iter().filter_map(|layer| layer[field].as_object());
        Value::Object(layers.flat_map(Clone::clone).collect())
    };
    json!({"labels": pairs("labels"), "annotations": pairs("annotations")})
}

/// The object that a template stands for, with further labels and annotations.
pub(super) fn clone_of(template: &Value, namespace: &str, name: &str, metadata: &Value) -> Value {
    let (from, inner) = (key(template), &template["spec"]["template"]);
    let origin = json!({"annotations": {
        cluster_api::CLONED_FROM_NAME: from.name,
        cluster_api::CLONED_FROM_KIND: format!("{}.{}", from.kind.name, from.kind.group),
    }});
    let mut metadata = merged(&[&inner["metadata"], metadata, &origin]);
    (metadata["namespace"], metadata["name"]) = (namespace.into(), name.into());
    json!({
        "apiVersion": template["apiVersion"],
        "kind": from.kind.name.strip_suffix("Template").unwrap_or(&from.kind.name),
        "metadata": metadata,
        "spec": inner["spec"].as_object().cloned().unwrap_or_default(),
    })
}

/// A reference to an object, as Cluster API v1beta2 writes it.
pub(super) fn reference_to(object: &Value) -> Value {
    let Key { kind, name, .. } = key(object);
    json!({"apiGroup": kind.group, "kind": kind.name, "name": name})
}
