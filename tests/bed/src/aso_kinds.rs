//! The kinds of ASO that a bed installs. Each one slows the start.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::tools;

/// The kinds that every bed with ASO has, with the names of their CRDs.
pub const ASO_KINDS: &[(&str, &str)] = &[
    ("ResourceGroup", "resourcegroups.resources.azure.com"),
    ("VirtualNetwork", "virtualnetworks.network.azure.com"),
    ("VirtualNetworksSubnet", "virtualnetworkssubnets.network.azure.com"),
    ("PrivateEndpoint", "privateendpoints.network.azure.com"),
    ("ManagedCluster", "managedclusters.containerservice.azure.com"),
    ("ManagedClustersAgentPool", "managedclustersagentpools.containerservice.azure.com"),
    ("MaintenanceConfiguration", "maintenanceconfigurations.containerservice.azure.com"),
    ("Fleet", "fleets.containerservice.azure.com"),
    ("FleetsMember", "fleetsmembers.containerservice.azure.com"),
    ("Extension", "extensions.kubernetesconfiguration.azure.com"),
];

/// The kinds that [`Options::machines`](crate::Options::machines) adds.
pub const MACHINE_KINDS: &[(&str, &str)] = &[
    ("AvailabilitySet", "availabilitysets.compute.azure.com"),
    ("BastionHost", "bastionhosts.network.azure.com"),
    ("Disk", "disks.compute.azure.com"),
    ("LoadBalancer", "loadbalancers.network.azure.com"),
    ("LoadBalancersInboundNatRule", "loadbalancersinboundnatrules.network.azure.com"),
    ("NatGateway", "natgateways.network.azure.com"),
    ("NetworkInterface", "networkinterfaces.network.azure.com"),
    ("NetworkSecurityGroup", "networksecuritygroups.network.azure.com"),
    ("NetworkSecurityGroupsSecurityRule", "networksecuritygroupssecurityrules.network.azure.com"),
    ("PrivateDnsZone", "privatednszones.network.azure.com"),
    ("PrivateDnsZonesAAAARecord", "privatednszonesaaaarecords.network.azure.com"),
    ("PrivateDnsZonesARecord", "privatednszonesarecords.network.azure.com"),
    ("PrivateDnsZonesVirtualNetworkLink", "privatednszonesvirtualnetworklinks.network.azure.com"),
    ("PublicIPAddress", "publicipaddresses.network.azure.com"),
    ("RoleAssignment", "roleassignments.authorization.azure.com"),
    ("RouteTable", "routetables.network.azure.com"),
    ("UserAssignedIdentity", "userassignedidentities.managedidentity.azure.com"),
    ("VirtualMachine", "virtualmachines.compute.azure.com"),
    ("VirtualMachineScaleSet", "virtualmachinescalesets.compute.azure.com"),
    ("VirtualMachinesExtension", "virtualmachinesextensions.compute.azure.com"),
    (
        "VirtualNetworksVirtualNetworkPeering",
        "virtualnetworksvirtualnetworkpeerings.network.azure.com",
    ),
];

pub(crate) fn all() -> impl Iterator<Item = &'static (&'static str, &'static str)> {
    ASO_KINDS.iter().chain(MACHINE_KINDS)
}

pub(crate) fn crd_name(kind: &str) -> Result<&'static str> {
    let known = all().find(|(known, _)| *known == kind);
    Ok(known.with_context(|| format!("the bed does not install {kind}: add it to ASO_KINDS"))?.1)
}

/// The CRD of this name. One of [`MACHINE_KINDS`] keeps only the stored version and those in
/// `aso-schemas/`, since the API server has ASO convert every write to every version. It blocks.
pub(crate) fn crd(name: &str) -> Result<Value> {
    let mut crd = tools::aso_crd(name)?.pop().with_context(|| format!("{name} is empty"))?;
    if let Some((kind, _)) = MACHINE_KINDS.iter().find(|(_, crd)| *crd == name)
        && let Some((_, group)) = name.split_once('.')
        && let Some(versions) = crd["spec"]["versions"].as_array_mut()
    {
        let schemas = crate::repository().join("aso-schemas").join(group);
        versions.retain(|version| {
            let file = format!("{kind}.{}.json", crate::objects::text(&version["name"]));
            version["storage"] == true || schemas.join(file).exists()
        });
    }
    Ok(crd)
}
