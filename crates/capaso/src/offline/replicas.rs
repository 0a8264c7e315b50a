//! The machines that a control plane or a MachineDeployment stands for.

use capaso_plan::{Key, Kind, Problem, keys};
use serde_json::{Value, json};

use super::link::{self, Link};
use crate::cluster_api;

/// The Secret that stands for every machine's bootstrap data.
pub(super) const BOOTSTRAP_SECRET: &str = "capaso-bootstrap-placeholder";
/// The most nodes that Kubernetes supports in a cluster.
const MAX_REPLICAS: u64 = 5000;

/// A MachineDeployment, or a control plane that has machines, such as a KubeadmControlPlane.
pub struct Replicas<'a> {
    object: &'a Value,
    key: Key,
    cluster: &'a str,
}

impl<'a> Replicas<'a> {
    pub fn new(object: &'a Value, cluster: &'a str) -> Self {
        Self { object, key: link::key(object), cluster }
    }

    pub fn is_control_plane(&self) -> bool {
        self.key.kind != cluster_api::MACHINE_DEPLOYMENT
    }

    /// The field that names the machines' template, and the key of that.
    pub fn template(&self) -> Option<(&'static str, Key)> {
        let fields = [
            "spec.template.spec.infrastructureRef",
            "spec.machineTemplate.spec.infrastructureRef",
            "spec.machineTemplate.infrastructureRef",
        ];
        fields.into_iter().find_map(|field| {
            let reference = field.split('.').fold(self.object, |at, name| &at[name]);
            Some((field, link::referred(reference, &self.key.namespace)?))
        })
    }

    pub fn count(&self) -> Result<u64, Problem> {
        match &self.object["spec"]["replicas"] {
            Value::Null => Ok(default_count(&self.object["metadata"])),
            given => given.as_u64().filter(|count| *count <= MAX_REPLICAS).ok_or_else(|| {
                let remedy =
                    format!("must be a whole number from 0 to {MAX_REPLICAS}, without quotes");
                Problem::invalid("spec.replicas", remedy)
            }),
        }
    }

    /// One Machine, the clone of `template` that it owns, and a Secret in place of its bootstrap
    /// data. `zone` is for a control plane, since a deployment names its own.
    pub fn machine(&self, template: &Value, name: &str, zone: Option<&str>) -> [Value; 3] {
        let (namespace, spec) = (&*self.key.namespace, &self.object["spec"]);
        let (inner, version, zone, mut labels) = if self.is_control_plane() {
            let labels = json!({cluster_api::CONTROL_PLANE: "", cluster_api::CONTROL_PLANE_NAME: self.key.name});
            (&spec["machineTemplate"], &spec["version"], zone, labels)
        } else {
            let labels = json!({cluster_api::DEPLOYMENT_NAME: self.key.name, cluster_api::SET_NAME: self.key.name});
            let inner = &spec["template"];
            (inner, &inner["spec"]["version"], inner["spec"]["failureDomain"].as_str(), labels)
        };
        labels[keys::CLUSTER_NAME] = self.cluster.into();
        let mut metadata = link::merged(&[&inner["metadata"], &json!({"labels": labels})]);
        let mut clone = link::clone_of(template, namespace, name, &metadata);
        let owner = Kind::MACHINE.key(namespace, name);
        Link { object: link::key(&clone), owner, cluster: self.cluster.to_owned() }
            .apply(&mut clone);

        (metadata["namespace"], metadata["name"]) = (namespace.into(), name.into());
        let machine = json!({
            "apiVersion": cluster_api::API_VERSION,
            "kind": Kind::MACHINE.name,
            "metadata": metadata,
            "spec": {
                "clusterName": self.cluster,
                "version": version,
                "failureDomain": zone,
                "bootstrap": {"dataSecretName": BOOTSTRAP_SECRET},
                "infrastructureRef": link::reference_to(&clone),
            },
        });
        [link::without_nulls(machine), clone, bootstrap_secret(namespace)]
    }
}

/// What Cluster API makes of replicas that are left out.
pub(super) fn default_count(metadata: &Value) -> u64 {
    let [least, most] =
        cluster_api::AUTOSCALER_BOUNDS.map(|it| metadata["annotations"][it].as_str());
    let least = most.and(least);
    least.and_then(|it| it.parse().ok()).unwrap_or(1).min(MAX_REPLICAS)
}

pub(super) fn bootstrap_secret(namespace: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": Kind::SECRET.name,
        "metadata": {"namespace": namespace, "name": BOOTSTRAP_SECRET},
        "stringData": {"value": "<bootstrap data>", "format": "cloud-config"},
    })
}
