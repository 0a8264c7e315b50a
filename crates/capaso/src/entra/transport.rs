//! The SDK's HTTP client, on the hyper and rustls that the Kubernetes client brings anyway.
//!
//! It honours `HTTPS_PROXY` and `NO_PROXY`, and on Linux `SSL_CERT_FILE`. Plain HTTP is used only
//! for a managed identity's local endpoint, and never goes through a proxy.

use std::error::Error as StdError;
use std::iter::successors;

use azure_core::error::ErrorKind;
use azure_core::http::headers::Headers;
use azure_core::http::{AsyncRawResponse, HttpClient, Request};
use azure_core::{Bytes, Error};
use http_body_util::{BodyExt, Full, Limited};
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connect, HttpConnector};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioExecutor;
use rustls::ClientConfig;
use rustls_platform_verifier::ConfigVerifierExt;

type Failure = Box<dyn StdError + Send + Sync>;

const LARGEST_ANSWER: usize = 1 << 20;

/// Keeps no connection: a token lasts an hour or more.
#[derive(Debug)]
pub struct Hyper;

#[async_trait::async_trait]
impl HttpClient for Hyper {
    async fn execute_request(&self, request: &Request) -> azure_core::Result<AsyncRawResponse> {
        route(request).await.map_err(|failure| {
            let outermost: &dyn StdError = &*failure;
            let cause =
                successors(Some(outermost), |&error| error.source()).last().unwrap_or(outermost);
            let host = request.url().host_str().unwrap_or_default();
            // rustls follows "certificate expired" and the like with the present time.
            let cause = cause.to_string();
            let cause = cause.split(": verification time").next().unwrap_or_default();
            Error::with_message(ErrorKind::Connection, format!("cannot reach {host}: {cause}"))
        })
    }
}

async fn route(request: &Request) -> Result<AsyncRawResponse, Failure> {
    let mut builder =
        http::Request::builder().method(request.method().as_str()).uri(request.url().as_str());
    for (name, value) in request.headers().iter() {
        builder = builder.header(name.as_str(), value.as_str());
    }
    let outgoing = builder.body(Full::new(Bytes::from(request.body())))?;

    let mut tcp = HttpConnector::new();
    if request.url().scheme() == "http" {
        return send(tcp, outgoing).await;
    }
    tcp.enforce_http(false);
    let tls = ClientConfig::with_platform_verifier()?;
    let Some(proxy) = Matcher::from_env().intercept(outgoing.uri()) else {
        return send(HttpsConnector::from((tcp, tls)), outgoing).await;
    };
    // The inner connector speaks TLS only to a proxy whose URL says https.
    let mut tunnel = Tunnel::new(proxy.uri().clone(), HttpsConnector::from((tcp, tls.clone())));
    if let Some(login) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(login.clone());
    }
    send(HttpsConnector::from((tunnel, tls)), outgoing).await
}

async fn send<C>(
    connector: C,
    request: http::Request<Full<Bytes>>,
) -> Result<AsyncRawResponse, Failure>
where
    C: Connect + Clone + Send + Sync + 'static,
{
    let response = Client::builder(TokioExecutor::new()).build(connector).request(request).await?;
    let status = response.status();
    let mut body = Limited::new(response.into_body(), LARGEST_ANSWER).collect().await?.to_bytes();
    if !status.is_success() {
        body = super::error::codes_only(&body).into();
    }
    Ok(AsyncRawResponse::from_bytes(status.as_u16().into(), Headers::new(), body))
}
