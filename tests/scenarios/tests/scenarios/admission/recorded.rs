//! CAPZ's own verdicts, from the folder that `CAPASO_UPSTREAM` names.

use std::{env, fs, path::PathBuf};

use capaso_bed::manifest;
use serde_json::Value;

use super::{
    assert_none,
    judges::{self, Verdict, Write, shipped},
    text,
};

const DEFAULT: &str = "an unset field equals its default";
const CONDITION: &str =
    "it takes another object or a parser, so the controller reports a condition";
const HELD: &str = "the controller holds the deletion instead, so that pruning everything finishes";

/// The recorded writes that get the opposite verdict at admission, and why.
const DIFFERENCES: [(&str, &str); 26] = [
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
    ("AzureCluster: extendedLocation with its gate off", "edge zones need no gate"),
    ("AzureCluster: cloudProviderConfigOverrides on create", "CAPZ takes a creation for a change"),
    ("AzureClusterTemplate: no subnets", "CAPZ refuses its own defaults"),
    ("AzureClusterTemplate: only a cluster subnet", "an AzureCluster may have just that"),
    ("AzureMachine: no cluster label", CONDITION),
    ("AzureMachine: SSH key not base64", CONDITION),
    ("AzureMachine: SSH key bm90IGEga2V5", CONDITION),
    ("AzureMachinePool: SSH key bm90IGEga2V5", CONDITION),
    ("AzureMachinePool: Flexible on 1.25", CONDITION),
];

const CRASHES: [&str; 3] = ["could not be checked", "resulted in error", "evaluating rule"];

/// The command has the parser that the server lacks, so there it agrees with CAPZ.
const PARSED_BY_THE_COMMAND: [&str; 4] = [
    "cp create: ssh key not base64",
    "AzureMachine: SSH key not base64",
    "AzureMachine: SSH key bm90IGEga2V5",
    "AzureMachinePool: SSH key bm90IGEga2V5",
];

#[tokio::test]
async fn the_server_agrees_with_capz_apart_from_the_listed_differences() {
    if let Some((writes, allowed)) = recorded() {
        assert_verdicts(&writes, &allowed, judges::api_server(&writes).await);
    }
}

#[test]
fn the_command_agrees_with_capz_apart_from_the_listed_differences() {
    if let Some((writes, mut allowed)) = recorded() {
        for (write, allowed) in writes.iter().zip(&mut allowed) {
            let is_beyond_aso = write.new.to_string().contains("NvmeDisk");
            *allowed &= !is_beyond_aso && !PARSED_BY_THE_COMMAND.contains(&write.name.as_str());
        }
        assert_verdicts(&writes, &allowed, judges::command(&writes));
    }
}

/// Each recorded write, and every object of the recorded cases, with whether capaso should take it.
fn recorded() -> Option<(Vec<Write>, Vec<bool>)> {
    let Some(folder) = env::var_os("CAPASO_UPSTREAM") else {
        eprintln!("skipped: CAPASO_UPSTREAM is not set");
        return None;
    };
    let folder = PathBuf::from(folder).join("recordings");
    let crds = shipped("crds");
    let is_served =
        |object: &Value| crds.iter().any(|crd| crd["spec"]["names"]["kind"] == object["kind"]);

    // No rule reads other objects, so a line's `context` is left out.
    let (mut cases, mut differences) = (Vec::new(), 0);
    let files = ["admission-aks.jsonl", "admission-self.jsonl"]
        .map(|name| fs::read_to_string(folder.join(name)).unwrap());
    for line in files.iter().flat_map(|text| text.lines()) {
        let line: Value = serde_json::from_str(line).unwrap();
        let (name, old) = (text(&line["name"]).to_owned(), line.get("old").cloned());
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

    for case in fs::read_dir(&folder).unwrap().map(Result::unwrap) {
        let name = case.file_name().into_string().unwrap();
        if name.starts_with("aks-") || name.starts_with("self-") {
            let objects = manifest::read(&case.path().join("input.yaml")).unwrap();
            for new in objects.into_iter().filter(is_served) {
                cases.push((Write { name: name.clone(), old: None, new }, true));
            }
        }
    }

    Some(cases.into_iter().unzip())
}

fn assert_verdicts(writes: &[Write], allowed: &[bool], verdicts: Vec<Verdict>) {
    let mut mistakes = Vec::new();
    for ((write, allowed), verdict) in writes.iter().zip(allowed).zip(verdicts) {
        // A rule that fails to run refuses too, but for no reason that a user could mend.
        let crashed = |words: &String| CRASHES.iter().any(|crash| words.contains(crash));
        if verdict.is_ok() != *allowed || verdict.as_ref().is_err_and(crashed) {
            mistakes.push(format!("{}: {verdict:?}", write.name));
        }
    }
    assert_none(&mistakes);
}
