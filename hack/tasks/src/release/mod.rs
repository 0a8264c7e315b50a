//! `cargo xtask release`: the clusterctl repository and the image.

mod aso;
mod binary;
mod check;
mod image;
mod repository;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use capaso_bed::manifest;
use serde_json::Value;

use self::repository::{Provider, Repository};
use crate::{cargo, root};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub struct Options {
    /// The folder to write to [default: target/dist]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// The name under which you will push the image
    #[arg(long, default_value = concat!("capaso:", env!("CARGO_PKG_VERSION")))]
    image: String,
    /// The name by which clusterctl knows capaso
    #[arg(long, value_enum, default_value_t = Provider::Capaso)]
    provider: Provider,
    /// Bundle ASO, from the azureserviceoperator_v2.*.yaml of its release
    #[arg(long, value_name = "FILE", required_if_eq("provider", "azure"))]
    with_aso: Option<PathBuf>,
    /// Release this capaso instead of building one. An image needs it statically linked
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// Write only the clusterctl repository
    #[arg(long)]
    no_image: bool,
    /// Then provision a cluster from the image, from `cargo install --git` and from `cargo package`
    #[arg(long, conflicts_with = "no_image")]
    check: bool,
    /// The half of --check that runs without a network, on what the first half left in this folder
    #[arg(long, hide = true)]
    provision_from: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    if let Some(folder) = &options.provision_from {
        return check::provision(folder);
    }
    // Asked for later, the path would be lost if a build had replaced this program meanwhile.
    let tasks = std::env::current_exe()?;
    // Before the long build, so that a wrong argument shows at once.
    let (image, _) = image::qualify(&options.image)?;
    let aso = options.with_aso.as_deref().map(aso::Bundle::read).transpose()?;
    let binary = match &options.binary {
        Some(given) => std::path::absolute(given)?,
        None => binary::build()?,
    };
    let capaso = |arguments: &[&str]| cargo::output(Command::new(&binary).args(arguments));
    let version = capaso(&["--version"])?;
    ensure!(
        version.split_whitespace().eq(["capaso", VERSION]),
        "{} is not capaso {VERSION}, the version of this checkout",
        binary.display()
    );

    let out = std::path::absolute(options.out.clone().unwrap_or(root().join("target/dist")))?;
    let aso_values = capaso(&["manifests", "--aso-values"])?;
    let repository = Repository {
        provider: options.provider,
        installation: manifest::parse(&capaso(&["manifests", "--image", &image])?)?,
        aso: aso.map(|aso| aso.components(options.provider, &aso_values)).transpose()?,
    };
    let folder = repository.write(&out)?;
    fs::write(out.join("aso-values.yaml"), aso_values)?;
    println!("clusterctl repository: {}", folder.display());
    println!("clusterctl --config:   {}", out.join("clusterctl.yaml").display());
    if options.no_image {
        return Ok(());
    }

    let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
    let archive = image::write(&binary, &options.image, &out, &scratch.path().join(check::IMAGE))?;
    let kibibytes = fs::metadata(&archive)?.len() / 1024;
    println!("image:                 {} ({kibibytes} KiB)", archive.display());
    if options.check {
        check::run(scratch.path(), &tasks)?;
    }
    Ok(())
}

fn yaml(objects: &[Value]) -> Result<String> {
    let documents: Result<Vec<_>, _> = objects.iter().map(serde_saphyr::to_string).collect();
    Ok(documents?.join("---\n"))
}

/// The arguments of a Deployment's container `manager`.
fn manager_arguments(deployment: &mut Value) -> Option<&mut Vec<Value>> {
    let containers = deployment.pointer_mut("/spec/template/spec/containers")?.as_array_mut()?;
    let manager = containers.iter_mut().find(|container| container["name"] == "manager")?;
    manager.get_mut("args")?.as_array_mut()
}
