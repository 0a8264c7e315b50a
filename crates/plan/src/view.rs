//! All that the rules can know of the world.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

use crate::{Key, Kind, Object, Term};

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

    /// The whole manifest of an object at an API version. Each call costs a request.
    fn manifest(&self, _key: &Key, _version: &str) -> Option<Arc<serde_json::Value>> {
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

#[derive(Clone, Debug, PartialEq)]
pub enum Nodes {
    /// There is no kubeconfig, or the first list has not arrived.
    Unknown,
    Unreachable(String),
    /// Every Node, by name.
    Synced(Arc<BTreeMap<Box<str>, Node>>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub provider_id: Box<str>,
    pub pool: Box<str>,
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
