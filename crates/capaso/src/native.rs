//! Manifests of the ASO-native API, as `adopt` and `convert` write them for Git.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_aso::kind::AsoKind;
use capaso_plan::{Key, Kind, keys};
use serde_json::{Value, json};

use crate::cluster_api;
use crate::manifest::text;
use crate::rehearsal::UNKNOWN;

/// The keys of a credential Secret that may be in Git.
const PUBLIC_KEYS: [&str; 5] = [
    "AUTH_MODE",
    "AZURE_CLIENT_ID",
    "AZURE_SUBSCRIPTION_ID",
    "AZURE_TENANT_ID",
    "AZURE_USER_ASSIGNED_IDENTITY_CREDENTIALS",
];

/// An object of capaso's or of Cluster API's.
pub fn object(key: &Key, spec: Value) -> Value {
    let version = if key.kind.group == capaso_api::GROUP {
        capaso_api::API_VERSION
    } else {
        cluster_api::API_VERSION
    };
    let metadata = json!({"namespace": key.namespace, "name": key.name});
    json!({"apiVersion": version, "kind": key.kind.name, "metadata": metadata, "spec": spec})
}

/// An item of `spec.resources`.
pub fn resource(kind: AsoKind, name: &str, credential: &str, spec: Value) -> Value {
    let annotations = json!({capaso_aso::annotation::CREDENTIAL: credential});
    json!({
        "apiVersion": format!("{}/{}", kind.group, kind.version),
        "kind": kind.name,
        "metadata": {"name": name, "annotations": annotations},
        "spec": spec,
    })
}

/// A credential Secret that nothing owns, and that moves with its cluster.
pub fn credential(key: &Key, data: &Value) -> Value {
    let metadata =
        json!({"namespace": key.namespace, "name": key.name, "labels": {keys::MOVE: "true"}});
    json!({"apiVersion": "v1", "kind": Kind::SECRET.name, "metadata": metadata, "data": data})
}

/// The same in plain text, unless it holds a secret or something that is not known.
pub fn public_credential(key: &Key, data: &Value) -> Option<Value> {
    let plain = data.as_object()?.iter().map(|(name, encoded)| {
        let value = String::from_utf8(BASE64_STANDARD.decode(text(encoded)).ok()?).ok()?;
        (PUBLIC_KEYS.contains(&name.as_str()) && value != UNKNOWN).then_some((name, value))
    });
    let mut secret = credential(key, &Value::Null);
    json_patch::merge(
        &mut secret,
        &json!({"data": null, "stringData": plain.collect::<Option<Value>>()?}),
    );
    Some(secret)
}

/// A file of manifests.
pub fn file<'a>(objects: impl IntoIterator<Item = &'a Value>) -> Result<String> {
    let documents: Result<Vec<String>> = objects.into_iter().map(crate::output::yaml).collect();
    Ok(documents?.join("---\n"))
}
