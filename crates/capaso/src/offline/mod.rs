//! The controller's translations, run on files in place of a management cluster.

mod files;
mod link;

use std::fmt;
use std::sync::Arc;

use capaso_plan::{Key, Observed, Plan, Problem, Provider, Severity, View, keys, manifest};
use capaso_translate::Settings;
use jiff::Timestamp;
use serde_json::Value;

use self::files::Files;
pub use self::link::{as_stored, key};
use crate::admission;
pub use crate::gates::Gates;
use crate::input::Document;

/// Stands for the controller's default subscription, which files do not show.
const NO_SUBSCRIPTION: &str = "00000000-0000-0000-0000-000000000000";

/// One line about one object.
pub struct Remark {
    pub is_error: bool,
    pub text: String,
}

impl Remark {
    pub fn error(document: &Document, message: impl fmt::Display) -> Self {
        let Key { kind, name, .. } = key(&document.object);
        Self { is_error: true, text: format!("{document}: {} {name}: {message}", kind.name) }
    }

    /// About something that need not be in the input, such as an identity's Secret.
    fn warning(document: &Document, message: impl fmt::Display) -> Self {
        let Key { kind, name, .. } = key(&document.object);
        Self { is_error: false, text: format!("{} {name}: {message}", kind.name) }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", if self.is_error { "error" } else { "warning" }, self.text)
    }
}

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
    let subscription = std::env::var("AZURE_SUBSCRIPTION_ID").ok().filter(|it| !it.is_empty());
    let providers = gates.providers(&Settings {
        default_subscription: Some(subscription.unwrap_or_else(|| NO_SUBSCRIPTION.to_owned())),
        identity_secret_namespaces: vec!["*".to_owned()],
        ..Settings::default()
    });
    let mut rendering = Rendering::default();
    let mut files = Files::default();
    let linked = link::link(documents, &providers);
    for (document, object) in linked.values() {
        if let Err(error) = files.put(object) {
            rendering.remarks.push(Remark::error(document, format!("metadata: {error}")));
        }
        if let Some(gate) = gates.closed_for(&key(object).kind.name) {
            rendering
                .remarks
                .push(Remark::error(document, format!("needs the feature gate {gate}")));
        }
        if object["kind"] == "Cluster" && object["spec"]["topology"].is_object() {
            let message = "Cluster API makes its objects from a ClusterClass; render those instead";
            rendering.skipped.push(Remark::warning(document, message));
        }
    }
    let owners = providers.iter().flat_map(|provider| {
        let of_kind = linked.iter().filter(move |(key, _)| key.kind == provider.kind());
        of_kind.map(move |(key, (document, _))| (&**provider, key, *document))
    });
    let owners: Vec<_> = owners.collect();

    // An object's spec names others, so the first round only gives each its name.
    for (provider, key, _) in &owners {
        let Ok((seen, plan)) = translate(*provider, &files, key) else { continue };
        let made = files::made_by(&seen, &plan);
        made.iter().for_each(|object| drop(files.put(object)));
    }
    for (provider, key, document) in owners {
        match translate(provider, &files, key) {
            Ok((seen, plan)) => rendering.add(document, &seen, plan),
            Err(problem) if problem.severity == Severity::Error => {
                rendering.remarks.push(Remark::error(document, problem.message));
            }
            Err(problem) => {
                let message = format!("the input is incomplete: {}", problem.message);
                rendering.skipped.push(Remark::warning(document, message));
            }
        }
    }
    rendering
}

fn translate<'a>(
    provider: &dyn Provider,
    files: &'a Files,
    key: &Key,
) -> Result<(Observed<'a>, Plan), Problem> {
    let linked = |owner: &Arc<capaso_plan::Object>| !owner.meta.owner_references.is_empty();
    let owner = files.get(key).filter(linked).ok_or_else(|| {
        Problem::missing("WaitingForOwner", "no Cluster or MachinePool refers to this object")
    })?;
    let seen = Observed::new(provider, files, owner, Timestamp::UNIX_EPOCH);
    provider.translate(&seen).map(|plan| (seen, plan))
}

impl Rendering {
    fn add(&mut self, document: &Document, seen: &Observed, plan: Plan) {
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
            let findings = if entry.declared { Vec::new() } else { admission::check_aso(&object) };
            for finding in findings {
                let message = format!("in its {}, {finding}", child.label());
                self.remarks.push(Remark::warning(document, message));
            }
            self.objects.push(object);
        }
        let has_pools = !seen.in_cluster(capaso_plan::Kind::MACHINE_POOL).is_empty();
        for problem in plan.conditions.into_iter().filter_map(|(_, state)| state.err()) {
            let no_system_pool = problem.reason == "SystemPoolMissing";
            if problem.severity == Severity::Error || (no_system_pool && has_pools) {
                self.remarks.push(Remark::error(document, problem.message));
            } else if problem.severity == Severity::Warning || no_system_pool {
                let message = format!("going by this input alone, {}", problem.message);
                self.remarks.push(Remark::warning(document, message));
            }
        }
    }
}
