//! What translation relies on when it reads a spec.

use std::fmt::Debug;

use capaso_api::*;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json};

#[test]
fn reading_a_spec_applies_the_schema_defaults() {
    let spec: AzureManagedControlPlaneSpec = from_value(json!({
        "version": "", "location": "", "identityRef": {},
        "virtualNetwork": {"subnet": {}}, "autoscalerProfile": {"expander": "priority"},
    }))
    .unwrap();
    assert_eq!(spec.network_plugin, "azure");
    assert_eq!(spec.virtual_network.unwrap().subnet.unwrap().cidr_block, "10.240.0.0/16");
    let autoscaler = spec.autoscaler_profile.unwrap();
    assert_eq!([autoscaler.expander, autoscaler.scan_interval], ["priority", "10s"]);
}

#[test]
fn default_equals_an_empty_spec() {
    let pool = from_value(json!({"mode": "", "sku": ""})).unwrap();
    assert_eq!(AzureManagedMachinePoolSpec::default(), pool);
    let control_plane =
        from_value(json!({"version": "", "location": "", "identityRef": {}})).unwrap();
    assert_eq!(AzureManagedControlPlaneSpec::default(), control_plane);
}

#[test]
fn the_empty_forms_of_allowed_namespaces_stay_apart() {
    for form in [json!({}), json!({"list": []}), json!({"selector": {}})] {
        assert_eq!(json!(from_value::<AllowedNamespaces>(form.clone()).unwrap()), form);
    }
}

/// A value with every block and list down to `depth`. Below that, nullable fields are null if
/// `nulls`, and otherwise missing.
fn sample(schema: &Value, depth: usize, nulls: bool) -> Value {
    let field = |(name, field): (&String, &Value)| match depth.checked_sub(1) {
        None if field["nullable"] == true => nulls.then(|| (name.clone(), Value::Null)),
        deeper => Some((name.clone(), sample(field, deeper.unwrap_or(0), nulls))),
    };
    match schema["type"].as_str() {
        Some("object") => Value::Object(
            schema["properties"].as_object().into_iter().flatten().filter_map(field).collect(),
        ),
        Some("array") => json!([sample(&schema["items"], depth, nulls)]),
        Some("boolean") => json!(true),
        Some("string") => json!("text"),
        _ => json!(1),
    }
}

#[test]
fn every_null_that_a_schema_allows_reads_as_a_missing_field() {
    fn check<Spec: DeserializeOwned + PartialEq + Debug>(kind: &str) {
        let crd = json!(crd(kind));
        let schema = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
        assert_ne!(sample(schema, 0, true), sample(schema, 0, false));
        for depth in 0..6 {
            let read = |nulls| from_value::<Spec>(sample(schema, depth, nulls)).unwrap();
            assert_eq!(read(true), read(false));
        }
    }
    check::<AzureClusterIdentitySpec>("AzureClusterIdentity");
    check::<AzureManagedControlPlaneSpec>("AzureManagedControlPlane");
    check::<AzureManagedMachinePoolSpec>("AzureManagedMachinePool");
    check::<AzureClusterSpec>("AzureCluster");
    check::<AzureMachineSpec>("AzureMachine");
    check::<AzureMachinePoolSpec>("AzureMachinePool");
    check::<AzureMachinePoolMachineSpec>("AzureMachinePoolMachine");
}

#[test]
fn failure_domains_read_the_same_as_a_list_and_as_the_map_that_capz_wrote() {
    let read =
        |domains| from_value::<AzureClusterStatus>(json!({"failureDomains": domains})).unwrap();
    let list = json!([{"name": "1", "controlPlane": true}, {"name": "2"}]);
    let status = read(json!({"1": {"controlPlane": true}, "2": {}}));
    assert_eq!(status, read(list.clone()));
    assert_eq!(json!(status)["failureDomains"], list);
}

#[test]
fn the_empty_names_that_capz_stored_read_as_unset() {
    let stored = json!({"resourceGroup": "", "networkSpec": {"vnet": {"name": ""}}});
    assert_eq!(from_value::<AzureClusterSpec>(stored).unwrap(), AzureClusterSpec::default());
}
