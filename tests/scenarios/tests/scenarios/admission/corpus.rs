//! Turns the YAML files of this folder into writes and the verdicts that they deserve.

use capaso_bed::manifest;
use serde_json::{Value, json};

use super::{judges::Write, spec_path, text};

const FILES: [&str; 8] = [
    include_str!("aso_managed.yaml"),
    include_str!("cluster.yaml"),
    include_str!("control_plane.yaml"),
    include_str!("identity.yaml"),
    include_str!("machine.yaml"),
    include_str!("machine_pool.yaml"),
    include_str!("pool.yaml"),
    include_str!("templates.yaml"),
];

/// The field, and a part of the message.
pub type Refusal = Option<(String, String)>;

pub fn corpus() -> (Vec<Write>, Vec<Refusal>) {
    let mut cases = Vec::new();
    for file in FILES.iter().flat_map(|text| manifest::parse(text).unwrap()) {
        let kind = text(&file["base"]["kind"]);
        let has_template = kind != "AzureClusterIdentity"
            && !kind.starts_with("AzureMachinePool")
            && !kind.ends_with("Template");
        for (name, case) in file["cases"].as_object().unwrap() {
            let mut old = case.get("old").map(|patch| patched(&file["base"], patch));
            if let Some(spec) = case.get("oldSpec") {
                old.get_or_insert(file["base"].clone())["spec"] = spec.clone();
            }
            let mut new = old.clone().unwrap_or(file["base"].clone());
            match case.get("spec") {
                Some(spec) => new["spec"] = spec.clone(),
                None => new = patched(&new, &case["new"]),
            }
            let refusal: Refusal = serde_json::from_value(case["refused"].clone()).unwrap();
            if has_template && case["template"] != "skipped" {
                let write = Write {
                    name: format!("{kind}Template: {name}"),
                    old: old.as_ref().map(template),
                    new: template(&new),
                };
                let refusal = refusal.clone().filter(|_| case["template"] != "accepted");
                let moved = |field: String| field.replacen("spec.", "spec.template.spec.", 1);
                cases.push((write, refusal.map(|(field, part)| (moved(field), part))));
            }
            cases.push((Write { name: format!("{kind}: {name}"), old, new }, refusal));
        }
    }
    cases.into_iter().unzip()
}

fn patched(object: &Value, patch: &Value) -> Value {
    let mut object = object.clone();
    let spec = format!("/{}", spec_path(&object["kind"]).replace('.', "/"));
    for (key, value) in patch.as_object().unwrap() {
        let target = if matches!(key.as_str(), "metadata" | "status") { "" } else { &spec };
        json_patch::merge(object.pointer_mut(target).unwrap(), &json!({key: value}));
    }
    object
}

/// The template that would make this object.
fn template(object: &Value) -> Value {
    let mut spec = object["spec"].clone();
    for field in ["controlPlaneEndpoint", "dnsPrefix", "nodeResourceGroupName", "sshPublicKey"] {
        if object["kind"] != "AzureMachine" {
            spec.as_object_mut().unwrap().remove(field);
        }
    }
    if let Some(Value::Object(member)) = spec.get_mut("fleetsMember") {
        member.remove("name");
    }
    json!({
        "apiVersion": object["apiVersion"],
        "kind": format!("{}Template", text(&object["kind"])),
        "metadata": object["metadata"],
        "spec": {"template": {"spec": spec}},
    })
}
