//! The shortest proof that an installation works.

use anyhow::{Result, bail};
use serde_json::Value;

use crate::objects::{items, text};
use crate::process::{PATIENCE, POLL};
use crate::{Bed, Controller, Objects};

impl Bed {
    /// Applies a cluster's manifests, and waits for it as [`until_running`](Self::until_running) does.
    pub async fn provision(&self, capaso: &Controller, manifests: &[Value]) -> Result<()> {
        let objects = self.management.server().objects()?;
        for object in manifests {
            objects.apply(object).await?;
        }
        self.until_running(capaso).await
    }

    /// Waits until there are MachinePools, and each has as many Nodes as it asks for.
    pub async fn until_running(&self, capaso: &Controller) -> Result<()> {
        let objects = self.management.server().objects()?;
        let running = objects.until("MachinePool", "", |pools| {
            (!pools.is_empty() && pools.iter().all(is_running)).then_some(())
        });
        let ended = async {
            loop {
                tokio::time::sleep(POLL * 5).await;
                capaso.check().and(self.management.check())?;
            }
        };
        tokio::select! {
            outcome = running => outcome,
            outcome = ended => outcome,
            () = tokio::time::sleep(PATIENCE * 2) => {
                bail!("the pools are not Running.\n{}{}", unmet(&objects).await?, capaso.log_tail(20))
            }
        }
    }
}

fn is_running(pool: &Value) -> bool {
    let status = &pool["status"];
    status["phase"] == "Running"
        && status["observedGeneration"] == pool["metadata"]["generation"]
        && pool["spec"]["replicas"] == items(&status["nodeRefs"]).len()
}

/// A line for each custom object that is not Ready.
async fn unmet(objects: &Objects) -> Result<String> {
    let mut lines = String::new();
    for kind in objects.custom_kinds().await? {
        for object in objects.list(&kind, "").await? {
            let conditions = items(&object["status"]["conditions"]).iter();
            for ready in conditions.filter(|it| it["type"] == "Ready" && it["status"] != "True") {
                let name = text(&object["metadata"]["name"]);
                lines += &format!("{kind} {name}: {} {}\n", ready["reason"], ready["message"]);
            }
        }
    }
    Ok(lines)
}
