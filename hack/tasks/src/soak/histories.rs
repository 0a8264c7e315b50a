//! Histories in the simulation.

use anyhow::{Result, bail};
use capaso_simulation::{History, check};

use crate::cargo;

pub fn run(from: u64, minutes: u32) -> Result<()> {
    let program = [
        "run",
        "--locked",
        "--profile",
        "soak",
        "--package",
        "capaso-simulation",
        "--features",
        "soak",
    ];
    cargo::run(cargo::command(&program).args([from.to_string(), minutes.to_string()]))
}

pub fn explain(seed: u64) -> Result<()> {
    let outcome = check(seed, None);
    let history = outcome.as_ref().map_or_else(|it| it.history.clone(), |_| History::of(seed));
    println!("{}", history.trace().join("\n"));
    if let Err(failure) = outcome {
        bail!("{failure}");
    }
    println!("seed {seed} breaks no rule");
    Ok(())
}
