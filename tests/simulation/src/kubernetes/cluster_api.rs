//! Cluster API's core controllers: links to owners, a pool's Machines, and the order of deletion.

use capaso_plan::{Key, Kind};
use serde_json::{Value, json};

use super::{
    CLUSTER_NAME, INFRASTRUCTURE, Server, finalizers, is_deleting, key_of, link_to, owners,
    set_finalizer, text,
};

const GROUP: &str = "cluster.x-k8s.io";
const FINALIZER: &str = "cluster.x-k8s.io";
const POOL_MACHINE: Kind = Kind::of(INFRASTRUCTURE, "AzureMachinePoolMachine");

/// One pass over each of its objects.
pub fn step(server: &mut Server) {
    let own = server.iter().filter(|(key, _)| key.kind.group == GROUP);
    for (key, object) in own.map(|(key, it)| (key.clone(), it.clone())).collect::<Vec<_>>() {
        let name = object["spec"]["clusterName"].as_str().unwrap_or(&key.name);
        let Some(cluster) = server.object(&Kind::CLUSTER.key(&key.namespace, name)).cloned() else {
            server.update(&key, |it| set_finalizer(it, FINALIZER, false));
            continue;
        };
        if !is_deleting(&object) && !finalizers(&object).contains(&FINALIZER) {
            server.update(&key, |it| set_finalizer(it, FINALIZER, true));
        }
        if cluster["spec"]["paused"] == true {
            continue;
        }
        if is_deleting(&object) {
            take_down(server, &key, &object);
            continue;
        }
        if key.kind != Kind::CLUSTER && owners(&object).is_empty() {
            link(server, &key, &cluster, name, false);
        }
        for target in references(&object) {
            match target.kind.name.ends_with("Template") {
                true => link(server, &target, &cluster, name, false),
                false => link(server, &target, &object, name, true),
            }
        }
        if key.kind == Kind::MACHINE_POOL {
            add_machines(server, &object);
        }
    }
}

/// The objects that one stands for, in the order of their deletion.
fn references(object: &Value) -> Vec<Key> {
    let spec = object["spec"].pointer("/template/spec").unwrap_or(&object["spec"]);
    let given = [&spec["controlPlaneRef"], &spec["infrastructureRef"]].into_iter();
    let key = |it: &Value| {
        Kind::parse(&format!("{}/", text(&it["apiGroup"])), text(&it["kind"]))
            .key(text(&object["metadata"]["namespace"]), text(&it["name"]))
    };
    given.filter(|it| it.is_object()).map(key).collect()
}

fn link(server: &mut Server, key: &Key, owner: &Value, cluster: &str, controls: bool) {
    let Some(object) = server.object(key) else { return };
    if owners(object).iter().any(|it| it["uid"] == owner["metadata"]["uid"]) {
        return;
    }
    let mut new = link_to(owner);
    if controls {
        json_patch::merge(&mut new, &json!({"controller": true, "blockOwnerDeletion": true}));
    }
    let others = owners(object).iter().filter(|it| it["kind"] != owner["kind"]);
    let links: Vec<&Value> = others.chain([&new]).collect();
    let patch = json!({"metadata": {"ownerReferences": links, "labels": {CLUSTER_NAME: cluster}}});
    server.merge(key, patch);
}

/// Makes a Machine for each of a pool's infrastructure machines that has none.
fn add_machines(server: &mut Server, pool: &Value) {
    let (metadata, cluster) = (&pool["metadata"], text(&pool["spec"]["clusterName"]));
    let is_bare = |(key, object): &(&Key, &std::sync::Arc<Value>)| {
        key.kind == POOL_MACHINE
            && metadata["namespace"] == *key.namespace
            && !is_deleting(object)
            && owners(object).iter().any(|it| it["name"] == metadata["name"])
            && server.object(&Kind::MACHINE.key(&key.namespace, &key.name)).is_none()
    };
    let bare = server.iter().filter(is_bare);
    for (key, object) in bare.map(|(key, it)| (key.clone(), it.clone())).collect::<Vec<_>>() {
        let machine = json!({
            "apiVersion": pool["apiVersion"],
            "kind": "Machine",
            "metadata": {"namespace": key.namespace, "name": key.name, "labels": object["metadata"]["labels"]},
            "spec": {
                "clusterName": cluster,
                "infrastructureRef": {"apiGroup": key.kind.group, "kind": key.kind.name, "name": key.name},
            },
        });
        let key = key_of(&machine);
        if server.admit(machine).is_ok() {
            link(server, &key, pool, cluster, true);
        }
    }
}

/// Deletes the next of what an object stands for, or lets it go if nothing is left.
fn take_down(server: &mut Server, key: &Key, object: &Value) {
    let members = server.iter().filter(|(other, it)| {
        key.kind == Kind::CLUSTER
            && other.namespace == key.namespace
            && it["spec"]["clusterName"] == *key.name
            // A pool's Machines go as their pool decides.
            && owners(it).iter().all(|it| it["kind"] == "Cluster")
    });
    let (workers, control_plane): (Vec<_>, Vec<_>) = members
        .partition(|(_, it)| it["metadata"]["labels"]["cluster.x-k8s.io/control-plane"].is_null());
    let machines = [workers, control_plane]
        .map(|stage| stage.into_iter().map(|(key, _)| key.clone()).collect::<Vec<_>>());
    let mut targets = references(object);
    targets.retain(|it| server.object(it).is_some() && !it.kind.name.ends_with("Template"));
    let mut stages = machines.into_iter().chain(targets.into_iter().map(|it| vec![it]));
    match stages.find(|stage| !stage.is_empty()) {
        Some(stage) => stage.iter().for_each(|key| server.delete(key)),
        None => server.update(key, |it| set_finalizer(it, FINALIZER, false)),
    }
}
