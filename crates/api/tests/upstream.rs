//! Compares the CRDs with CAPZ's, in the folder that `CAPASO_UPSTREAM` names.

use std::{collections::BTreeMap, env, fs, path::Path};

use serde_json::{Value, json};

/// Fields that CAPZ's schema requires and its webhook filled in.
const FILLED_BY_WEBHOOK: [&str; 11] = [
    ".spec.aadProfile.managed",
    ".spec.addonProfiles[].enabled",
    ".spec.resourceGroupName",
    ".spec.securityProfile.azureKeyVaultKms.enabled",
    ".spec.securityProfile.defender.securityMonitoring",
    ".spec.securityProfile.defender.securityMonitoring.enabled",
    ".spec.securityProfile.imageCleaner.enabled",
    ".spec.securityProfile.workloadIdentity.enabled",
    ".spec.taints[].value",
    ".spec.virtualNetwork.name",
    ".spec.virtualNetwork.subnet.name",
];

/// The same in the self-managed kinds, whose blocks stand in several places: ends of paths.
const BLOCKS_FILLED_BY_WEBHOOK: [&str; 13] = [
    ".extendedLocation.name",
    ".ip.name",
    ".ipTags[].tag",
    ".ipTags[].type",
    ".natGateway.name",
    ".publicIP.name",
    ".routeTable.name",
    ".securityGroup.name",
    ".securityRules[].description",
    ".securityRules[].direction",
    ".subnet.role",
    ".subnets[].role",
    ".vnet.name",
];

/// Fields that CAPZ requires of a template, though a patch could supply them.
const LEFT_TO_PATCHES: [&str; 6] = [
    ".spec.identityRef",
    ".spec.location",
    ".spec.mode",
    ".spec.sku",
    ".spec.version",
    ".spec.vmSize",
];

const ADDED_TO_SPECS: [&str; 5] = [
    ".spec.networkInterfaces[].subnetID",
    ".spec.template.networkInterfaces[].subnetID",
    ".spec.fleetsMember.managerSubscriptionID",
    ".spec.template.metadata",
    ".spec.virtualNetwork.managedByAKS",
];

/// Each field by its path, with the keywords that decide what it accepts.
fn flatten(schema: &Value, path: String, is_required: bool, fields: &mut BTreeMap<String, Value>) {
    let mut keywords = schema.as_object().unwrap().clone();
    for (name, child) in schema["properties"].as_object().into_iter().flatten() {
        let is_required =
            schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
        flatten(child, format!("{path}.{name}"), is_required, fields);
    }
    for (keyword, suffix) in [("items", "[]"), ("additionalProperties", "{}")] {
        if let Some(child) = keywords.remove(keyword) {
            flatten(&child, format!("{path}{suffix}"), false, fields);
        }
    }
    // `anyOf` only repeats `x-kubernetes-int-or-string`, and every integer has 64 bits.
    for keyword in ["properties", "description", "x-kubernetes-validations", "anyOf"] {
        keywords.remove(keyword);
    }
    // Nulls stand for missing fields, as they do after CAPZ's webhook.
    keywords.remove("nullable");
    keywords.retain(|keyword, value| keyword != "format" || value != "int64");
    for bound in ["minimum", "maximum"] {
        keywords.entry(bound).and_modify(|number| *number = json!(number.as_f64()));
    }
    keywords.insert("required".into(), json!(is_required && !keywords.contains_key("default")));
    fields.insert(path, keywords.into());
}

fn fields(version: &Value) -> BTreeMap<String, Value> {
    let mut fields = BTreeMap::new();
    for part in ["spec", "status"] {
        if let Some(schema) = version["schema"]["openAPIV3Schema"]["properties"].get(part) {
            flatten(schema, format!(".{part}"), false, &mut fields);
        }
    }
    fields
}

fn columns(version: &Value) -> Vec<[&Value; 4]> {
    let columns = version["additionalPrinterColumns"].as_array().into_iter().flatten();
    columns.map(|column| ["name", "type", "jsonPath", "priority"].map(|key| &column[key])).collect()
}

/// Turns CAPZ's keywords for a field into ours, where they differ on purpose.
fn adapt(kind: &str, field: &str, keywords: &mut Value) {
    match (kind.trim_end_matches("Template"), field) {
        // CAPZ admits a cluster without one, and a pool machine gets its ID after it is made.
        ("AzureCluster", ".spec.location") | ("AzureMachinePoolMachine", ".spec.providerID") => {}
        // The key of a list has to be required or have a default.
        (
            "AzureCluster",
            ".spec.networkSpec.subnets[].name" | ".spec.bastionSpec.azureBastion.subnet.name",
        ) => keywords["default"] = json!(""),
        (_, ".spec.osDisk" | ".spec.template.osDisk") => keywords["default"] = json!({}),
        // The size of a Node needs no pattern, since only capaso writes it.
        (_, ".status.capacity{}") => drop(keywords.as_object_mut().unwrap().remove("pattern")),
        _ => return,
    }
    keywords["required"] = json!(false);
}

fn compare_fields(kind: &str, ours: &Value, theirs: &Value) {
    let as_in_the_kind = |path: &str| path.replace(".spec.template.spec.", ".spec.");
    let mut added = fields(ours);
    for (path, mut keywords) in fields(theirs) {
        let field = as_in_the_kind(&path);
        if FILLED_BY_WEBHOOK.contains(&field.as_str())
            || field != path && LEFT_TO_PATCHES.contains(&field.as_str())
        {
            keywords["required"] = json!(false);
        }
        if BLOCKS_FILLED_BY_WEBHOOK.iter().any(|end| path.ends_with(end)) {
            keywords["required"] = json!(false);
        }
        adapt(kind, &field, &mut keywords);
        let ours = added.remove(&path);
        // Cluster API's contract wants a list in place of this map, so the schema takes both.
        if !path.starts_with(".status.failureDomains") {
            assert_eq!(ours, Some(keywords), "{kind} {path}");
        }
    }
    if kind == "AzureMachinePoolMachine" {
        added.remove(".spec.failureDomain");
    }
    added.retain(|path, _| {
        path.starts_with(".spec")
            && !ADDED_TO_SPECS.iter().any(|listed| as_in_the_kind(path).starts_with(listed))
    });
    assert_eq!(added, BTreeMap::new(), "{kind}");
}

#[test]
fn every_kind_has_the_names_versions_columns_and_fields_of_capz() {
    let Some(folder) = env::var_os("CAPASO_UPSTREAM") else {
        return eprintln!("skipped: CAPASO_UPSTREAM is not set");
    };
    for kind in capaso_api::KINDS {
        let crd = capaso_api::crd(kind).unwrap();
        let file = format!("upstream/capz-crds/{}_{}.yaml", crd.spec.group, crd.spec.names.plural);
        let text = fs::read_to_string(Path::new(&folder).join(file)).unwrap();
        let (ours, mut theirs) = (json!(crd), serde_saphyr::from_str::<Value>(&text).unwrap());
        // CAPZ gives its ASO-native kinds neither a category nor columns.
        let is_native = kind.starts_with("AzureASO");
        if is_native {
            theirs["spec"]["names"]["categories"] = json!(["cluster-api"]);
        }
        for part in ["/metadata/name", "/spec/names", "/spec/scope"] {
            assert_eq!(ours.pointer(part), theirs.pointer(part), "{kind} {part}");
        }

        let [ours, theirs] =
            [&ours, &theirs].map(|crd| crd["spec"]["versions"].as_array().unwrap());
        assert_eq!(ours.len(), theirs.len(), "{kind}");
        for (ours, theirs) in ours.iter().zip(theirs) {
            for part in ["name", "served", "storage", "subresources"] {
                assert_eq!(ours[part], theirs[part], "{kind} {part}");
            }
            if !is_native {
                assert_eq!(columns(ours), columns(theirs), "{kind}");
            }
            compare_fields(kind, ours, theirs);
        }
    }
}
