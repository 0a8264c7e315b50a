//! What the controller needs of a management cluster, checked before it changes anything.

use std::path::Path;

use anyhow::{Context, Result, bail};
use capaso_engine::KnownKind;
use kube::Client;

use crate::kubernetes::{OLDEST_VERSION, version_numbers};

/// A client for a management cluster that is new enough and serves `kinds`.
pub async fn connect(
    kubeconfig: Option<&Path>,
    context: Option<&str>,
    kinds: &[KnownKind],
) -> Result<Client> {
    let (client, version) = crate::management::client(kubeconfig, context).await?;
    check_kubernetes(&version.git_version)?;
    check_served(&client, kinds).await?;
    Ok(client)
}

/// Fails for a version, such as `v1.30.2`, that is too old.
pub(crate) fn check_kubernetes(version: &str) -> Result<()> {
    if version_numbers(version).is_some_and(|it| it < OLDEST_VERSION) {
        let (major, minor) = OLDEST_VERSION;
        bail!("Kubernetes {version} is too old; capaso needs {major}.{minor} or later");
    }
    Ok(())
}

async fn check_served(client: &Client, kinds: &[KnownKind]) -> Result<()> {
    for same in kinds.chunk_by(|a, b| (&a.kind.group, a.version) == (&b.kind.group, b.version)) {
        let Some(KnownKind { kind, version, .. }) = same.first() else { continue };
        let api_version = format!("{}/{version}", kind.group);
        let served = match client.list_api_group_resources(&api_version).await {
            Ok(list) => list.resources,
            Err(kube::Error::Api(status)) if status.code == 404 => Vec::new(),
            Err(error) => return Err(error).context(format!("cannot list {api_version}")),
        };
        if let Some(missing) =
            same.iter().find(|it| !served.iter().any(|served| served.name == it.plural))
        {
            let remedy = if kind.group == capaso_api::GROUP {
                "install capaso's CRDs: capaso manifests | kubectl apply --server-side -f -"
            } else {
                "capaso needs Cluster API 1.11 or later; install or upgrade it"
            };
            bail!("the cluster does not serve {} at {api_version}; {remedy}", missing.kind.name);
        }
    }
    Ok(())
}
