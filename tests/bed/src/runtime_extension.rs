//! An extension of Cluster API's Runtime SDK that records lifecycle hooks, and blocks each until told.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use http::{Request, Response};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use kube::client::Body;
use serde_json::{Value, json};
use simulated_azure::Azure;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

use crate::Bed;
use crate::objects::items;
use crate::process::{PATIENCE, POLL};

const API: &str = "hooks.runtime.cluster.x-k8s.io/v1alpha1";

/// In the order of a cluster's life.
pub const LIFECYCLE_HOOKS: [&str; 9] = [
    "BeforeClusterCreate",
    "AfterControlPlaneInitialized",
    "BeforeClusterUpgrade",
    "BeforeControlPlaneUpgrade",
    "AfterControlPlaneUpgrade",
    "BeforeWorkersUpgrade",
    "AfterWorkersUpgrade",
    "AfterClusterUpgrade",
    "BeforeClusterDelete",
];

#[derive(Clone, Debug)]
pub struct HookCall {
    pub hook: &'static str,
    pub request: Value,
    /// What was in the subscription when the call arrived, by ARM ID.
    pub azure: BTreeMap<String, Value>,
}

/// It serves until it is dropped.
pub struct RuntimeExtension {
    handlers: Arc<Handlers>,
    _server: JoinSet<()>,
}

struct Handlers {
    azure: Azure,
    subscription: String,
    calls: watch::Sender<Vec<HookCall>>,
    released: watch::Sender<BTreeSet<String>>,
}

impl RuntimeExtension {
    /// Registers it for the Clusters of one namespace, under that namespace's name, and returns once
    /// Cluster API has discovered its handlers. `subscription` is an ARM ID.
    pub async fn start(bed: &Bed, namespace: &str, subscription: &str) -> Result<Self> {
        let server = bed.management.server();
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("https://{}", listener.local_addr()?);
        let handlers = Arc::new(Handlers {
            azure: bed.cloud.azure().clone(),
            subscription: subscription.to_owned(),
            calls: watch::Sender::default(),
            released: watch::Sender::default(),
        });
        let mut task = JoinSet::new();
        task.spawn(handlers.clone().serve(listener, server.authority().acceptor()?));

        let objects = server.objects()?;
        let config = json!({
            "apiVersion": "runtime.cluster.x-k8s.io/v1beta2",
            "kind": "ExtensionConfig",
            "metadata": {"name": namespace},
            "spec": {
                "clientConfig": {"url": url, "caBundle": server.authority().bundle()},
                "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
            },
        });
        objects.apply(&config).await?;
        let is_discovered = |it: &Value| {
            it["metadata"]["name"] == namespace && !items(&it["status"]["handlers"]).is_empty()
        };
        let discovered =
            objects.until("ExtensionConfig", "", |all| all.iter().any(is_discovered).then_some(()));
        let discovered = tokio::time::timeout(PATIENCE, discovered).await;
        discovered.context("Cluster API did not discover the extension")??;
        Ok(Self { handlers, _server: task })
    }

    /// Oldest first. Cluster API repeats a hook every second while it is blocked.
    pub fn calls(&self) -> Vec<HookCall> {
        self.handlers.calls.borrow().clone()
    }

    /// Waits until a hook has been called this often, and returns the first call.
    pub async fn until_called(&self, hook: &str, times: usize) -> Result<HookCall> {
        let mut calls = self.handlers.calls.subscribe();
        let is_it = |call: &&HookCall| call.hook == hook;
        let calls = calls.wait_for(|all| all.iter().filter(is_it).count() >= times).await?;
        calls.iter().find(is_it).cloned().context("the hook was not called")
    }

    /// Lets this hook pass from now on.
    pub fn release(&self, hook: &str) {
        self.handlers.released.send_modify(|released| released.extend([hook.to_owned()]));
    }
}

impl Handlers {
    async fn serve(self: Arc<Self>, listener: TcpListener, tls: TlsAcceptor) {
        let mut connections = JoinSet::new();
        loop {
            match listener.accept().await {
                Ok((stream, _)) => {
                    drop(connections.spawn(self.clone().converse(stream, tls.clone())))
                }
                Err(_) => tokio::time::sleep(POLL).await,
            }
            while connections.try_join_next().is_some() {}
        }
    }

    async fn converse(self: Arc<Self>, stream: TcpStream, tls: TlsAcceptor) -> Result<()> {
        let stream = TokioIo::new(tls.accept(stream).await?);
        let service = service_fn(|request| self.clone().answer(request));
        Ok(http1::Builder::new().serve_connection(stream, service).await?)
    }

    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Result<Response<Body>> {
        let path = request.uri().path().to_owned();
        let request = serde_json::from_slice(&request.into_body().collect().await?.to_bytes())?;
        let answer = match path.strip_prefix(&format!("/{API}/")) {
            Some("discovery") => discovery(),
            rest => {
                let (name, _handler) = rest.and_then(|it| it.split_once('/')).unwrap_or_default();
                let hook = LIFECYCLE_HOOKS.into_iter().find(|it| it.eq_ignore_ascii_case(name));
                self.call(hook.with_context(|| format!("{path} is no hook"))?, request)
            }
        };
        Ok(Response::new(Body::from(answer.to_string().into_bytes())))
    }

    fn call(&self, hook: &'static str, request: Value) -> Value {
        let blocks = !self.released.borrow().contains(hook);
        let call = HookCall { hook, request, azure: self.azure.resources(&self.subscription) };
        self.calls.send_modify(|calls| calls.push(call));
        // The one hook that cannot block has no such field, and ignores it.
        json!({"status": "Success", "retryAfterSeconds": u8::from(blocks)})
    }
}

fn discovery() -> Value {
    let handlers = LIFECYCLE_HOOKS.map(|hook| {
        let request_hook = json!({"apiVersion": API, "hook": hook});
        json!({"name": hook.to_lowercase(), "requestHook": request_hook, "timeoutSeconds": 30})
    });
    json!({"status": "Success", "handlers": handlers})
}
