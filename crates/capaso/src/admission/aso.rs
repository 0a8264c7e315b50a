//! ASO objects, judged by the schemas in `aso-schemas/`.

use std::sync::OnceLock;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Finding, list, metadata, schema, text};

/// The folder here is a link to the repository's, which `cargo package` follows.
const FILES: &[(&str, &str)] = embed!["aso-schemas":
    "authorization.azure.com/RoleAssignment.v1api20220401",
    "compute.azure.com/AvailabilitySet.v1api20241101",
    "compute.azure.com/Disk.v1api20240302",
    "compute.azure.com/VirtualMachine.v1api20220301",
    "compute.azure.com/VirtualMachineScaleSet.v1api20220301",
    "compute.azure.com/VirtualMachinesExtension.v1api20220301",
    "containerservice.azure.com/FleetsMember.v1api20250301",
    "containerservice.azure.com/MaintenanceConfiguration.v1api20240901",
    "containerservice.azure.com/MaintenanceConfiguration.v1api20250801",
    "containerservice.azure.com/ManagedCluster.v1api20240901",
    "containerservice.azure.com/ManagedCluster.v1api20250801",
    "containerservice.azure.com/ManagedCluster.v20251002preview",
    "containerservice.azure.com/ManagedClustersAgentPool.v1api20240901",
    "containerservice.azure.com/ManagedClustersAgentPool.v1api20250801",
    "containerservice.azure.com/ManagedClustersAgentPool.v20251002preview",
    "kubernetesconfiguration.azure.com/Extension.v1api20230501",
    "managedidentity.azure.com/UserAssignedIdentity.v1api20230131",
    "network.azure.com/BastionHost.v1api20220701",
    "network.azure.com/LoadBalancer.v1api20240301",
    "network.azure.com/LoadBalancersInboundNatRule.v1api20240301",
    "network.azure.com/NatGateway.v1api20220701",
    "network.azure.com/NetworkInterface.v1api20240301",
    "network.azure.com/NetworkSecurityGroup.v1api20240301",
    "network.azure.com/NetworkSecurityGroupsSecurityRule.v1api20240301",
    "network.azure.com/PrivateDnsZone.v1api20240601",
    "network.azure.com/PrivateDnsZonesAAAARecord.v1api20240601",
    "network.azure.com/PrivateDnsZonesARecord.v1api20240601",
    "network.azure.com/PrivateDnsZonesVirtualNetworkLink.v1api20240601",
    "network.azure.com/PrivateEndpoint.v1api20220701",
    "network.azure.com/PublicIPAddress.v1api20240301",
    "network.azure.com/RouteTable.v1api20240301",
    "network.azure.com/VirtualNetwork.v1api20201101",
    "network.azure.com/VirtualNetworksSubnet.v1api20201101",
    "network.azure.com/VirtualNetworksVirtualNetworkPeering.v1api20240301",
    "resources.azure.com/ResourceGroup.v1api20200601",
];

/// Judges the spec of an ASO object: unknown and required fields, types, enumerations and bounds.
/// A kind or version that has no schema here passes.
pub fn check_aso(object: &Value) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(schema) = spec_schema(object) {
        let spec = object.get("spec").filter(|spec| !spec.is_null());
        schema::apply(schema, &mut spec.cloned().unwrap_or(json!({})), "spec", &mut findings);
    }
    findings
}

#[derive(Deserialize)]
struct File {
    plural: String,
    spec: Value,
}

pub(crate) fn spec_schema(object: &Value) -> Option<&'static Value> {
    let (group, version) = text(object, "/apiVersion").split_once('/')?;
    file(group, text(object, "/kind"), version).map(|file| &file.spec)
}

pub(crate) fn crd_name(kind: capaso_aso::kind::AsoKind) -> Option<String> {
    file(kind.group, kind.name, kind.version).map(|file| format!("{}.{}", file.plural, kind.group))
}

fn file(group: &str, kind: &str, version: &str) -> Option<&'static File> {
    static PARSED: [OnceLock<Option<File>>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];

    let wanted = format!("{group}/{kind}.{version}");
    let ((_, json), parsed) = FILES.iter().zip(&PARSED).find(|((name, _), _)| *name == wanted)?;
    parsed.get_or_init(|| serde_json::from_str(json).ok()).as_ref()
}

/// Judges the `spec.resources` of an ASO-native kind. A template keeps its own elsewhere.
pub fn check_resources(owner: &Value) -> Vec<Finding> {
    let resources = list(owner, "/spec/resources").iter().enumerate();
    resources
        .flat_map(|(index, object)| {
            check_inline(object, text(owner, "/metadata/namespace")).into_iter().map(
                move |finding| {
                    Finding::new(
                        format!("spec.resources[{index}].{}", finding.path),
                        finding.message,
                    )
                },
            )
        })
        .collect()
}

fn check_inline(object: &Value, namespace: &str) -> Vec<Finding> {
    let missing: Vec<_> = ["apiVersion", "kind", "metadata/name"]
        .into_iter()
        .filter(|field| text(object, &format!("/{field}")).is_empty())
        .map(|field| Finding::new(field.replace('/', "."), "is required; add it"))
        .collect();
    if !missing.is_empty() {
        return missing;
    }
    let api_version = text(object, "/apiVersion");
    if !api_version.split_once('/').is_some_and(|(group, _)| group.ends_with(".azure.com")) {
        let message = format!(
            "{api_version} is not ASO's, whose groups end in .azure.com; apply this {} on its own",
            text(object, "/kind")
        );
        return vec![Finding::new("apiVersion", message)];
    }

    let mut findings = metadata::check(&mut object.clone());
    // An owner that names no namespace gets one only when it is applied.
    let own = text(object, "/metadata/namespace");
    if !own.is_empty() && !namespace.is_empty() && own != namespace {
        let message = format!("must be its owner's namespace, {namespace}; leave it out");
        findings.push(Finding::new("metadata.namespace", message));
    }
    for field in object.as_object().into_iter().flat_map(|fields| fields.keys()) {
        if !["apiVersion", "kind", "metadata", "spec", "status"].contains(&field.as_str()) {
            findings.push(Finding::new(field, schema::UNKNOWN_FIELD));
        }
    }
    findings.extend(check_aso(object));
    findings
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeSet, fs, path::Path};

    use super::*;
    use crate::admission::check;

    fn pool(spec: Value) -> Value {
        json!({
            "apiVersion": "containerservice.azure.com/v1api20250801",
            "kind": "ManagedClustersAgentPool",
            "metadata": {"name": "workers"},
            "spec": spec,
        })
    }

    fn owner(kind: &str, spec: Value) -> Value {
        let metadata = json!({"name": "prod", "namespace": "shop"});
        json!({"apiVersion": capaso_api::API_VERSION, "kind": kind, "metadata": metadata, "spec": spec})
    }

    fn words(findings: Vec<Finding>) -> Vec<String> {
        findings.iter().map(Finding::to_string).collect()
    }

    #[test]
    fn every_file_of_the_folder_is_embedded_and_parses() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/admission/aso-schemas");
        let entries =
            |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let mut names = BTreeSet::new();
        for file in entries(&folder).flat_map(|group| entries(&group)) {
            let file: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
            let [group, kind, version] = ["/group", "/kind", "/version"].map(|at| text(&file, at));
            let object = json!({"apiVersion": format!("{group}/{version}"), "kind": kind});
            assert_eq!(spec_schema(&object), Some(&file["spec"]), "add {object} to FILES");
            names.insert(object.to_string());
        }
        assert_eq!(names.len(), FILES.len());
    }

    #[test]
    fn misspelt_fields_and_wrong_types_are_named_by_their_paths() {
        let spec = json!({
            "owner": {"name": "prod"}, "count": "3", "upgradeSettings": {"maxsurge": "1"},
            "tags": {"any": "name"}, "vmSize": null,
        });
        assert_eq!(
            words(check_aso(&pool(spec))),
            [
                "spec.count: must be a whole number, without quotes",
                "spec.upgradeSettings.maxsurge: is not a known field; write maxSurge",
            ]
        );
    }

    #[test]
    fn a_version_without_a_schema_passes() {
        let mut object = pool(json!({"misspelt": true}));
        assert_ne!(check_aso(&object), []);
        object["apiVersion"] = json!("containerservice.azure.com/v1api20990101");
        assert_eq!(check_aso(&object), []);
    }

    #[test]
    fn inline_objects_are_judged_in_an_owner_but_not_in_a_template() {
        let good = pool(json!({"owner": {"name": "prod"}}));
        let with = |field: &str, value: Value| {
            let mut object = good.clone();
            object[field] = value;
            object
        };
        let spec = json!({"resources": [
            with("metadata", json!({"name": "a", "namespace": "shop"})),
            with("metadata", json!({"name": "b", "namespace": "other"})),
            with("apiVersion", json!("notazure.com/v1")),
            with("spec", json!({"owner": {"name": "prod"}, "size": 1})),
            with("vmSize", json!("Standard_D4s_v5")),
            {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "c"}},
            {"apiVersion": "resources.azure.com/v1api20200601", "kind": "ResourceGroup"},
        ]});
        let findings = check(&owner("AzureASOManagedMachinePool", spec.clone()), None);
        assert_eq!(
            findings.iter().map(|finding| &finding.path).collect::<Vec<_>>(),
            [
                "spec.resources[1].metadata.namespace",
                "spec.resources[2].apiVersion",
                "spec.resources[3].spec.size",
                "spec.resources[4].vmSize",
                "spec.resources[5].apiVersion",
                "spec.resources[6].metadata.name",
            ]
        );
        let template =
            owner("AzureASOManagedMachinePoolTemplate", json!({"template": {"spec": spec}}));
        assert_eq!(check(&template, None), []);
    }
}
