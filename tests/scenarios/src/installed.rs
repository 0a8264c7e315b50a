//! Who runs a world's capaso: the scenario itself, or a kubelet once it has been installed.

use std::sync::Arc;

use anyhow::Result;
use capaso_bed::{Bed, Capz, Controller, ControllerOptions, Kubelet, Options};

use crate::shared;

/// What clusterctl has installed on a bed whose Deployments run.
#[derive(Clone)]
pub enum Installed {
    Nothing,
    Capz(Capz),
}

/// A bed for clusterctl to install providers on.
pub(crate) fn bare() -> Options {
    Options { aso: None, install_capaso: false, ..Options::with_machines() }
}

pub(crate) async fn controller(
    bed: &Arc<Bed>,
    options: &ControllerOptions,
    installed: Option<Installed>,
) -> Result<(Arc<Controller>, Option<Kubelet>)> {
    let capz = match installed {
        None => {
            let stopped = Controller::stopped(&bed.management, &bed.cloud, options.clone()).await?;
            return Ok((Arc::new(stopped), None));
        }
        Some(Installed::Nothing) => None,
        Some(Installed::Capz(capz)) => Some(capz.install(bed).await.map(|()| capz)?),
    };
    let _runtime = shared::RUNTIME.enter();
    let kubelet = Kubelet::start(bed.clone(), capz)?;
    Ok((kubelet.capaso(), Some(kubelet)))
}
