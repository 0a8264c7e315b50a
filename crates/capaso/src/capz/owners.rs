//! The objects of CAPZ's API, as each of the two controllers needs to find them.

use capaso_plan::{Key, from_capz, keys};
use capaso_translate::capz::ZONES;
use capaso_translate::kinds;
use serde_json::{Map, Value, json};

use crate::management::Snapshot;
use crate::manifest::{annotation, items, text};
use crate::procedure::{mark, retain};

/// The field managers of CAPZ's own updates, in its releases.
const MANAGERS: [&str; 2] = ["cluster-api-provider-azure-manager", "manager"];

pub(super) fn all(snapshot: &Snapshot) -> impl Iterator<Item = (&Key, &Value)> {
    let ours = snapshot.iter().filter(|(key, _)| key.kind.group == capaso_api::GROUP);
    ours.map(|(key, it)| (key, &**it))
}

/// Whether a controller has taken an object up, and may have made something in Azure for it.
pub(super) fn has_resources(key: &Key, object: &Value) -> bool {
    let is_held = items(&object["metadata"]["finalizers"])
        .iter()
        .any(|it| text(it).ends_with("cluster.x-k8s.io"));
    is_held && ![kinds::IDENTITY, kinds::POOL_MACHINE].contains(&key.kind)
}

/// Tells capaso that the object was CAPZ's.
pub(super) fn announce(object: &mut Value) {
    if annotation(object, keys::FROM_CAPZ).is_some() {
        return;
    }
    mark(object, "annotations", keys::FROM_CAPZ, Some(from_capz::LOOKING));
    // The status is about to change its form, and public IPs and machines are in these zones.
    if object["kind"] == *kinds::AZURE_CLUSTER.name && object["status"]["ready"] == true {
        let zones = object["status"]["failureDomains"].as_object().into_iter().flat_map(Map::keys);
        let pins = json!({ZONES: zones.cloned().collect::<Vec<_>>().join(",")});
        mark(object, "annotations", keys::PINNED, Some(&pins.to_string()));
    }
    // While CAPZ shares a list's item, such as a subnet, its user cannot remove that by applying.
    let is_others =
        |it: &Value| !MANAGERS.contains(&text(&it["manager"])) || !it["subresource"].is_null();
    if items(&object["metadata"]["managedFields"]).iter().any(is_others) {
        retain(object, "managedFields", is_others);
    }
}

/// An AzureCluster's failure domains, and whether each takes control plane machines.
fn zones(cluster: &Value) -> Option<Vec<(String, bool)>> {
    let pins: Value = serde_json::from_str(annotation(cluster, keys::PINNED)?).ok()?;
    let zones = pins[ZONES].as_str()?.split_terminator(',').map(|zone| {
        let given = &cluster["spec"]["failureDomains"][zone];
        (zone.to_owned(), given.is_null() || given["controlPlane"] == true)
    });
    Some(zones.collect())
}

/// Cluster API's v1beta2 contract has failure domains as a list.
pub(super) fn status_for_capaso(cluster: &mut Value) {
    if cluster["status"]["failureDomains"].is_object() {
        let zones = zones(cluster).unwrap_or_default().into_iter();
        let list: Vec<Value> =
            zones.map(|(name, it)| json!({"name": name, "controlPlane": it})).collect();
        json_patch::merge(
            &mut cluster["status"],
            &json!({"failureDomains": Some(list).filter(|it| !it.is_empty())}),
        );
    }
}

/// CAPZ could not even list its clusters with one such list among them, and would leave capaso's
/// conditions standing for ever.
pub(super) fn status_for_capz(object: &mut Value) {
    if object["status"]["failureDomains"].is_array() {
        let zones = zones(object).unwrap_or_default().into_iter();
        object["status"]["failureDomains"] =
            zones.map(|(name, it)| (name, json!({"controlPlane": it}))).collect();
    }
    if let Some(Value::Array(conditions)) = object.pointer_mut("/status/conditions") {
        conditions.retain(|it| it["type"] == "Ready");
    }
}

/// Removes capaso's annotations.
pub(super) fn forget(object: &mut Value) {
    if let Some(Value::Object(annotations)) = object.pointer_mut("/metadata/annotations") {
        annotations.retain(|name, _| !name.starts_with(keys::PREFIX));
    }
}
