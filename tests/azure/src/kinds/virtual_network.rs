//! Virtual networks. A PUT replaces the whole network, its list of subnets too.

use ipnet::IpNet;
use serde_json::{Value, json};

use super::subnet::{self, Subnet};
use super::{Kind, Style};
use crate::id::Id;
use crate::json::{self, items, text};
use crate::message::Error;
use crate::store::{Resource, Store};

pub const TYPE: &str = "Microsoft.Network/virtualNetworks";

pub struct VirtualNetwork;

impl Kind for VirtualNetwork {
    fn style(&self) -> Style {
        Style::NETWORK
    }

    fn inline_children(&self) -> Option<&'static str> {
        Some("subnets")
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        check_idle(store, id)?;
        let space = address_space(id, body)?;
        let subnets = listed(id, &body["properties"]["subnets"]);
        for (position, (subnet_id, subnet)) in subnets.iter().enumerate() {
            let earlier = subnets[..position].iter().map(|(_, subnet)| *subnet);
            subnet::check_ranges(store, subnet_id, subnet, &space, earlier)?;
        }
        left_out(store, id, &subnets)
            .iter()
            .try_for_each(|subnet| subnet::check_unused(store, subnet))
    }

    fn write(&self, store: &mut Store, id: &Id, mut body: Value) {
        let subnets = json::take(&mut body["properties"], "subnets");
        let subnets = listed(id, &subnets);
        for subnet in left_out(store, id, &subnets) {
            super::remove(store, &subnet);
        }
        for (subnet_id, subnet) in subnets {
            Subnet.write(store, &subnet_id, json!({"properties": subnet["properties"]}));
            store.set_state(&subnet_id, "Updating");
        }
        let defaults = json!({"resourceGuid": id.guid("resource"), "virtualNetworkPeerings": [], "enableDdosProtection": false});
        json::fill(&mut body["properties"], defaults);
        store.put(id, body);
    }

    fn check_delete(&self, store: &Store, network: &Resource) -> Result<(), Error> {
        check_idle(store, &network.id)?;
        store
            .children(&network.id, "subnets")
            .try_for_each(|subnet| subnet::check_unused(store, &subnet.id))
    }

    fn show(&self, store: &Store, id: &Id, body: &mut Value) {
        body["properties"]["subnets"] =
            store.children(id, "subnets").map(|subnet| subnet.body.clone()).collect();
    }
}

/// A network and its subnets take one operation at a time between them.
pub fn check_idle(store: &Store, network: &Id) -> Result<(), Error> {
    store.within(network).try_for_each(super::check_idle)
}

pub fn address_space(id: &Id, body: &Value) -> Result<Vec<IpNet>, Error> {
    subnet::parse_ranges(id, items(&body["properties"]["addressSpace"]["addressPrefixes"]))
}

fn listed<'a>(network: &Id, subnets: &'a Value) -> Vec<(Id, &'a Value)> {
    items(subnets)
        .iter()
        .map(|subnet| (network.child("subnets", text(&subnet["name"])), subnet))
        .collect()
}

fn left_out(store: &Store, network: &Id, listed: &[(Id, &Value)]) -> Vec<Id> {
    let existing = store.children(network, "subnets").map(|subnet| subnet.id.clone());
    existing.filter(|subnet| listed.iter().all(|(id, _)| id != subnet)).collect()
}
