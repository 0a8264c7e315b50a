//! From what Azure reports of a cluster or a pool to the spec that asks for it.

use capaso_aso::{reference, without_empty_values};
use serde_json::{Value, json};

use crate::admission::aso_spec_schema;
use crate::diff::{self, Field};
use crate::manifest::{ONLY_FOR_ASO, items, text};

/// What a PUT clears if it leaves it out. AKS keeps all else.
const CLEARED: [&str; 3] = ["tags", "nodeLabels", "nodeTaints"];

/// Fields that a spec may have, and that are AKS's to set.
const AKSS_OWN: [&str; 8] = [
    "agentPoolProfiles",
    "kind",
    "powerState",
    "privateLinkResources",
    "virtualMachineNodesStatus",
    "identityProfile/kubeletidentity/clientId",
    "identityProfile/kubeletidentity/objectId",
    "windowsProfile/adminUsername",
];

/// The values that AKS chooses for what is left out.
fn server_defaults() -> Value {
    let on = json!({"enabled": true});
    json!({
        "autoScalerProfile": {
            "balance-similar-node-groups": "false", "expander": "random",
            "daemonset-eviction-for-occupied-nodes": true, "max-empty-bulk-delete": "10",
            "max-graceful-termination-sec": "600", "max-node-provision-time": "15m",
            "max-total-unready-percentage": "45", "new-pod-scale-up-delay": "0s",
            "ok-total-unready-count": "3", "scale-down-delay-after-add": "10m",
            "scale-down-delay-after-delete": "10s", "scale-down-delay-after-failure": "3m",
            "scale-down-unneeded-time": "10m", "scale-down-unready-time": "20m",
            "scale-down-utilization-threshold": "0.5", "scan-interval": "10s",
            "skip-nodes-with-local-storage": "false", "skip-nodes-with-system-pods": "true",
        },
        "autoUpgradeProfile": {"nodeOSUpgradeChannel": "NodeImage", "upgradeChannel": "none"},
        "bootstrapProfile": {"artifactSource": "Direct"},
        "enableRBAC": true,
        "networkProfile": {
            "ipFamilies": ["IPv4"],
            "loadBalancerProfile": {
                "backendPoolType": "nodeIPConfiguration", "managedOutboundIPs": {"count": 1},
            },
            "loadBalancerSku": "standard", "networkDataplane": "azure", "networkPolicy": "none",
            "outboundType": "loadBalancer",
        },
        "nodeProvisioningProfile": {"defaultNodePools": "Auto", "mode": "Manual"},
        "servicePrincipalProfile": {"clientId": "msi"},
        "storageProfile": {"diskCSIDriver": on, "fileCSIDriver": on, "snapshotController": on},
        "supportPlan": "KubernetesOfficial",
        "windowsProfile": {"enableCSIProxy": true},

        "kubeletDiskType": "OS",
        "osDiskSizeGB": 128,
        "osDiskType": "Managed",
        "osSKU": "Ubuntu",
        "osType": "Linux",
        "scaleDownMode": "Delete",
        "scaleSetPriority": "Regular",
        "securityProfile": {"sshAccess": "LocalUser"},
        "upgradeSettings": {"maxSurge": "10%", "maxUnavailable": "0"},
        "workloadRuntime": "OCIContainer",
    })
}

/// Every setting that an ASO object's status reports, in the words of its spec.
pub(super) fn whole(object: &Value) -> Value {
    let mut status = object["status"].clone();
    // A pool's `type` is that of the resource.
    json_patch::merge(&mut status, &json!({"type": object["status"]["properties_type"]}));
    let schema = aso_spec_schema(object).unwrap_or(&Value::Null);
    let mut spec = as_spec(schema, &status);
    // AKS refuses its own labels and taints in a request, and keeps them by itself.
    let is_users = |name: &str| !name.starts_with("kubernetes.azure.com/");
    if let Some(Value::Object(labels)) = spec.get_mut("nodeLabels") {
        labels.retain(|name, _| is_users(name));
    }
    if let Some(Value::Array(taints)) = spec.get_mut("nodeTaints") {
        taints.retain(|taint| is_users(text(taint)));
    }
    without_empty_values(spec)
}

fn as_spec(schema: &Value, status: &Value) -> Value {
    let each = |items: Vec<Value>| items.iter().map(|it| as_spec(&schema["items"], it)).collect();
    match (status, schema["properties"].as_object()) {
        (Value::String(id), Some(fields)) if fields.contains_key("armId") => reference(Some(id)),
        (Value::Object(_), Some(fields)) => {
            let fields =
                fields.iter().map(|(name, field)| (name, as_spec(field, told(status, name))));
            fields.collect()
        }
        // A status has identities by their IDs.
        (Value::Object(by_id), None) if schema["type"] == "array" => {
            each(by_id.keys().map(|id| json!({"id": id})).collect())
        }
        (Value::Object(fields), None) => {
            let values = &schema["additionalProperties"];
            fields.iter().map(|(name, field)| (name, as_spec(values, field))).collect()
        }
        (Value::Array(items), _) => each(items.clone()),
        // Azure is not strict about the case of its own enumerations.
        (Value::String(word), _) => {
            let mut words = items(&schema["enum"]).iter();
            words.find(|it| text(it).eq_ignore_ascii_case(word)).unwrap_or(status).clone()
        }
        _ => status.clone(),
    }
}

/// What a status has for a field of a spec. In place of a reference it has a plain ID.
fn told<'a>(status: &'a Value, field: &str) -> &'a Value {
    let names = match (field.strip_suffix("Reference"), field.strip_suffix("References")) {
        (Some(stem), _) => vec![format!("{stem}ID"), format!("{stem}Id")],
        (_, Some(stem)) => vec![format!("{stem}Ids"), stem.to_owned()],
        _ if field == "reference" => vec!["id".to_owned()],
        _ => vec![field.to_owned()],
    };
    names.iter().find_map(|name| status.get(name)).unwrap_or(&Value::Null)
}

/// The settings that somebody chose.
pub(super) fn chosen(object: &Value) -> Value {
    let (mut spec, status) = (whole(object), &object["status"]);
    let mut made_by_aks: Vec<&str> = AKSS_OWN.into();
    let (group, location) = (text(&status["nodeResourceGroup"]), text(&status["location"]));
    let kubelet = text(&status["identityProfile"]["kubeletidentity"]["resourceId"]).to_lowercase();
    if kubelet.contains(&format!("/resourcegroups/{}/", group.to_lowercase())) {
        made_by_aks.push("identityProfile");
    }
    let own_group = text(&status["id"]).split('/').nth(4).unwrap_or_default();
    if group.eq_ignore_ascii_case(&format!("MC_{own_group}_{}_{location}", text(&status["name"]))) {
        made_by_aks.push("nodeResourceGroup");
    }
    // These repeat the single ranges, unless there are two families.
    let lists = ["networkProfile/podCidrs", "networkProfile/serviceCidrs"];
    let is_single = |path: &&str| status.pointer(&format!("/{path}/1")).is_none();
    made_by_aks.extend(lists.into_iter().filter(is_single));
    // A profile that says more than the defaults must name its user.
    if status["windowsProfile"].as_object().is_some_and(|it| it.len() > 2) {
        made_by_aks.retain(|path| !path.starts_with("windowsProfile"));
    }
    if spec["sku"]["tier"] == "Free" {
        made_by_aks.push("sku");
    }
    for path in made_by_aks {
        spec.pointer_mut(&format!("/{path}")).map(Value::take);
    }
    drop_defaults(&mut spec, &server_defaults());
    // An add-on must say whether it is on, and one that is off says nothing.
    if let Some(Value::Object(addons)) = spec.get_mut("addonProfiles") {
        addons.retain(|_, addon| addon["enabled"] == true);
    }
    without_empty_values(spec)
}

fn drop_defaults(spec: &mut Value, defaults: &Value) {
    match spec {
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(name, field)| drop_defaults(field, &defaults[name]));
        }
        // These are false until somebody says otherwise.
        Value::Bool(false) if defaults.is_null() => *spec = Value::Null,
        Value::String(word)
            if defaults.as_str().is_some_and(|it| it.eq_ignore_ascii_case(word)) =>
        {
            *spec = Value::Null;
        }
        _ if spec == defaults => *spec = Value::Null,
        _ => {}
    }
}

/// The fields that a PUT of `sent` would change, in a resource whose [`whole`] spec is `azures`.
pub(super) fn changed(azures: &Value, sent: &Value) -> Vec<Field> {
    let mut fields = diff::fields(azures, sent);
    fields.retain(|Field { path, before, after }| {
        let top = path.split(['.', '[']).next().unwrap_or_default();
        match after {
            _ if ONLY_FOR_ASO.contains(&top) => false,
            Value::Null => CLEARED.contains(&top),
            _ => !means_the_same(before, after),
        }
    });
    fields
}

/// Azure leaves out what is false, and respells IDs and numbers.
pub(super) fn means_the_same(azures: &Value, ours: &Value) -> bool {
    match (azures, ours) {
        (Value::Null, Value::Bool(false)) => true,
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::String(a), Value::String(b)) if a.starts_with('/') => a.eq_ignore_ascii_case(b),
        _ => azures == ours,
    }
}
