//! Addresses that Azure would refuse, found before anything is made.

use std::net::IpAddr;

use capaso_plan::Problem;
use ipnet::IpNet;

use super::{Site, Subnet};

/// Checks the subnets whose ranges `cidrs` knows, against each other and the API address.
pub(super) fn check(
    site: &Site,
    cidrs: impl Fn(&Subnet) -> Option<Vec<String>>,
) -> Result<(), Problem> {
    check_list("spec.networkSpec.vnet", &site.vnet_cidrs)?;
    let mut known: Vec<(&Subnet, Vec<String>)> = Vec::new();
    for subnet in &site.subnets {
        let Some(ranges) = cidrs(subnet) else { continue };
        check_list(&subnet.field, &ranges)?;
        for (other, others) in &known {
            let Some((ours, theirs)) = overlap(&ranges, others) else { continue };
            // A range that the user wrote is the one to point at.
            let mut pair = [(subnet, ours), (other, theirs)];
            pair.sort_by_key(|(it, _)| it.spec.cidr_blocks.is_empty());
            let [(blamed, ours), (other, theirs)] = pair;
            let remedy = format!("{ours} overlaps {}; change one of them", describe(other, theirs));
            return Err(Problem::invalid(format!("{}.cidrBlocks", blamed.field), remedy));
        }
        known.push((subnet, ranges));
    }

    let home = site.control_plane_subnet().and_then(|it| Some((it, cidrs(it)?)));
    for (ip, field) in site.api.iter().chain(&site.internal_api).filter_map(|it| it.private_ip()) {
        check_address(field, ip, home.as_ref())?;
    }
    for subnet in &site.subnets {
        let home = known.iter().find(|(it, _)| it.id == subnet.id);
        for (index, endpoint) in subnet.spec.private_endpoints.iter().enumerate() {
            let field = format!("{}.privateEndpoints[{index}].privateIPAddresses", subnet.field);
            for ip in &endpoint.private_ip_addresses {
                check_address(&field, ip, home)?;
            }
        }
    }
    Ok(())
}

/// Checks that a subnet to be made with these ranges lies in the network.
pub(super) fn check_inside(site: &Site, subnet: &Subnet, cidrs: &[String]) -> Result<(), Problem> {
    let vnet = &site.vnet_cidrs;
    let inside = |range: IpNet| parsed(vnet).any(|(_, whole)| whole.contains(&range));
    match parsed(cidrs).find(|(_, range)| !inside(*range)) {
        Some((cidr, _)) => {
            let remedy = format!(
                "{} is outside the virtual network's {}; give a range inside that",
                describe(subnet, cidr),
                vnet.join(", ")
            );
            Err(Problem::invalid(format!("{}.cidrBlocks", subnet.field), remedy))
        }
        None => Ok(()),
    }
}

/// A range or address of each list, such that the two share an address.
pub(super) fn overlap<'a>(ours: &'a [String], theirs: &'a [String]) -> Option<(&'a str, &'a str)> {
    parsed(ours).find_map(|(text, range)| {
        let shared = |(_, other): &(_, IpNet)| range.contains(other) || other.contains(&range);
        Some((text, parsed(theirs).find(shared)?.0))
    })
}

fn parsed(texts: &[String]) -> impl Iterator<Item = (&str, IpNet)> {
    texts.iter().filter_map(|text| {
        let range = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        Some((text.as_str(), range.ok()?))
    })
}

fn check_list(block: &str, cidrs: &[String]) -> Result<(), Problem> {
    for (index, cidr) in cidrs.iter().enumerate() {
        let remedy = match overlap(&cidrs[index..=index], &cidrs[..index]) {
            _ if cidr.parse::<IpNet>().is_err() => {
                format!("{cidr:?} is not a range; write one such as 10.0.0.0/16")
            }
            Some((_, earlier)) => format!("{cidr} overlaps {earlier}; change one of them"),
            None => continue,
        };
        return Err(Problem::invalid(format!("{block}.cidrBlocks[{index}]"), remedy));
    }
    Ok(())
}

fn check_address(
    field: &str,
    text: &str,
    home: Option<&(&Subnet, Vec<String>)>,
) -> Result<(), Problem> {
    let ip: IpAddr = text
        .parse()
        .map_err(|_| Problem::invalid(field, format!("{text:?} is not an IP address")))?;
    match home {
        Some((subnet, cidrs)) if !parsed(cidrs).any(|(_, range)| range.contains(&ip)) => {
            let subnet = describe(subnet, &cidrs.join(", "));
            Err(Problem::invalid(field, format!("{ip} is outside {subnet}; give an address in it")))
        }
        _ => Ok(()),
    }
}

fn describe(subnet: &Subnet, cidrs: &str) -> String {
    let by_default = subnet.spec.cidr_blocks.is_empty() && subnet.cidrs == [cidrs];
    let default = if by_default { "the default range " } else { "" };
    format!("{default}{cidrs} of subnet {}", subnet.id.name())
}
