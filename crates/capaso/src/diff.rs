//! The fields in which two specs differ, with secrets masked.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::mask::{MASK, masked};
use crate::rehearsal::UNKNOWN;

/// A longer value is cut in text, and whole in JSON.
const LONGEST_VALUE: usize = 160;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Field {
    /// Such as `tags.team` or `subnets[name=nodes].addressPrefix`.
    pub path: String,
    /// Null stands for a field that is not set.
    pub before: Value,
    pub after: Value,
}

/// A change of a secret shows, though neither value does.
pub fn fields(before: &Value, after: &Value) -> Vec<Field> {
    let (before, after) = (leaves(before), leaves(after));
    let paths: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    let field = |path: &String| {
        let [before, after] = [&before, &after].map(|it| it.get(path).cloned().unwrap_or_default());
        (before.real != after.real).then(|| Field {
            path: path.clone(),
            before: before.shown,
            after: after.shown,
        })
    };
    paths.into_iter().filter_map(field).collect()
}

#[derive(Clone, Default)]
struct Leaf {
    real: Value,
    shown: Value,
}

fn leaves(value: &Value) -> BTreeMap<String, Leaf> {
    let mut leaves = BTreeMap::new();
    walk(String::new(), value, &masked(value), &mut leaves);
    leaves
}

fn walk(path: String, real: &Value, shown: &Value, leaves: &mut BTreeMap<String, Leaf>) {
    match (real, shown) {
        (Value::Object(fields), _) => {
            for (name, field) in fields {
                let is_plain = !name.is_empty()
                    && name.chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
                let path = match (is_plain, path.is_empty()) {
                    (true, true) => name.clone(),
                    (true, false) => format!("{path}.{name}"),
                    (false, _) => format!("{path}[{}]", Value::from(name.as_str())),
                };
                walk(path, field, &shown[name], leaves);
            }
        }
        (Value::Array(items), Value::Array(shown)) if items.iter().any(Value::is_object) => {
            // By name, so that an item put in front does not change all after it.
            let names = shown.iter().filter_map(|it| it["name"].as_str());
            let names: BTreeSet<&str> = names.filter(|name| !name.is_empty()).collect();
            for (index, (item, shown)) in items.iter().zip(shown).enumerate() {
                let path = match shown["name"].as_str().filter(|_| names.len() == items.len()) {
                    Some(name) => format!("{path}[name={name}]"),
                    None => format!("{path}[{index}]"),
                };
                walk(path, item, shown, leaves);
            }
        }
        // ASO stores an empty list as none.
        (Value::Array(items), _) if items.is_empty() => {}
        _ => drop(leaves.insert(path, Leaf { real: real.clone(), shown: shown.clone() })),
    }
}

impl Field {
    /// As in a unified diff, with `~` for a changed value.
    pub fn sign(&self) -> char {
        match (&self.before, &self.after) {
            (Value::Null, _) => '+',
            (_, Value::Null) => '-',
            _ => '~',
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |value: &Value| {
            let text = match value.as_str() {
                Some(word @ (MASK | UNKNOWN)) => word.to_owned(),
                _ => value.to_string(),
            };
            // The end of an ARM ID is what tells it from others.
            match text.char_indices().nth_back(LONGEST_VALUE) {
                Some((start, _)) => format!("…{}", &text[start..]),
                None => text,
            }
        };
        let Self { path, before, after } = self;
        match self.sign() {
            '+' => write!(formatter, "{path}: {}", show(after)),
            '-' => write!(formatter, "{path}: {}", show(before)),
            _ => write!(formatter, "{path}: {} → {}", show(before), show(after)),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn lists_compare_by_name_and_a_changed_secret_shows_without_its_value() {
        let before = json!({
            "rules": [{"name": "b", "port": 22}], "zones": ["1"], "none": [],
            "tags": {"a.b/c": "x"}, "adminPassword": "old", "customData": "same",
        });
        let after = json!({
            "rules": [{"name": "a"}, {"name": "b", "port": 23}], "zones": ["1", "2"],
            "adminPassword": "new", "customData": "same",
        });
        let lines: Vec<String> =
            fields(&before, &after).iter().map(|it| format!("{} {it}", it.sign())).collect();
        let expected = [
            "~ adminPassword: (secret) → (secret)",
            r#"+ rules[name=a].name: "a""#,
            "~ rules[name=b].port: 22 → 23",
            r#"- tags["a.b/c"]: "x""#,
            r#"~ zones: ["1"] → ["1","2"]"#,
        ];
        assert_eq!(lines, expected);
    }
}
