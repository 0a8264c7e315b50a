//! The CRDs and admission policies of `crates/api`, as YAML.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::aso_schemas::{drop_descriptions, print};
use super::folder::Folder;
use crate::root;

const HEADER: &str = "# Generated from crates/api by `cargo xtask generate`. Do not edit.\n";

pub fn crds() -> Result<Folder> {
    let crds: Result<_, _> = capaso_api::crds().iter().map(serde_json::to_value).collect();
    folder("crds", crds?)
}

pub fn policies() -> Result<Folder> {
    folder("manifests/policies", capaso_api::policies())
}

/// What the command line embeds. Deriving a schema takes longer than all the rest of a `render`.
pub fn offline_schemas() -> Result<Folder> {
    let mut files = BTreeMap::new();
    for crd in capaso_api::crds() {
        let served: Vec<_> = crd.spec.versions.iter().map(|version| &version.name).collect();
        let mut schema = json!(crd.spec.versions.last())["schema"]["openAPIV3Schema"].take();
        drop_descriptions(&mut schema);
        schema["properties"].as_object_mut().context("a CRD has no fields")?.remove("status");
        let text = print(&json!({"served": served, "schema": schema}), 0) + "\n";
        files.insert(format!("{}.json", crd.spec.names.kind).into(), text);
    }
    Ok(Folder { path: root().join("crates/capaso/src/admission/schemas"), files })
}

/// One file for each name, in which a binding follows its policy.
fn folder(path: &str, objects: Vec<Value>) -> Result<Folder> {
    let mut files = BTreeMap::<PathBuf, String>::new();
    for object in objects {
        let name = object["spec"]["policyName"].as_str().or(object["metadata"]["name"].as_str());
        let text = files
            .entry(format!("{}.yaml", name.context("an object has no name")?).into())
            .or_default();
        text.push_str(if text.is_empty() { HEADER } else { "---\n" });
        text.push_str(&serde_saphyr::to_string(&object)?);
    }
    let list = json!({
        "apiVersion": "kustomize.config.k8s.io/v1beta1",
        "kind": "Kustomization",
        "resources": files.keys().collect::<Vec<_>>(),
    });
    // Under this name, which has no extension, `kubectl apply -f` passes the list over.
    files.insert("Kustomization".into(), format!("{HEADER}{}", serde_saphyr::to_string(&list)?));
    Ok(Folder { path: root().join(path), files })
}
