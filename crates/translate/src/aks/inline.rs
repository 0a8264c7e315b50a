//! AKS creates a cluster only together with its first pools, so those go inline in the first PUT.
//! Each is then taken up by its own ASO object, and leaves the cluster's spec.

use std::collections::BTreeMap;
use std::sync::Arc;

use capaso_aso::kind::{AGENT_POOL, MANAGED_CLUSTER};
use capaso_aso::status::{AgentPool, ManagedCluster};
use capaso_aso::{Outcome, annotation};
use capaso_plan::{Child, Entry, Intent, Kind, Object, Observed, Plan, Problem, Teardown, keys};
use serde_json::{Value, json};

use super::{Pool, version};
use crate::fields;

/// On a managed cluster: a JSON object of each pool owner that was ever sent inline, to the name of
/// its pool. Such a pool is that owner's to delete even before it has an object.
const SENT: &str = "capaso/inline-pools";

fn sent(cluster: &Child) -> BTreeMap<String, String> {
    cluster.object.meta.annotations.json(SENT)
}

pub(crate) fn was_sent(seen: &Observed, cluster: &Child) -> bool {
    sent(cluster).contains_key(&*seen.owner.key.name)
}

fn is_system(spec: &Value) -> bool {
    spec["mode"] == "System"
}

/// The cluster's pools of a kind that may go inline, each as `translate` gives it. A retry request
/// on any of them also counts for the cluster.
pub(crate) fn candidates(
    seen: &Observed,
    plan: &mut Plan,
    kind: Kind,
    finalizer: &str,
    translate: impl Fn(&Pool) -> Result<Entry, Problem>,
) -> Vec<(Pool, Result<Entry, Problem>)> {
    let mut candidates = Vec::new();
    // Without its finalizer, a pool's owner could go and leave the pool behind.
    for pool in Pool::all(seen, kind).into_iter().filter(|it| it.object.has_finalizer(finalizer)) {
        plan.retries.extend(pool.object.annotation(keys::RETRY).map(str::to_owned));
        let translated = translate(&pool);
        candidates.push((pool, translated));
    }
    candidates
}

/// Puts the first pools into a managed cluster's entry, if it needs them. An error says why there
/// is no system pool among them.
pub(crate) fn add_first_pools(
    entry: &mut Entry,
    child: Option<&Child>,
    pools: impl FnOnce() -> Vec<(Pool, Result<Entry, Problem>)>,
) -> Result<(), Problem> {
    let mut record = child.map(sent).unwrap_or_default();
    let listed = child.and_then(Child::observed::<ManagedCluster>);
    let state = if listed.is_some_and(|it| !it.agent_pool_profiles.is_empty()) {
        Ok(())
    } else {
        put(entry, child, pools(), &mut record)
    };
    if !record.is_empty() {
        entry.annotations.insert(SENT.to_owned(), json!(record).to_string());
    }
    state
}

fn put(
    entry: &mut Entry,
    child: Option<&Child>,
    pools: Vec<(Pool, Result<Entry, Problem>)>,
    record: &mut BTreeMap<String, String>,
) -> Result<(), Problem> {
    // A declared cluster may be waiting for an object that only an edit can name correctly.
    let started =
        |it: &Child| !entry.declared || it.object.meta.annotations.has(annotation::POLLER_ID);
    if let Some(child) =
        child.filter(|it| it.is_owned() && it.outcome == Outcome::Pending && started(it))
    {
        // A newer spec would follow the running PUT at once, with pools that may be gone by then.
        entry
            .hold(Problem::waiting("Creating", format!("{}: Azure is creating it", child.label())));
        return Ok(());
    }
    let (mut profiles, mut obstacles) = (BTreeMap::new(), Vec::new());
    for (pool, translated) in pools {
        // A pool at another API version may have fields that the cluster's lacks.
        entry.strict &= translated.as_ref().map_or(true, |it| it.version == entry.version);
        match translated.and_then(|it| profile(&entry.spec, it)) {
            Ok(profile) => {
                let name = profile["name"].as_str().unwrap_or_default().to_owned();
                profiles.entry(name).or_insert((pool.object.key.name.to_string(), profile));
            }
            Err(problem) => {
                obstacles.push(format!("; {}: {}", pool.object.key.name, problem.message))
            }
        }
    }
    if !profiles.values().any(|(_, profile)| is_system(profile)) {
        let message = format!(
            "AKS needs a system pool; set spec.mode of a pool to System, or add one that has it{}",
            obstacles.concat()
        );
        // Until ASO has looked, the pools may simply be next in the file that is being applied.
        let looked = child.is_some_and(|it| it.outcome != Outcome::Pending);
        let report = if looked { Problem::missing } else { Problem::waiting };
        let problem = report("SystemPoolMissing", message);
        match child {
            Some(child) if child.is_owned() => entry.hold(problem.clone()),
            _ if entry.intent == Intent::Want => entry.intent = Intent::Observe,
            _ => {}
        }
        return Err(problem);
    }
    // While ASO only looks, nothing is sent, and the cluster may turn out to exist.
    if child.is_some_and(|it| it.is_owned() || it.outcome == Outcome::NotFound) {
        record.extend(profiles.iter().map(|(name, (owner, _))| (owner.clone(), name.clone())));
    }
    let profiles = profiles.into_values().map(|(_, profile)| profile).collect();
    fields::set(&mut entry.spec, "agentPoolProfiles", profiles);
    Ok(())
}

/// A pool's spec as its cluster lists it.
fn profile(cluster: &Value, pool: Entry) -> Result<Value, Problem> {
    let Entry { spec: mut pool, name, .. } = pool;
    let versions = pool["orchestratorVersion"].as_str().zip(cluster["kubernetesVersion"].as_str());
    if let Some((pools, clusters)) = versions.filter(|(a, b)| version::compare(a, b).is_gt()) {
        let remedy = format!("v{pools} is newer than the control plane's v{clusters}");
        return Err(Problem::invalid("spec.template.spec.version", remedy));
    }
    let name = pool["azureName"].as_str().unwrap_or(&name).into();
    fields::set(&mut pool, "name", name);
    for field in ["azureName", "owner", "operatorSpec"] {
        fields::set(&mut pool, field, Value::Null);
    }
    Ok(pool)
}

/// What deleting a pool needs, under a control plane of this kind.
pub(crate) fn teardown(seen: &Observed, control_plane: &Kind) -> Teardown {
    let staying = |object: Result<Arc<Object>, Problem>| object.ok().filter(|it| !it.meta.deleting);
    let control_plane =
        staying(seen.cluster()).and_then(|_| staying(super::control_plane(seen, control_plane)));
    let Some(control_plane) = control_plane else {
        let others = seen.children.iter().filter(|it| it.object.key.kind != Kind::aso(AGENT_POOL));
        let outlasting = others.map(|it| (*it.object.key).clone()).collect();
        return Teardown { goes_with_parent: true, outlasting, ..Teardown::default() };
    };
    let clusters = seen.children_of(&control_plane.key, &[Kind::aso(MANAGED_CLUSTER)]);
    clusters.first().map(|cluster| leave(seen, cluster)).unwrap_or_default()
}

/// The deletion of one pool from a cluster that stays.
fn leave(seen: &Observed, cluster: &Child) -> Teardown {
    let mut teardown = Teardown::default();
    let name = sent(cluster).remove(&*seen.owner.key.name).filter(|_| cluster.is_owned());
    let live = cluster.live_spec();
    let mut profiles = live["agentPoolProfiles"].as_array().into_iter().flatten();
    let inline = profiles.find(|profile| profile["name"].as_str() == name.as_deref());
    let listed: ManagedCluster = cluster.observed().unwrap_or_default();

    let is_ours = |pool: &&AgentPool| Some(&pool.name) == name.as_ref();
    let mode = seen
        .children
        .iter()
        .filter_map(|it| Some(it.observed::<AgentPool>()?.mode))
        .find(|it| !it.is_empty());
    let mode =
        mode.or_else(|| listed.agent_pool_profiles.iter().find(is_ours).map(|it| it.mode.clone()));
    // After a move neither has a status for a while.
    let made =
        || seen.children.iter().filter(|it| it.is_owned() && it.outcome != Outcome::NotFound);
    let mode = mode.or_else(|| {
        let mut asked = made().filter(|_| !cluster.exists()).map(|it| it.live_spec());
        asked.find_map(|it| it["mode"].as_str().map(str::to_owned))
    });
    let last = (mode.as_deref() == Some("System") || inline.is_some_and(is_system))
        && !has_other_system_pool(seen, cluster);

    // ASO takes up a pool only once its cluster runs.
    let has_run = cluster.exists() || made().any(|it| it.is_claimed());
    if last && !has_run && cluster.has_failed() {
        // Azure refused the cluster, perhaps for this very pool, which must be replaceable.
        return teardown;
    }
    if last {
        let message = "this is the cluster's last system pool, which AKS cannot do without; add \
                       another pool with the mode System, or delete the Cluster";
        teardown.blocked = Some(Problem::failed("LastSystemPool", message));
    } else if inline.is_some() && name.is_some() {
        let message =
            format!("{} is being created with this pool, which goes after that", cluster.label());
        teardown.blocked = Some(Problem::waiting("Deleting", message));
    }
    teardown.sent_inline.extend(name.map(|name| {
        let id = cluster.id.nested("agentPools", &name);
        // It is never sent, but ASO crashes on a pool that has no property at all.
        let spec =
            json!({"owner": {"armId": cluster.id.as_str()}, "type": "VirtualMachineScaleSets"});
        let mut entry =
            Entry::new(AGENT_POOL, crate::names::normalize(&seen.owner.key.name), id, spec);
        entry.credential = cluster.credential().unwrap_or_default().to_owned();
        entry
    }));
    teardown
}

/// Whether the cluster has, or is being created with, a system pool that is not about to go.
fn has_other_system_pool(seen: &Observed, cluster: &Child) -> bool {
    let kind = &seen.owner.key.kind;
    let (sent, live) = (sent(cluster), cluster.live_spec());
    let listed: ManagedCluster = cluster.observed().unwrap_or_default();
    let inline =
        live["agentPoolProfiles"].as_array().into_iter().flatten().filter(|it| is_system(it));
    let mut system_names: Vec<&str> = inline.filter_map(|it| it["name"].as_str()).collect();
    system_names.extend(
        listed.agent_pool_profiles.iter().filter(|it| it.mode == "System").map(|it| &*it.name),
    );

    let mut others = Pool::all(seen, kind.clone()).into_iter();
    let of_another_owner = others.any(|other| {
        match seen.children_of(&other.object.key, &[Kind::aso(AGENT_POOL)]).first() {
            Some(child) => child.observed::<AgentPool>().is_some_and(|it| it.mode == "System"),
            None => {
                sent.get(&*other.object.key.name).is_some_and(|it| system_names.contains(&&**it))
            }
        }
    });
    // An adopted cluster can have pools that nobody has described.
    let undescribed = |name: &&str| {
        !sent.values().any(|it| it == name)
            && seen
                .resource(&Kind::aso(AGENT_POOL), &cluster.id.nested("agentPools", name))
                .is_none()
    };
    of_another_owner || system_names.iter().any(undescribed)
}
