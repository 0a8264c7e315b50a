//! An Azure that is a map, and a journal of what was asked of it.

use std::collections::BTreeMap;

use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Put,
    Delete,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub verb: Verb,
    pub id: String,
    /// The error code of a refusal.
    pub result: Result<(), &'static str>,
}

#[derive(Default)]
pub struct Azure {
    /// The body of each resource, by ID. A body may name the `subnet` that it uses.
    pub resources: BTreeMap<String, Value>,
    pub journal: Vec<Call>,
    pub out_of_quota: bool,
}

pub const OUT_OF_QUOTA: &str = "QuotaExceeded";

/// Whether `id` is `outer`, or lives in it.
pub fn is_within(id: &str, outer: &str) -> bool {
    id.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Azure {
    pub fn put(&mut self, id: &str, parent: Option<&str>, body: Value) -> Result<(), &'static str> {
        let missing = |id: Option<&str>| id.is_some_and(|id| !self.resources.contains_key(id));
        let result = if missing(parent) {
            Err("ParentResourceNotFound")
        } else if missing(body["subnet"].as_str()) {
            Err("InvalidResourceReference")
        } else if self.out_of_quota {
            Err(OUT_OF_QUOTA)
        } else {
            self.resources.insert(id.to_owned(), body);
            Ok(())
        };
        self.journal.push(Call { verb: Verb::Put, id: id.to_owned(), result });
        result
    }

    /// Deletes a resource with all that lives in it, whoever's that is.
    pub fn delete(&mut self, id: &str) -> Result<(), &'static str> {
        let in_use = self.resources.iter().any(|(user, body)| {
            !is_within(user, id) && body["subnet"].as_str().is_some_and(|it| is_within(it, id))
        });
        let result = if in_use { Err("InUseSubnetCannotBeDeleted") } else { Ok(()) };
        if result.is_ok() {
            self.resources.retain(|other, _| !is_within(other, id));
        }
        self.journal.push(Call { verb: Verb::Delete, id: id.to_owned(), result });
        result
    }
}
