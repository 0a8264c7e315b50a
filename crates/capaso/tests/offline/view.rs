//! A fixture as the controller would see it, to reach what `render` leaves out: the Secrets.

use std::collections::BTreeMap;
use std::sync::Arc;

use capaso::offline::as_stored;
use capaso_plan::{
    Content, Key, Kind, Object, Observed, Plan, Problem, SecretData, Store, Term, View, keys,
};
use capaso_translate::{Settings, classic, machine_pools, self_managed};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::fixture::Fixture;

/// The data of Secrets, by their names.
pub type Secrets = BTreeMap<String, BTreeMap<String, String>>;

#[derive(Default)]
pub struct Memory {
    store: Store,
    secrets: BTreeMap<Key, Arc<SecretData>>,
}

/// Settings under which every field can take effect.
pub fn permissive() -> Settings {
    Settings {
        default_subscription: Some("default-sub".to_owned()),
        identity_secret_namespaces: vec!["*".to_owned()],
        entra_tokens: true,
        cloud_endpoints: true,
        ..Settings::default()
    }
}

impl Memory {
    pub fn of(fixture: &Fixture) -> Self {
        let mut memory = Self::default();
        for document in &fixture.documents {
            let mut object = as_stored(&document.object);
            link(&mut object, fixture);
            memory.put(&object);
        }
        memory
    }

    /// Stores an object, unless its metadata is such that no API server would.
    pub fn put(&mut self, manifest: &Value) {
        let Ok(object) = Object::from_manifest(manifest) else { return };
        if let Some(data) = manifest["stringData"].as_object() {
            let data = data.iter().filter_map(|(key, it)| Some((key.clone(), it.as_str()?.into())));
            self.secrets.insert((*object.key).clone(), Arc::new(data.collect()));
        }
        self.store.put(object);
    }

    pub fn objects(&self, kind: &Kind) -> Vec<Arc<Object>> {
        let mut objects: Vec<_> =
            self.store.iter().filter(|it| it.key.kind == *kind).cloned().collect();
        objects.sort_by_key(|object| object.key.clone());
        objects
    }

    /// The translation of every owner, control planes first.
    pub fn plans(&self, settings: &Settings) -> Vec<Result<Plan, Problem>> {
        let mut plans = Vec::new();
        for provider in classic(settings)
            .into_iter()
            .chain(self_managed(settings))
            .chain(machine_pools(settings))
        {
            for owner in self.objects(&provider.kind()) {
                let seen = Observed::new(&*provider, self, owner, Timestamp::UNIX_EPOCH);
                plans.push(provider.translate(&seen));
            }
        }
        plans
    }
}

/// Gives an object the owner and the label that Cluster API would.
fn link(object: &mut Value, fixture: &Fixture) {
    let is_meant =
        |it: &Value| it["kind"] == object["kind"] && it["name"] == object["metadata"]["name"];
    let owner = fixture.documents.iter().map(|it| &it.object).find(|owner| {
        let spec = &owner["spec"];
        let infrastructure = &spec["template"]["spec"]["infrastructureRef"];
        [&spec["controlPlaneRef"], &spec["infrastructureRef"], infrastructure]
            .into_iter()
            .any(is_meant)
    });
    let Some(owner) = owner else { return };
    let name = &owner["metadata"]["name"];
    let cluster = if owner["kind"] == "Cluster" { name } else { &owner["spec"]["clusterName"] };
    let reference = json!({"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name});
    let metadata = json!({"labels": {keys::CLUSTER_NAME: cluster}, "ownerReferences": [reference]});
    json_patch::merge(&mut object["metadata"], &metadata);
}

pub fn secrets_of(plan: &Plan) -> Secrets {
    let text = |(key, value): (&String, &Vec<u8>)| {
        (key.clone(), String::from_utf8(value.clone()).unwrap())
    };
    let secrets = plan.secrets.iter().filter_map(|secret| match &secret.content {
        Content::Data(data) => Some((secret.name.clone(), data.iter().map(text).collect())),
        Content::SshPublicKey(_) | Content::Password(_) => None,
    });
    secrets.collect()
}

impl View for Memory {
    fn get(&self, key: &Key) -> Option<Arc<Object>> {
        self.store.get(key).cloned()
    }

    fn find<'a>(
        &'a self,
        kinds: &'a [Kind],
        term: Term,
    ) -> Box<dyn Iterator<Item = Arc<Object>> + 'a> {
        Box::new(self.store.find(kinds, term).cloned())
    }

    fn serves(&self, _kind: &Kind, _version: &str) -> bool {
        true
    }

    fn secret(&self, key: &Key) -> Option<Arc<SecretData>> {
        self.secrets.get(key).cloned()
    }

    fn file(&self, path: &str) -> Result<Vec<u8>, String> {
        Ok(format!("the content of {path}").into())
    }
}
