//! Trees as Mermaid flowcharts, which GitHub and GitLab draw.

use std::collections::BTreeMap;

use capaso_plan::Key;
use serde_json::{Value, json};

use super::{Node, State};
use crate::manifest::{cluster_of, key_of, parent_among, text};
use crate::terminal::one_line;

const HEADER: &str = "flowchart LR\n";
const CLASSES: &str = "  classDef ready stroke:#2da44e\n  classDef waiting stroke:#bf8700,stroke-dasharray:4\n  classDef failed stroke:#cf222e,stroke-width:3px\n";

/// A box with a line for each text that is not empty.
fn shape(number: usize, lines: &[&str]) -> String {
    let letter = |it: char| {
        if it.is_alphanumeric() || " -./,:".contains(it) {
            it.to_string()
        } else {
            format!("#{};", u32::from(it))
        }
    };
    let lines = lines
        .iter()
        .filter(|it| !it.is_empty())
        .map(|line| one_line(line).chars().map(letter).collect());
    format!("  n{number}[\"{}\"]", lines.collect::<Vec<String>>().join("<br>"))
}

pub fn of_trees(roots: &[Node]) -> String {
    let (mut chart, mut count) = (HEADER.to_owned(), 0);
    let mut pending: Vec<(&Node, Option<usize>)> =
        roots.iter().rev().map(|root| (root, None)).collect();
    while let Some((node, parent)) = pending.pop() {
        let class = match node.state {
            State::Ready => "ready",
            State::Waiting | State::Deleting => "waiting",
            State::Blocked | State::Failed => "failed",
        };
        let state = format!("{:?} {}", node.state, node.reason.trim_start_matches("Failed"));
        chart += &format!(
            "{}:::{class}\n",
            shape(count, &[&node.kind, &node.name, state.trim_end(), &node.marks()])
        );
        chart.extend(parent.map(|parent| format!("  n{parent} --> n{count}\n")));
        pending.extend(node.children.iter().rev().map(|child| (child, Some(count))));
        count += 1;
    }
    chart + CLASSES
}

/// The part of an ASO object that [`of_objects`] reads.
pub fn outline(object: &Value) -> Value {
    let spec = json!({"azureName": object["spec"]["azureName"], "owner": object["spec"]["owner"]});
    json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "metadata": object["metadata"], "spec": spec})
}

/// ASO objects, each below the one that its `spec.owner` names, or else below its Cluster.
pub fn of_objects(objects: &[Value]) -> String {
    let keys: Vec<Key> = objects.iter().map(key_of).collect();
    let mut namesakes: BTreeMap<(&str, String), Vec<&Key>> = BTreeMap::new();
    for (key, object) in keys.iter().zip(objects) {
        for name in [&key.name, text(&object["spec"]["azureName"])] {
            namesakes.entry((&key.namespace, name.to_lowercase())).or_default().push(key);
        }
    }
    let mut numbers: BTreeMap<Key, usize> = keys.iter().cloned().zip(0..).collect();
    let (mut boxes, mut arrows) = (String::new(), String::new());
    for (number, (key, object)) in keys.iter().zip(objects).enumerate() {
        let owner = &object["spec"]["owner"];
        let name =
            owner["name"].as_str().or(text(&owner["armId"]).rsplit('/').next()).unwrap_or_default();
        let candidates =
            namesakes.get(&(&key.namespace, name.to_lowercase())).filter(|_| !name.is_empty());
        let parent = parent_among(object, candidates.into_iter().flatten().copied())
            .cloned()
            .or_else(|| cluster_of(object));
        if let Some(parent) = parent {
            let next = objects.len() + numbers.len();
            let above = numbers.entry(parent).or_insert_with_key(|cluster| {
                boxes += &(shape(next, &["Cluster", &cluster.name]) + "\n");
                next
            });
            arrows += &format!("  n{above} --> n{number}\n");
        }
        boxes += &(shape(number, &[&key.kind.name, &key.name]) + "\n");
    }
    format!("{HEADER}{boxes}{arrows}")
}
