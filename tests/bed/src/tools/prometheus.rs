//! Prometheus' checker of rules and metrics.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::cache::{Cache, Step};
use super::on_path;

/// From `PATH`, or else unpacked from the distribution's package, which needs no root and starts no
/// service. conda-forge's package of Prometheus lacks it.
pub fn promtool() -> Result<PathBuf> {
    match on_path("promtool") {
        Some(program) => Ok(program),
        None => Ok(Cache::of_user()?.get("promtool", unpack)?.join("promtool")),
    }
}

fn unpack(step: &Step) -> Result<()> {
    let apt = on_path("apt-get").context("promtool is missing: put it on PATH")?;
    let download = |package: &str| {
        let mut command = Command::new(&apt);
        step.run(
            &format!("Downloading the package {package}"),
            command.args(["download", package]).current_dir(&step.scratch),
        )
    };
    // It has had a package of its own since Debian 13 and Ubuntu 24.04.
    let downloaded = download("promtool").or_else(|_| download("prometheus"));
    downloaded.context("promtool is missing: run `apt-get update`, or put it on PATH")?;
    let mut files = fs::read_dir(&step.scratch)?.flatten().map(|entry| entry.path());
    let package = files.find(|it| it.extension().is_some_and(|it| it == "deb"));
    let root = step.scratch.join("root");
    let mut command = Command::new("dpkg-deb");
    command.arg("--extract").arg(package.context("apt-get downloaded nothing")?).arg(&root);
    step.run("Unpacking promtool", &mut command)?;
    Ok(fs::rename(root.join("usr/bin/promtool"), step.output.join("promtool"))?)
}
