//! Look before owning: whose a resource is.

use std::collections::BTreeMap;

use capaso_aso::status::Tagged;
use capaso_aso::{ArmId, Outcome, Policy, annotation, kind};
use serde::{Deserialize, Serialize};

use crate::{Child, Claim, Key, Kind, Object, Observed, Term, keys};

pub(crate) static ASO_KINDS: std::sync::LazyLock<Vec<Kind>> =
    std::sync::LazyLock::new(|| kind::ALL.into_iter().map(Kind::aso).collect());

/// The owners whose plans have `uses`.
static USERS: [Kind; 1] = [Kind::of("infrastructure.cluster.x-k8s.io", "AzureCluster")];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Ours to write and to delete.
    Owned,
    /// It was there before, so it is only read.
    Brought,
}

/// The verdicts recorded on an owner, by lower-case ARM ID.
pub(crate) type Ledger = BTreeMap<String, Verdict>;

impl Verdict {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Owned => "owned",
            Self::Brought => "brought",
        }
    }

    /// The verdict recorded on an object. CAPZ records its own only in the policy.
    pub fn on(object: &Object) -> Option<Self> {
        match object.annotation(keys::VERDICT) {
            Some("owned") => Some(Self::Owned),
            Some(_) => Some(Self::Brought),
            None if object.meta.annotations.has(keys::ARM_ID) => None,
            // clusterctl has erased the verdict, and the `skip` that would tell of CAPZ's.
            None if object.meta.annotations.has(keys::DELETE_FOR_MOVE) => Some(Self::Brought),
            None => {
                let policy = object.annotation(keys::PRE_PAUSE_POLICY);
                let policy = policy.or(object.annotation(annotation::POLICY)).unwrap_or_default();
                (Policy::parse(policy) != Policy::Skip).then_some(Self::Owned)
            }
        }
    }
}

/// Whether ASO may write or delete the resource on behalf of this object, now or after a pause.
pub(crate) fn may_write(object: &Object) -> bool {
    Verdict::on(object) == Some(Verdict::Owned)
}

impl Observed<'_> {
    /// The object, in another namespace, that owns a resource.
    pub fn owner_elsewhere(&self, kind: &Kind, id: &ArmId) -> Option<Key> {
        let mut owning = self.view.find(std::slice::from_ref(kind), Term::owning(id));
        owning.find(|it| *it.key.namespace != *self.namespace()).map(|it| (*it.key).clone())
    }

    /// The verdict that the child, or else the owner, has recorded.
    ///
    /// The owner's record is copied along with its manifest, so it yields to another namespace.
    pub(crate) fn recorded_verdict(&self, child: &Child) -> Option<Verdict> {
        Verdict::on(&child.object).or_else(|| {
            let recorded = *self.ledger().get(child.id.folded())?;
            Some(self.unless_owned_elsewhere(child, recorded))
        })
    }

    pub(crate) fn ledger(&self) -> Ledger {
        self.owner.meta.annotations.json(keys::VERDICTS)
    }

    /// The verdict that ASO's look supports, if it has ended. Only an adoption revises a recorded
    /// one.
    pub fn verdict(&self, child: &Child, claim: &Claim) -> Option<Verdict> {
        if child.is_owned() {
            return Some(Verdict::Owned);
        }
        if *claim == Claim::Unseen {
            return Some(Verdict::Owned);
        }
        if !child.has_looked() {
            return Verdict::on(&child.object);
        }
        let owned = match (self.recorded_verdict(child), claim) {
            (_, Claim::Adopted | Claim::Unseen) => true,
            (Some(recorded), _) => return Some(recorded),
            (None, _) if child.outcome == Outcome::NotFound => true,
            (None, Claim::Tag(tag)) => {
                let tags = child.object.status::<Tagged>().tags;
                tags.iter().any(|(key, value)| key.eq_ignore_ascii_case(tag) && value == "owned")
            }
            (None, Claim::Parent) => {
                let parent = child.id.parent().and_then(|id| self.resource_among(&ASO_KINDS, &id));
                match parent.filter(|parent| self.is_this_clusters(&parent.object)) {
                    Some(parent) => Verdict::on(&parent.object)? == Verdict::Owned,
                    None => false,
                }
            }
        };
        let verdict = if owned { Verdict::Owned } else { Verdict::Brought };
        Some(self.unless_owned_elsewhere(child, verdict))
    }

    /// A tag holds only a cluster's name, so a second `prod` must not take the first one's group.
    fn unless_owned_elsewhere(&self, child: &Child, verdict: Verdict) -> Verdict {
        let taken = || self.owner_elsewhere(&child.object.key.kind, &child.id).is_some();
        if verdict == Verdict::Owned && taken() { Verdict::Brought } else { verdict }
    }

    /// An object of another cluster, in any watched namespace, that uses the child's resource.
    pub(crate) fn sharer(&self, child: &Child) -> Option<Key> {
        if !child.is_shareable() {
            return None;
        }
        let users = [&ASO_KINDS[..], &USERS].map(|it| self.view.find(it, Term::using(&child.id)));
        let mut others = users.into_iter().flatten().filter(|user| user.key != self.owner.key);
        let sharer = others.find(|user| {
            *user.key.namespace != *self.namespace()
                || user.meta.labels.get(keys::CLUSTER_NAME) != Some(self.cluster_name())
        });
        sharer.map(|user| (*user.key).clone())
    }
}
