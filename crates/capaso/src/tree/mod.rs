//! A cluster as a tree, from its Cluster down to each Azure resource.

mod advice;
pub mod mermaid;
mod ownership;
pub mod print;
mod state;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use capaso_aso::Outcome;
use capaso_plan::{Key, Kind, Observed, Provider, View};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

pub use self::ownership::Ownership;
use crate::management::Snapshot;
use crate::manifest::{is_aso, outcome, owners_of, references};
use crate::mask::Masker;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum State {
    Ready,
    /// It passes by itself.
    #[default]
    Waiting,
    Deleting,
    /// Something is missing; all goes on once it appears.
    Blocked,
    /// Somebody has to act.
    Failed,
}

/// Its JSON is what `capaso status -o json` prints.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Node {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    /// A Cluster's is the worst of those of Cluster API's and capaso's objects below it.
    pub state: State,
    pub paused: bool,
    /// Only an Azure resource has these two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ownership: Option<Ownership>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Such as a version, or the number of machines.
    pub detail: String,
    /// A condition's reason, or Azure's error code.
    pub reason: String,
    pub message: String,
    /// What to do about it.
    pub next: String,
    /// The false conditions that `Ready` leaves out.
    pub warnings: Vec<String>,
    pub children: Vec<Node>,
}

impl Node {
    fn named(key: &Key) -> Self {
        Self {
            kind: key.kind.name.to_string(),
            namespace: key.namespace.to_string(),
            name: key.name.to_string(),
            ..Self::default()
        }
    }

    /// This node and all below it, each before its children.
    pub fn walk(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.children.iter().flat_map(Self::walk)).collect()
    }

    /// The node that best explains a cluster's state: the deepest of the worst.
    pub fn culprit(&self) -> Option<&Self> {
        let troubled = self
            .walk()
            .into_iter()
            .rev()
            .filter(|it| it.state != State::Ready && !it.message.is_empty());
        troubled.max_by_key(|it| {
            (
                it.state,
                it.state == State::Failed && it.ownership.is_some(),
                it.kind.starts_with("Azure"),
            )
        })
    }
}

/// The tree of a Cluster, unless that does not exist.
pub fn of(
    snapshot: &Snapshot,
    providers: &[Box<dyn Provider>],
    cluster: &Key,
    now: Timestamp,
) -> Option<Node> {
    snapshot.stored(cluster)?;
    let mut builder = Builder {
        snapshot,
        providers,
        cluster,
        now,
        children: BTreeMap::new(),
        drawn: BTreeSet::new(),
        masker: Masker::default(),
    };
    builder.arrange();
    let mut root = builder.node(cluster);
    let objects = root.walk().into_iter().filter(|it| it.ownership.is_none());
    let worst = objects.map(|it| it.state).max().unwrap_or_default();
    root.state = worst;
    Some(root)
}

struct Builder<'a> {
    snapshot: &'a Snapshot,
    providers: &'a [Box<dyn Provider>],
    cluster: &'a Key,
    now: Timestamp,
    children: BTreeMap<Key, Vec<Key>>,
    /// Owner references can form a cycle.
    drawn: BTreeSet<Key>,
    masker: Masker,
}

/// Templates, bootstrap configurations and MachineSets say nothing about Azure.
fn is_drawn(key: &Key) -> bool {
    match &*key.kind.group {
        "cluster.x-k8s.io" => {
            ["Cluster", "MachinePool", "MachineDeployment", "Machine"].contains(&&*key.kind.name)
        }
        capaso_api::GROUP | "controlplane.cluster.x-k8s.io" => {
            !key.kind.name.ends_with("Template") && !key.kind.name.ends_with("Identity")
        }
        _ => false,
    }
}

impl Builder<'_> {
    /// An object hangs below what refers to it, or else below its nearest owner that is drawn.
    fn arrange(&mut self) {
        let snapshot = self.snapshot;
        let mut placed = BTreeSet::from([self.cluster.clone()]);
        for (key, object) in snapshot.members(self.cluster) {
            // Azure's errors may quote a field.
            self.masker.fields(&mut object["spec"].clone());
            // Infrastructure first, as it is made first.
            for reference in
                references(object).into_iter().rev().filter(|it| placed.insert(it.clone()))
            {
                self.children.entry(key.clone()).or_default().push(reference);
            }
        }
        for (key, object) in
            snapshot.members(self.cluster).filter(|(key, _)| is_drawn(key) && !placed.contains(key))
        {
            let above = |object: &Value| owners_of(object).find(|it| snapshot.stored(it).is_some());
            let mut owners =
                std::iter::successors(above(object), |it| above(snapshot.stored(it)?)).take(4);
            let parent = owners.find(is_drawn).unwrap_or_else(|| self.cluster.clone());
            self.children.entry(parent).or_default().push(key.clone());
        }
    }

    fn node(&mut self, key: &Key) -> Node {
        self.drawn.insert(key.clone());
        let mut node = match self.snapshot.stored(key) {
            None => state::absent(self.snapshot, key),
            Some(object) if key.kind.group == capaso_api::GROUP => {
                state::of_ours(key, object, &|| self.is_retrying())
            }
            Some(object) => state::of_cluster_api(key, object),
        };
        node.children = self.resources(key);
        // The error stands once, on the resource that it is about.
        let is_repeated = |child: &Node| {
            child.state == State::Failed
                && node.message.starts_with(&format!("{} {}: ", child.kind, child.name))
        };
        if node.children.iter().any(is_repeated) {
            (node.message, node.next) = Default::default();
        }
        node.message = self.masker.text(&node.message);
        for child in self.children.remove(key).unwrap_or_default() {
            if !self.drawn.contains(&child) {
                node.children.push(self.node(&child));
            }
        }
        node
    }

    /// Whether ASO is trying again, after which an owner's last error may be over.
    fn is_retrying(&self) -> bool {
        let resources = self.snapshot.members(self.cluster).filter(|(key, _)| is_aso(key));
        let outcomes: Vec<Outcome> = resources.map(|(_, object)| outcome(object)).collect();
        outcomes.contains(&Outcome::Pending)
            && !outcomes.iter().any(|it| matches!(it, Outcome::Failed { .. }))
    }

    /// An owner's children, and what its plan has beyond them: others' objects, and those to come.
    fn resources(&self, key: &Key) -> Vec<Node> {
        let provider = self.providers.iter().find(|it| it.kind() == key.kind);
        let Some((provider, owner)) = provider.zip(self.snapshot.get(key)) else {
            return Vec::new();
        };
        let is_planned = provider.concerns(&owner) && !owner.meta.deleting;
        let seen = Observed::new(&**provider, self.snapshot, owner, self.now);
        let entries = is_planned
            .then(|| provider.translate(&seen).ok())
            .flatten()
            .map(|plan| plan.entries)
            .unwrap_or_default();

        let of_object = |object: &capaso_plan::Object| {
            let mut node = state::of_resource(self.snapshot, object, key);
            node.message = self.masker.text(&node.message);
            node
        };
        let planned = entries.iter().map(|entry| match seen.object_for(entry) {
            Some(child) => of_object(&child.object),
            None => Node {
                ownership: Some(Ownership::Planned),
                id: (!entry.declared).then(|| entry.id.to_string()),
                ..Node::named(&entry.kind.key(&key.namespace, &entry.name))
            },
        });
        let left_out =
            seen.children.iter().filter(|child| !entries.iter().any(|entry| entry.is_for(child)));
        planned.chain(left_out.map(|child| of_object(&child.object))).collect()
    }
}

/// The Clusters of a snapshot.
pub fn clusters(snapshot: &Snapshot) -> Vec<Key> {
    snapshot.of_kind(&Kind::CLUSTER).map(|(key, _)| key.clone()).collect()
}
