//! What a manifest says of itself and of the objects around it.

use capaso_aso::kind::is_aso_group;
use capaso_aso::{ArmId, Outcome, Report};
use capaso_plan::{Key, Kind, keys};
use serde::Deserialize;
use serde_json::Value;

/// The fields of an ASO object's spec that are not sent to Azure.
pub const ONLY_FOR_ASO: [&str; 3] = ["azureName", "operatorSpec", "owner"];

/// A JSON string, or else the empty one.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A JSON list, or else the empty one.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn annotation<'a>(manifest: &'a Value, name: &str) -> Option<&'a str> {
    manifest["metadata"]["annotations"][name].as_str()
}

pub fn is_deleting(manifest: &Value) -> bool {
    !manifest["metadata"]["deletionTimestamp"].is_null()
}

/// The condition of a type, or null.
pub fn condition<'a>(manifest: &'a Value, r#type: &str) -> &'a Value {
    items(&manifest["status"]["conditions"])
        .iter()
        .find(|it| it["type"] == r#type)
        .unwrap_or(&Value::Null)
}

pub fn key_of(manifest: &Value) -> Key {
    let kind = Kind::parse(text(&manifest["apiVersion"]), text(&manifest["kind"]));
    kind.key(text(&manifest["metadata"]["namespace"]), text(&manifest["metadata"]["name"]))
}

/// `apiVersion` without the group.
pub fn version_of(manifest: &Value) -> &str {
    text(&manifest["apiVersion"]).rsplit('/').next().unwrap_or_default()
}

/// The version at which an ASO object was written. A storage version records it.
pub fn written_version(manifest: &Value) -> &str {
    manifest["spec"]["originalVersion"].as_str().unwrap_or(version_of(manifest))
}

pub fn is_aso(key: &Key) -> bool {
    is_aso_group(&key.kind.group)
}

/// The resource that an ASO object stands for, once capaso or ASO has told.
pub fn id_of(manifest: &Value) -> Option<ArmId> {
    let names = [keys::ARM_ID, capaso_aso::annotation::RESOURCE_ID];
    names.into_iter().find_map(|name| annotation(manifest, name)).map(ArmId::new)
}

/// What ASO has to say of an object's present spec.
pub fn outcome(manifest: &Value) -> Outcome {
    let generation = manifest["metadata"]["generation"].as_i64().unwrap_or_default();
    Report::deserialize(&manifest["status"]).unwrap_or_default().outcome(generation)
}

/// The Cluster that an object is or belongs to.
pub fn cluster_of(manifest: &Value) -> Option<Key> {
    let metadata = &manifest["metadata"];
    let name = match key_of(manifest).kind {
        kind if kind == Kind::CLUSTER => &metadata["name"],
        kind if kind.group == Kind::CLUSTER.group => &manifest["spec"]["clusterName"],
        _ => &metadata["labels"][keys::CLUSTER_NAME],
    };
    let named = name.as_str().map(|name| Kind::CLUSTER.key(text(&metadata["namespace"]), name));
    // A machine template has only the owner reference.
    named.or_else(|| owners_of(manifest).find(|owner| owner.kind == Kind::CLUSTER))
}

/// The control plane and infrastructure that a Cluster, MachinePool or Machine refers to.
pub fn references(manifest: &Value) -> Vec<Key> {
    crate::offline::links(manifest).into_iter().map(|link| link.object).collect()
}

/// Whether `manifest` names `owner` among its owners.
pub fn is_owned_by(manifest: &Value, owner: &Key) -> bool {
    owners_of(manifest).any(|it| it == *owner)
}

/// An object's owners, its controller first.
pub fn owners_of(manifest: &Value) -> impl Iterator<Item = Key> {
    let metadata = &manifest["metadata"];
    let mut owners: Vec<&Value> = items(&metadata["ownerReferences"]).iter().collect();
    owners.sort_by_key(|it| it["controller"] != true);
    owners.into_iter().map(|it| {
        Kind::parse(text(&it["apiVersion"]), text(&it["kind"]))
            .key(text(&metadata["namespace"]), text(&it["name"]))
    })
}

/// The object that an ASO object's `spec.owner` names, among those that have that name.
///
/// The field leaves out the owner's kind. ASO names a nested kind after its parent's plural, as in
/// `ManagedClustersAgentPool`; most others live in a resource group.
pub fn parent_among<'a>(
    manifest: &Value,
    namesakes: impl Iterator<Item = &'a Key>,
) -> Option<&'a Key> {
    let kind = match text(&manifest["kind"]) {
        "MaintenanceConfiguration" => "ManagedClustersMaintenanceConfiguration",
        kind => kind,
    };
    let given = manifest["spec"]["owner"]["kind"].as_str();
    let fitness = |key: &Key| match (&*key.kind.name, given) {
        (name, Some(given)) => (name == given).then_some(0),
        (name, None) if name != kind && kind.starts_with(name.trim_end_matches('y')) => {
            Some(name.len())
        }
        (name, None) => {
            (name == "ResourceGroup" && !kind.starts_with("ManagedClusters")).then_some(0)
        }
    };
    namesakes.filter(|key| is_aso(key) && fitness(key).is_some()).max_by_key(|key| fitness(key))
}
