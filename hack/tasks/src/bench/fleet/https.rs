//! A server on loopback, for the API server in memory and for the workload endpoint.

use std::convert::Infallible;
use std::sync::Arc;

use anyhow::Result;
use bytes::Bytes;
use capaso_bed::Authority;
use futures::{Stream, StreamExt};
use http::{Request, Response, StatusCode};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::json;
use tokio::net::TcpSocket;
use tokio::task::JoinSet;

pub type Answer = Response<UnsyncBoxBody<Bytes, Infallible>>;

/// Serves until it is dropped.
pub struct Https {
    address: Address,
    _listening: JoinSet<()>,
}

#[derive(Clone)]
pub struct Address {
    url: String,
    authority: Arc<Authority>,
}

impl Address {
    pub fn kubeconfig(&self, token: &str) -> String {
        self.authority.kubeconfig("fleet", &self.url, "user", json!({"token": token})).to_string()
    }
}

impl Https {
    pub async fn start(
        authority: Arc<Authority>,
        answer: impl Fn(Request<Bytes>) -> Answer + Clone + Send + Sync + 'static,
    ) -> Result<Self> {
        let socket = TcpSocket::new_v4()?;
        socket.bind(([127, 0, 0, 1], 0).into())?;
        let (listener, tls) = (socket.listen(4096)?, authority.acceptor()?);
        let url = format!("https://{}", listener.local_addr()?);
        let service = service_fn(move |request: Request<Incoming>| {
            let answer = answer.clone();
            async move {
                let (head, body) = request.into_parts();
                let body = body.collect().await?.to_bytes();
                hyper::Result::Ok(answer(Request::from_parts(head, body)))
            }
        });
        let mut _listening = JoinSet::new();
        _listening.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                let (tls, service) = (tls.clone(), service.clone());
                connections.spawn(async move {
                    stream.set_nodelay(true)?;
                    let stream = TokioIo::new(tls.accept(stream).await?);
                    anyhow::Ok(http1::Builder::new().serve_connection(stream, service).await?)
                });
                while connections.try_join_next().is_some() {}
            }
        });
        Ok(Self { address: Address { url, authority }, _listening })
    }

    pub fn address(&self) -> Address {
        self.address.clone()
    }
}

pub fn whole(code: u16, body: String) -> Answer {
    let mut answer = Response::new(Full::from(body).boxed_unsync());
    *answer.status_mut() = StatusCode::from_u16(code).unwrap_or_default();
    answer
}

/// A watch's answer. It ends when the request's `timeoutSeconds` have passed.
pub fn lines(
    request: &Request<Bytes>,
    lines: impl Stream<Item = String> + Send + 'static,
) -> Answer {
    let seconds = parameter(request, "timeoutSeconds").and_then(|it| it.parse().ok());
    let end = tokio::time::sleep(std::time::Duration::from_secs(seconds.unwrap_or(1800)));
    let frames = lines.take_until(end).map(|line| Ok(Frame::data(Bytes::from(line + "\n"))));
    Response::new(StreamBody::new(frames).boxed_unsync())
}

pub fn parameter(request: &Request<Bytes>, name: &str) -> Option<String> {
    let mut pairs = form_urlencoded::parse(request.uri().query()?.as_bytes());
    pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

pub fn header(request: &Request<Bytes>, name: http::HeaderName) -> &str {
    request.headers().get(name).and_then(|it| it.to_str().ok()).unwrap_or_default()
}
