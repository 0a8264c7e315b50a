//! Requests to Resource Manager, its answers and its errors.

use http::Method;
use serde_json::{Value, json};

use crate::json::text;

/// An answer of Resource Manager.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Response {
    pub status: u16,
    /// `Null` if there is none.
    pub body: Value,
    /// The `Azure-AsyncOperation` header.
    pub async_operation: Option<String>,
    /// The `Location` header.
    pub location: Option<String>,
}

/// Azure's words for why a call or an operation failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub code: String,
    pub message: String,
}

/// One call to Resource Manager.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub method: Method,
    /// The path as sent; for a poll, the ID of the resource that the operation is about.
    pub id: String,
    /// Whether this GET polled an operation.
    pub poll: bool,
    pub host: String,
    pub api_version: String,
    /// The request's body, or `Null`.
    pub body: Value,
    pub status: u16,
    /// The code of the refusal, or of the failed operation that a poll reported.
    pub error_code: Option<String>,
    /// Whose token came with it. `None` in process.
    pub client_id: Option<String>,
}

pub struct Request<'a> {
    pub method: Method,
    pub host: &'a str,
    pub path: &'a str,
    pub api_version: &'a str,
    pub body: Option<Value>,
}

#[derive(Clone, Debug)]
pub struct Error {
    pub status: u16,
    code: String,
    message: String,
}

impl Error {
    pub fn new(status: u16, code: &str, message: impl Into<String>) -> Self {
        Self { status, code: code.into(), message: message.into() }
    }

    pub fn invalid_parameter(message: impl Into<String>) -> Self {
        Self::new(400, "InvalidParameter", message)
    }

    pub fn to_json(&self) -> Value {
        json!({"code": self.code, "message": self.message})
    }
}

impl From<Error> for Response {
    fn from(error: Error) -> Self {
        Self::new(error.status, json!({"error": error.to_json()}))
    }
}

impl Response {
    pub(crate) fn new(status: u16, body: Value) -> Self {
        Self { status, body, ..Self::default() }
    }

    /// The URL to poll, if the call began a long-running operation.
    pub fn operation(&self) -> Option<&str> {
        self.async_operation.as_deref().or(self.location.as_deref())
    }

    /// The code of a refusal, or of the failed operation that a poll reports.
    pub fn error_code(&self) -> Option<&str> {
        self.body["error"]["code"].as_str()
    }

    /// The same, with its message.
    pub fn failure(&self) -> Option<Failure> {
        let message = text(&self.body["error"]["message"]).into();
        self.error_code().map(|code| Failure { code: code.into(), message })
    }

    /// What this answer to a poll says; `None` while the operation runs.
    pub(crate) fn outcome(&self) -> Option<Result<(), Failure>> {
        let running = self.status == 202 || self.body["status"] == "InProgress";
        (!running).then(|| self.failure().map_or(Ok(()), Err))
    }
}
