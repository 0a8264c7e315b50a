//! The real clusterctl, on the repository that `cargo xtask release` writes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use capaso_bed::{Bed, Controller, DeployedAso, Objects, Pod, Program, capaso_binary, tools};
use capaso_scenarios::{AsoOptions, Call, Method, Options, Request, condition, start_bed};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{VERSION, assert_refused, installation, parse, printed, release};

const CRD: &str = "CustomResourceDefinition";
const SUBSCRIPTION: &str = "00000001-0000-4000-8000-000000000001";

/// A management cluster without capaso, and a repository to install it from.
struct Site {
    bed: Arc<Bed>,
    objects: Objects,
    out: TempDir,
}

impl Site {
    async fn start(aso: Option<AsoOptions>) -> Self {
        let bed = start_bed(Options { aso, install_capaso: false, ..Options::default() }).await;
        let bed = bed.unwrap();
        let objects = bed.management.server().objects().unwrap();
        Self { bed, objects, out: tempfile::tempdir().unwrap() }
    }

    fn release(&self, arguments: &[&str]) {
        printed(&mut release(self.out.path(), arguments));
    }

    fn release_with_aso(&self, arguments: &[&str]) {
        let file = self.out.path().join("aso.yaml");
        if !file.exists() {
            fs::write(&file, tools::aso_manifest().unwrap()).unwrap();
        }
        self.release(&[arguments, &["--with-aso", file.to_str().unwrap()]].concat());
    }

    /// Turns what was just released into an earlier version, to upgrade from.
    fn backdate(&self) {
        let folder = self.out.path().join("infrastructure-capaso");
        let [new, old] = ["", "-rc.1"].map(|suffix| folder.join(format!("v{VERSION}{suffix}")));
        fs::rename(new, old).unwrap();
    }

    async fn init(&self) -> Command {
        let config = self.out.path().join("clusterctl.yaml");
        self.bed.management.clusterctl_init(&config).await.unwrap()
    }

    fn clusterctl(&self, arguments: &str) -> Command {
        let mut command = self.bed.management.clusterctl().unwrap();
        command.args(arguments.split(' '));
        command
    }

    /// Returns once it holds the lease, which the one before must have given up.
    async fn start_capaso(&self, namespace: &str) -> Controller {
        let (bed, program) = (&self.bed, Program::Binary(capaso_binary().unwrap()));
        let capaso = Controller::deployed(&bed.management, &bed.cloud, namespace, &program).await;
        let is_held = |lease: &Value| lease["spec"]["holderIdentity"].as_str() > Some("");
        let capaso = capaso.unwrap();
        self.until("Lease", namespace, is_held).await;
        capaso
    }

    /// Makes the cluster `aks` from the flavor of that name.
    async fn provision(&self, capaso: &Controller) {
        let mut generate = self.clusterctl(
            "generate cluster aks --flavor=aks --kubernetes-version=v1.33.5 --worker-machine-count=1",
        );
        generate.envs([
            ("AZURE_SUBSCRIPTION_ID", SUBSCRIPTION),
            ("AZURE_TENANT_ID", "00000002-0000-4000-8000-000000000001"),
            ("AZURE_CLIENT_ID_USER_ASSIGNED_IDENTITY", "00000003-0000-4000-8000-000000000001"),
            ("AZURE_LOCATION", "westus2"),
            ("AZURE_NODE_MACHINE_TYPE", "Standard_D2s_v3"),
            ("CLUSTER_IDENTITY_NAME", "identity"),
        ]);
        let manifests = parse(&mut generate);
        self.bed.provision(capaso, &manifests).await.unwrap();
        self.until("Cluster", "default", |cluster| condition(cluster, "Available").is_true()).await;
        assert_ne!(writes(capaso).await, []);
    }

    /// Waits until all the objects of a kind, of which there must be one, pass the test.
    async fn until(&self, kind: &str, namespace: &str, test: impl Fn(&Value) -> bool) {
        let passed = |all: &[Value]| (!all.is_empty() && all.iter().all(&test)).then_some(());
        let wait = self.objects.until(kind, namespace, passed);
        let outcome = tokio::time::timeout(Duration::from_secs(180), wait).await;
        outcome.unwrap_or_else(|_| panic!("no {kind} passes the test")).unwrap();
    }

    /// Azure's resources, without what a repeated PUT changes.
    fn azure(&self) -> BTreeMap<String, Value> {
        fn strip(value: &mut Value) {
            match value {
                Value::Object(fields) => {
                    let volatile = ["etag", "eTag", "provisioningState", "systemData"];
                    fields.retain(|name, _| !volatile.contains(&name.as_str()));
                    fields.values_mut().for_each(strip);
                }
                Value::Array(items) => items.iter_mut().for_each(strip),
                _ => {}
            }
        }
        let (azure, scope) = (self.bed.cloud.azure(), format!("/subscriptions/{SUBSCRIPTION}"));
        let deleted = azure.journal(&scope).into_iter().find(|call| call.method == Method::DELETE);
        assert_eq!(deleted.map(|call| call.id), None);
        let mut resources = azure.resources(&scope);
        resources.values_mut().for_each(strip);
        resources
    }

    async fn get(&self, kind: &str, namespace: &str, name: &str) -> Option<Value> {
        self.objects.get(kind, namespace, name).await.unwrap()
    }

    /// The container of capaso's Deployment.
    async fn container(&self, namespace: &str) -> Value {
        let deployment = self.get("Deployment", namespace, "capaso").await.unwrap();
        deployment["spec"]["template"]["spec"]["containers"][0].clone()
    }

    /// Shows that capaso is in charge of the cluster.
    async fn scale(&self, capaso: &Controller) {
        let patch = json!({"spec": {"replicas": 2}});
        self.objects.patch("MachinePool", "default", "aks-pool1", &patch).await.unwrap();
        self.bed.until_running(capaso).await.unwrap();
    }
}

/// The ARM IDs that these calls wrote to.
fn put(calls: &[Call]) -> BTreeSet<String> {
    calls.iter().filter(|call| call.method == Method::PUT).map(|it| it.id.to_lowercase()).collect()
}

/// Waits until capaso is idle and has made no request for a second.
async fn settle(capaso: &Controller) {
    for _ in 0..120 {
        let before = capaso.requests().unwrap().len();
        tokio::time::sleep(Duration::from_secs(1)).await;
        if capaso.is_idle().await.unwrap() && capaso.requests().unwrap().len() == before {
            return;
        }
    }
    panic!("capaso does not settle. {}", capaso.log_tail(20));
}

/// What capaso has written by the time it settles. Its roles must have sufficed.
async fn writes(capaso: &Controller) -> Vec<Request> {
    settle(capaso).await;
    let mut requests = capaso.requests().unwrap();
    assert!(requests.iter().all(|request| request.status != 403), "{requests:#?}");
    requests.retain(Request::is_write);
    requests
}

#[tokio::test]
async fn beside_an_aso_with_other_crds_capaso_is_installed_removed_and_installed_again() {
    let without = ["Extension", "FleetsMember", "PrivateEndpoint"].map(String::from).into();
    let site = Site::start(Some(AsoOptions { without, ..AsoOptions::default() })).await;
    site.release(&[]);
    printed(site.init().await.arg("--infrastructure=capaso"));

    // clusterctl fills variables in the whole text, and must find none in a schema or a rule.
    for shipped in installation(&[]) {
        let (kind, _, name) = Objects::identify(&shipped).unwrap();
        let installed = site.get(&kind, "capaso-system", name).await.unwrap();
        for part in ["versions", "validations", "variables"] {
            assert_eq!(installed["spec"][part], shipped["spec"][part], "{name}");
        }
    }

    // Starting it has the API server judge the pod, which would refuse a laxer one.
    let controller = site.start_capaso("capaso-system").await;
    let mut lax = json!({"spec": {"containers": [site.container("capaso-system").await]}});
    lax["spec"]["containers"][0]["volumeMounts"].take();
    let refusal = Pod::admit(&site.objects, "capaso-system", &lax).await.unwrap_err().to_string();
    assert!(refusal.contains(r#"violates PodSecurity "restricted:latest""#), "{refusal}");

    site.provision(&controller).await;
    let tree = printed(&mut site.clusterctl("describe cluster aks --echo --grouping=false"));
    for kind in ["AzureManagedCluster ", "AzureManagedControlPlane ", "AzureManagedMachinePool "] {
        assert!(tree.lines().any(|line| line.contains(kind) && line.contains("True")), "{tree}");
    }

    let azure = site.azure();
    controller.stop().await.unwrap();
    let mut delete = site.clusterctl("delete --infrastructure=capaso");
    printed(&mut delete);
    assert_eq!(site.get("Deployment", "capaso-system", "capaso").await, None);

    printed(site.init().await.arg("--infrastructure=capaso"));
    assert_refused(delete.arg("--include-crd"), "found existing objects");
    let controller = site.start_capaso("capaso-system").await;
    assert_eq!(writes(&controller).await, []);
    assert_eq!(site.azure(), azure);
    site.scale(&controller).await;
}

#[tokio::test]
async fn init_brings_aso_too_and_an_upgrade_keeps_its_crds_and_azure() {
    const NAMESPACE: &str = "elsewhere";
    let site = Site::start(None).await;
    site.release_with_aso(&["--image=capaso:old"]);
    site.backdate();
    let mut init = site.init().await;
    init.arg(format!("--infrastructure=capaso:v{VERSION}-rc.1"));
    init.args(["--target-namespace", NAMESPACE]);
    printed(init.env("ADDITIONAL_ASO_CRDS", "containerservice.azure.com/Fleet"));

    let certificate = site.get("Certificate", NAMESPACE, "azureserviceoperator-serving-cert").await;
    let service = format!("azureserviceoperator-webhook-service.{NAMESPACE}.svc");
    assert_eq!(certificate.unwrap()["spec"]["dnsNames"][0], service);
    let aso = DeployedAso::start(&site.bed, NAMESPACE).await.unwrap();
    let aso_crds = async || {
        let mut crds = site.objects.list(CRD, "").await.unwrap();
        crds.retain(|crd| crd["spec"]["group"].as_str().unwrap().ends_with(".azure.com"));
        for labels in crds.iter().map(|crd| &crd["metadata"]["labels"]) {
            assert_eq!(labels["clusterctl.cluster.x-k8s.io"], "");
            assert_eq!(labels["cluster.x-k8s.io/provider"], "infrastructure-capaso");
        }
        let uid =
            |crd: &Value| (crd["spec"]["names"]["kind"].clone(), crd["metadata"]["uid"].clone());
        crds.iter().map(uid).collect::<Vec<_>>()
    };
    let crds = aso_crds().await;
    assert!(crds.iter().any(|(kind, _)| kind == "Fleet"), "{crds:?}");

    let controller = site.start_capaso(NAMESPACE).await;
    site.provision(&controller).await;
    let credential = json!({"serviceoperator.azure.com/credential-from": "aks-aso-secret"});
    let fleet = json!({
        "apiVersion": "containerservice.azure.com/v1api20250301",
        "kind": "Fleet",
        "metadata": {"name": "mine", "annotations": credential},
        "spec": {"location": "westus2", "owner": {"name": "aks"}},
    });
    site.objects.apply(&fleet).await.unwrap();
    site.until("Fleet", "default", |fleet| condition(fleet, "Ready").is_true()).await;
    let azure = site.azure();
    let calls = || site.bed.cloud.azure().journal(&format!("/subscriptions/{SUBSCRIPTION}"));

    // The upgrade scales both down first. It no longer names the extra CRD.
    controller.stop().await.unwrap();
    drop(aso);
    let earlier = calls().len();
    let managed = put(&calls());
    site.release_with_aso(&["--image=capaso:new"]);
    let plan = printed(&mut site.clusterctl("upgrade plan"));
    assert!(plan.contains("clusterctl upgrade apply --contract v1beta2"), "{plan}");
    let mut upgrade = site.clusterctl("upgrade apply --contract=v1beta2");
    printed(upgrade.env("CAPASO_IDENTITY_SECRET_NAMESPACES", "*"));
    let container = site.container(NAMESPACE).await;
    assert_eq!(container["image"], "docker.io/library/capaso:new");
    for argument in ["--identity-secret-namespaces=*", "--watch-filter="] {
        assert!(container["args"].as_array().unwrap().contains(&argument.into()), "{container}");
    }

    let _aso = DeployedAso::start(&site.bed, NAMESPACE).await.unwrap();
    let controller = site.start_capaso(NAMESPACE).await;
    let mut changes = site.bed.cloud.azure().changes();
    let aso_has_repeated_every_put = async {
        while put(&calls()[earlier..]) != managed {
            changes.changed().await.unwrap();
        }
    };
    tokio::time::timeout(Duration::from_secs(180), aso_has_repeated_every_put).await.unwrap();
    site.bed.until_running(&controller).await.unwrap();
    assert_eq!(writes(&controller).await, []);
    assert_eq!(site.azure(), azure);
    assert_eq!(aso_crds().await, crds);
    site.scale(&controller).await;
}

#[tokio::test]
async fn as_azure_capaso_takes_a_move_from_capz_and_refuses_to_upgrade_it() {
    let (source, target) = tokio::join!(Site::start(None), Site::start(None));
    assert_refused(&mut release(target.out.path(), &["--provider=azure"]), "--with-aso");
    for site in [&source, &target] {
        site.release_with_aso(&["--provider=azure"]);
        printed(&mut site.init().await);
    }

    // All that clusterctl knows of an installed CAPZ: its entry, and components with its labels.
    let labels = json!({
        "clusterctl.cluster.x-k8s.io": "",
        "cluster.x-k8s.io/provider": "infrastructure-azure",
    });
    let metadata = |name| json!({"name": name, "namespace": "capz-system", "labels": labels});
    let account = "azureserviceoperator-default";
    for object in [
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "capz-system"}}),
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata(account)}),
        json!({
            "apiVersion": "clusterctl.cluster.x-k8s.io/v1alpha3",
            "kind": "Provider",
            "metadata": metadata("infrastructure-azure"),
            "providerName": "azure",
            "type": "InfrastructureProvider",
            "version": "v1.26.0",
        }),
    ] {
        source.objects.apply(&object).await.unwrap();
    }
    let before = source.get("ServiceAccount", "capz-system", account).await;
    let mut versions = fs::read_dir(source.out.path().join("infrastructure-azure")).unwrap();
    let version = versions.next().unwrap().unwrap().file_name().into_string().unwrap();
    for how in ["--contract=v1beta2".to_owned(), format!("--infrastructure=azure:{version}")] {
        assert_refused(
            &mut source.clusterctl(&format!("upgrade apply {how}")),
            "version v1.26.0 (the current version) for the provider capz-system/infrastructure-azure \
             does not match any release series",
        );
    }
    assert_eq!(source.get("ServiceAccount", "capz-system", account).await, before);

    let mut move_in = source.clusterctl("move --namespace=default --to-kubeconfig");
    move_in.arg(target.bed.management.server().kubeconfig());
    assert_refused(&mut move_in, "provider infrastructure-azure not found in the target cluster");
    printed(target.init().await.arg("--infrastructure=azure"));
    printed(&mut move_in);
}
