//! etcd and kube-apiserver.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use kube::Client;
use kube::config::Config;
use rcgen::KeyPair;
use serde_json::{Value, json};

use crate::authority::{Authority, random_token};
use crate::network::free_port;
use crate::objects::Objects;
use crate::process::{Afterwards, Process, go_server};
use crate::{audit, crd, folder, lock, tools};

#[derive(Clone, Default)]
pub struct ApiServerOptions {
    /// More flags for kube-apiserver.
    pub flags: Vec<String>,
    /// Signs the serving certificate, and is trusted for client certificates. By default a new one.
    pub authority: Option<Arc<Authority>>,
}

/// A Kubernetes API server with RBAC, and no controller.
pub struct ApiServer {
    folder: PathBuf,
    url: String,
    token: String,
    authority: Arc<Authority>,
    kubectl: PathBuf,
    command: Mutex<Command>,
    server: Mutex<Option<Arc<Process>>>,
    etcd: Process,
    etcd_port: u16,
    _remove_data: Afterwards,
}

impl ApiServer {
    pub async fn start(options: ApiServerOptions) -> Result<Self> {
        Self::start_as("api-server", options).await
    }

    pub(crate) async fn start_as(part: &str, options: ApiServerOptions) -> Result<Self> {
        let (kubernetes, etcd) =
            tools::fetch(|| Ok((tools::kubernetes()?, tools::etcd()?))).await?;
        let folder = folder::create(part)?;
        let authority = options.authority.map_or_else(|| Authority::new().map(Arc::new), Ok)?;
        let (token, port, etcd_port) = (random_token()?, free_port()?, free_port()?);

        let data = folder.join("etcd");
        // The second try is for an etcd that was still writing.
        let remove = r#"rm -rf "$1" || { sleep 1; rm -rf "$1"; }"#;
        let _remove_data = Afterwards::run(remove, data.as_os_str())?;
        let etcd = start_etcd(&etcd, &data, etcd_port).await?;

        let mut command = go_server(&kubernetes.api_server);
        command.args(security_flags(&folder, &authority, &token)?).args(audit::flags(&folder)?);
        command.args([
            &format!("--etcd-servers=http://127.0.0.1:{etcd_port}"),
            &format!("--secure-port={port}"),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            // It would refuse to publish a loopback address.
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--enable-priority-and-fairness=false",
            "--profiling=false",
            // Both leave work for controllers that do not run here.
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
        ]);
        command.args(options.flags);
        let (command, server) = (Mutex::new(command), Mutex::default());

        let url = format!("https://127.0.0.1:{port}");
        let kubectl = kubernetes.kubectl;
        let this = Self {
            folder,
            url,
            token,
            authority,
            kubectl,
            command,
            server,
            etcd,
            etcd_port,
            _remove_data,
        };
        folder::write(&this.folder, "kubeconfig", this.kubeconfig_for(&this.token))?;
        this.restart().await?;
        Ok(this)
    }

    /// Kills kube-apiserver if it runs, starts it again, and waits until it answers.
    pub async fn restart(&self) -> Result<()> {
        lock(&self.server).take();
        let log = self.folder.join("kube-apiserver.log");
        let server = Arc::new(Process::spawn(&mut lock(&self.command), &log)?);
        *lock(&self.server) = Some(server.clone());
        let client = self.client()?;
        // The namespace appears a moment after the server says that it is ready.
        for path in ["/readyz", "/api/v1/namespaces/default"] {
            server.until_ready(|| answers(&client, path)).await?;
        }
        Ok(())
    }

    /// Makes etcd forget all that came before a resource version.
    pub async fn compact(&self, resource_version: &str) -> Result<()> {
        let body = json!({"revision": resource_version, "physical": true}).to_string();
        let (status, answer) =
            crate::network::post(self.etcd_port, "/v3/kv/compaction", &body).await?;
        anyhow::ensure!(status == 200, "etcd did not compact: {answer}");
        Ok(())
    }

    /// Holds the logs and the kubeconfig.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn authority(&self) -> &Arc<Authority> {
        &self.authority
    }

    /// The administrator's kubeconfig file.
    pub fn kubeconfig(&self) -> PathBuf {
        self.folder.join("kubeconfig")
    }

    /// The text of a kubeconfig for this server with a bearer token.
    pub fn kubeconfig_for(&self, token: &str) -> String {
        self.authority.kubeconfig("bed", &self.url, "user", json!({"token": token})).to_string()
    }

    /// A new administrator's client. It belongs to the current Tokio runtime.
    pub fn client(&self) -> Result<Client> {
        Ok(Client::try_from(self.config()?)?)
    }

    pub(crate) fn config(&self) -> Result<Config> {
        let mut config = Config::new(self.url.parse()?);
        config.root_cert = Some(vec![self.authority.der()]);
        config.auth_info.token = Some(self.token.clone().into());
        Ok(config)
    }

    /// A new administrator's client for plain JSON. It belongs to the current Tokio runtime.
    pub fn objects(&self) -> Result<Objects> {
        Ok(Objects::new(self.client()?))
    }

    /// `kubectl` as the administrator; add its arguments.
    pub fn kubectl(&self) -> Command {
        let mut command = Command::new(&self.kubectl);
        command.env_clear().env("HOME", &self.folder).env("KUBECONFIG", self.kubeconfig());
        command
    }

    /// Creates CRDs, and waits until all their versions are served.
    pub async fn install_crds(&self, crds: &[Value]) -> Result<()> {
        let objects = self.objects()?;
        for created in futures::future::join_all(crds.iter().map(|crd| objects.create(crd))).await {
            // On a busy machine a large one times out, and the client's next attempt finds it there.
            if let Err(error) = created
                && !matches!(error.downcast_ref(), Some(crate::Refusal { code: 409, .. }))
            {
                return Err(error);
            }
        }
        let kinds: Vec<_> = crds.iter().flat_map(crd::served_kinds).collect();
        objects.until_served(&kinds).await
    }

    /// Fails if one of the processes has ended.
    pub fn check(&self) -> Result<()> {
        self.etcd.check()?;
        lock(&self.server).iter().try_for_each(|server| server.check())
    }
}

async fn start_etcd(program: &Path, data: &Path, port: u16) -> Result<Process> {
    let mut command = go_server(program);
    command.arg("--data-dir").arg(data).args([
        &format!("--listen-client-urls=http://127.0.0.1:{port}"),
        &format!("--advertise-client-urls=http://127.0.0.1:{port}"),
        "--listen-peer-urls=http://127.0.0.1:0",
        "--unsafe-no-fsync",
        "--quota-backend-bytes=8589934592",
        // A lone member still waits out an election before it serves.
        "--heartbeat-interval=50",
        "--election-timeout=250",
        "--log-level=error",
    ]);
    let etcd = Process::spawn(&mut command, &data.with_extension("log"))?;
    etcd.until_ready(|| crate::network::is_ready(port)).await?;
    Ok(etcd)
}

fn security_flags(folder: &Path, authority: &Authority, token: &str) -> Result<Vec<String>> {
    let (certificate, key) = authority.issue_into(folder)?;
    let signer = KeyPair::generate()?;
    let mut flags = vec![
        "--authorization-mode=RBAC".to_owned(),
        "--service-account-issuer=https://kubernetes.default.svc".to_owned(),
        format!("--tls-cert-file={certificate}"),
        format!("--tls-private-key-file={key}"),
    ];
    for (flag, file, content) in [
        ("client-ca-file", "ca.crt", authority.pem()),
        ("token-auth-file", "tokens.csv", format!("{token},admin,admin,system:masters\n")),
        ("service-account-signing-key-file", "sa.key", signer.serialize_pem()),
        ("service-account-key-file", "sa.pub", signer.public_key_pem()),
    ] {
        flags.push(format!("--{flag}={}", folder::write(folder, file, content)?));
    }
    Ok(flags)
}

async fn answers(client: &Client, path: &str) -> bool {
    let Ok(request) = http::Request::get(path).body(Vec::new()) else {
        return false;
    };
    client.request_text(request).await.is_ok()
}
