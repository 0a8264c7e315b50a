//! A public IP address.

use capaso_aso::kind::PUBLIC_IP;
use capaso_plan::{Entry, Observed};
use serde_json::{Value, json};

use super::{PublicIp, Site};

pub(crate) fn entry(seen: &Observed, site: &Site, ip: &PublicIp) -> Entry {
    let place = site.place(seen);
    let ip_tags = ip.ip_tags.iter().map(|it| json!({"ipTagType": it.r#type, "tag": it.tag}));
    let spec = json!({
        "extendedLocation": site.spec.extended_location.as_ref().filter(|_| ip.in_edge_zone),
        "sku": {"name": "Standard"},
        "publicIPAllocationMethod": "Static",
        "publicIPAddressVersion": "IPv4",
        "dnsSettings": {
            "domainNameLabel": ip.dns_name.as_ref().and_then(|name| name.split('.').next()),
            "fqdn": ip.dns_name,
        },
        "ipTags": ip_tags.collect::<Value>(),
        "zones": if ip.zones.is_empty() { &site.zones } else { &ip.zones },
        "tags": place.tags_of(Some(ip.id.name()), None),
    });
    place.in_group(PUBLIC_IP, &ip.id, "PublicIPsReady", spec)
}
