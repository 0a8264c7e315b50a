//! What an API server and Cluster API do to manifests before capaso sees them.

use std::collections::BTreeMap;

use capaso_api::capi::Reference;
use capaso_plan::{Key, Kind, Provider, keys};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::input::Document;

/// The key under which an object would be stored.
pub fn key(object: &Value) -> Key {
    let text = |value: &'_ Value| value.as_str().unwrap_or_default().to_owned();
    let kind = Kind::parse(&text(&object["apiVersion"]), &text(&object["kind"]));
    let namespace = match text(&object["metadata"]["namespace"]) {
        _ if kind == Kind::NAMESPACE => String::new(),
        given if given.is_empty() => "default".to_owned(),
        given => given,
    };
    kind.key(&namespace, &text(&object["metadata"]["name"]))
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

fn without_nulls(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        Value::Object(fields) => {
            let set = fields.into_iter().filter(|(_, field)| !field.is_null());
            set.map(|(name, field)| (name, without_nulls(field))).collect()
        }
        other => other,
    }
}

/// The objects that translations read, with the owners, labels and finalizers that they would get.
/// Of two with the same key the later counts, as with `kubectl apply`.
pub(super) fn link<'a>(
    documents: &'a [Document],
    providers: &[Box<dyn Provider>],
) -> BTreeMap<Key, (&'a Document, Value)> {
    let read = documents.iter().map(|it| (key(&it.object), it)).filter(|(key, _)| {
        key.kind.group.ends_with("cluster.x-k8s.io")
            || [Kind::SECRET, Kind::NAMESPACE].contains(&key.kind)
    });
    let mut objects: BTreeMap<_, _> =
        read.map(|(key, it)| (key, (it, as_stored(&it.object)))).collect();

    let mut links = Vec::new();
    for (key, (_, object)) in &mut objects {
        let spec = object["spec"].clone();
        let (cluster, references) = match &key.kind {
            kind if *kind == Kind::CLUSTER => {
                (json!(key.name), vec![&spec["controlPlaneRef"], &spec["infrastructureRef"]])
            }
            kind if *kind == Kind::MACHINE_POOL => {
                (spec["clusterName"].clone(), vec![&spec["template"]["spec"]["infrastructureRef"]])
            }
            _ => continue,
        };
        label(object, keys::CLUSTER_NAME, &cluster);
        for reference in references.into_iter().flat_map(Reference::deserialize) {
            let kind = Kind::parse(&format!("{}/", reference.api_group), &reference.kind);
            let owner = json!({"apiVersion": object["apiVersion"], "kind": key.kind.name, "name": key.name});
            links.push((kind.key(&key.namespace, &reference.name), owner, cluster.clone()));
        }
    }
    for (key, owner, cluster) in links {
        let Some((_, object)) = objects.get_mut(&key) else { continue };
        let provider = providers.iter().find(|provider| provider.kind() == key.kind);
        label(object, keys::CLUSTER_NAME, &cluster);
        object["metadata"]["ownerReferences"] = json!([owner]);
        object["metadata"]["finalizers"] =
            provider.and_then(|it| it.finalizer()).into_iter().collect();
    }
    objects
}

fn label(object: &mut Value, key: &str, value: &Value) {
    let labels = &mut object["metadata"]["labels"];
    if value.is_string() && (labels.is_object() || labels.is_null()) {
        labels[key] = value.clone();
    }
}
