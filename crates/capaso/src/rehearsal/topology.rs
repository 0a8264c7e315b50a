//! The topology controller's part: a Cluster's objects follow its ClusterClass.

use capaso_plan::{Key, Kind, View};
use serde_json::{Value, json};

use super::{Rehearsal, apply, cluster_api};
use crate::cluster_api::TOPOLOGY_OWNED;
use crate::input::Document;
use crate::management::Snapshot;
use crate::manifest::{is_deleting, key_of, text};
use crate::offline::{Manifests, topology};

impl Rehearsal {
    /// Expands each topology whose Cluster, class or templates were applied.
    pub(super) fn expand_topologies(&mut self) {
        let objects = self.after().clone();
        let has_topology = |it: &Value| {
            it["spec"]["topology"].is_object() && !is_deleting(it) && it["spec"]["paused"] != true
        };
        let clusters = objects.of_kind(&Kind::CLUSTER).filter(|(key, cluster)| {
            has_topology(cluster)
                && sources(&objects, cluster).iter().chain([*key]).any(|it| self.given.contains(it))
        });
        let clusters: Vec<_> = clusters.collect();
        let documents = objects.iter().filter(|(key, _)| {
            !clusters.is_empty() && key.kind.group.ends_with("cluster.x-k8s.io")
        });
        let manifests: Manifests = documents
            .map(|(key, it)| Document::new(key.to_string(), 1, Value::clone(it)))
            .collect();
        for (key, cluster) in clusters {
            self.clusters.insert(key.clone());
            match topology::expand(&manifests, cluster) {
                Ok(generated) => self.follow(key, generated),
                Err(problems) => {
                    self.obstacles.extend(problems.into_iter().map(|it| (key.clone(), it.message)))
                }
            }
        }
    }

    fn follow(&mut self, cluster: &Key, mut generated: Vec<Value>) {
        self.rotate_templates(&mut generated);
        let keys: Vec<Key> = generated.iter().map(key_of).collect();
        for (key, mut object) in keys.iter().zip(generated) {
            if key.kind.group == capaso_api::GROUP {
                let refusals = self.apply(&object).err().unwrap_or_default();
                self.obstacles.extend(refusals.into_iter().map(|why| {
                    (cluster.clone(), format!("its {} {}: {why}", key.kind.name, key.name))
                }));
            } else if self.after().stored(key).is_some() {
                // Of Cluster API's own objects, only the part that bears on Azure is generated.
                self.server.merge(key, &json!({"spec": object["spec"]}));
            } else {
                if key.kind == Kind::MACHINE_POOL {
                    json_patch::merge(
                        &mut object,
                        &json!({"spec": {"template": {"spec": {"bootstrap": {"configRef": {"name": key.name}}}}}}),
                    );
                }
                self.server.create(object);
            }
        }
        let is_dropped = |(key, object): &(&Key, &std::sync::Arc<Value>)| {
            ["MachinePool", "MachineDeployment"].contains(&&*key.kind.name)
                && !object["metadata"]["labels"][TOPOLOGY_OWNED].is_null()
                && !keys.contains(key)
        };
        let dropped: Vec<Key> =
            self.after().members(cluster).filter(is_dropped).map(|(key, _)| key.clone()).collect();
        dropped.iter().for_each(|key| cluster_api::delete(&mut self.server, key));
    }

    /// A machine template is never changed. A copy under a new name takes its place.
    fn rotate_templates(&self, generated: &mut [Value]) {
        let differs = |new: &&Value| {
            let live = self
                .after()
                .stored(&key_of(new))
                .filter(|_| text(&new["kind"]).ends_with("MachineTemplate"));
            live.is_some_and(|live| {
                crate::admission::with_defaults(&apply::merge(Some(live), new))["spec"]
                    != live["spec"]
            })
        };
        for old in generated.iter().filter(differs).map(key_of).collect::<Vec<_>>() {
            let name = json!(format!("{}-next", old.name));
            for object in generated.iter_mut() {
                if key_of(object) == old {
                    object["metadata"]["name"] = name.clone();
                }
                for holder in ["template", "machineTemplate"] {
                    let reference =
                        object.pointer_mut(&format!("/spec/{holder}/spec/infrastructureRef"));
                    if let Some(reference) = reference
                        .filter(|it| it["kind"] == *old.kind.name && it["name"] == *old.name)
                    {
                        reference["name"] = name.clone();
                    }
                }
            }
        }
    }
}

/// A Cluster's class and that class's templates. Looking them up has them fetched.
fn sources(objects: &Snapshot, cluster: &Value) -> Vec<Key> {
    let class = topology::class_key(cluster);
    let mut keys = Vec::new();
    let mut pending: Vec<&Value> = objects
        .get(&class)
        .and_then(|_| objects.stored(&class))
        .map(|it| &it["spec"])
        .into_iter()
        .collect();
    while let Some(value) = pending.pop() {
        match value {
            Value::Object(_)
                if text(&value["kind"]).ends_with("Template") && value["name"].is_string() =>
            {
                keys.push(
                    Kind::parse(text(&value["apiVersion"]), text(&value["kind"]))
                        .key(&class.namespace, text(&value["name"])),
                );
            }
            Value::Object(fields) => pending.extend(fields.values()),
            Value::Array(items) => pending.extend(items),
            _ => {}
        }
    }
    keys.iter().for_each(|key| drop(objects.get(key)));
    keys.push(class);
    keys
}
