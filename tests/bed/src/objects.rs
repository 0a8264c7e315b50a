//! Kubernetes objects of any kind, as plain JSON.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use futures::{Stream, StreamExt};
use http::Method;
use http::header::{ACCEPT, CONTENT_TYPE};
use kube::Client;
use kube::core::WatchEvent;
use serde_json::Value;

use crate::process::{PATIENCE, POLL};

const JSON: &str = "application/json";

/// A client that names kinds as people do.
///
/// A `kind` is `"Cluster"`, or `"cluster.x-k8s.io/v1beta1/Cluster"` to choose the version. The short
/// form means the preferred version. For ASO's kinds it means the stored one, since a write through
/// any other changes the API version that ASO uses with Azure.
///
/// A `namespace` is ignored for a cluster-wide kind. In a list or wait, `""` means all of them.
#[derive(Clone)]
pub struct Objects {
    client: Client,
    served: Arc<Mutex<Vec<Served>>>,
}

/// The API server's answer to a request that failed. The errors of [`Objects`] downcast to it.
#[derive(Debug, thiserror::Error)]
#[error("{message} (HTTP {code})")]
pub struct Refusal {
    pub code: u16,
    pub message: String,
}

/// One version of one kind.
#[derive(Clone)]
struct Served {
    api_version: String,
    kind: String,
    plural: String,
    namespaced: bool,
}

impl Served {
    fn path(&self, namespace: &str) -> String {
        let Self { api_version, plural, .. } = self;
        let root = if api_version.contains('/') { "apis" } else { "api" };
        if self.namespaced && !namespace.is_empty() {
            format!("/{root}/{api_version}/namespaces/{namespace}/{plural}")
        } else {
            format!("/{root}/{api_version}/{plural}")
        }
    }
}

impl Objects {
    pub fn new(client: Client) -> Self {
        Self { client, served: Arc::default() }
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Applies on the server, as the manager `user`, by force, and refusing unknown fields.
    /// An object that names no namespace goes to `default`.
    pub async fn apply(&self, object: &Value) -> Result<Value> {
        let (kind, namespace, name) = Self::identify(object)?;
        let path = self.path(&kind, namespace, name).await?;
        let path = format!("{path}?fieldManager=user&force=true&fieldValidation=Strict");
        let applied = self.send(Method::PATCH, &path, "application/apply-patch+yaml", object).await;
        applied.with_context(|| format!("cannot apply {} {name}", text(&object["kind"])))
    }

    pub async fn create(&self, object: &Value) -> Result<Value> {
        let (kind, namespace, name) = Self::identify(object)?;
        let path = self.resolve(&kind).await?.path(namespace);
        let created = self.send(Method::POST, &path, JSON, object).await;
        created.with_context(|| format!("cannot create {} {name}", text(&object["kind"])))
    }

    pub async fn get(&self, kind: &str, namespace: &str, name: &str) -> Result<Option<Value>> {
        let path = self.path(kind, namespace, name).await?;
        found(self.send(Method::GET, &path, JSON, &Value::Null).await)
    }

    /// The objects, by namespace and name.
    pub async fn list(&self, kind: &str, namespace: &str) -> Result<Vec<Value>> {
        self.until(kind, namespace, |all| Some(all.to_vec())).await
    }

    /// Sends a JSON merge patch, or a JSON patch if `patch` is an array. `name` may end in `/status`.
    pub async fn patch(
        &self,
        kind: &str,
        namespace: &str,
        name: &str,
        patch: &Value,
    ) -> Result<Value> {
        let path = self.path(kind, namespace, name).await?;
        let path = format!("{path}?fieldManager=user&fieldValidation=Strict");
        let style = if patch.is_array() { "json" } else { "merge" };
        let content_type = format!("application/{style}-patch+json");
        let patched = self.send(Method::PATCH, &path, &content_type, patch).await;
        patched.with_context(|| format!("cannot patch {kind} {name}"))
    }

    /// Asks for deletion, without waiting for it. Returns whether the object was there.
    pub async fn delete(&self, kind: &str, namespace: &str, name: &str) -> Result<bool> {
        let path = self.path(kind, namespace, name).await?;
        let deleted = found(self.send(Method::DELETE, &path, JSON, &Value::Null).await);
        Ok(deleted.with_context(|| format!("cannot delete {kind} {name}"))?.is_some())
    }

    /// Watches a kind, and shows `test` all its objects after every change until it gives an answer.
    /// The caller sets the time limit.
    pub async fn until<T>(
        &self,
        kind: &str,
        namespace: &str,
        mut test: impl FnMut(&[Value]) -> Option<T>,
    ) -> Result<T> {
        let served = self.resolve(kind).await?;
        let path = served.path(namespace);
        loop {
            let list = self.send(Method::GET, &path, JSON, &Value::Null).await;
            let list = list.with_context(|| format!("cannot list {kind}"))?;
            let mut all = items(&list["items"]).to_vec();
            for object in &mut all {
                // The items in a list of a built-in kind come without these.
                object["apiVersion"] = served.api_version.as_str().into();
                object["kind"] = served.kind.as_str().into();
            }
            if let Some(answer) = test(&all) {
                return Ok(answer);
            }
            let version = text(&list["metadata"]["resourceVersion"]);
            let watch = http::Request::get(format!("{path}?watch=true&resourceVersion={version}"));
            let mut events = pin!(self.client.request_events(watch.body(Vec::new())?).await?);
            loop {
                let (object, exists): (Value, _) = match events.next().await {
                    Some(Ok(WatchEvent::Added(new) | WatchEvent::Modified(new))) => (new, true),
                    Some(Ok(WatchEvent::Deleted(old))) => (old, false),
                    // A watch may end at any time, and a new list makes up for it.
                    _ => break,
                };
                all.retain(|other| key(other) != key(&object));
                if exists {
                    all.insert(all.partition_point(|other| key(other) < key(&object)), object);
                }
                if let Some(answer) = test(&all) {
                    return Ok(answer);
                }
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// Every object of a kind, and then each change, with whether the object has gone. It may end
    /// at any time.
    pub async fn watch(&self, kind: &str) -> Result<impl Stream<Item = (Value, bool)> + use<>> {
        let path = self.resolve(kind).await?.path("");
        let watch = http::Request::get(format!("{path}?watch=true")).body(Vec::new())?;
        let events = self.client.request_events(watch).await?;
        Ok(events.scan((), |(), event| {
            std::future::ready(match event {
                Ok(WatchEvent::Added(new) | WatchEvent::Modified(new)) => Some((new, false)),
                Ok(WatchEvent::Deleted(old)) => Some((old, true)),
                _ => None,
            })
        }))
    }

    /// The kinds that CRDs add, in the long form, each at the version that its short form means.
    pub async fn custom_kinds(&self) -> Result<Vec<String>> {
        let mut kinds = BTreeMap::new();
        for served in self.discover().await?.into_iter().rev() {
            let group = served.api_version.split('/').next().unwrap_or_default().to_owned();
            if group.contains('.') && !group.ends_with(".k8s.io") {
                let long = format!("{}/{}", served.api_version, served.kind);
                kinds.insert((group, served.kind), long);
            }
        }
        Ok(kinds.into_values().collect())
    }

    /// An object's kind in the long form, its namespace and its name.
    pub fn identify(object: &Value) -> Result<(String, &str, &str)> {
        let (api_version, kind) = (text(&object["apiVersion"]), text(&object["kind"]));
        let (namespace, name) = key(object);
        ensure!(
            ![api_version, kind, name].contains(&""),
            "an object needs apiVersion, kind and metadata.name; this has {:?}",
            [api_version, kind, name]
        );
        let namespace = if namespace.is_empty() { "default" } else { namespace };
        Ok((format!("{api_version}/{kind}"), namespace, name))
    }

    /// Waits for discovery to list these kinds. Managers that start sooner do not see them.
    pub(crate) async fn until_served(&self, kinds: &[String]) -> Result<()> {
        let started = Instant::now();
        loop {
            let served = self.discover().await?;
            match kinds.iter().find(|kind| find(&served, kind).is_none()) {
                None => return Ok(()),
                Some(kind) if started.elapsed() > PATIENCE => bail!("{kind} is never served"),
                Some(_) => tokio::time::sleep(POLL).await,
            }
        }
    }

    pub(crate) async fn send(
        &self,
        method: Method,
        path: &str,
        content_type: &str,
        body: &Value,
    ) -> Result<Value> {
        let body = if body.is_null() { Vec::new() } else { serde_json::to_vec(body)? };
        let request = http::Request::builder().method(method).uri(path);
        let request = request.header(CONTENT_TYPE, content_type).body(body)?;
        match self.client.request(request).await {
            Err(kube::Error::Api(status)) => {
                Err(Refusal { code: status.code, message: status.message }.into())
            }
            other => Ok(other?),
        }
    }

    async fn path(&self, kind: &str, namespace: &str, name: &str) -> Result<String> {
        Ok(format!("{}/{name}", self.resolve(kind).await?.path(namespace)))
    }

    async fn resolve(&self, kind: &str) -> Result<Served> {
        let known = find(&self.served.lock().unwrap_or_else(PoisonError::into_inner), kind);
        match known {
            Some(served) => Ok(served),
            None => find(&self.discover().await?, kind)
                .with_context(|| format!("the API server does not serve {kind}")),
        }
    }

    /// Everything that is served, the versions that short forms mean first.
    async fn discover(&self) -> Result<Vec<Served>> {
        let mut all = Vec::new();
        for root in ["/api", "/apis"] {
            let accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
            let request = http::Request::get(root).header(ACCEPT, accept).body(Vec::new())?;
            let groups: Value = self.client.request(request).await?;
            all.extend(items(&groups["items"]).iter().flat_map(served_by));
        }
        self.served.lock().unwrap_or_else(PoisonError::into_inner).clone_from(&all);
        Ok(all)
    }
}

fn served_by(group: &Value) -> Vec<Served> {
    let name = text(&group["metadata"]["name"]);
    let mut versions: Vec<_> = items(&group["versions"]).iter().collect();
    if name.ends_with(".azure.com") {
        // ASO stores the `…storage` twin of its latest stable version.
        versions.sort_by_key(|version| {
            let version = text(&version["version"]);
            std::cmp::Reverse((version.ends_with("storage"), !version.contains("preview"), version))
        });
    }
    let mut served = Vec::new();
    for version in versions {
        let api_version = format!("{name}/{}", text(&version["version"]));
        served.extend(items(&version["resources"]).iter().map(|resource| Served {
            api_version: api_version.trim_start_matches('/').to_owned(),
            kind: text(&resource["responseKind"]["kind"]).to_owned(),
            plural: text(&resource["resource"]).to_owned(),
            namespaced: resource["scope"] == "Namespaced",
        }));
    }
    served
}

fn find(served: &[Served], kind: &str) -> Option<Served> {
    let (api_version, kind) = kind.rsplit_once('/').map_or((None, kind), |(a, k)| (Some(a), k));
    let mut versions = served.iter().filter(|served| served.kind == kind);
    versions.find(|served| api_version.is_none_or(|wanted| served.api_version == wanted)).cloned()
}

fn found(answer: Result<Value>) -> Result<Option<Value>> {
    match answer {
        Ok(object) => Ok(Some(object)),
        Err(error) => match error.downcast_ref() {
            Some(Refusal { code: 404, .. }) => Ok(None),
            _ => Err(error),
        },
    }
}

fn key(object: &Value) -> (&str, &str) {
    (text(&object["metadata"]["namespace"]), text(&object["metadata"]["name"]))
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
