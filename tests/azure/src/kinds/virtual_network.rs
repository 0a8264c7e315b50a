//! Virtual networks. A PUT replaces the whole network, its list of subnets too, but keeps its
//! peerings.

use ipnet::IpNet;
use serde_json::{Value, json};

use super::{Kind, Style, inline, subnet};
use crate::id::Id;
use crate::json::{self, items};
use crate::message::Error;
use crate::reference;
use crate::store::{Resource, Store};

pub const TYPE: &str = "Microsoft.Network/virtualNetworks";

const SUBNETS: &str = "subnets";

pub struct VirtualNetwork;

impl Kind for VirtualNetwork {
    fn style(&self) -> Style {
        Style::NETWORK
    }

    fn inline_children(&self) -> Option<&'static str> {
        Some(SUBNETS)
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        check_idle(store, id)?;
        let space = address_space(id, body)?;
        let subnets = inline::listed(id, SUBNETS, body);
        for (position, (subnet_id, subnet)) in subnets.iter().enumerate() {
            let earlier = subnets[..position].iter().map(|(_, subnet)| *subnet);
            subnet::check_ranges(store, subnet_id, subnet, &space, earlier)?;
            reference::check(store, subnet_id, subnet)?;
        }
        inline::left_out(store, id, SUBNETS, body)
            .iter()
            .try_for_each(|subnet| super::check_unused(store, subnet))
    }

    fn write(&self, store: &mut Store, id: &Id, mut body: Value) {
        inline::write(store, id, SUBNETS, &mut body);
        let defaults = json!({"resourceGuid": id.guid("resource"), "virtualNetworkPeerings": [], "enableDdosProtection": false});
        json::fill(&mut body["properties"], defaults);
        store.put(id, body);
    }

    fn check_delete(&self, store: &Store, network: &Resource) -> Result<(), Error> {
        check_idle(store, &network.id)?;
        store
            .children(&network.id, SUBNETS)
            .try_for_each(|subnet| super::check_unused(store, &subnet.id))
    }

    fn show(&self, store: &Store, id: &Id, body: &mut Value) {
        inline::show(store, id, SUBNETS, body);
    }
}

/// A network and its subnets take one operation at a time between them.
pub fn check_idle(store: &Store, network: &Id) -> Result<(), Error> {
    store.within(network).try_for_each(super::check_idle)
}

pub fn address_space(id: &Id, body: &Value) -> Result<Vec<IpNet>, Error> {
    subnet::parse_ranges(id, items(&body["properties"]["addressSpace"]["addressPrefixes"]))
}
