//! The one patch that brings an existing child up to date: verdict, policy, spec and retry.

use capaso_aso::{Outcome, Policy, annotation, block_credential};
use serde_json::json;

use super::spec::{self, Spec};
use super::{Step, freeze, progress};
use crate::edit::Edit;
use crate::ownership::Ledger;
use crate::{
    Child, Entry, Event, Intent, Observed, Problem, Verdict, Write, digest, from_capz, keys, policy,
};

pub(super) fn update(
    seen: &Observed,
    entry: &Entry,
    child: &Child,
    prerequisites: Result<(), Problem>,
    retries: &[String],
    ledger: &mut Ledger,
) -> Step {
    if let Intent::Hold(why) = &entry.intent {
        let mut edit = keep(seen, child);
        retry(seen, child, retries, &mut edit);
        return Step {
            write: edit.finish(),
            event: None,
            state: Err(progress::held(seen, entry, child, why)),
        };
    }

    let users = policy::set_on(child).max(entry.asked_policy());
    let verdict = decide(seen, entry, child, users, prerequisites.is_ok());
    let owned = verdict == Some(Verdict::Owned);
    let taken_now = owned && !child.is_owned();
    let thaws = entry.intent == Intent::Want && child.object.meta.annotations.has(keys::AS_FOUND);
    let frozen = (child.is_frozen() && !thaws)
        || (entry.intent == Intent::Once && owned)
            && (child.has_reached_azure() || entry.sealed || (taken_now && child.exists()));
    if let Some(verdict) = verdict.filter(|_| !entry.declared) {
        ledger.insert(entry.id.folded().to_owned(), verdict);
    }

    let mut edit = Edit::of(&child.object);
    describe(seen, entry, child, &mut edit);
    edit.annotate(keys::VERDICT, verdict.map(Verdict::as_str));
    edit.annotate(keys::FROZEN, frozen.then_some("true"));
    let policy = set_policy(seen, child, owned && !frozen, users, &mut edit);

    let mut spec = Spec::new(seen, entry, Some(child), spec::exports(entry, owned));
    let creating = owned && !frozen && !entry.at_creation.is_empty();
    if creating {
        entry.add_creation_fields(spec.body.to_mut());
    }
    let applied = spec.is_held_by(child) && !(creating && taken_now);
    // Without a status, as after a move, the translation took the resource for a new one.
    let uninformed = child.is_owned()
        && (child.is_blank()
            || (policy::live(child) == Policy::Skip && !child.exists() && !child.has_looked()));
    // A spec that names a missing prerequisite earns a 400, after which ASO waits an hour.
    let premature = child.is_owned()
        && prerequisites.is_err()
        && entry.prerequisites.iter().any(|id| !child.needs(id));
    let generation = child.object.meta.generation;

    let state = progress::of_ours(
        seen,
        entry,
        child,
        progress::Standing {
            verdict,
            policy,
            frozen,
            applied: applied && !taken_now,
            prerequisites,
        },
    );
    // Its spec goes on saying what Azure was given.
    if frozen && child.is_owned() {
        freeze::freeze(child, &mut edit);
        edit.annotate(keys::PREREQUISITES, child.object.annotation(keys::PREREQUISITES));
        retry(seen, child, retries, &mut edit);
        look_again(entry, child, &mut edit);
        return Step { write: edit.finish(), event: None, state };
    }
    if applied || uninformed || premature {
        if applied {
            edit.annotate(keys::APPLIED, Some(&spec.record(generation)));
            // A move numbers generations anew, and under `skip` no PUT corrects ASO's record.
            let sent = child.object.annotation(annotation::SENT_GENERATION);
            let sent = sent.and_then(|it| it.parse().ok()).map(|it| spec.record(it));
            if users == Policy::Skip && sent.as_deref() == child.object.annotation(keys::APPLIED) {
                edit.annotate(annotation::SENT_GENERATION, Some(&generation.to_string()));
            }
        } else {
            let recorded = child.object.annotation(keys::PREREQUISITES);
            edit.annotate(keys::PREREQUISITES, recorded);
        }
        retry(seen, child, retries, &mut edit);
        return Step { write: edit.finish(), event: None, state };
    }
    edit.annotate(keys::APPLIED, Some(&spec.record(generation + 1)));
    edit.annotate(keys::TRIED, Some(&attempt(seen, &entry.credential, retries)));
    let event = entry.caveat.clone().filter(|_| child.is_owned()).map(|message| Event {
        cause: (*child.object.key).clone(),
        warning: true,
        reason: "NotReset",
        message,
    });
    Step { write: Some(edit.finish_with_spec(&spec.version, &spec.body)), event, state }
}

/// Has ASO read a frozen resource now, and not within the hour, by the same means as [`retry`].
fn look_again(entry: &Entry, child: &Child, edit: &mut Edit) {
    if entry.doubt.is_some() && entry.doubt != child.object.annotation(keys::LOOKED_FOR) {
        edit.annotate(annotation::CREDENTIAL, Some(&block_credential(&entry.credential)));
    }
    edit.annotate(keys::LOOKED_FOR, entry.doubt);
}

/// Makes the owner the controller of an object that its spec declares, and that has none.
pub(super) fn take_over(seen: &Observed, entry: &Entry, child: &Child) -> Step {
    let mut edit = Edit::of(&child.object);
    describe(seen, entry, child, &mut edit);
    // Any other policy on it is thereby known to be its user's.
    edit.annotate(keys::OUR_POLICY, Some(entry.asked_policy().as_str()));
    // CAPZ pauses such an object by taking its owner away and setting `skip`.
    let was_paused = seen.from_capz == Some(from_capz::LOOKING);
    let users = if was_paused { Policy::Manage } else { policy::live(child) };
    edit.annotate(annotation::POLICY, Some(users.max(entry.asked_policy()).as_str()));
    let spec = Spec::new(seen, entry, Some(child), true);
    edit.annotate(keys::APPLIED, Some(&spec.record(child.object.meta.generation + 1)));
    let reference = &seen.metadata_for(&entry.name)["ownerReferences"][0];
    let write = edit.finish_with_owner(&spec.version, Some(&spec.body), reference);
    let state = Err(Problem::waiting("Updating", format!("{}: taking it over", child.label())));
    Step { write: Some(write), event: None, state }
}

/// Gives a child of ours its owner reference back, as after a restore from a backup. Its spec has to
/// wait, since its status may be gone too.
pub(super) fn relink(seen: &Observed, entry: &Entry, child: &Child) -> Step {
    let live = child.live_spec();
    let version = live["originalVersion"].as_str().unwrap_or(&entry.version);
    let reference = &seen.metadata_for(&entry.name)["ownerReferences"][0];
    let write = Edit::of(&child.object).finish_with_owner(version, None, reference);
    let state = Err(Problem::waiting("Updating", format!("{}: taking it up again", child.label())));
    Step { write: Some(write), event: None, state }
}

/// The verdict that the child has after this pass.
fn decide(
    seen: &Observed,
    entry: &Entry,
    child: &Child,
    users: Policy,
    prerequisites_ready: bool,
) -> Option<Verdict> {
    let recorded = Verdict::on(&child.object);
    if entry.intent == Intent::Observe {
        return recorded;
    }
    // That is how a user declares a resource that is only to be read.
    if entry.declared && entry.asked_policy() == Policy::Skip {
        return Some(Verdict::Brought);
    }
    let verdict = seen.verdict(child, &entry.claim);
    if verdict != Some(Verdict::Owned) || child.is_owned() {
        return verdict;
    }
    // The verdict is passed at the moment of the first PUT, so that it rests on a recent look.
    let allowed = prerequisites_ready && users.max(seen.inherited_policy()) != Policy::Skip;
    // Adopting changes the spec under `skip`, which makes ASO look again, so that what is kept of
    // the resource is not an hour old.
    let looked_again = !spec::exports(entry, false) || spec::holds_spec(seen, entry, child);
    if allowed && looked_again { verdict } else { recorded }
}

fn set_policy(
    seen: &Observed,
    child: &Child,
    writable: bool,
    users: Policy,
    edit: &mut Edit,
) -> Policy {
    // ASO PUTs the moment that `skip` is lifted, so that waits until the status can be trusted.
    let informed = policy::live(child) != Policy::Skip || child.has_looked();
    let policy =
        if writable && informed { seen.ceiling(child, edit).max(users) } else { Policy::Skip };
    policy::set(edit, policy, child);
    edit.annotate(keys::PRE_PAUSE_POLICY, None);
    policy
}

/// The edit that keeps a child's policy right when there is no spec to give it.
fn keep<'a>(seen: &Observed, child: &'a Child) -> Edit<'a> {
    let mut edit = Edit::of(&child.object);
    if !child.object.meta.annotations.has(keys::ARM_ID) {
        // On what CAPZ made, the policy that is about to be rewritten is the only record.
        edit.annotate(keys::VERDICT, Verdict::on(&child.object).map(Verdict::as_str));
    }
    edit.annotate(annotation::CREDENTIAL, child.credential());
    let frozen = freeze::is_due(child);
    if frozen {
        freeze::freeze(child, &mut edit);
    }
    set_policy(seen, child, child.is_owned() && !frozen, policy::users(child), &mut edit);
    edit
}

/// Resumes a child and follows policy changes, and leaves its spec alone.
pub(crate) fn maintain(seen: &Observed, child: &Child) -> Option<Write> {
    keep(seen, child).finish()
}

/// What a child is being tried with. ASO watches neither the request nor the Secret.
pub(super) fn attempt(seen: &Observed, credential: &str, retries: &[String]) -> String {
    let secret = seen.view.get(&seen.credential_key(credential));
    let version = secret.as_ref().map_or("", |secret| &secret.meta.resource_version);
    let request = seen.owner.annotation(keys::RETRY).unwrap_or_default();
    digest(&[version, request, &retries.join(",")])
}

/// Makes ASO try a failed child again if it was asked to, or if its credential has changed. The
/// next pass unblocks the credential.
pub(crate) fn retry(seen: &Observed, child: &Child, retries: &[String], edit: &mut Edit) {
    let credential = child.credential().unwrap_or_default();
    // A moved object names the source's ASO, which may have run in another namespace.
    let (object, uid) = (&child.object, &*seen.owner.meta.uid);
    if child.is_blank()
        && object.meta.annotations.has(annotation::OPERATOR)
        && object.annotation(keys::OWNER_UID) != Some(uid)
    {
        edit.annotate(keys::OWNER_UID, Some(uid));
        edit.annotate(annotation::OPERATOR, None);
        edit.annotate(annotation::CREDENTIAL, Some(&block_credential(credential)));
    }
    let stuck = child.has_failed()
        || (child.outcome == Outcome::NotFound
            && Verdict::on(&child.object) == Some(Verdict::Brought));
    if !stuck {
        return;
    }
    let attempt = attempt(seen, credential, retries);
    if child.object.annotation(keys::TRIED) != Some(&attempt) {
        edit.annotate(keys::TRIED, Some(&attempt));
        edit.annotate(annotation::CREDENTIAL, Some(&block_credential(credential)));
    }
}

/// Whether a key is the lifecycle's to write, whatever a translation asks.
pub(super) fn is_reserved(key: &str) -> bool {
    key.starts_with(annotation::PREFIX)
        || key == keys::CLUSTER_NAME
        || key == keys::PRE_PAUSE_POLICY
}

/// What deletion needs to know of a child when there is no translation.
pub(super) fn descriptive_annotations(entry: &Entry) -> [(&'static str, Option<String>); 5] {
    let asked = entry.asked_policy();
    let prerequisites: Vec<&str> = entry.prerequisites.iter().map(|id| id.as_str()).collect();
    let secret: Vec<&str> = entry.at_creation.iter().map(|(path, _)| *path).collect();
    [
        (keys::ONCE, (entry.intent == Intent::Once).then(|| json!(secret).to_string())),
        (keys::ARM_ID, (!entry.declared).then(|| entry.id.to_string())),
        (keys::ASKED_POLICY, (asked != Policy::Manage).then(|| asked.as_str().to_owned())),
        (
            keys::PREREQUISITES,
            (!prerequisites.is_empty()).then(|| json!(prerequisites).to_string()),
        ),
        (keys::ANCHOR, entry.anchor.map(str::to_owned)),
    ]
}

pub(super) fn added_keys(entry: &Entry) -> Option<String> {
    let keys = [&entry.labels, &entry.annotations]
        .map(|pairs| pairs.keys().filter(|key| !is_reserved(key)).collect::<Vec<_>>());
    keys.iter().any(|keys| !keys.is_empty()).then(|| json!(keys).to_string())
}

fn describe(seen: &Observed, entry: &Entry, child: &Child, edit: &mut Edit) {
    let [labels, annotations]: [Vec<String>; 2] =
        child.object.meta.annotations.json(keys::ADDED_KEYS);
    for key in labels.iter().chain(entry.labels.keys()).filter(|key| !is_reserved(key)) {
        edit.label(key, entry.labels.get(key).map(String::as_str));
    }
    for key in annotations.iter().chain(entry.annotations.keys()).filter(|key| !is_reserved(key)) {
        edit.annotate(key, entry.annotations.get(key).map(String::as_str));
    }
    edit.annotate(keys::ADDED_KEYS, added_keys(entry).as_deref());
    for (key, value) in descriptive_annotations(entry) {
        edit.annotate(key, value.as_deref());
    }
    edit.label(keys::CLUSTER_NAME, Some(seen.cluster_name()));
    edit.annotate(keys::CONTROLLER, Some(&seen.as_controller()));
    edit.annotate(
        annotation::CREDENTIAL,
        Some(entry.credential.as_str()).filter(|it| !it.is_empty()),
    );
}
