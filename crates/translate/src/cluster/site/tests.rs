//! Defaults that must not move when the spec around them does.

use capaso_plan::keys;
use serde_json::{Value, json};

use super::*;

/// Resolves each `networkSpec` in turn, with the pins of the one before.
fn after(networks: &[Value]) -> Site {
    let settings = Settings { default_subscription: Some("sub".into()), ..Settings::default() };
    let step = |before: Option<Site>, network: &Value| {
        let pins = json!(before.map(|site| site.pins.0).unwrap_or_default()).to_string();
        let manifest = json!({
            "metadata": {"name": "shop", "annotations": {keys::PINNED: pins}},
            "spec": {"location": "westeurope", "networkSpec": network},
        });
        Some(resolve(&Object::from_manifest(&manifest).unwrap(), "shop", &settings).unwrap())
    };
    networks.iter().fold(None, step).unwrap()
}

fn nodes(names: &[&str]) -> Value {
    json!({"subnets": names.iter().map(|it| json!({"name": it, "role": "node"})).collect::<Value>()})
}

fn summary(site: &Site) -> Vec<String> {
    let line = |it: &Subnet| {
        let gateway = it.nat_gateway.as_ref().map_or("", ArmId::name);
        format!("{} {} {gateway}", it.id.name(), it.cidrs[0])
    };
    site.node_subnets().map(line).collect()
}

#[test]
fn a_subnet_keeps_its_defaults_when_another_goes_and_a_new_one_takes_free_ones() {
    let site = after(&[nodes(&["a", "b"]), nodes(&["b", "c"])]);
    let expected = ["b 10.2.0.0/16 shop-node-natgw-2", "c 10.3.0.0/16 shop-node-natgw-3"];
    assert_eq!(summary(&site), expected);
    assert!(!site.pins.0.keys().any(|key| key.contains("[a]")), "{:?}", site.pins.0);
}

#[test]
fn the_implicit_subnet_stays_until_the_spec_has_named_it() {
    let implicit = "shop-node-subnet 10.1.0.0/16 shop-node-natgw";
    let added = "a 10.2.0.0/16 shop-node-natgw-2";
    let steps = [json!({}), nodes(&["a"]), nodes(&["a", "shop-node-subnet"]), nodes(&["a"])];
    assert_eq!(summary(&after(&steps[..2])), [added, implicit]);
    assert_eq!(summary(&after(&steps[..3])), [added, implicit]);
    assert_eq!(summary(&after(&steps)), [added]);
}

#[test]
fn the_control_plane_keeps_its_route_table_when_another_subnet_comes_first() {
    let routed = |name: &str| json!({"name": name, "role": "node", "routeTable": {"name": name}});
    let site =
        after(&[json!({"subnets": [routed("a")]}), json!({"subnets": [routed("b"), routed("a")]})]);
    assert_eq!(site.control_plane_subnet().unwrap().route_table.as_ref().unwrap().name(), "a");
}

#[test]
fn the_load_balancer_that_ipv6_brought_stays_for_the_services_on_it() {
    let six = json!({"subnets": [{"name": "a", "role": "node", "cidrBlocks": ["fd00::/64"]}]});
    assert!(after(&[nodes(&["b"])]).node_outbound.is_none());
    assert!(after(&[six, nodes(&["b"]), nodes(&["b"])]).node_outbound.is_some());
}
