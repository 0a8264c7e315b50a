//! Each Azure resource, before and after.

use std::collections::BTreeMap;

use capaso_aso::ArmId;
use capaso_plan::{Key, Object, Verdict, View};
use serde_json::Value;

use super::{Action, Impact, Resource, cluster_name, impact};
use crate::admission;
use crate::diff::{self, Field};
use crate::management::Snapshot;
use crate::manifest::{ONLY_FOR_ASO, cluster_of, id_of, is_aso};
use crate::mask::masked;
use crate::rehearsal::{Rehearsal, UNKNOWN, as_observed};
use crate::tree::Ownership;

/// The ASO objects that stand for one resource.
struct Pair<'a> {
    id: Option<ArmId>,
    before: Option<&'a Key>,
    after: Option<&'a Key>,
}

pub(super) fn of(rehearsal: &Rehearsal) -> Vec<Resource> {
    let (before, after) = (&rehearsal.before, rehearsal.after());
    let known_id = |key: &Key| [after, before].iter().find_map(|it| id_of(it.stored(key)?));
    let takes_part = |key: &Key, object: &Value| {
        rehearsal.given.contains(key)
            || cluster_of(object).is_some_and(|it| rehearsal.clusters.contains(&it))
    };
    let mut pairs: BTreeMap<String, Pair> = BTreeMap::new();
    for (is_before, snapshot) in [(true, before), (false, after)] {
        for (key, _) in snapshot.iter().filter(|(key, it)| is_aso(key) && takes_part(key, it)) {
            let id = known_id(key);
            let place = id.as_ref().map_or_else(|| key.to_string(), |id| id.folded().to_owned());
            let pair = pairs.entry(place).or_insert(Pair { id, before: None, after: None });
            let slot = if is_before { &mut pair.before } else { &mut pair.after };
            // Of two clusters that share a resource, the one that owns it says what becomes of it.
            if slot.is_none() || snapshot.get(key).is_some_and(|it| is_owned(&it)) {
                *slot = Some(key);
            }
        }
    }
    // A deletion also takes what others keep in that resource.
    for (key, object) in before.iter().filter(|(key, _)| is_aso(key)) {
        if let Some(id) = id_of(object).filter(|id| rehearsal.aso.azure.deleted_with(id).is_some())
        {
            pairs.entry(id.folded().to_owned()).or_insert(Pair {
                id: Some(id),
                before: Some(key),
                after: None,
            });
        }
    }
    let mut resources: Vec<Resource> =
        pairs.values().filter_map(|pair| resource(rehearsal, pair)).collect();
    resources.sort_by(|a, b| a.cluster.cmp(&b.cluster));
    resources
}

fn is_owned(object: &Object) -> bool {
    Verdict::on(object) == Some(Verdict::Owned)
}

fn resource(rehearsal: &Rehearsal, pair: &Pair) -> Option<Resource> {
    let (before, after, azure) = (&rehearsal.before, rehearsal.after(), &rehearsal.aso.azure);
    let (snapshot, key) =
        pair.after.map(|it| (after, it)).or(pair.before.map(|it| (before, it)))?;
    let ownership = Ownership::of(&*snapshot.get(key)?);
    let sent = rehearsal.aso.sent.get(key).map_or(&[][..], Vec::as_slice);
    let id = pair.id.as_ref();
    let (at_first, deleted_with) =
        (id.and_then(|id| azure.at_first(id)), id.and_then(|id| azure.deleted_with(id)));
    let exists = id.is_some_and(|id| azure.get(id).is_some());
    let created = || diff::fields(&Value::Null, &of_azures(sent.first().unwrap_or(&Value::Null)));

    let mut remark = None;
    let (action, mut fields) = match (at_first, &deleted_with) {
        (Some(_), Some(_)) if exists => (Action::Replace, created()),
        (_, Some(container)) if !exists => {
            if Some(container) != id {
                let whose = if ownership == Ownership::Brought { "brought, but it " } else { "" };
                let collection = container.as_str().rsplit('/').nth(1).unwrap_or_default();
                remark = Some(format!("{whose}goes with {collection}/{}", container.name()));
            }
            (Action::Delete, Vec::new())
        }
        (None, _) if pair.after.is_none() => return None,
        (Some(_), _) if pair.after.is_none() => {
            remark = Some(why_left(rehearsal, key, ownership));
            (Action::Leave, Vec::new())
        }
        (None, _) if !sent.is_empty() => (
            if pair.before.is_some() { Action::Create } else { Action::CreateUnlessItExists },
            created(),
        ),
        _ if sent.is_empty() && pair.before.is_none() => {
            remark = at_first.is_none().then(|| "it is looked for, and not created".to_owned());
            (Action::Read, Vec::new())
        }
        (Some(status), _)
            if !sent.is_empty()
                && !pair.before.and_then(|it| before.get(it)).is_some_and(|it| is_owned(&it)) =>
        {
            remark = Some("it exists, and is written from now on".to_owned());
            (Action::Update, adopted(status, sent))
        }
        _ => {
            let fields = pair
                .before
                .filter(|_| !sent.is_empty())
                .map(|old| updated(&before.written_spec(old), sent));
            match fields.filter(|it| !it.is_empty()) {
                Some(fields) => (Action::Update, fields),
                None if at_first.is_none() => {
                    remark = Some("it is not in Azure yet".to_owned());
                    (Action::Unchanged, Vec::new())
                }
                None => {
                    remark = (ownership != Ownership::Ours).then(|| ownership.to_string());
                    (Action::Unchanged, Vec::new())
                }
            }
        }
    };
    fields.iter_mut().for_each(|field| plain_unknowns(&mut field.after));
    // A value that could not be read is no change.
    fields.retain(|field| field.before.is_null() || field.after != UNKNOWN);

    let mut impacts = impact::of(&key.kind.name, action, &fields);
    impacts.extend(refused_by_aso(snapshot, key, sent));
    let mut spec = pair.after.map(|key| masked(&after.stored_spec(key))).unwrap_or_default();
    plain_unknowns(&mut spec);
    // A role assignment is named after its principal.
    let is_known = |id: &&ArmId| !id.as_str().contains(UNKNOWN) && spec["principalId"] != UNKNOWN;
    Some(Resource {
        cluster: cluster_name(cluster_of(snapshot.stored(key)?)),
        action,
        kind: key.kind.name.to_string(),
        namespace: key.namespace.to_string(),
        name: key.name.to_string(),
        id: id.filter(is_known).map(ArmId::to_string),
        fields,
        impacts,
        remark,
        spec,
    })
}

/// A spec without the fields that are only for ASO.
fn of_azures(spec: &Value) -> Value {
    let mut spec = spec.clone();
    if let Value::Object(fields) = &mut spec {
        fields.retain(|name, _| !ONLY_FOR_ASO.contains(&name.as_str()));
    }
    spec
}

/// What the last spec changes, and what only an earlier one carries, such as a version that leaves
/// the spec once it is reached.
fn updated(before: &Value, sent: &[Value]) -> Vec<Field> {
    let (before, mut fields) = (of_azures(before), BTreeMap::<String, Field>::new());
    for (age, spec) in sent.iter().rev().enumerate() {
        for field in diff::fields(&before, &of_azures(spec)) {
            let is_open = fields.get(&field.path).is_none_or(|later| later.after.is_null());
            if age == 0 || (is_open && !field.after.is_null()) {
                fields.insert(field.path.clone(), field);
            }
        }
    }
    fields.into_values().collect()
}

/// What the first spec says that differs from what Azure has reported.
fn adopted(status: &Value, sent: &[Value]) -> Vec<Field> {
    let fold = |value: &Value| value.to_string().to_lowercase().replace(' ', "");
    let mut fields = diff::fields(status, &as_observed(sent.last().unwrap_or(&Value::Null)));
    fields.retain(|Field { before, after, .. }| {
        let is_default = before.is_null() && *after == false;
        !after.is_null() && !is_default && fold(before) != fold(after)
    });
    fields
}

fn why_left(rehearsal: &Rehearsal, key: &Key, ownership: Ownership) -> String {
    let mut events = rehearsal.events.iter().map(|(_, event)| event);
    let kept = events.find(|it| it.cause == *key && it.reason == "ResourceKept");
    match (kept.and_then(|it| it.message.split_once("stays in Azure: ")), ownership) {
        (Some((_, why)), _) => why.to_owned(),
        (None, Ownership::Brought) => "it was brought".to_owned(),
        (None, _) => "only its ASO object goes".to_owned(),
    }
}

fn refused_by_aso(snapshot: &Snapshot, key: &Key, sent: &[Value]) -> Vec<Impact> {
    let (Some(object), Some(spec)) = (snapshot.stored(key), sent.last()) else { return Vec::new() };
    let object = serde_json::json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "spec": spec});
    let unknown = diff::fields(&Value::Null, spec)
        .into_iter()
        .filter(|it| it.after.to_string().contains(UNKNOWN));
    let last_name = |path: &str| path.rsplit('.').next().unwrap_or_default().to_owned();
    let unknown: Vec<String> = unknown.map(|it| last_name(&it.path)).collect();
    // A field that the shipped schemas lack may be one that a newer ASO has.
    let findings = admission::check_aso(&object).into_iter().filter(|it| {
        !it.message.starts_with("is not a known field") && !unknown.contains(&last_name(&it.path))
    });
    findings.map(|finding| Impact::Refused(format!("ASO does not take {finding}"))).collect()
}

/// Cuts each text that has an unknown part down to that.
fn plain_unknowns(value: &mut Value) {
    match value {
        Value::String(text) if text.contains(UNKNOWN) => UNKNOWN.clone_into(text),
        Value::Array(items) => items.iter_mut().for_each(plain_unknowns),
        Value::Object(fields) => fields.values_mut().for_each(plain_unknowns),
        _ => {}
    }
}
