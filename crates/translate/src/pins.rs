//! Defaults that could come out differently later, and so are remembered at first use.

use std::collections::BTreeMap;

use capaso_plan::{Object, keys};

/// By field path.
pub(crate) struct Pins(pub BTreeMap<String, String>);

impl Pins {
    pub fn of(object: &Object) -> Self {
        Self(object.meta.annotations.json(keys::PINNED))
    }

    pub fn or_default(&mut self, field: &str, given: Option<&str>, default: &str) -> String {
        match given {
            Some(given) => given.to_owned(),
            None => self.0.entry(field.to_owned()).or_insert_with(|| default.to_owned()).clone(),
        }
    }
}
