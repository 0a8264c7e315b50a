//! "Did you mean".

use serde_json::Value;

use super::schema::UNKNOWN_FIELD;
use super::{Finding, text};

const CORE_GROUP: &str = "cluster.x-k8s.io";
/// Those of Cluster API's core kinds that bear on Azure.
const CORE_KINDS: [&str; 6] =
    ["Cluster", "ClusterClass", "Machine", "MachineDeployment", "MachinePool", "MachineSet"];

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
    let groups = [
        (capaso_api::GROUP, &capaso_api::KINDS[..], capaso_api::API_VERSION),
        (CORE_GROUP, &CORE_KINDS[..], crate::cluster_api::API_VERSION),
    ];
    let finding = |(right_group, kinds, right_version): (&str, &[&str], &str)| {
        // Other projects have a Cluster too, and none has one of capaso's kinds.
        let is_near = nearest(group, [right_group]).is_some()
            || (right_group != CORE_GROUP && group.ends_with("x-k8s.io"));
        match (group == right_group, kinds.contains(&kind)) {
            (true, false) => nearest(kind, kinds.iter().copied())
                .map(|it| Finding::new("kind", format!("is not a known kind; did you mean {it}?"))),
            (false, true) if is_near => {
                let message = format!("has no {kind}; did you mean {right_version}?");
                Some(Finding::new("apiVersion", message))
            }
            _ => None,
        }
    };
    groups.into_iter().filter_map(finding).collect()
}
