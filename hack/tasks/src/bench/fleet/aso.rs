//! An ASO whose every call to Azure succeeds at once. It makes the writes that the real one does,
//! since those are capaso's load.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_aso::annotation::{CREDENTIAL, POLICY, RESOURCE_ID, SENT_GENERATION};
use capaso_aso::{FINALIZER, unblock_credential};
use capaso_scenarios::text;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use super::https::Address;
use super::manifests::owned_by;
use super::server::{Server, unless};
use super::{items, key, lock, status, workload};

const RESYNCS_AT_ONCE: usize = 16;

pub struct Aso {
    server: Server,
    workload: Address,
    /// The status of each resource, by its ID in lower case.
    azure: Mutex<HashMap<String, Value>>,
    /// Each object as it was when it was last reconciled, by UID.
    seen: Mutex<HashMap<String, Arc<Value>>>,
}

fn annotation<'a>(object: &'a Value, name: &str) -> &'a str {
    text(&object["metadata"]["annotations"][name])
}

/// ASO acts when one of these changes.
fn trigger(object: &Value) -> (&Value, bool, &str) {
    let skips = annotation(object, POLICY) == "skip";
    (&object["metadata"]["generation"], skips, annotation(object, CREDENTIAL))
}

fn id(object: &Value) -> &str {
    annotation(object, "capaso/arm-id")
}

impl Aso {
    pub fn new(server: Server, workload: Address) -> Self {
        Self { server, workload, azure: Mutex::default(), seen: Mutex::default() }
    }

    pub async fn reconcile(self: Arc<Self>, object: Arc<Value>) -> Result<()> {
        let (metadata, (generation, skips, credential)) = (&object["metadata"], trigger(&object));
        let last = lock(&self.seen).insert(text(&metadata["uid"]).to_owned(), object.clone());
        if last.as_ref().is_some_and(|last| trigger(last) == trigger(&object)) {
            return Ok(());
        }
        let is_blocked = unblock_credential(credential) != credential;
        if !metadata["deletionTimestamp"].is_null() && (skips || !is_blocked) {
            lock(&self.azure).remove(&id(&object).to_lowercase());
            return self.edit(&object, json!({"finalizers": null})).await;
        }
        if last.is_none() {
            let claim =
                json!({"finalizers": [FINALIZER], "annotations": {RESOURCE_ID: id(&object)}});
            self.edit(&object, claim).await?;
        }
        if is_blocked {
            return Ok(());
        }
        if !skips {
            self.edit(&object, json!({"annotations": {SENT_GENERATION: generation.to_string()}}))
                .await?;
            self.report(&object, "Reconciling").await?;
            self.put(&object);
            self.export(&object).await?;
        }
        self.report(&object, "Succeeded").await
    }

    pub async fn resync(&self) -> Result<()> {
        let managed: Vec<_> =
            lock(&self.seen).values().filter(|it| !trigger(it).1).cloned().collect();
        let resync = async |object: Arc<Value>| {
            self.report(&object, "Reconciling").await?;
            self.report(&object, "Succeeded").await
        };
        stream::iter(managed).map(resync).buffer_unordered(RESYNCS_AT_ONCE).try_collect().await
    }

    /// A cluster's first request also makes the pools that it lists.
    fn put(&self, object: &Value) {
        let (id, spec, mut azure) = (id(object), &object["spec"], lock(&self.azure));
        let inline = items(&spec["agentPoolProfiles"]).iter().map(|pool| {
            ("ManagedClustersAgentPool", format!("{id}/agentPools/{}", text(&pool["name"])), pool)
        });
        for (kind, id, spec) in inline.chain([(key(object).0, id.to_owned(), spec)]) {
            status::update(azure.entry(id.to_lowercase()).or_default(), kind, &id, spec);
        }
    }

    async fn export(&self, object: &Value) -> Result<()> {
        let destination = &object["spec"]["operatorSpec"]["secrets"]["adminCredentials"];
        if destination.is_null() {
            return Ok(());
        }
        let kubeconfig =
            workload::kubeconfig(&self.workload, text(&object["spec"]["nodeResourceGroup"]));
        let secret = json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"namespace": key(object).1, "name": destination["name"]},
            "data": {text(&destination["key"]): BASE64_STANDARD.encode(kubeconfig)},
        });
        unless(409, self.server.create(owned_by(object, secret)).await.map(drop))
    }

    async fn edit(&self, object: &Value, metadata: Value) -> Result<()> {
        self.server.patch(object, "", json!({"metadata": metadata})).await
    }

    async fn report(&self, object: &Value, reason: &str) -> Result<()> {
        let found = lock(&self.azure).get(&id(object).to_lowercase()).cloned();
        let (holds, severity, reason) = match (reason, &found) {
            ("Reconciling", _) => ("False", "Info", reason),
            (_, Some(_)) => ("True", "", reason),
            (_, None) => ("False", "Warning", "AzureResourceNotFound"),
        };
        let mut status = found.unwrap_or_default();
        status["conditions"] = json!([{
            "type": "Ready", "status": holds, "severity": severity, "reason": reason,
            "observedGeneration": trigger(object).0,
            "lastTransitionTime": format!("{:.0}", jiff::Timestamp::now()),
        }]);
        self.server
            .patch(object, "/status", json!([{"op": "add", "path": "/status", "value": status}]))
            .await
    }
}
