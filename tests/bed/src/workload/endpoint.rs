//! A kubeadm cluster's own endpoint, which the simulated Azure's proxy leads to.
//!
//! It stands for what `kubeadm init` sets up on a control plane VM: TLS under the cluster's CA,
//! which is in the VM's bootstrap data, and the ConfigMap that marks the cluster as initialized.

use std::sync::Arc;

use anyhow::{Context, Result};
use rcgen::string::PrintableString;
use rcgen::{CertificateParams, DnType, DnValue, ExtendedKeyUsagePurpose, Issuer, KeyPair};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use serde_json::{Value, json};
use simulated_azure::Backend;
use tokio_rustls::TlsAcceptor;

use crate::manifest;
use crate::objects::{items, text};

pub(super) const KUBEADM_CONFIG: &str = "/api/v1/namespaces/kube-system/configmaps/kubeadm-config";

/// Serves the name that the client asked for, and lets in only those with the CA's certificates.
pub(super) fn acceptor(backend: &Backend) -> Result<TlsAcceptor> {
    let config = manifest::parse(&backend.bootstrap_data)?.pop().unwrap_or_default();
    let file = |name: &str| {
        let path = format!("/etc/kubernetes/pki/{name}");
        let file = items(&config["write_files"]).iter().find(|file| file["path"] == path);
        let file = file.with_context(|| format!("the VM's bootstrap data has no {path}"))?;
        anyhow::Ok(text(&file["content"]).as_bytes())
    };
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_slice(file("ca.crt")?)?)?;

    // The subject that Cluster API gives a cluster's CA.
    let mut ca = CertificateParams::default();
    let name = DnValue::PrintableString(PrintableString::try_from("kubernetes")?);
    ca.distinguished_name.push(DnType::CommonName, name);
    let issuer = Issuer::new(ca, key_pair(PrivateKeyDer::from_pem_slice(file("ca.key")?)?)?);

    let (mut server, key) = (CertificateParams::new([backend.host.clone()])?, KeyPair::generate()?);
    server.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    let chain = vec![server.signed_by(&key, &issuer)?.der().clone()];
    #[allow(deprecated, reason = "ring is the provider that kube brings; loopback needs no better")]
    let config = ServerConfig::builder()
        .with_client_cert_verifier(WebPkiClientVerifier::builder(roots.into()).build()?)
        .with_single_cert(chain, PrivatePkcs8KeyDer::from(key.serialize_der()).into())?;
    Ok(Arc::new(config).into())
}

/// It is answered here, and not stored, since the clusters share their ConfigMaps.
pub(super) fn kubeadm_config() -> Value {
    let metadata = json!({"name": "kubeadm-config", "namespace": "kube-system"});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})
}

/// Cluster API writes an RSA key as PKCS #1, and rcgen reads only PKCS #8, which wraps that.
fn key_pair(key: PrivateKeyDer) -> Result<KeyPair> {
    const VERSION_AND_RSA: &[u8] =
        b"\x02\x01\x00\x30\x0d\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x01\x01\x05\x00";
    let wrap = |tag: u8, content: &[u8]| {
        anyhow::Ok([&[tag, 0x82], &u16::try_from(content.len())?.to_be_bytes(), content].concat())
    };
    let pkcs8 = wrap(0x30, &[VERSION_AND_RSA, &wrap(0x04, key.secret_der())?].concat())?;
    Ok(KeyPair::try_from(pkcs8)?)
}
