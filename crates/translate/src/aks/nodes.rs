//! A pool's status. ASO knows no instances, so provider IDs come from the workload's Nodes.

use std::collections::BTreeSet;

use capaso_aso::status::{AgentPool, ManagedCluster};
use capaso_plan::{Child, Kind, Nodes, Observed, Plan, Problem, Verdict};
use serde_json::{Value, json};

use super::kubeconfig;

pub(crate) const POOL_LABEL: &str = "kubernetes.azure.com/agentpool";
/// Not part of `Ready`: all else goes on without the workload cluster.
const REACHABLE: &str = "WorkloadClusterReachable";

/// Writes a pool's provider IDs and the status that Cluster API reads. Returns the pool's size, if
/// that is known just now.
pub(crate) fn report(
    seen: &Observed,
    plan: &mut Plan,
    cluster: Option<&Child>,
    pool: Option<&Child>,
    listed: &[String],
) -> Option<i64> {
    let before: Value = seen.owner.status();
    let pool = pool.filter(|it| it.exists() && Verdict::on(&it.object).is_some());
    let azures: AgentPool = pool.and_then(Child::observed).unwrap_or_default();
    let finished = azures.provisioning_state.as_deref() == Some("Succeeded");
    let provisioned = before["ready"] == true || finished;

    let group = cluster.and_then(|it| it.observed::<ManagedCluster>()?.node_resource_group);
    let size = match (pool, group) {
        (Some(pool), Some(group)) => list(seen, plan, pool, &group, listed, azures.count),
        _ => None,
    };
    let running = azures.current_orchestrator_version.filter(|_| finished);
    plan.status = json!({
        "ready": provisioned,
        "initialization": {"provisioned": provisioned},
        "replicas": size.or(before["replicas"].as_i64()).unwrap_or(listed.len() as i64),
        "version": running.map_or(before["version"].clone(), |it| format!("v{it}").into()),
    });
    size
}

fn list(
    seen: &Observed,
    plan: &mut Plan,
    pool: &Child,
    node_group: &str,
    listed: &[String],
    azures_count: Option<i64>,
) -> Option<i64> {
    let kubeconfig = Kind::SECRET.key(seen.namespace(), &kubeconfig::name(seen));
    let unreachable = |why: &str| Err(Problem::missing("Unreachable", why));
    let (state, size) = match seen.view.nodes(&kubeconfig, POOL_LABEL) {
        Nodes::Synced(nodes) => {
            let group = format!("/resourcegroups/{}/", node_group.to_lowercase());
            // Cluster API deletes a Node whose ID leaves the list, so a relabelled one stays in it.
            let members = nodes.values().filter(|node| {
                (*node.pool == *pool.id.name() && node.provider_id.to_lowercase().contains(&group))
                    || listed.iter().any(|id| **id == *node.provider_id)
            });
            let ids: BTreeSet<&str> = members.map(|node| &*node.provider_id).collect();
            if !ids.iter().eq(listed) {
                plan.spec.insert("providerIDList".to_owned(), json!(ids));
            }
            (Ok(()), Some(ids.len() as i64))
        }
        Nodes::Unreachable(why) => (unreachable(&why), azures_count),
        Nodes::Unknown if seen.view.get(&kubeconfig).is_none() => (
            Err(Problem::waiting("WaitingForKubeconfig", format!("waiting for {kubeconfig}"))),
            azures_count,
        ),
        // The watch is starting, as after a restart, which is no news.
        Nodes::Unknown => match seen.previous_condition(REACHABLE) {
            Some((true, _)) => (Ok(()), None),
            Some((false, why)) if !why.starts_with("waiting") => (unreachable(why), None),
            _ => (Err(Problem::waiting("Connecting", "waiting for the list of Nodes")), None),
        },
    };
    plan.side_conditions.push((REACHABLE, state));
    size
}
