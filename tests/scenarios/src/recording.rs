//! What CAPZ left behind in one of its recordings, put back into a management cluster and Azure.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_bed::{Objects, manifest};
use serde_json::{Value, json};

use crate::{Credential, OrFail, World, text, upstream};

const SEED: u64 = 1;

pub struct Recording {
    /// Its namespace has this name too.
    pub name: String,
    folder: PathBuf,
}

impl Recording {
    pub const SUBSCRIPTION: &str = "00000000-0000-0000-0000-000000000001";

    /// All, in an order that looks random and is always the same. None without `CAPASO_UPSTREAM`.
    pub fn all() -> Vec<Self> {
        let Some(folder) = upstream("recordings") else { return Vec::new() };
        let folders = fs::read_dir(folder).or_fail().map(|entry| entry.or_fail().path());
        let mut all: Vec<Self> = folders
            .filter(|folder| folder.is_dir())
            .map(|folder| Self { name: folder.file_name().unwrap().display().to_string(), folder })
            .collect();
        all.sort_by_key(|case| {
            let mut hasher = DefaultHasher::new();
            (SEED, &case.name).hash(&mut hasher);
            hasher.finish()
        });
        all
    }

    /// Those whose names contain a part of `CAPASO_CASE`, if that is set.
    pub fn picked() -> Option<Vec<Self>> {
        let only = std::env::var("CAPASO_CASE").ok()?;
        let is_picked = |case: &Self| only.split(',').any(|part| case.name.contains(part));
        Some(Self::all().into_iter().filter(is_picked).collect())
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).or_fail()
    }

    /// Whether CAPZ got as far as a running cluster.
    pub fn is_provisioned(&self) -> bool {
        serde_json::from_str::<Value>(&self.read("case.json")).or_fail()["outcome"] == "provisioned"
    }

    pub fn objects(&self) -> Vec<Value> {
        manifest::parse(&self.read("objects.yaml")).or_fail()
    }

    /// Gives Azure its resources, and the management cluster its objects with their statuses and field
    /// managers. ASO's objects get their statuses from ASO.
    pub async fn load(&self, world: &World, certificate: &str) {
        self.seed(world);
        self.restore(world, self.objects(), certificate).await;
    }

    /// Gives the management cluster its objects as `clusterctl move` would: without their statuses.
    pub async fn move_in(&self, world: &World) {
        let mut objects = self.objects();
        objects.iter_mut().for_each(|object| drop(object["status"].take()));
        self.restore(world, objects, "").await;
    }

    async fn restore(&self, world: &World, mut waiting: Vec<Value>, certificate: &str) {
        let objects = world.objects();
        let (mut uids, mut clusters) = (BTreeMap::new(), Vec::new());
        let aks = waiting.iter().find(|it| it["kind"] == "ManagedCluster");
        let aks = aks.map(|it| it["status"]["id"].clone());
        while !waiting.is_empty() {
            let has_owners = |object: &Value| {
                let mut owners =
                    object["metadata"]["ownerReferences"].as_array().into_iter().flatten();
                owners.all(|owner| uids.contains_key(text(&owner["uid"])))
            };
            let next = waiting.iter().position(has_owners).expect("an owner was not recorded");
            let mut object = waiting.remove(next);
            let uid = text(&object["metadata"]["uid"]).to_owned();
            for owner in object
                .pointer_mut("/metadata/ownerReferences")
                .and_then(Value::as_array_mut)
                .into_iter()
                .flatten()
            {
                owner["uid"] = Value::clone(&uids[text(&owner["uid"])]);
            }
            if object["kind"] == "Cluster" {
                clusters.push(object.clone());
                object["spec"]["paused"] = true.into();
            }
            if object["kind"] == "Secret" {
                connect(world, &mut object, aks.as_ref(), certificate);
            }
            uids.insert(uid, restore(objects, object).await);
        }
        for cluster in clusters {
            let patch = json!({"spec": {"paused": cluster["spec"]["paused"]}});
            objects
                .patch("Cluster", &self.name, text(&cluster["metadata"]["name"]), &patch)
                .await
                .or_fail();
        }
    }

    /// Gives Azure its resources.
    pub fn seed(&self, world: &World) {
        let resources: BTreeMap<String, Value> =
            serde_json::from_str(&self.read("state.json")).or_fail();
        let mut resources = Vec::from_iter(resources);
        // A VM's Node is told by its network, and a parent comes before its children.
        resources
            .sort_by_key(|(id, _)| (id.contains("/Microsoft.Compute/"), id.matches('/').count()));
        for (id, mut body) in resources.clone() {
            if let Some(data) = body.as_object_mut().and_then(|it| it.remove("_customData")) {
                json_patch::merge(
                    &mut body,
                    &json!({"properties": {"osProfile": {"customData": data}}}),
                );
            }
            // The recordings leave out the tags that a Flexible set's VMs get from it.
            let set = text(&body["properties"]["virtualMachineScaleSet"]["id"]);
            if let Some((_, set)) = resources.iter().find(|(id, _)| id == set) {
                body["tags"] = set["tags"].clone();
            }
            world.azure().seed(&id, body);
        }
        // CAPZ's simulator let a pool name a subnet that did not exist.
        for subnet in
            resources.iter().filter_map(|(_, it)| it["properties"]["vnetSubnetID"].as_str())
        {
            if world.azure().get(subnet).is_none() {
                world
                    .azure()
                    .seed(subnet, json!({"properties": {"addressPrefix": "10.250.0.0/16"}}));
            }
        }
    }
}

/// Has a kubeconfig lead to the bed's workload cluster, and puts a certificate in its placeholder's place.
fn connect(world: &World, secret: &mut Value, aks: Option<&Value>, certificate: &str) {
    let placeholder = BASE64_STANDARD.encode("placeholder-certificate-and-key");
    let values = secret["data"].as_object_mut().into_iter().flat_map(|it| it.values_mut());
    values
        .filter(|it| **it == placeholder)
        .for_each(|it| *it = BASE64_STANDARD.encode(certificate).into());
    if let Some(cluster) = text(&secret["metadata"]["name"]).strip_suffix("-kubeconfig") {
        let id = aks.map_or_else(|| world.workload_id(cluster), |id| text(id).to_owned());
        let kubeconfig = world.bed().workload.kubeconfig(&id, Credential::Admin).or_fail();
        secret["data"]["value"] = BASE64_STANDARD.encode(kubeconfig).into();
    }
}

/// Creates an object as it was, unless ASO has been quicker, and returns its new UID.
async fn restore(objects: &Objects, mut object: Value) -> Value {
    let (status, managers) = (object["status"].take(), object["metadata"]["managedFields"].take());
    let generated = json!({"creationTimestamp": null, "generation": null, "resourceVersion": null, "uid": null});
    json_patch::merge(&mut object["metadata"], &generated);
    let (kind, namespace, name) = Objects::identify(&object).or_fail();
    let created = match objects.create(&object).await {
        Ok(created) => created,
        Err(error) => {
            let existing = objects.get(&kind, namespace, name).await.or_fail();
            return existing.ok_or(error).or_fail()["metadata"]["uid"].take();
        }
    };
    if status.is_object() && kind.contains("cluster.x-k8s.io/") {
        let patch = json!({"status": status});
        objects.patch(&kind, namespace, &format!("{name}/status"), &patch).await.or_fail();
    }
    let patch = json!({"metadata": {"managedFields": managers}});
    objects.patch(&kind, namespace, name, &patch).await.or_fail();
    created["metadata"]["uid"].clone()
}
