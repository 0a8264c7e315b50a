//! One pass over one ASO object.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use capaso_simulation::aso::{arm, kinds::place};
use k8s_openapi::api::core::v1::{Namespace, Secret};
use kube::api::{DynamicObject, Patch, PatchParams, PostParams};
use kube::{Api, Resource, ResourceExt};
use serde_json::{Value, json};
use simulated_azure::{Failure, Method, Response};

use super::{Served, Shared};
use crate::aso::Schema;

const FINALIZER: &str = "serviceoperator.azure.com/finalizer";
const POLICY: &str = "serviceoperator.azure.com/reconcile-policy";
const CREDENTIAL: &str = "serviceoperator.azure.com/credential-from";
const RESOURCE_ID: &str = "serviceoperator.azure.com/resource-id";
const SENT_GENERATION: &str = "serviceoperator.azure.com/latest-reconciled-generation";
const POLLER: &str = "serviceoperator.azure.com/poller-resume-token";

const POLL_PERIOD: Duration = Duration::from_millis(250);

/// The parts of an object whose change makes ASO act.
#[derive(Clone, PartialEq)]
pub struct Trigger {
    generation: Option<i64>,
    skip: bool,
    credential: Option<String>,
}

impl Trigger {
    pub fn of(object: &DynamicObject) -> Self {
        Self {
            generation: object.metadata.generation,
            skip: object.annotations().get(POLICY).is_some_and(|policy| policy == "skip"),
            credential: object.annotations().get(CREDENTIAL).cloned(),
        }
    }
}

pub enum Next {
    Rest,
    Retry,
    Forget,
}

/// Why a pass ended early.
enum Stop {
    Kubernetes(kube::Error),
    NotReady { severity: &'static str, reason: String, message: String, next: Next },
}

impl From<kube::Error> for Stop {
    fn from(error: kube::Error) -> Self {
        Self::Kubernetes(error)
    }
}

fn warning(reason: &str, message: String) -> Stop {
    Stop::NotReady { severity: "Warning", reason: reason.into(), message, next: Next::Retry }
}

fn fatal(reason: &str, message: String) -> Stop {
    Stop::NotReady { severity: "Error", reason: reason.into(), message, next: Next::Rest }
}

pub struct Pass<'a> {
    shared: &'a Shared,
    served: &'a Served,
    api: Api<DynamicObject>,
    namespace: String,
    /// As it was when the pass began, with the pass's own changes.
    object: DynamicObject,
}

impl<'a> Pass<'a> {
    pub(super) fn new(shared: &'a Shared, served: &'a Served, object: DynamicObject) -> Self {
        let namespace = object.namespace().unwrap_or_default();
        let api = Api::namespaced_with(shared.client.clone(), &namespace, &served.stored);
        Self { shared, served, api, namespace, object }
    }

    pub async fn run(mut self) -> kube::Result<Next> {
        let outcome = match self.object.metadata.deletion_timestamp {
            Some(_) => self.delete().await,
            None => self.converge().await,
        };
        let next = match outcome {
            Ok(next) => next,
            Err(Stop::Kubernetes(error)) => return Err(error),
            Err(Stop::NotReady { severity, reason, message, next }) => {
                self.report(Some(severity), &reason, &message).await?;
                next
            }
        };
        if self.object.annotations().contains_key(POLLER) && !matches!(next, Next::Forget) {
            self.patch(json!({"annotations": {POLLER: null}})).await?;
        }
        Ok(next)
    }

    async fn converge(&mut self) -> Result<Next, Stop> {
        let id = match self.claimed_id() {
            Some(id) => id,
            None => self.claim().await?,
        };
        self.check_subscription(&id).await?;
        if self.policy().await? != "skip" {
            self.put(&id).await?;
        }
        let answer = self.call(Method::GET, &id, None);
        if let Some(failure) = answer.failure() {
            let reason = if answer.status == 404 { "AzureResourceNotFound" } else { "Failed" };
            return Err(warning(reason, failure.message));
        }
        self.object.data["status"] = arm::status(&self.schema().status, &answer.body);
        self.export(&id).await?;
        self.report(None, "Succeeded", "").await?;
        Ok(Next::Rest)
    }

    fn claimed_id(&self) -> Option<String> {
        let claimed = self.object.finalizers().iter().any(|finalizer| finalizer == FINALIZER);
        self.object.annotations().get(RESOURCE_ID).filter(|_| claimed).cloned()
    }

    async fn claim(&mut self) -> Result<String, Stop> {
        let spec = &self.object.data["spec"];
        let mut owners = self.object.owner_references().to_vec();
        let subscription = self.subscription().await?;
        let parent = match (spec["owner"]["armId"].as_str(), spec["owner"]["name"].as_str()) {
            (Some(id), _) => id.to_owned(),
            (None, None) => format!("/subscriptions/{subscription}"),
            (None, Some(name)) => {
                let waiting = || {
                    warning("WaitingForOwner", format!("the owner {name} is missing or not ready"))
                };
                let kind = spec["owner"]["kind"].as_str().or(place(self.served.kind.name).owner);
                let kind = self.shared.kinds.iter().find(|served| Some(served.kind.name) == kind);
                let stored = &kind.ok_or_else(waiting)?.stored;
                let api = Api::<DynamicObject>::namespaced_with(
                    self.shared.client.clone(),
                    &self.namespace,
                    stored,
                );
                let owner =
                    api.get_opt(name).await?.filter(|owner| ready(owner)["status"] == "True");
                let owner = owner.ok_or_else(waiting)?;
                owners.retain(|other| other.kind != stored.kind || other.name != name);
                owners.extend(owner.owner_ref(stored));
                owner.annotations().get(RESOURCE_ID).cloned().ok_or_else(waiting)?
            }
        };
        let name = spec["azureName"].as_str().map_or_else(|| self.object.name_any(), str::to_owned);
        let id = format!("{parent}/{}/{name}", place(self.served.kind.name).segment);
        self.patch(json!({
            "resourceVersion": self.object.resource_version(),
            "annotations": {RESOURCE_ID: id},
            "finalizers": ([self.other_finalizers(), vec![FINALIZER]].concat()),
            "ownerReferences": owners,
        }))
        .await?;
        Ok(id)
    }

    async fn put(&mut self, id: &str) -> Result<(), Stop> {
        let body = arm::body(self.served.kind.name, &self.object.data["spec"]);
        let mut body = body.map_err(|message| fatal("Failed", message))?;
        // A PUT without them would delete them, so ASO sends the children that Azure has.
        if let Some(list) = arm::merged_list(self.served.kind.name) {
            let azures = self.call(Method::GET, id, None).body["properties"][list].clone();
            if azures.is_array() {
                body["properties"][list] = azures;
            }
        }
        let generation = self.object.metadata.generation.unwrap_or_default();
        let marks = json!({SENT_GENERATION: generation.to_string(), POLLER: "running"});
        self.patch(json!({"annotations": marks})).await?;
        self.object.annotations_mut().insert(POLLER.into(), "running".into());
        self.report(Some("Info"), "Reconciling", "").await?;

        let started = self.call(Method::PUT, id, Some(body));
        self.finish(&started).await.map_err(|Failure { code, message }| {
            // After a 400, ASO waits for its next resync.
            let next = if started.status == 400 { Next::Rest } else { Next::Retry };
            Stop::NotReady { severity: "Warning", reason: code, message, next }
        })
    }

    async fn delete(&mut self) -> Result<Next, Stop> {
        let Some(id) = self.claimed_id() else {
            return Ok(Next::Forget);
        };
        if !matches!(self.policy().await?.as_str(), "skip" | "detach-on-delete") {
            self.check_subscription(&id).await?;
            if self.call(Method::GET, &id, None).status != 404 {
                if ready(&self.object)["observedGeneration"]
                    != json!(self.object.metadata.generation)
                {
                    self.report(Some("Info"), "Deleting", "").await?;
                }
                let started = self.call(Method::DELETE, &id, None);
                self.finish(&started)
                    .await
                    .map_err(|failure| warning(&failure.code, failure.message))?;
            }
        }
        // Others may have changed the finalizers while Azure was at work.
        self.object = self.api.get(&self.object.name_any()).await?;
        self.patch(json!({"resourceVersion": self.object.resource_version(), "finalizers": self.other_finalizers()}))
            .await?;
        Ok(Next::Forget)
    }

    /// Writes the kubeconfigs that `operatorSpec.secrets` asks for.
    async fn export(&self, id: &str) -> Result<(), Stop> {
        let secrets = Api::<Secret>::namespaced(self.shared.client.clone(), &self.namespace);
        let owner = self.object.owner_ref(&self.served.stored);
        for (field, action) in [
            ("adminCredentials", "listClusterAdminCredential"),
            ("userCredentials", "listClusterUserCredential"),
        ] {
            let target = &self.object.data["spec"]["operatorSpec"]["secrets"][field];
            let (Some(name), Some(key)) = (target["name"].as_str(), target["key"].as_str()) else {
                continue;
            };
            let answer = self.call(Method::POST, &format!("{id}/{action}"), None);
            let kubeconfig = answer.body["kubeconfigs"][0]["value"]
                .as_str()
                .and_then(|text| STANDARD.decode(text).ok());
            let failed = || {
                warning(
                    "Failed",
                    answer.failure().map(|failure| failure.message).unwrap_or_default(),
                )
            };

            let existing = secrets.get_opt(name).await?;
            let ours = |secret: &Secret| {
                secret.owner_references().iter().any(|o| Some(&o.uid) == self.object.uid().as_ref())
            };
            if existing.as_ref().is_some_and(|secret| !ours(secret)) {
                let message = format!("the Secret {name} exists and belongs to something else");
                return Err(fatal("FailedWritingAdditionalKubernetesObjects", message));
            }
            let mut secret = Secret::default();
            secret.metadata.name = Some(name.into());
            secret.metadata.labels = serde_json::from_value(target["labels"].clone()).ok();
            secret.metadata.annotations =
                serde_json::from_value(target["annotations"].clone()).ok();
            secret.owner_references_mut().extend(owner.clone());
            secret.data = Some(
                [(key.into(), k8s_openapi::ByteString(kubeconfig.ok_or_else(failed)?))].into(),
            );
            match existing {
                Some(_) => secrets.replace(name, &PostParams::default(), &secret).await?,
                None => secrets.create(&PostParams::default(), &secret).await?,
            };
        }
        Ok(())
    }

    async fn policy(&self) -> kube::Result<String> {
        if let Some(policy) = self.object.annotations().get(POLICY) {
            return Ok(policy.clone());
        }
        let namespace =
            Api::<Namespace>::all(self.shared.client.clone()).get(&self.namespace).await?;
        Ok(namespace.annotations().get(POLICY).cloned().unwrap_or_default())
    }

    async fn subscription(&self) -> Result<String, Stop> {
        let name =
            self.object.annotations().get(CREDENTIAL).map_or("aso-credential", String::as_str);
        let secret = match name.is_empty() || name.contains('/') {
            true => None,
            false => {
                Api::<Secret>::namespaced(self.shared.client.clone(), &self.namespace)
                    .get_opt(name)
                    .await?
            }
        };
        let subscription = secret.and_then(|secret| secret.data?.remove("AZURE_SUBSCRIPTION_ID"));
        let subscription = subscription.and_then(|bytes| String::from_utf8(bytes.0).ok());
        subscription.ok_or_else(|| {
            warning("Failed", format!("there is no credential Secret {name} with a subscription"))
        })
    }

    async fn check_subscription(&self, id: &str) -> Result<(), Stop> {
        let subscription = self.subscription().await?;
        match id.split('/').nth(2) {
            Some(own) if own.eq_ignore_ascii_case(&subscription) => Ok(()),
            _ => Err(fatal(
                "SubscriptionMismatch",
                format!("{id} is not in the subscription {subscription}"),
            )),
        }
    }

    /// The schema of the version at which the spec was written.
    fn schema(&self) -> &'a Schema {
        let wrote = |schema: &&Schema| {
            self.object.managed_fields().iter().any(|entry| {
                entry.api_version == Some(format!("{}/{}", schema.group, schema.version))
                    && entry
                        .fields_v1
                        .as_ref()
                        .is_some_and(|fields| fields.0.get("f:spec").is_some())
            })
        };
        self.served.schemas.iter().find(wrote).unwrap_or(&self.served.schemas[0])
    }

    fn call(&self, method: Method, path: &str, body: Option<Value>) -> Response {
        self.shared.azure.request(method, path, &arm::api_version(&self.schema().version), body)
    }

    async fn finish(&self, started: &Response) -> Result<(), Failure> {
        loop {
            tokio::time::sleep(POLL_PERIOD).await;
            if let Some(outcome) = self.shared.azure.poll(started) {
                return outcome;
            }
        }
    }

    fn other_finalizers(&self) -> Vec<&str> {
        self.object
            .finalizers()
            .iter()
            .map(String::as_str)
            .filter(|finalizer| *finalizer != FINALIZER)
            .collect()
    }

    async fn patch(&self, mut metadata: Value) -> kube::Result<()> {
        metadata["uid"] = json!(self.object.uid());
        let patch = Patch::Merge(json!({"metadata": metadata}));
        self.api.patch(&self.object.name_any(), &PatchParams::default(), &patch).await.map(drop)
    }

    /// Replaces the status. Without a severity, Ready is true.
    async fn report(
        &mut self,
        severity: Option<&str>,
        reason: &str,
        message: &str,
    ) -> kube::Result<()> {
        let before = ready(&self.object);
        let mut condition = json!({
            "type": "Ready",
            "status": if severity.is_some() { "False" } else { "True" },
            "reason": reason,
            "observedGeneration": self.object.metadata.generation,
            "lastTransitionTime": match before["reason"] == reason {
                true => before["lastTransitionTime"].clone(),
                false => json!(format!("{:.0}", jiff::Timestamp::now())),
            },
        });
        if let Some(severity) = severity {
            condition["severity"] = severity.into();
            condition["message"] = message.into();
        }
        self.object.data["status"]["conditions"] = json!([condition]);
        let steps = json!([
            {"op": "test", "path": "/metadata/uid", "value": self.object.uid()},
            {"op": "add", "path": "/status", "value": self.object.data["status"]},
        ]);
        let patch =
            Patch::<()>::Json(serde_json::from_value(steps).map_err(kube::Error::SerdeError)?);
        self.api
            .patch_status(&self.object.name_any(), &PatchParams::default(), &patch)
            .await
            .map(drop)
    }
}

fn ready(object: &DynamicObject) -> &Value {
    &object.data["status"]["conditions"][0]
}
