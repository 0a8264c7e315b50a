//! The API servers of the simulated clusters.
//!
//! One real API server stands behind them all. Each cluster has an address and a token of its own,
//! and sees only its own Nodes there; objects of every other kind are shared. A kubeadm
//! cluster is also served at its own [`endpoint`].

mod endpoint;
mod front;
mod nodes;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use kube::Client;
use serde_json::json;
use simulated_azure::{Azure, Backend, Connection, Credential};
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

use self::front::Front;
use crate::api_server::{ApiServer, ApiServerOptions};
use crate::lock;
use crate::tools::digest;

/// The application that stands for every AKS API server in Entra.
const AKS_SERVER_ID: &str = "6dae42f8-4368-4678-94ff-3960e28e3630";

/// The label that says which cluster a Node is in.
const CLUSTER_LABEL: &str = "test-bed/cluster";

/// Serves the clusters of one Azure, which then hands out kubeconfigs that work.
pub struct Workload(Arc<Clusters>);

struct Clusters {
    server: ApiServer,
    shared: Arc<Shared>,
    /// By ARM ID in lower case.
    fronts: Mutex<BTreeMap<String, Arc<Front>>>,
    tasks: Mutex<JoinSet<()>>,
    runtime: Handle,
}

/// What the tasks need. It does not own them, so that dropping the [`Workload`] ends them.
struct Shared {
    azure: Azure,
    backend: Client,
    tls: TlsAcceptor,
    /// Scopes in lower case.
    unreachable: watch::Sender<BTreeSet<String>>,
    requests_of_provider: AtomicUsize,
}

impl Workload {
    pub async fn start(azure: &Azure, options: ApiServerOptions) -> Result<Self> {
        let server = ApiServer::start_as("workload", options).await?;
        let mut tasks = JoinSet::new();
        let log = server.folder().join("nodes.log");
        tasks.spawn(nodes::mirror(azure.clone(), server.objects()?, log));

        let mut backend = server.config()?;
        // Whether to try again is for the client in front to decide.
        backend.default_retry = false;
        let shared = Arc::new(Shared {
            azure: azure.clone(),
            backend: Client::try_from(backend)?,
            tls: server.authority().acceptor()?,
            unreachable: watch::Sender::default(),
            requests_of_provider: AtomicUsize::new(0),
        });
        let (fronts, tasks, runtime) = (Mutex::default(), Mutex::new(tasks), Handle::current());
        let clusters = Arc::new(Clusters { server, shared, fronts, tasks, runtime });

        let weak = Arc::downgrade(&clusters);
        azure.set_kubeconfig_source(move |id, credential| {
            let clusters = weak.upgrade().context("the workload API server has stopped");
            let kubeconfig = clusters.and_then(|clusters| clusters.kubeconfig(id, credential));
            kubeconfig.unwrap_or_else(|error| format!("# {error:#}\n"))
        });
        let weak = Arc::downgrade(&clusters);
        azure.set_backend_server(move |backend, connection| {
            if let Some(clusters) = weak.upgrade()
                && let Err(error) = clusters.serve(&backend, connection)
            {
                let log = clusters.server.folder().join("endpoints.log");
                drop(std::fs::write(log, format!("{}: {error:#}\n", backend.host)));
            }
        });
        Ok(Self(clusters))
    }

    /// The server behind all clusters, where every Node shows.
    pub fn server(&self) -> &ApiServer {
        &self.0.server
    }

    /// The kubeconfig that Azure hands out for the managed cluster with this ARM ID. One for a
    /// self-managed cluster is had with its Nodes' `cluster_id`.
    ///
    /// It holds a static token, except that the user's of a cluster with Entra runs `kubelogin`.
    /// Its address also accepts any valid token that the simulated Entra issued for AKS.
    pub fn kubeconfig(&self, cluster_id: &str, credential: Credential) -> Result<String> {
        self.0.kubeconfig(cluster_id, credential)
    }

    /// Cuts off or restores the clusters in a scope: a cluster's ARM ID, its group's or its
    /// subscription's. Open connections are closed, and so is each new one.
    pub fn set_reachable(&self, scope: &str, reachable: bool) {
        self.0.shared.unreachable.send_modify(|scopes| {
            if reachable {
                scopes.remove(&scope.to_lowercase());
            } else {
                scopes.insert(scope.to_lowercase());
            }
        });
    }

    /// How many requests, watches aside, have come from other programs than Cluster API's.
    pub fn requests_of_provider(&self) -> usize {
        self.0.shared.requests_of_provider.load(Ordering::Relaxed)
    }

    /// The label that a Node made by hand needs in order to show in this cluster.
    pub fn node_label(cluster_id: &str) -> (&'static str, String) {
        (CLUSTER_LABEL, format!("{:.16}", digest(cluster_id.to_lowercase())))
    }
}

impl Clusters {
    fn kubeconfig(&self, id: &str, credential: Credential) -> Result<String> {
        let front = self.front(&id.to_lowercase())?;
        let cluster = self.shared.azure.get(id).unwrap_or_default();
        let has_entra = cluster["properties"]["aadProfile"].is_object();
        let login = if credential == Credential::User && has_entra {
            json!({"exec": {
                "apiVersion": "client.authentication.k8s.io/v1beta1",
                "command": "kubelogin",
                "args": ["get-token", "--login", "devicecode", "--server-id", AKS_SERVER_ID],
            }})
        } else {
            json!({"token": front.token})
        };
        let group = id.split('/').nth(4).unwrap_or_default();
        let name = id.rsplit('/').next().unwrap_or_default();
        let user = format!("cluster{credential:?}_{group}_{name}");
        let config = self.server.authority().kubeconfig(name, &front.url, &user, login);
        Ok(serde_saphyr::to_string(&config)?)
    }

    fn serve(&self, backend: &Backend, connection: Connection) -> Result<()> {
        let front = self.front(&backend.cluster_id.to_lowercase())?;
        let served = front.until_cut_off(connection, endpoint::acceptor(backend)?);
        lock(&self.tasks).spawn_on(served, &self.runtime);
        Ok(())
    }

    fn front(&self, id: &str) -> Result<Arc<Front>> {
        let mut fronts = lock(&self.fronts);
        if let Some(front) = fronts.get(id) {
            return Ok(front.clone());
        }
        let _runtime = self.runtime.enter();
        let (front, listener) = Front::bind(id, self.shared.clone())?;
        lock(&self.tasks).spawn(front.clone().serve(listener));
        fronts.insert(id.to_owned(), front.clone());
        Ok(front)
    }
}
