//! The series on `/metrics`. None is labelled by an object's name.

use std::sync::Arc;
use std::time::Duration;

use capaso_plan::{Kind, Object, Standing, Write};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::Engine;

/// Objects by kind, state and reason.
type Census = Family<[(&'static str, String); 3], Gauge>;

pub(crate) struct Metrics {
    registry: Registry,
    pub queue_depth: Gauge,
    reconciles: Family<[(&'static str, String); 1], Counter>,
    reconcile_seconds: Histogram,
    requests: Family<[(&'static str, &'static str); 1], Counter>,
    writes: Family<[(&'static str, String); 2], Counter>,
    refusals: Counter,
    pub leader: Gauge,
    synced: Gauge,
    owners: Census,
    children: Census,
}

impl Metrics {
    pub fn new() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("capaso"),
            queue_depth: Gauge::default(),
            reconciles: Family::default(),
            reconcile_seconds: Histogram::new(exponential_buckets(0.0001, 4.0, 8)),
            requests: Family::default(),
            writes: Family::default(),
            refusals: Counter::default(),
            leader: Gauge::default(),
            synced: Gauge::default(),
            owners: Family::default(),
            children: Family::default(),
        };
        let registry = &mut metrics.registry;
        registry.register(
            "queue_depth",
            "Owners that wait for a pass or are in one",
            metrics.queue_depth.clone(),
        );
        registry.register("reconciles", "Passes, by the owner's kind", metrics.reconciles.clone());
        registry.register(
            "reconcile_seconds",
            "Time that a pass takes to decide",
            metrics.reconcile_seconds.clone(),
        );
        registry.register(
            "requests",
            "Requests to the management cluster, apart from watches and the lease",
            metrics.requests.clone(),
        );
        registry.register(
            "refused_writes",
            "Writes that failed, apart from conflicts",
            metrics.refusals.clone(),
        );
        registry.register(
            "writes",
            "Writes that succeeded, by the object's kind",
            metrics.writes.clone(),
        );
        registry.register("leader", "1 if this replica may write", metrics.leader.clone());
        registry.register(
            "caches_synced",
            "1 once every watch has delivered its first list",
            metrics.synced.clone(),
        );
        registry.register(
            "owners",
            "capaso's objects, by how their Ready condition stands",
            metrics.owners.clone(),
        );
        registry.register(
            "children",
            "Their ASO objects, by how ASO's last attempt ended",
            metrics.children.clone(),
        );
        metrics
    }

    pub fn count_reconcile(&self, kind: &Kind, took: Duration) {
        self.reconciles.get_or_create(&[("kind", kind.name.to_string())]).inc();
        self.reconcile_seconds.observe(took.as_secs_f64());
    }

    pub fn count_request(&self, verb: &'static str) {
        self.requests.get_or_create(&[("verb", verb)]).inc();
    }

    pub fn count_write(&self, write: &Write) {
        let labels =
            [("kind", write.key.kind.name.to_string()), ("verb", write.action.verb().to_owned())];
        self.writes.get_or_create(&labels).inc();
    }

    pub fn count_refusal(&self) {
        self.refusals.inc();
    }
}

impl Engine {
    /// The text of `/metrics`. Objects are counted only now, so that costs nothing unless asked for.
    pub(crate) fn scrape(&self) -> Result<String, std::fmt::Error> {
        let Metrics { registry, synced, owners, children, .. } = &self.metrics;
        synced.set(self.is_ready().into());
        let objects: Vec<Arc<Object>> = self.cache().store.iter().cloned().collect();
        owners.clear();
        children.clear();
        for object in &objects {
            let (census, Standing { state, reason }) = match Standing::of_child(object) {
                Some(standing) => (children, standing),
                None if self.is_ours(object) && self.known(&object.key.kind).is_some() => {
                    (owners, Standing::of_owner(object))
                }
                None => continue,
            };
            let kind = object.key.kind.name.to_string();
            census
                .get_or_create(&[("kind", kind), ("state", state.to_owned()), ("reason", reason)])
                .inc();
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, registry)?;
        Ok(text)
    }
}
