//! No CRD field, command or flag of a release disappears. `CAPASO_RECORD=1` writes this version's.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use clap::Args;
use serde_json::{Value, json};

fn still_has(file: &str, today: &BTreeSet<String>) {
    let releases = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/released");
    if std::env::var_os("CAPASO_RECORD").is_some() {
        let folder = releases.join(env!("CARGO_PKG_VERSION"));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(file), today.iter().map(|it| format!("{it}\n")).collect::<String>())
            .unwrap();
    }
    for release in fs::read_dir(releases).unwrap().map(|it| it.unwrap().path()) {
        let released = fs::read_to_string(release.join(file)).unwrap();
        let gone: Vec<&str> = released.lines().filter(|it| !today.contains(*it)).collect();
        assert!(gone.is_empty() && !released.is_empty(), "{release:?} had {gone:#?}");
    }
}

/// Each leaf with its type, once for each value that it allows.
fn leaves(schema: &Value, path: &str, found: &mut BTreeSet<String>) {
    if let Some(fields) = schema["properties"].as_object() {
        fields.iter().for_each(|(name, it)| leaves(it, &format!("{path}.{name}"), found));
    } else if let Some(inner) = schema.get("items").or(schema.get("additionalProperties")) {
        leaves(inner, &format!("{path}[]"), found);
    } else if let Some(values) = schema["enum"].as_array() {
        found.extend(values.iter().map(|it| format!("{path} {it}")));
    } else {
        found.insert(format!("{path} {}", schema["type"].as_str().unwrap_or("any")));
    }
}

#[test]
fn no_crd_field_disappears() {
    let mut found = BTreeSet::new();
    for crd in capaso_api::crds() {
        for version in crd.spec.versions.iter().filter(|it| it.served) {
            let root = format!("{} {} ", crd.spec.names.kind, version.name);
            leaves(&json!(version.schema)["openAPIV3Schema"], &root, &mut found);
        }
    }
    still_has("fields.txt", &found);
}

/// The words that begin the entries in a command's short help.
fn entries(arguments: &[&str]) -> Vec<String> {
    let output = Command::new(env!("CARGO_BIN_EXE_capaso")).args(arguments).arg("-h").output();
    let help = String::from_utf8(output.unwrap().stdout).unwrap();
    let listed = help.split("\n\n").filter(|it| !it.starts_with("Example"));
    let lines =
        listed.flat_map(str::lines).filter(|it| it.starts_with("  ") && !it.starts_with("       "));
    let words = lines.flat_map(|line| {
        let mut words = line.split_whitespace().map(|it| it.trim_end_matches([',', '.']));
        words.next().into_iter().chain(words.take_while(|it| it.starts_with("--")))
    });
    words.map(str::to_owned).collect()
}

#[test]
fn no_command_or_flag_disappears() {
    let mut found = BTreeSet::new();
    for command in entries(&[]).iter().filter(|it| !it.starts_with('-') && *it != "help") {
        let flags = entries(&[command]).into_iter().filter(|it| it.starts_with('-'));
        found.extend(flags.map(|flag| format!("{command} {flag}")));
    }
    // Those that are there only for CAPZ's Deployments are hidden.
    let run = capaso::command::run::Args::augment_args(clap::Command::new("run"));
    for flag in run.get_arguments() {
        let names = flag.get_long().into_iter().chain(flag.get_all_aliases().unwrap_or_default());
        found.extend(names.map(|name| format!("run --{name}")));
    }
    still_has("commands.txt", &found);
}
