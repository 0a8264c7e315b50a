//! Converting manifests, by rehearsing them on an empty subscription.

use std::collections::BTreeMap;

use capaso_aso::kind::RESOURCE_GROUP;
use capaso_aso::{Policy, annotation};
use capaso_plan::{Key, Kind};
use capaso_translate::kinds;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{credentials, for_git, of_kind, pairs, repoint, successor};
use crate::input::Document;
use crate::management::Snapshot;
use crate::management::installed::{Configuration, NO_SUBSCRIPTION};
use crate::manifest::{condition, key_of, text};
use crate::native;
use crate::offline::{self, Remark};
use crate::rehearsal::{Rehearsal, UNKNOWN};

/// What was in Azure before the cluster, which files cannot show.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Brought {
    /// The resource groups.
    Group,
    Vnet,
    Subnet,
}

#[derive(Default)]
pub struct Conversion {
    pub manifests: Vec<Value>,
    pub warnings: Vec<String>,
    pub errors: Vec<String>,
}

/// The documents in their order, each classic object replaced by its successor.
pub fn convert(documents: &[Document], namespace: &str, brought: &[Brought]) -> Conversion {
    let mut conversion = Conversion::default();
    let mut rehearsal =
        Rehearsal::new(&Snapshot::default(), &Configuration::assumed(), Timestamp::UNIX_EPOCH);
    let mut keys = Vec::new();
    for document in documents {
        let mut object = document.object.clone();
        offline::place(&mut object, namespace);
        let mut object = offline::as_stored(&object);
        keys.push(key_of(&object));
        // What it would have once it is resumed.
        let resumed = json!({"spec": {"paused": null}, "metadata": {"annotations": {capaso_plan::keys::PAUSED: null}}});
        if object["spec"].is_object() {
            json_patch::merge(&mut object, &resumed);
        }
        let findings = rehearsal.apply(&object).err().into_iter().flatten();
        conversion.errors.extend(findings.map(|why| Remark::error(document, why).text));
    }
    if !conversion.errors.is_empty() {
        return conversion;
    }
    rehearsal.run();
    conversion.errors.extend(rehearsal.obstacles.iter().map(|(key, why)| format!("{key}: {why}")));

    let after = rehearsal.after();
    let mut replacements = BTreeMap::new();
    for (cluster, _) in after.of_kind(&Kind::CLUSTER) {
        conversion.cluster(after, cluster, &keys, brought, &mut replacements);
    }
    if replacements.is_empty() && conversion.errors.is_empty() {
        let why = "the input has no Cluster with an AzureManagedControlPlane; give them together";
        conversion.errors.push(why.to_owned());
    }
    let clusters = after.of_kind(&Kind::CLUSTER).flat_map(|(cluster, _)| pairs(after, cluster));
    let converted = clusters.filter(|pair| replacements.contains_key(&pair.classic));
    let converted: Vec<Key> = converted.map(|pair| pair.referrer).collect();
    for (document, key) in documents.iter().zip(&keys) {
        let Some(mut objects) = replacements.remove(key) else {
            let mut object = document.object.clone();
            if converted.contains(key) {
                repoint(&mut object);
            }
            conversion.manifests.push(object);
            continue;
        };
        if document.object["metadata"]["namespace"].is_null() {
            let nowhere = json!({"metadata": {"namespace": null}});
            objects.iter_mut().for_each(|object| json_patch::merge(object, &nowhere));
        }
        conversion.manifests.extend(objects);
    }
    conversion
}

impl Conversion {
    /// Adds what takes the place of each of a classic cluster's documents.
    fn cluster(
        &mut self,
        after: &Snapshot,
        cluster: &Key,
        given: &[Key],
        brought: &[Brought],
        replacements: &mut BTreeMap<Key, Vec<Value>>,
    ) {
        let pairs = pairs(after, cluster);
        let is_classic = |it: &&super::Pair| after.stored(&it.classic).is_some();
        let Some(control_plane) = of_kind(&pairs, &kinds::CONTROL_PLANE).filter(is_classic) else {
            return;
        };
        let has_class = !given.contains(&control_plane.classic);
        let mut of_class: Vec<Value> =
            after.stored(cluster).map(|it| for_git(it)).into_iter().collect();
        for pair in &pairs {
            let Some(mut object) = successor(after, cluster, &pairs, pair) else {
                self.errors.push(format!("{} is not in the input; add it", pair.classic));
                continue;
            };
            let ready = after.stored(&pair.classic).map(|it| condition(it, "Ready"));
            if let Some(ready) = ready.filter(|it| it["status"] != "True") {
                self.errors.push(format!("{}: {}", pair.classic, text(&ready["message"])));
            }
            self.review(&mut object, brought);
            let mut objects = vec![object];
            if pair.classic == control_plane.classic {
                objects.extend(
                    credentials(after, cluster)
                        .iter()
                        .filter_map(|it| self.credential(after, it, given)),
                );
            }
            match after.stored(&pair.referrer).filter(|_| has_class) {
                Some(referrer) if pair.referrer != *cluster => {
                    let mut machine_pool = for_git(referrer);
                    machine_pool["spec"]["template"]["spec"]["bootstrap"] =
                        json!({"dataSecretName": ""});
                    of_class.extend(objects.into_iter().chain([machine_pool]));
                }
                Some(_) => of_class.extend(objects),
                None => drop(replacements.insert(pair.classic.clone(), objects)),
            }
        }
        if has_class {
            self.warnings.push(format!(
                "{cluster} is written out without its ClusterClass, and with xxxxx for the random part of names; this makes a new cluster"
            ));
            replacements.insert(cluster.clone(), of_class);
        }
    }

    /// Marks what was brought, and takes out what only a controller could have filled in.
    fn review(&mut self, owner: &mut Value, brought: &[Brought]) {
        let key = key_of(owner);
        if owner.to_string().contains(NO_SUBSCRIPTION) {
            let remedy = "set spec.subscriptionID, or the variable AZURE_SUBSCRIPTION_ID";
            self.errors.push(format!("{key}: the subscription is not known; {remedy}"));
        }
        let mut ours = Vec::new();
        for resource in owner["spec"]["resources"].as_array_mut().into_iter().flatten() {
            if resource["spec"]["linuxProfile"].to_string().contains(UNKNOWN) {
                json_patch::merge(&mut resource["spec"], &json!({"linuxProfile": null}));
                self.warnings.push(format!("{key} has no SSH key, since only the classic API generates one; a cluster that exists keeps its own"));
            }
            let sort = match text(&resource["kind"]) {
                kind if kind == RESOURCE_GROUP.name => Brought::Group,
                "VirtualNetwork" => Brought::Vnet,
                "VirtualNetworksSubnet" => Brought::Subnet,
                _ => continue,
            };
            if brought.contains(&sort) {
                resource["metadata"]["annotations"][annotation::POLICY] =
                    Policy::Skip.as_str().into();
            } else {
                ours.push(format!(
                    "{} {}",
                    text(&resource["kind"]),
                    text(&resource["metadata"]["name"])
                ));
            }
        }
        if !ours.is_empty() {
            self.warnings.push(format!(
                "{key} will write and delete {}, whoever made them; name what you brought with --brought",
                ours.join(", ")
            ));
        }
    }

    fn credential(&mut self, after: &Snapshot, key: &Key, given: &[Key]) -> Option<Value> {
        let secret = after.stored(key).filter(|_| !given.contains(key))?;
        let public = native::public_credential(key, &secret["data"]);
        if public.is_none() {
            let names = secret["data"].as_object().into_iter().flat_map(|it| it.keys());
            self.warnings.push(format!(
                "the ASO-native API takes no identity; create {key} with the keys {}",
                names.cloned().collect::<Vec<_>>().join(", ")
            ));
        }
        public
    }
}
