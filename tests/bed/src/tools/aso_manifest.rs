//! What is read from ASO's Go module: its installation manifest, and its API groups.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::cache::Cache;
use super::{ASO, aso_webhooks, kubernetes};
use crate::folder;

/// Builds ASO's kustomize base, like its `azureserviceoperator_v2.*.yaml` but for the generated
/// parts: the role is empty, and the webhooks are those of the groups that the bed knows.
pub fn aso_manifest() -> Result<String> {
    let config = folder::create("aso-config")?;
    copy(&sources()?.join("config"), &config)?;
    let role = json!({
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "ClusterRole",
        "metadata": {"name": "manager-role"},
    });
    folder::write(&config, "rbac/role.yaml", role.to_string())?;
    folder::write(&config, "crd/kustomization.yaml", "resources: []")?;
    let webhooks: Vec<_> = aso_webhooks()?.iter().map(Value::to_string).collect();
    let generated = config.join("webhook/generated");
    fs::create_dir(&generated)?;
    folder::write(&generated, "hooks.yaml", format!("---\n{}", webhooks.join("\n---\n")))?;
    folder::write(&generated, "kustomization.yaml", "resources: [hooks.yaml]")?;

    let mut kustomize = Command::new(kubernetes()?.kubectl);
    let built = kustomize.env_clear().arg("kustomize").arg(config.join("default")).output()?;
    ensure!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    Ok(String::from_utf8(built.stdout)?.replace("${VERSION}", &ASO.version()?))
}

/// All the API groups of the pinned ASO.
pub fn aso_groups() -> Result<BTreeSet<String>> {
    Ok(fs::read_to_string(sources()?.join("groups"))?.lines().map(str::to_owned).collect())
}

/// A folder with the module's `config/`, and a list of its `groups`.
pub(super) fn sources() -> Result<PathBuf> {
    Cache::of_user()?.get(&format!("aso-sources-{}", ASO.version()?), |step| {
        let (module, mut groups) = (ASO.source()?, String::new());
        for entry in fs::read_dir(module.join("api"))? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                groups += &format!("{}.azure.com\n", entry.file_name().display());
            }
        }
        fs::write(step.output.join("groups"), groups)?;
        copy(&module.join("config"), &step.output.join("config"))
    })
}

/// Unlike `fs::copy`, leaves the files writable.
fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        match entry.file_type()?.is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name()))?,
            false => fs::write(to.join(entry.file_name()), fs::read(entry.path())?)?,
        }
    }
    Ok(())
}
