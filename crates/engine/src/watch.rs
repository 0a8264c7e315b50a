//! One list and watch for each kind and namespace, folded into the cache.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use capaso_plan::{Body, Key, Kind, Object, Term};
use futures::StreamExt;
use kube::api::{ApiResource, ObjectMeta};
use kube::core::{DynamicResourceScope, GroupVersionKind};
use kube::runtime::watcher::{self, Event};
use kube::{Api, Resource};
use serde::Deserialize;

use crate::backoff::Backoff;
use crate::cache::Cache;
use crate::crd::{self, Served};
use crate::queue::Cause;
use crate::{Engine, Keep, worker};

/// Small pages keep the peak low while a list is parsed.
const PAGE_SIZE: u32 = 200;
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// A kind in one namespace, or in all.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scope {
    pub kind: Kind,
    pub namespace: Option<Box<str>>,
    /// Set if only one object is watched.
    pub name: Option<Box<str>>,
}

#[derive(Default)]
pub(crate) struct WatchState {
    /// The first list has arrived, or the kind is known to have no CRD.
    pub synced: bool,
}

impl Scope {
    /// Wakes those who wait for the first list, or who asked whether the kind is served.
    pub fn term(&self) -> Term {
        let namespace = self.namespace.as_deref().unwrap_or_default();
        let name = self.name.as_deref().unwrap_or_default();
        Term::new(&["watch", &self.kind.group, &self.kind.name, namespace, name])
    }

    fn holds(&self, key: &Key) -> bool {
        key.kind == self.kind
            && self.namespace.as_ref().is_none_or(|it| *it == key.namespace)
            && self.name.as_ref().is_none_or(|it| *it == key.name)
    }
}

impl Engine {
    /// The watches that cover a kind in the namespaces that this controller serves.
    pub(crate) fn scopes(&self, kind: &Kind) -> Vec<Scope> {
        if self.config.namespaces.is_empty() || [Kind::NAMESPACE, crd::KIND].contains(kind) {
            return vec![Scope { kind: kind.clone(), namespace: None, name: None }];
        }
        self.config
            .namespaces
            .iter()
            .map(|namespace| self.scope_of(&kind.key(namespace, "")))
            .collect()
    }

    /// The watch that covers an object. It may be in another namespace, as an identity can be.
    pub(crate) fn scope_of(&self, key: &Key) -> Scope {
        // ConfigMaps are many and large, so each that is read has a watch of its own.
        let name = (key.kind == Kind::CONFIG_MAP).then(|| key.name.clone());
        let everywhere =
            name.is_none() && (self.config.namespaces.is_empty() || key.namespace.is_empty());
        let namespace = (!everywhere).then(|| key.namespace.clone());
        Scope { kind: key.kind.clone(), namespace, name }
    }
}

/// Starts a watch unless it is running.
pub(crate) fn ensure(engine: &Arc<Engine>, cache: &mut Cache, scope: Scope) {
    if !cache.watches.contains_key(&scope) {
        cache.watches.insert(scope.clone(), WatchState::default());
        tokio::spawn(keep_watching(engine.clone(), scope));
    }
}

async fn keep_watching(engine: Arc<Engine>, scope: Scope) {
    if let Some(served) = engine.known(&scope.kind) {
        engine.cache().served.insert(scope.kind.clone(), served.clone());
        return follow(&engine, &scope, &served).await;
    }
    // The kind is watched while its CRD exists, and anew when that changes.
    let mut crds = engine.crds_changed.subscribe();
    let all_crds = Scope { kind: crd::KIND, namespace: None, name: None };
    while !engine.cache().watches.get(&all_crds).is_some_and(|watch| watch.synced) {
        let _ = crds.changed().await;
    }
    let mut backoff = Backoff::up_to(LONGEST_WAIT);
    loop {
        let candidates = engine.candidate_crds(&scope.kind);
        let changed = async {
            while engine.candidate_crds(&scope.kind) == candidates {
                let _ = crds.changed().await;
            }
        };
        match engine.discover(&scope.kind, &candidates).await {
            Ok(Some(served)) => {
                backoff.reset();
                tokio::select! { () = follow(&engine, &scope, &served) => {}, () = changed => {} }
            }
            Ok(None) => {
                finish_list(&engine, &scope, None, &HashSet::new());
                changed.await;
            }
            Err(error) => {
                tracing::warn!(kind = %scope.kind.name, %error, "cannot read the CRD");
                tokio::time::sleep(backoff.next()).await;
            }
        }
    }
}

async fn follow(engine: &Arc<Engine>, scope: &Scope, served: &Arc<Served>) {
    match served.keep {
        Keep::Metadata => follow_as::<true>(engine, scope, served).await,
        _ => follow_as::<false>(engine, scope, served).await,
    }
}

async fn follow_as<const METADATA: bool>(
    engine: &Arc<Engine>,
    scope: &Scope,
    served: &Arc<Served>,
) {
    let gvk = GroupVersionKind::gvk(&scope.kind.group, &served.version, &scope.kind.name);
    let resource = ApiResource::from_gvk_with_plural(&gvk, &served.plural);
    let api: Api<Wire<METADATA>> = match &scope.namespace {
        Some(namespace) => Api::namespaced_with(engine.client.clone(), namespace, &resource),
        None => Api::all_with(engine.client.clone(), &resource),
    };
    let mut config = watcher::Config::default().page_size(PAGE_SIZE);
    config.field_selector = scope.name.as_ref().map(|name| format!("metadata.name={name}"));
    let mut events = watcher::watcher(api, config).boxed();
    let mut backoff = Backoff::up_to(LONGEST_WAIT);
    // A list reports no deletions, so what it leaves out is removed at its end.
    let mut listed = HashSet::new();
    while let Some(event) = events.next().await {
        match event {
            Ok(Event::Init) => listed.clear(),
            Ok(Event::InitApply(wire)) => {
                listed.insert(put(engine, scope, served, wire.body));
            }
            Ok(Event::InitDone) => {
                finish_list(engine, scope, Some(served), &std::mem::take(&mut listed));
                backoff.reset();
            }
            Ok(Event::Apply(wire)) => {
                put(engine, scope, served, wire.body);
                backoff.reset();
            }
            Ok(Event::Delete(wire)) => {
                let meta = wire.body.metadata;
                let mut cache = engine.cache();
                if scope.kind == crd::KIND {
                    cache.crds.remove(&meta.name);
                } else {
                    cache.remove(&scope.kind.key(&meta.namespace, &meta.name));
                }
            }
            Err(error) => {
                tracing::warn!(kind = %scope.kind.name, %error, "the watch failed; trying again");
                tokio::time::sleep(backoff.next()).await;
            }
        }
        if scope.kind == crd::KIND {
            engine.crds_changed.send_replace(());
        }
    }
}

fn put(engine: &Arc<Engine>, scope: &Scope, served: &Served, mut body: Body) -> Arc<Key> {
    if served.keep != Keep::SpecAndStatus {
        body.status = None;
    }
    let object = Object::new(&scope.kind, body);
    let mut cache = engine.cache();
    if scope.kind == crd::KIND {
        cache.put_crd(object.meta);
        return object.key;
    }
    let is_news = cache.watches.get(scope).is_some_and(|watch| watch.synced);
    let cause = if is_news { Cause::Edit } else { Cause::Routine };
    let is_ours = engine.is_ours(&object);
    let key = cache.put(object, cause);
    let Cache { store, wakeups, .. } = &mut *cache;
    if let Some(bell) = store.get(&key).filter(|_| is_ours).and_then(|it| wakeups.admit(it, cause))
    {
        worker::spawn(engine.clone(), key.clone(), bell);
    }
    key
}

fn finish_list(
    engine: &Engine,
    scope: &Scope,
    served: Option<&Arc<Served>>,
    listed: &HashSet<Arc<Key>>,
) {
    let mut cache = engine.cache();
    let keys = cache.store.iter().map(|object| &object.key);
    let gone: Vec<_> =
        keys.filter(|key| scope.holds(key) && !listed.contains(*key)).cloned().collect();
    gone.iter().for_each(|key| cache.remove(key));
    if scope.kind == crd::KIND {
        cache.crds.retain(|name, _| listed.contains(&crd::KIND.key("", name)));
    }

    let before = match served {
        Some(served) => cache.served.insert(scope.kind.clone(), served.clone()),
        None => cache.served.remove(&scope.kind),
    };
    let first = cache
        .watches
        .insert(scope.clone(), WatchState { synced: true })
        .is_none_or(|it| !it.synced);
    if first || before.as_ref().map(|it| &it.versions) != served.map(|it| &it.versions) {
        cache.wakeups.wake(scope.term());
    }
    if first {
        engine.listed.notify_one();
    }
}

/// What the watcher parses: a [`Body`], and the little of `ObjectMeta` that the watcher needs.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Body")]
struct Wire<const METADATA: bool> {
    cursor: ObjectMeta,
    body: Body,
}

impl<const METADATA: bool> From<Body> for Wire<METADATA> {
    fn from(body: Body) -> Self {
        let resource_version = Some(body.metadata.resource_version.to_string());
        Self { cursor: ObjectMeta { resource_version, ..ObjectMeta::default() }, body }
    }
}

impl<const METADATA: bool> Resource for Wire<METADATA> {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn kind(resource: &ApiResource) -> Cow<'_, str> {
        Cow::Borrowed(&resource.kind)
    }

    fn group(resource: &ApiResource) -> Cow<'_, str> {
        Cow::Borrowed(&resource.group)
    }

    fn version(resource: &ApiResource) -> Cow<'_, str> {
        Cow::Borrowed(&resource.version)
    }

    fn plural(resource: &ApiResource) -> Cow<'_, str> {
        Cow::Borrowed(&resource.plural)
    }

    fn metadata_api() -> bool {
        METADATA
    }

    fn meta(&self) -> &ObjectMeta {
        &self.cursor
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.cursor
    }
}
