//! One watch of Nodes for each workload cluster.

pub(crate) mod connection;
mod nodes;

use std::sync::Arc;
use std::time::Duration;

use capaso_plan::{Key, Node, Nodes, SecretData, Term};
use tokio::task::AbortHandle;

use self::nodes::{MOST_NODES, Reader};
use crate::Engine;
use crate::backoff::Backoff;
use crate::cache::Cache;

const LONGEST_WAIT: Duration = Duration::from_secs(120);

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

struct NodeWatch {
    engine: Arc<Engine>,
    term: Term,
    pool_label: &'static str,
}

impl NodeWatch {
    async fn run(self, kubeconfig: Arc<SecretData>) {
        let mut reader = match Box::pin(connection::open(&kubeconfig)).await {
            Ok(connection) => Reader::new(connection, self.pool_label),
            Err(why) => return self.publish(Nodes::Unreachable(why.to_owned())),
        };
        let mut backoff = Backoff::up_to(LONGEST_WAIT);
        loop {
            // A watch that breaks is routine. Only a list that fails makes the cluster unreachable.
            match Box::pin(reader.list()).await {
                Ok(nodes) => {
                    self.publish(Nodes::Synced(Arc::new(nodes)));
                    reader.watch(|name, record| self.update(name, record)).await;
                    self.publish(Nodes::Unknown);
                    backoff.reset();
                }
                Err(why) => self.publish(Nodes::Unreachable(why)),
            }
            tokio::time::sleep(backoff.next()).await;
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
            cache.wakeups.wake(self.term);
        }
    }

    fn update(&self, name: Box<str>, record: Option<Node>) -> Option<()> {
        let mut cache = self.engine.cache();
        let Some(Nodes::Synced(nodes)) = self.current(&mut cache) else { return None };
        // Most events are heartbeats.
        if nodes.get(&name) == record.as_ref() {
            return Some(());
        }
        if nodes.len() >= MOST_NODES && !nodes.contains_key(&name) {
            return None;
        }
        let old = match record.clone() {
            Some(record) => Arc::make_mut(nodes).insert(name, record),
            None => Arc::make_mut(nodes).remove(&name),
        };
        let ids = old.iter().chain(&record).map(|node| Some(&*node.provider_id));
        ids.chain([None]).for_each(|id| cache.wakeups.wake(node_term(self.term, id)));
        Some(())
    }
}
