//! One module for each command. An error means an unusable call, and ends in exit code 2.

pub mod adopt;
mod capz_flags;
pub mod catalogue;
pub mod collect;
pub mod convert;
pub mod doctor;
mod dry_run;
mod files;
pub mod handback;
pub mod manifests;
pub mod plan;
pub mod render;
pub mod run;
pub mod status;
pub mod takeover;
pub mod validate;

use anyhow::Result;

/// One thread is enough, since all that takes time waits on the network.
fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}
