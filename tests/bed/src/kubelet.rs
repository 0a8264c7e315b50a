//! Runs the providers' Deployments, for scenarios in which a command scales and edits those.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use crate::deployed_aso::{self, DeployedAso};
use crate::network::free_port;
use crate::objects::{Objects, text};
use crate::process::{POLL, Process};
use crate::{Bed, Capz, Controller, Program, capaso_binary, capz};

/// Keeps a process and a Pod for each Deployment of ASO, CAPZ and capaso that has replicas. Any other
/// Deployment gets only the Pod.
pub struct Kubelet {
    capaso: Arc<Controller>,
    failure: Arc<OnceLock<String>>,
    task: JoinHandle<()>,
}

struct Node {
    bed: Arc<Bed>,
    objects: Objects,
    capaso: Arc<Controller>,
    capz: Option<Capz>,
    /// ASO's webhooks stay here across its restarts, as behind a Service.
    aso_port: u16,
    /// By namespace and name.
    running: BTreeMap<(String, String), Running>,
}

struct Running {
    template: Value,
    _aso: Option<DeployedAso>,
    capz: Option<Process>,
}

impl Kubelet {
    /// For a bed that was started without ASO and without capaso.
    pub fn start(bed: Arc<Bed>, capz: Option<Capz>) -> Result<Self> {
        let (capaso, failure) = (Arc::new(Controller::absent()?), Arc::<OnceLock<_>>::default());
        let mut node = Node {
            objects: bed.management.server().objects()?,
            bed,
            capaso: capaso.clone(),
            capz,
            aso_port: free_port()?,
            running: BTreeMap::new(),
        };
        let record = failure.clone();
        let task = tokio::spawn(async move {
            loop {
                if let Err(error) = node.sync().await {
                    return drop(record.set(format!("{error:#}")));
                }
                tokio::time::sleep(POLL * 5).await;
            }
        });
        Ok(Self { capaso, failure, task })
    }

    /// It runs whenever its Deployment does.
    pub fn capaso(&self) -> Arc<Controller> {
        self.capaso.clone()
    }

    /// Fails if a program has not started, or has ended by itself.
    pub fn check(&self) -> Result<()> {
        match self.failure.get() {
            Some(why) => bail!("the kubelet has stopped: {why}"),
            None => Ok(()),
        }
    }
}

impl Drop for Kubelet {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Node {
    async fn sync(&mut self) -> Result<()> {
        let deployments = self.objects.list("Deployment", "").await?;
        let wanted = |key: &(String, String)| {
            let deployment = deployments.iter().find(|it| key_of(it) == *key)?;
            (deployment["spec"]["replicas"] != 0).then(|| &deployment["spec"]["template"])
        };
        let outdated = self.running.iter().filter(|(key, it)| wanted(key) != Some(&it.template));
        for key in outdated.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            self.running.remove(&key);
            if key.1 == "capaso" {
                self.capaso.stop().await?;
            }
            self.objects.delete("Pod", &key.0, &key.1).await?;
        }
        for deployment in &deployments {
            let key = key_of(deployment);
            if let Some(template) = wanted(&key).filter(|_| !self.running.contains_key(&key)) {
                let running = self.run(&key, template).await?;
                self.running.insert(key.clone(), running);
            }
            self.report(deployment, self.running.contains_key(&key)).await?;
        }
        self.running.values().flat_map(|it| &it.capz).try_for_each(Process::check)
    }

    async fn run(&self, (namespace, name): &(String, String), template: &Value) -> Result<Running> {
        let mut pod = json!({"apiVersion": "v1", "kind": "Pod"});
        json_patch::merge(&mut pod, template);
        json_patch::merge(&mut pod["metadata"], &json!({"namespace": namespace, "name": name}));
        self.objects.create(&pod).await?;

        let (bed, mut aso, mut capz) = (&*self.bed, None, None);
        match (name.as_str(), &self.capz) {
            (deployed_aso::DEPLOYMENT, _) => {
                aso = Some(DeployedAso::start_at(bed, namespace, self.aso_port).await?);
            }
            (capz::DEPLOYMENT, Some(installed)) => capz = installed.start(bed).await?,
            ("capaso", _) => {
                let program = Program::Binary(capaso_binary()?);
                self.capaso.deploy(&bed.management, &bed.cloud, namespace, &program).await?;
            }
            _ => {}
        }
        Ok(Running { template: template.clone(), _aso: aso, capz })
    }

    async fn report(&self, deployment: &Value, runs: bool) -> Result<()> {
        let (generation, count) = (&deployment["metadata"]["generation"], u32::from(runs));
        if deployment["status"]["observedGeneration"] != *generation {
            let status = json!({"status": {
                "observedGeneration": generation,
                "replicas": count, "updatedReplicas": count, "readyReplicas": count,
                "availableReplicas": count,
            }});
            let (namespace, name) = key_of(deployment);
            let name = format!("{name}/status");
            // It may have been deleted meanwhile; if not, the next round tries again.
            drop(self.objects.patch("Deployment", &namespace, &name, &status).await);
        }
        Ok(())
    }
}

fn key_of(object: &Value) -> (String, String) {
    let metadata = &object["metadata"];
    (text(&metadata["namespace"]).to_owned(), text(&metadata["name"]).to_owned())
}
