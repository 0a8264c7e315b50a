//! Signs in with a certificate. The SDK's own way needs OpenSSL, so this signs the client assertion
//! (RFC 7523) with ring and leaves the exchange to the SDK.

use std::fmt;

use azure_core::http::ClientMethodOptions;
use azure_identity::ClientAssertion;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use ring::digest::{SHA256, digest};
use ring::rand::SystemRandom;
use ring::signature::{RSA_PSS_SHA256, RsaKeyPair};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::{Value, json};

const LIFETIME_SECONDS: i64 = 600;

/// A signed JWT, good for one request.
pub struct Assertion(String);

impl Assertion {
    pub fn new(
        pem: &[u8],
        authority_host: &str,
        tenant: &str,
        client: &str,
    ) -> Result<Self, String> {
        let (key, certificate) = parse(pem)?;
        let random = SystemRandom::new();
        let unsigned = |_| "could not sign with the key in AZURE_CLIENT_CERTIFICATE".to_owned();
        let id: [u8; 16] = ring::rand::generate(&random).map_err(unsigned)?.expose();
        let now = jiff::Timestamp::now().as_second();

        let header = json!({
            "alg": "PS256",
            "typ": "JWT",
            "x5t#S256": URL_SAFE_NO_PAD.encode(digest(&SHA256, &certificate)),
            // Lets an application trust the certificate by subject and issuer.
            "x5c": [STANDARD.encode(&certificate)],
        });
        let claims = json!({
            "aud": format!("{}/{tenant}/oauth2/v2.0/token", authority_host.trim_end_matches('/')),
            "iss": client,
            "sub": client,
            "jti": URL_SAFE_NO_PAD.encode(id),
            "nbf": now,
            "exp": now + LIFETIME_SECONDS,
        });
        let encode = |part: Value| URL_SAFE_NO_PAD.encode(part.to_string());
        let message = format!("{}.{}", encode(header), encode(claims));
        let mut signature = vec![0; key.public().modulus_len()];
        key.sign(&RSA_PSS_SHA256, &random, message.as_bytes(), &mut signature).map_err(unsigned)?;
        Ok(Self(format!("{message}.{}", URL_SAFE_NO_PAD.encode(signature))))
    }
}

/// The key, and the certificate of the chain that belongs to it.
fn parse(pem: &[u8]) -> Result<(RsaKeyPair, CertificateDer<'static>), String> {
    let key = match PrivateKeyDer::from_pem_slice(pem) {
        Ok(PrivateKeyDer::Pkcs8(key)) => RsaKeyPair::from_pkcs8(key.secret_pkcs8_der()).ok(),
        Ok(PrivateKeyDer::Pkcs1(key)) => RsaKeyPair::from_der(key.secret_pkcs1_der()).ok(),
        _ => None,
    };
    let key = key.ok_or(
        "AZURE_CLIENT_CERTIFICATE must be PEM with an unencrypted RSA key of 2048 to 4096 bits; \
         convert a PKCS#12 file with `openssl pkcs12 -nodes`",
    )?;
    // A certificate contains its public key in the very encoding that ring gives.
    let public = key.public().as_ref();
    let certificate = CertificateDer::pem_slice_iter(pem)
        .map_while(Result::ok)
        .find(|certificate| certificate.windows(public.len()).any(|window| window == public))
        .ok_or("AZURE_CLIENT_CERTIFICATE holds no certificate for its private key")?;
    Ok((key, certificate))
}

impl fmt::Debug for Assertion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Assertion(..)")
    }
}

#[async_trait::async_trait]
impl ClientAssertion for Assertion {
    async fn secret(&self, _: Option<ClientMethodOptions<'_>>) -> azure_core::Result<String> {
        Ok(self.0.clone())
    }
}
