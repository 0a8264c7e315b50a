//! The folder that a takeover writes, and that a handback reads.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use capaso_plan::Kind;
use serde_json::{Value, json};

use super::components::{self, is_asos, is_capzs_manager, is_capzs_webhook};
use crate::kubernetes::CRD;
use crate::management::Snapshot;
use crate::manifest::{is_aso, key_of};
use crate::procedure::{Change, Writer};
use crate::{input, native};

/// CAPZ's installation.
const COMPONENTS: &str = "components.yaml";
/// The objects of Cluster API, CAPZ and ASO. Only a person reads it.
const OBJECTS: &str = "objects.yaml";

/// The files. No Secret is in them but CAPZ's own settings.
pub async fn files(writer: &Writer, snapshot: &Snapshot, folder: &Path) -> Result<[Change; 2]> {
    let (mut installed, crds) = (Vec::new(), capaso_api::crds());
    let all = components::KINDS.iter().flat_map(|kind| snapshot.of_kind(kind));
    let labelled: Vec<_> = components::labelled(snapshot).map(key_of).collect();
    for (key, object) in all {
        let is_its_crd = crds.iter().any(|it| it.metadata.name.as_deref() == Some(&key.name));
        if is_its_crd
            || labelled.contains(key)
            || is_capzs_manager(object)
            || is_capzs_webhook(object)
        {
            // A list has only the metadata of these.
            let is_partial = [CRD, Kind::SECRET].contains(&key.kind) && !is_asos(object);
            let whole = if is_partial { writer.get(key).await? } else { Value::clone(object) };
            installed.push(as_manifest(whole));
        }
    }
    let is_a_clusters = |key: &capaso_plan::Key| {
        is_aso(key)
            || (key.kind.group.ends_with("cluster.x-k8s.io") && key.kind != components::INVENTORY)
    };
    let objects = snapshot.iter().filter(|(key, _)| is_a_clusters(key)).map(|(_, it)| &**it);
    Ok([
        Change::Save(folder.join(OBJECTS), native::file(objects)?),
        Change::Save(folder.join(COMPONENTS), native::file(&installed)?),
    ])
}

/// Without what an API server has added.
fn as_manifest(mut object: Value) -> Value {
    let metadata = json!({
        "creationTimestamp": null, "generation": null, "managedFields": null,
        "resourceVersion": null, "uid": null,
        "annotations": {"kubectl.kubernetes.io/last-applied-configuration": null},
    });
    json_patch::merge(&mut object, &json!({"metadata": metadata, "status": null}));
    if object["kind"] == "Service" {
        json_patch::merge(&mut object, &json!({"spec": {"clusterIP": null, "clusterIPs": null}}));
    }
    object
}

/// CAPZ's components, from a backup or from what `clusterctl generate provider` prints.
pub fn read(path: &Path) -> Result<Vec<Value>> {
    let file = if path.is_dir() { path.join(COMPONENTS) } else { path.to_owned() };
    let documents = input::Options::default().read(std::slice::from_ref(&file));
    let documents = documents.context("--from: give the folder that takeover wrote")?;
    let objects: Vec<Value> = documents.into_iter().map(|it| as_manifest(it.object)).collect();
    let has_crds = objects.iter().any(|it| it["spec"]["group"] == capaso_api::GROUP);
    ensure!(
        has_crds && objects.iter().any(is_capzs_manager),
        "--from: {} lacks CAPZ's CRDs or its Deployment; give the folder that takeover wrote, or what `clusterctl generate provider --infrastructure azure` prints",
        file.display()
    );
    Ok(objects)
}
