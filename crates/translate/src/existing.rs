//! What a resource that already exists keeps, however loosely it is described.

use capaso_aso::{reference, without_empty_values};
use capaso_plan::{Child, Entry, Problem};
use serde_json::{Map, Value, json};

use crate::fields;

/// On a child: what [`inherit`] found on its resource before that was ours.
const INHERITED: &str = "capaso/inherited";

const RANGES: &str = "apiServerAccessProfile.authorizedIPRanges";

/// The condition that lists the create-only fields whose wish cannot be met.
pub(crate) const CONDITION: &str = "CreateOnlyFieldsMatch";

/// Azure's value for a path of the spec. A status gives a reference as a plain ID.
fn azures(status: &Value, path: &str) -> Value {
    match path.strip_suffix("Reference") {
        Some(stem) => reference(fields::get(status, &format!("{stem}ID")).as_str()),
        None => without_empty_values(fields::get(status, path).clone()),
    }
}

/// Puts Azure's values in place of those that it would refuse to change, and says which.
pub(crate) fn keep_create_only(
    spec: &mut Value,
    status: &Value,
    paths: &[&str],
) -> Result<(), Problem> {
    let mut kept = Vec::new();
    for path in paths {
        let (wanted, azures) = (fields::get(spec, path), azures(status, path));
        if !wanted.is_null() && !fields::agrees(wanted, &azures) {
            fields::set(spec, path, azures);
            kept.push(*path);
        }
    }
    if kept.is_empty() {
        return Ok(());
    }
    let message = format!("set at creation, and kept as Azure has them: {}", kept.join(", "));
    Err(Problem::waiting("KeptFromAzure", message))
}

/// Gives the spec Azure's values where it has none.
pub(crate) fn follow(spec: &mut Value, status: &Value, paths: &[&str]) {
    for path in paths {
        fields::fill(spec, path, azures(status, path));
    }
}

/// Adds the tags, node labels, taints and authorized ranges that the resource had, since a PUT
/// would clear them.
///
/// They are recorded when the resource becomes ours. What Azure Policy or AKS adds later therefore
/// causes no write. One that the spec names is the spec's from then on, and can be removed.
pub(crate) fn inherit(entry: &mut Entry, child: &Child) {
    let had: Value = if child.is_owned() {
        child.object.meta.annotations.json(INHERITED)
    } else {
        child.observed().unwrap_or_default()
    };
    // AKS refuses its own labels and taints in a request, and keeps them by itself.
    let is_akss = |key: &str| key.starts_with("kubernetes.azure.com/");
    let mut inherited = Map::new();

    for name in ["tags", "nodeLabels"] {
        let mut wanted = entry.spec[name].as_object().cloned().unwrap_or_default();
        let mut others = had[name].as_object().cloned().unwrap_or_default();
        others.retain(|key, _| {
            !is_akss(key) && !wanted.keys().any(|it| it.eq_ignore_ascii_case(key))
        });
        if !others.is_empty() {
            wanted.extend(others.clone());
            fields::set(&mut entry.spec, name, wanted.into());
            inherited.insert(name.to_owned(), others.into());
        }
    }

    let mut wanted = entry.spec["nodeTaints"].as_array().cloned().unwrap_or_default();
    let mut others = had["nodeTaints"].as_array().cloned().unwrap_or_default();
    others
        .retain(|it| !is_akss(taint(it).0) && !wanted.iter().any(|ours| taint(ours) == taint(it)));
    if !others.is_empty() {
        wanted.extend(others.clone());
        fields::set(&mut entry.spec, "nodeTaints", wanted.into());
        inherited.insert("nodeTaints".to_owned(), others.into());
    }

    let (mut inherited, ranges) = (Value::from(inherited), fields::get(&had, RANGES));
    if fields::get(&entry.spec, RANGES).is_null()
        && ranges.as_array().is_some_and(|it| !it.is_empty())
    {
        fields::set(&mut entry.spec, RANGES, ranges.clone());
        fields::set(&mut inherited, RANGES, ranges.clone());
    }

    if inherited != json!({}) {
        entry.annotations.insert(INHERITED.to_owned(), inherited.to_string());
    }
}

/// The key and effect of `key=value:effect`, which are what make a taint the same.
fn taint(value: &Value) -> (&str, &str) {
    let text = value.as_str().unwrap_or_default();
    let (pair, effect) = text.rsplit_once(':').unwrap_or((text, ""));
    (pair.split('=').next().unwrap_or_default(), effect)
}

/// What sending `spec` would change, in words. Settings that may hold secrets are only named.
pub(crate) fn changes(spec: &Value, status: &Value) -> Vec<String> {
    let differing = fields::leaves(spec).into_iter().filter_map(|(path, wanted)| {
        let azures = fields::at(status, &path);
        let unreadable =
            matches!(path[..], ["owner" | "azureName" | "operatorSpec", ..] | [.., "armId"]);
        if unreadable || fields::agrees(wanted, azures) {
            return None;
        }
        let name = path.join(".");
        Some(match path[..] {
            ["tags", _] | [_] | ["sku" | "identity" | "oidcIssuerProfile", _]
                if !wanted.is_array() =>
            {
                let before = if azures.is_null() { "unset".to_owned() } else { azures.to_string() };
                format!("{name} from {before} to {wanted}")
            }
            _ => name,
        })
    });
    differing.collect()
}
