//! AzureASOManagedCluster: what the AKS cluster stands in, usually its resource group.

use capaso_aso::Outcome;
use capaso_plan::{Key, Kind, Observed, Plan, Problem, Provider};
use serde_json::Value;

use super::{CLUSTER_FINALIZER, HELD_KINDS, resources};
use crate::control_plane::hold_finalizer;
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
}
