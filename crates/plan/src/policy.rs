//! Which reconcile policy a child gets, and whose wish that is.

use capaso_aso::{Policy, annotation};

use crate::edit::Edit;
use crate::{Child, Kind, Object, Observed, keys};

/// The policy on an object that is not a child, or `manage`.
fn asked_of(object: &Object) -> Policy {
    object.annotation(annotation::POLICY).map(Policy::parse).unwrap_or_default()
}

/// The policy that ASO is following for a child.
pub(crate) fn live(child: &Child) -> Policy {
    asked_of(&child.object)
}

/// The policy that a user wants for a child, on the child or in its owner's spec, or `manage`.
pub(crate) fn users(child: &Child) -> Policy {
    let asked = child.object.annotation(keys::ASKED_POLICY).map(Policy::parse);
    set_on(child).max(asked.unwrap_or_default())
}

/// The policy that a user set on the child itself, or `manage`.
pub(crate) fn set_on(child: &Child) -> Policy {
    let object = &child.object;
    match object.annotation(keys::OUR_POLICY) {
        Some(ours) if object.annotation(annotation::POLICY) == Some(ours) => {
            object.annotation(keys::USER_POLICY).map(Policy::parse).unwrap_or_default()
        }
        Some(_) => live(child),
        // CAPZ sets no policy on what a user has declared, bar a pause, which unlinks it.
        None if object.controller().is_some_and(|it| it.kind.starts_with("AzureASOManaged")) => {
            live(child)
        }
        // On any other that CAPZ made, `skip` is CAPZ's own and means that the user brought it.
        None => {
            match object.annotation(keys::PRE_PAUSE_POLICY).map_or(live(child), Policy::parse) {
                Policy::Detach => Policy::Detach,
                _ => Policy::Manage,
            }
        }
    }
}

/// Sets a child's policy, and records enough to tell a user's later change from ours.
pub(crate) fn set(edit: &mut Edit, policy: Policy, child: &Child) {
    let users = set_on(child);
    edit.annotate(annotation::POLICY, Some(policy.as_str()));
    edit.annotate(keys::OUR_POLICY, Some(policy.as_str()));
    edit.annotate(keys::USER_POLICY, (users != Policy::Manage).then(|| users.as_str()));
}

impl Observed<'_> {
    /// The policy on the owner or its Namespace, which reaches every child.
    pub fn inherited_policy(&self) -> Policy {
        let namespace = self.namespace_object().map(|namespace| asked_of(&namespace));
        // A pool's policy reaches its machines. They look only as they go, or each change of the
        // pool would wake them all.
        let owner = &self.owner;
        let pools = owner
            .meta
            .owner_references
            .iter()
            .filter(|it| owner.meta.deleting && it.group() == owner.key.kind.group);
        let pools =
            pools.filter_map(|it| self.get(&Kind::parse(&it.api_version, &it.kind), &it.name));
        pools.map(|pool| asked_of(&pool)).chain(namespace).fold(asked_of(owner), Policy::max)
    }

    /// The most that ASO may do to a child that is ours, apart from what its user asked.
    pub(crate) fn ceiling(&self, child: &Child, edit: &mut Edit) -> Policy {
        let kept_for = self.kept_for(child);
        edit.annotate(keys::KEPT_FOR, kept_for.as_deref());
        // A namespace's deletion or a foreground cascade does not ask capaso, so a shared resource
        // is protected all the time, not only once its owner is being deleted.
        let protected = kept_for.is_some() || self.sharer(child).is_some();
        self.inherited_policy().max(if protected { Policy::Detach } else { Policy::Manage })
    }

    /// Whether the owner's deletion deletes a child's resource.
    pub fn deletes(&self, child: &Child) -> bool {
        let ceiling = self.ceiling(child, &mut Edit::of(&child.object));
        child.is_owned() && ceiling.max(users(child)) == Policy::Manage
    }

    /// A resource that stays, for its user or for another cluster, and that would go with this one
    /// or keep Azure from deleting it.
    ///
    /// The answer outlasts that resource's object, which is deleted first.
    fn kept_for(&self, child: &Child) -> Option<String> {
        let needs_child = |other: &Child| {
            let stands_alone = other.id.is_top_level() || other.is_shareable();
            stands_alone && other.is_owned() && other.needs(&child.id)
        };
        // Narrowed first, since `sharer` may go through the objects of every machine.
        let dependents: Vec<_> = self.children.iter().filter(|it| needs_child(it)).collect();
        // Another cluster's objects protect what they use, but not what that needs in turn.
        let stays_for_others = |it: &Child| {
            it.object.meta.annotations.has(keys::KEPT_FOR) || self.sharer(it).is_some()
        };
        let keeper = dependents.iter().find(|it| users(it) != Policy::Manage).or_else(|| {
            dependents
                .iter()
                .find(|it| stays_for_others(it))
                .filter(|_| self.sharer(child).is_none())
        });
        keeper.map(|keeper| keeper.id.folded().to_owned()).or_else(|| {
            let recorded = child.object.annotation(keys::KEPT_FOR)?;
            // A new object for it, that ASO is still looking at, would not delete it.
            let released =
                self.children.iter().any(|it| it.id.folded() == recorded && it.is_owned());
            (!released).then(|| recorded.to_owned())
        })
    }
}
