//! The same AKS clusters under CAPZ and under capaso, each on a bed of its own with real Cluster API
//! and ASO. Nothing is taken from a provider's own metrics.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use capaso_bed::{Bed, Capz, Controller, ControllerOptions};
use futures::future::try_join_all;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::fleet::{self, Follower, Member, Requests, Server};
use super::scale::scale_pool;
use super::usage::{self, percentiles};

/// Long enough for the requeues with which CAPZ finishes a change.
const QUIET: Duration = Duration::from_secs(20);
const ATTEMPTS: usize = 10;
const EDITED_CLUSTERS: usize = 5;

#[derive(clap::Args)]
#[group(id = "beside")]
pub struct Options {
    /// A build of CAPZ's manager. Without it capaso runs alone
    #[arg(long, value_name = "FILE", requires = "capz_source")]
    capz_manager: Option<PathBuf>,
    /// The source folder that it was built from
    #[arg(long, value_name = "FOLDER", requires = "capz_manager")]
    capz_source: Option<PathBuf>,
    /// The sizes that the fleet grows through. It rests and is edited at the second
    #[arg(long, value_delimiter = ',', default_value = "2,20,100")]
    clusters: Vec<usize>,
    /// How long it rests. The default is CAPZ's sync period
    #[arg(long, default_value_t = 600)]
    rest_seconds: u64,
}

pub async fn run(options: &Options) -> Result<Value> {
    let mut results = json!({});
    if let Some((manager, source)) = options.capz_manager.clone().zip(options.capz_source.clone()) {
        let bed =
            Bed::start(capaso_bed::Options { install_capaso: false, ..Default::default() }).await?;
        let capz = Capz::real(manager, source)?.as_controller(&bed).await?;
        results["capz"] = Trial::new("CAPZ", bed, capz)?.run(options).await?;
    }
    let bed = Bed::start(capaso_bed::Options::default()).await?;
    let capaso =
        Controller::start(&bed.management, &bed.cloud, ControllerOptions::default()).await?;
    results["capaso"] = Trial::new("capaso", bed, capaso)?.run(options).await?;
    Ok(results)
}

struct Trial {
    name: &'static str,
    follower: Follower,
    server: Server,
    provider: Controller,
    bed: Bed,
}

impl Trial {
    fn new(name: &'static str, bed: Bed, provider: Controller) -> Result<Self> {
        let server = Server::Real(bed.management.server().objects()?);
        let mut follower = Follower::new(server.clone());
        for kind in [
            "MachinePool",
            "AzureManagedControlPlane",
            "ManagedCluster",
            "ManagedClustersAgentPool",
        ] {
            follower.follow(kind);
        }
        Ok(Self { name, follower, server, provider, bed })
    }

    async fn run(self, options: &Options) -> Result<Value> {
        let show = |what: &str, result: Value| {
            eprintln!("{:>6} {what} {result}", self.name);
            result
        };
        let mut results = show("without clusters", self.empty().await?);
        let (mut sizes, mut count) = (Vec::new(), 0);
        for (index, size) in options.clusters.iter().enumerate() {
            sizes.push(show("grown", self.grow(count, *size).await?));
            count = count.max(*size);
            if index + 1 == options.clusters.len().min(2) {
                let rest = Duration::from_secs(options.rest_seconds);
                results["rest"] = show("at rest", self.rest(count, rest).await?);
                results["secondEdit"] = show("second edit", self.edits(count).await?);
            }
        }
        results["sizes"] = sizes.into();
        Ok(results)
    }

    async fn empty(&self) -> Result<Value> {
        let resident = async || {
            sleep(QUIET / 2).await;
            usage::resident_mib(&self.provider)
        };
        let secrets = (0..100).map(|number| {
            let metadata = json!({"namespace": "default", "name": format!("unrelated-{number}")});
            let data = json!({"value": "x".repeat(512 << 10)});
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data})
        });
        let empty = resident().await?;
        for secret in secrets.clone() {
            self.server.create(secret).await?;
        }
        let with_secrets = resident().await?;
        for secret in secrets {
            self.server.delete(&secret).await?;
        }
        self.provider.restart().await?;
        self.settle().await?;
        Ok(json!({"emptyMiB": empty, "addedBySecretsMiB": with_secrets - empty}))
    }

    /// Waits until the provider has stopped writing.
    async fn settle(&self) -> Result<Requests> {
        let (mut last, mut since) = (Requests::audited(&self.provider)?, Instant::now());
        while since.elapsed() < QUIET {
            sleep(Duration::from_secs(1)).await;
            let now = Requests::audited(&self.provider)?;
            if std::mem::replace(&mut last, now).writes != now.writes {
                since = Instant::now();
            }
        }
        Ok(last)
    }

    /// Adds clusters, all at once.
    async fn grow(&self, from: usize, to: usize) -> Result<Value> {
        let (requests, cpu) =
            (Requests::audited(&self.provider)?, usage::cpu_seconds(&self.provider)?);
        let started = Instant::now();
        let lags = try_join_all((from..to).map(|number| self.provision(number))).await?;
        let seconds = started.elapsed().as_secs_f64();
        let (requests, added) = (self.settle().await?.since(requests), lags.len() as f64);
        Ok(json!({
            "clusters": to,
            "untilRunningSeconds": seconds,
            "residentMiB": usage::resident_mib(&self.provider)?,
            "cpuSecondsEach": (usage::cpu_seconds(&self.provider)? - cpu) / added,
            "readsEach": (requests.gets + requests.lists) as f64 / added,
            "writesEach": requests.writes as f64 / added,
            "fromAsoToStatus": percentiles(lags),
        }))
    }

    /// Returns how long after ASO's managed cluster last turned ready the control plane said that it
    /// runs. Both providers send it more than once before they say so.
    async fn provision(&self, number: usize) -> Result<Duration> {
        let member = Member::cluster(number, None);
        let when = |kind: &str, suffix: &str, test: fn(&Value) -> bool| {
            self.follower.when(&member.object(kind, suffix, Value::Null), test)
        };
        let in_azure =
            self.follower.turns(&member.object("ManagedCluster", "", Value::Null), fleet::is_ready);
        let reported =
            when("AzureManagedControlPlane", "", |it| fleet::holds(it, "ManagedClusterRunning"));
        let has_nodes =
            |it: &Value| it["status"]["phase"] == "Running" && it["status"]["readyReplicas"] == 1;
        let pools = ["-system", "-apps"].map(|pool| when("MachinePool", pool, has_nodes));
        for object in fleet::namespace(&member.namespace).into_iter().chain(member.aks().concat()) {
            self.create(object).await?;
        }
        try_join_all(pools).await?;
        let reported = reported.await?;
        let turned = in_azure.try_iter().take_while(|at| *at < reported).last();
        Ok(reported - turned.context("the control plane ran before ASO's object was ready")?)
    }

    /// CAPZ's webhook refuses a control plane until its cache has the Cluster.
    async fn create(&self, object: Value) -> Result<()> {
        for _ in 0..ATTEMPTS {
            if self.server.create(object.clone()).await.is_ok() {
                return Ok(());
            }
            sleep(Duration::from_secs(1)).await;
        }
        self.server.create(object).await.map(drop)
    }

    /// ASO's next sync is an hour away, so each call to Azure is the provider's.
    async fn rest(&self, clusters: usize, time: Duration) -> Result<Value> {
        let counters = || {
            let requests = Requests::audited(&self.provider)?;
            anyhow::Ok([
                ("cpuSeconds", usage::cpu_seconds(&self.provider)?),
                ("reads", (requests.gets + requests.lists) as f64),
                ("writes", requests.writes as f64),
                ("probes", self.bed.workload.requests_of_provider() as f64),
                ("azureCalls", self.bed.cloud.azure().journal("/subscriptions").len() as f64),
            ])
        };
        let before = counters()?;
        sleep(time).await;
        let cluster_hours = clusters as f64 * time.as_secs_f64() / 3600.0;
        let rates = counters()?.into_iter().zip(before);
        let rates: Value =
            rates.map(|((name, now), (_, then))| (name, (now - then) / cluster_hours)).collect();
        Ok(json!({"clusters": clusters, "seconds": time.as_secs(), "eachAnHour": rates}))
    }

    /// The second edit comes once Azure has carried out the first.
    async fn edits(&self, clusters: usize) -> Result<Value> {
        let mut times = Vec::new();
        for member in (0..clusters.min(EDITED_CLUSTERS)).map(|number| Member::cluster(number, None))
        {
            let pool = member.object("ManagedClustersAgentPool", "-apps", Value::Null);
            let scaled =
                self.follower.when(&pool, |it| it["status"]["count"] == 2 && fleet::is_ready(it));
            scale_pool(&self.server, &self.follower, &member, 2).await?;
            scaled.await?;
            times.push(scale_pool(&self.server, &self.follower, &member, 1).await?);
        }
        self.settle().await?;
        Ok(percentiles(times))
    }
}
