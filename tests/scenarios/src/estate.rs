//! All that a move has to carry over or leave alone, whatever manifests it came from.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{Method, World, condition, text};

const POLICY: &str = "serviceoperator.azure.com/reconcile-policy";
const RESOURCE_ID: &str = "serviceoperator.azure.com/resource-id";

/// The annotations that record a decision, as opposed to progress.
const DECISIONS: [&str; 9] = [
    POLICY,
    RESOURCE_ID,
    "serviceoperator.azure.com/credential-from",
    "capaso/verdict",
    "capaso/verdicts",
    "capaso/pinned",
    "capaso/user-policy",
    "capaso/frozen",
    "clusterctl.cluster.x-k8s.io/block-move",
];

/// A world's objects and its part of Azure, at rest.
pub struct Estate {
    /// By kind and name.
    objects: BTreeMap<(String, String), Value>,
    resources: BTreeMap<String, Value>,
    /// How many changes Azure had been asked for.
    changes: usize,
    /// Whether another client than capaso wrote the resources, which may spell "unset" as empty.
    is_foreign: bool,
}

impl Estate {
    /// Waits until every cluster of the world is at rest, and records it.
    pub async fn of(world: &World) -> Self {
        until_at_rest(world).await;
        let changes = world.changes().len();
        Self {
            objects: objects(world).await,
            resources: resources(world),
            changes,
            is_foreign: false,
        }
    }

    /// Only Azure, as it is now. `world` need have no capaso.
    pub async fn of_azure(world: &World) -> Self {
        until_azure_is_done(world).await;
        Self {
            objects: BTreeMap::new(),
            resources: resources(world),
            changes: world.changes().len(),
            is_foreign: true,
        }
    }

    /// Waits until the world is at rest, and fails unless it has these objects and Azure is
    /// unchanged.
    pub async fn assert_intact(&self, world: &World) {
        for ((kind, name), before) in &self.objects {
            let policy = &before["annotations"][POLICY];
            world.until(kind, name, |it| it["metadata"]["annotations"][POLICY] == *policy).await;
        }
        until_at_rest(world).await;
        let after = objects(world).await;
        assert_eq!(Vec::from_iter(after.keys()), Vec::from_iter(self.objects.keys()));
        for (key, before) in &self.objects {
            let changed = json_patch::diff(before, &after[key]);
            assert!(changed.is_empty(), "{key:?} was {before}, and changed by {changed}");
        }
        self.assert_azure_unchanged(world);
    }

    /// Nothing was created, deleted or changed, and what was at `skip` got no PUT. ASO's repeated
    /// PUTs may collide with each other, as at any resync, but are refused for nothing else.
    #[track_caller]
    pub fn assert_azure_unchanged(&self, world: &World) {
        let annotations = self.objects.values().map(|object| &object["annotations"]);
        let skipped: Vec<_> = annotations
            .filter(|it| it[POLICY] == "skip")
            .map(|it| text(&it[RESOURCE_ID]))
            .collect();
        let mut calls = world.changes().split_off(self.changes);
        calls.retain(|call| {
            let is_skipped = skipped.iter().any(|id| id.eq_ignore_ascii_case(&call.id));
            let is_valid = call.status < 400 || call.status == 409;
            call.method != Method::PUT || !is_valid || is_skipped
        });
        let [mut before, mut after] = [json!(self.resources), json!(resources(world))];
        if self.is_foreign {
            [&mut before, &mut after].into_iter().for_each(remove_empty);
        }
        let changed = json_patch::diff(&before, &after);
        assert!(
            calls.is_empty() && changed.is_empty(),
            "Azure got {calls:?}, and changed by {changed}"
        );
    }
}

fn is_aso(object: &Value) -> bool {
    text(&object["apiVersion"]).contains(".azure.com/")
}

async fn until_at_rest(world: &World) {
    for cluster in world.until_list("Cluster", |all| !all.is_empty()).await {
        world.until_running(text(&cluster["metadata"]["name"])).await;
    }
    for object in world.everything().await {
        let (kind, name) = (text(&object["kind"]), text(&object["metadata"]["name"]));
        // Identities and templates have no status.
        let is_owner = kind.starts_with("Azure") && !kind.ends_with("Template");
        if is_aso(&object) {
            world.until_ready(kind, name).await;
        } else if is_owner && kind != crate::IDENTITY {
            world.until(kind, name, |it| condition(it, "Paused").is_false()).await;
            world.until_ready(kind, name).await;
        }
    }
    world.assert_silent().await;
    until_azure_is_done(world).await;
}

async fn until_azure_is_done(world: &World) {
    let is_done = |resource: &Value| {
        ["Succeeded", ""].contains(&text(&resource["properties"]["provisioningState"]))
    };
    world.until_azure(|_| world.resources().values().all(is_done)).await;
}

async fn objects(world: &World) -> BTreeMap<(String, String), Value> {
    let essence = |object: Value| {
        let metadata = &object["metadata"];
        let annotations = DECISIONS.map(|key| (key, &metadata["annotations"][key]));
        let key = (text(&object["kind"]).to_owned(), text(&metadata["name"]).to_owned());
        let mut kept = json!({
            "annotations": BTreeMap::from(annotations),
            "spec": object["spec"],
            "data": object["data"],
        });
        // clusterctl resumes a Cluster by removing this field, and a user by setting it to false.
        if kept["spec"]["paused"] == false {
            json_patch::merge(&mut kept, &json!({"spec": {"paused": null}}));
        }
        (key, kept)
    };
    world.everything().await.into_iter().map(essence).collect()
}

fn resources(world: &World) -> BTreeMap<String, Value> {
    let mut all = world.resources();
    all.values_mut().for_each(remove_progress);
    all
}

fn remove_progress(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields
                .retain(|name, _| !["etag", "provisioningstate"].contains(&&*name.to_lowercase()));
            fields.values_mut().for_each(remove_progress);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_progress),
        _ => {}
    }
}

fn remove_empty(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.values_mut().for_each(remove_empty);
            fields.retain(|_, field| ![json!(""), json!([]), json!({})].contains(field));
        }
        Value::Array(items) => items.iter_mut().for_each(remove_empty),
        _ => {}
    }
}
