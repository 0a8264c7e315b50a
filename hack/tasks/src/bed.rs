//! `cargo xtask bed`, and the bed on which the demo runs.

use std::path::PathBuf;

use anyhow::Result;
use capaso_bed::{Bed, Controller, ControllerOptions};

use crate::cargo;
use crate::interrupt::until_interrupted;
use crate::stand_in::{self, StandIn};

#[derive(clap::Args)]
pub struct Options {
    /// Let the stand-in play ASO, which spares its long build
    #[arg(long)]
    stand_in: bool,
    /// Do not start capaso, so that you can run your own
    #[arg(long)]
    without_capaso: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let real_aso = !options.stand_in;
    let parts = Parts::prepare(real_aso, real_aso, || match options.without_capaso {
        true => Ok(PathBuf::new()),
        false => cargo::capaso(),
    })?;
    until_interrupted(async {
        let running = parts.start().await?;
        if options.without_capaso {
            println!(
                "For your own: capaso run --kubeconfig {}",
                running.capaso.kubeconfig().display()
            );
        } else {
            running.capaso.restart().await?;
        }
        running.keep().await
    })?;
    Ok(())
}

/// All that a bed needs, built and installed.
pub struct Parts {
    options: capaso_bed::Options,
    pub capaso: PathBuf,
}

/// A bed, with a capaso that has yet to be started.
pub struct Running {
    pub capaso: Controller,
    _stand_in: Option<StandIn>,
    pub bed: Bed,
}

impl Parts {
    /// Fetches the tools while `build` makes the binary.
    pub fn prepare(
        real_aso: bool,
        machines: bool,
        build: impl FnOnce() -> Result<PathBuf>,
    ) -> Result<Self> {
        let mut options = capaso_bed::Options { machines, ..Default::default() };
        if !real_aso {
            options.aso = None;
            options.crds = stand_in::crds()?;
        }
        let for_tools = options.clone();
        let tools = std::thread::spawn(move || for_tools.fetch_tools());
        let capaso = build()?;
        tools.join().map_err(|_| anyhow::anyhow!("fetching the tools panicked"))??;
        Ok(Self { options, capaso })
    }

    pub async fn start(self) -> Result<Running> {
        let real_aso = self.options.aso.is_some();
        println!(
            "Starting etcd, Kubernetes and Cluster API on this machine, with a simulated Azure."
        );
        println!(
            "{}",
            match real_aso {
                true => "Azure Service Operator (ASO) is the real one.",
                false => "A small stand-in plays Azure Service Operator (ASO).",
            }
        );
        let bed = Bed::start(self.options).await?;
        let stand_in = match real_aso {
            true => None,
            false => {
                Some(StandIn::start(bed.management.server().client()?, bed.cloud.azure().clone())?)
            }
        };
        let options = ControllerOptions { binary: Some(self.capaso), ..Default::default() };
        let capaso = Controller::stopped(&bed.management, &bed.cloud, options).await?;
        Ok(Running { capaso, _stand_in: stand_in, bed })
    }
}

impl Running {
    /// Fails if a process has ended by itself.
    pub fn check(&self) -> Result<()> {
        self.bed.management.check()?;
        self.capaso.check()
    }

    /// Says how to reach the bed, and returns only if one of its processes ends.
    pub async fn keep(&self) -> Result<()> {
        let server = self.bed.management.server();
        println!("\nThe bed stays up until Ctrl-C. In another shell:\n");
        println!("  export KUBECONFIG={}", server.kubeconfig().display());
        println!(
            "  {} get cluster-api,azure --all-namespaces",
            server.kubectl().get_program().display()
        );
        println!("\nLogs: {} and {}", self.capaso.log().display(), server.folder().display());
        loop {
            self.check()?;
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        }
    }
}
