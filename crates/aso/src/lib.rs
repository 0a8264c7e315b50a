//! What capaso knows about Azure Service Operator (ASO): its kinds and annotations, ARM IDs, the
//! parts of each status that are read, and what the `Ready` condition means.

pub mod annotation;
mod arm_id;
pub mod kind;
mod policy;
mod ready;
mod spec;
pub mod status;

pub use arm_id::ArmId;
pub use policy::Policy;
pub use ready::{Outcome, Report, block_credential, unblock_credential};
pub use spec::{NOT_SETTINGS, reference, without_empty_values};

/// The Secret that ASO reads for an object that names none, if its namespace has it.
pub const NAMESPACE_CREDENTIAL: &str = "aso-credential";

/// The finalizer that ASO adds once it has claimed an object. Without it, deleting the object
/// deletes nothing in Azure.
pub const FINALIZER: &str = "serviceoperator.azure.com/finalizer";
