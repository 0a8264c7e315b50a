//! All that the engine knows, behind one lock, so that no change slips between a pass's lookups
//! and the wake-ups that it registers.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use capaso_plan::{Key, Kind, Meta, Object, SecretData, Store, Term, keys};
use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::watch;

use crate::crd::{self, Served};
use crate::delivery::Progress;
use crate::queue::Cause;
use crate::secrets::Secrets;
use crate::wakeups::Wakeups;
use crate::watch::{Scope, WatchState};
use crate::workload::Workload;

pub(crate) struct Cache {
    pub store: Store,
    pub wakeups: Wakeups,
    pub watches: HashMap<Scope, WatchState>,
    pub served: HashMap<Kind, Arc<Served>>,
    /// The CRDs' names and generations. Their schemas run to megabytes, and are not kept.
    pub crds: HashMap<Box<str>, i64>,
    /// The names of those that `clusterctl move` does not look at.
    pub unlabelled_crds: HashSet<Box<str>>,
    pub workloads: HashMap<Term, Workload>,
    pub deliveries: HashMap<Term, Progress>,
    secrets: Secrets,
    /// Objects that were written and that the cache has not caught up with. A pass that meets one
    /// waits, so that no owner acts on what another has just changed.
    unconfirmed: HashMap<Key, Unconfirmed>,
}

#[derive(Default)]
struct Unconfirmed {
    /// The cache has caught up once it is past this version. Unset while the request is in flight.
    past: Option<u64>,
    removed: bool,
    /// Dropping it ends the wait of all who subscribed.
    confirmation: watch::Sender<()>,
}

/// Resource versions of one kind are ordered as numbers.
pub(crate) fn version_of(resource_version: &str) -> u64 {
    resource_version.parse().unwrap_or_default()
}

impl Cache {
    pub fn new(queue_depth: Gauge) -> Self {
        Self {
            store: Store::default(),
            wakeups: Wakeups::new(queue_depth),
            watches: HashMap::new(),
            served: HashMap::new(),
            crds: HashMap::new(),
            unlabelled_crds: HashSet::new(),
            workloads: HashMap::new(),
            deliveries: HashMap::new(),
            secrets: Secrets::default(),
            unconfirmed: HashMap::new(),
        }
    }

    /// The cached resource version of an object; zero if it is absent.
    pub fn version(&self, key: &Key) -> u64 {
        self.store.get(key).map_or(0, |object| version_of(&object.meta.resource_version))
    }

    /// Returns the key that the cache shares. What is no edit is routine, whatever the `cause`.
    pub fn put(&mut self, object: Object, cause: Cause) -> Arc<Key> {
        let old = self.store.get(&object.key);
        let key = old.map_or(&object.key, |old| &old.key).clone();
        if old.is_some_and(|old| old.meta.resource_version == object.meta.resource_version) {
            return key;
        }
        // A Secret's data is not cached with it, so a new version is all that tells of a change.
        let old = old.filter(|_| key.kind != Kind::SECRET);
        let holds = old.and_then(|old| old.holds_changed_by(&object));
        let cause = if object.is_edit_of(old.map(Arc::as_ref)) { cause } else { Cause::Routine };
        let touched = self.store.put(object);
        holds.unwrap_or(touched).into_iter().for_each(|term| self.wakeups.wake_for(cause, term));
        self.confirm(&key);
        key
    }

    pub fn remove(&mut self, key: &Key) {
        self.store.remove(key).into_iter().for_each(|term| self.wakeups.wake(term));
        self.secrets.remove(Term::object(key));
        if let Some(unconfirmed) = self.unconfirmed.get_mut(key) {
            unconfirmed.removed = true;
        }
        self.confirm(key);
    }

    pub fn put_crd(&mut self, meta: Meta) {
        let changed = if meta.labels.has(keys::LISTED) {
            self.unlabelled_crds.remove(&meta.name)
        } else {
            self.unlabelled_crds.insert(meta.name.clone())
        };
        if changed {
            self.wakeups.wake(Term::object(&crd::KIND.key("", &meta.name)));
        }
        self.crds.insert(meta.name, meta.generation);
    }

    pub fn secret(&self, key: &Key) -> Option<&Arc<SecretData>> {
        self.secrets.get(Term::object(key), self.version(key))
    }

    pub fn put_secret(&mut self, key: &Key, version: u64, data: SecretData) {
        self.secrets.put(Term::object(key), version, data);
    }

    /// Frees what was loaded for lookups that nobody makes any more.
    pub fn unload(&mut self, terms: Vec<Term>) {
        for term in terms {
            self.secrets.remove(term);
            self.workloads.remove(&term);
            self.deliveries.remove(&term);
        }
    }

    pub fn is_unconfirmed(&self, key: &Key) -> bool {
        self.unconfirmed.contains_key(key)
    }

    /// Closes once the cache has caught up with a write to the object, if it has yet to.
    pub fn confirmation(&self, key: &Key) -> Option<watch::Receiver<()>> {
        self.unconfirmed.get(key).map(|it| it.confirmation.subscribe())
    }

    pub fn begin_write(&mut self, key: &Key) {
        self.unconfirmed.insert(key.clone(), Unconfirmed::default());
    }

    /// Ends a write, after which the cache must get `past` a version, or need not move at all.
    pub fn end_write(&mut self, key: &Key, past: Option<u64>) {
        match (self.unconfirmed.get_mut(key), past) {
            (Some(unconfirmed), Some(_)) => {
                unconfirmed.past = past;
                self.confirm(key);
            }
            (Some(_), None) => drop(self.unconfirmed.remove(key)),
            (None, _) => {}
        }
    }

    fn confirm(&mut self, key: &Key) {
        if let Some(Unconfirmed { past: Some(past), removed, .. }) = self.unconfirmed.get(key)
            && (*removed || self.version(key) > *past)
        {
            self.unconfirmed.remove(key);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn secret(version: u64) -> Object {
        let metadata =
            json!({"namespace": "ns", "name": "a", "resourceVersion": version.to_string()});
        Object::from_manifest(&json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata}))
            .unwrap()
    }

    #[test]
    fn a_write_is_confirmed_by_its_own_version_in_either_order() {
        let (mut cache, key) = (Cache::new(Gauge::default()), Kind::SECRET.key("ns", "a"));
        cache.begin_write(&key);
        cache.end_write(&key, Some(9));
        cache.put(secret(9), Cause::Edit);
        assert!(cache.is_unconfirmed(&key), "somebody else's earlier change");
        cache.put(secret(10), Cause::Edit);
        assert!(!cache.is_unconfirmed(&key));

        cache.begin_write(&key);
        cache.put(secret(11), Cause::Edit);
        assert!(cache.is_unconfirmed(&key), "the request is still in flight");
        cache.end_write(&key, Some(10));
        assert!(!cache.is_unconfirmed(&key));
    }

    #[test]
    fn secret_data_is_dropped_when_the_secret_moves_on() {
        let (mut cache, key) = (Cache::new(Gauge::default()), Kind::SECRET.key("ns", "a"));
        cache.put(secret(5), Cause::Edit);
        cache.put_secret(&key, 5, SecretData::new());
        assert!(cache.secret(&key).is_some());
        cache.put(secret(6), Cause::Edit);
        assert!(cache.secret(&key).is_none());
    }
}
