//! Real HTTP and TLS against the listener.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, Request, request};
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http1;
use hyper_util::rt::TokioIo;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use simulated_azure::{Endpoint, Proof};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use super::*;

/// Entra's host and Resource Manager's.
const CLOUDS: [(&str, &str); 3] = [
    ("login.microsoftonline.com", "management.azure.com"),
    ("login.microsoftonline.us", "management.usgovcloudapi.net"),
    ("login.chinacloudapi.cn", "management.chinacloudapi.cn"),
];

struct Answer {
    status: u16,
    headers: HeaderMap,
    body: Value,
}

async fn send(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    head: request::Builder,
    body: String,
) -> http::Response<hyper::body::Incoming> {
    let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await.unwrap();
    tokio::spawn(connection.with_upgrades());
    sender.send_request(head.body(Full::<Bytes>::from(body)).unwrap()).await.unwrap()
}

async fn read(response: http::Response<hyper::body::Incoming>) -> Answer {
    let (head, body) = response.into_parts();
    let body =
        serde_json::from_slice(&body.collect().await.unwrap().to_bytes()).unwrap_or_default();
    Answer { status: head.status.as_u16(), headers: head.headers, body }
}

async fn plain(
    endpoint: &Endpoint,
    head: request::Builder,
) -> http::Response<hyper::body::Incoming> {
    let address = endpoint.proxy_url().strip_prefix("http://").unwrap();
    send(TcpStream::connect(address).await.unwrap(), head, String::new()).await
}

async fn https(
    endpoint: &Endpoint,
    method: Method,
    url: &str,
    token: &str,
    body: String,
) -> Answer {
    let url: http::Uri = url.parse().unwrap();
    let host = url.host().unwrap().to_owned();
    let tunnel = hyper::upgrade::on(plain(endpoint, Request::connect(format!("{host}:443"))).await)
        .await
        .unwrap();
    let mut roots = rustls::RootCertStore::empty();
    roots.add(CertificateDer::from_pem_slice(endpoint.ca_pem().as_bytes()).unwrap()).unwrap();
    #[expect(deprecated, reason = "loopback needs no post-quantum key exchange")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_root_certificates(roots)
        .with_no_client_auth();
    let name = ServerName::try_from(host).unwrap();
    let stream =
        TlsConnector::from(Arc::new(config)).connect(name, TokioIo::new(tunnel)).await.unwrap();
    let head = Request::builder().method(method).uri(url.path_and_query().unwrap().as_str());
    read(send(stream, head.header("authorization", format!("Bearer {token}")), body).await).await
}

async fn sign_in(
    endpoint: &Endpoint,
    (entra, audience): (&str, &str),
    secret: &str,
) -> Result<String, Value> {
    let discovery = format!("https://{entra}/tenant/v2.0/.well-known/openid-configuration");
    let discovery = https(endpoint, Method::GET, &discovery, "", String::new()).await.body;
    let form = format!(
        "grant_type=client_credentials&client_id=me&client_secret={secret}&scope=https%3A%2F%2F{audience}%2F.default+openid"
    );
    let body =
        https(endpoint, Method::POST, discovery["token_endpoint"].as_str().unwrap(), "", form)
            .await
            .body;
    body["access_token"].as_str().map(String::from).ok_or(body["error"].clone())
}

async fn get_group(endpoint: &Endpoint, token: &str) -> Answer {
    let url = format!("https://management.azure.com{GROUP}?api-version={API_VERSION}");
    https(endpoint, Method::GET, &url, token, String::new()).await
}

#[tokio::test]
async fn a_client_creates_a_cluster_in_each_cloud() {
    for (entra, arm) in CLOUDS {
        let azure = with_network();
        let endpoint = azure.serve().await.unwrap();
        let token = sign_in(&endpoint, (entra, arm), "any").await.unwrap();
        let url = format!("https://{arm}{CLUSTER}?api-version={API_VERSION}");
        let started = https(&endpoint, Method::PUT, &url, &token, cluster_body().to_string()).await;
        assert_eq!(started.status, 201);
        let operation = started.headers["azure-asyncoperation"].to_str().unwrap();
        let poll = || https(&endpoint, Method::GET, operation, &token, String::new());

        let hold = azure.hold(CLUSTER);
        let running = poll().await;
        assert_eq!(running.body["status"], "InProgress");
        assert_eq!(running.headers["retry-after"], "1");
        drop(hold);
        assert_eq!(poll().await.body["status"], "Succeeded");

        let journal = azure.journal(CLUSTER);
        let callers = Vec::from_iter(
            journal.iter().map(|call| (call.host.as_str(), call.client_id.as_deref())),
        );
        assert_eq!(callers, [(arm, Some("me")); 3]);
        let issued = azure.token(&token).unwrap();
        assert_eq!(
            (issued.authority_host.as_str(), issued.scope),
            (entra, format!("https://{arm}/.default"))
        );
    }
}

#[tokio::test]
async fn only_the_right_secret_and_a_fitting_token_pass() {
    let azure = with_network();
    let endpoint = azure.serve().await.unwrap();
    azure.register_client("me", "right");
    assert_eq!(sign_in(&endpoint, CLOUDS[0], "wrong").await.unwrap_err(), "invalid_client");
    let good = sign_in(&endpoint, CLOUDS[0], "right").await.unwrap();
    let foreign = sign_in(&endpoint, CLOUDS[1], "right").await.unwrap();
    let misdirected = sign_in(&endpoint, (CLOUDS[0].0, "vault.example"), "right").await.unwrap();
    azure.set_token_lifetime("me", Duration::ZERO);
    let expired = sign_in(&endpoint, CLOUDS[0], "right").await.unwrap();
    azure.reject_client("me");
    assert_eq!(sign_in(&endpoint, CLOUDS[0], "right").await.unwrap_err(), "unauthorized_client");

    assert_eq!(get_group(&endpoint, &good).await.status, 200);
    for (token, code) in [
        (foreign, "InvalidAuthenticationToken"),
        (misdirected, "InvalidAuthenticationTokenAudience"),
        (expired, "ExpiredAuthenticationToken"),
    ] {
        assert_eq!(get_group(&endpoint, &token).await.body["error"]["code"], code);
    }
}

#[tokio::test]
async fn a_managed_identity_gets_its_token_over_plain_http() {
    let azure = with_network();
    let endpoint = azure.serve().await.unwrap();
    let path = endpoint.identity_endpoint().strip_prefix(endpoint.proxy_url()).unwrap();
    let head =
        Request::get(format!("{path}?client_id=me&resource=https://management.core.windows.net/"));
    let body = read(plain(&endpoint, head.header("x-identity-header", "any")).await).await.body;
    assert_eq!(get_group(&endpoint, body["access_token"].as_str().unwrap()).await.status, 200);
    assert_eq!(azure.tokens("me")[0].proof, Proof::ManagedIdentity);
}

#[tokio::test]
async fn any_other_host_is_refused() {
    let azure = Azure::new();
    let endpoint = azure.serve().await.unwrap();
    assert_eq!(plain(&endpoint, Request::connect("elsewhere.invalid:443")).await.status(), 403);
    assert_eq!(azure.refused_hosts(), ["elsewhere.invalid"]);
}
