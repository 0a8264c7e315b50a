//! Real Kubernetes, Cluster API and ASO processes around a simulated Azure.
//!
//! ```text
//! Controller (capaso) ──▶ Management: etcd, kube-apiserver, kube-controller-manager,
//!     │                               Cluster API, ASO ─────HTTPS_PROXY────▶ Cloud
//!     ▼                                                                        │
//! Workload: an address for each cluster, one API server ◀────────── Nodes ─────┘
//! ```
//!
//! [`Bed`] starts one of each part. The parts also start alone: an [`ApiServer`] is enough to test
//! admission, and several [`Management`] clusters can share one [`Cloud`].
//!
//! A part stops when it is dropped, and when this process ends in any way. Its tasks run on the
//! Tokio runtime that started it. Logs stay in `target/bed/`. Programs come from [`tools`] on first
//! use, so fetch them with [`Options::fetch_tools`] before entering a [`network`] namespace.
//!
//! ```no_run
//! # async fn example() -> anyhow::Result<()> {
//! use capaso_bed::{Bed, Controller, ControllerOptions, Options, manifest};
//!
//! let bed = Bed::start(Options::default()).await?;
//! let capaso = Controller::start(&bed.management, &bed.cloud, ControllerOptions::default()).await?;
//! let objects = bed.management.server().objects()?;
//! for object in manifest::read("cluster.yaml".as_ref())? {
//!     objects.apply(&object).await?;
//! }
//! let provisioned = |cluster: &serde_json::Value| cluster["status"]["phase"] == "Provisioned";
//! objects.until("Cluster", "default", |all| all.iter().any(provisioned).then_some(())).await?;
//! # Ok(()) }
//! ```

mod api_server;
mod aso_kinds;
mod audit;
mod authority;
mod capz;
mod cloud;
mod clusterctl;
mod controller;
mod crd;
mod deployed_aso;
mod folder;
mod joinable;
mod kubelet;
mod management;
pub mod manifest;
pub mod network;
mod objects;
mod pod;
mod process;
mod provision;
mod relay;
mod runtime_extension;
pub mod tools;
mod workload;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;

pub use crate::api_server::{ApiServer, ApiServerOptions};
pub use crate::aso_kinds::{ASO_KINDS, MACHINE_KINDS};
pub use crate::audit::Request;
pub use crate::authority::Authority;
pub use crate::capz::Capz;
pub use crate::cloud::Cloud;
pub use crate::controller::{Controller, ControllerOptions, capaso_binary};
pub use crate::deployed_aso::DeployedAso;
pub use crate::folder::repository;
pub use crate::joinable::{Joinable, NodeDisk};
pub use crate::kubelet::Kubelet;
pub use crate::management::{AsoOptions, Management, Options};
pub use crate::objects::{Objects, Refusal};
pub use crate::pod::{Pod, Program, Root};
pub use crate::process::{Process, suspend};
pub use crate::relay::Relay;
pub use crate::runtime_extension::{HookCall, LIFECYCLE_HOOKS, RuntimeExtension};
pub use crate::workload::Workload;

/// A management cluster, and the Azure in which it makes workload clusters.
pub struct Bed {
    pub management: Management,
    pub workload: Arc<Workload>,
    pub cloud: Arc<Cloud>,
}

impl Bed {
    /// Returns once every part answers.
    pub async fn start(options: Options) -> Result<Self> {
        let cloud = Cloud::start().await?;
        let (management, workload) = tokio::try_join!(
            Management::start(&cloud, options),
            Workload::start(cloud.azure(), ApiServerOptions::default()),
        )?;
        Ok(Self { management, workload: Arc::new(workload), cloud: Arc::new(cloud) })
    }

    /// Another management cluster for the same Azure, as the other end of a move.
    pub async fn beside(&self, options: Options) -> Result<Self> {
        let management = Management::start(&self.cloud, options).await?;
        Ok(Self { management, workload: self.workload.clone(), cloud: self.cloud.clone() })
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
