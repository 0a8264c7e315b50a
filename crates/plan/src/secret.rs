//! The Secrets that an owner keeps in its namespace.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::edit::Edit;
use crate::{Action, Observed, SecretData, Write, keys};

pub struct Secret {
    pub name: String,
    /// Used at creation only, since a Secret's type cannot change.
    pub r#type: &'static str,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    pub content: Content,
}

pub enum Content {
    Data(SecretData),
    /// An SSH public key under this key, generated once. Its private half is discarded.
    SshPublicKey(&'static str),
    /// A password under this key, generated once.
    Password(&'static str),
}

impl Secret {
    pub fn new(name: String, r#type: &'static str, content: Content) -> Self {
        Self { name, r#type, labels: BTreeMap::new(), annotations: BTreeMap::new(), content }
    }

    /// The write that makes it so. A Secret that the owner does not control is the user's, and is
    /// left alone. A new one is born with `finalizer`.
    pub(crate) fn write(&self, seen: &Observed, finalizer: Option<&str>) -> Option<Write> {
        let key = seen.secret_key(&self.name);
        let Some(live) = seen.view.get(&key) else {
            return Some(Write { key, action: self.create(seen, finalizer) });
        };
        if live.is_unlinked_from(&seen.owner.key)
            && !live.meta.deleting
            && !seen.owner.meta.deleting
        {
            let reference = &seen.metadata_for(&self.name)["ownerReferences"][0];
            return Some(Edit::of(&live).finish_with_owner("v1", None, reference));
        }
        if !live.is_controlled_by(&seen.owner.key) {
            return None;
        }
        let mut edit = Edit::of(&live);
        edit.label(keys::CLUSTER_NAME, Some(seen.cluster_name()));
        self.labels.iter().for_each(|(key, value)| edit.label(key, Some(value)));
        self.annotations.iter().for_each(|(key, value)| edit.annotate(key, Some(value)));
        if let Content::Data(wanted) = &self.content {
            let stored = seen.view.secret(&key).unwrap_or_default();
            for key in stored.keys().chain(wanted.keys()) {
                if stored.get(key) != wanted.get(key) {
                    edit.data(key, wanted.get(key).map(|value| BASE64_STANDARD.encode(value)));
                }
            }
        }
        edit.finish()
    }

    fn create(&self, seen: &Observed, finalizer: Option<&str>) -> Action {
        let mut metadata = seen.metadata_for(&self.name);
        for (field, pairs) in [("labels", &self.labels), ("annotations", &self.annotations)] {
            pairs.iter().for_each(|(key, value)| metadata[field][key] = json!(value));
        }
        if let Some(finalizer) = finalizer {
            metadata["finalizers"] = json!([finalizer]);
        }
        let mut secret = json!({"apiVersion": "v1", "kind": "Secret", "type": self.r#type, "metadata": metadata});
        match &self.content {
            Content::SshPublicKey(key) => Action::CreateSshKey { secret, key },
            Content::Password(key) => Action::CreatePassword { secret, key },
            Content::Data(data) => {
                for (key, value) in data {
                    secret["data"][key] = BASE64_STANDARD.encode(value).into();
                }
                Action::Create(secret)
            }
        }
    }
}
