//! Specs drawn from the CRDs' schemas give a field's path, or ASO objects that can be stored.
//!
//! `PROPTEST_CASES` asks for a longer search.

use std::collections::BTreeSet;

use capaso::admission;
use capaso_aso::ArmId;
use capaso_plan::Entry;
use capaso_simulation::aso::kinds::place;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::fixture::{AZURE_CLUSTER, CONTROL_PLANE, Fixture, IDENTITY, POOL};
use crate::view::{Memory, permissive};

/// No ID may gain this segment.
const ELSEWHERE: &str = "/elsewhere";
const HOSTILE: [&str; 10] = [
    "a/elsewhere/b",
    "../elsewhere/b",
    "..",
    "a?b=/elsewhere/c",
    "a%2Felsewhere",
    "it's \"quoted\"",
    "two\nlines: 1",
    "資源",
    " ",
    "{{ .Values }}$(id)",
];

struct Generator(Rng);

impl Generator {
    fn one_of<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.0.usize(..all.len())].clone()
    }

    /// Required fields, and about `extra` of the others.
    fn block(&mut self, schema: &Value, extra: usize) -> Value {
        let fields = schema["properties"].as_object().unwrap();
        let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
        let mut block = json!({});
        for (name, field) in fields {
            if required.contains(&json!(name)) || self.0.usize(..fields.len()) < extra {
                block[name] = self.value(name, field);
            }
        }
        block
    }

    fn value(&mut self, name: &str, schema: &Value) -> Value {
        if let Some(values) = schema["enum"].as_array() {
            return self.one_of(values);
        }
        match schema["type"].as_str() {
            Some("object") if schema["properties"].is_object() => self.block(schema, 2),
            Some("object") => {
                json!({self.text("key"): self.value(name, &schema["additionalProperties"])})
            }
            Some("array") => {
                (0..self.0.u8(..3)).map(|_| self.value(name, &schema["items"])).collect()
            }
            Some("boolean") => self.0.bool().into(),
            Some("integer") => {
                let number: i64 =
                    self.one_of(&[-1, 0, 1, 2, 4, 10, 30, 128, 443, 5000, i32::MAX.into()]);
                let [least, most] =
                    ["minimum", "maximum"].map(|it| schema[it].as_f64().map(|it| it as i64));
                number.clamp(least.unwrap_or(i64::MIN), most.unwrap_or(i64::MAX)).into()
            }
            _ if schema["pattern"].is_string() => {
                let pattern = regex::Regex::new(schema["pattern"].as_str().unwrap()).unwrap();
                let known = ["1", "10m", "10s", "0.5", "https://example.test"];
                known.into_iter().find(|it| pattern.is_match(it)).unwrap_or_default().into()
            }
            _ => self.text(name).into(),
        }
    }

    /// Mostly what the field's name leads one to expect.
    fn text(&mut self, name: &str) -> String {
        let (name, number) = (name.to_lowercase(), self.0.u8(1..4));
        match self.0.u8(..16) {
            0..3 => self.one_of(&HOSTILE).to_owned(),
            3 => "a".repeat(self.one_of(&[0, 64, 81, 260])),
            _ if name.contains("cidr") || name.contains("ranges") => format!("10.{number}.0.0/16"),
            _ if name.contains("ip") && !name.contains("name") => format!("10.0.0.{number}0"),
            _ if name.contains("version") => format!("v1.3{number}.0"),
            _ if name.ends_with("id") && !name.contains("subscription") => {
                format!(
                    "/subscriptions/sub/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/n/subnets/s{number}"
                )
            }
            // They differ, and yet come to the same name in Kubernetes.
            _ => self.one_of(&["one", "one", "One", "two", "a_b", "a.b", "a-b"]).to_owned(),
        }
    }
}

fn spec_schema(kind: &str) -> Value {
    let crd = capaso_api::crds().into_iter().find(|it| it.spec.names.kind == kind).unwrap();
    json!(crd.spec.versions[0].schema)["openAPIV3Schema"]["properties"]["spec"].take()
}

fn references(spec: &Value) -> Vec<&str> {
    match spec {
        Value::Object(fields) => {
            fields.values().flat_map(references).chain(spec["armId"].as_str()).collect()
        }
        Value::Array(items) => items.iter().flat_map(references).collect(),
        _ => Vec::new(),
    }
}

/// This holds without admission, on which safety never rests.
fn check_id(entry: &Entry) -> Result<(), String> {
    let id = entry.id.as_str();
    let ending = format!(
        "/{}/{}",
        place(&entry.kind.name).segment,
        entry.spec["azureName"].as_str().unwrap()
    );
    let built = references(&entry.spec).into_iter().filter(|it| it.starts_with("/subscriptions/"));
    match built.chain([id]).find(|it| it.contains(ELSEWHERE) || ArmId::parse(it).is_none()) {
        Some(id) => Err(format!("a name has steered the ID {id:?}")),
        None if !id.ends_with(&ending) => {
            Err(format!("{id:?} is not that of a {}", entry.kind.name))
        }
        None => Ok(()),
    }
}

/// Tells whether the spec gave objects.
fn check(fixture: &Fixture, kind: &str) -> Result<bool, String> {
    let plans = Memory::of(fixture).plans(&permissive());
    plans.iter().flatten().flat_map(|it| &it.entries).try_for_each(check_id)?;
    let findings = admission::check(fixture.objects(kind).next().unwrap(), None);
    if let Some(finding) = findings.iter().find(|it| !it.path.starts_with("spec")) {
        return Err(format!("no field: {finding}"));
    }
    if !findings.is_empty() {
        return Ok(false);
    }
    let rendering = fixture.render();
    let errors: Vec<_> = rendering.remarks.iter().filter(|it| it.is_error).collect();
    if let Some(remark) =
        errors.iter().find(|it| !it.text.contains("spec") && !it.text.contains("metadata."))
    {
        return Err(format!("no field: {remark}"));
    }
    if !errors.is_empty() {
        return Ok(false);
    }
    let legal =
        regex::Regex::new(r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$")
            .unwrap();
    let mut names = BTreeSet::new();
    for object in &rendering.objects {
        let (kind, name) =
            (object["kind"].as_str().unwrap(), object["metadata"]["name"].as_str().unwrap());
        if !legal.is_match(name) || name.len() > 253 || !names.insert((kind, name)) {
            return Err(format!("the name of {kind} {name:?} is illegal or taken"));
        }
        if let Some(finding) = admission::check_aso(object).first() {
            return Err(format!("in its {kind}, {finding}"));
        }
    }
    Ok(!names.is_empty())
}

fn holds_for(fixture: &str, kind: &str) {
    let cases = std::env::var("PROPTEST_CASES").map_or(200, |it| it.parse().unwrap());
    let (fixture, schema) = (Fixture::load(fixture), spec_schema(kind));
    let (mut rendered, mut failures) = (0, Vec::new());
    for seed in 0..cases {
        let mut generator = Generator(Rng::with_seed(seed));
        // The fixture has the required fields.
        let spec = generator.block(&json!({"properties": schema["properties"]}), 2);
        match check(&fixture.with(kind, spec.clone()), kind) {
            Ok(has_objects) => rendered += u64::from(has_objects),
            Err(why) => failures.push(format!("{why}\n    seed {seed}: {spec}")),
        }
    }
    println!("{kind}: {rendered} of {cases} specs gave objects");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(rendered > cases / 10 && rendered < cases);
}

#[test]
fn any_control_plane() {
    holds_for("minimal", CONTROL_PLANE);
}

#[test]
fn any_managed_pool() {
    holds_for("minimal", POOL);
}

#[test]
fn any_identity() {
    holds_for("minimal", IDENTITY);
}

#[test]
fn any_azure_cluster() {
    holds_for("network-minimal", AZURE_CLUSTER);
}

#[test]
fn any_machine() {
    holds_for("machines-no-zones", "AzureMachine");
}

#[test]
fn any_machine_pool() {
    holds_for("machine-pools", "AzureMachinePool");
}

#[test]
fn a_limit_shows_while_the_cluster_waits_for_something_else() {
    let cases = [
        ("network-minimal", AZURE_CLUSTER, json!({"resourceGroup": "a".repeat(91)})),
        (
            "network-minimal",
            AZURE_CLUSTER,
            json!({"extendedLocation": {"name": "", "type": "EdgeZone"}}),
        ),
        (
            "minimal",
            CONTROL_PLANE,
            json!({"identityRef": {"name": "absent"}, "kubeletUserAssignedIdentity": "a"}),
        ),
    ];
    for (fixture, kind, spec) in cases {
        assert_eq!(
            check(&Fixture::load(fixture).with(kind, spec.clone()), kind),
            Ok(false),
            "{spec}"
        );
    }
}

#[test]
fn tags_and_labels_stay_text() {
    let places = [
        ("minimal", CONTROL_PLANE, "additionalTags", "ManagedCluster", "tags"),
        ("minimal", POOL, "nodeLabels", "ManagedClustersAgentPool", "nodeLabels"),
        ("network-minimal", AZURE_CLUSTER, "additionalTags", "ResourceGroup", "tags"),
        ("machines-no-zones", "AzureMachine", "additionalTags", "VirtualMachine", "tags"),
    ];
    for ((fixture, kind, field, aso_kind, aso_field), text) in
        places.iter().flat_map(|it| HOSTILE.map(|text| (it, text)))
    {
        let fixture = Fixture::load(fixture).with(kind, json!({*field: {text: text}}));
        let plans = Memory::of(&fixture).plans(&permissive());
        let mut entries = plans.iter().flat_map(|it| &it.as_ref().unwrap().entries);
        assert_eq!(
            entries.find(|it| it.kind.name == *aso_kind).unwrap().spec[aso_field][text],
            text
        );
    }
}
