//! kubectl's flags for choosing a cluster.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use k8s_openapi::apimachinery::pkg::version::Info;
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};

use super::Api;
use crate::kubernetes::dns_label;

const DEADLINE: Duration = Duration::from_secs(20);

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Management cluster")]
pub struct Connection {
    /// The kubeconfig. Without it: KUBECONFIG, ~/.kube/config, or the pod's own account.
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context. Without it: the current one.
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
    /// The namespace. Without it: the context's.
    #[arg(short, long, value_parser = dns_label)]
    pub namespace: Option<String>,
}

impl Connection {
    /// The cluster, and the namespace that the user means.
    pub async fn open(&self) -> Result<(Api, String)> {
        let (client, version) = client(self.kubeconfig.as_deref(), self.context.as_deref()).await?;
        let namespace = self.namespace.as_deref().unwrap_or(client.default_namespace()).to_owned();
        Ok((Api::new(client, version.git_version), namespace))
    }
}

/// A client for a cluster that answers, and that cluster's version.
pub(crate) async fn client(
    kubeconfig: Option<&Path>,
    context: Option<&str>,
) -> Result<(Client, Info)> {
    let config = config(kubeconfig, context).await?;
    let url = config.cluster_url.clone();
    let client = Client::try_from(config).context("the kubeconfig cannot be used")?;
    let version = tokio::time::timeout(DEADLINE, client.apiserver_version()).await;
    let version = version
        .map_err(|_| "it does not answer".to_owned())
        .and_then(|answer| answer.map_err(|error| anyhow!(error).root_cause().to_string()))
        .map_err(|why| anyhow!("cannot reach the API server at {url}: {why}"))?;
    Ok((client, version))
}

/// The parser's own words are dropped, since they would quote the file, credentials and all.
async fn config(path: Option<&Path>, context: Option<&str>) -> Result<Config> {
    let unconfigured = || {
        anyhow!(
            "no management cluster is configured; pass --kubeconfig, set KUBECONFIG or run in a pod"
        )
    };
    let file = match (path, context) {
        (None, None) => return Config::infer().await.map_err(|_| unconfigured()),
        (None, Some(_)) => Kubeconfig::read().map_err(|_| unconfigured())?,
        (Some(path), _) => Kubeconfig::read_from(path).map_err(|_| {
            anyhow!("--kubeconfig: {} is not a readable kubeconfig", path.display())
        })?,
    };
    let known: Vec<&str> = file.contexts.iter().map(|it| it.name.as_str()).collect();
    if let Some(context) = context.filter(|it| !known.contains(it)) {
        bail!("--context: the kubeconfig has no context {context}; it has: {}", known.join(", "));
    }
    let options = KubeConfigOptions { context: context.map(str::to_owned), ..Default::default() };
    Config::from_custom_kubeconfig(file, &options).await.with_context(|| match path {
        Some(path) => format!("--kubeconfig: {} cannot be used", path.display()),
        None => "the kubeconfig cannot be used".to_owned(),
    })
}
