//! The owner's conditions, and the write that records them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Action, Event, Object, Observed, Problem, Severity, Write};

pub(crate) const READY: &str = "Ready";
pub(crate) const PAUSED: &str = "Paused";

/// Within the CRDs' limit, in characters.
const MESSAGE_LIMIT: usize = 10_000;

/// A condition that both Cluster API contracts can read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Condition {
    r#type: String,
    status: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    severity: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    pub last_transition_time: Timestamp,
    observed_generation: i64,
}

impl Condition {
    pub fn is_true(&self) -> bool {
        self.status == "True"
    }
}

#[derive(Default, Deserialize)]
pub(crate) struct Conditions {
    #[serde(default)]
    conditions: Vec<Condition>,
}

impl Conditions {
    pub fn of(owner: &Object) -> Self {
        owner.status()
    }

    pub fn get(&self, r#type: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.r#type == r#type)
    }
}

/// The next status of an owner.
pub(crate) struct Status<'a> {
    seen: &'a Observed<'a>,
    fields: Value,
    conditions: Vec<Condition>,
    generation: i64,
    event: Option<Event>,
    /// The conditions that follow from ASO objects alone, and that no later pass reads.
    pub of_children: Vec<&'static str>,
}

/// A status that differs from the stored one.
pub(crate) struct Update {
    pub write: Write,
    pub event: Option<Event>,
    /// It tells only how far Azure has got with the same work.
    pub is_progress: bool,
}

impl<'a> Status<'a> {
    /// The status as it is, for a pass that has no translation to go by.
    pub fn unchanged(seen: &'a Observed<'a>) -> Self {
        let conditions = seen.conditions.conditions.clone();
        Self { conditions, ..Self::new(seen, seen.owner.status(), seen.owner.meta.generation) }
    }

    /// A status with these fields and no conditions yet, that describes `generation`.
    pub fn new(seen: &'a Observed<'a>, fields: Value, generation: i64) -> Self {
        Self {
            seen,
            fields,
            conditions: Vec::new(),
            generation,
            event: None,
            of_children: Vec::new(),
        }
    }

    pub fn set(&mut self, r#type: &str, state: &Result<(), Problem>) {
        match state {
            Ok(()) => self.put(r#type, true, String::new(), r#type, ""),
            Err(problem) => {
                let severity = format!("{:?}", problem.severity);
                self.put(r#type, false, severity, problem.reason, &problem.message);
            }
        }
        if r#type == READY {
            self.event = self.announcement(state);
        }
    }

    pub fn set_paused(&mut self, paused: bool) {
        self.put(PAUSED, paused, String::new(), if paused { "Paused" } else { "NotPaused" }, "");
    }

    fn put(&mut self, r#type: &str, holds: bool, severity: String, reason: &str, message: &str) {
        let unchanged = self.seen.conditions.get(r#type).filter(|old| old.is_true() == holds);
        let now = Timestamp::from_second(self.seen.now.as_second()).unwrap_or_default();
        let condition = Condition {
            r#type: r#type.to_owned(),
            status: if holds { "True" } else { "False" }.to_owned(),
            severity,
            reason: reason.to_owned(),
            message: message.chars().take(MESSAGE_LIMIT).collect(),
            last_transition_time: unchanged.map_or(now, |old| old.last_transition_time),
            observed_generation: self.generation,
        };
        match self.conditions.iter_mut().find(|old| old.r#type == r#type) {
            Some(old) => *old = condition,
            None => self.conditions.push(condition),
        }
    }

    /// The event for a change of `Ready` that a user would want to hear of.
    fn announcement(&self, ready: &Result<(), Problem>) -> Option<Event> {
        let before = self.seen.conditions.get(READY);
        let cause = (*self.seen.owner.key).clone();
        match ready {
            Ok(()) if before.is_some_and(|before| !before.is_true()) => {
                let message = "Azure matches the spec".to_owned();
                Some(Event { cause, warning: false, reason: READY, message })
            }
            Err(Problem { severity, reason, message })
                if *severity > Severity::Info
                    && before.is_none_or(|before| before.message != *message) =>
            {
                Some(Event { cause, warning: true, reason, message: message.clone() })
            }
            _ => None,
        }
    }

    /// Whether the conditions differ from the stored ones only in what is being waited for.
    fn is_progress(&self) -> bool {
        let waits = |it: &Condition| it.severity == "Info";
        let is_step = |it: &Condition| {
            waits(it) && it.r#type == READY
                || (waits(it) || it.is_true()) && self.of_children.contains(&&*it.r#type)
        };
        let (old, new) = (&self.seen.conditions.conditions, &self.conditions);
        new.iter().any(|it| it.r#type == READY && waits(it))
            && old.len() == new.len()
            && old.iter().zip(new).all(|(old, new)| {
                (&old.r#type, old.observed_generation) == (&new.r#type, new.observed_generation)
                    && (old == new || is_step(old) && is_step(new))
            })
    }

    /// Nothing, if the stored status already says all this.
    pub fn finish(mut self) -> Option<Update> {
        let mut status = match self.fields.take() {
            Value::Object(fields) => Value::Object(fields),
            _ => json!({}),
        };
        self.conditions.sort_by_key(|it| (it.r#type != READY, it.r#type.clone()));
        status["conditions"] = json!(self.conditions);
        let owner = &self.seen.owner;
        let mut stored: Value = owner.status();
        if status == stored {
            return None;
        }
        if let Some(conditions) = stored.get_mut("conditions") {
            *conditions = status["conditions"].clone();
        }
        let is_progress = status == stored && self.is_progress();
        let patch = json!([
            {"op": "test", "path": "/metadata/uid", "value": owner.meta.uid},
            {"op": "add", "path": "/status", "value": status},
        ]);
        let write = Write { key: (*owner.key).clone(), action: Action::Status(patch) };
        Some(Update { write, event: self.event, is_progress })
    }
}
