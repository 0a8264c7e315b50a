//! The ASO-native API. Its three kinds hold ASO objects as the user wrote them, and these are only
//! completed with what Cluster API implies.

mod adoption;
mod cluster;
mod control_plane;
mod machine_pool;
mod resources;

use capaso_plan::{Kind, Provider};

use crate::Settings;

/// CAPZ puts Cluster's finalizer on the cluster and the pool.
const CLUSTER_FINALIZER: &str = "cluster.cluster.x-k8s.io";
static HELD_KINDS: [Kind; 1] = [Kind::SECRET];

pub(crate) fn providers(settings: &Settings) -> Vec<Box<dyn Provider>> {
    vec![
        Box::new(cluster::Cluster),
        Box::new(control_plane::ControlPlane { entra_tokens: settings.entra_tokens }),
        Box::new(machine_pool::MachinePool),
        Box::new(adoption::OF_CLUSTER),
        Box::new(adoption::OF_POOL),
    ]
}
