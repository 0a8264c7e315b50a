//! Entra tokens for AKS clusters whose local accounts are off.
//!
//! Cluster API needs a token to reach such a cluster, and ASO exports none. This module is the only
//! place where capaso talks to anything but Kubernetes, and it runs only with `--entra-tokens`.

mod certificate;
mod error;
#[cfg(test)]
mod tests;
mod transport;

use std::collections::BTreeMap;
use std::env;
use std::sync::Arc;
use std::time::Duration;

use azure_core::cloud::CustomConfiguration;
use azure_core::credentials::{Secret, TokenCredential};
use azure_core::http::{ClientOptions, RetryOptions, Transport};
use azure_identity::{
    ClientAssertionCredential, ClientAssertionCredentialOptions, ClientSecretCredential,
    ClientSecretCredentialOptions, ManagedIdentityCredential, ManagedIdentityCredentialOptions,
    UserAssignedId, WorkloadIdentityCredential, WorkloadIdentityCredentialOptions,
};
use jiff::Timestamp;

const DEADLINE: Duration = Duration::from_secs(20);

/// Gets a token for `scope`, and says when it expires. `credential` is the data of an ASO
/// credential Secret, and `authority_host` a URL such as `https://login.microsoftonline.com`.
///
/// The same failure always gives the same text, which holds no secret, so it suits a condition.
pub async fn token(
    credential: &BTreeMap<String, Vec<u8>>,
    authority_host: &str,
    scope: &str,
) -> Result<(String, Timestamp), String> {
    let source = source(&Keys(credential), authority_host)?;
    let token = tokio::time::timeout(DEADLINE, source.get_token(&[scope], None))
        .await
        .map_err(|_| format!("no Entra token arrived within {} seconds", DEADLINE.as_secs()))?
        .map_err(error::describe)?;
    let expiry = Timestamp::from_second(token.expires_on.unix_timestamp());
    match (token.token.secret(), expiry) {
        (token, Ok(expiry)) if !token.is_empty() => Ok((token.to_owned(), expiry)),
        _ => Err(error::UNREADABLE.to_owned()),
    }
}

struct Keys<'a>(&'a BTreeMap<String, Vec<u8>>);

impl Keys<'_> {
    fn text(&self, key: &str) -> Result<String, String> {
        match self.0.get(key).map(|value| str::from_utf8(value)) {
            None | Some(Ok("")) => Err(format!("the credential needs a value for {key}")),
            Some(Ok(text)) => Ok(text.to_owned()),
            Some(Err(_)) => Err(format!("the credential's {key} is not UTF-8 text")),
        }
    }
}

/// Picks the way to sign in as ASO does: by the first key that is present, even if it is empty.
fn source(keys: &Keys, authority_host: &str) -> Result<Arc<dyn TokenCredential>, String> {
    let tenant = keys.text("AZURE_TENANT_ID")?;
    let client = keys.text("AZURE_CLIENT_ID")?;

    if keys.0.contains_key("AZURE_CLIENT_SECRET") {
        let secret = Secret::new(keys.text("AZURE_CLIENT_SECRET")?);
        let options = ClientSecretCredentialOptions { client_options: options(authority_host) };
        return Ok(ClientSecretCredential::new(&tenant, client, secret, Some(options))
            .map_err(error::describe)?);
    }
    if let Some(pem) = keys.0.get("AZURE_CLIENT_CERTIFICATE") {
        let assertion = certificate::Assertion::new(pem, authority_host, &tenant, &client)?;
        let options = ClientAssertionCredentialOptions { client_options: options(authority_host) };
        return Ok(ClientAssertionCredential::new(tenant, client, assertion, Some(options))
            .map_err(error::describe)?);
    }
    if keys.0.contains_key("AZURE_USER_ASSIGNED_IDENTITY_CREDENTIALS") {
        return Err("AZURE_USER_ASSIGNED_IDENTITY_CREDENTIALS names a file in ASO's pod, which capaso \
                    cannot read; use another type of identity, or maintain the kubeconfig Secret yourself"
            .to_owned());
    }
    match keys.0.get("AUTH_MODE").map(Vec::as_slice) {
        Some(b"podidentity") => managed_identity(client, options(authority_host)),
        None | Some(b"" | b"workloadidentity") => {
            workload_identity(tenant, client, options(authority_host))
        }
        Some(_) => {
            Err("the credential's AUTH_MODE must be podidentity or workloadidentity".to_owned())
        }
    }
}

fn managed_identity(
    client: String,
    client_options: ClientOptions,
) -> Result<Arc<dyn TokenCredential>, String> {
    // Given an endpoint without its header, the SDK would silently ask the node's metadata service.
    if env::var("IDENTITY_ENDPOINT").is_ok() && env::var("IDENTITY_HEADER").is_err() {
        return Err("capaso has IDENTITY_ENDPOINT set, so it needs IDENTITY_HEADER too".to_owned());
    }
    let options = ManagedIdentityCredentialOptions {
        user_assigned_id: Some(UserAssignedId::ClientId(client)),
        client_options,
    };
    Ok(ManagedIdentityCredential::new(Some(options)).map_err(error::describe)?)
}

fn workload_identity(
    tenant: String,
    client: String,
    client_options: ClientOptions,
) -> Result<Arc<dyn TokenCredential>, String> {
    let Some(file) = env::var_os("AZURE_FEDERATED_TOKEN_FILE") else {
        return Err("workload identity needs AZURE_FEDERATED_TOKEN_FILE in capaso's pod: project a token with \
                    the audience api://AzureADTokenExchange, and federate capaso's ServiceAccount with the identity"
            .to_owned());
    };
    let options = WorkloadIdentityCredentialOptions {
        credential_options: ClientAssertionCredentialOptions { client_options },
        client_id: Some(client),
        tenant_id: Some(tenant),
        token_file_path: Some(file.into()),
    };
    Ok(WorkloadIdentityCredential::new(Some(options)).map_err(error::describe)?)
}

fn options(authority_host: &str) -> ClientOptions {
    let mut cloud = CustomConfiguration::default();
    cloud.authority_host = authority_host.to_owned();
    ClientOptions {
        cloud: Some(Arc::new(cloud.into())),
        // The caller backs off and tries again.
        retry: RetryOptions::none(),
        transport: Some(Transport::new(Arc::new(transport::Hyper))),
        ..ClientOptions::default()
    }
}
