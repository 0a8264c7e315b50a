//! docs/api.md: every field of the CRDs, as tables.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::root;

const FILE: &str = "docs/api.md";

const INTRODUCTION: &str = "\
<!-- Generated from crates/api by `cargo xtask generate`. Do not edit. -->

# API reference

Every kind is namespaced, in `infrastructure.cluster.x-k8s.io/v1beta1`. The `AzureASO` kinds are served as `v1alpha1` too.
`kubectl explain` shows the same text.
A default inside a block applies only when the block is present.
";

/// Writes the page unless `only_check`, and returns whether it was current already.
pub fn update(only_check: bool) -> Result<bool> {
    let (file, page) = (root().join(FILE), render()?);
    if fs::read_to_string(&file).is_ok_and(|present| present == page) {
        return Ok(true);
    }
    if only_check {
        eprintln!("out of date: {FILE}");
    } else {
        fs::write(file, page)?;
        eprintln!("updated {FILE}");
    }
    Ok(false)
}

fn render() -> Result<String> {
    let (mut contents, mut sections) = (String::new(), String::new());
    for crd in capaso_api::crds() {
        let kind = &crd.spec.names.kind;
        let version = serde_json::to_value(crd.spec.versions.last())?;
        let schema = &version["schema"]["openAPIV3Schema"];
        contents += &format!("- [{kind}](#{})\n", kind.to_lowercase());
        sections += &format!("\n## {kind}\n\n{}", text(&schema["description"]));
        for short_name in crd.spec.names.short_names.iter().flatten() {
            sections += &format!(" Short name: `{short_name}`.");
        }
        sections += "\n";
        if let Some(made) = kind.strip_suffix("Template") {
            sections += &template(made, schema)?;
        }
        let parts = if kind.ends_with("Template") { &["status"][..] } else { &["spec", "status"] };
        for part in parts.iter().filter(|part| schema["properties"].get(part).is_some()) {
            sections += &format!("\n| Field of `{part}` | Type | Description |\n|---|---|---|\n");
            sections += &rows(&schema["properties"][part], "");
        }
    }
    Ok(format!("{INTRODUCTION}\n{contents}{sections}"))
}

/// Tells only how a template differs from the kind that it makes.
fn template(made: &str, schema: &Value) -> Result<String> {
    let crd = capaso_api::crd(made).with_context(|| format!("there is no kind {made}"))?;
    let version = serde_json::to_value(crd.spec.versions.last())?;
    let of_kind = paths(&version["schema"]["openAPIV3Schema"]["properties"]["spec"], "");
    let own =
        paths(&schema["properties"]["spec"]["properties"]["template"]["properties"]["spec"], "");
    let mut text = format!(
        "\n`spec.template.metadata` takes `labels` and `annotations`. `spec.template.spec` is the \
         `spec` of an [{made}](#{}), with no top-level field required.\n",
        made.to_lowercase()
    );
    for (words, all, others) in [("lacks", &of_kind, &own), ("also accepts", &own, &of_kind)] {
        let differs = |path: &str| all.contains(path) && !others.contains(path);
        let names: Vec<_> = all
            .iter()
            .filter(|path| {
                differs(path) && !path.rsplit_once('.').is_some_and(|(block, _)| differs(block))
            })
            .map(|path| format!("`{path}`"))
            .collect();
        if !names.is_empty() {
            text += &format!("It {words} {}.\n", names.join(", "));
        }
    }
    Ok(text)
}

fn paths(block: &Value, prefix: &str) -> BTreeSet<String> {
    let fields = block["properties"].as_object().into_iter().flatten();
    fields
        .flat_map(|(name, field)| {
            let inner = field.get("items").unwrap_or(field);
            paths(inner, &format!("{prefix}{name}.")).into_iter().chain([format!("{prefix}{name}")])
        })
        .collect()
}

/// Required fields come first, and a block's fields follow it.
fn rows(block: &Value, prefix: &str) -> String {
    let is_required = |name: &str| list(&block["required"]).iter().any(|required| required == name);
    let mut fields: Vec<_> = block["properties"].as_object().into_iter().flatten().collect();
    fields.sort_by_key(|(name, _)| (!is_required(name), name.to_lowercase()));
    let mut table = String::new();
    for (name, field) in fields {
        let required = if is_required(name) { ", required" } else { "" };
        let description = describe(field).replace('|', "\\|");
        table +=
            &format!("| `{prefix}{name}` | {}{required} | {description} |\n", type_name(field));
        table += &rows(field, &format!("{prefix}{name}."));
        table += &rows(&field["items"], &format!("{prefix}{name}[]."));
    }
    table
}

fn type_name(field: &Value) -> String {
    match text(&field["type"]) {
        "array" => format!("list of {}s", type_name(&field["items"])),
        "object" if field["additionalProperties"].is_object() => {
            format!("map of {}s", type_name(&field["additionalProperties"]))
        }
        "" if field["x-kubernetes-int-or-string"] == true => "integer or string".into(),
        name => name.into(),
    }
}

fn describe(field: &Value) -> String {
    let code =
        |value: &Value| format!("`{}`", value.as_str().map_or(value.to_string(), Into::into));
    let mut description = text(&field["description"]).to_owned();
    let values: Vec<_> = list(&field["enum"]).iter().map(code).collect();
    if !values.is_empty() {
        description += &format!(" Values: {}.", values.join(", "));
    }
    description += &match (field["minimum"].as_f64(), field["maximum"].as_f64()) {
        (Some(lowest), Some(highest)) => format!(" From {lowest} to {highest}."),
        (Some(lowest), None) => format!(" At least {lowest}."),
        (None, Some(highest)) => format!(" At most {highest}."),
        (None, None) => String::new(),
    };
    if let Some(default) = field.get("default") {
        description += &format!(" Default: {}.", code(default));
    }
    description
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
