//! Resources that others edit once they exist. ASO's hourly PUT would undo those edits, or bring
//! back a VM that has gone, so each stays at `skip` from the moment that Azure has it.

use super::spec::Spec;
use crate::edit::Edit;
use crate::{Child, Intent, Observed, Plan, Problem, keys};

/// Not part of `Ready`: the resource works as it did before.
pub(crate) const CONDITION: &str = "FrozenResourcesMatch";

/// Whether a child is frozen, or is due to be. It takes no translation to tell.
pub(crate) fn is_due(child: &Child) -> bool {
    let once = child.object.meta.annotations.has(keys::ONCE);
    child.is_frozen() || (once && child.is_owned() && child.has_reached_azure())
}

/// Marks the child, and removes what only its creation needed.
pub(crate) fn freeze(child: &Child, edit: &mut Edit) {
    edit.annotate(keys::FROZEN, Some("true"));
    let paths: Vec<String> = child.object.meta.annotations.json(keys::ONCE);
    paths.iter().for_each(|path| edit.remove_from_spec(path));
}

/// The condition that names the changes which frozen resources do not get, if the plan has any
/// such resource.
pub(crate) fn report(seen: &Observed, plan: &Plan) -> Option<Result<(), Problem>> {
    let mut entries = plan.entries.iter().filter(|entry| entry.intent == Intent::Once).peekable();
    entries.peek()?;
    let changed = entries.filter_map(|entry| {
        let child = seen.children.iter().find(|child| entry.is_for(child))?;
        let same = Spec::new(seen, entry, Some(child), true).was_written_to(child);
        (child.is_frozen() && !same).then(|| child.label())
    });
    let changed: Vec<String> = changed.collect();
    let message = format!(
        "{}: frozen since its creation, because others edit it, so a later change is not sent. \
         Make the change in Azure, or replace the resource",
        changed.join(", ")
    );
    Some(if changed.is_empty() { Ok(()) } else { Err(Problem::missing("Frozen", message)) })
}
