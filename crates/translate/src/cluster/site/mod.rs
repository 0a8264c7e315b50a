//! Where a self-managed cluster's resources are: its spec with the defaults of CAPZ's webhook
//! applied.
//!
//! This reads the AzureCluster and nothing else. So machines can build on it without being woken by
//! the network's ASO objects, and also when the cluster is externally managed and has none.

mod load_balancers;
mod subnets;
#[cfg(test)]
mod tests;

use capaso_api::cluster as api;
use capaso_api::{AzureClusterSpec, AzureClusterStatus};
use capaso_aso::ArmId;
use capaso_plan::{Object, Problem};

pub(crate) use self::load_balancers::{Address, FROZEN_COUNT, LoadBalancer};
pub(crate) use self::subnets::{Role, Subnet};
use crate::Settings;
use crate::fields::text;
use crate::identity::{Cloud, subscription};
use crate::names::segment;
use crate::pins::Pins;

/// The pin of the failure domains, joined by commas.
pub const ZONES: &str = "status.failureDomains";

pub(crate) struct Site {
    pub spec: AzureClusterSpec,
    pub cloud: Cloud,
    pub subscription: String,
    pub group: ArmId,
    pub vnet_group: ArmId,
    pub vnet: ArmId,
    pub vnet_cidrs: Vec<String>,
    /// Those of the spec, then those that are there by default, then the bastion's.
    pub subnets: Vec<Subnet>,
    /// None with `controlPlaneEnabled: false`.
    pub api: Option<LoadBalancer>,
    /// A second way to the API server, beside a public one.
    pub internal_api: Option<LoadBalancer>,
    pub node_outbound: Option<LoadBalancer>,
    pub control_plane_outbound: Option<LoadBalancer>,
    /// The failure domains that have been published.
    pub zones: Vec<String>,
    pub pins: Pins,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PublicIp {
    pub id: ArmId,
    pub dns_name: Option<String>,
    pub ip_tags: Vec<api::IpTag>,
    /// Empty for all of the cluster's zones.
    pub zones: Vec<String>,
    /// False for the IP of a resource that Azure has only in the region proper.
    pub in_edge_zone: bool,
}

/// Resolves an AzureCluster whose Cluster is called `cluster`.
pub(crate) fn resolve(
    object: &Object,
    cluster: &str,
    settings: &Settings,
) -> Result<Site, Problem> {
    let spec: AzureClusterSpec = object.spec()?;
    let name = &*object.key.name;
    let mut pins = Pins::of(object);
    let subscription = subscription(text(&spec.subscription_id), &mut pins, settings)?;
    let group = segment("spec.resourceGroup", text(&spec.resource_group).unwrap_or(name))?;
    let group = ArmId::group(&subscription, group);

    let vnet = &spec.network_spec.vnet;
    let field = "spec.networkSpec.vnet.resourceGroup";
    let vnet_group = group_or(field, &vnet.resource_group, &subscription, &group)?;
    let vnet_name = text(&vnet.name).map_or_else(|| format!("{name}-vnet"), str::to_owned);
    let vnet_cidrs = match vnet.cidr_blocks.as_slice() {
        [] => vec!["10.0.0.0/8".to_owned()],
        given => given.to_vec(),
    };

    let published = object.status::<AzureClusterStatus>().failure_domains;
    let pinned = pins.0.get(ZONES).into_iter().flat_map(|zones| zones.split_terminator(','));
    let mut zones: Vec<String> = pinned.map(str::to_owned).collect();
    zones.extend(published.into_iter().map(|domain| domain.name));
    zones.sort();
    zones.dedup();

    let mut site = Site {
        cloud: Cloud::named(text(&spec.azure_environment))?,
        vnet: network_id(&vnet_group, "virtualNetworks", "spec.networkSpec.vnet.name", &vnet_name)?,
        subnets: Vec::new(),
        api: None,
        internal_api: None,
        node_outbound: None,
        control_plane_outbound: None,
        spec,
        subscription,
        group,
        vnet_group,
        vnet_cidrs,
        zones,
        pins,
    };
    subnets::resolve(&mut site, name)?;
    load_balancers::resolve(&mut site, name, cluster, settings)?;
    Ok(site)
}

impl Site {
    /// The subnets that workers can be in.
    pub fn node_subnets(&self) -> impl Iterator<Item = &Subnet> {
        self.subnets.iter().filter(|it| matches!(it.role, Role::Node | Role::Cluster))
    }

    /// The subnet of an internal API address and of the default security rules.
    pub fn control_plane_subnet(&self) -> Option<&Subnet> {
        let of_role = |role: Role| self.subnets.iter().find(|it| it.role == role);
        of_role(Role::ControlPlane).or_else(|| of_role(Role::Cluster))
    }

    /// A plain public IP in the cluster's group.
    pub fn public_ip(&self, name: &str) -> PublicIp {
        PublicIp {
            id: self.group.resource("Microsoft.Network/publicIPAddresses", name),
            dns_name: None,
            ip_tags: Vec::new(),
            zones: Vec::new(),
            in_edge_zone: true,
        }
    }

    /// The public IP that the spec describes at `field`.
    pub(super) fn described_ip(
        &self,
        field: &str,
        described: &api::PublicIp,
        default_name: &str,
    ) -> Result<PublicIp, Problem> {
        let name = text(&described.name).unwrap_or(default_name);
        Ok(PublicIp {
            dns_name: text(&described.dns_name).map(str::to_owned),
            ip_tags: described.ip_tags.clone(),
            ..self.public_ip(segment(&format!("{field}.name"), name)?)
        })
    }

    /// The group that a field names, or else the cluster's.
    pub(super) fn group_at(&self, field: &str, name: &Option<String>) -> Result<ArmId, Problem> {
        group_or(field, name, &self.subscription, &self.group)
    }
}

fn group_or(
    field: &str,
    name: &Option<String>,
    subscription: &str,
    default: &ArmId,
) -> Result<ArmId, Problem> {
    match text(name) {
        Some(name) => Ok(ArmId::group(subscription, segment(field, name)?)),
        None => Ok(default.clone()),
    }
}

/// The ID of the network resource that `field` names.
pub(super) fn network_id(
    group: &ArmId,
    r#type: &str,
    field: &str,
    name: &str,
) -> Result<ArmId, Problem> {
    Ok(group.resource(&format!("Microsoft.Network/{type}"), segment(field, name)?))
}
