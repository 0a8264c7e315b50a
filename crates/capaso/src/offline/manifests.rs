//! The objects of some files that translations read, packed as text.

use std::collections::{BTreeMap, HashMap};

use capaso_plan::{Key, Kind, keys};
use capaso_translate::catalogue;
use serde_json::Value;

use super::link;
use super::remark::Place;
use crate::cluster_api;
use crate::input::Document;

/// Of two objects with the same key the later counts, as with `kubectl apply`.
#[derive(Default)]
pub struct Manifests {
    objects: BTreeMap<Key, Packed>,
    /// The last namespace in which each kind and name was met. The key's own is empty.
    namespaces: HashMap<Key, Box<str>>,
    /// Names, by the cluster and by the name that a label gives an object within it.
    members: HashMap<(Key, String), Box<str>>,
}

pub(super) struct Packed {
    pub place: Place,
    /// Admission has refused it, so a translation would only say the same again.
    pub is_refused: bool,
    json: Box<str>,
}

impl Packed {
    pub fn object(&self) -> Value {
        serde_json::from_str(&self.json).unwrap_or_default()
    }
}

impl Manifests {
    pub fn add(&mut self, document: Document, is_refused: bool) {
        let (key, place) = (link::key(&document.object), Place::of(&document));
        let is_read = key.kind.group.ends_with("cluster.x-k8s.io")
            || [Kind::SECRET, Kind::NAMESPACE].contains(&key.kind)
            || (key.kind == Kind::CONFIG_MAP && *key.name == *catalogue::CONFIG_MAP);
        if !is_read {
            return;
        }
        let mut object = document.object;
        object
            .get_mut("metadata")
            .and_then(Value::as_object_mut)
            .map(|it| it.remove("managedFields"));
        let labels = &object["metadata"]["labels"];
        let cluster =
            labels[keys::CLUSTER_NAME].as_str().or(object["spec"]["clusterName"].as_str());
        let member =
            cluster_api::member_labels(&key.kind).iter().find_map(|it| labels[it].as_str());
        if let Some((cluster, member)) = cluster.zip(member) {
            let within = key.kind.key(&key.namespace, cluster);
            self.members.insert((within, member.to_owned()), key.name.clone());
        }
        self.namespaces.insert(key.kind.key("", &key.name), key.namespace.clone());
        self.objects.insert(key, Packed { place, is_refused, json: object.to_string().into() });
    }

    pub fn get(&self, key: &Key) -> Option<Value> {
        self.packed(key).map(Packed::object)
    }

    /// The object of a kind and name in any namespace.
    pub fn named(&self, kind: &Kind, name: &str) -> Option<Value> {
        self.get(&kind.key(self.namespaces.get(&kind.key("", name))?, name))
    }

    pub(super) fn packed(&self, key: &Key) -> Option<&Packed> {
        self.objects.get(key).filter(|packed| !packed.is_refused)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&Key, &Packed)> {
        self.objects.iter()
    }

    pub(super) fn of_kind<'a>(
        &'a self,
        kind: &'a Kind,
    ) -> impl Iterator<Item = (&'a Key, &'a Packed)> {
        self.objects.range(kind.key("", "")..).take_while(move |(key, _)| key.kind == *kind)
    }

    /// The pool or deployment that a topology's name stands for, or a Machine of such a group.
    pub(super) fn member(&self, kind: &Kind, cluster: &Key, name: &str) -> Option<Value> {
        let within = kind.key(&cluster.namespace, &cluster.name);
        self.get(&kind.key(&cluster.namespace, self.members.get(&(within, name.to_owned()))?))
    }
}

impl FromIterator<Document> for Manifests {
    fn from_iter<I: IntoIterator<Item = Document>>(documents: I) -> Self {
        let mut manifests = Self::default();
        documents.into_iter().for_each(|document| manifests.add(document, false));
        manifests
    }
}
