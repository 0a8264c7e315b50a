//! The ClusterClass templates. Only Cluster API reads these, so each is a schema cut from its kind's.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, JSONSchemaProps, JSONSchemaPropsOrArray,
};
use serde_json::{from_value, json};

/// Fields that belong to one cluster, or that the controller fills in.
const NOT_IN_TEMPLATES: [&str; 6] = [
    "controlPlaneEndpoint",
    "dnsPrefix",
    "fleetsMember.name",
    "nodeResourceGroupName",
    "providerIDList",
    "sshPublicKey",
];

/// The same for an AzureCluster: each block, and the fields that it loses.
const NOT_IN_CLUSTER_TEMPLATES: [(&str, &str); 9] = [
    ("", "controlPlaneEnabled resourceGroup"),
    ("bastionSpec.azureBastion.", "enableTunneling name publicIP sku"),
    ("bastionSpec.azureBastion.subnet.", OF_ONE_SUBNET),
    ("networkSpec.", "privateDNSZone"),
    ("networkSpec.apiServerLB.", OF_ONE_LOAD_BALANCER),
    ("networkSpec.controlPlaneOutboundLB.", OF_ONE_LOAD_BALANCER),
    ("networkSpec.nodeOutboundLB.", OF_ONE_LOAD_BALANCER),
    ("networkSpec.subnets.", OF_ONE_SUBNET),
    ("networkSpec.vnet.", "id name resourceGroup"),
];
const OF_ONE_SUBNET: &str = "id natGateway.id natGateway.ip natGateway.zones routeTable securityGroup.id securityGroup.name";
const OF_ONE_LOAD_BALANCER: &str =
    "availabilityZones backendPool frontendIPs frontendIPsCount id name";

/// Turns the definition of a kind into that of its template.
pub fn of(mut crd: CustomResourceDefinition) -> Option<CustomResourceDefinition> {
    let names = &mut crd.spec.names;
    let kind = names.kind.clone();
    let singular = format!("{}template", kind.to_lowercase());
    names.kind += "Template";
    names.plural = format!("{singular}s");
    names.singular = Some(singular);
    names.short_names.iter_mut().flatten().for_each(|name| name.push('t'));
    crd.metadata.name = Some(format!("{}.{}", names.plural, crd.spec.group));

    let version = crd.spec.versions.first_mut()?;
    version.subresources = None;
    let root = version.schema.as_mut()?.open_api_v3_schema.as_mut()?;
    let mut spec = root.properties.as_mut()?.remove("spec")?;
    for path in NOT_IN_TEMPLATES {
        remove(&mut spec, path);
    }
    if kind == "AzureCluster" {
        for (block, fields) in NOT_IN_CLUSTER_TEMPLATES {
            for field in fields.split(' ') {
                remove(&mut spec, &format!("{block}{field}"));
            }
        }
    }
    if kind == "AzureASOManagedMachinePool" {
        let text = "Kept for templates written for CAPZ. The MachinePool sets the version.";
        let version = from_value(json!({"type": "string", "description": text})).ok()?;
        spec.properties.as_mut()?.insert("version".into(), version);
    }
    *root = wrap(&kind, spec)?;
    Some(crd)
}

fn wrap(kind: &str, spec: JSONSchemaProps) -> Option<JSONSchemaProps> {
    let strings = |text| {
        let value = json!({"type": "string"});
        json!({"type": "object", "additionalProperties": value, "description": text})
    };
    let template = json!({
        "type": "object",
        "description": format!("The {kind} to make for each cluster, before patches."),
        "required": (!kind.starts_with("AzureASO")).then_some(["spec"]),
        "properties": {
            "metadata": {
                "type": "object",
                "description": "What to add to its metadata.",
                "properties": {
                    "labels": strings("Labels to add."),
                    "annotations": strings("Annotations to add."),
                },
            },
            "spec": spec,
        },
    });
    from_value(json!({
        "type": "object",
        "description": format!("What a ClusterClass makes an {kind} from."),
        "required": ["spec"],
        "properties": {
            "spec": {"type": "object", "required": ["template"], "properties": {"template": template}},
        },
    }))
    .ok()
}

fn remove(schema: &mut JSONSchemaProps, path: &str) -> Option<JSONSchemaProps> {
    if let Some(JSONSchemaPropsOrArray::Schema(item)) = &mut schema.items {
        return remove(item, path);
    }
    let fields = schema.properties.as_mut()?;
    match path.split_once('.') {
        Some((block, rest)) => remove(fields.get_mut(block)?, rest),
        None => fields.remove(path),
    }
}
