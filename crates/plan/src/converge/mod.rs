//! Bringing the children to what a plan wants.

mod create;
pub(crate) mod freeze;
mod progress;
mod spec;
mod update;

pub use create::manifest;
pub(crate) use create::{create, create_frozen};
pub(crate) use progress::failure;
pub(crate) use spec::{holds_spec, remember_edit};
pub(crate) use update::{maintain, retry};

use capaso_aso::ArmId;

use crate::ownership::{ASO_KINDS, Ledger};
use crate::{Child, Entry, Event, Intent, Observed, Plan, Problem, Write, from_capz, keys, remove};

/// What a pass does about one resource, and how that resource stands.
pub(crate) struct Step {
    pub write: Option<Write>,
    pub event: Option<Event>,
    pub state: Result<(), Problem>,
}

impl Step {
    pub fn none(state: Result<(), Problem>) -> Self {
        Self { write: None, event: None, state }
    }
}

/// What a pass does about all of an owner's resources.
#[derive(Default)]
pub(crate) struct Course {
    pub writes: Vec<Write>,
    pub events: Vec<Event>,
    /// How each entry stands, in the plan's order.
    pub states: Vec<Result<(), Problem>>,
    /// Why a child that the plan leaves out is still there.
    pub pruning: Option<Problem>,
    pub ledger: Ledger,
}

impl Course {
    fn take(&mut self, step: Step) -> Result<(), Problem> {
        self.writes.extend(step.write);
        self.events.extend(step.event);
        step.state
    }

    /// How a prerequisite stands, whether it is this plan's entry or another owner's.
    fn state_of(&self, seen: &Observed, plan: &Plan, id: &ArmId) -> Result<(), Problem> {
        let entries = plan.entries.iter().zip(&self.states);
        let state = match entries.into_iter().find(|(entry, _)| entry.id == *id) {
            Some((_, state)) => state.clone(),
            None => match seen.resource_among(&ASO_KINDS, id) {
                Some(other) => progress::of_foreign(&other),
                None => Err(Problem::waiting("Creating", format!("{id} has no ASO object yet"))),
            },
        };
        state.map_err(|cause| Problem::waiting("Creating", cause.message))
    }
}

/// Refuses a plan that leaves out an anchor of ours: pruning it would destroy the cluster.
pub(crate) fn check_anchors(seen: &Observed, plan: &Plan) -> Result<(), Problem> {
    let is_ours = |child: &Child| seen.recorded_verdict(child) == Some(crate::Verdict::Owned);
    for child in seen.children.iter().filter(|child| !is_planned(plan, child) && is_ours(child)) {
        if let Some(fields) = child.object.annotation(keys::ANCHOR) {
            let remedy = format!("{} cannot be moved or renamed; restore the old value", child.id);
            return Err(Problem::invalid(fields, remedy));
        }
        // What CAPZ made has no such mark.
        if !child.object.meta.annotations.has(keys::APPLIED)
            && !from_capz::is_left_over(plan, child)
        {
            let remedy = format!(
                "it no longer names {}; restore that, or delete {}",
                child.id,
                child.label()
            );
            return Err(Problem::invalid("spec", remedy));
        }
    }
    Ok(())
}

fn is_planned(plan: &Plan, child: &Child) -> bool {
    plan.entries.iter().any(|entry| entry.is_for(child))
}

pub(crate) fn converge(seen: &Observed, plan: &Plan) -> Course {
    let mut course = Course { ledger: seen.ledger(), ..Course::default() };
    for entry in &plan.entries {
        let step = advance(seen, plan, entry, &mut course);
        let state = course.take(step);
        course.states.push(state);
    }
    prune(seen, plan, &mut course);
    course.ledger.retain(|id, _| {
        plan.entries.iter().any(|entry| entry.id.folded() == id)
            || seen.children.iter().any(|child| child.id.folded() == id)
    });
    course
}

fn advance(seen: &Observed, plan: &Plan, entry: &Entry, course: &mut Course) -> Step {
    let ready = |id: &ArmId| course.state_of(seen, plan, id);
    match seen.object_for(entry) {
        Some(child)
            if child.object.is_unlinked_from(&seen.owner.key) && !child.object.meta.deleting =>
        {
            update::relink(seen, entry, &child)
        }
        Some(child)
            if entry.declared
                && child.object.controller().is_none()
                && !child.object.meta.deleting =>
        {
            match &entry.intent {
                Intent::Want => update::take_over(seen, entry, &child),
                Intent::Hold(why) => Step::none(Err(why.clone())),
                _ => Step::none(progress::of_foreign(&child)),
            }
        }
        Some(child) if !child.object.is_controlled_by(&seen.owner.key) => {
            Step::none(progress::of_foreign(&child))
        }
        // Somebody deleted it. It is made again once it has gone.
        Some(child) if child.object.meta.deleting => {
            remove::remove(seen, &child, remove::Turn::Now, &plan.retries)
        }
        Some(child) => {
            let prerequisites = entry.prerequisites.iter().try_for_each(ready);
            update::update(seen, entry, &child, prerequisites, &plan.retries, &mut course.ledger)
        }
        None => {
            // ASO can look as soon as the parent is there. The rest matter only for the PUT.
            let parent = entry.id.parent().filter(|parent| entry.prerequisites.contains(parent));
            let taken = |name: &str| {
                course.writes.iter().any(|it| it.key.kind == entry.kind && *it.key.name == *name)
            };
            let created = match &entry.intent {
                Intent::Hold(why) => Err(why.clone()),
                _ => create(
                    seen,
                    entry,
                    &plan.retries,
                    parent.as_ref().map_or(Ok(()), ready),
                    &taken,
                ),
            };
            match created {
                Ok(write) => {
                    let state =
                        Err(progress::looking(&format!("{} {}", entry.kind.name, write.key.name)));
                    Step { write: Some(write), event: None, state }
                }
                Err(problem) => Step::none(Err(problem)),
            }
        }
    }
}

/// Removes the children that the plan leaves out, once Azure has all that it still wants.
fn prune(seen: &Observed, plan: &Plan, course: &mut Course) {
    let settled =
        plan.prune_at_once || (course.writes.is_empty() && course.states.iter().all(Result::is_ok));
    for child in seen.children.iter().filter(|child| !is_planned(plan, child)) {
        // A frozen resource goes on using what has left its spec.
        let is_stuck_with =
            |it: &Child| it.is_frozen() && is_planned(plan, it) && it.needs(&child.id);
        let stays = from_capz::is_left_over(plan, child)
            || seen.children.iter().any(|it| is_stuck_with(it));
        if stays && !child.object.meta.deleting {
            course.writes.extend(maintain(seen, child));
            continue;
        }
        let harmless = seen.recorded_verdict(child) != Some(crate::Verdict::Owned);
        let in_the_way = plan.in_the_way.iter().any(|id| child.id == *id || child.needs(id));
        let step = if child.object.meta.deleting || settled || harmless || in_the_way {
            // What is still wanted has already stopped using it.
            let dependent =
                seen.children.iter().find(|it| !is_planned(plan, it) && it.needs(&child.id));
            // A declared object may only have been renamed.
            let renamed = plan.entries.iter().any(|entry| entry.id == child.id);
            let turn = match dependent {
                _ if renamed => remove::Turn::LetGo,
                Some(dependent) => remove::Turn::After(dependent),
                None => remove::Turn::Now,
            };
            remove::remove(seen, child, turn, &plan.retries)
        } else {
            let message = format!("{} is removed once the rest has reached Azure", child.label());
            let state = Err(Problem::waiting("Deleting", message));
            Step { write: maintain(seen, child), event: None, state }
        };
        let problem = course.take(step).err();
        course.pruning = Problem::worst(course.pruning.take().into_iter().chain(problem));
    }
}
