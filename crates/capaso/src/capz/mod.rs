//! Replacing CAPZ in a management cluster, and the way back.
//!
//! CAPZ's components stay, stopped, until the user deletes them. Its ASO goes on running throughout.

mod aso;
pub mod backup;
mod components;
mod defaults;
pub mod handback;
mod owners;
mod successor;
pub mod takeover;

pub use self::components::{Site, is_capzs_manager};

/// clusterctl's labels on a provider's components.
const LISTED: &str = capaso_plan::keys::LISTED;
const PROVIDER: &str = "cluster.x-k8s.io/provider";

/// The values of [`PROVIDER`].
const CAPZ: &str = "infrastructure-azure";
const CAPASO: &str = "infrastructure-capaso";
const ASO: &str = "azure-service-operator";
