//! What a failed wait prints.

use std::time::Duration;

use serde_json::Value;
use simulated_azure::{Call, Method};

use crate::condition::conditions;
use crate::text;
use crate::world::Context;

/// How many lines of each log are shown.
const LINES: usize = 30;

impl Context {
    pub(crate) async fn report(&self) -> String {
        let mut lines = Vec::new();
        for namespace in &self.namespaces {
            lines.push(format!("== Objects in {namespace}"));
            match tokio::time::timeout(Duration::from_secs(30), self.everything(namespace)).await {
                Ok(Ok(objects)) => lines.extend(objects.iter().flat_map(describe)),
                Ok(Err(error)) => lines.push(format!("{error:#}")),
                Err(_) => lines.push("the API server does not answer".to_owned()),
            }
        }

        lines.push("== Azure's journal, without polls and successful GETs".to_owned());
        let mut journal = self.bed.cloud.azure().journal(&self.subscription);
        journal.retain(|call| call.method != Method::GET || call.error_code.is_some());
        lines.extend(last(&journal).iter().map(|call| self.describe_call(call)));

        lines.push("== capaso's requests".to_owned());
        let requests = self.controller.requests().unwrap_or_default();
        lines.extend(last(&requests).iter().map(|request| format!("{request:?}")));

        lines.push(format!("== {}", self.controller.log_tail(LINES)));
        let folder = self.bed.management.server().folder();
        lines.push(format!("== The other logs are in {}", folder.display()));
        lines.join("\n")
    }

    fn describe_call(&self, call: &Call) -> String {
        let id = call.id.strip_prefix(&self.subscription).unwrap_or(&call.id);
        let code = call.error_code.as_deref().unwrap_or_default();
        format!("{} {id} -> {} {code}", call.method, call.status)
    }
}

fn describe(object: &Value) -> Vec<String> {
    let metadata = &object["metadata"];
    let policy = &metadata["annotations"]["serviceoperator.azure.com/reconcile-policy"];
    let mut title = format!("{} {}", text(&object["kind"]), text(&metadata["name"]));
    for note in [&object["status"]["phase"], policy].into_iter().filter_map(Value::as_str) {
        title += &format!(" [{note}]");
    }
    if !metadata["deletionTimestamp"].is_null() {
        title += &format!(" deleting, held by {}", metadata["finalizers"]);
    }
    // Cluster API has many that only say that nothing special is going on, as `Deleting=False` does.
    let telling =
        conditions(object).filter(|c| !(c.is_false() && c.reason == format!("Not{}", c.type_)));
    [title].into_iter().chain(telling.map(|condition| format!("    {condition}"))).collect()
}

fn last<T>(all: &[T]) -> &[T] {
    &all[all.len().saturating_sub(LINES)..]
}
