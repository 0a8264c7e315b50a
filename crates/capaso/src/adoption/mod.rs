//! Bringing in an AKS cluster that somebody else made.
//!
//! ```text
//!  probe ──statuses──> settings ──> manifests ──> classic ──> a rehearsal, which must send
//!  (ASO, at skip)     (as specs)    (ASO-native)  (if asked)  nothing but what Azure has
//! ```

mod classic;
mod manifests;
pub mod probe;
mod settings;

use anyhow::{Result, bail};
use capaso_aso::kind::{MANAGED_CLUSTER, SUBNET, VIRTUAL_NETWORK};
use capaso_aso::{ArmId, annotation as names};
use capaso_plan::{Key, Kind, Term, View, keys};
use capaso_translate::kinds;
use jiff::Timestamp;
use serde_json::{Value, json};

use self::probe::Found;
use crate::management::Snapshot;
use crate::management::installed::Configuration;
use crate::manifest::{condition, key_of, text};
use crate::native;
use crate::preview::{Action, Preview};
use crate::rehearsal::{Rehearsal, UNKNOWN};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Api {
    /// AzureManagedControlPlane, and its cluster and pools.
    Classic,
    /// AzureASOManagedControlPlane, and its cluster and pools.
    #[value(alias = "aso-native")]
    Aso,
}

/// What is adopted, and as what.
pub struct Wish {
    pub id: ArmId,
    pub cluster: Key,
    pub api: Api,
    /// The AzureClusterIdentity, unless the user has a credential Secret.
    pub identity: Option<Key>,
    /// The credential Secret of the ASO objects.
    pub credential: Key,
    pub detach: bool,
}

pub struct Adoption {
    /// In the order to create them: nothing happens until the Cluster is there, which is last.
    pub manifests: Vec<Value>,
    pub obstacles: Vec<String>,
    pub notes: Vec<String>,
}

/// Fails if something else in the management cluster stands for the AKS cluster, or has its name.
pub fn check_unclaimed(wish: &Wish, snapshot: &Snapshot) -> Result<()> {
    let kinds = [Kind::aso(MANAGED_CLUSTER)];
    let here = snapshot.find(&kinds, Term::standing_for(&wish.cluster.namespace, &wish.id));
    let mut is_resumed = false;
    for other in here.chain(snapshot.find(&kinds, Term::owning(&wish.id))) {
        let labels = &other.meta.labels;
        if labels.get(keys::CLUSTER_NAME) == Some(&wish.cluster.name)
            && other.key.namespace == wish.cluster.namespace
        {
            is_resumed = true;
        } else if !labels.has(probe::LABEL) {
            bail!("{} stands for this cluster already; release it there first", other.key);
        }
    }
    let Some(cluster) = snapshot.stored(&wish.cluster) else { return Ok(()) };
    let kind = text(&cluster["spec"]["controlPlaneRef"]["kind"]);
    let is_ours = is_resumed || cluster["status"]["initialization"].is_null();
    if !is_ours || kind != manifests::kinds_of(wish.api)[1].name {
        bail!("{} exists, and is not this adoption; choose another name with --name", wish.cluster);
    }
    Ok(())
}

/// The data of the credential Secret that the controller would make of the identity.
pub fn credential(
    wish: &Wish,
    snapshot: &Snapshot,
    configuration: &Configuration,
) -> Result<Value, String> {
    let spec = json!({"location": "any", "version": "v1.0.0"});
    let mut stub = native::object(&kinds::CONTROL_PLANE.key(&wish.cluster.namespace, "any"), spec);
    json_patch::merge(&mut stub["spec"], &classic::whereabouts(wish));
    stub["metadata"]["labels"] = json!({keys::CLUSTER_NAME: wish.cluster.name});
    let stub = capaso_plan::Object::from_manifest(&crate::admission::with_defaults(&stub));
    let stub = stub.map_err(|error| error.to_string())?;
    let data = capaso_translate::credential_of(snapshot, stub, &configuration.settings);
    let data = data.map_err(|problem| problem.message)?;
    if data.values().any(|value| value == UNKNOWN.as_bytes()) {
        return Err(
            "its certPath is in the controller's pod; use --api aso and --credential".into()
        );
    }
    use base64::prelude::{BASE64_STANDARD, Engine};
    Ok(data.iter().map(|(key, value)| (key, BASE64_STANDARD.encode(value))).collect())
}

/// The manifests for what was found, and why they could not be applied.
pub fn of(
    wish: &Wish,
    found: &Found,
    secret: Option<&Value>,
    snapshot: &Snapshot,
    configuration: &Configuration,
) -> Adoption {
    let stage = stage(wish, found, secret, snapshot);
    let rehearse = |manifests: &[Value]| {
        let mut rehearsal = Rehearsal::new(&stage, configuration, Timestamp::now());
        let refusals = manifests.iter().flat_map(|manifest| {
            let findings = rehearsal.apply(manifest).err().unwrap_or_default();
            findings.into_iter().map(|finding| format!("{}: {finding}", key_of(manifest)))
        });
        let refusals: Vec<String> = refusals.collect();
        rehearsal.run();
        (rehearsal, refusals)
    };
    let manifests = match wish.api {
        Api::Aso => manifests::native(wish, found),
        Api::Classic => classic::manifests(wish, found, &|manifests| rehearse(manifests).0),
    };
    let (rehearsal, mut obstacles) = rehearse(&manifests);
    obstacles.extend(found.obstacles());
    let mut notes = Vec::new();
    for key in manifests.iter().map(key_of).filter(|key| key.kind.group == capaso_api::GROUP) {
        let Some(object) = rehearsal.after().stored(&key) else { continue };
        let ready = condition(object, "Ready");
        match (text(&ready["reason"]), text(&ready["message"])) {
            ("LocalAccountsDisabled", why) => notes.push(format!("it will not be ready: {why}")),
            (_, why) if ready["severity"] == "Error" => obstacles.push(format!("{key}: {why}")),
            _ => {}
        }
    }
    obstacles.extend(changes(found, &rehearsal));
    Adoption { manifests, obstacles, notes }
}

/// The management cluster without any earlier attempt, and with objects that tell a rehearsal what
/// is in Azure. Those are in no namespace of the cluster's, where they would count as its own.
fn stage(wish: &Wish, found: &Found, secret: Option<&Value>, snapshot: &Snapshot) -> Snapshot {
    let mut stage = snapshot.clone();
    let is_earlier = |key: &Key, object: &Value| {
        key.namespace == wish.cluster.namespace
            && !object["metadata"]["labels"][probe::LABEL].is_null()
    };
    let probes = snapshot.iter().filter(|(key, object)| is_earlier(key, object));
    let earlier = snapshot.members(&wish.cluster).chain(probes);
    earlier.filter(|(key, _)| key.kind != Kind::SECRET).for_each(|(key, _)| stage.remove(key));
    if let Some(data) = secret.filter(|_| wish.api == Api::Aso) {
        drop(stage.put(native::credential(&wish.credential, data)));
    }

    let subnets = found.pools.iter().filter_map(|pool| pool["status"]["vnetSubnetID"].as_str());
    let networks = subnets.map(ArmId::new).flat_map(|subnet| {
        let vnet = subnet.parent().unwrap_or_else(|| subnet.clone());
        [(VIRTUAL_NETWORK, vnet), (SUBNET, subnet)].map(|(kind, id)| {
            let mut object = native::resource(kind, "", "", json!({}));
            object["metadata"]["annotations"] =
                json!({names::POLICY: "skip", names::RESOURCE_ID: id.as_str()});
            object["status"] = json!({"id": id.as_str()});
            object
        })
    });
    let probes = [&found.group, &found.cluster].into_iter().chain(&found.pools).cloned();
    for (number, mut object) in probes.chain(networks).enumerate() {
        let metadata = json!({"namespace": "(Azure)", "name": number.to_string()});
        json_patch::merge(&mut object["metadata"], &metadata);
        drop(stage.put(object));
    }
    stage
}

/// What the rehearsal did that Azure would notice.
fn changes(found: &Found, rehearsal: &Rehearsal) -> Vec<String> {
    let mut changes = Vec::new();
    for resource in Preview::of(rehearsal).resources {
        let name = format!("{} {}", resource.kind, resource.name);
        let key = rehearsal
            .aso
            .sent
            .keys()
            .find(|key| *key.name == *resource.name && key.kind.name == resource.kind);
        let sent = key.and_then(|key| rehearsal.aso.sent.get(key));
        let id = ArmId::new(resource.id.unwrap_or_default());
        match (resource.action, found.with_id(&id)) {
            (Action::Read | Action::Unchanged, _) => {}
            (Action::Update, Some(object)) => {
                let azures = settings::whole(object);
                let fields =
                    sent.into_iter().flatten().flat_map(|it| settings::changed(&azures, it));
                changes
                    .extend(fields.map(|field| format!("{name} would change in Azure: {field}")));
            }
            (Action::Update, None) => changes.push(format!(
                "{name} is tagged as owned by a cluster of this name, and would be deleted with it; remove that tag, or choose another --name"
            )),
            (action, _) => changes.push(format!("{name} would change in Azure: {}", action.words())),
        }
    }
    changes.sort();
    changes.dedup();
    changes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rehearsal::example;

    /// What adopting the example's AKS cluster as `name` would change, with `patch` on its MachinePools.
    fn changes_with(api: Api, name: &str, patch: Value) -> String {
        let (running, configuration) = (example::running(), Configuration::assumed());
        let probed = |kind: &str, name: &str| {
            let mut object = Value::clone(running.stored(&running.key(kind, name)).unwrap());
            let annotations =
                json!({names::POLICY: "skip", names::RESOURCE_ID: object["status"]["id"]});
            object["metadata"] = json!({"annotations": annotations});
            object
        };
        let found = Found {
            group: probed("ResourceGroup", "hello"),
            cluster: probed("ManagedCluster", "hello"),
            pools: ["hello-system", "hello-apps"]
                .map(|it| probed("ManagedClustersAgentPool", it))
                .into(),
        };
        let wish = Wish {
            id: ArmId::new(text(&found.cluster["status"]["id"])),
            cluster: Kind::CLUSTER.key("default", name),
            api,
            identity: Some(kinds::IDENTITY.key("default", "hello")),
            credential: Kind::SECRET.key("default", "credential"),
            detach: false,
        };
        let stage = stage(&wish, &found, Some(&json!({})), &Snapshot::default());
        let rehearse = |manifests: &[Value]| {
            let mut rehearsal = Rehearsal::new(&stage, &configuration, Timestamp::UNIX_EPOCH);
            manifests.iter().for_each(|it| rehearsal.apply(it).unwrap());
            rehearsal.run();
            rehearsal
        };
        let mut manifests = match api {
            Api::Aso => manifests::native(&wish, &found),
            Api::Classic => classic::manifests(&wish, &found, &rehearse),
        };
        let pools = manifests.iter_mut().filter(|it| it["kind"] == "MachinePool");
        pools.for_each(|it| json_patch::merge(it, &patch));
        changes(&found, &rehearse(&manifests)).join("\n")
    }

    #[test]
    fn manifests_that_differ_from_azure_are_noticed_on_either_api() {
        for api in [Api::Classic, Api::Aso] {
            assert_eq!(changes_with(api, "shop", json!({})), "");
            let changes = changes_with(api, "shop", json!({"spec": {"replicas": 7}}));
            assert!(changes.contains("apps would change in Azure: count: 2 → 7"), "{changes}");
        }
    }

    #[test]
    fn a_group_that_would_become_the_clusters_is_named_with_the_remedy() {
        let changes = changes_with(Api::Classic, "hello", json!({}));
        assert!(
            changes.starts_with("ResourceGroup hello is tagged") && changes.ends_with("--name"),
            "{changes}"
        );
    }
}
