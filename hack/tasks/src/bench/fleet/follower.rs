//! One watch for each kind. It feeds a stand-in, and tells those who wait when their object changed.

use std::cell::Cell;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use futures::StreamExt;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

use super::server::{Event, Server};
use super::{key, lock};

/// How many objects of a kind a stand-in works on at once.
const LANES: usize = 8;
const PATIENCE: Duration = Duration::from_secs(1800);

type Test = Box<dyn Fn(&Event) -> bool + Send>;
type Waiter = (Test, oneshot::Sender<Instant>);

pub struct Follower {
    server: Server,
    shared: Arc<Shared>,
    tasks: JoinSet<()>,
}

#[derive(Default)]
struct Shared {
    waiting: Mutex<HashMap<String, Vec<Waiter>>>,
    /// Events that no stand-in has finished with.
    backlog: AtomicUsize,
    failure: OnceLock<String>,
}

impl Follower {
    pub fn new(server: Server) -> Self {
        Self { server, shared: Arc::default(), tasks: JoinSet::new() }
    }

    /// Watches a kind, so that its objects can be waited for.
    pub fn follow(&mut self, kind: &'static str) {
        self.play(kind, |_| async { Ok(()) });
    }

    /// The same, and has `react` see each object after each change, in order.
    pub fn play<F>(
        &mut self,
        kind: &'static str,
        react: impl Fn(Arc<Value>) -> F + Clone + Send + 'static,
    ) where
        F: Future<Output = Result<()>> + Send,
    {
        let lanes = [(); LANES].map(|()| {
            let (sender, mut objects) = mpsc::unbounded_channel();
            let (shared, react) = (self.shared.clone(), react.clone());
            self.tasks.spawn(async move {
                while let Some(object) = objects.recv().await {
                    if let Err(error) = react(object).await {
                        let _ = shared.failure.set(format!("the stand-in for {kind}: {error:#}"));
                    }
                    shared.backlog.fetch_sub(1, Ordering::Relaxed);
                }
            });
            sender
        });
        let (server, shared, hasher) =
            (self.server.clone(), self.shared.clone(), RandomState::new());
        self.tasks.spawn(async move {
            loop {
                let Ok(mut events) = server.watch(kind).await else {
                    tokio::time::sleep(Duration::from_millis(500)).await;
                    continue;
                };
                while let Some(event) = events.next().await {
                    shared.tell(&event);
                    if !event.is_gone {
                        shared.backlog.fetch_add(1, Ordering::Relaxed);
                        let lane = hasher.hash_one(key(&event.object)) as usize % LANES;
                        let _ = lanes[lane].send(event.object);
                    }
                }
            }
        });
    }

    /// When a change after this call first left the object passing `test`.
    pub fn when<T>(&self, object: &Value, test: T) -> impl Future<Output = Result<Instant>> + use<T>
    where
        T: Fn(&Value) -> bool + Send + 'static,
    {
        self.expect(object, Box::new(move |event| !event.is_gone && test(&event.object)))
    }

    /// Each time from now on that the object goes from failing `test` to passing it.
    pub fn turns(
        &self,
        object: &Value,
        test: fn(&Value) -> bool,
    ) -> std::sync::mpsc::Receiver<Instant> {
        let ((sender, turns), passed) = (std::sync::mpsc::channel(), Cell::new(false));
        let note = move |event: &Event| {
            let passes = test(&event.object);
            let has_turned = !passed.replace(passes) && passes;
            // The wait ends once nobody listens.
            has_turned && sender.send(Instant::now()).is_err()
        };
        drop(self.expect(object, Box::new(note)));
        turns
    }

    pub fn when_gone(&self, object: &Value) -> impl Future<Output = Result<Instant>> + use<> {
        self.expect(object, Box::new(|event| event.is_gone))
    }

    fn expect(&self, object: &Value, test: Test) -> impl Future<Output = Result<Instant>> + use<> {
        let (name, shared) = (name(object), self.shared.clone());
        let (sender, mut receiver) = oneshot::channel();
        lock(&shared.waiting).entry(name.clone()).or_default().push((test, sender));
        async move {
            for _ in 0..PATIENCE.as_secs() {
                if let Ok(time) = tokio::time::timeout(Duration::from_secs(1), &mut receiver).await
                {
                    return time.context("the watch has ended");
                }
                shared.check()?;
            }
            bail!("{name} did not get there in {PATIENCE:?}; see the logs in target/bed")
        }
    }

    pub fn is_idle(&self) -> Result<bool> {
        self.shared.check()?;
        Ok(self.shared.backlog.load(Ordering::Relaxed) == 0)
    }
}

impl Shared {
    fn tell(&self, event: &Event) {
        let (name, mut waiting) = (name(&event.object), lock(&self.waiting));
        let Some(waiters) = waiting.get_mut(&name) else { return };
        for (_, sender) in waiters.extract_if(.., |(test, _)| test(event)) {
            let _ = sender.send(Instant::now());
        }
    }

    fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |why| bail!("{why}"))
    }
}

fn name(object: &Value) -> String {
    let (kind, namespace, name) = key(object);
    format!("{kind} {namespace}/{name}")
}
