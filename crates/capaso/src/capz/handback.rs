//! The steps that put CAPZ in capaso's place.

use std::rc::Rc;

use anyhow::Result;
use capaso_aso::{Policy, annotation as names};
use capaso_plan::{Key, Kind, Verdict, View, keys};
use capaso_translate::capz::ASO_KINDS;
use capaso_translate::kinds;
use serde_json::{Value, json};

use super::components::{self, INVENTORY, is_asos, is_capzs_manager};
use super::takeover::replace_crd;
use super::{CAPASO, LISTED, PROVIDER, defaults, owners};
use crate::installation;
use crate::kubernetes::{CRD, VALIDATING};
use crate::management::Snapshot;
use crate::management::installed::{self, Configuration};
use crate::manifest::{annotation, is_aso, is_owned_by, items, key_of, owners_of, text};
use crate::procedure::{Change, Procedure, mark, retain};

pub const STOP: &str = "Stop capaso";

/// The field manager of CAPZ's ASO-native API.
const APPLIER: &str = "capz-manager";

/// `components` are CAPZ's.
pub fn plan(snapshot: &Snapshot, components: &[Value]) -> Result<Procedure> {
    let mut procedure = Procedure::default();
    let of_kind =
        |kind: Kind| components.iter().filter(move |it| key_of(it).kind == kind && !is_asos(it));
    let is_missing = |object: &&Value| snapshot.stored(&key_of(object)).is_none();
    // They come back last, so a handback is unfinished for as long as they are missing.
    let is_unfinished = of_kind(VALIDATING).any(|it| is_missing(&it));
    let running: Vec<&Value> = installed::deployments(snapshot, installed::CAPASO).collect();
    if running.is_empty() && !is_unfinished {
        return Ok(procedure);
    }
    let configuration = Configuration::installed(snapshot, None);
    let completed =
        defaults::complete(snapshot, &configuration, components, &mut procedure.obstacles);
    if running.iter().all(|it| components::is_past_the_checks(it)) {
        procedure.notes.append(&mut procedure.obstacles);
    }

    let stops = running.iter().flat_map(|deployment| {
        components::stop(deployment).into_iter().chain([components::until_stopped(deployment)])
    });
    procedure.step(STOP, stops);
    let policies = capaso_api::policies().into_iter().map(|it| key_of(&it));
    let policies = policies.filter(|key| snapshot.stored(key).is_some());
    procedure.step("Remove its admission policies", policies.map(Change::Delete));

    let crds = of_kind(CRD).filter_map(|crd| match snapshot.stored(&key_of(crd)) {
        Some(live) if live["metadata"]["labels"] == crd["metadata"]["labels"] => None,
        Some(_) => Some(replace_crd(crd.clone())),
        None => Some(Change::Create(crd.clone())),
    });
    procedure.step("Put CAPZ's CRDs back in place", crds);
    let statuses =
        owners::all(snapshot).filter_map(|(_, it)| Change::status(it, owners::status_for_capz));
    procedure.step("Write the defaults of CAPZ's webhooks", completed.into_iter().chain(statuses));

    let_go(snapshot, &mut procedure);
    let owners = owners::all(snapshot).filter_map(|(_, it)| Change::edit(it, owners::forget));
    procedure.step("Take capaso's marks off what stays", secrets(snapshot).chain(owners));

    let capaso = installation::controller()?.into_iter().map(|it| key_of(&it));
    let namespaces: Vec<Box<str>> = running.iter().map(|it| key_of(it).namespace).collect();
    let capaso = capaso.flat_map(|key| {
        let homes =
            if key.namespace.is_empty() { vec![key.namespace.clone()] } else { namespaces.clone() };
        homes.into_iter().map(move |namespace| Key { namespace, ..key.clone() })
    });
    let entries =
        snapshot.of_kind(&INVENTORY).map(|(key, _)| key.clone()).filter(|key| *key.name == *CAPASO);
    let capaso = entries.chain(capaso).filter(|key| snapshot.stored(key).is_some());
    procedure.step("Remove capaso", capaso.map(Change::Delete));

    procedure.step("Put CAPZ's other components back", reinstall(snapshot, components));
    let mut start = Vec::new();
    for capz in components.iter().filter(|it| is_capzs_manager(it)) {
        let replicas = capz["spec"]["replicas"].as_u64().unwrap_or(1).max(1);
        let edit = move |it: &mut Value| {
            mark(it, "annotations", components::REPLICAS, None);
            it["spec"]["replicas"] = replicas.into();
        };
        start.extend(is_missing(&capz).then(|| Change::Create(capz.clone())));
        start.extend([
            Change::Edit(key_of(capz), Rc::new(edit)),
            components::until_running(key_of(capz)),
        ]);
    }
    // An update that changes nothing has CAPZ fill in a template, before its immutability counts.
    let templates = owners::all(snapshot).filter(|(key, _)| key.kind.name.ends_with("Template"));
    start.extend(templates.map(|(key, _)| Change::Edit(key.clone(), Rc::new(|_| {}))));
    start.extend(of_kind(VALIDATING).filter(is_missing).cloned().map(Change::Create));
    procedure.step("Start CAPZ", start);
    procedure.notes.push(
        "CAPZ sends its own values again where capaso's differ; see the differences in the docs"
            .into(),
    );
    Ok(procedure)
}

/// Leaves each ASO object as CAPZ would have it, which for most kinds is not at all.
fn let_go(snapshot: &Snapshot, procedure: &mut Procedure) {
    let (mut skips, mut deletes, mut kept) = (Vec::new(), Vec::new(), Vec::new());
    for (key, object) in snapshot.iter().filter(|(key, _)| is_aso(key)) {
        let Some(owner) = owners_of(object).next().filter(|it| it.kind.group == capaso_api::GROUP)
        else {
            continue;
        };
        if owner.kind.name.starts_with("AzureASOManaged") {
            kept.extend(Change::edit(object, as_applied_by_capz));
        } else if ASO_KINDS.into_iter().any(|kind| Kind::aso(kind) == key.kind) {
            let is_owned =
                snapshot.get(key).is_some_and(|it| Verdict::on(&it) == Some(Verdict::Owned));
            kept.extend(Change::edit(object, move |it| {
                owners::forget(it);
                // It is CAPZ's only record of what was brought.
                if !is_owned {
                    mark(it, "annotations", names::POLICY, Some(Policy::Skip.as_str()));
                }
            }));
        } else {
            skips.extend(Change::edit(object, |it| {
                mark(it, "annotations", names::POLICY, Some(Policy::Skip.as_str()))
            }));
            deletes.push(Change::Delete(key.clone()));
        }
    }
    // All first, since the garbage collector follows a parent's deletion with its children's.
    procedure.step(
        "Set the ASO objects that CAPZ does not know to skip, so that Azure keeps their resources",
        skips,
    );
    procedure.step("Delete the ASO objects that CAPZ does not know, which are at skip", deletes);
    procedure.step("Leave the others as CAPZ would have them", kept);
}

/// CAPZ applies these on the server, and can neither remove nor pause what another manager holds.
fn as_applied_by_capz(object: &mut Value) {
    if annotation(object, keys::APPLIED).is_none() {
        return;
    }
    owners::forget(object);
    if annotation(object, names::POLICY) == Some(Policy::Manage.as_str()) {
        mark(object, "annotations", names::POLICY, None);
    }
    let mut entries = items(&object["metadata"]["managedFields"]).to_vec();
    let mut specs = json!({});
    let mut template = Value::Null;
    for entry in entries.iter_mut().filter(|it| it["subresource"].is_null()) {
        let is_writer = [APPLIER, "capaso"].contains(&text(&entry["manager"]));
        if let Some(spec) = entry["fieldsV1"]
            .as_object_mut()
            .filter(|_| is_writer)
            .and_then(|it| it.remove("f:spec"))
        {
            json_patch::merge(&mut specs, &spec);
            template = entry.clone();
        }
    }
    if !template.is_null() {
        let applied = json!({"manager": APPLIER, "operation": "Apply", "fieldsV1": null});
        json_patch::merge(&mut template, &applied);
        template["fieldsV1"] = json!({"f:spec": specs});
        entries.retain(|it| it["manager"] != APPLIER);
        object["metadata"]["managedFields"] = entries.into_iter().chain([template]).collect();
    }
}

/// CAPZ would never take capaso's finalizers off them.
fn secrets(snapshot: &Snapshot) -> impl Iterator<Item = Change> {
    snapshot.of_kind(&Kind::SECRET).filter_map(|(key, secret)| {
        // On the ASO-native API, CAPZ has ASO export to this one, and ASO writes only to its own.
        let control_plane =
            owners_of(secret).next().filter(|it| it.kind == kinds::ASO_CONTROL_PLANE);
        let mut clusters = snapshot.of_kind(&Kind::aso(capaso_aso::kind::MANAGED_CLUSTER));
        let cluster =
            control_plane.and_then(|owner| clusters.find(|(_, it)| is_owned_by(it, &owner)));
        let is_target = |(cluster, object): &(&Key, &std::sync::Arc<Value>)| {
            let name = text(&object["metadata"]["labels"][keys::CLUSTER_NAME]);
            let export = &object["spec"]["operatorSpec"]["secrets"]["adminCredentials"]["name"];
            *key.name == format!("{name}-kubeconfig")
                && *export == format!("{name}-aso-kubeconfig")
                && !is_owned_by(secret, cluster)
        };
        if cluster.is_some_and(|it| is_target(&it)) {
            return Some(Change::Delete(key.clone()));
        }
        let is_ours = |it: &Value| {
            text(it).contains(&format!(".{}/", capaso_api::GROUP)) && text(it).starts_with("azure")
        };
        Change::edit(secret, move |it| {
            owners::forget(it);
            retain(it, "finalizers", |it| !is_ours(it));
        })
    })
}

/// All but the Deployment and the validating webhooks. An ASO that runs is only labelled again.
fn reinstall(snapshot: &Snapshot, components: &[Value]) -> Vec<Change> {
    let mut changes = Vec::new();
    for kind in components::KINDS.iter().filter(|kind| **kind != CRD) {
        for object in
            components.iter().filter(|it| key_of(it).kind == *kind && !is_capzs_manager(it))
        {
            match snapshot.stored(&key_of(object)) {
                Some(live) => {
                    let labels = object["metadata"]["labels"].clone();
                    changes.extend(Change::edit(live, move |it| {
                        for label in [LISTED, PROVIDER] {
                            mark(it, "labels", label, labels[label].as_str());
                        }
                    }));
                }
                None if is_asos(object) || *kind == VALIDATING => {}
                None => changes.push(Change::Create(object.clone())),
            }
        }
    }
    changes
}
