//! `capaso manifests`: the installation, so that the binary alone is enough.

use std::process::ExitCode;

use anyhow::Result;
use capaso_aso::kind;
use serde_json::{Value, json};

pub(super) const DEFAULT_NAMESPACE: &str = "capaso-system";
pub(super) const DEFAULT_IMAGE: &str = concat!("capaso:", env!("CARGO_PKG_VERSION"));

const NAMESPACE: &str = include_str!("../../manifests/namespace.yaml");
const CONTROLLER: [&str; 2] =
    [include_str!("../../manifests/rbac.yaml"), include_str!("../../manifests/deployment.yaml")];
const MONITORING: [&str; 2] = [
    include_str!("../../manifests/monitoring/service-monitors.yaml"),
    include_str!("../../manifests/monitoring/alerts.yaml"),
];
const DASHBOARD: &str = include_str!("../../manifests/monitoring/dashboard.json");

/// capaso does not emit it, but CAPZ's templates put it in `spec.resources` and expect its CRD.
const MAINTENANCE_CONFIGURATION: &str = "containerservice.azure.com/MaintenanceConfiguration";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  capaso manifests --image registry.example.com/capaso:v1 | kubectl apply --server-side -f -
  capaso manifests --monitoring | kubectl apply --server-side -f -")]
pub struct Args {
    /// The controller's image.
    #[arg(long, default_value = DEFAULT_IMAGE, value_parser = image)]
    image: String,
    /// The namespace in which the controller runs.
    #[arg(long, default_value = DEFAULT_NAMESPACE, value_parser = namespace)]
    target_namespace: String,
    /// Leave out the CRDs and the Namespace. What remains can be deleted without harm to any cluster.
    #[arg(long)]
    controller_only: bool,
    /// Print instead the values for Azure Service Operator's Helm chart that capaso needs.
    #[arg(long, conflicts_with_all = ["image", "target_namespace", "controller_only"])]
    aso_values: bool,
    /// Print instead the ServiceMonitors, alerts and dashboard. They need the Prometheus Operator.
    #[arg(long, conflicts_with_all = ["image", "controller_only", "aso_values"])]
    monitoring: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let documents = if args.aso_values { vec![aso_values()] } else { installation(&args)? };
    let documents: Result<Vec<_>, _> = documents.iter().map(serde_saphyr::to_string).collect();
    super::print(&documents?.join("---\n"))?;
    Ok(ExitCode::SUCCESS)
}

/// The whole installation.
pub(crate) fn objects(image: &str, namespace: &str) -> Result<Vec<Value>> {
    let (image, target_namespace) = (image.to_owned(), namespace.to_owned());
    installation(&Args {
        image,
        target_namespace,
        controller_only: false,
        aso_values: false,
        monitoring: false,
    })
}

/// In the order to apply them: the policies are in force before the controller runs.
fn installation(args: &Args) -> Result<Vec<Value>> {
    let mut objects = Vec::new();
    if !args.controller_only {
        objects.push(serde_saphyr::from_str(NAMESPACE)?);
        for crd in capaso_api::crds() {
            objects.push(serde_json::to_value(crd)?);
        }
    }
    objects.extend(capaso_api::policies());
    objects.extend(controller()?);
    if args.monitoring {
        objects = monitoring()?;
    }
    for object in &mut objects {
        let name = (object["kind"] == "Namespace").then_some("/metadata/name");
        for path in ["/metadata/namespace", "/subjects/0/namespace"].into_iter().chain(name) {
            replace(object, path, &args.target_namespace);
        }
        replace(object, "/spec/template/spec/containers/0/image", &args.image);
    }
    Ok(objects)
}

/// The account, the roles and the Deployment.
pub(crate) fn controller() -> Result<Vec<Value>> {
    parse(&CONTROLLER)
}

fn monitoring() -> Result<Vec<Value>> {
    let labels = json!({"app.kubernetes.io/name": "capaso", "grafana_dashboard": "1"});
    let dashboard = json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "capaso-dashboard", "namespace": DEFAULT_NAMESPACE, "labels": labels},
        "data": {"dashboard.json": DASHBOARD},
    });
    Ok(parse(&MONITORING)?.into_iter().chain([dashboard]).collect())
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

fn aso_values() -> Value {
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

pub(super) fn image(text: &str) -> Result<String, &'static str> {
    let allowed = |letter: char| letter.is_ascii_alphanumeric() || "._-/:@".contains(letter);
    match !text.is_empty() && !text.contains("//") && text.chars().all(allowed) {
        true => Ok(text.to_owned()),
        false => Err("give a reference such as registry.example.com/capaso:v1"),
    }
}

pub(crate) fn namespace(text: &str) -> Result<String, &'static str> {
    let allowed = |letter: char| matches!(letter, 'a'..='z' | '0'..='9' | '-');
    let is_label = (1..=63).contains(&text.len()) && text.trim_matches('-') == text;
    match is_label && text.chars().all(allowed) {
        true => Ok(text.to_owned()),
        false => Err("use up to 63 lowercase letters and digits, with hyphens only between them"),
    }
}
