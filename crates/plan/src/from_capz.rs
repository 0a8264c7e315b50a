//! Following CAPZ without changing Azure.
//!
//! | CAPZ left | It is kept by |
//! |---|---|
//! | An ASO object whose spec is not what capaso would send | A pin for each field that differs |
//! | A resource that it made without ASO | A pin of the whole, which keeps the new object at `skip` |
//! | An ASO object that capaso would not make | Never being pruned |
//!
//! A pin remembers what the translation asked for at the time. It ends when that changes, which
//! only an edit can bring about.

use std::collections::{BTreeMap, BTreeSet};

use capaso_aso::kind::KEEP_WHAT_IS_OMITTED;
use capaso_aso::{NOT_SETTINGS, Outcome, without_empty_values};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::edit::Edit;
use crate::{
    Child, Entry, Intent, Kind, Object, Observed, Plan, Problem, Provider, Severity, Verdict,
    digest, keys,
};

/// Not part of `Ready`: all works as it did under CAPZ.
pub const CONDITION: &str = "SpecSentInFull";

/// The values of [`keys::FROM_CAPZ`].
pub const LOOKING: &str = "looking";
pub const TAKEN: &str = "taken";

#[derive(Clone, Serialize, Deserialize)]
struct Pin {
    /// The names that lead to it. There are none for the whole resource.
    field: Vec<String>,
    /// What CAPZ sent.
    value: Value,
    /// A digest of what capaso would have sent.
    instead: String,
}

/// By lower-case ARM ID.
type Pins = BTreeMap<String, Vec<Pin>>;

/// How far an owner has been taken over, if CAPZ ran it before.
pub(crate) fn stage(provider: &dyn Provider, owner: &Object) -> Option<&'static str> {
    match owner.annotation(keys::FROM_CAPZ) {
        Some(TAKEN) => Some(TAKEN),
        Some(_) => Some(LOOKING),
        // `clusterctl move` brings it unannounced.
        None => {
            let is_held = provider.finalizer().is_some_and(|it| owner.has_finalizer(it));
            let is_new = !owner.meta.annotations.has(keys::VERDICTS);
            (is_held && is_new && provider.has_been_run(owner)).then_some(LOOKING)
        }
    }
}

/// Whether a child is CAPZ's, and capaso has never written its spec.
pub(crate) fn is_untouched(child: &Child) -> bool {
    child.is_owned() && !child.object.meta.annotations.has(keys::APPLIED)
}

/// Whether a child that the plan leaves out is just something that CAPZ makes and capaso does not.
/// If the plan anchors another of its kind, the spec has moved it.
pub(crate) fn is_left_over(plan: &Plan, child: &Child) -> bool {
    let moved = |entry: &Entry| entry.kind == child.object.key.kind && entry.anchor.is_some();
    is_untouched(child) && !plan.entries.iter().any(moved)
}

/// Gives the entries CAPZ's values, and records and reports those.
pub(crate) fn keep(seen: &Observed, plan: &mut Plan, owner: &mut Edit) {
    let mut recorded: Pins = seen.owner.meta.annotations.json(keys::KEPT_FROM_CAPZ);
    let (mut pins, mut words) = (Pins::new(), Vec::new());
    for entry in plan.entries.iter_mut().filter(|entry| !entry.declared) {
        let child = seen.children.iter().find(|child| entry.is_for(child));
        let before = recorded.remove(entry.id.folded()).unwrap_or_default();
        let now = match child.filter(|_| entry.intent == Intent::Want) {
            Some(child) => pin(seen, entry, child, before),
            None => before,
        };
        if !now.is_empty() {
            let name = child.map_or_else(|| entry.id.to_string(), |child| child.label());
            let fields: Vec<String> = now.iter().map(|pin| pin.field.join(".")).collect();
            words.push(format!("{name} ({})", fields.join(", ")).replace(" ()", ""));
            pins.insert(entry.id.folded().to_owned(), now);
        }
    }
    let record = (!pins.is_empty()).then(|| json!(pins).to_string());
    owner.annotate(keys::KEPT_FROM_CAPZ, record.as_deref());

    let mut sentences = Vec::new();
    if !words.is_empty() {
        sentences.push(format!(
            "kept as CAPZ left them, until you edit them or remove the annotation {}: {}",
            keys::KEPT_FROM_CAPZ,
            words.join("; ")
        ));
    }
    let unplanned = seen.children.iter().filter(|it| !plan.entries.iter().any(|e| e.is_for(it)));
    sentences.extend(unplanned.filter(|it| is_left_over(plan, it)).map(|child| {
        format!(
            "{} is not in the spec, and stays until you delete it or the cluster",
            child.label()
        )
    }));
    if !sentences.is_empty() {
        let problem = Problem::waiting("KeptFromCAPZ", sentences.join(". "));
        plan.side_conditions.push((CONDITION, Err(problem)));
    }
}

/// Applies the pins that one entry has after this pass, and returns them.
fn pin(seen: &Observed, entry: &mut Entry, child: &Child, mut pins: Vec<Pin>) -> Vec<Pin> {
    if is_untouched(child) {
        // At the stored version a spec can lack fields.
        let live = child.live_spec();
        let version = live["originalVersion"].as_str().unwrap_or(&entry.version);
        let Some(written) = seen.view.manifest(&child.object.key, version) else {
            entry.hold(Problem::waiting("Updating", format!("reading {}", child.label())));
            return pins;
        };
        pins = differences(&entry.spec, &written["spec"]);
        entry.caveat = None;
    } else if is_found(seen, entry, child) {
        pins = vec![Pin { field: Vec::new(), value: Value::Null, instead: wish(entry, &[]) }];
    } else if child.exists() {
        pins.retain(|pin| pin.instead == wish(entry, &pin.field));
    } else if child.outcome == Outcome::NotFound {
        pins.clear();
    }

    let is_as_found = child.object.meta.annotations.has(keys::AS_FOUND);
    let whole = pins.iter().any(|pin| pin.field.is_empty());
    // Without a status the translation cannot be compared, so nothing thaws.
    let is_blind = !child.exists() && !child.has_looked();
    if (whole && child.exists()) || (is_as_found && is_blind) {
        entry.intent = Intent::Once;
        entry.annotations.insert(keys::AS_FOUND.to_owned(), "true".to_owned());
    }
    for pin in pins.iter().filter(|pin| !pin.field.is_empty()) {
        let place = pin.field.iter().fold(&mut entry.spec, |block, name| {
            if !block.is_object() {
                *block = Map::new().into();
            }
            &mut block[name]
        });
        place.clone_from(&pin.value);
        entry.spec = without_empty_values(entry.spec.take());
    }
    pins
}

/// Whether the resource is CAPZ's work, and is about to become ours with no record of what CAPZ sent.
fn is_found(seen: &Observed, entry: &Entry, child: &Child) -> bool {
    seen.from_capz == Some(LOOKING)
        && child.exists()
        && !child.is_owned()
        && seen.verdict(child, &entry.claim) == Some(Verdict::Owned)
        && !KEEP_WHAT_IS_OMITTED.into_iter().any(|kind| Kind::aso(kind) == entry.kind)
}

fn at<'a>(spec: &'a Value, field: &[String]) -> &'a Value {
    field.iter().fold(spec, |block, name| &block[name])
}

fn wish(entry: &Entry, field: &[String]) -> String {
    digest(&[&at(&entry.spec, field).to_string()])
}

fn differences(wanted: &Value, sent: &Value) -> Vec<Pin> {
    fn walk(field: &mut Vec<String>, wanted: &Value, sent: &Value, pins: &mut Vec<Pin>) {
        let blocks = [wanted, sent].map(Value::as_object);
        if blocks == [None, None] {
            if meaning(wanted) != meaning(sent) {
                let instead = digest(&[&wanted.to_string()]);
                pins.push(Pin { field: field.clone(), value: sent.clone(), instead });
            }
            return;
        }
        let names: BTreeSet<&String> = blocks.into_iter().flatten().flat_map(Map::keys).collect();
        for name in names {
            if !(field.is_empty() && NOT_SETTINGS.contains(&name.as_str())) {
                field.push(name.clone());
                walk(field, &wanted[name], &sent[name], pins);
                field.pop();
            }
        }
    }
    let mut pins = Vec::new();
    walk(&mut Vec::new(), wanted, sent, &mut pins);
    // CAPZ spells an unset disk size so.
    pins.retain(|pin| pin.field != ["osDiskSizeGB"] || pin.value != 0);
    pins
}

/// A value without the empty text that CAPZ sends for what is unset.
fn meaning(value: &Value) -> Value {
    without_empty_values(match value {
        Value::String(text) if text.is_empty() => Value::Null,
        Value::Number(number) => json!(number.as_f64()),
        Value::Object(fields) => fields.iter().map(|(name, it)| (name, meaning(it))).collect(),
        Value::Array(items) => items.iter().map(meaning).collect(),
        other => other.clone(),
    })
}

/// Whether it is known of every resource whose it is, or that it does not exist.
pub(crate) fn has_found_all(seen: &Observed, plan: &Plan) -> bool {
    let is_absent = |entry: &Entry| {
        seen.object_for(entry).is_none_or(|child| child.outcome == Outcome::NotFound)
    };
    plan.entries.iter().all(|entry| match seen.object_for(entry) {
        Some(child) => {
            Verdict::on(&child.object).is_some()
                || child.outcome == Outcome::NotFound
                || entry.intent == Intent::Observe
                || !child.object.is_controlled_by(&seen.owner.key)
        }
        None => plan.entries.iter().any(|it| entry.prerequisites.contains(&it.id) && is_absent(it)),
    })
}

/// Makes a plan of one that only finds what CAPZ made, so that a deletion can take it.
pub(crate) fn only_look(seen: &Observed, plan: &mut Plan) {
    for entry in &mut plan.entries {
        let goes_on = match &entry.intent {
            Intent::Hold(why) => why.severity == Severity::Info,
            intent => *intent != Intent::Observe,
        };
        if goes_on && !seen.object_for(entry).is_some_and(|child| child.is_owned()) {
            (entry.intent, entry.sealed) = (Intent::Once, true);
        }
    }
    plan.objects.clear();
    plan.deliveries.clear();
    plan.edits.clear();
}
