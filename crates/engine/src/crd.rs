//! Finding where and at which versions a kind is served.

use std::sync::Arc;
use std::time::Duration;

use capaso_plan::Kind;
use serde::Deserialize;

use crate::{Engine, Keep};

pub(crate) const KIND: Kind = Kind::of("apiextensions.k8s.io", "CustomResourceDefinition");

const READ_LIMIT: Duration = Duration::from_secs(30);

pub(crate) struct Served {
    pub plural: String,
    /// The version to watch and to patch metadata at. For ASO it is the storage version, which
    /// needs no conversion webhook and so works while ASO is down.
    pub version: String,
    pub versions: Vec<String>,
    pub keep: Keep,
}

#[derive(Deserialize)]
struct Crd {
    spec: Spec,
}

#[derive(Deserialize)]
struct Spec {
    names: Names,
    versions: Vec<Version>,
}

#[derive(Deserialize)]
struct Names {
    kind: String,
    plural: String,
}

#[derive(Deserialize)]
struct Version {
    name: String,
    served: bool,
    storage: bool,
}

impl Engine {
    /// How a kind is served, if that is known without its CRD.
    pub(crate) fn known(&self, kind: &Kind) -> Option<Arc<Served>> {
        let built_in = [
            (Kind::SECRET, "secrets", Keep::Metadata),
            (Kind::CONFIG_MAP, "configmaps", Keep::Spec),
            (Kind::NAMESPACE, "namespaces", Keep::Metadata),
            (KIND, "customresourcedefinitions", Keep::Metadata),
        ];
        let built_in = built_in
            .iter()
            .find(|(it, ..)| it == kind)
            .map(|(_, plural, keep)| ("v1", *plural, *keep));
        let configured = self.config.kinds.iter().find(|known| known.kind == *kind);
        let (version, plural, keep) =
            built_in.or(configured.map(|it| (it.version, it.plural, it.keep)))?;
        let version = version.to_owned();
        Some(Arc::new(Served {
            plural: plural.to_owned(),
            versions: vec![version.clone()],
            version,
            keep,
        }))
    }

    /// The names and generations of the CRDs that may define a kind, likeliest first. A plural
    /// cannot be computed, but it starts as the kind does.
    pub(crate) fn candidate_crds(&self, kind: &Kind) -> Vec<(Box<str>, i64)> {
        let mut stem = kind.name.to_lowercase();
        stem.pop();
        let cache = self.cache();
        let candidates = cache.crds.iter().filter(|(name, _)| {
            name.split_once('.')
                .is_some_and(|(plural, group)| group == kind.group && plural.starts_with(&stem))
        });
        let mut candidates: Vec<_> =
            candidates.map(|(name, generation)| (name.clone(), *generation)).collect();
        candidates.sort_by_key(|(name, _)| (name.len(), name.clone()));
        candidates
    }

    /// Reads the kind's CRD, if it is among `candidates`.
    pub(crate) async fn discover(
        &self,
        kind: &Kind,
        candidates: &[(Box<str>, i64)],
    ) -> anyhow::Result<Option<Arc<Served>>> {
        for (name, _) in candidates {
            let path = format!("/apis/{}/v1/customresourcedefinitions/{name}", KIND.group);
            self.metrics.count_request("get");
            let request = http::Request::get(path).body(Vec::new())?;
            let _alone = self.reading_crd.lock().await;
            let Crd { spec } =
                tokio::time::timeout(READ_LIMIT, self.client.request(request)).await??;
            let storage = spec.versions.iter().find(|version| version.storage && version.served);
            if let Some(storage) = storage.filter(|_| spec.names.kind == kind.name) {
                return Ok(Some(Arc::new(Served {
                    plural: spec.names.plural,
                    version: storage.name.clone(),
                    versions: spec
                        .versions
                        .iter()
                        .filter(|it| it.served)
                        .map(|it| it.name.clone())
                        .collect(),
                    keep: Keep::SpecAndStatus,
                })));
            }
        }
        Ok(None)
    }
}
