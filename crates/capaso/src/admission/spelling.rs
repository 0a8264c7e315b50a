//! "Did you mean".

use serde_json::Value;

use super::schema::UNKNOWN_FIELD;
use super::{Finding, text};

/// The known name that `name` may be a slip for: one in four letters may be wrong, and at most three.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (name, most) = (name.to_lowercase(), (name.len() / 4).clamp(1, 3));
    let near = known.into_iter().filter(|it| it.len().abs_diff(name.len()) <= most);
    let distances = near.map(|it| (strsim::osa_distance(&name, &it.to_lowercase()), it));
    distances.min().filter(|(distance, _)| *distance <= most).map(|(_, it)| it)
}

pub fn unknown_field<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    match nearest(name, known) {
        Some(it) if it.eq_ignore_ascii_case(name) => format!("is not a known field; write {it}"),
        Some(it) => format!("is not a known field; did you mean {it}?"),
        None => UNKNOWN_FIELD.to_owned(),
    }
}

/// A slip in a kind or its group would otherwise make it another project's, and so valid.
pub fn check_kind(object: &Value) -> Vec<Finding> {
    let (kind, api_version) = (text(object, "/kind"), text(object, "/apiVersion"));
    let group = api_version.split('/').next().unwrap_or_default();
    let is_known = capaso_api::KINDS.contains(&kind);
    let finding = match (group == capaso_api::GROUP, is_known) {
        (true, false) => {
            let near = nearest(kind, capaso_api::KINDS.iter().copied());
            near.map(|it| Finding::new("kind", format!("is not a known kind; did you mean {it}?")))
        }
        (false, true)
            if group.ends_with("x-k8s.io") || nearest(group, [capaso_api::GROUP]).is_some() =>
        {
            let message = format!("has no {kind}; did you mean {}?", capaso_api::API_VERSION);
            Some(Finding::new("apiVersion", message))
        }
        _ => None,
    };
    finding.into_iter().collect()
}
