//! All that the rules can know of the world.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

use crate::{Delivery, Key, Kind, Nodes, Object, Term};

pub type SecretData = BTreeMap<String, Vec<u8>>;

/// The cache in the controller, and a set of files on the command line.
///
/// The controller notes each lookup, misses too, and reconciles again when its answer changes. If
/// an answer is not loaded yet it throws the result away, so a miss here always means absence.
pub trait View {
    fn get(&self, key: &Key) -> Option<Arc<Object>>;

    /// The objects of `kinds` that answer `term`, in the order of their keys.
    fn find<'a>(
        &'a self,
        kinds: &'a [Kind],
        term: Term,
    ) -> Box<dyn Iterator<Item = Arc<Object>> + 'a>;

    /// Whether an ASO kind's CRD exists and serves a version.
    fn serves(&self, kind: &Kind, version: &str) -> bool;

    /// The name of a kind's CRD, if that lacks the label by which clusterctl finds it.
    fn unlabelled_crd(&self, _kind: &Kind) -> Option<String> {
        None
    }

    fn secret(&self, key: &Key) -> Option<Arc<SecretData>>;

    /// The Nodes of the cluster that a kubeconfig Secret leads to, each with its `pool_label`.
    fn nodes(&self, _kubeconfig: &Key, _pool_label: &'static str) -> Nodes {
        Nodes::Unknown
    }

    /// As [`View::nodes`], for a caller who will read only the Node with this provider ID.
    fn nodes_for(&self, kubeconfig: &Key, pool_label: &'static str, _provider_id: &str) -> Nodes {
        self.nodes(kubeconfig, pool_label)
    }

    /// How the last attempt at a delivery ended, if one has. A plan has to ask for it too.
    fn delivered(&self, _delivery: &Delivery) -> Option<Result<(), String>> {
        Some(Ok(()))
    }

    /// The whole manifest of an object at an API version. Each call costs a request.
    fn manifest(&self, _key: &Key, _version: &str) -> Option<Arc<serde_json::Value>> {
        None
    }

    /// An object as the API server has it now, if this view can be behind. Each call costs a request.
    fn latest(&self, _key: &Key) -> Option<Arc<serde_json::Value>> {
        None
    }

    /// A file in the one folder that identities may read.
    fn file(&self, _path: &str) -> Result<Vec<u8>, String> {
        Err("files are read only by the controller".to_owned())
    }

    /// A fresh access token. Each call costs a request.
    fn token(&self, _request: TokenRequest) -> Result<Token, String> {
        Err("tokens are fetched only by the controller".to_owned())
    }
}

#[derive(Clone)]
pub struct TokenRequest {
    /// The data of an ASO credential Secret.
    pub credential: Arc<SecretData>,
    pub authority_host: &'static str,
    pub scope: &'static str,
}

#[derive(Clone)]
pub struct Token {
    pub value: String,
    pub expires: Timestamp,
}
