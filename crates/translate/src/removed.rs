//! Fields that leave a spec. AKS keeps what a PUT omits, so leaving one out does not turn it off.

use std::cell::LazyCell;

use capaso_plan::{Child, Entry};
use serde_json::{Value, json};

use crate::fields;

/// What a PUT does clear, and what leaves a spec on purpose.
const HARMLESS: [&str; 13] = [
    "agentPoolProfiles",
    "count",
    "kubernetesVersion",
    "maxCount",
    "minCount",
    "nodeLabels",
    "nodeTaints",
    "operatorSpec",
    "orchestratorVersion",
    "originalVersion",
    "owner",
    "tags",
    "$propertyBag",
];

/// The value that turns a setting off, if there is one.
fn off_value(path: &[&str]) -> Option<Value> {
    Some(match path {
        // ASO cannot send an empty list here. This range lets everybody in, as none does.
        ["apiServerAccessProfile", "authorizedIPRanges"] => json!(["0.0.0.0/0"]),
        ["autoUpgradeProfile", "upgradeChannel"] => json!("none"),
        ["addonProfiles" | "securityProfile", .., "enabled"] => json!(false),
        _ => return None,
    })
}

/// Sends the off value of each setting that has left the spec, and warns of those that have none.
pub(crate) fn turn_off(entry: &mut Entry, child: &Child) {
    if !child.is_owned() || !child.exists() {
        return;
    }
    let live = child.live_spec();
    let mut gone = fields::leaves(&live);
    gone.retain(|(path, _)| {
        fields::at(&entry.spec, path).is_null() && !path.iter().any(|name| HARMLESS.contains(name))
    });

    let mut off: Vec<&[&str]> = Vec::new();
    for (path, _) in &gone {
        if let Some(value) = off_value(path) {
            fields::set(&mut entry.spec, &path.join("."), value);
            off.push(path.strip_suffix(&["enabled"]).unwrap_or(path));
        }
    }
    // A value that Azure never took, such as one that it refused, is not kept either.
    let status = LazyCell::new(|| child.observed::<Value>().unwrap_or_default());
    let kept = gone.iter().filter(|(path, _)| {
        !off.iter().any(|block| path.starts_with(block))
            && (!fields::at(&status, path).is_null() || child.has_reached_azure())
    });
    let kept: Vec<String> = kept.map(|(path, _)| path.join(".")).collect();
    if !kept.is_empty() {
        entry.caveat = Some(format!(
            "{} no longer sets {}, but AKS keeps what is left out; to change it, set the value that you want",
            child.label(),
            kept.join(", ")
        ));
    }
}
