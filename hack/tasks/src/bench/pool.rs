//! What capaso does for a pool to reach `Running`, with real Cluster API and ASO, and what it does
//! afterwards: at rest, and for one more machine.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::time::Instant;
use std::{env, process};

use anyhow::{Result, bail};
use capaso_scenarios::{Manifest, World};
use serde::Serialize;
use serde_json::{Value, json};

/// In seconds. Cluster API and ASO take far longer than capaso does.
const LONGEST_WAIT: &str = "3600";

#[derive(clap::Args)]
pub struct Options {
    /// The numbers of machines
    #[arg(long, value_delimiter = ',', default_value = "50,500")]
    machines: Vec<u32>,
    /// Use a MachineDeployment in place of a pool
    #[arg(long)]
    deployment: bool,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
struct Work {
    writes: usize,
    passes: f64,
    cpu_seconds: f64,
}

pub fn run(capaso: &Path, options: &Options) -> Result<Value> {
    // The harness takes both from the environment, and starts over in a network namespace.
    if env::var_os("CAPASO_TIMEOUT").is_none() || env::var_os("CAPASO_BIN").is_none() {
        let mut again = process::Command::new(env::current_exe()?);
        again.args(env::args_os().skip(1)).env("CAPASO_BIN", capaso);
        bail!(again.env("CAPASO_TIMEOUT", LONGEST_WAIT).exec());
    }
    capaso_bed::Options::with_machines().fetch_tools()?;
    let runtime = tokio::runtime::Runtime::new()?;
    let results = options.machines.iter().map(|count| {
        let result = runtime.block_on(measure(*count, options.deployment))?;
        println!("{result}");
        Ok(result)
    });
    results.collect()
}

async fn measure(count: u32, deployment: bool) -> Result<Value> {
    let kind = if deployment { "MachineDeployment" } else { "MachinePool" };
    let world = World::own_bed(capaso_bed::Options::with_machines()).await;
    let manifest = Manifest::self_managed(&world, "shop").control_plane_machine("cp", json!({}));
    let add = if deployment { Manifest::deployment } else { Manifest::vm_pool };
    add(manifest, "many", 0, json!({})).apply(&world).await;
    world.until_joined("cp").await;
    let scale = async |replicas: u32| {
        world.patch(kind, "many", json!({"spec": {"replicas": replicas}})).await;
        let is_running = |it: &Value| {
            it["status"]["readyReplicas"] == replicas && it["status"]["phase"] == "Running"
        };
        world.until(kind, "many", is_running).await;
        so_far(&world).await
    };

    eprintln!("Bringing up {count} machines");
    let (before, started) = (so_far(&world).await?, Instant::now());
    let running = scale(count).await?;
    let seconds = started.elapsed().as_secs();
    tokio::time::sleep(std::time::Duration::from_secs(30)).await;
    let rested = so_far(&world).await?;
    let grown = scale(count + 1).await?;
    Ok(json!({
        "kind": kind,
        "machines": count,
        "wallSeconds": seconds,
        "untilRunning": running.since(before),
        "thirtySecondsAtRest": rested.since(running),
        "oneMore": grown.since(rested),
    }))
}

/// All that capaso has done, once it has settled.
async fn so_far(world: &World) -> Result<Work> {
    world.settle().await;
    Ok(Work {
        writes: world.writes().len(),
        passes: world.controller().metric("capaso_reconciles_total").await?,
        cpu_seconds: super::usage::cpu_seconds(world.controller())?,
    })
}

impl Work {
    fn since(self, earlier: Self) -> Self {
        Self {
            writes: self.writes - earlier.writes,
            passes: self.passes - earlier.passes,
            cpu_seconds: self.cpu_seconds - earlier.cpu_seconds,
        }
    }
}
