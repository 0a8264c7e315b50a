//! `capaso validate`: the verdict of admission and of translation.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use capaso_plan::Object;

use crate::admission;
use crate::gates::Gates;
use crate::input::{self, Document};
use crate::offline::{self, Remark};

#[derive(clap::Args)]
pub struct Args {
    /// A file or folder of manifests, or - for standard input. Repeat it for more.
    #[arg(short, long, required = true, value_name = "FILE")]
    filename: Vec<PathBuf>,
    /// The same objects as they are now, so that the change to them is judged too.
    #[arg(long, value_name = "FILE")]
    old: Vec<PathBuf>,
    /// CAPZ's gates, such as ASOAPI=false,MachinePool=true.
    #[arg(long, default_value = "", value_name = "GATES", hide_default_value = true)]
    feature_gates: Gates,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (documents, old) = (input::read(&args.filename)?, input::read(&args.old)?);
    if documents.is_empty() {
        bail!("the input holds no objects");
    }
    let mut remarks: Vec<Remark> = documents.iter().flat_map(|it| admit(it, &old)).collect();
    // A translation would only say the same again.
    if remarks.is_empty() {
        remarks = offline::render(&documents, args.feature_gates).remarks;
    }
    remarks.iter().for_each(|remark| eprintln!("{remark}"));
    if remarks.iter().any(|remark| remark.is_error) {
        return Ok(ExitCode::FAILURE);
    }
    let ours =
        documents.iter().filter(|it| offline::key(&it.object).kind.group == capaso_api::GROUP);
    super::print(&format!(
        "valid: {} of {} objects are capaso's\n",
        ours.count(),
        documents.len()
    ))?;
    Ok(ExitCode::SUCCESS)
}

fn admit(document: &Document, old: &[Document]) -> Vec<Remark> {
    let key = offline::key(&document.object);
    // `kubectl get` writes the namespace that a manifest may leave out.
    let unplaced = document.object["metadata"]["namespace"].as_str().is_none_or(str::is_empty);
    let same = old.iter().rfind(|it| offline::key(&it.object) == key).or_else(|| {
        let named = |it: &&Document| {
            let other = offline::key(&it.object);
            (&other.kind, &other.name) == (&key.kind, &key.name)
        };
        old.iter().rfind(named).filter(|_| unplaced)
    });
    let findings = admission::check(&document.object, same.map(|it| &it.object));
    if !findings.is_empty() {
        return findings.into_iter().map(|finding| Remark::error(document, finding)).collect();
    }
    let object = Object::from_manifest(&offline::as_stored(&document.object));
    let problem = object.ok().and_then(|object| capaso_translate::check(&object).err());
    problem.map(|problem| Remark::error(document, problem.message)).into_iter().collect()
}
