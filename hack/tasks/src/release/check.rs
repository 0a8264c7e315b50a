//! `release --check`: away from the checkout, capaso installs itself and provisions a cluster.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use capaso_bed::{Bed, Controller, Program, Root, manifest, network};
use flate2::read::GzDecoder;
use serde_json::Value;

use super::VERSION;
use crate::interrupt::until_interrupted;
use crate::{cargo, root};

/// The folders, within one temporary folder, of the three copies of capaso.
pub const IMAGE: &str = "image";
const FROM_GIT: &str = "from-git";
const FROM_PACKAGES: &str = "from-packages";

/// `scratch` holds the unpacked image, and `tasks` is this program.
pub fn run(scratch: &Path, tasks: &Path) -> Result<()> {
    capaso_bed::Options::default().fetch_tools()?;
    let url = format!("file://{}", root().display());
    cargo::run(install(scratch, FROM_GIT).args(["--git", &url, "capaso"]))
        .context("cannot install the last commit")?;
    let package = unpack_packages(scratch)?;
    cargo::run(install(scratch, FROM_PACKAGES).args(["--path", "."]).current_dir(package))
        .context("cannot install from `cargo package`'s output")?;

    match network::isolated(tasks) {
        Some(mut again) => cargo::run(again.args(["release", "--provision-from"]).arg(scratch)),
        None => provision(scratch),
    }
}

/// Unoptimised, and with dependencies that are compiled once: the question is whether every file
/// that the build reads is there.
fn install(scratch: &Path, name: &str) -> Command {
    let mut command = cargo::command(&["install", "--locked", "--debug", "--root"]);
    command.arg(scratch.join(name)).arg("--target-dir").arg(target()).current_dir(scratch);
    command.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
    // As in the workspace, whose profiles a package does not have.
    command.args(["--config", "profile.dev.package.num-bigint-dig.opt-level=3"]);
    command
}

fn target() -> PathBuf {
    root().join("target/release-check")
}

/// Unpacks the `.crate` files so that they stand in for the registry's, and returns capaso's folder.
fn unpack_packages(scratch: &Path) -> Result<PathBuf> {
    let metadata =
        cargo::output(&mut cargo::command(&["metadata", "--no-deps", "--format-version=1"]));
    let metadata: Value = serde_json::from_str(&metadata?)?;
    let packages = metadata["packages"].as_array().into_iter().flatten();
    let published = packages.filter(|package| package["publish"].is_null());
    let names: Vec<_> = published.filter_map(|package| package["name"].as_str()).collect();

    let mut package = cargo::command(&["package", "--locked", "--no-verify", "--allow-dirty"]);
    package.args(names.iter().flat_map(|name| ["--package", name]));
    cargo::run(package.arg("--target-dir").arg(target()))?;

    let folder = scratch.join("packages");
    let mut config = "[patch.crates-io]\n".to_owned();
    for name in names {
        let file = fs::File::open(target().join(format!("package/{name}-{VERSION}.crate")))?;
        tar::Archive::new(GzDecoder::new(file)).unpack(&folder)?;
        if name != "capaso" {
            config += &format!("{name} = {{ path = \"{name}-{VERSION}\" }}\n");
        }
    }
    fs::create_dir(folder.join(".cargo"))?;
    fs::write(folder.join(".cargo/config.toml"), config)?;
    // The package's lock file expects its siblings in the registry. This changes only those entries.
    let capaso = folder.join(format!("capaso-{VERSION}"));
    cargo::run(cargo::command(&["update", "--workspace", "--offline"]).current_dir(&capaso))?;
    Ok(capaso)
}

pub fn provision(scratch: &Path) -> Result<()> {
    let binary = |name: &str| Program::Binary(scratch.join(name).join("bin/capaso"));
    for (name, program) in [
        ("the image", Program::Image(Root::at(&scratch.join(IMAGE))?)),
        ("cargo install --git", binary(FROM_GIT)),
        ("cargo package", binary(FROM_PACKAGES)),
    ] {
        let finished = until_interrupted(provision_with(&program, scratch));
        ensure!(finished.with_context(|| format!("capaso from {name} failed"))?, "interrupted");
        println!("check: capaso from {name} installed itself and provisioned a cluster");
    }
    Ok(())
}

async fn provision_with(program: &Program, scratch: &Path) -> Result<()> {
    let bed =
        Bed::start(capaso_bed::Options { install_capaso: false, ..Default::default() }).await?;
    let installation = scratch.join("installation.yaml");
    let printed = cargo::output(program.entrypoint()?.arg("manifests").current_dir(scratch))?;
    fs::write(&installation, printed)?;
    let kubectl = || bed.management.server().kubectl();
    cargo::output(kubectl().args(["apply", "--server-side", "--filename"]).arg(&installation))?;
    cargo::output(kubectl().args(["wait", "--for=condition=Established", "crd", "--all"]))?;

    let capaso =
        Controller::deployed(&bed.management, &bed.cloud, "capaso-system", program).await?;
    bed.provision(&capaso, &manifest::read(&root().join("examples/aks.yaml"))?).await
}
