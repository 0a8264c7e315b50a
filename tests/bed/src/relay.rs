//! The way from one capaso to its API server, for a test to stop, cut or throttle.

use std::sync::Arc;

use anyhow::Result;
use http::header::{HOST, RETRY_AFTER};
use http::{Method, Request, Response, StatusCode};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use kube::Client;
use kube::client::Body;
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::{JoinHandle, JoinSet};

use crate::{ApiServer, Controller};

#[derive(Clone, Default)]
struct State {
    /// How many more writes get through, if that is limited.
    allowance: Option<usize>,
    /// How many writes are on their way to the server.
    sending: usize,
    is_cut: bool,
    /// Of how many requests one is answered with 429. Zero is none.
    throttle: usize,
    requests: usize,
    throttled: usize,
}

pub struct Relay {
    state: Arc<watch::Sender<State>>,
    listener: JoinHandle<()>,
}

impl Relay {
    /// From its next start, `capaso` goes through the relay, with its own token.
    pub async fn between(capaso: &Controller, server: &ApiServer) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let kubeconfig = std::fs::read_to_string(capaso.kubeconfig())?;
        let url = format!("http://{}", listener.local_addr()?);
        std::fs::write(capaso.kubeconfig(), kubeconfig.replace(server.url(), &url))?;
        let mut config = server.config()?;
        (config.auth_info.token, config.default_retry) = (None, false);
        let (client, state) = (Client::try_from(config)?, Arc::new(watch::Sender::default()));
        let shared = Arc::clone(&state);
        let listener = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                connections.spawn(converse(stream, client.clone(), Arc::clone(&shared)));
                while connections.try_join_next().is_some() {}
            }
        });
        Ok(Self { state, listener })
    }

    /// Lets so many more writes through. The last one is stored but never answered.
    pub fn allow(&self, writes: usize) {
        self.state.send_modify(|it| it.allowance = Some(writes));
    }

    /// Waits until the last write that was allowed has been stored.
    pub async fn until_spent(&self) {
        let _ =
            self.state.subscribe().wait_for(|it| it.allowance == Some(0) && it.sending == 0).await;
    }

    /// Breaks every connection and takes no new one, or ends that.
    pub fn set_cut(&self, is_cut: bool) {
        self.state.send_modify(|it| it.is_cut = is_cut);
    }

    /// Answers one in so many requests with 429.
    pub fn throttle(&self, one_in: usize) {
        self.state.send_modify(|it| it.throttle = one_in);
    }

    pub fn throttled(&self) -> usize {
        self.state.borrow().throttled
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.listener.abort();
    }
}

async fn converse(stream: TcpStream, client: Client, state: Arc<watch::Sender<State>>) {
    let _ = stream.set_nodelay(true);
    let mut changes = state.subscribe();
    let service = service_fn(|request| answer(request, client.clone(), state.clone()));
    tokio::select! {
        biased;
        _ = changes.wait_for(|it| it.is_cut) => {}
        _ = http1::Builder::new().serve_connection(TokioIo::new(stream), service) => {}
    }
}

enum Fate {
    Passes,
    Counts { is_last: bool },
    Hangs,
    Throttled,
}

async fn answer(
    request: Request<Incoming>,
    client: Client,
    state: Arc<watch::Sender<State>>,
) -> Result<Response<Body>> {
    let (mut head, body) = request.into_parts();
    head.headers.remove(HOST);
    let is_aside = ["/events", "/leases"].iter().any(|it| head.uri.path().contains(it));
    let is_write = head.method != Method::GET && !is_aside;
    let request = Request::from_parts(head, Body::from(body.collect().await?.to_bytes()));
    let mut fate = Fate::Passes;
    state.send_modify(|state| {
        state.requests += 1;
        if state.requests.checked_rem(state.throttle) == Some(0) {
            (fate, state.throttled) = (Fate::Throttled, state.throttled + 1);
        } else if let Some(left) = state.allowance.filter(|_| is_write) {
            fate = if left == 0 { Fate::Hangs } else { Fate::Counts { is_last: left == 1 } };
            state.sending += usize::from(left > 0);
            state.allowance = Some(left.saturating_sub(1));
        }
    });
    match fate {
        Fate::Passes => Ok(client.send(request).await?),
        Fate::Counts { is_last } => {
            // A task of its own, because this future is dropped when its sender is killed.
            let sent = tokio::spawn(async move {
                let answer = client.send(request).await;
                state.send_modify(|it| it.sending -= 1);
                answer
            });
            if is_last { std::future::pending().await } else { Ok(sent.await??) }
        }
        Fate::Hangs => std::future::pending().await,
        Fate::Throttled => {
            let status = json!({"status": "Failure", "code": 429, "reason": "TooManyRequests", "message": "too many requests"});
            let answer = Response::builder().status(StatusCode::TOO_MANY_REQUESTS);
            Ok(answer.header(RETRY_AFTER, 1).body(status.to_string().into_bytes().into())?)
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncWriteExt;

    use super::*;
    use crate::process::PATIENCE;

    #[tokio::test]
    async fn a_write_whose_sender_has_gone_does_not_stay_on_its_way() {
        let server = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", server.local_addr().unwrap());
        let client = Client::try_from(kube::Config::new(url.parse().unwrap())).unwrap();
        let state = Arc::new(watch::Sender::new(State { allowance: Some(2), ..State::default() }));
        let relay = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut sender = TcpStream::connect(relay.local_addr().unwrap()).await.unwrap();
        let conversation =
            tokio::spawn(converse(relay.accept().await.unwrap().0, client, state.clone()));

        sender.write_all(b"DELETE /pod HTTP/1.1\r\n\r\n").await.unwrap();
        let (mut arrived, _) = server.accept().await.unwrap();
        assert_eq!(state.borrow().sending, 1);
        drop(sender);
        conversation.await.unwrap();
        let _ = arrived.write_all(b"HTTP/1.1 204 No Content\r\n\r\n").await;

        let mut changes = state.subscribe();
        let done = tokio::time::timeout(PATIENCE, changes.wait_for(|it| it.sending == 0)).await;
        assert_eq!(done.unwrap().unwrap().allowance, Some(1));
    }
}
