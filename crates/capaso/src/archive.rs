//! The evidence about a cluster, as one `.tar.gz` without secrets.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use anyhow::Result;
use capaso_plan::{Key, Kind, View};
use flate2::Compression;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use serde_json::Value;

use crate::kubernetes::EVENT;
use crate::management::Snapshot;
use crate::manifest::{cluster_of, is_aso, text};
use crate::mask::Masker;

/// Files by path. Nothing is scrubbed before all is there, since any file may tell of a secret that
/// another quotes.
#[derive(Default)]
pub struct Archive {
    objects: BTreeMap<String, Value>,
    texts: BTreeMap<String, String>,
    /// What could not be had, and why.
    gaps: Vec<String>,
    masker: Masker,
}

impl Archive {
    /// Adds the objects of some clusters, those that belong to none, and the events about them all.
    /// Secrets go in without their data.
    pub fn add_clusters(&mut self, snapshot: &Snapshot, namespace: &str, clusters: &[Key]) {
        let mut names = BTreeSet::new();
        for (key, object) in snapshot.iter().filter(|(key, _)| *key.namespace == *namespace) {
            let is_evidence = is_aso(key)
                || key.kind.group.ends_with("cluster.x-k8s.io")
                || key.kind == Kind::SECRET;
            // A Secret that is not a cluster's is none of its business.
            let is_ours = cluster_of(object).map_or(key.kind != Kind::SECRET, |it| {
                clusters.contains(&it) || snapshot.stored(&it).is_none()
            });
            if is_evidence && is_ours {
                names.insert((&*key.kind.name, &*key.name));
                self.add_object(if is_aso(key) { "aso" } else { "objects" }, key, object);
            }
        }
        let about = |event: &&Value| {
            names.contains(&(
                text(&event["involvedObject"]["kind"]),
                text(&event["involvedObject"]["name"]),
            ))
        };
        let events = snapshot.of_kind(&EVENT).map(|(_, event)| &**event).filter(about);
        let mut lines: Vec<String> = events.map(event_line).collect();
        lines.sort();
        self.add_text("events.txt", lines.concat());
    }

    /// Reads the Secrets that a log or an error might quote, only to know them again.
    pub fn learn_secrets(&mut self, snapshot: &Snapshot, secrets: impl Iterator<Item = Key>) {
        secrets.filter_map(|key| snapshot.secret(&key)).for_each(|data| self.masker.learn(&data));
    }

    pub fn add_object(&mut self, folder: &str, key: &Key, object: &Value) {
        let mut object = object.clone();
        self.masker.manifest(&mut object);
        self.objects.insert(format!("{folder}/{}/{}.yaml", key.kind.name, key.name), object);
    }

    pub fn add_text(&mut self, path: &str, text: String) {
        self.texts.insert(path.to_owned(), text);
    }

    pub fn add_gap(&mut self, gap: String) {
        self.gaps.push(gap);
    }

    pub fn gaps(&self) -> &[String] {
        &self.gaps
    }

    /// Writes all below the folder `root`, and returns the number of files.
    pub fn write(mut self, root: &str, now: Timestamp, sink: impl Write) -> Result<usize> {
        let gaps: String = self.gaps.iter().map(|gap| format!("- {gap}\n")).collect();
        let readme = format!(
            "Collected by capaso {} at {now}.\nSecrets and bootstrap data are masked. Names, IDs and addresses are not.\n\nMissing:\n{}",
            env!("CARGO_PKG_VERSION"),
            if gaps.is_empty() { "nothing\n" } else { &gaps },
        );
        self.add_text("README.txt", readme);
        let mut files: BTreeMap<&String, String> =
            self.texts.iter().map(|(path, text)| (path, self.masker.text(text))).collect();
        for (path, object) in &mut self.objects {
            self.masker.strings(object);
            files.insert(path, crate::output::yaml(object)?);
        }

        let mut tar = tar::Builder::new(GzEncoder::new(sink, Compression::default()));
        for (path, content) in &files {
            let mut header = tar::Header::new_gnu();
            header.set_size(content.len() as u64);
            header.set_mode(0o600);
            header.set_mtime(now.as_second().unsigned_abs());
            tar.append_data(&mut header, format!("{root}/{path}"), content.as_bytes())?;
        }
        tar.into_inner()?.finish()?.flush()?;
        Ok(files.len())
    }
}

fn event_line(event: &Value) -> String {
    let time =
        [&event["lastTimestamp"], &event["eventTime"], &event["metadata"]["creationTimestamp"]]
            .into_iter()
            .find_map(Value::as_str);
    let object = &event["involvedObject"];
    let [kind, name, r#type, reason, message] =
        [&object["kind"], &object["name"], &event["type"], &event["reason"], &event["message"]]
            .map(text);
    format!("{} {type} {kind} {name}: {reason}: {message}\n", time.unwrap_or_default())
}
