//! What runs inside a VM, as far as its cluster can tell, and the way to it from outside.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode;
use serde_json::Value;

use crate::id::Id;
use crate::json::{items, text};
use crate::kinds::{agent_pool, managed_cluster, public_ip, virtual_machine};
use crate::nodes::Node;
use crate::reference;
use crate::store::{Resource, Store};

const CLUSTER_TAG: &str = "sigs.k8s.io_cluster-api-provider-azure_cluster_";

/// For a VM whose image and bootstrap data name no version.
const DEFAULT_VERSION: &str = "1.33.5";

pub struct Guest {
    /// As it was sent. No answer of Azure shows it.
    pub custom_data: String,
    pub joins: bool,
    pub running: bool,
    /// `None` for a VM that belongs to no cluster.
    node: Option<Node>,
}

/// A running control plane VM that a load balancer leads a connection to.
#[derive(Clone, Debug)]
pub struct Backend {
    /// The name that the client asked for.
    pub host: String,
    /// As in [`Node::cluster_id`].
    pub cluster_id: String,
    pub bootstrap_data: String,
}

impl Guest {
    pub fn new(store: &Store, id: &Id, body: &Value, custom_data: String) -> Self {
        let data = BASE64_STANDARD.decode(&custom_data).unwrap_or_default();
        // Ignition has its files as URLs.
        let node = node(store, id, body, &percent_decode(&data).decode_utf8_lossy());
        Self { custom_data, joins: true, running: true, node }
    }

    pub fn bootstrap_data(&self) -> String {
        let data = BASE64_STANDARD.decode(&self.custom_data).unwrap_or_default();
        String::from_utf8_lossy(&data).into_owned()
    }
}

/// The VM's Node, once its creation has succeeded.
pub fn joined(vm: &Resource) -> Option<Node> {
    let guest = vm.guest.as_ref().filter(|guest| guest.joins && !vm.settled.is_null())?;
    Some(Node { ready: guest.running, ..guest.node.clone()? })
}

/// The Node of a Uniform scale set's instance.
pub fn of_instance(store: &Store, instance: &Resource) -> Option<Node> {
    let mut body = instance.body.clone();
    body["tags"] = store.body(&instance.id.parent())["tags"].clone();
    let node = node(store, &instance.id, &body, "")?;
    Some(Node { provider_id: format!("azure://{}", instance.id), ..node })
}

/// Follows a public name to its address, a rule for the port, its pool and a VM that answers.
pub fn backend(store: &Store, host: &str, port: u16) -> Option<Backend> {
    let is_named = |ip: &&Resource| ip.properties()["dnsSettings"]["fqdn"] == host;
    let ip = store.of_type(public_ip::TYPE).find(is_named)?;
    let balancer = store.users(&ip.id).next()?.properties();
    let frontends = items(&balancer["frontendIPConfigurations"]).iter();
    let mut frontends =
        frontends.filter(|it| reference::to(&it["properties"]["publicIPAddress"]) == ip.id);
    let frontend = reference::to(frontends.next()?);
    let rule =
        items(&balancer["loadBalancingRules"]).iter().map(|it| &it["properties"]).find(|it| {
            it["frontendPort"] == port && reference::to(&it["frontendIPConfiguration"]) == frontend
        })?;
    let pool = reference::to(&rule["backendAddressPool"]);
    store.users(&pool).flat_map(|interface| store.users(&interface.id)).find_map(|vm| {
        let node = joined(vm).filter(|node| node.ready && node.is_control_plane())?;
        let bootstrap_data = vm.guest.as_ref()?.bootstrap_data();
        Some(Backend { host: host.into(), cluster_id: node.cluster_id, bootstrap_data })
    })
}

fn node(store: &Store, id: &Id, body: &Value, data: &str) -> Option<Node> {
    let properties = &body["properties"];
    let name = text(&properties["osProfile"]["computerName"]).to_lowercase();
    let is_control_plane = data.contains("kubeadm init") || data.contains("controlPlane:");
    let location = text(&body["location"]);
    let zone = body["zones"][0].as_str().map_or("0".into(), |zone| format!("{location}-{zone}"));
    let labels = [
        ("kubernetes.io/hostname", name.clone()),
        (
            "kubernetes.io/os",
            text(&properties["storageProfile"]["osDisk"]["osType"]).to_lowercase(),
        ),
        ("node.kubernetes.io/instance-type", text(&properties["hardwareProfile"]["vmSize"]).into()),
        ("topology.kubernetes.io/region", location.into()),
        ("topology.kubernetes.io/zone", zone),
    ];
    let role = is_control_plane.then(|| (Node::CONTROL_PLANE, String::new()));
    let version = version(&properties["storageProfile"]["imageReference"], data);
    Some(Node {
        cluster_id: cluster(store, id, body, is_control_plane)?.to_string(),
        name,
        provider_id: format!(
            "azure://{}/resourceGroups/{}/providers/{}/{}",
            id.subscription(),
            id.group().name().to_lowercase(),
            virtual_machine::TYPE,
            id.name(),
        ),
        labels: labels.into_iter().chain(role).map(|(key, value)| (key.into(), value)).collect(),
        kubelet_version: format!("v{version}"),
        ready: true,
    })
}

/// The AKS cluster whose node group or network a worker is in, or else the cluster of its tag.
fn cluster(store: &Store, id: &Id, body: &Value, is_control_plane: bool) -> Option<Id> {
    let manager = Id::new(text(&store.body(&id.group())["managedBy"]));
    if manager.is_a(managed_cluster::TYPE) {
        return Some(manager);
    }
    let interface = reference::to(&body["properties"]["networkProfile"]["networkInterfaces"][0]);
    let configuration = &store.body(&interface)["properties"]["ipConfigurations"][0];
    let network = reference::to(&configuration["properties"]["subnet"]).parent();
    let pools = store.of_type(agent_pool::TYPE).filter(|_| !is_control_plane);
    let mut neighbours = pools.filter(|pool| {
        pool.properties()["vnetSubnetID"].as_str().is_some_and(|it| Id::new(it).parent() == network)
    });
    let mut tags = body["tags"].as_object().into_iter().flat_map(|tags| tags.keys());
    let tagged = tags.find_map(|tag| tag.strip_prefix(CLUSTER_TAG));
    let tagged = tagged.map(|name| id.subscription().child("clusters", name));
    let has_control_plane = |cluster: &Id| {
        let vms = store.of_type(virtual_machine::TYPE).filter_map(|vm| vm.guest.as_ref());
        let mut nodes = vms.filter_map(|guest| guest.node.as_ref());
        nodes.any(|node| node.is_control_plane() && Id::new(&node.cluster_id) == *cluster)
    };
    match neighbours.next() {
        Some(pool) if !tagged.as_ref().is_some_and(has_control_plane) => Some(pool.id.parent()),
        _ => tagged,
    }
}

/// The kubelet is part of the image, whose version is Kubernetes' in the default gallery.
fn version<'a>(image: &'a Value, data: &'a str) -> &'a str {
    let of_image = text(&image["communityGalleryImageId"]).rsplit('/').next();
    let of_data = data.split("kubernetesVersion: v").nth(1).and_then(|rest| rest.lines().next());
    of_image.filter(|version| version.starts_with("1.")).or(of_data).unwrap_or(DEFAULT_VERSION)
}
