//! The development tasks behind `cargo xtask`.

mod aso;
mod bed;
mod bench;
mod cargo;
mod demo;
mod generate;
mod interrupt;
mod lint;
mod release;
mod smoke;
mod soak;
mod stand_in;
mod test;

use std::process::ExitCode;

use capaso_bed::repository as root;
use clap::Parser;

/// Development tasks of capaso. Each installs what it needs.
#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Task {
    /// Create, scale, pause and delete a cluster on a simulated Azure
    Demo(demo::Options),
    /// Run the tests
    Test(test::Options),
    /// Check formatting, lints, generated files and the boundaries between crates
    Lint(lint::Options),
    /// Regenerate the committed files that are derived from code
    Generate(generate::Options),
    /// Keep a test bed up, and print its kubeconfig
    Bed(bed::Options),
    /// Measure the release build
    Bench(bench::Options),
    /// Build the clusterctl repository and the image
    Release(release::Options),
    /// Search for lost resources and panics, for longer than the tests do
    Soak(soak::Options),
    /// Create, scale, pause and delete an AKS cluster from any management cluster. This costs money
    Smoke(smoke::Options),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Demo(options) => demo::run(&options),
        Task::Test(options) => test::run(&options),
        Task::Lint(options) => lint::run(&options),
        Task::Generate(options) => generate::run(&options),
        Task::Bed(options) => bed::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Release(options) => release::run(&options),
        Task::Soak(options) => soak::run(&options),
        Task::Smoke(options) => smoke::run(&options),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
