//! NAT gateways, each with its public IP.

use capaso_aso::kind::NAT_GATEWAY;
use capaso_plan::Problem;
use serde_json::json;

use super::draft::{Draft, Standing};
use super::subnet::{Attachment, attachments};
use super::{PublicIp, public_ip};
use crate::network::link;

pub(super) fn add(draft: &mut Draft) -> Result<(), Problem> {
    for Attachment { id, first, users, .. } in attachments(draft, |it| &it.nat_gateway) {
        let (described, field) = (&first.spec.nat_gateway, format!("{}.natGateway", first.field));
        let default = format!("pip-{}", id.name());
        let ip = draft.site.described_ip(&format!("{field}.ip"), &described.ip, &default)?;
        let ip = PublicIp { in_edge_zone: false, ..ip };
        let standing = draft.standing_for(NAT_GATEWAY, id, users);
        draft.attach(public_ip::entry(draft.seen, draft.site, &ip), standing);

        let spec = json!({
            "sku": {"name": "Standard"},
            "publicIpAddresses": [link(&ip.id)],
            "zones": described.zones,
            "tags": draft.place.tags_of(Some(id.name()), None),
        });
        let mut entry = draft.place.in_group(NAT_GATEWAY, id, "NATGatewaysReady", spec);
        if standing != Standing::Brought {
            entry.prerequisites.push(ip.id);
        } else if users == Standing::Brought && described.name.is_some() {
            draft.unapplied.push(field);
        }
        draft.attach(entry, users);
    }
    Ok(())
}
