//! The only place where a command writes to a management cluster.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use capaso_plan::Key;
use http::Method;
use http::header::CONTENT_TYPE;
use jiff::SignedDuration;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::{Change, Wait};
use crate::management::{Api, Reach, Reader, Served, Snapshot, is_name};
use crate::manifest::{key_of, version_of};
use crate::output::save;

const MANAGER: &str = "fieldManager=capaso";
/// What is applied is the user's from then on, whose own `kubectl apply` can so remove a field.
const APPLIER: &str = "fieldManager=kubectl&force=true";
const JSON: &str = "application/json";
const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
const REQUEST_LIMIT: Duration = Duration::from_secs(60);

pub struct Writer {
    api: Api,
    served: Served,
    patience: Duration,
}

/// Why a request may succeed if it is made again.
type Passing = String;

impl Writer {
    pub async fn new(api: &Api, patience: SignedDuration) -> Result<Self> {
        let served = Served::discover(api).await?;
        Ok(Self { api: api.clone(), served, patience: patience.unsigned_abs() })
    }

    /// Tries again after a conflict, and while a webhook or a controller is not there yet.
    pub async fn carry_out(&mut self, change: &Change) -> Result<()> {
        let (start, mut pause) = (Instant::now(), SHORTEST_PAUSE);
        while let Err(why) = self.attempt(change).await? {
            ensure!(start.elapsed() < self.patience, "{why} (the --timeout has passed)");
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 5 / 4);
        }
        Ok(())
    }

    async fn attempt(&self, change: &Change) -> Result<Result<(), Passing>> {
        let answer = match change {
            Change::Save(path, text) => return save(path, text.as_bytes()).map(Ok),
            Change::Await(wait) => return self.look(wait).await.map(|it| it.map(drop)),
            Change::Create(object) => {
                let path = self.collection(&key_of(object), Some(version_of(object)))?;
                match self.send(Method::POST, &format!("{path}?{MANAGER}"), JSON, object).await {
                    Err(Refusal { code: 409, .. }) => return Ok(Ok(())),
                    answer => answer,
                }
            }
            Change::Apply(object) => {
                let path = self.path(&key_of(object), Some(version_of(object)))?;
                let path = format!("{path}?{APPLIER}");
                self.send(Method::PATCH, &path, "application/apply-patch+yaml", object).await
            }
            Change::Delete(key) => absent_is_done(
                self.send(Method::DELETE, &self.path(key, None)?, JSON, &Value::Null).await,
            ),
            Change::Edit(key, edit) => self.edit(&self.path(key, None)?, "", &**edit).await,
            Change::Status(key, edit) => {
                self.edit(&self.path(key, None)?, "/status", &**edit).await
            }
            Change::Link(key, other, edit) => {
                let other = self.get(other).await?;
                self.edit(&self.path(key, None)?, "", &|object| edit(object, &other)).await
            }
        };
        match answer {
            Ok(_) => Ok(Ok(())),
            Err(Refusal { code: 409 | 429 | 500.., message }) => Ok(Err(message)),
            Err(Refusal { message, .. }) => bail!("{message}"),
        }
    }

    /// The objects of a wait, if they pass its test.
    pub async fn look(&self, wait: &Wait) -> Result<Result<Snapshot, Passing>> {
        let reach = Reach { namespaces: wait.namespaces.clone(), ..Reach::default() };
        let mut reader = Reader::new(self.api.clone(), reach).await?;
        if let Err(error) = reader.list(&wait.kinds).await {
            return Ok(Err(format!("{error:#}")));
        }
        if let Some(kind) = reader.snapshot.forbidden.first() {
            bail!("this user may not list {}s; ask for a role that may", kind.name);
        }
        Ok((wait.test)(&reader.snapshot).map_or(Ok(reader.snapshot), Err))
    }

    /// An object that must exist, whole.
    pub async fn get(&self, key: &Key) -> Result<Value> {
        self.get_at(key, None).await
    }

    pub async fn get_at(&self, key: &Key, version: Option<&str>) -> Result<Value> {
        let answer = self.send(Method::GET, &self.path(key, version)?, JSON, &Value::Null).await;
        answer.map_err(|refusal| anyhow!("cannot read {key}: {}", refusal.message))
    }

    /// The update carries the resource version that was read, so it undoes nobody's work.
    async fn edit(
        &self,
        path: &str,
        part: &str,
        edit: &dyn Fn(&mut Value),
    ) -> Result<Value, Refusal> {
        let live = absent_is_done(self.send(Method::GET, path, JSON, &Value::Null).await)?;
        if live.is_null() {
            return Ok(live);
        }
        let mut edited = live.clone();
        edit(&mut edited);
        absent_is_done(
            self.send(Method::PUT, &format!("{path}{part}?{MANAGER}"), JSON, &edited).await,
        )
    }

    fn collection(&self, key: &Key, version: Option<&str>) -> Result<String> {
        let version = version.or(self.served.version(&key.kind)).unwrap_or_default();
        let path = self.served.path(&key.kind, version, Some(&key.namespace));
        path.with_context(|| format!("the cluster does not serve {key}; install its CRD"))
    }

    fn path(&self, key: &Key, version: Option<&str>) -> Result<String> {
        ensure!(is_name(&key.name), "{key} is not the name of an object");
        Ok(format!("{}/{}", self.collection(key, version)?, key.name))
    }

    async fn send(
        &self,
        method: Method,
        path: &str,
        content_type: &str,
        body: &Value,
    ) -> Result<Value, Refusal> {
        let refusal = |code, message: &dyn ToString| Refusal { code, message: message.to_string() };
        let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
        let request = http::Request::builder().method(method).uri(path);
        let request = request.header(CONTENT_TYPE, content_type).body(body);
        let answer = self.api.client().request_text(request.map_err(|it| refusal(400, &it))?);
        match tokio::time::timeout(REQUEST_LIMIT, answer).await {
            // The client's own parser would log the body, which may be a Secret's.
            Ok(Ok(text)) => Ok(serde_json::from_str(&text).unwrap_or_default()),
            Ok(Err(kube::Error::Api(status))) => Err(refusal(status.code, &status.message)),
            Ok(Err(error)) => Err(refusal(503, &anyhow!(error).root_cause())),
            Err(_) => Err(refusal(504, &"the API server does not answer")),
        }
    }
}

struct Refusal {
    code: u16,
    message: String,
}

fn absent_is_done(answer: Result<Value, Refusal>) -> Result<Value, Refusal> {
    answer.or_else(|refusal| if refusal.code == 404 { Ok(Value::Null) } else { Err(refusal) })
}
