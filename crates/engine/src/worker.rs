//! One task for each owner: it sleeps until something that the owner read changes.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use capaso_plan::{Action, Event, Key, Object, Pass, Problem, Token, Write, keys, reconcile};
use jiff::Timestamp;
use tokio::sync::Notify;
use tokio::time::Instant;
use tracing::Instrument;

use crate::backoff::Backoff;
use crate::execute::Answer;
use crate::lookup::{Lookup, Notes};
use crate::{Engine, delivery, watch, workload};

const LONGEST_BACKOFF: Duration = Duration::from_secs(120);
/// An object that came and went while its watch was down is never seen, so the wait has an end.
const CATCH_UP_LIMIT: Duration = Duration::from_secs(30);
const TOKEN_LIMIT: Duration = Duration::from_secs(30);

struct Worker {
    engine: Arc<Engine>,
    owner: Arc<Key>,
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
    /// The pass was void, and the owner stays in the queue until the cache can answer.
    Blocked,
    /// Sleep until woken, or until then.
    Rest(Option<Instant>),
    Stop,
}

pub(crate) async fn work(engine: Arc<Engine>, owner: Arc<Key>, bell: Arc<Notify>) {
    let backoff = Backoff::up_to(LONGEST_BACKOFF);
    let mut worker =
        Worker { engine, owner, backoff, refused: None, token: None, manifests: Vec::new() };
    loop {
        let span = worker.span();
        // Boxed, so that a resting owner costs a few hundred bytes.
        let alarm = match Box::pin(worker.turn().instrument(span)).await {
            Next::Again => continue,
            Next::Blocked => None,
            Next::Rest(alarm) => alarm,
            Next::Stop => return,
        };
        let woken = async {
            while !worker.engine.cache().wakeups.is_woken(&worker.owner) {
                bell.notified().await;
            }
        };
        match alarm {
            Some(alarm) => drop(tokio::time::timeout_at(alarm, woken).await),
            None => woken.await,
        }
    }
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

    async fn turn(&mut self) -> Next {
        let engine = self.engine.clone();
        let Ok(slot) = engine.slots.acquire().await else { return Next::Stop };
        let running = engine.passes.read().await;
        let (pass, notes) = self.decide();
        if notes.blocked {
            return Next::Blocked;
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
        let gone = cache.store.get(&self.owner).is_none() && !cache.wakeups.is_woken(&self.owner);
        if gone && self.refused.is_none() {
            let unused = cache.wakeups.dismiss(&self.owner);
            cache.unload(unused);
            return Next::Stop;
        }
        cache.wakeups.rest(&self.owner);
        let wake_at = pass.wake_at.and_then(|at| {
            Instant::now()
                .checked_add(at.duration_since(Timestamp::now()).try_into().unwrap_or_default())
        });
        Next::Rest(self.refused.iter().map(|refused| refused.until).chain(wake_at).min())
    }

    /// Runs the rules, and registers their wake-ups, without letting go of the cache in between.
    fn decide(&self) -> (Pass, Notes) {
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
        let pass = match engine.provider(&owner.kind).filter(|_| !filtered_out) {
            Some(provider) => reconcile(provider, &view, owner, Timestamp::now(), refusal),
            None => Pass::default(),
        };
        let mut notes = view.notes.into_inner();

        let mut terms = std::mem::take(&mut notes.terms);
        if notes.is_void() {
            // It may have stopped short of what it usually reads, which is to stay loaded.
            terms.extend_from_slice(cache.wakeups.terms(owner));
        } else {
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
        let engine = &self.engine;
        let seen_all = async {
            loop {
                let changed = engine.caught_up.notified();
                if !writes.iter().any(|write| engine.cache().is_unconfirmed(&write.key)) {
                    return;
                }
                changed.await;
            }
        };
        if tokio::time::timeout(CATCH_UP_LIMIT, seen_all).await.is_err() {
            tracing::warn!("the cache has not seen a write; going on without it");
            let mut cache = engine.cache();
            writes.iter().for_each(|write| cache.end_write(&write.key, None));
        }
    }
}
