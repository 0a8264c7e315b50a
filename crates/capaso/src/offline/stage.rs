//! A management cluster as it would stand once everything in the files had its objects.

use std::collections::{BTreeMap, HashSet};

use capaso_plan::{Key, Kind, Observed, Plan, Problem, Provider, View, keys};
use capaso_translate::kinds::{ASO_CONTROL_PLANE, AZURE_CLUSTER, CONTROL_PLANE};
use capaso_translate::{Settings, catalogue};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::files::{self, Files};
use super::link::{self, Link};
use super::remark::{Place, absent};
use super::replicas::{self, BOOTSTRAP_SECRET, Replicas};
use super::{Gates, Manifests, Report};
use crate::admission;
use crate::cluster_api;
use crate::management::installed::Configuration;

/// Each is compared with every object that has no owner.
const MAX_DANGLING: usize = 100;

pub(super) struct Owner {
    pub key: Key,
    pub place: Place,
    /// An index into the providers.
    provider: usize,
}

pub(super) struct Stage {
    providers: Vec<Box<dyn Provider>>,
    files: Files,
    /// By provider, since a provider comes after those whose objects it reads.
    owners: Vec<BTreeMap<Key, Owner>>,
    /// The Clusters that have a part which admission has refused.
    spoilt: HashSet<Key>,
    /// The first references that lead to nothing in the input.
    dangling: Vec<Link>,
}

impl Stage {
    pub fn set(manifests: &Manifests, gates: Gates, report: &mut Report) -> Self {
        let config_map = manifests.iter().find(|(key, _)| key.kind == Kind::CONFIG_MAP);
        let providers = gates.providers(&Settings {
            entra_tokens: false,
            catalogue: config_map
                .map(|(key, _)| catalogue::Source::in_namespace(&key.namespace))
                .unwrap_or_default(),
            ..Configuration::assumed().settings
        });
        let owners = providers.iter().map(|_| BTreeMap::new()).collect();
        let mut stage = Self {
            providers,
            files: Files::default(),
            owners,
            spoilt: HashSet::new(),
            dangling: Vec::new(),
        };
        let links = stage.store_all(manifests, gates, report);

        // An object's spec names others, so this round only gives each its name.
        let mut named = HashSet::new();
        stage.name_children(&mut named);
        for (key, packed) in manifests.iter().filter(|(key, _)| has_replicas(&key.kind)) {
            let object = packed.object();
            let cluster = link::cluster_of(&object).or(links.get(key).map(|link| &*link.cluster));
            let added = cluster
                .map(|it| stage.add_machines(manifests, key, &Replicas::new(&object, it), it));
            if let Some(Err(problem)) = added {
                report.stop(&packed.place, key, &problem);
            }
        }
        while stage.name_children(&mut named) {}
        let dangling = links.into_values().filter(|link| stage.files.get(&link.object).is_none());
        stage.dangling = dangling.take(MAX_DANGLING).collect();
        stage
    }

    pub fn owners(&self) -> impl Iterator<Item = &Owner> {
        let owners = self.owners.iter().flat_map(BTreeMap::values);
        owners.filter(|owner| self.cluster_of(owner).is_none_or(|it| !self.spoilt.contains(&it)))
    }

    pub fn translate(&self, owner: &Owner) -> Result<(Observed<'_>, Plan), Problem> {
        let provider = &*self.providers[owner.provider];
        let object = self.files.get(&owner.key).filter(|it| !it.meta.owner_references.is_empty());
        let object = object.ok_or_else(|| self.orphaned(&owner.key))?;
        let seen = Observed::new(provider, &self.files, object, Timestamp::UNIX_EPOCH);
        provider.translate(&seen).map(|plan| (seen, plan))
    }

    /// Whether it is a machine that joins AKS, and so is made from what only a running cluster tells.
    pub fn joins_aks(&self, owner: &Owner) -> bool {
        let control_plane = || {
            let spec: Value = self.files.get(&self.cluster_of(owner)?)?.spec().ok()?;
            link::referred(&spec["controlPlaneRef"], &owner.key.namespace)
        };
        owner.key.kind.name.starts_with("AzureMachine")
            && control_plane()
                .is_some_and(|it| [CONTROL_PLANE, ASO_CONTROL_PLANE].contains(&it.kind))
    }

    fn cluster_of(&self, owner: &Owner) -> Option<Key> {
        let object = self.files.get(&owner.key)?;
        Some(Kind::CLUSTER.key(&owner.key.namespace, object.meta.labels.get(keys::CLUSTER_NAME)?))
    }

    fn orphaned(&self, key: &Key) -> Problem {
        let mut message = "no Cluster, MachinePool or Machine refers to this object".to_owned();
        let is_near = |link: &&Link| {
            link.object.namespace == key.namespace
                && admission::nearest(&link.object.name, [&*key.name]).is_some()
                && admission::nearest(&link.object.kind.name, [&*key.kind.name]).is_some()
        };
        if let Some(Link { owner, object: Key { kind, name, .. }, .. }) =
            self.dangling.iter().find(is_near)
        {
            message += &format!("; did {owner} mean it by {} {name} of {}?", kind.name, kind.group);
        }
        Problem::missing("WaitingForOwner", message)
    }

    fn store_all(
        &mut self,
        manifests: &Manifests,
        gates: Gates,
        report: &mut Report,
    ) -> BTreeMap<Key, Link> {
        let owning = [Kind::CLUSTER, Kind::MACHINE_POOL, Kind::MACHINE];
        let links = owning
            .iter()
            .flat_map(|kind| manifests.of_kind(kind))
            .flat_map(|(_, it)| link::links(&it.object()));
        let links: BTreeMap<Key, Link> = links.map(|link| (link.object.clone(), link)).collect();
        // A pool's machines follow from the pool.
        for (key, packed) in
            manifests.iter().filter(|(key, _)| key.kind.name != "AzureMachinePoolMachine")
        {
            let link = links.get(key);
            let mut object = link::as_stored(&packed.object());
            if packed.is_refused {
                let cluster = link.map(|link| &*link.cluster).or(link::cluster_of(&object));
                self.spoilt.extend(cluster.map(|name| Kind::CLUSTER.key(&key.namespace, name)));
                continue;
            }
            link.inspect(|link| link.apply(&mut object));
            if let Some(secret) = as_new(key, &mut object) {
                drop(self.files.put(&secret));
            }
            if let Err(error) = self.store(object, &packed.place) {
                report.say(true, &packed.place, key, &format!("metadata: {error}"));
            }
            if let Some(gate) = gates.closed_for(&key.kind.name) {
                report.say(true, &packed.place, key, &format!("needs the feature gate {gate}"));
            }
        }
        links
    }

    fn store(&mut self, mut object: Value, place: &Place) -> Result<(), serde_json::Error> {
        let key = link::key(&object);
        // A template has a provider for its status, and stands for no resource.
        let provider = self.providers.iter().position(|it| it.kind() == key.kind);
        let provider = provider.filter(|_| !key.kind.name.ends_with("Template"));
        if let Some(finalizer) = provider.and_then(|index| self.providers[index].finalizer()) {
            link::set(&mut object, &["metadata", "finalizers"], json!([finalizer]));
        }
        // Whoever manages it, it would come up.
        if key.kind == AZURE_CLUSTER {
            object["status"] = json!({"ready": true, "initialization": {"provisioned": true}});
        }
        self.files.put(&object)?;
        let concerns = |index: &usize| {
            self.files.get(&key).is_some_and(|it| self.providers[*index].concerns(&it))
        };
        if let Some(provider) = provider.filter(concerns) {
            self.owners[provider]
                .insert(key.clone(), Owner { key, place: place.clone(), provider });
        }
        Ok(())
    }

    /// Stores what the owners make that have not had their turn, and tells whether there were any.
    fn name_children(&mut self, named: &mut HashSet<Key>) -> bool {
        let new =
            self.owners.iter().flat_map(BTreeMap::values).filter(|it| named.insert(it.key.clone()));
        let new: Vec<_> = new.map(|owner| (owner.provider, owner.key.clone())).collect();
        for (provider, key) in &new {
            let owner = &self.owners[*provider][key];
            let Ok((seen, plan)) = self.translate(owner) else { continue };
            let (made, place) = (files::made_by(&seen, &plan), owner.place.of_clone());
            // Its machines read its failure domains there.
            if key.kind == AZURE_CLUSTER {
                self.files.set_status(key, &plan.status);
            }
            made.iter().for_each(|object| drop(self.files.put(object)));
            plan.objects.into_iter().for_each(|object| drop(self.store(object, &place)));
        }
        !new.is_empty()
    }

    /// Adds `<group>-0`, `<group>-1` and so on, unless the input has Machines of the group.
    fn add_machines(
        &mut self,
        manifests: &Manifests,
        key: &Key,
        replicas: &Replicas,
        cluster: &str,
    ) -> Result<(), Problem> {
        let cluster = Kind::CLUSTER.key(&key.namespace, cluster);
        let ours = |(_, template): &(_, Key)| {
            *template.kind.group == *capaso_api::GROUP
                && template.kind.name == "AzureMachineTemplate"
        };
        let Some((field, template)) = replicas.template().filter(ours) else { return Ok(()) };
        if manifests.member(&Kind::MACHINE, &cluster, &key.name).is_some() {
            return Ok(());
        }
        let count = replicas.count()?;
        let packed = manifests.packed(&template).ok_or_else(|| absent(field, &template))?;
        let (template, place) = (packed.object(), packed.place.of_clone());
        let zones = self.control_plane_zones(&cluster).unwrap_or_default();
        let mut zones = zones.iter().cycle();
        for index in 0..count {
            let objects = replicas.machine(
                &template,
                &format!("{}-{index}", key.name),
                zones.next().map(|it| &**it),
            );
            for object in objects {
                self.store(object, &place).map_err(|error| Problem::invalid("metadata", error))?;
            }
        }
        Ok(())
    }

    fn control_plane_zones(&self, cluster: &Key) -> Option<Vec<String>> {
        let spec: Value = self.files.get(cluster)?.spec().ok()?;
        let status: Value = self
            .files
            .get(&link::referred(&spec["infrastructureRef"], &cluster.namespace)?)?
            .status();
        let domains =
            status["failureDomains"].as_array()?.iter().filter(|it| it["controlPlane"] == true);
        Some(domains.filter_map(|it| Some(it["name"].as_str()?.to_owned())).collect())
    }
}

fn has_replicas(kind: &Kind) -> bool {
    *kind == cluster_api::MACHINE_DEPLOYMENT || kind.group == cluster_api::CONTROL_PLANES
}

/// Takes from an object what tells of a running VM, and gives it Cluster API's defaults and the
/// placeholder for bootstrap data. Returns the Secret for that.
fn as_new(key: &Key, object: &mut Value) -> Option<Value> {
    if let Some(cluster) = link::cluster_of(object).map(Value::from) {
        link::label(object, keys::CLUSTER_NAME, &cluster);
    }
    let machine: &[&str] = match &*key.kind.name {
        "Machine" => &["spec", "bootstrap"],
        "MachinePool" => {
            if object["spec"]["replicas"].is_null() {
                let replicas = replicas::default_count(&object["metadata"]);
                link::set(object, &["spec", "replicas"], replicas.into());
            }
            &["spec", "template", "spec", "bootstrap"]
        }
        "AzureMachine" | "AzureMachinePool" => {
            object["spec"].as_object_mut()?.retain(|field, _| !field.starts_with("providerID"));
            return None;
        }
        _ => return None,
    };
    link::set(object, machine, json!({"dataSecretName": BOOTSTRAP_SECRET}));
    Some(replicas::bootstrap_secret(&key.namespace))
}
