//! How a KubeadmControlPlane or a MachineDeployment comes to its number of up-to-date machines.
//!
//! Cluster API draws the names, and has its own order of removal. Here names are counted up, and
//! the oldest goes first.

use std::collections::BTreeSet;
use std::sync::Arc;

use capaso_plan::{Key, Kind, View};
use serde_json::{Value, json};

use super::cluster_api;
use super::server::Server;
use crate::cluster_api::{
    CLONED_FROM_NAME, DEPLOYMENT_NAME, KUBEADM_CONTROL_PLANE, MACHINE_DEPLOYMENT,
};
use crate::management::Snapshot;
use crate::manifest::{
    annotation, cluster_of, is_deleting, is_owned_by, items, key_of, references, text, version_of,
};
use crate::offline::Replicas;

/// What the two kinds have in common.
struct Group<'a> {
    key: Key,
    object: &'a Value,
    template: Key,
    version: &'a Value,
    /// Any change of these replaces the machines too.
    bootstrap: [&'a Value; 2],
}

impl<'a> Group<'a> {
    fn of(object: &'a Value) -> Option<Self> {
        let (key, spec) = (key_of(object), &object["spec"]);
        let (version, bootstrap) = if key.kind == MACHINE_DEPLOYMENT {
            let machine = &spec["template"]["spec"];
            (
                &machine["version"],
                [&machine["bootstrap"]["configRef"]["name"], &machine["failureDomain"]],
            )
        } else if key.kind == KUBEADM_CONTROL_PLANE {
            (&spec["version"], [&spec["kubeadmConfigSpec"], &Value::Null])
        } else {
            return None;
        };
        let (_, template) = Replicas::new(object, "").template()?;
        Some(Self { key, object, template, version, bootstrap })
    }

    fn has(&self, machine: &Value) -> bool {
        is_owned_by(machine, &self.key)
            || (self.key.kind == MACHINE_DEPLOYMENT
                && machine["metadata"]["labels"][DEPLOYMENT_NAME] == *self.key.name)
    }
}

/// The clusters whose machines are made from any of these objects.
pub(super) fn users_of_templates(objects: &Snapshot, given: &BTreeSet<Key>) -> Vec<Key> {
    let groups = [MACHINE_DEPLOYMENT, KUBEADM_CONTROL_PLANE]
        .into_iter()
        .flat_map(|kind| objects.of_kind(&kind));
    let users =
        groups.filter(|(_, it)| Group::of(it).is_some_and(|it| given.contains(&it.template)));
    users.filter_map(|(_, it)| cluster_of(it)).collect()
}

/// Adds the machines that are missing, or else removes those that are not wanted.
pub(super) fn roll(server: &mut Server, before: &Snapshot, cluster: &Key, object: &Value) {
    let Some(group) = Group::of(object) else { return };
    if let Some(owner) = server.objects.stored(cluster).cloned() {
        server.link(&group.template, &owner);
    }
    let objects = &server.objects;
    let cluster_object = objects.stored(cluster).filter(|it| !is_deleting(it));
    let infrastructure = cluster_object.and_then(|it| objects.stored(&references(it).pop()?));
    let (Some(infrastructure), Some(template)) =
        (infrastructure.cloned(), objects.stored(&group.template).cloned())
    else {
        return;
    };
    if infrastructure["status"]["ready"] != true || object["spec"]["paused"] == true {
        return;
    }

    let earlier = before.manifest(&group.key, version_of(object));
    let is_reconfigured =
        earlier.as_deref().and_then(Group::of).is_some_and(|it| it.bootstrap != group.bootstrap);
    let infrastructure_of = |machine: &Value| objects.stored(&references(machine).pop()?);
    let machines = objects
        .members(cluster)
        .filter(|(key, it)| key.kind == Kind::MACHINE && group.has(it) && !is_deleting(it));
    let (mut current, outdated): (Vec<_>, Vec<_>) = machines.partition(|(key, machine)| {
        let source = infrastructure_of(machine).and_then(|it| annotation(it, CLONED_FROM_NAME));
        machine["spec"]["version"] == *group.version
            && source.is_none_or(|it| *it == *group.template.name)
            && !(is_reconfigured && before.stored(key).is_some())
    });
    let (replicas, there) = (Replicas::new(object, &cluster.name), current.len() + outdated.len());
    let wanted = match replicas.count() {
        // An autoscaler's number is kept.
        _ if object["spec"]["replicas"].is_null() && there > 0 => there,
        Ok(count) => usize::try_from(count).unwrap_or(there),
        Err(_) => return,
    };

    if current.len() < wanted {
        let mut zones: Vec<Value> =
            current.iter().map(|(_, it)| it["spec"]["failureDomain"].clone()).collect();
        let name = |number: usize| format!("{}-{number:05}", group.key.name);
        let is_free = |name: &String| {
            [objects, before]
                .iter()
                .all(|it| it.stored(&Kind::MACHINE.key(&cluster.namespace, name)).is_none())
        };
        let names: Vec<String> =
            (0..).map(name).filter(is_free).take(wanted - current.len()).collect();
        for name in names {
            let zone = emptiest_zone(&infrastructure, &zones);
            let [mut machine, clone, _] = replicas.machine(&template, &name, zone.as_str());
            let bootstrap = object.pointer("/spec/template/spec/bootstrap").cloned();
            machine["spec"]["bootstrap"] =
                bootstrap.unwrap_or_else(|| json!({"configRef": {"name": name}}));
            server.create(clone);
            server.create(machine.clone());
            server.link(&key_of(&machine), group.object);
            zones.push(zone);
        }
        return;
    }
    let is_spared = |it: &Value| annotation(it, "cluster.x-k8s.io/delete-machine").is_none();
    current.sort_by_key(|(_, it): &(&Key, &Arc<Value>)| {
        (is_spared(it), text(&it["metadata"]["creationTimestamp"]).to_owned())
    });
    let (surplus, kept) = current.split_at(current.len() - wanted);
    let all_run = kept
        .iter()
        .all(|(_, it)| infrastructure_of(it).is_some_and(|it| it["status"]["ready"] == true));
    let leaving = surplus.iter().chain(outdated.iter().filter(|_| all_run));
    for key in leaving.map(|(key, _)| (*key).clone()).collect::<Vec<_>>() {
        cluster_api::delete(server, &key);
    }
}

/// A control plane's next machine goes where it has the fewest.
fn emptiest_zone(infrastructure: &Value, taken: &[Value]) -> Value {
    let zones = items(&infrastructure["status"]["failureDomains"])
        .iter()
        .filter(|it| it["controlPlane"] == true);
    let emptiest =
        zones.map(|it| &it["name"]).min_by_key(|zone| taken.iter().filter(|it| it == zone).count());
    emptiest.cloned().unwrap_or_default()
}
