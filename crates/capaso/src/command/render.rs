//! `capaso render`: the ASO objects for some manifests.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::Value;

use super::files::{self, Files};
use crate::admission::{self, Finding};
use crate::offline::{self, Remark};
use crate::output;
use crate::tree::mermaid;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  capaso render -f cluster.yaml
  capaso render -f clusterclass.yaml -f clusters/ -R -o json
  CLUSTER_NAME=shop capaso render -f cluster-template.yaml --envsubst")]
pub struct Args {
    #[command(flatten)]
    files: Files,
    #[arg(short, long, value_enum, default_value_t = Format::Yaml)]
    output: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One document for each object.
    Yaml,
    /// One List.
    Json,
    /// A flowchart, which GitHub and GitLab draw.
    Mermaid,
}

pub fn run(args: Args) -> Result<ExitCode> {
    // Each object becomes text at once, which takes a tenth of the memory.
    let (mut texts, mut outlines) = (Vec::new(), Vec::new());
    let (rendering, _) = args.files.render(&admit, &mut |object| match args.output {
        Format::Mermaid => outlines.push(mermaid::outline(&object)),
        format => texts.push(format.text(&object)),
    })?;
    if !outlines.is_empty() {
        texts.push(Ok(mermaid::of_objects(&outlines)));
    }
    // What cannot be rendered must not look as if it gave nothing.
    let mut remarks = rendering.remarks;
    remarks.extend(rendering.skipped.into_iter().map(|it| Remark { is_error: true, ..it }));
    if files::say(&remarks) {
        return Ok(ExitCode::FAILURE);
    }
    if texts.is_empty() {
        output::complain("warning: the input describes no Azure resource");
    }
    let texts: Vec<String> = texts.into_iter().collect::<Result<_>>()?;
    let [start, between, end] = args.output.frame(texts.is_empty());
    for (index, text) in texts.iter().enumerate() {
        output::print(&[if index == 0 { start } else { between }, text].concat())?;
    }
    output::print(end)?;
    Ok(ExitCode::SUCCESS)
}

/// The rules of admission are left to `validate`, since they cost more than all the rest.
fn admit(object: &Value) -> Vec<Finding> {
    match offline::key(object).kind.group == capaso_api::GROUP {
        true => admission::check_schema(object),
        false => [admission::check_schema(object), offline::check(object)].concat(),
    }
}

impl Format {
    fn text(self, object: &Value) -> Result<String> {
        let mut text = match self {
            Self::Json => format!("\n{object:#}").replace('\n', "\n    "),
            Self::Yaml | Self::Mermaid => output::yaml(object)?,
        };
        text.shrink_to_fit();
        Ok(text)
    }

    /// What stands before the first object, between two, and at the end.
    fn frame(self, is_empty: bool) -> [&'static str; 3] {
        match self {
            Self::Yaml | Self::Mermaid => ["", "---\n", ""],
            Self::Json if is_empty => [
                "",
                "",
                "{\n  \"apiVersion\": \"v1\",\n  \"items\": [],\n  \"kind\": \"List\"\n}\n",
            ],
            Self::Json => [
                "{\n  \"apiVersion\": \"v1\",\n  \"items\": [",
                ",",
                "\n  ],\n  \"kind\": \"List\"\n}\n",
            ],
        }
    }
}
