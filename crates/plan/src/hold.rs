//! Finalizers on credentials: ASO cannot delete a resource once its credential is gone.

use crate::edit::{self, Edit};
use crate::{Key, Kind, Observed, Plan, Problem, Provider, Secret, Term, View, Write};

/// Whether a finalizer is one by which an owner holds a credential. Only that owner reads it.
pub(crate) fn is_hold(finalizer: &str) -> bool {
    finalizer.contains("cluster.x-k8s.io/")
}

/// The credential Secrets of the children and of the plan's entries, and whatever else it holds.
pub(crate) fn needed(seen: &Observed, plan: &Plan) -> Vec<Key> {
    let of_children = seen.children.iter().map(|child| child.credential().unwrap_or_default());
    let of_entries = plan.entries.iter().map(|entry| entry.credential.as_str());
    let mut keys: Vec<Key> =
        of_children.chain(of_entries).map(|name| seen.credential_key(name)).collect();
    keys.extend(plan.holds.iter().cloned());
    keys.sort();
    keys.dedup();
    keys
}

/// Refuses to begin with a credential that is being deleted, and so takes no new finalizer.
///
/// Only for what the Cluster itself owns. Pools and machines go first, while that holds their
/// credential.
pub(crate) fn check(provider: &dyn Provider, seen: &Observed, plan: &Plan) -> Result<(), Problem> {
    let goes_last = seen.owner.meta.owner_references.iter().any(|it| it.is(&Kind::CLUSTER));
    let hold = provider.hold(&seen.owner.key).filter(|_| goes_last);
    let Some((finalizer, _)) = hold else { return Ok(()) };
    let in_use = needed(seen, &Plan::default());
    let keys = plan.entries.iter().map(|entry| seen.credential_key(&entry.credential));
    let mut new = keys.filter(|key| !in_use.contains(key)).filter_map(|key| seen.view.get(&key));
    match new.find(|secret| secret.meta.deleting && !secret.has_finalizer(&finalizer)) {
        Some(secret) => Err(Problem::missing(
            "SecretNotFound",
            format!(
                "Secret {} is being deleted, and would be gone when ASO needs it; name another credential",
                secret.key.name
            ),
        )),
        None => Ok(()),
    }
}

/// Writes the Secrets, and puts the owner's finalizer on what is `needed`.
pub(crate) fn secure(
    provider: &dyn Provider,
    seen: &Observed,
    secrets: &[Secret],
    needed: &[Key],
) -> Vec<Write> {
    let finalizer = provider.hold(&seen.owner.key).map(|(finalizer, kinds)| {
        // Asking is what brings a pass when somebody removes it.
        drop(seen.view.find(kinds, Term::held_by(&finalizer)));
        finalizer
    });
    let mut writes = Vec::new();
    for secret in secrets {
        let held = needed.contains(&seen.secret_key(&secret.name));
        writes.extend(secret.write(seen, finalizer.as_deref().filter(|_| held)));
    }
    let Some(finalizer) = finalizer else { return writes };
    for object in needed.iter().filter_map(|key| seen.view.get(key)) {
        let borrowed = provider.borrows_credentials() && !object.is_controlled_by(&seen.owner.key);
        if !borrowed && !writes.iter().any(|write| write.key == *object.key) {
            let mut edit = Edit::of(&object);
            edit.finalizer(&finalizer, true);
            writes.extend(edit.finish());
        }
    }
    writes
}

/// Takes the owner's finalizer off all that it holds and that is not `needed`.
pub(crate) fn release(
    provider: &dyn Provider,
    view: &dyn View,
    owner: &Key,
    needed: &[Key],
) -> Vec<Write> {
    let Some((finalizer, kinds)) = provider.hold(owner) else { return Vec::new() };
    let held = view.find(kinds, Term::held_by(&finalizer));
    let spare = held.filter(|object| !needed.contains(&object.key));
    spare
        .filter_map(|object| {
            // A credential that we made and nothing uses is not left lying about. When nothing at
            // all is needed the owner is going, and garbage collection sees to it.
            let ours = object.key.kind == Kind::SECRET && object.is_controlled_by(owner);
            if ours && !needed.is_empty() && !object.meta.deleting {
                return Some(edit::delete(&object));
            }
            let mut edit = Edit::of(&object);
            edit.finalizer(&finalizer, false);
            edit.finish()
        })
        .collect()
}
