use simulated_azure::Lock;

use super::*;

#[test]
fn a_fault_lasts_as_long_as_its_guard_and_is_journalled() {
    let azure = with_network();
    let mut changes = azure.changes();
    let fault = azure.fail(Method::PUT, &CLUSTER.to_lowercase(), 400, "QuotaExceeded", "No cores.");
    changes.mark_unchanged();
    assert_eq!(
        azure.start(Method::PUT, CLUSTER, cluster_body()).failure().unwrap().message,
        "No cores."
    );
    assert!(changes.has_changed().unwrap());
    drop(fault);
    assert_eq!(azure.put(CLUSTER, cluster_body()), "ok");

    let journal = azure.journal(GROUP);
    let calls = Vec::from_iter(
        journal
            .iter()
            .map(|call| (call.id.as_str(), call.poll, call.status, call.error_code.as_deref())),
    );
    assert_eq!(
        calls,
        [
            (CLUSTER, false, 400, Some("QuotaExceeded")),
            (CLUSTER, false, 201, None),
            (CLUSTER, true, 200, None)
        ]
    );
    assert_eq!(journal[0].body, cluster_body());
}

#[test]
fn a_scope_matches_whole_segments() {
    let azure = with_network();
    assert_eq!(azure.put(&format!("{GROUP}2"), located(json!({}))), "ok");
    assert_eq!(azure.journal(GROUP), []);
    assert_eq!(azure.resources(GROUP).len(), 3);
    assert_eq!(azure.resources("").len(), 4);
}

#[test]
fn a_failed_operation_leaves_a_failed_resource_that_a_put_mends() {
    let azure = with_network();
    let fault = azure.fail_operation(Method::PUT, CLUSTER, "AllocationFailed", "No room.");
    assert_eq!(azure.put(CLUSTER, cluster_body()), "AllocationFailed");
    assert_eq!(azure.property(CLUSTER, "provisioningState"), "Failed");
    assert_eq!(azure.nodes(), []);
    drop(fault);
    assert_eq!(azure.put(CLUSTER, cluster_body()), "ok");
    assert_eq!(azure.nodes().len(), 2);
}

#[test]
fn an_abandoned_operation_ends_once_it_has_been_seen() {
    let azure = with_cluster();
    azure.start(Method::PUT, CLUSTER, cluster_body());
    let state = || {
        azure.start(Method::GET, CLUSTER, Value::Null).body["properties"]["provisioningState"]
            .clone()
    };
    assert_eq!([state(), state()], ["Updating", "Succeeded"]);

    azure.start(Method::PUT, &pool("p"), child(json!({})));
    assert_eq!([azure.delete(CLUSTER), azure.delete(CLUSTER)], ["OperationNotAllowed", "ok"]);
}

#[test]
fn deleting_a_group_refuses_new_work_in_it_and_cancels_the_old() {
    let azure = with_network();
    let holds = [azure.hold(GROUP), azure.hold(CLUSTER)];
    let creating = azure.start(Method::PUT, CLUSTER, cluster_body());
    assert_eq!(azure.delete(GROUP), "running");
    assert_eq!(azure.put(&pool("p"), child(json!({}))), "ResourceGroupBeingDeleted");
    drop(holds);
    assert_eq!(azure.get(GROUP), None);
    assert_eq!(azure.end(&creating), "Canceled");
}

#[test]
fn a_lock_protects_what_is_below_and_above_it() {
    let azure = with_cluster();
    let lock = azure.lock(CLUSTER, Lock::CanNotDelete);
    assert_eq!([GROUP, CLUSTER, &pool("system")].map(|id| azure.delete(id)), ["ScopeLocked"; 3]);
    assert_eq!(azure.put(CLUSTER, cluster_body()), "ok");
    drop(lock);
    let _lock = azure.lock(GROUP, Lock::ReadOnly);
    assert_eq!(azure.put(CLUSTER, cluster_body()), "ScopeLocked");
}

#[test]
fn an_appended_tag_meets_a_required_one() {
    let azure = with_cluster();
    let _required = azure.require_tag(GROUP, "owner");
    assert_eq!(azure.put(CLUSTER, cluster_body()), "RequestDisallowedByPolicy");
    assert_eq!(azure.put(&pool("p"), child(json!({}))), "ok");
    let _appended = azure.append_tag(GROUP, "Owner", "platform");
    assert_eq!(azure.put(CLUSTER, cluster_body()), "ok");
    assert_eq!(azure.get(CLUSTER).unwrap()["tags"], json!({"Owner": "platform"}));
}

#[test]
fn a_type_without_a_model_can_be_seeded_and_read_but_not_written() {
    let (azure, id) = (with_network(), format!("{GROUP}/providers/Microsoft.KeyVault/vaults/v"));
    azure.seed(&id, located(json!({"sku": "standard"})));
    assert_eq!(azure.start(Method::GET, &id, Value::Null).body["properties"]["sku"], "standard");
    assert_eq!(azure.put(&id, located(json!({}))), "InvalidResourceType");
}

#[test]
fn a_held_operation_that_was_seen_ends_with_the_hold_though_nobody_looks_again() {
    let azure = with_cluster();
    let held = azure.hold(CLUSTER);
    azure.start(Method::PUT, CLUSTER, cluster_body());
    azure.start(Method::GET, CLUSTER, Value::Null);
    assert_eq!(azure.property(CLUSTER, "provisioningState"), "Updating");
    drop(held);
    assert_eq!(azure.property(CLUSTER, "provisioningState"), "Succeeded");
}
