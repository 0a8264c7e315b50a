//! The classes that capaso ships, and Clusters made from them.

use std::collections::BTreeMap;
use std::fs;

use capaso_bed::repository;
use capaso_scenarios::{ASO_CONTROL_PLANE, CONTROL_PLANE, Manifest, World, text};
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
pub enum Api {
    Classic,
    AsoNative,
}

impl Api {
    /// The name of the class, which its files have too.
    pub fn name(self) -> &'static str {
        if self == Self::Classic { "aks" } else { "aks-aso" }
    }

    pub fn control_plane(self) -> &'static str {
        if self == Self::Classic { CONTROL_PLANE } else { ASO_CONTROL_PLANE }
    }

    /// The ClusterClass, then its templates.
    pub fn class(self) -> Vec<Value> {
        capaso_bed::manifest::parse(&flavor(&format!("clusterclass-{}", self.name()))).unwrap()
    }

    /// The same class under another name, with made-up values in its templates wherever a patch or
    /// the topology controller supplies the real one.
    pub fn class_of_placeholders(self, name: &str) -> Vec<Value> {
        let file = flavor(&format!("clusterclass-{}", self.name()));
        let file = file.replace(&format!("name: {}", self.name()), &format!("name: {name}"));
        let mut objects = capaso_bed::manifest::parse(&file).unwrap();
        for object in &mut objects {
            let spec = match text(&object["kind"]) {
                "AzureManagedControlPlaneTemplate" => json!({
                    "version": "v0.0.0", "location": "replace_me", "subscriptionID": "replace_me",
                    "resourceGroupName": "replace_me",
                    "identityRef": {"kind": "AzureClusterIdentity", "name": "replace_me"},
                }),
                "AzureManagedMachinePoolTemplate" => {
                    json!({"name": "placeholder", "sku": "replace_me"})
                }
                kind if kind.starts_with("AzureASO") => {
                    json!({"resources": [{"kind": "replace_me"}]})
                }
                _ => continue,
            };
            json_patch::merge(object, &json!({"spec": {"template": {"spec": spec}}}));
        }
        objects
    }
}

/// The text of a file in `manifests/flavors`.
pub fn flavor(name: &str) -> String {
    fs::read_to_string(repository().join(format!("manifests/flavors/{name}.yaml"))).unwrap()
}

/// Sets the flavors' variables, and makes the Secret that the ASO-native ones expect.
pub async fn prepare(world: &World) {
    world.set("ASO_CREDENTIAL_SECRET_NAME", "credential");
    world.set("WORKER_MACHINE_COUNT", "1");
    world.apply_all(&Manifest::aso_native(world).objects[..1]).await;
}

/// A Cluster of the topology flavor, for a scenario to edit and apply again.
pub struct Topology<'a> {
    world: &'a World,
    pub cluster: Value,
}

impl<'a> Topology<'a> {
    /// Applies all that the Cluster needs but its class.
    pub async fn new(world: &'a World, api: Api, name: &str) -> Self {
        prepare(world).await;
        world.set("CLUSTER_NAME", name);
        let mut objects =
            world.parse(&flavor(&format!("cluster-template-{}-topology", api.name())));
        let cluster = objects.pop().unwrap();
        world.apply_all(&objects).await;
        Self { world, cluster }
    }

    pub fn spec(&mut self) -> &mut Value {
        &mut self.cluster["spec"]["topology"]
    }

    pub fn pools(&mut self) -> &mut Vec<Value> {
        self.spec()["workers"]["machinePools"].as_array_mut().unwrap()
    }

    /// Sets a variable, or removes it if the value is null.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> &mut Self {
        let (variables, value) = (self.spec()["variables"].as_array_mut().unwrap(), value.into());
        variables.retain(|it| it["name"] != name);
        variables.extend((!value.is_null()).then(|| json!({"name": name, "value": value})));
        self
    }

    pub async fn apply(&self) {
        self.world.apply_all(std::slice::from_ref(&self.cluster)).await;
    }

    /// Applies the Cluster, and waits until everything is [at rest](until_at_rest).
    pub async fn converge(&self) {
        self.apply().await;
        until_at_rest(self.world, text(&self.cluster["metadata"]["name"])).await;
    }

    /// What the API server says against the Cluster with this variable.
    pub async fn refusal(&self, name: &str, value: impl Into<Value>) -> String {
        let mut changed = Self { world: self.world, cluster: self.cluster.clone() };
        changed.set(name, value);
        format!("{:#}", self.world.objects().apply(&changed.cluster).await.unwrap_err())
    }
}

/// Waits until the topology has been carried out, and checks that [all is quiet](assert_no_fight).
pub async fn until_at_rest(world: &World, cluster: &str) {
    let reconciled = |it: &capaso_scenarios::Condition| it.is_true() && it.is_current;
    world.until_condition("Cluster", cluster, "TopologyReconciled", reconciled).await;
    world.until_running(cluster).await;
    for object in world.everything().await {
        let (kind, metadata) = (text(&object["kind"]), &object["metadata"]);
        if kind.starts_with("Azure")
            && metadata["labels"]["cluster.x-k8s.io/cluster-name"] == cluster
        {
            world.until_ready(kind, text(&metadata["name"])).await;
        }
    }
    assert_no_fight(world, cluster).await;
}

/// Fails if a settled capaso makes a request or any generation rises, as they would if two
/// controllers wanted different values for a field.
pub async fn assert_no_fight(world: &World, cluster: &str) {
    world.settle().await;
    let (before, requests) = (generations(world).await, world.requests().len());
    // Any change to the Cluster makes both controllers look again.
    world.annotate("Cluster", cluster, "example.com/look", &requests.to_string()).await;
    world.settle().await;
    assert_eq!(world.requests().split_off(requests), []);
    assert_eq!(generations(world).await, before);
    assert_eq!(world.refusals(), [""; 0]);
}

async fn generations(world: &World) -> BTreeMap<String, Value> {
    let entry = |it: &Value| {
        let name = format!("{}/{}", text(&it["kind"]), text(&it["metadata"]["name"]));
        (name, it["metadata"]["generation"].clone())
    };
    world.everything().await.iter().map(entry).collect()
}
