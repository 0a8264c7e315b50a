//! What the clusters need of the installation.

use std::collections::BTreeSet;

use capaso_plan::{Action, Key, Kind, View, keys, reconcile};
use capaso_translate::resource_manager_of;
use serde_json::Value;

use super::Severity::{self, Error, Warning};
use super::{Finding, Patient};
use crate::management::Snapshot;
use crate::management::installed::{ASO, deployments};
use crate::manifest::{annotation, cluster_of, id_of, is_aso, is_deleting, items, owners_of, text};

const IDENTITY_REASONS: [&str; 5] = [
    "IdentityNotFound",
    "NamespaceNotAllowedByIdentity",
    "SecretInvalid",
    "SecretNamespaceNotAllowed",
    "SecretNotFound",
];

/// A false condition of an owner's.
pub(super) struct Reported {
    owner: Key,
    r#type: String,
    pub reason: String,
    message: String,
}

impl Reported {
    /// A message gives the fact, and after a semicolon or colon what to do.
    pub fn finding(&self, severity: Severity) -> Finding {
        let separator = if self.reason == "LeftBehind" { ": " } else { "; " };
        let (problem, remedy) =
            self.message.split_once(separator).unwrap_or((&self.message, "correct that"));
        Finding::new(severity, format!("{}: {problem}", self.owner), remedy)
    }
}

/// The conditions after one more pass over each owner, so they are true even while capaso is down.
pub(super) fn conditions(Patient { snapshot, configuration, now, .. }: &Patient) -> Vec<Reported> {
    let (mut reported, mut seen) = (Vec::new(), BTreeSet::new());
    for provider in configuration.gates.providers(&configuration.settings) {
        let owners = snapshot
            .of_kind(&provider.kind())
            .filter(|(key, _)| key.kind.group == capaso_api::GROUP);
        for (key, owner) in
            owners.filter(|(key, _)| snapshot.get(key).is_some_and(|it| provider.concerns(&it)))
        {
            let pass = reconcile(&*provider, *snapshot, key, *now, None);
            let written = pass.writes.iter().find_map(|write| match &write.action {
                Action::Status(patch) => items(patch).last().map(|it| &it["value"]),
                _ => None,
            });
            let all = items(&written.unwrap_or(&owner["status"])["conditions"]).iter();
            // `Ready` comes first and repeats another, as a pool repeats its control plane.
            for it in all.rev().filter(|it| it["status"] == "False") {
                if seen.insert((cluster_of(owner), text(&it["message"]).to_owned())) {
                    let [r#type, reason, message] =
                        ["type", "reason", "message"].map(|name| text(&it[name]).to_owned());
                    reported.push(Reported { owner: key.clone(), r#type, reason, message });
                }
            }
        }
    }
    reported
}

pub(super) fn identities(conditions: &[Reported]) -> Vec<Finding> {
    let failing = conditions.iter().filter(|it| {
        it.r#type == "IdentityReady" || IDENTITY_REASONS.contains(&it.reason.as_str())
    });
    failing.map(|it| it.finding(Error)).collect()
}

pub(super) fn movable(Patient { snapshot, .. }: &Patient, conditions: &[Reported]) -> Vec<Finding> {
    let served = snapshot.served.iter().flat_map(|served| served.kinds());
    let is_needed = |kind: &&Kind| {
        (kind.group == capaso_api::GROUP && kind.name.starts_with("Azure"))
            || capaso_aso::kind::ALL.iter().any(|it| Kind::aso(*it) == **kind)
    };
    let unlabelled: Vec<String> =
        served.filter(is_needed).filter_map(|kind| snapshot.unlabelled_crd(kind)).collect();
    let crds = (!unlabelled.is_empty()).then(|| {
        let problem = format!(
            "clusterctl does not see the objects of {}",
            crate::terminal::count(unlabelled.len(), "CRD")
        );
        Finding::new(
            Warning,
            problem,
            format!("kubectl label crd {} {}=", unlabelled.join(" "), keys::LISTED),
        )
    });
    let mut clusters: Vec<Finding> = conditions
        .iter()
        .filter(|it| it.reason == "LeftBehind")
        .map(|it| it.finding(Warning))
        .collect();
    // Every cluster would repeat the CRDs.
    for finding in clusters.iter_mut().filter(|_| crds.is_some()) {
        let others: Vec<&str> =
            finding.remedy.split("; ").filter(|it| !it.contains("kubectl label crd")).collect();
        finding.remedy = others.join("; ");
    }
    crds.into_iter().chain(clusters.into_iter().filter(|it| !it.remedy.is_empty())).collect()
}

/// One of ASO's settings, from its Deployment or else from its Secret.
fn aso_setting(snapshot: &Snapshot, deployment: &Value, name: &str) -> Option<String> {
    let variables = items(&crate::management::installed::manager(deployment)["env"]);
    let given = variables.iter().find(|it| it["name"] == name).and_then(|it| it["value"].as_str());
    let stored = || {
        let secret =
            Kind::SECRET.key(text(&deployment["metadata"]["namespace"]), "aso-controller-settings");
        String::from_utf8(snapshot.secret(&secret)?.get(name)?.clone()).ok()
    };
    given.map(str::to_owned).or_else(stored).filter(|it| !it.trim().is_empty())
}

pub(super) fn clouds(Patient { snapshot, configuration, .. }: &Patient) -> Vec<Finding> {
    let Some(aso) = deployments(snapshot, ASO).next() else {
        return vec![Finding::new(
            Severity::Unknown,
            "ASO's settings cannot be found without its Deployment",
            "compare them with each spec.azureEnvironment",
        )];
    };
    let public = resource_manager_of(None).unwrap_or_default();
    let asos = aso_setting(snapshot, aso, "AZURE_RESOURCE_MANAGER_ENDPOINT")
        .unwrap_or_else(|| public.to_owned());
    let takes_endpoints = aso_setting(snapshot, aso, "ALLOW_MULTI_ENV_MANAGEMENT")
        .is_some_and(|it| it.trim() == "true");
    let finding = |(key, owner): (&Key, &std::sync::Arc<Value>)| {
        let cloud = owner["spec"]["azureEnvironment"].as_str().filter(|it| !it.is_empty());
        let wanted = resource_manager_of(cloud)?;
        let name = cloud.unwrap_or("AzurePublicCloud");
        if configuration.settings.cloud_endpoints && wanted != public {
            let problem =
                format!("{key} has the endpoints of {name} in its credential, which ASO refuses");
            return (!takes_endpoints).then(|| {
                Finding::new(Error, problem, "run ASO with ALLOW_MULTI_ENV_MANAGEMENT=true")
            });
        }
        let remedy = format!(
            "give ASO the endpoints of {name}, or run capaso with --cloud-endpoints and ASO with ALLOW_MULTI_ENV_MANAGEMENT=true"
        );
        (wanted.trim_end_matches('/') != asos.trim().trim_end_matches('/')).then(|| {
            Finding::new(
                Error,
                format!("{key} is in {name}, but ASO speaks to {}", asos.trim()),
                remedy,
            )
        })
    };
    let signs_in = |key: &Key, owner: &Value| {
        key.kind.group == capaso_api::GROUP && !owner["spec"]["identityRef"].is_null()
    };
    snapshot.iter().filter(|(key, it)| signs_in(key, it)).filter_map(finding).collect()
}

pub(super) fn orphans(Patient { snapshot, .. }: &Patient) -> Vec<Finding> {
    let finding = |(key, object): (&Key, &std::sync::Arc<Value>)| {
        let linked = owners_of(object).find(|it| it.kind.group == capaso_api::GROUP);
        let recorded = annotation(object, keys::CONTROLLER).and_then(|it| it.split_once('/'));
        let owner = linked.or(recorded.map(|(kind, name)| {
            Kind::parse(capaso_api::API_VERSION, kind).key(&key.namespace, name)
        }))?;
        if snapshot.stored(&owner).is_some() || snapshot.forbidden.contains(&owner.kind) {
            return None;
        }
        let id = id_of(object).map_or_else(|| "its resource".to_owned(), |id| id.to_string());
        let problem = format!(
            "{key} has lost its {} {}, so nothing will delete {id}",
            owner.kind.name, owner.name
        );
        let remedy = format!(
            "apply the cluster's manifests again, and it is taken up. To forget it and keep the resource, annotate it with {}=skip and delete it",
            capaso_aso::annotation::POLICY
        );
        Some(Finding::new(Warning, problem, remedy))
    };
    snapshot
        .iter()
        .filter(|(key, it)| is_aso(key) && !is_deleting(it))
        .filter_map(finding)
        .collect()
}
