//! How an object stands, in few enough words to count by.

use std::sync::Arc;

use capaso_aso::Outcome;
use serde_json::Value;

use crate::status::READY;
use crate::{Child, Object};

/// Azure's codes are identifiers. Anything else would make a series of each message.
const LONGEST_REASON: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Standing {
    pub state: &'static str,
    /// Why it is not ready, as a condition's reason or Azure's error code.
    pub reason: String,
}

impl Standing {
    fn new(state: &'static str, reason: &str) -> Self {
        let is_code = reason.len() <= LONGEST_REASON
            && reason.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        Self { state, reason: if is_code { reason } else { "Other" }.to_owned() }
    }

    /// `ready`, `waiting`, `deleting`, `paused`, `blocked` or `failed`.
    pub fn of_owner(owner: &Object) -> Self {
        let status: Value = owner.status();
        let condition = |name: &str| {
            let mut conditions = status["conditions"].as_array().into_iter().flatten();
            conditions.find(|it| it["type"] == name).unwrap_or(&Value::Null)
        };
        let ready = condition(READY);
        let reason = ready["reason"].as_str().unwrap_or_default();
        match ready["severity"].as_str() {
            _ if condition("Paused")["status"] == "True" => Self::new("paused", ""),
            Some("Error") => Self::new("failed", reason),
            Some("Warning") => Self::new("blocked", reason),
            _ if owner.meta.deleting => Self::new("deleting", ""),
            _ if ready["status"] == "True" => Self::new("ready", ""),
            _ => Self::new("waiting", reason),
        }
    }

    /// `ready`, `waiting`, `deleting`, `absent` or `failed`, if it is an ASO object that an owner
    /// controls.
    pub fn of_child(object: &Arc<Object>) -> Option<Self> {
        object
            .controller()
            .filter(|it| object.key.kind.is_aso() && it.group().ends_with("cluster.x-k8s.io"))?;
        Some(match Child::new(object.clone()).outcome {
            Outcome::Failed { code, .. } => Self::new("failed", &code),
            _ if object.meta.deleting => Self::new("deleting", ""),
            Outcome::Succeeded => Self::new("ready", ""),
            Outcome::NotFound => Self::new("absent", ""),
            Outcome::Pending => Self::new("waiting", ""),
        })
    }
}
