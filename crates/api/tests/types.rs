//! What translation relies on when it reads a spec.

use capaso_api::*;
use serde_json::{from_value, json};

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
