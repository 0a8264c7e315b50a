//! What Kubernetes demands of any object's metadata.

use serde_json::Value;

use super::{Finding, spelling, text};

const FIELDS: [&str; 15] = [
    "annotations",
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "finalizers",
    "generateName",
    "generation",
    "labels",
    "managedFields",
    "name",
    "namespace",
    "ownerReferences",
    "resourceVersion",
    "selfLink",
    "uid",
];

/// An object with only a `generateName` is given a name, as on the server.
pub fn check(object: &mut Value) -> Vec<Finding> {
    let prefix = text(object, "/metadata/generateName").to_owned();
    if let Some(Value::Object(metadata)) = object.get_mut("metadata")
        && !prefix.is_empty()
    {
        metadata.entry("name").or_insert(format!("{prefix:.58}xxxxx").into());
    }

    let mut findings = Vec::new();
    let mut require = |holds: bool, path: &str, message: &str| {
        if !holds {
            findings.push(Finding::new(format!("metadata.{path}"), message));
        }
    };
    let entries =
        |pointer| object.pointer(pointer).and_then(Value::as_object).into_iter().flatten();
    for (name, _) in entries("/metadata") {
        if !FIELDS.contains(&name.as_str()) {
            require(false, name, &spelling::unknown_field(name, FIELDS));
        }
    }
    require(
        is_subdomain(text(object, "/metadata/name")),
        "name",
        "must be 1 to 253 lower-case letters, digits, hyphens or dots, with a letter or digit at each end",
    );
    require(
        object.pointer("/metadata/namespace").is_none_or(|namespace| {
            namespace
                .as_str()
                .is_some_and(|name| name.is_empty() || name.len() <= 63 && is_dns_label(name))
        }),
        "namespace",
        "must be up to 63 lower-case letters, digits or hyphens, with no hyphen at either end",
    );
    for (map, pointer) in [("labels", "/metadata/labels"), ("annotations", "/metadata/annotations")]
    {
        require(
            object.pointer(pointer).is_none_or(|value| value.is_object() || value.is_null()),
            map,
            "must be a map from names to strings",
        );
        for (key, value) in entries(pointer) {
            let path = format!("{map}[{key}]");
            require(
                value.is_string() || value.is_null(),
                &path,
                "must be a string; put it in quotes",
            );
            // Only the keys of annotations may have capitals in their prefix.
            let key = if map == "labels" { key.clone() } else { key.to_lowercase() };
            require(is_key(&key), &path, "needs a key like name or example.com/name");
            require(
                map != "labels"
                    || value.as_str().is_none_or(|text| text.is_empty() || is_word(text)),
                &path,
                "must be up to 63 letters, digits, dots, hyphens or underscores, with a letter or digit at each end",
            );
        }
    }
    findings
}

fn is_key(key: &str) -> bool {
    match key.split_once('/') {
        Some((prefix, name)) => is_subdomain(prefix) && is_word(name),
        None => is_word(key),
    }
}

fn is_word(text: &str) -> bool {
    text.len() <= 63 && is_alphanumeric_around(text, "-_.")
}

fn is_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_dns_label)
}

fn is_dns_label(text: &str) -> bool {
    is_alphanumeric_around(text, "-") && !text.contains(char::is_uppercase)
}

fn is_alphanumeric_around(text: &str, inner: &str) -> bool {
    let alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(alphanumeric)
        && text.ends_with(alphanumeric)
        && text.chars().all(|c| alphanumeric(c) || inner.contains(c))
}
