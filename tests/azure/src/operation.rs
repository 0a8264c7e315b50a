//! Long-running operations, and the two kinds of URL that report on them.

use std::collections::HashMap;

use http::Method;
use serde_json::{Value, json};

use crate::Response;
use crate::id::Id;
use crate::kinds::{self, Headers};
use crate::message::{Error, Request};
use crate::rule::Rules;
use crate::store::Store;

pub const API_VERSION: &str = "2025-03-01";

struct Operation {
    method: Method,
    subject: Id,
    /// It would have ended, had it not been held.
    is_overdue: bool,
}

/// Operations by name.
#[derive(Default)]
pub struct Operations {
    all: HashMap<String, Operation>,
    running: Vec<String>,
    failures: HashMap<String, Error>,
}

impl Operations {
    /// Begins an operation, and gives `response` the headers that lead to it.
    pub fn begin(&mut self, request: &Request, id: &Id, headers: Headers, response: &mut Response) {
        // A repeated DELETE joins the one that runs.
        let joined = self.running.iter().find(|name| {
            let operation = &self.all[*name];
            operation.subject == *id && operation.method == Method::DELETE
        });
        let name = joined.cloned().unwrap_or_else(|| {
            let name = id.guid(&format!("operation {}", self.all.len()));
            self.all.insert(
                name.clone(),
                Operation {
                    method: request.method.clone(),
                    subject: id.clone(),
                    is_overdue: false,
                },
            );
            self.running.push(name.clone());
            name
        });
        let url = |collection| url(request.host, &id.subscription().child(collection, &name));
        response.async_operation = (headers != Headers::Location).then(|| url("operations"));
        response.location = (headers != Headers::AsyncOperation).then(|| url("operationresults"));
    }

    /// The resource that the operation at this path is about, if it is an operation's path.
    pub fn subject(&self, path: &str) -> Option<&Id> {
        self.all.get(path.rsplit('/').next()?).map(|operation| &operation.subject)
    }

    pub fn poll(&mut self, store: &mut Store, rules: &Rules, request: &Request) -> Response {
        let path = Id::new(request.path);
        let name = path.name();
        self.end(store, rules, name);
        let running = self.running.iter().any(|running| running == name);
        let failure = self.failures.get(name);
        if path.key().contains("/operationresults/") {
            return match failure {
                Some(error) => error.clone().into(),
                None if running => Response {
                    status: 202,
                    location: Some(url(request.host, &path)),
                    ..Response::default()
                },
                None => Response::new(200, Value::Null),
            };
        }
        let body = match failure {
            Some(error) => json!({"name": name, "status": "Failed", "error": error.to_json()}),
            None if running => json!({"name": name, "status": "InProgress"}),
            None => json!({"name": name, "status": "Succeeded"}),
        };
        Response::new(200, body)
    }

    /// Ends the operations on the chosen resources, bar those that are held.
    pub fn end_where(&mut self, store: &mut Store, rules: &Rules, chosen: impl Fn(&Id) -> bool) {
        let names: Vec<_> =
            self.running.iter().filter(|name| chosen(&self.all[*name].subject)).cloned().collect();
        for name in names {
            self.end(store, rules, &name);
        }
    }

    /// Ends those that only a hold has kept running. Their callers may have stopped looking.
    pub fn end_overdue(&mut self, store: &mut Store, rules: &Rules) {
        self.end_orphans(store);
        let overdue = self.running.iter().filter(|name| self.all[*name].is_overdue);
        for name in overdue.cloned().collect::<Vec<_>>() {
            self.end(store, rules, &name);
        }
    }

    /// Ends the operations whose resources were deleted under them, so that none of them touches
    /// a later resource of the same ID.
    pub fn end_orphans(&mut self, store: &Store) {
        self.running.retain(|name| {
            let Operation { method, subject, .. } = &self.all[name];
            let exists = store.get(subject).is_some();
            if !exists && method == Method::PUT {
                let message =
                    format!("The operation was canceled because '{subject}' was deleted.");
                self.failures.insert(name.clone(), Error::new(409, "Canceled", message));
            }
            exists
        });
    }

    fn end(&mut self, store: &mut Store, rules: &Rules, name: &str) {
        let Some(position) = self.running.iter().position(|running| running == name) else {
            return;
        };
        let Some(Operation { method, subject, is_overdue }) = self.all.get_mut(name) else {
            return;
        };
        let (method, subject) = (&*method, &*subject);
        if rules.holds(subject) {
            *is_overdue = true;
            return;
        }
        self.running.remove(position);
        let outcome = match rules.operation_failure(method, subject) {
            Some(error) => Err(error),
            None if method == Method::DELETE => kinds::of(subject).delete(store, subject),
            // A DELETE took its place.
            None if store.get(subject).is_some_and(|it| it.state() == "Deleting") => Ok(()),
            None => {
                let outcome = kinds::of(subject).check_outcome(store, subject);
                outcome.map(|()| kinds::succeed(store, subject))
            }
        };
        if let Err(error) = outcome {
            kinds::fail(store, subject);
            self.failures.insert(name.into(), error);
        }
    }
}

fn url(host: &str, path: &Id) -> String {
    format!("https://{host}{path}?api-version={API_VERSION}")
}
