//! ASO's own manifest, as a part of capaso's components.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use capaso_bed::manifest;
use serde::Deserialize;
use serde_json::{Value, json};

use super::repository::Provider;
use super::{manager_arguments, yaml};
use crate::root;

const PATTERN: &str = "--crd-pattern=";
const LABELS: &str = "--crd-labels=";
const PROVIDER_LABEL: &str = "cluster.x-k8s.io/provider=";
const SETTINGS: &str = "aso-controller-settings";

/// What `capaso manifests --aso-values` prints.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Values {
    crd_pattern: Vec<String>,
    crd_labels: Vec<String>,
}

pub struct Bundle {
    deployment: Value,
    others: Vec<Value>,
}

impl Bundle {
    pub fn read(file: &Path) -> Result<Self> {
        let bundle = manifest::read(file).and_then(Self::new);
        bundle.with_context(|| format!("--with-aso {}", file.display()))
    }

    fn new(mut others: Vec<Value>) -> Result<Self> {
        let has = |object: &mut Value, flag| argument(object, flag).is_some();
        let index = others.iter_mut().position(|object| has(object, PATTERN)).context(
            "no Deployment here takes --crd-pattern; give azureserviceoperator_v2.*.yaml from ASO's release",
        )?;
        let mut deployment = others.remove(index);
        ensure!(
            has(&mut deployment, LABELS),
            "this ASO cannot label its CRDs for clusterctl; bundle v2.21 or later"
        );
        // A provider has one Namespace. clusterctl moves the other objects into it, and needs their
        // present one to correct the names in certificates.
        others.retain(|object| object["kind"] != "Namespace");
        Ok(Self { deployment, others })
    }

    pub fn components(self, provider: Provider, values: &str) -> Result<String> {
        let Self { mut deployment, mut others } = self;
        let Values { crd_pattern, mut crd_labels } = serde_saphyr::from_str(values)?;

        // ASO refuses a part that matches nothing, an empty one too, so the default repeats a kind.
        let default = crd_pattern.first().context("capaso needs no kind")?;
        let pattern = format!("{};${{ADDITIONAL_ASO_CRDS:={default}}}", crd_pattern.join(";"));
        // A bundled ASO's CRDs are this provider's, so that `clusterctl delete --include-crd`
        // refuses while they have objects.
        crd_labels.retain(|label| !label.starts_with(PROVIDER_LABEL));
        crd_labels.push(format!("{PROVIDER_LABEL}{}", provider.label()));
        for (flag, value) in [(PATTERN, pattern), (LABELS, crd_labels.join(","))] {
            *argument(&mut deployment, flag).context(flag)? = format!("{flag}{value}").into();
        }

        // All that ASO lacks of the `restricted` level, which capaso's namespace enforces.
        let security = &mut deployment["spec"]["template"]["spec"]["securityContext"];
        if security["seccompProfile"].is_null() {
            security["seccompProfile"] = json!({"type": "RuntimeDefault"});
        }

        let has_settings =
            others.iter().any(|it| it["kind"] == "Secret" && it["metadata"]["name"] == SETTINGS);
        others.push(deployment);
        let mut components = yaml(&others)?;
        if !has_settings {
            let settings =
                fs::read_to_string(root().join("manifests/clusterctl/aso-settings.yaml"));
            components = format!("{}---\n{components}", settings?);
        }
        Ok(components)
    }
}

fn argument<'a>(deployment: &'a mut Value, flag: &str) -> Option<&'a mut Value> {
    let mut arguments = manager_arguments(deployment)?.iter_mut();
    arguments.find(|argument| argument.as_str().is_some_and(|text| text.starts_with(flag)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deployment(arguments: &[&str]) -> Value {
        let pod = json!({"containers": [{"name": "manager", "args": arguments}]});
        json!({"kind": "Deployment", "spec": {"template": {"spec": pod}}})
    }

    #[test]
    fn a_file_that_is_not_a_recent_aso_is_refused() {
        for (object, remedy) in [
            (json!({"kind": "CustomResourceDefinition"}), "azureserviceoperator_v2.*.yaml"),
            (json!("text"), "azureserviceoperator_v2.*.yaml"),
            (deployment(&[PATTERN]), "v2.21 or later"),
        ] {
            let error = Bundle::new(vec![object]).err().unwrap().to_string();
            assert!(error.contains(remedy), "{error}");
        }
    }

    #[test]
    fn settings_that_the_file_brings_are_kept() {
        let settings =
            json!({"kind": "Secret", "metadata": {"name": SETTINGS}, "data": {"A": "Yg=="}});
        let bundle = Bundle::new(vec![deployment(&[PATTERN, LABELS]), settings.clone()]).unwrap();
        let components = bundle.components(Provider::Capaso, "{crdPattern: [a/B], crdLabels: []}");
        let mut secrets = manifest::parse(&components.unwrap()).unwrap();
        secrets.retain(|object| object["kind"] == "Secret");
        assert_eq!(secrets, [settings]);
    }
}
