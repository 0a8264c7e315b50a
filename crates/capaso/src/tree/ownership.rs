//! What capaso may do to a resource, in one word.

use std::fmt;

use capaso_aso::{Policy, annotation};
use capaso_plan::{Object, Verdict, keys};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ownership {
    /// Written, and deleted with its owner.
    Ours,
    /// Written, and left in Azure at the end.
    Kept,
    /// Ours to delete, and no longer written.
    Frozen,
    /// Ours, but a user's policy has ASO only read it.
    Skipped,
    Paused,
    /// It was there before, and is only read.
    Brought,
    /// Its ASO object is another owner's or the user's.
    Shared,
    /// ASO's look has not decided yet.
    Undecided,
    /// It has no ASO object yet.
    Planned,
}

impl Ownership {
    pub fn of(object: &Object) -> Self {
        let marked = |name| object.meta.annotations.has(name);
        let policy = object.annotation(annotation::POLICY).map(Policy::parse).unwrap_or_default();
        match (Verdict::on(object), policy) {
            (Some(Verdict::Brought), _) => Self::Brought,
            _ if marked(keys::PRE_PAUSE_POLICY) => Self::Paused,
            // CAPZ, like a user, records that only in the policy.
            (None, _) if !marked(keys::ARM_ID) => Self::Brought,
            (None, _) => Self::Undecided,
            _ if marked(keys::FROZEN) => Self::Frozen,
            (_, Policy::Skip) => Self::Skipped,
            (_, Policy::Detach) => Self::Kept,
            (_, Policy::Manage) => Self::Ours,
        }
    }
}

impl fmt::Display for Ownership {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}
