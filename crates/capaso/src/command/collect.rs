//! `capaso collect`: one archive for whoever is to find out what went wrong.

use std::fs::{self};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use capaso_plan::{Key, Kind};
use jiff::Timestamp;
use serde_json::Value;

use super::{doctor, status};
use crate::archive::Archive;
use crate::kubernetes::EVENT;
use crate::management::installed::{ASO, CAPASO, Configuration, deployments, manager};
use crate::management::{Answer, Api, Connection, Reach, Reader, Snapshot};
use crate::manifest::{items, key_of, text};
use crate::output;
use crate::terminal::{Palette, count};
use crate::tree;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  capaso collect shop -n production
  capaso collect -o evidence.tar.gz --include /var/log/cloud-init-output.log")]
pub struct Args {
    /// Without it: every Cluster of the namespace.
    cluster: Option<String>,
    /// The archive to write, or - for standard output. Without it: capaso-<cluster>-<time>.tar.gz.
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Add a text file of your own, scrubbed like a log. Repeat it for more.
    #[arg(long, value_name = "FILE")]
    include: Vec<PathBuf>,
    /// How many of each log's last lines to take.
    #[arg(long, default_value_t = 20_000, value_name = "LINES")]
    tail: u32,
    #[command(flatten)]
    connection: Connection,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let to_stdout = args.output.as_ref().is_some_and(|it| it.as_os_str() == "-");
    if to_stdout && std::io::IsTerminal::is_terminal(&std::io::stdout()) {
        bail!("-o -: an archive is not for a terminal; redirect it, or name a file");
    }
    let mut archive = Archive::default();
    for (number, path) in args.include.iter().enumerate() {
        let content =
            fs::read(path).with_context(|| format!("--include: cannot read {}", path.display()))?;
        let name = path.file_name().unwrap_or_default();
        let is_taken = args.include[..number].iter().any(|it| it.file_name() == Some(name));
        let prefix = if is_taken { format!("{number}-") } else { String::new() };
        archive.add_text(
            &format!("included/{prefix}{}", name.display()),
            String::from_utf8_lossy(&content).into_owned(),
        );
    }
    let namespace = super::block_on(gather(&args, &mut archive))?;
    archive.gaps().iter().for_each(|gap| output::complain(format!("warning: {gap}")));

    let now = Timestamp::now();
    let root = format!(
        "capaso-{}-{}",
        args.cluster.as_ref().unwrap_or(&namespace),
        now.strftime("%Y%m%d-%H%M%S")
    );
    let mut bytes = Vec::new();
    let files = archive.write(&root, now, &mut bytes)?;
    if to_stdout {
        output::deliver(None, &bytes)?;
        return Ok(ExitCode::SUCCESS);
    }
    // In place, for a caller that holds the file open.
    let path = args.output.unwrap_or_else(|| format!("{root}.tar.gz").into());
    output::overwrite(&path, &bytes).with_context(|| format!("cannot write {}", path.display()))?;
    output::print(&format!("{}: {}\n", path.display(), count(files, "file")))?;
    Ok(ExitCode::SUCCESS)
}

/// Returns the namespace.
async fn gather(args: &Args, archive: &mut Archive) -> Result<String> {
    let (api, namespace) = args.connection.open().await?;
    let reach = Reach { namespaces: vec![namespace.clone()], neighbours: false, secrets: true };
    let mut reader = Reader::of_clusters(api, reach).await?;
    let wanted = args
        .cluster
        .as_deref()
        .map(|name| status::find(&reader.snapshot, &namespace, name))
        .transpose()?;
    reader.list(&[EVENT, Kind::SECRET]).await?;
    let checks = doctor::examine(&mut reader).await?;
    archive.add_text("doctor.txt", doctor::text(&checks, Palette::default()));
    let Configuration { gates, settings, .. } = Configuration::assumed();
    let providers = gates.providers(&settings);
    let trees =
        reader.complete(|snapshot| status::trees(snapshot, &providers, wanted.as_ref())).await?;
    archive.add_text(
        "status.txt",
        trees.iter().map(|it| tree::print::tree(it, Palette::default()) + "\n").collect(),
    );

    // The logs are of all clusters, so any Secret that they may use is read, and none is kept.
    let secrets = |snapshot: &Snapshot| -> Vec<Key> {
        let all = snapshot
            .of_kind(&Kind::SECRET)
            .filter(|(_, it)| !text(&it["type"]).starts_with("helm.sh/"));
        all.map(|(key, _)| key.clone()).collect()
    };
    reader
        .complete(|snapshot| {
            Archive::default().learn_secrets(snapshot, secrets(snapshot).into_iter())
        })
        .await?;
    let snapshot = &reader.snapshot;
    archive.learn_secrets(snapshot, secrets(snapshot).into_iter());
    archive.add_clusters(
        snapshot,
        &namespace,
        &wanted.map_or_else(|| tree::clusters(snapshot), |key| vec![key]),
    );
    snapshot
        .forbidden
        .iter()
        .for_each(|kind| archive.add_gap(format!("this user may not read every {}", kind.name)));

    for (label, name) in [(CAPASO, "capaso"), (ASO, "aso")] {
        deployments(snapshot, label)
            .for_each(|it| archive.add_object("installation", &key_of(it), it));
        let path = format!("/api/v1/pods?labelSelector=app.kubernetes.io%2Fname%3D{label}");
        match reader.api.list(&path, "application/json").await {
            Ok(Answer::Found((pods, _))) if !pods.is_empty() => {
                for pod in &pods {
                    add_pod(&reader.api, archive, name, pod, args.tail).await;
                }
            }
            Ok(Answer::Forbidden) => archive.add_gap(format!(
                "this user may not list pods, so there are no logs or metrics of {name}"
            )),
            Ok(_) => archive.add_gap(format!(
                "no pod of {name} was found, so there are no logs or metrics of it"
            )),
            Err(error) => archive.add_gap(format!("the pods of {name}: {error:#}")),
        }
    }
    Ok(namespace)
}

async fn add_pod(api: &Api, archive: &mut Archive, folder: &str, pod: &Value, tail: u32) {
    let (namespace, name) = (text(&pod["metadata"]["namespace"]), text(&pod["metadata"]["name"]));
    let (pods, container) = (format!("/api/v1/namespaces/{namespace}/pods"), manager(pod));
    let log = format!("{pods}/{name}/log?container={}&tailLines={tail}", text(&container["name"]));
    let mut sources = vec![(format!("{name}.log"), log.clone())];
    if items(&pod["status"]["containerStatuses"]).iter().any(|it| it["restartCount"] != 0) {
        sources.push((format!("{name}.previous.log"), log + "&previous=true"));
    }
    if let Some(port) =
        items(&container["ports"]).iter().find(|it| text(&it["name"]).starts_with("metrics"))
    {
        let is_secure = items(&container["args"]).iter().any(|it| it == "--secure-metrics=true");
        if is_secure {
            archive.add_gap(format!(
                "the metrics of {name} need a token, which the API server's proxy does not pass on"
            ));
        } else {
            sources.push((
                format!("{name}.metrics"),
                format!("{pods}/{name}:{}/proxy/metrics", port["containerPort"]),
            ));
        }
    }
    for (file, path) in sources {
        match api.text(&path, "*/*").await {
            Ok(Answer::Found(content)) => archive.add_text(&format!("{folder}/{file}"), content),
            Ok(Answer::Absent) => archive.add_gap(format!("{file}: there is none")),
            Ok(Answer::Forbidden) => archive.add_gap(format!("{file}: this user may not read it")),
            Err(error) => archive.add_gap(format!("{file}: {error:#}")),
        }
    }
}
