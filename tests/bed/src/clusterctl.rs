//! What `clusterctl init` needs of a cluster that runs no pods.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use crate::management::Management;
use crate::objects::items;
use crate::process::PATIENCE;
use crate::{folder, manifest, tools};

impl Management {
    /// Gives [`clusterctl`](Self::clusterctl) the providers of this configuration file, and returns
    /// its `init` for Cluster API's core alone; add `--infrastructure`.
    ///
    /// The core already runs, so its components here are only a Namespace. Of cert-manager there are
    /// the two kinds by which clusterctl tells that it is installed.
    pub async fn clusterctl_init(&self, config: &Path) -> Result<Command> {
        let (server, version) = (self.server(), tools::cluster_api_version()?);
        let objects = server.objects()?;
        if objects.get("CustomResourceDefinition", "", "issuers.cert-manager.io").await?.is_none() {
            server.install_crds(&["Issuer", "Certificate"].map(cert_manager_crd)).await?;
        }

        // clusterctl tries cert-manager out in this namespace, and hangs if it is still being deleted.
        let is_trial = |namespace: &Value| namespace["metadata"]["name"] == "cert-manager-test";
        let gone = objects.until("Namespace", "", |all| (!all.iter().any(is_trial)).then_some(()));
        tokio::time::timeout(PATIENCE, gone).await??;

        let core = server.folder().join("repositories/cluster-api").join(&version);
        fs::create_dir_all(&core)?;
        folder::write(&core, "metadata.yaml", tools::fetch(tools::cluster_api_metadata).await?)?;
        let namespace =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "capi-system"}});
        let url = folder::write(&core, "core-components.yaml", namespace.to_string())?;

        let mut config = manifest::read(config)?.pop().unwrap_or_default();
        let core = json!({"name": "cluster-api", "type": "CoreProvider", "url": url});
        config["providers"] = [items(&config["providers"]), &[core]].concat().into();
        config["cert-manager"] = json!({"externallyProvisioned": true, "timeout": "1m"});
        let home = server.folder().join("cluster-api");
        fs::create_dir_all(&home)?;
        folder::write(&home, "clusterctl.yaml", config.to_string())?;

        let mut init = self.clusterctl()?;
        init.args(["init", "--core", &format!("cluster-api:{version}")]);
        init.args(["--bootstrap=-", "--control-plane=-"]);
        Ok(init)
    }
}

fn cert_manager_crd(kind: &str) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.cert-manager.io")},
        "spec": {
            "group": "cert-manager.io",
            "names": {"kind": kind, "plural": plural},
            "scope": "Namespaced",
            "versions": [
                {"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}},
            ],
        },
    })
}
