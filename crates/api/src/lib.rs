//! The custom resources of capaso, which are those of CAPZ.
//!
//! Doc comments on fields become the text of `kubectl explain` and of the API reference.
//!
//! Deserializing applies the schema's defaults, so a field with a default is a plain value.
//! Defaults that are built from names belong to translation. Enumerations are strings whose values
//! the schema lists, so that a stored object always parses.
//!
//! The blocks of the self-managed kinds are in [`cluster`], [`machine`] and [`pool`], since some
//! share a name with a block of the AKS kinds.

mod aso_managed;
pub mod capi;
pub mod cluster;
mod control_plane;
mod crd;
mod identity;
pub mod machine;
mod machine_pool;
mod managed_cluster;
mod policy;
pub mod pool;
mod rules;
mod status;
mod template;

use serde::{Deserialize, Deserializer};

pub use self::{
    aso_managed::*,
    cluster::{AzureCluster, AzureClusterSpec, AzureClusterStatus},
    control_plane::*,
    crd::{KINDS, crd, crds, spec_path},
    identity::*,
    machine::{
        AzureMachine, AzureMachineSpec, AzureMachineStatus, AzureMachineTemplate,
        AzureMachineTemplateSpec, AzureMachineTemplateStatus,
    },
    machine_pool::*,
    managed_cluster::*,
    policy::{policies, policy},
    pool::{
        AzureMachinePool, AzureMachinePoolMachine, AzureMachinePoolMachineSpec,
        AzureMachinePoolMachineStatus, AzureMachinePoolSpec, AzureMachinePoolStatus,
    },
    status::*,
};

/// The API group of every kind.
pub const GROUP: &str = "infrastructure.cluster.x-k8s.io";

/// The `apiVersion` that objects are stored in.
pub const API_VERSION: &str = "infrastructure.cluster.x-k8s.io/v1beta1";

/// The annotation in which the controller records defaults that must not move, as a JSON object
/// from field path to string.
pub const PINNED_ANNOTATION: &str = "capaso/pinned";

/// The annotation in which Cluster API names the template that an object was made from. CAPZ fills
/// a template's defaults from the template's name, so such an object takes them from there too.
pub const TEMPLATE_ANNOTATION: &str = "cluster.x-k8s.io/cloned-from-name";

/// The syntax of a Kubernetes quantity.
const QUANTITY: &str = r"^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$";

/// Reads an empty string, which CAPZ stores where nothing was set, as if the field were missing.
fn non_empty<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<String>::deserialize(from)?.filter(|text| !text.is_empty()))
}

/// Reads a null, which a classic spec may hold in an optional field, as if the field were missing.
fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    from: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or_default())
}

/// Keeps a zero value out of the schema's defaults. CAPZ's schema requires these fields, but its
/// webhook filled them with zeros, so manifests leave them out.
fn is_zero<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
