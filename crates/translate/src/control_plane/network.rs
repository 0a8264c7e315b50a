//! The resource groups, the virtual network and the subnet.

use capaso_aso::ArmId;
use capaso_aso::kind::{RESOURCE_GROUP, SUBNET, VIRTUAL_NETWORK};
use capaso_plan::{Claim, Entry, Observed};
use serde_json::json;

use super::site::{Network, Site};
use crate::names::{self, normalize};
use crate::{existing, tags};

const GROUP_READY: &str = "ResourceGroupReady";
const VNET_READY: &str = "VNetReady";
const SUBNET_READY: &str = "SubnetsReady";
pub(super) const CONDITIONS: [&str; 3] = [GROUP_READY, VNET_READY, SUBNET_READY];

pub(super) fn entries(seen: &Observed, site: &Site) -> Vec<Entry> {
    let field = "spec.resourceGroupName or spec.subscriptionID";
    let mut entries = vec![group(seen, site, &site.group, site.group.name(), field)];
    if let Some(network) = &site.network {
        if network.group != site.group {
            let (name_tag, field) =
                (normalize(network.group.name()), "spec.virtualNetwork.resourceGroup");
            entries.push(group(seen, site, &network.group, &name_tag, field));
        }
        entries.extend([vnet(seen, site, network), subnet(seen, site, network)]);
    }
    for entry in &mut entries {
        if let Some(child) = seen.resource(&entry.kind, &entry.id) {
            existing::inherit(entry, &child);
        }
    }
    entries
}

fn group(seen: &Observed, site: &Site, id: &ArmId, name_tag: &str, field: &'static str) -> Entry {
    let additional = &site.spec.additional_tags;
    let spec = json!({
        "location": site.spec.location,
        "tags": tags::common(seen.cluster_name(), name_tag, additional),
    });
    Entry {
        claim: Claim::Tag(tags::owned(seen.cluster_name())),
        anchor: Some(field),
        condition: GROUP_READY,
        annotations: [(tags::LAST_APPLIED.to_owned(), json!(additional).to_string())].into(),
        ..Entry::new(RESOURCE_GROUP, normalize(id.name()), id.clone(), spec)
    }
}

fn vnet(seen: &Observed, site: &Site, network: &Network) -> Entry {
    let name = network.vnet.name();
    // Here, unlike on a group, CAPZ does not let the user's tags replace the name.
    let mut additional = site.spec.additional_tags.clone();
    additional.remove(tags::NAME);
    let spec = json!({
        "owner": names::owner(seen, RESOURCE_GROUP, &network.group),
        "location": site.spec.location,
        "addressSpace": {"addressPrefixes": [network.vnet_cidr]},
        "tags": tags::common(seen.cluster_name(), name, &additional),
    });
    Entry {
        claim: Claim::Tag(tags::owned(seen.cluster_name())),
        prerequisites: vec![network.group.clone()],
        anchor: Some("spec.virtualNetwork"),
        condition: VNET_READY,
        ..Entry::new(VIRTUAL_NETWORK, normalize(name), network.vnet.clone(), spec)
    }
}

fn subnet(seen: &Observed, site: &Site, network: &Network) -> Entry {
    let described = site.spec.virtual_network.as_ref().and_then(|vnet| vnet.subnet.as_ref());
    let spec = json!({
        "owner": names::owner(seen, VIRTUAL_NETWORK, &network.vnet),
        "addressPrefix": network.subnet_cidr,
        "addressPrefixes": [network.subnet_cidr],
        "serviceEndpoints": described.map(|subnet| &subnet.service_endpoints),
    });
    let name = normalize(&format!("{}-{}", network.vnet.name(), network.subnet.name()));
    Entry {
        prerequisites: vec![network.vnet.clone()],
        anchor: Some("spec.virtualNetwork.subnet.name"),
        condition: SUBNET_READY,
        ..Entry::new(SUBNET, name, network.subnet.clone(), spec)
    }
}
