//! `cargo xtask bench`: measurements, printed and written as JSON.

mod beside;
mod fleet;
mod plot;
mod pool;
mod render;
mod scale;
mod shards;
mod usage;

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, bail};
use capaso_bed::{network, tools};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use serde_json::{Value, json};

use crate::{cargo, root};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Options {
    /// Without one: beside, scale and shards
    #[command(subcommand)]
    benchmark: Option<Benchmark>,
    #[command(flatten)]
    beside: beside::Options,
}

#[derive(clap::Subcommand)]
enum Benchmark {
    /// AKS clusters with real Cluster API and ASO, under capaso and under CAPZ if that is named
    Beside(beside::Options),
    /// Large fleets through each phase of their life, with stand-ins for Cluster API and ASO
    Scale(scale::Options),
    /// Two shards side by side, and a standby that takes over
    Shards(shards::Options),
    /// The time and memory of `capaso render` for fleets of several sizes
    Render(render::Options),
    /// The work that it takes to bring up machine pools of several sizes, on the real bed
    Pool(pool::Options),
    /// Draw the plots again from the results in target/bench
    Plot,
}

pub fn run(options: &Options) -> Result<()> {
    let folder = root().join("target/bench");
    fs::create_dir_all(&folder)?;
    if matches!(options.benchmark, Some(Benchmark::Plot)) {
        return plot::draw(&folder);
    }
    let capaso = release_binary()?;
    let save = |name: &str, results: Value| {
        let file = folder.join(format!("{name}.json"));
        fs::write(&file, format!("{:#}\n", json!({"binary": capaso, "results": results})))?;
        println!("Written to {}", file.display());
        plot::draw(&folder)
    };
    if matches!(options.benchmark, None | Some(Benchmark::Beside(_))) {
        capaso_bed::Options::default().fetch_tools()?;
    }
    match &options.benchmark {
        Some(Benchmark::Render(options)) => save("render", render::run(&capaso, options)?),
        Some(Benchmark::Pool(options)) => save("pool", pool::run(&capaso, options)?),
        Some(Benchmark::Beside(options)) => save("beside", offline(beside::run(options))?),
        Some(Benchmark::Scale(options)) => save("scale", offline(scale::run(options))?),
        Some(Benchmark::Shards(options)) => save("shards", offline(shards::run(options))?),
        Some(Benchmark::Plot) | None => {
            save("beside", offline(beside::run(&options.beside))?)?;
            save("scale", offline(scale::run(&scale::Options::default()))?)?;
            save("shards", offline(shards::run(&shards::Options::default()))?)
        }
    }
}

/// Builds it, unless `CAPASO_BIN` names one. This program then starts over as a release build too,
/// since it has to keep up with capaso when it plays a fleet.
fn release_binary() -> Result<PathBuf> {
    if env::var_os("CAPASO_BIN").is_some() {
        return cargo::capaso();
    }
    // One call for both would give capaso the features of the other's dependencies.
    for package in ["capaso", "tasks"] {
        cargo::run(&mut cargo::command(&["build", "--release", "--locked", "--package", package]))?;
    }
    let built = root().join("target/release");
    let mut again = Command::new(built.join("tasks"));
    bail!(again.args(env::args_os().skip(1)).env("CAPASO_BIN", built.join("capaso")).exec())
}

/// Runs a benchmark in a network namespace, with room for a connection to each cluster.
fn offline(benchmark: impl Future<Output = Result<Value>>) -> Result<Value> {
    tools::kubernetes()?;
    tools::etcd()?;
    network::enter()?;
    let (_, most) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, most, most)?;
    tokio::runtime::Runtime::new()?.block_on(benchmark)
}

/// The results that an earlier run left, if any.
fn results(folder: &Path, name: &str) -> Result<Option<Value>> {
    let Ok(text) = fs::read(folder.join(format!("{name}.json"))) else { return Ok(None) };
    Ok(Some(serde_json::from_slice::<Value>(&text)?["results"].take()))
}
