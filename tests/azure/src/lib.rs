//! A simulated Azure for tests: Resource Manager and Entra, strict where Azure is.
//!
//! [`Azure`] is the model. Programs reach it through the proxy of [`Azure::serve`], and code in the
//! same process through [`Azure::request`]. Its other methods are a test's controls. Each names an
//! ARM ID or a client, so scenarios with their own subscription and client can share one `Azure`.
//!
//! IDs are compared without case. A *scope* is an ID together with everything below it, as in
//! `/subscriptions/<id>`; it matches whole segments only, and the empty scope matches everything.
//! The ID of a fault or a hold may end in `*`, for all siblings whose names begin alike.
//!
//! A long-running operation ends at its first poll, unless it is [held](Azure::hold). A GET of
//! its resource, or a call refused as conflicting with it, sees it running and then counts as that
//! poll, so an operation that its caller abandons blocks nothing for good.
//!
//! ```
//! use serde_json::json;
//! use simulated_azure::{Azure, Method};
//!
//! let azure = Azure::new();
//! let group = "/subscriptions/s/resourceGroups/g";
//! let put = || azure.request(Method::PUT, group, "2020-06-01", Some(json!({"location": "westus2"})));
//!
//! let policy = azure.require_tag("/subscriptions/s", "owner");
//! assert_eq!(put().error_code(), Some("RequestDisallowedByPolicy"));
//! drop(policy);
//! assert_eq!(put().status, 201);
//! assert_eq!(azure.journal(group).len(), 2);
//! ```

mod addresses;
mod arm;
mod cloud;
mod entra;
mod guest;
mod id;
mod json;
mod kinds;
mod kubeconfig;
mod listing;
mod machines;
mod message;
mod nodes;
mod operation;
mod proxy;
mod reference;
mod rule;
mod store;
mod version;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::Value;
use tokio::sync::watch;

pub use http::Method;

pub use crate::entra::{Proof, Token};
pub use crate::guest::Backend;
pub use crate::machines::Connection;
pub use crate::message::{Call, Failure, Response};
pub use crate::nodes::Node;

use crate::cloud::Cloud;
use crate::id::Id;
use crate::message::{Error, Request};
use crate::rule::Rule;

/// One simulated Azure. Clones share it.
#[derive(Clone, Default)]
pub struct Azure(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changes: watch::Sender<u64>,
}

#[derive(Default)]
struct State {
    arm: arm::Arm,
    entra: entra::Entra,
    journal: Vec<Call>,
    refused_hosts: Vec<String>,
    kubeconfig_source: Option<Arc<KubeconfigSource>>,
    backend_server: Option<Arc<machines::BackendServer>>,
}

type KubeconfigSource = dyn Fn(&str, Credential) -> String + Send + Sync;

/// Requests, as a client of Azure makes them.
impl Azure {
    /// An Azure with no resources, in which every subscription exists.
    pub fn new() -> Self {
        Self::default()
    }

    /// Listens on loopback, on the current Tokio runtime, until the [`Endpoint`] is dropped.
    pub async fn serve(&self) -> anyhow::Result<Endpoint> {
        proxy::serve(self.clone()).await
    }

    /// Makes a journalled call to Resource Manager in process, with no token.
    ///
    /// `path` is an ARM ID, an action on one, or the URL of [`Response::operation`], which is
    /// polled with a GET.
    pub fn request(
        &self,
        method: Method,
        path: &str,
        api_version: &str,
        body: Option<Value>,
    ) -> Response {
        let host = Cloud::PUBLIC.arm;
        let path = path.split_once(host).map_or(path, |(_, path)| path);
        let path = path.split_once('?').map_or(path, |(path, _)| path);
        self.answer(&Request { method, host, path, api_version, body }, Ok(None))
    }

    /// Polls the operation that `started` began, once. `None` means that it is still running.
    /// An answer that began no operation is its own outcome.
    pub fn poll(&self, started: &Response) -> Option<Result<(), Failure>> {
        match started.operation() {
            Some(url) => self.request(Method::GET, url, operation::API_VERSION, None).outcome(),
            None => Some(started.failure().map_or(Ok(()), Err)),
        }
    }
}

/// Resources, seen and changed from outside. Nothing here is journalled or checked.
impl Azure {
    /// Makes a resource of any type exist, with the fields that Azure fills in. Seed parents first.
    pub fn seed(&self, id: &str, body: Value) {
        self.change(|state| state.arm.seed(&Id::new(id), body));
    }

    /// The resource as a GET would show it.
    pub fn get(&self, id: &str) -> Option<Value> {
        self.state().arm.show(&Id::new(id))
    }

    /// Every resource in the scope by ID, as a GET would show it.
    ///
    /// That includes AKS's node resource groups, which have a `managedBy`.
    pub fn resources(&self, scope: &str) -> BTreeMap<String, Value> {
        self.state().arm.show_all(&Id::new(scope))
    }

    /// The IDs of the [`resources`](Self::resources).
    pub fn ids(&self, scope: &str) -> Vec<String> {
        self.state().arm.store.within(&Id::new(scope)).map(|it| it.id.to_string()).collect()
    }

    /// Applies a JSON merge patch, as when AKS upgrades, resizes or stops something by itself.
    /// Pools and subnets are edited at their own IDs.
    ///
    /// # Panics
    /// If the resource does not exist.
    #[track_caller]
    pub fn edit(&self, id: &str, merge_patch: Value) {
        let found = self.change(|state| state.arm.store.edit(&Id::new(id), &merge_patch));
        assert!(found, "{id} does not exist, so it cannot be edited");
    }

    /// Deletes a resource and all that goes with it.
    ///
    /// # Panics
    /// If the resource does not exist.
    #[track_caller]
    pub fn remove(&self, id: &str) {
        let found = self.change(|state| kinds::remove(&mut state.arm.store, &Id::new(id)));
        assert!(found, "{id} does not exist, so it cannot be removed");
    }

    /// The calls to Resource Manager about anything in the scope, oldest first.
    pub fn journal(&self, scope: &str) -> Vec<Call> {
        let scope = Id::new(scope);
        let state = self.state();
        state.journal.iter().filter(|call| scope.contains(&Id::new(&call.id))).cloned().collect()
    }

    /// The hosts that the proxy was asked for and refused.
    pub fn refused_hosts(&self) -> Vec<String> {
        self.state().refused_hosts.clone()
    }

    /// A counter that rises after every call, token request and use of a control.
    pub fn changes(&self) -> watch::Receiver<u64> {
        self.0.changes.subscribe()
    }
}

/// Faults and governance. Each lasts until its [`Guard`] is dropped.
impl Azure {
    /// Refuses `method` on exactly this ID. An action's ID ends with the action's name.
    pub fn fail(&self, method: Method, id: &str, status: u16, code: &str, message: &str) -> Guard {
        self.impose(id, Rule::Refuse(method, Error::new(status, code, message)))
    }

    /// Accepts a PUT or DELETE of this ID, then fails its operation, leaving the resource `Failed`.
    /// Some types have no operation, such as a group's PUT and a network interface's: use [`fail`](Self::fail).
    pub fn fail_operation(&self, method: Method, id: &str, code: &str, message: &str) -> Guard {
        self.impose(id, Rule::FailOperation(method, Error::new(400, code, message)))
    }

    /// Keeps operations on exactly this ID in progress. One that is polled meanwhile ends with the hold.
    pub fn hold(&self, id: &str) -> Guard {
        self.impose(id, Rule::Hold)
    }

    /// Puts a resource lock on the scope: what it forbids gets 409 `ScopeLocked`.
    pub fn lock(&self, scope: &str, level: Lock) -> Guard {
        self.impose(scope, Rule::Lock(level))
    }

    /// Refuses a group or top-level resource that lacks the tag, with 403 `RequestDisallowedByPolicy`.
    pub fn require_tag(&self, scope: &str, name: &str) -> Guard {
        self.impose(scope, Rule::RequireTag(name.into()))
    }

    /// Adds the tag to every PUT of a group or top-level resource that lacks it.
    pub fn append_tag(&self, scope: &str, name: &str, value: &str) -> Guard {
        self.impose(scope, Rule::AppendTag(name.into(), value.into()))
    }

    /// Approves the manual connections of the scope's private endpoints, present and to come.
    /// Without it they stay `Pending`. What was approved stays so.
    pub fn approve_connections(&self, scope: &str) -> Guard {
        let guard = self.impose(scope, Rule::ApproveConnections);
        self.change(|state| {
            kinds::private_endpoint::approve(&mut state.arm.store, &Id::new(scope))
        });
        guard
    }
}

/// Entra. A client that a test has said nothing about gets a token for any credential.
impl Azure {
    /// Makes this the client's only right secret, and lifts [`reject_client`](Self::reject_client).
    /// Tokens already issued stay valid, as in Entra.
    pub fn register_client(&self, client_id: &str, secret: &str) {
        self.change(|state| state.entra.register(client_id, secret));
    }

    /// Refuses the client any new token, whatever its credential.
    pub fn reject_client(&self, client_id: &str) {
        self.change(|state| state.entra.client(client_id).rejected = true);
    }

    /// Sets how long the client's new tokens last. The default is a day.
    pub fn set_token_lifetime(&self, client_id: &str, lifetime: Duration) {
        self.change(|state| state.entra.client(client_id).lifetime = Some(lifetime));
    }

    /// The tokens issued to the client, oldest first.
    pub fn tokens(&self, client_id: &str) -> Vec<Token> {
        self.state().entra.issued_to(client_id)
    }

    /// Looks up an access token. Ask the result whether it [is valid](Token::is_valid).
    pub fn token(&self, access_token: &str) -> Option<Token> {
        self.state().entra.find(access_token).cloned()
    }
}

/// Workload clusters.
impl Azure {
    /// Sets what gives a cluster's kubeconfig, from its ARM ID. The default names a closed port on
    /// loopback. `source` may call this `Azure`.
    ///
    /// With local accounts off, the `users` of the result (YAML or JSON) become an `exec` plugin.
    pub fn set_kubeconfig_source(
        &self,
        source: impl Fn(&str, Credential) -> String + Send + Sync + 'static,
    ) {
        self.change(|state| state.kubeconfig_source = Some(Arc::new(source)));
    }

    /// The Nodes of every running AKS cluster, and of VMs. They follow when an operation ends.
    pub fn nodes(&self) -> Vec<Node> {
        nodes::all(&self.state().arm.store)
    }
}

impl Azure {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state());
        self.0.changes.send_modify(|count| *count += 1);
        result
    }

    /// `client` is whose token came with the request, or why the token is no good.
    fn answer(&self, request: &Request, client: Result<Option<String>, Error>) -> Response {
        let mut response = self.change(|state| {
            let polled = state.arm.operations.subject(request.path).map(Id::to_string);
            let client_id = client.clone().ok().flatten();
            let response =
                client.and_then(|_| state.arm.handle(request)).unwrap_or_else(Response::from);
            state.journal.push(Call {
                method: request.method.clone(),
                poll: polled.is_some(),
                id: polled.unwrap_or_else(|| request.path.into()),
                host: request.host.into(),
                api_version: request.api_version.into(),
                body: request.body.clone().unwrap_or_default(),
                status: response.status,
                error_code: response.error_code().map(String::from),
                client_id,
            });
            response
        });
        // The source is the test's own code, so it runs outside the lock.
        if request.method == Method::POST && response.status == 200 {
            let source = self.state().kubeconfig_source.clone();
            response = kubeconfig::list(&response.body, &Id::new(request.path), source.as_deref());
        }
        response
    }

    fn impose(&self, scope: &str, rule: Rule) -> Guard {
        let key = self.change(|state| state.arm.rules.add(Id::new(scope), rule));
        Guard { azure: self.clone(), key }
    }
}

/// Where [`Azure::serve`] listens. Dropping it closes every connection.
#[derive(Debug)]
pub struct Endpoint {
    proxy_url: String,
    ca_pem: String,
    identity_endpoint: String,
    listener: tokio::task::JoinHandle<()>,
}

impl Endpoint {
    /// The value for `HTTPS_PROXY`.
    pub fn proxy_url(&self) -> &str {
        &self.proxy_url
    }

    /// The content of the file for `SSL_CERT_FILE`.
    pub fn ca_pem(&self) -> &str {
        &self.ca_pem
    }

    /// The value for `IDENTITY_ENDPOINT`. Set `IDENTITY_HEADER` too, to any text.
    pub fn identity_endpoint(&self) -> &str {
        &self.identity_endpoint
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        self.listener.abort();
    }
}

/// Lifts a fault, hold, lock or policy when dropped.
#[must_use = "dropping the guard lifts what it stands for"]
pub struct Guard {
    azure: Azure,
    key: u64,
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.azure.change(|state| {
            let arm = &mut state.arm;
            arm.rules.remove(self.key);
            arm.operations.end_overdue(&mut arm.store, &arm.rules);
        });
    }
}

/// The level of a resource lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lock {
    /// Forbids deleting anything in the scope, or above it.
    CanNotDelete,
    /// Forbids PUT and POST in the scope as well.
    ReadOnly,
}

/// Which of a cluster's kubeconfigs is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Credential {
    Admin,
    User,
}
