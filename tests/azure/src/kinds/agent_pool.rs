//! AKS agent pools, whether sent alone or inline in their cluster.

use serde_json::{Value, json};

use super::{Kind, aks, subnet};
use crate::id::Id;
use crate::json::{self, items, text};
use crate::message::Error;
use crate::store::{Resource, Store};
use crate::version::Version;

pub const TYPE: &str = "Microsoft.ContainerService/managedClusters/agentPools";

const IMMUTABLE: &[&str] = &[
    "availabilityZones",
    "enableEncryptionAtHost",
    "enableNodePublicIP",
    "enableUltraSSD",
    "kubeletConfig",
    "linuxOSConfig",
    "maxPods",
    "nodePublicIPPrefixID",
    "osDiskSizeGB",
    "osDiskType",
    "osType",
    "podSubnetID",
    "scaleSetEvictionPolicy",
    "scaleSetPriority",
    "spotMaxPrice",
    "type",
    "vmSize",
    "vnetSubnetID",
];

const SPOT_LABEL: &str = "kubernetes.azure.com/scalesetpriority";
const SPOT_TAINT: &str = "kubernetes.azure.com/scalesetpriority=spot:NoSchedule";
/// How many minor versions a pool may be behind its control plane.
const MAX_SKEW: u32 = 3;

pub struct AgentPool;

impl Kind for AgentPool {
    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        check_idle(store, id)?;
        let control_plane =
            Version::of(&store.body(&id.parent())["properties"]["currentKubernetesVersion"]);
        check(store, id, body, control_plane)
    }

    fn write(&self, store: &mut Store, id: &Id, body: Value) {
        store.put(id, updated(store, id, body));
    }

    fn finish(&self, store: &Store, id: &Id, body: &mut Value) {
        reach_version(&mut body["properties"], &store.body(&id.parent())["properties"]);
    }

    fn check_delete(&self, store: &Store, pool: &Resource) -> Result<(), Error> {
        check_idle(store, &pool.id)?;
        check_not_last_system_pool(store, &pool.id)
    }

    fn not_found(&self, id: &Id) -> Error {
        Error::new(
            404,
            "NotFound",
            format!("Could not find the agentpool: {} in {}.", id.name(), id.parent()),
        )
    }
}

/// Other pools' operations are no obstacle.
fn check_idle(store: &Store, id: &Id) -> Result<(), Error> {
    if let Some(cluster) = store.get(&id.parent()) {
        aks::check_idle(cluster)?;
        aks::check_running(cluster)?;
    }
    store.get(id).map_or(Ok(()), aks::check_idle)
}

pub fn check(
    store: &Store,
    id: &Id,
    sent: &Value,
    control_plane: Option<Version>,
) -> Result<(), Error> {
    let pool = updated(store, id, sent.clone());
    check_settings(id.name(), &pool["properties"])?;
    subnet::check_references(store, id, sent)?;
    if let Some(old) = store.get(id) {
        let mut before = old.body.clone();
        json::fill(&mut before["properties"], json!({"scaleSetPriority": "Regular"}));
        json::keep_immutable(&before, &pool, IMMUTABLE)?;
        if pool["properties"]["mode"] != "System" {
            check_not_last_system_pool(store, id)?;
        }
    }
    let running = Version::of(&store.body(id)["properties"]["currentOrchestratorVersion"]);
    let wish = &sent["properties"]["orchestratorVersion"];
    Version::requested(wish, running)?;
    check_skew(id, Version::resolve(wish, control_plane), control_plane)
}

pub fn check_skew(
    id: &Id,
    pool: Option<Version>,
    control_plane: Option<Version>,
) -> Result<(), Error> {
    match pool.zip(control_plane) {
        Some((pool, control_plane))
            if pool > control_plane || control_plane.minor - pool.minor > MAX_SKEW =>
        {
            let message = format!(
                "Node pool {} at version {pool} and control plane version {control_plane} are incompatible.",
                id.name()
            );
            Err(Error::new(400, "NodePoolMcVersionIncompatible", message))
        }
        _ => Ok(()),
    }
}

fn check_not_last_system_pool(store: &Store, id: &Id) -> Result<(), Error> {
    let is_system =
        |pool: &Resource| pool.properties()["mode"] == "System" && pool.state() != "Deleting";
    let mut others = store.children(&id.parent(), "agentPools").filter(|pool| pool.id != *id);
    if store.get(id).is_some_and(is_system) && !others.any(is_system) {
        let message = format!(
            "There has to be at least one system agent pool, and '{}' is the last.",
            id.name()
        );
        return Err(Error::new(400, "OperationNotAllowed", message));
    }
    Ok(())
}

fn check_settings(name: &str, pool: &Value) -> Result<(), Error> {
    let refuse = |rule: &str| {
        Err(Error::invalid_parameter(format!("Agent pool '{name}' is invalid: {rule}.")))
    };
    let windows = pool["osType"] == "Windows";
    let longest = if windows { 6 } else { 12 };
    if !name.starts_with(|c: char| c.is_ascii_lowercase())
        || !name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
        || name.len() > longest
    {
        return refuse(&format!(
            "its name must be at most {longest} lowercase letters and digits, and start with a letter"
        ));
    }
    if pool["mode"] == "System"
        && (windows || pool["scaleSetPriority"] == "Spot" || pool["count"] == 0)
    {
        return refuse(
            "a system pool must be Linux, must not be Spot, and needs at least one node",
        );
    }
    if pool["count"].as_u64().is_none_or(|count| count > 1000) {
        return refuse("count must be from 0 to 1000");
    }
    let mut labels = pool["nodeLabels"].as_object().into_iter().flat_map(|labels| labels.keys());
    if labels.any(|label| label.starts_with("kubernetes.azure.com/") && label != SPOT_LABEL) {
        return refuse("the label prefix kubernetes.azure.com is reserved");
    }
    match (pool["enableAutoScaling"] == true, pool["minCount"].as_u64(), pool["maxCount"].as_u64())
    {
        (true, Some(min), Some(max)) if min <= max => Ok(()),
        (true, ..) => refuse("autoscaling needs a minCount, and a maxCount that is no lower"),
        (false, None, None) => Ok(()),
        (false, ..) => refuse("minCount and maxCount need enableAutoScaling"),
    }
}

/// The pool after a PUT of `sent`.
fn updated(store: &Store, id: &Id, mut sent: Value) -> Value {
    if let Some(properties) = sent["properties"].as_object_mut() {
        // A size of 0 asks for the default.
        properties.retain(|name, value| *value != "" && !(name == "osDiskSizeGB" && *value == 0));
    }
    let mut body = store.body(id).clone();
    if sent["properties"]["enableAutoScaling"] == false {
        json::take(&mut body["properties"], "minCount");
        json::take(&mut body["properties"], "maxCount");
    }
    aks::merge(&mut body, sent);
    let pool = &mut body["properties"];
    fill_defaults(pool, &store.body(&id.parent())["properties"]);
    if pool["scaleSetPriority"] == "Spot" {
        json::fill(
            pool,
            json!({"scaleSetEvictionPolicy": "Delete", "spotMaxPrice": -1, "nodeLabels": {SPOT_LABEL: "spot"}}),
        );
        let others =
            items(&pool["nodeTaints"]).iter().filter(|taint| *taint != SPOT_TAINT).cloned();
        pool["nodeTaints"] = others.chain([SPOT_TAINT.into()]).collect();
    }
    aks::drop_empty(pool);
    body
}

fn fill_defaults(pool: &mut Value, cluster: &Value) {
    let network = &cluster["networkProfile"];
    let max_pods = match text(&network["networkPlugin"]) {
        "azure" if network["networkPluginMode"] != "overlay" => 30,
        "kubenet" => 110,
        _ => 250,
    };
    let defaults = json!({
        "count": pool["minCount"].as_u64().unwrap_or(1),
        "kubeletDiskType": "OS",
        "maxPods": max_pods,
        "mode": "User",
        "orchestratorVersion": cluster["kubernetesVersion"],
        "osDiskSizeGB": 128,
        "osDiskType": "Managed",
        "osSKU": if pool["osType"] == "Windows" { "Windows2022" } else { "Ubuntu" },
        "osType": "Linux",
        "powerState": {"code": "Running"},
        "scaleDownMode": "Delete",
        "type": "VirtualMachineScaleSets",
        "vmSize": "Standard_DS2_v2",
    });
    json::fill(pool, defaults);
    if pool["currentOrchestratorVersion"].is_null() {
        reach_version(pool, cluster);
    }
}

fn reach_version(pool: &mut Value, cluster: &Value) {
    let control_plane = Version::of(&cluster["currentKubernetesVersion"]);
    aks::reach_version(pool, "orchestratorVersion", "currentOrchestratorVersion", control_plane);
}
