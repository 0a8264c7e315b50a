//! The resource groups, the virtual network, the subnet and its private endpoints.

use capaso_api::Subnet;
use capaso_plan::{Entry, Observed, Plan, Problem};

use super::site::Site;
use crate::network::{GROUP_READY, Place, SUBNETS_READY, VNET_READY, private_endpoint};
use crate::{existing, names};

pub(super) const CONDITIONS: [&str; 3] = [GROUP_READY, VNET_READY, SUBNETS_READY];

pub(super) fn entries(seen: &Observed, site: &Site) -> Vec<Entry> {
    let (place, network) = (place(seen, site), site.network.as_ref());
    let fields =
        ["spec.resourceGroupName or spec.subscriptionID", "spec.virtualNetwork.resourceGroup"];
    let mut entries = place.groups(&site.group, network.map(|it| &it.group), fields);
    if let Some(network) = network {
        let [vnet, subnet] = [&network.vnet_cidr, &network.subnet_cidr].map(std::slice::from_ref);
        let endpoints = described(site).map_or(&[][..], |it| &it.service_endpoints);
        let subnet = place.subnet(&network.subnet, subnet, endpoints);
        entries.push(place.vnet(&network.vnet, vnet, "spec.virtualNetwork"));
        entries.push(Entry { anchor: Some("spec.virtualNetwork.subnet.name"), ..subnet });
    }
    entries.into_iter().map(|entry| inheriting(seen, entry)).collect()
}

pub(super) fn private_endpoints(
    seen: &Observed,
    site: &Site,
    plan: &mut Plan,
) -> Result<Vec<Entry>, Problem> {
    const FIELD: &str = "spec.virtualNetwork.subnet.privateEndpoints";
    plan.conditions.push((private_endpoint::CONDITION, Ok(())));
    let endpoints = described(site).into_iter().flat_map(|subnet| &subnet.private_endpoints);
    let entries = endpoints.enumerate().map(|(index, endpoint)| {
        let network = site.network.as_ref().ok_or_else(|| {
            Problem::invalid(
                FIELD,
                "need spec.virtualNetwork to name the network that the pools are in",
            )
        })?;
        names::segment(&format!("{FIELD}[{index}].name"), &endpoint.name)?;
        let place = place(seen, site);
        Ok(inheriting(
            seen,
            private_endpoint::entry(place, &network.group, &network.subnet, endpoint),
        ))
    });
    entries.collect()
}

fn place<'a>(seen: &'a Observed<'a>, site: &'a Site) -> Place<'a> {
    Place { seen, location: &site.spec.location, tags: &site.spec.additional_tags }
}

fn described(site: &Site) -> Option<&Subnet> {
    site.spec.virtual_network.as_ref()?.subnet.as_ref()
}

fn inheriting(seen: &Observed, mut entry: Entry) -> Entry {
    if let Some(child) = seen.resource(&entry.kind, &entry.id) {
        existing::inherit(&mut entry, &child);
    }
    entry
}
