//! `capaso takeover`: replace CAPZ in a running management cluster.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::manifests;
use crate::capz::takeover::{self, Takeover, Wish};
use crate::capz::{Site, backup};
use crate::installation;
use crate::kubernetes::dns_label;
use crate::management::Connection;
use crate::procedure::{Consent, Wait, Writer};

#[derive(clap::Args)]
#[command(after_help = "\
Exit codes: 0 capaso runs, 1 declined or a check failed, 2 an unusable call or a failed step.

Examples:
  capaso takeover --image registry.example.com/capaso:v1 --dry-run
  capaso takeover --image registry.example.com/capaso:v1 --backup capz-backup -- --log-json")]
pub struct Args {
    /// The controller's image.
    #[arg(long, default_value = installation::DEFAULT_IMAGE, value_parser = manifests::image)]
    image: String,
    /// The namespace in which the controller runs.
    #[arg(long, default_value = installation::DEFAULT_NAMESPACE, value_parser = dns_label)]
    target_namespace: String,
    /// Where CAPZ's components and objects are saved. `capaso handback` needs it.
    #[arg(long, default_value = super::handback::BACKUP, value_name = "FOLDER")]
    backup: PathBuf,
    /// Go ahead although some clusters are not ready, or would change in Azure.
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    connection: Connection,
    /// More flags for `capaso run`.
    #[arg(last = true, value_name = "FLAGS")]
    flags: Vec<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    super::block_on(take_over(args))
}

async fn take_over(args: Args) -> Result<ExitCode> {
    ensure!(
        args.connection.namespace.is_none(),
        "--namespace: CRDs are shared, so a takeover is of all namespaces"
    );
    let (api, _) = args.connection.open().await?;
    crate::startup::check_kubernetes(&api.version)?;
    let Site { mut reader } = Site::read(&api).await?;
    let wish = Wish { image: args.image, namespace: args.target_namespace, flags: args.flags };
    let Takeover { mut procedure, doubts, owners } =
        reader.complete(|it| takeover::plan(it, &wish)).await??;

    let writer = Writer::new(&api, args.consent.timeout).await?;
    // A later backup would be of a halfway state.
    if !takeover::has_begun(&reader.snapshot)? {
        procedure
            .begin_with("Back up", backup::files(&writer, &reader.snapshot, &args.backup).await?);
    }
    if args.force {
        procedure.notes.extend(doubts);
    } else if !doubts.is_empty() {
        procedure.obstacles.extend(doubts);
        procedure.notes.push("--force overrules what concerns single clusters".to_owned());
    }
    if let Some(code) = procedure.propose(&args.consent) {
        return Ok(code);
    }
    let again = async || {
        let Site { mut reader } = Site::read(&api).await?;
        Ok(reader.complete(|it| takeover::plan(it, &wish)).await??.procedure)
    };
    procedure.carry_out_after(takeover::STOP, &api, &args.consent, again).await?;
    if let Ok(now) = writer.look(&Wait::each("", owners.clone(), |_| None)).await? {
        takeover::report(&now, &owners).iter().for_each(|line| procedure.say(line));
    }
    procedure.say(&format!(
        "capaso has taken over. The way back is `capaso handback --from {}`.",
        args.backup.display()
    ));
    Ok(ExitCode::SUCCESS)
}
