//! NAT gateways.

use serde_json::{Value, json};

use super::{Kind, Style, public_ip};
use crate::id::Id;
use crate::message::Error;
use crate::store::Store;
use crate::{json, reference};

pub const TYPE: &str = "Microsoft.Network/natGateways";

pub struct NatGateway;

impl Kind for NatGateway {
    fn style(&self) -> Style {
        Style::NETWORK_AT_REST
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        if let Some(old) = store.get(id) {
            super::check_idle(old)?;
            super::keep_zones(old, body)?;
        }
        reference::check(store, id, body)?;
        public_ip::check_free(store, id, body)
    }

    fn write(&self, store: &mut Store, id: &Id, mut body: Value) {
        let properties = json!({"idleTimeoutInMinutes": 4, "type": "Public"});
        json::fill(&mut body, json!({"sku": {"tier": "Regional"}, "properties": properties}));
        store.put(id, body);
    }

    fn in_use(&self) -> Option<(u16, &'static str)> {
        Some((400, "CannotDeleteNatGatewayAssociatedToSubnet"))
    }
}
