//! A change to a management cluster that takes several requests: shown first, then carried out.
//!
//! Nothing records how far a procedure got. Each is worked out from the cluster as it stands and
//! leaves out what is done, so running the command again finishes one that was interrupted.

mod change;
mod writer;

use std::collections::{BTreeMap, BTreeSet};
use std::io::BufRead;
use std::ops::Range;
use std::process::ExitCode;

use anyhow::{Context, Result};
use capaso_plan::Key;
use jiff::SignedDuration;
use serde_json::{Value, json};

pub use self::change::{Change, Wait, lacks};
pub use self::writer::Writer;
use crate::management::{Api, Snapshot};
use crate::manifest::key_of;
use crate::output::{complain, print};
use crate::terminal::{count, one_line};

#[derive(clap::Args)]
pub struct Consent {
    /// Go ahead without asking.
    #[arg(short, long)]
    yes: bool,
    /// Show the plan, and stop.
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// How long one step may wait for a controller.
    #[arg(long, default_value = "10m", value_name = "DURATION")]
    pub timeout: SignedDuration,
}

/// A title, and what is done under it.
type Step = (String, Vec<Change>);

#[derive(Default)]
pub struct Procedure {
    steps: Vec<Step>,
    /// What the user should know before agreeing.
    pub notes: Vec<String>,
    /// Why it cannot go ahead.
    pub obstacles: Vec<String>,
    /// Whether standard output is taken by manifests.
    pub speaks_aside: bool,
}

impl Procedure {
    /// Adds a step, unless it has nothing to do.
    pub fn step(&mut self, title: impl Into<String>, changes: impl IntoIterator<Item = Change>) {
        let changes: Vec<Change> = changes.into_iter().collect();
        if !changes.is_empty() {
            self.steps.push((title.into(), changes));
        }
    }

    /// Adds a step before all others.
    pub fn begin_with(&mut self, title: &str, changes: impl IntoIterator<Item = Change>) {
        self.steps.insert(0, (title.to_owned(), changes.into_iter().collect()));
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// The objects as the steps so far would leave them.
    pub fn foresee(&self, snapshot: &Snapshot) -> Result<Snapshot> {
        let mut after = snapshot.clone();
        for change in self.steps.iter().flat_map(|(_, changes)| changes) {
            let stored = |key: &Key| after.stored(key).map(|it| Value::clone(it));
            let new = match change {
                Change::Create(new) | Change::Apply(new) => {
                    stored(&key_of(new)).or_else(|| Some(as_created(new)))
                }
                Change::Edit(key, edit) | Change::Status(key, edit) => stored(key).map(|mut it| {
                    edit(&mut it);
                    it
                }),
                Change::Link(key, owner, edit) => stored(key).map(|mut it| {
                    edit(&mut it, &stored(owner).unwrap_or_default());
                    it
                }),
                Change::Delete(key) => {
                    after.remove(key);
                    None
                }
                Change::Save(..) | Change::Await(_) => None,
            };
            if let Some(new) = new {
                after.put(new).with_context(|| format!("cannot foresee this step: {change}"))?;
            }
        }
        Ok(after)
    }

    pub fn say(&self, line: &str) {
        if self.speaks_aside {
            complain(one_line(line));
        } else {
            let _ = print(&(one_line(line) + "\n"));
        }
    }

    /// Shows the plan and asks. An exit code means that it ends here.
    pub fn propose(&self, consent: &Consent) -> Option<ExitCode> {
        for (number, (title, changes)) in (1..).zip(&self.steps) {
            self.say(&format!("{number:2}. {title}"));
            summary(changes).iter().for_each(|line| self.say(&format!("      {line}")));
        }
        self.notes.iter().for_each(|note| self.say(&format!("note: {note}")));
        self.obstacles.iter().for_each(|why| complain(one_line(&format!("error: {why}"))));
        if !self.obstacles.is_empty() {
            complain("Stopped before the first step.");
            return Some(ExitCode::FAILURE);
        }
        if consent.dry_run {
            return Some(ExitCode::SUCCESS);
        }
        if consent.yes || self.is_empty() {
            return None;
        }
        complain("Go ahead? [y/N]");
        let mut answer = String::new();
        let _ = std::io::stdin().lock().read_line(&mut answer);
        if ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
            return None;
        }
        complain("Declined. Pass --yes to go ahead without being asked.");
        Some(ExitCode::FAILURE)
    }

    pub async fn carry_out(&self, api: &Api, consent: &Consent) -> Result<()> {
        self.run(&self.steps, 0..self.steps.len(), api, consent).await
    }

    /// A controller works on while the plan is read. So once the step with this title has stopped
    /// it, the rest is worked out again.
    pub async fn carry_out_after(
        &self,
        stop: &str,
        api: &Api,
        consent: &Consent,
        again: impl AsyncFnOnce() -> Result<Self>,
    ) -> Result<()> {
        let through = self.steps.iter().position(|(title, _)| title == stop).map(|it| it + 1);
        let Some(first) = through.and_then(|count| self.steps.get(..count)) else {
            return self.carry_out(api, consent).await;
        };
        self.run(first, 0..self.steps.len(), api, consent).await?;
        let mut rest = again().await?;
        rest.steps.retain(|(title, _)| title != stop);
        let news = rest.notes.iter().chain(&rest.obstacles).filter(|it| !self.notes.contains(it));
        news.for_each(|note| self.say(&format!("note: {note}")));
        self.run(&rest.steps, first.len()..first.len() + rest.steps.len(), api, consent).await
    }

    /// `among` starts at the number of steps before these, and ends at the number of all.
    async fn run(
        &self,
        steps: &[Step],
        among: Range<usize>,
        api: &Api,
        consent: &Consent,
    ) -> Result<()> {
        let mut writer = Writer::new(api, consent.timeout).await?;
        for (number, (title, changes)) in (among.start + 1..).zip(steps) {
            for change in changes {
                writer.carry_out(change).await.with_context(|| {
                    format!("step {number} stopped ({title}); run the command again to go on. Cannot {change}")
                })?;
                self.say(&format!("[{number}/{}] {change}: done", among.end));
            }
        }
        Ok(())
    }
}

/// With what an API server adds. Without a UID an object could own nothing, and take no status.
fn as_created(manifest: &Value) -> Value {
    let mut object = crate::admission::with_defaults(manifest);
    let metadata =
        json!({"uid": key_of(manifest).to_string(), "generation": 1, "resourceVersion": "1"});
    json_patch::merge(&mut object, &json!({"metadata": metadata}));
    object
}

/// The changes, with many alike as one line.
fn summary(changes: &[Change]) -> Vec<String> {
    let mut counts = BTreeMap::new();
    changes.iter().filter_map(Change::sort).for_each(|sort| *counts.entry(sort).or_insert(0) += 1);
    let mut told = BTreeSet::new();
    let lines = changes.iter().filter_map(|change| {
        match change.sort().and_then(|sort| counts.get_key_value(&sort)) {
            Some((sort @ (verb, kind), alike @ 4..)) => told
                .insert(sort)
                .then(|| format!("{verb} {}", count(*alike, &format!("{kind} object")))),
            _ => Some(change.to_string()),
        }
    });
    lines.collect()
}

/// Sets or removes a label or annotation. `field` says which.
pub fn mark(object: &mut Value, field: &str, key: &str, value: Option<&str>) {
    if object["metadata"][field][key].as_str() != value {
        json_patch::merge(object, &json!({"metadata": {field: {key: value}}}));
    }
}

/// Keeps those items of a list in an object's metadata that pass the test.
pub fn retain(object: &mut Value, field: &str, test: impl Fn(&Value) -> bool) {
    if let Some(Value::Array(items)) = object.pointer_mut(&format!("/metadata/{field}")) {
        items.retain(test);
    }
}
