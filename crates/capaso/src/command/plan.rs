//! `capaso plan`: what applying manifests, or deleting a cluster, would do in Azure.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use capaso_plan::{Key, Kind};
use jiff::Timestamp;

use crate::gates::Gates;
use crate::input::{self, Document};
use crate::kubernetes::{CRD, DEPLOYMENT, dns_label};
use crate::management::installed::Configuration;
use crate::management::{Connection, Reach, Reader, Snapshot};
use crate::manifest::{is_aso, key_of};
use crate::offline::{self, Remark};
use crate::output::{self, Structured};
use crate::preview::print::{self, Detail};
use crate::preview::{Level, Note, Preview};
use crate::rehearsal::Rehearsal;
use crate::terminal::Palette;

const CHANGES: u8 = 1;
const REFUSED: u8 = 3;

#[derive(clap::Args)]
#[command(after_help = "\
Exit codes: 0 no change, 1 changes, 2 an unusable call, 3 something would be refused.

Examples:
  capaso plan -f cluster.yaml
  capaso plan --delete shop -n production
  capaso plan --delete MachinePool/shop-apps
  git show main:cluster.yaml | capaso plan --old - -f cluster.yaml -o markdown")]
pub struct Args {
    /// A file or folder of manifests, or - for standard input. Repeat it for more.
    #[arg(short, long, required_unless_present = "delete", value_name = "FILE")]
    filename: Vec<PathBuf>,
    /// Work offline, from the manifests as they were. An object that -f no longer has is deleted.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["kubeconfig", "context"])]
    old: Vec<PathBuf>,
    /// Show what deleting this Cluster, or KIND/NAME, would take and what it would leave.
    #[arg(long, value_name = "CLUSTER")]
    delete: Vec<String>,
    #[command(flatten)]
    reading: input::Options,
    #[arg(short, long, value_enum, default_value_t = Format::Text)]
    output: Format,
    /// Leave out what is unchanged, and the fields of what is new.
    #[arg(long)]
    brief: bool,
    /// Also list the controller's requests to Kubernetes.
    #[arg(long)]
    writes: bool,
    /// CAPZ's gates, in place of those of the controller's Deployment.
    #[arg(long, value_name = "GATES")]
    feature_gates: Option<Gates>,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// For a pull request.
    Markdown,
    Json,
    Yaml,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.filename.iter().chain(&args.old).filter(|it| it.as_os_str() == "-").count() > 1 {
        bail!("standard input can be read only once; give the other as a file");
    }
    let documents = args.reading.read(&args.filename)?;
    if documents.is_empty() && args.delete.is_empty() && args.old.is_empty() {
        bail!("the input holds no objects");
    }
    let preview = if args.old.is_empty() {
        super::block_on(live(&args, documents))?
    } else {
        offline(&args, documents)?
    };

    let detail = Detail { brief: args.brief, writes: args.writes };
    output::print(&match args.output {
        Format::Text => print::text(&preview, detail, Palette::of_stdout()),
        Format::Markdown => print::markdown(&preview, detail),
        Format::Json => Structured::Json.text(&preview)?,
        Format::Yaml => Structured::Yaml.text(&preview)?,
    })?;
    Ok(match preview.refusals() {
        0 if !preview.has_changes() => ExitCode::SUCCESS,
        0 => CHANGES.into(),
        _ => REFUSED.into(),
    })
}

async fn live(args: &Args, documents: Vec<Document>) -> Result<Preview> {
    let (api, namespace) = args.connection.open().await?;
    let documents = args.placed(documents, &namespace)?;
    let named = documents
        .iter()
        .map(|it| key_of(&it.object).namespace.into())
        .filter(|it: &String| !it.is_empty());
    let mut namespaces: BTreeSet<String> = named.collect();
    if namespaces.is_empty() || !args.delete.is_empty() {
        namespaces.insert(namespace.clone());
    }
    let first = namespaces.first().cloned();
    let reach =
        Reach { namespaces: namespaces.into_iter().collect(), neighbours: true, secrets: true };
    let mut reader = Reader::of_clusters(api, reach).await?;
    reader.list_everywhere(&[DEPLOYMENT]).await?;
    let installed = Configuration::installed(&reader.snapshot, first.as_deref());
    let configuration = args.configured(installed);
    let (doomed, now) = (args.doomed(&reader.snapshot, &namespace)?, Timestamp::now());
    let mut preview = reader
        .complete(|snapshot| rehearse(snapshot, &configuration, &documents, &doomed, now).1)
        .await?;

    for kind in reader.snapshot.forbidden.iter().filter(|it| ![CRD, DEPLOYMENT].contains(it)) {
        if is_aso(&kind.key("", ""))
            || kind.name.starts_with("Azure") && !kind.name.ends_with("Identity")
        {
            bail!(
                "this user may not list {}s, which would all look new; ask for a role that may",
                kind.name
            );
        }
        let message =
            format!("this user may not read every {}, so the plan may be incomplete", kind.name);
        preview.notes.push(Note::general(Level::Warning, message));
    }
    if reader.misses_neighbours {
        let message = "this user may not list ASO's objects in other namespaces, so what their clusters own or share is not known";
        preview.notes.push(Note::general(Level::Warning, message));
    }
    Ok(preview)
}

/// The old manifests are rehearsed first, on an empty subscription.
fn offline(args: &Args, documents: Vec<Document>) -> Result<Preview> {
    let namespace = args.connection.namespace.as_deref().unwrap_or("default");
    let (old, new) = (
        args.placed(args.reading.read(&args.old)?, namespace)?,
        args.placed(documents, namespace)?,
    );
    let (configuration, now) = (args.configured(Configuration::assumed()), Timestamp::UNIX_EPOCH);
    let (first, past) = rehearse(&Snapshot::default(), &configuration, &old, &[], now);

    let mut doomed = args.doomed(first.after(), namespace)?;
    if !args.filename.is_empty() {
        let kept: BTreeSet<Key> = new.iter().map(|it| key_of(&it.object)).collect();
        doomed.extend(old.iter().map(|it| key_of(&it.object)).filter(|key| !kept.contains(key)));
    }
    let (_, mut preview) = rehearse(first.after(), &configuration, &new, &doomed, now);
    for note in past.notes.into_iter().filter(|it| it.level == Level::Refused) {
        preview.notes.push(Note::general(
            Level::Warning,
            format!("already in the old manifests: {}", note.words()),
        ));
    }
    Ok(preview)
}

fn rehearse(
    snapshot: &Snapshot,
    configuration: &Configuration,
    documents: &[Document],
    doomed: &[Key],
    now: Timestamp,
) -> (Rehearsal, Preview) {
    let mut rehearsal = Rehearsal::new(snapshot, configuration, now);
    let mut refusals = Vec::new();
    for document in documents {
        let gate = configuration.gates.closed_for(&key_of(&document.object).kind.name);
        let gate = gate.map(|gate| format!("needs the feature gate {gate}"));
        let findings = rehearsal.apply(&document.object).err().into_iter().flatten().chain(gate);
        refusals.extend(
            findings.map(|why| Note::general(Level::Refused, Remark::error(document, why).text)),
        );
    }
    doomed.iter().for_each(|key| rehearsal.delete(key));
    rehearsal.run();
    let mut preview = Preview::of(&rehearsal);
    preview.notes.splice(..0, refusals);
    (rehearsal, preview)
}

impl Args {
    fn configured(&self, configuration: Configuration) -> Configuration {
        let gates = self.feature_gates.unwrap_or(configuration.gates);
        // Another instance may serve what this one's filter leaves out.
        Configuration { gates, watch_filter: None, ..configuration }
    }

    /// The objects that can bear on Azure, each in its namespace.
    fn placed(&self, mut documents: Vec<Document>, namespace: &str) -> Result<Vec<Document>> {
        documents.retain(|document| {
            let key = key_of(&document.object);
            let is_catalogue = key.kind == Kind::CONFIG_MAP
                && *key.name == *capaso_translate::catalogue::CONFIG_MAP;
            let groups = [
                "cluster.x-k8s.io",
                "bootstrap.cluster.x-k8s.io",
                "controlplane.cluster.x-k8s.io",
                capaso_api::GROUP,
            ];
            groups.contains(&&*key.kind.group)
                || key.kind.name.starts_with("Azure")
                || is_aso(&key)
                || is_catalogue
                || [Kind::SECRET, Kind::NAMESPACE].contains(&key.kind)
        });
        for document in &mut documents {
            offline::place(&mut document.object, namespace);
            document.object = offline::as_stored(&document.object);
            let own = key_of(&document.object).namespace;
            if !own.is_empty() && dns_label(&own).is_err() {
                bail!("{document}: metadata.namespace: {own:?} is not the name of a namespace");
            }
        }
        Ok(documents)
    }

    /// The objects that `--delete` names.
    fn doomed(&self, snapshot: &Snapshot, namespace: &str) -> Result<Vec<Key>> {
        let find = |given: &String| {
            let (kind, name) = given.split_once('/').unwrap_or(("Cluster", given));
            let is_kind = |key: &&Key| {
                [kind, kind.trim_end_matches('s')]
                    .iter()
                    .any(|it| key.kind.name.eq_ignore_ascii_case(it))
            };
            let peers: Vec<&Key> = snapshot
                .iter()
                .map(|(key, _)| key)
                .filter(|key| *key.namespace == *namespace)
                .filter(is_kind)
                .collect();
            let names =
                || peers.iter().take(20).map(|key| &*key.name).collect::<Vec<_>>().join(", ");
            match peers.iter().find(|key| *key.name == *name) {
                Some(key) => Ok((*key).clone()),
                None if peers.is_empty() => {
                    bail!("--delete: namespace {namespace} has no {kind}; choose another with -n")
                }
                None => bail!(
                    "--delete: namespace {namespace} has no {kind} {name}; it has: {}",
                    names()
                ),
            }
        };
        self.delete.iter().map(find).collect()
    }
}
