//! The simulated Azure, served to child processes.

use anyhow::Result;
use simulated_azure::{Azure, Endpoint};

use crate::folder;

/// An Azure that listens on loopback.
pub struct Cloud {
    azure: Azure,
    env: Vec<(String, String)>,
    _endpoint: Endpoint,
}

impl Cloud {
    pub async fn start() -> Result<Self> {
        let azure = Azure::new();
        let endpoint = azure.serve().await?;
        let folder = folder::create("azure")?;
        let env = [
            ("HTTPS_PROXY", endpoint.proxy_url().to_owned()),
            ("NO_PROXY", "127.0.0.1,localhost".to_owned()),
            ("SSL_CERT_FILE", folder::write(&folder, "ca.crt", endpoint.ca_pem())?),
            // Without these two, a managed identity would ask the machine's metadata address.
            ("IDENTITY_ENDPOINT", endpoint.identity_endpoint().to_owned()),
            ("IDENTITY_HEADER", "test-bed".to_owned()),
            ("AZURE_FEDERATED_TOKEN_FILE", folder::write(&folder, "token", "federated-token")?),
        ];
        let env = env.map(|(name, value)| (name.to_owned(), value)).into();
        Ok(Self { azure, env, _endpoint: endpoint })
    }

    pub fn azure(&self) -> &Azure {
        &self.azure
    }

    /// The environment that leads a program to this Azure in place of the real one.
    pub fn env(&self) -> Vec<(String, String)> {
        self.env.clone()
    }
}
