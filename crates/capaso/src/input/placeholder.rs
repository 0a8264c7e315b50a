//! Notices a clusterctl template whose variables were never filled in.

use std::collections::BTreeMap;

use serde_json::Value;

/// Fields whose text is the user's own, and may well look like a variable.
const FREE_TEXT: [&str; 9] = [
    "additionalTags",
    "annotations",
    "asoManagedClusterPatches",
    "asoManagedClustersAgentPoolPatches",
    "config",
    "configurationSettings",
    "protectedSettings",
    "settings",
    "status",
];

/// The first field that has a variable, and a message that names them all.
///
/// Other kinds are left alone: a ConfigMap or a bootstrap script may hold shell variables.
pub fn unfilled(object: &Value) -> Option<(String, String)> {
    let text = |field| object.get(field).and_then(Value::as_str).unwrap_or_default();
    let (kind, mut found) = (text("kind"), BTreeMap::new());
    match text("apiVersion").split_once('/')?.0 {
        "infrastructure.cluster.x-k8s.io" if kind.starts_with("Azure") => {
            search(object, &mut String::new(), &mut found)
        }
        "cluster.x-k8s.io" if kind == "Cluster" || kind.starts_with("Machine") => {
            search(object, &mut String::new(), &mut found);
        }
        "controlplane.cluster.x-k8s.io" => {
            for field in ["replicas", "version", "machineTemplate"] {
                search(&object["spec"][field], &mut format!("spec.{field}"), &mut found);
            }
        }
        _ => {}
    }
    let first = found.values().next()?.clone();
    let list: Vec<_> = found.iter().map(|(name, path)| format!("${{{name}}} in {path}")).collect();
    let message = format!(
        "this {kind} still has template variables: {}; export them and pass --envsubst",
        list.join(", ")
    );
    Some((first, message))
}

fn search<'a>(value: &'a Value, path: &mut String, found: &mut BTreeMap<&'a str, String>) {
    let length = path.len();
    match value {
        Value::String(text) => {
            for name in text.split("${").skip(1).filter_map(variable_name) {
                found.entry(name).or_insert_with(|| path.trim_start_matches('.').into());
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                path.extend(["[", &index.to_string(), "]"]);
                search(item, path, found);
                path.truncate(length);
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields.iter().filter(|it| !FREE_TEXT.contains(&it.0.as_str())) {
                path.extend([".", name]);
                search(field, path, found);
                path.truncate(length);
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
