//! The `capaso` command.

use std::io::Write;
use std::process::ExitCode;

use capaso::command::{
    adopt, catalogue, collect, convert, doctor, handback, manifests, plan, render, run, status,
    takeover, validate,
};
use clap::{CommandFactory, Parser, Subcommand};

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
    /// Show what applying manifests, or deleting a cluster, would do in Azure. Writes nothing.
    Plan(plan::Args),
    /// Draw clusters down to each Azure resource, with what is wrong and what to do.
    Status(status::Args),
    /// Check a management cluster's installation.
    Doctor(doctor::Args),
    /// Write an archive of a cluster's objects, events, logs and metrics, without secrets.
    Collect(collect::Args),
    /// Bring in an AKS cluster that the portal, the CLI or Terraform made.
    Adopt(adopt::Args),
    /// Turn classic AKS manifests, or a running cluster, into ASO-native ones.
    Convert(convert::Args),
    /// Replace CAPZ in a running management cluster.
    Takeover(takeover::Args),
    /// Give a management cluster back to CAPZ.
    Handback(handback::Args),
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
    /// Print a shell's completions.
    #[command(after_help = "\
Examples:
  source <(capaso completion bash)
  capaso completion fish > ~/.config/fish/completions/capaso.fish")]
    Completion { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Run(args) => run::run(args),
        Command::Plan(args) => plan::run(args),
        Command::Status(args) => status::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Collect(args) => collect::run(args),
        Command::Adopt(args) => adopt::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Takeover(args) => takeover::run(args),
        Command::Handback(args) => handback::run(args),
        Command::Completion { shell } => {
            // The generator would panic on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "capaso", &mut script);
            let _ = std::io::stdout().write_all(&script);
            Ok(ExitCode::SUCCESS)
        }
        Command::Render(args) => render::run(args),
        Command::Validate(args) => validate::run(args),
        Command::Catalogue(args) => catalogue::run(args),
        Command::Manifests(args) => manifests::run(args),
    };
    result.unwrap_or_else(|error| {
        let _ = writeln!(std::io::stderr(), "error: {error:#}");
        ExitCode::from(2)
    })
}
