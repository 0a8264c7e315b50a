//! What is installed, and whether it runs.

use capaso_aso::kind::{ALL, is_aso_group};
use capaso_plan::{Kind, View};
use serde_json::Value;

use super::Severity::{Error, Warning};
use super::clusters::Reported;
use super::{Finding, Patient};
use crate::kubernetes::{CRD, OLDEST_VERSION, version_numbers};
use crate::management::installed::{ASO, CAPASO, deployments, manager};
use crate::manifest::{key_of, text};

const OLDEST_ASO: (u32, u32) = (2, 19);
const VERSION_LABEL: &str = "app.kubernetes.io/version";
pub(super) const INSTALL: &str = "capaso manifests | kubectl apply --server-side -f -";

pub(super) fn versions(Patient { snapshot, kubernetes, .. }: &Patient) -> Vec<Finding> {
    let mut findings = Vec::new();
    let crds = snapshot
        .of_kind(&CRD)
        .filter(|(key, _)| key.name.split_once('.').is_some_and(|(_, group)| is_aso_group(group)));
    let labelled = deployments(snapshot, ASO).chain(crds.map(|(_, crd)| &**crd));
    let aso = labelled.filter_map(|it| it["metadata"]["labels"][VERSION_LABEL].as_str()).next();
    for (name, version, (major, minor)) in
        [("Kubernetes", Some(*kubernetes), OLDEST_VERSION), ("ASO", aso, OLDEST_ASO)]
    {
        if let Some(version) =
            version.filter(|it| version_numbers(it).is_some_and(|it| it < (major, minor)))
        {
            let remedy =
                format!("upgrade it to {major}.{minor} or later, one minor version at a time");
            findings.push(Finding::new(Error, format!("{name} {version} is too old"), remedy));
        }
    }
    if !snapshot.serves(&Kind::CLUSTER, "v1beta2") {
        let remedy =
            "install Cluster API 1.11 or later with `clusterctl init`, or run `clusterctl upgrade`";
        findings.push(Finding::new(Error, "Cluster API's v1beta2 is not served", remedy));
    }
    let (mut missing, mut foreign) = (Vec::new(), Vec::new());
    for kind in capaso_api::KINDS {
        let whole = Kind::of(capaso_api::GROUP, kind);
        let name = snapshot.served.as_ref().and_then(|served| served.crd_name(&whole));
        let live = name.and_then(|name| snapshot.stored(&CRD.key("", &name)));
        if !snapshot.serves(&whole, "v1beta1") {
            missing.push(kind);
        } else if live
            .is_some_and(|it| it["metadata"]["labels"]["cluster.x-k8s.io/v1beta2"].is_null())
        {
            foreign.push(kind);
        }
    }
    for (kinds, problem) in [
        (missing, "there is no CRD for"),
        (foreign, "Cluster API's v1beta2 contract is not named on the CRDs of"),
    ] {
        if !kinds.is_empty() {
            findings.push(Finding::new(Error, format!("{problem} {}", kinds.join(", ")), INSTALL));
        }
    }
    findings
}

pub(super) fn controllers(Patient { snapshot, .. }: &Patient) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (label, name) in [(CAPASO, "capaso"), (ASO, "ASO")] {
        let all: Vec<&Value> = deployments(snapshot, label).collect();
        if all.is_empty() {
            let remedy = "install it, unless it runs outside this cluster";
            findings.push(Finding::new(Warning, format!("{name} has no Deployment"), remedy));
        }
        for deployment in all {
            let key = key_of(deployment);
            if deployment["status"]["availableReplicas"].as_i64().unwrap_or_default() == 0 {
                let remedy = format!(
                    "kubectl -n {0} describe deployment {1}; kubectl -n {0} logs deployment/{1}",
                    key.namespace, key.name
                );
                findings.push(Finding::new(
                    Error,
                    format!("{key} has no available replica"),
                    remedy,
                ));
            }
            let tag = text(&manager(deployment)["image"])
                .split('@')
                .next()
                .and_then(|it| it.rsplit(':').next());
            let own = env!("CARGO_PKG_VERSION");
            if let Some(tag) = tag.filter(|it| {
                label == CAPASO
                    && version_numbers(it).is_some()
                    && it.trim_start_matches('v') != own
            }) {
                let remedy = "use the command of the controller's version, or `capaso plan` may foretell another's writes";
                findings.push(Finding::new(
                    Warning,
                    format!("{key} runs {tag}, and this command is {own}"),
                    remedy,
                ));
            }
        }
    }
    findings
}

/// A missing kind is an error once a cluster waits for it.
pub(super) fn aso_crds(
    Patient { snapshot, .. }: &Patient,
    conditions: &[Reported],
) -> Vec<Finding> {
    let waiting = conditions.iter().filter(|it| it.reason == "ASOCRDMissing");
    let mut findings: Vec<Finding> = waiting.map(|it| it.finding(Error)).collect();
    let missing = ALL.iter().filter(|it| !snapshot.serves(&Kind::aso(**it), it.version));
    let pattern: Vec<String> = missing.map(|it| format!("{}/{}", it.group, it.name)).collect();
    if !pattern.is_empty() {
        let severity = if pattern.len() == ALL.len() { Error } else { Warning };
        let problem = format!(
            "ASO does not serve {} of the {} kinds that clusters may need",
            pattern.len(),
            ALL.len()
        );
        findings.push(Finding::new(
            severity,
            problem,
            format!("add to ASO's --crd-pattern: {}", pattern.join(";")),
        ));
    }
    findings
}
