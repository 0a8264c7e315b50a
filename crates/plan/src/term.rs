//! The questions that a [`View`](crate::View) answers, and the objects that answer each.

use capaso_aso::{ArmId, annotation};
use sha2::{Digest, Sha256};

use crate::{Key, Object, child, hold, keys, ownership};

/// A question, as a digest of its words. It is both a key of the index and the name of a wake-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term([u8; 16]);

impl Term {
    /// A question that no object answers, for waking on something else.
    pub fn new(words: &[&str]) -> Self {
        let mut hash = Sha256::new();
        for word in words {
            hash.update((word.len() as u64).to_be_bytes());
            hash.update(word);
        }
        Self(hash.finalize().first_chunk().copied().unwrap_or_default())
    }

    /// The object itself.
    pub fn object(key: &Key) -> Self {
        Self::new(&["object", &key.kind.group, &key.kind.name, &key.namespace, &key.name])
    }

    /// The objects that carry a cluster's label.
    pub fn in_cluster(kind: &str, namespace: &str, cluster: &str) -> Self {
        Self::new(&["cluster", kind, namespace, cluster])
    }

    /// The objects that a finalizer of Cluster API's infrastructure group holds.
    pub(crate) fn held_by(finalizer: &str) -> Self {
        Self::new(&["finalizer", finalizer])
    }

    /// The ASO objects that an owner controls.
    pub(crate) fn children_of(namespace: &str, kind: &str, name: &str) -> Self {
        Self::new(&["controller", namespace, kind, name])
    }

    /// The ASO objects in a namespace that stand for a resource.
    pub fn standing_for(namespace: &str, id: &ArmId) -> Self {
        Self::new(&["resource", namespace, id.folded()])
    }

    /// The ASO objects in a namespace that have this Azure name and no ARM ID yet.
    pub(crate) fn unidentified(namespace: &str, azure_name: &str) -> Self {
        Self::new(&["unidentified", namespace, &azure_name.to_lowercase()])
    }

    /// The ASO objects, in any namespace, that may write or delete a resource.
    pub fn owning(id: &ArmId) -> Self {
        Self::new(&["owning", id.folded()])
    }

    /// The children, in any namespace, that stand for a resource, live in it or depend on it,
    /// and the owners that say that they use it.
    pub(crate) fn using(id: &ArmId) -> Self {
        Self::new(&["using", id.folded()])
    }

    /// Every question that `object` answers, apart from [`Term::object`], in order.
    pub fn answered_by(object: &Object) -> Vec<Self> {
        let mut terms = match object.key.kind.is_aso() {
            true => Self::answered_by_aso(object),
            false => Self::answered_by_other(object),
        };
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    fn answered_by_other(object: &Object) -> Vec<Self> {
        let (key, meta) = (&object.key, &object.meta);
        let holds = meta.finalizers.iter().filter(|it| hold::is_hold(it));
        let cluster = meta.labels.get(keys::CLUSTER_NAME);
        let cluster = cluster.map(|name| Self::in_cluster(&key.kind.name, &key.namespace, name));
        let uses: Vec<String> = meta.annotations.json(keys::USES);
        let used = uses.into_iter().flat_map(|id| ArmId::new(id).lineage());
        let used = used.map(|id| Self::using(&id));
        holds.map(|finalizer| Self::held_by(finalizer)).chain(cluster).chain(used).collect()
    }

    fn answered_by_aso(object: &Object) -> Vec<Self> {
        let namespace = &object.key.namespace;
        let mut terms = Vec::new();
        if let Some(owner) = object.controller() {
            terms.push(Self::children_of(namespace, &owner.kind, &owner.name));
        }
        terms.extend(
            object.former_controller().map(|(kind, name)| Self::children_of(namespace, kind, name)),
        );
        let id = object.annotation(keys::ARM_ID).or(object.annotation(annotation::RESOURCE_ID));
        let Some(id) = id.map(ArmId::new) else {
            let spec = object.spec_fields(&["azureName"]);
            let azure_name = spec["azureName"].as_str().unwrap_or(&object.key.name);
            terms.push(Self::unidentified(namespace, azure_name));
            return terms;
        };
        terms.push(Self::standing_for(namespace, &id));
        if ownership::may_write(object) {
            terms.push(Self::owning(&id));
        }
        if object.meta.labels.has(keys::CLUSTER_NAME) {
            terms.extend(child::surroundings(object, &id).iter().map(Self::using));
        }
        terms
    }
}

/// Sixteen hexadecimal digits that stand for `words`, the same in every release.
pub fn digest(words: &[&str]) -> String {
    Term::new(words).0.iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digests_are_stored_so_they_never_change() {
        assert_eq!(digest(&["a", "b"]), "3c9d591045bc8876");
        assert_ne!(digest(&["a", "b"]), digest(&["ab"]));
    }
}
