//! Azure without what depends on the order of events, so that two runs can be compared.

use std::collections::BTreeMap;

use serde_json::Value;

/// What Azure makes up, besides GUIDs.
const INCIDENTAL: [&str; 7] = [
    "etag",
    "eTag",
    "ipAddress",
    "macAddress",
    "privateIPAddress",
    "provisioningState",
    "timeCreated",
];
const GUID_LENGTH: usize = 36;

/// A line for each value of each resource, sorted.
pub fn essence(resources: &BTreeMap<String, Value>) -> Vec<String> {
    let mut lines = Vec::new();
    for (id, body) in resources {
        flatten(&without_guids(id), body, id.contains("-batch-"), &mut lines);
    }
    let mut lines: Vec<String> = lines.iter().map(|line| without_numbers(line)).collect();
    lines.sort();
    lines
}

/// The lines that only one side has.
pub fn differences(found: &[String], expected: &[String]) -> String {
    let mut surplus: BTreeMap<&str, i32> = BTreeMap::new();
    for (lines, sign) in [(found, 1), (expected, -1)] {
        lines.iter().for_each(|line| *surplus.entry(line).or_default() += sign);
    }
    let differing = surplus.into_iter().filter(|(_, count)| *count != 0).take(20);
    differing.map(|(line, count)| format!("  {count:+} {line}\n")).collect()
}

fn flatten(path: &str, value: &Value, is_a_pools: bool, lines: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            for (name, field) in fields {
                let name = name.as_str();
                // Machines get their zones and SSH ports in the order of their coming.
                let is_first_come = (is_a_pools && name == "zones")
                    || (name == "frontendPort" && path.contains("inboundNatRules"));
                if !INCIDENTAL.contains(&name) && !is_first_come {
                    flatten(&format!("{path} {name}"), field, is_a_pools, lines);
                }
            }
        }
        Value::Array(items) => items.iter().for_each(|it| flatten(path, it, is_a_pools, lines)),
        Value::String(text) => lines.push(format!("{path} {}", without_guids(text))),
        scalar => lines.push(format!("{path} {scalar}")),
    }
}

/// A pool never uses a machine's number twice.
pub fn without_numbers(line: &str) -> String {
    let mut pieces = line.split("-batch-");
    let head = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(head, |all, piece| all + "-batch-#" + piece.get(5..).unwrap_or_default())
}

fn without_guids(text: &str) -> String {
    let is_guid = |it: &str| {
        it.len() == GUID_LENGTH && it.chars().all(|it| it == '-' || it.is_ascii_hexdigit())
    };
    text.split('/').map(|it| if is_guid(it) { "#" } else { it }).collect::<Vec<_>>().join("/")
}
