//! The `capaso` command.

use std::process::ExitCode;

use capaso::command::{catalogue, manifests, render, run, validate};
use clap::{Parser, Subcommand};

/// A Cluster API provider for Azure that works through Azure Service Operator (ASO).
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the controller.
    Run(run::Args),
    /// Print the ASO objects that manifests give on an empty subscription. Needs no cluster.
    Render(render::Args),
    /// Check manifests as admission and the controller would. Needs no cluster.
    ///
    /// Exits with 0 if they are valid, 1 if they are not, and 2 if the call is unusable.
    Validate(validate::Args),
    /// Turn the output of `az vm list-skus` into the ConfigMap that adds VM sizes and regions.
    Catalogue(catalogue::Args),
    /// Print the installation, for `kubectl apply --server-side -f -`.
    Manifests(manifests::Args),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Run(args) => run::run(args),
        Command::Render(args) => render::run(args),
        Command::Validate(args) => validate::run(args),
        Command::Catalogue(args) => catalogue::run(args),
        Command::Manifests(args) => manifests::run(args),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
