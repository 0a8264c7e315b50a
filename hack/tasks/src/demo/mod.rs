//! `cargo xtask demo`: a cluster's life, from creation to deletion, on this machine.

mod steps;
mod tree;

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use capaso_bed::{manifest, network};
use serde_json::Value;

use self::steps::Demo;
use crate::bed::Parts;
use crate::interrupt::until_interrupted;
use crate::{cargo, root};

#[derive(clap::Args)]
pub struct Options {
    /// Your own manifests, in place of examples/aks.yaml. ${VARIABLES} come from the environment
    #[arg(short, long)]
    file: Option<PathBuf>,
    /// Run Azure Service Operator itself. Its first build takes a quarter of an hour on two cores
    #[arg(long)]
    real_aso: bool,
    /// In place of deleting the cluster, stay up and print a kubeconfig
    #[arg(long)]
    keep: bool,
    /// How long one step may take, in seconds
    #[arg(long, default_value_t = 180)]
    timeout: u64,
}

pub fn run(options: &Options) -> Result<()> {
    let file = options.file.clone().unwrap_or_else(|| root().join("examples/aks.yaml"));
    let manifests = read(&file).with_context(|| format!("cannot use {}", file.display()))?;
    let parts = Parts::prepare(options.real_aso, false, cargo::capaso)?;

    // Unless another shell must reach the bed, start over where there is only loopback.
    if !options.keep
        && let Some(mut again) = network::isolated(env::current_exe()?)
    {
        again.args(env::args_os().skip(1)).env("CAPASO_BIN", &parts.capaso);
        return Err(again.exec()).context("cannot enter a network namespace");
    }

    let mut kept = false;
    let finished = until_interrupted(async {
        let started = std::time::Instant::now();
        let running = parts.start().await?;
        running.capaso.restart().await?;
        let mut demo = Demo::new(&running, started, options.timeout)?;
        demo.create(&file, &manifests).await?;
        demo.scale().await?;
        demo.pause().await?;
        if options.keep {
            kept = true;
            return running.keep().await;
        }
        demo.delete().await
    })?;
    ensure!(finished || kept, "interrupted");
    Ok(())
}

fn read(file: &Path) -> Result<Vec<Value>> {
    let variables = env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let documents =
        manifest::parse(&manifest::fill(&fs::read_to_string(file)?, &variables.collect())?)?;
    let unlist = |document: Value| match document["items"].as_array() {
        Some(items) if document["kind"] == "List" => items.clone(),
        _ => vec![document],
    };
    let manifests: Vec<Value> = documents.into_iter().flat_map(unlist).collect();
    for kind in ["Cluster", "MachinePool"] {
        ensure!(
            manifests.iter().any(|object| object["kind"] == kind),
            "the demo needs a {kind}, and there is none"
        );
    }
    Ok(manifests)
}
