//! What `kubectl apply` makes of a manifest and the live object.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};

use crate::cluster_api::TOPOLOGY_OWNED;
use crate::manifest::{annotation, items, text};

pub(super) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The live object with the manifest's fields, less those that were applied before and no longer
/// are. What controllers have written stays.
pub(super) fn merge(live: Option<&Value>, manifest: &Value) -> Value {
    let wanted = writable(manifest);
    let mut merged = live.cloned().unwrap_or_else(|| json!({}));
    for applied in live.into_iter().flat_map(applied_before) {
        remove_dropped(&mut merged, &writable(&applied), &wanted);
    }
    json_patch::merge(&mut merged, &wanted);
    // For the next manifest, as when `--old` is followed by the new ones.
    let mut record = wanted;
    json_patch::merge(&mut record, &json!({"metadata": {"annotations": {LAST_APPLIED: null}}}));
    json_patch::merge(
        &mut merged,
        &json!({"metadata": {"annotations": {LAST_APPLIED: record.to_string()}}}),
    );
    merged
}

/// The part of a manifest that a user can write.
fn writable(manifest: &Value) -> Value {
    let metadata = &manifest["metadata"];
    let mut kept = json!({"metadata": {}});
    for name in ["apiVersion", "kind", "spec", "data", "type"]
        .into_iter()
        .filter(|it| !manifest[it].is_null())
    {
        kept[name] = manifest[name].clone();
    }
    for name in ["namespace", "name", "labels", "annotations"]
        .into_iter()
        .filter(|it| !metadata[it].is_null())
    {
        kept["metadata"][name] = metadata[name].clone();
    }
    for (key, value) in manifest["stringData"].as_object().into_iter().flatten() {
        json_patch::merge(&mut kept, &json!({"data": {key: BASE64_STANDARD.encode(text(value))}}));
    }
    kept
}

/// What the user's tools applied last, each as an object with those fields.
fn applied_before(live: &Value) -> Vec<Value> {
    if let Some(last) = annotation(live, LAST_APPLIED).and_then(|it| serde_json::from_str(it).ok())
    {
        return vec![last];
    }
    let is_generated = !live["metadata"]["labels"][TOPOLOGY_OWNED].is_null();
    let is_users = |entry: &&Value| match text(&entry["manager"]) {
        _ if !entry["subresource"].is_null() => false,
        "capi-topology" => is_generated,
        manager => {
            manager == "helm" || (entry["operation"] == "Apply" && !manager.starts_with("capi-"))
        }
    };
    items(&live["metadata"]["managedFields"])
        .iter()
        .filter(is_users)
        .map(|entry| shape(&entry["fieldsV1"]))
        .collect()
}

/// An object with the fields of a field set. Lists are applied whole, so they count as one field.
fn shape(set: &Value) -> Value {
    let fields = set.as_object().into_iter().flatten();
    let fields: Map<_, _> = fields
        .filter_map(|(name, set)| Some((name.strip_prefix("f:")?.to_owned(), shape(set))))
        .collect();
    if fields.is_empty() { Value::Bool(true) } else { fields.into() }
}

fn remove_dropped(live: &mut Value, applied: &Value, wanted: &Value) {
    let (Some(live), Some(applied)) = (live.as_object_mut(), applied.as_object()) else { return };
    for (name, applied) in applied {
        let Some(field) = live.get_mut(name) else { continue };
        remove_dropped(field, applied, &wanted[name]);
        let is_emptied = field.as_object().is_none_or(Map::is_empty);
        if !applied.is_object() || (is_emptied && wanted[name].is_null()) {
            live.remove(name);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_goes_only_if_the_user_had_applied_it() {
        let spec = json!({"version": "1", "tags": {"a": "1", "b": "2"}, "scaling": {"max": 3}, "endpoint": "controller's"});
        let manifest =
            json!({"metadata": {"name": "n"}, "spec": {"version": "2", "tags": {"a": "1"}}});
        let expected = json!({"version": "2", "tags": {"a": "1"}, "endpoint": "controller's"});

        let last =
            json!({"spec": {"version": "1", "tags": {"a": "1", "b": "2"}, "scaling": {"max": 3}}});
        let client_side =
            json!({"metadata": {"annotations": {LAST_APPLIED: last.to_string()}}, "spec": spec});
        assert_eq!(merge(Some(&client_side), &manifest)["spec"], expected);

        let users = json!({"f:spec": {"f:version": {}, "f:tags": {"f:a": {}, "f:b": {}}, "f:scaling": {".": {}, "f:max": {}}}});
        let managed = json!([
            {"manager": "flux", "operation": "Apply", "fieldsV1": users},
            {"manager": "capaso", "operation": "Update", "fieldsV1": {"f:spec": {"f:endpoint": {}}}},
        ]);
        let server_side = json!({"metadata": {"managedFields": managed}, "spec": spec});
        assert_eq!(merge(Some(&server_side), &manifest)["spec"], expected);

        let created = json!({"spec": spec});
        assert_eq!(merge(Some(&created), &manifest)["spec"]["scaling"], spec["scaling"]);
    }
}
