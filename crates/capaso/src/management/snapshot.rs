//! Some of a management cluster's objects, in memory.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_plan::{
    Key, Kind, Node, Nodes, Object, SecretData, Store, Term, Token, TokenRequest, View, keys,
};
use serde_json::Value;

use super::Served;
use crate::kubernetes::CRD;
use crate::manifest::{cluster_of, items, key_of, text, version_of};
use crate::rehearsal::UNKNOWN;

/// Something that was looked up, and that a [`Reader`](super::Reader) may not have fetched yet.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Want {
    Kind(Kind),
    Object(Key),
    /// A Secret with its data, or an ASO object at a version that is not the stored one.
    Whole(Key, String),
}

/// A copy is cheap, since the objects are shared. So is the record of lookups.
#[derive(Clone, Default)]
pub struct Snapshot {
    /// `None` serves every kind, as an offline snapshot does.
    pub served: Option<Rc<Served>>,
    /// The kinds that the user may not read.
    pub forbidden: BTreeSet<Kind>,
    manifests: BTreeMap<Key, Arc<Value>>,
    as_written: BTreeMap<Key, Arc<Value>>,
    by_cluster: BTreeMap<Key, BTreeSet<Key>>,
    store: Store,
    wants: Rc<RefCell<BTreeSet<Want>>>,
}

impl Snapshot {
    /// Stores an object. Only one that no API server would store is an error.
    pub fn put(&mut self, manifest: Value) -> Result<(), serde_json::Error> {
        let object = Object::from_manifest(&manifest)?;
        let has_same_spec =
            self.stored(&object.key).is_some_and(|old| old["spec"] == manifest["spec"]);
        let as_written = self.as_written.remove_entry(&object.key).filter(|_| has_same_spec);
        self.unlist(&object.key);
        self.as_written.extend(as_written);
        if let Some(cluster) = cluster_of(&manifest) {
            self.by_cluster.entry(cluster).or_default().insert((*object.key).clone());
        }
        self.manifests.insert((*object.key).clone(), Arc::new(manifest));
        self.store.put(object);
        Ok(())
    }

    pub(super) fn put_as_written(&mut self, manifest: Value) {
        self.as_written.insert(key_of(&manifest), Arc::new(manifest));
    }

    pub fn remove(&mut self, key: &Key) {
        self.unlist(key);
        self.store.remove(key);
    }

    fn unlist(&mut self, key: &Key) {
        self.as_written.remove(key);
        let cluster = self.manifests.remove(key).and_then(|old| cluster_of(&old));
        if let Some(members) = cluster.and_then(|it| self.by_cluster.get_mut(&it)) {
            members.remove(key);
        }
    }

    /// A Cluster, and the objects that name it or carry its label.
    pub fn members<'a>(
        &'a self,
        cluster: &Key,
    ) -> impl Iterator<Item = (&'a Key, &'a Arc<Value>)> + use<'a> {
        let members = self.by_cluster.get(cluster).into_iter().flatten();
        members.filter_map(|key| self.manifests.get_key_value(key))
    }

    /// An object's manifest. Unlike a [`View`]'s lookups, this asks for nothing to be fetched.
    pub fn stored(&self, key: &Key) -> Option<&Arc<Value>> {
        self.manifests.get(key)
    }

    /// Every object, in the order of the keys.
    pub fn iter(&self) -> impl Iterator<Item = (&Key, &Arc<Value>)> {
        self.manifests.iter()
    }

    /// The kinds that there are objects of.
    pub fn kinds(&self) -> impl Iterator<Item = &Kind> {
        let after = |kind: &Kind| self.manifests.range(kind.key("\u{10ffff}", "")..).next();
        std::iter::successors(self.iter().next(), move |(key, _)| after(&key.kind))
            .map(|(key, _)| &key.kind)
    }

    pub fn of_kind<'a>(
        &'a self,
        kind: &Kind,
    ) -> impl Iterator<Item = (&'a Key, &'a Arc<Value>)> + use<'a> {
        let kind = kind.clone();
        self.manifests.range(kind.key("", "")..).take_while(move |(key, _)| key.kind == kind)
    }

    /// An ASO object's spec as its writer sent it, without what ASO adds for storing it.
    pub fn written_spec(&self, key: &Key) -> Value {
        let Some(stored) = self.stored(key) else { return Value::Null };
        let written =
            stored["spec"]["originalVersion"].as_str().and_then(|it| self.manifest(key, it));
        plain_spec(written.as_ref().unwrap_or(stored))
    }

    /// As [`Snapshot::written_spec`], without the cost of a request.
    pub fn stored_spec(&self, key: &Key) -> Value {
        self.stored(key).map(|it| plain_spec(it)).unwrap_or_default()
    }

    /// Runs `reads`, and tells what it looked up.
    pub fn lookups_of(&self, reads: impl FnOnce()) -> BTreeSet<Want> {
        let earlier = self.wants.take();
        reads();
        let own = self.wants.replace(earlier);
        self.wants.borrow_mut().extend(own.iter().cloned());
        own
    }

    pub(super) fn take_wants(&self) -> BTreeSet<Want> {
        self.wants.take()
    }

    fn want(&self, want: Want) {
        self.wants.borrow_mut().insert(want);
    }
}

impl View for Snapshot {
    fn get(&self, key: &Key) -> Option<Arc<Object>> {
        self.want(Want::Object(key.clone()));
        self.store.get(key).cloned()
    }

    fn find<'a>(
        &'a self,
        kinds: &'a [Kind],
        term: Term,
    ) -> Box<dyn Iterator<Item = Arc<Object>> + 'a> {
        kinds.iter().for_each(|kind| self.want(Want::Kind(kind.clone())));
        Box::new(self.store.find(kinds, term).cloned())
    }

    fn serves(&self, kind: &Kind, version: &str) -> bool {
        self.served.as_ref().is_none_or(|served| served.has(kind, version))
    }

    fn unlabelled_crd(&self, kind: &Kind) -> Option<String> {
        let name = self.served.as_ref()?.crd_name(kind)?;
        self.want(Want::Kind(CRD));
        let labels = &self.stored(&CRD.key("", &name))?["metadata"]["labels"];
        labels[keys::LISTED].is_null().then_some(name)
    }

    fn secret(&self, key: &Key) -> Option<Arc<SecretData>> {
        self.get(key)?;
        let data = self.stored(key)?["data"].as_object();
        if data.is_none() {
            self.want(Want::Whole(key.clone(), "v1".to_owned()));
        }
        let decode = |(name, value): (&String, &Value)| {
            Some((name.clone(), BASE64_STANDARD.decode(text(value)).ok()?))
        };
        Some(Arc::new(data.into_iter().flatten().filter_map(decode).collect()))
    }

    /// No workload cluster is asked. Each machine that an object names is taken to have its Node.
    fn nodes(&self, kubeconfig: &Key, _pool_label: &'static str) -> Nodes {
        let cluster = Kind::CLUSTER
            .key(&kubeconfig.namespace, kubeconfig.name.trim_end_matches("-kubeconfig"));
        let ours = self.members(&cluster).filter(|(key, _)| key.kind.group == capaso_api::GROUP);
        let ids = ours.flat_map(|(_, it)| {
            items(&it["spec"]["providerIDList"]).iter().chain([&it["spec"]["providerID"]])
        });
        let node =
            |id: &str| (id.into(), Node { provider_id: id.into(), ready: true, ..Node::default() });
        Nodes::Synced(Arc::new(ids.filter_map(Value::as_str).map(node).collect()))
    }

    fn manifest(&self, key: &Key, version: &str) -> Option<Arc<Value>> {
        let stored = self.stored(key)?;
        let is_it = |manifest: &&Arc<Value>| version_of(manifest) == version;
        let found = [stored].into_iter().chain(self.as_written.get(key)).find(is_it);
        if found.is_none() {
            self.want(Want::Whole(key.clone(), version.to_owned()));
        }
        found.cloned()
    }

    /// The file is in the controller's pod.
    fn file(&self, _path: &str) -> Result<Vec<u8>, String> {
        Ok(UNKNOWN.into())
    }

    fn token(&self, _request: TokenRequest) -> Result<Token, String> {
        Ok(Token { value: UNKNOWN.to_owned(), expires: jiff::Timestamp::MAX })
    }
}

fn plain_spec(object: &Value) -> Value {
    let mut spec = object["spec"].clone();
    json_patch::merge(
        &mut spec,
        &serde_json::json!({"originalVersion": null, "$propertyBag": null}),
    );
    spec
}
