//! `capaso render`: the ASO objects for some manifests.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use crate::gates::Gates;
use crate::offline::{self, Remark};
use crate::{admission, input};

#[derive(clap::Args)]
pub struct Args {
    /// A file or folder of manifests, or - for standard input. Repeat it for more.
    #[arg(short, long, required = true, value_name = "FILE")]
    filename: Vec<PathBuf>,
    #[arg(short, long, value_enum, default_value_t = Format::Yaml)]
    output: Format,
    /// CAPZ's gates, such as ASOAPI=false,MachinePool=true.
    #[arg(long, default_value = "", value_name = "GATES", hide_default_value = true)]
    feature_gates: Gates,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One document for each object.
    Yaml,
    /// One List.
    Json,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let documents = input::read(&args.filename)?;
    if documents.is_empty() {
        bail!("the input holds no objects");
    }
    let mut remarks: Vec<Remark> = documents
        .iter()
        .flat_map(|it| {
            admission::check_schema(&it.object).into_iter().map(|why| Remark::error(it, why))
        })
        .collect();
    let mut objects = Vec::new();
    if remarks.is_empty() {
        let rendering = offline::render(&documents, args.feature_gates);
        // What cannot be rendered must not look as if it gave nothing.
        let skipped = rendering.skipped.into_iter().map(|it| Remark { is_error: true, ..it });
        remarks.extend(rendering.remarks.into_iter().chain(skipped));
        objects = rendering.objects;
    }
    remarks.iter().for_each(|remark| eprintln!("{remark}"));
    if remarks.iter().any(|remark| remark.is_error) {
        return Ok(ExitCode::FAILURE);
    }
    if objects.is_empty() {
        eprintln!("warning: the input describes no Azure resource");
    }
    super::print(&format(objects, args.output)?)?;
    Ok(ExitCode::SUCCESS)
}

fn format(objects: Vec<Value>, format: Format) -> Result<String> {
    Ok(match format {
        Format::Json => {
            format!("{:#}\n", json!({"apiVersion": "v1", "kind": "List", "items": objects}))
        }
        Format::Yaml => {
            // An ARM ID stays on its line, where grep finds it.
            let yaml = |object| {
                serde_saphyr::to_string_with_options(
                    object,
                    serde_saphyr::ser_options! { prefer_block_scalars: false },
                )
            };
            let documents: Result<Vec<String>, _> = objects.iter().map(yaml).collect();
            documents?.join("---\n")
        }
    })
}
