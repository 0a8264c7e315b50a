//! A real API server and `capaso validate` agree on what is refused, and say why.

mod judges;
mod recorded;

use capaso_bed::manifest;
use serde_json::{Value, json};

use self::judges::{Write, shipped};

const CORPUS: [&str; 3] = [
    include_str!("control_plane.yaml"),
    include_str!("identity.yaml"),
    include_str!("machine_pool.yaml"),
];

/// The field, and a part of the message.
type Refusal = Option<(String, String)>;

fn corpus() -> (Vec<Write>, Vec<Refusal>) {
    let mut cases = Vec::new();
    for file in CORPUS.iter().flat_map(|text| manifest::parse(text).unwrap()) {
        for (name, case) in file["cases"].as_object().unwrap() {
            let old = case.get("old").map(|patch| patched(&file["base"], patch));
            let new = patched(old.as_ref().unwrap_or(&file["base"]), &case["new"]);
            let name = format!("{}: {name}", text(&new["kind"]));
            let refusal: Refusal = serde_json::from_value(case["refused"].clone()).unwrap();
            cases.push((Write { name, old, new }, refusal));
        }
    }
    cases.into_iter().unzip()
}

fn patched(object: &Value, patch: &Value) -> Value {
    let mut object = object.clone();
    for (key, value) in patch.as_object().unwrap() {
        let is_outside_spec = matches!(key.as_str(), "metadata" | "status");
        let target = if is_outside_spec { &mut object } else { &mut object["spec"] };
        json_patch::merge(target, &json!({key: value}));
    }
    object
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn assert_none(mistakes: &[String]) {
    assert!(mistakes.is_empty(), "\n{}", mistakes.join("\n"));
}

#[tokio::test]
async fn the_server_and_the_command_refuse_the_same_writes_for_the_same_reasons() {
    let (writes, refusals) = corpus();
    let mut mistakes = Vec::new();
    for (judge, verdicts) in
        [("server", judges::api_server(&writes).await), ("command", judges::command(&writes))]
    {
        for ((write, refusal), verdict) in writes.iter().zip(&refusals).zip(verdicts) {
            match (refusal, &verdict) {
                (None, Ok(())) => {}
                (Some((field, part)), Err(words))
                    if words.contains(field) && words.contains(part) => {}
                _ => mistakes.push(format!(
                    "{}: wanted {refusal:?}, the {judge} said {verdict:?}",
                    write.name
                )),
            }
        }
    }
    assert_none(&mistakes);
}

#[test]
fn the_corpus_breaks_every_rule() {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let mut rules = Vec::new();
    for crd in shipped("crds") {
        let spec = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
        for rule in list(&spec["x-kubernetes-validations"]) {
            rules.push(format!("spec{}: {}", text(&rule["fieldPath"]), text(&rule["message"])));
        }
    }
    for policy in shipped("manifests/policies") {
        let validations = list(&policy["spec"]["validations"]);
        rules.extend(validations.iter().map(|rule| text(&rule["message"]).to_owned()));
    }
    assert!(!rules.is_empty());

    for (field, part) in corpus().1.into_iter().flatten() {
        rules.retain(|rule| !(rule.starts_with(&format!("{field}: ")) && rule.contains(&part)));
    }
    assert_none(&rules);
}
