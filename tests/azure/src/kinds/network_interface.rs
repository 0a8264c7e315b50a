//! Network interfaces. A PUT replaces the whole interface, its load balancer pools too.

use serde_json::{Value, json};

use super::{Kind, Style, inline, load_balancer, public_ip};
use crate::id::Id;
use crate::json::{self, items};
use crate::message::Error;
use crate::store::Store;
use crate::{addresses, reference};

pub const TYPE: &str = "Microsoft.Network/networkInterfaces";

const CONFIGURATIONS: &str = "ipConfigurations";
const BALANCER_LISTS: [&str; 2] =
    ["loadBalancerBackendAddressPools", "loadBalancerInboundNatRules"];

pub struct NetworkInterface;

impl Kind for NetworkInterface {
    fn style(&self) -> Style {
        Style { put: None, creating: None, ..Style::NETWORK_AT_REST }
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        store.get(id).map_or(Ok(()), super::check_idle)?;
        let all = items(&body["properties"][CONFIGURATIONS]);
        if all.is_empty() || all.iter().any(|it| it["properties"]["subnet"].is_null()) {
            let message = format!("Network interface {id} needs IP configurations with a subnet.");
            return Err(Error::new(400, "SubnetIsRequired", message));
        }
        if all.len() > 1 && all.iter().filter(|it| it["properties"]["primary"] == true).count() != 1
        {
            let message = format!("Network interface {id} must have one primary IP configuration.");
            return Err(Error::new(400, "NicMustHaveOnePrimaryIpConfiguration", message));
        }
        reference::check(store, id, body)?;
        public_ip::check_free(store, id, body)?;
        for rule in
            reference::all(id, body).iter().filter(|it| it.is_a(load_balancer::NAT_RULE_TYPE))
        {
            if let Some(other) = store.users(rule).find(|user| user.id != *id) {
                let message = format!("Inbound NAT rule {rule} is in use by {}.", other.id);
                return Err(Error::new(400, "InboundNatRuleInUse", message));
            }
        }
        addresses::assign(store, id, &mut body.clone())
    }

    fn write(&self, store: &mut Store, id: &Id, mut body: Value) {
        // A body that was seeded may have no address to take.
        let _ = addresses::assign(store, id, &mut body);
        let is_alone = items(&body["properties"][CONFIGURATIONS]).len() == 1;
        for configuration in configurations(&mut body) {
            let defaults = json!({
                "primary": is_alone,
                "privateIPAddressVersion": "IPv4",
                "privateIPAllocationMethod": "Dynamic",
            });
            json::fill(configuration, json!({"properties": defaults}));
        }
        inline::identify(id, CONFIGURATIONS, &mut body);
        let defaults = json!({"enableAcceleratedNetworking": false, "enableIPForwarding": false});
        json::fill(&mut body["properties"], defaults);
        store.put(id, body);
    }

    fn in_use(&self) -> Option<(u16, &'static str)> {
        Some((400, "NicInUse"))
    }
}

/// Takes interfaces out of those of these pools and NAT rules that no longer exist.
pub fn release(store: &mut Store, parts: &[Id]) {
    for part in parts {
        if reference::find(store, part).is_some() {
            continue;
        }
        let users = store.users(part).filter(|user| user.id.is_a(TYPE));
        for (id, mut body) in users.map(|it| (it.id.clone(), it.body.clone())).collect::<Vec<_>>() {
            for configuration in configurations(&mut body) {
                for list in BALANCER_LISTS {
                    if let Some(Value::Array(list)) = configuration["properties"].get_mut(list) {
                        list.retain(|item| reference::to(item) != *part);
                    }
                }
            }
            store.put(&id, body);
        }
    }
}

fn configurations(body: &mut Value) -> impl Iterator<Item = &mut Value> {
    body["properties"].get_mut(CONFIGURATIONS).and_then(Value::as_array_mut).into_iter().flatten()
}
