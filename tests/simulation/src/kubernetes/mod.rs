//! The management cluster, apart from capaso and ASO.

pub(crate) mod cluster_api;
mod garbage;
mod server;

use capaso_plan::{Key, Kind};
use serde_json::{Value, json};

pub use self::server::{Change, Denial, Server};

pub(crate) const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io";
pub(crate) const CLUSTER_NAME: &str = "cluster.x-k8s.io/cluster-name";
pub(crate) const BLOCK_MOVE: &str = "clusterctl.cluster.x-k8s.io/block-move";
pub(crate) const DELETE_FOR_MOVE: &str = "clusterctl.cluster.x-k8s.io/delete-for-move";
/// On an ASO object that is paused.
pub(crate) const PRE_PAUSE: &str =
    "sigs.k8s.io/cluster-api-provider-azure-pre-pause-reconcile-policy";

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn key_of(object: &Value) -> Key {
    let metadata = &object["metadata"];
    Kind::parse(text(&object["apiVersion"]), text(&object["kind"]))
        .key(text(&metadata["namespace"]), text(&metadata["name"]))
}

pub fn is_aso(key: &Key) -> bool {
    key.kind.group.ends_with(".azure.com")
}

/// Whether capaso reports on an object.
pub fn is_owner(key: &Key) -> bool {
    key.kind.group == INFRASTRUCTURE
        && !["AzureClusterIdentity", "AzureMachineTemplate"].contains(&&*key.kind.name)
}

pub fn annotation<'a>(object: &'a Value, name: &str) -> Option<&'a str> {
    object["metadata"]["annotations"][name].as_str()
}

pub fn generation(object: &Value) -> i64 {
    object["metadata"]["generation"].as_i64().unwrap_or_default()
}

pub fn is_deleting(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

pub fn owners(object: &Value) -> &[Value] {
    items(&object["metadata"]["ownerReferences"])
}

/// An owner reference to `owner`.
pub fn link_to(owner: &Value) -> Value {
    let metadata = &owner["metadata"];
    json!({"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": metadata["name"], "uid": metadata["uid"]})
}

pub fn finalizers(object: &Value) -> Vec<&str> {
    items(&object["metadata"]["finalizers"]).iter().map(text).collect()
}

pub fn set_finalizer(object: &mut Value, finalizer: &str, held: bool) {
    let others = finalizers(object).into_iter().filter(|it| *it != finalizer);
    object["metadata"]["finalizers"] = others.chain(held.then_some(finalizer)).collect();
}

/// The condition of a type, or null.
pub fn condition<'a>(object: &'a Value, r#type: &str) -> &'a Value {
    let mut conditions = items(&object["status"]["conditions"]).iter();
    conditions.find(|it| it["type"] == r#type).unwrap_or(&Value::Null)
}
