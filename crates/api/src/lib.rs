//! The custom resources of capaso, which are those of CAPZ.
//!
//! Doc comments on fields become the text of `kubectl explain` and of the API reference.
//!
//! Deserializing applies the schema's defaults, so a field with a default is a plain value.
//! Defaults that are built from names belong to translation. Enumerations are strings whose values
//! the schema lists, so that a stored object always parses.

pub mod capi;
mod control_plane;
mod crd;
mod identity;
mod machine_pool;
mod managed_cluster;
mod policy;
mod rules;
mod status;

pub use self::{
    control_plane::*, crd::crds, identity::*, machine_pool::*, managed_cluster::*,
    policy::policies, status::*,
};

/// The API group of every kind.
pub const GROUP: &str = "infrastructure.cluster.x-k8s.io";

/// The `apiVersion` that objects are stored in.
pub const API_VERSION: &str = "infrastructure.cluster.x-k8s.io/v1beta1";

/// The annotation in which the controller records defaults that must not move, as a JSON object
/// from field path to string.
pub const PINNED_ANNOTATION: &str = "capaso/pinned";

/// Keeps a zero value out of the schema's defaults. CAPZ's schema requires these fields, but its
/// webhook filled them with zeros, so manifests leave them out.
fn is_zero<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
