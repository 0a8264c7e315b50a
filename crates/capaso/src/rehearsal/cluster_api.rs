//! Cluster API's part: linking objects to their owners, bootstrap data, and the order of deletion.

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_plan::{Key, Kind, keys};
use serde_json::{Value, json};

use super::server::Server;
use super::{UNKNOWN, machines};
use crate::cluster_api::CONTROL_PLANE;
use crate::management::Snapshot;
use crate::manifest::{is_deleting, is_owned_by, key_of, owners_of, references, text};

/// Holds an object of Cluster API's while what it stands for goes.
const FINALIZER: &str = "cluster.x-k8s.io";

fn has_dependents(key: &Key) -> bool {
    let core = ["Cluster", "MachinePool", "MachineDeployment", "MachineSet", "Machine"];
    match &*key.kind.group {
        "cluster.x-k8s.io" => core.contains(&&*key.kind.name),
        group => group == "controlplane.cluster.x-k8s.io" && !key.kind.name.ends_with("Template"),
    }
}

pub(super) fn delete(server: &mut Server, key: &Key) {
    if has_dependents(key) {
        server.set_finalizer(key, FINALIZER, true);
    }
    server.delete(key);
}

pub(super) fn step(server: &mut Server, before: &Snapshot, cluster: &Key) {
    let Some(object) = server.objects.stored(cluster).cloned() else { return };
    let is_paused = object["spec"]["paused"] == true;
    let members = server.objects.members(cluster).filter(|(key, _)| has_dependents(key));
    for (key, object) in members.map(|(key, it)| (key.clone(), it.clone())).collect::<Vec<_>>() {
        // A paused Cluster does not link its objects either, but they are to say that it is paused.
        link(server, cluster, &object);
        match is_deleting(&object) {
            _ if is_paused => {}
            true => take_down(server, cluster, &key, &object),
            false => {
                bootstrap(server, &key, &object);
                add_pool_machines(server, cluster, &object);
                machines::roll(server, before, cluster, &object);
            }
        }
    }
}

fn link(server: &mut Server, cluster: &Key, object: &Value) {
    let label = json!({"metadata": {"labels": {keys::CLUSTER_NAME: cluster.name}}});
    for key in references(object).into_iter().chain([key_of(object)]).filter(|it| it != cluster) {
        if server
            .objects
            .stored(&key)
            .is_some_and(|it| it["metadata"]["labels"][keys::CLUSTER_NAME] != *cluster.name)
        {
            server.merge(&key, &label);
        }
    }
    references(object).iter().for_each(|key| server.link(key, object));
}

/// Gives a Machine or MachinePool the Secret that its bootstrap provider would write.
fn bootstrap(server: &mut Server, key: &Key, object: &Value) {
    let is_pool = key.kind == Kind::MACHINE_POOL;
    let machine = if is_pool { &object["spec"]["template"]["spec"] } else { &object["spec"] };
    let (config, given) =
        (&machine["bootstrap"]["configRef"], &machine["bootstrap"]["dataSecretName"]);
    if !(is_pool || key.kind == Kind::MACHINE) || config.is_null() || !given.is_null() {
        return;
    }
    let group = config["apiGroup"]
        .as_str()
        .map_or_else(|| text(&config["apiVersion"]).to_owned(), |it| format!("{it}/"));
    let config =
        Kind::parse(&group, text(&config["kind"])).key(&key.namespace, text(&config["name"]));
    let data =
        bootstrap_data(server.objects.stored(&config).map_or(&Value::Null, |it| &it["spec"]));
    let secret = Kind::SECRET.key(&key.namespace, &format!("{}-bootstrap-data", key.name));
    let metadata = json!({"namespace": secret.namespace, "name": secret.name});
    let data = json!({"value": BASE64_STANDARD.encode(data)});
    server
        .create(json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data}));
    server.link(&secret, object);
    let machine = json!({"bootstrap": {"dataSecretName": secret.name}});
    let spec = if is_pool { json!({"template": {"spec": machine}}) } else { machine };
    server.merge(key, &json!({"spec": spec}));
}

/// As much as capaso reads, for a machine that joins AKS, of what a KubeadmConfig or its template gives.
fn bootstrap_data(config: &Value) -> String {
    let config = config.pointer("/template/spec").unwrap_or(config);
    let join = json!({
        "kind": "JoinConfiguration",
        "nodeRegistration": config["joinConfiguration"]["nodeRegistration"],
        "discovery": {"bootstrapToken": {"token": UNKNOWN, "apiServerEndpoint": UNKNOWN}},
    });
    format!(
        "write_files:\n- path: /run/kubeadm/kubeadm-join-config.yaml\n  content: |\n    {join}\n"
    )
}

/// Makes a Machine for each of a pool's infrastructure machines that has none.
fn add_pool_machines(server: &mut Server, cluster: &Key, pool: &Value) {
    let Some(infrastructure) = references(pool).pop().filter(|_| pool["kind"] == "MachinePool")
    else {
        return;
    };
    let kind = server
        .objects
        .stored(&infrastructure)
        .map(|it| it["status"]["infrastructureMachineKind"].clone());
    let is_bare = |(key, object): &(&Key, &std::sync::Arc<Value>)| {
        kind.as_ref().is_some_and(|kind| *kind == *key.kind.name)
            && is_owned_by(object, &infrastructure)
            && !is_deleting(object)
            && !owners_of(object).any(|owner| owner.kind == Kind::MACHINE)
    };
    let bare = server.objects.members(cluster).filter(is_bare);
    for (key, labels) in
        bare.map(|(key, it)| (key.clone(), it["metadata"]["labels"].clone())).collect::<Vec<_>>()
    {
        let machine = json!({
            "apiVersion": pool["apiVersion"],
            "kind": Kind::MACHINE.name,
            "metadata": {"namespace": key.namespace, "name": key.name, "labels": labels},
            "spec": {
                "clusterName": cluster.name,
                "bootstrap": {"dataSecretName": ""},
                "infrastructureRef": {"apiGroup": key.kind.group, "kind": key.kind.name, "name": key.name},
            },
        });
        server.create(machine.clone());
        server.link(&key_of(&machine), pool);
        server.link(&key, &machine);
    }
}

/// Deletes the next of what an object stands for, or lets it go if nothing is left.
fn take_down(server: &mut Server, cluster: &Key, key: &Key, object: &Value) {
    let members = || {
        server.objects.members(cluster).filter(|(other, _)| *other != key && has_dependents(other))
    };
    let mut stages: Vec<Vec<Key>> = Vec::new();
    if key == cluster {
        let is_worker = |it: &Value| it["metadata"]["labels"][CONTROL_PLANE].is_null();
        let workers =
            members().filter(|(key, it)| key.kind.group == Kind::MACHINE.group && is_worker(it));
        // A pool's Machines go as their pool decides.
        let workers =
            workers.filter(|(_, it)| !owners_of(it).any(|owner| owner.kind == Kind::MACHINE_POOL));
        stages.push(workers.map(|(key, _)| key.clone()).collect());
        stages.push(
            members()
                .filter(|(key, it)| {
                    key.kind == Kind::MACHINE && owners_of(it).all(|it| it == *cluster)
                })
                .map(|(key, _)| key.clone())
                .collect(),
        );
    }
    stages.extend(references(object).into_iter().map(|it| vec![it]));
    stages.push(
        members().filter(|(_, it)| is_owned_by(it, key)).map(|(key, _)| key.clone()).collect(),
    );
    stages.iter_mut().for_each(|stage| stage.retain(|key| server.objects.stored(key).is_some()));
    match stages.iter().find(|stage| !stage.is_empty()) {
        Some(stage) => stage.iter().for_each(|key| delete(server, key)),
        None => server.merge(key, &json!({"metadata": {"finalizers": null}})),
    }
}
