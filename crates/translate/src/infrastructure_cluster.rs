//! AzureManagedCluster. Cluster API demands an infrastructure cluster, and AKS has no use for one,
//! so it only repeats the control plane's endpoint.

use capaso_plan::{Kind, Observed, Plan, Problem, Provider};
use serde_json::{Value, json};

use crate::{aks, kinds};

pub(crate) struct InfrastructureCluster;

impl Provider for InfrastructureCluster {
    fn kind(&self) -> Kind {
        kinds::CLUSTER
    }

    fn translate(&self, seen: &Observed) -> Result<Plan, Problem> {
        let control_plane = aks::control_plane(seen, &kinds::CONTROL_PLANE)?;
        let mut plan = Plan::default();
        let state = copy_endpoint(seen, &mut plan, &control_plane.spec::<Value>()?, true);
        plan.conditions.push(("ControlPlaneEndpointAvailable", state));
        Ok(plan)
    }
}

/// Takes the endpoint from a part of the control plane, and reports the cluster as provisioned once
/// there is one and `all_else` is done.
pub(crate) fn copy_endpoint(
    seen: &Observed,
    plan: &mut Plan,
    control_plane: &Value,
    all_else: bool,
) -> Result<(), Problem> {
    const FIELD: &str = "controlPlaneEndpoint";
    let known = control_plane[FIELD]["host"].as_str().is_some_and(|host| !host.is_empty());
    let provisioned = (known && all_else) || seen.owner.status::<Value>()["ready"] == true;
    plan.status = json!({"ready": provisioned, "initialization": {"provisioned": provisioned}});
    if !known {
        return Err(Problem::waiting(
            "WaitingForControlPlane",
            "the control plane has no endpoint yet",
        ));
    }
    plan.spec.insert(FIELD.to_owned(), control_plane[FIELD].clone());
    Ok(())
}
