//! A view of the world that holds only some manifests.

use std::collections::HashMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_plan::{
    Body, Content, Key, Kind, Object, Observed, Plan, SecretData, Store, Term, View, keys, manifest,
};
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

const PLACEHOLDER: &str = "<generated at creation>";

#[derive(Default)]
pub(super) struct Files {
    store: Store,
    secrets: HashMap<Key, Arc<SecretData>>,
}

impl Files {
    pub fn put(&mut self, manifest: &Value) -> Result<(), serde_json::Error> {
        let object = Object::from_manifest(manifest)?;
        if object.key.kind == Kind::SECRET {
            let pairs = |field: &str| {
                let pairs = manifest[field].as_object().into_iter().flatten();
                pairs.filter_map(|(key, value)| Some((key.clone(), value.as_str()?)))
            };
            let encoded =
                pairs("data").filter_map(|(key, it)| Some((key, BASE64_STANDARD.decode(it).ok()?)));
            let plain = pairs("stringData").map(|(key, text)| (key, text.into()));
            self.secrets.insert((*object.key).clone(), Arc::new(encoded.chain(plain).collect()));
        }
        self.store.put(object);
        Ok(())
    }

    pub fn set_status(&mut self, key: &Key, status: &Value) {
        let Some(object) = self.store.get(key) else { return };
        let (spec, status) = (object.spec().ok(), to_raw_value(status).ok());
        let body = Body { metadata: object.meta.clone(), spec, status, data: None };
        self.store.put(Object::new(&key.kind, body));
    }
}

/// What following a plan would add, as far as other translations read it.
pub(super) fn made_by(seen: &Observed, plan: &Plan) -> Vec<Value> {
    let mut made: Vec<Value> = Vec::new();
    for entry in plan.entries.iter().filter(|it| seen.object_for(it).is_none()) {
        let taken = |name: &str| {
            seen.get(&entry.kind, name).is_some()
                || made
                    .iter()
                    .any(|it| it["kind"] == *entry.kind.name && it["metadata"]["name"] == name)
        };
        let mut object = manifest(seen, entry, &taken);
        if !entry.declared {
            object["metadata"]["annotations"][keys::ARM_ID] = entry.id.as_str().into();
        }
        made.push(object);
    }
    for secret in plan.secrets.iter().filter(|it| seen.get(&Kind::SECRET, &it.name).is_none()) {
        if let Content::SshPublicKey(key) | Content::Password(key) = secret.content {
            made.push(json!({
                "apiVersion": "v1",
                "kind": "Secret",
                "metadata": {"namespace": seen.namespace(), "name": secret.name},
                "stringData": {key: PLACEHOLDER},
            }));
        }
    }
    made
}

impl View for Files {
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
}
