//! The manifests of a cluster, for a scenario to shape.

use serde_json::{Value, json};

use crate::{Namespace, text};

pub const CONTROL_PLANE: &str = "AzureManagedControlPlane";
pub const POOL: &str = "AzureManagedMachinePool";
pub const ASO_CLUSTER: &str = "AzureASOManagedCluster";
pub const ASO_CONTROL_PLANE: &str = "AzureASOManagedControlPlane";
pub const ASO_POOL: &str = "AzureASOManagedMachinePool";
pub const IDENTITY: &str = "AzureClusterIdentity";

/// A cluster's objects, in the order in which they are applied.
#[derive(Clone)]
pub struct Manifest {
    pub objects: Vec<Value>,
    pub(crate) cluster: String,
    pub(crate) version: String,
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

    /// As [`new`](Self::new), on the ASO-native API and with the credential Secret `credential`.
    pub fn aso_native(namespace: &Namespace) -> Self {
        let objects = namespace.parse(include_str!("../manifests/aks-aso.yaml"));
        Self { objects, ..Self::without_pools(namespace, "aks") }
            .aso_pool("system", json!({"mode": "System"}))
    }

    /// Adds a user pool of one Node, whose two objects are named `<cluster>-<name>`.
    pub fn pool(self, name: &str, spec: Value) -> Self {
        let mut pool = json!({"name": name, "mode": "User", "sku": "Standard_D2s_v3"});
        json_patch::merge(&mut pool, &spec);
        self.machine_pool(name, POOL, pool)
    }

    /// As [`pool`](Self::pool), with a patch of the agent pool's spec.
    pub fn aso_pool(self, name: &str, spec: Value) -> Self {
        let mut pool = json!({
            "azureName": name,
            "owner": {"name": self.cluster},
            "mode": "User",
            "type": "VirtualMachineScaleSets",
            "vmSize": "Standard_D2s_v3",
        });
        json_patch::merge(&mut pool, &spec);
        let object = format!("{}-{name}", self.cluster);
        let pool = inline(
            "containerservice.azure.com/v1api20250801",
            "ManagedClustersAgentPool",
            &object,
            pool,
        );
        self.machine_pool(name, ASO_POOL, json!({"resources": [pool]}))
    }

    /// Adds an ASO object to `spec.resources` of every object of a kind.
    pub fn declare(mut self, kind: &str, resource: Value) -> Self {
        for object in self.objects.iter_mut().filter(|object| object["kind"] == kind) {
            object["spec"]["resources"].as_array_mut().unwrap().push(resource.clone());
        }
        self
    }

    /// Merges a patch into the first of `spec.resources` of every object of a kind.
    pub fn edit_first(mut self, kind: &str, patch: Value) -> Self {
        for object in self.objects.iter_mut().filter(|object| object["kind"] == kind) {
            json_patch::merge(&mut object["spec"]["resources"][0], &patch);
        }
        self
    }

    fn machine_pool(mut self, name: &str, kind: &str, pool: Value) -> Self {
        let metadata = json!({"name": format!("{}-{name}", self.cluster)});
        let group = "infrastructure.cluster.x-k8s.io";
        let machine = json!({
            "clusterName": self.cluster,
            "version": self.version,
            "bootstrap": {"dataSecretName": ""},
            "infrastructureRef": {"apiGroup": group, "kind": kind, "name": metadata["name"]},
        });
        self.objects.extend([
            json!({"apiVersion": format!("{group}/v1beta1"), "kind": kind, "metadata": metadata, "spec": pool}),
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
        for machine in self.objects.iter().filter(|it| it["kind"] == "Machine") {
            namespace.until_joined(text(&machine["metadata"]["name"])).await;
        }
        namespace.until_running(&self.cluster).await;
        for object in &self.objects {
            let (kind, name) = (text(&object["kind"]), text(&object["metadata"]["name"]));
            if kind == "MachineDeployment" {
                namespace
                    .until(kind, name, |it| it["status"]["readyReplicas"] == it["spec"]["replicas"])
                    .await;
            } else if kind.starts_with("Azure") && kind != IDENTITY && !kind.ends_with("Template") {
                namespace.until_ready(kind, name).await;
            }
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

/// An item of `spec.resources` that uses the Secret `credential`.
pub fn inline(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    let annotations = json!({"serviceoperator.azure.com/credential-from": "credential"});
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "annotations": annotations}, "spec": spec})
}
