//! The CRDs and admission policies of `crates/api`, as YAML.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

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
