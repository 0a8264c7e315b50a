//! `cargo xtask generate`: the committed files that are derived from code.

mod api;
mod api_reference;
mod aso_schemas;
pub mod folder;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::root;

#[derive(clap::Args)]
pub struct Options {
    /// Generate only this part
    pub part: Option<Part>,
    /// Change nothing, and fail if a file is out of date
    #[arg(long)]
    pub check: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    /// crds/, manifests/policies/, docs/api.md and the schemas of `capaso validate`, from crates/api
    Crds,
    /// aso-schemas/, from the pinned ASO; needs Go
    AsoSchemas,
}

pub fn run(options: &Options) -> Result<()> {
    let wanted = |part| options.part.is_none_or(|only| only == part);
    let mut folders = Vec::new();
    if wanted(Part::Crds) {
        folders.extend([api::crds()?, api::policies()?, api::offline_schemas()?]);
    }
    if wanted(Part::AsoSchemas) {
        folders.push(aso_schemas::folder()?);
    }

    let mut current = !wanted(Part::Crds) || api_reference::update(options.check)?;
    for folder in folders {
        let (files, verb) = match options.check {
            true => (folder.stale()?, "out of date:"),
            false => (folder.write()?, "updated"),
        };
        for file in files {
            eprintln!("{verb} {}", file.strip_prefix(root())?.display());
            current = false;
        }
    }
    ensure!(
        current || !options.check,
        "generated files are out of date; run `cargo xtask generate`"
    );
    Ok(())
}
