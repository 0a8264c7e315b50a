//! AzureASOManagedMachinePool: the agent pool, and whatever else is declared beside it.

use capaso_api::AzureAsoManagedMachinePoolSpec;
use capaso_aso::kind::AGENT_POOL;
use capaso_aso::without_empty_values;
use capaso_plan::{
    Child, Claim, Entry, Key, Kind, Observed, Plan, Problem, Provider, Teardown, keys,
};

use super::{CLUSTER_FINALIZER, HELD_KINDS, resources};
use crate::aks::{self, Pool, inline, nodes, scale};
use crate::identity::hold_finalizer;
use crate::{fields, kinds};

/// The value of `replicas-managed-by` that CAPZ writes on this API.
pub(super) const AUTOSCALED: &str = "aks";

/// A pool that was sent inline can get an object without ever having been recorded.
static CHILD_KINDS: [Kind; 1] = [Kind::aso(AGENT_POOL)];

pub(super) struct MachinePool;

impl Provider for MachinePool {
    fn kind(&self) -> Kind {
        kinds::ASO_MACHINE_POOL
    }

    fn child_kinds(&self) -> &[Kind] {
        &CHILD_KINDS
    }

    fn finalizer(&self) -> Option<&'static str> {
        Some(CLUSTER_FINALIZER)
    }

    fn hold(&self, owner: &Key) -> Option<(String, &[Kind])> {
        Some((
            hold_finalizer("azureasomanagedmachinepool.infrastructure.cluster.x-k8s.io", owner),
            &HELD_KINDS,
        ))
    }

    fn translate(&self, seen: &Observed) -> Result<Plan, Problem> {
        let pool = Pool::of(seen, seen.owner.clone())?;
        let spec: AzureAsoManagedMachinePoolSpec = seen.owner.spec()?;
        let control_plane = aks::control_plane(seen, &kinds::ASO_CONTROL_PLANE)?;
        let cluster = resources::managed_cluster(seen, &control_plane);
        let cluster = cluster.as_deref();

        let mut plan = Plan::default();
        let (mut entries, index, mut entry) = completed(seen, &pool)?;
        let child = seen.object_for(&entry);
        let child = child.as_deref();
        scale::settle_count(&mut entry, &pool, child.is_some_and(Child::exists));
        let state = aks::status::admit_pool(&mut entry, child, &control_plane, cluster);
        plan.conditions.push((resources::CONDITION, state));

        let size = nodes::report(seen, &mut plan, cluster, child, &spec.provider_id_list);
        if let Some(child) = child {
            scale::report_size(seen, &mut plan, (&entry, child), &pool, size, AUTOSCALED);
        }
        let name = entry.spec["azureName"].as_str().unwrap_or(&entry.name);
        fields::set(&mut plan.status, "name", name.into());
        fields::set(
            &mut plan.status,
            "resourceID",
            child.filter(|it| it.exists()).map(|it| it.id.as_str()).into(),
        );
        plan.status = without_empty_values(plan.status);
        plan.retries.extend(control_plane.annotation(keys::RETRY).map(str::to_owned));
        entries.insert(index, entry);
        resources::fill_plan(seen, &mut plan, entries);
        Ok(plan)
    }

    fn teardown(&self, seen: &Observed) -> Teardown {
        inline::teardown(seen, &kinds::ASO_CONTROL_PLANE)
    }
}

/// The other entries, and the agent pool's place among them and entry.
fn completed(seen: &Observed, pool: &Pool) -> Result<(Vec<Entry>, usize, Entry), Problem> {
    let mut entries = resources::declared(seen, &pool.object)?;
    let index = resources::first(&entries, AGENT_POOL)?;
    let mut entry = entries.remove(index);
    let source = "spec.template.spec.version of the MachinePool";
    resources::imply((index, &mut entry), "orchestratorVersion", source, pool.version().into())?;
    // An autoscaled pool's replicas follow Azure, so they contradict no first count.
    if entry.spec["enableAutoScaling"] != true || entry.spec["count"].is_null() {
        let replicas = pool.wish.replicas.into();
        resources::imply(
            (index, &mut entry),
            "count",
            "spec.replicas of the MachinePool",
            replicas,
        )?;
    }
    // It is ours on the user's word, but the look tells whether it still needs a count.
    entry.claim = Claim::Adopted;
    entry.anchor = Some("spec.resources");
    Ok((entries, index, entry))
}

/// The pool as it goes into its cluster's first PUT.
pub(super) fn first_spec(seen: &Observed, pool: &Pool) -> Result<Entry, Problem> {
    let (_, _, mut entry) = completed(seen, pool)?;
    scale::settle_count(&mut entry, pool, false);
    Ok(entry)
}
