//! Who may do what: admission policies, roles, and CAPZ's webhooks.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::Value;

use super::Severity::{Error, Warning};
use super::versions::INSTALL;
use super::{Finding, Patient};
use crate::capz::is_capzs_manager;
use crate::installation;
use crate::kubernetes::{CLUSTER_ROLE, CLUSTER_ROLE_BINDING, DEPLOYMENT, WEBHOOKS};
use crate::management::Snapshot;
use crate::management::installed::{CAPASO, deployments};
use crate::manifest::{items, key_of, text};

/// Whether `live` says all that `shipped` says. The API server adds defaults.
fn holds(live: &Value, shipped: &Value) -> bool {
    match (live, shipped) {
        (_, Value::Object(fields)) => fields.iter().all(|(name, field)| holds(&live[name], field)),
        (Value::Array(live), Value::Array(shipped)) => {
            live.len() == shipped.len() && live.iter().zip(shipped).all(|(a, b)| holds(a, b))
        }
        (Value::Null, Value::Array(shipped)) => shipped.is_empty(),
        _ => live == shipped,
    }
}

/// Building them takes longer than all checks together.
pub(super) static POLICIES: LazyLock<Vec<Value>> = LazyLock::new(capaso_api::policies);

pub(super) fn policies(Patient { snapshot, .. }: &Patient) -> Vec<Finding> {
    let finding = |shipped: &Value| {
        let key = key_of(shipped);
        let (severity, problem) = match snapshot.stored(&key) {
            None => (Error, "is missing, so its rules are not enforced"),
            Some(live) if !holds(&live["spec"], &shipped["spec"]) => {
                (Warning, "is not the one that this version ships")
            }
            Some(_) => return None,
        };
        Some(Finding::new(severity, format!("{} {} {problem}", key.kind.name, key.name), INSTALL))
    };
    POLICIES.iter().filter_map(finding).collect()
}

pub(super) fn roles(Patient { snapshot, .. }: &Patient) -> Vec<Finding> {
    let deployment = deployments(snapshot, CAPASO).next();
    let account = deployment
        .and_then(|it| it["spec"]["template"]["spec"]["serviceAccountName"].as_str())
        .unwrap_or(CAPASO);
    let is_ours = |subject: &Value| {
        subject["kind"] == "ServiceAccount"
            && subject["name"] == account
            && deployment.is_none_or(|it| it["metadata"]["namespace"] == subject["namespace"])
    };
    let bindings = snapshot
        .of_kind(&CLUSTER_ROLE_BINDING)
        .filter(|(_, it)| items(&it["subjects"]).iter().any(is_ours));
    let roles = bindings
        .filter_map(|(_, it)| snapshot.stored(&CLUSTER_ROLE.key("", text(&it["roleRef"]["name"]))));
    let granted: Vec<&Value> = roles
        .flat_map(|role| items(&role["rules"]))
        .filter(|it| it["resourceNames"].is_null())
        .collect();
    if granted.is_empty() {
        return vec![Finding::new(
            Error,
            format!("no ClusterRole is bound to the ServiceAccount {account}"),
            INSTALL,
        )];
    }

    let covers = |rule: &Value, field: &str, wanted: &Value| {
        items(&rule[field]).iter().any(|it| it == wanted || it == "*")
    };
    let mut lacking = BTreeSet::new();
    let shipped = installation::controller().unwrap_or_default();
    for rule in shipped
        .iter()
        .filter(|it| it["kind"] == *CLUSTER_ROLE.name)
        .flat_map(|role| items(&role["rules"]))
    {
        for group in items(&rule["apiGroups"]) {
            for resource in items(&rule["resources"]) {
                let rules = || {
                    granted.iter().filter(|it| {
                        covers(it, "apiGroups", group) && covers(it, "resources", resource)
                    })
                };
                let verbs = items(&rule["verbs"])
                    .iter()
                    .filter(|verb| !rules().any(|it| covers(it, "verbs", verb)));
                let target = format!("{}.{}", text(resource), text(group));
                lacking.extend(
                    verbs.map(|verb| format!("{} {}", text(verb), target.trim_end_matches('.'))),
                );
            }
        }
    }
    let named: Vec<&str> = lacking.iter().map(String::as_str).take(8).collect();
    let more = if lacking.len() > named.len() {
        format!(" and {} more", lacking.len() - named.len())
    } else {
        String::new()
    };
    let problem = format!("the ServiceAccount {account} may not {}{more}", named.join(", "));
    (!lacking.is_empty()).then(|| Finding::new(Error, problem, INSTALL)).into_iter().collect()
}

fn is_running_capz(deployment: &Value) -> bool {
    is_capzs_manager(deployment) && deployment["spec"]["replicas"] != 0
}

/// Whether CAPZ runs the clusters. Installing capaso over it, or stopping it, would then go round
/// the takeover's checks and its backup.
pub(super) fn is_capz_in_charge(snapshot: &Snapshot) -> bool {
    snapshot.of_kind(&DEPLOYMENT).any(|(_, it)| is_running_capz(it))
        && deployments(snapshot, CAPASO).next().is_none()
}

pub(super) fn capz(Patient { snapshot, .. }: &Patient) -> Vec<Finding> {
    // Their names are such as `default.azurecluster.infrastructure.cluster.x-k8s.io`.
    let is_capzs = |hook: &Value| {
        text(&hook["name"]).strip_suffix(capaso_api::GROUP).is_some_and(|it| it.contains(".azure"))
    };
    let configurations = WEBHOOKS.into_iter().flat_map(|kind| snapshot.of_kind(&kind));
    let hooks = configurations.filter(|(_, it)| items(&it["webhooks"]).iter().any(is_capzs)).map(
        |(key, _)| {
            let problem = format!(
                "CAPZ's {} {} is still there, and blocks every write once CAPZ has gone",
                key.kind.name, key.name
            );
            Finding::new(
                Error,
                problem,
                format!("kubectl delete {} {}", key.kind.name.to_lowercase(), key.name),
            )
        },
    );
    let running = snapshot.of_kind(&DEPLOYMENT).filter(|(_, it)| is_running_capz(it));
    let running = running.map(|(key, _)| {
        let remedy =
            format!("kubectl -n {} scale deployment {} --replicas=0", key.namespace, key.name);
        Finding::new(
            Error,
            format!("CAPZ's {key} is not stopped, so two controllers may write the same objects"),
            remedy,
        )
    });
    hooks.chain(running).collect()
}
