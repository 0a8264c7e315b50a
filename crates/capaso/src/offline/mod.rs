//! The controller's translations, run on files in place of a management cluster.
//!
//! ```text
//!  Manifests ──> topology ──> link ──> Files (a View) ──> translate ──> ASO objects
//!                                        ^   replicas, pool machines │
//!                                        └───────────────────────────┘
//! ```

mod files;
mod link;
mod manifests;
mod remark;
mod replicas;
mod stage;
pub mod topology;

use std::collections::HashSet;

use capaso_api::capi::{ClusterSpec, MachinePoolSpec};
use capaso_plan::{Intent, Key, Kind, Object, Observed, Plan, Problem, Severity, keys, manifest};
use serde_json::Value;

pub use self::link::{Link, as_stored, key, links, place};
pub use self::manifests::Manifests;
use self::remark::Place;
pub use self::remark::Remark;
pub use self::replicas::Replicas;
use self::stage::Stage;
use crate::admission::{self, Finding};
pub use crate::gates::Gates;
use crate::input::{self, Document};

#[derive(Default)]
pub struct Rendering {
    /// The ASO objects, each owner's in the order of their creation.
    pub objects: Vec<Value>,
    pub remarks: Vec<Remark>,
    /// The objects that cannot be translated without others that the input lacks.
    pub skipped: Vec<Remark>,
}

/// Translates every object of capaso's, as if on an empty subscription.
pub fn render(documents: &[Document], gates: Gates) -> Rendering {
    let (manifests, mut objects) = (documents.iter().cloned().collect(), Vec::new());
    let rendering =
        render_each(manifests, gates, &admission::check_schema, &mut |it| objects.push(it));
    Rendering { objects, ..rendering }
}

/// The same, handing on each ASO object in place of keeping it. `admit` judges the objects that a
/// ClusterClass gives.
pub fn render_each(
    mut manifests: Manifests,
    gates: Gates,
    admit: &dyn Fn(&Value) -> Vec<Finding>,
    take: &mut dyn FnMut(Value),
) -> Rendering {
    let mut report = Report::default();
    expand_topologies(&mut manifests, admit, &mut report);
    let stage = Stage::set(&manifests, gates, &mut report);
    // What is missing may only have been refused.
    let has_refusals = manifests.iter().any(|(_, packed)| packed.is_refused);
    drop(manifests);
    for owner in stage.owners() {
        match stage.translate(owner) {
            Ok((seen, plan)) => {
                let mut say = |is_error, message: &str| {
                    report.say(is_error, &owner.place, &owner.key, message)
                };
                objects(&seen, &plan, &mut say, take);
                conditions(&seen, plan, &mut say);
            }
            Err(problem) if problem.severity != Severity::Error && stage.joins_aks(owner) => {
                let message = "its VMs are left out, since they are made from what the running AKS cluster tells";
                report.say(false, &owner.place, &owner.key, message);
            }
            Err(problem) => report.stop(&owner.place, &owner.key, &problem),
        }
    }
    let mut rendering = report.rendering;
    if has_refusals {
        rendering.skipped.clear();
        rendering.remarks.retain(|remark| remark.is_error);
    }
    rendering
}

/// What is wrong with one object by itself, beyond the admission of capaso's kinds: what takes a
/// parser, and the fields of Cluster API's kinds that are read.
pub fn check(object: &Value) -> Vec<Finding> {
    let check: fn(&Object) -> Result<(), Problem> = match key(object).kind {
        kind if kind == Kind::CLUSTER => |it| it.spec::<ClusterSpec>().map(drop),
        kind if kind == Kind::MACHINE_POOL => |it| it.spec::<MachinePoolSpec>().map(drop),
        kind if kind == Kind::CONFIG_MAP || kind.group == capaso_api::GROUP => {
            capaso_translate::check
        }
        _ => return Vec::new(),
    };
    let problem = Object::from_manifest(&as_stored(object)).ok().and_then(|it| check(&it).err());
    let findings = problem.iter().map(|problem| {
        let (path, message) =
            problem.message.split_once(": ").unwrap_or(("spec", &problem.message));
        Finding { path: path.to_owned(), message: message.to_owned() }
    });
    findings.collect()
}

#[derive(Default)]
struct Report {
    rendering: Rendering,
    /// A mistake in a template is said once, and not for each machine.
    said: HashSet<String>,
}

impl Report {
    fn remark(
        &mut self,
        is_error: bool,
        place: &Place,
        key: &Key,
        message: &str,
    ) -> Option<Remark> {
        let general = || place.of_field(message) + &message.replace(&*key.name, "");
        let is_new = !place.is_of_clone() || self.said.insert(general());
        is_new.then(|| Remark::new(is_error, place, key, message))
    }

    fn say(&mut self, is_error: bool, place: &Place, key: &Key, message: &str) {
        let remark = self.remark(is_error, place, key, message);
        self.rendering.remarks.extend(remark);
    }

    /// Notes why an object gives nothing.
    fn stop(&mut self, place: &Place, key: &Key, problem: &Problem) {
        let message = match problem.reason {
            _ if problem.severity == Severity::Error => {
                return self.say(true, place, key, &problem.message);
            }
            remark::NOT_IN_INPUT | remark::OUT_OF_REACH => problem.message.clone(),
            _ => format!("the input is incomplete: {}", problem.message),
        };
        let remark = self.remark(false, place, key, &message);
        self.rendering.skipped.extend(remark);
    }
}

fn expand_topologies(
    manifests: &mut Manifests,
    admit: &dyn Fn(&Value) -> Vec<Finding>,
    report: &mut Report,
) {
    let clusters: Vec<Key> =
        manifests.of_kind(&Kind::CLUSTER).map(|(key, _)| key.clone()).collect();
    for key in clusters {
        let Some((place, cluster)) =
            manifests.packed(&key).map(|it| (it.place.clone(), it.object()))
        else {
            continue;
        };
        if !cluster["spec"]["topology"].is_object() {
            continue;
        }
        let is_export = links(&cluster).iter().any(|link| manifests.packed(&link.object).is_some());
        match topology::expand(manifests, &cluster) {
            Ok(objects) => {
                for object in objects {
                    let document = place.document("spec.topology", object);
                    let unfilled = input::unfilled(&document.object).map(|(_, why)| why);
                    let findings = admit(&document.object).into_iter().map(|it| it.to_string());
                    let remarks: Vec<_> =
                        findings.chain(unfilled).map(|why| Remark::error(&document, why)).collect();
                    manifests.add(document, !remarks.is_empty());
                    report.rendering.remarks.extend(remarks);
                }
            }
            // It has the objects that Cluster API made.
            Err(problems)
                if is_export && problems.iter().all(|it| it.severity != Severity::Error) => {}
            Err(problems) => problems.iter().for_each(|problem| report.stop(&place, &key, problem)),
        }
    }
}

fn objects(
    seen: &Observed,
    plan: &Plan,
    say: &mut dyn FnMut(bool, &str),
    take: &mut dyn FnMut(Value),
) {
    for entry in &plan.entries {
        // A resource that clusters share has one object.
        let Some(child) =
            seen.object_for(entry).filter(|it| it.object.is_controlled_by(&seen.owner.key))
        else {
            continue;
        };
        let mut object = manifest(seen, entry, &|_| false);
        let metadata = &mut object["metadata"];
        metadata["name"] = (*child.object.key.name).into();
        // A reference is void without the UID that only a server gives.
        metadata.as_object_mut().map(|fields| fields.remove("ownerReferences"));
        if let Some(annotations) = metadata["annotations"].as_object_mut() {
            annotations.retain(|key, _| !key.starts_with(keys::PREFIX));
        }
        // Only a warning, since a newer ASO may take more. Admission has judged declared objects.
        let is_refused =
            matches!(&entry.intent, Intent::Hold(why) if why.reason == Problem::INVALID);
        let findings =
            if entry.declared || is_refused { Vec::new() } else { admission::check_aso(&object) };
        for finding in findings {
            say(false, &format!("in its {}, {finding}", child.label()));
        }
        take(object);
    }
}

fn conditions(seen: &Observed, plan: Plan, say: &mut dyn FnMut(bool, &str)) {
    let mut problems: Vec<_> = plan.conditions.into_iter().filter_map(|(_, it)| it.err()).collect();
    problems.extend(plan.entries.into_iter().filter_map(|entry| match entry.intent {
        Intent::Hold(why) if why.severity == Severity::Error => Some(why),
        _ => None,
    }));
    let side = plan.side_conditions.into_iter().filter_map(|(_, it)| it.err());
    problems.extend(side.filter(|problem| problem.reason == "UnknownRegion"));
    plan.events
        .iter()
        .filter(|it| it.reason == "UnknownSize")
        .for_each(|it| say(false, &it.message));
    for (index, problem) in problems.iter().enumerate() {
        if problems[..index].contains(problem) {
            continue;
        }
        let no_system_pool = problem.reason == "SystemPoolMissing";
        if problem.severity == Severity::Error
            || (no_system_pool && !seen.in_cluster(Kind::MACHINE_POOL).is_empty())
        {
            say(true, &problem.message);
        } else if problem.severity == Severity::Warning || no_system_pool {
            say(false, &format!("going by this input alone, {}", problem.message));
        }
    }
}
