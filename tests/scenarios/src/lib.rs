//! The harness of capaso's black-box scenarios, which are in `tests/scenarios`, a module a topic.
//!
//! A scenario starts a [`World`]: a namespace, a subscription and a capaso of its own, on a bed that
//! all scenarios share. Its methods panic when they fail, and a wait that runs out prints the
//! world's objects, capaso's log and Azure's journal.
//!
//! ```no_run
//! # async fn example(manifests: &str) {
//! use capaso_scenarios::World;
//! use serde_json::json;
//!
//! let world = World::start().await;
//! world.apply(manifests).await;
//! world.until_running("aks").await;
//!
//! world.patch("MachinePool", "aks-pool1", json!({"spec": {"replicas": 3}})).await;
//! world.until("MachinePool", "aks-pool1", |pool| pool["status"]["readyReplicas"] == 3).await;
//! world.assert_silent().await;
//! # }
//! ```
//!
//! `cargo build` must come first, since capaso runs as a program. `--test-threads 6` suits two cores.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `CAPASO_BIN` | The program to test, in place of the one in `target/` |
//! | `CAPASO_TIMEOUT` | The seconds that one wait may take, in place of 120 |
//! | `CAPASO_NETWORK=host` | Do not start over in a network namespace |

mod azure;
mod cloud_provider;
mod command;
mod condition;
mod estate;
mod gate;
mod installed;
mod manifest;
mod moving;
mod namespace;
mod recording;
mod report;
mod self_managed;
mod shared;
mod silence;
mod wait;
mod world;

pub use capaso_bed::{AsoOptions, Capz, Options, Request, Workload};
pub use simulated_azure::{Azure, Call, Credential, Lock, Method, Proof};

pub use crate::cloud_provider::ForeignEdits;
pub use crate::command::{Ran, unpack};
pub use crate::condition::{Condition, condition};
pub use crate::estate::Estate;
pub use crate::gate::Gate;
pub use crate::installed::Installed;
pub use crate::manifest::{
    ASO_CLUSTER, ASO_CONTROL_PLANE, ASO_POOL, CONTROL_PLANE, IDENTITY, Manifest, POOL, inline,
};
pub use crate::moving::Move;
pub use crate::namespace::{Event, Namespace};
pub use crate::recording::Recording;
pub use crate::self_managed::{
    AZURE_CLUSTER, AZURE_MACHINE, CONTROL_PLANE_DATA, MACHINE_POOL, MACHINE_TEMPLATE, POOL_MACHINE,
    SSH_KEY, WORKER_DATA,
};
pub use crate::shared::{beside as start_bed_beside, start as start_bed};
pub use crate::world::{Setup, World};

/// A file or folder of CAPZ's own material, unless `CAPASO_UPSTREAM` is not set.
pub fn upstream(path: &str) -> Option<std::path::PathBuf> {
    let folder = std::env::var_os("CAPASO_UPSTREAM");
    if folder.is_none() {
        eprintln!("skipped: CAPASO_UPSTREAM is not set");
    }
    Some(std::path::Path::new(&folder?).join(path))
}

/// Ends the scenario with the whole chain of an error.
pub(crate) trait OrFail<T> {
    fn or_fail(self) -> T;
}

impl<T, E: Into<anyhow::Error>> OrFail<T> for Result<T, E> {
    #[track_caller]
    fn or_fail(self) -> T {
        match self {
            Ok(value) => value,
            Err(error) => panic!("{:#}", error.into()),
        }
    }
}

/// A JSON string, or else the empty one.
pub fn text(value: &serde_json::Value) -> &str {
    value.as_str().unwrap_or_default()
}
