//! Who waits for what.

use std::collections::HashMap;
use std::sync::Arc;

use capaso_plan::{Index, Key, Kind, Object, Term};
use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::Notify;

use crate::queue::Cause;

#[derive(Default)]
struct Sleeper {
    bell: Arc<Notify>,
    terms: Box<[Term]>,
    /// Why it was woken after its last pass read the cache.
    woken: Option<Cause>,
    /// It counts towards the queue's depth.
    busy: bool,
}

pub(crate) struct Wakeups {
    owners: HashMap<Arc<Key>, Sleeper>,
    waiting: Index,
    depth: Gauge,
}

impl Wakeups {
    pub fn new(depth: Gauge) -> Self {
        Self { owners: HashMap::new(), waiting: Index::default(), depth }
    }

    /// Adds an owner, awake. Returns its bell if it is new and so needs a worker.
    pub fn admit(&mut self, object: &Object, cause: Cause) -> Option<Arc<Notify>> {
        let owner = &object.key;
        if self.owners.contains_key(owner) {
            return None;
        }
        let sleeper = self.owners.entry(owner.clone()).or_default();
        let bell = sleeper.bell.clone();
        ring(sleeper, cause, &self.depth);
        // Until its first pass, so that an edit of its Cluster or MachinePool goes ahead of the sweep.
        let above = object.meta.owner_references.iter().map(|it| {
            Term::object(&Kind::parse(&it.api_version, &it.kind).key(&owner.namespace, &it.name))
        });
        self.listen(owner, above.chain([Term::object(owner)]).collect());
        Some(bell)
    }

    pub fn wake(&mut self, term: Term) {
        self.wake_for(Cause::Routine, term);
    }

    pub fn wake_for(&mut self, cause: Cause, term: Term) {
        for owner in self.waiting.get(term) {
            if let Some(sleeper) = self.owners.get_mut(owner) {
                ring(sleeper, cause, &self.depth);
            }
        }
    }

    /// Notes that a pass is reading the cache, and so answers every wake-up so far.
    pub fn begin(&mut self, owner: &Key) {
        if let Some(sleeper) = self.owners.get_mut(owner) {
            sleeper.woken = None;
            if !std::mem::replace(&mut sleeper.busy, true) {
                self.depth.inc();
            }
        }
    }

    pub fn woken(&self, owner: &Key) -> Option<Cause> {
        self.owners.get(owner)?.woken
    }

    pub fn terms(&self, owner: &Key) -> &[Term] {
        self.owners.get(owner).map_or(&[], |sleeper| &sleeper.terms)
    }

    /// Replaces what an owner waits for. Returns the terms that nobody waits for any more.
    pub fn listen(&mut self, owner: &Arc<Key>, mut terms: Vec<Term>) -> Vec<Term> {
        let Some(sleeper) = self.owners.get_mut(owner) else { return Vec::new() };
        terms.sort_unstable();
        terms.dedup();
        self.waiting.replace(owner, &sleeper.terms, &terms);
        let mut dropped = std::mem::replace(&mut sleeper.terms, terms.as_slice().into()).into_vec();
        dropped.retain(|term| {
            terms.binary_search(term).is_err() && self.waiting.get(*term).next().is_none()
        });
        dropped
    }

    /// Takes an owner out of the queue, unless it has been woken again.
    pub fn rest(&mut self, owner: &Key) {
        if let Some(sleeper) = self.owners.get_mut(owner)
            && sleeper.woken.is_none()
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

fn ring(sleeper: &mut Sleeper, cause: Cause, depth: &Gauge) {
    sleeper.woken = sleeper.woken.max(Some(cause));
    if !std::mem::replace(&mut sleeper.busy, true) {
        depth.inc();
    }
    sleeper.bell.notify_one();
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn admitted(wakeups: &mut Wakeups, name: &str) -> Arc<Key> {
        let above =
            json!({"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "name": "c"});
        let metadata = json!({"namespace": "ns", "name": name, "ownerReferences": [above]});
        let object = Object::from_manifest(&json!({"metadata": metadata})).unwrap();
        wakeups.admit(&object, Cause::Routine);
        object.key
    }

    fn resting(wakeups: &mut Wakeups, name: &str, terms: &[Term]) -> Arc<Key> {
        let key = admitted(wakeups, name);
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
        wakeups.wake_for(Cause::Edit, red);
        wakeups.wake(red);
        assert_eq!(
            (wakeups.woken(&a), wakeups.woken(&b), depth.get()),
            (Some(Cause::Edit), None, 1)
        );
    }

    #[test]
    fn an_edit_of_its_cluster_takes_an_owner_out_of_the_sweep() {
        let mut wakeups = Wakeups::new(Gauge::default());
        let a = admitted(&mut wakeups, "a");
        assert_eq!(wakeups.woken(&a), Some(Cause::Routine));
        wakeups.wake_for(Cause::Edit, Term::object(&Kind::CLUSTER.key("ns", "c")));
        assert_eq!(wakeups.woken(&a), Some(Cause::Edit));
    }

    #[test]
    fn a_wake_up_during_a_pass_is_not_lost() {
        let (depth, red) = (Gauge::default(), Term::new(&["red"]));
        let mut wakeups = Wakeups::new(depth.clone());
        let a = resting(&mut wakeups, "a", &[red]);
        wakeups.begin(&a);
        wakeups.wake(red);
        wakeups.rest(&a);
        assert_eq!((wakeups.woken(&a), depth.get()), (Some(Cause::Routine), 1));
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
