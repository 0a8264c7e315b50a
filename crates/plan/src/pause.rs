//! Pausing: ASO knows nothing of Cluster API's pause, so every child is set to `skip`.

use capaso_aso::{Policy, annotation};
use serde::Deserialize;

use crate::converge::{freeze, remember_edit};
use crate::edit::Edit;
use crate::{Observed, Provider, Write, keys, policy};

#[derive(Deserialize)]
struct ClusterSpec {
    #[serde(default)]
    paused: bool,
}

pub(crate) fn is_paused(seen: &Observed) -> bool {
    seen.owner.meta.annotations.has(keys::PAUSED)
        || seen.cluster().is_ok_and(|it| it.spec().is_ok_and(|spec: ClusterSpec| spec.paused))
}

/// Whether a pause that the cache shows as ended has begun again. Until `block-move` is back a move
/// waits for nothing, and a pass would make anew what clusterctl is deleting.
pub(crate) fn is_paused_again(provider: &dyn Provider, seen: &Observed) -> bool {
    let has_run = provider.finalizer().is_some_and(|it| seen.owner.has_finalizer(it));
    let latest = || seen.view.latest(&seen.cluster().ok()?.key);
    has_run
        && !seen.owner.meta.annotations.has(keys::BLOCK_MOVE)
        && latest().is_some_and(|cluster| cluster["spec"]["paused"] == true)
}

/// Whether the children were paused and never resumed. With the Cluster gone, that is the only
/// sign that this may be the spare side of a move, whose resources live on elsewhere.
pub(crate) fn was_left_paused(seen: &Observed) -> bool {
    seen.cluster().is_err()
        && seen
            .children
            .iter()
            .any(|child| child.object.meta.annotations.has(keys::PRE_PAUSE_POLICY))
}

/// The writes that pause the children, and after them the one that lets a move go ahead.
pub(crate) fn pause(seen: &Observed) -> Vec<Write> {
    let mut writes = Vec::new();
    for child in &seen.children {
        let mut edit = Edit::of(&child.object);
        edit.annotate(annotation::CREDENTIAL, child.credential());
        // `skip` would end a running deletion without its DELETE, and leak the resource.
        if !child.object.meta.deleting {
            let before = child.object.annotation(keys::PRE_PAUSE_POLICY);
            edit.annotate(keys::PRE_PAUSE_POLICY, before.or(Some(policy::live(child).as_str())));
            policy::set(&mut edit, Policy::Skip, child);
            if freeze::is_due(child) {
                freeze::freeze(child, &mut edit);
            } else {
                remember_edit(child, &mut edit);
            }
        }
        writes.extend(edit.finish());
    }
    // A move would copy what is being deleted without its deletion, and so bring it back.
    let deleting =
        seen.owner.meta.deleting || seen.children.iter().any(|it| it.object.meta.deleting);
    if writes.is_empty() && !deleting {
        let mut owner = Edit::of(&seen.owner);
        owner.annotate(keys::BLOCK_MOVE, None);
        writes.extend(owner.finish());
    }
    writes
}
