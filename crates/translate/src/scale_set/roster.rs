//! The machines that a pool has, and the manifests of those that it adds.

use std::collections::HashMap;
use std::sync::Arc;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use capaso_api::{AzureMachinePoolMachineSpec, GROUP};
use capaso_plan::{Kind, Object, Observed, Problem, digest, keys};
use serde::Deserialize;
use serde_json::{Value, json};

use super::model::{self, Model};
use super::rollout::Member;
use crate::kinds;

const DELETE_MACHINE: &str = "cluster.x-k8s.io/delete-machine";

pub(super) struct Instance {
    /// Its AzureMachinePoolMachine. A cache can show a Machine first, as after a move.
    pub object: Option<Arc<Object>>,
    /// Cluster API makes it, under the same name.
    pub machine: Option<Arc<Object>>,
    pub name: Box<str>,
    pub spec: AzureMachinePoolMachineSpec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    ready: bool,
    failure_reason: Option<String>,
    conditions: Vec<Condition>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Condition {
    r#type: String,
    severity: String,
    message: String,
}

/// The pool's machines, oldest first.
pub(super) fn of(seen: &Observed) -> Vec<Instance> {
    let machine_pool = seen.owner.owner(&Kind::MACHINE_POOL);
    let machines = seen.in_cluster(Kind::MACHINE).into_iter();
    let machines = machines
        .filter(|it| machine_pool.is_some() && it.owner(&Kind::MACHINE_POOL) == machine_pool);
    let mut machines: HashMap<_, _> = machines.map(|it| (it.key.name.clone(), it)).collect();

    let objects = seen.in_cluster(kinds::POOL_MACHINE).into_iter();
    let objects =
        objects.filter(|it| it.owner(&kinds::AZURE_MACHINE_POOL).as_ref() == Some(&seen.owner.key));
    let instance = |from: &Object, object, machine| Instance {
        name: from.key.name.clone(),
        spec: from.spec().unwrap_or_default(),
        status: from.status(),
        object,
        machine,
    };
    let mut all: Vec<Instance> =
        objects.map(|it| instance(&it, Some(it.clone()), machines.remove(&it.key.name))).collect();
    all.extend(machines.values().map(|it| instance(it, None, Some(it.clone()))));
    // Names count up. Times of creation would not survive a move.
    all.sort_by(|a, b| (a.name.len(), &a.name).cmp(&(b.name.len(), &b.name)));
    all
}

impl Instance {
    fn objects(&self) -> impl Iterator<Item = &Arc<Object>> {
        self.machine.iter().chain(&self.object)
    }

    /// What to delete to be rid of it. Cluster API drains a Machine first. But a Machine that it has
    /// yet to take up would just vanish, and be made again.
    pub fn handle(&self) -> Option<&Arc<Object>> {
        let is_new = |object: &&Arc<Object>| {
            self.spec.provider_id.is_none() && object.owner(&Kind::MACHINE).is_none()
        };
        self.object.as_ref().filter(is_new).or(self.objects().next())
    }

    pub fn model(&self) -> Option<&str> {
        self.object.as_ref()?.annotation(model::ANNOTATION)
    }

    pub fn standing(&self, current: bool) -> Member {
        // Cluster API made this Machine just as its machine went.
        let is_stray = self.object.is_none() && self.spec.provider_id.is_none();
        let is_marked = self.objects().any(|it| it.meta.annotations.has(DELETE_MACHINE));
        Member {
            current,
            ready: self.status.ready,
            doomed: is_stray || is_marked || self.status.failure_reason.is_some(),
            leaving: self.objects().any(|it| it.meta.deleting),
        }
    }

    /// What its `Ready` condition says, if somebody should hear of it.
    pub fn trouble(&self) -> Option<Problem> {
        let ready = self.status.conditions.iter().find(|it| it.r#type == "Ready")?;
        let message = format!("AzureMachinePoolMachine {}: {}", self.name, ready.message);
        match ready.severity.as_str() {
            "Error" => Some(Problem::failed("MachineFailed", message)),
            "Warning" => Some(Problem::missing("MachineNotReady", message)),
            _ => None,
        }
    }
}

/// A name that is `prefix`, made short enough, and then `number`.
pub(super) fn numbered(prefix: &str, number: u64) -> String {
    const LONGEST_PREFIX: usize = 57;
    let digit = |place: u32| char::from_digit((number / 36u64.pow(place) % 36) as u32, 36);
    let digits: String = (0..5).rev().filter_map(digit).collect();
    if prefix.len() <= LONGEST_PREFIX {
        return format!("{prefix}-{digits}");
    }
    let head: String = prefix.chars().take(LONGEST_PREFIX - 7).collect();
    format!("{}-{:.6}-{digits}", head.trim_end_matches(['-', '.']), digest(&[prefix]))
}

pub(super) fn number(name: &str) -> Option<u64> {
    let digits = name.rsplit('-').next().filter(|it| it.len() == 5)?;
    u64::from_str_radix(digits, 36).ok()
}

pub(super) fn manifest(
    seen: &Observed,
    model: &Model,
    vm: &str,
    number: u64,
    zone: Option<&str>,
) -> Value {
    let pool = &seen.owner;
    let machine_pool = pool.owner(&Kind::MACHINE_POOL).map(|key| key.name).unwrap_or_default();
    let mut metadata = seen.metadata_for(&numbered(&pool.key.name, number));
    // Its Machine is to be the controller.
    metadata["ownerReferences"][0]["controller"] = false.into();
    metadata["annotations"] = json!({model::ANNOTATION: json!(model).to_string()});
    let labels = &mut metadata["labels"];
    labels["cluster.x-k8s.io/pool-name"] = label_value(&machine_pool).into();
    labels["azuremachinepool.infrastructure.cluster.x-k8s.io/machine-pool"] =
        label_value(&pool.key.name).into();
    labels[seen.cluster_name()] = "owned".into();
    if let Some(filter) = pool.meta.labels.get(keys::WATCH_FILTER) {
        labels[keys::WATCH_FILTER] = filter.into();
    }
    capaso_aso::without_empty_values(json!({
        "apiVersion": format!("{GROUP}/v1beta1"),
        "kind": kinds::POOL_MACHINE.name,
        "metadata": metadata,
        "spec": {"instanceID": vm, "failureDomain": zone},
    }))
}

/// A name as Cluster API puts it into a label: hashed with FNV-1a if it is too long for one.
fn label_value(name: &str) -> String {
    if name.len() <= 63 {
        return name.to_owned();
    }
    format!("hash_{}_z", BASE64_URL_SAFE_NO_PAD.encode(crate::names::fnv1a(name).to_be_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_count_up_and_fit_a_host_name() {
        assert_eq!(numbered("pool", 37), "pool-00011");
        assert_eq!(number("pool-00011"), Some(37));
        assert_eq!(numbered("win-p-win", 0).len(), 15);
        let [a, b] = ["a", "b"].map(|end| numbered(&format!("{}{end}", "x".repeat(70)), 0));
        assert!(a.len() == 63 && a != b, "{a}");
    }
}
