//! An ASO object, and what it says about its resource.

use std::sync::Arc;

use capaso_aso::kind::SHAREABLE;
use capaso_aso::{ArmId, Outcome, Report, annotation, unblock_credential};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Key, Kind, Object, Verdict, keys};

#[derive(Debug)]
pub struct Child {
    pub object: Arc<Object>,
    pub id: ArmId,
    pub outcome: Outcome,
    report: Report,
}

impl Child {
    pub(crate) fn new(object: Arc<Object>) -> Self {
        let id = object.annotation(keys::ARM_ID).or(object.annotation(annotation::RESOURCE_ID));
        let id = id.map_or_else(|| provisional_id(&object.key), ArmId::new);
        let report: Report = object.status();
        Self { outcome: report.outcome(object.meta.generation), id, report, object }
    }

    /// Whether ASO has found the resource in Azure.
    pub fn exists(&self) -> bool {
        self.report.exists()
    }

    /// What Azure said of the resource, up to a sync period ago.
    pub fn observed<T: DeserializeOwned + Default>(&self) -> Option<T> {
        self.exists().then(|| self.object.status())
    }

    /// Some top-level fields of that; null if the resource does not exist.
    pub fn observed_fields(&self, names: &[&str]) -> Value {
        if self.exists() { self.object.status_fields(names) } else { Value::Null }
    }

    /// The spec as it is stored.
    pub fn live_spec(&self) -> Value {
        self.object.spec().unwrap_or_default()
    }

    pub fn is_owned(&self) -> bool {
        Verdict::on(&self.object) == Some(Verdict::Owned)
    }

    /// Whether ASO has taken it up.
    pub fn is_claimed(&self) -> bool {
        self.object.has_finalizer(capaso_aso::FINALIZER)
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.outcome, Outcome::Failed { .. })
    }

    /// Whether the stored spec is the one that Azure has. `Ready` alone does not say so: it also
    /// holds under `skip`, and while an older spec's operation is running.
    pub fn has_reached_azure(&self) -> bool {
        self.outcome == Outcome::Succeeded
            && self.was_sent()
            && !self.object.meta.annotations.has(annotation::POLLER_ID)
    }

    pub(crate) fn was_sent(&self) -> bool {
        let sent = self.object.annotation(annotation::SENT_GENERATION);
        sent.and_then(|text| text.parse().ok()) == Some(self.object.meta.generation)
    }

    /// Whether ASO knows if the resource exists.
    pub(crate) fn has_looked(&self) -> bool {
        matches!(self.outcome, Outcome::Succeeded | Outcome::NotFound)
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.report.is_blank()
    }

    /// Whether it is ours, and yet ASO only reads it.
    pub fn is_frozen(&self) -> bool {
        self.object.meta.annotations.has(keys::FROZEN)
    }

    pub(crate) fn is_shareable(&self) -> bool {
        SHAREABLE.iter().any(|kind| Kind::aso(*kind) == self.object.key.kind)
    }

    /// The name of its credential Secret, unless it leaves the choice to ASO.
    pub fn credential(&self) -> Option<&str> {
        self.object
            .annotation(annotation::CREDENTIAL)
            .map(unblock_credential)
            .filter(|name| !name.is_empty())
    }

    /// Whether `other` is a resource that this one lives in or depends on.
    pub(crate) fn needs(&self, other: &ArmId) -> bool {
        self.id != *other && surroundings(&self.object, &self.id).contains(other)
    }

    /// How messages name it.
    pub fn label(&self) -> String {
        format!("{} {}", self.object.key.kind.name, self.object.key.name)
    }
}

/// What an object stands for until ASO has told: nothing that any other could name.
pub(crate) fn provisional_id(key: &Key) -> ArmId {
    ArmId::new(key.to_string())
}

/// The resource `id` that `object` stands for, its prerequisites, and all that those live in.
pub(crate) fn surroundings(object: &Object, id: &ArmId) -> Vec<ArmId> {
    let prerequisites: Vec<String> = object.meta.annotations.json(keys::PREREQUISITES);
    let mut all: Vec<ArmId> = id.lineage().collect();
    for needed in prerequisites.into_iter().flat_map(|id| ArmId::new(id).lineage()) {
        if !all.contains(&needed) {
            all.push(needed);
        }
    }
    all
}
