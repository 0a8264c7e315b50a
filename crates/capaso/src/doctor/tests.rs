//! Each test breaks one thing of a sound installation, and expects one finding.

use std::rc::Rc;

use capaso_aso::kind::ALL;
use capaso_plan::keys;
use serde_json::{Value, json};

use super::Severity::{Error, Unknown, Warning};
use super::*;
use crate::installation;
use crate::management::Served;
use crate::rehearsal::example;

const ASO: &str = "azureserviceoperator-controller-manager";
const CONTROL_PLANE: &str = "AzureManagedControlPlane";

/// `unserved` is a kind to leave out.
fn installation(unserved: &str) -> Snapshot {
    let (mut snapshot, mut served) = (example::running(), Served::default());
    let ours = capaso_api::KINDS
        .iter()
        .map(|it| (Kind::of(capaso_api::GROUP, it), format!("{}s", it.to_lowercase()), "v1beta1"));
    let asos =
        ALL.iter().map(|it| (Kind::aso(*it), format!("{}s", it.name.to_lowercase()), it.version));
    let all = ours.chain(asos).chain([(Kind::CLUSTER, "clusters".to_owned(), "v1beta2")]);
    let mut objects = [access::POLICIES.clone(), installation::controller().unwrap()].concat();
    for (kind, plural, version) in all.filter(|(kind, ..)| kind.name != unserved) {
        let labels = json!({keys::LISTED: "", "cluster.x-k8s.io/v1beta2": "v1beta1"});
        let metadata = json!({"name": format!("{plural}.{}", kind.group), "labels": labels});
        objects.push(json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": CRD.name, "metadata": metadata}));
        served.add(kind, &plural, true, version);
    }
    let labels = json!({"app.kubernetes.io/name": "azure-service-operator", "app.kubernetes.io/version": "v2.19.0"});
    objects.push(json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"namespace": "aso", "name": ASO, "labels": labels}}));
    objects.into_iter().for_each(|object| snapshot.put(object).unwrap());
    for name in ["capaso", ASO] {
        snapshot.edit("Deployment", name, json!({"status": {"availableReplicas": 1}}));
    }
    snapshot.served = Some(Rc::new(served));
    snapshot
}

fn findings(snapshot: &Snapshot, kubernetes: &str) -> Vec<(&'static str, Severity, String)> {
    let checks = examine(snapshot, kubernetes, Timestamp::UNIX_EPOCH).into_iter();
    checks
        .flat_map(|check| {
            check
                .findings
                .into_iter()
                .map(move |it| (check.name, it.severity, format!("{} → {}", it.problem, it.remedy)))
        })
        .collect()
}

/// Each expectation is a check, a severity, words of the problem and words of the remedy.
#[track_caller]
fn assert_finds(snapshot: &Snapshot, expected: &[(&str, Severity, &str, &str)]) {
    let found = findings(snapshot, "v1.31.0-eks");
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for ((check, severity, text), expected) in found.iter().zip(expected) {
        let (problem, remedy) = text.split_once(" → ").unwrap();
        assert_eq!((*check, *severity), (expected.0, expected.1), "{text}");
        assert!(problem.contains(expected.2) && remedy.contains(expected.3), "{text}");
    }
}

fn edited(kind: &str, name: &str, patch: Value) -> Snapshot {
    let mut snapshot = installation("");
    snapshot.edit(kind, name, patch);
    snapshot
}

fn without(kind: &str, name: &str) -> Snapshot {
    let mut snapshot = installation("");
    snapshot.lose(kind, name);
    snapshot
}

fn with(object: Value) -> Snapshot {
    let mut snapshot = installation("");
    snapshot.put(object).unwrap();
    snapshot
}

fn flag(flag: &str) -> Value {
    json!([{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": flag}])
}

#[test]
fn a_sound_installation_has_no_finding() {
    assert_finds(&installation(""), &[]);
}

#[test]
fn old_versions() {
    let found = findings(&installation(""), "v1.30.9");
    assert!(
        matches!(&found[..], [("versions", Error, text)] if text.contains("Kubernetes v1.30.9 is too old")),
        "{found:?}"
    );
    let old = json!({"metadata": {"labels": {"app.kubernetes.io/version": "v2.9.0"}}});
    assert_finds(&edited("Deployment", ASO, old), &[("versions", Error, "ASO v2.9.0", "2.19")]);
    assert_finds(&installation("Cluster"), &[("versions", Error, "v1beta2", "1.11")]);
}

#[test]
fn crds_of_ours_that_are_missing_or_capzs() {
    assert_finds(
        &installation("AzureMachine"),
        &[("versions", Error, "no CRD for AzureMachine", "capaso manifests")],
    );
    let capzs = json!({"metadata": {"labels": {"cluster.x-k8s.io/v1beta2": null}}});
    let snapshot = edited(&CRD.name, "azureclusters.infrastructure.cluster.x-k8s.io", capzs);
    assert_finds(&snapshot, &[("versions", Error, "CRDs of AzureCluster", "capaso manifests")]);
}

#[test]
fn a_controller_that_is_absent_down_or_of_another_version() {
    assert_finds(
        &without("Deployment", "capaso"),
        &[("controllers", Warning, "capaso has no Deployment", "install")],
    );
    assert_finds(
        &edited("Deployment", ASO, json!({"status": null})),
        &[("controllers", Error, "no available replica", "kubectl -n aso")],
    );
    let image = json!([{"op": "add", "path": "/spec/template/spec/containers/0/image", "value": "example.com:5000/capaso:v99.0.0"}]);
    assert_finds(
        &edited("Deployment", "capaso", image),
        &[("controllers", Warning, "runs v99.0.0", "version")],
    );
}

#[test]
fn a_missing_kind_of_asos_is_an_error_once_a_cluster_needs_it() {
    assert_finds(
        &installation("BastionHost"),
        &[(
            "aso-crds",
            Warning,
            "does not serve 1 of",
            "--crd-pattern: network.azure.com/BastionHost",
        )],
    );
    let mut snapshot = installation("ManagedClustersAgentPool");
    snapshot.lose("ManagedClustersAgentPool", "hello-apps");
    let pattern = "containerservice.azure.com/ManagedClustersAgentPool";
    assert_finds(
        &snapshot,
        &[("aso-crds", Error, "default/hello-apps", pattern), ("aso-crds", Warning, "", pattern)],
    );
}

#[test]
fn a_policy_that_is_missing_unbound_or_changed() {
    let name = "capaso-azuremanagedmachinepools";
    for kind in [POLICY, POLICY_BINDING] {
        assert_finds(&without(&kind.name, name), &[("policies", Error, name, "capaso manifests")]);
    }
    let lax = json!({"spec": {"validationActions": ["Warn"]}});
    assert_finds(
        &edited(&POLICY_BINDING.name, name, lax),
        &[("policies", Warning, name, "capaso manifests")],
    );
}

#[test]
fn a_role_that_is_unbound_or_lacks_a_verb() {
    let elsewhere = json!([{"op": "add", "path": "/subjects/0/namespace", "value": "other"}]);
    assert_finds(
        &edited("ClusterRoleBinding", "capaso", elsewhere),
        &[("roles", Error, "no ClusterRole", "capaso manifests")],
    );
    let snapshot = installation("");
    let rules =
        snapshot.stored(&CLUSTER_ROLE.key("", "capaso")).unwrap()["rules"].as_array().unwrap();
    let index = rules.iter().position(|it| it["resources"] == json!(["namespaces"])).unwrap();
    let fewer = json!([{"op": "add", "path": format!("/rules/{index}/verbs"), "value": ["list"]}]);
    assert_finds(
        &edited("ClusterRole", "capaso", fewer),
        &[("roles", Error, "may not watch namespaces", "capaso manifests")],
    );
}

#[test]
fn what_capz_left() {
    let hooks = |name: &str| json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration", "metadata": {"name": "hooks"}, "webhooks": [{"name": name}]});
    assert_finds(&with(hooks("default.awscluster.infrastructure.cluster.x-k8s.io")), &[]);
    let capzs = hooks("default.azurecluster.infrastructure.cluster.x-k8s.io");
    assert_finds(
        &with(capzs),
        &[("capz", Error, "hooks", "kubectl delete mutatingwebhookconfiguration hooks")],
    );
    let manager = |replicas: u8| json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"namespace": "capz-system", "name": "capz-controller-manager"}, "spec": {"replicas": replicas, "selector": {"matchLabels": {"control-plane": "capz-controller-manager"}}}});
    assert_finds(&with(manager(0)), &[]);
    assert_finds(&with(manager(1)), &[("capz", Error, "not stopped", "--replicas=0")]);

    let mut capzs_own = without("ClusterRoleBinding", "capaso");
    capzs_own.lose("Deployment", "capaso");
    capzs_own.put(manager(1)).unwrap();
    capzs_own.put(hooks("default.azurecluster.infrastructure.cluster.x-k8s.io")).unwrap();
    assert_finds(&capzs_own, &[("capz", Error, "CAPZ runs", "capaso takeover")]);
}

#[test]
fn an_identity_that_is_missing_forbidden_or_without_its_secret() {
    let identity = |spec: Value| edited("AzureClusterIdentity", "hello", json!({"spec": spec}));
    assert_finds(
        &without("AzureClusterIdentity", "hello"),
        &[("identities", Error, "default/hello does not exist", "create it")],
    );
    assert_finds(
        &identity(json!({"allowedNamespaces": {"list": ["other"]}})),
        &[("identities", Error, "may not be used", "allowedNamespaces")],
    );
    let secret = |namespace: &str| json!({"type": "ServicePrincipal", "clientSecret": {"name": "sp", "namespace": namespace}});
    assert_finds(
        &identity(secret("default")),
        &[("identities", Error, "default/sp does not exist", "create it")],
    );

    let mut snapshot = identity(secret("vault"));
    assert_finds(
        &snapshot,
        &[("identities", Error, "outside the namespace", "--identity-secret-namespaces")],
    );
    snapshot.edit("Deployment", "capaso", flag("--identity-secret-namespaces=vault"));
    assert_finds(&snapshot, &[("identities", Error, "vault/sp does not exist", "create it")]);
}

#[test]
fn a_cloud_that_is_not_asos() {
    let mut snapshot =
        edited(CONTROL_PLANE, "hello", json!({"spec": {"azureEnvironment": "AzureChinaCloud"}}));
    assert_finds(
        &snapshot,
        &[(
            "cloud",
            Error,
            "is in AzureChinaCloud, but ASO speaks to https://management.azure.com/",
            "--cloud-endpoints",
        )],
    );

    // https://management.chinacloudapi.cn
    let data = json!({"AZURE_RESOURCE_MANAGER_ENDPOINT": "aHR0cHM6Ly9tYW5hZ2VtZW50LmNoaW5hY2xvdWRhcGkuY24="});
    let settings = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": "aso", "name": "aso-controller-settings"}, "data": data});
    assert_finds(&with(settings.clone()), &[("cloud", Error, "is in AzurePublicCloud", "")]);
    snapshot.put(settings).unwrap();
    assert_finds(&snapshot, &[]);

    snapshot.edit("Deployment", "capaso", flag("--cloud-endpoints"));
    assert_finds(&snapshot, &[("cloud", Error, "which ASO refuses", "ALLOW_MULTI_ENV_MANAGEMENT")]);
}

#[test]
fn what_a_move_would_miss() {
    let crd = "resourcegroups.resources.azure.com";
    let unlabelled = json!({"metadata": {"labels": {keys::LISTED: null}}});
    assert_finds(
        &edited(&CRD.name, crd, unlabelled),
        &[("move", Warning, "1 CRD", &format!("kubectl label crd {crd} clusterctl"))],
    );

    let mut snapshot = with(
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": "default", "name": "sp"}, "data": {"clientSecret": "eA=="}}),
    );
    snapshot.edit(
        "AzureClusterIdentity",
        "hello",
        json!({"spec": {"type": "ServicePrincipal", "clientSecret": {"name": "sp"}}}),
    );
    assert_finds(
        &snapshot,
        &[("move", Warning, "would leave objects behind", "Secret default/sp needs the label")],
    );
}

#[test]
fn an_aso_object_without_its_owner() {
    let mut snapshot = without("AzureManagedMachinePool", "hello-apps");
    let orphan = (
        "orphans",
        Warning,
        "ManagedClustersAgentPool default/hello-apps has lost",
        "reconcile-policy=skip",
    );
    assert_finds(&snapshot, &[orphan]);
    snapshot.edit(
        "ManagedClustersAgentPool",
        "hello-apps",
        json!({"metadata": {"ownerReferences": null}}),
    );
    assert_finds(&snapshot, &[orphan]);
    let users = json!({"apiVersion": "resources.azure.com/v1api20200601", "kind": "ResourceGroup", "metadata": {"namespace": "default", "name": "mine"}});
    assert_finds(&with(users), &[]);
}

#[test]
fn what_may_not_be_read_is_unknown_and_not_broken() {
    let mut snapshot = without("ClusterRole", "capaso");
    snapshot.forbidden.insert(CLUSTER_ROLE);
    assert_finds(&snapshot, &[("roles", Unknown, "ClusterRole", "administrator")]);
}
