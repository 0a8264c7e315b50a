//! Changing a management cluster from outside: show the steps, ask, carry them out.
//!
//! A procedure keeps no record of its progress. A command looks at the cluster and lists the steps
//! that are still needed, and each step can be repeated, so a second run finishes a first that was
//! cut short. All that is said here goes to standard error, which leaves the output for manifests.

mod writer;

use std::io::{IsTerminal, Write};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures::FutureExt;
use futures::future::LocalBoxFuture;

pub use self::writer::{Address, Writer, merge_patch};
use crate::terminal::one_line;

/// The exit code when the user says no, or is not there to ask.
pub const DECLINED: u8 = 1;
/// The exit code when a command stops because it would change Azure, or cannot serve the cluster.
pub const REFUSED: u8 = 3;

#[derive(clap::Args)]
pub struct Consent {
    /// Carry out the plan without asking.
    #[arg(short, long)]
    pub yes: bool,
    /// The longest that one step may wait for a controller.
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    timeout: u32,
}

impl Consent {
    pub fn patience(&self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }

    /// Only a typed or piped `yes` or `y` agrees.
    async fn is_given(&self) -> Result<bool> {
        if self.yes {
            return Ok(true);
        }
        let _ = write!(std::io::stderr(), "Go on? [yes/no] ");
        // On a thread of its own, so that a signal is still noticed and the process can end.
        let (sender, answer) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || sender.send(std::io::stdin().lines().next()));
        let answer = answer.await?.transpose().context("cannot read the answer")?;
        if answer.is_none() || !std::io::stdin().is_terminal() {
            say("");
        }
        Ok(answer.is_some_and(|it| ["y", "yes"].contains(&it.trim().to_lowercase().as_str())))
    }
}

type Work<'a> = LocalBoxFuture<'a, Result<()>>;

struct Step<'a> {
    title: String,
    details: Vec<String>,
    work: Work<'a>,
}

/// Steps in the order in which they are carried out.
#[derive(Default)]
pub struct Procedure<'a> {
    steps: Vec<Step<'a>>,
}

impl<'a> Procedure<'a> {
    /// Adds a step. `work` is not polled before the user has agreed and the earlier steps are done.
    pub fn step(
        &mut self,
        title: impl Into<String>,
        details: impl IntoIterator<Item = String>,
        work: impl Future<Output = Result<()>> + 'a,
    ) {
        let details = details.into_iter().collect();
        self.steps.push(Step { title: title.into(), details, work: work.boxed_local() });
    }

    /// Shows the steps, asks, and carries them out. False if the user declined.
    pub async fn offer(self, consent: &Consent) -> Result<bool> {
        if self.steps.is_empty() {
            say("Nothing is left to do.");
            return Ok(true);
        }
        say("Plan:");
        for (index, step) in self.steps.iter().enumerate() {
            say(format!("{:>3}. {}", index + 1, step.title));
            step.details.iter().for_each(|detail| say(format!("       {detail}")));
        }
        if !consent.is_given().await? {
            say("Declined. Answer yes, or pass --yes, to carry out the plan.");
            return Ok(false);
        }
        let total = self.steps.len();
        for (index, Step { title, work, .. }) in self.steps.into_iter().enumerate() {
            say(format!("[{}/{total}] {title}", index + 1));
            if let Err(error) = work.await {
                bail!("step {} failed: {error:#}; run the command again to go on", index + 1);
            }
        }
        Ok(true)
    }
}

/// A line for the user, on standard error.
pub fn say(line: impl AsRef<str>) {
    let _ = writeln!(std::io::stderr(), "{}", one_line(line.as_ref()));
}
