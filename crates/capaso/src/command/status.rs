//! `capaso status`: clusters, down to each Azure resource.

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Result, bail};
use capaso_plan::{Key, Kind, Provider};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use tokio::time::Instant;

use crate::management::installed::Configuration;
use crate::management::{Connection, Reach, Reader, Snapshot};
use crate::output::{self, Structured};
use crate::terminal::Palette;
use crate::tree::{self, Node, State, mermaid, print};

const TIMED_OUT: u8 = 3;
const CLEAR_SCREEN: &str = "\x1b[H\x1b[J";

#[derive(clap::Args)]
#[command(after_help = "\
Exit codes with --wait: 0 ready, or gone after a deletion; 1 failed; 2 an unusable call; 3 the time ran out.

Examples:
  capaso status shop -n production
  capaso status -A
  kubectl apply -f cluster.yaml && capaso status shop --wait --timeout 30m
  capaso status shop -o mermaid")]
pub struct Args {
    /// Without it: every Cluster of the namespace.
    cluster: Option<String>,
    /// Print a line for each Cluster of every namespace.
    #[arg(short = 'A', long, conflicts_with_all = ["cluster", "namespace"])]
    all_namespaces: bool,
    /// Print it again whenever it changes.
    #[arg(short, long)]
    watch: bool,
    /// Exit once it is ready, has failed or has gone.
    #[arg(long)]
    wait: bool,
    /// How long to wait, such as 90s or 1h30m. Without it: for ever.
    #[arg(long, requires = "wait", value_name = "DURATION", value_parser = duration)]
    timeout: Option<std::time::Duration>,
    #[arg(short, long, value_enum, default_value_t = Format::Text)]
    output: Format,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    /// A flowchart, which GitHub and GitLab draw.
    Mermaid,
    Json,
    Yaml,
}

fn duration(text: &str) -> Result<std::time::Duration, &'static str> {
    let duration = text.parse::<SignedDuration>().ok().and_then(|it| it.try_into().ok());
    duration.ok_or("give a duration such as 90s or 1h30m")
}

pub fn run(args: Args) -> Result<ExitCode> {
    super::block_on(report(&args))
}

async fn report(args: &Args) -> Result<ExitCode> {
    let deadline = args.timeout.and_then(|it| Instant::now().checked_add(it));
    let (api, namespace) = args.connection.open().await?;
    let namespaces = if args.all_namespaces { Vec::new() } else { vec![namespace.clone()] };
    let mut reader = Reader::of_clusters(api, Reach { namespaces, ..Reach::default() }).await?;
    let wanted =
        args.cluster.as_deref().map(|name| find(&reader.snapshot, &namespace, name)).transpose()?;
    if tree::clusters(&reader.snapshot).is_empty() && !args.watch {
        let place = if args.all_namespaces {
            "there is".to_owned()
        } else {
            format!("namespace {namespace} has")
        };
        if args.wait {
            bail!("{place} no Cluster to wait for");
        }
        output::complain(format!("{place} no Cluster"));
    }
    let Configuration { gates, settings, .. } = Configuration::assumed();
    let providers = gates.providers(&settings);

    let mut shown = None;
    loop {
        let trees =
            reader.complete(|snapshot| trees(snapshot, &providers, wanted.as_ref())).await?;
        let verdict =
            if args.wait { verdict(&trees) } else { (!args.watch).then_some(ExitCode::SUCCESS) };
        if (args.watch || verdict.is_some()) && shown.as_ref() != Some(&trees) {
            if !args.show(&trees, shown.is_some())? {
                return Ok(verdict.unwrap_or(ExitCode::SUCCESS));
            }
            shown = Some(trees.clone());
        }
        if let Some(code) = verdict {
            return Ok(code);
        }
        let followed = match deadline {
            Some(deadline) => tokio::time::timeout_at(deadline, reader.follow()).await.ok(),
            None => Some(reader.follow().await),
        };
        match followed {
            Some(Ok(())) => {}
            // The API server may be restarting.
            Some(Err(error)) => output::complain(format!("warning: {error:#}; trying again")),
            None => {
                if shown.is_none() {
                    args.show(&trees, false)?;
                }
                output::complain("error: the time ran out");
                return Ok(TIMED_OUT.into());
            }
        }
    }
}

/// The key of a Cluster that must exist.
pub(super) fn find(snapshot: &Snapshot, namespace: &str, name: &str) -> Result<Key> {
    let (key, all) = (Kind::CLUSTER.key(namespace, name), tree::clusters(snapshot));
    let names: Vec<&str> = all.iter().take(20).map(|it| &*it.name).collect();
    match all.contains(&key) {
        true => Ok(key),
        false if all.is_empty() => {
            bail!("namespace {namespace} has no Cluster; choose another with -n")
        }
        false => bail!("namespace {namespace} has no Cluster {name}; it has: {}", names.join(", ")),
    }
}

pub(super) fn trees(
    snapshot: &Snapshot,
    providers: &[Box<dyn Provider>],
    wanted: Option<&Key>,
) -> Vec<Node> {
    let clusters = wanted.map_or_else(|| tree::clusters(snapshot), |key| vec![key.clone()]);
    clusters.iter().filter_map(|key| tree::of(snapshot, providers, key, Timestamp::now())).collect()
}

fn verdict(trees: &[Node]) -> Option<ExitCode> {
    if trees.iter().any(|it| it.state == State::Failed) {
        return Some(ExitCode::FAILURE);
    }
    trees.iter().all(|it| it.state == State::Ready).then_some(ExitCode::SUCCESS)
}

impl Args {
    /// Prints the trees, and tells whether anybody is still reading.
    fn show(&self, trees: &[Node], is_repeat: bool) -> Result<bool> {
        let palette = Palette::of_stdout();
        let text = match self.output {
            Format::Text if trees.is_empty() => {
                self.cluster.iter().map(|name| format!("Cluster {name} has gone\n")).collect()
            }
            Format::Text if self.all_namespaces => print::lines(trees, palette),
            Format::Text => {
                trees.iter().map(|it| print::tree(it, palette)).collect::<Vec<_>>().join("\n")
            }
            Format::Mermaid => mermaid::of_trees(trees),
            Format::Json => Structured::Json.text(&json!({"clusters": trees}))?,
            Format::Yaml => Structured::Yaml.text(&json!({"clusters": trees}))?,
        };
        let before = match self.output {
            Format::Text if self.watch && std::io::stdout().is_terminal() => CLEAR_SCREEN,
            Format::Yaml if is_repeat => "---\n",
            Format::Text | Format::Mermaid if is_repeat => "\n",
            _ => "",
        };
        Ok(output::try_print(&format!("{before}{text}"))?)
    }
}
