//! One owner and its children, as a translation and the lifecycle rules see them.

use std::sync::Arc;

use capaso_aso::ArmId;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::status::Conditions;
use crate::{
    Child, Entry, Key, Kind, Object, Problem, Provider, Term, View, converge, declared, keys,
};

pub struct Observed<'a> {
    pub view: &'a dyn View,
    pub owner: Arc<Object>,
    pub now: Timestamp,
    /// The ASO objects that the owner controls.
    pub children: Vec<Arc<Child>>,
    /// How far the owner has been taken over, if CAPZ ran it before.
    pub from_capz: Option<&'static str>,
    pub(crate) conditions: Conditions,
    cluster_name: String,
}

impl<'a> Observed<'a> {
    pub fn new(
        provider: &dyn Provider,
        view: &'a dyn View,
        owner: Arc<Object>,
        now: Timestamp,
    ) -> Self {
        let cluster_name = match owner.owner(&Kind::CLUSTER) {
            Some(cluster) => cluster.name.into(),
            None => owner.meta.labels.get(keys::CLUSTER_NAME).unwrap_or_default().to_owned(),
        };
        let mut kinds = declared::recorded_kinds(&owner);
        kinds.extend_from_slice(provider.child_kinds());
        let cascading = is_cascading(view, &owner);
        let term = Term::children_of(&owner.key.namespace, &owner.key.kind.name, &owner.key.name);
        let children = view.find(&kinds, term).filter(|it| {
            it.is_controlled_by(&owner.key) || (cascading && it.is_unlinked_from(&owner.key))
        });
        let children = children.map(Child::new).map(Arc::new).collect();
        let conditions = Conditions::of(&owner);
        let from_capz = crate::from_capz::stage(provider, &owner);
        Self { view, now, children, from_capz, conditions, cluster_name, owner }
    }

    pub fn namespace(&self) -> &str {
        &self.owner.key.namespace
    }

    /// The name of the owner's Cluster; empty until Cluster API has linked the two.
    pub fn cluster_name(&self) -> &str {
        &self.cluster_name
    }

    /// An object in the owner's namespace.
    pub fn get(&self, kind: &Kind, name: &str) -> Option<Arc<Object>> {
        self.view.get(&kind.key(self.namespace(), name))
    }

    pub fn cluster(&self) -> Result<Arc<Object>, Problem> {
        self.get(&Kind::CLUSTER, &self.cluster_name).ok_or_else(|| {
            let message = format!("waiting for Cluster {} to exist", self.cluster_name);
            Problem::waiting("WaitingForCluster", message)
        })
    }

    /// The ASO object that an entry is about, whoever controls it.
    pub fn object_for(&self, entry: &Entry) -> Option<Arc<Child>> {
        if entry.declared {
            self.named(&entry.kind, &entry.name)
        } else {
            self.resource(&entry.kind, &entry.id)
        }
    }

    /// The ASO object of this name in the owner's namespace, whoever controls it.
    pub fn named(&self, kind: &Kind, name: &str) -> Option<Arc<Child>> {
        self.get(kind, name).map(Child::new).map(Arc::new)
    }

    /// Another owner's children of some kinds.
    pub fn children_of(&self, owner: &Key, kinds: &[Kind]) -> Vec<Child> {
        controlled_by(self.view, owner, kinds).map(Child::new).collect()
    }

    /// The objects of a kind that carry this cluster's label.
    pub fn in_cluster(&self, kind: Kind) -> Vec<Arc<Object>> {
        let term = Term::in_cluster(&kind.name, self.namespace(), &self.cluster_name);
        self.view.find(&[kind], term).collect()
    }

    /// The ASO object in the namespace that stands for a resource, whatever its name and whoever
    /// controls it. This cluster's own comes first.
    pub fn resource(&self, kind: &Kind, id: &ArmId) -> Option<Arc<Child>> {
        self.resource_among(std::slice::from_ref(kind), id)
    }

    pub(crate) fn resource_among(&self, kinds: &[Kind], id: &ArmId) -> Option<Arc<Child>> {
        if let Some(own) = self.children.iter().find(|child| child.id == *id) {
            return Some(own.clone());
        }
        let others = self.view.find(kinds, Term::standing_for(self.namespace(), id));
        others.min_by_key(|other| !self.is_this_clusters(other)).map(Child::new).map(Arc::new)
    }

    /// Whether an infrastructure object of this cluster controls `object`.
    pub fn is_this_clusters(&self, object: &Object) -> bool {
        *object.key.namespace == *self.namespace()
            && object.meta.labels.get(keys::CLUSTER_NAME) == Some(&self.cluster_name)
            && object.controller().is_some_and(|it| it.group() == self.owner.key.kind.group)
    }

    /// Whether the entry's object holds this very spec.
    pub fn has_applied(&self, entry: &Entry) -> bool {
        let child = self.children.iter().find(|child| entry.is_for(child));
        child.is_some_and(|child| converge::holds_spec(self, entry, child))
    }

    /// How the owner's condition of this type stood before this pass.
    pub fn previous_condition(&self, r#type: &str) -> Option<(bool, &str)> {
        self.conditions.get(r#type).map(|it| (it.is_true(), it.message.as_str()))
    }

    /// Since when the owner's condition of this type has had the status that it had before this pass.
    pub fn previous_transition(&self, r#type: &str) -> Option<Timestamp> {
        self.conditions.get(r#type).map(|it| it.last_transition_time)
    }

    pub(crate) fn namespace_object(&self) -> Option<Arc<Object>> {
        self.view.get(&Kind::NAMESPACE.key("", self.namespace()))
    }

    /// The Secret that ASO reads for a credential's name, which may be empty.
    pub(crate) fn credential_key(&self, name: &str) -> Key {
        self.secret_key(if name.is_empty() { capaso_aso::NAMESPACE_CREDENTIAL } else { name })
    }

    pub(crate) fn secret_key(&self, name: &str) -> Key {
        Kind::SECRET.key(self.namespace(), name)
    }

    pub(crate) fn as_controller(&self) -> String {
        format!("{}/{}", self.owner.key.kind.name, self.owner.key.name)
    }

    /// The metadata of a new object that the owner controls.
    pub fn metadata_for(&self, name: &str) -> Value {
        json!({
            "namespace": self.namespace(),
            "name": name,
            "labels": { keys::CLUSTER_NAME: self.cluster_name },
            "annotations": { keys::CONTROLLER: self.as_controller() },
            "ownerReferences": [controller_reference(&self.owner)],
        })
    }
}

pub(crate) fn controller_reference(owner: &Object) -> Value {
    json!({
        "apiVersion": format!("{}/v1beta1", owner.key.kind.group),
        "kind": owner.key.kind.name,
        "name": owner.key.name,
        "uid": owner.meta.uid,
        "controller": true,
        "blockOwnerDeletion": true,
    })
}

/// Whether the owner, or what owns it, is being deleted in the foreground. The garbage collector
/// then does not delete a child that ASO has also given to its parent, but unlinks it, just as it
/// would for `--cascade=orphan`. Here it is still to be deleted; there it must not be.
fn is_cascading(view: &dyn View, owner: &Object) -> bool {
    let above = |kind: &Kind| {
        owner.owner(kind).and_then(|key| view.get(&key)).is_some_and(|it| it.is_cascading())
    };
    owner.meta.deleting
        && (owner.is_cascading()
            || [Kind::MACHINE, Kind::MACHINE_POOL, Kind::CLUSTER].iter().any(above))
}

pub(crate) fn children_of<'a>(
    provider: &'a dyn Provider,
    view: &'a dyn View,
    owner: &'a Key,
) -> impl Iterator<Item = Arc<Object>> + 'a {
    controlled_by(view, owner, provider.child_kinds())
}

fn controlled_by<'a>(
    view: &'a dyn View,
    owner: &'a Key,
    kinds: &'a [Kind],
) -> impl Iterator<Item = Arc<Object>> + 'a {
    let term = Term::children_of(&owner.namespace, &owner.kind.name, &owner.name);
    view.find(kinds, term).filter(|object| object.is_controlled_by(owner))
}
