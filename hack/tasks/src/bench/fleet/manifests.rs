//! What a user applies.

use capaso_scenarios::SSH_KEY;
use serde_json::{Value, json};

/// The names and modes of each AKS cluster's pools.
pub const POOLS: [(&str, &str); 2] = [("system", "System"), ("apps", "User")];

const VERSION: &str = "v1.33.5";
const SUBSCRIPTION: &str = "33333333-3333-4333-8333-333333333333";
const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io";
/// The data of the Secret `bootstrap`.
const CLOUD_CONFIG: &str = "I2Nsb3VkLWNvbmZpZwpydW5jbWQ6IFtrdWJlYWRtIGpvaW5dCg==";

/// A cluster, or a machine of one, and the labels of its objects.
#[derive(Clone)]
pub struct Member {
    pub namespace: String,
    pub name: String,
    pub labels: Value,
}

/// A namespace, with an identity for all its clusters.
pub fn namespace(name: &str) -> [Value; 2] {
    let identity = json!({
        "type": "WorkloadIdentity",
        "tenantID": "11111111-1111-4111-8111-111111111111",
        "clientID": "22222222-2222-4222-8222-222222222222",
        "allowedNamespaces": {"list": [name]},
    });
    let member = Member { namespace: name.into(), name: "identity".into(), labels: json!({}) };
    let mut identity = member.object("AzureClusterIdentity", "", identity);
    identity["metadata"]["labels"]["clusterctl.cluster.x-k8s.io/move-hierarchy"] = "true".into();
    [json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}), identity]
}

pub fn owned_by(owner: &Value, mut object: Value) -> Value {
    object["metadata"]["ownerReferences"] = json!([{
        "apiVersion": owner["apiVersion"], "kind": owner["kind"], "controller": true,
        "name": owner["metadata"]["name"], "uid": owner["metadata"]["uid"],
    }]);
    object
}

impl Member {
    /// The cluster of this number, in a namespace of its own unless one is given.
    pub fn cluster(number: usize, namespace: Option<&str>) -> Self {
        let name = format!("cluster-{number:05}");
        let labels = json!({"cluster.x-k8s.io/cluster-name": name});
        Self { namespace: namespace.unwrap_or(&name).to_owned(), name, labels }
    }

    /// The object whose name is this member's with a suffix.
    pub fn object(&self, kind: &str, suffix: &str, spec: Value) -> Value {
        let api_version = match kind.starts_with("Azure") {
            true => format!("{INFRASTRUCTURE}/v1beta1"),
            false => "cluster.x-k8s.io/v1beta2".to_owned(),
        };
        let name = format!("{}{suffix}", self.name);
        let metadata = json!({"namespace": self.namespace, "name": name, "labels": self.labels});
        json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec})
    }

    /// A classic AKS cluster: each of Cluster API's objects, followed by those that it refers to.
    pub fn aks(&self) -> Vec<Vec<Value>> {
        let cluster = json!({
            "controlPlaneRef": self.reference("AzureManagedControlPlane", ""),
            "infrastructureRef": self.reference("AzureManagedCluster", ""),
        });
        let mut control_plane = self.site();
        let own =
            json!({"resourceGroupName": self.name, "version": VERSION, "sshPublicKey": SSH_KEY});
        json_patch::merge(&mut control_plane, &own);
        let cluster = vec![
            self.object("Cluster", "", cluster),
            self.object("AzureManagedControlPlane", "", control_plane),
            self.object("AzureManagedCluster", "", json!({})),
        ];
        let pools = POOLS.map(|(name, mode)| {
            let suffix = &format!("-{name}");
            let template =
                json!({"spec": self.machine_spec("AzureManagedMachinePool", suffix, "")});
            let pool = json!({"clusterName": self.name, "replicas": 1, "template": template});
            let azure = json!({"name": name, "mode": mode, "sku": "Standard_D2s_v3"});
            vec![
                self.object("MachinePool", suffix, pool),
                self.object("AzureManagedMachinePool", suffix, azure),
            ]
        });
        [cluster].into_iter().chain(pools).collect()
    }

    /// A self-managed cluster without machines, and their bootstrap data.
    pub fn self_managed(&self) -> Vec<Vec<Value>> {
        let cluster = json!({"infrastructureRef": self.reference("AzureCluster", "")});
        let metadata = json!({"namespace": self.namespace, "name": "bootstrap"});
        vec![
            vec![self.object("Cluster", "", cluster), self.object("AzureCluster", "", self.site())],
            vec![
                json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": {"value": CLOUD_CONFIG}}),
            ],
        ]
    }

    /// One of a self-managed cluster's workers.
    pub fn machine(&self, number: usize) -> Vec<Vec<Value>> {
        let suffix = &format!("-worker-{number:05}");
        let vm = json!({
            "vmSize": "Standard_D2s_v3",
            "osDisk": {"osType": "Linux", "diskSizeGB": 128},
            "sshPublicKey": SSH_KEY,
        });
        let machine = self.machine_spec("AzureMachine", suffix, "bootstrap");
        vec![vec![self.object("Machine", suffix, machine), self.object("AzureMachine", suffix, vm)]]
    }

    fn site(&self) -> Value {
        let identity = json!({"kind": "AzureClusterIdentity", "name": "identity"});
        json!({"identityRef": identity, "subscriptionID": SUBSCRIPTION, "location": "westus2"})
    }

    fn reference(&self, kind: &str, suffix: &str) -> Value {
        json!({"apiGroup": INFRASTRUCTURE, "kind": kind, "name": format!("{}{suffix}", self.name)})
    }

    fn machine_spec(&self, kind: &str, suffix: &str, data: &str) -> Value {
        json!({
            "clusterName": self.name,
            "version": VERSION,
            "bootstrap": {"dataSecretName": data},
            "infrastructureRef": self.reference(kind, suffix),
        })
    }
}
