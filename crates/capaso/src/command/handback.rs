//! `capaso handback`: the way back to CAPZ.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::capz::{Site, backup, handback};
use crate::management::Connection;
use crate::procedure::Consent;

pub(super) const BACKUP: &str = "capz-backup";

#[derive(clap::Args)]
#[command(after_help = "\
Exit codes: 0 CAPZ runs, 1 declined or CAPZ could not run something, 2 an unusable call or a failed step.

Examples:
  capaso handback --from capz-backup --dry-run
  clusterctl generate provider --infrastructure azure > capz.yaml && capaso handback --from capz.yaml")]
pub struct Args {
    /// CAPZ's components: the folder that `capaso takeover` wrote, or a file.
    #[arg(long, alias = "backup", default_value = BACKUP, value_name = "PATH")]
    from: PathBuf,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    connection: Connection,
}

pub fn run(args: Args) -> Result<ExitCode> {
    super::block_on(hand_back(&args))
}

async fn hand_back(args: &Args) -> Result<ExitCode> {
    ensure!(
        args.connection.namespace.is_none(),
        "--namespace: CRDs are shared, so a handback is of all namespaces"
    );
    let components = backup::read(&args.from)?;
    let (api, _) = args.connection.open().await?;
    let plan = async || {
        let Site { mut reader } = Site::read(&api).await?;
        reader.complete(|it| handback::plan(it, &components)).await?
    };
    let procedure = plan().await?;
    if let Some(code) = procedure.propose(&args.consent) {
        return Ok(code);
    }
    procedure.carry_out_after(handback::STOP, &api, &args.consent, plan).await?;
    procedure.say("CAPZ is in charge.");
    Ok(ExitCode::SUCCESS)
}
