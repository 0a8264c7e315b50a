//! The parties together, and the turns that they take.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use capaso_plan::{Key, Node};
use jiff::SignedDuration;
use serde_json::json;
use simulated_azure::{Azure, Guard};

use crate::aso::Aso;
use crate::blueprint::{Account, Blueprint, Family, Ground, Options};
use crate::controller::{Controller, Workloads};
use crate::history::Setting;
use crate::kubernetes::{
    BLOCK_MOVE, Server, annotation, cluster_api, condition, is_aso, is_deleting, is_owner, owners,
};
use crate::safety::{Rule, Safety, Verdict, ensure};
use crate::user::User;

/// Creating the largest cluster takes a fifth of this.
const MOST_ROUNDS: usize = 500;

pub fn blueprint(family: Family, ground: Ground) -> Arc<Blueprint> {
    static ALL: LazyLock<BTreeMap<(Family, Ground), Arc<Blueprint>>> = LazyLock::new(|| {
        let grounds = [Ground::Own, Ground::Brought, Ground::Guest];
        let pairs = Family::ALL.into_iter().flat_map(|family| grounds.map(|it| (family, it)));
        pairs.map(|it| (it, Blueprint::new(it.0, it.1, &Account::default()).into())).collect()
    });
    ALL[&(family, ground)].clone()
}

/// How much has happened.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub steps: u64,
    pub passes: u64,
    pub writes: u64,
    pub calls: u64,
    pub crashes: u64,
    pub moves: u64,
    /// Azure's errors and outside changes.
    pub faults: u64,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.steps += other.steps;
        self.passes += other.passes;
        self.writes += other.writes;
        self.calls += other.calls;
        self.crashes += other.crashes;
        self.moves += other.moves;
        self.faults += other.faults;
    }
}

pub struct World {
    pub server: Server,
    pub azure: Azure,
    pub(crate) aso: Aso,
    pub(crate) controller: Controller,
    /// The host first, if there is a guest.
    pub(crate) users: Vec<User>,
    pub(crate) safety: Safety,
    pub(crate) faults: Vec<Guard>,
    /// How many more writes capaso gets to make before it is killed.
    pub(crate) fuse: Option<u8>,
    pub(crate) tally: Tally,
    /// All that happens, if anybody asked.
    pub(crate) trace: Option<Vec<String>>,
}

impl World {
    /// A world in which the first user has just applied their manifests.
    pub fn new(family: Family, setting: Setting, options: [Options; 2]) -> Self {
        let places: &[(Ground, &str)] = match setting {
            Setting::Alone => &[(Ground::Own, "team")],
            Setting::Brought => &[(Ground::Brought, "team")],
            Setting::Flatmates => &[(Ground::Own, "team"), (Ground::Guest, "team")],
            Setting::Neighbours => &[(Ground::Own, "team"), (Ground::Guest, "next-door")],
        };
        let users = places.iter().zip(options);
        let users = users
            .map(|((ground, namespace), it)| User::new(blueprint(family, *ground), namespace, it));
        Self::of(users.collect())
    }

    /// The same for one cluster of any blueprint.
    pub fn alone(blueprint: &Blueprint, options: Options) -> Self {
        Self::of(vec![User::new(blueprint.clone().into(), "team", options)])
    }

    fn of(mut users: Vec<User>) -> Self {
        let (mut server, azure) = (Server::default(), Azure::new());
        for name in ["team", "next-door"] {
            let metadata = json!({"name": name, "finalizers": ["kubernetes"]});
            server.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}));
        }
        let existing = users[0].blueprint.resources.clone();
        existing.iter().for_each(|(id, body)| azure.seed(id, body.clone()));
        users[0].has_begun = true;
        users[0].apply(&mut server);
        let (aso, controller, faults, fuse, tally, trace) = Default::default();
        let safety = Safety::new(existing.keys());
        Self { server, azure, aso, controller, users, safety, faults, fuse, tally, trace }
    }

    pub(crate) fn note(&mut self, words: impl FnOnce() -> String) {
        if let Some(trace) = &mut self.trace {
            trace.push(words());
        }
    }

    /// Tells everybody what has changed on the server.
    pub(crate) fn spread(&mut self) {
        for change in std::mem::take(&mut self.server.changes) {
            self.note(|| crate::trace::line(&change));
            crate::aso::watch(&mut self.aso.queue, &change);
            self.safety.watch(&change);
            self.controller.watch(change);
        }
        self.controller.deliver();
    }

    /// Lets an owner's pass begin or go on, for so many writes.
    pub(crate) fn work(&mut self, owner: &Key, writes: usize) -> Verdict {
        self.spread();
        self.controller.decide(owner, &self.server);
        for _ in 0..writes {
            if self.fuse == Some(0) {
                self.crash();
            }
            let Some((write, result)) = self.controller.send(owner, &mut self.server) else {
                break;
            };
            self.note(|| format!("  capaso, for {owner}: {write:?}: {result:?}"));
            self.tally.writes += 1;
            self.fuse = self.fuse.map(|left| left - 1);
            self.safety.check_write(owner, &write, &result, &self.server)?;
            self.spread();
        }
        Ok(())
    }

    pub(crate) fn crash(&mut self) {
        self.note(|| "  capaso restarts".to_owned());
        self.spread();
        self.controller.restart(&self.server);
        self.fuse = None;
        self.tally.crashes += 1;
    }

    pub(crate) fn let_aso_work(&mut self, keys: impl IntoIterator<Item = Key>) -> Verdict {
        let mut has_worked = false;
        for key in keys {
            self.aso.reconcile(&key, &mut self.server, &self.azure);
            for call in std::mem::take(&mut self.aso.calls) {
                self.note(|| format!("  ASO: {} {}: {}", call.method, call.id, call.is_accepted));
                self.tally.calls += 1;
                self.safety.check_call(&call, &self.users)?;
            }
            self.spread();
            has_worked = true;
        }
        if has_worked {
            self.look_at_nodes();
        }
        Ok(())
    }

    pub(crate) fn look_at_nodes(&mut self) {
        let mut workloads = Workloads::new();
        for node in self.azure.nodes() {
            let cluster = node.cluster_id.rsplit('/').next().unwrap_or_default().to_owned();
            let pool =
                node.labels.get("kubernetes.azure.com/agentpool").cloned().unwrap_or_default();
            let record = Node {
                provider_id: node.provider_id.into(),
                pool: pool.into(),
                version: node.kubelet_version.into(),
                ready: node.ready,
                shut_down: false,
            };
            Arc::make_mut(workloads.entry(cluster).or_default()).insert(node.name.into(), record);
        }
        self.controller.see_nodes(workloads);
    }

    /// Everybody takes a whole turn. Tells whether that changed anything.
    pub(crate) fn round(&mut self) -> Result<bool, crate::Violation> {
        let before = (self.server.revision(), self.tally.calls, self.tally.writes);
        self.server.now += SignedDuration::from_secs(1);
        self.users.iter_mut().for_each(|user| user.apply(&mut self.server));
        cluster_api::step(&mut self.server);
        self.spread();
        for owner in self.controller.busy(self.server.now) {
            self.work(&owner, usize::MAX)?;
        }
        self.take_stock();
        self.let_aso_work(self.aso.queue.clone())?;
        self.server.collect_garbage();
        self.spread();
        let is_busy =
            self.controller.is_current() && !self.controller.busy(self.server.now).is_empty();
        Ok(is_busy || before != (self.server.revision(), self.tally.calls, self.tally.writes))
    }

    /// Runs until nothing changes, without the help of ASO's resync.
    pub fn settle(&mut self) -> Verdict {
        let mut quiet = 0;
        for _ in 0..MOST_ROUNDS {
            // An operation that was given up ends when it is next looked at, which shows a round later.
            quiet = if self.round()? { 0 } else { quiet + 1 };
            if quiet == 2 {
                return Ok(());
            }
        }
        ensure(false, Rule::Converges, || format!("it never comes to rest\n{}", self.describe()))
    }

    pub(crate) fn resync(&mut self) -> Verdict {
        let keys: Vec<Key> = self.server.keys().filter(|key| is_aso(key)).cloned().collect();
        self.let_aso_work(keys)
    }

    pub(crate) fn is_paused(&self, user: &User) -> bool {
        self.server.object(&user.cluster()).is_some_and(|it| it["spec"]["paused"] == true)
    }

    /// Whether all of a cluster's owners have said that they are ready.
    pub(crate) fn is_provisioned(&self, user: &User) -> bool {
        let mut owners = self.server.iter().filter(|(key, _)| user.has(key) && is_owner(key));
        user.has_begun && owners.all(|(_, it)| it["status"]["ready"] == true && !is_deleting(it))
    }

    /// Notes what the users can see by now: that a pause is complete, or a network is ready or shared.
    fn take_stock(&mut self) {
        for user in self.users.iter().filter(|it| self.is_paused(it)).collect::<Vec<_>>() {
            let mut linked = self.server.iter().filter(|(key, it)| {
                user.has(key)
                    && is_owner(key)
                    && owners(it).iter().any(|it| it["controller"] == true)
            });
            // A status could otherwise be left from an earlier pause.
            if self.controller.is_current()
                && linked.all(|(key, it)| {
                    condition(it, "Paused")["status"] == "True"
                        && annotation(it, BLOCK_MOVE).is_none()
                        && !self.controller.is_in_a_pass(key)
                })
            {
                self.safety.paused.insert(user.blueprint.name);
            }
        }
        let [host, guest] = &self.users[..] else { return };
        let can_begin = !guest.has_begun && !host.is_leaving && self.is_provisioned(host);
        self.safety.is_shared = !guest.is_leaving
            && (self.safety.is_shared
                || (self.is_provisioned(guest)
                    && self.controller.is_current()
                    && !self.is_paused(host)));
        self.users[1].has_begun |= can_begin;
    }

    /// The objects that are not ready, for the message of a failure.
    pub(crate) fn describe(&self) -> String {
        let unready = self.server.iter().filter(|(key, it)| {
            is_deleting(it)
                || (is_owner(key) || is_aso(key)) && condition(it, "Ready")["status"] != "True"
        });
        unready.map(|(key, it)| format!("  {key}: {}\n", crate::trace::gist(it))).collect()
    }
}
