//! Requests that change a management cluster. Each can be repeated without harm.

use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use capaso_plan::Key;
use futures::StreamExt;
use http::Method;
use http::header::CONTENT_TYPE;
use kube::Client;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::management::{
    Answer, Api, Connection, Served, client, is_deleting, key_of, text, version_of,
};

const JSON: &str = "application/json";
const REQUEST_LIMIT: Duration = Duration::from_secs(60);
const MOST_CONFLICTS: usize = 20;
const PAUSE_BEFORE_WATCHING_AGAIN: Duration = Duration::from_millis(200);

/// An object, and the version to ask for it at.
#[derive(Clone, Debug)]
pub struct Address {
    key: Key,
    version: Option<String>,
}

/// At the version that a snapshot holds, which for ASO is the one that it stores.
impl From<&Key> for Address {
    fn from(key: &Key) -> Self {
        Self { key: key.clone(), version: None }
    }
}

/// At the manifest's own version.
impl From<&Value> for Address {
    fn from(manifest: &Value) -> Self {
        Self { key: key_of(manifest), version: Some(version_of(manifest).to_owned()) }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Key { kind, namespace, name } = &self.key;
        let separator = if namespace.is_empty() { "" } else { "/" };
        write!(formatter, "{} {namespace}{separator}{name}", kind.name)
    }
}

pub struct Writer {
    /// For a [`Reader`](crate::management::Reader).
    pub api: Api,
    /// The namespace that the user means.
    pub namespace: String,
    client: Client,
    served: std::sync::Mutex<Served>,
    patience: Duration,
}

impl Writer {
    /// `patience` bounds each wait.
    pub async fn open(connection: &Connection, patience: Duration) -> Result<Self> {
        let (client, version) =
            client(connection.kubeconfig.as_deref(), connection.context.as_deref()).await?;
        let namespace = connection.namespace.as_deref().unwrap_or(client.default_namespace());
        let api = Api::new(client.clone(), version.git_version);
        let served = Served::discover(&api).await?.into();
        Ok(Self { api, namespace: namespace.to_owned(), client, served, patience })
    }

    pub async fn get(&self, address: impl Into<Address>) -> Result<Option<Value>> {
        let address = address.into();
        let Some(collection) = self.collection(&address).await? else { return Ok(None) };
        match self.api.json(&format!("{collection}/{}", address.key.name), JSON).await? {
            Answer::Found(object) => Ok(Some(object)),
            Answer::Absent => Ok(None),
            Answer::Forbidden => bail!("this user may not read {address}; ask for a role that may"),
        }
    }

    /// Server-side apply as `manager`, who takes over fields that others own.
    pub async fn apply(&self, manager: &str, manifest: &Value) -> Result<Value> {
        let suffix = format!("?fieldManager={manager}&force=true&fieldValidation=Strict");
        let (address, media) = (manifest.into(), "application/apply-patch+yaml");
        match self.send(Method::PATCH, &address, &suffix, media, manifest).await? {
            Outcome::Done(object) => Ok(object),
            Outcome::Absent => bail!("{address}: the cluster lacks its namespace or its CRD"),
            Outcome::Conflict => bail!("{address} changed meanwhile"),
        }
    }

    /// Changes an object as it is now, by a merge patch, and tries again if it changed meanwhile.
    /// There is no write if `change` changes nothing or the object is gone.
    pub async fn edit(
        &self,
        address: impl Into<Address>,
        change: impl Fn(&mut Value),
    ) -> Result<()> {
        self.edit_part(address.into(), "", change).await
    }

    /// The same for the status.
    pub async fn edit_status(
        &self,
        address: impl Into<Address>,
        change: impl Fn(&mut Value),
    ) -> Result<()> {
        self.edit_part(address.into(), "/status", change).await
    }

    /// [`Self::edit`] with a fixed merge patch, where null removes a field.
    pub async fn patch(&self, address: impl Into<Address>, patch: &Value) -> Result<()> {
        self.edit(address, |object| json_patch::merge(object, patch)).await
    }

    async fn edit_part(
        &self,
        address: Address,
        part: &str,
        change: impl Fn(&mut Value),
    ) -> Result<()> {
        let (suffix, media) =
            (format!("{part}?fieldManager=capaso-cli"), "application/merge-patch+json");
        for _ in 0..MOST_CONFLICTS {
            let Some(before) = self.get(address.clone()).await? else { return Ok(()) };
            let mut after = before.clone();
            change(&mut after);
            if after == before {
                return Ok(());
            }
            let mut patch = merge_patch(&before, &after);
            let version = &before["metadata"]["resourceVersion"];
            json_patch::merge(&mut patch, &json!({"metadata": {"resourceVersion": version}}));
            match self.send(Method::PATCH, &address, &suffix, media, &patch).await? {
                Outcome::Conflict => {}
                Outcome::Done(_) | Outcome::Absent => return Ok(()),
            }
        }
        bail!("{address} keeps changing")
    }

    /// Asks for deletion, if the object is there. The garbage collector takes what it owns.
    pub async fn delete(&self, address: impl Into<Address>) -> Result<()> {
        let address = address.into();
        if self.get(address.clone()).await?.is_some_and(|it| !is_deleting(&it)) {
            let options = json!({"propagationPolicy": "Background"});
            self.send(Method::DELETE, &address, "", JSON, &options).await?;
        }
        Ok(())
    }

    /// Watches an object, which is `None` while absent, until `look` gives a value. Its error says
    /// what is still missing, and is shown if patience runs out.
    pub async fn until<T>(
        &self,
        address: impl Into<Address>,
        look: impl Fn(Option<&Value>) -> Result<T, String>,
    ) -> Result<T> {
        let (address, end) = (address.into(), Instant::now() + self.patience);
        loop {
            let object = self.get(address.clone()).await?;
            let missing = match look(object.as_ref()) {
                Ok(found) => return Ok(found),
                Err(missing) => missing,
            };
            if timeout_at(end, self.change_of(&address, object.as_ref())).await.is_err()
                || Instant::now() > end
            {
                bail!("waited {} s for {address}: {missing}", self.patience.as_secs());
            }
        }
    }

    pub async fn until_gone(&self, address: impl Into<Address>) -> Result<()> {
        let held = |it: &Value| format!("it is held by {}", it["metadata"]["finalizers"]);
        self.until(address, |object| object.map(held).map_or(Ok(()), Err)).await
    }

    /// Returns once the object may differ from `known`.
    async fn change_of(&self, address: &Address, known: Option<&Value>) {
        let version = known.map_or("", |it| text(&it["metadata"]["resourceVersion"]));
        let query = format!(
            "watch=true&fieldSelector=metadata.name%3D{}&resourceVersion={version}",
            address.key.name
        );
        if let Ok(Some(collection)) = self.collection(address).await
            && let Ok(mut events) = self.api.watch(&format!("{collection}?{query}"), JSON).await
            && events.next().await.flatten().is_some_and(|it| !is_error(&it))
        {
            return;
        }
        sleep(PAUSE_BEFORE_WATCHING_AGAIN).await;
    }

    /// `None` if the cluster does not serve the kind. An earlier step may have added its CRD.
    async fn collection(&self, Address { key, version }: &Address) -> Result<Option<String>> {
        let is_word = |it: char| it.is_ascii_alphanumeric() || "-.:_".contains(it);
        if key.name.is_empty() || !key.name.chars().chain(key.namespace.chars()).all(is_word) {
            bail!("{:?} is not the name of a {}", key.name, key.kind.name);
        }
        let path = |served: &Served| {
            let version = version.as_deref().or(served.version(&key.kind))?;
            let path = served.path(&key.kind, version, Some(&key.namespace));
            path.filter(|_| served.has(&key.kind, version))
        };
        if let Some(known) = self.served.lock().ok().and_then(|it| path(&it)) {
            return Ok(Some(known));
        }
        let fresh = Served::discover(&self.api).await?;
        let found = path(&fresh);
        if let Ok(mut served) = self.served.lock() {
            *served = fresh;
        }
        Ok(found)
    }

    async fn send(
        &self,
        method: Method,
        address: &Address,
        suffix: &str,
        media: &str,
        body: &Value,
    ) -> Result<Outcome> {
        let Some(collection) = self.collection(address).await? else { return Ok(Outcome::Absent) };
        let request = http::Request::builder()
            .method(method)
            .uri(format!("{collection}/{}{suffix}", address.key.name))
            .header(CONTENT_TYPE, media)
            .body(serde_json::to_vec(body)?)?;
        let answer = timeout(REQUEST_LIMIT, self.client.request::<Value>(request)).await;
        match answer.with_context(|| format!("{address}: the API server does not answer"))? {
            Ok(object) => Ok(Outcome::Done(object)),
            Err(kube::Error::Api(status)) => match status.code {
                404 => Ok(Outcome::Absent),
                409 => Ok(Outcome::Conflict),
                _ => bail!("{address}: {}", status.message),
            },
            Err(error) => bail!("{address}: {}", anyhow!(error).root_cause()),
        }
    }
}

enum Outcome {
    Done(Value),
    Absent,
    Conflict,
}

fn is_error(event: &kube::core::WatchEvent<Value>) -> bool {
    matches!(event, kube::core::WatchEvent::Error(_))
}

/// The JSON merge patch that turns `before` into `after`.
pub fn merge_patch(before: &Value, after: &Value) -> Value {
    let (Some(old), Some(new)) = (before.as_object(), after.as_object()) else {
        return after.clone();
    };
    let removed = old.keys().filter(|name| !new.contains_key(*name));
    let changed = new.iter().filter(|(name, value)| old.get(*name) != Some(value));
    let changed = changed.map(|(name, value)| (name.clone(), merge_patch(&before[name], value)));
    Value::Object(removed.map(|name| (name.clone(), Value::Null)).chain(changed).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merge_patch_holds_only_what_differs() {
        let mut before = json!({"a": {"same": 1, "gone": 2, "list": [1]}, "b": 1});
        let after = json!({"a": {"same": 1, "list": [1, 2]}, "b": {"c": 1}});
        let patch = merge_patch(&before, &after);
        assert_eq!(patch, json!({"a": {"gone": null, "list": [1, 2]}, "b": {"c": 1}}));
        json_patch::merge(&mut before, &patch);
        assert_eq!(before, after);
    }
}
