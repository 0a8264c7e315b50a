//! Waits, on watches. One that runs out, or whose processes end, fails with a report.

use std::panic::Location;
use std::time::Duration;

use anyhow::Result;
use capaso_bed::Kubelet;
use serde_json::Value;
use simulated_azure::Azure;

use crate::namespace::{Event, Namespace};
use crate::world::Context;
use crate::{Condition, condition, text};

/// How long one wait may take. It is long because scenarios share few cores.
pub(crate) fn timeout() -> Duration {
    let seconds = std::env::var("CAPASO_TIMEOUT").ok().and_then(|seconds| seconds.parse().ok());
    Duration::from_secs(seconds.unwrap_or(120))
}

// These are not `async fn`s, which cannot learn the scenario's line that called them.
impl Namespace {
    /// Waits until the object exists and passes the test, and returns it.
    #[track_caller]
    pub fn until(
        &self,
        kind: &str,
        name: &str,
        test: impl Fn(&Value) -> bool,
    ) -> impl Future<Output = Value> {
        let what = format!("{kind} {name} to pass the test");
        self.watch(what, kind, move |all| named(all, name).filter(|object| test(object)).cloned())
    }

    /// Waits until the objects of a kind pass the test together, and returns them.
    #[track_caller]
    pub fn until_list(
        &self,
        kind: &str,
        test: impl Fn(&[Value]) -> bool,
    ) -> impl Future<Output = Vec<Value>> {
        let what = format!("the list of {kind} to pass the test");
        self.watch(what, kind, move |all| test(all).then(|| all.to_vec()))
    }

    #[track_caller]
    pub fn until_gone(&self, kind: &str, name: &str) -> impl Future<Output = ()> {
        let what = format!("{kind} {name} to go");
        self.watch(what, kind, move |all| named(all, name).is_none().then_some(()))
    }

    /// Waits until the object has a condition of this type that passes the test, and returns that.
    #[track_caller]
    pub fn until_condition(
        &self,
        kind: &str,
        name: &str,
        type_: &str,
        test: impl Fn(&Condition) -> bool,
    ) -> impl Future<Output = Condition> {
        let what = format!("the condition {type_} of {kind} {name} to pass the test");
        self.watch(what, kind, move |all| {
            Some(condition(named(all, name)?, type_)).filter(|c| !c.status.is_empty() && test(c))
        })
    }

    /// Waits until `Ready` is true for the object's present generation, and returns the object.
    #[track_caller]
    pub fn until_ready(&self, kind: &str, name: &str) -> impl Future<Output = Value> {
        self.watch(format!("{kind} {name} to be Ready"), kind, move |all| {
            let object = named(all, name)?;
            let ready = condition(object, "Ready");
            (ready.is_true() && ready.is_current).then(|| object.clone())
        })
    }

    /// Waits for an event about the object with this reason.
    #[track_caller]
    pub fn until_event(&self, kind: &str, name: &str, reason: &str) -> impl Future<Output = Event> {
        self.watch(format!("the event {reason} about {kind} {name}"), "Event", move |all| {
            let mut events = all.iter().map(Event::from_object);
            events.find(|event| event.kind == kind && event.name == name && event.reason == reason)
        })
    }

    /// Waits until the Cluster is `Provisioned`, and its MachinePools are all `Running` with as many
    /// Nodes as they ask for. An AKS cluster must have some.
    #[track_caller]
    pub fn until_running(&self, cluster: &str) -> impl Future<Output = ()> {
        let what = format!("Cluster {cluster} to be Provisioned");
        let provisioned = self.watch(what, "Cluster", move |all| {
            named(all, cluster).filter(|it| it["status"]["phase"] == "Provisioned").cloned()
        });
        let what = format!("the MachinePools of {cluster} to be Running");
        let [with_pools, with_any] = [1, 0].map(|least| {
            self.watch(what.clone(), "MachinePool", move |all| {
                let pools: Vec<_> =
                    all.iter().filter(|p| p["spec"]["clusterName"] == cluster).collect();
                (pools.len() >= least && pools.into_iter().all(is_running)).then_some(())
            })
        });
        async {
            let is_aks =
                provisioned.await["spec"]["infrastructureRef"]["kind"] != crate::AZURE_CLUSTER;
            if is_aks { with_pools.await } else { with_any.await }
        }
    }

    /// Waits until Azure passes the test, which runs after every change there.
    #[track_caller]
    pub fn until_azure(&self, test: impl Fn(&Azure) -> bool) -> impl Future<Output = ()> {
        let azure = self.context.bed.cloud.azure();
        self.context.within("Azure to pass the test".to_owned(), async move {
            let mut changes = azure.changes();
            while !test(azure) {
                // Every scenario's calls count as changes, so let some gather.
                tokio::time::sleep(Duration::from_millis(50)).await;
                changes.changed().await?;
            }
            Ok(())
        })
    }

    /// Waits until the namespace has no Secret, ConfigMap or custom object, but for those whose
    /// `Kind/name` is in `except`.
    #[track_caller]
    pub fn until_empty(&self, except: &[&str]) -> impl Future<Output = ()> {
        self.context.within(format!("{} to be empty", self.namespace()), async move {
            loop {
                let all = self.context.everything(self.namespace()).await?;
                let mut left = all.iter().map(|o| (text(&o["kind"]), text(&o["metadata"]["name"])));
                let Some((kind, name)) =
                    left.find(|(kind, name)| !except.contains(&&*format!("{kind}/{name}")))
                else {
                    return Ok(());
                };
                let gone = |all: &[Value]| named(all, name).is_none().then_some(());
                self.objects().until(kind, self.namespace(), gone).await?;
            }
        })
    }

    /// Gives any other wait the time limit and the report. `what` completes "waiting for".
    #[track_caller]
    pub fn within<T>(&self, what: &str, wait: impl Future<Output = T>) -> impl Future<Output = T> {
        self.context.within(what.to_owned(), async { Ok(wait.await) })
    }

    #[track_caller]
    fn watch<T>(
        &self,
        what: String,
        kind: &str,
        test: impl FnMut(&[Value]) -> Option<T>,
    ) -> impl Future<Output = T> {
        self.context.within(what, self.objects().until(kind, self.namespace(), test))
    }
}

impl Context {
    #[track_caller]
    pub(crate) fn within<T>(
        &self,
        what: String,
        wait: impl Future<Output = Result<T>>,
    ) -> impl Future<Output = T> {
        let caller = Location::caller();
        // With a kubelet, one wait may span a restart of ASO and of capaso.
        let limit = timeout() * if self.kubelet.is_some() { 3 } else { 1 };
        async move {
            let why = tokio::select! {
                outcome = wait => match outcome {
                    Ok(answer) => return answer,
                    Err(error) => format!("{error:#}"),
                },
                error = self.until_a_process_ends() => format!("{error:#}"),
                () = tokio::time::sleep(limit) => format!("gave up after {limit:?}"),
            };
            eprintln!("{}", self.report().await);
            panic!("{caller}: waiting for {what}: {why}");
        }
    }

    async fn until_a_process_ends(&self) -> anyhow::Error {
        loop {
            tokio::time::sleep(Duration::from_millis(500)).await;
            // A kubelet stops capaso on purpose.
            let programs =
                self.kubelet.as_ref().map_or_else(|| self.controller.check(), Kubelet::check);
            if let Err(error) = programs.and(self.bed.management.check()) {
                return error;
            }
        }
    }
}

fn named<'a>(all: &'a [Value], name: &str) -> Option<&'a Value> {
    all.iter().find(|object| object["metadata"]["name"] == name)
}

fn is_running(pool: &Value) -> bool {
    let status = &pool["status"];
    let nodes = status["nodeRefs"].as_array().map_or(0, Vec::len);
    status["phase"] == "Running"
        && status["observedGeneration"] == pool["metadata"]["generation"]
        && pool["spec"]["replicas"] == nodes
}
