//! AzureASOManagedCluster: what the AKS cluster stands in, usually its resource group.

use capaso_aso::kind::MANAGED_CLUSTER;
use capaso_aso::{ArmId, Outcome};
use capaso_plan::{Key, Kind, Observed, Plan, Problem, Provider, Teardown};
use serde_json::Value;

use super::{CLUSTER_FINALIZER, HELD_KINDS, resources};
use crate::identity::hold_finalizer;
use crate::infrastructure_cluster::copy_endpoint;
use crate::{aks, kinds};

pub(super) struct Cluster;

impl Provider for Cluster {
    fn kind(&self) -> Kind {
        kinds::ASO_CLUSTER
    }

    fn finalizer(&self) -> Option<&'static str> {
        Some(CLUSTER_FINALIZER)
    }

    fn hold(&self, owner: &Key) -> Option<(String, &[Kind])> {
        Some((
            hold_finalizer("azureasomanagedcluster.infrastructure.cluster.x-k8s.io", owner),
            &HELD_KINDS,
        ))
    }

    fn translate(&self, seen: &Observed) -> Result<Plan, Problem> {
        // The control plane needs these resources, so they do not wait for it.
        let control_plane = match aks::control_plane(seen, &kinds::ASO_CONTROL_PLANE) {
            Ok(control_plane) => control_plane.status(),
            Err(problem) if problem.severity == capaso_plan::Severity::Error => {
                return Err(problem);
            }
            Err(_) => Value::Null,
        };
        let mut plan = Plan::default();
        resources::fill_plan(seen, &mut plan, resources::declared(seen, &seen.owner)?);
        let ready = plan.entries.iter().all(|entry| {
            seen.object_for(entry).is_some_and(|child| child.outcome == Outcome::Succeeded)
        });
        let endpoint = copy_endpoint(seen, &mut plan, &control_plane, ready);
        plan.conditions
            .extend([(resources::CONDITION, Ok(())), ("ControlPlaneEndpointAvailable", endpoint)]);
        Ok(plan)
    }

    fn teardown(&self, seen: &Observed) -> Teardown {
        Teardown { after: check_vacated(seen).err(), ..Teardown::default() }
    }
}

/// Deleting a group takes the AKS cluster in it, so that waits until somebody has asked for both.
fn check_vacated(seen: &Observed) -> Result<(), Problem> {
    let control_plane = aks::control_plane(seen, &kinds::ASO_CONTROL_PLANE).ok();
    let is_going = seen.cluster().is_ok_and(|it| it.meta.deleting);
    let Some(control_plane) = control_plane.filter(|it| !is_going && !it.meta.deleting) else {
        return Ok(());
    };
    let clusters = seen.children_of(&control_plane.key, &[Kind::aso(MANAGED_CLUSTER)]);
    let is_taken = |id: ArmId| seen.children.iter().any(|it| it.id == id && seen.deletes(it));
    match clusters.iter().find(|cluster| cluster.id.lineage().any(is_taken)) {
        Some(cluster) => {
            let message = format!(
                "{} still runs in its resource group; delete the Cluster, or {}",
                cluster.label(),
                control_plane.key
            );
            Err(Problem::missing("ClusterRemains", message))
        }
        None => Ok(()),
    }
}
