//! Reading and writing a spec by dotted path. A patch can give any field any shape, so nothing here
//! relies on one.

use capaso_plan::Problem;
use serde_json::{Map, Value};

/// An optional string, where an empty one is unset too. Helm leaves many of those.
pub(crate) fn text(value: &Option<String>) -> Option<&str> {
    value.as_deref().filter(|text| !text.is_empty())
}

/// A Kubernetes quantity, such as `0.5` or `500m`, as a number.
pub(crate) fn quantity(value: &Value) -> Option<f64> {
    let written = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let exponents = [("n", "e-9"), ("u", "e-6"), ("m", "e-3"), ("k", "e3"), ("", "")];
    let mut numbers = exponents
        .iter()
        .filter_map(|(suffix, it)| Some(format!("{}{it}", written.strip_suffix(suffix)?)));
    numbers.find_map(|it| it.parse().ok()).filter(|it: &f64| it.is_finite())
}

/// The most that a spot VM may cost, unless `value` is null.
pub(crate) fn price(field: &str, value: &Value) -> Result<Option<f64>, Problem> {
    let invalid =
        || Problem::invalid(field, "must be US dollars per hour, such as \"0.05\", or -1");
    (!value.is_null()).then(|| quantity(value).ok_or_else(invalid)).transpose()
}

/// The value at a path, or null.
pub(crate) fn get<'a>(spec: &'a Value, path: &str) -> &'a Value {
    path.split('.').fold(spec, |value, name| &value[name])
}

/// As [`get`], for a path from [`leaves`], whose names may hold dots.
pub(crate) fn at<'a>(spec: &'a Value, path: &[&str]) -> &'a Value {
    path.iter().fold(spec, |value, name| &value[name])
}

/// Sets the value at a path. Null removes it, along with the blocks that this leaves empty.
pub(crate) fn set(spec: &mut Value, path: &str, value: Value) {
    if !spec.is_object() {
        *spec = Map::new().into();
    }
    let Some(fields) = spec.as_object_mut() else { return };
    match path.split_once('.') {
        None if value.is_null() => drop(fields.remove(path)),
        None => drop(fields.insert(path.to_owned(), value)),
        Some((name, rest)) => {
            let block = fields.entry(name).or_insert(Value::Null);
            set(block, rest, value);
            if block.as_object().is_some_and(Map::is_empty) {
                fields.remove(name);
            }
        }
    }
}

/// Sets the value at a path, unless there is one.
pub(crate) fn fill(spec: &mut Value, path: &str, value: Value) {
    if get(spec, path).is_null() && !value.is_null() {
        set(spec, path, value);
    }
}

/// Turns empty strings into nulls. Tags and the like, where they mean something, are added after.
pub(crate) fn without_empty_text(value: Value) -> Value {
    match value {
        Value::String(text) if text.is_empty() => Value::Null,
        Value::Array(items) => items.into_iter().map(without_empty_text).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(name, field)| (name, without_empty_text(field))).collect()
        }
        other => other,
    }
}

/// Every value that is not a block, with the names that lead to it.
pub(crate) fn leaves(value: &Value) -> Vec<(Vec<&str>, &Value)> {
    let Value::Object(fields) = value else { return vec![(Vec::new(), value)] };
    let nested = fields.iter().flat_map(|(name, field)| {
        leaves(field).into_iter().map(move |(mut path, leaf)| {
            path.insert(0, name.as_str());
            (path, leaf)
        })
    });
    nested.collect()
}

/// Whether Azure's value says all that the wanted one says. Azure changes the case of names,
/// reorders lists, adds defaults to blocks and leaves out what is false.
pub(crate) fn agrees(wanted: &Value, azures: &Value) -> bool {
    let fold = |text: &str| text.split_whitespace().collect::<String>().to_lowercase();
    match (wanted, azures) {
        (Value::Bool(false), Value::Null) => true,
        (Value::String(ours), Value::String(theirs)) => fold(ours) == fold(theirs),
        (Value::Number(ours), Value::Number(theirs)) => ours.as_f64() == theirs.as_f64(),
        (Value::Array(ours), Value::Array(theirs)) => {
            ours.len() == theirs.len()
                && ours.iter().all(|item| theirs.iter().any(|other| agrees(item, other)))
        }
        (Value::Object(ours), _) => ours.iter().all(|(name, field)| agrees(field, &azures[name])),
        _ => wanted == azures,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn setting_replaces_a_block_of_the_wrong_shape_and_removing_leaves_no_empty_one() {
        let mut spec = json!({"a": "text", "c": {"d": 1}});
        set(&mut spec, "a.b", json!(true));
        set(&mut spec, "c.d", Value::Null);
        set(&mut spec, "e.f", Value::Null);
        assert_eq!(spec, json!({"a": {"b": true}}));
    }

    #[test]
    fn azure_may_respell_a_value_but_not_change_it() {
        let wanted = json!({"location": "West US 2", "zones": ["2", "1"], "fips": false});
        assert!(agrees(&wanted, &json!({"location": "westus2", "zones": ["1", "2"], "more": 1})));
        assert!(!agrees(&wanted, &json!({"location": "westus2", "zones": ["1"]})));
    }
}
