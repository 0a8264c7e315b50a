//! The parts of Cluster API's objects that capaso reads, in v1beta2 or v1beta1.

use serde::Deserialize;

/// The spec of a Cluster.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterSpec {
    pub paused: bool,
    pub cluster_network: ClusterNetwork,
    pub control_plane_ref: Option<Reference>,
    pub infrastructure_ref: Option<Reference>,
}

/// The address ranges inside a cluster.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ClusterNetwork {
    pub pods: NetworkRanges,
    pub services: NetworkRanges,
}

/// A list of address ranges.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NetworkRanges {
    pub cidr_blocks: Vec<String>,
}

/// The spec of a MachinePool.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MachinePoolSpec {
    pub cluster_name: String,
    pub replicas: Option<i32>,
    pub failure_domains: Vec<String>,
    pub template: MachineTemplate,
}

/// What each machine of a pool looks like.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct MachineTemplate {
    pub spec: MachineSpec,
}

/// The spec of a Machine.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MachineSpec {
    pub version: Option<String>,
    pub infrastructure_ref: Reference,
    pub failure_domain: Option<String>,
    pub bootstrap: Bootstrap,
}

/// Where a machine's bootstrap data is, once its provider has made it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Bootstrap {
    pub data_secret_name: Option<String>,
}

/// Names an object in the same namespace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "WrittenReference")]
pub struct Reference {
    pub api_group: String,
    pub kind: String,
    pub name: String,
}

/// v1beta2 writes `apiGroup` where v1beta1 writes `apiVersion`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WrittenReference {
    api_group: Option<String>,
    api_version: String,
    kind: String,
    name: String,
}

impl From<WrittenReference> for Reference {
    fn from(written: WrittenReference) -> Self {
        let (group, _version) = written.api_version.split_once('/').unwrap_or_default();
        Self {
            api_group: written.api_group.unwrap_or_else(|| group.into()),
            kind: written.kind,
            name: written.name,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn a_reference_reads_the_same_in_both_versions() {
        let old = json!({"apiVersion": "example.com/v1", "kind": "K", "name": "n", "uid": "1"});
        let new = json!({"apiGroup": "example.com", "kind": "K", "name": "n"});
        let old: Reference = from_value(old).unwrap();
        assert_eq!(old.api_group, "example.com");
        assert_eq!(old, from_value(new).unwrap());
    }
}
