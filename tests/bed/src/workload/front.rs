//! One cluster's address: it checks the token, hides other clusters' Nodes, and passes the rest on.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::Result;
use http::header::{AUTHORIZATION, CONTENT_TYPE, HOST, USER_AGENT};
use http::{Method, Request, Response, StatusCode};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use kube::client::Body;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

use super::{AKS_SERVER_ID, Shared, Workload, endpoint};
use crate::authority::random_token;

const NODES: &str = "/api/v1/nodes";

pub(super) trait Stream: AsyncRead + AsyncWrite + Unpin + Send + 'static {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send + 'static> Stream for T {}

pub(super) struct Front {
    pub(super) url: String,
    pub(super) token: String,
    cluster_id: String,
    shared: Arc<Shared>,
}

impl Front {
    pub(super) fn bind(cluster_id: &str, shared: Arc<Shared>) -> Result<(Arc<Self>, TcpListener)> {
        let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
        listener.set_nonblocking(true)?;
        let url = format!("https://{}", listener.local_addr()?);
        let front = Self { url, token: random_token()?, cluster_id: cluster_id.into(), shared };
        Ok((Arc::new(front), TcpListener::from_std(listener)?))
    }

    pub(super) async fn serve(self: Arc<Self>, listener: TcpListener) {
        let mut connections = JoinSet::new();
        loop {
            match listener.accept().await {
                Ok((stream, _)) => {
                    let _ = stream.set_nodelay(true);
                    connections.spawn(self.clone().until_cut_off(stream, self.shared.tls.clone()));
                }
                Err(_) => tokio::time::sleep(crate::process::POLL).await,
            }
            while connections.try_join_next().is_some() {}
        }
    }

    pub(super) async fn until_cut_off(self: Arc<Self>, stream: impl Stream, tls: TlsAcceptor) {
        let id = format!("{}/", self.cluster_id);
        let covers_us =
            |scopes: &BTreeSet<String>| scopes.iter().any(|s| id.starts_with(&format!("{s}/")));
        let mut unreachable = self.shared.unreachable.subscribe();
        tokio::select! {
            biased;
            _ = unreachable.wait_for(covers_us) => {}
            // A client that hangs up is no news.
            _ = self.converse(stream, tls) => {}
        }
    }

    async fn converse(self: &Arc<Self>, stream: impl Stream, tls: TlsAcceptor) -> Result<()> {
        let stream = tls.accept(stream).await?;
        // Only the endpoint of a kubeadm cluster asks for a certificate.
        let is_kubeadm = stream.get_ref().1.peer_certificates().is_some();
        let service = service_fn(|request| self.clone().answer(request, is_kubeadm));
        Ok(http1::Builder::new().serve_connection(TokioIo::new(stream), service).await?)
    }

    async fn answer(
        self: Arc<Self>,
        request: Request<Incoming>,
        is_kubeadm: bool,
    ) -> Result<Response<Body>> {
        let (mut head, body) = request.into_parts();
        self.count(&head);
        head.headers.remove(HOST);
        let bearer = head.headers.remove(AUTHORIZATION);
        let token = bearer.as_ref().and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
        if !is_kubeadm && !token.is_some_and(|token| self.accepts(token)) {
            return refusal(StatusCode::UNAUTHORIZED, "Unauthorized");
        }

        if is_kubeadm && head.method == Method::GET && head.uri.path() == endpoint::KUBEADM_CONFIG {
            return respond(StatusCode::OK, endpoint::kubeadm_config());
        }

        let (label, ours) = Workload::node_label(&self.cluster_id);
        if head.uri.path() == NODES {
            let query = with_selector(head.uri.query(), &format!("{label}%3D{ours}"));
            head.uri = format!("{NODES}?{query}").parse()?;
        } else if let Some(rest) = head.uri.path().strip_prefix(&format!("{NODES}/")) {
            let name = rest.split('/').next().unwrap_or_default();
            let get = Request::get(format!("{NODES}/{name}")).body(Vec::new())?;
            let node = self.shared.backend.request::<Value>(get).await;
            if node.is_ok_and(|node| node["metadata"]["labels"][label] != ours) {
                return refusal(StatusCode::NOT_FOUND, "NotFound");
            }
        }
        let body = Body::from(body.collect().await?.to_bytes());
        Ok(self.shared.backend.send(Request::from_parts(head, body)).await?)
    }

    /// A Go client's agent starts with the name of its program.
    fn count(&self, request: &http::request::Parts) {
        let agent = request.headers.get(USER_AGENT).and_then(|it| it.to_str().ok());
        let program = agent.and_then(|it| it.split('/').next()).unwrap_or_default();
        let is_watch = request.uri.query().is_some_and(|it| it.contains("watch=true"));
        if !is_watch && program != "core" && !program.starts_with("kubeadm") {
            self.shared.requests_of_provider.fetch_add(1, Ordering::Relaxed);
        }
    }

    fn accepts(&self, token: &str) -> bool {
        let issued = || self.shared.azure.token(token);
        token == self.token
            || issued().is_some_and(|t| t.is_valid() && t.scope.starts_with(AKS_SERVER_ID))
    }
}

/// Adds a requirement to a query's label selector.
fn with_selector(query: Option<&str>, requirement: &str) -> String {
    let pairs = query.unwrap_or_default().split('&').filter(|pair| !pair.is_empty());
    let (given, mut others): (Vec<_>, Vec<_>) =
        pairs.partition(|pair| pair.starts_with("labelSelector="));
    let selector = match given.first().filter(|pair| !pair.ends_with("labelSelector=")) {
        Some(given) => format!("{given},{requirement}"),
        None => format!("labelSelector={requirement}"),
    };
    others.push(&selector);
    others.join("&")
}

fn refusal(status: StatusCode, reason: &str) -> Result<Response<Body>> {
    let body = json!({
        "apiVersion": "v1", "kind": "Status", "status": "Failure",
        "code": status.as_u16(), "reason": reason, "message": status.canonical_reason(),
    });
    respond(status, body)
}

fn respond(status: StatusCode, body: Value) -> Result<Response<Body>> {
    let response = Response::builder().status(status).header(CONTENT_TYPE, "application/json");
    Ok(response.body(Body::from(body.to_string().into_bytes()))?)
}
