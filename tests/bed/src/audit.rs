//! What a service account asked of the API server, by the server's own account.

use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::folder;
use crate::objects::text;

const LOG: &str = "audit.log";

/// One answered request.
#[derive(Clone, PartialEq, Eq)]
pub struct Request {
    /// Such as `get`, `list`, `create`, `patch` or `delete`.
    pub verb: String,
    /// Such as `secrets` or `azuremanagedclusters/status`. Empty for discovery.
    pub resource: String,
    pub name: String,
    /// With the query.
    pub uri: String,
    pub status: u16,
}

impl Request {
    pub fn is_write(&self) -> bool {
        !["get", "list"].contains(&self.verb.as_str())
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} -> {}", self.verb, self.uri, self.status)
    }
}

/// Flags that log the requests of service accounts, except watches and leases.
pub(crate) fn flags(folder: &Path) -> Result<[String; 3]> {
    let policy = json!({
        "apiVersion": "audit.k8s.io/v1",
        "kind": "Policy",
        "omitStages": ["RequestReceived"],
        "rules": [
            {"level": "None", "verbs": ["watch"]},
            {"level": "None", "resources": [{"group": "coordination.k8s.io"}]},
            {"level": "Metadata", "userGroups": ["system:serviceaccounts"]},
        ],
    });
    let policy = folder::write(folder, "audit-policy.json", policy.to_string())?;
    Ok([
        format!("--audit-policy-file={policy}"),
        format!("--audit-log-path={}", folder.join(LOG).display()),
        // In megabytes. A reader would lose its place if the log were rotated.
        "--audit-log-maxsize=100000".to_owned(),
    ])
}

/// Follows the requests made with one token.
pub(crate) struct Trail {
    log: BufReader<File>,
    /// How the log names the token.
    credential: String,
    /// A line that is still being written.
    line: String,
    requests: Vec<Request>,
}

impl Trail {
    pub(crate) fn new(folder: &Path, token_id: &str) -> Result<Self> {
        let log = File::open(folder.join(LOG)).context("cannot read the audit log")?;
        Ok(Self {
            log: BufReader::new(log),
            credential: format!("\"JTI={token_id}\""),
            line: String::new(),
            requests: Vec::new(),
        })
    }

    pub(crate) fn read(&mut self) -> Result<&[Request]> {
        while self.log.read_line(&mut self.line)? > 0 && self.line.ends_with('\n') {
            if self.line.contains(&self.credential) {
                self.requests.push(request(&serde_json::from_str(&self.line)?));
            }
            self.line.clear();
        }
        Ok(&self.requests)
    }
}

fn request(event: &Value) -> Request {
    let object = &event["objectRef"];
    let resource = format!("{}/{}", text(&object["resource"]), text(&object["subresource"]));
    let status = event["responseStatus"]["code"].as_u64().and_then(|code| code.try_into().ok());
    Request {
        verb: text(&event["verb"]).to_owned(),
        resource: resource.trim_end_matches('/').to_owned(),
        name: text(&object["name"]).to_owned(),
        uri: text(&event["requestURI"]).to_owned(),
        status: status.unwrap_or_default(),
    }
}
