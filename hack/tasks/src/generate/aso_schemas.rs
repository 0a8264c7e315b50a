//! `aso-schemas/`: the structure of the ASO kinds that capaso emits or checks, cut from ASO's CRDs.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use capaso_bed::{manifest, tools};
use serde_json::{Value, json};

use super::folder::{Folder, files_below};
use crate::aso::{KINDS, SCHEMA_FOLDER, Schema};
use crate::root;

const AKS: &str = "containerservice.azure.com";

/// What CAPZ's templates put in `spec.resources`, which `capaso validate` checks too.
const WRITTEN_BY_USERS: [(&str, &str, &[&str]); 3] = [
    (AKS, "MaintenanceConfiguration", &["v1api20240901", "v1api20250801"]),
    (AKS, "ManagedCluster", &["v1api20240901"]),
    (AKS, "ManagedClustersAgentPool", &["v1api20240901"]),
];

pub fn folder() -> Result<Folder> {
    let crds = files_below(&tools::aso_crds()?)?;
    let emitted = capaso_aso::kind::ALL;
    let emitted = emitted.iter().map(|it| (it.group, it.name, std::slice::from_ref(&it.version)));
    let stood_in = KINDS.iter().map(|kind| (kind.group, kind.name, kind.versions));
    let mut files = BTreeMap::new();
    for (group, kind, versions) in emitted.chain(stood_in).chain(WRITTEN_BY_USERS) {
        let crd = read(&crds, group, kind)?;
        for version in versions {
            let schema = cut(&crd["spec"], version)
                .with_context(|| format!("ASO has no {kind} at {version}"))?;
            let file = format!("{group}/{kind}.{version}.json");
            files.insert(file.into(), print(&json!(schema), 0) + "\n");
        }
    }
    Ok(Folder { path: root().join(SCHEMA_FOLDER), files })
}

/// Parses only the one file, since together they are tens of megabytes.
fn read(crds: &[PathBuf], group: &str, kind: &str) -> Result<Value> {
    let lines = [format!("\n  group: {group}\n"), format!("\n    kind: {kind}\n")];
    for file in crds {
        let text = fs::read_to_string(file)?;
        if lines.iter().all(|line| text.contains(line)) {
            return manifest::parse(&text)?.pop().context("a CRD's file is empty");
        }
    }
    bail!("ASO has no CRD for {kind} in {group}")
}

fn cut(spec: &Value, version: &str) -> Option<Schema> {
    let served = spec["versions"].as_array()?.iter().find(|served| served["name"] == version)?;
    let mut fields = served["schema"]["openAPIV3Schema"].clone();
    drop_descriptions(&mut fields);
    Some(Schema {
        group: spec["group"].as_str()?.into(),
        kind: spec["names"]["kind"].as_str()?.into(),
        plural: spec["names"]["plural"].as_str()?.into(),
        version: version.into(),
        spec: fields.pointer_mut("/properties/spec")?.take(),
        status: fields.pointer_mut("/properties/status")?.take(),
    })
}

/// Follows the schema's own keywords, so that a field named `description` stays.
pub fn drop_descriptions(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    keywords.remove("description");
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(fields)) => {
                fields.values_mut().for_each(drop_descriptions)
            }
            ("allOf" | "anyOf" | "oneOf", Value::Array(choices)) => {
                choices.iter_mut().for_each(drop_descriptions)
            }
            ("items" | "additionalProperties", inner) => drop_descriptions(inner),
            _ => {}
        }
    }
}

/// JSON with one line for each field, so that a new ASO release gives a readable diff.
pub fn print(value: &Value, depth: usize) -> String {
    match value.as_object() {
        Some(object) if has_fields(value) => {
            let line = |(key, inner): (&String, &Value)| match inner.as_object() {
                Some(fields) if key == "properties" => {
                    let lines = fields.iter().map(|(name, field)| {
                        format!("{}:{}", json!(name), print(field, depth + 1))
                    });
                    let indent = format!("\n{}", " ".repeat(depth + 1));
                    let lines = lines.collect::<Vec<_>>().join(&format!(",{indent}"));
                    format!("\"properties\":{{{indent}{lines}\n{}}}", " ".repeat(depth))
                }
                _ => format!("{}:{}", json!(key), print(inner, depth)),
            };
            format!("{{{}}}", object.iter().map(line).collect::<Vec<_>>().join(","))
        }
        _ => value.to_string(),
    }
}

fn has_fields(value: &Value) -> bool {
    value
        .as_object()
        .is_some_and(|object| object.contains_key("properties") || object.values().any(has_fields))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_goes_while_fields_named_like_keywords_stay() {
        let text = json!({"type": "string", "description": "Prose."});
        let mut schema = json!({"description": "Prose.", "properties": {
            "description": text,
            "properties": {"items": {"properties": {"name": text}}},
        }});
        drop_descriptions(&mut schema);

        let printed = print(&schema, 0);
        assert_eq!(serde_json::from_str::<Value>(&printed).unwrap(), schema);
        assert!(!printed.contains("Prose"), "{printed}");
        for line in [r#" "description":{"type":"string"},"#, r#"  "name":{"type":"string"}"#] {
            assert!(printed.lines().any(|printed| printed == line), "{printed}");
        }
    }
}
