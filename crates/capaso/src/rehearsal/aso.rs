//! An ASO whose every call succeeds, and that finds nothing in Azure that no object has told of.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_aso::{
    ArmId, FINALIZER, Outcome, Policy, Report, annotation as names, unblock_credential,
};
use capaso_plan::{Key, Kind, Verdict, View};
use serde::Deserialize;
use serde_json::{Value, json};

use super::UNKNOWN;
use super::azure::Azure;
use super::server::Server;
use crate::management::Snapshot;
use crate::manifest::{annotation, id_of, is_aso, is_deleting, items, text};

pub struct Aso {
    pub azure: Azure,
    /// The specs that were sent to Azure for each object, in order.
    pub sent: BTreeMap<Key, Vec<Value>>,
    /// What each object was like when it was last reconciled.
    seen: BTreeMap<Key, Trigger>,
}

/// ASO reconciles an object when one of these changes, and otherwise only once an hour.
#[derive(PartialEq)]
struct Trigger {
    generation: i64,
    skips: bool,
    credential: Option<String>,
}

impl Trigger {
    fn of(object: &Value) -> Self {
        Self {
            generation: object["metadata"]["generation"].as_i64().unwrap_or_default(),
            skips: policy(object) == Policy::Skip,
            credential: annotation(object, names::CREDENTIAL).map(str::to_owned),
        }
    }
}

fn policy(object: &Value) -> Policy {
    annotation(object, names::POLICY).map(Policy::parse).unwrap_or_default()
}

impl Aso {
    pub(super) fn new(snapshot: &Snapshot) -> Self {
        let (mut azure, mut seen) = (Azure::default(), BTreeMap::new());
        for (key, object) in snapshot.iter().filter(|(key, _)| is_aso(key)) {
            let (report, trigger) =
                (Report::deserialize(&object["status"]).unwrap_or_default(), Trigger::of(object));
            if let Some(id) = id_of(object) {
                azure.learn(key, &id, report.exists().then(|| object.clone()));
            }
            let is_running = annotation(object, names::POLLER_ID).is_some();
            if report.outcome(trigger.generation) != Outcome::Pending && !is_running {
                seen.insert(key.clone(), trigger);
            }
        }
        Self { azure, sent: BTreeMap::new(), seen }
    }

    pub(super) fn step(&mut self, server: &mut Server, key: &Key) {
        let Some(object) = server.objects.stored(key).cloned() else { return };
        let trigger = Trigger::of(&object);
        if self.seen.get(key) == Some(&trigger) {
            return;
        }
        let is_blocked =
            trigger.credential.as_deref().is_some_and(|it| unblock_credential(it) != it);
        let is_claimed = items(&object["metadata"]["finalizers"]).iter().any(|it| it == FINALIZER);
        if is_deleting(&object) && (policy(&object) != Policy::Manage || !is_blocked) {
            if let Some(id) =
                id_of(&object).filter(|_| is_claimed && policy(&object) == Policy::Manage)
            {
                self.azure.delete(&id);
            }
            self.seen.remove(key);
            return server.set_finalizer(key, FINALIZER, false);
        }
        if !is_blocked {
            let Some(id) = self.claim(server, key, &object) else { return };
            if !trigger.skips {
                let spec = server.objects.written_spec(key);
                self.azure.put(key, &id, &spec);
                self.sent.entry(key.clone()).or_default().push(spec);
                let sent = json!({names::SENT_GENERATION: trigger.generation.to_string(), names::POLLER_ID: null});
                server.merge(key, &json!({"metadata": {"annotations": sent}}));
            }
            self.report(server, key, &id);
        }
        self.seen.insert(key.clone(), trigger);
    }

    /// Gives an object its ID, its finalizer and the link to its parent, once the parent is there.
    fn claim(&self, server: &mut Server, key: &Key, object: &Value) -> Option<ArmId> {
        let parent = Azure::parent(&server.objects, key, object);
        let id = id_of(object)
            .or_else(|| self.azure.new_id(&server.objects, key, object, parent.as_deref()))?;
        server.merge(key, &json!({"metadata": {"annotations": {names::RESOURCE_ID: id.as_str()}}}));
        server.set_finalizer(key, FINALIZER, true);
        if let Some(parent) = parent {
            server.link(key, &parent);
        }
        Some(id)
    }

    fn report(&self, server: &mut Server, key: &Key, id: &ArmId) {
        let found = self.azure.get(id);
        let (status, severity, reason) = if found.is_some() {
            ("True", "", "Succeeded")
        } else {
            ("False", "Warning", "AzureResourceNotFound")
        };
        server.update(key, |object| {
            let generation = &object["metadata"]["generation"];
            let ready = json!({"type": "Ready", "status": status, "severity": severity, "reason": reason, "observedGeneration": generation});
            object["status"] = found.cloned().unwrap_or_default();
            json_patch::merge(&mut object["status"], &json!({"conditions": [ready]}));
        });
        if found.is_some() {
            export(server, key);
        }
    }

    /// A new object that is only ever to be read is taken to stand for a resource that exists.
    pub(super) fn assume_brought(&mut self, server: &mut Server, key: &Key) {
        let Some(object) = server.objects.stored(key).cloned() else { return };
        let is_brought =
            server.objects.get(key).is_some_and(|it| Verdict::on(&it) == Some(Verdict::Brought));
        if let Some(id) = id_of(&object).filter(|id| is_brought && self.azure.is_unheard_of(id)) {
            self.azure.put(key, &id, &server.objects.written_spec(key));
            self.report(server, key, &id);
        }
    }
}

/// Writes the Secrets that an object's spec asks for, unless they are there.
fn export(server: &mut Server, key: &Key) {
    let Some(object) = server.objects.stored(key).cloned() else { return };
    // The only exports that capaso reads are kubeconfigs.
    let authority =
        json!({"cluster": {"certificate-authority-data": BASE64_STANDARD.encode(UNKNOWN)}});
    let kubeconfig = json!({"clusters": [authority], "current-context": UNKNOWN}).to_string();
    for (_, destination) in
        object["spec"]["operatorSpec"]["secrets"].as_object().into_iter().flatten()
    {
        let secret = Kind::SECRET.key(&key.namespace, text(&destination["name"]));
        if !secret.name.is_empty() && server.objects.get(&secret).is_none() {
            let metadata = json!({"namespace": secret.namespace, "name": secret.name});
            let data = json!({text(&destination["key"]): BASE64_STANDARD.encode(&kubeconfig)});
            server.create(
                json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data}),
            );
            server.link(&secret, &object);
        }
    }
}
