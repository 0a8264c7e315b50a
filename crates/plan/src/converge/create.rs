//! A new ASO object. As a rule it starts at `skip`, so all that ASO does with it is look.

use capaso_aso::{Policy, annotation};
use serde_json::{Value, json};

use super::spec::Spec;
use super::update::{added_keys, attempt, descriptive_annotations, is_reserved};
use crate::{Action, Claim, Entry, Observed, Problem, Term, Verdict, Write, digest, keys};

/// Kubernetes' limit for a name.
const NAME_LIMIT: usize = 253;

/// The object for an entry, without what the lifecycle adds. `taken` tells which names other
/// resources have.
pub fn manifest(seen: &Observed, entry: &Entry, taken: &dyn Fn(&str) -> bool) -> Value {
    let usable = (1..=NAME_LIMIT).contains(&entry.name.len()) && !taken(&entry.name);
    let name = if usable || entry.declared { entry.name.clone() } else { hashed_name(entry) };
    let mut metadata = seen.metadata_for(&name);
    for (field, pairs) in [("labels", &entry.labels), ("annotations", &entry.annotations)] {
        for (key, value) in pairs.iter().filter(|(key, _)| !is_reserved(key)) {
            metadata[field][key] = json!(value);
        }
    }
    if !entry.credential.is_empty() {
        metadata["annotations"][annotation::CREDENTIAL] = json!(entry.credential);
    }
    if entry.asked_policy() != Policy::Manage {
        metadata["annotations"][annotation::POLICY] = entry.asked_policy().as_str().into();
    }
    let mut spec = entry.spec.clone();
    entry.add_creation_fields(&mut spec);
    json!({
        "apiVersion": format!("{}/{}", entry.kind.group, entry.version),
        "kind": entry.kind.name,
        "metadata": metadata,
        "spec": spec,
    })
}

fn hashed_name(entry: &Entry) -> String {
    let stem: String = entry.name.chars().take(NAME_LIMIT - 17).collect();
    let name = format!("{}-{}", stem.trim_end_matches(['-', '.']), digest(&[entry.id.folded()]));
    name.trim_start_matches('-').to_owned()
}

pub(crate) fn create(
    seen: &Observed,
    entry: &Entry,
    retries: &[String],
    parent: Result<(), Problem>,
    claimed_in_this_pass: &dyn Fn(&str) -> bool,
) -> Result<Write, Problem> {
    check_possible(seen, entry)?;
    parent?;
    let taken = |name: &str| claimed_in_this_pass(name) || seen.get(&entry.kind, name).is_some();
    let mut object = manifest(seen, entry, &taken);
    let spec = Spec::new(seen, entry, None, entry.declared);
    let unseen = entry.claim == Claim::Unseen && entry.asked_policy() != Policy::Skip;
    let policy =
        if unseen { entry.asked_policy().max(seen.inherited_policy()) } else { Policy::Skip };

    let annotations = &mut object["metadata"]["annotations"];
    let lifecycle = [
        (annotation::POLICY, Some(policy.as_str().to_owned())),
        (keys::OUR_POLICY, Some(policy.as_str().to_owned())),
        (keys::VERDICT, unseen.then(|| Verdict::Owned.as_str().to_owned())),
        (keys::APPLIED, Some(spec.record(1))),
        (keys::TRIED, Some(attempt(seen, &entry.credential, retries))),
        (keys::OWNER_UID, Some(seen.owner.meta.uid.to_string())),
        (keys::ADDED_KEYS, added_keys(entry)),
    ];
    for (key, value) in lifecycle.into_iter().chain(descriptive_annotations(entry)) {
        if let Some(value) = value {
            annotations[key] = value.into();
        }
    }
    object["spec"] = spec.body.into_owned();
    let key =
        entry.kind.key(seen.namespace(), object["metadata"]["name"].as_str().unwrap_or_default());
    Ok(Write { key, action: Action::Create(object) })
}

/// An object for a resource that is already ours, and that ASO is to delete but never PUT.
pub(crate) fn create_frozen(seen: &Observed, entry: &Entry) -> Result<Write, Problem> {
    let mut write = create(seen, entry, &[], Ok(()), &|_| false)?;
    if let Action::Create(object) = &mut write.action {
        let annotations = &mut object["metadata"]["annotations"];
        annotations[keys::VERDICT] = Verdict::Owned.as_str().into();
        annotations[keys::FROZEN] = "true".into();
    }
    Ok(write)
}

fn check_possible(seen: &Observed, entry: &Entry) -> Result<(), Problem> {
    let kind = &entry.kind;
    if !seen.view.serves(kind, &entry.version) {
        let message = format!(
            "ASO's CRD for {} {} is not installed; add {}/{} to ASO's --crd-pattern",
            kind.name, entry.version, kind.group, kind.name
        );
        return Err(Problem::missing("ASOCRDMissing", message));
    }
    if !entry.credential.is_empty() && seen.view.get(&seen.secret_key(&entry.credential)).is_none()
    {
        let message = format!("waiting for the credential Secret {} to exist", entry.credential);
        return Err(if entry.declared {
            Problem::missing("SecretNotFound", message)
        } else {
            Problem::waiting("Creating", message)
        });
    }
    if entry.declared {
        return Ok(());
    }
    // A user's own object may be about to create this very resource.
    let term = Term::unidentified(seen.namespace(), entry.id.name());
    let mut rivals = seen.view.find(std::slice::from_ref(kind), term);
    match rivals.find(|it| !it.is_controlled_by(&seen.owner.key)) {
        Some(rival) => Err(Problem::waiting(
            "Creating",
            format!("waiting for ASO to tell whether {} stands for {}", rival.key, entry.id),
        )),
        None => Ok(()),
    }
}
