//! A pool's provider IDs, and how far it is from its spec.

use std::collections::BTreeSet;

use capaso_api::AzureMachinePoolSpec;
use capaso_plan::{Observed, Plan, Problem};
use serde_json::{Value, json};

use super::place::Place;
use super::rollout::{Member, Wish};
use super::roster::Instance;
use crate::kinds;
use crate::machine::status::provider_id;

pub(super) fn report(
    seen: &Observed,
    spec: &AzureMachinePoolSpec,
    instances: &[Instance],
    members: &[Member],
    wish: Wish,
    place: &Place,
    plan: &mut Plan,
) {
    // Cluster API deletes a Node whose ID leaves the list, so each stays until its VM has gone.
    let mut ids: BTreeSet<&str> =
        instances.iter().filter_map(|it| it.spec.provider_id.as_deref()).collect();
    if place.state.is_err() {
        ids.extend(spec.provider_id_list.iter().map(String::as_str).filter(|_| place.id.is_some()));
    }
    if !ids.iter().eq(&spec.provider_id_list) {
        plan.spec.insert("providerIDList".to_owned(), json!(ids));
    }
    let exists = place.state.is_ok() || place.has_profile;
    let id = place.id.as_ref().filter(|_| exists).map(provider_id);
    plan.spec.extend(id.map(|id| ("providerID".to_owned(), id.into())));

    let count = |test: &dyn Fn(&Member) -> bool| members.iter().filter(|it| test(it)).count();
    let (ready, outdated) = (count(&|it| it.ready && !it.leaving), count(&|it| !it.current));
    let is_scaled = ready == wish.replicas && members.len() == wish.replicas;
    let scaled = match Problem::worst(instances.iter().filter_map(Instance::trouble)) {
        _ if is_scaled || place.has_profile => Ok(()),
        Some(trouble) => Err(trouble),
        None if members.len() > wish.replicas && outdated == 0 => {
            let who = if wish.may_choose { "" } else { "; its replica manager chooses which" };
            Err(Problem::waiting(
                "ScaleSetScalingDown",
                format!("it has more than {} machines{who}", wish.replicas),
            ))
        }
        None => Err(Problem::waiting(
            "ScaleSetScalingUp",
            format!("{ready} of {} machines are ready", wish.replicas),
        )),
    };
    plan.conditions.push(("ScaleSetDesiredReplicas", scaled));
    let who = if wish.may_choose { "" } else { ", and its replica manager chooses when they go" };
    let message = format!("{outdated} machines are not as the spec says{who}");
    let updated = if outdated == 0 {
        Ok(())
    } else {
        Err(Problem::waiting("ScaleSetModelOutOfDate", message))
    };
    plan.conditions.push(("ScaleSetModelUpdated", updated));

    let provisioned = exists || seen.owner.status::<Value>()["ready"] == true;
    let is_settled = (is_scaled || place.has_profile) && outdated == 0;
    plan.status = json!({
        "ready": provisioned,
        "initialization": {"provisioned": provisioned},
        "replicas": ids.len(),
        "lastReconciledReplicas": wish.replicas,
        "infrastructureMachineKind": kinds::POOL_MACHINE.name,
        "provisioningState": provisioned.then_some(if is_settled { "Succeeded" } else { "Updating" }),
    });
}
