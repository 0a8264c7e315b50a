//! `capaso convert`: from the classic AKS API to the ASO-native one.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use capaso_plan::Kind;

use crate::conversion::files::{self, Brought};
use crate::conversion::live;
use crate::kubernetes::DEPLOYMENT;
use crate::management::installed::Configuration;
use crate::management::{Connection, Reach, Reader};
use crate::output;
use crate::procedure::Consent;
use crate::{input, native};

#[derive(clap::Args)]
#[command(after_help = "\
Exit codes: 0 converted, 1 invalid, declined or it would change Azure, 2 an unusable call or a failed step.

Examples:
  capaso convert -f classic.yaml > native.yaml
  capaso convert shop -n production -o shop.yaml")]
pub struct Args {
    /// The running Cluster to switch over.
    #[arg(required_unless_present = "filename")]
    cluster: Option<String>,
    /// Convert this file or folder instead, or - for standard input. Needs no cluster.
    #[arg(short, long, value_name = "FILE", conflicts_with_all = ["cluster", "kubeconfig", "context"])]
    filename: Vec<PathBuf>,
    #[command(flatten)]
    reading: input::Options,
    /// With -f: what was in Azure before the cluster, and is only to be read.
    #[arg(long, value_enum, value_delimiter = ',', conflicts_with = "cluster")]
    brought: Vec<Brought>,
    /// Where the manifests go. Without it: standard output.
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    connection: Connection,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if let Some(cluster) = &args.cluster {
        return super::block_on(switch_over(&args, cluster));
    }
    let documents = args.reading.read(&args.filename)?;
    let namespace = args.connection.namespace.as_deref().unwrap_or("default");
    let conversion = files::convert(&documents, namespace, &args.brought);
    conversion.errors.iter().for_each(|why| output::complain(format!("error: {why}")));
    if !conversion.errors.is_empty() {
        return Ok(ExitCode::FAILURE);
    }
    conversion.warnings.iter().for_each(|why| output::complain(format!("warning: {why}")));
    output::deliver(args.output.as_deref(), native::file(&conversion.manifests)?.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

async fn switch_over(args: &Args, cluster: &str) -> Result<ExitCode> {
    let (api, namespace) = args.connection.open().await?;
    let reach = Reach { namespaces: vec![namespace.clone()], neighbours: true, secrets: true };
    let mut reader = Reader::of_clusters(api.clone(), reach).await?;
    reader.list(&[Kind::SECRET]).await?;
    reader.list_everywhere(&[DEPLOYMENT]).await?;
    let configuration = Configuration::installed(&reader.snapshot, Some(&namespace));
    let key = Kind::CLUSTER.key(&namespace, cluster);
    let (mut procedure, manifests) =
        reader.complete(|it| live::plan(it, &key, &configuration)).await??;
    reader.ensure_all_was_seen(&[DEPLOYMENT])?;

    procedure.speaks_aside = output::is_stdout(args.output.as_deref());
    if procedure.obstacles.is_empty() {
        output::deliver(args.output.as_deref(), native::file(&manifests)?.as_bytes())?;
    }
    if let Some(code) = procedure.propose(&args.consent) {
        return Ok(code);
    }
    procedure.carry_out(&api, &args.consent).await?;
    procedure.say(&format!("{key} is on the ASO-native API."));
    Ok(ExitCode::SUCCESS)
}
