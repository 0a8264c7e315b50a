//! The ASO that came with CAPZ.

use std::rc::Rc;

use capaso_aso::kind::{ALL, MANAGED_CLUSTER, is_aso_group};
use capaso_plan::{Key, Kind, View};
use serde_json::{Value, json};

use super::components::{self, crd_group, is_asos};
use super::{ASO, CAPZ, LISTED, PROVIDER};
use crate::kubernetes::CRD;
use crate::management::{Snapshot, installed};
use crate::manifest::{items, key_of, text};
use crate::procedure::{Change, Procedure, Wait, mark};

const PATTERN: &str = "--crd-pattern=";
const LABELS: &str = "--crd-labels=";

/// Takes ASO and its namespace out of clusterctl's sight, which would delete them along with CAPZ.
pub(super) fn detach(snapshot: &Snapshot) -> Vec<Change> {
    let stays = |it: &&Value| (is_asos(it) && it["kind"] != *CRD.name) || it["kind"] == "Namespace";
    let edits = components::labelled(snapshot).filter(stays).filter_map(|object| {
        Change::edit(object, |it| {
            mark(it, "labels", LISTED, None);
            mark(it, "labels", PROVIDER, None);
            // It runs CAPZ's image, and may delete CRDs.
            if let Some(Value::Array(first)) = it.pointer_mut("/spec/template/spec/initContainers")
            {
                first.retain(|container| {
                    !items(&container["args"]).contains(&json!("migrate-aso-crds"))
                });
            }
        })
    });
    edits.collect()
}

/// Has ASO install the kinds that capaso needs, and labels its CRDs for `clusterctl move`.
pub(super) fn widen(snapshot: &Snapshot, procedure: &mut Procedure) {
    let has = |kind: &Kind| snapshot.served.as_ref().is_some_and(|it| it.version(kind).is_some());
    if !snapshot.serves(&Kind::aso(MANAGED_CLUSTER), MANAGED_CLUSTER.version) {
        procedure
            .obstacles
            .push("ASO is missing or older than 2.19; upgrade CAPZ first".to_owned());
    }
    let missing = ALL.into_iter().filter(|kind| !has(&Kind::aso(*kind)));
    let missing: Vec<String> =
        missing.map(|kind| format!("{}/{}", kind.group, kind.name)).collect();
    let mut changes = Vec::new();
    if !missing.is_empty() {
        let mut asos = installed::deployments(snapshot, installed::ASO);
        match asos.find(|it| text(&it["metadata"]["labels"]["app.kubernetes.io/managed-by"]) != "Helm" && has_pattern(it)) {
            Some(aso) => {
                changes.extend(Change::edit(aso, move |it| extend(it, &missing)));
                changes.push(until_served());
                changes.push(components::until_running(key_of(aso)));
            }
            None => procedure.obstacles.push(format!(
                "ASO is not CAPZ's, and lacks {}; give it the values of `capaso manifests --aso-values`",
                missing.join(";")
            )),
        }
    }
    procedure.step("Widen ASO's CRD pattern", changes);

    let label = |crd: &mut Value| {
        mark(crd, "labels", LISTED, Some(""));
        if matches!(text(&crd["metadata"]["labels"][PROVIDER]), "" | CAPZ) {
            mark(crd, "labels", PROVIDER, Some(ASO));
        }
    };
    let crds = snapshot.of_kind(&CRD).filter(|(_, it)| is_aso_group(crd_group(it)));
    let new = ALL.into_iter().filter(|kind| !has(&Kind::aso(*kind)));
    let new = new.filter_map(|kind| Some(CRD.key("", &crate::admission::aso_crd_name(kind)?)));
    let new = new.map(|key: Key| Change::Edit(key, Rc::new(label)));
    let changes: Vec<Change> =
        crds.filter_map(|(_, it)| Change::edit(it, label)).chain(new).collect();
    procedure.step("Label ASO's CRDs, so that a move takes their objects", changes);
}

fn has_pattern(deployment: &Value) -> bool {
    items(&installed::manager(deployment)["args"]).iter().any(|it| text(it).starts_with(PATTERN))
}

fn extend(deployment: &mut Value, kinds: &[String]) {
    let containers = deployment.pointer_mut("/spec/template/spec/containers");
    let containers = containers.and_then(Value::as_array_mut).into_iter().flatten();
    for argument in containers.filter_map(|it| it.get_mut("args")?.as_array_mut()).flatten() {
        if let Some(pattern) = text(argument).strip_prefix(PATTERN) {
            // ASO refuses an empty part.
            let mut parts: Vec<&str> = pattern.split(';').filter(|it| !it.is_empty()).collect();
            parts.extend(
                kinds
                    .iter()
                    .map(String::as_str)
                    .filter(|it| !pattern.split(';').any(|part| part == *it)),
            );
            *argument = format!("{PATTERN}{}", parts.join(";")).into();
        } else if let Some(labels) = text(argument).strip_prefix(LABELS) {
            // Whenever ASO updates a CRD, it sets these and drops others.
            let is_others =
                |it: &&str| !it.is_empty() && !it.starts_with(LISTED) && !it.starts_with(PROVIDER);
            let mut parts: Vec<String> =
                labels.split(',').filter(is_others).map(str::to_owned).collect();
            parts.extend([format!("{LISTED}="), format!("{PROVIDER}={ASO}")]);
            *argument = format!("{LABELS}{}", parts.join(",")).into();
        }
    }
}

fn until_served() -> Change {
    let test = |all: &Snapshot| {
        let kind = ALL.into_iter().find(|it| !all.serves(&Kind::aso(*it), it.version))?;
        Some(format!("ASO has not installed {}; see its log", kind.name))
    };
    let what = "ASO has installed its new CRDs".to_owned();
    Change::Await(Wait { what, kinds: Vec::new(), namespaces: Vec::new(), test: Box::new(test) })
}
