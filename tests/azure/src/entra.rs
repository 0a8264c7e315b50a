//! Entra's client credentials flow, managed identities, and the check of a token.

use std::collections::HashMap;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::json;

use crate::Response;
use crate::cloud::Cloud;
use crate::message::Error;

const DEFAULT_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// An access token that Entra or the managed identity endpoint issued.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub access_token: String,
    pub client_id: String,
    /// Empty for a managed identity.
    pub tenant_id: String,
    /// As asked for, such as `https://management.core.windows.net//.default`.
    pub scope: String,
    /// Such as `login.microsoftonline.us`. Empty for a managed identity.
    pub authority_host: String,
    pub proof: Proof,
    pub expires_at: SystemTime,
}

/// How a client proved who it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Proof {
    Secret(String),
    /// A JWT: signed with a certificate, or the federated token of workload identity.
    Assertion(String),
    ManagedIdentity,
}

/// A query or a posted form.
pub struct Form(HashMap<String, String>);

impl Form {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
    }

    /// The field's value; empty if it is absent.
    pub fn get(&self, field: &str) -> &str {
        self.0.get(field).map_or("", String::as_str)
    }
}

#[derive(Default)]
pub struct Client {
    secret: Option<String>,
    pub rejected: bool,
    pub lifetime: Option<Duration>,
}

#[derive(Default)]
pub struct Entra {
    clients: HashMap<String, Client>,
    tokens: Vec<Token>,
}

impl Token {
    /// Whether it has not expired yet.
    pub fn is_valid(&self) -> bool {
        SystemTime::now() < self.expires_at
    }
}

impl Entra {
    pub fn client(&mut self, client_id: &str) -> &mut Client {
        self.clients.entry(client_id.into()).or_default()
    }

    pub fn register(&mut self, client_id: &str, secret: &str) {
        let client = self.client(client_id);
        client.secret = Some(secret.into());
        client.rejected = false;
    }

    pub fn issued_to(&self, client_id: &str) -> Vec<Token> {
        self.tokens.iter().filter(|token| token.client_id == client_id).cloned().collect()
    }

    pub fn find(&self, access_token: &str) -> Option<&Token> {
        self.tokens.iter().find(|token| token.access_token == access_token)
    }

    /// The client whose token this is, if the cloud's Resource Manager accepts it.
    pub fn authenticate(&self, cloud: &Cloud, authorization: &str) -> Result<String, Error> {
        let refuse = |code, message: &str| Err(Error::new(401, code, message));
        let Some(bearer) = authorization.strip_prefix("Bearer ") else {
            return refuse(
                "AuthenticationFailed",
                "Authentication failed. The 'Authorization' header is missing.",
            );
        };
        let from_this_cloud = |token: &&Token| {
            token.proof == Proof::ManagedIdentity
                || cloud.authorities.contains(&token.authority_host.as_str())
        };
        match self.find(bearer).filter(from_this_cloud) {
            None => refuse("InvalidAuthenticationToken", "The access token is invalid."),
            Some(token) if !token.is_valid() => {
                refuse("ExpiredAuthenticationToken", "The access token has expired.")
            }
            Some(token) if !cloud.is_audience(&token.scope) => {
                let message = format!(
                    "The access token has been obtained for wrong audience or resource '{}'.",
                    token.scope
                );
                refuse("InvalidAuthenticationTokenAudience", &message)
            }
            Some(token) => Ok(token.client_id.clone()),
        }
    }

    /// Answers a request to an authority host.
    pub fn handle(&mut self, host: &str, path: &str, form: &Form) -> Response {
        let (tenant, endpoint) = path.trim_start_matches('/').split_once('/').unwrap_or_default();
        match endpoint {
            "v2.0/.well-known/openid-configuration" => {
                let configuration = json!({
                    "authorization_endpoint": format!("https://{host}/{tenant}/oauth2/v2.0/authorize"),
                    "token_endpoint": format!("https://{host}/{tenant}/oauth2/v2.0/token"),
                    "issuer": format!("https://{host}/{tenant}/v2.0"),
                });
                Response::new(200, configuration)
            }
            // MSAL cannot read its token cache without this.
            "discovery/instance" => {
                let metadata =
                    json!({"preferred_network": host, "preferred_cache": host, "aliases": [host]});
                Response::new(200, json!({"metadata": [metadata]}))
            }
            "oauth2/v2.0/token" => self.client_credentials(host, tenant, form),
            _ => refusal(404, "invalid_request", &format!("The simulated Entra has no '{path}'.")),
        }
    }

    fn client_credentials(&mut self, host: &str, tenant: &str, form: &Form) -> Response {
        let client_id = form.get("client_id");
        // MSAL adds OpenID's scopes to the one that was asked for.
        let scope = form.get("scope").split(' ').find(|scope| scope.ends_with("/.default"));
        if form.get("grant_type") != "client_credentials" || client_id.is_empty() {
            return refusal(
                400,
                "invalid_request",
                "AADSTS900144: A 'client_id' and the grant 'client_credentials' are required.",
            );
        }
        let Some(scope) = scope else {
            return refusal(
                400,
                "invalid_scope",
                "AADSTS1002012: The scope must end with /.default.",
            );
        };
        let proof = match (form.get("client_secret"), form.get("client_assertion")) {
            ("", "") => {
                return refusal(
                    401,
                    "invalid_client",
                    "AADSTS7000216: 'client_assertion' or 'client_secret' is required.",
                );
            }
            ("", assertion) => Proof::Assertion(assertion.into()),
            (secret, _) => Proof::Secret(secret.into()),
        };
        let client = self.client(client_id);
        if client.rejected {
            let message = format!(
                "AADSTS700016: Application with identifier '{client_id}' was not found in the directory '{tenant}'."
            );
            return refusal(400, "unauthorized_client", &message);
        }
        if matches!((&client.secret, &proof), (Some(right), Proof::Secret(sent)) if right != sent) {
            let message =
                format!("AADSTS7000215: Invalid client secret provided for app '{client_id}'.");
            return refusal(401, "invalid_client", &message);
        }
        let (token, lifetime) = self.issue(client_id, tenant, scope, host, proof);
        Response::new(
            200,
            json!({"access_token": token.access_token, "token_type": "Bearer", "expires_in": lifetime.as_secs()}),
        )
    }

    /// Answers as App Service's identity endpoint does, which Azure's SDKs prefer to a VM's.
    pub fn managed_identity(&mut self, query: &Form) -> Response {
        let (client_id, resource) = (query.get("client_id"), query.get("resource"));
        if self.client(client_id).rejected {
            return refusal(400, "invalid_request", "Identity not found");
        }
        let (token, _) = self.issue(client_id, "", resource, "", Proof::ManagedIdentity);
        let expires_on = token.expires_at.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let body = json!({
            "access_token": token.access_token,
            "token_type": "Bearer",
            "expires_on": expires_on.to_string(),
            "resource": resource,
            "client_id": client_id,
        });
        Response::new(200, body)
    }

    fn issue(
        &mut self,
        client_id: &str,
        tenant: &str,
        scope: &str,
        host: &str,
        proof: Proof,
    ) -> (Token, Duration) {
        let lifetime = self.client(client_id).lifetime.unwrap_or(DEFAULT_LIFETIME);
        let token = Token {
            access_token: format!("simulated-token-{}", self.tokens.len()),
            client_id: client_id.into(),
            tenant_id: tenant.into(),
            scope: scope.into(),
            authority_host: host.into(),
            proof,
            expires_at: SystemTime::now() + lifetime,
        };
        self.tokens.push(token.clone());
        (token, lifetime)
    }
}

fn refusal(status: u16, error: &str, description: &str) -> Response {
    Response::new(status, json!({"error": error, "error_description": description}))
}
