//! Between the shape of an ASO object and that of Resource Manager's JSON.
//!
//! ASO lifts what ARM keeps under `properties` by one level, and turns IDs into references.

use serde_json::{Map, Value, json};

const ONLY_FOR_ASO: &[&str] = &["azureName", "operatorSpec", "originalVersion", "owner"];
const OUTSIDE_PROPERTIES: &[&str] = &[
    "extendedLocation",
    "identity",
    "kind",
    "location",
    "managedBy",
    "plan",
    "sku",
    "tags",
    "zones",
];
/// Lists whose items have `properties` of their own.
const SUBRESOURCES: &[&str] = &[
    "backendAddressPools",
    "delegations",
    "frontendIPConfigurations",
    "ipConfigurations",
    "loadBalancingRules",
    "manualPrivateLinkServiceConnections",
    "networkInterfaces",
    "outboundRules",
    "privateLinkServiceConnections",
    "probes",
];

/// `2025-10-02-preview` for `v20251002preview`.
pub fn api_version(version: &str) -> String {
    let mut text =
        version.trim_start_matches("v1api").trim_start_matches('v').replace("preview", "-preview");
    text.insert(6, '-');
    text.insert(4, '-');
    text
}

/// The body of the PUT for a spec.
pub fn body(kind: &str, spec: &Value) -> Result<Value, String> {
    let mut fields = spec.as_object().cloned().unwrap_or_default();
    fields.retain(|name, _| !ONLY_FOR_ASO.contains(&name.as_str()));
    let outside = if kind == "ManagedClustersAgentPool" { &[] } else { OUTSIDE_PROPERTIES };
    let mut body = nest(resolve(&Value::Object(fields))?, outside);
    if kind == "ManagedCluster" {
        // AKS keeps what a PUT leaves out, so ASO sends no tags as empty ones.
        json_patch::merge(&mut body, &json!({"tags": {}}));
    }
    Ok(body)
}

/// The children that a PUT would delete, and that ASO therefore copies from Azure.
pub fn merged_list(kind: &str) -> Option<&'static str> {
    match kind {
        "LoadBalancer" => Some("inboundNatRules"),
        "NetworkSecurityGroup" => Some("securityRules"),
        "RouteTable" => Some("routes"),
        "VirtualNetwork" => Some("subnets"),
        _ => None,
    }
}

fn nest(value: Value, outside: &[&str]) -> Value {
    let Value::Object(fields) = value else {
        return value;
    };
    let (mut top, properties): (Map<_, _>, Map<_, _>) =
        fields.into_iter().partition(|(name, _)| outside.contains(&name.as_str()));
    top.insert("properties".into(), properties.into());
    top.into()
}

fn resolve(value: &Value) -> Result<Value, String> {
    match value {
        Value::Array(items) => items.iter().map(resolve).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| resolve_field(name, value)).collect()
        }
        scalar => Ok(scalar.clone()),
    }
}

fn resolve_field(name: &str, value: &Value) -> Result<(String, Value), String> {
    let id = |reference: &Value| {
        let id = reference["armId"].as_str().map(str::to_owned);
        id.ok_or_else(|| format!("{name}: the stand-in for ASO takes references only as armId"))
    };
    let items = value.as_array().into_iter().flatten();
    Ok(match (name, name.strip_suffix("Reference")) {
        _ if name.ends_with("References") => {
            return Err(format!("{name}: the stand-in for ASO does not know this field"));
        }
        ("imageReference", _) => (name.into(), resolve(value)?),
        ("reference", _) => ("id".into(), id(value)?.into()),
        (_, Some(stem))
            if ["esource", "Service", "Definition"].iter().any(|it| stem.ends_with(it)) =>
        {
            (format!("{stem}Id"), id(value)?.into())
        }
        (_, Some(stem)) => (format!("{stem}ID"), id(value)?.into()),
        ("userAssignedIdentities", _) => {
            let entries = items.map(|item| Ok((id(&item["reference"])?, json!({}))));
            (name.into(), entries.collect::<Result<_, String>>()?)
        }
        _ if SUBRESOURCES.contains(&name) => {
            let items = items.map(|item| Ok(nest(resolve(item)?, &["id", "name", "zones"])));
            (name.into(), items.collect::<Result<_, String>>()?)
        }
        _ => (name.into(), resolve(value)?),
    })
}

/// The status for a resource that a GET returned, with all its fields.
pub fn flatten(resource: &Value) -> Value {
    match resource {
        Value::Array(items) => items.iter().map(flatten).collect(),
        Value::Object(fields) => {
            let inner = resource["properties"].as_object().into_iter().flatten();
            let outer = fields.iter().filter(|(name, _)| *name != "properties");
            inner.chain(outer).map(|(name, it)| (name, flatten(it))).collect()
        }
        scalar => scalar.clone(),
    }
}

/// What the status schema shows of a resource that a GET returned.
pub fn status(schema: &Value, resource: &Value) -> Value {
    match (resource, schema["properties"].as_object()) {
        (Value::Array(items), _) => {
            items.iter().map(|item| status(&schema["items"], item)).collect()
        }
        (Value::Object(_), Some(fields)) => {
            let field = |(name, schema): (&String, &Value)| {
                // ASO renames an inner `type` that would collide with the resource's own.
                let inner = if name == "properties_type" { "type" } else { name };
                let found = resource.get(name).or_else(|| resource["properties"].get(inner));
                found
                    .filter(|value| !value.is_null())
                    .map(|value| (name.clone(), status(schema, value)))
            };
            fields.iter().filter_map(field).collect()
        }
        _ => resource.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_name_the_api_version() {
        assert_eq!(api_version("v1api20200601"), "2020-06-01");
        assert_eq!(api_version("v20251002preview"), "2025-10-02-preview");
    }

    #[test]
    fn a_spec_is_nested_and_its_references_become_ids() {
        let spec = json!({
            "azureName": "a", "owner": {"name": "g"}, "location": "westus2", "tags": {"k": "v"},
            "identity": {"userAssignedIdentities": [{"reference": {"armId": "/i"}}]},
            "agentPoolProfiles": [{"name": "p", "vnetSubnetReference": {"armId": "/s"}}],
        });
        let expected = json!({
            "location": "westus2", "tags": {"k": "v"}, "identity": {"userAssignedIdentities": {"/i": {}}},
            "properties": {"agentPoolProfiles": [{"name": "p", "vnetSubnetID": "/s"}]},
        });
        assert_eq!(body("ManagedCluster", &spec), Ok(expected));

        let pool = |spec| body("ManagedClustersAgentPool", &spec);
        assert_eq!(
            pool(json!({"tags": {"k": "v"}})),
            Ok(json!({"properties": {"tags": {"k": "v"}}}))
        );
        assert!(
            pool(json!({"podSubnetReference": {"name": "s"}}))
                .unwrap_err()
                .starts_with("podSubnetReference")
        );
    }

    #[test]
    fn a_status_is_flattened_and_cut_to_its_schema() {
        let schema = json!({"properties": {"id": {}, "count": {}, "tags": {}, "type": {}, "properties_type": {}}});
        let resource = json!({"id": "/p", "type": "outer", "properties": {"count": 2, "tags": null, "new": 1, "type": "inner"}});
        let expected = json!({"id": "/p", "count": 2, "type": "outer", "properties_type": "inner"});
        assert_eq!(status(&schema, &resource), expected);
    }
}
