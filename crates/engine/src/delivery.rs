//! Putting objects into a workload cluster. One task does it for all who ask, and its result is
//! kept for as long as any of them waits on it.

use std::sync::Arc;
use std::time::Duration;

use capaso_plan::{Delivery, SecretData};
use http::header::CONTENT_TYPE;
use serde_json::Value;
use tokio::task::AbortHandle;

use crate::Engine;
use crate::backoff::Backoff;
use crate::workload::connection;

const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub(crate) struct Progress {
    pub kubeconfig: Arc<SecretData>,
    /// How the last attempt ended.
    pub result: Option<Result<(), String>>,
    task: AbortHandle,
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Starts a delivery, unless it has begun through the same kubeconfig.
pub(crate) fn start(engine: &Arc<Engine>, delivery: &Delivery) {
    let (mut cache, term) = (engine.cache(), delivery.term());
    let Some(kubeconfig) = cache.secret(&delivery.kubeconfig).cloned() else { return };
    if cache.deliveries.get(&term).is_none_or(|it| it.kubeconfig != kubeconfig) {
        let task = tokio::spawn(run(engine.clone(), delivery.clone(), kubeconfig.clone()));
        let progress = Progress { kubeconfig, result: None, task: task.abort_handle() };
        cache.deliveries.insert(term, progress);
    }
}

async fn run(engine: Arc<Engine>, delivery: Delivery, kubeconfig: Arc<SecretData>) {
    let (mut backoff, term) = (Backoff::up_to(LONGEST_WAIT), delivery.term());
    loop {
        let result = Box::pin(apply_all(&kubeconfig, &delivery.objects)).await;
        let done = result.is_ok();
        {
            let mut cache = engine.cache();
            let Some(progress) = cache.deliveries.get_mut(&term) else { return };
            if progress.result.as_ref() != Some(&result) {
                progress.result = Some(result);
                cache.wakeups.wake(term);
            }
        }
        if done {
            return;
        }
        tokio::time::sleep(backoff.next()).await;
    }
}

/// The words of an error stay the same from one attempt to the next, since they go into a condition.
async fn apply_all(kubeconfig: &SecretData, objects: &[Value]) -> Result<(), String> {
    let mut connection = connection::open(kubeconfig).await?;
    for object in objects {
        let request = http::Request::patch(path(object) + "?fieldManager=capaso")
            .header(CONTENT_TYPE, "application/apply-patch+yaml");
        let answer = connection::send(&mut connection, request, object.to_string().into()).await?;
        match answer.status().as_u16() {
            // With a conflict, somebody else has written this object, and their version stays.
            200..300 | 409 => {}
            code => return Err(format!("it answers HTTP {code} to {}", path(object))),
        }
    }
    Ok(())
}

fn path(object: &Value) -> String {
    let text = |value: &'_ Value| value.as_str().unwrap_or_default().to_owned();
    let (version, metadata) = (text(&object["apiVersion"]), &object["metadata"]);
    let root = if version.contains('/') { "apis" } else { "api" };
    let namespace = metadata["namespace"].as_str().map(|it| format!("/namespaces/{it}"));
    let (kind, name) = (text(&object["kind"]).to_lowercase(), text(&metadata["name"]));
    format!("/{root}/{version}{}/{kind}s/{name}", namespace.unwrap_or_default())
}
