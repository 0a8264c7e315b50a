//! The entries of a cluster while they are being gathered, and which of them are needed at all.
//!
//! A resource that was brought is never changed, so what would be attached to it is not made: no
//! security group for a brought subnet, no public IP for a brought NAT gateway. Until ASO has looked
//! for a resource, its attachments wait.

use capaso_aso::kind::{self, AsoKind};
use capaso_aso::{ArmId, Outcome};
use capaso_plan::{Child, Claim, Entry, Kind, Observed, Problem, Verdict};

use super::Site;
use crate::existing;
use crate::network::Place;

/// What Azure refuses to change on a public IP or a NAT gateway.
const CREATE_ONLY: [&str; 2] = ["zones", "ipTags"];

/// Whose a resource is. What several resources use goes by the greatest of their standings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Brought,
    /// ASO has not looked yet.
    Unknown,
    Ours,
    /// It does not exist, so it will be ours.
    Absent,
}

pub(super) struct Draft<'a> {
    pub seen: &'a Observed<'a>,
    pub site: &'a Site,
    pub place: Place<'a>,
    pub entries: Vec<Entry>,
    /// The fields that are not applied, because they describe what was brought.
    pub unapplied: Vec<String>,
    /// What the spec asks in vain of resources that cannot change.
    pub kept: Vec<String>,
    /// What stands in the way, by the condition that says so.
    pub problems: Vec<(&'static str, Problem)>,
}

impl<'a> Draft<'a> {
    pub fn new(seen: &'a Observed<'a>, site: &'a Site) -> Self {
        let (entries, unapplied, kept, problems) = Default::default();
        Self { seen, site, place: site.place(seen), entries, unapplied, kept, problems }
    }

    pub fn standing(&self, kind: AsoKind, id: &ArmId) -> Standing {
        let is_subnet = kind == kind::SUBNET;
        let owner = &self.seen.owner.key;
        if let Some(child) = self.seen.resource(&Kind::aso(kind), id) {
            if !child.object.is_controlled_by(owner) && !child.object.is_unlinked_from(owner) {
                return Standing::Brought;
            }
            let claim = if is_subnet { Claim::Parent } else { self.place.claim() };
            match self.seen.verdict(&child, &claim) {
                Some(Verdict::Brought) => return Standing::Brought,
                Some(_) if child.outcome == Outcome::NotFound && !child.is_owned() => {
                    return Standing::Absent;
                }
                Some(Verdict::Owned) => return Standing::Ours,
                None => {}
            }
        }
        let above = if is_subnet { kind::VIRTUAL_NETWORK } else { kind::RESOURCE_GROUP };
        match id.parent().map(|parent| self.standing(above, &parent)) {
            Some(Standing::Absent) => Standing::Absent,
            Some(Standing::Ours) if is_subnet => Standing::Ours,
            _ => Standing::Unknown,
        }
    }

    /// The standing that the attachments of an attachment go by.
    pub fn standing_for(&self, kind: AsoKind, id: &ArmId, users: Standing) -> Standing {
        match users {
            Standing::Brought if !self.owns(id) => Standing::Brought,
            Standing::Unknown => Standing::Unknown,
            _ => self.standing(kind, id),
        }
    }

    pub fn owns(&self, id: &ArmId) -> bool {
        self.seen.children.iter().any(|child| child.id == *id && child.is_owned())
    }

    /// The resources of ours that have no entry so far.
    pub fn removed(&self) -> Vec<&'a Child> {
        let is_planned = |child: &Child| self.entries.iter().any(|entry| entry.is_for(child));
        let children = self.seen.children.iter().map(|child| &**child);
        children.filter(|child| child.is_owned() && !is_planned(child)).collect()
    }

    pub fn add(&mut self, mut entry: Entry) {
        if let Some(child) = self.seen.object_for(&entry) {
            existing::inherit(&mut entry, &child);
            if let Some(azures) = child.observed() {
                let kept = existing::keep_create_only(&mut entry.spec, &azures, &CREATE_ONLY);
                let kept = kept.err().filter(|_| child.is_owned());
                self.kept.extend(kept.map(|it| format!("{}: {}", child.label(), it.message)));
                existing::follow(&mut entry.spec, &azures, &CREATE_ONLY);
            }
        }
        self.entries.push(entry);
    }

    /// Adds what only serves resources of the standing `users`. One that is ours already stays,
    /// since somebody may have attached it by hand.
    pub fn attach(&mut self, mut entry: Entry, users: Standing) {
        match users {
            _ if self.owns(&entry.id) => {}
            Standing::Brought => return,
            Standing::Unknown => entry.hold(looking()),
            Standing::Ours | Standing::Absent => {}
        }
        self.add(entry);
    }
}

pub(super) fn looking() -> Problem {
    Problem::waiting("Creating", "waiting until ASO has looked for what exists already")
}
