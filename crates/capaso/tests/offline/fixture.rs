//! The manifests in `fixtures/`, and ways to vary them.

use std::path::PathBuf;

use capaso::input::{self, Document};
use capaso::offline::{self, Gates, Rendering};
use serde_json::{Value, json};

pub const CONTROL_PLANE: &str = "AzureManagedControlPlane";
pub const POOL: &str = "AzureManagedMachinePool";
pub const AZURE_CLUSTER: &str = "AzureCluster";
pub const IDENTITY: &str = "AzureClusterIdentity";

/// The files that describe whole clusters.
pub const CLUSTERS: [&str; 14] = [
    "minimal",
    "control-plane",
    "alternatives",
    "pools",
    "helm",
    "names",
    "collisions",
    "network-minimal",
    "network-public",
    "network-private",
    "network-ipv6",
    "machines",
    "machines-no-zones",
    "machine-pools",
];

pub fn path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/offline/fixtures", &format!("{name}.yaml")].iter().collect()
}

#[derive(Clone)]
pub struct Fixture {
    pub name: String,
    pub documents: Vec<Document>,
}

impl Fixture {
    pub fn load(name: &str) -> Self {
        Self { name: name.to_owned(), documents: input::read(&[path(name)]).unwrap() }
    }

    /// The minimal cluster, with one of `identities.yaml` in place of its own identity.
    pub fn signed_in_as(identity: &str) -> Self {
        let is_other = |it: &Document| {
            it.object["kind"] == IDENTITY && it.object["metadata"]["name"] != identity
        };
        let mut documents = Self::load("minimal").documents;
        documents.extend(Self::load("identities").documents);
        documents.retain(|it| !is_other(it));
        Self { name: format!("identity {identity}"), documents }
            .with(CONTROL_PLANE, json!({"identityRef": {"name": identity}}))
    }

    /// Every cluster, and the minimal one with every identity.
    pub fn all() -> Vec<Self> {
        let identities = Self::load("identities");
        let names = identities.objects(IDENTITY).map(|it| it["metadata"]["name"].as_str().unwrap());
        CLUSTERS.into_iter().map(Self::load).chain(names.map(Self::signed_in_as)).collect()
    }

    pub fn objects(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.documents.iter().map(|it| &it.object).filter(move |it| it["kind"] == kind)
    }

    /// A copy with a merge patch applied to the first object of a kind.
    pub fn patched(&self, kind: &str, patch: Value) -> Self {
        let mut copy = self.clone();
        let document = copy.documents.iter_mut().find(|it| it.object["kind"] == kind).unwrap();
        json_patch::merge(&mut document.object, &patch);
        copy
    }

    /// The same for a patch of the spec.
    pub fn with(&self, kind: &str, spec: Value) -> Self {
        self.patched(kind, json!({"spec": spec}))
    }

    pub fn render(&self) -> Rendering {
        offline::render(&self.documents, Gates::default())
    }

    /// The ASO objects of a fixture that gives no cause for a remark.
    pub fn rendered(&self) -> Vec<Value> {
        let Rendering { objects, remarks, skipped } = self.render();
        let remarks: Vec<_> = remarks.iter().chain(&skipped).map(ToString::to_string).collect();
        assert!(remarks.is_empty(), "{}: {remarks:#?}", self.name);
        objects
    }
}
