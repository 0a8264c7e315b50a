//! Fills a snapshot with what a command turns out to need.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::{Result, bail};
use capaso_aso::kind::{ALL, is_aso_group};
use capaso_plan::{Key, Kind};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::Value;

use super::api::JSON;
use super::watch::Watches;
use super::{Answer, Api, Served, Snapshot, Want};
use crate::kubernetes::CRD;

const AT_ONCE: usize = 8;
const METADATA: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

/// A kind in one namespace, or in all.
pub(super) type Scope = (Kind, Option<String>);

/// How far a [`Reader`] goes.
#[derive(Clone, Default)]
pub struct Reach {
    /// Where the clusters are; everywhere if empty.
    pub namespaces: Vec<String>,
    /// Whether ASO's objects are read in all namespaces, where the user may. Other clusters'
    /// objects decide who owns a resource, and whether it may go.
    pub neighbours: bool,
    pub secrets: bool,
}

pub struct Reader {
    pub api: Api,
    pub snapshot: Snapshot,
    /// Whether [`Reach::neighbours`] was asked for and not allowed.
    pub misses_neighbours: bool,
    pub(super) served: Rc<Served>,
    /// The resource version of each list; none if it was refused.
    pub(super) listed: BTreeMap<Scope, Option<String>>,
    pub(super) asked: BTreeSet<Want>,
    pub(super) watches: Watches,
    reach: Reach,
}

impl Reader {
    /// A reader with an empty snapshot.
    pub async fn new(api: Api, reach: Reach) -> Result<Self> {
        let served = Rc::new(Served::discover(&api).await?);
        let mut snapshot = Snapshot::default();
        snapshot.served = Some(served.clone());
        let (listed, asked, watches) = Default::default();
        Ok(Self { api, snapshot, misses_neighbours: false, served, listed, asked, watches, reach })
    }

    /// A reader whose snapshot has the objects of Cluster API, capaso and ASO.
    pub async fn of_clusters(api: Api, reach: Reach) -> Result<Self> {
        let mut reader = Self::new(api, reach).await?;
        if reader.served.version(&Kind::CLUSTER).is_none() {
            bail!(
                "this cluster has no Cluster API; choose the management cluster with --kubeconfig or --context"
            );
        }
        reader.list_clusters().await?;
        if reader.snapshot.forbidden.contains(&Kind::CLUSTER) {
            bail!(
                "this user may not list Clusters here; choose another namespace with -n, or ask for a role"
            );
        }
        Ok(reader)
    }

    pub async fn list_clusters(&mut self) -> Result<()> {
        let is_read = |kind: &&Kind| match &*kind.group {
            capaso_api::GROUP => kind.name.starts_with("Azure"),
            "cluster.x-k8s.io" | "controlplane.cluster.x-k8s.io" | "bootstrap.cluster.x-k8s.io" => {
                true
            }
            _ => false,
        };
        let kinds = self.served.kinds().filter(is_read).cloned();
        let kinds: Vec<Kind> = kinds.chain(ALL.into_iter().map(Kind::aso)).collect();
        self.list(&kinds).await
    }

    /// Fails if the user may not read some kind that was asked for, apart from `dispensable` ones.
    pub fn ensure_all_was_seen(&self, dispensable: &[Kind]) -> Result<()> {
        let mut refused =
            self.snapshot.forbidden.iter().filter(|it| **it != CRD && !dispensable.contains(it));
        refused.next().map_or(Ok(()), |kind| {
            bail!("this user may not read every {}; ask for a role that may", kind.name)
        })
    }

    /// Also the kinds of ASO that capaso does not emit by itself.
    pub async fn list_all_of_aso(&mut self) -> Result<()> {
        let kinds: Vec<Kind> =
            self.served.kinds().filter(|it| is_aso_group(&it.group)).cloned().collect();
        self.list(&kinds).await
    }

    /// Lists kinds where the clusters are.
    pub async fn list(&mut self, kinds: &[Kind]) -> Result<()> {
        let namespaces = self.reach.namespaces.clone();
        let is_wide = |kind: &&Kind| {
            namespaces.is_empty()
                || !self.served.is_namespaced(kind)
                || (self.reach.neighbours && is_aso_group(&kind.group))
        };
        let wide = kinds.iter().filter(is_wide).map(|kind| (kind.clone(), None)).collect();
        self.list_scopes(wide).await?;

        let mut narrow = Vec::new();
        for kind in
            kinds.iter().filter(|it| self.served.is_namespaced(it) && !namespaces.is_empty())
        {
            match self.listed.get(&(kind.clone(), None)) {
                Some(Some(_)) => continue,
                Some(None) => self.misses_neighbours |= self.snapshot.forbidden.remove(kind),
                None => {}
            }
            narrow.extend(namespaces.iter().map(|it| (kind.clone(), Some(it.clone()))));
        }
        self.list_scopes(narrow).await
    }

    /// Lists kinds in all namespaces.
    pub async fn list_everywhere(&mut self, kinds: &[Kind]) -> Result<()> {
        self.list_scopes(kinds.iter().map(|kind| (kind.clone(), None)).collect()).await
    }

    pub(super) async fn list_scopes(&mut self, scopes: Vec<Scope>) -> Result<()> {
        let new = scopes.iter().filter(|scope| !self.listed.contains_key(scope));
        let requests = new.filter_map(|scope| Some((scope.clone(), self.path(scope)?)));
        let api = &self.api;
        let lists = stream::iter(requests).map(|(scope, path)| async move {
            let accept = if is_metadata_only(&scope.0) { METADATA } else { JSON };
            anyhow::Ok((scope, api.list(&path, accept).await?))
        });
        let lists: Vec<_> = lists.buffer_unordered(AT_ONCE).try_collect().await?;
        for (scope, answer) in lists {
            let version = match answer {
                Answer::Found((objects, version)) => {
                    objects.into_iter().for_each(|object| self.keep(&scope.0, object));
                    Some(version)
                }
                Answer::Absent => continue,
                Answer::Forbidden => None,
            };
            self.listed.insert(scope, version);
        }
        let refused = scopes.into_iter().filter(|scope| self.listed.get(scope) == Some(&None));
        self.snapshot.forbidden.extend(refused.map(|(kind, _)| kind));
        Ok(())
    }

    pub(super) fn path(&self, (kind, namespace): &Scope) -> Option<String> {
        Some(self.served.path(kind, self.served.version(kind)?, namespace.as_deref())? + "?")
    }

    /// Items of a list lack their kind, and those of a metadata list have another.
    pub(super) fn keep(&mut self, kind: &Kind, mut object: Value) {
        let version = self.served.version(kind).unwrap_or_default();
        let api_version = format!("{}/{version}", kind.group);
        let identity = serde_json::json!({"apiVersion": api_version.trim_start_matches('/'), "kind": kind.name});
        json_patch::merge(&mut object, &identity);
        // What an API server has stored can be read.
        let _ = self.snapshot.put(object);
    }

    /// Runs `work` on the snapshot, and again after fetching what it looked up in vain, until its
    /// result rests on all that it asked for.
    pub async fn complete<T>(&mut self, work: impl Fn(&Snapshot) -> T) -> Result<T> {
        loop {
            self.snapshot.take_wants();
            let result = work(&self.snapshot);
            let wants = self.snapshot.take_wants().into_iter().filter(|it| self.is_open(it));
            let wants: Vec<Want> = wants.collect();
            if wants.is_empty() {
                return Ok(result);
            }
            self.asked.extend(wants.iter().cloned());
            self.fetch(wants).await?;
        }
    }

    fn is_open(&self, want: &Want) -> bool {
        let (Want::Kind(kind) | Want::Object(Key { kind, .. }) | Want::Whole(Key { kind, .. }, _)) =
            want;
        let is_listed =
            |namespace| matches!(self.listed.get(&(kind.clone(), namespace)), Some(Some(_)));
        let is_known = match want {
            Want::Kind(_) => self.listed.keys().any(|(listed, _)| listed == kind),
            Want::Object(key) => {
                self.snapshot.stored(key).is_some()
                    || is_listed(None)
                    || is_listed(Some(key.namespace.to_string()))
            }
            Want::Whole(..) => false,
        };
        let is_allowed = self.reach.secrets || *kind != Kind::SECRET;
        !is_known && is_allowed && self.served.version(kind).is_some() && !self.asked.contains(want)
    }

    async fn fetch(&mut self, wants: Vec<Want>) -> Result<()> {
        let kinds = wants.iter().filter_map(|want| match want {
            Want::Kind(kind) => Some(kind.clone()),
            _ => None,
        });
        self.list(&kinds.collect::<Vec<_>>()).await?;

        let (api, served) = (&self.api, &self.served);
        let singles = wants.iter().filter_map(|want| {
            let (key, version) = match want {
                Want::Kind(_) => return None,
                Want::Object(key) => (key, served.version(&key.kind)?),
                Want::Whole(key, version) => (key, version.as_str()),
            };
            let collection = served
                .path(&key.kind, version, Some(&key.namespace))
                .filter(|_| super::is_name(&key.name))?;
            let is_converted = served.version(&key.kind) != Some(version);
            Some(async move {
                let answer = get(api, &collection, &key.name).await;
                // Conversion fails while ASO is down, and the stored version then has to do.
                let answer = if is_converted { answer.unwrap_or(Answer::Absent) } else { answer? };
                anyhow::Ok((key, is_converted, answer))
            })
        });
        let answers: Vec<_> = stream::iter(singles).buffer_unordered(AT_ONCE).try_collect().await?;
        for (key, is_converted, answer) in answers {
            match answer {
                Answer::Found(object) if is_converted => self.snapshot.put_as_written(object),
                Answer::Found(object) => self.keep(&key.kind, object),
                Answer::Forbidden if !is_converted => {
                    self.snapshot.forbidden.insert(key.kind.clone());
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// A role may allow `list` and not `get`, as the controller's own does.
async fn get(api: &Api, collection: &str, name: &str) -> Result<Answer<Value>> {
    match api.json(&format!("{collection}/{name}"), JSON).await? {
        Answer::Forbidden => {}
        answer => return Ok(answer),
    }
    let path = format!("{collection}?fieldSelector=metadata.name%3D{name}");
    Ok(match api.list(&path, JSON).await? {
        Answer::Found((mut objects, _)) => objects.pop().map_or(Answer::Absent, Answer::Found),
        Answer::Absent => Answer::Absent,
        Answer::Forbidden => Answer::Forbidden,
    })
}

/// The content of these is private or huge, so it is fetched one object at a time, on need.
pub(super) fn is_metadata_only(kind: &Kind) -> bool {
    [Kind::SECRET, CRD].contains(kind)
}
