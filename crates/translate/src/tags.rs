//! The Azure tags that CAPZ puts on a cluster's resources.

use std::collections::BTreeMap;

pub(crate) type Tags = BTreeMap<String, String>;

/// On a group and a managed cluster: the `additionalTags`, from which CAPZ tells what to remove.
pub(crate) const LAST_APPLIED: &str = "sigs.k8s.io/cluster-api-provider-azure-last-applied-tags";
pub(crate) const ROLE: &str = "sigs.k8s.io_cluster-api-provider-azure_role";
pub(crate) const NAME: &str = "Name";

/// The tag that says, with the value `owned`, that a resource was made for this cluster.
pub(crate) fn owned(cluster: &str) -> String {
    format!("sigs.k8s.io_cluster-api-provider-azure_cluster_{cluster}")
}

/// The tags of a resource called `name`. The user's may replace the name and the role.
pub(crate) fn common(cluster: &str, name: &str, additional: &Tags) -> Tags {
    let mut tags = Tags::from([(NAME.into(), name.into()), (ROLE.into(), "common".into())]);
    // Azure compares tag names without case, and refuses two that are equal.
    tags.retain(|ours, _| !additional.keys().any(|theirs| theirs.eq_ignore_ascii_case(ours)));
    tags.extend(additional.clone());
    tags.insert(owned(cluster), "owned".into());
    tags
}

/// The tags of a resource whose name and role, where its kind has them, are not the user's to set.
pub(crate) fn of(cluster: &str, name: Option<&str>, role: Option<&str>, additional: &Tags) -> Tags {
    let mut tags = additional.clone();
    for (key, value) in [(NAME, name), (ROLE, role)] {
        let respelt = tags.keys().any(|theirs| theirs != key && theirs.eq_ignore_ascii_case(key));
        match value {
            Some(_) if respelt => drop(tags.remove(key)),
            Some(value) => drop(tags.insert(key.into(), value.into())),
            None => {}
        }
    }
    tags.insert(owned(cluster), "owned".into());
    tags
}
