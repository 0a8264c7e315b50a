//! Bringing clusters in and taking them out again: adopt, convert, takeover and handback.

mod adopt;
mod convert;
mod real_capz;
mod taken_over;
mod takeover;

use std::path::Path;

use capaso_scenarios::{Ran, text};
use serde_json::Value;

fn path(path: &Path) -> &str {
    path.to_str().unwrap()
}

fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

/// Whether it is an object of CAPZ's API that a controller acts on.
fn is_owner(object: &Value) -> bool {
    let kind = text(&object["kind"]);
    kind.starts_with("Azure") && !kind.ends_with("Template") && !kind.ends_with("Identity")
}

#[track_caller]
fn assert_says(ran: &Ran, words: &str) {
    let said = format!("{}{}", ran.stdout, ran.stderr);
    assert!(said.contains(words), "{words:?} is not in:\n{said}");
}
