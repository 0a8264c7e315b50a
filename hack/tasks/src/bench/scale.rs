//! capaso's work in each phase of a large fleet's life.

use std::cell::Cell;
use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::Result;
use capaso_bed::Controller;
use clap::Parser;
use futures::{StreamExt, TryStreamExt, stream};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::fleet::{self, Backend, Fleet, Member, Requests};
use super::usage::{self, percentiles};

/// How many clusters or machines are on their way up or down at once.
const AT_ONCE: usize = 100;
const EDITS: usize = 200;
/// Between the edits that sample the reaction while something else goes on.
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Parser)]
pub struct Options {
    /// The runs, each as SERVER/SHAPE/COUNT. The server is real or memory. The shape is clusters, in
    /// a namespace each; one-namespace, where they also share an identity; or machines of one cluster
    #[arg(value_parser = Run::parse, default_values = [
        "real/clusters/100", "real/clusters/1000", "real/machines/1000",
        "memory/clusters/100", "memory/clusters/1000", "memory/clusters/10000",
        "memory/one-namespace/1000",
    ])]
    runs: Vec<Run>,
    /// How long each fleet rests
    #[arg(long, default_value_t = 30)]
    rest_seconds: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self::parse_from(["scale"])
    }
}

#[derive(Clone, Copy, Serialize)]
struct Run {
    server: Backend,
    shape: Shape,
    count: usize,
}

#[derive(Clone, Copy, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
enum Shape {
    Clusters,
    OneNamespace,
    Machines,
}

impl Run {
    fn parse(text: &str) -> Result<Self, String> {
        let [server, shape, count] = text.split('/').collect::<Vec<_>>()[..] else {
            return Err("write it as SERVER/SHAPE/COUNT, such as real/clusters/100".to_owned());
        };
        Ok(Self {
            server: clap::ValueEnum::from_str(server, false)?,
            shape: clap::ValueEnum::from_str(shape, false)?,
            count: count.parse().ok().filter(|it| *it > 0).ok_or("the count must be 1 or more")?,
        })
    }

    fn member(&self, number: usize) -> Member {
        match self.shape {
            Shape::Clusters => Member::cluster(number, None),
            Shape::OneNamespace => Member::cluster(number, Some("fleet")),
            Shape::Machines => Member::cluster(0, None),
        }
    }

    fn objects(&self, number: usize) -> Vec<Vec<Value>> {
        let member = self.member(number);
        if self.shape == Shape::Machines { member.machine(number) } else { member.aks() }
    }
}

pub async fn run(options: &Options) -> Result<Value> {
    let mut results = Vec::new();
    for run in &options.runs {
        eprintln!("{}", json!(run));
        let fleet = Fleet::start(run.server).await?;
        let capaso = fleet.capaso(&[]).await?;
        let mut life = Life { run: *run, fleet, capaso, edits: Cell::new(0), phases: Map::new() };
        life.live(Duration::from_secs(options.rest_seconds)).await?;
        results.push(json!({"run": run, "phases": life.phases}));
    }
    Ok(results.into())
}

struct Life {
    run: Run,
    fleet: Fleet,
    capaso: Controller,
    edits: Cell<usize>,
    phases: Map<String, Value>,
}

/// The counters when a phase began.
struct Start(Instant, f64, Requests);

impl Life {
    async fn live(&mut self, rest: Duration) -> Result<()> {
        let mut start =
            self.end("empty", Start(Instant::now(), 0.0, Requests::default()), Vec::new()).await?;
        let lists = start.2.lists;
        self.provision().await?;
        start = self.end("provision", start, Vec::new()).await?;

        tokio::time::sleep(rest).await;
        start = self.end("rest", start, Vec::new()).await?;
        self.capaso.metrics().await?;
        start = self.end("scrape", start, Vec::new()).await?;

        let reactions = stream::iter(0..EDITS).then(|_| self.edit()).try_collect().await?;
        start = self.end("edit", start, reactions).await?;
        let reactions = self.editing_during(self.fleet.resync()).await?;
        start = self.end("resync", start, reactions).await?;

        self.fleet.expire_watches().await?;
        // A watch that the server can resume needs no list, so not all may come.
        for _ in 0..30 {
            if self.fleet.requests(&self.capaso)?.lists < start.2.lists + lists {
                tokio::time::sleep(Duration::from_millis(500)).await;
            }
        }
        start = self.end("relist", start, Vec::new()).await?;

        self.capaso.restart().await?;
        start = self.end("restart", Start(start.0, 0.0, start.2), Vec::new()).await?;
        // Edits are writes, so they get a restart of their own.
        self.capaso.restart().await?;
        let reactions = self.editing_during(self.until_swept()).await?;
        start = self.end("sweep", Start(start.0, 0.0, start.2), reactions).await?;

        let delete = |number| fleet::delete(&self.fleet, self.run.objects(number));
        each(self.run.count, delete).await?;
        self.end("delete", start, Vec::new()).await.map(drop)
    }

    async fn provision(&self) -> Result<()> {
        let Self { run, fleet, .. } = self;
        let found = async |member: Member| {
            for object in fleet::namespace(&member.namespace) {
                fleet.server.create(object).await?;
            }
            match run.shape {
                Shape::Machines => fleet::create(fleet, member.self_managed()).await,
                _ => Ok(()),
            }
        };
        found(run.member(0)).await?;
        each(run.count, async |number| {
            if run.shape == Shape::Clusters && number > 0 {
                found(run.member(number)).await?;
            }
            fleet::create(fleet, run.objects(number)).await
        })
        .await
    }

    /// Scales a pool or adds a machine. Returns how long it took for an ASO object to show that.
    async fn edit(&self) -> Result<Duration> {
        let Self { run, fleet, .. } = self;
        let edit = self.edits.replace(self.edits.get() + 1);
        // A prime, so that the edits are spread over the fleet.
        let member = run.member(edit * 7919 % run.count);
        if run.shape != Shape::Machines {
            return scale_pool(&fleet.server, &fleet.follower, &member, 2 + edit % 997).await;
        }
        let number = run.count + edit;
        let interface =
            member.object("NetworkInterface", &format!("-worker-{number:05}-nic"), Value::Null);
        let (shown, started) = (fleet.follower.when(&interface, |_| true), Instant::now());
        fleet::create(fleet, run.objects(number)).await?;
        Ok(shown.await? - started)
    }

    async fn editing_during(
        &self,
        work: impl Future<Output = Result<()>>,
    ) -> Result<Vec<Duration>> {
        let (done, mut reactions) = (Cell::new(false), Vec::new());
        let editing = async {
            while reactions.is_empty() || !done.get() {
                reactions.push(self.edit().await?);
                tokio::time::sleep(PAUSE).await;
            }
            Ok(())
        };
        tokio::try_join!(async { work.await.map(|()| done.set(true)) }, editing)?;
        Ok(reactions)
    }

    /// Waits until capaso has read the Secrets that its first passes need.
    async fn until_swept(&self) -> Result<()> {
        loop {
            let before = self.fleet.requests(&self.capaso)?.gets;
            tokio::time::sleep(Duration::from_secs(2)).await;
            if self.fleet.requests(&self.capaso)?.gets < before + 20 {
                return Ok(());
            }
        }
    }

    /// Records a phase once all has settled, and begins the next.
    async fn end(&mut self, name: &str, start: Start, reactions: Vec<Duration>) -> Result<Start> {
        let Self { fleet, capaso, .. } = &*self;
        fleet.settle(capaso).await?;
        let now = Start(Instant::now(), usage::cpu_seconds(capaso)?, fleet.requests(capaso)?);
        let mut phase = json!({
            "wallSeconds": (now.0 - start.0).as_secs_f64(),
            "cpuSeconds": now.1 - start.1,
            "requests": now.2.since(start.2),
            "residentMiB": usage::resident_mib(capaso)?,
            "peakMiB": usage::peak_mib(capaso)?,
        });
        if !reactions.is_empty() {
            phase["reaction"] = percentiles(reactions);
        }
        eprintln!("{name:>10} {phase}");
        self.phases.insert(name.to_owned(), phase);
        Ok(now)
    }
}

/// The time from an edit of a cluster's second pool until its ASO object has the new size.
pub async fn scale_pool(
    server: &fleet::Server,
    follower: &fleet::Follower,
    cluster: &Member,
    replicas: usize,
) -> Result<Duration> {
    let object = |kind| cluster.object(kind, "-apps", Value::Null);
    let shown = follower
        .when(&object("ManagedClustersAgentPool"), move |it| it["spec"]["count"] == replicas);
    let started = Instant::now();
    server.patch(&object("MachinePool"), "", json!({"spec": {"replicas": replicas}})).await?;
    Ok(shown.await? - started)
}

/// Does something for each number, several at once, and shows how far it has got.
pub async fn each<F>(count: usize, work: impl Fn(usize) -> F) -> Result<()>
where
    F: Future<Output = Result<()>>,
{
    let mut finished = stream::iter(0..count).map(work).buffer_unordered(AT_ONCE).enumerate();
    while let Some((done, outcome)) = finished.next().await {
        outcome?;
        if done % count.div_ceil(20) == 0 {
            let _ = write!(std::io::stderr(), "{:>10} of {count}\r", done);
        }
    }
    Ok(())
}
