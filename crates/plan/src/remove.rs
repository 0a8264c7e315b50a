//! Deleting children, in order, and from the live children alone.

use std::sync::Arc;

use capaso_aso::{Outcome, Policy, annotation, block_credential};

use crate::converge::{self, Step};
use crate::edit::{self, Edit};
use crate::observed::controller_reference;
use crate::ownership::ASO_KINDS;
use crate::{
    Child, Event, Object, Observed, Problem, Teardown, Term, Verdict, Write, keys, pause, policy,
};

const DELETING: &str = "Deleting";
const DELETION_FAILED: &str = "DeletionFailed";

#[derive(Clone, Copy)]
pub(crate) enum Turn<'a> {
    Now,
    /// Now, but the resource stays in Azure.
    LetGo,
    /// Once this child, which needs it, has gone.
    After(&'a Child),
}

/// The next step in removing one child.
pub(crate) fn remove(seen: &Observed, child: &Child, turn: Turn, retries: &[String]) -> Step {
    let object = &child.object;
    let mut edit = Edit::of(object);
    let users = policy::users(child);
    let owned = seen.recorded_verdict(child) == Some(Verdict::Owned);
    let allowed = match turn {
        _ if !owned => Policy::Skip,
        Turn::LetGo => Policy::Skip,
        _ => seen.ceiling(child, &mut edit).max(users),
    };
    let live = policy::live(child);
    let is_claimed = child.is_claimed();
    let blocked = object.annotation(annotation::CREDENTIAL) != child.credential();
    let waiting =
        |state: &str| Err(Problem::waiting(DELETING, format!("{}: {state}", child.label())));
    if owned {
        edit.annotate(keys::VERDICT, Some(Verdict::Owned.as_str()));
    }

    if object.meta.deleting {
        // A stricter policy releases a stuck deletion; a laxer one is never set this late.
        policy::set(&mut edit, allowed.max(live), child);
        edit.annotate(annotation::CREDENTIAL, child.credential());
        converge::retry(seen, child, retries, &mut edit);
        let going = || match (allowed, live) {
            (Policy::Manage, Policy::Manage) => waiting("Azure is deleting it"),
            // Kubernetes has deleted it without asking, before a pause or a move had been undone.
            (Policy::Manage, Policy::Skip) if is_claimed => {
                let why = "its object was deleted while ASO only read it";
                Err(Problem::missing("ResourceKept", format!("{} stays in Azure: {why}", child.id)))
            }
            _ => waiting("ASO is letting go of its object"),
        };
        let state = stuck(seen, child).map_or_else(going, Err);
        return Step { write: edit.finish(), event: None, state };
    }

    let skipping = live == Policy::Skip || blocked;
    let due = !matches!(turn, Turn::After(_));
    // A declared object that ASO has sent nothing for. ASO may never take it up: what it waits for can have gone too.
    let is_unsent = !is_claimed && !object.meta.annotations.has(keys::ARM_ID);
    if allowed == Policy::Manage && skipping && due && !is_unsent {
        // ASO deletes only under `manage`, but would PUT first and so bring back a resource that
        // has gone. With its credential blocked it can do neither, until the deletion has begun.
        if !is_claimed {
            let state =
                stuck(seen, child).map_or_else(|| waiting("waiting for ASO to take it up"), Err);
            return Step::none(state);
        }
        policy::set(&mut edit, Policy::Manage, child);
        edit.annotate(
            annotation::CREDENTIAL,
            Some(&block_credential(child.credential().unwrap_or_default())),
        );
    } else {
        let stays_skipping = live == Policy::Skip || child.is_frozen();
        policy::set(&mut edit, if stays_skipping { Policy::Skip } else { allowed }, child);
    }

    match (edit.finish(), turn) {
        (Some(write), _) => Step { write: Some(write), event: None, state: waiting("it is next") },
        (None, Turn::After(other)) => {
            Step::none(waiting(&format!("it goes after {}", other.label())))
        }
        (None, _) => {
            let kept = owned && allowed != Policy::Manage && !matches!(turn, Turn::LetGo);
            let event = kept.then(|| kept_event(seen, child));
            Step {
                write: Some(edit::delete(object)),
                event,
                state: waiting("Azure is deleting it"),
            }
        }
    }
}

/// After a move was given up, removes the objects that clusterctl had begun to delete. They no
/// longer say what they stand for, so the plan has to make them anew.
pub(crate) fn finish_move(seen: &Observed) -> Option<(Vec<Write>, Problem)> {
    let is_erased = |child: &&Arc<Child>| child.object.meta.annotations.has(keys::DELETE_FOR_MOVE);
    let mut erased = seen.children.iter().filter(is_erased).peekable();
    let message = format!("{}: replacing it after an unfinished move", erased.peek()?.label());
    let writes = erased.filter_map(|child| remove(seen, child, Turn::LetGo, &[]).write).collect();
    Some((writes, Problem::waiting("Updating", message)))
}

/// Why ASO cannot delete a child, now or at its previous attempt.
fn stuck(seen: &Observed, child: &Child) -> Option<Problem> {
    let remedy = format!(
        "Mend the cause, or leave the resources in Azure by annotating this object with {}=skip",
        annotation::POLICY
    );
    converge::failure(child, DELETION_FAILED, &remedy).or_else(|| {
        let before = seen.conditions.get(crate::status::READY)?;
        let same = before.reason == DELETION_FAILED
            && before.message.starts_with(&format!("{}: ", child.label()));
        (same && child.outcome == Outcome::Pending)
            .then(|| Problem::failed(DELETION_FAILED, &before.message))
    })
}

fn kept_event(seen: &Observed, child: &Child) -> Event {
    let why = match (seen.sharer(child), child.object.annotation(keys::KEPT_FOR)) {
        (Some(sharer), _) => format!("another cluster's {sharer} uses it"),
        (None, Some(kept)) => format!("{kept} is kept, and needs it"),
        (None, None) => "its reconcile policy says so".to_owned(),
    };
    let message = format!("{} stays in Azure: {why}", child.id);
    Event { cause: (*child.object.key).clone(), warning: false, reason: "ResourceKept", message }
}

/// The next steps in removing all children of an owner that is being deleted. The state is `Ok`
/// once nothing is left.
pub(crate) fn teardown(
    seen: &Observed,
    teardown: &Teardown,
) -> (Vec<Write>, Vec<Event>, Result<(), Problem>) {
    let wait = |problem: &Problem| {
        let live = seen.children.iter().filter(|it| !it.object.meta.deleting);
        let resumed = live.filter(|_| !pause::was_left_paused(seen));
        (
            resumed.filter_map(|it| converge::maintain(seen, it)).collect(),
            Vec::new(),
            Err(problem.clone()),
        )
    };
    if let Some(problem) = &teardown.after {
        return wait(problem);
    }
    let let_go = teardown.goes_with_parent || pause::was_left_paused(seen);
    let deletes_in_azure = !let_go
        && seen.inherited_policy() == Policy::Manage
        && seen
            .children
            .iter()
            .all(|it| policy::users(it) == Policy::Manage && !it.object.meta.deleting);
    if deletes_in_azure {
        if let Some(problem) = &teardown.blocked {
            return wait(problem);
        }
        if let Some(step) = gather(seen, teardown) {
            return (step.write.into_iter().collect(), Vec::new(), step.state);
        }
    }

    let awaited = seen.children.iter().filter(|it| !teardown.outlasting.contains(&it.object.key));
    let steps = awaited.map(|child| {
        let key = &*child.object.key;
        let heir = teardown.shared.contains(key).then(|| heir(seen, child)).flatten();
        let is_last = |child: &Child| teardown.last.contains(&child.object.key);
        let goes_first =
            |other: &Child| other.needs(&child.id) || (is_last(child) && !is_last(other));
        let turn = match (seen.children.iter().find(|other| goes_first(other)), heir) {
            _ if let_go || teardown.inside.contains(key) => Turn::LetGo,
            // It is too late to hand it over. Its other users make a new object for it.
            (_, Some(_)) if child.object.meta.deleting => Turn::LetGo,
            (Some(dependent), _) => Turn::After(dependent),
            (None, Some(heir)) => return (false, hand_over(child, &heir)),
            (None, None) => Turn::Now,
        };
        (matches!(turn, Turn::After(_)), remove(seen, child, turn, &[]))
    });
    let mut steps: Vec<(bool, Step)> = steps.collect();
    steps.sort_by_key(|(queued, _)| *queued);

    let (mut writes, mut events, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    for (_, step) in steps {
        writes.extend(step.write);
        events.extend(step.event);
        problems.extend(step.state.err());
    }
    // Nothing is deleted until every policy is as it should be: what one child's policy protects
    // must be marked before that child is gone.
    let is_delete = |write: &Write| matches!(write.action, crate::Action::Delete { .. });
    if !writes.iter().all(is_delete) {
        writes.retain(|write| !is_delete(write));
        events.clear();
    }
    (writes, events, Problem::worst(problems).map_or(Ok(()), Err))
}

/// Another owner of the same kind, with a resource that depends on the child's.
fn heir(seen: &Observed, child: &Child) -> Option<Arc<Object>> {
    let owner = &seen.owner.key;
    let users = seen.view.find(&ASO_KINDS, Term::using(&child.id));
    users.filter(|user| seen.is_this_clusters(user)).find_map(|user| {
        let other = user.controller().filter(|it| it.is(&owner.kind) && it.name != owner.name)?;
        seen.get(&owner.kind, &other.name)
    })
}

fn hand_over(child: &Child, heir: &Object) -> Step {
    let mut edit = Edit::of(&child.object);
    edit.annotate(keys::CONTROLLER, Some(&format!("{}/{}", heir.key.kind.name, heir.key.name)));
    let message = format!("{}: handing it over to {}", child.label(), heir.key);
    let write = edit.finish_with_heir(&controller_reference(heir));
    Step { write, event: None, state: Err(Problem::waiting(DELETING, message)) }
}

/// Gives each resource that was sent inline an object that says it is ours, once.
fn gather(seen: &Observed, teardown: &Teardown) -> Option<Step> {
    if teardown.sent_inline.is_empty() || seen.owner.meta.annotations.has(keys::GATHERED) {
        return None;
    }
    let step = |write: Result<Option<Write>, Problem>| match write {
        Ok(write) => Step {
            write,
            event: None,
            state: Err(Problem::waiting(DELETING, "finding what to delete")),
        },
        Err(problem) => Step::none(Err(problem)),
    };
    for entry in &teardown.sent_inline {
        match seen.resource(&entry.kind, &entry.id) {
            None => return Some(step(converge::create_frozen(seen, entry).map(Some))),
            Some(child)
                if child.object.is_controlled_by(&seen.owner.key)
                    && Verdict::on(&child.object).is_none() =>
            {
                let mut edit = Edit::of(&child.object);
                edit.annotate(keys::VERDICT, Some(Verdict::Owned.as_str()));
                return Some(step(Ok(edit.finish())));
            }
            Some(_) => {}
        }
    }
    let mut owner = Edit::of(&seen.owner);
    owner.annotate(keys::GATHERED, Some("true"));
    Some(step(Ok(owner.finish())))
}
