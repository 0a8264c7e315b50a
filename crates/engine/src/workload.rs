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
use crate::queue::Cause;

const LONGEST_WAIT: Duration = Duration::from_secs(120);
const SHUT_DOWN: &str = "node.cloudprovider.kubernetes.io/shutdown";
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

/// Wakes all who read any Node, when the watch gains or loses its list.
pub(crate) fn term(kubeconfig: &Key) -> Term {
    Term::new(&["nodes", &kubeconfig.namespace, &kubeconfig.name])
}

/// Wakes those who read the Node with this provider ID, or those who read them all.
pub(crate) fn node_term(workload: Term, provider_id: Option<&str>) -> Term {
    let id = provider_id.map_or("*".to_owned(), str::to_lowercase);
    Term::new(&["node", &format!("{workload:?}"), &id])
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
    #[serde(default)]
    status: SlimStatus,
}

#[derive(Clone, Debug, Default, Deserialize)]
struct SlimSpec {
    #[serde(default, rename = "providerID")]
    provider_id: Box<str>,
    #[serde(default)]
    taints: Vec<Taint>,
}

#[derive(Clone, Debug, Deserialize)]
struct Taint {
    key: Box<str>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SlimStatus {
    conditions: Vec<Condition>,
    node_info: NodeInfo,
}

#[derive(Clone, Debug, Deserialize)]
struct Condition {
    r#type: Box<str>,
    status: Box<str>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeInfo {
    kubelet_version: Box<str>,
}

impl SlimNode {
    fn into_record(self, pool_label: &str) -> (Box<str>, Node) {
        let pool = self.metadata.labels.as_ref().and_then(|labels| labels.get(pool_label));
        let is_ready = |it: &Condition| &*it.r#type == "Ready" && &*it.status == "True";
        let record = Node {
            provider_id: self.spec.provider_id,
            pool: pool.map_or("", |it| it).into(),
            version: self.status.node_info.kubelet_version,
            ready: self.status.conditions.iter().any(is_ready),
            shut_down: self.spec.taints.iter().any(|taint| &*taint.key == SHUT_DOWN),
        };
        (self.metadata.name.unwrap_or_default().into(), record)
    }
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
        let mut listed = BTreeMap::new();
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
                Event::Init => (synced, listed) = (false, BTreeMap::new()),
                Event::InitApply(node) => listed.extend([node.into_record(self.pool_label)]),
                // Cluster API deletes the Nodes that a list leaves out, so a partial one is never shown.
                Event::InitDone => {
                    synced = true;
                    self.publish(Nodes::Synced(Arc::new(std::mem::take(&mut listed))));
                }
                Event::Apply(node) => {
                    let (name, record) = node.into_record(self.pool_label);
                    self.update(name, Some(record));
                }
                Event::Delete(node) => self.update(node.into_record(self.pool_label).0, None),
            }
        }
    }

    fn current<'a>(&self, cache: &'a mut Cache) -> Option<&'a mut Nodes> {
        let workload = cache.workloads.get_mut(&self.term);
        workload.filter(|it| it.task.id() == tokio::task::id()).map(|it| &mut it.nodes)
    }

    fn publish(&self, nodes: Nodes) {
        let mut cache = self.engine.cache();
        if let Some(current) = self.current(&mut cache).filter(|current| **current != nodes) {
            *current = nodes;
            cache.wakeups.wake_for(Cause::Sweep, self.term);
        }
    }

    fn update(&self, name: Box<str>, record: Option<Node>) {
        let mut cache = self.engine.cache();
        let Some(Nodes::Synced(nodes)) = self.current(&mut cache) else { return };
        // Most events are heartbeats.
        if nodes.get(&name) == record.as_ref() {
            return;
        }
        let old = match record.clone() {
            Some(record) => Arc::make_mut(nodes).insert(name, record),
            None => Arc::make_mut(nodes).remove(&name),
        };
        let ids = old.iter().chain(&record).map(|node| Some(&*node.provider_id));
        ids.chain([None]).for_each(|id| cache.wakeups.wake(node_term(self.term, id)));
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

pub(crate) async fn client(secret: &SecretData) -> Result<Client, &'static str> {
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
