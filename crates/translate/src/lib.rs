//! Every Azure rule: what each kind of CAPZ's API means in ASO objects, and how their statuses read
//! back.
//!
//! ```text
//!  AzureManagedControlPlane ──> group, network, private_endpoint, managed_cluster, fleet, extension
//!  AzureManagedMachinePool  ──> agent_pool
//!  AzureManagedCluster      ──> (only the endpoint)
//!  AzureCluster             ──> cluster: group, network, load balancers, private DNS, bastion
//!  AzureMachine             ──> machine: a VM and what it alone uses; aks_node, if it joins AKS
//!  AzureMachinePool         ──> scale_set, and an AzureMachinePoolMachine for each VM
//!  AzureASOManaged*         ──> aso_managed: the user's own ASO objects, completed
//! ```
//!
//! One Azure resource is one function that returns an [`Entry`](capaso_plan::Entry). When it is
//! created, whose it is and how it goes are not decided here, but in `capaso_plan`.

mod aks;
mod aks_node;
mod aso_managed;
pub mod capz;
pub mod catalogue;
mod cluster;
mod control_plane;
mod existing;
mod fields;
mod identity;
mod infrastructure_cluster;
pub mod kinds;
mod limits;
mod machine;
mod machine_pool;
mod movable;
mod names;
mod network;
mod patch;
mod pins;
mod removed;
mod scale_set;
mod ssh;
mod tags;

use std::sync::Arc;

use capaso_plan::{Object, Observed, Problem, Provider, SecretData, View};

pub use crate::aks::scale::{AUTOSCALED, MANAGED_BY as REPLICAS_MANAGED_BY};
pub use crate::control_plane::OWNER_TAGS;
pub use crate::identity::resource_manager_of;

/// What the operator decides for all clusters.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// For a control plane that names no subscription.
    pub default_subscription: Option<String>,
    /// Where an identity's Secret may be, besides the identity's own namespace. `*` is anywhere.
    pub identity_secret_namespaces: Vec<String>,
    /// Whether Entra may be asked for the tokens of clusters without local accounts.
    pub entra_tokens: bool,
    /// Whether a sovereign cloud's endpoints go into the credential Secret.
    pub cloud_endpoints: bool,
    /// CAPZ's gate `APIServerILB`: a public API server gets an internal load balancer as well.
    pub api_server_ilb: bool,
    /// CAPZ's gate `SkipMachinePoolModelReconciliation`: a changed pool replaces no machine.
    pub keep_old_pool_machines: bool,
    pub catalogue: catalogue::Source,
}

/// The providers of the three AzureManaged* kinds.
pub fn classic(settings: &Settings) -> Vec<Box<dyn Provider>> {
    let settings = Arc::new(settings.clone());
    vec![
        Box::new(control_plane::ControlPlane(settings.clone())),
        Box::new(machine_pool::MachinePool(settings)),
        Box::new(infrastructure_cluster::InfrastructureCluster),
    ]
}

/// The providers of AzureCluster, AzureMachineTemplate and AzureMachine.
pub fn self_managed(settings: &Settings) -> Vec<Box<dyn Provider>> {
    let settings = Arc::new(settings.clone());
    vec![
        Box::new(cluster::Cluster(settings.clone())),
        Box::new(machine::template::Template(settings.clone())),
        Box::new(machine::Machine(settings)),
    ]
}

/// The providers of AzureMachinePool and AzureMachinePoolMachine.
pub fn machine_pools(settings: &Settings) -> Vec<Box<dyn Provider>> {
    let settings = Arc::new(settings.clone());
    vec![Box::new(scale_set::Pool(settings.clone())), Box::new(scale_set::member::Member(settings))]
}

/// The providers of the three AzureASOManaged* kinds, and of their adoption of ASO objects.
pub fn aso_managed(settings: &Settings) -> Vec<Box<dyn Provider>> {
    aso_managed::providers(settings)
}

/// The data of the credential Secret that an AzureManagedControlPlane would get.
pub fn credential_of(
    view: &dyn View,
    control_plane: Object,
    settings: &Settings,
) -> Result<SecretData, Problem> {
    let provider = control_plane::ControlPlane(Arc::new(settings.clone()));
    let seen = Observed::new(&provider, view, Arc::new(control_plane), jiff::Timestamp::UNIX_EPOCH);
    control_plane::credential_data(&seen, settings)
}

/// What is wrong with one object by itself, and is beyond admission because it takes a parser.
pub fn check(object: &Object) -> Result<(), Problem> {
    match &object.key.kind {
        kind if *kind == kinds::CONTROL_PLANE => control_plane::check(&object.spec()?),
        kind if *kind == kinds::MACHINE_POOL => machine_pool::check(&object.spec()?),
        kind if *kind == capaso_plan::Kind::CONFIG_MAP
            && *object.key.name == *catalogue::CONFIG_MAP =>
        {
            catalogue::check(object)
        }
        kind if *kind == kinds::AZURE_CLUSTER => cluster::check(object),
        kind if *kind == kinds::AZURE_MACHINE => machine::check("spec", &object.spec()?),
        kind if *kind == kinds::MACHINE_TEMPLATE => {
            let template = object.spec::<capaso_api::AzureMachineTemplateSpec>()?.template;
            machine::check("spec.template.spec", &template.spec.vm)
        }
        kind if *kind == kinds::AZURE_MACHINE_POOL => scale_set::check(&object.spec()?),
        _ => Ok(()),
    }
}
