//! The user of one cluster, who keeps applying what they want until it is there, as GitOps does.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use capaso_plan::{Key, Kind};
use serde_json::{Value, json};

use crate::blueprint::{Blueprint, Options, UPGRADE};
use crate::kubernetes::{Server, is_deleting, key_of};

/// What the IDs of a machine pool's VMs, and of what they alone use, have in them.
const POOL_MACHINES: &str = "batch-";
/// Stands for all but what [`runs_workloads`].
const GROUND: &str = "the ground";

pub fn runs_workloads(id: &str) -> bool {
    let collection = id.rsplit('/').nth(1).unwrap_or_default();
    ["managedClusters", "virtualMachines"].iter().any(|it| it.eq_ignore_ascii_case(collection))
}

/// What follows the group in an ID. A role assignment's name says nothing, and only the worker has one.
fn path(id: &str) -> String {
    let id = id.to_lowercase().replace("roleassignments", "worker");
    id.split_once("/providers/").map_or("", |(_, path)| path).to_owned()
}

pub struct User {
    pub blueprint: Arc<Blueprint>,
    pub namespace: &'static str,
    pub options: Options,
    wanted: Vec<Value>,
    applied: BTreeMap<Key, Value>,
    pub has_begun: bool,
    /// They have begun to delete their manifests, and apply nothing any more.
    pub is_leaving: bool,
    /// A resource may be deleted if its ID has one of these in it.
    pub released: BTreeSet<String>,
}

impl User {
    pub fn new(blueprint: Arc<Blueprint>, namespace: &'static str, options: Options) -> Self {
        let wanted = blueprint.manifests(namespace, &options);
        let (applied, released) = Default::default();
        Self {
            blueprint,
            namespace,
            options,
            wanted,
            applied,
            has_begun: false,
            is_leaving: false,
            released,
        }
    }

    pub fn cluster(&self) -> Key {
        Kind::CLUSTER.key(self.namespace, self.blueprint.name)
    }

    pub fn has(&self, key: &Key) -> bool {
        *key.namespace == *self.namespace && key.name.starts_with(self.blueprint.name)
    }

    /// The objects that they have applied and not deleted.
    pub fn manifests(&self) -> impl Iterator<Item = &Key> {
        self.applied.keys()
    }

    pub fn toggle(&mut self, option: &str, server: &mut Server) {
        if self.is_leaving {
            return;
        }
        if !self.options.insert(option.to_owned()) && option != UPGRADE {
            self.options.remove(option);
            self.released.insert(option.to_owned());
        }
        if ["scale", UPGRADE].contains(&option) {
            self.release_pool_machines();
        }
        self.wanted = self.blueprint.manifests(self.namespace, &self.options);
        self.apply(server);
    }

    pub fn release_pool_machines(&mut self) {
        self.released.insert(POOL_MACHINES.to_owned());
    }

    /// Lets go of what an object stands for.
    pub fn release(&mut self, key: &Key) {
        // The rest of the name is an option's, or nothing if the object stands for the whole.
        let part = key.name.split_once('-').map_or("", |(_, part)| part);
        self.released.extend(match &*key.kind.name {
            "Secret" | "AzureClusterIdentity" | "AzureManagedCluster" => None,
            "AzureCluster" | "AzureASOManagedCluster" => Some(GROUND.to_owned()),
            _ => Some(part.to_owned()),
        });
    }

    /// Lets go of one resource.
    pub fn release_resource(&mut self, id: &str) {
        self.released.insert(path(id));
    }

    pub fn has_released(&self, id: &str) -> bool {
        let path = path(id);
        self.released.iter().any(|it| path.contains(it) || it == GROUND && !runs_workloads(id))
    }

    pub fn apply(&mut self, server: &mut Server) {
        if self.is_leaving || !self.has_begun {
            return;
        }
        let wanted: Vec<Key> = self.wanted.iter().map(key_of).collect();
        for (key, _) in self.applied.extract_if(.., |key, _| !wanted.contains(key)) {
            server.delete(&key);
        }
        for (key, manifest) in wanted.iter().zip(&self.wanted) {
            // A machine or a pool is two objects of one name. They come back once both have gone.
            let is_going = |(it, object): (&Key, &Arc<Value>)| {
                it.name == key.name
                    && it.kind.group.ends_with("cluster.x-k8s.io")
                    && is_deleting(object)
            };
            match (server.object(key), self.applied.get(key)) {
                (Some(_), Some(before)) if before == manifest => continue,
                (Some(_), Some(before)) => server.merge(key, difference(before, manifest)),
                _ if server.iter().any(is_going) => continue,
                _ => drop(server.admit(manifest.clone())),
            }
            self.applied.insert(key.clone(), manifest.clone());
        }
    }

    pub fn delete(&mut self, key: &Key, server: &mut Server) {
        self.is_leaving = true;
        self.release(key);
        server.delete(key);
    }

    /// Deletes a machine's two objects, which then come back as a new machine.
    pub fn replace(&mut self, machine: &Key, server: &mut Server) {
        self.release(machine);
        for (key, _) in self.applied.extract_if(.., |key, _| key.name == machine.name) {
            server.delete(&key);
        }
    }
}

/// The merge patch from one manifest to the next.
fn difference(old: &Value, new: &Value) -> Value {
    let (Value::Object(old), Value::Object(new)) = (old, new) else { return new.clone() };
    let dropped =
        old.keys().filter(|name| !new.contains_key(*name)).map(|name| (name, json!(null)));
    let changed =
        new.iter().map(|(name, it)| (name, difference(old.get(name).unwrap_or(&Value::Null), it)));
    dropped.chain(changed).collect()
}
