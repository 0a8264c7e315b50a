//! Private addresses, which network interfaces and load balancers take from subnets.

use std::collections::HashSet;
use std::net::IpAddr;

use ipnet::{IpAddrRange, IpNet, Ipv4AddrRange, Ipv6AddrRange};
use serde_json::Value;

use crate::id::Id;
use crate::json::{items, text};
use crate::kinds::subnet;
use crate::message::Error;
use crate::reference;
use crate::store::Store;

const LISTS: [&str; 2] = ["ipConfigurations", "frontendIPConfigurations"];
const ADDRESS: &str = "privateIPAddress";

/// Gives each IP configuration in a subnet its address: the static one that it asks for, the one
/// that it had, or the lowest that is free.
pub fn assign(store: &Store, id: &Id, body: &mut Value) -> Result<(), Error> {
    let mut subnets: Vec<_> = configurations(body).map(subnet_of).collect();
    subnets.dedup();
    let others = subnets.iter().flat_map(|subnet| {
        let users = store.users(subnet).filter(|user| user.id != *id);
        users.flat_map(|user| configurations(&user.body)).filter(|it| subnet_of(it) == *subnet)
    });
    let mut taken: HashSet<_> = others.filter_map(address).collect();

    let mut waiting = Vec::new();
    let lists = body["properties"].as_object_mut().into_iter().flatten();
    let lists = lists.filter(|(name, _)| LISTS.contains(&name.as_str()));
    for configuration in lists.filter_map(|(_, list)| list.as_array_mut()).flatten() {
        let subnet = subnet_of(configuration);
        let Ok(ranges) = subnet::ranges(&subnet, store.body(&subnet)) else { continue };
        let kept = if configuration["properties"]["privateIPAllocationMethod"] == "Static" {
            Some(check_static(id, &subnet, &ranges, configuration, &taken)?)
        } else {
            let same = |it: &&Value| it["name"] == configuration["name"] && subnet_of(it) == subnet;
            configurations(store.body(id)).find(same).and_then(address)
        };
        match kept {
            Some(kept) => {
                taken.insert(kept);
                configuration["properties"][ADDRESS] = kept.to_string().into();
            }
            None => waiting.push((configuration, subnet, ranges)),
        }
    }
    for (configuration, subnet, ranges) in waiting {
        let is_v6 = configuration["properties"]["privateIPAddressVersion"] == "IPv6";
        let ranges = ranges.iter().filter(|range| range.addr().is_ipv6() == is_v6);
        let free = ranges.flat_map(usable).find(|address| !taken.contains(address));
        let free = free.ok_or_else(|| {
            let message =
                format!("Subnet {} does not have enough capacity for {id}.", subnet.name());
            Error::new(400, "SubnetIsFull", message)
        })?;
        taken.insert(free);
        configuration["properties"][ADDRESS] = free.to_string().into();
    }
    Ok(())
}

fn check_static(
    id: &Id,
    subnet: &Id,
    ranges: &[IpNet],
    configuration: &Value,
    taken: &HashSet<IpAddr>,
) -> Result<IpAddr, Error> {
    let refuse = |code, what: &str| {
        let asked = text(&configuration["properties"][ADDRESS]);
        Error::new(400, code, format!("Private static IP address {asked} of {id} {what} {subnet}."))
    };
    let (asked, range) = address(configuration)
        .and_then(|asked| Some((asked, ranges.iter().find(|range| range.contains(&asked))?)))
        .ok_or_else(|| refuse("PrivateIPAddressNotInSubnet", "does not belong to the range of"))?;
    if usable(range).next().is_none_or(|first| asked < first) || asked == range.broadcast() {
        Err(refuse("PrivateIPAddressInReservedRange", "falls within the reserved range of"))
    } else if taken.contains(&asked) {
        Err(refuse("PrivateIPAddressIsAllocated", "is already allocated in"))
    } else {
        Ok(asked)
    }
}

/// Azure keeps the first four addresses of a range, and the last.
fn usable(range: &IpNet) -> impl Iterator<Item = IpAddr> + use<> {
    let all: IpAddrRange = match range {
        IpNet::V4(range) => Ipv4AddrRange::new(range.network(), range.broadcast()).into(),
        IpNet::V6(range) => Ipv6AddrRange::new(range.network(), range.broadcast()).into(),
    };
    let last = range.broadcast();
    all.skip(4).take_while(move |address| *address != last)
}

fn configurations(body: &Value) -> impl Iterator<Item = &Value> {
    LISTS.iter().flat_map(|list| items(&body["properties"][list]))
}

fn subnet_of(configuration: &Value) -> Id {
    reference::to(&configuration["properties"]["subnet"])
}

fn address(configuration: &Value) -> Option<IpAddr> {
    text(&configuration["properties"][ADDRESS]).parse().ok()
}
