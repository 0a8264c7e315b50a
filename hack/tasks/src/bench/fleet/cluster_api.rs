//! What Cluster API does for a provider: it links objects, copies what they report, and deletes
//! them in order.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use capaso_scenarios::text;
use futures::future::try_join_all;
use serde_json::{Value, json};

use super::manifests::owned_by;
use super::{Fleet, Follower, Server, is_ready, items, key, lock};

/// The kinds whose field is copied to their owner.
const COPIED: [(&str, &str); 4] = [
    ("AzureManagedCluster", "controlPlaneEndpoint"),
    ("AzureCluster", "controlPlaneEndpoint"),
    ("AzureManagedMachinePool", "providerIDList"),
    ("AzureMachine", "providerID"),
];

pub(super) fn play(follower: &mut Follower, server: &Server) {
    follower.follow("AzureManagedControlPlane");
    for (kind, field) in COPIED {
        let (server, copied) = (server.clone(), Arc::new(Mutex::new(HashMap::new())));
        follower.play(kind, move |object| {
            let (server, value) = (server.clone(), object["spec"][field].clone());
            let uid = text(&object["metadata"]["uid"]).to_owned();
            let is_news = lock(&copied).insert(uid, value.clone()).unwrap_or_default() != value;
            async move {
                let Some(owner) =
                    items(&object["metadata"]["ownerReferences"]).first().filter(|_| is_news)
                else {
                    return Ok(());
                };
                let metadata = json!({"namespace": key(&object).1, "name": owner["name"]});
                let owner = json!({"kind": owner["kind"], "metadata": metadata});
                server.patch(&owner, "", json!({"spec": {field: value}})).await
            }
        });
    }
}

fn runs(object: &Value) -> bool {
    let lacks_nodes =
        object["kind"] == "AzureManagedMachinePool" && object["spec"]["providerIDList"].is_null();
    is_ready(object) && !lacks_nodes
}

/// Creates groups of objects, each owned by the first of its group, and waits until they run.
pub async fn create(fleet: &Fleet, groups: Vec<Vec<Value>>) -> Result<()> {
    let mut running = Vec::new();
    for mut group in groups.into_iter().map(Vec::into_iter) {
        let Some(owner) = group.next() else { continue };
        let owner = fleet.server.create(owner).await?;
        for object in group {
            running.push(fleet.follower.when(&object, runs));
            fleet.server.create(owned_by(&owner, object)).await?;
        }
    }
    try_join_all(running).await.map(drop)
}

/// Deletes them, the last group first, and waits until they have gone.
pub async fn delete(fleet: &Fleet, groups: Vec<Vec<Value>>) -> Result<()> {
    let clusters = groups.iter().flatten().filter(|it| it["kind"] == "Cluster");
    for cluster in clusters {
        let hold = json!({"metadata": {"finalizers": ["cluster.cluster.x-k8s.io"]}});
        fleet.server.patch(cluster, "", hold).await?;
        fleet.server.delete(cluster).await?;
    }
    for (owner, owned) in groups.iter().rev().filter_map(|group| group.split_first()) {
        for object in owned {
            let gone = fleet.follower.when_gone(object);
            fleet.server.delete(object).await?;
            gone.await?;
        }
        fleet.server.delete(owner).await?;
        fleet.server.patch(owner, "", json!({"metadata": {"finalizers": null}})).await?;
    }
    Ok(())
}
