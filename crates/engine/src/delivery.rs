//! Putting objects into a workload cluster. One task does it for all who ask, and its result is
//! kept for as long as any of them waits on it.

use std::sync::Arc;
use std::time::Duration;

use capaso_plan::{Delivery, SecretData};
use http::header::CONTENT_TYPE;
use serde_json::Value;
use tokio::task::AbortHandle;

use crate::backoff::Backoff;
use crate::{Engine, workload};

const LONGEST_WAIT: Duration = Duration::from_secs(120);
const REQUEST_LIMIT: Duration = Duration::from_secs(30);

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
    let client = workload::client(kubeconfig).await?;
    for object in objects {
        let request = http::Request::patch(path(object) + "?fieldManager=capaso")
            .header(CONTENT_TYPE, "application/apply-patch+yaml")
            .body(object.to_string().into_bytes())
            .map_err(|error| error.to_string())?;
        match tokio::time::timeout(REQUEST_LIMIT, client.request_text(request)).await {
            Ok(Ok(_)) => {}
            // Somebody else has written this object, and their version stays.
            Ok(Err(kube::Error::Api(status))) if status.code == 409 => {}
            Ok(Err(kube::Error::Api(status))) => {
                return Err(format!("it answers HTTP {} to {}", status.code, path(object)));
            }
            Ok(Err(_)) | Err(_) => return Err("no connection can be made to it".to_owned()),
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
