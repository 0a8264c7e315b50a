//! Private DNS zones, their links to networks, and their records.

use serde_json::{Value, json};

use super::{Headers, Kind, Style, virtual_network};
use crate::id::Id;
use crate::message::Error;
use crate::store::{Resource, Store};
use crate::{json, reference};

pub const ZONE_TYPE: &str = "Microsoft.Network/privateDnsZones";
pub const LINK_TYPE: &str = "Microsoft.Network/privateDnsZones/virtualNetworkLinks";
pub const A_TYPE: &str = "Microsoft.Network/privateDnsZones/A";
pub const AAAA_TYPE: &str = "Microsoft.Network/privateDnsZones/AAAA";

const LINKS: &str = "virtualNetworkLinks";

const ACCEPTED: Style =
    Style { created_status: 202, echoes: false, put: Some(Headers::Both), ..Style::LONG_RUNNING };

pub struct Zone;

impl Kind for Zone {
    fn style(&self) -> Style {
        ACCEPTED
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        store.get(id).map_or(Ok(()), super::check_idle)?;
        check_global(id, body)
    }

    fn check_delete(&self, store: &Store, zone: &Resource) -> Result<(), Error> {
        super::check_idle(zone)?;
        store.children(&zone.id, LINKS).next().map_or(Ok(()), |link| {
            let message = format!(
                "Cannot delete resource while nested resources exist. Some existing nested \
                 resource IDs include: '{}'.",
                link.id
            );
            Err(Error::new(409, "CannotDeleteResource", message))
        })
    }
}

pub struct Link;

impl Kind for Link {
    fn style(&self) -> Style {
        ACCEPTED
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        check_global(id, body)?;
        let network = |body: &Value| reference::to(&body["properties"]["virtualNetwork"]);
        reference::check_one(store, id, &network(body), virtual_network::TYPE)?;
        if let Some(old) = store.get(id) {
            super::check_idle(old)?;
            json::keep_immutable(&old.body, body, &["virtualNetwork.id"])?;
        }
        let mut others = store.children(&id.parent(), LINKS).filter(|link| link.id != *id);
        if others.any(|link| network(&link.body) == network(body)) {
            let (zone, network) = (id.parent(), network(body));
            let message = format!("Private zone '{zone}' is already linked to '{network}'.");
            return Err(Error::new(409, "Conflict", message));
        }
        Ok(())
    }

    fn finish(&self, _store: &Store, _id: &Id, body: &mut Value) {
        body["properties"]["virtualNetworkLinkState"] = "Completed".into();
    }
}

pub struct Record;

impl Kind for Record {
    fn style(&self) -> Style {
        Style::IMMEDIATE
    }

    fn finish(&self, _store: &Store, id: &Id, body: &mut Value) {
        json::take(&mut body["properties"], "provisioningState");
        let name = format!("{}.{}.", id.name(), id.parent().name());
        json::fill(&mut body["properties"], json!({"fqdn": name, "isAutoRegistered": false}));
    }
}

fn check_global(id: &Id, body: &Value) -> Result<(), Error> {
    if body["location"] != "global" {
        let message = format!("The only location of '{}' is 'global'.", id.resource_type());
        return Err(Error::new(400, "LocationNotAvailableForResourceType", message));
    }
    Ok(())
}
