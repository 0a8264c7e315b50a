//! Reading an AKS cluster through ASO objects at `skip`, which never write and never delete.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::{Result, bail};
use capaso_aso::kind::{AGENT_POOL, AsoKind, MANAGED_CLUSTER, RESOURCE_GROUP};
use capaso_aso::{ArmId, Outcome, Policy, annotation};
use capaso_plan::{Key, Kind, digest};
use serde_json::{Value, json};
use signal_hook::consts::SIGINT;

use super::Wish;
use crate::management::Snapshot;
use crate::manifest::{items, key_of, outcome, text};
use crate::native;
use crate::procedure::{Change, Wait, Writer};

/// On all that is made for reading: a digest of the cluster's ARM ID.
pub const LABEL: &str = "capaso/adopting";

const KINDS: [AsoKind; 3] = [AGENT_POOL, MANAGED_CLUSTER, RESOURCE_GROUP];

/// ASO's objects, each with Azure's answer as its status.
pub struct Found {
    pub group: Value,
    pub cluster: Value,
    pub pools: Vec<Value>,
}

impl Found {
    /// The cluster or pool with an ID.
    pub(super) fn with_id(&self, id: &ArmId) -> Option<&Value> {
        let mut all = self.pools.iter().chain([&self.cluster]);
        all.find(|it| ArmId::new(text(&it["status"]["id"])) == *id)
    }

    pub fn is_updating(&self) -> bool {
        let mut all = self.pools.iter().chain([&self.cluster]);
        all.any(|it| it["status"]["provisioningState"] == "Updating")
    }

    /// ASO's first PUT would start what is stopped, and go on with what has failed.
    pub(super) fn obstacles(&self) -> impl Iterator<Item = String> {
        [&self.cluster].into_iter().chain(&self.pools).filter_map(|object| {
            let (status, id) = (&object["status"], text(&object["status"]["id"]));
            match (text(&status["powerState"]["code"]), text(&status["provisioningState"])) {
                ("Stopped", _) => Some(format!("{id} is stopped; start it first")),
                (_, "Succeeded") => None,
                (_, state) => Some(format!("{id} is in the state {state}; wait for Succeeded")),
            }
        })
    }
}

/// Reads the cluster, its group and its pools. `secret` is the data of a credential to do it with.
pub async fn read(writer: &mut Writer, wish: &Wish, secret: Option<&Value>) -> Result<Found> {
    let probe = Probe { wish, mark: digest(&[wish.id.folded()]), has_secret: secret.is_some() };
    // An interrupted run may have left some, with answers that are old by now.
    probe.remove(writer).await?;
    let found = unless_interrupted(probe.read(writer, secret)).await;
    probe.remove(writer).await?;
    found
}

/// Turns Ctrl-C into an error while `work` runs. Tokio's handler stays for good, so another is
/// added that ends the program at any other time.
async fn unless_interrupted<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    static IS_FATAL: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
    IS_FATAL.store(false, Ordering::SeqCst);
    signal_hook::flag::register_conditional_default(SIGINT, IS_FATAL.clone())?;
    let result = tokio::select! {
        result = work => result,
        _ = tokio::signal::ctrl_c() => Err(anyhow::anyhow!("interrupted")),
    };
    IS_FATAL.store(true, Ordering::SeqCst);
    result
}

struct Probe<'a> {
    wish: &'a Wish,
    mark: String,
    has_secret: bool,
}

impl Probe<'_> {
    async fn read(&self, writer: &mut Writer, secret: Option<&Value>) -> Result<Found> {
        if let Some(data) = secret {
            let mut secret = native::credential(&self.secret(), data);
            secret["metadata"]["labels"] = json!({LABEL: self.mark});
            writer.carry_out(&Change::Create(secret)).await?;
        }
        let id = &self.wish.id;
        let group = id.parent().unwrap_or_else(|| id.clone());
        // The schema asks for a location, which nothing reads at `skip`.
        let located = json!({"location": "unknown"});
        let first = [(MANAGED_CLUSTER, id, &located), (RESOURCE_GROUP, &group, &located)];
        let mut first = self.ask(writer, &first.map(|it| self.object(it))).await?.into_iter();
        let (cluster, group) = (first.next().unwrap_or_default(), first.next().unwrap_or_default());

        // ASO crashes on a pool that has no property at all.
        let any = json!({"type": "VirtualMachineScaleSets"});
        let pools = items(&cluster["status"]["agentPoolProfiles"]).iter();
        let pools = pools
            .map(|it| self.object((AGENT_POOL, &id.nested("agentPools", text(&it["name"])), &any)));
        let pools = self.ask(writer, &pools.collect::<Vec<_>>()).await?;
        Ok(Found { group, cluster, pools })
    }

    fn secret(&self) -> Key {
        Kind::SECRET.key(&self.wish.cluster.namespace, &format!("capaso-adopt-{}", self.mark))
    }

    fn object(&self, (kind, id, spec): (AsoKind, &ArmId, &Value)) -> Value {
        let name = format!("capaso-adopt-{}", digest(&[&self.mark, id.folded()]));
        let credential = if self.has_secret { &self.secret() } else { &self.wish.credential };
        let mut object = native::resource(kind, &name, &credential.name, spec.clone());
        let parent = id.parent().filter(|_| kind != RESOURCE_GROUP);
        let rest = json!({
            "metadata": {
                "namespace": self.wish.cluster.namespace,
                "labels": {LABEL: self.mark},
                "annotations": {annotation::POLICY: Policy::Skip.as_str()},
            },
            "spec": {"azureName": id.name(), "owner": parent.map(|it| json!({"armId": it.as_str()}))},
        });
        json_patch::merge(&mut object, &rest);
        object
    }

    /// Creates the objects, and returns them once ASO has Azure's answers.
    async fn ask(&self, writer: &mut Writer, objects: &[Value]) -> Result<Vec<Value>> {
        for object in objects {
            writer.carry_out(&Change::Create(object.clone())).await?;
        }
        let keys: Vec<Key> = objects.iter().map(key_of).collect();
        let answered = self.wait("ASO has read the cluster", move |all| {
            let is_open = |key| all.stored(key).is_none_or(|it| outcome(it) == Outcome::Pending);
            keys.iter().any(is_open).then(|| "ASO does not answer; see whether it runs".to_owned())
        });
        writer.carry_out(&Change::Await(answered)).await?;
        let mut answers = Vec::new();
        for object in objects {
            let version = crate::manifest::version_of(object);
            let answer = writer.get_at(&key_of(object), Some(version)).await?;
            let id = crate::manifest::annotation(&answer, annotation::RESOURCE_ID);
            let id = id.unwrap_or(self.wish.id.as_str());
            match outcome(&answer) {
                Outcome::Succeeded => answers.push(answer.clone()),
                Outcome::Failed { code, message } => {
                    bail!("cannot read {id}: {code}: {message}. Check the identity and its roles")
                }
                _ => bail!("Azure has no {id}; take the ID from `az aks show --query id`"),
            }
        }
        Ok(answers)
    }

    async fn remove(&self, writer: &mut Writer) -> Result<()> {
        let mark = self.mark.clone();
        let ours = move |all: &Snapshot| -> Vec<Key> {
            let marked = all.iter().filter(|(_, it)| it["metadata"]["labels"][LABEL] == *mark);
            marked.map(|(key, _)| key.clone()).collect()
        };
        let all = match writer.look(&self.wait("", |_| None)).await? {
            Ok(all) => all,
            Err(why) => bail!("{why}"),
        };
        for key in ours(&all).into_iter().chain([self.secret()]) {
            writer.carry_out(&Change::Delete(key)).await?;
        }
        let gone = self.wait("the objects for reading have gone", move |all| {
            ours(all).first().map(|key| format!("ASO has not let go of {key}; see whether it runs"))
        });
        writer.carry_out(&Change::Await(gone)).await
    }

    fn wait(&self, what: &str, test: impl Fn(&Snapshot) -> Option<String> + 'static) -> Wait {
        Wait {
            what: what.to_owned(),
            kinds: KINDS.map(Kind::aso).into(),
            namespaces: vec![self.wish.cluster.namespace.to_string()],
            test: Box::new(test),
        }
    }
}
