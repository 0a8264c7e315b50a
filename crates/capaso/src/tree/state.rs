//! How one object stands.

use capaso_aso::Outcome;
use capaso_plan::{Key, Object, keys};
use serde_json::Value;

use super::{Node, Ownership, State, advice};
use crate::management::Snapshot;
use crate::manifest::{annotation, condition, id_of, is_deleting, items, outcome, text};

/// An object that another refers to.
pub(super) fn absent(snapshot: &Snapshot, key: &Key) -> Node {
    let mut node = Node::named(key);
    if snapshot.forbidden.contains(&key.kind) {
        node.message = "this user may not read it".to_owned();
    } else if key.kind.name.starts_with("Azure") || key.kind.group != capaso_api::GROUP {
        (node.state, node.reason) = (State::Blocked, "NotFound".to_owned());
        node.message = "it does not exist".to_owned();
        node.next = "apply it, or correct the reference to it".to_owned();
    } else {
        (node.state, node.detail) = (State::Ready, "not capaso's".to_owned());
    }
    node
}

fn is_current(object: &Value, observed: &Value) -> bool {
    observed.as_i64().is_none_or(|it| Some(it) >= object["metadata"]["generation"].as_i64())
}

/// One of capaso's kinds.
pub(super) fn of_ours(key: &Key, object: &Value, is_retrying: &dyn Fn() -> bool) -> Node {
    let (ready, mut node) = (condition(object, "Ready"), Node::named(key));
    node.paused = condition(object, "Paused")["status"] == "True";
    node.detail = text(&object["status"]["version"]).to_owned();
    if annotation(object, "cluster.x-k8s.io/managed-by").is_some() {
        node.state = if object["status"]["ready"] == true { State::Ready } else { State::Waiting };
        node.detail = "managed by another controller".to_owned();
        return node;
    }
    if ready.is_null() || (!is_current(object, &ready["observedGeneration"]) && !node.paused) {
        node.message = "capaso has not reported on this spec yet".to_owned();
        node.next = "if that lasts, run `capaso doctor`".to_owned();
        return node;
    }
    let reason = text(&ready["reason"]);
    node.state = match text(&ready["severity"]) {
        "Error" if !(["Failed", "DeletionFailed"].contains(&reason) && is_retrying()) => {
            State::Failed
        }
        "Warning" => State::Blocked,
        _ if is_deleting(object) => State::Deleting,
        _ if ready["status"] == "True" => State::Ready,
        _ => State::Waiting,
    };
    if ready["status"] != "True" {
        (node.reason, node.message) = (reason.to_owned(), text(&ready["message"]).to_owned());
        node.next = advice::for_owner(key, reason);
    }
    if node.paused && annotation(object, keys::PAUSED).is_some() {
        node.next = advice::resume(key);
    }
    let is_aside = |it: &&Value| {
        let is_routine = it["severity"] == "Info"
            && (node.state != State::Ready || it["message"] == ready["message"]);
        it["status"] == "False"
            && !it["message"].is_null()
            && it["message"] != ready["message"]
            && !is_routine
    };
    let aside = items(&object["status"]["conditions"]).iter().filter(is_aside);
    node.warnings =
        aside.map(|it| format!("{}: {}", text(&it["reason"]), text(&it["message"]))).collect();
    node.warnings.dedup();
    node
}

/// A Cluster, or a pool, deployment, control plane or Machine of Cluster API's.
pub(super) fn of_cluster_api(key: &Key, object: &Value) -> Node {
    let (spec, status, mut node) = (&object["spec"], &object["status"], Node::named(key));
    let has_all = spec["replicas"].as_i64().is_none_or(|wanted| {
        let count = |name: &str| status[name].as_i64().unwrap_or_default();
        node.detail = format!("{}/{wanted} ready", count("readyReplicas"));
        let is_rolling = condition(object, "RollingOut")["status"] == "True";
        count("readyReplicas") == wanted && count("replicas") == wanted && !is_rolling
    });
    let topology = condition(object, "TopologyReconciled");
    let (runs, explanation) = match (&*key.kind.name, text(&status["phase"])) {
        ("Cluster", phase) => (phase == "Provisioned" && topology["status"] != "False", topology),
        ("Machine", phase) => (phase == "Running", condition(object, "NodeHealthy")),
        _ => (!status.is_null(), &Value::Null),
    };
    node.state = match () {
        () if is_deleting(object) => State::Deleting,
        () if status["phase"] == "Failed" => State::Failed,
        () if explanation["reason"] == "ReconcileFailed" => State::Blocked,
        () if runs && has_all && is_current(object, &status["observedGeneration"]) => State::Ready,
        () => State::Waiting,
    };
    if node.state != State::Ready && !explanation.is_null() && explanation["status"] != "True" {
        node.reason = text(&explanation["reason"]).to_owned();
        node.message = text(&explanation["message"]).to_owned();
    }
    if spec["paused"] == true {
        (node.paused, node.next) = (true, advice::resume(key));
    }
    node
}

/// An ASO object that `owner` plans with or controls.
pub(super) fn of_resource(snapshot: &Snapshot, object: &Object, owner: &Key) -> Node {
    let manifest = snapshot.stored(&object.key).map_or(&Value::Null, |it| it);
    let mut node = Node::named(&object.key);
    let ownership =
        if object.is_controlled_by(owner) { Ownership::of(object) } else { Ownership::Shared };
    node.id = id_of(manifest).map(|id| id.to_string());
    node.paused = object.meta.annotations.has(keys::PRE_PAUSE_POLICY);
    let is_running = object.meta.annotations.has(capaso_aso::annotation::POLLER_ID);
    node.state = match outcome(manifest) {
        Outcome::Failed { code, message } => {
            node.next = advice::for_azure(owner, &code, object.meta.deleting);
            (node.reason, node.message) = (code, message.trim().to_owned());
            State::Failed
        }
        _ if object.meta.deleting => State::Deleting,
        Outcome::NotFound if matches!(ownership, Ownership::Brought | Ownership::Frozen) => {
            (node.reason, node.message) =
                ("NotFound".to_owned(), "Azure no longer has it".to_owned());
            State::Failed
        }
        Outcome::Succeeded if !is_running => State::Ready,
        _ => State::Waiting,
    };
    node.ownership = Some(ownership);
    node
}
