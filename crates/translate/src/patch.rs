//! Users' merge patches on an ASO object.

use std::collections::BTreeMap;

use capaso_aso::without_empty_values;
use capaso_plan::{Claim, Entry, Problem, keys};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::fields;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    labels: BTreeMap<String, String>,
    annotations: BTreeMap<String, String>,
}

/// Reads patches in JSON or YAML. An error never quotes one, since it may hold a password.
pub(crate) fn parse(field: &str, texts: &[String]) -> Result<Vec<Value>, Problem> {
    let written = texts.iter().enumerate().filter(|(_, text)| !text.trim().is_empty());
    let patches = written.map(|(index, text)| {
        let parsed = serde_json::from_str(text).ok().or_else(|| serde_saphyr::from_str(text).ok());
        let is_block = |part: &Value| part.is_object() || part.is_null();
        parsed.filter(|it: &Value| it.is_object() && is_block(&it["spec"])).ok_or_else(|| {
            let remedy = r#"is not a merge patch; write one object in JSON or YAML, such as {"spec": {"supportPlan": "KubernetesOfficial"}}"#;
            Problem::invalid(format!("{field}[{index}]"), remedy)
        })
    });
    patches.collect()
}

/// Applies patches in order. What says which resource this is, and whose, stays as it was.
pub(crate) fn apply(field: &str, texts: &[String], entry: &mut Entry) -> Result<(), Problem> {
    let mut object = json!({"spec": entry.spec});
    for patch in parse(field, texts)? {
        json_patch::merge(&mut object, &patch);
    }
    let metadata = Option::<Metadata>::deserialize(&object["metadata"]).map_err(|_| {
        Problem::invalid(field, "the values of labels and annotations must be strings; quote them")
    })?;
    let Metadata { labels, mut annotations } = metadata.unwrap_or_default();
    annotations.retain(|key, _| !key.starts_with(keys::PREFIX));
    entry.labels.extend(labels);
    entry.annotations.extend(annotations);

    let mut spec = without_empty_values(object["spec"].take());
    for name in ["azureName", "owner"] {
        fields::set(&mut spec, name, entry.spec[name].clone());
    }
    if let Claim::Tag(tag) = &entry.claim {
        let mut tags = spec["tags"].as_object().cloned().unwrap_or_default();
        tags.insert(tag.clone(), "owned".into());
        fields::set(&mut spec, "tags", tags.into());
    }
    entry.spec = spec;
    Ok(())
}
