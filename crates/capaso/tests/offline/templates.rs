//! Whole templates render: our flavors, and CAPZ's from the folder that `CAPASO_UPSTREAM` names.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::NamedTempFile;

const VARIABLES: [(&str, &str); 19] = [
    ("ASO_CREDENTIAL_SECRET_NAME", "credential"),
    ("AZURE_CLIENT_ID", "00000003-0000-4000-8000-000000000001"),
    ("AZURE_CLIENT_ID_USER_ASSIGNED_IDENTITY", "00000003-0000-4000-8000-000000000001"),
    ("AZURE_CONTROL_PLANE_MACHINE_TYPE", "Standard_D2s_v3"),
    ("AZURE_EXTENDEDLOCATION_NAME", "losangeles"),
    ("AZURE_EXTENDEDLOCATION_TYPE", "EdgeZone"),
    ("AZURE_LOCATION", "westus2"),
    ("AZURE_NODE_MACHINE_TYPE", "Standard_D2s_v3"),
    ("AZURE_RESOURCE_GROUP", "shop"),
    ("AZURE_SERVER_APP_ID", "00000004-0000-4000-8000-000000000001"),
    ("AZURE_SUBSCRIPTION_ID", "00000001-0000-4000-8000-000000000001"),
    ("AZURE_TENANT_ID", "00000002-0000-4000-8000-000000000001"),
    ("APISERVER_LB_DNS_SUFFIX", "api"),
    ("CLUSTER_IDENTITY_NAME", "azure"),
    ("CLUSTER_NAME", "shop"),
    ("CONTROL_PLANE_MACHINE_COUNT", "1"),
    ("FLATCAR_VERSION", "4081.2.0"),
    ("KUBERNETES_VERSION", "v1.33.2"),
    ("WORKER_MACHINE_COUNT", "1"),
];

/// Renders a template, after its class if it has one. It must give machines or an AKS cluster.
fn render(files: &[PathBuf], class: &str) -> Result<(), String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_capaso"));
    command.env_clear().envs(VARIABLES).env("CLUSTER_CLASS_NAME", class);
    command.args(["render", "--envsubst", "-o", "json"]);
    for file in files {
        command.arg("-f").arg(file);
    }
    let output = command.output().unwrap();
    let list: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let count = |kind: &str| {
        list["items"].as_array().into_iter().flatten().filter(|it| it["kind"] == kind).count()
    };
    let said = String::from_utf8_lossy(&output.stderr);
    let is_whole = count("VirtualMachine") >= 2 || count("ManagedCluster") == 1;
    if output.status.success() && is_whole { Ok(()) } else { Err(format!("{files:?}: {said}")) }
}

/// The class for RKE2 patches with variables that it leaves its user to declare.
fn with_variables(class: &Path) -> NamedTempFile {
    let defaults = [
        ("subscriptionID", "00000001-0000-4000-8000-000000000001"),
        ("location", "westus2"),
        ("resourceGroup", "shop"),
        ("azureClusterIdentityName", "azure"),
        ("vmSize", "Standard_D2s_v3"),
    ];
    let variables = defaults.map(|(name, default)| {
        json!({"name": name, "schema": {"openAPIV3Schema": {"type": "string", "default": default}}})
    });
    let declared = format!("\n  variables: {}\n  workers:\n", json!(variables));
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, fs::read_to_string(class).unwrap().replace("\n  workers:\n", &declared))
        .unwrap();
    file
}

fn names(folder: &Path) -> Vec<String> {
    fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect()
}

fn assert_all(outcomes: Vec<Result<(), String>>, count: usize) {
    assert_eq!(outcomes.len(), count);
    let failures: Vec<_> = outcomes.into_iter().filter_map(Result::err).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_flavor_renders() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../manifests/flavors");
    let outcomes = names(&folder).into_iter().filter_map(|name| {
        let flavor = name.strip_prefix("cluster-template")?;
        let mut files = vec![folder.join(&name)];
        let class = flavor.strip_suffix("-topology.yaml");
        let class = class.map(|stem| stem.strip_prefix('-').unwrap_or("self-managed"));
        files.extend(class.map(|class| folder.join(format!("clusterclass-{class}.yaml"))));
        Some(render(&files, class.unwrap_or_default()))
    });
    assert_all(outcomes.collect(), 9);
}

#[test]
fn every_template_of_capz_renders() {
    let Some(folder) = env::var_os("CAPASO_UPSTREAM") else {
        return eprintln!("skipped: CAPASO_UPSTREAM is not set");
    };
    let folder = Path::new(&folder).join("upstream/capz-templates");
    // A class is rendered with the topology that goes with it.
    let all = names(&folder).into_iter().filter(|name| !name.contains("topology"));
    let outcomes = all.map(|name| {
        let completed = name.contains("rke2").then(|| with_variables(&folder.join(&name)));
        let mut files = vec![completed.as_ref().map_or(folder.join(&name), |it| it.path().into())];
        let stem = name.split_once("clusterclass").map(|(stem, _)| stem);
        files.extend(stem.map(|stem| folder.join(format!("{stem}topology.yaml"))));
        render(&files, "capz")
    });
    assert_all(outcomes.collect(), 24);
}
