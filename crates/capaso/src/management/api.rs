//! GET requests to an API server.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use futures::StreamExt;
use futures::stream::LocalBoxStream;
use http::header::ACCEPT;
use kube::Client;
use kube::core::WatchEvent;
use serde_json::Value;

const REQUEST_LIMIT: Duration = Duration::from_secs(60);
pub(super) const JSON: &str = "application/json";

#[derive(Clone)]
pub struct Api {
    client: Client,
    /// Such as `v1.34.3`.
    pub version: String,
}

pub enum Answer<T> {
    Found(T),
    Absent,
    Forbidden,
}

impl Api {
    pub fn new(client: Client, version: String) -> Self {
        Self { client, version }
    }

    /// For the one module that writes.
    pub(crate) fn client(&self) -> &Client {
        &self.client
    }

    pub async fn text(&self, path: &str, accept: &str) -> Result<Answer<String>> {
        let answer = self.client.request_text(request(path, accept)?);
        let answer = tokio::time::timeout(REQUEST_LIMIT, answer).await;
        match answer.with_context(|| format!("no answer to GET {path}"))? {
            Ok(text) => Ok(Answer::Found(text)),
            Err(kube::Error::Api(status)) => match status.code {
                404 => Ok(Answer::Absent),
                403 => Ok(Answer::Forbidden),
                401 => bail!(
                    "the API server does not accept the kubeconfig's credential; sign in again"
                ),
                _ => bail!("GET {path}: {}", status.message),
            },
            Err(error) => bail!("GET {path}: {}", anyhow!(error).root_cause()),
        }
    }

    pub async fn json(&self, path: &str, accept: &str) -> Result<Answer<Value>> {
        Ok(match self.text(path, accept).await? {
            Answer::Found(text) => Answer::Found(
                serde_json::from_str(&text)
                    .with_context(|| format!("the answer to GET {path} is not JSON"))?,
            ),
            Answer::Absent => Answer::Absent,
            Answer::Forbidden => Answer::Forbidden,
        })
    }

    /// All pages of a list, and its resource version. `path` ends in a query, which may be empty.
    pub async fn list(&self, path: &str, accept: &str) -> Result<Answer<(Vec<Value>, String)>> {
        let (mut all, mut cursor) = (Vec::new(), String::new());
        loop {
            let mut page =
                match self.json(&format!("{path}&limit=500&continue={cursor}"), accept).await? {
                    Answer::Found(page) => page,
                    Answer::Absent => return Ok(Answer::Absent),
                    Answer::Forbidden => return Ok(Answer::Forbidden),
                };
            if let Some(Value::Array(items)) = page.get_mut("items") {
                all.append(items);
            }
            crate::manifest::text(&page["metadata"]["continue"]).clone_into(&mut cursor);
            if cursor.is_empty() {
                let version =
                    crate::manifest::text(&page["metadata"]["resourceVersion"]).to_owned();
                return Ok(Answer::Found((all, version)));
            }
        }
    }

    /// A watch's events. `None` stands for any error.
    pub(super) async fn watch(
        &self,
        path: &str,
        accept: &str,
    ) -> Result<LocalBoxStream<'static, Option<WatchEvent<Value>>>> {
        let events = self.client.request_events::<Value>(request(path, accept)?).await?;
        Ok(events.map(Result::ok).boxed_local())
    }
}

fn request(path: &str, accept: &str) -> Result<http::Request<Vec<u8>>> {
    let request = http::Request::get(path).header(ACCEPT, accept).body(Vec::new());
    request.with_context(|| format!("{path} is not a valid path"))
}
