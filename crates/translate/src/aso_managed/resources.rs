//! From `spec.resources` to entries.

use std::collections::BTreeMap;
use std::sync::Arc;

use capaso_aso::kind::{AsoKind, EXTENSION, FLEET_MEMBER, MANAGED_CLUSTER, is_aso_group};
use capaso_aso::{Outcome, annotation};
use capaso_plan::{Child, Entry, Kind, Object, Observed, Plan, Problem, keys};
use serde::Deserialize;
use serde_json::Value;

use crate::names::is_object_name;
use crate::{aks, fields, kinds};

pub(super) const CONDITION: &str = "ResourcesReady";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    resources: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Inline {
    api_version: String,
    kind: String,
    metadata: Metadata,
    #[serde(default)]
    spec: Value,
}

#[derive(Deserialize)]
struct Metadata {
    name: String,
    namespace: Option<String>,
    labels: Option<BTreeMap<String, String>>,
    annotations: Option<BTreeMap<String, String>>,
}

/// The entries that an owner declares, in its order.
pub(super) fn declared(seen: &Observed, owner: &Object) -> Result<Vec<Entry>, Problem> {
    let mut entries: Vec<Entry> = Vec::new();
    for (index, resource) in owner.spec::<Spec>()?.resources.iter().enumerate() {
        let field = format!("spec.resources[{index}]");
        let entry = entry(seen, &field, resource)?;
        if entries.iter().any(|it| (&it.kind, &it.name) == (&entry.kind, &entry.name)) {
            let remedy =
                format!("{} {} is in the list twice; remove one", entry.kind.name, entry.name);
            return Err(Problem::invalid(field, remedy));
        }
        entries.push(entry);
    }
    Ok(entries)
}

fn entry(seen: &Observed, field: &str, resource: &Value) -> Result<Entry, Problem> {
    let invalid = |part: &str, remedy: &str| Problem::invalid(format!("{field}{part}"), remedy);
    let Inline { api_version, kind, metadata, spec } = Inline::deserialize(resource).map_err(|_| {
        invalid("", "needs an apiVersion, a kind and a metadata.name; labels and annotations must be strings")
    })?;
    let (group, version) = api_version.split_once('/').unwrap_or_default();
    let is_word =
        |text: &str| !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric());
    if !is_aso_group(group) || !is_word(version) || !is_word(&kind) {
        let remedy =
            format!("{kind} of {api_version} is not one of ASO's kinds; apply it by itself");
        return Err(invalid(".apiVersion", &remedy));
    }
    if fields::text(&metadata.namespace).is_some_and(|it| it != seen.namespace()) {
        return Err(invalid(".metadata.namespace", "must be this object's own; remove it"));
    }
    if !is_object_name(&metadata.name) {
        let remedy =
            "must be lower-case letters, digits, - and .; put any other name in spec.azureName";
        return Err(invalid(".metadata.name", remedy));
    }

    let spec = if spec.is_null() { Value::Object(serde_json::Map::new()) } else { spec };
    let mut annotations = metadata.annotations.unwrap_or_default();
    annotations.retain(|key, _| !key.starts_with(keys::PREFIX));
    Ok(Entry {
        credential: annotations.remove(annotation::CREDENTIAL).unwrap_or_default(),
        condition: CONDITION,
        labels: metadata.labels.unwrap_or_default(),
        annotations,
        ..Entry::declared(seen, Kind::parse(&api_version, &kind), version, &metadata.name, spec)
    })
}

/// The place in the list of the first entry of a kind, which is the one that Cluster API describes.
pub(super) fn first(entries: &[Entry], kind: AsoKind) -> Result<usize, Problem> {
    entries
        .iter()
        .position(|entry| entry.kind == Kind::aso(kind))
        .ok_or_else(|| Problem::invalid("spec.resources", format!("has no {}; add one", kind.name)))
}

/// Gives the entry at `index` a value that Cluster API's field `source` implies.
pub(super) fn imply(
    (index, entry): (usize, &mut Entry),
    path: &str,
    source: &str,
    value: Value,
) -> Result<(), Problem> {
    let written = fields::get(&entry.spec, path);
    if !written.is_null() && !value.is_null() && *written != value {
        let remedy =
            format!("is {written}, but {source} gives {value}; remove one, or make them equal");
        return Err(Problem::invalid(format!("spec.resources[{index}].spec.{path}"), remedy));
    }
    fields::fill(&mut entry.spec, path, value);
    Ok(())
}

/// The managed cluster that a control plane declares, if its object exists.
pub(super) fn managed_cluster(seen: &Observed, control_plane: &Object) -> Option<Arc<Child>> {
    let resources = control_plane.spec::<Spec>().ok()?.resources;
    let declared = resources.iter().find(|it| it["kind"] == MANAGED_CLUSTER.name)?;
    seen.named(&Kind::aso(MANAGED_CLUSTER), declared["metadata"]["name"].as_str()?)
}

pub(super) static ATTACHED_KINDS: [Kind; 2] = [Kind::aso(FLEET_MEMBER), Kind::aso(EXTENSION)];

/// Makes a plan of the entries. Fleet members and extensions come after the cluster, and go before
/// it, whichever of the three kinds declares them.
pub(super) fn fill_plan(seen: &Observed, plan: &mut Plan, mut entries: Vec<Entry>) {
    let control_plane = aks::control_plane(seen, &kinds::ASO_CONTROL_PLANE).ok();
    let cluster = control_plane.as_ref().and_then(|it| managed_cluster(seen, it));
    let going = seen.cluster().is_ok_and(|it| it.meta.deleting)
        || control_plane.is_some_and(|it| it.meta.deleting);
    if going && seen.owner.key.kind != kinds::ASO_CONTROL_PLANE {
        let before = entries.len();
        entries.retain(|entry| !ATTACHED_KINDS.contains(&entry.kind));
        plan.prune_at_once = entries.len() < before;
    }
    for entry in entries.iter_mut().filter(|entry| ATTACHED_KINDS.contains(&entry.kind)) {
        let ready = cluster.as_ref().is_some_and(|it| it.outcome == Outcome::Succeeded);
        match cluster.as_ref().filter(|_| ready || seen.object_for(entry).is_some()) {
            Some(cluster) => entry.prerequisites.push(cluster.id.clone()),
            None => {
                entry.hold(Problem::waiting("Creating", "waiting for the AKS cluster to be Ready"))
            }
        }
    }
    // Pruning a group takes all that is in it.
    let surroundings: Vec<_> = cluster.iter().flat_map(|it| it.id.lineage()).collect();
    for entry in entries.iter_mut().filter(|entry| surroundings.contains(&entry.id)) {
        entry.anchor = Some("spec.resources");
    }
    plan.entries = entries;
    plan.lists_resources = true;
}
