//! The requests to the management cluster.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use capaso_plan::{Action, Event, Key, Kind, Meta, Problem, Write};
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{Method, StatusCode};
use k8s_openapi::ByteString;
use kube::client::Body;
use serde::Deserialize;
use serde_json::{Value, json};
use ssh_key::private::RsaKeypair;
use ssh_key::rand_core::{OsRng, RngCore};

use crate::Engine;
use crate::cache::version_of;

/// The client retries throttled requests for minutes and has no read timeout of its own.
const REQUEST_LIMIT: Duration = Duration::from_secs(45);
const JSON: &str = "application/json";
const JSON_PATCH: &str = "application/json-patch+json";
const METADATA_ONLY: &str =
    "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";

pub(crate) enum Answer {
    /// The cache shows the write once it is `past` this version. `warnings` name the fields that
    /// the server dropped.
    Done {
        past: u64,
        warnings: Vec<String>,
    },
    /// The object is no longer the one that was seen.
    Stale {
        past: u64,
    },
    Refused(Problem),
}

/// What is read of an answer, be it an object or a `Status`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Reply {
    metadata: Meta,
    data: BTreeMap<String, ByteString>,
    message: String,
    #[serde(skip)]
    warnings: Vec<String>,
}

impl Engine {
    pub(crate) async fn send(&self, write: &Write, strict: bool) -> Answer {
        let verb = write.action.verb();
        let refused = |why: &str| {
            tracing::warn!(object = %write.key, why, "{verb} failed");
            self.metrics.count_refusal();
            let message = format!("the API server did not let capaso {verb} {}: {why}", write.key);
            Answer::Refused(Problem::failed("WriteRefused", message))
        };
        let (code, reply) = match self.request_for(write, strict).await {
            Ok(answer) => answer,
            Err(error) => return refused(&error.root_cause().to_string()),
        };
        let creating = verb == "create";
        let version = version_of(&reply.metadata.resource_version);
        if code.is_success() {
            tracing::info!(object = %write.key, "{verb}");
            self.metrics.count_write(write);
            let warnings = reply.warnings.clone();
            if matches!(write.action, Action::Delete { .. }) {
                return Answer::Done { past: seen_version(write), warnings };
            }
            self.keep_secret(&write.key, reply);
            return Answer::Done { past: version.saturating_sub(1), warnings };
        }
        match code {
            StatusCode::CONFLICT => Answer::Stale { past: seen_version(write) },
            StatusCode::NOT_FOUND if !creating => {
                Answer::Stale { past: self.cache().version(&write.key).max(1) }
            }
            // The server's words may quote the data.
            StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY
                if write.key.kind == Kind::SECRET =>
            {
                refused(code.as_str())
            }
            // On a patch, the server quotes the whole object before it names the field.
            _ => {
                refused(reply.message.rsplit("strict decoding error: ").next().unwrap_or_default())
            }
        }
    }

    async fn request_for(
        &self,
        write: &Write,
        strict: bool,
    ) -> anyhow::Result<(StatusCode, Reply)> {
        let key = &write.key;
        let object = |version: Option<&str>| {
            anyhow::Ok(format!("{}/{}", self.collection(key, version)?, key.name))
        };
        let created = |manifest: &Value| {
            let version = manifest["apiVersion"].as_str().and_then(|it| it.rsplit('/').next());
            anyhow::Ok((Method::POST, self.collection(key, version)?, JSON, manifest.to_string()))
        };
        let (method, path, content_type, body) = match &write.action {
            Action::Create(manifest) => created(manifest)?,
            Action::CreateSshKey { secret, key } => {
                let mut secret = secret.clone();
                let public_key = tokio::task::spawn_blocking(ssh_public_key).await??;
                secret["data"][*key] = BASE64_STANDARD.encode(public_key).into();
                created(&secret)?
            }
            Action::CreatePassword { secret, key } => {
                let mut secret = secret.clone();
                secret["data"][*key] = BASE64_STANDARD.encode(password()?).into();
                created(&secret)?
            }
            Action::Merge(patch) => {
                (Method::PATCH, object(None)?, "application/merge-patch+json", patch.to_string())
            }
            Action::ReplaceSpec { version, patch } => {
                (Method::PATCH, object(Some(version))?, JSON_PATCH, patch.to_string())
            }
            Action::Status(patch) => {
                (Method::PATCH, object(None)? + "/status", JSON_PATCH, patch.to_string())
            }
            Action::Delete { uid, resource_version } => {
                let preconditions = json!({"uid": uid, "resourceVersion": resource_version});
                let options =
                    json!({"preconditions": preconditions, "propagationPolicy": "Background"});
                (Method::DELETE, object(None)?, JSON, options.to_string())
            }
        };
        let path = if method == Method::DELETE {
            path
        } else {
            path + "?fieldManager=capaso&fieldValidation=" + if strict { "Strict" } else { "Warn" }
        };
        let accept =
            if key.kind == Kind::SECRET || method == Method::DELETE { JSON } else { METADATA_ONLY };
        let request = http::Request::builder().method(method).uri(path);
        self.call(
            write.action.verb(),
            request.header(CONTENT_TYPE, content_type).header(ACCEPT, accept),
            body,
        )
        .await
    }

    /// The path of the object's kind in its namespace, by default at the version that is watched.
    fn collection(&self, key: &Key, version: Option<&str>) -> anyhow::Result<String> {
        let served =
            self.cache().served.get(&key.kind).cloned().context("its CRD is not installed")?;
        let version = version.unwrap_or(&served.version);
        // It can come from an object's spec, and must not lead to another namespace.
        anyhow::ensure!(
            served.versions.iter().any(|it| it == version),
            "its version is not served"
        );
        let prefix = if key.kind.group.is_empty() {
            "/api".to_owned()
        } else {
            format!("/apis/{}", key.kind.group)
        };
        Ok(format!("{prefix}/{version}/namespaces/{}/{}", key.namespace, served.plural))
    }

    async fn call(
        &self,
        verb: &'static str,
        request: http::request::Builder,
        body: String,
    ) -> anyhow::Result<(StatusCode, Reply)> {
        self.metrics.count_request(verb);
        let exchange = async {
            let (head, body) =
                self.client.send(request.body(Body::from(body.into_bytes()))?).await?.into_parts();
            let mut reply: Reply =
                serde_json::from_slice(&body.collect_bytes().await?).unwrap_or_default();
            let warnings =
                head.headers.get_all("warning").iter().filter_map(|value| value.to_str().ok());
            reply.warnings = warnings.filter_map(unknown_field).collect();
            if reply.message.is_empty() {
                reply.message = head.status.to_string();
            }
            Ok((head.status, reply))
        };
        tokio::time::timeout(REQUEST_LIMIT, exchange).await.context("no answer in time")?
    }

    fn keep_secret(&self, key: &Key, reply: Reply) {
        if key.kind == Kind::SECRET {
            let data = reply.data.into_iter().map(|(key, value)| (key, value.0)).collect();
            self.cache().put_secret(key, version_of(&reply.metadata.resource_version), data);
        }
    }

    pub(crate) async fn load_secret(&self, key: &Key) -> anyhow::Result<()> {
        let request = http::Request::get(format!("{}/{}", self.collection(key, None)?, key.name));
        let (code, reply) = self.call("get", request, String::new()).await?;
        anyhow::ensure!(code.is_success() && !reply.metadata.uid.is_empty(), "{}", reply.message);
        self.keep_secret(key, reply);
        Ok(())
    }

    pub(crate) async fn load_manifest(&self, key: &Key, version: &str) -> anyhow::Result<Value> {
        self.metrics.count_request("get");
        let path = format!("{}/{}", self.collection(key, Some(version))?, key.name);
        let answer = self.client.request(http::Request::get(path).body(Vec::new())?);
        Ok(tokio::time::timeout(REQUEST_LIMIT, answer).await.context("no answer in time")??)
    }

    /// Events are a courtesy: a namespace that is being deleted refuses them, and that is fine.
    pub(crate) async fn publish(&self, owner: &Key, event: &Event) {
        tracing::info!(reason = event.reason, "{}", event.message);
        let involved = {
            let cache = self.cache();
            let (Some(object), Some(served)) =
                (cache.store.get(owner), cache.served.get(&owner.kind))
            else {
                return;
            };
            json!({
                "apiVersion": format!("{}/{}", owner.kind.group, served.version),
                "kind": owner.kind.name,
                "namespace": owner.namespace,
                "name": owner.name,
                "uid": object.meta.uid,
            })
        };
        let now = jiff::Timestamp::now().strftime("%FT%TZ").to_string();
        let body = json!({
            "metadata": {"generateName": format!("{}-", owner.name)},
            "involvedObject": involved,
            "type": if event.warning { "Warning" } else { "Normal" },
            "reason": event.reason,
            "message": event.message,
            "source": {"component": "capaso"},
            "count": 1,
            "firstTimestamp": now,
            "lastTimestamp": now,
        });
        let request = http::Request::post(format!("/api/v1/namespaces/{}/events", owner.namespace));
        if let Err(error) =
            self.call("event", request.header(CONTENT_TYPE, JSON), body.to_string()).await
        {
            tracing::warn!(%error, "cannot publish an event");
        }
    }
}

/// The version of the object that a write was decided on; zero if there was none.
fn seen_version(write: &Write) -> u64 {
    let version = match &write.action {
        Action::Merge(patch) => patch["metadata"]["resourceVersion"].as_str(),
        Action::ReplaceSpec { patch, .. } => patch[0]["value"].as_str(),
        Action::Delete { resource_version, .. } => Some(resource_version.as_str()),
        _ => None,
    };
    version.map_or(0, version_of)
}

/// The path in a warning such as `299 - "unknown field \"spec.x\""`.
fn unknown_field(warning: &str) -> Option<String> {
    Some(warning.split_once("unknown field ")?.1.replace(['\\', '"'], ""))
}

/// Windows wants three classes of characters, and takes 123 characters at most.
fn password() -> anyhow::Result<String> {
    let mut random = [0; 72];
    OsRng.try_fill_bytes(&mut random).map_err(|error| anyhow::anyhow!("{error}"))?;
    Ok(format!("Aa1-{}", BASE64_STANDARD.encode(random)))
}

/// RSA, since that is the type that every AKS API version takes.
fn ssh_public_key() -> anyhow::Result<String> {
    let keypair = RsaKeypair::random(&mut OsRng, 2048)?;
    let public_key =
        ssh_key::PublicKey::from(ssh_key::public::KeyData::Rsa(keypair.public.clone()));
    Ok(public_key.to_openssh()? + "\n")
}
