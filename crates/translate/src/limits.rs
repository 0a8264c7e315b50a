//! What ASO cannot take and CAPZ's schemas let through. ASO's own refusal would name a field that
//! the user never wrote.

use capaso_aso::ArmId;
use capaso_aso::kind::{self, AsoKind};
use capaso_plan::{Entry, Intent, Kind, Object, Problem};
use serde_json::Value;

use crate::fields;

enum Limit {
    /// It must be there if the block around it is.
    Required,
    Characters(usize),
    /// Up to 50 lower-case letters and digits, with hyphens between them.
    FleetName,
    Range(i64, i64),
    Ipv4,
}

/// A kind, a path in its spec, the limit there, and the field that the value comes from.
const LIMITS: [(AsoKind, &str, Limit, &str); 10] = [
    (kind::RESOURCE_GROUP, "azureName", Limit::Characters(90), "metadata.name"),
    (kind::VIRTUAL_NETWORK, "extendedLocation.name", Limit::Required, "spec.extendedLocation.name"),
    (
        kind::MANAGED_CLUSTER,
        "networkProfile.podCidr",
        Limit::Ipv4,
        "spec.clusterNetwork.pods of the Cluster",
    ),
    (
        kind::MANAGED_CLUSTER,
        "networkProfile.serviceCidr",
        Limit::Ipv4,
        "spec.clusterNetwork.services of the Cluster",
    ),
    (kind::AGENT_POOL, "osDiskSizeGB", Limit::Range(0, 2048), "spec.osDiskSizeGB"),
    (kind::FLEET_MEMBER, "azureName", Limit::FleetName, "spec.fleetsMember.name"),
    (kind::FLEET_MEMBER, "group", Limit::FleetName, "spec.fleetsMember.group"),
    (kind::EXTENSION, "plan.product", Limit::Required, "spec.extensions[].plan.product"),
    (kind::EXTENSION, "plan.publisher", Limit::Required, "spec.extensions[].plan.publisher"),
    (kind::EXTENSION, "plan.name", Limit::Required, "spec.extensions[].plan.name"),
];

impl Limit {
    /// What to do about the value at `path`, if it is beyond this limit.
    fn remedy(&self, spec: &Value, path: &str) -> Option<String> {
        let value = fields::get(spec, path);
        let text = value.as_str().unwrap_or_default();
        match *self {
            Self::Required => {
                let block = fields::get(spec, path.rsplit_once('.')?.0);
                (value.is_null() && !block.is_null())
                    .then(|| "is empty, and Azure needs it; set it".into())
            }
            Self::Characters(most) => (text.chars().count() > most)
                .then(|| format!("is too long for Azure; use up to {most} characters")),
            Self::FleetName => {
                let is_legal =
                    |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || it == '-';
                (text.len() > 50 || !text.chars().all(is_legal) || text.trim_matches('-') != text)
                    .then(|| "must be up to 50 lower-case letters, digits and inner hyphens".into())
            }
            Self::Range(least, most) => (!(least..=most).contains(&value.as_i64()?))
                .then(|| format!("must be from {least} to {most}")),
            Self::Ipv4 => text.contains(':').then(|| "must begin with an IPv4 range on AKS".into()),
        }
    }
}

/// Holds the entries that ASO would refuse. The others go ahead.
pub(crate) fn hold_refused(owner: &Object, entries: &mut [Entry]) {
    for entry in entries {
        if let Err(why) = check(owner, entry) {
            // It takes the place of a wait, which would hide it until the wait is over.
            entry.intent = Intent::Hold(why);
        }
    }
}

pub(crate) fn check(owner: &Object, entry: &Entry) -> Result<(), Problem> {
    let source = |value: &Value, otherwise: &str| {
        let written: Value = owner.spec().unwrap_or_default();
        let found = value.is_string().then(|| path_to(value, &written)).flatten();
        found.map_or(otherwise.to_owned(), |path| format!("spec{path}"))
    };
    for (_, path, limit, field) in LIMITS.iter().filter(|it| Kind::aso(it.0) == entry.kind) {
        if let Some(remedy) = limit.remedy(&entry.spec, path) {
            return Err(Problem::invalid(source(fields::get(&entry.spec, path), field), remedy));
        }
    }
    match malformed_id(&entry.spec) {
        Some(id) => {
            let remedy =
                "must be an Azure ID, such as /subscriptions/…/resourceGroups/…/providers/…";
            Err(Problem::invalid(source(id, "spec"), remedy))
        }
        None => Ok(()),
    }
}

/// The first reference that is no ID, or that could lead to another than it names.
fn malformed_id(spec: &Value) -> Option<&Value> {
    match spec {
        Value::Object(block) => {
            let own = block
                .get("armId")
                .filter(|it| it.as_str().is_some_and(|it| ArmId::parse(it).is_none()));
            own.or_else(|| block.values().find_map(malformed_id))
        }
        Value::Array(items) => items.iter().find_map(malformed_id),
        _ => None,
    }
}

/// Where a value stands in a block.
fn path_to(value: &Value, block: &Value) -> Option<String> {
    match block {
        Value::Object(all) => {
            all.iter().find_map(|(name, it)| Some(format!(".{name}{}", path_to(value, it)?)))
        }
        Value::Array(all) => {
            (0..).zip(all).find_map(|(at, it)| Some(format!("[{at}]{}", path_to(value, it)?)))
        }
        other => (other == value).then(String::new),
    }
}

/// Two entries for one resource would overwrite each other without end.
pub(crate) fn check_distinct(entries: &[Entry]) -> Result<(), Problem> {
    let mut ids = std::collections::HashSet::new();
    match entries.iter().find(|entry| !ids.insert(entry.id.folded())) {
        Some(twice) => {
            let remedy = format!(
                "two of its {}s are named {}; rename one",
                twice.kind.name,
                twice.id.name()
            );
            Err(Problem::invalid("spec", remedy))
        }
        None => Ok(()),
    }
}
