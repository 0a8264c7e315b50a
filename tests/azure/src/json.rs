//! Reading and combining resource bodies.

use serde_json::Value;

use crate::message::Error;

/// The text of a value; empty if it is absent or no string.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of a value; none if it is absent or no list.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Takes a field out of an object; `Null` if it has none.
pub fn take(object: &mut Value, field: &str) -> Value {
    object.as_object_mut().and_then(|fields| fields.remove(field)).unwrap_or_default()
}

/// Azure reads a `null` as an omission.
pub fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// Gives `body` whatever of `defaults` it lacks, at any depth.
pub fn fill(body: &mut Value, defaults: Value) {
    match (body, defaults) {
        (Value::Object(fields), Value::Object(defaults)) => {
            for (name, default) in defaults.into_iter().filter(|(_, default)| !default.is_null()) {
                fill(fields.entry(name).or_insert(Value::Null), default);
            }
        }
        (body @ Value::Null, defaults) => *body = defaults,
        _ => {}
    }
}

/// Refuses a body that gives any of these properties a value other than the one it has.
/// Paths have dots, and start below `properties`.
pub fn keep_immutable(old: &Value, new: &Value, paths: &[&str]) -> Result<(), Error> {
    for path in paths {
        let at = |body: &Value| {
            path.split('.').fold(&body["properties"], |value, field| &value[field]).clone()
        };
        let sent = at(new);
        if !sent.is_null() && sent != "" && meaning(&sent) != meaning(&at(old)) {
            let message = format!("Changing property 'properties.{path}' is not allowed.");
            return Err(Error::new(400, "PropertyChangeNotAllowed", message));
        }
    }
    Ok(())
}

/// A value without its form: case, order, and off against absent.
pub fn meaning(value: &Value) -> String {
    let mut parts: Vec<String> = match value {
        Value::Null | Value::Bool(false) => Vec::new(),
        Value::Bool(true) => vec!["true".into()],
        Value::Number(number) => number.as_f64().iter().map(f64::to_string).collect(),
        Value::String(text) => vec![text.trim().to_lowercase()],
        Value::Array(items) => items.iter().map(meaning).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, field)| (name, meaning(field)))
            .filter(|(_, field)| !field.is_empty())
            .map(|(name, field)| format!("{name}({field})"))
            .collect(),
    };
    parts.sort();
    parts.join(",")
}
