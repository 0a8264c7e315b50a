//! Machines that a user brings to an AKS cluster: where they go, and how they join.
//!
//! They join as in any kubeadm cluster, with the short-lived token that Cluster API makes. AKS lacks
//! two things for that, which [`join_rights`] and [`join_configuration`] supply.

mod admin_credential;
mod join_configuration;
mod join_rights;
mod user_data;

use std::collections::BTreeMap;

use capaso_api::capi::ClusterSpec;
use capaso_aso::ArmId;
use capaso_aso::kind::{MANAGED_CLUSTER, SUBNET, VIRTUAL_NETWORK};
use capaso_aso::status::{ManagedClusterNetwork, Ranges};
use capaso_plan::{Child, Delivery, Kind, Observed, Plan, Problem};
use ipnet::Ipv4Net;
use serde_json::{Value, json};

use self::user_data::UserData;
use crate::aks::{self, kubeconfig};
use crate::kinds;
use crate::machine::home::waiting_for_cluster;
use crate::tags::Tags;

/// What AKS gives a node whose pods take their addresses from its subnet.
const DEFAULT_MAX_PODS: u32 = 30;
/// What Azure keeps of each subnet.
const RESERVED_ADDRESSES: u64 = 5;

pub(crate) struct Aks {
    pub azures: ManagedClusterNetwork,
    pub node_group: ArmId,
    pub credential: String,
    pub environment: Option<String>,
    pub tags: Tags,
    pub is_going: bool,
}

pub(crate) struct Node<'a> {
    pub subnet: &'a ArmId,
    /// How many addresses the user has asked for on its first interface, if more than one.
    pub addresses: Option<u32>,
}

pub(crate) struct Joining {
    pub data: Vec<u8>,
    /// How many addresses its interface needs, if pods take theirs from it.
    pub addresses: Option<u32>,
}

impl Aks {
    pub fn of(seen: &Observed, cluster: &ClusterSpec) -> Result<Self, Problem> {
        let named = cluster.control_plane_ref.as_ref().map(|it| it.kind.as_str());
        let mut kinds = [kinds::CONTROL_PLANE, kinds::ASO_CONTROL_PLANE].into_iter();
        let kind = kinds.find(|kind| Some(&*kind.name) == named).ok_or_else(|| {
            waiting_for_cluster(
                "the Cluster refers to no AzureCluster, and to no AKS control plane",
            )
        })?;
        let control_plane = aks::control_plane(seen, &kind)?;
        let own = seen.children_of(&control_plane.key, &[Kind::aso(MANAGED_CLUSTER)]).pop();
        let id = control_plane.status::<Value>()["resourceID"].as_str().map(ArmId::new);
        let child =
            own.map(Into::into).or_else(|| seen.resource(&Kind::aso(MANAGED_CLUSTER), &id?));

        let found = child.and_then(|child: std::sync::Arc<Child>| {
            let azures: ManagedClusterNetwork = child.observed()?;
            let node_group =
                ArmId::group(child.id.subscription()?, azures.node_resource_group.as_ref()?);
            Some((azures, node_group, child.credential().unwrap_or_default().to_owned()))
        });
        let (azures, node_group, credential) =
            found.ok_or_else(|| waiting_for_cluster("waiting for the AKS cluster"))?;
        let spec: Value = control_plane.spec()?;
        let named = spec["azureEnvironment"].as_str().filter(|it| !it.is_empty());
        let environment = named.or(sovereign_cloud(&azures.location)).map(str::to_owned);
        Ok(Self {
            azures,
            node_group,
            credential,
            environment,
            is_going: control_plane.meta.deleting,
            tags: serde_json::from_value(spec["additionalTags"].clone()).unwrap_or_default(),
        })
    }

    /// The subnet of the system pool, for the interface at `field`.
    pub fn subnet(&self, field: &str) -> Result<ArmId, Problem> {
        let mut pools: Vec<_> = self.azures.agent_pool_profiles.iter().collect();
        pools.sort_by_key(|pool| pool.mode != "System");
        let id = pools
            .into_iter()
            .find_map(|pool| pool.vnet_subnet_id.as_ref().filter(|it| !it.is_empty()));
        id.map(ArmId::new).ok_or_else(|| {
            let message = format!(
                "{field}.subnetID is needed, since AKS made the network and ASO cannot learn its name. \
                 `az network vnet list -g {} --query '[0].subnets[0].id'` prints it",
                self.node_group.name()
            );
            Problem::missing("SubnetUnknown", message)
        })
    }

    pub fn outbound_pool(&self) -> Option<ArmId> {
        let balancer = self.node_group.resource("Microsoft.Network/loadBalancers", "kubernetes");
        let uses_it = self
            .azures
            .network_profile
            .outbound_type
            .as_deref()
            .is_none_or(|it| it == "loadBalancer");
        uses_it.then(|| balancer.nested("backendAddressPools", "aksOutboundBackendPool"))
    }

    /// AKS runs the cloud provider itself, so no credential goes in.
    pub fn cloud_provider_config(&self) -> Value {
        let subnet = self.subnet("").ok();
        let lineage: Vec<ArmId> = subnet.iter().flat_map(ArmId::lineage).collect();
        let name = |level: usize| lineage.get(level).map(ArmId::name);
        json!({
            "tenantId": self.azures.identity.tenant_id,
            "subnetName": name(0),
            "vnetName": name(1),
            "vnetResourceGroup": name(2),
            "loadBalancerName": "kubernetes",
        })
    }

    /// The bootstrap data as the VM is to get it, once the cluster is ready to let it in.
    pub fn join(
        &self,
        seen: &Observed,
        node: &Node,
        data: &[u8],
        plan: &mut Plan,
    ) -> Result<Joining, Problem> {
        self.check_supported()?;
        let secrets = ["kubeconfig", "aso-kubeconfig"].map(|suffix| {
            let name = format!("{}-{suffix}", seen.cluster_name());
            seen.view.secret(&Kind::SECRET.key(seen.namespace(), &name))
        });
        let kubeconfigs =
            secrets.iter().flatten().filter_map(|it| Some(it.get("value")?.as_slice()));
        admin_credential::check_absent(&kubeconfigs.collect::<Vec<_>>(), data)?;
        let mut data = UserData::parse(data)?;
        let mut configuration = data.join_configuration()?;

        let authority = Kind::SECRET.key(seen.namespace(), &format!("{}-ca", seen.cluster_name()));
        let certificate = seen.view.secret(&authority).and_then(|it| it.get("tls.crt").cloned());
        let certificate =
            certificate.ok_or_else(|| waiting_for_cluster(format!("waiting for {authority}")))?;
        let discovery = join_configuration::discover_by_file(&mut configuration, &certificate)?;
        let per_pod =
            self.pods_use_node_subnet().then_some(node.addresses.unwrap_or(DEFAULT_MAX_PODS));
        let max_pods = join_configuration::configure_kubelet(
            &mut configuration,
            self.labels(seen, node),
            per_pod,
        )?;
        let addresses = per_pod.and(node.addresses.or(max_pods)).map(|count| count.max(1));
        self.check_room(seen, node.subnet, addresses.or(node.addresses).unwrap_or(1))?;
        data.replace(&configuration, &discovery.kubeconfig)?;

        let delivery = Delivery {
            kubeconfig: Kind::SECRET.key(seen.namespace(), &kubeconfig::name(seen)),
            objects: join_rights::objects(&self.azures, &discovery.endpoint),
        };
        let delivered = seen.view.delivered(&delivery);
        plan.deliveries.push(delivery);
        match delivered {
            Some(Ok(())) => Ok(Joining { data: data.into_bytes(), addresses }),
            Some(Err(why)) => {
                let message = format!("the AKS cluster cannot be made ready for new nodes: {why}");
                Err(Problem::missing("Unreachable", message))
            }
            None => Err(waiting_for_cluster("making the AKS cluster ready for new nodes")),
        }
    }

    fn check_supported(&self) -> Result<(), Problem> {
        let azures = &self.azures;
        let why = if azures.node_resource_group_profile.restriction_level.as_deref()
            == Some("ReadOnly")
        {
            "its node resource group is locked down; set the restriction level to Unrestricted"
        } else if azures.network_profile.network_plugin.as_deref() == Some("kubenet") {
            "it uses kubenet; use Azure CNI or no network plugin"
        } else if azures.agent_pool_profiles.iter().any(|it| it.pod_subnet_id.is_some()) {
            "its pods have a subnet of their own; use the nodes' subnet or an overlay"
        } else {
            return Ok(());
        };
        Err(Problem::failed(
            "UnsupportedCluster",
            format!("no machine can join this AKS cluster: {why}"),
        ))
    }

    fn is_overlay(&self) -> bool {
        self.azures.network_profile.network_plugin_mode.as_deref() == Some("overlay")
    }

    fn pods_use_node_subnet(&self) -> bool {
        self.azures.network_profile.network_plugin.as_deref() == Some("azure") && !self.is_overlay()
    }

    /// What AKS schedules its daemons by.
    fn labels(&self, seen: &Observed, node: &Node) -> BTreeMap<String, String> {
        let mut labels = vec![
            ("cluster", label_value(self.node_group.name())),
            ("role", "agent".into()),
            ("mode", "user".into()),
        ];
        if self.is_overlay() {
            let vnet =
                node.subnet.parent().and_then(|id| seen.resource(&Kind::aso(VIRTUAL_NETWORK), &id));
            let guid = vnet
                .and_then(|it| Some(it.observed::<Value>()?["resourceGuid"].as_str()?.to_owned()));
            labels.extend([
                ("azure-cni-overlay", "true".into()),
                ("podnetwork-type", "overlay".into()),
            ]);
            labels.push(("network-subnet", label_value(node.subnet.name())));
            labels.extend(guid.map(|it| ("nodenetwork-vnetguid", it)));
        }
        if self.azures.network_profile.network_dataplane.as_deref() == Some("cilium") {
            labels.push(("ebpf-dataplane", "cilium".into()));
        }
        labels
            .into_iter()
            .map(|(key, value)| (format!("kubernetes.azure.com/{key}"), value))
            .collect()
    }

    /// Refuses a subnet that cannot hold the node beside AKS's own. One that fills up with other
    /// things is left to Azure, whose error then shows on the interface.
    fn check_room(&self, seen: &Observed, subnet: &ArmId, needed: u32) -> Result<(), Problem> {
        let child = seen.resource(&Kind::aso(SUBNET), subnet);
        let ranges = child.and_then(|it| it.observed::<Ranges>()).unwrap_or_default().all();
        let ranges = ranges.iter().filter_map(|it| it.parse::<Ipv4Net>().ok());
        let Some(size) = ranges
            .map(|it| (1u64 << (32 - it.prefix_len())).saturating_sub(RESERVED_ADDRESSES))
            .reduce(u64::saturating_add)
        else {
            return Ok(());
        };
        let pools = self.azures.agent_pool_profiles.iter();
        let pools = pools
            .filter(|it| it.vnet_subnet_id.as_ref().is_some_and(|id| ArmId::new(id) == *subnet));
        let used = pools.map(|pool| {
            let pods = if self.pods_use_node_subnet() {
                pool.max_pods.unwrap_or(DEFAULT_MAX_PODS)
            } else {
                0
            };
            u64::try_from(pool.count.unwrap_or_default())
                .unwrap_or_default()
                .saturating_mul(u64::from(pods) + 1)
        });
        let used = used.fold(0, u64::saturating_add);
        if used.saturating_add(needed.into()) <= size {
            return Ok(());
        }
        let message = format!(
            "subnet {} has {size} addresses, AKS's nodes take {used}, and this one needs {needed}; \
             name a larger subnet, or lower max-pods in kubeletExtraArgs",
            subnet.name()
        );
        Err(Problem::failed("SubnetTooSmall", message))
    }
}

/// The ASO-native API names no cloud, but a region belongs to one.
fn sovereign_cloud(location: &str) -> Option<&'static str> {
    let clouds = [
        ("china", "AzureChinaCloud"),
        ("usgov", "AzureUSGovernmentCloud"),
        ("usdod", "AzureUSGovernmentCloud"),
    ];
    clouds.into_iter().find(|(prefix, _)| location.starts_with(prefix)).map(|(_, cloud)| cloud)
}

/// An Azure name, as AKS makes a label's value of it.
fn label_value(name: &str) -> String {
    let mut value: String = name.replace(['(', ')'], "-").chars().take(63).collect();
    if value.ends_with(['-', '_', '.']) {
        value = value.chars().take(62).chain(['z']).collect();
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::identity::Cloud;

    #[test]
    fn a_name_becomes_a_legal_label_value() {
        assert_eq!(label_value("MC_group_aks_westus2"), "MC_group_aks_westus2");
        assert_eq!(label_value("nodes(old)"), "nodes-old-z");
        assert_eq!(label_value(&format!("{}_westus2", "a".repeat(62))), "a".repeat(62) + "z");
    }

    #[test]
    fn a_region_tells_its_cloud() {
        let cloud = |location| Cloud::named(sovereign_cloud(location)).unwrap().name;
        let clouds = ["westus2", "chinanorth3", "usgovvirginia"].map(cloud);
        assert_eq!(clouds, ["AzurePublicCloud", "AzureChinaCloud", "AzureUSGovernmentCloud"]);
    }

    #[test]
    fn a_cluster_that_no_machine_can_join_says_why() {
        let aks = |status: Value| Aks {
            azures: serde_json::from_value(status).unwrap(),
            node_group: ArmId::group("subscription", "nodes"),
            credential: String::new(),
            environment: None,
            is_going: false,
            tags: Tags::default(),
        };
        assert_eq!(aks(json!({})).check_supported(), Ok(()));
        for (status, why) in [
            (json!({"nodeResourceGroupProfile": {"restrictionLevel": "ReadOnly"}}), "locked down"),
            (json!({"networkProfile": {"networkPlugin": "kubenet"}}), "kubenet"),
            (json!({"agentPoolProfiles": [{"podSubnetID": "/pods"}]}), "subnet of their own"),
        ] {
            assert!(aks(status).check_supported().unwrap_err().message.contains(why), "{why}");
        }
        let gateway = aks(json!({"networkProfile": {"outboundType": "managedNATGateway"}}));
        assert_eq!(gateway.outbound_pool(), None);
    }
}
