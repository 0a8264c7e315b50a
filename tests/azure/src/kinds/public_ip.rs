//! Public IP addresses. They are made up, from ranges that are never routed.

use std::net::{Ipv4Addr, Ipv6Addr};

use serde_json::{Value, json};

use super::{Kind, Style};
use crate::cloud::Cloud;
use crate::id::Id;
use crate::json::{self, text};
use crate::message::Error;
use crate::reference;
use crate::store::{Resource, Store};

pub const TYPE: &str = "Microsoft.Network/publicIPAddresses";

pub struct PublicIp;

impl Kind for PublicIp {
    fn style(&self) -> Style {
        Style::NETWORK_AT_REST
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        let properties = &body["properties"];
        if let Some(old) = store.get(id) {
            super::check_idle(old)?;
            super::keep_zones(old, body)?;
            json::keep_immutable(&old.body, body, &["publicIPAddressVersion"])?;
        }
        if body["sku"]["name"] == "Standard" && properties["publicIPAllocationMethod"] != "Static" {
            let message = format!("Standard sku publicIp {id} must have AllocationMethod Static.");
            return Err(Error::new(400, "StandardSkuPublicIPAddressesMustBeStatic", message));
        }
        match properties["dnsSettings"]["domainNameLabel"].as_str() {
            Some(label) if !is_label(label) => {
                let message = format!(
                    "The domain name label {label} is invalid. It must conform to the following \
                     regular expression: ^[a-z][a-z0-9-]{{1,61}}[a-z0-9]$."
                );
                Err(Error::new(400, "InvalidDomainNameLabel", message))
            }
            _ => reference::check(store, id, body),
        }
    }

    fn write(&self, store: &mut Store, id: &Id, mut body: Value) {
        let defaults = json!({
            "sku": {"name": "Basic", "tier": "Regional"},
            "properties": {"publicIPAddressVersion": "IPv4", "idleTimeoutInMinutes": 4, "ipTags": []},
        });
        json::fill(&mut body, defaults);
        let location = text(&body["location"]).to_owned();
        let properties = &mut body["properties"];
        if let Some(label) = properties["dnsSettings"]["domainNameLabel"].as_str() {
            let domain = Cloud::of_location(&location).public_ip_domain;
            properties["dnsSettings"]["fqdn"] = format!("{label}.{location}.{domain}").into();
        }
        let number = id.number("address");
        properties["ipAddress"] = match properties["publicIPAddressVersion"] == "IPv6" {
            true => Ipv6Addr::from(0x2001_0db8 << 96 | number >> 32).to_string().into(),
            false => Ipv4Addr::from(0xc612_0000 | (number >> 111) as u32).to_string().into(),
        };
        store.put(id, body);
    }

    fn in_use(&self) -> Option<(u16, &'static str)> {
        Some((400, "PublicIPAddressCannotBeDeleted"))
    }
}

/// Refuses a body that takes an address which another resource has.
pub fn check_free(store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
    let is_other = |user: &&Resource| user.id != *id;
    reference::all(id, body).iter().filter(|used| used.is_a(TYPE)).try_for_each(|ip| {
        store.users(ip).find(is_other).map_or(Ok(()), |user| {
            let message = format!("Resource {id} references {ip}, which {} uses.", user.id);
            Err(Error::new(400, "PublicIPAddressInUse", message))
        })
    })
}

fn is_label(label: &str) -> bool {
    (3..=63).contains(&label.len())
        && label.starts_with(|c: char| c.is_ascii_lowercase())
        && !label.ends_with('-')
        && label.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
}
