//! The rules that hold for any AKS cluster, whichever API describes it. They work on finished ASO
//! specs, so they also govern what a patch has set.

pub(crate) mod inline;
pub(crate) mod kubeconfig;
pub(crate) mod nodes;
pub(crate) mod scale;
pub(crate) mod status;
pub(crate) mod version;

use std::sync::Arc;

use capaso_api::capi::{ClusterSpec, MachinePoolSpec};
use capaso_plan::{Entry, Key, Kind, Object, Observed, Problem};

/// The control plane, of this kind, of the owner's Cluster.
pub(crate) fn control_plane(seen: &Observed, kind: &Kind) -> Result<Arc<Object>, Problem> {
    let cluster: ClusterSpec = seen.cluster()?.spec()?;
    let reference =
        cluster.control_plane_ref.filter(|it| it.kind == kind.name).ok_or_else(|| {
            let field = format!("spec.controlPlaneRef of Cluster {}", seen.cluster_name());
            Problem::invalid(field, format!("must name an {}, to go with this object", kind.name))
        })?;
    seen.get(kind, &reference.name).ok_or_else(|| {
        let message = format!("waiting for {} {} to exist", kind.name, reference.name);
        Problem::waiting("WaitingForControlPlane", message)
    })
}

/// Why a managed cluster that an object in another namespace owns is left alone.
pub(crate) fn owned_elsewhere(cluster: &Entry, other: &Key) -> Problem {
    let message = format!("{} belongs to {other}; use another resource group or name", cluster.id);
    Problem::failed("OwnedElsewhere", message)
}

/// A MachinePool and the infrastructure object that it refers to.
pub(crate) struct Pool {
    pub object: Arc<Object>,
    pub machine_pool: Arc<Object>,
    pub wish: MachinePoolSpec,
}

impl Pool {
    pub fn of(seen: &Observed, object: Arc<Object>) -> Result<Self, Problem> {
        let machine_pool = object.owner(&Kind::MACHINE_POOL).and_then(|key| seen.view.get(&key));
        let machine_pool = machine_pool.ok_or_else(|| {
            let message = format!("waiting for a MachinePool to refer to {}", object.key.name);
            Problem::waiting("WaitingForMachinePool", message)
        })?;
        Ok(Self { wish: machine_pool.spec()?, machine_pool, object })
    }

    /// The cluster's pools of a kind that are here to stay, by name.
    pub fn all(seen: &Observed, kind: Kind) -> Vec<Self> {
        let pools = seen.in_cluster(kind).into_iter().filter_map(|it| Self::of(seen, it).ok());
        pools.filter(|it| !it.object.meta.deleting && !it.machine_pool.meta.deleting).collect()
    }

    /// The MachinePool's version, as AKS spells it.
    pub fn version(&self) -> Option<&str> {
        crate::fields::text(&self.wish.template.spec.version).map(version::without_v)
    }
}
