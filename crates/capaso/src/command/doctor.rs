//! `capaso doctor`: what is wrong with an installation.

use std::process::ExitCode;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::json;

use crate::doctor::{self, Check, Severity};
use crate::management::{Connection, Reach, Reader};
use crate::output::{self, Structured};
use crate::terminal::{Palette, Tone, count, one_line};

#[derive(clap::Args)]
#[command(after_help = "\
Exit codes: 0 no error, though perhaps warnings; 1 errors; 2 an unusable call.

Examples:
  capaso doctor
  capaso doctor -n production -o json")]
pub struct Args {
    /// Check the clusters of every namespace, as is done without -n.
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
    #[arg(short, long, value_enum, default_value_t = Format::Text)]
    output: Format,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Yaml,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let checks = super::block_on(async {
        let (api, _) = args.connection.open().await?;
        let namespaces = args.connection.namespace.iter().cloned().collect();
        let mut reader =
            Reader::new(api, Reach { namespaces, neighbours: false, secrets: true }).await?;
        reader.list_clusters().await?;
        examine(&mut reader).await
    })?;
    output::print(&match args.output {
        Format::Text => text(&checks, Palette::of_stdout()),
        Format::Json => Structured::Json.text(&json!({"checks": checks}))?,
        Format::Yaml => Structured::Yaml.text(&json!({"checks": checks}))?,
    })?;
    Ok(if tally(&checks, Severity::Error) == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// `reader` has listed the clusters.
pub(super) async fn examine(reader: &mut Reader) -> Result<Vec<Check>> {
    reader.list_all_of_aso().await?;
    reader.list_everywhere(&doctor::installation_kinds()).await?;
    let (version, now) = (reader.api.version.clone(), Timestamp::now());
    reader.complete(|snapshot| doctor::examine(snapshot, &version, now)).await
}

fn tally(checks: &[Check], severity: Severity) -> usize {
    checks.iter().flat_map(|check| &check.findings).filter(|it| it.severity == severity).count()
}

pub(super) fn text(checks: &[Check], palette: Palette) -> String {
    let mut text = String::new();
    for Check { name, checks, findings } in checks {
        if findings.is_empty() {
            text += &format!("{} {name}: {checks}\n", palette.paint(Tone::Good, "ok     "));
        }
        for finding in findings {
            let word = match finding.severity {
                Severity::Unknown => palette.paint(Tone::Faint, "unknown"),
                Severity::Warning => palette.paint(Tone::Busy, "warning"),
                Severity::Error => palette.paint(Tone::Bad, "error  "),
            };
            text += &format!(
                "{word} {name}: {}\n          → {}\n",
                one_line(&finding.problem),
                one_line(&finding.remedy)
            );
        }
    }
    let [errors, warnings] = [(Severity::Error, "error"), (Severity::Warning, "warning")]
        .map(|(it, noun)| count(tally(checks, it), noun));
    text + &format!("\n{errors}, {warnings}\n")
}
