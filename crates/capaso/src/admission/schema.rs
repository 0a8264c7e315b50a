//! Structural schemas, as the API server applies them under kubectl's strict field validation.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, PoisonError};

use regex::bytes::{Regex, RegexBuilder};
use serde_json::{Map, Value};

use super::{Finding, list, spelling, text};

pub const UNKNOWN_FIELD: &str = "is not a known field; check its spelling and indentation";

/// Drops null fields from `value`, fills in its defaults, and reports what the schema forbids.
pub fn apply(schema: &Value, value: &mut Value, path: &str, findings: &mut Vec<Finding>) {
    if let Some(message) = wrong_type(schema, value).or_else(|| wrong_value(schema, value)) {
        findings.push(Finding::new(path, message));
        return;
    }
    match (value, schema.get("items")) {
        (Value::Object(fields), _) => object(schema, fields, path, findings),
        (Value::Array(items), Some(item_schema)) => {
            let keys = list(schema, "/x-kubernetes-list-map-keys");
            let mut seen = HashSet::new();
            for (index, item) in items.iter_mut().enumerate() {
                let path = format!("{path}[{index}]");
                apply(item_schema, item, &path, findings);
                let key: Vec<_> =
                    keys.iter().filter_map(|key| item.get(key.as_str()?).cloned()).collect();
                if !key.is_empty() && !seen.insert(key) {
                    let message =
                        format!("has the same {} as an earlier item; merge the two", join(keys));
                    findings.push(Finding::new(path, message));
                }
            }
        }
        _ => {}
    }
}

fn object(
    schema: &Value,
    fields: &mut Map<String, Value>,
    path: &str,
    findings: &mut Vec<Finding>,
) {
    let path_of = |name: &str| {
        if path.is_empty() { name.into() } else { format!("{path}.{name}") }
    };
    let no_properties = Map::new();
    let properties = schema.get("properties").and_then(Value::as_object).unwrap_or(&no_properties);
    fields.retain(|_, field| !field.is_null());
    for (name, property) in properties {
        if let Some(default) = property.get("default") {
            fields.entry(name).or_insert_with(|| default.clone());
        }
    }
    for name in list(schema, "/required").iter().filter_map(Value::as_str) {
        if !fields.contains_key(name) {
            findings.push(Finding::new(path_of(name), "is required; add it"));
        }
    }
    for (name, field) in fields {
        if let Some(property) = properties.get(name).or(schema.get("additionalProperties")) {
            apply(property, field, &path_of(name), findings);
        } else if schema.get("x-kubernetes-preserve-unknown-fields").is_none() {
            let message = spelling::unknown_field(name, properties.keys().map(String::as_str));
            findings.push(Finding::new(path_of(name), message));
        }
    }
}

fn wrong_type(schema: &Value, value: &Value) -> Option<String> {
    let (fits, wanted) = match text(schema, "/type") {
        _ if schema.get("x-kubernetes-int-or-string").is_some() => (
            value.is_i64() || value.is_string(),
            "a whole number or a string; put a fraction in quotes",
        ),
        "string" if value.is_number() || value.is_boolean() => {
            (false, "a string; put it in quotes")
        }
        "string" => (value.is_string(), "a string"),
        "integer" if text(schema, "/format") == "int32" => (
            value.as_i64().is_some_and(|number| i32::try_from(number).is_ok()),
            "a whole number of 32 bits, without quotes",
        ),
        "integer" => (value.is_i64(), "a whole number, without quotes"),
        "number" => (value.is_number(), "a number, without quotes"),
        "boolean" => (value.is_boolean(), "true or false, without quotes"),
        "array" => (value.is_array(), "a list"),
        "object" => (value.is_object(), "a map"),
        _ => return None,
    };
    (!fits).then(|| format!("must be {wanted}"))
}

fn wrong_value(schema: &Value, value: &Value) -> Option<String> {
    let allowed = list(schema, "/enum");
    if !allowed.is_empty() && !allowed.contains(value) {
        return Some(format!("must be one of {}", join(allowed)));
    }
    let (size, lowest, highest, unit) = match value {
        Value::Number(number) => (number.as_f64()?, "minimum", "maximum", ""),
        Value::String(text) => {
            (text.chars().count() as f64, "minLength", "maxLength", " characters")
        }
        Value::Array(items) => (items.len() as f64, "minItems", "maxItems", " items"),
        _ => return None,
    };
    let bound = |keyword| schema.get(keyword).and_then(Value::as_f64);
    if let Some(lowest) = bound(lowest).filter(|lowest| size < *lowest) {
        return Some(format!("must be at least {lowest}{unit}"));
    }
    if let Some(highest) = bound(highest).filter(|highest| size > *highest) {
        return Some(format!("must be at most {highest}{unit}"));
    }
    let (pattern, text) = (schema.get("pattern")?.as_str()?, value.as_str()?);
    (!matches(pattern, text)).then(|| format!("must match {pattern}"))
}

fn matches(pattern: &str, text: &str) -> bool {
    // Compiling costs far more than matching, and a file may hold thousands of objects.
    static COMPILED: Mutex<BTreeMap<String, Option<Regex>>> = Mutex::new(BTreeMap::new());
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    // In the server's patterns, `\d` means an ASCII digit.
    let compile = || RegexBuilder::new(pattern).unicode(false).build().ok();
    let regex = compiled.entry(pattern.to_owned()).or_insert_with(compile);
    regex.as_ref().is_some_and(|regex| regex.is_match(text.as_bytes()))
}

fn join(names: &[Value]) -> String {
    names.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ")
}
