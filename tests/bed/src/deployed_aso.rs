//! An ASO that was installed from a manifest, and that installs its own CRDs.

use std::fs;

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use crate::crd::{Webhooks, served_kinds};
use crate::network::{free_port, is_listening};
use crate::objects::text;
use crate::pod::Pod;
use crate::process::{Process, go_server};
use crate::{Bed, folder, tools};

pub(crate) const DEPLOYMENT: &str = "azureserviceoperator-controller-manager";
const NAME: &str = "azure-service-operator";

/// ASO, with the environment and the `--crd-*` flags of its Deployment. It stops on drop.
pub struct DeployedAso {
    _process: Process,
}

impl DeployedAso {
    /// For a bed that was started without ASO. Returns once the webhooks answer.
    pub async fn start(bed: &Bed, namespace: &str) -> Result<Self> {
        Self::start_at(bed, namespace, free_port()?).await
    }

    pub(crate) async fn start_at(bed: &Bed, namespace: &str, port: u16) -> Result<Self> {
        let (server, home) = (bed.management.server(), folder::create("aso")?);
        let objects = server.objects()?;
        let pod = Pod::of(&objects, namespace, DEPLOYMENT).await?;
        let webhooks = Webhooks::new(port, server.authority());

        // ASO's image has its CRDs in this folder.
        let image = home.join("crds");
        fs::create_dir(&image)?;
        for (_, name) in crate::aso_kinds::all() {
            let mut crd = webhooks.converting(tools::fetch(|| crate::aso_kinds::crd(name)).await?);
            crd["metadata"]["labels"] = json!({"app.kubernetes.io/name": NAME});
            let file = format!("apiextensions.k8s.io_v1_customresourcedefinition_{name}.yaml");
            folder::write(&image, &file, crd.to_string())?;
        }
        // In place of the Service and of cert-manager's injector.
        for kind in ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"] {
            for mut configuration in objects.list(kind, "").await? {
                let name = text(&configuration["metadata"]["name"]).to_owned();
                let service = &configuration["webhooks"][0]["clientConfig"]["service"];
                if service["namespace"] == namespace {
                    configuration = webhooks.admitting("", configuration, |_| true);
                    let hooks = json!({"webhooks": configuration["webhooks"]});
                    objects.patch(kind, "", &name, &hooks).await?;
                }
            }
        }
        // After an upgrade the CRDs are there, and name the port of the ASO before.
        let is_ours = |crd: &Value| crd["metadata"]["labels"]["app.kubernetes.io/name"] == NAME;
        let crds = || objects.list("CustomResourceDefinition", "");
        for crd in crds().await?.into_iter().filter(is_ours) {
            let conversion = webhooks.converting(json!({}));
            let name = text(&crd["metadata"]["name"]);
            objects.patch("CustomResourceDefinition", "", name, &conversion).await?;
        }

        let mut command = go_server(&tools::fetch(tools::aso).await?);
        command.current_dir(&home).envs(pod.env).envs(bed.cloud.env());
        command.env("KUBECONFIG", server.kubeconfig());
        command.args(pod.arguments.iter().filter(|argument| argument.starts_with("--crd-")));
        command.args([&format!("--webhook-port={}", webhooks.port), "--v=2"]);
        command.arg("--webhook-cert-dir").arg(server.folder());

        // Having installed CRDs, it ends in order to be started again.
        for _ in 0..2 {
            let process = Process::spawn(&mut command, &home.join("aso.log"))?;
            match process.until_ready(|| is_listening(webhooks.port)).await {
                Ok(()) => return Ok(Self { _process: process }),
                Err(error) => {
                    ensure!(process.exit_status().is_some_and(|status| status.success()), error);
                }
            }
            let installed = crds().await?.into_iter().filter(is_ours);
            let kinds: Vec<_> = installed.flat_map(|crd| served_kinds(&crd)).collect();
            objects.until_served(&kinds).await?;
        }
        bail!("ASO installs its CRDs over and over")
    }
}
