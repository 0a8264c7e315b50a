//! Names of Azure resources, and of the ASO objects that stand for them.

use capaso_aso::ArmId;
use capaso_aso::kind::AsoKind;
use capaso_plan::{Kind, Observed, Problem};
use serde_json::{Value, json};

/// CAPZ's Kubernetes name for an Azure name.
pub(crate) fn normalize(name: &str) -> String {
    let lower = name.to_lowercase();
    let legal = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || it == '-';
    let runs: Vec<&str> = lower.split(|it| !legal(it)).filter(|run| !run.is_empty()).collect();
    runs.join("-").trim_matches('-').to_owned()
}

/// A name that is to be one segment of an ARM ID, and so must not be able to add another.
pub(crate) fn segment<'a>(field: &str, name: &'a str) -> Result<&'a str, Problem> {
    if !ArmId::is_name(name) {
        let remedy = format!("{name:?} is not an Azure name; give one without any of / \\ ? # %");
        return Err(Problem::invalid(field, remedy));
    }
    Ok(name)
}

/// The hash that CAPZ and Cluster API put into names.
pub(crate) fn fnv1a(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// Whether a Kubernetes name is safe in the path of a request.
pub(crate) fn is_object_name(name: &str) -> bool {
    let legal = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || "-.".contains(it);
    name.chars().all(legal) && name.starts_with(|it: char| it.is_ascii_alphanumeric())
}

/// The `spec.owner` of a resource in `parent`. It names an object only if that is this cluster's,
/// since another's may go at any time and would take ours with it.
pub(crate) fn owner(seen: &Observed, kind: AsoKind, parent: &ArmId) -> Value {
    match seen.resource(&Kind::aso(kind), parent) {
        Some(it) if seen.is_this_clusters(&it.object) => json!({"name": it.object.key.name}),
        Some(_) => json!({"armId": parent.as_str()}),
        None => json!({"name": normalize(parent.name())}),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_run_of_other_characters_becomes_one_hyphen() {
        assert_eq!(normalize("My_RG.(1)"), "my-rg-1");
        assert_eq!(normalize("a-_b"), "a--b");
        assert_eq!(normalize("資源"), "");
    }

    #[test]
    fn a_name_cannot_reach_another_resource() {
        for name in ["", "..", "a/b", "a?b", "a%2fb", "a\nb"] {
            assert!(segment("spec.name", name).is_err(), "{name:?}");
        }
        assert_eq!(segment("spec.name", "My_RG.(1)"), Ok("My_RG.(1)"));
    }
}
