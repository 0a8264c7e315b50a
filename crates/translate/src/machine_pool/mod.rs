//! AzureManagedMachinePool: one agent pool.

mod agent_pool;

use std::sync::Arc;

use capaso_api::AzureManagedMachinePoolSpec;
use capaso_aso::kind::AGENT_POOL;
use capaso_aso::without_empty_values;
use capaso_plan::{Child, Entry, Kind, Object, Observed, Plan, Problem, Provider, Teardown, keys};
use serde_json::Value;

use crate::aks::{self, Pool, inline, nodes, scale};
use crate::control_plane::site::Site;
use crate::identity::Identity;
use crate::pins::Pins;
use crate::{Settings, existing, fields, kinds, limits, patch, removed};

/// CAPZ puts AzureCluster's finalizer on its pools.
pub(crate) const FINALIZER: &str = "azurecluster.infrastructure.cluster.x-k8s.io";
const PATCHES: &str = "spec.asoManagedClustersAgentPoolPatches";

static CHILD_KINDS: [Kind; 1] = [Kind::aso(AGENT_POOL)];

pub(crate) struct MachinePool(pub Arc<Settings>);

impl Provider for MachinePool {
    fn kind(&self) -> Kind {
        kinds::MACHINE_POOL
    }

    fn child_kinds(&self) -> &[Kind] {
        &CHILD_KINDS
    }

    fn finalizer(&self) -> Option<&'static str> {
        Some(FINALIZER)
    }

    fn has_been_run(&self, object: &Object) -> bool {
        object
            .spec()
            .is_ok_and(|spec: AzureManagedMachinePoolSpec| !spec.provider_id_list.is_empty())
    }

    fn translate(&self, seen: &Observed) -> Result<Plan, Problem> {
        let pool = Pool::of(seen, seen.owner.clone())?;
        let spec: AzureManagedMachinePoolSpec = seen.owner.spec()?;
        let control_plane = aks::control_plane(seen, &kinds::CONTROL_PLANE)?;
        let site = Site::of(seen, &control_plane, &self.0).map_err(|problem| {
            let message = format!("{}: {}", control_plane.key, problem.message);
            Problem::missing("WaitingForControlPlane", message)
        })?;
        let cluster = site.cluster.as_deref();

        let (mut plan, mut pins) = (Plan::default(), Pins::of(&seen.owner));
        let mut entry = agent_pool::entry(seen, &site, &pool, &spec, &mut pins)?;
        let child = seen.resource(&entry.kind, &entry.id);
        let child = child.as_deref();
        check_unique(seen, child)?;
        if let Some(azures) = child.and_then(Child::observed::<Value>) {
            let kept =
                existing::keep_create_only(&mut entry.spec, &azures, &agent_pool::CREATE_ONLY);
            plan.side_conditions.push((existing::CONDITION, kept));
            if site.preexisting {
                existing::follow(&mut entry.spec, &azures, &agent_pool::CREATE_ONLY);
            }
        }
        // As with CAPZ. Adopting a cluster, though, must not upgrade its pools.
        if !site.preexisting {
            aks::version::follow_channel(&mut entry, &control_plane);
        }
        patch::apply(PATCHES, &spec.aso_managed_clusters_agent_pool_patches, &mut entry)?;
        if let Some(child) = child {
            // All that a first pool has is of our own sending.
            if !cluster.is_some_and(|cluster| inline::was_sent(seen, cluster)) {
                existing::inherit(&mut entry, child);
            }
            removed::turn_off(&mut entry, child);
        }
        scale::settle_count(&mut entry, &pool, child.is_some_and(Child::exists));
        limits::hold_refused(&seen.owner, std::slice::from_mut(&mut entry));
        if let Err(why) = Identity::allowed(seen, &site.spec.identity_ref) {
            entry.hold(why);
        }
        let state = aks::status::admit_pool(&mut entry, child, &control_plane, cluster);
        plan.conditions.push((agent_pool::CONDITION, state));

        let size = nodes::report(seen, &mut plan, cluster, child, &spec.provider_id_list);
        if let Some(child) = child {
            scale::report_size(seen, &mut plan, (&entry, child), &pool, size, "true");
        }
        fields::set(&mut plan.status, "name", entry.id.name().into());
        fields::set(&mut plan.status, "resourceID", entry.id.as_str().into());
        plan.status = without_empty_values(plan.status);
        plan.retries.extend(control_plane.annotation(keys::RETRY).map(str::to_owned));
        plan.pins = pins.0;
        plan.entries.push(entry);
        Ok(plan)
    }

    fn teardown(&self, seen: &Observed) -> Teardown {
        inline::teardown(seen, &kinds::CONTROL_PLANE)
    }
}

/// The pool as it goes into its cluster's first PUT.
pub(crate) fn first_spec(seen: &Observed, site: &Site, pool: &Pool) -> Result<Entry, Problem> {
    let spec: AzureManagedMachinePoolSpec = pool.object.spec()?;
    let mut entry = agent_pool::entry(seen, site, pool, &spec, &mut Pins::of(&pool.object))?;
    patch::apply(PATCHES, &spec.aso_managed_clusters_agent_pool_patches, &mut entry)?;
    scale::settle_count(&mut entry, pool, false);
    limits::check(&pool.object, &entry)?;
    Ok(entry)
}

/// Two owners of one pool would each report the other's Nodes as its own.
fn check_unique(seen: &Observed, child: Option<&Child>) -> Result<(), Problem> {
    let controller = child.and_then(|child| child.object.controller());
    match controller.filter(|it| it.is(&kinds::MACHINE_POOL) && it.name != seen.owner.key.name) {
        Some(other) => {
            let remedy =
                format!("{} {} has a pool of this name; choose another", other.kind, other.name);
            Err(Problem::invalid("spec.name", remedy))
        }
        None => Ok(()),
    }
}

pub(crate) fn check(spec: &AzureManagedMachinePoolSpec) -> Result<(), Problem> {
    patch::parse(PATCHES, &spec.aso_managed_clusters_agent_pool_patches)?;
    agent_pool::spot_price(spec).map(drop)
}
