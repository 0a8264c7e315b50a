//! The series on `/metrics`. None is labelled by an object's name.

use std::time::Duration;

use capaso_plan::Kind;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

pub(crate) struct Metrics {
    registry: Registry,
    pub queue_depth: Gauge,
    reconciles: Family<[(&'static str, String); 1], Counter>,
    reconcile_seconds: Histogram,
    requests: Family<[(&'static str, &'static str); 1], Counter>,
    refusals: Counter,
}

impl Metrics {
    pub fn new() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("capaso"),
            queue_depth: Gauge::default(),
            reconciles: Family::default(),
            reconcile_seconds: Histogram::new(exponential_buckets(0.0001, 4.0, 8)),
            requests: Family::default(),
            refusals: Counter::default(),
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
        metrics
    }

    pub fn count_reconcile(&self, kind: &Kind, took: Duration) {
        self.reconciles.get_or_create(&[("kind", kind.name.to_string())]).inc();
        self.reconcile_seconds.observe(took.as_secs_f64());
    }

    pub fn count_request(&self, verb: &'static str) {
        self.requests.get_or_create(&[("verb", verb)]).inc();
    }

    pub fn count_refusal(&self) {
        self.refusals.inc();
    }

    pub fn encode(&self) -> Result<String, std::fmt::Error> {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)?;
        Ok(text)
    }
}
