//! The listener: a CONNECT proxy whose every tunnel ends here, and the managed identity endpoint.
//! It never opens a connection of its own. A tunnel to a load balancer is handed to the test.

use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::Context;
use bytes::Bytes;
use http::Method;
use http::header::{AUTHORIZATION, CONTENT_TYPE, LOCATION, RETRY_AFTER};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose,
};
use rustls::pki_types::PrivatePkcs8KeyDer;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

use crate::cloud::Cloud;
use crate::entra::Form;
use crate::message::{Error, Request};
use crate::{Azure, Backend, Endpoint, Response, guest};

const IDENTITY_PATH: &str = "/managed-identity/token";

type HttpRequest = http::Request<Incoming>;
type HttpResponse = http::Response<Full<Bytes>>;

struct Tunnel {
    end: End,
    upgrade: OnUpgrade,
}

enum End {
    Azure(&'static Cloud, &'static str),
    Vm(Backend),
}

pub async fn serve(azure: Azure) -> anyhow::Result<Endpoint> {
    let (ca_pem, tls) = certificates().context("making the simulated Azure's certificates")?;
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.context("listening on loopback")?;
    let proxy_url = format!("http://{}", listener.local_addr()?);
    let listener = tokio::spawn(async move {
        let mut connections = JoinSet::new();
        loop {
            if let Ok((stream, _)) = listener.accept().await {
                // A connection's error is its client going away, which is the client's to report.
                connections.spawn(connection(azure.clone(), tls.clone(), stream));
            }
            while connections.try_join_next().is_some() {}
        }
    });
    Ok(Endpoint {
        identity_endpoint: format!("{proxy_url}{IDENTITY_PATH}"),
        proxy_url,
        ca_pem,
        listener,
    })
}

/// A new CA, and a server with its certificate for every host.
fn certificates() -> anyhow::Result<(String, TlsAcceptor)> {
    let ca_key = KeyPair::generate()?;
    let mut ca = CertificateParams::default();
    ca.distinguished_name.push(DnType::CommonName, "Simulated Azure CA");
    ca.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    ca.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    let ca_pem = ca.self_signed(&ca_key)?.pem();

    let key = KeyPair::generate()?;
    let hosts: Vec<_> = Cloud::ALL.iter().flat_map(Cloud::hosts).map(String::from).collect();
    let mut server = CertificateParams::new(hosts)?;
    server.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    let certificate = server.signed_by(&key, &Issuer::new(ca, ca_key))?;

    #[expect(deprecated, reason = "loopback needs no post-quantum key exchange")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(
            vec![certificate.der().clone()],
            PrivatePkcs8KeyDer::from(key.serialize_der()).into(),
        )?;
    Ok((ca_pem, Arc::new(config).into()))
}

async fn connection(azure: Azure, tls: TlsAcceptor, stream: TcpStream) -> anyhow::Result<()> {
    stream.set_nodelay(true)?;
    let (opened, mut tunnels) = mpsc::unbounded_channel();
    let outer = service_fn(|request| std::future::ready(to_http(plain(&azure, request, &opened))));
    http1::Builder::new().serve_connection(TokioIo::new(stream), outer).with_upgrades().await?;

    let Ok(Tunnel { end, upgrade }) = tunnels.try_recv() else {
        return Ok(());
    };
    let stream = TokioIo::new(upgrade.await?);
    let (cloud, host) = match end {
        End::Azure(cloud, host) => (cloud, host),
        End::Vm(backend) => {
            let server = azure.state().backend_server.clone();
            server.context("nothing serves as a VM")?(backend, stream);
            return Ok(());
        }
    };
    let stream = tls.accept(stream).await?;
    let inner = service_fn(|request| tunnelled(&azure, cloud, host, request));
    Ok(http1::Builder::new().serve_connection(TokioIo::new(stream), inner).await?)
}

/// Answers a request that came without TLS.
fn plain(azure: &Azure, request: HttpRequest, opened: &mpsc::UnboundedSender<Tunnel>) -> Response {
    let uri = request.uri();
    let Some(wanted) = uri.host().map(str::to_lowercase) else {
        if uri.path() != IDENTITY_PATH || !request.headers().contains_key("x-identity-header") {
            return Error::new(
                400,
                "BadRequest",
                "This is a proxy, and the identity endpoint needs its header.",
            )
            .into();
        }
        let query = Form::parse(uri.query().unwrap_or_default().as_bytes());
        return azure.change(|state| state.entra.managed_identity(&query));
    };
    let known = Cloud::ALL
        .iter()
        .find_map(|cloud| Some((cloud, cloud.hosts().find(|host| *host == wanted)?)));
    let port = uri.port_u16().filter(|_| request.method() == Method::CONNECT);
    let is_public_ip = Cloud::ALL.iter().any(|cloud| wanted.ends_with(cloud.public_ip_domain));
    let end = match (known, port) {
        (Some((cloud, host)), Some(443)) => End::Azure(cloud, host),
        (None, Some(port)) if is_public_ip => {
            match guest::backend(&azure.state().arm.store, &wanted, port) {
                Some(backend) => End::Vm(backend),
                None => return Error::new(502, "BadGateway", "No VM answers there.").into(),
            }
        }
        _ => {
            let message = format!("The simulated Azure does not serve {uri}.");
            azure.change(|state| state.refused_hosts.push(wanted));
            return Error::new(403, "Forbidden", message).into();
        }
    };
    // The receiver outlives this call.
    let _ = opened.send(Tunnel { end, upgrade: hyper::upgrade::on(request) });
    Response { status: 200, ..Response::default() }
}

async fn tunnelled(
    azure: &Azure,
    cloud: &Cloud,
    host: &str,
    request: HttpRequest,
) -> anyhow::Result<HttpResponse> {
    let (head, body) = request.into_parts();
    let body = body.collect().await?.to_bytes();
    let path = percent_decode_str(head.uri.path()).decode_utf8_lossy();
    if host != cloud.arm {
        return Ok(to_http(
            azure.change(|state| state.entra.handle(host, &path, &Form::parse(&body))),
        )?);
    }
    let authorization = head.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    let client = azure.state().entra.authenticate(cloud, authorization.unwrap_or_default());
    let query = Form::parse(head.uri.query().unwrap_or_default().as_bytes());
    let request = Request {
        method: head.method.clone(),
        host,
        path: &path,
        api_version: query.get("api-version"),
        body: serde_json::from_slice(&body).ok(),
    };
    Ok(to_http(azure.answer(&request, client.map(Some)))?)
}

fn to_http(response: Response) -> Result<HttpResponse, http::Error> {
    let mut head = http::Response::builder().status(response.status);
    // Without this, ASO doubles its wait between polls up to a minute.
    if response.operation().is_some() || response.outcome().is_none() {
        head = head.header(RETRY_AFTER, 1);
    }
    if let Some(url) = response.async_operation {
        head = head.header("azure-asyncoperation", url);
    }
    if let Some(url) = response.location {
        head = head.header(LOCATION, url);
    }
    if response.body.is_null() {
        return head.body(Full::default());
    }
    head.header(CONTENT_TYPE, "application/json; charset=utf-8")
        .body(response.body.to_string().into())
}
