//! The parties together, and the steps that they take in turn.

use std::collections::{BTreeMap, VecDeque};

use capaso_plan::{Action, Key, Kind, Write, keys, reconcile};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::aso::{self, Aso};
use crate::azure::Azure;
use crate::toy::{self, LEAVES, Spec, Toy};
use capaso_simulation::kubernetes::{Server, is_deleting};

const NAMESPACE: &str = "team";

/// What is in Azure beforehand, and what the user asks for at first.
#[derive(Clone, Debug)]
pub struct Start {
    /// How many of the group, the network and the subnet exist.
    pub depth: usize,
    /// Whether the group and the network carry the cluster's tag, as after a restore.
    pub tagged: [bool; 2],
    /// The leaves that exist without the tag, if the group does.
    pub strangers: [bool; LEAVES],
    pub leaves: [bool; LEAVES],
}

#[derive(Clone, Debug)]
pub enum Step {
    /// capaso decides on a pass unless it is in one, and sends up to this many of its writes.
    Send(usize),
    /// capaso stops in the middle of its pass.
    Crash,
    /// ASO reconciles the n-th object, be it for a trigger, a retry or its resync.
    Aso(usize),
    CollectGarbage,
    /// Everybody takes a whole turn, this many times.
    Rounds(usize),
    Quota(bool),
    Resize(u8),
    ToggleLeaf(usize),
    Pause(bool),
    Break(bool),
    MoveNetwork(u8),
    /// The user tightens the policy of the n-th object.
    Protect(usize, &'static str),
    Delete,
}

pub struct World {
    pub server: Server,
    pub azure: Azure,
    aso: Aso,
    pub owner: Key,
    pub cluster: Key,
    /// What is left of capaso's pass, and whether a write of it has failed.
    unsent: VecDeque<Write>,
    failed: bool,
    pub now: Timestamp,
}

impl Start {
    pub fn resources(&self) -> BTreeMap<String, Value> {
        let body = |tagged: bool| {
            let tags = if tagged { json!({toy::TAG: "owned"}) } else { json!({"by": "hand"}) };
            json!({"size": 99, "tags": tags})
        };
        let chain = [
            (toy::group(), body(self.tagged[0])),
            (toy::vnet(0), body(self.tagged[1])),
            (toy::subnet(0), json!({"size": 99})),
        ];
        let strangers = (0..LEAVES).filter(|index| self.depth > 0 && self.strangers[*index]);
        let all = chain.into_iter().take(self.depth);
        let all = all.chain(strangers.map(|index| (toy::leaf(index), body(false))));
        all.map(|(id, body)| (id.to_string(), body)).collect()
    }

    /// Whether a resource was there without the tag. A subnet goes by its network's.
    pub fn is_brought(&self, id: &str) -> bool {
        let resources = self.resources();
        let bearer = if id == toy::subnet(0).as_str() { &toy::vnet(0).to_string() } else { id };
        resources.contains_key(id) && resources[bearer]["tags"][toy::TAG].is_null()
    }
}

impl World {
    pub fn new(start: &Start) -> Self {
        let mut server = Server::default();
        let cluster = Kind::CLUSTER.key(NAMESPACE, "toy");
        let api_version = "cluster.x-k8s.io/v1beta2";
        server.create(json!({"apiVersion": api_version, "kind": "Cluster",
            "metadata": {"namespace": NAMESPACE, "name": "toy"}, "spec": {}}));
        let link = json!({"apiVersion": api_version, "kind": "Cluster", "name": "toy",
            "uid": server.object(&cluster).unwrap()["metadata"]["uid"]});
        server.create(
            json!({"apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1", "kind": "Toy",
            "metadata": {"namespace": NAMESPACE, "name": "toy", "ownerReferences": [link]},
            "spec": Spec { leaves: start.leaves, ..Spec::default() }}),
        );
        Self {
            server,
            azure: Azure { resources: start.resources(), ..Azure::default() },
            aso: Aso::default(),
            owner: toy::KIND.key(NAMESPACE, "toy"),
            cluster,
            unsent: VecDeque::new(),
            failed: false,
            now: Timestamp::UNIX_EPOCH,
        }
    }

    pub fn take(&mut self, step: &Step) {
        match *step {
            Step::Send(count) => self.send(count),
            Step::Crash => self.unsent.clear(),
            Step::Aso(index) => {
                if let Some(key) = self.child(index) {
                    self.aso.reconcile(&key, &mut self.server, &mut self.azure);
                }
            }
            Step::CollectGarbage => self.server.collect_garbage(),
            Step::Rounds(count) => (0..count).for_each(|_| self.round()),
            Step::Quota(left) => self.azure.out_of_quota = !left,
            Step::Resize(size) => self.edit(|spec| spec.size = size),
            Step::ToggleLeaf(index) => self.edit(|spec| spec.leaves[index] ^= true),
            Step::Pause(on) => self.server.merge(&self.cluster, json!({"spec": {"paused": on}})),
            Step::Break(on) => self.edit(|spec| spec.broken = on),
            Step::MoveNetwork(network) => self.edit(|spec| spec.network = network),
            Step::Protect(index, policy) => {
                if let Some(key) = self.protectable(index, policy) {
                    self.server.annotate(&key, aso::POLICY, Some(policy));
                }
            }
            Step::Delete => self.server.delete(&self.owner),
        }
    }

    /// The writes of a pass that began now.
    pub fn decide(&self) -> Vec<Write> {
        reconcile(&Toy, &self.server, &self.owner, self.now, None).writes
    }

    /// Whether capaso is in the middle of a pass.
    pub fn is_busy(&self) -> bool {
        !self.unsent.is_empty()
    }

    /// Keeps to what `Pass::writes` asks of the engine.
    fn send(&mut self, count: usize) {
        if self.unsent.is_empty() {
            self.now += SignedDuration::from_secs(1);
            (self.unsent, self.failed) = (self.decide().into(), false);
        }
        for _ in 0..count {
            let Some(write) = self.unsent.pop_front() else { break };
            if self.failed && matches!(write.action, Action::Status(_)) {
                continue;
            }
            if self.server.apply(&write).is_err() {
                self.failed = true;
                if write.key == self.owner {
                    self.unsent.clear();
                }
            }
        }
    }

    /// Ends the pass that capaso is in, and makes a whole new one.
    pub fn pass(&mut self) {
        if self.is_busy() {
            self.send(usize::MAX);
        }
        self.send(usize::MAX);
    }

    fn round(&mut self) {
        self.pass();
        self.let_others_work();
    }

    pub fn let_others_work(&mut self) {
        self.aso.watch(&mut self.server);
        for key in self.aso.queue.clone() {
            self.aso.reconcile(&key, &mut self.server, &mut self.azure);
        }
        self.server.collect_garbage();
    }

    /// Runs until nothing changes, without the help of ASO's resync.
    pub fn settle(&mut self) {
        for _ in 0..100 {
            let before = self.server.revision();
            self.round();
            if self.server.revision() == before {
                return;
            }
        }
        panic!("it never comes to rest: {:?}\n{}", self.decide(), self.describe());
    }

    /// Takes away every obstacle, as a user would, and settles.
    pub fn recover(&mut self) {
        for step in [Step::Quota(true), Step::Break(false), Step::Pause(false)] {
            self.take(&step);
        }
        self.server.annotate(&self.owner, keys::RETRY, Some("again"));
        self.settle();
    }

    pub fn children(&self) -> impl Iterator<Item = (&Key, &Value)> {
        let keys = self.server.keys().filter(|key| aso::is_aso(key));
        keys.map(|key| (key, self.server.object(key).unwrap()))
    }

    fn child(&self, index: usize) -> Option<Key> {
        let count = self.children().count().max(1);
        self.children().nth(index % count).map(|(key, _)| key.clone())
    }

    /// The n-th object, if `policy` is stricter than the one that it has. Writing the same value
    /// again would change nothing that anybody could see.
    pub fn protectable(&self, index: usize, policy: &str) -> Option<Key> {
        self.child(index).filter(|key| {
            let object = self.server.object(key).unwrap();
            !is_deleting(object) && ![policy, "skip"].contains(&aso::policy(object))
        })
    }

    pub fn spec(&self) -> Option<Spec> {
        let owner = self.server.object(&self.owner)?;
        Some(serde_json::from_value(owner["spec"].clone()).unwrap())
    }

    fn edit(&mut self, change: impl FnOnce(&mut Spec)) {
        if let Some(mut spec) = self.spec() {
            change(&mut spec);
            self.server.merge(&self.owner, json!({"spec": spec}));
        }
    }

    /// Every object and resource, for the message of a failure.
    pub fn describe(&self) -> String {
        let objects = self.server.keys().map(|key| self.server.object(key).unwrap().to_string());
        let resources = self.azure.resources.iter().map(|(id, body)| format!("{id} {body}"));
        objects.chain(resources).collect::<Vec<_>>().join("\n")
    }
}
