//! `capaso run --dry-run`: the plan of every cluster, logged whenever it changes.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;

use crate::management::installed::Configuration;
use crate::management::{Api, Reach, Reader};
use crate::preview::{Action, Preview};
use crate::rehearsal::Rehearsal;
use crate::tree;

/// Returns only if the first lists fail.
pub(super) async fn log_plans(
    api: Api,
    configuration: Configuration,
) -> Result<std::convert::Infallible> {
    let reach =
        Reach { namespaces: configuration.namespaces.clone(), neighbours: false, secrets: true };
    let mut reader = Reader::of_clusters(api, reach).await?;
    tracing::info!("dry run: nothing is written, and no lease is taken");
    let mut logged = None;
    loop {
        let preview = reader.complete(|snapshot| {
            let mut rehearsal = Rehearsal::new(snapshot, &configuration, Timestamp::now());
            rehearsal.clusters.extend(tree::clusters(snapshot));
            rehearsal.run();
            Preview::of(&rehearsal)
        });
        match preview.await {
            Ok(preview) => logged = Some(log(&preview, logged)),
            Err(error) => tracing::warn!(error = format!("{error:#}"), "cannot read the cluster"),
        }
        if let Err(error) = reader.follow().await {
            tracing::warn!(error = format!("{error:#}"), "the watch failed; trying again");
        }
    }
}

/// A cluster, and what would happen in it.
type Lines = BTreeSet<(String, String)>;

/// Logs what is new since `logged`.
fn log(preview: &Preview, logged: Option<Lines>) -> Lines {
    let changes =
        preview.resources.iter().filter(|it| it.action != Action::Unchanged).map(|resource| {
            let fields = resource
                .fields
                .iter()
                .filter(|_| resource.action == Action::Update)
                .map(|it| format!("{} {it}", it.sign()));
            let parts: Vec<String> = [resource.headline()]
                .into_iter()
                .chain(fields)
                .chain(resource.impacts.iter().map(ToString::to_string))
                .collect();
            (resource.cluster.clone(), parts.join("; "))
        });
    let others = preview.objects.iter().map(|it| (it.cluster.clone(), it.headline()));
    let notes = preview.notes.iter().map(|it| (it.cluster.clone(), it.words()));
    let writes = preview.writes.iter().map(|it| (String::new(), format!("would {it}")));
    let lines: Lines = changes.chain(others).chain(notes).chain(writes).collect();
    for (cluster, line) in
        lines.iter().filter(|it| logged.as_ref().is_none_or(|logged| !logged.contains(it)))
    {
        tracing::info!(
            cluster = (!cluster.is_empty()).then_some(cluster.as_str()),
            "dry run: {line}"
        );
    }
    if logged.as_ref() != Some(&lines) {
        tracing::info!("dry run: in all, {}", crate::preview::print::summary(preview));
    }
    lines
}
