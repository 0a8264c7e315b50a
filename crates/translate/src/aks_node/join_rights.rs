//! What `kubeadm init` would have put into the cluster, cut down to what a joining node needs.

use capaso_aso::status::ManagedClusterNetwork;
use serde_json::{Value, json};

/// The group of the tokens that Cluster API makes.
const JOINING: &str = "system:bootstrappers:kubeadm:default-node-token";
const JOINED: &str = "system:nodes";
const RBAC: &str = "rbac.authorization.k8s.io";
const NAMESPACE: &str = "kube-system";

/// The same for all of a cluster's nodes, since they share these objects.
pub(super) fn objects(cluster: &ManagedClusterNetwork, endpoint: &str) -> Vec<Value> {
    let version = cluster.current_kubernetes_version.as_deref();
    let minor = version.and_then(|it| it.split('.').nth(1)?.parse::<u32>().ok());
    // kubeadm reads v1beta4 from 1.31 on, and a node may be three versions behind.
    let api = if minor.is_some_and(|minor| minor < 34) { "v1beta3" } else { "v1beta4" };
    let network = &cluster.network_profile;
    let kubeadm = json!({
        "apiVersion": format!("kubeadm.k8s.io/{api}"),
        "kind": "ClusterConfiguration",
        "kubernetesVersion": version.map(|it| format!("v{it}")),
        "controlPlaneEndpoint": endpoint,
        "networking": {"serviceSubnet": network.service_cidr, "dnsDomain": "cluster.local"},
    });
    let kubelet = json!({
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "clusterDNS": [network.dns_service_ip],
    });
    let approval =
        |name: &str| format!("system:certificates.k8s.io:certificatesigningrequests:{name}");
    let (read_config, get_nodes) = ("capaso:join-config", "capaso:get-nodes");
    vec![
        config_map("kubeadm-config", "ClusterConfiguration", kubeadm),
        config_map("kubelet-config", "kubelet", kubelet),
        role("Role", read_config, "configmaps", &["kubeadm-config", "kubelet-config"]),
        binding("Role", read_config, read_config, &[JOINING, JOINED]),
        role("ClusterRole", get_nodes, "nodes", &[]),
        binding("ClusterRole", get_nodes, get_nodes, &[JOINING]),
        binding("ClusterRole", "capaso:kubelet-bootstrap", "system:node-bootstrapper", &[JOINING]),
        binding("ClusterRole", "capaso:node-autoapprove", &approval("nodeclient"), &[JOINING]),
        binding("ClusterRole", "capaso:node-rotation", &approval("selfnodeclient"), &[JOINED]),
    ]
}

fn config_map(name: &str, key: &str, content: Value) -> Value {
    let content = super::user_data::yaml(&capaso_aso::without_empty_values(content));
    let metadata = json!({"namespace": NAMESPACE, "name": name});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {key: content}})
}

fn metadata(role_kind: &str, name: &str) -> Value {
    if role_kind == "Role" {
        json!({"namespace": NAMESPACE, "name": name})
    } else {
        json!({"name": name})
    }
}

/// The right to get objects of one resource: those named, or else any.
fn role(kind: &str, name: &str, resource: &str, names: &[&str]) -> Value {
    let rule = json!({"apiGroups": [""], "resources": [resource], "resourceNames": names, "verbs": ["get"]});
    json!({"apiVersion": format!("{RBAC}/v1"), "kind": kind, "metadata": metadata(kind, name), "rules": [rule]})
}

fn binding(role_kind: &str, name: &str, role: &str, groups: &[&str]) -> Value {
    let subjects =
        groups.iter().map(|name| json!({"apiGroup": RBAC, "kind": "Group", "name": name}));
    json!({
        "apiVersion": format!("{RBAC}/v1"),
        "kind": format!("{role_kind}Binding"),
        "metadata": metadata(role_kind, name),
        "roleRef": {"apiGroup": RBAC, "kind": role_kind, "name": role},
        "subjects": subjects.collect::<Value>(),
    })
}
