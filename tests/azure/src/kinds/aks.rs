//! What managed clusters and agent pools have in common.

use serde_json::Value;

use crate::message::Error;
use crate::store::Resource;
use crate::version::Version;

/// Maps that a PUT replaces whole. AKS merges every other object.
const REPLACED: &[&str] = &["tags", "nodeLabels", "userAssignedIdentities", "config"];

/// Applies a PUT as AKS does: what it omits is kept.
pub fn merge(body: &mut Value, sent: Value) {
    match (body, sent) {
        (Value::Object(fields), Value::Object(sent)) => {
            for (name, value) in sent {
                if REPLACED.contains(&name.as_str()) {
                    fields.insert(name, value);
                } else {
                    merge(fields.entry(name).or_insert(Value::Null), value);
                }
            }
        }
        (body, sent) => *body = sent,
    }
}

/// AKS leaves these collections out of a GET when they are empty.
pub fn drop_empty(object: &mut Value) {
    let is_empty = |value: &Value| {
        value.as_object().is_some_and(|map| map.is_empty())
            || value.as_array().is_some_and(Vec::is_empty)
    };
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|name, value| {
            !(["tags", "nodeLabels", "nodeTaints"].contains(&name.as_str()) && is_empty(value))
        });
    }
}

/// Makes the version in the field `current` what the field `wish` asks for, but never lower.
/// A new bare minor takes the patch of `preferred`, if it can.
pub fn reach_version(
    properties: &mut Value,
    wish: &str,
    current: &str,
    preferred: Option<Version>,
) {
    let running = Version::of(&properties[current]);
    if Version::resolve(&properties[wish], running) > running
        && let Some(version) = Version::resolve(&properties[wish], preferred)
    {
        properties[current] = version.to_string().into();
    }
}

pub fn check_idle(resource: &Resource) -> Result<(), Error> {
    if resource.is_busy() {
        let message = format!(
            "Operation is not allowed because there's an in progress operation ({}) on '{}'. \
             Please wait for it to finish before starting a new operation.",
            resource.state(),
            resource.id.name()
        );
        return Err(Error::new(409, "OperationNotAllowed", message));
    }
    Ok(())
}

pub fn is_stopped(resource: &Resource) -> bool {
    resource.properties()["powerState"]["code"] == "Stopped"
}

pub fn check_running(cluster: &Resource) -> Result<(), Error> {
    if is_stopped(cluster) {
        let message = format!(
            "Managed cluster '{}' is stopped. It can only be started or deleted.",
            cluster.id.name()
        );
        return Err(Error::new(400, "OperationNotAllowed", message));
    }
    Ok(())
}
