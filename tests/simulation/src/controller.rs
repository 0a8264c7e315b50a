//! What `capaso_engine` promises the rules, and no more: a cache that each kind's watch fills at its
//! own pace, passes that are void if they meet an unconfirmed write, and wake-ups for what was read.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, LazyLock};

use capaso_plan::{
    Action, Key, Kind, Node, Nodes, Object, Provider, SecretData, Store, Term, View, Write,
    reconcile,
};
use capaso_translate::{Settings, aso_managed, classic, machine_pools, self_managed};
use jiff::Timestamp;
use serde_json::Value;

use crate::kubernetes::{Change, Denial, Server};

static PROVIDERS: LazyLock<Vec<Box<dyn Provider>>> = LazyLock::new(|| {
    let all = [classic, aso_managed, self_managed, machine_pools];
    all.into_iter().flat_map(|providers| providers(&Settings::default())).collect()
});

/// Changes the writes of a pass, to show that a check notices.
pub type Sabotage = fn(&mut Vec<Write>, &Server);

/// The Nodes of each workload cluster, by the name of its Cluster.
pub type Workloads = BTreeMap<String, Arc<BTreeMap<Box<str>, Node>>>;

/// The provider that reconciles an object, if any does.
pub fn provider(object: &Object) -> Option<&'static dyn Provider> {
    let mut providers = PROVIDERS.iter().map(Box::as_ref);
    providers.find(|it| it.kind() == object.key.kind && it.concerns(object))
}

#[derive(Default)]
pub struct Controller {
    cache: Store,
    /// What the watches have yet to deliver.
    backlog: VecDeque<Change>,
    /// The kinds whose watches deliver nothing for now.
    pub lagging: BTreeSet<Kind>,
    /// The revision up to which the cache has to see each written object.
    pub unconfirmed: BTreeMap<Key, u64>,
    workers: BTreeMap<Key, Worker>,
    workloads: Workloads,
    pub sabotage: Option<Sabotage>,
    pub passes: u64,
}

struct Worker {
    provider: &'static dyn Provider,
    terms: Vec<Term>,
    is_woken: bool,
    alarm: Option<Timestamp>,
    /// What is left of its pass, and whether a write of that has failed.
    unsent: VecDeque<Write>,
    has_failed: bool,
    /// What its last pass wrote. The next waits until the cache shows all that.
    written: Vec<Key>,
}

impl Controller {
    /// Loses all that is in memory, and lists everything anew.
    pub fn restart(&mut self, server: &Server) {
        let workloads = std::mem::take(&mut self.workloads);
        *self = Self { sabotage: self.sabotage, passes: self.passes, workloads, ..Self::default() };
        self.relist(server);
    }

    pub fn watch(&mut self, change: Change) {
        self.backlog.push_back(change);
    }

    /// Lets the watches deliver, bar those that lag.
    pub fn deliver(&mut self) {
        for change in std::mem::take(&mut self.backlog) {
            match self.lagging.contains(&change.key.kind) {
                true => self.backlog.push_back(change),
                false => self.put(&change.key, &change.new),
            }
        }
        let is_ahead = |key: &Key, revision: u64| {
            self.backlog.iter().any(|it| it.key == *key && it.revision <= revision)
        };
        self.unconfirmed.retain(|key, revision| is_ahead(key, *revision));
    }

    /// The watches have expired, so what happened in between is never seen.
    pub fn relist(&mut self, server: &Server) {
        (self.backlog, self.lagging, self.unconfirmed) = Default::default();
        let mut gone: Vec<Key> = self.cache.iter().map(|it| (*it.key).clone()).collect();
        gone.retain(|key| server.object(key).is_none());
        gone.iter().for_each(|key| self.put(key, &Value::Null));
        server.iter().for_each(|(key, object)| self.put(key, object));
    }

    pub fn is_current(&self) -> bool {
        self.backlog.is_empty()
    }

    fn put(&mut self, key: &Key, object: &Value) {
        if object.is_null() {
            let touched = self.cache.remove(key);
            return self.wake(&touched);
        }
        let object = Object::from_manifest(object).expect("the metadata is well formed");
        let old = self.cache.get(key);
        if old.is_some_and(|old| old.meta.resource_version == object.meta.resource_version) {
            return;
        }
        let holds =
            old.filter(|_| key.kind != Kind::SECRET).and_then(|it| it.holds_changed_by(&object));
        if let Some(provider) = provider(&object) {
            self.workers.entry(key.clone()).or_insert_with(|| Worker {
                provider,
                terms: Vec::new(),
                is_woken: true,
                alarm: None,
                unsent: VecDeque::new(),
                has_failed: false,
                written: Vec::new(),
            });
        }
        let touched = self.cache.put(object);
        self.wake(&holds.unwrap_or(touched));
    }

    fn wake(&mut self, touched: &[Term]) {
        for worker in self.workers.values_mut() {
            worker.is_woken |= touched.iter().any(|it| worker.terms.binary_search(it).is_ok());
        }
    }

    pub fn see_nodes(&mut self, workloads: Workloads) {
        if workloads != self.workloads {
            self.workloads = workloads;
            self.wake(&[nodes_term()]);
        }
    }

    /// The owners that are in a pass, or wait for one.
    pub fn busy(&self, now: Timestamp) -> Vec<Key> {
        let is_busy = |it: &Worker| {
            it.is_woken || !it.unsent.is_empty() || it.alarm.is_some_and(|it| it <= now)
        };
        self.workers.iter().filter(|(_, it)| is_busy(it)).map(|(key, _)| key.clone()).collect()
    }

    pub fn is_in_a_pass(&self, owner: &Key) -> bool {
        self.workers.get(owner).is_some_and(|it| !it.unsent.is_empty())
    }

    fn is_unconfirmed(&self, key: &Key) -> bool {
        self.unconfirmed.contains_key(key)
            || self.workers.values().any(|it| !it.unsent.is_empty() && it.written.contains(key))
    }

    /// Begins a pass, unless the cache is behind a write that matters to it.
    pub fn decide(&mut self, owner: &Key, server: &Server) {
        let Some(worker) = self.workers.get(owner).filter(|it| it.unsent.is_empty()) else {
            return;
        };
        if worker.written.iter().any(|key| self.unconfirmed.contains_key(key)) {
            return;
        }
        let view =
            Lookup { controller: self, server, terms: RefCell::default(), is_void: false.into() };
        let is_ours = view.get(owner).is_none_or(|it| worker.provider.concerns(&it));
        let pass = is_ours.then(|| reconcile(worker.provider, &view, owner, server.now, None));
        let (mut pass, mut terms) = (pass.unwrap_or_default(), view.terms.into_inner());
        let is_void = view.is_void.get();
        self.passes += 1;
        let Some(worker) = self.workers.get_mut(owner).filter(|_| !is_void) else { return };
        if let Some(sabotage) = self.sabotage {
            sabotage(&mut pass.writes, server);
        }
        if pass.writes.is_empty() && self.cache.get(owner).is_none() {
            self.workers.remove(owner);
            return;
        }
        terms.sort_unstable();
        (worker.terms, worker.is_woken, worker.alarm) = (terms, false, pass.wake_at);
        worker.written = pass.writes.iter().map(|it| it.key.clone()).collect();
        (worker.unsent, worker.has_failed) = (pass.writes.into(), false);
    }

    /// Sends the next write of an owner's pass, if there is one.
    pub fn send(
        &mut self,
        owner: &Key,
        server: &mut Server,
    ) -> Option<(Write, Result<(), Denial>)> {
        let worker = self.workers.get_mut(owner)?;
        let write = worker.unsent.pop_front()?;
        if worker.has_failed && matches!(write.action, Action::Status(_)) {
            return None;
        }
        let result = server.apply(&write);
        self.unconfirmed.insert(write.key.clone(), server.revision());
        if result.is_err() {
            worker.has_failed = true;
            worker.is_woken |= result == Err(Denial::Conflict);
            if write.key == *owner {
                worker.unsent.clear();
            }
        }
        Some((write, result))
    }
}

fn nodes_term() -> Term {
    Term::new(&["nodes"])
}

struct Lookup<'a> {
    controller: &'a Controller,
    server: &'a Server,
    terms: RefCell<Vec<Term>>,
    is_void: Cell<bool>,
}

impl Lookup<'_> {
    fn meet(&self, key: &Key) {
        self.is_void.set(self.is_void.get() || self.controller.is_unconfirmed(key));
    }
}

impl View for Lookup<'_> {
    fn get(&self, key: &Key) -> Option<Arc<Object>> {
        self.terms.borrow_mut().push(Term::object(key));
        self.meet(key);
        self.controller.cache.get(key).cloned()
    }

    fn find<'a>(
        &'a self,
        kinds: &'a [Kind],
        term: Term,
    ) -> Box<dyn Iterator<Item = Arc<Object>> + 'a> {
        self.terms.borrow_mut().push(term);
        Box::new(self.controller.cache.find(kinds, term).inspect(|it| self.meet(&it.key)).cloned())
    }

    fn serves(&self, _kind: &Kind, _version: &str) -> bool {
        true
    }

    fn latest(&self, key: &Key) -> Option<Arc<Value>> {
        self.server.object(key).cloned().map(Arc::new)
    }

    /// The data is fetched on need, and a pass that cannot get it is void.
    fn secret(&self, key: &Key) -> Option<Arc<SecretData>> {
        self.get(key)?;
        let data = self.server.secret(key);
        self.is_void.set(self.is_void.get() || data.is_none());
        data
    }

    fn nodes(&self, kubeconfig: &Key, _pool_label: &'static str) -> Nodes {
        self.terms.borrow_mut().push(nodes_term());
        let cluster = kubeconfig.name.trim_end_matches("-kubeconfig");
        let nodes = self.controller.workloads.get(cluster).cloned().unwrap_or_default();
        self.secret(kubeconfig).map_or(Nodes::Unknown, |_| Nodes::Synced(nodes))
    }
}
