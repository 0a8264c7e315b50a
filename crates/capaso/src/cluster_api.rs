//! The names that Cluster API uses for what it makes.

use capaso_plan::Kind;

pub const API_VERSION: &str = "cluster.x-k8s.io/v1beta2";
pub const CONTROL_PLANES: &str = "controlplane.cluster.x-k8s.io";

pub const CLUSTER_CLASS: Kind = Kind::of("cluster.x-k8s.io", "ClusterClass");
pub const KUBEADM_CONTROL_PLANE: Kind = Kind::of(CONTROL_PLANES, "KubeadmControlPlane");
pub const MACHINE_DEPLOYMENT: Kind = Kind::of("cluster.x-k8s.io", "MachineDeployment");

pub const CONTROL_PLANE: &str = "cluster.x-k8s.io/control-plane";
pub const CONTROL_PLANE_NAME: &str = "cluster.x-k8s.io/control-plane-name";
pub const DEPLOYMENT_NAME: &str = "cluster.x-k8s.io/deployment-name";
pub const SET_NAME: &str = "cluster.x-k8s.io/set-name";
pub const TOPOLOGY_OWNED: &str = "topology.cluster.x-k8s.io/owned";
pub const TOPOLOGY_DEPLOYMENT: &str = "topology.cluster.x-k8s.io/deployment-name";
pub const TOPOLOGY_POOL: &str = "topology.cluster.x-k8s.io/pool-name";

pub const CLONED_FROM_NAME: &str = "cluster.x-k8s.io/cloned-from-name";
pub const CLONED_FROM_KIND: &str = "cluster.x-k8s.io/cloned-from-groupkind";
pub const AUTOSCALER_BOUNDS: [&str; 2] = [
    "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size",
    "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size",
];

/// The labels that say for which part of its cluster an object stands.
pub fn member_labels(kind: &Kind) -> &'static [&'static str] {
    match kind {
        kind if *kind == Kind::MACHINE => &[DEPLOYMENT_NAME, CONTROL_PLANE_NAME],
        kind if *kind == MACHINE_DEPLOYMENT => &[TOPOLOGY_DEPLOYMENT],
        kind if *kind == Kind::MACHINE_POOL => &[TOPOLOGY_POOL],
        _ => &[],
    }
}
