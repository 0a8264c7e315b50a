//! The manifests of an AKS cluster, for a scenario to shape.

use serde_json::{Value, json};

use crate::{Namespace, text};

pub const CONTROL_PLANE: &str = "AzureManagedControlPlane";
pub const POOL: &str = "AzureManagedMachinePool";
pub const IDENTITY: &str = "AzureClusterIdentity";

/// A cluster's objects, in the order in which they are applied.
#[derive(Clone)]
pub struct Manifest {
    pub objects: Vec<Value>,
    cluster: String,
    version: String,
}

impl Manifest {
    /// The cluster `aks`, in a group of that name, with a system pool `system` of one Node.
    pub fn new(namespace: &Namespace) -> Self {
        Self::named(namespace, "aks")
    }

    pub fn named(namespace: &Namespace, cluster: &str) -> Self {
        Self::without_pools(namespace, cluster).pool("system", json!({"mode": "System"}))
    }

    pub fn without_pools(namespace: &Namespace, cluster: &str) -> Self {
        let yaml = include_str!("../manifests/aks.yaml").replace("${CLUSTER_NAME}", cluster);
        let version = namespace.fill("${KUBERNETES_VERSION}");
        Self { objects: namespace.parse(&yaml), cluster: cluster.to_owned(), version }
    }

    /// Adds a user pool of one Node, whose two objects are named `<cluster>-<name>`.
    pub fn pool(mut self, name: &str, spec: Value) -> Self {
        let metadata = json!({"name": format!("{}-{name}", self.cluster)});
        let group = "infrastructure.cluster.x-k8s.io";
        let mut pool = json!({"name": name, "mode": "User", "sku": "Standard_D2s_v3"});
        json_patch::merge(&mut pool, &spec);
        let machine = json!({
            "clusterName": self.cluster,
            "version": self.version,
            "bootstrap": {"dataSecretName": ""},
            "infrastructureRef": {"apiGroup": group, "kind": POOL, "name": metadata["name"]},
        });
        self.objects.extend([
            json!({"apiVersion": format!("{group}/v1beta1"), "kind": POOL, "metadata": metadata, "spec": pool}),
            json!({
                "apiVersion": "cluster.x-k8s.io/v1beta2",
                "kind": "MachinePool",
                "metadata": metadata,
                "spec": {"clusterName": self.cluster, "replicas": 1, "template": {"spec": machine}},
            }),
        ]);
        self
    }

    /// Merges a patch into every object of a kind.
    pub fn edit(mut self, kind: &str, patch: Value) -> Self {
        let of_kind = self.objects.iter_mut().filter(|object| object["kind"] == kind);
        of_kind.for_each(|object| json_patch::merge(object, &patch));
        self
    }

    /// Merges a patch into the control plane's spec.
    pub fn spec(self, patch: Value) -> Self {
        self.edit(CONTROL_PLANE, json!({"spec": patch}))
    }

    pub fn without(mut self, kind: &str) -> Self {
        self.objects.retain(|object| object["kind"] != kind);
        self
    }

    pub async fn apply(&self, namespace: &Namespace) {
        namespace.apply_all(&self.objects).await;
    }

    /// Applies the objects, and waits until the cluster runs and all of capaso's are `Ready`.
    pub async fn provision(&self, namespace: &Namespace) {
        self.apply(namespace).await;
        self.until_ready(namespace).await;
    }

    pub async fn until_ready(&self, namespace: &Namespace) {
        namespace.until_running(&self.cluster).await;
        for object in self.objects.iter().filter(|it| text(&it["kind"]).starts_with("AzureManaged"))
        {
            namespace.until_ready(text(&object["kind"]), text(&object["metadata"]["name"])).await;
        }
    }

    /// Asks for the deletion of every object in order, as `kubectl delete -f` does.
    pub async fn delete(&self, namespace: &Namespace) {
        for object in &self.objects {
            let (kind, name) = (text(&object["kind"]), text(&object["metadata"]["name"]));
            namespace.objects().delete(kind, namespace.namespace(), name).await.unwrap();
        }
    }
}
