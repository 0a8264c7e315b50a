//! Load balancers and their inbound NAT rules. A PUT replaces every list, that of the rules too.

use serde_json::{Value, json};

use super::{Kind, Style, inline, network_interface, public_ip};
use crate::id::Id;
use crate::json::{self, items, text};
use crate::message::Error;
use crate::store::Store;
use crate::{addresses, reference};

pub const TYPE: &str = "Microsoft.Network/loadBalancers";
pub const NAT_RULE_TYPE: &str = "Microsoft.Network/loadBalancers/inboundNatRules";

const NAT_RULES: &str = "inboundNatRules";
const RULES: &str = "loadBalancingRules";
const FRONTENDS: &str = "frontendIPConfigurations";
const PARTS: [&str; 6] =
    [FRONTENDS, "backendAddressPools", RULES, "probes", "outboundRules", "inboundNatPools"];

/// What the parts name of each other.
const LINKS: [&str; 4] = ["frontendIPConfiguration", FRONTENDS, "backendAddressPool", "probe"];

const AT_ONCE: Style = Style { creating: None, ..Style::NETWORK_AT_REST };

pub struct LoadBalancer;

impl Kind for LoadBalancer {
    fn style(&self) -> Style {
        AT_ONCE
    }

    fn inline_children(&self) -> Option<&'static str> {
        Some(NAT_RULES)
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        store.within(id).try_for_each(super::check_idle)?;
        reference::check(store, id, body)?;
        public_ip::check_free(store, id, body)?;
        addresses::assign(store, id, &mut body.clone())?;
        check_parts(id, body)
    }

    fn write(&self, store: &mut Store, id: &Id, mut body: Value) {
        // A body that was seeded may have no address to take.
        let _ = addresses::assign(store, id, &mut body);
        let before = parts(store, id);
        inline::write(store, id, NAT_RULES, &mut body);
        for collection in PARTS {
            json::fill(&mut body["properties"], json!({collection: []}));
            inline::identify(id, collection, &mut body);
        }
        json::fill(&mut body, json!({"sku": {"name": "Basic", "tier": "Regional"}}));
        store.put(id, body);
        network_interface::release(store, &before);
    }

    fn delete(&self, store: &mut Store, id: &Id) -> Result<(), Error> {
        let before = parts(store, id);
        super::remove(store, id);
        network_interface::release(store, &before);
        Ok(())
    }

    fn show(&self, store: &Store, id: &Id, body: &mut Value) {
        inline::show(store, id, NAT_RULES, body);
    }
}

pub struct NatRule;

impl Kind for NatRule {
    fn style(&self) -> Style {
        AT_ONCE
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        let balancer = id.parent();
        store.get(&balancer).into_iter().chain(store.get(id)).try_for_each(super::check_idle)?;
        let others = store.children(&balancer, NAT_RULES).filter(|rule| rule.id != *id);
        let mut whole = store.body(&balancer).clone();
        let rule = json!({"name": id.name(), "properties": body["properties"]});
        whole["properties"][NAT_RULES] = others.map(|it| it.body.clone()).chain([rule]).collect();
        check_parts(&balancer, &whole)
    }

    fn delete(&self, store: &mut Store, id: &Id) -> Result<(), Error> {
        super::remove(store, id);
        network_interface::release(store, std::slice::from_ref(id));
        Ok(())
    }
}

/// The pools and NAT rules, which are what network interfaces name.
fn parts(store: &Store, id: &Id) -> Vec<Id> {
    let pools =
        items(&store.body(id)["properties"]["backendAddressPools"]).iter().map(reference::to);
    pools.chain(store.children(id, NAT_RULES).map(|rule| rule.id.clone())).collect()
}

fn check_parts(id: &Id, body: &Value) -> Result<(), Error> {
    let list = |collection: &str| items(&body["properties"][collection]);
    for part in PARTS.into_iter().chain([NAT_RULES]).flat_map(list) {
        let links = LINKS.iter().filter_map(|link| part["properties"].get(link));
        let links =
            links.flat_map(|link| link.as_array().map_or(std::slice::from_ref(link), |it| it));
        for link in links.map(reference::to) {
            if link.parent() != *id || !reference::has_part(body, &link) {
                return Err(reference::missing(&link, id));
            }
        }
    }
    let listens_at = |rule: &Value| {
        let rule = &rule["properties"];
        let frontend = reference::to(&rule["frontendIPConfiguration"]);
        (frontend, rule["frontendPort"].as_u64(), text(&rule["protocol"]).to_lowercase())
    };
    let rules: Vec<_> = list(RULES).iter().chain(list(NAT_RULES)).collect();
    for (position, rule) in rules.iter().enumerate() {
        if let Some(other) = rules[..position].iter().find(|it| listens_at(it) == listens_at(rule))
        {
            let message = format!(
                "Rules {} and {} of {id} use the same frontend IP configuration, protocol and port.",
                other["name"], rule["name"]
            );
            return Err(Error::new(400, "RulesUseSameFrontendPortAndProtocol", message));
        }
    }
    Ok(())
}
