//! The bastion host, with its public IP.

use capaso_aso::kind::BASTION;
use capaso_plan::Problem;
use serde_json::json;

use super::draft::{Draft, Standing};
use super::site::network_id;
use super::{PublicIp, public_ip};
use crate::fields::text;
use crate::network::link;
use crate::tags::{self, Tags};

const FIELD: &str = "spec.bastionSpec.azureBastion";

pub(super) fn add(draft: &mut Draft) -> Result<(), Problem> {
    let (seen, site) = (draft.seen, draft.site);
    let Some((bastion, subnet)) =
        site.spec.bastion_spec.azure_bastion.as_ref().zip(site.subnets.last())
    else {
        return Ok(());
    };
    let default = format!("{}-azure-bastion", seen.owner.key.name);
    let name = text(&bastion.name).unwrap_or(&default);
    let id = network_id(&site.group, "bastionHosts", &format!("{FIELD}.name"), name)?;
    let field = format!("{FIELD}.publicIP");
    let ip = site.described_ip(&field, &bastion.public_ip, &format!("{default}-pip"))?;
    let ip = PublicIp { in_edge_zone: false, ..ip };
    let standing = draft.standing(BASTION, &id);
    draft.attach(public_ip::entry(seen, site, &ip), standing);

    let spec = json!({
        "sku": {"name": bastion.sku},
        "enableTunneling": bastion.enable_tunneling,
        "dnsName": format!("{}-bastion", name.to_lowercase()),
        "ipConfigurations": [{
            "name": format!("{name}-bastionIP"),
            "subnet": link(&subnet.id),
            "publicIPAddress": link(&ip.id),
            "privateIPAllocationMethod": "Dynamic",
        }],
        // CAPZ gives it no `additionalTags`.
        "tags": tags::of(seen.cluster_name(), Some(name), Some("Bastion"), &Tags::new()),
    });
    let mut entry = draft.place.in_group(BASTION, &id, "BastionHostReady", spec);
    if standing != Standing::Brought {
        entry.prerequisites.extend([subnet.id.clone(), ip.id]);
    }
    draft.add(entry);
    Ok(())
}
