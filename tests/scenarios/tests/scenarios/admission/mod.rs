//! A real API server and `capaso validate` agree on what is refused, and say why.

mod corpus;
mod frozen;
mod judges;
mod recorded;

use serde_json::{Value, json};

use self::{
    corpus::{Refusal, corpus},
    judges::{Verdict, Write, shipped},
};

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn spec_path(kind: &Value) -> &'static str {
    if text(kind).ends_with("Template") { "spec.template.spec" } else { "spec" }
}

fn assert_none(mistakes: &[String]) {
    assert!(mistakes.is_empty(), "\n{}", mistakes.join("\n"));
}

fn assert_verdicts(writes: &[Write], refusals: &[Refusal], verdicts: Vec<Verdict>) {
    let mut mistakes = Vec::new();
    for ((write, refusal), verdict) in writes.iter().zip(refusals).zip(verdicts) {
        match (refusal, &verdict) {
            (None, Ok(())) => {}
            (Some((field, part)), Err(words)) if words.contains(field) && words.contains(part) => {}
            _ => mistakes.push(format!("{}: wanted {refusal:?}, got {verdict:?}", write.name)),
        }
    }
    assert_none(&mistakes);
}

#[tokio::test]
async fn the_server_gives_each_write_its_verdict_and_reason() {
    let (writes, refusals) = corpus();
    assert_verdicts(&writes, &refusals, judges::api_server(&writes).await);
}

#[test]
fn the_command_gives_each_write_its_verdict_and_reason() {
    let (writes, refusals) = corpus();
    assert_verdicts(&writes, &refusals, judges::command(&writes));
}

#[test]
fn the_corpus_breaks_every_rule() {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let mut rules = Vec::new();
    for crd in shipped("crds") {
        let root = spec_path(&crd["spec"]["names"]["kind"]);
        let schema = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
        let spec = root.split('.').fold(schema, |schema, name| &schema["properties"][name]);
        for rule in list(&spec["x-kubernetes-validations"]) {
            rules.push(format!("{root}{}: {}", text(&rule["fieldPath"]), text(&rule["message"])));
        }
    }
    // The policy for frozen ASO objects has a scenario of its own.
    let is_for_a_kind = |it: &Value| it["metadata"]["name"] != "capaso-aso-frozen-objects";
    for policy in shipped("manifests/policies").into_iter().filter(is_for_a_kind) {
        let validations = list(&policy["spec"]["validations"]);
        rules.extend(validations.iter().map(|rule| text(&rule["message"]).to_owned()));
    }
    assert!(!rules.is_empty());

    for (field, part) in corpus().1.into_iter().flatten() {
        rules.retain(|rule| !(rule.starts_with(&format!("{field}: ")) && rule.contains(&part)));
    }
    assert_none(&rules);
}

#[tokio::test]
async fn only_the_dry_run_of_cluster_api_may_change_a_template() {
    let template = |sku: &str, max_pods: u32, annotations: &Value| {
        json!({
            "apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1",
            "kind": "AzureManagedMachinePoolTemplate",
            "metadata": {"name": "workers", "annotations": annotations},
            "spec": {"template": {"spec": {"mode": "User", "sku": sku, "maxPods": max_pods}}},
        })
    };
    let (plain, marked) = (json!({}), json!({"topology.cluster.x-k8s.io/dry-run": ""}));
    let server = judges::with_crds().await;
    judges::enforce_policies(&server).await;
    server.objects().unwrap().apply(&template("small", 30, &plain)).await.unwrap();

    assert_eq!(judges::dry_run(&server, &template("large", 50, &marked)), Ok(()));
    let refusal = judges::dry_run(&server, &template("large", 30, &plain)).unwrap_err();
    assert!(refusal.contains("spec.template.spec.sku: cannot be changed"), "{refusal}");
    let refusal = judges::dry_run(&server, &template("small", 5, &marked)).unwrap_err();
    assert!(refusal.contains("from 10 to 250"), "{refusal}");
}

/// Server-side apply keeps such a null, and the server refuses it.
#[tokio::test]
async fn a_plain_create_drops_the_null_of_an_enumeration_or_in_a_map() {
    let pool = json!({
        "apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1",
        "kind": "AzureManagedMachinePool",
        "metadata": {"name": "workers"},
        "spec": {"mode": "User", "sku": "any", "scaleSetPriority": null, "nodeLabels": {"a": null}},
    });
    let server = judges::with_crds().await;
    let objects = server.objects().unwrap();
    let refusal = format!("{:#}", objects.apply(&pool).await.unwrap_err());
    assert!(refusal.contains("spec.scaleSetPriority"), "{refusal}");

    let stored = objects.create(&pool).await.unwrap();
    assert_eq!(stored["spec"].get("scaleSetPriority"), None);
    assert_eq!(stored["spec"]["nodeLabels"], json!({}));
}
