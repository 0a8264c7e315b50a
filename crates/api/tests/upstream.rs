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

const ADDED_TO_SPECS: [&str; 2] =
    [".spec.fleetsMember.managerSubscriptionID", ".spec.virtualNetwork.managedByAKS"];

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
    keywords.retain(|keyword, value| keyword != "format" || value != "int64");
    for bound in ["minimum", "maximum"] {
        keywords.entry(bound).and_modify(|number| *number = json!(number.as_f64()));
    }
    keywords.insert("required".into(), json!(is_required && !keywords.contains_key("default")));
    fields.insert(path, keywords.into());
}

fn fields(crd: &Value) -> BTreeMap<String, Value> {
    let mut fields = BTreeMap::new();
    let root = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
    for part in ["spec", "status"] {
        flatten(&root["properties"][part], format!(".{part}"), false, &mut fields);
    }
    fields
}

fn columns(crd: &Value) -> Vec<[&Value; 4]> {
    let columns = crd["spec"]["versions"][0]["additionalPrinterColumns"].as_array().unwrap();
    columns
        .iter()
        .map(|column| ["name", "type", "jsonPath", "priority"].map(|key| &column[key]))
        .collect()
}

#[test]
fn every_kind_has_the_names_columns_and_fields_of_capz() {
    let Some(folder) = env::var_os("CAPASO_UPSTREAM") else {
        return eprintln!("skipped: CAPASO_UPSTREAM is not set");
    };
    for crd in capaso_api::crds() {
        let kind = &crd.spec.names.kind;
        let file = format!("upstream/capz-crds/{}_{}.yaml", crd.spec.group, crd.spec.names.plural);
        let theirs: Value =
            serde_saphyr::from_str(&fs::read_to_string(Path::new(&folder).join(file)).unwrap())
                .unwrap();
        let ours = json!(crd);
        for part in
            ["/spec/names", "/spec/scope", "/spec/versions/0/name", "/spec/versions/0/subresources"]
        {
            assert_eq!(ours.pointer(part), theirs.pointer(part), "{kind} {part}");
        }
        assert_eq!(columns(&ours), columns(&theirs), "{kind}");

        let mut added = fields(&ours);
        for (path, mut keywords) in fields(&theirs) {
            if FILLED_BY_WEBHOOK.contains(&path.as_str()) {
                keywords["required"] = json!(false);
            }
            assert_eq!(added.remove(&path), Some(keywords), "{kind} {path}");
        }
        added.retain(|path, _| {
            path.starts_with(".spec") && !ADDED_TO_SPECS.contains(&path.as_str())
        });
        assert_eq!(added, BTreeMap::new(), "{kind}");
    }
}
