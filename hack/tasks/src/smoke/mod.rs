//! `cargo xtask smoke`: one small AKS cluster's life, on any management cluster.
//!
//! It knows Azure only through ASO's objects, so it needs no credential of its own.

mod cluster;

use std::io::{BufRead, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use capaso_bed::Objects;
use kube::config::{KubeConfigOptions, Kubeconfig};

use self::cluster::Cluster;
use crate::interrupt::Interrupts;

#[derive(clap::Args)]
pub struct Options {
    /// The kubeconfig of a management cluster with Cluster API, ASO and capaso
    #[arg(long, value_name = "FILE")]
    kubeconfig: PathBuf,
    /// Where the cluster's objects go
    #[arg(short, long, default_value = "default")]
    namespace: String,
    /// An AzureClusterIdentity in that namespace, unless it has just one
    #[arg(long, value_name = "NAME")]
    identity: Option<String>,
    /// The subscription that pays
    #[arg(long, env = "AZURE_SUBSCRIPTION_ID", value_name = "ID")]
    subscription: String,
    #[arg(long, default_value = "westus2")]
    location: String,
    /// One that AKS offers in that region: `az aks get-versions` lists them
    #[arg(long, default_value = "v1.34.1", value_name = "VERSION")]
    kubernetes_version: String,
    #[arg(long, default_value = "Standard_D2s_v5", value_name = "SIZE")]
    vm_size: String,
    /// How long one step may take, in seconds
    #[arg(long, default_value_t = 1800)]
    timeout: u64,
    /// Do not ask before spending money
    #[arg(long)]
    yes: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let Options { subscription, location, vm_size, .. } = options;
    println!(
        "This costs money. It makes a resource group with an AKS cluster in {location}, in the \
         subscription {subscription}, runs up to three {vm_size} nodes there, and deletes it all again."
    );
    ensure!(
        options.yes || is_confirmed()?,
        "nothing was done; pass --yes to go on without being asked"
    );
    tokio::runtime::Runtime::new()?.block_on(try_and_clean_up(options))
}

async fn try_and_clean_up(options: &Options) -> Result<()> {
    let (mut interrupts, interrupted) = (Interrupts::catch()?, || Err(anyhow!("interrupted")));
    let cluster = Cluster::new(connect(options).await?, options).await?;
    let tried = interrupts.unless(cluster.try_out()).await.unwrap_or_else(interrupted);
    if let Err(error) = &tried {
        println!("Failed: {error:#}");
    }
    if let Err(error) = interrupts.unless(cluster.delete()).await.unwrap_or_else(interrupted) {
        let (namespace, name) = (&options.namespace, &cluster.name);
        bail!(
            "{error:#}\nThe resource group {name} may still cost money. Follow its deletion with \
             `capaso status -n {namespace} {name}`, or run `az group delete -n {name}`"
        );
    }
    tried.inspect(|()| println!("The smoke test has passed."))
}

fn is_confirmed() -> Result<bool> {
    if !std::io::stdin().is_terminal() {
        return Ok(false);
    }
    print!("Type yes to go on: ");
    std::io::stdout().flush()?;
    Ok(std::io::stdin().lock().lines().next().transpose()?.is_some_and(|it| it.trim() == "yes"))
}

async fn connect(options: &Options) -> Result<Objects> {
    let file = options.kubeconfig.display();
    // A parser's error may quote the file, and so a credential.
    let text = Kubeconfig::read_from(&options.kubeconfig).ok();
    let text =
        text.with_context(|| format!("--kubeconfig: {file} is missing, or is no kubeconfig"))?;
    let config = kube::Config::from_custom_kubeconfig(text, &KubeConfigOptions::default()).await;
    Ok(Objects::new(config.with_context(|| format!("cannot use {file}"))?.try_into()?))
}
