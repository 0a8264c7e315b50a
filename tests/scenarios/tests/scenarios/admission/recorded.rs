//! CAPZ's own verdicts, from the folder that `CAPASO_UPSTREAM` names.

use std::{env, fs, path::PathBuf};

use capaso_bed::manifest;
use serde_json::Value;

use super::{
    assert_none,
    judges::{self, Write, shipped},
    text,
};

const DEFAULT: &str = "an unset field equals its default";
const CONDITION: &str =
    "it takes another object or a parser, so the controller reports a condition";
const HELD: &str = "the controller holds the deletion instead, so that pruning everything finishes";

/// The recorded writes that get the opposite verdict at admission, and why.
const DIFFERENCES: [(&str, &str); 17] = [
    ("cp create: ssh key not base64", CONDITION),
    ("cp create: label names a missing Cluster", CONDITION),
    ("cp create: two pod CIDRs", CONDITION),
    ("cp create: dnsServiceIP outside", CONDITION),
    ("pool update: last System pool becomes User", CONDITION),
    ("pool delete: last System pool", HELD),
    ("pool delete: System pool of a missing Cluster", HELD),
    ("cp update: networkDataplane unset", DEFAULT),
    ("cp update: outboundType set", DEFAULT),
    ("cp update: azureEnvironment set", DEFAULT),
    ("cp update: enablePrivateCluster unset to false", DEFAULT),
    ("pool update: scaleSetPriority set", DEFAULT),
    ("pool update: enableUltraSSD set", DEFAULT),
    ("cp create: zone outside azmk8s.io", "other clouds have other zones"),
    ("cp create: dnsServiceIP ends in .11", "AKS takes other addresses too"),
    ("cp update: nothing changes, extension has a scope", "an unchanged spec is never refused"),
    ("pool update: Windows pool becomes System", "AKS refuses it"),
];

#[tokio::test]
async fn verdicts_are_those_of_capz_apart_from_the_listed_differences() {
    let Some(folder) = env::var_os("CAPASO_UPSTREAM") else {
        return eprintln!("skipped: CAPASO_UPSTREAM is not set");
    };
    let folder = PathBuf::from(folder).join("recordings");
    let crds = shipped("crds");
    let is_served =
        |object: &Value| crds.iter().any(|crd| crd["spec"]["names"]["kind"] == object["kind"]);

    // No rule reads other objects, so a line's `context` is left out.
    let (mut cases, mut unserved, mut differences) = (Vec::new(), 0, 0);
    for line in fs::read_to_string(folder.join("admission-aks.jsonl")).unwrap().lines() {
        let line: Value = serde_json::from_str(line).unwrap();
        let (name, old) = (text(&line["name"]).to_owned(), line.get("old").cloned());
        if !is_served(old.as_ref().unwrap_or(&line["object"])) {
            unserved += 1;
            continue;
        }
        let differs = DIFFERENCES.iter().any(|(listed, _)| *listed == name);
        differences += usize::from(differs);
        let allowed = (line["allowed"] == true) != differs;
        match line["expect"].as_array() {
            Some(right) => assert!(
                right.contains(&if allowed { "accepted" } else { "refused" }.into()),
                "{name}"
            ),
            None => assert!(!differs, "{name} leaves no room for a difference"),
        }
        cases.push((Write { name, old, new: line["object"].clone() }, allowed));
    }
    assert_eq!(differences, DIFFERENCES.len());
    eprintln!("{} recorded writes; skipped {unserved} of kinds that have no CRD", cases.len());

    for case in fs::read_dir(&folder).unwrap().map(Result::unwrap) {
        let name = case.file_name().into_string().unwrap();
        if name.starts_with("aks-") {
            let objects = manifest::read(&case.path().join("input.yaml")).unwrap();
            for new in objects.into_iter().filter(is_served) {
                cases.push((Write { name: name.clone(), old: None, new }, true));
            }
        }
    }

    let (writes, allowed): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let mut mistakes = Vec::new();
    for (judge, verdicts) in
        [("server", judges::api_server(&writes).await), ("command", judges::command(&writes))]
    {
        for ((write, allowed), verdict) in writes.iter().zip(&allowed).zip(verdicts) {
            if verdict.is_ok() != *allowed {
                mistakes.push(format!("{}: the {judge} said {verdict:?}", write.name));
            }
        }
    }
    assert_none(&mistakes);
}
