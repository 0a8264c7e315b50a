//! Who decides a pool's size: the MachinePool, AKS's autoscaler or somebody else.

use capaso_plan::{Child, Entry, Observed, Plan};
use serde_json::{Map, Value};

use super::Pool;
use crate::fields;

/// On a MachinePool whose size somebody else decides.
pub const MANAGED_BY: &str = "cluster.x-k8s.io/replicas-managed-by";
/// Beside that annotation, when it is there for AKS's autoscaler and so is capaso's to remove.
pub const AUTOSCALED: &str = "capaso/autoscaled";

fn autoscales(spec: &Value) -> bool {
    spec["enableAutoScaling"] == true
}

fn has_other_manager(pool: &Pool) -> bool {
    let annotations = &pool.machine_pool.meta.annotations;
    annotations.get(MANAGED_BY).is_some_and(|it| it != "false") && !annotations.has(AUTOSCALED)
}

fn within_bounds(spec: &Value, count: i64) -> i64 {
    let bound = |name: &str| spec[name].as_i64().filter(|_| autoscales(spec));
    count.max(bound("minCount").unwrap_or(0)).min(bound("maxCount").unwrap_or(i64::MAX))
}

/// Leaves a count in the spec only for the creation, or while the MachinePool decides it.
pub(crate) fn settle_count(entry: &mut Entry, pool: &Pool, exists: bool) {
    let count = entry.spec["count"].as_i64().map(|count| within_bounds(&entry.spec, count));
    let others = exists && (autoscales(&entry.spec) || has_other_manager(pool));
    fields::set(&mut entry.spec, "count", count.filter(|_| !others).into());
}

/// Lets the real `size` flow to the MachinePool while another decides it. `marker` is the value of
/// the annotation that CAPZ writes for AKS's autoscaler.
pub(crate) fn report_size(
    seen: &Observed,
    plan: &mut Plan,
    (entry, child): (&Entry, &Child),
    pool: &Pool,
    size: Option<i64>,
    marker: &str,
) {
    let autoscaled = autoscales(&entry.spec);
    let foreign = has_other_manager(pool)
        && !(autoscaled && pool.machine_pool.annotation(MANAGED_BY) == Some(marker));
    let annotations = match (autoscaled, pool.machine_pool.meta.annotations.has(AUTOSCALED)) {
        _ if foreign => Vec::new(),
        (true, false) => vec![(MANAGED_BY, Some(marker)), (AUTOSCALED, Some("true"))],
        // Somebody has put their own name there since.
        (_, true) if pool.machine_pool.annotation(MANAGED_BY) != Some(marker) => {
            vec![(AUTOSCALED, None)]
        }
        (false, true) => vec![(MANAGED_BY, None), (AUTOSCALED, None)],
        _ => Vec::new(),
    };
    let mut spec = Map::new();
    if (autoscaled || foreign) && child.exists() && !topology_sets_replicas(seen, pool) {
        // An upgrade adds Nodes for a while, and new ones take time to register.
        spec.extend(size.map(|it| ("replicas".to_owned(), within_bounds(&entry.spec, it).into())));
    }
    plan.edit(&pool.machine_pool, &annotations, &spec);
}

/// The topology controller would write its number back, for ever.
fn topology_sets_replicas(seen: &Observed, pool: &Pool) -> bool {
    let Some(name) = pool.machine_pool.meta.labels.get("topology.cluster.x-k8s.io/pool-name")
    else {
        return false;
    };
    let cluster: Value = seen.cluster().and_then(|it| it.spec()).unwrap_or_default();
    let pools = fields::get(&cluster, "topology.workers.machinePools").as_array();
    pools.into_iter().flatten().any(|it| it["name"] == name && !it["replicas"].is_null())
}
