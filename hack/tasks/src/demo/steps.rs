//! The steps of the demo. Each ends only once the simulated Azure shows that it happened.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use capaso_bed::Objects;
use serde_json::{Value, json};
use simulated_azure::{Azure, Method};

use super::tree::{Tree, is_aso, name, namespace, policy};
use crate::bed::Running;

const LOOK_EVERY: Duration = Duration::from_millis(400);
/// Several times what an edit needs to reach Azure when nothing is paused.
const PAUSE_FOR: Duration = Duration::from_secs(4);

pub struct Demo<'a> {
    running: &'a Running,
    objects: Objects,
    azure: &'a Azure,
    started: Instant,
    timeout: Duration,
    /// The state last printed for each object.
    shown: BTreeMap<String, String>,
}

/// An edit that makes one pool larger by one node.
struct Growth {
    /// The MachinePool.
    pool: Value,
    /// The object to edit, and how.
    target: Value,
    patch: Value,
    /// The agent pool's property that shows it, and the value to expect.
    property: &'static str,
    size: u64,
}

impl Growth {
    /// Prefers a User pool that does not autoscale. For one that does, it raises the maximum.
    fn choose(tree: &Tree) -> Result<Self> {
        let pools =
            tree.of_kind("MachinePool").filter_map(|pool| Some((pool, tree.agent_pool(pool)?)));
        let (pool, in_azure) = pools
            .min_by_key(|(_, in_azure)| {
                (in_azure["enableAutoScaling"] == true, in_azure["mode"] != "User")
            })
            .context("no pool is in Azure")?;
        let property = if in_azure["enableAutoScaling"] == true { "maxCount" } else { "count" };
        let size = in_azure[property].as_u64().unwrap_or_default() + 1;
        let (target, spec) = match property {
            "count" => (Some(pool), json!({"replicas": size})),
            _ => (tree.children(pool).next(), json!({"scaling": {"maxSize": size}})),
        };
        let target = target.context("a MachinePool has no infrastructure")?.clone();
        Ok(Self { pool: pool.clone(), target, patch: json!({"spec": spec}), property, size })
    }

    fn reached_azure(&self, tree: &Tree) -> bool {
        tree.agent_pool(&self.pool).is_some_and(|in_azure| in_azure[self.property] == self.size)
    }
}

impl<'a> Demo<'a> {
    pub fn new(running: &'a Running, started: Instant, timeout: u64) -> Result<Self> {
        Ok(Self {
            running,
            objects: running.bed.management.server().objects()?,
            azure: running.bed.cloud.azure(),
            started,
            timeout: Duration::from_secs(timeout),
            shown: BTreeMap::new(),
        })
    }

    pub async fn create(&mut self, file: &Path, manifests: &[Value]) -> Result<()> {
        println!("\n== Create ==");
        self.say(&format!(
            "$ kubectl apply -f {}",
            file.strip_prefix(crate::root()).unwrap_or(file).display()
        ));
        for object in manifests {
            let (_, namespace, _) = Objects::identify(object)?;
            if self.objects.get("Namespace", "", namespace).await?.is_none() {
                let metadata = json!({"name": namespace});
                self.objects
                    .apply(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}))
                    .await?;
            }
            self.objects.apply(object).await?;
        }
        self.until("The cluster is Running", is_running).await?.print();
        Ok(())
    }

    pub async fn scale(&mut self) -> Result<()> {
        println!("\n== Scale ==");
        let growth = self.grow().await?;
        self.until_grown(&growth).await
    }

    pub async fn pause(&mut self) -> Result<()> {
        println!("\n== Pause ==");
        self.set_paused(true).await?;
        let all_skipped =
            |tree: &Tree| tree.objects().filter(|o| is_aso(o)).all(|o| policy(o) == "skip");
        self.until("ASO only reads: every object is at `skip`", all_skipped).await?;

        let calls_before = self.azure.journal("").len();
        let growth = self.grow().await?;
        tokio::time::sleep(PAUSE_FOR).await;
        let tree = self.look().await?;
        let mut calls = self.azure.journal("").into_iter().skip(calls_before);
        if let Some(call) = calls.find(|call| [Method::PUT, Method::DELETE].contains(&call.method))
        {
            bail!("Azure got {} {} while the cluster was paused", call.method, call.id);
        }
        self.say("The edit has not reached Azure");
        tree.print();

        println!("\n== Resume ==");
        self.set_paused(false).await?;
        self.until_grown(&growth).await
    }

    pub async fn delete(&mut self) -> Result<()> {
        println!("\n== Delete ==");
        for cluster in self.look().await?.of_kind("Cluster") {
            self.say(&format!("$ kubectl delete cluster {}", name(cluster)));
            self.objects.delete("Cluster", namespace(cluster), name(cluster)).await?;
        }
        let is_deleting = |tree: &Tree| {
            tree.of_kind("Cluster").all(|cluster| cluster["status"]["phase"] == "Deleting")
        };
        self.until("Cluster API is deleting the cluster", is_deleting).await?.print();
        self.until("Nothing is left, in Kubernetes or in Azure", Tree::is_empty).await?;
        Ok(())
    }

    async fn grow(&mut self) -> Result<Growth> {
        let growth = Growth::choose(&self.look().await?)?;
        self.patch(&growth.target, &growth.patch).await?;
        Ok(growth)
    }

    async fn until_grown(&mut self, growth: &Growth) -> Result<()> {
        let goal =
            format!("In Azure, {} has {} {}", name(&growth.pool), growth.property, growth.size);
        self.until(&goal, |tree| growth.reached_azure(tree) && is_running(tree)).await?.print();
        Ok(())
    }

    async fn set_paused(&mut self, paused: bool) -> Result<()> {
        for cluster in self.look().await?.of_kind("Cluster") {
            self.patch(cluster, &json!({"spec": {"paused": paused}})).await?;
        }
        Ok(())
    }

    async fn patch(&self, object: &Value, patch: &Value) -> Result<()> {
        let (kind, namespace, name) = Objects::identify(object)?;
        let short = object["kind"].as_str().unwrap_or_default().to_lowercase();
        self.say(&format!("$ kubectl patch {short} {name} --type merge -p '{patch}'"));
        self.objects.patch(&kind, namespace, name, patch).await.map(drop)
    }

    async fn until(&mut self, goal: &str, reached: impl Fn(&Tree) -> bool) -> Result<Tree> {
        let since = Instant::now();
        loop {
            let tree = self.look().await?;
            if reached(&tree) {
                self.say(goal);
                return Ok(tree);
            }
            let in_time = since.elapsed() < self.timeout;
            if !in_time {
                tree.print();
                tree.print_obstacles();
            }
            let log = self.running.capaso.log().display();
            ensure!(
                in_time,
                "this did not happen within {:?}: {goal}. capaso's log is {log}",
                self.timeout
            );
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    /// Reads the tree, and prints what has changed in it.
    async fn look(&mut self) -> Result<Tree> {
        self.running.check()?;
        let tree = Tree::read(&self.objects, self.azure).await?;
        let states = tree.states();
        for (object, state) in &states {
            if self.shown.get(object) != Some(state) && !state.is_empty() {
                self.say(&format!("  {object}: {state}"));
            }
        }
        for object in self.shown.keys().filter(|object| !states.contains_key(*object)) {
            self.say(&format!("  {object}: gone"));
        }
        self.shown = states;
        Ok(tree)
    }

    fn say(&self, line: &str) {
        println!("{:>4}s  {line}", self.started.elapsed().as_secs());
    }
}

/// Cluster API says so, and Azure has the cluster and as many nodes as each pool asks for.
fn is_running(tree: &Tree) -> bool {
    let succeeded = |in_azure: &Value| in_azure["provisioningState"] == "Succeeded";
    let cluster_runs = |cluster: &Value| {
        cluster["status"]["phase"] == "Provisioned"
            && tree.in_azure(cluster, "ManagedCluster").is_some_and(succeeded)
    };
    let pool_runs = |pool: &Value| {
        let size = |value: &Value| value.as_u64().unwrap_or_default();
        let wanted = size(&pool["spec"]["replicas"]);
        pool["status"]["phase"] == "Running"
            && size(&pool["status"]["readyReplicas"]) == wanted
            && tree
                .agent_pool(pool)
                .is_some_and(|in_azure| succeeded(in_azure) && size(&in_azure["count"]) == wanted)
    };
    let is_ready = |object: &Value| {
        let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
        conditions.all(|it| it["type"] != "Ready" || it["status"] == "True")
    };
    tree.of_kind("Cluster").next().is_some()
        && tree.objects().filter(|it| is_aso(it)).all(is_ready)
        && tree.of_kind("Cluster").all(cluster_runs)
        && tree.of_kind("MachinePool").all(pool_runs)
}
