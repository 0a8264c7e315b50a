//! Notices a clusterctl template whose variables were never filled in.

use std::collections::BTreeMap;

use serde_json::Value;

/// Fields whose text is the user's own, and may well look like a variable.
const FREE_TEXT: [&str; 6] = [
    "additionalTags",
    "annotations",
    "asoManagedClusterPatches",
    "asoManagedClustersAgentPoolPatches",
    "config",
    "configurationSettings",
];

/// Other kinds are left alone: a ConfigMap or a bootstrap script may hold shell variables.
pub fn refuse(object: &Value) -> Result<(), String> {
    let text = |field| object.get(field).and_then(Value::as_str).unwrap_or_default();
    let kind = text("kind");
    let is_read = match text("apiVersion").split_once('/') {
        Some((capaso_api::GROUP, _)) => kind.starts_with("Azure"),
        Some(("cluster.x-k8s.io", _)) => matches!(kind, "Cluster" | "MachinePool"),
        _ => false,
    };
    let mut found = BTreeMap::new();
    if is_read {
        search(object, "", &mut found);
    }
    if found.is_empty() {
        return Ok(());
    }
    let list: Vec<_> = found.iter().map(|(name, path)| format!("${{{name}}} in {path}")).collect();
    Err(format!(
        "this {kind} still has template variables: {}; fill them in, for example with `clusterctl generate yaml`",
        list.join(", ")
    ))
}

fn search<'a>(value: &'a Value, path: &str, found: &mut BTreeMap<&'a str, String>) {
    match value {
        Value::String(text) => {
            for name in text.split("${").skip(1).filter_map(variable_name) {
                found.entry(name).or_insert_with(|| path.trim_start_matches('.').into());
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                search(item, &format!("{path}[{index}]"), found);
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                if !FREE_TEXT.contains(&name.as_str()) {
                    search(field, &format!("{path}.{name}"), found);
                }
            }
        }
        _ => {}
    }
}

/// The name in `NAME}` or `NAME:=default}`.
fn variable_name(text: &str) -> Option<&str> {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?;
    text.get(..end).filter(|name| !name.is_empty())
}
