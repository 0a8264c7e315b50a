//! The ASO kinds that the stand-in serves, and their files in `aso-schemas/`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::root;

pub const SCHEMA_FOLDER: &str = "aso-schemas";

pub struct Kind {
    pub group: &'static str,
    pub name: &'static str,
    pub versions: &'static [&'static str],
}

const AKS_VERSIONS: &[&str] = &["v1api20250801", "v20251002preview"];

pub const KINDS: &[Kind] = &[
    Kind { group: "resources.azure.com", name: "ResourceGroup", versions: &["v1api20200601"] },
    Kind { group: "network.azure.com", name: "VirtualNetwork", versions: &["v1api20201101"] },
    Kind {
        group: "network.azure.com",
        name: "VirtualNetworksSubnet",
        versions: &["v1api20201101"],
    },
    Kind { group: "network.azure.com", name: "PrivateEndpoint", versions: &["v1api20220701"] },
    Kind { group: "containerservice.azure.com", name: "ManagedCluster", versions: AKS_VERSIONS },
    Kind {
        group: "containerservice.azure.com",
        name: "ManagedClustersAgentPool",
        versions: AKS_VERSIONS,
    },
    Kind {
        group: "containerservice.azure.com",
        name: "FleetsMember",
        versions: &["v1api20250301"],
    },
    Kind {
        group: "kubernetesconfiguration.azure.com",
        name: "Extension",
        versions: &["v1api20230501"],
    },
];

/// One file of `aso-schemas/`.
#[derive(Serialize, Deserialize)]
pub struct Schema {
    pub group: String,
    pub kind: String,
    pub plural: String,
    pub version: String,
    pub spec: Value,
    pub status: Value,
}

impl Kind {
    /// The path within `aso-schemas/`.
    pub fn file(&self, version: &str) -> PathBuf {
        format!("{}/{}.{version}.json", self.group, self.name).into()
    }

    /// The committed schema of each version.
    pub fn schemas(&self) -> Result<Vec<Schema>> {
        let read = |version: &&str| {
            let file = root().join(SCHEMA_FOLDER).join(self.file(version));
            let parse = || anyhow::Ok(serde_json::from_slice(&fs::read(&file)?)?);
            parse().with_context(|| {
                format!("cannot read {}; run `cargo xtask generate`", file.display())
            })
        };
        self.versions.iter().map(read).collect()
    }
}
