//! The form that ASO wants its specs in.

use serde_json::{Value, json};

/// The fields of a spec that are only for ASO, or that follow Cluster API's objects.
pub const NOT_SETTINGS: [&str; 7] = [
    "agentPoolProfiles",
    "azureName",
    "count",
    "kubernetesVersion",
    "operatorSpec",
    "orchestratorVersion",
    "owner",
];

/// A reference to a resource by its ARM ID; null for an unset or empty ID.
pub fn reference(arm_id: Option<&str>) -> Value {
    match arm_id {
        None | Some("") => Value::Null,
        Some(id) => json!({ "armId": id }),
    }
}

/// Drops nulls, and the lists and maps that are empty without them.
///
/// ASO stores an empty collection as absent, so sending one would look like a change every time.
pub fn without_empty_values(value: Value) -> Value {
    match value {
        Value::Object(fields) => {
            let fields =
                fields.into_iter().map(|(name, field)| (name, without_empty_values(field)));
            let kept: serde_json::Map<_, _> =
                fields.filter(|(_, field)| !field.is_null()).collect();
            if kept.is_empty() { Value::Null } else { kept.into() }
        }
        Value::Array(items) => {
            let items = items.into_iter().map(without_empty_values);
            let kept: Vec<_> = items.filter(|item| !item.is_null()).collect();
            if kept.is_empty() { Value::Null } else { kept.into() }
        }
        scalar => scalar,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_collections_go_and_empty_scalars_stay() {
        let spec = json!({"a": {"b": [], "c": null}, "tags": {"t": ""}, "count": 0, "on": false});
        assert_eq!(without_empty_values(spec), json!({"tags": {"t": ""}, "count": 0, "on": false}));
    }
}
