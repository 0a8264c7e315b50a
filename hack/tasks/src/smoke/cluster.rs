//! The steps of the smoke test. Each ends only once ASO has heard from Azure that it happened.

use std::cell::Cell;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use capaso_bed::{Objects, manifest};
use capaso_simulation::aso::policy;
use capaso_simulation::kubernetes::{condition, generation, text};
use serde_json::{Value, json};

use super::Options;
use crate::root;

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// Several times what an edit needs to reach ASO when nothing is paused.
const PAUSE_FOR: Duration = Duration::from_secs(5);
const OWNERS: [&str; 3] =
    ["AzureManagedControlPlane", "AzureManagedMachinePool", "AzureManagedCluster"];
const AGENT_POOL: &str = "ManagedClustersAgentPool";
const CHILDREN: [&str; 5] =
    [AGENT_POOL, "ManagedCluster", "VirtualNetworksSubnet", "VirtualNetwork", "ResourceGroup"];

pub struct Cluster {
    objects: Objects,
    namespace: String,
    /// Of the Cluster and its resource group. Every object's name begins with it.
    pub name: String,
    manifests: Vec<Value>,
    /// How many of them may have been created.
    created: Cell<usize>,
    started: Instant,
    timeout: Duration,
}

impl Cluster {
    /// The README's example, less its second pool, under a name that nothing has.
    pub async fn new(objects: Objects, options: &Options) -> Result<Self> {
        let namespace = options.namespace.clone();
        let identities = objects.list("AzureClusterIdentity", &namespace).await;
        let identities =
            identities.context("cannot list identities; is capaso installed there?")?;
        let mut names: Vec<&str> = identities.iter().map(name_of).collect();
        names.retain(|it| options.identity.as_deref().is_none_or(|wanted| wanted == *it));
        let [identity] = names[..] else {
            bail!("--identity: name one AzureClusterIdentity of the namespace {namespace}");
        };
        let name = format!("capaso-smoke-{:08x}", fastrand::u32(..));
        let example = std::fs::read_to_string(root().join("examples/aks.yaml"))?;
        let mut manifests = manifest::parse(&example.replace("hello", &name))?;
        manifests
            .retain(|it| it["kind"] != "AzureClusterIdentity" && !name_of(it).ends_with("-apps"));
        let version = format!("v{}", options.kubernetes_version.trim_start_matches('v'));
        for object in &mut manifests {
            let spec = match text(&object["kind"]) {
                "AzureManagedControlPlane" => json!({
                    "identityRef": {"name": identity},
                    "subscriptionID": options.subscription,
                    "location": options.location,
                    "version": version,
                }),
                "AzureManagedMachinePool" => json!({"sku": options.vm_size}),
                "MachinePool" => json!({"template": {"spec": {"version": version}}}),
                _ => json!({}),
            };
            json_patch::merge(object, &json!({"metadata": {"namespace": namespace}, "spec": spec}));
        }
        Ok(Self {
            objects,
            namespace,
            name,
            manifests,
            created: Cell::new(0),
            started: Instant::now(),
            timeout: Duration::from_secs(options.timeout),
        })
    }

    pub async fn try_out(&self) -> Result<()> {
        self.say(&format!("Creating {}/{}", self.namespace, self.name));
        for object in &self.manifests {
            self.created.update(|it| it + 1);
            self.objects.create(object).await?;
        }
        self.until_nodes(1).await?;

        self.scale(2).await?;
        self.until_nodes(2).await?;

        self.say("Pausing");
        self.set_paused(true).await?;
        self.until("ASO only reads", |all| {
            of_kinds(all, &CHILDREN).all(|it| policy(it) == "skip")
                && of_kinds(all, &OWNERS).all(|it| condition(it, "Paused")["status"] == "True")
        })
        .await?;
        self.scale(3).await?;
        tokio::time::sleep(PAUSE_FOR).await;
        let all = self.look().await?;
        let is_held = of_kinds(&all, &[AGENT_POOL])
            .all(|it| it["spec"]["count"] == 2 && policy(it) == "skip");
        ensure!(is_held, "the edit reached ASO while the cluster was paused");
        self.say("The edit has not reached ASO. Resuming");
        self.set_paused(false).await?;
        self.until_nodes(3).await
    }

    /// Removes whatever was created, however far that got.
    pub async fn delete(&self) -> Result<()> {
        self.say("Deleting");
        if self.objects.get("Cluster", &self.namespace, &self.name).await?.is_some() {
            self.set_paused(false).await?;
        }
        for object in self.manifests.iter().take(self.created.get()) {
            self.objects.delete(text(&object["kind"]), &self.namespace, name_of(object)).await?;
        }
        self.until("Nothing is left", <[Value]>::is_empty).await
    }

    async fn scale(&self, replicas: u32) -> Result<()> {
        self.say(&format!("Scaling to {replicas}"));
        let (pool, patch) =
            (format!("{}-system", self.name), json!({"spec": {"replicas": replicas}}));
        self.objects.patch("MachinePool", &self.namespace, &pool, &patch).await.map(drop)
    }

    async fn set_paused(&self, paused: bool) -> Result<()> {
        let patch = json!({"spec": {"paused": paused}});
        self.objects.patch("Cluster", &self.namespace, &self.name, &patch).await.map(drop)
    }

    async fn until_nodes(&self, count: u32) -> Result<()> {
        self.until(&format!("Azure and Cluster API agree on {count} ready"), |all| {
            let is_ready = |it: &Value| {
                let ready = condition(it, "Ready");
                ready["status"] == "True" && ready["observedGeneration"] == generation(it)
            };
            of_kinds(all, &OWNERS).chain(of_kinds(all, &CHILDREN)).all(is_ready)
                && of_kinds(all, &[AGENT_POOL]).any(|it| it["status"]["count"] == count)
                && of_kinds(all, &["MachinePool"]).any(|it| it["status"]["readyReplicas"] == count)
        })
        .await
    }

    async fn until(&self, goal: &str, is_reached: impl Fn(&[Value]) -> bool) -> Result<()> {
        let (since, mut said) = (Instant::now(), String::new());
        loop {
            // One request that fails must not cut a long wait short.
            let state = match self.look().await {
                Ok(all) if is_reached(&all) => break,
                Ok(all) => obstacles(&all),
                Err(error) => format!("{error:#}"),
            };
            ensure!(since.elapsed() < self.timeout, "this did not happen in time: {goal}. {state}");
            if state != said && !state.is_empty() {
                self.say(&format!("  {state}"));
            }
            said = state;
            tokio::time::sleep(LOOK_EVERY).await;
        }
        self.say(goal);
        Ok(())
    }

    async fn look(&self) -> Result<Vec<Value>> {
        let mut all = Vec::new();
        for kind in ["Cluster", "MachinePool"].iter().chain(&OWNERS).chain(&CHILDREN) {
            all.extend(self.objects.list(kind, &self.namespace).await?);
        }
        all.retain(|it| name_of(it).starts_with(&self.name));
        Ok(all)
    }

    fn say(&self, line: &str) {
        println!("{:>5}s  {line}", self.started.elapsed().as_secs());
    }
}

fn name_of(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

fn of_kinds<'a>(all: &'a [Value], kinds: &'a [&str]) -> impl Iterator<Item = &'a Value> {
    all.iter().filter(|it| kinds.contains(&text(&it["kind"])))
}

/// What the first owner that is not ready says.
fn obstacles(all: &[Value]) -> String {
    let mut messages = of_kinds(all, &OWNERS).map(|it| text(&condition(it, "Ready")["message"]));
    messages.find(|it| !it.is_empty()).unwrap_or_default().to_owned()
}
