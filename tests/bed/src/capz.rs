//! CAPZ, installed by clusterctl together with its ASO, for capaso to take the place of.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::crd::Webhooks;
use crate::network::{free_port, is_ready};
use crate::objects::{items, text};
use crate::pod::Pod;
use crate::process::Process;
use crate::{Bed, Controller, folder, manifest, tools};

pub(crate) const DEPLOYMENT: &str = "capz-controller-manager";
const NAMESPACE: &str = "capz-system";
const VERSION: &str = "v1.26.0";

/// What CAPZ has its ASO install.
const ASO_KINDS: [(&str, &str); 4] = [
    (
        "containerservice",
        "FleetsMember MaintenanceConfiguration ManagedCluster ManagedClustersAgentPool",
    ),
    ("kubernetesconfiguration", "Extension"),
    ("network", "BastionHost NatGateway PrivateEndpoint VirtualNetwork VirtualNetworksSubnet"),
    ("resources", "ResourceGroup"),
];

#[derive(Clone)]
pub struct Capz {
    origin: Origin,
    webhook_port: u16,
}

#[derive(Clone)]
enum Origin {
    Crds { folder: PathBuf, gates: String },
    Real { manager: PathBuf, source: PathBuf },
}

impl Capz {
    /// CAPZ's CRDs from a folder, with a Deployment and webhooks behind which nothing runs.
    pub fn stand_in(crds: PathBuf, gates: &str) -> Result<Self> {
        Ok(Self {
            origin: Origin::Crds { folder: crds, gates: gates.to_owned() },
            webhook_port: free_port()?,
        })
    }

    /// The manager that the caller has built, with the manifests of its source folder.
    pub fn real(manager: PathBuf, source: PathBuf) -> Result<Self> {
        Ok(Self { origin: Origin::Real { manager, source }, webhook_port: free_port()? })
    }

    /// Its own objects, with their webhooks on loopback.
    fn objects(&self, bed: &Bed) -> Result<Vec<Value>> {
        let server = bed.management.server();
        let webhooks = Webhooks::new(self.webhook_port, server.authority());
        let own = match &self.origin {
            Origin::Crds { folder, gates } => stand_in(folder, gates)?,
            Origin::Real { source, .. } => {
                let built =
                    server.kubectl().arg("kustomize").arg(source.join("config/capz")).output()?;
                ensure!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
                manifest::parse(&manifest::fill(str::from_utf8(&built.stdout)?, &[].into())?)?
            }
        };
        let own = own.into_iter().map(|object| match text(&object["kind"]) {
            _ if object["spec"]["conversion"].is_object() => webhooks.converting(object),
            kind if kind.ends_with("WebhookConfiguration") => {
                let mut local = webhooks.admitting("", object.clone(), |_| true);
                local["metadata"] = object["metadata"].clone();
                local
            }
            _ => object,
        });
        Ok(own.collect())
    }

    /// Runs `clusterctl init`. It takes a [`Kubelet`](crate::Kubelet) for anything to start.
    pub async fn install(&self, bed: &Bed) -> Result<()> {
        let components = self.objects(bed)?.into_iter().chain(bundled_aso()?);
        let components = components.map(|it| format!("---\n{it}\n"));

        let repository = folder::create("capz")?.join("infrastructure-azure").join(VERSION);
        fs::create_dir_all(&repository)?;
        let metadata = json!({
            "apiVersion": "clusterctl.cluster.x-k8s.io/v1alpha3",
            "kind": "Metadata",
            "releaseSeries": [{"major": 1, "minor": 26, "contract": "v1beta1"}],
        });
        folder::write(&repository, "metadata.yaml", metadata.to_string())?;
        let components: String = components.collect();
        let url = folder::write(&repository, "infrastructure-components.yaml", components)?;
        let provider = json!({"name": "azure", "type": "InfrastructureProvider", "url": url});
        let config = json!({"providers": [provider]}).to_string();
        let config = folder::write(&repository, "clusterctl.yaml", config)?;

        let mut init = bed.management.clusterctl_init(Path::new(&config)).await?;
        init.arg(format!("--infrastructure=azure:{VERSION}"));
        let output = tokio::task::spawn_blocking(move || init.output()).await??;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }

    /// Starts the manager, if there is one, with short waits between its attempts.
    pub(crate) async fn start(&self, bed: &Bed) -> Result<Option<Process>> {
        let Some((mut command, _)) = self.command(bed).await? else { return Ok(None) };
        let (server, health) = (bed.management.server(), free_port()?);
        command.env("KUBECONFIG", server.kubeconfig());
        command.args([&format!("--health-addr=127.0.0.1:{health}"), "--reconciler-requeue=2s"]);
        let process = Process::spawn(&mut command, &server.folder().join("capz.log"))?;
        process.until_ready(|| is_ready(health)).await?;
        Ok(Some(process))
    }

    /// Installs it beside the bed's own ASO, and starts it with its defaults and its own roles.
    pub async fn as_controller(&self, bed: &Bed) -> Result<Controller> {
        let server = bed.management.server();
        let (crds, others): (Vec<_>, Vec<_>) =
            self.objects(bed)?.into_iter().partition(|it| it["kind"] == "CustomResourceDefinition");
        server.install_crds(&crds).await?;
        let objects = server.objects()?;
        for object in
            others.iter().filter(|it| !text(&it["apiVersion"]).starts_with("cert-manager"))
        {
            objects.create(&aggregated(object, &others)).await?;
        }
        let (command, account) = self.command(bed).await?.context("no manager was named")?;
        Controller::other(server, (NAMESPACE, &account), command).await
    }

    /// With its Deployment's feature gates and environment, and the name of its ServiceAccount.
    async fn command(&self, bed: &Bed) -> Result<Option<(Command, String)>> {
        let Origin::Real { manager, .. } = &self.origin else { return Ok(None) };
        let server = bed.management.server();
        let pod = Pod::of(&server.objects()?, NAMESPACE, DEPLOYMENT).await?;
        let mut command = Command::new(manager);
        command.env_clear().envs(pod.env).envs(bed.cloud.env());
        command.args(pod.arguments.iter().filter(|it| it.starts_with("--feature-gates")));
        command.arg("--webhook-cert-dir").arg(server.folder());
        command.args([&format!("--webhook-port={}", self.webhook_port), "--diagnostics-address=0"]);
        Ok(Some((command, pod.service_account)))
    }
}

/// The bed runs no controller that would fill in an aggregated ClusterRole.
fn aggregated(object: &Value, all: &[Value]) -> Value {
    let mut object = object.clone();
    let selector = object.pointer("/aggregationRule/clusterRoleSelectors/0/matchLabels");
    if let Some(Value::Object(labels)) = selector {
        let parts = all
            .iter()
            .filter(|it| labels.iter().all(|(key, value)| it["metadata"]["labels"][key] == *value));
        object["rules"] = parts.flat_map(|it| items(&it["rules"])).cloned().collect();
    }
    object
}

fn stand_in(crds: &Path, gates: &str) -> Result<Vec<Value>> {
    let mut objects = manifest::read(crds)?;
    for crd in &mut objects {
        crd["metadata"]["labels"]["cluster.x-k8s.io/v1beta1"] = "v1beta1".into();
    }
    let labels = json!({"control-plane": DEPLOYMENT});
    let container = json!({
        "name": "manager", "image": "example.com/capz:v1", "args": [format!("--feature-gates={gates}")],
    });
    let pod = json!({"serviceAccountName": "capz-manager", "containers": [container]});
    objects.extend([
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}}),
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "capz-manager"}}),
        json!({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": DEPLOYMENT},
            "spec": {
                "selector": {"matchLabels": labels},
                "template": {"metadata": {"labels": labels}, "spec": pod},
            },
        }),
    ]);
    objects.extend(["Mutating", "Validating"].map(|sort| {
        let rule = json!({
            "apiGroups": ["infrastructure.cluster.x-k8s.io"], "apiVersions": ["v1beta1"],
            "resources": ["azureclusters"], "operations": ["CREATE", "UPDATE"],
        });
        json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": format!("{sort}WebhookConfiguration"),
            "metadata": {"name": format!("capz-{}-webhook-configuration", sort.to_lowercase())},
            "webhooks": [{
                "name": "azurecluster.infrastructure.cluster.x-k8s.io",
                "admissionReviewVersions": ["v1"], "sideEffects": "None", "failurePolicy": "Ignore",
                "rules": [rule],
            }],
        })
    }));
    Ok(objects)
}

fn bundled_aso() -> Result<Vec<Value>> {
    let kinds = ASO_KINDS.iter().flat_map(|(group, kinds)| {
        kinds.split(' ').map(move |kind| format!("{group}.azure.com/{kind}"))
    });
    let pattern = format!("--crd-pattern={}", kinds.collect::<Vec<_>>().join(";"));
    let aso = tools::aso_manifest()?.replace("azureserviceoperator-system", NAMESPACE);
    let mut objects = manifest::parse(&aso.replace("--crd-pattern=", &pattern))?;
    objects.retain(|object| object["kind"] != "Namespace");
    let settings =
        json!({"AZURE_SUBSCRIPTION_ID": "", "AZURE_TENANT_ID": "", "AZURE_CLIENT_ID": ""});
    let metadata = json!({"name": "aso-controller-settings"});
    objects.push(
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": settings}),
    );
    Ok(objects)
}
