//! An object in one line, for reading what happened in a history.

use serde_json::Value;

use crate::aso::POLICY;
use crate::kubernetes::{Change, annotation, condition, finalizers, generation, is_deleting, text};

pub fn line(Change { key, new, .. }: &Change) -> String {
    format!("    {key}: {}", if new.is_null() { "gone".to_owned() } else { gist(new) })
}

pub fn gist(object: &Value) -> String {
    let ready = condition(object, "Ready");
    let marks = [
        is_deleting(object).then_some("deleting"),
        annotation(object, POLICY),
        annotation(object, "capaso/verdict"),
        annotation(object, "capaso/frozen").map(|_| "frozen"),
        ready["reason"].as_str(),
    ];
    let marks: Vec<&str> = marks.into_iter().flatten().collect();
    let (generation, held) = (generation(object), finalizers(object).len());
    format!(
        "generation {generation}, {held} finalizers, {} {}",
        marks.join(" "),
        text(&ready["message"])
    )
}
