//! A provider repository, in the layout that clusterctl reads from a local folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use capaso_bed::manifest;
use clap::ValueEnum;
use serde_json::{Value, json};

use super::{VERSION, manager_arguments, yaml};
use crate::generate::folder::{Folder, files_below};
use crate::root;

const COMPONENTS: &str = "infrastructure-components.yaml";
const METADATA: &str = "manifests/clusterctl/metadata.yaml";

/// Added to the major version under the name `azure`. clusterctl moves clusters only to a provider
/// whose version is at least the source's, and CAPZ's is 1.
const ABOVE_CAPZ: u64 = 100;

/// An upgrade replaces the Deployment, so a setting lasts only as a clusterctl variable. clusterctl
/// takes an empty default for none; a space counts, and YAML then trims it.
const SETTINGS: &[&str] = &[
    "--feature-gates=MachinePool=${EXP_MACHINE_POOL:=true},ASOAPI=${EXP_ASO_API:=true}",
    "--identity-secret-namespaces=${CAPASO_IDENTITY_SECRET_NAMESPACES:= }",
    "--entra-tokens=${CAPASO_ENTRA_TOKENS:=false}",
    "--cloud-endpoints=${CAPASO_CLOUD_ENDPOINTS:=false}",
    "--default-subscription=${CAPASO_DEFAULT_SUBSCRIPTION:= }",
    "--namespace=${CAPASO_WATCH_NAMESPACES:= }",
    "--watch-filter=${CAPASO_WATCH_FILTER:= }",
    "--log-level=${CAPASO_LOG_LEVEL:=info}",
];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Provider {
    Capaso,
    /// CAPZ's name, which lets `clusterctl move` bring its clusters in. Needs --with-aso
    Azure,
}

impl Provider {
    fn name(self) -> &'static str {
        match self {
            Self::Capaso => "capaso",
            Self::Azure => "azure",
        }
    }

    /// The name of its folder, and the value of `cluster.x-k8s.io/provider`.
    pub fn label(self) -> String {
        format!("infrastructure-{}", self.name())
    }

    fn major(self, ours: u64) -> u64 {
        if self == Self::Azure { ours + ABOVE_CAPZ } else { ours }
    }
}

pub struct Repository {
    pub provider: Provider,
    /// What `capaso manifests` prints.
    pub installation: Vec<Value>,
    /// The components of the bundled ASO.
    pub aso: Option<String>,
}

impl Repository {
    /// Writes this version beside any others in `out`, and returns its folder.
    pub fn write(self, out: &Path) -> Result<PathBuf> {
        let Self { provider, mut installation, aso } = self;
        let deployment = installation.iter_mut().find(|object| object["kind"] == "Deployment");
        let arguments = deployment.and_then(manager_arguments).context("capaso has no manager")?;
        arguments.extend(SETTINGS.iter().map(|&setting| setting.into()));
        let components: Vec<_> = [yaml(&installation)?].into_iter().chain(aso).collect();

        let metadata = manifest::read(&root().join(METADATA))?.pop().unwrap_or_default();
        let (version, metadata) = publish(provider, VERSION, metadata)?;
        let mut folder =
            Folder { path: out.join(provider.label()).join(version), files: Default::default() };
        folder.files.insert(COMPONENTS.into(), components.join("---\n"));
        folder.files.insert("metadata.yaml".into(), yaml(&[metadata])?);
        for file in files_below(&root().join("manifests/flavors"))? {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let is_flavor =
                name.starts_with("cluster-template") || name.starts_with("clusterclass-");
            if is_flavor && name.ends_with(".yaml") {
                folder.files.insert(name.as_ref().into(), fs::read_to_string(&file)?);
            }
        }
        folder.write()?;

        let url = out.join(provider.label()).join("latest").join(COMPONENTS);
        let entry = json!({"name": provider.name(), "type": "InfrastructureProvider", "url": url});
        fs::write(out.join("clusterctl.yaml"), yaml(&[json!({"providers": [entry]})])?)?;
        Ok(folder.path)
    }
}

/// The version and the metadata under the provider's name.
///
/// As `azure`, none of CAPZ's series is listed. That makes clusterctl refuse an upgrade from CAPZ,
/// which would delete CAPZ's ASO along with the rest of its components.
fn publish(provider: Provider, version: &str, mut metadata: Value) -> Result<(String, Value)> {
    let (major, rest) = version.split_once('.').context("a version has dots")?;
    let (major, minor): (u64, u64) =
        (major.parse()?, rest.split('.').next().unwrap_or("").parse()?);
    let all = metadata["releaseSeries"].as_array_mut().context("there is no releaseSeries")?;
    ensure!(
        all.iter().any(|series| series["major"] == major && series["minor"] == minor),
        "add the release series {major}.{minor} to {METADATA}"
    );
    for series in all {
        let ours = series["major"].as_u64().context("a release series has no major")?;
        series["major"] = provider.major(ours).into();
    }
    Ok((format!("v{}.{rest}", provider.major(major)), metadata))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn series(all: [(u64, u64); 2]) -> Value {
        json!({"releaseSeries": all.map(|(major, minor)| json!({"major": major, "minor": minor}))})
    }

    #[test]
    fn as_azure_every_series_lies_above_capz() {
        let published = publish(Provider::Azure, "1.26.3-rc.1", series([(0, 1), (1, 26)])).unwrap();
        assert_eq!(published, ("v101.26.3-rc.1".to_owned(), series([(100, 1), (101, 26)])));
    }

    #[test]
    fn a_version_without_its_series_is_refused() {
        let error = publish(Provider::Capaso, "0.3.0", series([(0, 1), (0, 2)])).unwrap_err();
        assert!(error.to_string().starts_with("add the release series 0.3 to"), "{error}");
    }
}
