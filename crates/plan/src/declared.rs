//! Children that a user writes out in the owner's spec. They can be of any ASO kind.

use capaso_aso::kind::{ALL, is_aso_group};
use serde_json::{Value, json};

use crate::child::provisional_id;
use crate::{Action, Claim, Entry, Kind, Object, Observed, Plan, Problem, View, Write, keys};

impl Entry {
    /// An entry for the object of this name, with the spec exactly as given.
    pub fn declared(seen: &Observed, kind: Kind, version: &str, name: &str, spec: Value) -> Self {
        let id = match seen.named(&kind, name) {
            Some(child) => child.id.clone(),
            None => provisional_id(&kind.key(seen.namespace(), name)),
        };
        Self {
            kind,
            version: version.to_owned(),
            spec,
            claim: Claim::Unseen,
            declared: true,
            strict: true,
            ..Self::new(ALL[0], name.to_owned(), id, Value::Null)
        }
    }
}

fn recorded(owner: &Object) -> impl Iterator<Item = (Kind, &str)> {
    owner.annotation(keys::OWNED_KINDS).unwrap_or_default().split(';').filter_map(|item| {
        let (name, rest) = item.split_once('.')?;
        let (_version, group) = rest.split_once('.').filter(|(_, group)| is_aso_group(group))?;
        Some((Kind::parse(&format!("{group}/"), name), item))
    })
}

/// The kinds that the owner may have declared children of. The version that was recorded with each
/// is not used, since ASO may no longer serve it.
pub(crate) fn recorded_kinds(owner: &Object) -> Vec<Kind> {
    recorded(owner).map(|(kind, _)| kind).collect()
}

/// The record that lets a later pass find the children that have left the spec. It is written
/// before a kind's first child, and a kind leaves it after its last.
pub(crate) fn kinds_to_record(seen: &Observed, plan: &Plan) -> Option<String> {
    let declared = || plan.entries.iter().filter(|entry| entry.declared);
    let lingering = recorded(&seen.owner).filter(|(kind, _)| {
        declared().all(|entry| entry.kind != *kind)
            && seen.children.iter().any(|it| it.object.key.kind == *kind)
    });
    let mut items: Vec<String> = lingering.map(|(_, item)| item.to_owned()).collect();
    items.extend(declared().map(|it| format!("{}.{}.{}", it.kind.name, it.version, it.kind.group)));
    items.sort();
    items.dedup();
    (!items.is_empty()).then(|| items.join(";"))
}

/// `status.resources`.
pub(crate) fn resources(entries: &[Entry], states: &[Result<(), Problem>]) -> Value {
    let listed = entries.iter().zip(states).map(|(entry, state)| {
        let Entry { kind, version, name, .. } = entry;
        let resource =
            json!({"group": kind.group, "version": version, "kind": kind.name, "name": name});
        match state {
            Ok(()) => json!({"resource": resource, "ready": true}),
            Err(why) => json!({"resource": resource, "ready": false, "message": why.message}),
        }
    });
    listed.collect()
}

/// Creates those of the manifests that do not exist, and leaves the others as they are.
pub(crate) fn create_missing(view: &dyn View, manifests: Vec<Value>) -> Vec<Write> {
    let writes = manifests.into_iter().filter_map(|manifest| {
        let key = (*Object::from_manifest(&manifest).ok()?.key).clone();
        view.get(&key).is_none().then_some(Write { key, action: Action::Create(manifest) })
    });
    writes.collect()
}
