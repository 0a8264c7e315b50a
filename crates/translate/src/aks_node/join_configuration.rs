//! The changes to kubeadm's JoinConfiguration that AKS makes necessary.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_plan::Problem;
use serde_json::{Value, json};

use super::user_data::{DISCOVERY_FILE, refusal, yaml};
use crate::fields;

const ARGUMENTS: &str = "nodeRegistration.kubeletExtraArgs";

pub(super) struct Discovery {
    pub endpoint: String,
    /// What the file at [`DISCOVERY_FILE`] has to hold.
    pub kubeconfig: String,
}

/// Discovery by token begins with an anonymous request, which AKS refuses. Discovery by a file that
/// holds the same token does not.
pub(super) fn discover_by_file(
    configuration: &mut Value,
    authority: &[u8],
) -> Result<Discovery, Problem> {
    let given =
        |name: &str| configuration["discovery"]["bootstrapToken"][name].as_str().map(str::to_owned);
    let (token, endpoint) = given("token").zip(given("apiServerEndpoint")).ok_or_else(|| {
        refusal("has no bootstrap token; remove joinConfiguration.discovery from the KubeadmConfig")
    })?;
    let kubeconfig = yaml(&json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "aks", "cluster": {
            "server": format!("https://{endpoint}"),
            "certificate-authority-data": BASE64_STANDARD.encode(authority),
        }}],
        "users": [{"name": "joining", "user": {"token": token}}],
        "contexts": [{"name": "joining", "context": {"cluster": "aks", "user": "joining"}}],
        "current-context": "joining",
    }));
    fields::set(configuration, "discovery.bootstrapToken", Value::Null);
    fields::set(configuration, "discovery.file.kubeConfigPath", DISCOVERY_FILE.into());
    Ok(Discovery { endpoint, kubeconfig })
}

/// Adds the kubelet's arguments that the user has not set, and returns its `max-pods`.
pub(super) fn configure_kubelet(
    configuration: &mut Value,
    mut labels: BTreeMap<String, String>,
    max_pods: Option<u32>,
) -> Result<Option<u32>, Problem> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut arguments: Vec<(String, String)> = match fields::get(configuration, ARGUMENTS) {
        Value::Array(list) => {
            list.iter().map(|it| (text(&it["name"]), text(&it["value"]))).collect()
        }
        Value::Object(map) => map.iter().map(|(name, value)| (name.clone(), text(value))).collect(),
        _ => Vec::new(),
    };
    let given = arguments
        .iter()
        .filter(|(name, _)| name == "node-labels")
        .flat_map(|(_, it)| it.split(','));
    for (key, _) in given.clone().filter_map(|pair| pair.split_once('=')) {
        labels.remove(key.trim());
    }
    let ours = labels.iter().map(|(key, value)| format!("{key}={value}"));
    let labels: Vec<String> =
        ours.chain(given.filter(|it| !it.is_empty()).map(str::to_owned)).collect();
    arguments.retain(|(name, _)| name != "node-labels");

    let defaults = [
        ("cloud-provider", Some("external".to_owned())),
        ("max-pods", max_pods.map(|it| it.to_string())),
        ("node-labels", Some(labels.join(","))),
    ];
    for (name, value) in defaults {
        if arguments.iter().all(|(given, _)| given != name) {
            arguments.extend(value.map(|value| (name.to_owned(), value)));
        }
    }
    let max_pods = arguments.iter().rfind(|(name, _)| name == "max-pods").map(|(_, it)| it.parse());
    let max_pods = max_pods
        .transpose()
        .map_err(|_| refusal("gives the kubelet a max-pods that is no number"))?;

    let arguments = arguments.into_iter();
    let written: Value = match configuration["apiVersion"].as_str() {
        Some("kubeadm.k8s.io/v1beta3") => arguments.collect(),
        _ => arguments.map(|(name, value)| json!({"name": name, "value": value})).collect(),
    };
    fields::set(configuration, ARGUMENTS, written);
    Ok(max_pods)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_arguments_win_in_both_of_kubeadms_forms() {
        let labels =
            || [("a", "ours"), ("b", "ours")].map(|(key, it)| (key.into(), it.into())).into();
        let mut old = json!({"apiVersion": "kubeadm.k8s.io/v1beta3", "nodeRegistration": {
            "kubeletExtraArgs": {"max-pods": "50", "node-labels": "b=theirs"}}});
        assert_eq!(configure_kubelet(&mut old, labels(), Some(30)), Ok(Some(50)));
        let expected = json!({"cloud-provider": "external", "max-pods": "50", "node-labels": "a=ours,b=theirs"});
        assert_eq!(*fields::get(&old, ARGUMENTS), expected);

        let mut new = json!({"apiVersion": "kubeadm.k8s.io/v1beta4"});
        assert_eq!(configure_kubelet(&mut new, labels(), None), Ok(None));
        let expected = json!([{"name": "cloud-provider", "value": "external"}, {"name": "node-labels", "value": "a=ours,b=ours"}]);
        assert_eq!(*fields::get(&new, ARGUMENTS), expected);
    }
}
