//! The programs that the bed runs, built or installed on first use.
//!
//! They are kept in `capaso/` in the user's cache folder, by version. Every function here blocks,
//! perhaps for minutes, and reports progress on standard error. Any number of threads and processes
//! may ask for a tool at once: one makes it and the others wait.

mod aso_manifest;
mod cache;
mod go;
mod kubernetes;
mod prometheus;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use sha2::{Digest, Sha256};

pub use self::aso_manifest::{aso_groups, aso_manifest};
use self::cache::Cache;
use self::go::Module;
pub use self::kubernetes::{Kubernetes, kubeadm, kubernetes};
pub use self::prometheus::promtool;
use crate::manifest;

const ASO: Module = Module { pins: "aso", path: "github.com/Azure/azure-service-operator/v2" };
const CLUSTER_API: Module = Module { pins: "cluster-api", path: "sigs.k8s.io/cluster-api" };
const CONTROLLER_TOOLS: Module =
    Module { pins: "controller-gen", path: "sigs.k8s.io/controller-tools" };
const ETCD: Module = Module { pins: "etcd", path: "go.etcd.io/etcd/server/v3" };

/// The API groups of ASO whose CRDs are generated.
const ASO_GROUPS: [&str; 7] = [
    "authorization",
    "compute",
    "containerservice",
    "kubernetesconfiguration",
    "managedidentity",
    "network",
    "resources",
];

/// Fetches what scenarios run beside a bed, which cannot be had once the network is cut off.
pub fn for_scenarios() -> Result<()> {
    clusterctl()?;
    promtool()?;
    // Only one scenario needs it, and that one reports the error.
    drop(kubeadm());
    Ok(())
}

pub fn etcd() -> Result<PathBuf> {
    ETCD.program("etcd", "")
}

/// The manager of Cluster API's core provider.
pub fn cluster_api() -> Result<PathBuf> {
    CLUSTER_API.program("core", "/core")
}

/// The manager of Cluster API's kubeadm bootstrap provider.
pub fn kubeadm_bootstrap() -> Result<PathBuf> {
    CLUSTER_API.program("kubeadm-bootstrap", "/bootstrap/kubeadm")
}

/// The manager of Cluster API's kubeadm control plane provider.
pub fn kubeadm_control_plane() -> Result<PathBuf> {
    CLUSTER_API.program("kubeadm-control-plane", "/controlplane/kubeadm")
}

/// Also fetches what installing with it needs, since that happens without a network.
pub fn clusterctl() -> Result<PathBuf> {
    cluster_api_metadata()?;
    aso_manifest::sources()?;
    CLUSTER_API.program("clusterctl", "/cmd/clusterctl")
}

pub fn controller_gen() -> Result<PathBuf> {
    CONTROLLER_TOOLS.program("controller-gen", "/cmd/controller-gen")
}

/// ASO's controller, which takes far longer to build than all the rest.
pub fn aso() -> Result<PathBuf> {
    ASO.program("aso", "/cmd/controller")
}

/// The pinned version of ASO, with its `v`.
pub fn aso_version() -> Result<String> {
    ASO.version()
}

/// The pinned version of Cluster API, with its `v`.
pub fn cluster_api_version() -> Result<String> {
    CLUSTER_API.version()
}

/// A folder of ASO's CRDs as controller-gen writes them, each named `<group>_<plural>.yaml`.
/// It does not need [`aso`].
pub fn aso_crds() -> Result<PathBuf> {
    Ok(aso_config()?.join("crds"))
}

fn aso_config() -> Result<PathBuf> {
    let inputs = digest(format!("{} {}", CONTROLLER_TOOLS.version()?, ASO_GROUPS.join(" ")));
    Cache::of_user()?.get(&format!("aso-crds-{}-{inputs:.8}", ASO.version()?), |step| {
        let mut command = ASO.command(&controller_gen()?)?;
        command.args(["crd:crdVersions=v1,allowDangerousTypes=true", "webhook"]);
        command.args(ASO_GROUPS.map(|group| format!("paths={}/api/{group}/...", ASO.path)));
        command.arg(format!("output:crd:dir={}", step.output.join("crds").display()));
        command.arg(format!("output:webhook:dir={}", step.output.join("webhooks").display()));
        step.run("Generating ASO's CRDs", &mut command)
    })
}

/// ASO's CRD of this name, such as `resourcegroups.resources.azure.com`.
pub(crate) fn aso_crd(name: &str) -> Result<Vec<Value>> {
    let (plural, group) = name.split_once('.').context("a CRD's name has a dot")?;
    let config = aso_config()?;
    let key = config.file_name().unwrap_or_default().to_string_lossy();
    as_json(&format!("{key}-{name}"), || Ok(config.join(format!("crds/{group}_{plural}.yaml"))))
}

pub(crate) fn aso_webhooks() -> Result<Vec<Value>> {
    let config = aso_config()?;
    let key = config.file_name().unwrap_or_default().to_string_lossy();
    as_json(&format!("{key}-webhooks"), || Ok(config.join("webhooks")))
}

pub(crate) fn cluster_api_crds() -> Result<Vec<Value>> {
    let key = format!("core-{}-crds", CLUSTER_API.version()?);
    as_json(&key, || Ok(CLUSTER_API.source()?.join("core/config/crd/bases")))
}

/// The text of the core provider's `metadata.yaml`.
pub(crate) fn cluster_api_metadata() -> Result<String> {
    let key = format!("core-{}-metadata", CLUSTER_API.version()?);
    let metadata = as_json(&key, || Ok(CLUSTER_API.source()?.join("metadata.yaml")))?.pop();
    Ok(metadata.unwrap_or_default().to_string())
}

pub(crate) fn cluster_api_webhooks() -> Result<Vec<Value>> {
    let key = format!("core-{}-webhooks", CLUSTER_API.version()?);
    as_json(&key, || Ok(CLUSTER_API.source()?.join("core/config/webhook/manifests.yaml")))
}

pub(crate) fn kubeadm_bootstrap_crds() -> Result<Vec<Value>> {
    let key = format!("kubeadm-bootstrap-{}-crds", CLUSTER_API.version()?);
    as_json(&key, || Ok(CLUSTER_API.source()?.join("bootstrap/kubeadm/config/crd/bases")))
}

pub(crate) fn kubeadm_bootstrap_webhooks() -> Result<Vec<Value>> {
    let key = format!("kubeadm-bootstrap-{}-webhooks", CLUSTER_API.version()?);
    let file = "bootstrap/kubeadm/config/webhook/manifests.yaml";
    as_json(&key, || Ok(CLUSTER_API.source()?.join(file)))
}

pub(crate) fn kubeadm_control_plane_crds() -> Result<Vec<Value>> {
    let key = format!("kubeadm-control-plane-{}-crds", CLUSTER_API.version()?);
    as_json(&key, || Ok(CLUSTER_API.source()?.join("controlplane/kubeadm/config/crd/bases")))
}

pub(crate) fn kubeadm_control_plane_webhooks() -> Result<Vec<Value>> {
    let key = format!("kubeadm-control-plane-{}-webhooks", CLUSTER_API.version()?);
    let file = "controlplane/kubeadm/config/webhook/manifests.yaml";
    as_json(&key, || Ok(CLUSTER_API.source()?.join(file)))
}

/// Manifests, cached as JSON without descriptions: parsing megabytes of YAML, and serving their
/// prose, would take a good part of a bed's start.
fn as_json(key: &str, source: impl FnOnce() -> Result<PathBuf>) -> Result<Vec<Value>> {
    let folder = Cache::of_user()?.within("json").get(key, |step| {
        let mut objects = Value::Array(manifest::read(&source()?)?);
        remove_descriptions(&mut objects);
        Ok(fs::write(step.output.join("objects.json"), objects.to_string())?)
    })?;
    read_json(&folder.join("objects.json"))
}

fn read_json(file: &Path) -> Result<Vec<Value>> {
    let context = || format!("cannot read {}; delete its folder", file.display());
    serde_json::from_slice(&fs::read(file).with_context(context)?).with_context(context)
}

fn remove_descriptions(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            // A property that is itself called `description` has a schema, not a string.
            fields.retain(|name, field| name != "description" || !field.is_string());
            fields.values_mut().for_each(remove_descriptions);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_descriptions),
        _ => {}
    }
}

/// SHA-256, in hexadecimal.
pub(crate) fn digest(content: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(content))
}

pub(crate) fn on_path(program: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    std::env::split_paths(&path).map(|folder| folder.join(program)).find(|file| file.is_file())
}

/// Runs a tool's function off the runtime's threads.
pub(crate) async fn fetch<T: Send + 'static>(
    tool: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    // Not `spawn_blocking`: the runtime would wait for a whole build before it shut down.
    let (sender, receiver) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || sender.send(tool()).is_ok());
    receiver.await?
}
