//! What tests impose for a while: faults, holds, locks and policies.

use std::collections::BTreeMap;

use http::Method;
use serde_json::{Value, json};

use crate::Lock;
use crate::id::Id;
use crate::message::Error;

pub enum Rule {
    Refuse(Method, Error),
    FailOperation(Method, Error),
    Hold,
    Lock(Lock),
    RequireTag(String),
    AppendTag(String, String),
    ApproveConnections,
    KeepFromJoining,
}

#[derive(Default)]
pub struct Rules {
    rules: BTreeMap<u64, (Id, Rule)>,
    added: u64,
}

impl Rules {
    pub fn add(&mut self, scope: Id, rule: Rule) -> u64 {
        self.added += 1;
        self.rules.insert(self.added, (scope, rule));
        self.added
    }

    pub fn remove(&mut self, key: u64) {
        self.rules.remove(&key);
    }

    fn on(&self, id: &Id) -> impl Iterator<Item = &Rule> {
        self.rules.values().filter(move |(scope, _)| scope.matches(id)).map(|(_, rule)| rule)
    }

    fn over(&self, id: &Id) -> impl Iterator<Item = &Rule> {
        let covers = |scope: &Id| scope.contains(id) || scope.matches(id);
        self.rules.values().filter(move |(scope, _)| covers(scope)).map(|(_, rule)| rule)
    }

    pub fn holds(&self, id: &Id) -> bool {
        self.on(id).any(|rule| matches!(rule, Rule::Hold))
    }

    pub fn approves_connections(&self, id: &Id) -> bool {
        self.over(id).any(|rule| matches!(rule, Rule::ApproveConnections))
    }

    pub fn keeps_from_joining(&self, id: &Id) -> bool {
        self.over(id).any(|rule| matches!(rule, Rule::KeepFromJoining))
    }

    pub fn operation_failure(&self, method: &Method, id: &Id) -> Option<Error> {
        self.on(id).find_map(|rule| match rule {
            Rule::FailOperation(failing, error) if failing == method => Some(error.clone()),
            _ => None,
        })
    }

    /// Refuses a call that a fault or a lock forbids.
    pub fn admit(&self, method: &Method, id: &Id) -> Result<(), Error> {
        for (scope, rule) in self.rules.values() {
            match rule {
                Rule::Refuse(refused, error) if refused == method && scope.matches(id) => {
                    return Err(error.clone());
                }
                Rule::Lock(level) if forbids(*level, scope, method, id) => {
                    let verb = if method == Method::DELETE { "delete" } else { "write" };
                    let message = format!(
                        "The scope '{id}' cannot perform {verb} operation because following scope(s) are locked: \
                         '{scope}'. Please remove the lock and try again."
                    );
                    return Err(Error::new(409, "ScopeLocked", message));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Runs Azure Policy on the body of a PUT: as in Azure, appending comes before denying.
    pub fn apply_policies(&self, id: &Id, body: &mut Value) -> Result<(), Error> {
        // Tag names have no case.
        let has = |body: &Value, name: &str| {
            body["tags"]
                .as_object()
                .is_some_and(|tags| tags.keys().any(|tag| tag.eq_ignore_ascii_case(name)))
        };
        for rule in self.over(id) {
            if let Rule::AppendTag(name, value) = rule
                && !has(body, name)
            {
                json_patch::merge(body, &json!({"tags": {name: value}}));
            }
        }
        for rule in self.over(id) {
            if let Rule::RequireTag(name) = rule
                && !has(body, name)
            {
                let message = format!(
                    "Resource '{}' was disallowed by policy. It needs the tag '{name}'.",
                    id.name()
                );
                return Err(Error::new(403, "RequestDisallowedByPolicy", message));
            }
        }
        Ok(())
    }
}

fn forbids(level: Lock, scope: &Id, method: &Method, id: &Id) -> bool {
    match *method {
        Method::GET => false,
        Method::DELETE => scope.contains(id) || id.contains(scope),
        _ => level == Lock::ReadOnly && scope.contains(id),
    }
}
