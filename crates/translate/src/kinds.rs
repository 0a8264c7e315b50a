//! The kinds of CAPZ's API that translations read.

use capaso_api::GROUP;
use capaso_plan::Kind;

pub const IDENTITY: Kind = Kind::of(GROUP, "AzureClusterIdentity");
pub const CLUSTER: Kind = Kind::of(GROUP, "AzureManagedCluster");
pub const CONTROL_PLANE: Kind = Kind::of(GROUP, "AzureManagedControlPlane");
pub const MACHINE_POOL: Kind = Kind::of(GROUP, "AzureManagedMachinePool");
pub const ASO_CLUSTER: Kind = Kind::of(GROUP, "AzureASOManagedCluster");
pub const ASO_CONTROL_PLANE: Kind = Kind::of(GROUP, "AzureASOManagedControlPlane");
pub const ASO_MACHINE_POOL: Kind = Kind::of(GROUP, "AzureASOManagedMachinePool");
pub const AZURE_CLUSTER: Kind = Kind::of(GROUP, "AzureCluster");
pub const AZURE_MACHINE: Kind = Kind::of(GROUP, "AzureMachine");
pub const MACHINE_TEMPLATE: Kind = Kind::of(GROUP, "AzureMachineTemplate");
pub const AZURE_MACHINE_POOL: Kind = Kind::of(GROUP, "AzureMachinePool");
pub const POOL_MACHINE: Kind = Kind::of(GROUP, "AzureMachinePoolMachine");
