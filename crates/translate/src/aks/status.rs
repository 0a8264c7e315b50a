//! A control plane's status, from its managed cluster's.

use capaso_aso::status::ManagedCluster;
use capaso_aso::{Outcome, Policy, annotation};
use capaso_plan::{Child, Entry, Object, Observed, Plan, Problem};
use serde_json::{Value, json};

use super::version;

/// CAPZ's condition for the managed cluster.
pub(crate) const RUNNING: &str = "ManagedClusterRunning";
/// CAPZ's condition for Azure Resource Health, which ASO cannot read.
const AVAILABLE: &str = "AzureResourceAvailable";

/// Where Cluster API reaches the API server.
pub(crate) fn endpoint(cluster: &ManagedCluster) -> Option<Value> {
    let access = &cluster.api_server_access_profile;
    let private = access.enable_private_cluster && !access.enable_private_cluster_public_fqdn;
    let hosts = [&cluster.private_fqdn, &cluster.fqdn, &cluster.private_fqdn];
    let host = hosts.into_iter().skip(usize::from(!private)).find_map(crate::fields::text)?;
    Some(json!({"host": host, "port": 443}))
}

/// Writes the status that Cluster API reads. `cluster` is given once it is ours to use.
pub(crate) fn report(
    seen: &Observed,
    plan: &mut Plan,
    cluster: Option<(&Entry, &Child)>,
    has_kubeconfig: bool,
) {
    let before: Value = seen.owner.status();
    let azures: ManagedCluster = cluster.and_then(|(_, it)| it.observed()).unwrap_or_default();
    // Pools and lifecycle hooks follow this version, so it waits until AKS is free for them.
    let settled = cluster.is_some_and(|(entry, child)| is_settled(seen, entry, child))
        && azures.provisioning_state.as_deref() == Some("Succeeded");
    let running = azures.current_kubernetes_version.as_ref().filter(|_| settled);
    let running = running.map_or(before["version"].clone(), |it| format!("v{it}").into());
    let initialized = before["initialized"] == true
        || (has_kubeconfig && running.is_string() && endpoint(&azures).is_some());

    let health = cluster.map(|_| health(&azures));
    plan.status = json!({
        "initialization": {"controlPlaneInitialized": initialized},
        "initialized": initialized,
        "ready": initialized && !matches!(health, Some(Err(_))),
        "externalManagedControlPlane": true,
        "version": running,
        "versions": [{"version": running}],
    });
    plan.conditions.extend(health.map(|health| (AVAILABLE, health)));
}

/// Whether nothing is on its way to Azure.
fn is_settled(seen: &Observed, entry: &Entry, child: &Child) -> bool {
    let skipped =
        child.object.annotation(annotation::POLICY).map(Policy::parse) == Some(Policy::Skip);
    if skipped || !child.object.is_controlled_by(&seen.owner.key) {
        return child.outcome == Outcome::Succeeded;
    }
    seen.has_applied(entry) && child.has_reached_azure()
}

fn health(cluster: &ManagedCluster) -> Result<(), Problem> {
    match (cluster.power_state.code.as_deref(), cluster.provisioning_state.as_deref()) {
        (Some("Stopped"), _) => Err(Problem::failed(
            "Stopped",
            "the AKS cluster is stopped; start it with `az aks start`",
        )),
        (_, Some(state @ ("Failed" | "Canceled"))) => {
            let message = format!(
                "the AKS cluster is in the state {state}; its activity log in Azure says why"
            );
            Err(Problem::failed("Degraded", message))
        }
        _ => Ok(()),
    }
}

/// Lets a pool go ahead once the control plane runs, at a version that it may have. The pool's
/// entry is held until then. An error is for the pool's condition.
pub(crate) fn admit_pool(
    entry: &mut Entry,
    child: Option<&Child>,
    control_plane: &Object,
    cluster: Option<&Child>,
) -> Result<(), Problem> {
    let status = control_plane.status_fields(&["version"]);
    if let (Some(running), Some(cluster)) = (status["version"].as_str(), cluster) {
        return version::settle_pool(entry, child, running, version::upgrades_itself(cluster));
    }
    // The first pools are created with the cluster, so its error may well be about this one.
    let status = control_plane.status_fields(&["conditions"]);
    let mut conditions = status["conditions"].as_array().into_iter().flatten();
    let failure = conditions.find(|it| {
        it["type"] == "Ready" && (it["reason"] == "Failed" || it["reason"] == "WriteRefused")
    });
    let name = format!("{} {}", control_plane.key.kind.name, control_plane.key.name);
    entry.hold(match failure.and_then(|it| it["message"].as_str()) {
        Some(message) => Problem::failed("Failed", format!("{name}: {message}")),
        None => Problem::waiting("WaitingForControlPlane", format!("waiting for {name} to run")),
    });
    Ok(())
}
