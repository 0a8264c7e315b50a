//! `capaso validate`: the verdict of admission and of translation.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::Value;

use super::files::{self, Count, Files};
use crate::admission::{self, Finding};
use crate::offline::{self, Manifests};
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  capaso validate -f clusters/ -R
  helm template shop ./chart | capaso validate -f -
  capaso validate -f cluster.yaml --old deployed.yaml")]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// The same objects as they are now, so that the change to them is judged too.
    #[arg(long, value_name = "FILE")]
    old: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let old = args.files.manifests(&args.old)?;
    let (rendering, Count { all, ours, clusters }) =
        args.files.render(&|object| admit(object, &old), &mut drop)?;
    // An object may come by itself. Beside a Cluster, one that could not be translated is news.
    let mut remarks = rendering.remarks;
    remarks.extend(rendering.skipped.into_iter().filter(|_| clusters > 0));
    if files::say(&remarks) {
        return Ok(ExitCode::FAILURE);
    }
    output::print(&format!("valid: {ours} of {all} objects are capaso's\n"))?;
    Ok(ExitCode::SUCCESS)
}

fn admit(object: &Value, old: &Manifests) -> Vec<Finding> {
    let key = offline::key(object);
    // `kubectl get` writes the namespace that a manifest may leave out.
    let unplaced = object["metadata"]["namespace"].as_str().is_none_or(str::is_empty);
    let same = old.get(&key).or_else(|| unplaced.then(|| old.named(&key.kind, &key.name))?);
    let findings = admission::check(object, same.as_ref());
    if findings.is_empty() { offline::check(object) } else { findings }
}
