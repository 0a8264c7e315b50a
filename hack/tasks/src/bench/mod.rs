//! `cargo xtask bench`: measurements, printed and written as JSON.

mod pool;
mod render;

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::{cargo, root};

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    benchmark: Benchmark,
}

#[derive(clap::Subcommand)]
enum Benchmark {
    /// The time and memory of `capaso render` for fleets of several sizes
    Render(render::Options),
    /// The work that it takes to bring up machine pools of several sizes, on the real bed
    Pool(pool::Options),
}

pub fn run(options: &Options) -> Result<()> {
    let capaso = release_binary()?;
    let (name, results) = match &options.benchmark {
        Benchmark::Render(options) => ("render", render::run(&capaso, options)?),
        Benchmark::Pool(options) => ("pool", pool::run(&capaso, options)?),
    };
    let folder = root().join("target/bench");
    fs::create_dir_all(&folder)?;
    let file = folder.join(format!("{name}.json"));
    fs::write(&file, format!("{:#}\n", json!({"binary": capaso, "results": results})))?;
    println!("Written to {}", file.display());
    Ok(())
}

/// Builds it, unless `CAPASO_BIN` names one.
fn release_binary() -> Result<PathBuf> {
    if std::env::var_os("CAPASO_BIN").is_some() {
        return cargo::capaso();
    }
    cargo::run(&mut cargo::command(&["build", "--release", "--locked", "--package", "capaso"]))?;
    Ok(root().join("target/release/capaso"))
}
