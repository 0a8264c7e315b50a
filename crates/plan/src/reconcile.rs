//! One pass over one owner.

use capaso_aso::Policy;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::edit::{self, Edit};
use crate::status::{READY, Status, Update};
use crate::{
    Delivery, Event, Key, Observed, Plan, Problem, Provider, Severity, View, Write, converge,
    declared, from_capz, hold, keys, observed, pause, remove,
};

/// How long Cluster API may take to link a new object to its owner before that is worth a word.
const LINK_GRACE: SignedDuration = SignedDuration::from_secs(10);

#[derive(Debug, Default)]
pub struct Pass {
    /// In order. They are independent of each other, except that none may follow a patch of the
    /// owner that failed, and that its status is only true if all before it succeeded.
    pub writes: Vec<Write>,
    pub events: Vec<Event>,
    pub wake_at: Option<Timestamp>,
    /// The objects whose writes must fail on an unknown field.
    pub strict: Vec<Key>,
    pub deliveries: Vec<Delivery>,
    /// The last write is a status that only tells of progress. It may wait for the next one.
    pub ends_in_progress: bool,
}

/// Decides what to do next about the owner at `key`.
///
/// `refusal` is why the API server turned down a write of the previous pass, for the owner to show.
pub fn reconcile(
    provider: &dyn Provider,
    view: &dyn View,
    key: &Key,
    now: Timestamp,
    refusal: Option<&Problem>,
) -> Pass {
    let Some(owner) = view.get(key) else {
        // Its finalizer was removed by hand or by a move.
        let orphans = observed::children_of(provider, view, key).next().is_some();
        let writes = if orphans { Vec::new() } else { hold::release(provider, view, key, &[]) };
        return Pass { writes, ..Pass::default() };
    };
    // A move deletes the source's objects after erasing their other annotations, the pause too.
    if owner.meta.annotations.has(keys::DELETE_FOR_MOVE) {
        return Pass::default();
    }
    if let Some(manifests) = provider.generate(view, &owner) {
        return Pass { writes: declared::create_missing(view, manifests), ..Pass::default() };
    }
    let seen = Observed::new(provider, view, owner, now);
    let paused = pause::is_paused(&seen) || pause::is_paused_again(provider, &seen);
    let (mut pass, status) = if paused {
        (Pass { writes: pause::pause(&seen), ..Pass::default() }, Some(Status::unchanged(&seen)))
    } else if seen.owner.meta.deleting {
        delete(provider, &seen)
    } else {
        run(provider, &seen)
    };

    if let Some(mut status) = status {
        if let Some(refusal) = refusal {
            status.set(READY, &Err(refusal.clone()));
        }
        // `Paused` turns true only once the pause is complete.
        status.set_paused(paused && !seen.owner.meta.annotations.has(keys::BLOCK_MOVE));
        if let Some(Update { write, event, is_progress }) = status.finish() {
            pass.writes.push(write);
            pass.events.extend(event);
            pass.ends_in_progress = is_progress && pass.events.iter().all(|it| it.cause != *key);
        }
    }
    pass
}

fn reporting<'a>(seen: &'a Observed<'a>, problem: Problem) -> Option<Status<'a>> {
    let mut status = Status::unchanged(seen);
    status.set(READY, &Err(problem));
    Some(status)
}

fn run<'a>(provider: &dyn Provider, seen: &'a Observed<'a>) -> (Pass, Option<Status<'a>>) {
    let meta = &seen.owner.meta;
    if !meta.owner_references.iter().any(|owner| owner.group() == "cluster.x-k8s.io") {
        let due = meta.creation_timestamp.and_then(|created| created.checked_add(LINK_GRACE).ok());
        if due.is_some_and(|due| due > seen.now) {
            return (Pass { wake_at: due, ..Pass::default() }, None);
        }
        let message =
            "no Cluster, Machine or MachinePool refers to this object, so nothing is done with it";
        return (Pass::default(), reporting(seen, Problem::missing("WaitingForOwner", message)));
    }
    // A missing Cluster may be a paused one that has not arrived, so it resumes nothing.
    if let Err(problem) = seen.cluster() {
        return (Pass::default(), reporting(seen, problem));
    }

    let mut owner = Edit::of(&seen.owner);
    if let Some(finalizer) = provider.finalizer() {
        owner.finalizer(finalizer, true);
        owner.annotate(keys::BLOCK_MOVE, Some("true"));
    }
    if let Some((writes, problem)) = remove::finish_move(seen) {
        let writes = owner.finish().into_iter().chain(writes).collect();
        return (Pass { writes, ..Pass::default() }, reporting(seen, problem));
    }
    let plan = provider.translate(seen).and_then(|plan| {
        converge::check_anchors(seen, &plan)?;
        hold::check(provider, seen, &plan).map(|()| plan)
    });
    match plan {
        Ok(plan) => follow(provider, seen, plan, owner),
        Err(problem) => {
            let live = seen.children.iter().filter(|child| !child.object.meta.deleting);
            let children = live.filter_map(|child| converge::maintain(seen, child));
            let upkeep = provider.upkeep(seen);
            let secrets =
                hold::secure(provider, seen, &upkeep.secrets, &hold::needed(seen, &upkeep));
            let writes = owner.finish().into_iter().chain(secrets).chain(children).collect();
            (Pass { writes, wake_at: upkeep.wake_at, ..Pass::default() }, reporting(seen, problem))
        }
    }
}

fn follow<'a>(
    provider: &dyn Provider,
    seen: &'a Observed<'a>,
    mut plan: Plan,
    mut owner: Edit,
) -> (Pass, Option<Status<'a>>) {
    from_capz::keep(seen, &mut plan, &mut owner);
    let course = converge::converge(seen, &plan);
    let is_looking = seen.from_capz == Some(from_capz::LOOKING);
    if is_looking {
        let is_done = course.writes.is_empty() && from_capz::has_found_all(seen, &plan);
        owner.annotate(
            keys::FROM_CAPZ,
            Some(if is_done { from_capz::TAKEN } else { from_capz::LOOKING }),
        );
    }
    let ledger = (!course.ledger.is_empty()).then(|| json!(course.ledger).to_string());
    owner.annotate(keys::VERDICTS, ledger.as_deref());
    owner.annotate(keys::OWNED_KINDS, declared::kinds_to_record(seen, &plan).as_deref());
    if plan.lists_resources && plan.status.is_object() {
        plan.status["resources"] = declared::resources(&plan.entries, &course.states);
    }
    let uses: Vec<&str> = plan.uses.iter().map(|id| id.folded()).collect();
    owner.annotate(keys::USES, (!uses.is_empty()).then(|| json!(uses).to_string()).as_deref());
    if !plan.pins.is_empty() {
        owner.annotate(keys::PINNED, Some(&json!(plan.pins).to_string()));
    }
    let generation = seen.owner.meta.generation + i64::from(owner.spec_fields(&plan.spec));

    let mut status = Status::new(seen, plan.status.take(), generation);
    status.of_children = plan.entries.iter().map(|entry| entry.condition).collect();
    let mut problems = Vec::new();
    for (r#type, state) in &plan.conditions {
        let entries = plan.entries.iter().zip(&course.states);
        let of_entries = entries.filter(|(entry, _)| entry.condition == *r#type).map(|(_, it)| it);
        let all = std::iter::once(state).chain(of_entries);
        let problem = Problem::worst(all.filter_map(|state| state.clone().err()));
        status.set(r#type, &problem.clone().map_or(Ok(()), Err));
        problems.extend(problem);
    }
    for (r#type, state) in &plan.side_conditions {
        status.set(r#type, state);
    }
    if let Some(state) = converge::freeze::report(seen, &plan) {
        status.set(converge::freeze::CONDITION, &state);
    }
    problems.extend(course.pruning);
    // What ran under CAPZ still runs while capaso finds its way around.
    if is_looking
        && !seen.owner.meta.deleting
        && seen.owner.status::<serde_json::Value>()["ready"] == true
    {
        problems.retain(|problem| problem.severity > Severity::Info);
    }
    status.set(READY, &Problem::worst(problems).map_or(Ok(()), Err));

    let needed = hold::needed(seen, &plan);
    let mut writes: Vec<Write> = owner.finish().into_iter().collect();
    writes.extend(hold::secure(provider, seen, &plan.secrets, &needed));
    writes.extend(hold::release(provider, seen.view, &seen.owner.key, &needed));
    writes.extend(course.writes);
    writes.extend(declared::create_missing(seen.view, plan.objects));
    writes.extend(plan.edits);
    let strict = plan.entries.iter().filter(|entry| entry.strict);
    let strict = strict.map(|entry| entry.kind.key(seen.namespace(), &entry.name)).collect();
    let events = course.events.into_iter().chain(plan.events).collect();
    let Plan { wake_at, deliveries, .. } = plan;
    (Pass { writes, events, wake_at, strict, deliveries, ..Pass::default() }, Some(status))
}

/// What CAPZ made without ASO has no object at first, and a deletion would leave it behind.
fn look_before_deleting<'a>(
    provider: &dyn Provider,
    seen: &'a Observed<'a>,
) -> Option<(Pass, Option<Status<'a>>)> {
    let cluster = seen.cluster().ok()?;
    if seen.from_capz != Some(from_capz::LOOKING) || seen.inherited_policy() != Policy::Manage {
        return None;
    }
    match provider.translate(seen) {
        Ok(mut plan) => {
            from_capz::only_look(seen, &mut plan);
            Some(follow(provider, seen, plan, Edit::of(&seen.owner)))
        }
        Err(_) if !seen.children.is_empty() || cluster.meta.deleting => None,
        Err(why) => {
            let message = format!(
                "what CAPZ made for it cannot be found: {}. Mend that, or leave it in Azure by annotating this object with {}=skip",
                why.message,
                capaso_aso::annotation::POLICY
            );
            Some((Pass::default(), reporting(seen, Problem::failed("DeletionFailed", message))))
        }
    }
}

fn delete<'a>(provider: &dyn Provider, seen: &'a Observed<'a>) -> (Pass, Option<Status<'a>>) {
    let finalizer = provider.finalizer().filter(|it| seen.owner.has_finalizer(it));
    // With `--cascade=orphan` the children stay. The garbage collector is about to unlink them.
    let Some(finalizer) = finalizer.filter(|_| !seen.owner.has_finalizer("orphan")) else {
        return (Pass::default(), None);
    };
    if let Some(looking) = look_before_deleting(provider, seen) {
        return looking;
    }
    // It has not run since a pause, and a move would copy it without its deletion.
    if !seen.children.is_empty() && !seen.owner.meta.annotations.has(keys::BLOCK_MOVE) {
        let mut owner = Edit::of(&seen.owner);
        owner.annotate(keys::BLOCK_MOVE, Some("true"));
        return (Pass { writes: owner.finish().into_iter().collect(), ..Pass::default() }, None);
    }
    let teardown = provider.teardown(seen);
    let (children, events, state) = remove::teardown(seen, &teardown);
    if let Err(problem) = state {
        let needed = hold::needed(seen, &Plan::default());
        let mut secrets = teardown.secrets;
        secrets.retain(|secret| needed.contains(&seen.secret_key(&secret.name)));
        let mut writes = hold::secure(provider, seen, &secrets, &needed);
        writes.extend(children);
        let objects = teardown.objects.iter().filter(|object| !object.meta.deleting);
        writes.extend(objects.map(|object| edit::delete(object)));
        return (Pass { writes, events, ..Pass::default() }, reporting(seen, problem));
    }

    let mut writes = hold::release(provider, seen.view, &seen.owner.key, &[]);
    if writes.is_empty() {
        let mut owner = Edit::of(&seen.owner);
        owner.finalizer(finalizer, false);
        writes.extend(owner.finish());
    }
    (Pass { writes, ..Pass::default() }, None)
}
