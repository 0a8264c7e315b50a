//! The conditions in an object's status.

use std::fmt;

use serde_json::Value;

use crate::text;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Condition {
    pub type_: String,
    /// `True`, `False` or `Unknown`; empty if the object has no such condition.
    pub status: String,
    pub reason: String,
    pub message: String,
    /// Whether it speaks of the object's present generation, or names none.
    pub is_current: bool,
}

impl Condition {
    pub fn is_true(&self) -> bool {
        self.status == "True"
    }

    pub fn is_false(&self) -> bool {
        self.status == "False"
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { type_, status, reason, message, is_current } = self;
        let stale = if *is_current { "" } else { " (of an earlier generation)" };
        write!(f, "{type_}={status} {reason}{stale} {}", message.replace('\n', " "))
    }
}

/// The condition of this type. One that is absent is neither true nor false.
pub fn condition(object: &Value, type_: &str) -> Condition {
    conditions(object).find(|condition| condition.type_ == type_).unwrap_or_default()
}

pub(crate) fn conditions(object: &Value) -> impl Iterator<Item = Condition> {
    object["status"]["conditions"].as_array().into_iter().flatten().map(|condition| {
        let generation = &condition["observedGeneration"];
        Condition {
            type_: text(&condition["type"]).to_owned(),
            status: text(&condition["status"]).to_owned(),
            reason: text(&condition["reason"]).to_owned(),
            message: text(&condition["message"]).to_owned(),
            is_current: generation.is_null() || *generation == object["metadata"]["generation"],
        }
    })
}
