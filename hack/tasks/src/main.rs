//! The development tasks behind `cargo xtask`.

mod generate;

use std::path::Path;

use anyhow::Result;
use clap::Parser;

/// Development tasks of capaso. Each installs what it needs.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Regenerate the committed files that are derived from code
    Generate(generate::Options),
}

/// The top of the checkout.
fn root() -> &'static Path {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.ancestors().nth(2).unwrap_or(package)
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Generate(options) => generate::run(&options),
    }
}
