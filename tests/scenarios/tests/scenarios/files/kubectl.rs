//! YAML means to capaso what it means to kubectl.

use std::fs;
use std::process::Command;

use capaso_bed::tools;
use serde_json::Value;

/// An ASO kind that capaso has no schema of, so that its spec is rendered as it was read.
const OWNER: &str = r#"
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedCluster
metadata: {name: one}
spec:
  resources:
  - apiVersion: storage.azure.com/v1api20230101
    kind: StorageAccount
    metadata: {name: one}
    spec:
      truths: [y, N, yes, No, ON, off, True, FALSE, tRUE, yES, "yes", 'on']
      whole: [0, -0, +7, 010, -010, 0o17, 0x1F, -0x1f, 0b101, 1_000, 08, 0_8, 0x, 9007199254740993]
      fractions: [1.30, 3.0, 1., .5, -.5, 1e3, 1E-2, 1_0.5, 6e, 1e999, 123456e7, ._5, +.5]
      texts: [1.33.2, 12:30:45, 2026-01-01, 2026-01-01T00:00:00Z, +, ., _1, +inf, nan, 0x1p-2, =, é, ~x]
      tagged: [!!str 1, !!int "2", !!float 3, !!bool "yes", !!binary aGk=, !custom 4]
      keys: {1: a, 1.50: b, on: c, 0x10: d, "<<": e, twice: 1, twice: 2}
      escapes: ["\t\x41\u00e9\U0001F600\e", 'it''s', "folded
        line"]
      literal: |+
        a
          b # no comment

      folded: >-
        a
        b

        c
      plain: several
        lines # a comment
      first: &first {a: 1, b: 1, deep: {c: 1}}
      second: &second {a: 2, d: 2}
      mergedFirst: {<<: *first, b: 3, deep: {e: 3}}
      mergedLast: {b: 3, <<: *first}
      mergedList: {<<: [*first, *second]}
      word: &word name
      *word : *word
"#;

const CLUSTER: &str = "
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: one}
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureASOManagedCluster, name: one}
  controlPlaneRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureASOManagedControlPlane, name: one}
";

#[test]
fn scalars_keys_and_merges_are_read_as_by_kubectl() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, OWNER).unwrap();
    let mut kubectl = Command::new(tools::kubernetes().unwrap().kubectl);
    kubectl.env_clear().args(["label", "--local", "a=b", "-o", "json", "-f"]).arg(file.path());
    let output = kubectl.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let theirs: Value = serde_json::from_slice(&output.stdout).unwrap();

    let ours = super::render(&format!("{OWNER}---{CLUSTER}")).remove(0);
    assert_eq!(ours["spec"], theirs["spec"]["resources"][0]["spec"]);
}
