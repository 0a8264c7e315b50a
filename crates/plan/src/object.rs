//! A Kubernetes object, cut down to what the rules read.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use capaso_aso::kind::AsoKind;
use jiff::Timestamp;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::{Pairs, Problem, Term, hold, keys};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Kind {
    pub group: Cow<'static, str>,
    pub name: Cow<'static, str>,
}

impl Kind {
    pub const SECRET: Self = Self::of("", "Secret");
    pub const CONFIG_MAP: Self = Self::of("", "ConfigMap");
    pub const NAMESPACE: Self = Self::of("", "Namespace");
    pub const CLUSTER: Self = Self::of("cluster.x-k8s.io", "Cluster");
    pub const MACHINE: Self = Self::of("cluster.x-k8s.io", "Machine");
    pub const MACHINE_POOL: Self = Self::of("cluster.x-k8s.io", "MachinePool");

    pub const fn of(group: &'static str, name: &'static str) -> Self {
        Self { group: Cow::Borrowed(group), name: Cow::Borrowed(name) }
    }

    pub const fn aso(kind: AsoKind) -> Self {
        Self::of(kind.group, kind.name)
    }

    /// The kind that a manifest's `apiVersion` and `kind` name.
    pub fn parse(api_version: &str, name: &str) -> Self {
        Self { group: group_of(api_version).to_owned().into(), name: name.to_owned().into() }
    }

    /// The key of this kind's object. The namespace of a cluster-scoped one is empty.
    pub fn key(&self, namespace: &str, name: &str) -> Key {
        Key { kind: self.clone(), namespace: namespace.into(), name: name.into() }
    }

    pub(crate) fn is_aso(&self) -> bool {
        self.group.ends_with(".azure.com")
    }
}

fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub kind: Kind,
    pub namespace: Box<str>,
    pub name: Box<str>,
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}/{}", self.kind.name, self.namespace, self.name)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OwnerRef {
    pub api_version: Box<str>,
    pub kind: Box<str>,
    pub name: Box<str>,
    pub controller: bool,
}

impl OwnerRef {
    pub fn group(&self) -> &str {
        group_of(&self.api_version)
    }

    pub fn is(&self, kind: &Kind) -> bool {
        *self.kind == *kind.name && self.group() == kind.group
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    pub namespace: Box<str>,
    pub name: Box<str>,
    pub uid: Box<str>,
    pub resource_version: Box<str>,
    pub generation: i64,
    pub creation_timestamp: Option<Timestamp>,
    #[serde(rename = "deletionTimestamp", deserialize_with = "is_set")]
    pub deleting: bool,
    /// The garbage collector has finished a foreground cascade for it, which no field shows.
    #[serde(skip)]
    pub cascaded: bool,
    pub labels: Pairs,
    pub annotations: Pairs,
    pub finalizers: Box<[Box<str>]>,
    pub owner_references: Box<[OwnerRef]>,
}

impl Meta {
    /// Whether the server has changed at most the resource version and the finalizers.
    fn is_like(&self, other: &Self) -> bool {
        let Self {
            namespace,
            name,
            uid,
            generation,
            creation_timestamp,
            deleting,
            labels,
            annotations,
            owner_references,
            resource_version: _,
            cascaded: _,
            finalizers: _,
        } = self;
        (namespace, name, uid) == (&other.namespace, &other.name, &other.uid)
            && (*generation, *creation_timestamp) == (other.generation, other.creation_timestamp)
            && (labels, annotations) == (&other.labels, &other.annotations)
            && (*deleting, owner_references) == (other.deleting, &other.owner_references)
    }
}

fn is_set<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Ok(Option::<IgnoredAny>::deserialize(deserializer)?.is_some())
}

/// An object as it comes from a server or a file.
///
/// Spec and status stay text until a rule reads them. That is their smallest form, and a malformed
/// one then fails only its own reader, not the list that it came in.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Body {
    pub metadata: Meta,
    pub spec: Option<Box<RawValue>>,
    pub status: Option<Box<RawValue>>,
    /// It stands for the spec of a ConfigMap, and is dropped for any other kind.
    pub data: Option<Box<RawValue>>,
}

#[derive(Debug)]
pub struct Object {
    pub key: Arc<Key>,
    pub meta: Meta,
    spec: Option<Box<RawValue>>,
    status: Option<Box<RawValue>>,
}

impl Object {
    pub fn new(kind: &Kind, body: Body) -> Self {
        let key = Arc::new(kind.key(&body.metadata.namespace, &body.metadata.name));
        let spec = if *kind == Kind::CONFIG_MAP { body.data } else { body.spec };
        Self { key, meta: body.metadata, spec, status: body.status }
    }

    /// Reads a whole manifest, with its `apiVersion` and `kind`.
    pub fn from_manifest(manifest: &Value) -> Result<Self, serde_json::Error> {
        let text = |field: &str| manifest[field].as_str().unwrap_or_default();
        let kind = Kind::parse(text("apiVersion"), text("kind"));
        Ok(Self::new(&kind, serde_json::from_str(&manifest.to_string())?))
    }

    /// The spec, or the path at which it is malformed.
    pub fn spec<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        let mut json = serde_json::Deserializer::from_str(text(&self.spec));
        serde_path_to_error::deserialize(&mut json).map_err(|error| {
            let field = format!("spec.{}", error.path());
            let remedy = format!("{} cannot be read: {}", self.key, error.inner());
            Problem::invalid(field.trim_end_matches('.'), remedy)
        })
    }

    /// The status. One that is absent or malformed says nothing.
    pub fn status<T: DeserializeOwned + Default>(&self) -> T {
        serde_json::from_str(text(&self.status)).unwrap_or_default()
    }

    /// Some top-level fields of the status. Passing over the rest is several times as fast as reading it.
    pub fn status_fields(&self, names: &[&str]) -> Value {
        pick(text(&self.status), names)
    }

    /// As [`Object::status_fields`].
    pub fn spec_fields(&self, names: &[&str]) -> Value {
        pick(text(&self.spec), names)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.meta.annotations.get(key)
    }

    pub fn has_finalizer(&self, finalizer: &str) -> bool {
        self.meta.finalizers.iter().any(|held| **held == *finalizer)
    }

    /// The key of this object's owner of a kind.
    pub fn owner(&self, kind: &Kind) -> Option<Key> {
        let owner = self.meta.owner_references.iter().find(|owner| owner.is(kind))?;
        Some(kind.key(&self.key.namespace, &owner.name))
    }

    pub fn controller(&self) -> Option<&OwnerRef> {
        self.meta.owner_references.iter().find(|owner| owner.controller)
    }

    /// UIDs are not compared, since a move or a restore changes them.
    pub fn is_controlled_by(&self, owner: &Key) -> bool {
        self.key.namespace == owner.namespace
            && self.controller().is_some_and(|it| it.is(&owner.kind) && it.name == owner.name)
    }

    /// Whether `owner` made this object, and the reference to it has been removed since.
    pub fn is_unlinked_from(&self, owner: &Key) -> bool {
        self.key.namespace == owner.namespace
            && self.former_controller() == Some((&owner.kind.name, &owner.name))
    }

    /// The kind and name of the controller that it no longer has.
    pub(crate) fn former_controller(&self) -> Option<(&str, &str)> {
        self.annotation(keys::CONTROLLER).filter(|_| self.controller().is_none())?.split_once('/')
    }

    /// Whether it is being deleted with `--cascade=foreground`.
    pub fn is_cascading(&self) -> bool {
        self.meta.cascaded || self.has_finalizer("foregroundDeletion")
    }

    /// Whether nothing that is kept differs, the resource version aside.
    pub fn reads_as(&self, other: &Self) -> bool {
        self.holds_changed_by(other).is_some_and(|holds| holds.is_empty())
    }

    /// Whether a user may be waiting for the step from `old` to this version. Nobody edits a status,
    /// and ASO touches all its objects every hour.
    pub fn is_edit_of(&self, old: Option<&Self>) -> bool {
        let is_same =
            |old: &Self| text(&self.spec) == text(&old.spec) && self.meta.is_like(&old.meta);
        !self.key.kind.is_aso() && !old.is_some_and(is_same)
    }

    /// The holds that one of two versions has and the other lacks, if nothing else differs. A fleet
    /// may share an identity, and a cluster that comes or goes must not wake all the others.
    pub fn holds_changed_by(&self, other: &Self) -> Option<Vec<Term>> {
        if text(&self.spec) != text(&other.spec) || text(&self.status) != text(&other.status) {
            return None;
        }
        let [ours, theirs]: [BTreeSet<&str>; 2] =
            [self, other].map(|it| it.meta.finalizers.iter().map(|it| &**it).collect());
        let holds = ours.symmetric_difference(&theirs);
        let holds =
            holds.map(|finalizer| hold::is_hold(finalizer).then(|| Term::held_by(finalizer)));
        self.meta.is_like(&other.meta).then(|| holds.collect())?
    }
}

fn pick(json: &str, names: &[&str]) -> Value {
    let fields: BTreeMap<String, &RawValue> = serde_json::from_str(json).unwrap_or_default();
    let picked = fields.into_iter().filter(|(name, _)| names.contains(&name.as_str()));
    picked.map(|(name, raw)| (name, raw.get().parse::<Value>().unwrap_or_default())).collect()
}

fn text(part: &Option<Box<RawValue>>) -> &str {
    part.as_ref().map_or("{}", |raw| raw.get())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_change_of_holds_alone_concerns_only_their_holders() {
        let identity = |finalizers: &[&str], spec: Value| {
            let metadata = json!({"finalizers": finalizers});
            Object::from_manifest(&json!({"metadata": metadata, "spec": spec})).unwrap()
        };
        let (a, b) = ("x.cluster.x-k8s.io/a", "x.cluster.x-k8s.io/b");
        let changed = |new: Object| identity(&[a], json!(1)).holds_changed_by(&new);
        assert_eq!(changed(identity(&[a], json!(1))), Some(vec![]));
        assert_eq!(changed(identity(&[a, b], json!(1))), Some(vec![Term::held_by(b)]));
        assert_eq!(changed(identity(&[], json!(1))), Some(vec![Term::held_by(a)]));
        assert_eq!(changed(identity(&[a, b], json!(2))), None);
        assert_eq!(changed(identity(&[a, "orphan"], json!(1))), None);
    }
}
