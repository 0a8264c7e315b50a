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

/// Fields that CAPZ requires of a template, though a patch could supply them.
const LEFT_TO_PATCHES: [&str; 5] =
    [".spec.identityRef", ".spec.location", ".spec.mode", ".spec.sku", ".spec.version"];

const ADDED_TO_SPECS: [&str; 3] = [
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
        assert_eq!(added.remove(&path), Some(keywords), "{kind} {path}");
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
