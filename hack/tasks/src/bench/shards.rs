//! One fleet under one capaso, under two shards of either sort, and under a standby.

use std::time::Instant;

use anyhow::Result;
use capaso_bed::Controller;
use clap::Parser;
use serde_json::{Value, json};

use super::fleet::{self, Backend, Fleet, Member};
use super::scale::{each, scale_pool};
use super::usage;

const SHARDS: [&str; 2] = ["blue", "green"];

#[derive(Parser)]
pub struct Options {
    /// The clusters of each shard
    #[arg(long, default_value_t = 250, value_parser = clap::value_parser!(u16).range(1..))]
    clusters: u16,
}

impl Default for Options {
    fn default() -> Self {
        Self::parse_from(["shards"])
    }
}

/// Its shard is both its namespace and its label.
fn member(number: usize) -> Member {
    let shard = SHARDS[number % 2];
    let mut member = Member::cluster(number, Some(shard));
    member.labels["cluster.x-k8s.io/watch-filter"] = shard.into();
    member
}

pub async fn run(options: &Options) -> Result<Value> {
    let fleet = Fleet::start(Backend::Memory).await?;
    for object in SHARDS.into_iter().flat_map(fleet::namespace) {
        fleet.server.create(object).await?;
    }
    let start = async |flag: &str, shard: &str| {
        let lease = format!("--leader-election-id={shard}");
        fleet.capaso(&[&format!("{flag}={shard}"), "--leader-elect", &lease]).await
    };
    let resident = async |capaso: &Controller| {
        fleet.settle(capaso).await?;
        usage::resident_mib(capaso)
    };
    let side_by_side = async |flag: &str| {
        let (blue, green) = (start(flag, SHARDS[0]).await?, start(flag, SHARDS[1]).await?);
        anyhow::Ok([blue, green])
    };

    eprintln!("Two shards bring up {} clusters each", options.clusters);
    let shards = side_by_side("--namespace").await?;
    each(usize::from(options.clusters) * 2, |number| fleet::create(&fleet, member(number).aks()))
        .await?;
    let mut results = json!({"clustersEach": options.clusters});
    for shard in shards {
        fleet.settle(&shard).await?;
        shard.stop().await?;
    }

    let before = fleet.capaso(&[]).await?;
    results["unshardedMiB"] = resident(&before).await?.into();
    drop(before);
    for (flag, name) in [("--watch-filter", "watchFilterMiB"), ("--namespace", "namespaceMiB")] {
        let [blue, green] = side_by_side(flag).await?;
        results[name] = json!([resident(&blue).await?, resident(&green).await?]);
        tokio::try_join!(blue.stop(), green.stop())?;
    }

    let mut leader = start("--namespace", SHARDS[0]).await?;
    for (name, replicas) in [("afterStopSeconds", 2), ("afterCrashSeconds", 3)] {
        // An edit that is carried out shows who leads.
        scale_pool(&fleet.server, &fleet.follower, &member(0), replicas + 10).await?;
        let standby = start("--namespace", SHARDS[0]).await?;
        fleet.settle(&standby).await?;
        let lost = Instant::now();
        if replicas == 2 {
            leader.stop().await?;
        }
        leader.kill();
        scale_pool(&fleet.server, &fleet.follower, &member(0), replicas).await?;
        results["standbyActs"][name] = lost.elapsed().as_secs_f64().into();
        leader = standby;
    }
    eprintln!("{results}");
    Ok(results)
}
