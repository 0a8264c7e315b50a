//! `aso-schemas/`: the structure of the ASO kinds that capaso emits, cut from ASO's CRDs.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use capaso_bed::{manifest, tools};
use serde_json::{Value, json};

use super::folder::{Folder, files_below};
use crate::aso::{KINDS, Kind, SCHEMA_FOLDER, Schema};
use crate::root;

pub fn folder() -> Result<Folder> {
    let crds = files_below(&tools::aso_crds()?)?;
    let mut files = BTreeMap::new();
    for kind in KINDS {
        let crd = read(&crds, kind)?;
        for version in kind.versions {
            let schema = cut(&crd["spec"], kind, version)
                .with_context(|| format!("ASO has no {} at {version}", kind.name))?;
            files.insert(kind.file(version), print(&json!(schema), 0) + "\n");
        }
    }
    Ok(Folder { path: root().join(SCHEMA_FOLDER), files })
}

/// Parses only the one file, since together they are tens of megabytes.
fn read(crds: &[PathBuf], kind: &Kind) -> Result<Value> {
    let lines = [format!("\n  group: {}\n", kind.group), format!("\n    kind: {}\n", kind.name)];
    for file in crds {
        let text = fs::read_to_string(file)?;
        if lines.iter().all(|line| text.contains(line)) {
            return manifest::parse(&text)?.pop().context("a CRD's file is empty");
        }
    }
    bail!("ASO has no CRD for {} in {}", kind.name, kind.group)
}

fn cut(spec: &Value, kind: &Kind, version: &str) -> Option<Schema> {
    let served = spec["versions"].as_array()?.iter().find(|served| served["name"] == version)?;
    let mut fields = served["schema"]["openAPIV3Schema"].clone();
    drop_descriptions(&mut fields);
    Some(Schema {
        group: kind.group.into(),
        kind: kind.name.into(),
        plural: spec["names"]["plural"].as_str()?.into(),
        version: version.into(),
        spec: fields.pointer_mut("/properties/spec")?.take(),
        status: fields.pointer_mut("/properties/status")?.take(),
    })
}

/// Follows the schema's own keywords, so that a field named `description` stays.
fn drop_descriptions(schema: &mut Value) {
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
fn print(value: &Value, depth: usize) -> String {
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
