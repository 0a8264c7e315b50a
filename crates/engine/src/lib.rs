//! The controller's runtime: it feeds [`capaso_plan::reconcile`] and carries out what that decides.
//! It knows no Azure kind.
//!
//! ```text
//!  watch, workload ──> cache ──wakes──> worker (one per owner) ──queue──> execute ──> API server
//!                        ^                 │ reconcile(lookup)                            │
//!                        └─────────────────┴──────────── waits until it has seen ─────────┘
//! ```
//!
//! Nothing polls. A pass notes what it looked up, and the next one runs when any of that changes.

mod backoff;
mod cache;
mod crd;
mod delivery;
mod execute;
pub mod lease;
mod lookup;
mod metrics;
pub mod probes;
mod queue;
mod secrets;
mod wakeups;
mod watch;
mod worker;
mod workload;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use capaso_plan::{Kind, Provider, Token, TokenRequest};
use futures::future::BoxFuture;
use kube::Client;
use tokio::sync::{Notify, RwLock};

use crate::cache::Cache;
use crate::metrics::Metrics;
use crate::queue::Queue;

/// How long the sweep waits for the next first list. One that never comes must not hold up all.
const LIST_PATIENCE: Duration = Duration::from_secs(20);

pub type TokenSource =
    Box<dyn Fn(TokenRequest) -> BoxFuture<'static, Result<Token, String>> + Send + Sync>;

pub struct Config {
    pub providers: Vec<Box<dyn Provider>>,
    /// The kinds that are read at a known version. Any other is found through its CRD.
    pub kinds: Vec<KnownKind>,
    /// Where owners are looked for; everywhere if empty.
    pub namespaces: Vec<String>,
    /// Only owners whose watch-filter label has this value are reconciled.
    pub watch_filter: Option<String>,
    /// How many owners are reconciled at once.
    pub concurrency: usize,
    /// The one folder whose files a translation may read.
    pub file_folder: PathBuf,
    pub tokens: TokenSource,
}

#[derive(Clone)]
pub struct KnownKind {
    pub kind: Kind,
    pub version: &'static str,
    pub plural: &'static str,
    pub keep: Keep,
}

/// How much of an object is cached. What is not kept wakes nobody when it changes.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Metadata,
    Spec,
    SpecAndStatus,
}

pub struct Engine {
    client: Client,
    config: Config,
    cache: Mutex<Cache>,
    metrics: Metrics,
    /// It has no slots until this replica leads.
    queue: Arc<Queue>,
    /// Each running pass holds it for reading, so that a shutdown can wait for them all.
    passes: RwLock<()>,
    deciding: tokio::sync::Mutex<()>,
    listed: Notify,
    /// Held while a CRD is read. Each can be megabytes, and the heap keeps its peak.
    reading_crd: tokio::sync::Mutex<()>,
    crds_changed: tokio::sync::watch::Sender<()>,
}

impl Engine {
    /// Starts filling the cache. Nothing is written before [`Engine::lead`].
    pub fn start(client: Client, config: Config) -> Arc<Self> {
        let metrics = Metrics::new();
        let engine = Arc::new(Self {
            client,
            config,
            cache: Mutex::new(Cache::new(metrics.queue_depth.clone())),
            metrics,
            queue: Arc::default(),
            passes: RwLock::new(()),
            deciding: tokio::sync::Mutex::new(()),
            listed: Notify::new(),
            reading_crd: tokio::sync::Mutex::new(()),
            crds_changed: tokio::sync::watch::Sender::new(()),
        });
        let known = engine.config.kinds.iter().map(|known| &known.kind);
        let children = engine.config.providers.iter().flat_map(|provider| provider.child_kinds());
        let owners: Vec<Kind> = engine.config.providers.iter().map(|it| it.kind()).collect();
        let all = known.chain(children).chain(&owners);
        for kind in [Kind::NAMESPACE, Kind::SECRET, crd::KIND].iter().chain(all) {
            for scope in engine.scopes(kind) {
                watch::ensure(&engine, &mut engine.cache(), scope);
            }
        }
        tokio::spawn(engine.clone().sweep_once_listed());
        engine
    }

    /// Passes before then would nearly all be void.
    async fn sweep_once_listed(self: Arc<Self>) {
        while !self.is_ready()
            && tokio::time::timeout(LIST_PATIENCE, self.listed.notified()).await.is_ok()
        {}
        self.queue.admit_routine();
    }

    pub fn lead(&self) {
        self.metrics.leader.set(1);
        self.queue.add_slots(self.config.concurrency);
    }

    /// Starts no more passes, and waits for those that are running.
    pub async fn drain(&self) {
        self.queue.close();
        drop(self.passes.write().await);
    }

    /// Whether every watch has delivered its first list.
    pub fn is_ready(&self) -> bool {
        self.cache().watches.values().all(|watch| watch.synced)
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn provider(&self, kind: &Kind) -> Option<&dyn Provider> {
        self.config.providers.iter().map(|it| &**it).find(|provider| provider.kind() == *kind)
    }
}
