//! What is read from a workload cluster, and what is put into it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use crate::{Key, Term};

#[derive(Clone, Debug, PartialEq)]
pub enum Nodes {
    /// There is no kubeconfig, or the first list has not arrived.
    Unknown,
    Unreachable(String),
    /// Every Node, by name.
    Synced(Arc<BTreeMap<Box<str>, Node>>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub provider_id: Box<str>,
    pub pool: Box<str>,
    /// The kubelet's.
    pub version: Box<str>,
    pub ready: bool,
    /// The cloud provider has found its VM stopped.
    pub shut_down: bool,
}

/// Objects that have to exist in a workload cluster.
#[derive(Clone, Debug, PartialEq)]
pub struct Delivery {
    /// The Secret that leads to the cluster.
    pub kubeconfig: Key,
    /// Manifests of built-in kinds.
    pub objects: Vec<Value>,
}

impl Delivery {
    /// The same for all who ask for the same objects.
    pub fn term(&self) -> Term {
        let (key, objects) = (&self.kubeconfig, Value::from(self.objects.clone()).to_string());
        Term::new(&["delivery", &key.namespace, &key.name, &objects])
    }
}
