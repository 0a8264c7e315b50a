//! The stand-in's CRDs, built from `aso-schemas/`.

use anyhow::{Context, Result};
use kube::api::{ApiResource, GroupVersionKind};
use serde_json::{Value, json};

use crate::aso::{KINDS, Kind, Schema};

/// A kind as the stand-in serves it.
pub struct Served {
    pub kind: &'static Kind,
    /// Never empty.
    pub schemas: Vec<Schema>,
    pub stored: ApiResource,
}

pub fn served() -> Result<Vec<Served>> {
    let serve = |kind: &'static Kind| {
        let schemas = kind.schemas()?;
        let first = schemas.first().context("a kind has no version")?;
        let stored =
            GroupVersionKind::gvk(kind.group, &format!("{}storage", first.version), kind.name);
        let stored = ApiResource::from_gvk_with_plural(&stored, &first.plural);
        Ok(Served { kind, schemas, stored })
    };
    KINDS.iter().map(serve).collect()
}

/// The CRDs to install before the stand-in starts.
pub fn crds() -> Result<Vec<Value>> {
    Ok(served()?.iter().map(crd).collect())
}

/// Clients write at ASO's API versions, which check a spec as ASO's do. As in ASO, objects are
/// stored at another version; here it simply keeps every field.
fn crd(Served { kind, schemas, stored }: &Served) -> Value {
    let anything = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let version = |name: &str, spec: &Value| {
        let ready = |column: &str| {
            let path = format!(
                ".status.conditions[?(@.type=='Ready')].{}",
                column.replace("ready", "status")
            );
            json!({"name": column, "type": "string", "jsonPath": path})
        };
        json!({
            "name": name,
            "served": true,
            "storage": name == stored.version,
            "subresources": {"status": {}},
            "additionalPrinterColumns": (["ready", "severity", "reason", "message"].map(ready)),
            "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec, "status": anything}}},
        })
    };
    let mut versions: Vec<Value> =
        schemas.iter().map(|schema| version(&schema.version, &schema.spec)).collect();
    versions.push(version(&stored.version, &anything));

    let name = format!("{}.{}", stored.plural, kind.group);
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": name},
        "spec": {
            "group": kind.group,
            "scope": "Namespaced",
            "names": {"kind": kind.name, "plural": stored.plural, "categories": ["azure"]},
            "versions": versions,
        },
    })
}
