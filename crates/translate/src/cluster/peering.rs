//! Peerings with other virtual networks. Each takes a resource on either side.

use capaso_api::cluster::PeeringProperties;
use capaso_aso::ArmId;
use capaso_aso::kind::{PEERING, VIRTUAL_NETWORK};
use capaso_plan::{Entry, Problem};
use serde_json::json;

use super::Site;
use super::draft::Draft;
use super::site::network_id;
use crate::network::{Place, link};

/// The networks that the spec peers with.
pub(super) fn remotes(site: &Site) -> Result<Vec<ArmId>, Problem> {
    let mut remotes: Vec<ArmId> = Vec::new();
    for (index, peering) in site.spec.network_spec.vnet.peerings.iter().enumerate() {
        let field = format!("spec.networkSpec.vnet.peerings[{index}]");
        let group = site.group_at(&format!("{field}.resourceGroup"), &peering.resource_group)?;
        let (field, name) = (format!("{field}.remoteVnetName"), &peering.remote_vnet_name);
        let remote = network_id(&group, "virtualNetworks", &field, name)?;
        if remote == site.vnet {
            return Err(Problem::invalid(field, "is the cluster's own network; name another"));
        }
        if remotes.iter().any(|other| other.name().eq_ignore_ascii_case(name)) {
            let remedy = "an earlier peering has this too, and both would get one name in Azure; \
                          remove one, and make it by other means";
            return Err(Problem::invalid(field, remedy));
        }
        remotes.push(remote);
    }
    Ok(remotes)
}

pub(super) fn add(draft: &mut Draft) -> Result<(), Problem> {
    let (place, vnet) = (draft.place, &draft.site.vnet);
    let peerings = &draft.site.spec.network_spec.vnet.peerings;
    for (remote, peering) in remotes(draft.site)?.iter().zip(peerings) {
        let forward = entry(place, vnet, remote, &peering.forward_peering_properties);
        let mut reverse = entry(place, remote, vnet, &peering.reverse_peering_properties);
        // The remote network has no ASO object of ours. Azure refuses both sides at once.
        reverse.spec["owner"] = json!({"armId": remote.as_str()});
        reverse.prerequisites = vec![vnet.clone(), forward.id.clone()];
        draft.add(forward);
        draft.add(reverse);
    }
    Ok(())
}

fn entry(place: Place, from: &ArmId, to: &ArmId, properties: &PeeringProperties) -> Entry {
    let name = format!("{}-To-{}", from.name(), to.name());
    let spec = json!({
        "remoteVirtualNetwork": link(to),
        "allowForwardedTraffic": properties.allow_forwarded_traffic,
        "allowGatewayTransit": properties.allow_gateway_transit,
        "allowVirtualNetworkAccess": properties.allow_virtual_network_access,
        "useRemoteGateways": properties.use_remote_gateways,
    });
    let id = from.nested("virtualNetworkPeerings", &name);
    let entry = place.part_of(VIRTUAL_NETWORK, PEERING, &id, "VnetPeeringReady", spec);
    Entry { name: crate::names::normalize(&name), ..entry }
}
