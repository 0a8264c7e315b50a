use serde_json::json;

use super::*;
use crate::management::installed::Configuration;
use crate::rehearsal::example;
use crate::terminal::Palette;

/// With the statuses that Cluster API would write.
fn running() -> Snapshot {
    let mut snapshot = example::running();
    snapshot.edit("Cluster", "hello", json!({"status": {"phase": "Provisioned"}}));
    for (pool, size) in [("hello-system", 1), ("hello-apps", 2)] {
        snapshot.edit(
            "MachinePool",
            pool,
            json!({"status": {"replicas": size, "readyReplicas": size}}),
        );
    }
    snapshot
}

fn tree(snapshot: &Snapshot) -> Node {
    let Configuration { gates, settings, .. } = Configuration::assumed();
    of(snapshot, &gates.providers(&settings), &clusters(snapshot)[0], Timestamp::UNIX_EPOCH)
        .unwrap()
}

fn find<'a>(root: &'a Node, kind: &str) -> &'a Node {
    root.walk().into_iter().find(|it| it.kind == kind).unwrap()
}

fn refuse_the_pool(snapshot: &mut Snapshot, reason: &str, severity: &str) {
    let ready = json!({"type": "Ready", "status": "False", "severity": severity, "reason": reason, "observedGeneration": 99,
        "message": "Operation could not be completed as it results in exceeding approved standardDSv5Family Cores quota"});
    snapshot.edit(
        "ManagedClustersAgentPool",
        "hello-apps",
        json!({"status": {"conditions": [ready]}}),
    );
}

#[test]
fn azures_error_stands_once_on_its_resource_with_the_next_step() {
    let mut snapshot = running();
    assert_eq!(tree(&snapshot).state, State::Ready);
    refuse_the_pool(&mut snapshot, "QuotaExceeded", "Warning");
    let root = tree(&example::settled(&snapshot));
    assert_eq!(root.state, State::Failed);
    let palette = Palette::default();
    assert!(include_str!("../../../../README.md").contains(&print::tree(&root, palette)));
    let roots = std::slice::from_ref(&root);
    insta::assert_snapshot!(
        [print::tree(&root, palette), print::lines(roots, palette), mermaid::of_trees(roots)]
            .join("\n")
    );
}

#[test]
fn an_error_that_aso_is_trying_to_get_past_is_no_failure_yet() {
    let mut snapshot = running();
    refuse_the_pool(&mut snapshot, "QuotaExceeded", "Warning");
    let mut snapshot = example::settled(&snapshot);
    refuse_the_pool(&mut snapshot, "Reconciling", "Info");
    assert_eq!(tree(&snapshot).state, State::Waiting);
}

#[test]
fn a_status_of_an_earlier_spec_is_not_believed() {
    for kind in ["AzureManagedControlPlane", "Cluster"] {
        let mut snapshot = running();
        snapshot.edit(
            kind,
            "hello",
            json!({"metadata": {"generation": 99}, "status": {"observedGeneration": 98}}),
        );
        assert_eq!(tree(&snapshot).state, State::Waiting, "{kind}");
    }
    let mut snapshot = running();
    snapshot.edit("MachinePool", "hello-apps", json!({"spec": {"replicas": 3}}));
    assert_eq!(tree(&snapshot).state, State::Waiting);
}

#[test]
fn a_reference_to_nothing_blocks_and_a_pause_shows_on_every_resource() {
    let mut snapshot = running();
    snapshot.lose("AzureManagedCluster", "hello");
    let root = tree(&snapshot);
    assert_eq!(
        (root.state, root.culprit().unwrap().kind.as_str()),
        (State::Blocked, "AzureManagedCluster")
    );

    let mut snapshot = running();
    snapshot.edit("Cluster", "hello", json!({"spec": {"paused": true}}));
    let root = tree(&example::settled(&snapshot));
    assert!(root.paused && root.next.contains(r#""paused":false"#));
    assert_eq!(find(&root, "ResourceGroup").ownership, Some(Ownership::Paused));
}

#[test]
fn owner_references_in_a_circle_end() {
    let mut snapshot = running();
    let owner = |name: &str| json!({"metadata": {"ownerReferences": [{"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "MachinePool", "name": name}]}});
    snapshot.edit("MachinePool", "hello-apps", owner("hello-system"));
    snapshot.edit("MachinePool", "hello-system", owner("hello-apps"));
    assert_eq!(find(&tree(&snapshot), "ManagedCluster").state, State::Ready);
}
