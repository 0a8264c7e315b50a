//! Who waits for what.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use capaso_plan::{Key, Term};
use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::Notify;

#[derive(Default)]
struct Sleeper {
    bell: Arc<Notify>,
    terms: Vec<Term>,
    /// It was woken after its last pass read the cache.
    woken: bool,
    /// It counts towards the queue's depth.
    busy: bool,
}

pub(crate) struct Wakeups {
    owners: HashMap<Arc<Key>, Sleeper>,
    waiting: HashMap<Term, BTreeSet<Arc<Key>>>,
    depth: Gauge,
}

impl Wakeups {
    pub fn new(depth: Gauge) -> Self {
        Self { owners: HashMap::new(), waiting: HashMap::new(), depth }
    }

    /// Adds an owner, awake. Returns its bell if it is new and so needs a worker.
    pub fn admit(&mut self, owner: &Arc<Key>) -> Option<Arc<Notify>> {
        if self.owners.contains_key(owner) {
            return None;
        }
        let sleeper = self.owners.entry(owner.clone()).or_default();
        let bell = sleeper.bell.clone();
        ring(sleeper, &self.depth);
        self.listen(owner, vec![Term::object(owner)]);
        Some(bell)
    }

    pub fn wake(&mut self, term: Term) {
        for owner in self.waiting.get(&term).into_iter().flatten() {
            if let Some(sleeper) = self.owners.get_mut(owner) {
                ring(sleeper, &self.depth);
            }
        }
    }

    /// Notes that a pass is reading the cache, and so answers every wake-up so far.
    pub fn begin(&mut self, owner: &Key) {
        if let Some(sleeper) = self.owners.get_mut(owner) {
            sleeper.woken = false;
            if !std::mem::replace(&mut sleeper.busy, true) {
                self.depth.inc();
            }
        }
    }

    pub fn is_woken(&self, owner: &Key) -> bool {
        self.owners.get(owner).is_some_and(|sleeper| sleeper.woken)
    }

    pub fn terms(&self, owner: &Key) -> &[Term] {
        self.owners.get(owner).map_or(&[], |sleeper| &sleeper.terms)
    }

    /// Replaces what an owner waits for. Returns the terms that nobody waits for any more.
    pub fn listen(&mut self, owner: &Arc<Key>, mut terms: Vec<Term>) -> Vec<Term> {
        let Some(sleeper) = self.owners.get_mut(owner) else { return Vec::new() };
        terms.sort_unstable();
        terms.dedup();
        terms.shrink_to_fit();
        for term in terms.iter().filter(|term| sleeper.terms.binary_search(term).is_err()) {
            self.waiting.entry(*term).or_default().insert(owner.clone());
        }
        let mut dropped = std::mem::replace(&mut sleeper.terms, terms);
        dropped.retain(|term| {
            let Some(owners) = self.waiting.get_mut(term) else { return false };
            if sleeper.terms.binary_search(term).is_err() {
                owners.remove(owner);
            }
            owners.is_empty() && self.waiting.remove(term).is_some()
        });
        dropped
    }

    /// Takes an owner out of the queue, unless it has been woken again.
    pub fn rest(&mut self, owner: &Key) {
        if let Some(sleeper) = self.owners.get_mut(owner)
            && !sleeper.woken
            && std::mem::take(&mut sleeper.busy)
        {
            self.depth.dec();
        }
    }

    /// Forgets an owner that has gone. Returns the terms that nobody waits for any more.
    pub fn dismiss(&mut self, owner: &Arc<Key>) -> Vec<Term> {
        let dropped = self.listen(owner, Vec::new());
        if self.owners.remove(owner).is_some_and(|sleeper| sleeper.busy) {
            self.depth.dec();
        }
        dropped
    }
}

fn ring(sleeper: &mut Sleeper, depth: &Gauge) {
    sleeper.woken = true;
    if !std::mem::replace(&mut sleeper.busy, true) {
        depth.inc();
    }
    sleeper.bell.notify_one();
}

#[cfg(test)]
mod tests {
    use super::*;
    use capaso_plan::Kind;

    fn resting(wakeups: &mut Wakeups, name: &str, terms: &[Term]) -> Arc<Key> {
        let key = Arc::new(Kind::CLUSTER.key("ns", name));
        wakeups.admit(&key);
        wakeups.begin(&key);
        wakeups.listen(&key, terms.to_vec());
        wakeups.rest(&key);
        key
    }

    #[test]
    fn only_those_who_looked_are_woken() {
        let (depth, red, blue) = (Gauge::default(), Term::new(&["red"]), Term::new(&["blue"]));
        let mut wakeups = Wakeups::new(depth.clone());
        let (a, b) = (resting(&mut wakeups, "a", &[red]), resting(&mut wakeups, "b", &[blue]));
        assert_eq!(depth.get(), 0);
        wakeups.wake(red);
        wakeups.wake(red);
        assert_eq!((wakeups.is_woken(&a), wakeups.is_woken(&b), depth.get()), (true, false, 1));
    }

    #[test]
    fn a_wake_up_during_a_pass_is_not_lost() {
        let (depth, red) = (Gauge::default(), Term::new(&["red"]));
        let mut wakeups = Wakeups::new(depth.clone());
        let a = resting(&mut wakeups, "a", &[red]);
        wakeups.begin(&a);
        wakeups.wake(red);
        wakeups.rest(&a);
        assert_eq!((wakeups.is_woken(&a), depth.get()), (true, 1));
    }

    #[test]
    fn a_term_is_dropped_with_its_last_listener() {
        let red = Term::new(&["red"]);
        let mut wakeups = Wakeups::new(Gauge::default());
        let (a, b) = (resting(&mut wakeups, "a", &[red]), resting(&mut wakeups, "b", &[red]));
        assert_eq!(wakeups.dismiss(&a), []);
        assert_eq!(wakeups.listen(&b, Vec::new()), [red]);
    }
}
