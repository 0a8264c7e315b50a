//! Certificates and tokens, new for every run.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use rcgen::{
    BasicConstraints, Certificate, CertificateParams, CertifiedIssuer, DnType,
    ExtendedKeyUsagePurpose, IsCa, KeyPair,
};
use rustls::pki_types::PrivatePkcs8KeyDer;
use serde_json::{Value, json};
use tokio_rustls::TlsAcceptor;

use crate::folder;

/// A certificate authority for servers on loopback.
pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    pub fn new() -> Result<Self> {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "capaso test bed");
        Ok(Self(CertifiedIssuer::self_signed(params, KeyPair::generate()?)?))
    }

    /// The certificate, as PEM.
    pub fn pem(&self) -> String {
        self.0.pem()
    }

    /// The private key, as PEM.
    pub fn key_pem(&self) -> String {
        self.0.key().serialize_pem()
    }

    /// The certificate as a kubeconfig or a `caBundle` holds it.
    pub fn bundle(&self) -> String {
        BASE64_STANDARD.encode(self.pem())
    }

    /// A kubeconfig for a server whose certificate this has signed.
    pub fn kubeconfig(&self, cluster: &str, url: &str, user: &str, credential: Value) -> Value {
        let server = json!({"server": url, "certificate-authority-data": self.bundle()});
        json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": cluster, "cluster": server}],
            "users": [{"name": user, "user": credential}],
            "contexts": [{"name": cluster, "context": {"cluster": cluster, "user": user}}],
            "current-context": cluster,
        })
    }

    pub(crate) fn der(&self) -> Vec<u8> {
        self.0.der().to_vec()
    }

    pub(crate) fn issue(&self) -> Result<(Certificate, KeyPair)> {
        self.issue_for(&["127.0.0.1", "localhost"])
    }

    pub(crate) fn issue_for(&self, hosts: &[&str]) -> Result<(Certificate, KeyPair)> {
        let hosts: Vec<String> = hosts.iter().map(|host| (*host).to_owned()).collect();
        let mut params = CertificateParams::new(hosts)?;
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        let key = KeyPair::generate()?;
        Ok((params.signed_by(&key, &self.0)?, key))
    }

    /// For a server in this process.
    pub fn acceptor(&self) -> Result<TlsAcceptor> {
        let (certificate, key) = self.issue()?;
        let key = PrivatePkcs8KeyDer::from(key.serialize_der());
        #[allow(
            deprecated,
            reason = "ring is the provider that kube brings; loopback needs no better"
        )]
        let config = rustls::ServerConfig::builder()
            .with_no_client_auth()
            .with_single_cert(vec![certificate.der().clone()], key.into())?;
        Ok(Arc::new(config).into())
    }

    /// Writes `tls.crt` and `tls.key`, the names that controller-runtime looks for.
    pub(crate) fn issue_into(&self, folder: &Path) -> Result<(String, String)> {
        let (certificate, key) = self.issue()?;
        Ok((
            folder::write(folder, "tls.crt", certificate.pem())?,
            folder::write(folder, "tls.key", key.serialize_pem())?,
        ))
    }
}

pub(crate) fn random_token() -> Result<String> {
    let mut bytes = [0; 24];
    File::open("/dev/urandom")?.read_exact(&mut bytes)?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}
