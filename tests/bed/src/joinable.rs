//! A cluster that the real kubeadm can join, and that is as closed as AKS.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use rcgen::{CertificateParams, DistinguishedName, DnType, KeyPair};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use crate::api_server::{ApiServer, ApiServerOptions};
use crate::authority::Authority;
use crate::network::is_isolated;
use crate::objects::{Objects, text};
use crate::process::{Process, go_server};
use crate::{folder, tools};

/// An API server with anonymous access off, bootstrap tokens, the Node authorizer and
/// NodeRestriction, and a controller manager that approves and signs the kubelets' certificates.
pub struct Joinable {
    server: ApiServer,
    /// Leads the cluster's host name to the server.
    proxy: String,
    _signer: Process,
    _tasks: JoinSet<()>,
}

/// The files of a machine, as far as kubeadm sees them.
pub struct NodeDisk {
    root: PathBuf,
    proxy: String,
}

impl Joinable {
    /// Nodes find it on port 443 of any name in `domain`.
    pub async fn start(authority: Arc<Authority>, domain: &str) -> Result<Self> {
        let keys = folder::create("joinable-keys")?;
        let (certificate, key) = authority.issue_for(&[&format!("*.{domain}")])?;
        let certificate = folder::write(&keys, "host.crt", certificate.pem())?;
        let key = folder::write(&keys, "host.key", key.serialize_pem())?;
        let flags = [
            &format!("--tls-sni-cert-key={certificate},{key}"),
            "--anonymous-auth=false",
            "--enable-bootstrap-token-auth",
            // Beside RBAC.
            "--authorization-mode=Node",
            "--enable-admission-plugins=NodeRestriction",
        ];
        let (flags, ca) = (flags.map(str::to_owned).into(), Some(authority.clone()));
        let server =
            ApiServer::start_as("joinable", ApiServerOptions { flags, authority: ca }).await?;

        let mut command = go_server(&tools::fetch(tools::kubernetes).await?.controller_manager);
        command.arg("--kubeconfig").arg(server.kubeconfig()).args([
            "--controllers=csrapproving,csrsigning",
            "--cluster-signing-cert-file",
            &folder::write(&keys, "ca.crt", authority.pem())?,
            "--cluster-signing-key-file",
            &folder::write(&keys, "ca.key", authority.key_pem())?,
            "--leader-elect=false",
            "--secure-port=0",
        ]);
        let log = server.folder().join("kube-controller-manager.log");
        let _signer = Process::spawn(&mut command, &log)?;

        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let proxy = format!("http://{}", listener.local_addr()?);
        let address = server.url().trim_start_matches("https://").to_owned();
        let mut _tasks = JoinSet::new();
        _tasks.spawn(serve(listener, format!(".{domain}:443 "), address));
        Ok(Self { server, proxy, _signer, _tasks })
    }

    pub fn server(&self) -> &ApiServer {
        &self.server
    }

    /// A client that signs in as this `user` of a kubeconfig does.
    pub async fn objects_as(&self, user: Value) -> Result<Objects> {
        let config = self.server.authority().kubeconfig("joinable", self.server.url(), "it", user);
        let config = Kubeconfig::from_yaml(&config.to_string())?;
        let config = Config::from_custom_kubeconfig(config, &KubeConfigOptions::default()).await?;
        Ok(Objects::new(Client::try_from(config)?))
    }

    /// Asks for a node's certificate as a kubelet does, and waits for it. Returns the `user` of a
    /// kubeconfig. The caller sets the time limit.
    pub async fn certificate(&self, asker: &Objects, node: &str) -> Result<Value> {
        const KIND: &str = "CertificateSigningRequest";
        let (mut params, key) = (CertificateParams::default(), KeyPair::generate()?);
        params.distinguished_name = DistinguishedName::new();
        params.distinguished_name.push(DnType::OrganizationName, "system:nodes");
        params.distinguished_name.push(DnType::CommonName, format!("system:node:{node}"));
        let name = format!("{node}-{:.8}", tools::digest(key.public_key_pem()));
        let spec = json!({
            "request": BASE64_STANDARD.encode(params.serialize_request(&key)?.pem()?),
            "signerName": "kubernetes.io/kube-apiserver-client-kubelet",
            "usages": ["digital signature", "client auth"],
        });
        let (version, metadata) = ("certificates.k8s.io/v1", json!({"name": name}));
        asker
            .create(
                &json!({"apiVersion": version, "kind": KIND, "metadata": metadata, "spec": spec}),
            )
            .await?;
        let issued = |all: &[Value]| {
            let request = all.iter().find(|it| it["metadata"]["name"] == name)?;
            Some(text(request["status"].get("certificate")?).to_owned())
        };
        Ok(json!({
            "client-certificate-data": asker.until(KIND, "", issued).await?,
            "client-key-data": BASE64_STANDARD.encode(key.serialize_pem()),
        }))
    }

    /// The disk of a new machine. Only in a [network namespace](crate::network), where this process
    /// may change its root and kubeadm can reach nothing else.
    pub fn disk(&self) -> Result<NodeDisk> {
        ensure!(is_isolated(), "kubeadm runs only in a network namespace");
        let disk = NodeDisk { root: folder::create("node")?, proxy: self.proxy.clone() };
        // A table with no routes. Without any, kubeadm would demand an address beyond loopback.
        disk.write("/proc/net/route", "Iface\tDestination\tGateway\n")?;
        Ok(disk)
    }
}

impl NodeDisk {
    pub fn write(&self, path: &str, content: &str) -> Result<()> {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
        Ok(fs::write(path, content)?)
    }

    pub fn read(&self, path: &str) -> Result<String> {
        fs::read_to_string(self.path(path)).with_context(|| format!("the node has no {path}"))
    }

    /// Runs kubeadm with this disk as its root. An error has all that it printed.
    pub async fn kubeadm(&self, arguments: &[&str]) -> Result<String> {
        let mut command = go_server(&tools::fetch(tools::kubeadm).await?);
        command.env("HTTPS_PROXY", &self.proxy).arg("--rootfs").arg(&self.root).args(arguments);
        let output = tokio::process::Command::from(command).kill_on_drop(true).output().await?;
        let printed =
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        ensure!(output.status.success(), "kubeadm {arguments:?} failed:\n{printed}");
        Ok(printed)
    }

    fn path(&self, path: &str) -> PathBuf {
        self.root.join(Path::new(path.trim_start_matches('/')))
    }
}

/// A proxy for the targets with this ending, all of which it leads to `address`.
async fn serve(listener: TcpListener, ending: String, address: String) {
    let mut tunnels = JoinSet::new();
    while let Ok((client, _)) = listener.accept().await {
        let (mut client, ending, address) =
            (BufReader::new(client), ending.clone(), address.clone());
        tunnels.spawn(async move {
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") && client.read_line(&mut head).await? > 0 {}
            ensure!(head.starts_with("CONNECT ") && head.contains(&ending));
            let mut server = TcpStream::connect(address).await?;
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
            Ok(copy_bidirectional(&mut client, &mut server).await?)
        });
    }
}
