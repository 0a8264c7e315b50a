//! Peerings. Each is one direction, and is connected once the other exists.

use serde_json::{Value, json};

use super::{Kind, Style, virtual_network};
use crate::id::Id;
use crate::message::Error;
use crate::store::{Resource, Store};
use crate::{json, reference};

pub const TYPE: &str = "Microsoft.Network/virtualNetworks/virtualNetworkPeerings";

const COLLECTION: &str = "virtualNetworkPeerings";

pub struct Peering;

impl Kind for Peering {
    fn style(&self) -> Style {
        Style::NETWORK
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        let (network, remote) = (id.parent(), remote(body));
        virtual_network::check_idle(store, &network)?;
        reference::check_one(store, id, &remote, virtual_network::TYPE)?;
        if let Some(old) = store.get(id) {
            json::keep_immutable(&old.body, body, &["remoteVirtualNetwork.id"])?;
        }
        if let Some(other) = between(store, &network, &remote).filter(|other| other.id != *id) {
            let message = format!("Peering {} already references {remote}.", other.id);
            return Err(Error::new(400, "AnotherPeeringAlreadyReferencesRemoteVnet", message));
        }
        let ours = virtual_network::address_space(&network, store.body(&network))?;
        let theirs = virtual_network::address_space(&remote, store.body(&remote))?;
        if ours.iter().any(|a| theirs.iter().any(|b| a.contains(b) || b.contains(a))) {
            let message = format!(
                "Cannot create or update peering {id}. Virtual networks {network} and {remote} \
                 cannot be peered because their address spaces overlap."
            );
            return Err(Error::new(400, "VnetAddressSpacesOverlap", message));
        }
        Ok(())
    }

    fn write(&self, store: &mut Store, id: &Id, mut body: Value) {
        let defaults = json!({
            "allowVirtualNetworkAccess": true,
            "allowForwardedTraffic": false,
            "allowGatewayTransit": false,
            "useRemoteGateways": false,
        });
        json::fill(&mut body["properties"], defaults);
        store.put(id, body);
    }

    fn check_delete(&self, store: &Store, peering: &Resource) -> Result<(), Error> {
        virtual_network::check_idle(store, &peering.id.parent())
    }

    fn show(&self, store: &Store, id: &Id, body: &mut Value) {
        let is_mutual = between(store, &remote(body), &id.parent()).is_some();
        body["properties"]["peeringState"] =
            if is_mutual { "Connected" } else { "Initiated" }.into();
    }
}

fn remote(body: &Value) -> Id {
    reference::to(&body["properties"]["remoteVirtualNetwork"])
}

fn between<'a>(store: &'a Store, from: &Id, to: &Id) -> Option<&'a Resource> {
    store.children(from, COLLECTION).find(|peering| remote(&peering.body) == *to)
}
