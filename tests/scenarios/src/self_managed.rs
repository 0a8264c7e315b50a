//! Self-managed clusters: their manifests, their Nodes, and the IDs of their resources.

use serde_json::{Value, json};

use crate::{Credential, Manifest, Namespace, OrFail, Workload, World, text};

pub const AZURE_CLUSTER: &str = "AzureCluster";
pub const AZURE_MACHINE: &str = "AzureMachine";
pub const MACHINE_TEMPLATE: &str = "AzureMachineTemplate";
pub const MACHINE_POOL: &str = "AzureMachinePool";
pub const POOL_MACHINE: &str = "AzureMachinePoolMachine";

/// The Secrets with the bootstrap data of [`Manifest::control_plane_machine`], and of all others.
pub const CONTROL_PLANE_DATA: &str = "control-plane-data";
pub const WORKER_DATA: &str = "worker-data";

/// A public key whose private half nobody has.
pub const SSH_KEY: &str = "c3NoLWVkMjU1MTkgQUFBQUMzTnphQzFsWkRJMU5URTVBQUFBSUN4ZEpmc3BiZXBtcTNhVHZ2S2RYRDlmdlFGNVJybFVmaXNJREVveHJTNmQ=";

const GROUP: &str = "infrastructure.cluster.x-k8s.io";
const CLUSTER_NAME: &str = "cluster.x-k8s.io/cluster-name";
const CONTROL_PLANE_LABEL: &str = "cluster.x-k8s.io/control-plane";

impl Manifest {
    /// An AzureCluster with no machines, in a group of its name, and with no control plane provider.
    /// Its bootstrap data and its kubeconfig are Secrets that are ready.
    pub fn self_managed(namespace: &Namespace, cluster: &str) -> Self {
        let yaml = include_str!("../manifests/self-managed.yaml");
        let mut objects = namespace.parse(&yaml.replace("${CLUSTER_NAME}", cluster));
        objects.insert(0, namespace.kubeconfig_secret(cluster));
        Self { objects, ..Self::without_pools(namespace, cluster) }
    }

    /// Adds a worker's Machine and AzureMachine, both of this name, with a patch of the latter's spec.
    pub fn machine(self, name: &str, spec: Value) -> Self {
        let labels = json!({CLUSTER_NAME: self.cluster});
        self.labelled_machine(name, labels, WORKER_DATA, spec)
    }

    /// As [`machine`](Self::machine). Cluster API watches no Node until one of these has joined.
    pub fn control_plane_machine(self, name: &str, spec: Value) -> Self {
        let labels = json!({CLUSTER_NAME: self.cluster, CONTROL_PLANE_LABEL: ""});
        self.labelled_machine(name, labels, CONTROL_PLANE_DATA, spec)
    }

    /// Adds a MachineDeployment and its AzureMachineTemplate, with a patch of the machines' spec.
    pub fn deployment(mut self, name: &str, replicas: u32, spec: Value) -> Self {
        let template = json!({"template": {"spec": vm(spec)}});
        let machine = self.machine_spec(MACHINE_TEMPLATE, name, WORKER_DATA);
        let spec = json!({"clusterName": self.cluster, "replicas": replicas, "selector": {}, "template": {"spec": machine}});
        self.objects.extend([
            object(MACHINE_TEMPLATE, name, template),
            object("MachineDeployment", name, spec),
        ]);
        self
    }

    /// Adds a MachinePool and its AzureMachinePool, with a patch of the latter's spec.
    pub fn vm_pool(mut self, name: &str, replicas: u32, spec: Value) -> Self {
        let mut pool = json!({"location": "westus2", "template": vm(json!({}))});
        json_patch::merge(&mut pool, &spec);
        let machine = self.machine_spec(MACHINE_POOL, name, WORKER_DATA);
        let spec = json!({"clusterName": self.cluster, "replicas": replicas, "template": {"spec": machine}});
        self.objects.extend([object(MACHINE_POOL, name, pool), object("MachinePool", name, spec)]);
        self
    }

    fn labelled_machine(mut self, name: &str, labels: Value, data: &str, spec: Value) -> Self {
        let machine = object("Machine", name, self.machine_spec(AZURE_MACHINE, name, data));
        for mut object in [object(AZURE_MACHINE, name, vm(spec)), machine] {
            object["metadata"]["labels"] = labels.clone();
            self.objects.push(object);
        }
        self
    }

    fn machine_spec(&self, kind: &str, name: &str, data: &str) -> Value {
        json!({
            "clusterName": self.cluster,
            "version": self.version,
            "bootstrap": {"dataSecretName": data},
            "infrastructureRef": {"apiGroup": GROUP, "kind": kind, "name": name},
        })
    }
}

impl Namespace {
    /// The Secret `<cluster>-kubeconfig`, for a self-managed cluster without a control plane
    /// provider. It works at once, and shows the Nodes of the VMs that have the cluster's tag.
    pub fn kubeconfig_secret(&self, cluster: &str) -> Value {
        let workload = &self.context.bed.workload;
        let kubeconfig = workload.kubeconfig(&self.workload_id(cluster), Credential::Admin);
        json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": format!("{cluster}-kubeconfig"), "labels": {CLUSTER_NAME: cluster}},
            "stringData": {"value": kubeconfig.or_fail()},
        })
    }

    /// What the bed's [`Workload`] knows a self-managed cluster as.
    pub fn workload_id(&self, cluster: &str) -> String {
        format!("{}/clusters/{cluster}", self.context.subscription)
    }

    /// Waits until a Machine is `Running` with its Node, and returns it.
    #[track_caller]
    pub fn until_joined(&self, machine: &str) -> impl Future<Output = Value> {
        let provisioned = self.until("Machine", machine, |it| it["spec"]["providerID"].is_string());
        let running = self.until("Machine", machine, has_node);
        async move {
            let provisioned = provisioned.await;
            if !has_node(&provisioned) {
                // Cluster API watches no Node before the control plane has one, so it must be woken.
                let id = &provisioned["spec"]["providerID"];
                let nodes = self.context.bed.workload.server().objects().or_fail();
                let is_there = |all: &[Value]| {
                    all.iter().any(|it| it["spec"]["providerID"] == *id).then_some(())
                };
                self.context
                    .within(format!("the Node of {machine}"), nodes.until("Node", "", is_there))
                    .await;
                self.annotate("Machine", machine, "test-bed/joined", "true").await;
            }
            running.await
        }
    }

    /// Waits until the namespace has exactly this many Machines, all `Running`, and returns them.
    #[track_caller]
    pub fn until_machines(&self, count: usize) -> impl Future<Output = Vec<Value>> {
        self.until_list("Machine", move |all| all.len() == count && all.iter().all(has_node))
    }

    /// The Nodes of a cluster, by its [`workload_id`](Self::workload_id) or its ARM ID.
    pub async fn nodes_of(&self, cluster_id: &str) -> Vec<Value> {
        let (label, value) = Workload::node_label(cluster_id);
        let objects = self.context.bed.workload.server().objects().or_fail();
        let mut nodes = objects.list("Node", "").await.or_fail();
        nodes.retain(|node| node["metadata"]["labels"][label] == value);
        nodes
    }
}

impl World {
    /// The ARM ID of something of Microsoft.Network, such as `loadBalancers/one`.
    pub fn network_id(&self, group: &str, path: &str) -> String {
        format!("{}/providers/Microsoft.Network/{path}", self.group_id(group))
    }

    /// The ARM ID of something of Microsoft.Compute, such as `disks/one`.
    pub fn compute_id(&self, group: &str, path: &str) -> String {
        format!("{}/providers/Microsoft.Compute/{path}", self.group_id(group))
    }

    pub fn vm_id(&self, group: &str, name: &str) -> String {
        self.compute_id(group, &format!("virtualMachines/{name}"))
    }

    /// The names of the world's resources in a collection, such as `virtualMachines`, by ID.
    pub fn names_in(&self, collection: &str) -> Vec<String> {
        let is_in = |id: &String| id.rsplit('/').nth(1) == Some(collection);
        let found = self.resources().into_iter().filter(|(id, _)| is_in(id));
        found.map(|(_, resource)| text(&resource["name"]).to_owned()).collect()
    }
}

fn has_node(machine: &Value) -> bool {
    machine["status"]["phase"] == "Running" && machine["status"]["nodeRef"].is_object()
}

/// A VM's settings. It has a key, since making one takes seconds in a debug build.
fn vm(patch: Value) -> Value {
    let mut spec = json!({
        "vmSize": "Standard_D2s_v3",
        "osDisk": {"osType": "Linux", "diskSizeGB": 128},
        "sshPublicKey": SSH_KEY,
    });
    json_patch::merge(&mut spec, &patch);
    spec
}

fn object(kind: &str, name: &str, spec: Value) -> Value {
    let api_version = match kind.starts_with("Azure") {
        true => format!("{GROUP}/v1beta1"),
        false => "cluster.x-k8s.io/v1beta2".to_owned(),
    };
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}
