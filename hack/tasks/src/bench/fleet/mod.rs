//! A management cluster with all but capaso played cheaply, so that two cores can hold thousands of
//! clusters.
//!
//! ```text
//!  capaso ──> Server: a real API server, or one in memory <── Follower <── stand-ins for
//!     └─────> workload endpoint: each cluster's Node watch                 ASO and Cluster API
//! ```

mod aso;
mod cluster_api;
mod follower;
mod https;
mod manifests;
mod memory;
mod memory_api;
mod server;
mod status;
mod workload;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use capaso_bed::{ApiServer, ApiServerOptions, Authority, Controller, ControllerOptions};
use capaso_bed::{Management, manifest};
use capaso_scenarios::text;
use serde::Serialize;
use serde_json::{Value, json};

use self::aso::Aso;
pub use self::cluster_api::{create, delete};
pub use self::follower::Follower;
use self::https::Https;
pub use self::manifests::{Member, namespace};
use self::memory::Memory;
pub use self::server::Server;
use crate::aso::{SCHEMA_FOLDER, Schema};
use crate::root;

#[derive(Clone, Copy, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    /// etcd and kube-apiserver
    Real,
    /// A store in the benchmark's own memory, with no schemas, admission or managed fields
    Memory,
}

enum Host {
    Real(Box<ApiServer>),
    Memory(Arc<Memory>, Https),
}

pub struct Fleet {
    pub server: Server,
    pub follower: Follower,
    aso: Arc<Aso>,
    host: Host,
    _workload: Https,
}

impl Fleet {
    pub async fn start(backend: Backend) -> Result<Self> {
        let authority = Arc::new(Authority::new()?);
        let (server, host) = match backend {
            Backend::Real => {
                let server = ApiServer::start(ApiServerOptions::default()).await?;
                server.install_crds(&crds()?).await?;
                for object in Management::capaso_objects()? {
                    server.objects()?.apply(&object).await?;
                }
                (Server::Real(server.objects()?), Host::Real(Box::new(server)))
            }
            Backend::Memory => {
                let memory = Arc::new(Memory::with(crds()?)?);
                let api = memory_api::serve(memory.clone(), authority.clone()).await?;
                (Server::Memory(memory.clone()), Host::Memory(memory, api))
            }
        };
        let _workload = workload::serve(authority).await?;
        let aso = Arc::new(Aso::new(server.clone(), _workload.address()));
        let mut follower = Follower::new(server.clone());
        for kind in capaso_aso::kind::ALL {
            let aso = aso.clone();
            follower.play(kind.name, move |object| aso.clone().reconcile(object));
        }
        cluster_api::play(&mut follower, &server);
        Ok(Self { server, follower, aso, host, _workload })
    }

    /// Starts a capaso, and waits until it has filled its cache.
    pub async fn capaso(&self, flags: &[&str]) -> Result<Controller> {
        let flags = flags.iter().map(|flag| (*flag).to_owned()).collect();
        let options = ControllerOptions { flags, ..ControllerOptions::default() };
        let capaso = match &self.host {
            Host::Real(server) => Controller::of_server(server, options).await?,
            Host::Memory(_, api) => Controller::at(&api.address().kubeconfig("capaso"), options)?,
        };
        capaso.restart().await?;
        Ok(capaso)
    }

    /// capaso's requests so far, by the server's account.
    pub fn requests(&self, capaso: &Controller) -> Result<Requests> {
        match &self.host {
            Host::Real(_) => Requests::audited(capaso),
            Host::Memory(memory, _) => Ok(memory.requests()),
        }
    }

    /// Has every watch start over from a list, and waits until the server answers.
    pub async fn expire_watches(&self) -> Result<()> {
        match &self.host {
            Host::Real(server) => server.restart().await?,
            Host::Memory(memory, _) => memory.expire_watches(),
        }
        Ok(())
    }

    /// What ASO does to every object once an hour.
    pub async fn resync(&self) -> Result<()> {
        self.aso.resync().await
    }

    /// Waits until the stand-ins and capaso have nothing left to do.
    pub async fn settle(&self, capaso: &Controller) -> Result<()> {
        loop {
            let before = self.requests(capaso)?;
            super::usage::until_idle(capaso).await?;
            if self.follower.is_idle()? && self.requests(capaso)? == before {
                return Ok(());
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }
}

/// Without watches and the lease.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub struct Requests {
    pub gets: usize,
    /// Their first pages.
    pub lists: usize,
    pub writes: usize,
}

impl Requests {
    pub fn audited(provider: &Controller) -> Result<Self> {
        let mut counts = Self::default();
        for request in provider.requests()? {
            counts.count(&request.verb, &request.uri);
        }
        Ok(counts)
    }

    fn count(&mut self, verb: &str, uri: &str) {
        match verb {
            "get" => self.gets += 1,
            "list" => self.lists += usize::from(!uri.contains("continue=")),
            _ => self.writes += 1,
        }
    }

    pub fn since(self, earlier: Self) -> Self {
        Self {
            gets: self.gets - earlier.gets,
            lists: self.lists - earlier.lists,
            writes: self.writes - earlier.writes,
        }
    }
}

/// capaso's own CRDs, and ones without a schema for the kinds that are played.
fn crds() -> Result<Vec<Value>> {
    let mut crds = manifest::read(&root().join("crds"))?;
    for kind in ["Cluster", "Machine", "MachinePool"] {
        crds.push(crd("cluster.x-k8s.io", "v1beta2", kind, &format!("{}s", kind.to_lowercase())));
    }
    for kind in capaso_aso::kind::ALL {
        let file = format!("{SCHEMA_FOLDER}/{}/{}.{}.json", kind.group, kind.name, kind.version);
        let schema: Schema = serde_json::from_slice(&std::fs::read(root().join(file))?)?;
        crds.push(crd(kind.group, kind.version, kind.name, &schema.plural));
    }
    Ok(crds)
}

fn crd(group: &str, version: &str, kind: &str, plural: &str) -> Value {
    let anything = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}"), "labels": {"clusterctl.cluster.x-k8s.io": ""}},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{
                "name": version, "served": true, "storage": true, "subresources": {"status": {}},
                "schema": {"openAPIV3Schema": anything},
            }],
        },
    })
}

/// An object's kind, namespace and name.
fn key(object: &Value) -> (&str, &str, &str) {
    let metadata = &object["metadata"];
    (text(&object["kind"]), text(&metadata["namespace"]), text(&metadata["name"]))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn is_ready(object: &Value) -> bool {
    holds(object, "Ready")
}

/// Whether an object's condition of this type is true.
pub fn holds(object: &Value, condition: &str) -> bool {
    let conditions = items(&object["status"]["conditions"]);
    conditions.iter().any(|it| it["type"] == condition && it["status"] == "True")
}

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
