//! Switching a running cluster over. It is paused meanwhile, and its ASO objects and Secrets are
//! handed from the classic objects to their successors before the former go.

use std::rc::Rc;

use anyhow::{Context, Result, bail};
use capaso_plan::{Key, Kind, View, keys};
use capaso_translate::{REPLICAS_MANAGED_BY, kinds};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Pair, children, credentials, for_git, of_kind, pairs, repoint, successor};
use crate::management::Snapshot;
use crate::management::installed::Configuration;
use crate::manifest::{annotation, is_deleting, is_owned_by, items, key_of, text, written_version};
use crate::preview;
use crate::procedure::{Change, Procedure, Wait, lacks, mark, retain};
use crate::rehearsal::Rehearsal;

/// On a Cluster, for as long as its pause is the conversion's.
const CONVERTING: &str = "capaso/converting";

/// The procedure, and the manifests that the cluster then has.
pub fn plan(
    snapshot: &Snapshot,
    key: &Key,
    configuration: &Configuration,
) -> Result<(Procedure, Vec<Value>)> {
    let cluster = snapshot.stored(key);
    let cluster =
        cluster.with_context(|| format!("{key} does not exist; choose its namespace with -n"))?;
    let pairs = pairs(snapshot, key);
    let Some(control_plane) = of_kind(&pairs, &kinds::CONTROL_PLANE) else {
        bail!("{key} has no AzureManagedControlPlane, so there is nothing to convert");
    };
    let classic = || pairs.iter().filter_map(|pair| snapshot.stored(&pair.classic));
    let is_under_way = annotation(cluster, CONVERTING).is_some();
    let mut procedure = Procedure::default();
    let mut manifests = vec![for_git(cluster)];
    let mut missing = Vec::new();
    for pair in &pairs {
        match snapshot.stored(&pair.native) {
            Some(native) if is_under_way || classic().next().is_none() => {
                manifests.push(for_git(native));
            }
            Some(_) => {
                procedure.obstacles.push(format!("{} exists already; delete it", pair.native))
            }
            None => missing.extend(successor(snapshot, key, &pairs, pair)),
        }
        let machine_pool = snapshot.stored(&pair.referrer).filter(|_| pair.referrer != *key);
        manifests.extend(machine_pool.map(|it| for_git(it)));
    }
    manifests.extend(missing.iter().cloned());
    manifests.sort_by_key(|it| (it["kind"] == "MachinePool", text(&it["kind"]).ends_with("Pool")));
    if classic().next().is_none() && !is_under_way {
        return Ok((procedure, manifests));
    }
    if !is_under_way {
        procedure.obstacles.extend(obstacles(snapshot, cluster, &pairs));
    }

    let pause = Change::edit(cluster, |it| {
        mark(it, "annotations", CONVERTING, Some("true"));
        it["spec"]["paused"] = true.into();
    });
    let owners = classic().map(|it| key_of(it)).collect();
    let paused = Wait::each("its objects are paused", owners, |it| lacks(it, "Paused"));
    procedure.step(format!("Pause {key}"), pause.into_iter().chain([Change::Await(paused)]));

    let runtime = pairs.iter().filter_map(|pair| carry_over(snapshot, key, &pairs, pair));
    procedure.step(
        "Create its ASO-native objects",
        missing.into_iter().map(Change::Apply).chain(runtime),
    );

    let mut handed = Vec::new();
    for pair in &pairs {
        let children = children(snapshot, key, &pairs, pair).into_iter();
        let children = children.filter(|child| !is_owned_by(child, &pair.native));
        handed.extend(children.map(|child| hand_over(child, &pair.native)));
    }
    let credentials = credentials(snapshot, key);
    let secrets =
        snapshot.of_kind(&Kind::SECRET).filter(|(_, it)| is_owned_by(it, &control_plane.classic));
    for (secret, object) in secrets {
        if credentials.contains(secret) {
            procedure.notes.push(format!("{secret} stays, and no longer follows the identity"));
            handed.extend(Change::edit(object, |it| {
                retain(it, "ownerReferences", |_| false);
                mark(it, "annotations", keys::CONTROLLER, None);
                mark(it, "labels", keys::MOVE, Some("true"));
            }));
        } else {
            handed.push(hand_over(object, &control_plane.native));
        }
    }
    procedure.step("Hand its ASO objects and Secrets to them", handed);

    let mut referrers: Vec<&Key> = pairs.iter().map(|pair| &pair.referrer).collect();
    referrers.dedup();
    let repointed = referrers.into_iter().filter_map(|it| {
        Change::edit(snapshot.stored(it)?, |it| {
            repoint(it);
            // Each API has its own word for AKS's autoscaler.
            if annotation(it, capaso_translate::AUTOSCALED).is_some() {
                mark(it, "annotations", REPLICAS_MANAGED_BY, Some("aks"));
            }
        })
    });
    procedure.step("Point Cluster API at them", repointed);

    let removed = classic().flat_map(|owner| {
        let release = Change::edit(owner, |it| {
            retain(it, "finalizers", |it| !text(it).contains(capaso_api::GROUP))
        });
        release.into_iter().chain([Change::Delete(key_of(owner))])
    });
    procedure.step("Delete the classic objects, which own nothing any more", removed);

    let resume = Change::Edit(
        key.clone(),
        Rc::new(|it| {
            mark(it, "annotations", CONVERTING, None);
            it["spec"]["paused"] = false.into();
        }),
    );
    let ready = Wait::ready(pairs.iter().map(|pair| pair.native.clone()).collect());
    procedure.step(format!("Resume {key}"), [resume, Change::Await(ready)]);
    procedure.notes.push(
        "suspend your GitOps tool first, and give it the new manifests before it goes on".into(),
    );

    if !is_under_way && procedure.obstacles.is_empty() {
        let mut rehearsal =
            Rehearsal::new(&procedure.foresee(snapshot)?, configuration, Timestamp::now());
        rehearsal.clusters.insert(key.clone());
        rehearsal.run();
        procedure.obstacles.extend(preview::disturbances(&rehearsal, &|_| true));
    }
    Ok((procedure, manifests))
}

fn obstacles(snapshot: &Snapshot, cluster: &Value, pairs: &[Pair]) -> Vec<String> {
    let key = key_of(cluster);
    if cluster["spec"]["topology"].is_object() {
        return vec![format!(
            "{key} has a ClusterClass, and Cluster API lets no class change its kinds"
        )];
    }
    if cluster["spec"]["paused"] == true || is_deleting(cluster) {
        return vec![format!(
            "{key} is paused or being deleted; only one that runs can be converted"
        )];
    }
    let mut obstacles = Vec::new();
    for pair in pairs {
        let why = snapshot
            .stored(&pair.classic)
            .map_or(Some("it does not exist".into()), |it| lacks(it, "Ready"));
        obstacles.extend(why.map(|why| format!("{}: {why}", pair.classic)));
        for child in children(snapshot, &key, pairs, pair) {
            if snapshot
                .get(&key_of(child))
                .is_some_and(|it| it.meta.annotations.has(keys::AS_FOUND))
            {
                obstacles.push(format!(
                    "{} is kept as CAPZ left it, and would be sent in full; first remove the annotation {} from its owner",
                    key_of(child),
                    keys::KEPT_FROM_CAPZ
                ));
            }
        }
    }
    obstacles
}

/// Gives a successor what must be there before anybody reads it. Cluster API deletes the Nodes that
/// a pool does not list.
fn carry_over(snapshot: &Snapshot, cluster: &Key, pairs: &[Pair], pair: &Pair) -> Option<Change> {
    snapshot.stored(&pair.classic)?;
    let kinds = children(snapshot, cluster, pairs, pair).into_iter().map(|child| {
        let kind = key_of(child).kind;
        format!("{}.{}.{}", kind.name, written_version(child), kind.group)
    });
    let kinds = kinds.collect::<Vec<_>>().join(";");
    let edit = move |native: &mut Value, classic: &Value| {
        mark(native, "annotations", keys::OWNED_KINDS, Some(&kinds));
        if let Some(listed) = classic["spec"].get("providerIDList") {
            native["spec"]["providerIDList"] = listed.clone();
        }
    };
    Some(Change::Link(pair.native.clone(), pair.classic.clone(), Rc::new(edit)))
}

fn hand_over(object: &Value, heir: &Key) -> Change {
    let edit = |object: &mut Value, heir: &Value| {
        let (kind, metadata) = (text(&heir["kind"]), &heir["metadata"]);
        let reference = json!({
            "apiVersion": heir["apiVersion"], "kind": kind, "name": metadata["name"], "uid": metadata["uid"],
            "controller": true, "blockOwnerDeletion": true,
        });
        let others = items(&object["metadata"]["ownerReferences"])
            .iter()
            .filter(|it| it["controller"] != true);
        object["metadata"]["ownerReferences"] = others.cloned().chain([reference]).collect();
        mark(
            object,
            "annotations",
            keys::CONTROLLER,
            Some(&format!("{kind}/{}", text(&metadata["name"]))),
        );
    };
    Change::Link(key_of(object), heir.clone(), Rc::new(edit))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rehearsal::example;

    fn conversion(snapshot: &Snapshot) -> (Procedure, Vec<Value>) {
        plan(snapshot, &snapshot.key("Cluster", "hello"), &Configuration::assumed()).unwrap()
    }

    #[test]
    fn a_cluster_at_rest_has_no_obstacle() {
        assert_eq!(conversion(&example::running()).0.obstacles, [""; 0]);
    }

    #[test]
    fn what_the_successors_would_change_in_azure_is_an_obstacle() {
        let mut snapshot = example::running();
        snapshot.edit("MachinePool", "hello-apps", json!({"spec": {"replicas": 7}}));
        let obstacles = conversion(&snapshot).0.obstacles.join("\n");
        assert!(
            obstacles.contains("hello-apps would change in Azure: count: 2 → 7"),
            "{obstacles}"
        );
    }

    #[test]
    fn what_the_successors_would_refuse_is_an_obstacle() {
        let mut snapshot = example::running();
        snapshot.edit("ResourceGroup", "hello", json!({"spec": {"originalVersion": ""}}));
        let obstacles = conversion(&snapshot).0.obstacles.join("\n");
        assert!(obstacles.contains("AzureASOManagedCluster hello: InvalidSpec"), "{obstacles}");
    }

    #[test]
    fn an_object_that_is_stored_as_it_was_written_keeps_its_version() {
        let mut snapshot = example::running();
        snapshot.edit("ResourceGroup", "hello", json!({"spec": {"originalVersion": null}}));
        let (procedure, manifests) = conversion(&snapshot);
        assert_eq!(procedure.obstacles, [""; 0]);
        assert!(json!(manifests).to_string().contains("resources.azure.com/v1api20200601"));
    }
}
