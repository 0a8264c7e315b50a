//! ASO's generic reconciler, as far as a client can tell: claim, look, PUT, poll and DELETE.
//!
//! The names are spelt out here, not taken from `capaso_aso`, so that a slip there shows.

use std::collections::BTreeSet;

use capaso_plan::{Key, Kind};
use capaso_simulation::aso::{CREDENTIAL, report, watch};
pub use capaso_simulation::aso::{POLICY, RESOURCE_ID, policy};
pub use capaso_simulation::kubernetes::is_aso;
use serde_json::{Value, json};

use crate::azure::{Azure, OUT_OF_QUOTA};
use capaso_simulation::kubernetes::{
    Server, annotation, condition, finalizers, generation, is_deleting, owners, set_finalizer,
};

const POLLER: &str = "serviceoperator.azure.com/poller-resume-id";
const SENT: &str = "serviceoperator.azure.com/latest-reconciled-generation";
const FINALIZER: &str = "serviceoperator.azure.com/finalizer";

/// Why an attempt did not end in success: severity, reason and message.
struct NotReady(&'static str, &'static str, &'static str);

#[derive(Default)]
pub struct Aso {
    /// The objects that it would reconcile without waiting for its hourly resync.
    pub queue: BTreeSet<Key>,
}

impl Aso {
    pub fn watch(&mut self, server: &mut Server) {
        server.changes.drain(..).for_each(|change| watch(&mut self.queue, &change));
    }

    pub fn reconcile(&mut self, key: &Key, server: &mut Server, azure: &mut Azure) {
        self.watch(server);
        self.queue.remove(key);
        let Some(object) = server.object(key).cloned() else { return };
        let mut attempt = Attempt { key, object, server, azure };
        let result = if is_deleting(&attempt.object) {
            attempt.delete()
        } else {
            attempt.create_or_update()
        };
        if let Err(NotReady(severity, reason, message)) = result {
            report(&mut attempt.object, "False", severity, reason, message);
            // After a 400 it waits for a whole sync period.
            if reason != OUT_OF_QUOTA {
                self.queue.insert(key.clone());
            }
        }
        let object = attempt.object;
        server.update(key, |stored| *stored = object);
    }
}

struct Attempt<'a> {
    key: &'a Key,
    object: Value,
    server: &'a Server,
    azure: &'a mut Azure,
}

impl Attempt<'_> {
    fn create_or_update(&mut self) -> Result<(), NotReady> {
        if !finalizers(&self.object).contains(&FINALIZER) {
            self.claim()?;
            return Err(NotReady("Info", "Reconciling", "claimed"));
        }
        self.sign_in()?;
        let id = self.id();
        let was_running = annotation(&self.object, POLLER).is_some();
        if policy(&self.object) != "skip" && !was_running {
            return self.put(&id);
        }
        let Some(body) = self.azure.resources.get(&id).cloned() else {
            if policy(&self.object) != "skip" {
                self.annotate(POLLER, None);
                return Err(NotReady("Warning", "ResourceNotFound", "it vanished"));
            }
            return Err(NotReady("Warning", "AzureResourceNotFound", "404"));
        };
        self.object["status"] = body;
        self.object["status"]["id"] = id.into();
        self.annotate(POLLER, None);
        let outdated =
            annotation(&self.object, SENT) != Some(&generation(&self.object).to_string());
        if outdated && policy(&self.object) != "skip" {
            return Err(NotReady("Info", "Reconciling", "the spec changed meanwhile"));
        }
        report(&mut self.object, "True", "", "Succeeded", "");
        Ok(())
    }

    fn claim(&mut self) -> Result<(), NotReady> {
        let waiting = || NotReady("Warning", "WaitingForOwner", "the owner is not ready");
        let name = self.object["spec"]["azureName"].as_str().unwrap().to_owned();
        let id = match self.parent() {
            None => format!("/subscriptions/s/resourceGroups/{name}"),
            Some((key, path)) => {
                let parent = self.server.object(&key).ok_or_else(waiting)?;
                if condition(parent, "Ready")["status"] != "True" {
                    return Err(waiting());
                }
                let link = json!({"apiVersion": parent["apiVersion"], "kind": parent["kind"],
                    "name": key.name, "uid": parent["metadata"]["uid"]});
                let others = owners(&self.object).iter().filter(|it| it["kind"] != link["kind"]);
                let links = others.cloned().chain([link.clone()]).collect();
                self.object["metadata"]["ownerReferences"] = links;
                format!("{}/{path}/{name}", annotation(parent, RESOURCE_ID).unwrap())
            }
        };
        self.sign_in()?;
        self.annotate(RESOURCE_ID, Some(&id));
        set_finalizer(&mut self.object, FINALIZER, true);
        Ok(())
    }

    fn put(&mut self, id: &str) -> Result<(), NotReady> {
        self.annotate(SENT, Some(&generation(&self.object).to_string()));
        let parent = self.parent().map(|(key, _)| {
            let id = self.server.object(&key).and_then(|parent| annotation(parent, RESOURCE_ID));
            id.ok_or(NotReady("Warning", "ReferenceNotFound", "the owner is gone"))
        });
        let parent = parent.transpose()?;
        let mut body = self.object["spec"].clone();
        json_patch::merge(
            &mut body,
            &json!({"owner": null, "azureName": null, "originalVersion": null}),
        );
        if condition(&self.object, "Ready")["reason"] == "AzureResourceNotFound" {
            self.object["status"]["conditions"] = json!([]);
        }
        self.azure.put(id, parent, body).map_err(|code| NotReady("Warning", code, "refused"))?;
        self.annotate(POLLER, Some("GenericClient.CreateOrUpdateByID"));
        Err(NotReady("Info", "Reconciling", "the PUT is running"))
    }

    fn delete(&mut self) -> Result<(), NotReady> {
        if policy(&self.object) == "manage" {
            self.sign_in()?;
            let id = self.id();
            if self.azure.resources.contains_key(&id) {
                self.azure.delete(&id).map_err(|code| NotReady("Warning", code, "refused"))?;
                self.annotate(POLLER, Some("GenericClient.DeleteByID"));
                return Err(NotReady("Info", "Deleting", "the DELETE is running"));
            }
        }
        set_finalizer(&mut self.object, FINALIZER, false);
        Ok(())
    }

    fn sign_in(&self) -> Result<(), NotReady> {
        let name = annotation(&self.object, CREDENTIAL).expect("a credential");
        if name.contains('/') {
            return Err(NotReady("Warning", "Failed", "the credential's name cannot contain '/'"));
        }
        let secret = self.server.object(&Kind::SECRET.key(&self.key.namespace, name));
        secret.map(drop).ok_or(NotReady("Warning", "Failed", "the credential is missing"))
    }

    /// The object that `spec.owner` names, and the path from its ID to this one's.
    fn parent(&self) -> Option<(Key, &'static str)> {
        let group = Kind::of("resources.azure.com", "ResourceGroup");
        let (kind, path) = match &*self.key.kind.name {
            "VirtualNetwork" => (group, "providers/Microsoft.Network/virtualNetworks"),
            "PrivateEndpoint" => (group, "providers/Microsoft.Network/privateEndpoints"),
            "VirtualNetworksSubnet" => (Kind::of("network.azure.com", "VirtualNetwork"), "subnets"),
            _ => return None,
        };
        let name = self.object["spec"]["owner"]["name"].as_str().unwrap();
        Some((kind.key(&self.key.namespace, name), path))
    }

    fn id(&self) -> String {
        annotation(&self.object, RESOURCE_ID).unwrap().to_owned()
    }

    fn annotate(&mut self, name: &str, value: Option<&str>) {
        json_patch::merge(&mut self.object, &json!({"metadata": {"annotations": {name: value}}}));
    }
}
