//! One task for each owner: it sleeps until something that the owner read changes.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use capaso_plan::{Action, Event, Key, Object, Pass, Problem, Token, Write, keys, reconcile};
use jiff::Timestamp;
use tokio::sync::Notify;
use tokio::sync::watch::Receiver;
use tokio::time::Instant;
use tracing::Instrument;

use crate::backoff::Backoff;
use crate::execute::Answer;
use crate::lookup::{Lookup, Notes};
use crate::queue::{Cause, Slot};
use crate::{Engine, delivery, watch, workload};

const LONGEST_BACKOFF: Duration = Duration::from_secs(120);
/// An object that came and went while its watch was down is never seen, so the wait has an end.
const CATCH_UP_LIMIT: Duration = Duration::from_secs(30);
const TOKEN_LIMIT: Duration = Duration::from_secs(30);
/// Steps come in bursts. A status that only tells of one waits this long for the next.
const PROGRESS_DELAY: Duration = Duration::from_secs(2);

struct Worker {
    engine: Arc<Engine>,
    owner: Arc<Key>,
    bell: Arc<Notify>,
    /// Why the next pass is to run.
    cause: Cause,
    /// The object that the last pass found stale.
    stale: Option<Box<Key>>,
    /// When a status that has been held back is written.
    progress_due: Option<Instant>,
    backoff: Backoff,
    refused: Option<Box<Refused>>,
    token: Option<Box<Result<Token, String>>>,
    manifests: Vec<(Key, Arc<serde_json::Value>)>,
}

/// Writes that the API server turned down. The same ones are not sent again before `until`, however
/// often the owner is woken.
struct Refused {
    writes: Vec<Write>,
    problem: Problem,
    until: Instant,
}

enum Next {
    Again,
    /// Sleep until woken, or until then.
    Rest(Option<Instant>),
    Stop,
}

pub(crate) fn spawn(engine: Arc<Engine>, owner: Arc<Key>, bell: Arc<Notify>) {
    let mut worker = Worker {
        engine,
        owner,
        bell,
        cause: Cause::Routine,
        stale: None,
        progress_due: None,
        backoff: Backoff::up_to(LONGEST_BACKOFF),
        refused: None,
        token: None,
        manifests: Vec::new(),
    };
    // Each step is boxed, so that a resting owner costs a few hundred bytes.
    tokio::spawn(async move {
        while let Some(slot) = Box::pin(worker.queue_up()).await {
            let span = worker.span();
            match Box::pin(worker.turn(slot).instrument(span)).await {
                Next::Again => {}
                Next::Rest(alarm) => {
                    worker.cause = Cause::Routine;
                    let woken = worker.woken(Cause::Routine);
                    match alarm {
                        Some(alarm) => drop(Box::pin(tokio::time::timeout_at(alarm, woken)).await),
                        None => woken.await,
                    }
                }
                Next::Stop => return,
            }
        }
    });
}

impl Engine {
    /// Whether an object is an owner that this controller is to reconcile.
    pub(crate) fn is_ours(&self, object: &Object) -> bool {
        let filter = self.config.watch_filter.as_deref();
        self.provider(&object.key.kind).is_some_and(|provider| provider.concerns(object))
            && filter.is_none_or(|value| object.meta.labels.get(keys::WATCH_FILTER) == Some(value))
    }
}

impl Worker {
    /// Names the owner and its cluster on every line. At the level of errors, no filter drops it.
    fn span(&self) -> tracing::Span {
        let owner = self.engine.cache().store.get(&self.owner).cloned();
        let cluster = owner.and_then(|owner| {
            let linked = owner.owner(&capaso_plan::Kind::CLUSTER).map(|it| it.name);
            let name = linked.as_deref().or(owner.meta.labels.get(keys::CLUSTER_NAME))?;
            Some(format!("{}/{name}", owner.key.namespace))
        });
        tracing::error_span!("reconcile", cluster, owner = %self.owner)
    }

    /// Waits for a wake-up that is at least this urgent.
    async fn woken(&self, cause: Cause) {
        while self.engine.cache().wakeups.woken(&self.owner) < Some(cause) {
            self.bell.notified().await;
        }
    }

    /// Closes once the object that made the last pass void is current, unless it is so now.
    fn staleness(&self) -> Option<Receiver<()>> {
        self.engine.cache().confirmation(self.stale.as_deref()?)
    }

    async fn queue_up(&mut self) -> Option<Slot> {
        while let Some(mut staleness) = self.staleness() {
            let _ = staleness.changed().await;
        }
        let (queue, namespace) = (&self.engine.queue, &self.owner.namespace);
        if self.cause == Cause::Routine {
            tokio::select! {
                biased;
                () = self.woken(Cause::Edit) => self.cause = Cause::Edit,
                slot = queue.turn(Cause::Routine, namespace) => return slot,
            }
        }
        queue.turn(Cause::Edit, namespace).await
    }

    async fn turn(&mut self, slot: Slot) -> Next {
        let engine = self.engine.clone();
        let running = engine.passes.read().await;
        // Deciding never waits. Without a break before each pass, a crowd of them would keep the
        // watches from reading, and nobody would hear of an edit until all had run.
        let alone = engine.deciding.lock().await;
        tokio::task::yield_now().await;
        if engine.queue.is_closed() {
            return Next::Stop;
        }
        // Many may have waited to write the same object, and another was first.
        if self.staleness().is_some() {
            return Next::Again;
        }
        let (pass, mut notes) = self.decide();
        drop(alone);
        self.stale = notes.stale.take();
        if self.stale.is_some() {
            return Next::Again;
        }
        if notes.blocked {
            return Next::Rest(None);
        }
        if notes.is_void() {
            return self.fetch(notes, (slot, running)).await;
        }
        (self.token, self.manifests) = (None, Vec::new());

        let had_refusal = self.refused.as_ref().map(|refused| refused.problem.clone());
        let conflicted = self.carry_out(&pass).await;
        pass.deliveries.iter().for_each(|it| delivery::start(&engine, it));
        drop((slot, running));
        self.catch_up(&pass.writes).await;
        // The owner's status has yet to show a new refusal, or to drop an old one.
        if conflicted
            || had_refusal.as_ref() != self.refused.as_ref().map(|refused| &refused.problem)
        {
            return Next::Again;
        }

        let mut cache = engine.cache();
        let gone =
            cache.store.get(&self.owner).is_none() && cache.wakeups.woken(&self.owner).is_none();
        if gone && self.refused.is_none() {
            let unused = cache.wakeups.dismiss(&self.owner);
            cache.unload(unused);
            return Next::Stop;
        }
        if self.progress_due.is_none() {
            cache.wakeups.rest(&self.owner);
        }
        let wake_at = pass.wake_at.and_then(|at| {
            Instant::now()
                .checked_add(at.duration_since(Timestamp::now()).try_into().unwrap_or_default())
        });
        let retry = self.refused.as_ref().map(|refused| refused.until);
        Next::Rest([retry, wake_at, self.progress_due].into_iter().flatten().min())
    }

    /// Runs the rules, and registers their wake-ups, without letting go of the cache in between.
    fn decide(&mut self) -> (Pass, Notes) {
        let (engine, owner) = (&self.engine, &self.owner);
        let mut cache = engine.cache();
        cache.wakeups.begin(owner);
        let started = std::time::Instant::now();
        let view = Lookup {
            engine,
            cache: &cache,
            token: self.token.as_deref(),
            manifests: &self.manifests,
            notes: RefCell::default(),
        };
        let filtered_out =
            capaso_plan::View::get(&view, owner).is_some_and(|it| !engine.is_ours(&it));
        let refusal = self.refused.as_ref().map(|refused| &refused.problem);
        let mut pass = match engine.provider(&owner.kind).filter(|_| !filtered_out) {
            Some(provider) => reconcile(provider, &view, owner, Timestamp::now(), refusal),
            None => Pass::default(),
        };
        let mut notes = view.notes.into_inner();

        let mut terms = std::mem::take(&mut notes.terms);
        if notes.is_void() {
            // It may have stopped short of what it usually reads, which is to stay loaded.
            terms.extend_from_slice(cache.wakeups.terms(owner));
        } else {
            let due = self.progress_due.unwrap_or_else(|| Instant::now() + PROGRESS_DELAY);
            self.progress_due = (pass.ends_in_progress && Instant::now() < due).then_some(due);
            if self.progress_due.is_some() {
                pass.writes.pop();
            }
            tracing::debug!(writes = pass.writes.len(), "decided");
            engine.metrics.count_reconcile(&owner.kind, started.elapsed());
            pass.writes.iter().for_each(|write| cache.begin_write(&write.key));
        }
        let unused = cache.wakeups.listen(owner, terms);
        cache.unload(unused);
        notes.watches.drain(..).for_each(|scope| watch::ensure(engine, &mut cache, scope));
        for (kubeconfig, pool_label) in notes.workloads.drain(..) {
            workload::connect(engine, &mut cache, &kubeconfig, pool_label);
        }
        (pass, notes)
    }

    async fn fetch(&mut self, notes: Notes, slot: impl Send) -> Next {
        for key in &notes.secrets {
            if let Err(error) = self.engine.load_secret(key).await {
                tracing::warn!(secret = %key, %error, "cannot read a Secret; trying again");
                return Next::Rest(Some(Instant::now() + self.backoff.next()));
            }
        }
        for (key, version) in notes.manifests {
            match self.engine.load_manifest(&key, &version).await {
                Ok(manifest) => self.manifests.push((key, Arc::new(manifest))),
                Err(error) => {
                    tracing::warn!(object = %key, %error, "cannot read it; trying again");
                    return Next::Rest(Some(Instant::now() + self.backoff.next()));
                }
            }
        }
        // A slow identity provider must not hold up other owners.
        drop(slot);
        if let Some(request) = notes.token.filter(|_| notes.secrets.is_empty()) {
            let token =
                tokio::time::timeout(TOKEN_LIMIT, (self.engine.config.tokens)(request)).await;
            self.token =
                Some(Box::new(token.unwrap_or_else(|_| Err("no answer in 30 seconds".to_owned()))));
        }
        Next::Again
    }

    /// Sends the writes, and tells whether any was decided on an object that had moved on.
    async fn carry_out(&mut self, pass: &Pass) -> bool {
        let earlier = self.refused.take();
        let too_soon = earlier.as_ref().filter(|earlier| Instant::now() < earlier.until);
        let (mut refused, mut problem) = (Vec::new(), None);
        let (mut conflicted, mut newly_refused, mut owner_unpatched) = (false, false, false);

        // A key stays unconfirmed until its last write: the owner's comes first and last.
        let mut ends: Vec<(&Key, Option<u64>)> = Vec::new();
        for write in &pass.writes {
            let is_status = matches!(write.action, Action::Status(_));
            let skipped = if is_status { conflicted || newly_refused } else { owner_unpatched };
            let answer = match too_soon.filter(|earlier| earlier.writes.contains(write)) {
                _ if skipped => None,
                Some(earlier) => Some(Answer::Refused(earlier.problem.clone())),
                None => {
                    let answer = self.engine.send(write, pass.strict.contains(&write.key)).await;
                    newly_refused |= matches!(answer, Answer::Refused(_));
                    Some(answer)
                }
            };
            let done = matches!(answer, Some(Answer::Done { .. }));
            owner_unpatched |= !done && write.key == *self.owner;
            let past = match answer {
                Some(Answer::Done { past, warnings }) => {
                    self.announce(write, pass, warnings).await;
                    Some(past)
                }
                Some(Answer::Stale { past }) => {
                    conflicted = true;
                    Some(past)
                }
                Some(Answer::Refused(why)) => {
                    refused.push(write.clone());
                    problem.get_or_insert(why);
                    None
                }
                None => None,
            };
            match ends.iter_mut().find(|(key, _)| **key == write.key) {
                Some((_, end)) => *end = past.max(*end),
                None => ends.push((&write.key, past)),
            }
        }
        let mut cache = self.engine.cache();
        ends.into_iter().for_each(|(key, past)| cache.end_write(key, past));

        match (problem, too_soon.filter(|_| !newly_refused)) {
            (Some(problem), Some(earlier)) => {
                self.refused =
                    Some(Box::new(Refused { writes: refused, problem, until: earlier.until }));
            }
            (Some(problem), None) => {
                let until = Instant::now() + self.backoff.next();
                self.refused = Some(Box::new(Refused { writes: refused, problem, until }));
            }
            (None, _) => self.backoff.reset(),
        }
        conflicted
    }

    /// Publishes the events that a successful write causes.
    async fn announce(&self, write: &Write, pass: &Pass, warnings: Vec<String>) {
        let is_owners_patch =
            write.key == *self.owner && !matches!(write.action, Action::Status(_));
        let caused =
            pass.events.iter().filter(|event| event.cause == write.key && !is_owners_patch);
        let dropped = (!warnings.is_empty()).then(|| Event {
            cause: write.key.clone(),
            warning: true,
            reason: "UnknownField",
            message: format!(
                "{} has no such field, so it has no effect: {}",
                write.key,
                warnings.join(", ")
            ),
        });
        for event in caused.chain(&dropped) {
            self.engine.publish(&self.owner, event).await;
        }
    }

    /// Waits until the cache shows the writes, since the next pass would otherwise repeat them.
    async fn catch_up(&self, writes: &[Write]) {
        let confirmation = |write: &Write| self.engine.cache().confirmation(&write.key);
        let pending: Vec<_> = writes.iter().map(confirmation).collect();
        let deadline = Instant::now() + CATCH_UP_LIMIT;
        for (write, pending) in writes.iter().zip(pending) {
            if let Some(mut pending) = pending
                && tokio::time::timeout_at(deadline, pending.changed()).await.is_err()
            {
                tracing::warn!("the cache has not seen a write; going on without it");
                self.engine.cache().end_write(&write.key, None);
            }
        }
    }
}
