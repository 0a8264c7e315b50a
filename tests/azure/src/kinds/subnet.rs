//! Subnets: their ranges, and what uses them.

use ipnet::IpNet;
use serde_json::{Value, json};

use super::{Kind, Style, virtual_network};
use crate::id::Id;
use crate::json::{self, items, text};
use crate::message::Error;
use crate::reference;
use crate::store::{Resource, Store};

pub const TYPE: &str = "Microsoft.Network/virtualNetworks/subnets";

pub struct Subnet;

impl Kind for Subnet {
    fn style(&self) -> Style {
        Style::NETWORK
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        let network = id.parent();
        virtual_network::check_idle(store, &network)?;
        reference::check(store, id, body)?;
        let space = virtual_network::address_space(&network, store.body(&network))?;
        let siblings = store.children(&network, "subnets").filter(|subnet| subnet.id != *id);
        check_ranges(store, id, body, &space, siblings.map(|subnet| &subnet.body))
    }

    fn write(&self, store: &mut Store, id: &Id, mut body: Value) {
        let defaults = json!({
            "delegations": [],
            "privateEndpointNetworkPolicies": "Disabled",
            "privateLinkServiceNetworkPolicies": "Enabled",
        });
        json::fill(&mut body["properties"], defaults);
        store.put(id, body);
    }

    fn check_delete(&self, store: &Store, subnet: &Resource) -> Result<(), Error> {
        virtual_network::check_idle(store, &subnet.id.parent())
    }

    fn in_use(&self) -> Option<(u16, &'static str)> {
        Some((400, "InUseSubnetCannotBeDeleted"))
    }
}

/// The subnets that an agent pool's or a private endpoint's body refers to.
pub fn references(body: &Value) -> impl Iterator<Item = Id> {
    let properties = &body["properties"];
    let ids =
        [&properties["vnetSubnetID"], &properties["podSubnetID"], &properties["subnet"]["id"]];
    ids.into_iter().map(text).filter(|id| !id.is_empty()).map(Id::new)
}

/// Refuses a body that refers to a subnet that does not exist, or is not provisioned.
pub fn check_references(store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
    references(body).try_for_each(|subnet| reference::check_one(store, id, &subnet, TYPE))
}

pub fn check_ranges<'a>(
    store: &Store,
    id: &Id,
    body: &Value,
    space: &[IpNet],
    siblings: impl Iterator<Item = &'a Value>,
) -> Result<(), Error> {
    let name = id.name();
    let own = ranges(id, body)?;
    if !own.iter().all(|range| space.iter().any(|space| space.contains(range))) {
        let message = format!(
            "Subnet '{name}' is not valid because its IP address range is outside the IP address range of virtual network '{}'.",
            id.parent().name()
        );
        return Err(Error::new(400, "NetcfgSubnetRangeOutsideVnet", message));
    }
    for sibling in siblings {
        let theirs = ranges(id, sibling).unwrap_or_default();
        if own
            .iter()
            .any(|own| theirs.iter().any(|theirs| own.contains(theirs) || theirs.contains(own)))
        {
            let message = format!(
                "Subnet '{name}' is not valid because its IP address range overlaps with that of subnet '{}'.",
                text(&sibling["name"])
            );
            return Err(Error::new(400, "NetcfgSubnetRangesOverlap", message));
        }
    }
    let before = ranges(id, store.body(id)).unwrap_or_default();
    if !before.iter().all(|range| own.iter().any(|own| own.contains(range)))
        && let Some(user) = super::user(store, id, |_| true)
    {
        let message = format!("Subnet {name} is in use by {user} and cannot be updated.");
        return Err(Error::new(400, "InUseSubnetCannotBeUpdated", message));
    }
    Ok(())
}

pub fn ranges(id: &Id, body: &Value) -> Result<Vec<IpNet>, Error> {
    let properties = &body["properties"];
    match items(&properties["addressPrefixes"]) {
        [] => parse_ranges(id, std::slice::from_ref(&properties["addressPrefix"])),
        prefixes => parse_ranges(id, prefixes),
    }
}

pub fn parse_ranges(id: &Id, prefixes: &[Value]) -> Result<Vec<IpNet>, Error> {
    if prefixes.iter().all(Value::is_null) {
        return Err(Error::new(
            400,
            "NoAddressPrefixOrPoolProvided",
            format!("Resource {id} has no address prefix."),
        ));
    }
    let parse = |prefix: &Value| match text(prefix).parse::<IpNet>() {
        Ok(range) if range == range.trunc() => Ok(range),
        Ok(range) => {
            let message =
                format!("The address prefix {range} in resource {id} should be {}.", range.trunc());
            Err(Error::new(400, "InvalidCIDRNotation", message))
        }
        Err(_) => {
            let message =
                format!("Address prefix {prefix} of resource {id} is not formatted correctly.");
            Err(Error::new(400, "InvalidAddressPrefixFormat", message))
        }
    };
    prefixes.iter().map(parse).collect()
}
