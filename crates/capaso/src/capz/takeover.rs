//! The steps that put capaso in CAPZ's place.

use std::rc::Rc;

use anyhow::{Context, Result};
use capaso_plan::{Key, Kind, View, from_capz, keys};
use capaso_translate::kinds;
use jiff::Timestamp;
use serde_json::Value;

use super::components::{self, INVENTORY, REPLICAS, is_capzs_manager, is_capzs_webhook};
pub use super::successor::Wish;
use super::{CAPASO, CAPZ, PROVIDER, aso, owners, successor};
use crate::kubernetes::{CRD, DEPLOYMENT, MUTATING, VALIDATING};
use crate::management::Snapshot;
use crate::management::installed::Configuration;
use crate::manifest::{annotation, cluster_of, condition, is_deleting, items, key_of, text};
use crate::preview::{self, Resource};
use crate::procedure::{Change, Procedure, Wait};
use crate::rehearsal::Rehearsal;

pub const STOP: &str = "Stop CAPZ";

/// CAPZ's Deployment.
fn capz(snapshot: &Snapshot) -> Result<&Value> {
    let mut all = snapshot.of_kind(&DEPLOYMENT).map(|(_, it)| &**it);
    all.find(|it| is_capzs_manager(it)).context(
        "this cluster has no Deployment of CAPZ; to install capaso, see `capaso manifests`",
    )
}

pub fn has_begun(snapshot: &Snapshot) -> Result<bool> {
    Ok(annotation(capz(snapshot)?, REPLICAS).is_some())
}

pub struct Takeover {
    /// All steps after the backup.
    pub procedure: Procedure,
    /// What `--force` overrules.
    pub doubts: Vec<String>,
    /// The objects that capaso will take up.
    pub owners: Vec<Key>,
}

pub fn plan(snapshot: &Snapshot, wish: &Wish) -> Result<Takeover> {
    let (capz, mut procedure) = (capz(snapshot)?, Procedure::default());
    let ours = successor::objects(wish, capz, snapshot, &mut procedure)?;
    let (crds, rest): (Vec<_>, Vec<_>) = ours.into_iter().partition(|it| it["kind"] == *CRD.name);
    let (first, rest): (Vec<_>, Vec<_>) =
        rest.into_iter().partition(|it| it["kind"] == "Namespace");
    let deployment =
        rest.iter().find(|it| it["kind"] == *DEPLOYMENT.name).cloned().unwrap_or_default();
    let configuration = Configuration::of(&deployment).context(
        "capaso would not start with these flags; check them, and those of CAPZ's Deployment",
    )?;
    let is_installed = snapshot.stored(&key_of(&deployment)).is_some();
    if let Some(owner) = items(&capz["metadata"]["ownerReferences"]).first() {
        procedure.obstacles.push(format!(
            "{} {} installs CAPZ, and would undo this; stop its operator, and delete it with --cascade=orphan",
            text(&owner["kind"]),
            text(&owner["name"])
        ));
    }

    let stop = components::stop(capz);
    let stopped = (stop.is_some() || !is_installed).then(|| components::until_stopped(capz));
    procedure.step(STOP, stop.into_iter().chain(stopped));

    let webhooks = [MUTATING, VALIDATING].into_iter().flat_map(|kind| snapshot.of_kind(&kind));
    let webhooks = webhooks.filter(|(_, it)| is_capzs_webhook(it));
    procedure.step("Remove its webhooks", webhooks.map(|(key, _)| Change::Delete(key.clone())));

    let is_served = |(key, object): &(&Key, &Value)| {
        let (namespaces, filter) =
            (&configuration.namespaces, configuration.watch_filter.as_deref());
        owners::has_resources(key, object)
            && (namespaces.is_empty() || namespaces.iter().any(|it| **it == *key.namespace))
            && filter.is_none_or(|it| object["metadata"]["labels"][keys::WATCH_FILTER] == it)
    };
    let owners: Vec<(&Key, &Value)> = owners::all(snapshot).filter(is_served).collect();
    let announced = owners
        .iter()
        .filter(|_| !is_installed)
        .filter_map(|(_, it)| Change::edit(it, owners::announce));
    procedure.step("Mark its objects, so that capaso keeps what CAPZ made of them", announced);
    let doubts = match components::is_past_the_checks(capz) {
        true => Vec::new(),
        false => doubts(&procedure.foresee(snapshot)?, &owners, &configuration),
    };

    let crds = crds.into_iter().filter_map(|crd| match snapshot.stored(&key_of(&crd)) {
        Some(live) if live["metadata"]["labels"][PROVIDER] == CAPASO => None,
        Some(_) => Some(replace_crd(crd)),
        None => Some(Change::Apply(crd)),
    });
    let clusters = snapshot.of_kind(&kinds::AZURE_CLUSTER);
    let statuses = clusters.filter_map(|(_, it)| Change::status(it, owners::status_for_capaso));
    procedure.step("Update the CRDs in place", crds.chain(statuses));

    procedure.step("Detach its ASO, so that clusterctl never removes that", aso::detach(snapshot));
    aso::widen(snapshot, &mut procedure);

    let is_missing = |object: &Value| snapshot.stored(&key_of(object)).is_none();
    let mut changes: Vec<Change> =
        first.into_iter().filter(is_missing).map(Change::Apply).collect();
    if snapshot.serves(&INVENTORY, "v1alpha3") {
        changes.extend(
            Some(successor::inventory_entry(&wish.namespace))
                .filter(is_missing)
                .map(Change::Create),
        );
        let entries = snapshot.of_kind(&INVENTORY).filter(|(key, _)| *key.name == *CAPZ);
        changes.extend(entries.map(|(key, _)| Change::Delete(key.clone())));
    }
    procedure.step("Correct clusterctl's inventory", changes);

    let live = snapshot.stored(&key_of(&deployment));
    let is_same = live.is_some_and(|live| {
        ["image", "args"].iter().all(|it| {
            let path = format!("/spec/template/spec/containers/0/{it}");
            live.pointer(&path) == deployment.pointer(&path)
        })
    });
    let applied = rest.into_iter().filter(|it| is_missing(it) || (*it == deployment && !is_same));
    let is_active = |object: &Value| !is_paused(snapshot, object);
    let awaited = owners.iter().filter(|(_, it)| is_active(it)).map(|(key, _)| (*key).clone());
    let taken = Wait::each("it has found all that CAPZ made", awaited.collect(), |it| {
        (annotation(it, keys::FROM_CAPZ) == Some(from_capz::LOOKING)).then(|| {
            format!("capaso is still looking. {}", text(&condition(it, "Ready")["message"]))
        })
    });
    let started = [components::until_running(key_of(&deployment)), Change::Await(taken)];
    procedure.step("Start capaso", applied.map(Change::Apply).chain(started));
    let pools = owners.iter().filter(|(key, _)| key.kind == kinds::AZURE_MACHINE_POOL);
    let pools: Vec<String> =
        pools.map(|(key, _)| format!("{}/{}", key.namespace, key.name)).collect();
    procedure.notes.extend((!pools.is_empty()).then(|| {
        format!(
            "to scale or upgrade these AzureMachinePools, you will have to replace them: {}",
            pools.join(", ")
        )
    }));
    procedure
        .notes
        .push("suspend whatever installs CAPZ from Git, or it will undo this".to_owned());
    Ok(Takeover {
        procedure,
        doubts,
        owners: owners.into_iter().map(|(key, _)| key.clone()).collect(),
    })
}

/// Deleting a CRD would delete its objects, so its spec and labels are replaced.
pub(super) fn replace_crd(new: Value) -> Change {
    let key = key_of(&new);
    let edit = move |crd: &mut Value| {
        crd["spec"] = new["spec"].clone();
        for field in ["labels", "annotations"] {
            // The contract's label, and cert-manager's order to inject a certificate.
            let is_providers = |name: &str| {
                name.contains("cluster.x-k8s.io") || name.starts_with("cert-manager.io/")
            };
            let mut pairs = crd["metadata"][field].as_object().cloned().unwrap_or_default();
            pairs.retain(|name, _| !is_providers(name));
            pairs.extend(new["metadata"][field].as_object().cloned().unwrap_or_default());
            crd["metadata"][field] = pairs.into();
        }
    };
    Change::Edit(key, Rc::new(edit))
}

pub(super) fn is_paused(snapshot: &Snapshot, object: &Value) -> bool {
    let cluster = cluster_of(object).and_then(|key| snapshot.stored(&key));
    annotation(object, keys::PAUSED).is_some()
        || cluster.is_some_and(|it| it["spec"]["paused"] == true)
}

/// What capaso could not run, and what it would do to Azure at once.
fn doubts(
    after: &Snapshot,
    owners: &[(&Key, &Value)],
    configuration: &Configuration,
) -> Vec<String> {
    let mut doubts = Vec::new();
    for (key, object) in owners {
        let findings = crate::offline::check(object);
        doubts.extend(findings.iter().map(|finding| format!("{key}: {finding}")));
        if is_deleting(object) {
            doubts.push(format!("{key} is being deleted; let CAPZ finish that"));
        } else if object["status"]["ready"] != true && !is_paused(after, object) {
            doubts.push(format!(
                "{key} is not ready, so capaso would go on with it in Azure; let CAPZ finish"
            ));
        }
    }
    // A rehearsal knows of Azure only what ASO objects tell, and CAPZ's machines have none.
    let mut stage = after.clone();
    stage.served = None;
    let machines =
        [Kind::MACHINE, kinds::AZURE_MACHINE, kinds::AZURE_MACHINE_POOL, kinds::POOL_MACHINE];
    let machines = machines.iter().flat_map(|kind| after.of_kind(kind));
    machines.for_each(|(key, _)| stage.remove(key));
    let mut rehearsal = Rehearsal::new(&stage, configuration, Timestamp::now());
    rehearsal.clusters.extend(owners.iter().filter_map(|(_, it)| cluster_of(it)));
    rehearsal.run();
    let is_of_aks = |resource: &Resource| {
        let (namespace, name) = resource.cluster.split_once('/').unwrap_or_default();
        let cluster = after.stored(&Kind::CLUSTER.key(namespace, name));
        cluster
            .is_some_and(|it| it["spec"]["infrastructureRef"]["kind"] != *kinds::AZURE_CLUSTER.name)
    };
    doubts.extend(preview::disturbances(&rehearsal, &is_of_aks));
    doubts
}

/// What capaso has kept of CAPZ's, and what it reports as wrong.
pub fn report(snapshot: &Snapshot, owners: &[Key]) -> Vec<String> {
    let lines =
        owners.iter().filter_map(|key| Some((key, snapshot.stored(key)?))).flat_map(|(key, it)| {
            let told = [condition(it, from_capz::CONDITION), condition(it, "Ready")];
            let told = told.into_iter().filter(|it| it["status"] == "False");
            let told = told.filter(|it| it["type"] != "Ready" || it["severity"] != "Info");
            told.map(move |it| format!("{key}: {}", text(&it["message"])))
        });
    lines.collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::rehearsal::example;

    /// The doubts about a running cluster, after `change`.
    fn doubts_after(change: impl FnOnce(&mut Snapshot)) -> String {
        let mut snapshot = example::running();
        let labels = json!({"control-plane": "capz-controller-manager"});
        let capz = json!({
            "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"namespace": "capz-system", "name": "capz"},
            "spec": {"replicas": 1, "selector": {"matchLabels": labels}},
        });
        snapshot.put(capz).unwrap();
        change(&mut snapshot);
        let wish =
            Wish { image: "capaso".into(), namespace: "capaso-system".into(), flags: Vec::new() };
        plan(&snapshot, &wish).unwrap().doubts.join("\n")
    }

    fn fail(snapshot: &mut Snapshot) {
        snapshot.edit("AzureManagedMachinePool", "hello-apps", json!({"status": {"ready": false}}));
    }

    #[test]
    fn only_what_is_unready_or_would_change_azure_is_doubted() {
        assert_eq!(doubts_after(|_| {}), "");
        assert!(doubts_after(fail).contains("hello-apps is not ready"));
        let lost = doubts_after(|it| it.lose("ManagedClustersAgentPool", "hello-apps"));
        assert!(lost.contains("hello-apps would be created in Azure"), "{lost}");
        let scaled = doubts_after(|it| {
            it.edit("MachinePool", "hello-apps", json!({"spec": {"replicas": 7}}))
        });
        assert!(scaled.contains("would change in Azure: count: 2 → 7"), "{scaled}");
    }

    #[test]
    fn the_checks_end_only_while_a_takeover_has_capz_stopped() {
        for (mark, replicas, is_checked) in
            [(None, 0, true), (Some("1"), 1, true), (Some("1"), 0, false)]
        {
            let doubts = doubts_after(|it| {
                fail(it);
                it.edit("Deployment", "capz", json!({"metadata": {"annotations": {REPLICAS: mark}}, "spec": {"replicas": replicas}}));
            });
            assert_eq!(!doubts.is_empty(), is_checked, "{mark:?}, {replicas}");
        }
    }
}
