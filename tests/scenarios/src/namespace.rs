//! Reading and writing the objects of one namespace, as its user would.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_bed::{Objects, manifest};
use serde_json::{Value, json};

use crate::world::Context;
use crate::{OrFail, text};

/// A namespace of a [`World`](crate::World). Kinds are named as for [`Objects`].
pub struct Namespace {
    pub(crate) context: Arc<Context>,
    name: String,
}

/// A Kubernetes event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// The kind of the object that it is about.
    pub kind: String,
    /// The name of the object that it is about.
    pub name: String,
    /// `Normal` or `Warning`.
    pub type_: String,
    pub reason: String,
    pub message: String,
}

impl Event {
    pub(crate) fn from_object(event: &Value) -> Self {
        let field = |value| text(value).to_owned();
        Self {
            kind: field(&event["involvedObject"]["kind"]),
            name: field(&event["involvedObject"]["name"]),
            type_: field(&event["type"]),
            reason: field(&event["reason"]),
            message: field(&event["message"]),
        }
    }
}

impl Namespace {
    pub(crate) fn new(context: &Arc<Context>, name: &str) -> Self {
        Self { context: context.clone(), name: name.to_owned() }
    }

    /// The namespace's name.
    pub fn namespace(&self) -> &str {
        &self.name
    }

    /// The administrator's client, whose calls return their errors.
    pub fn objects(&self) -> &Objects {
        &self.context.objects
    }

    /// The text with the world's variables filled.
    pub fn fill(&self, text: &str) -> String {
        let mut variables = self.context.variables.lock().unwrap().clone();
        variables.insert("NAMESPACE".to_owned(), self.name.clone());
        manifest::fill(text, &variables).or_fail()
    }

    /// The objects that [`apply`](Self::apply) would send, for a scenario to edit first.
    pub fn parse(&self, yaml: &str) -> Vec<Value> {
        let objects = manifest::parse(&self.fill(yaml)).or_fail();
        objects.into_iter().map(|object| self.placed(object)).collect()
    }

    /// Fills the variables and applies each document on the server, in order. A document that names
    /// no namespace, or `default`, comes here.
    pub async fn apply(&self, yaml: &str) {
        self.apply_all(&self.parse(yaml)).await;
    }

    pub async fn apply_all(&self, objects: &[Value]) {
        for object in objects {
            self.objects().apply(&self.placed(object.clone())).await.or_fail();
        }
    }

    /// Like [`apply`](Self::apply), but returns the API server's words for the first refusal.
    pub async fn try_apply(&self, yaml: &str) -> Result<(), String> {
        for object in self.parse(yaml) {
            self.objects().apply(&object).await.map_err(|error| format!("{error:#}"))?;
        }
        Ok(())
    }

    /// An object that must exist.
    pub async fn get(&self, kind: &str, name: &str) -> Value {
        self.find(kind, name).await.unwrap_or_else(|| panic!("there is no {kind} {name}"))
    }

    pub async fn find(&self, kind: &str, name: &str) -> Option<Value> {
        self.objects().get(kind, &self.name, name).await.or_fail()
    }

    /// The objects of a kind, by name.
    pub async fn list(&self, kind: &str) -> Vec<Value> {
        self.objects().list(kind, &self.name).await.or_fail()
    }

    /// Every Secret, ConfigMap and custom object, which leaves out only events.
    pub async fn everything(&self) -> Vec<Value> {
        self.context.everything(&self.name).await.or_fail()
    }

    /// The objects of all ASO's kinds, at their stored versions.
    pub async fn aso_objects(&self) -> Vec<Value> {
        let mut all = self.everything().await;
        all.retain(|object| text(&object["apiVersion"]).contains(".azure.com/"));
        all
    }

    /// Sends a JSON merge patch, or a JSON patch if `patch` is an array.
    pub async fn patch(&self, kind: &str, name: &str, patch: Value) -> Value {
        self.objects().patch(kind, &self.name, name, &patch).await.or_fail()
    }

    pub async fn annotate(&self, kind: &str, name: &str, key: &str, value: &str) {
        self.patch(kind, name, json!({"metadata": {"annotations": {key: value}}})).await;
    }

    /// Sets a Cluster's `spec.paused`, without waiting for the effect.
    pub async fn set_paused(&self, cluster: &str, paused: bool) {
        self.patch("Cluster", cluster, json!({"spec": {"paused": paused}})).await;
    }

    /// Asks for the deletion of an object that must exist, without waiting for it.
    pub async fn delete(&self, kind: &str, name: &str) {
        let existed = self.objects().delete(kind, &self.name, name).await.or_fail();
        assert!(existed, "there is no {kind} {name} to delete");
    }

    /// Asks for the deletion of a manifest's objects in order, as `kubectl delete -f` does.
    pub async fn delete_all(&self, yaml: &str) {
        for object in self.parse(yaml) {
            let (kind, namespace, name) = Objects::identify(&object).or_fail();
            self.objects().delete(&kind, namespace, name).await.or_fail();
        }
    }

    /// The text under a key of a Secret, both of which must exist.
    pub async fn secret(&self, name: &str, key: &str) -> String {
        let secret = self.get("Secret", name).await;
        let encoded = secret["data"][key].as_str();
        let encoded = encoded.unwrap_or_else(|| panic!("Secret {name} has no key {key}"));
        String::from_utf8(BASE64_STANDARD.decode(encoded).or_fail()).or_fail()
    }

    /// The events about an object, from any controller.
    pub async fn events(&self, kind: &str, name: &str) -> Vec<Event> {
        let all = self.list("Event").await;
        let all = all.iter().map(Event::from_object);
        all.filter(|event| event.kind == kind && event.name == name).collect()
    }

    fn placed(&self, mut object: Value) -> Value {
        if matches!(text(&object["metadata"]["namespace"]), "" | "default") {
            object["metadata"]["namespace"] = json!(self.name);
        }
        object
    }
}

impl Context {
    pub(crate) async fn everything(&self, namespace: &str) -> anyhow::Result<Vec<Value>> {
        let mut kinds = self.objects.custom_kinds().await?;
        kinds.extend(["v1/Secret".to_owned(), "v1/ConfigMap".to_owned()]);
        let mut all = Vec::new();
        for kind in kinds {
            all.extend(self.objects.list(&kind, namespace).await?);
        }
        all.retain(|object| object["metadata"]["namespace"] == namespace);
        Ok(all)
    }
}
