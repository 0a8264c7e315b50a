//! One watch of Nodes for each workload cluster.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use capaso_plan::{Key, Node, Nodes, SecretData, Term};
use futures::StreamExt;
use kube::api::ObjectMeta;
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::runtime::watcher::{self, Event};
use kube::{Api, Client, Resource};
use serde::Deserialize;
use tokio::task::AbortHandle;

use crate::Engine;
use crate::backoff::Backoff;
use crate::cache::Cache;

const LONGEST_WAIT: Duration = Duration::from_secs(120);
const LIST_LIMIT: Duration = Duration::from_secs(30);

pub(crate) struct Workload {
    pub kubeconfig: Arc<SecretData>,
    pub nodes: Nodes,
    task: AbortHandle,
}

impl Drop for Workload {
    fn drop(&mut self) {
        self.task.abort();
    }
}

pub(crate) fn term(kubeconfig: &Key) -> Term {
    Term::new(&["nodes", &kubeconfig.namespace, &kubeconfig.name])
}

/// Starts watching through a kubeconfig Secret, in place of any watch through its older data.
pub(crate) fn connect(
    engine: &Arc<Engine>,
    cache: &mut Cache,
    key: &Key,
    pool_label: &'static str,
) {
    let Some(kubeconfig) = cache.secret(key).cloned() else { return };
    let watch = NodeWatch { engine: engine.clone(), term: term(key), pool_label };
    let task = tokio::spawn(watch.run(kubeconfig.clone())).abort_handle();
    cache.workloads.insert(term(key), Workload { kubeconfig, nodes: Nodes::Unknown, task });
}

#[derive(Clone, Debug, Deserialize, Resource)]
#[resource(inherit = k8s_openapi::api::core::v1::Node)]
struct SlimNode {
    metadata: ObjectMeta,
    #[serde(default)]
    spec: SlimSpec,
}

#[derive(Clone, Debug, Default, Deserialize)]
struct SlimSpec {
    #[serde(default, rename = "providerID")]
    provider_id: Box<str>,
}

struct NodeWatch {
    engine: Arc<Engine>,
    term: Term,
    pool_label: &'static str,
}

impl NodeWatch {
    async fn run(self, kubeconfig: Arc<SecretData>) {
        let client = match Box::pin(client(&kubeconfig)).await {
            Ok(client) => client,
            Err(why) => return self.publish(Nodes::Unreachable(why.to_owned())),
        };
        let mut backoff = Backoff::up_to(LONGEST_WAIT);
        loop {
            let (synced, why) = self.watch(Api::all(client.clone())).await;
            // A watch that breaks is routine. Only a list that fails makes the cluster unreachable.
            if synced {
                backoff.reset();
                self.publish(Nodes::Unknown);
            } else {
                self.publish(Nodes::Unreachable(why));
            }
            tokio::time::sleep(backoff.next()).await;
        }
    }

    /// Lists and watches until that fails. Returns whether the list arrived, and what went wrong.
    async fn watch(&self, api: Api<SlimNode>) -> (bool, String) {
        let mut events = watcher::watcher(api, watcher::Config::default().page_size(100)).boxed();
        let mut nodes = Arc::new(BTreeMap::new());
        let mut synced = false;
        loop {
            let event = match tokio::time::timeout(
                if synced { Duration::MAX } else { LIST_LIMIT },
                events.next(),
            )
            .await
            {
                Ok(Some(Ok(event))) => event,
                Ok(Some(Err(error))) => return (synced, describe(&error)),
                Ok(None) | Err(_) => return (synced, "it does not answer".to_owned()),
            };
            match event {
                Event::Init => (synced, nodes) = (false, Arc::default()),
                Event::InitDone => synced = true,
                Event::InitApply(node) | Event::Apply(node) => {
                    let pool = node
                        .metadata
                        .labels
                        .as_ref()
                        .and_then(|labels| labels.get(self.pool_label));
                    let record = Node {
                        provider_id: node.spec.provider_id,
                        pool: pool.map_or("", |it| it).into(),
                    };
                    let name = node.metadata.name.unwrap_or_default().into_boxed_str();
                    // Most events are heartbeats.
                    if nodes.get(&name) == Some(&record) {
                        continue;
                    }
                    Arc::make_mut(&mut nodes).insert(name, record);
                }
                Event::Delete(node) => {
                    Arc::make_mut(&mut nodes)
                        .remove(node.metadata.name.as_deref().unwrap_or_default());
                }
            }
            // Cluster API deletes the Nodes that a list leaves out, so a partial one is never shown.
            if synced {
                self.publish(Nodes::Synced(nodes.clone()));
            }
        }
    }

    fn publish(&self, nodes: Nodes) {
        let mut cache = self.engine.cache();
        let current =
            cache.workloads.get_mut(&self.term).filter(|it| it.task.id() == tokio::task::id());
        if let Some(workload) = current.filter(|workload| workload.nodes != nodes) {
            workload.nodes = nodes;
            cache.wakeups.wake(self.term);
        }
    }
}

/// Words that stay the same from one attempt to the next, since they go into a condition.
fn describe(error: &watcher::Error) -> String {
    match error {
        watcher::Error::InitialListFailed(kube::Error::Api(status)) => match status.code {
            401 | 403 => format!("it refuses the kubeconfig's credential (HTTP {})", status.code),
            code => format!("it answers HTTP {code}"),
        },
        _ => "no connection can be made to it".to_owned(),
    }
}

async fn client(secret: &SecretData) -> Result<Client, &'static str> {
    const UNUSABLE: &str = "the key `value` of its Secret holds no usable kubeconfig";
    let text = secret.get("value").and_then(|value| str::from_utf8(value).ok()).ok_or(UNUSABLE)?;
    let kubeconfig = Kubeconfig::from_yaml(text).map_err(|_| UNUSABLE)?;
    if !is_self_contained(&kubeconfig) {
        return Err(
            "its kubeconfig uses exec, auth-provider or a file path, which are never followed",
        );
    }
    let config =
        kube::Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await;
    let mut config = config.map_err(|_| UNUSABLE)?;
    config.default_retry = false;
    Client::try_from(config).map_err(|_| UNUSABLE)
}

/// Whoever can write the Secret could otherwise run programs in this pod, or read its files.
fn is_self_contained(kubeconfig: &Kubeconfig) -> bool {
    let mut users = kubeconfig.auth_infos.iter().filter_map(|named| named.auth_info.as_ref());
    let mut clusters = kubeconfig.clusters.iter().filter_map(|named| named.cluster.as_ref());
    clusters.all(|cluster| cluster.certificate_authority.is_none())
        && users.all(|user| {
            let files = [&user.token_file, &user.client_certificate, &user.client_key];
            user.exec.is_none()
                && user.auth_provider.is_none()
                && files.iter().all(|it| it.is_none())
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kubeconfig_that_reaches_into_the_pod_is_refused() {
        let accepts = |cluster: &str, user: &str| {
            let text = format!(
                "clusters: [{{name: c, cluster: {{{cluster}}}}}]\nusers: [{{name: u, user: {{{user}}}}}]"
            );
            is_self_contained(&Kubeconfig::from_yaml(&text).unwrap())
        };
        assert!(accepts("certificate-authority-data: eA==", "token: t"));
        assert!(!accepts("certificate-authority: /ca", "token: t"));
        for user in [
            "exec: {command: x}",
            "auth-provider: {name: x}",
            "tokenFile: /t",
            "client-key: /k",
            "client-certificate: /c",
        ] {
            assert!(!accepts("", user), "{user}");
        }
    }
}
