//! One reconcile of one object: claim, look, PUT, poll or DELETE.

use capaso_plan::{Key, Kind, View};
use serde_json::{Value, json};
use simulated_azure::{Azure, Failure, Method, Response};

use super::{Aso, CREDENTIAL, Call, RESOURCE_ID, arm, kinds, policy, report};
use crate::kubernetes::{
    CLUSTER_NAME, Server, annotation, condition, finalizers, generation, is_aso, is_deleting,
    link_to, owners, set_finalizer, text,
};

const FINALIZER: &str = "serviceoperator.azure.com/finalizer";
const OPERATOR: &str = "serviceoperator.azure.com/operator-namespace";
const POLLER: &str = "serviceoperator.azure.com/poller-resume-id";
const SENT: &str = "serviceoperator.azure.com/latest-reconciled-generation";
const PUTTING: &str = "GenericClient.CreateOrUpdateByID";
const DELETING: &str = "GenericClient.DeleteByID";

/// Why an attempt did not end in success.
struct NotReady {
    severity: &'static str,
    reason: String,
    message: String,
    /// Otherwise the next attempt waits for a trigger or the resync.
    is_retried: bool,
}

fn busy(reason: &str) -> NotReady {
    NotReady { severity: "Info", ..warning(reason, "") }
}

fn warning(reason: &str, message: &str) -> NotReady {
    NotReady {
        severity: "Warning",
        reason: reason.into(),
        message: message.into(),
        is_retried: true,
    }
}

fn refused(Failure { code, message }: Failure) -> NotReady {
    warning(&code, &message)
}

pub(super) struct Attempt<'a> {
    pub key: &'a Key,
    pub object: Value,
    pub server: &'a mut Server,
    pub azure: &'a Azure,
    pub aso: &'a mut Aso,
}

impl Attempt<'_> {
    /// Tells whether another attempt is due soon.
    pub fn run(mut self) -> bool {
        self.annotate(OPERATOR, Some("azureserviceoperator-system"));
        let result = if is_deleting(&self.object) { self.delete() } else { self.converge() };
        if let Err(NotReady { severity, reason, message, .. }) = &result {
            report(&mut self.object, "False", severity, reason, message);
        }
        // Two writes, and a watch can be between them.
        for part in ["metadata", "status"] {
            self.server.update(self.key, |stored| {
                let version = stored["metadata"]["resourceVersion"].take();
                stored[part] = self.object[part].take();
                stored["metadata"]["resourceVersion"] = version;
            });
        }
        result.is_err_and(|it| it.is_retried)
    }

    fn converge(&mut self) -> Result<(), NotReady> {
        if !finalizers(&self.object).contains(&FINALIZER) {
            self.claim()?;
            return Err(busy("Reconciling"));
        }
        self.sign_in()?;
        let Some(id) = annotation(&self.object, RESOURCE_ID).map(str::to_owned) else {
            return Err(NotReady { is_retried: false, ..warning("Failed", "it has no ID") });
        };
        let skips = policy(&self.object) == "skip";
        if !skips {
            match annotation(&self.object, POLLER) {
                Some(_) => self.poll(&id, "Reconciling")?,
                None => self.put(&id)?,
            }
        }
        let answer = self.call(Method::GET, &id, None);
        if let Some(Failure { message, .. }) = answer.failure() {
            let is_absent = answer.status == 404 && skips;
            if !skips {
                self.annotate(POLLER, None);
            }
            return Err(warning(
                if is_absent { "AzureResourceNotFound" } else { "Failed" },
                &message,
            ));
        }
        self.object["status"] = arm::flatten(&answer.body);
        self.export(&id)?;
        self.annotate(POLLER, None);
        if !skips && annotation(&self.object, SENT) != Some(&generation(&self.object).to_string()) {
            return Err(busy("Reconciling"));
        }
        report(&mut self.object, "True", "", "Succeeded", "");
        Ok(())
    }

    fn claim(&mut self) -> Result<(), NotReady> {
        let parent = match self.parent()? {
            Some(parent) if condition(&parent, "Ready")["status"] != "True" => {
                return Err(warning("WaitingForOwner", "the owner is not ready"));
            }
            Some(parent) => {
                let link = link_to(&parent);
                let others = owners(&self.object).iter().filter(|it| it["kind"] != link["kind"]);
                self.object["metadata"]["ownerReferences"] =
                    others.chain([&link]).cloned().collect();
                annotation(&parent, RESOURCE_ID).map(str::to_owned)
            }
            None => self.object["spec"]["owner"]["armId"].as_str().map(str::to_owned),
        };
        let subscription = self.sign_in()?;
        let parent = parent.unwrap_or_else(|| format!("/subscriptions/{subscription}"));
        let (segment, name) =
            (kinds::place(&self.key.kind.name).segment, text(&self.object["spec"]["azureName"]));
        self.annotate(RESOURCE_ID, Some(&format!("{parent}/{segment}/{name}")));
        set_finalizer(&mut self.object, FINALIZER, true);
        Ok(())
    }

    fn put(&mut self, id: &str) -> Result<(), NotReady> {
        let kind = &*self.key.kind.name;
        self.annotate(SENT, Some(&generation(&self.object).to_string()));
        if kind.starts_with("ManagedCluster") {
            self.check_idle(id)?;
        }
        self.parent()?;
        let mut body = arm::body(kind, &self.object["spec"]).expect("the spec can be sent");
        if let Some(list) = arm::merged_list(kind) {
            let answer = self.call(Method::GET, id, None);
            if let Some(failure) = answer.failure().filter(|_| answer.status != 404) {
                return Err(refused(failure));
            }
            let azures = &answer.body["properties"][list];
            if azures.is_array() {
                body["properties"][list] = azures.clone();
            }
        }
        let reason = text(&condition(&self.object, "Ready")["reason"]);
        if ["AzureResourceNotFound", "WaitingForOwner"].contains(&reason) {
            self.object["status"]["conditions"] = json!([]);
        }
        self.send(Method::PUT, id, Some(body), PUTTING)
    }

    /// AKS's kinds look first, and that erases the condition.
    fn check_idle(&mut self, id: &str) -> Result<(), NotReady> {
        let cluster = id.split("/agentPools/").next().unwrap_or_default();
        let [own, above] = [id, cluster].map(|id| self.call(Method::GET, id, None));
        if own.status == 200 {
            self.object["status"] = arm::flatten(&own.body);
        }
        let is_busy = |it: &Response| {
            let state = text(&it.body["properties"]["provisioningState"]);
            !["", "Succeeded", "Failed", "Canceled"].contains(&state)
        };
        if is_busy(&own) || is_busy(&above) {
            return Err(warning("ReconciliationBlocked", "an operation is running"));
        }
        Ok(())
    }

    fn delete(&mut self) -> Result<(), NotReady> {
        let id = annotation(&self.object, RESOURCE_ID).map(str::to_owned);
        let is_claimed = finalizers(&self.object).contains(&FINALIZER);
        if let Some(id) = id.filter(|_| is_claimed && policy(&self.object) == "manage") {
            self.sign_in()?;
            if annotation(&self.object, POLLER) == Some(DELETING) {
                self.poll(&id, "Deleting")?;
            } else if self.call(Method::GET, &id, None).status != 404 {
                let sent = self.send(Method::DELETE, &id, None, DELETING);
                sent.map_err(|it| NotReady { is_retried: true, ..it })?;
            }
        }
        set_finalizer(&mut self.object, FINALIZER, false);
        Ok(())
    }

    fn send(
        &mut self,
        method: Method,
        id: &str,
        body: Option<Value>,
        poller: &str,
    ) -> Result<(), NotReady> {
        let doomed = if method == Method::DELETE { self.azure.ids(id) } else { Vec::new() };
        let answer = self.call(method.clone(), id, body);
        let cluster = text(&self.object["metadata"]["labels"][CLUSTER_NAME]).to_owned();
        let is_accepted = answer.status < 300;
        self.aso.calls.push(Call { method, id: id.to_owned(), cluster, is_accepted, doomed });
        if let Some(failure) = answer.failure() {
            return Err(NotReady { is_retried: answer.status != 400, ..refused(failure) });
        }
        if answer.operation().is_none() {
            return Ok(());
        }
        self.aso.operations.insert(id.to_owned(), answer);
        self.annotate(POLLER, Some(poller));
        Err(busy(if poller == DELETING { "Deleting" } else { "Reconciling" }))
    }

    fn poll(&mut self, id: &str, doing: &str) -> Result<(), NotReady> {
        let outcome = self.azure.poll(&self.aso.operations[id]).ok_or_else(|| busy(doing))?;
        outcome.map_err(|failure| {
            self.annotate(POLLER, None);
            refused(failure)
        })
    }

    /// Writes the kubeconfig that the spec asks for.
    fn export(&mut self, id: &str) -> Result<(), NotReady> {
        let target = &self.object["spec"]["operatorSpec"]["secrets"]["adminCredentials"];
        let Some(name) = target["name"].as_str() else { return Ok(()) };
        let answer = self.call(Method::POST, &format!("{id}/listClusterAdminCredential"), None);
        if let Some(failure) = answer.failure() {
            return Err(warning("Failed", &failure.message));
        }
        let (key, link) = (Kind::SECRET.key(&self.key.namespace, name), link_to(&self.object));
        let secret = json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"namespace": key.namespace, "name": name, "ownerReferences": [link]},
            "data": {text(&target["key"]): answer.body["kubeconfigs"][0]["value"]},
        });
        match self.server.object(&key) {
            None => drop(self.server.admit(secret)),
            Some(old) if owners(old).contains(&link) => {}
            Some(_) => {
                let error = warning("FailedWritingAdditionalKubernetesObjects", "it is another's");
                return Err(NotReady { severity: "Error", is_retried: false, ..error });
            }
        }
        Ok(())
    }

    /// The credential's subscription.
    fn sign_in(&self) -> Result<String, NotReady> {
        let name = annotation(&self.object, CREDENTIAL).unwrap_or("aso-credential");
        if name.contains('/') {
            return Err(warning("Failed", "the credential's name cannot contain '/'"));
        }
        let secret = self.server.secret(&Kind::SECRET.key(&self.key.namespace, name));
        let id =
            secret.and_then(|it| String::from_utf8(it.get("AZURE_SUBSCRIPTION_ID")?.clone()).ok());
        id.ok_or_else(|| warning("Failed", "the credential is missing"))
    }

    /// The object that `spec.owner.name` names, if it names one.
    fn parent(&self) -> Result<Option<Value>, NotReady> {
        let owner = &self.object["spec"]["owner"];
        let Some(name) = owner["name"].as_str() else { return Ok(None) };
        let kind = owner["kind"].as_str().or(kinds::place(&self.key.kind.name).owner);
        let found = self.server.iter().find(|(key, _)| {
            (&key.namespace, &*key.name, Some(&*key.kind.name)) == (&self.key.namespace, name, kind)
                && is_aso(key)
        });
        let found = found.ok_or_else(|| warning("WaitingForOwner", "the owner is not ready"))?;
        Ok(Some(Value::clone(found.1)))
    }

    fn call(&self, method: Method, id: &str, body: Option<Value>) -> Response {
        let version = arm::api_version(text(&self.object["spec"]["originalVersion"]));
        self.azure.request(method, id, &version, body)
    }

    fn annotate(&mut self, name: &str, value: Option<&str>) {
        json_patch::merge(&mut self.object, &json!({"metadata": {"annotations": {name: value}}}));
    }
}
