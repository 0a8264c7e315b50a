//! A small stand-in for Azure Service Operator, for when its long build would be in the way.
//!
//! It keeps ASO's contract with a client (claim, policies, the Ready condition, status, exported
//! Secrets, deletion) and calls the simulated Azure in process. It has no webhooks, no conversion
//! between versions and no hourly resync, takes references only as ARM IDs, and never signs in.
//! No test of capaso relies on it: scenarios run ASO itself.

mod crd;
mod pass;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use futures::StreamExt;
use kube::api::DynamicObject;
use kube::runtime::controller::{Action, Controller};
use kube::runtime::watcher;
use kube::{Api, Client, ResourceExt};
use simulated_azure::Azure;
use tokio::task::JoinSet;

use self::crd::Served;
pub use self::crd::crds;
use self::pass::{Next, Pass, Trigger};

const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(180);

/// Runs until it is dropped.
pub struct StandIn {
    _controllers: JoinSet<()>,
}

struct Shared {
    client: Client,
    azure: Azure,
    kinds: Vec<Served>,
    /// How the last pass over each object ended, by UID.
    memory: Mutex<HashMap<String, Memory>>,
}

#[derive(Clone)]
struct Memory {
    trigger: Trigger,
    /// When to try again, and how long that wait was.
    retry: Option<(Instant, Duration)>,
}

impl StandIn {
    /// Starts reconciling in every namespace of a cluster that has the [`crds`].
    pub fn start(client: Client, azure: Azure) -> Result<Self> {
        let kinds = crd::served()?;
        let shared = Arc::new(Shared { client, azure, kinds, memory: Mutex::default() });
        let mut controllers = JoinSet::new();
        for (index, Served { stored, .. }) in shared.kinds.iter().enumerate() {
            let objects = Api::all_with(shared.client.clone(), stored);
            let controller =
                Controller::new_with(objects, watcher::Config::default(), stored.clone()).run(
                    move |object, shared| reconcile(object, index, shared),
                    |_, _, _| Action::requeue(FIRST_RETRY),
                    shared.clone(),
                );
            controllers.spawn(controller.for_each(|_| async {}));
        }
        Ok(Self { _controllers: controllers })
    }
}

/// Like ASO, makes a pass only after a trigger or when a retry is due, not on every change.
async fn reconcile(
    object: Arc<DynamicObject>,
    kind: usize,
    shared: Arc<Shared>,
) -> kube::Result<Action> {
    let memory = || shared.memory.lock().unwrap_or_else(PoisonError::into_inner);
    let uid = object.uid().unwrap_or_default();
    let trigger = Trigger::of(&object);
    let last = memory().get(&uid).filter(|last| last.trigger == trigger).map(|last| last.retry);
    let wait = match last {
        None => FIRST_RETRY,
        Some(None) => return Ok(Action::await_change()),
        Some(Some((due, _))) if Instant::now() < due => {
            return Ok(Action::requeue(due - Instant::now()));
        }
        Some(Some((_, waited))) => LONGEST_RETRY.min(waited * 2),
    };

    let (retry, action) =
        match Pass::new(&shared, &shared.kinds[kind], (*object).clone()).run().await? {
            Next::Rest => (None, Action::await_change()),
            Next::Retry => (Some((Instant::now() + wait, wait)), Action::requeue(wait)),
            Next::Forget => {
                memory().remove(&uid);
                return Ok(Action::await_change());
            }
        };
    memory().insert(uid, Memory { trigger, retry });
    Ok(action)
}
