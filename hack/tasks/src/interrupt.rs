//! Ending a task in good order on Ctrl-C or SIGTERM.

use anyhow::Result;
use tokio::signal::unix::{Signal, SignalKind, signal};

/// From its making on, neither signal ends this program.
pub struct Interrupts([Signal; 2]);

impl Interrupts {
    pub fn catch() -> Result<Self> {
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    /// The result of `work`, unless a signal comes first.
    pub async fn unless<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            result = work => Some(result),
            _ = interrupt.recv() => None,
            _ = terminate.recv() => None,
        }
    }
}

/// Runs `work` to its end and returns true, unless a signal comes first. Either way, every process
/// that it started has ended by then.
pub fn until_interrupted(work: impl Future<Output = Result<()>>) -> Result<bool> {
    tokio::runtime::Runtime::new()?
        .block_on(async { Ok(Interrupts::catch()?.unless(work).await.transpose()?.is_some()) })
}
