//! Bastion hosts.

use serde_json::{Value, json};

use super::{Kind, Style, public_ip, subnet};
use crate::id::Id;
use crate::message::Error;
use crate::store::Store;
use crate::{json, reference};

pub const TYPE: &str = "Microsoft.Network/bastionHosts";

const SUBNET: &str = "AzureBastionSubnet";

pub struct Bastion;

impl Kind for Bastion {
    fn style(&self) -> Style {
        Style::NETWORK
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        store.get(id).map_or(Ok(()), super::check_idle)?;
        let used = reference::all(id, body);
        if !used.iter().any(|used| used.is_a(subnet::TYPE) && used.name() == SUBNET) {
            let message = format!("Bastion Host {id} must be in a subnet named {SUBNET}.");
            return Err(Error::new(400, "BastionHostSubnetNameInvalid", message));
        }
        reference::check(store, id, body)?;
        public_ip::check_free(store, id, body)
    }

    fn write(&self, store: &mut Store, id: &Id, mut body: Value) {
        let name = format!("bst-{}.bastion.azure.com", id.guid("name"));
        let properties = json!({"dnsName": name, "scaleUnits": 2});
        json::fill(&mut body, json!({"sku": {"name": "Basic"}, "properties": properties}));
        store.put(id, body);
    }
}
