//! From a kubeconfig Secret to requests of its cluster.
//!
//! A `kube::Client` costs about 100 kB with one open watch, in buffers, queues and a cache of TLS
//! sessions. A process holds thousands, so this puts kube's parts together without those.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use capaso_plan::SecretData;
use futures::future::BoxFuture;
use http::header::HOST;
use http::{Request, Response, Uri};
use http_body_util::BodyExt;
use http_body_util::combinators::UnsyncBoxBody;
use hyper::client::conn::http1::{self, SendRequest};
use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use kube::client::{Body, ConfigExt};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use tokio::sync::Mutex;
use tower::util::BoxService;
use tower::{BoxError, ServiceBuilder, ServiceExt};

const UNUSABLE: &str = "the key `value` of its Secret holds no usable kubeconfig";
/// An answer's headers must fit.
const READ_BUFFER: usize = 4096;
const ANSWER_LIMIT: Duration = Duration::from_secs(30);

pub(crate) type AnswerBody = UnsyncBoxBody<Bytes, BoxError>;
pub(crate) type Answer = Response<AnswerBody>;
pub(crate) type Connection = BoxService<Request<Body>, Answer, BoxError>;

/// Nothing is dialled before the first request.
pub(crate) async fn open(secret: &SecretData) -> Result<Connection, &'static str> {
    let text = secret.get("value").and_then(|value| str::from_utf8(value).ok()).ok_or(UNUSABLE)?;
    let kubeconfig = Kubeconfig::from_yaml(text).map_err(|_| UNUSABLE)?;
    if !is_self_contained(&kubeconfig) {
        return Err(
            "its kubeconfig uses exec, auth-provider or a file path, which are never followed",
        );
    }
    let config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await;
    let config = config.map_err(|_| UNUSABLE)?;
    let connection = if config.proxy_url.is_some() { proxied(config) } else { direct(&config) };
    connection.map_err(|_| UNUSABLE)
}

fn direct(config: &Config) -> Result<Connection, BoxError> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    let mut tls = config.rustls_client_config()?;
    tls.resumption = rustls::client::Resumption::disabled();
    let mut https = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
    if let Some(name) = config.tls_server_name.clone() {
        https = https.with_server_name_resolver(FixedServerNameResolver::new(name.try_into()?));
    }
    let (https, kept) = (https.enable_http1().wrap_connector(tcp), Arc::default());
    let client =
        tower::service_fn(move |request| exchange(https.clone(), Arc::clone(&kept), request));
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .service(client);
    Ok(service.boxed())
}

/// Uses the `kept` connection while it lasts. A pool would dial a second one for the watch that
/// follows a list.
async fn exchange(
    https: HttpsConnector<HttpConnector>,
    kept: Arc<Mutex<Option<SendRequest<Body>>>>,
    mut request: Request<Body>,
) -> Result<Answer, BoxError> {
    let (mut kept, url) = (kept.lock().await, request.uri().clone());
    let mut open = kept.take();
    if let Some(sender) = &mut open
        && sender.ready().await.is_err()
    {
        open = None;
    }
    let sender = match open {
        Some(sender) => sender,
        None => dial(https, url.clone()).await?,
    };
    let (host, path) = url.authority().zip(url.path_and_query()).ok_or("no server")?;
    request.headers_mut().insert(HOST, host.as_str().parse()?);
    *request.uri_mut() = path.clone().into();
    Ok(boxed(kept.insert(sender).send_request(request).await?))
}

fn dial(
    https: HttpsConnector<HttpConnector>,
    url: Uri,
) -> BoxFuture<'static, Result<SendRequest<Body>, BoxError>> {
    let stream: BoxFuture<_> = Box::pin(https.oneshot(url));
    Box::pin(async {
        let mut http = http1::Builder::new();
        let (sender, connection) =
            http.read_buf_exact_size(Some(READ_BUFFER)).handshake(stream.await?).await?;
        tokio::spawn(connection);
        Ok(sender)
    })
}

/// Only kube's own client knows all the ways through a proxy.
fn proxied(mut config: Config) -> Result<Connection, BoxError> {
    config.default_retry = false;
    let client = Client::try_from(config)?;
    let send = move |request| {
        let client = client.clone();
        async move { Ok(boxed(client.send(request).await?)) }
    };
    Ok(tower::service_fn(send).boxed())
}

fn boxed<B>(answer: Response<B>) -> Answer
where
    B: hyper::body::Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    answer.map(|body| body.map_err(Into::into).boxed_unsync())
}

/// The words of an error stay the same from one attempt to the next, since they go into a condition.
pub(crate) async fn send(
    connection: &mut Connection,
    request: http::request::Builder,
    body: Vec<u8>,
) -> Result<Answer, &'static str> {
    let request = request.body(Body::from(body)).map_err(|_| "no request can be made of it")?;
    match tokio::time::timeout(ANSWER_LIMIT, call(connection, request)).await {
        Ok(answer) => answer.map_err(|_| "no connection can be made to it"),
        Err(_) => Err("it does not answer"),
    }
}

/// Boxed, or the compiler cannot prove that the caller's future is `Send`.
fn call(
    connection: &mut Connection,
    request: Request<Body>,
) -> BoxFuture<'_, Result<Answer, BoxError>> {
    Box::pin(connection.oneshot(request))
}

/// Whoever can write the Secret could otherwise run programs in this pod, or read its files.
fn is_self_contained(kubeconfig: &Kubeconfig) -> bool {
    let mut users = kubeconfig.auth_infos.iter().filter_map(|named| named.auth_info.as_ref());
    let mut clusters = kubeconfig.clusters.iter().filter_map(|named| named.cluster.as_ref());
    clusters.all(|cluster| cluster.certificate_authority.is_none())
        && users.all(|user| {
            let files = [&user.token_file, &user.client_certificate, &user.client_key];
            user.exec.is_none()
                && user.auth_provider.is_none()
                && files.iter().all(|it| it.is_none())
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kubeconfig_that_reaches_into_the_pod_is_refused() {
        let accepts = |cluster: &str, user: &str| {
            let text = format!(
                "clusters: [{{name: c, cluster: {{{cluster}}}}}]\nusers: [{{name: u, user: {{{user}}}}}]"
            );
            is_self_contained(&Kubeconfig::from_yaml(&text).unwrap())
        };
        assert!(accepts("certificate-authority-data: eA==", "token: t"));
        assert!(!accepts("certificate-authority: /ca", "token: t"));
        for user in [
            "exec: {command: x}",
            "auth-provider: {name: x}",
            "tokenFile: /t",
            "client-key: /k",
            "client-certificate: /c",
        ] {
            assert!(!accepts("", user), "{user}");
        }
    }

    #[tokio::test]
    async fn a_request_carries_the_token_or_goes_through_the_proxy() {
        use tokio::io::AsyncReadExt;

        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let here = format!("http://{address}");
        let direct =
            ["GET /prefix/api HTTP/1.1", "authorization: Bearer t", &format!("host: {address}")];
        let tunnel = ["CONNECT 127.0.0.1:1 HTTP/1.1"];
        for (cluster, lines) in [
            (format!("server: '{here}/prefix'"), &direct[..]),
            (format!("server: 'http://127.0.0.1:1', proxy-url: '{here}'"), &tunnel),
        ] {
            let text = format!(
                "clusters: [{{name: c, cluster: {{{cluster}, insecure-skip-tls-verify: true}}}}]\n\
                users: [{{name: u, user: {{token: t}}}}]\n\
                contexts: [{{name: x, context: {{cluster: c, user: u}}}}]\ncurrent-context: x"
            );
            let mut connection = open(&[("value".to_owned(), text.into())].into()).await.unwrap();
            let heard = async {
                let mut heard = Vec::with_capacity(1024);
                listener.accept().await.unwrap().0.read_buf(&mut heard).await.unwrap();
                String::from_utf8(heard).unwrap()
            };
            let (_, heard) =
                tokio::join!(send(&mut connection, Request::get("/api"), vec![]), heard);
            assert!(lines.iter().all(|line| heard.lines().any(|it| it == *line)), "{heard}");
        }
    }
}
