//! The objects that install capaso.

use anyhow::Result;
use capaso_aso::kind;
use serde_json::{Value, json};

pub const DEFAULT_NAMESPACE: &str = "capaso-system";
pub const DEFAULT_IMAGE: &str = concat!("capaso:", env!("CARGO_PKG_VERSION"));

const NAMESPACE: &str = include_str!("../manifests/namespace.yaml");
const CONTROLLER: [&str; 2] =
    [include_str!("../manifests/rbac.yaml"), include_str!("../manifests/deployment.yaml")];
const MONITORING: [&str; 2] = [
    include_str!("../manifests/monitoring/service-monitors.yaml"),
    include_str!("../manifests/monitoring/alerts.yaml"),
];
const DASHBOARD: &str = include_str!("../manifests/monitoring/dashboard.json");

/// capaso does not emit it, but CAPZ's templates put it in `spec.resources` and expect its CRD.
const MAINTENANCE_CONFIGURATION: &str = "containerservice.azure.com/MaintenanceConfiguration";

/// In the order to apply them: the policies are in force before the controller runs.
pub fn objects(image: &str, namespace: &str) -> Result<Vec<Value>> {
    let mut objects = vec![serde_saphyr::from_str(NAMESPACE)?];
    for crd in capaso_api::crds() {
        objects.push(serde_json::to_value(crd)?);
    }
    objects.extend(capaso_api::policies());
    objects.extend(controller()?);
    objects.iter_mut().for_each(|it| replace(it, "/spec/template/spec/containers/0/image", image));
    Ok(placed(objects, namespace))
}

fn placed(mut objects: Vec<Value>, namespace: &str) -> Vec<Value> {
    for object in &mut objects {
        let name = (object["kind"] == "Namespace").then_some("/metadata/name");
        for path in ["/metadata/namespace", "/subjects/0/namespace"].into_iter().chain(name) {
            replace(object, path, namespace);
        }
    }
    objects
}

/// The account, the roles and the Deployment.
pub fn controller() -> Result<Vec<Value>> {
    parse(&CONTROLLER)
}

pub fn monitoring(namespace: &str) -> Result<Vec<Value>> {
    let labels = json!({"app.kubernetes.io/name": "capaso", "grafana_dashboard": "1"});
    let dashboard = json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "capaso-dashboard", "namespace": DEFAULT_NAMESPACE, "labels": labels},
        "data": {"dashboard.json": DASHBOARD},
    });
    Ok(placed(parse(&MONITORING)?.into_iter().chain([dashboard]).collect(), namespace))
}

fn parse(files: &[&str]) -> Result<Vec<Value>> {
    let files: Result<Vec<Vec<Value>>, _> =
        files.iter().map(|text| serde_saphyr::from_multiple(text)).collect();
    Ok(files?.concat())
}

fn replace(object: &mut Value, path: &str, text: &str) {
    if let Some(value) = object.pointer_mut(path) {
        *value = text.into();
    }
}

/// The values for ASO's Helm chart.
pub fn aso_values() -> Value {
    let emitted = kind::ALL.iter().map(|kind| format!("{}/{}", kind.group, kind.name));
    let mut pattern: Vec<_> = emitted.chain([MAINTENANCE_CONFIGURATION.to_owned()]).collect();
    pattern.sort();
    pattern.dedup();
    json!({
        "crdPattern": pattern,
        "crdLabels": [
            // `clusterctl move` sees only the kinds whose CRDs have this label.
            "clusterctl.cluster.x-k8s.io=",
            // `clusterctl upgrade` does not list the kinds whose CRDs have this one. The value is
            // not capaso's, or `clusterctl delete --include-crd` would take ASO's CRDs too.
            "cluster.x-k8s.io/provider=azure-service-operator",
        ],
    })
}
