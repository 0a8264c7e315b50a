//! Where each of ASO's kinds stands in an ARM ID.

/// A kind, the kind that its `spec.owner.name` refers to, and the path from that one's ID to its own.
const PLACES: &str = "\
    ResourceGroup - resourceGroups
    AvailabilitySet ResourceGroup providers/Microsoft.Compute/availabilitySets
    BastionHost ResourceGroup providers/Microsoft.Network/bastionHosts
    Disk ResourceGroup providers/Microsoft.Compute/disks
    Extension - providers/Microsoft.KubernetesConfiguration/extensions
    FleetsMember Fleet members
    LoadBalancer ResourceGroup providers/Microsoft.Network/loadBalancers
    LoadBalancersInboundNatRule LoadBalancer inboundNatRules
    ManagedCluster ResourceGroup providers/Microsoft.ContainerService/managedClusters
    ManagedClustersAgentPool ManagedCluster agentPools
    NatGateway ResourceGroup providers/Microsoft.Network/natGateways
    NetworkInterface ResourceGroup providers/Microsoft.Network/networkInterfaces
    NetworkSecurityGroup ResourceGroup providers/Microsoft.Network/networkSecurityGroups
    NetworkSecurityGroupsSecurityRule NetworkSecurityGroup securityRules
    PrivateDnsZone ResourceGroup providers/Microsoft.Network/privateDnsZones
    PrivateDnsZonesAAAARecord PrivateDnsZone AAAA
    PrivateDnsZonesARecord PrivateDnsZone A
    PrivateDnsZonesVirtualNetworkLink PrivateDnsZone virtualNetworkLinks
    PrivateEndpoint ResourceGroup providers/Microsoft.Network/privateEndpoints
    PublicIPAddress ResourceGroup providers/Microsoft.Network/publicIPAddresses
    RoleAssignment - providers/Microsoft.Authorization/roleAssignments
    RouteTable ResourceGroup providers/Microsoft.Network/routeTables
    UserAssignedIdentity ResourceGroup providers/Microsoft.ManagedIdentity/userAssignedIdentities
    VirtualMachine ResourceGroup providers/Microsoft.Compute/virtualMachines
    VirtualMachineScaleSet ResourceGroup providers/Microsoft.Compute/virtualMachineScaleSets
    VirtualMachinesExtension VirtualMachine extensions
    VirtualNetwork ResourceGroup providers/Microsoft.Network/virtualNetworks
    VirtualNetworksSubnet VirtualNetwork subnets
    VirtualNetworksVirtualNetworkPeering VirtualNetwork virtualNetworkPeerings";

pub struct Place {
    /// The kind that `spec.owner.name` refers to, unless the owner states one.
    pub owner: Option<&'static str>,
    /// What stands in an ARM ID between the owner's ID and the name.
    pub segment: &'static str,
}

/// # Panics
/// If the kind is not in the table.
pub fn place(kind: &str) -> Place {
    let mut rows = PLACES.lines().map(str::split_whitespace);
    let row =
        rows.find_map(|mut row| (row.next() == Some(kind)).then(|| row.next().zip(row.next()))?);
    let (owner, segment) = row.unwrap_or_else(|| panic!("{kind} is not modelled"));
    Place { owner: Some(owner).filter(|it| *it != "-"), segment }
}
