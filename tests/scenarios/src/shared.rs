//! The bed that scenarios share.

use std::sync::{Arc, LazyLock};

use anyhow::{Result, anyhow};
use capaso_bed::{Bed, Options, network, tools};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::OnceCell;

use crate::OrFail;

/// Every test has a runtime that ends with it, so beds run on this one.
pub(crate) static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(2).enable_all().build().or_fail());

/// Fetches the tools, and then starts the test binary over in a network namespace.
static OFFLINE: LazyLock<Result<()>> = LazyLock::new(|| {
    Options::with_machines().fetch_tools()?;
    tools::for_scenarios()?;
    network::enter()
});

/// Starts on first use. A failure is kept too, so that it is not waited for once a scenario.
pub(crate) async fn bed() -> Result<Arc<Bed>> {
    static BED: OnceCell<Result<Arc<Bed>>> = OnceCell::const_new();
    let bed = BED.get_or_init(|| start(Options::with_machines())).await;
    bed.as_ref().cloned().map_err(|error| anyhow!("the shared bed did not start: {error:#}"))
}

/// The other end of every move: a management cluster that has the shared bed's Azure.
pub(crate) async fn second_bed() -> Result<Arc<Bed>> {
    static BED: OnceCell<Result<Arc<Bed>>> = OnceCell::const_new();
    let bed = BED.get_or_init(|| beside(Options::with_machines())).await;
    bed.as_ref().cloned().map_err(|error| anyhow!("the second bed did not start: {error:#}"))
}

/// A management cluster for one scenario alone, that has the shared bed's Azure.
pub async fn beside(options: Options) -> Result<Arc<Bed>> {
    let first = bed().await?;
    Ok(Arc::new(RUNTIME.spawn(async move { first.beside(options).await }).await??))
}

/// A bed alone, for a scenario that installs capaso itself.
pub async fn start(options: Options) -> Result<Arc<Bed>> {
    OFFLINE.as_ref().map_err(|error| anyhow!("{error:#}"))?;
    Ok(Arc::new(RUNTIME.spawn(Bed::start(options)).await??))
}
