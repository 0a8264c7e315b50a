//! The commands that read a management cluster, and what an operator sees of a running capaso.

mod evidence;
mod foresight;
mod monitoring;
mod plan;
mod status;

use capaso_scenarios::{Ran, World};
use serde_json::Value;

/// Runs `capaso plan -f` on some objects.
async fn plan(world: &World, objects: &[Value], arguments: &[&str]) -> Ran {
    let file = tempfile::NamedTempFile::new().unwrap();
    let documents: Vec<String> = objects.iter().map(Value::to_string).collect();
    std::fs::write(&file, documents.join("\n---\n")).unwrap();
    world.capaso(&[&["plan", "-f", file.path().to_str().unwrap()], arguments].concat()).await
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
