//! The API server's verdict on an object, reached offline from the CRDs and policies that we ship.

/// Pairs each name with the text of its JSON file in a folder beside this file.
macro_rules! embed {
    ($folder:literal: $($name:literal,)*) => {
        &[$(($name, include_str!(concat!($folder, "/", $name, ".json")))),*]
    };
}

mod aso;
mod metadata;
mod rules;
mod schema;
mod spelling;

use std::{fmt, sync::OnceLock};

use serde_json::Value;

pub use self::aso::check_aso;
pub(crate) use self::aso::{crd_name as aso_crd_name, spec_schema as aso_spec_schema};
pub(crate) use self::spelling::nearest;

/// The CRDs without their prose and status, as `cargo xtask generate` writes them.
const SCHEMAS: &[(&str, &str)] = embed!["schemas":
    "AzureASOManagedCluster",
    "AzureASOManagedClusterTemplate",
    "AzureASOManagedControlPlane",
    "AzureASOManagedControlPlaneTemplate",
    "AzureASOManagedMachinePool",
    "AzureASOManagedMachinePoolTemplate",
    "AzureCluster",
    "AzureClusterIdentity",
    "AzureClusterTemplate",
    "AzureMachine",
    "AzureMachinePool",
    "AzureMachinePoolMachine",
    "AzureMachineTemplate",
    "AzureManagedCluster",
    "AzureManagedClusterTemplate",
    "AzureManagedControlPlane",
    "AzureManagedControlPlaneTemplate",
    "AzureManagedMachinePool",
    "AzureManagedMachinePoolTemplate",
];

/// One reason to refuse an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The field, such as `spec.taints[0].effect`.
    pub path: String,
    /// The rule and the remedy.
    pub message: String,
}

impl Finding {
    fn new(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { path: path.into(), message: message.into() }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.message)
    }
}

/// Judges the creation of `object`, or the update to it from `old`. Other projects' kinds pass.
///
/// It also judges the ASO objects in `spec.resources`, which the API server stores unread.
pub fn check(object: &Value, old: Option<&Value>) -> Vec<Finding> {
    let Some(crd) = crd_of(object) else {
        return spelling::check_kind(object);
    };
    let (object, findings) = store(crd, object);
    // Rules rely on the types that the schema promises.
    if !findings.is_empty() {
        return findings;
    }
    let old = old.map(|old| store(crd, old).0);
    [rules::check(crd, &object, old.as_ref()), aso::check_resources(&object)].concat()
}

/// The quick part of [`check`]: names, types, required and unknown fields, enumerations, patterns
/// and bounds.
pub fn check_schema(object: &Value) -> Vec<Finding> {
    crd_of(object).map_or_else(|| spelling::check_kind(object), |crd| store(crd, object).1)
}

/// The object with the defaults of its schema.
pub(crate) fn with_defaults(object: &Value) -> Value {
    crd_of(object).map_or_else(|| object.clone(), |crd| store(crd, object).0)
}

/// Gives the value at `path` the defaults of any structural schema, and judges it by that.
pub(crate) fn apply_schema(schema: &Value, value: &mut Value, path: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    schema::apply(schema, value, path, &mut findings);
    findings
}

/// A kind's served versions and their one schema, which are parsed at first use.
fn crd_of(object: &Value) -> Option<&'static Value> {
    static PARSED: [OnceLock<Value>; SCHEMAS.len()] = [const { OnceLock::new() }; SCHEMAS.len()];
    if text(object, "/apiVersion").split('/').next() != Some(capaso_api::GROUP) {
        return None;
    }
    let wanted = text(object, "/kind");
    let ((_, json), parsed) = SCHEMAS.iter().zip(&PARSED).find(|((kind, _), _)| *kind == wanted)?;
    Some(parsed.get_or_init(|| serde_json::from_str(json).unwrap_or_default()))
}

fn schema_of<'a>(crd: &'a Value, object: &Value) -> Option<&'a Value> {
    let (_, version) = text(object, "/apiVersion").split_once('/')?;
    crd.get("schema").filter(|_| list(crd, "/served").iter().any(|served| served == version))
}

/// The object as the server would store it, with its defaults, and what is wrong with its form.
fn store(crd: &Value, object: &Value) -> (Value, Vec<Finding>) {
    let mut object = object.clone();
    let Some(schema) = schema_of(crd, &object) else {
        let message = format!("is not served; use {}", capaso_api::API_VERSION);
        return (object, vec![Finding::new("apiVersion", message)]);
    };
    let mut findings = metadata::check(&mut object);
    // Status is not written along with the object, but rules read that of the old one.
    let unjudged = ["metadata", "status"].map(|name| object.as_object_mut()?.remove_entry(name));
    schema::apply(schema, &mut object, "", &mut findings);
    if let Some(fields) = object.as_object_mut() {
        fields.extend(unjudged.into_iter().flatten());
    }
    (object, findings)
}

fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

fn list<'a>(value: &'a Value, pointer: &str) -> &'a [Value] {
    value.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_kind_is_judged_at_the_versions_that_it_serves() {
        for crd in capaso_api::crds() {
            let kind = &crd.spec.names.kind;
            let refuses = |version: &str, path: &str| {
                let api_version = format!("{}/{version}", capaso_api::GROUP);
                let object = json!({"apiVersion": api_version, "kind": kind, "spec": {"typo": 1}});
                check_schema(&object).iter().any(|finding| finding.path == path)
            };
            assert!(crd.spec.versions.iter().all(|it| refuses(&it.name, "spec.typo")), "{kind}");
            assert!(refuses("v1alpha4", "apiVersion"), "{kind}");
        }
    }
}
