//! How a resource stands, in words for its owner's condition.

use capaso_aso::{Outcome, Policy};

use crate::{Child, Entry, Observed, Problem, Severity, Verdict, keys};

/// CAPZ's reason for any error from ASO.
const FAILED: &str = "Failed";

pub(super) struct Standing {
    pub verdict: Option<Verdict>,
    pub policy: Policy,
    pub frozen: bool,
    /// The child already held the wanted spec and verdict before this pass.
    pub applied: bool,
    pub prerequisites: Result<(), Problem>,
}

pub(super) fn looking(label: &str) -> Problem {
    Problem::waiting("Creating", format!("{label}: ASO is looking for it in Azure"))
}

/// The error that ASO reports for a child, with what to do about it.
pub(crate) fn failure(child: &Child, reason: &'static str, remedy: &str) -> Option<Problem> {
    let Outcome::Failed { code, message } = &child.outcome else { return None };
    let words = message.trim().trim_end_matches('.');
    Some(Problem::failed(reason, format!("{}: {code}: {words}. {remedy}", child.label())))
}

/// The child's error, now or before the attempt that is running: ASO erases the error of an AKS
/// resource whenever it tries again.
fn last_failure(seen: &Observed, entry: &Entry, child: &Child) -> Option<Problem> {
    let remedy = if Verdict::on(&child.object).is_some() {
        format!(
            "Mend the cause, then set the annotation {} to a new value to try again at once",
            keys::RETRY
        )
    } else {
        "It could not be read, so check the identity and its roles. Nothing was created for it, \
         and deleting the cluster needs no credential for it"
            .to_owned()
    };
    failure(child, FAILED, &remedy).or_else(|| {
        let before = seen.conditions.get(entry.condition)?;
        let same =
            before.reason == FAILED && before.message.starts_with(&format!("{}: ", child.label()));
        (same && child.outcome == Outcome::Pending)
            .then(|| Problem::failed(FAILED, &before.message))
    })
}

/// A held child's error matters more than a routine wait.
pub(super) fn held(seen: &Observed, entry: &Entry, child: &Child, why: &Problem) -> Problem {
    last_failure(seen, entry, child)
        .filter(|_| why.severity == Severity::Info)
        .unwrap_or_else(|| why.clone())
}

/// An object that the owner does not control is only read, and must be ready.
pub(super) fn of_foreign(child: &Child) -> Result<(), Problem> {
    let wait =
        |state: &str| Err(Problem::waiting("Creating", format!("{}: {state}", child.label())));
    match &child.outcome {
        _ if child.object.meta.deleting => wait("it is being deleted"),
        Outcome::Succeeded => Ok(()),
        Outcome::Pending => wait("ASO is working on it"),
        Outcome::NotFound => wait("it does not exist in Azure yet"),
        Outcome::Failed { .. } => {
            failure(child, FAILED, "Mend it on that object").map_or(Ok(()), Err)
        }
    }
}

pub(super) fn of_ours(
    seen: &Observed,
    entry: &Entry,
    child: &Child,
    standing: Standing,
) -> Result<(), Problem> {
    let label = child.label();
    let was_true = seen.conditions.get(entry.condition).is_some_and(|before| before.is_true());
    let written = standing.verdict == Some(Verdict::Owned) && standing.policy != Policy::Skip;
    if written && !standing.applied {
        return Err(sending(child));
    }
    if let Some(failure) = last_failure(seen, entry, child) {
        return Err(failure);
    }
    if written {
        // ASO's hourly PUT of the same spec is no news.
        let resync = was_true && child.was_sent() && child.exists();
        return if child.has_reached_azure() || resync { Ok(()) } else { Err(sending(child)) };
    }
    match (&child.outcome, standing.verdict) {
        (Outcome::Succeeded, Some(Verdict::Owned)) if !standing.frozen && !child.was_sent() => {
            let message =
                format!("{label}: its reconcile policy is skip, so the spec is not sent to Azure");
            Err(Problem::missing("Skipped", message))
        }
        (Outcome::Succeeded, Some(_)) => Ok(()),
        (Outcome::Succeeded, None) => standing.prerequisites,
        (Outcome::NotFound, None) => standing.prerequisites.and_then(|()| {
            let message = if entry.intent == crate::Intent::Observe {
                format!("{label}: it does not exist in Azure yet")
            } else {
                format!("{label}: it is not created while the reconcile policy is skip")
            };
            Err(Problem::waiting("Creating", message))
        }),
        (Outcome::NotFound, Some(_)) => Err(Problem::failed(
            "NotFound",
            format!("{label}: {} does not exist, and is not capaso's to create", child.id),
        )),
        _ if (was_true || standing.frozen) && child.exists() => Ok(()),
        _ => Err(looking(&label)),
    }
}

fn sending(child: &Child) -> Problem {
    let (reason, verb) =
        if child.exists() { ("Updating", "updating") } else { ("Creating", "creating") };
    Problem::waiting(reason, format!("{}: Azure is {verb} it", child.label()))
}
