//! Leader election on a `coordination.k8s.io` Lease, by the rules and timings of client-go, so that
//! capaso and a Go controller can compete for the same one.
//!
//! The timestamps in a Lease come from other machines' clocks and are never compared with ours. A
//! lease has expired when we have watched it stay unchanged for its duration. The holder gives up
//! [`RENEW_DEADLINE`] after its last renewal began, which is before anyone else may take over.

use std::time::Duration;

use k8s_openapi::api::coordination::v1::{Lease as LeaseObject, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{MicroTime, ObjectMeta};
use kube::api::PostParams;
use kube::{Api, Client};
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};
use tracing::{info, warn};

const LEASE_SECONDS: i32 = 15;
const RENEW_DEADLINE: Duration = Duration::from_secs(10);
const RETRY_PERIOD: Duration = Duration::from_secs(2);
/// Short enough that one request which hangs leaves time for another before the deadline.
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(4);

/// One candidate for a lease.
pub struct Lease {
    api: Api<LeaseObject>,
    name: String,
    identity: String,
    seen: Option<Sighting>,
    /// The lease as we last wrote it, which lets a renewal be a single request.
    written: Option<LeaseObject>,
    /// When our last successful write began.
    renewed: Option<Instant>,
}

/// A lease's contents, and since when we have seen them unchanged.
struct Sighting {
    spec: LeaseSpec,
    since: Instant,
}

enum Outcome {
    Ours,
    HeldBy(String),
}

impl Lease {
    /// `identity` must differ between all processes, also between two runs in one pod.
    pub fn new(client: Client, namespace: &str, name: &str, identity: &str) -> Self {
        Self {
            api: Api::namespaced(client, namespace),
            name: name.to_owned(),
            identity: identity.to_owned(),
            seen: None,
            written: None,
            renewed: None,
        }
    }

    /// Waits until the lease is ours.
    pub async fn acquire(&mut self) {
        let mut announced = None;
        loop {
            match self.attempt().await {
                Some(Outcome::Ours) => return info!(lease = self.name, "became the leader"),
                Some(Outcome::HeldBy(holder)) if announced.as_ref() != Some(&holder) => {
                    info!(lease = self.name, holder, "waiting for the lease");
                    announced = Some(holder);
                }
                _ => {}
            }
            sleep(RETRY_PERIOD).await;
        }
    }

    /// Keeps renewing the lease, and returns when it is no longer ours. The caller must then stop
    /// writing at once. The future may be dropped at any point.
    pub async fn hold(&mut self) {
        while let Some(renewed) = self.renewed {
            let renewal = async {
                sleep_until(renewed + RETRY_PERIOD).await;
                loop {
                    match self.attempt().await {
                        Some(outcome) => return outcome,
                        None => sleep(RETRY_PERIOD).await,
                    }
                }
            };
            match timeout_at(renewed + RENEW_DEADLINE, renewal).await {
                Ok(Outcome::Ours) => continue,
                Ok(Outcome::HeldBy(holder)) => warn!(lease = self.name, holder, "lost the lease"),
                Err(_) => warn!(lease = self.name, "could not renew the lease in time"),
            }
            self.renewed = None;
        }
    }

    /// Gives the lease up if it is still ours, so that a successor need not wait for it to expire.
    pub async fn release(self) {
        let release = async {
            // Read afresh: a renewal that was dropped in flight may still have been stored.
            let Some(mut lease) = self.api.get_opt(&self.name).await? else {
                return Ok(());
            };
            let spec = lease.spec.get_or_insert_default();
            if holder(spec) == Some(&self.identity) {
                spec.holder_identity = Some(String::new());
                spec.lease_duration_seconds = Some(1);
                self.replace(&lease).await?;
            }
            kube::Result::<()>::Ok(())
        };
        if !matches!(timeout(ATTEMPT_TIMEOUT, release).await, Ok(Ok(()))) {
            warn!(lease = self.name, "could not release the lease; it will expire");
        }
    }

    /// One try to take or renew the lease. `None` means that the API server gave no verdict.
    async fn attempt(&mut self) -> Option<Outcome> {
        let began = Instant::now();
        match timeout(ATTEMPT_TIMEOUT, self.claim()).await {
            Ok(Ok(outcome)) => {
                self.renewed = matches!(outcome, Outcome::Ours).then_some(began);
                return Some(outcome);
            }
            Ok(Err(error)) => warn!(lease = self.name, %error, "could not update the lease"),
            Err(_) => warn!(lease = self.name, "a request for the lease timed out"),
        }
        None
    }

    async fn claim(&mut self) -> kube::Result<Outcome> {
        let current = match self.written.take() {
            Some(written) => Some(written),
            None => self.api.get_opt(&self.name).await?,
        };
        let now = MicroTime(jiff::Timestamp::now());
        let written = match current {
            Some(mut lease) => {
                let spec = lease.spec.take().unwrap_or_default();
                let unchanged_for = self.observe(&spec);
                if let Some(rival) = rival(&spec, &self.identity, unchanged_for) {
                    return Ok(Outcome::HeldBy(rival.to_owned()));
                }
                lease.spec = Some(claimed(spec, &self.identity, now));
                self.replace(&lease).await?
            }
            None => {
                let lease = LeaseObject {
                    metadata: ObjectMeta { name: Some(self.name.clone()), ..ObjectMeta::default() },
                    spec: Some(claimed(LeaseSpec::default(), &self.identity, now)),
                };
                self.api.create(&PostParams::default(), &lease).await?
            }
        };
        self.written = Some(written);
        Ok(Outcome::Ours)
    }

    /// The resource version in `lease` makes this fail if anyone else wrote first.
    async fn replace(&self, lease: &LeaseObject) -> kube::Result<LeaseObject> {
        self.api.replace(&self.name, &PostParams::default(), lease).await
    }

    /// Notes what the lease holds now, and returns for how long we have seen that.
    fn observe(&mut self, spec: &LeaseSpec) -> Duration {
        match &self.seen {
            Some(seen) if seen.spec == *spec => seen.since.elapsed(),
            _ => {
                self.seen = Some(Sighting { spec: spec.clone(), since: Instant::now() });
                Duration::ZERO
            }
        }
    }
}

fn holder(spec: &LeaseSpec) -> Option<&str> {
    spec.holder_identity.as_deref().filter(|holder| !holder.is_empty())
}

/// Who keeps `identity` from taking the lease, if anyone.
fn rival<'a>(spec: &'a LeaseSpec, identity: &str, unchanged_for: Duration) -> Option<&'a str> {
    let seconds = spec.lease_duration_seconds.unwrap_or(LEASE_SECONDS);
    let duration = Duration::from_secs(u64::try_from(seconds).unwrap_or(0));
    holder(spec).filter(|holder| *holder != identity && unchanged_for < duration)
}

/// The lease once `identity` has taken or renewed it.
fn claimed(mut spec: LeaseSpec, identity: &str, now: MicroTime) -> LeaseSpec {
    if holder(&spec) != Some(identity) {
        spec.holder_identity = Some(identity.to_owned());
        spec.acquire_time = Some(now.clone());
        spec.lease_transitions = Some(spec.lease_transitions.map_or(0, |n| n.saturating_add(1)));
    }
    spec.lease_duration_seconds = Some(LEASE_SECONDS);
    spec.renew_time = Some(now);
    spec
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;
    use std::sync::{Arc, Mutex};

    use http::{Method, Request, Response};
    use kube::client::Body;
    use serde_json::{Value, json};

    use super::*;

    /// An API server that holds one Lease and checks resource versions.
    #[derive(Clone, Default)]
    struct Server(Arc<Mutex<Store>>);

    #[derive(Default)]
    struct Store {
        lease: Option<Value>,
        version: u64,
        requests: usize,
        hangs: bool,
    }

    impl Store {
        fn put(&mut self, mut lease: Value) -> Value {
            self.version += 1;
            lease["metadata"]["resourceVersion"] = json!(self.version.to_string());
            self.lease.insert(lease).clone()
        }

        fn answer(&mut self, method: &Method, body: Value) -> (u16, Value) {
            let refuse = |code, reason| {
                (
                    code,
                    json!({"status": "Failure", "code": code, "reason": reason, "message": reason}),
                )
            };
            let version = |lease: &Value| lease["metadata"]["resourceVersion"].clone();
            self.requests += 1;
            match (method.as_str(), &self.lease) {
                ("GET", Some(lease)) => (200, lease.clone()),
                ("POST", None) => (201, self.put(body)),
                ("PUT", Some(lease)) if version(lease) == version(&body) => (200, self.put(body)),
                (_, Some(_)) => refuse(409, "Conflict"),
                (_, None) => refuse(404, "NotFound"),
            }
        }
    }

    impl Server {
        fn candidate(&self, identity: &str) -> Lease {
            let server = self.clone();
            let service = tower::service_fn(move |request| server.clone().serve(request));
            Lease::new(Client::new(service, "default"), "default", "leader", identity)
        }

        async fn serve(self, request: Request<Body>) -> Result<Response<Body>, Infallible> {
            if self.0.lock().unwrap().hangs {
                std::future::pending::<()>().await;
            }
            let (head, body) = request.into_parts();
            let body =
                serde_json::from_slice(&body.collect_bytes().await.unwrap()).unwrap_or_default();
            let (code, answer) = self.0.lock().unwrap().answer(&head.method, body);
            let body = Body::from(answer.to_string().into_bytes());
            Ok(Response::builder().status(code).body(body).unwrap())
        }

        fn set(&self, spec: Value) {
            self.0.lock().unwrap().put(json!({"metadata": {"name": "leader"}, "spec": spec}));
        }

        fn spec(&self) -> Value {
            self.0.lock().unwrap().lease.as_ref().unwrap()["spec"].clone()
        }
    }

    async fn seconds(work: impl Future<Output = ()>) -> u64 {
        let start = Instant::now();
        timeout(Duration::from_secs(600), work).await.expect("it ends");
        start.elapsed().as_secs()
    }

    #[tokio::test(start_paused = true)]
    async fn a_renewed_lease_is_kept_from_others_with_one_request_a_renewal() {
        let server = Server::default();
        let (mut a, mut b) = (server.candidate("a"), server.candidate("b"));
        assert_eq!(seconds(a.acquire()).await, 0);
        let acquired = server.spec()["acquireTime"].clone();

        server.0.lock().unwrap().requests = 0;
        assert!(timeout(Duration::from_secs(21), a.hold()).await.is_err());
        assert_eq!(server.0.lock().unwrap().requests, 10);

        tokio::select! {
            () = a.hold() => panic!("a lost the lease"),
            () = b.acquire() => panic!("b took a live lease"),
            () = sleep(Duration::from_secs(120)) => {}
        }
        assert_eq!(server.spec()["acquireTime"], acquired);
        assert_eq!(server.spec()["leaseTransitions"], 0);
    }

    #[tokio::test(start_paused = true)]
    async fn expiry_follows_the_holders_duration_and_not_its_clock() {
        for renewed in ["2001-01-01T00:00:00.000000Z", "2999-01-01T00:00:00.000000Z"] {
            let server = Server::default();
            server.set(json!({
                "holderIdentity": "go", "leaseDurationSeconds": 40, "renewTime": renewed, "leaseTransitions": 3,
            }));
            assert_eq!(seconds(server.candidate("a").acquire()).await, 40);
            let spec = server.spec();
            assert_eq!(spec["holderIdentity"], "a");
            assert_eq!(spec["leaseDurationSeconds"], 15);
            assert_eq!(spec["leaseTransitions"], 4);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_released_lease_is_taken_at_once() {
        let server = Server::default();
        let mut a = server.candidate("a");
        a.acquire().await;
        a.release().await;
        assert_eq!(seconds(server.candidate("b").acquire()).await, 0);
    }

    #[tokio::test(start_paused = true)]
    async fn a_holder_that_cannot_renew_stops_before_its_lease_expires() {
        let server = Server::default();
        let mut a = server.candidate("a");
        a.acquire().await;
        server.0.lock().unwrap().hangs = true;
        assert_eq!(seconds(a.hold()).await, 10);
    }

    #[tokio::test(start_paused = true)]
    async fn a_holder_survives_one_request_that_hangs() {
        let server = Server::default();
        let mut a = server.candidate("a");
        a.acquire().await;
        server.0.lock().unwrap().hangs = true;
        let recover = async {
            sleep(Duration::from_secs(3)).await;
            server.0.lock().unwrap().hangs = false;
        };
        let (held, ()) = tokio::join!(timeout(Duration::from_secs(60), a.hold()), recover);
        assert!(held.is_err(), "the lease is still held");
    }

    #[tokio::test(start_paused = true)]
    async fn a_lease_that_another_took_is_neither_renewed_nor_released() {
        let server = Server::default();
        let mut a = server.candidate("a");
        a.acquire().await;
        server.set(json!({"holderIdentity": "b", "leaseDurationSeconds": 15}));
        assert_eq!(seconds(a.hold()).await, 4);
        a.release().await;
        assert_eq!(server.spec()["holderIdentity"], "b");
    }
}
