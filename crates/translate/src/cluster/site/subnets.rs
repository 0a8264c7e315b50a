//! The subnets, and what is attached to each.

use capaso_api::cluster as api;
use capaso_aso::ArmId;
use capaso_plan::Problem;

use super::{Site, network_id};
use crate::fields::text;
use crate::names::segment;

const FIELD: &str = "spec.networkSpec.subnets";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    ControlPlane,
    Node,
    /// Both of the above.
    Cluster,
    Bastion,
}

impl Role {
    const ALL: [Self; 4] = [Self::ControlPlane, Self::Node, Self::Cluster, Self::Bastion];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::ControlPlane => "control-plane",
            Self::Node => "node",
            Self::Cluster => "cluster",
            Self::Bastion => "bastion",
        }
    }
}

pub(crate) struct Subnet {
    pub id: ArmId,
    pub role: Role,
    /// What it is created with. One that was brought may have others.
    pub cidrs: Vec<String>,
    /// Whether its NICs get an IPv6 address as well.
    pub ipv6: bool,
    pub security_group: Option<ArmId>,
    pub route_table: Option<ArmId>,
    pub nat_gateway: Option<ArmId>,
    /// Its path in the spec, and what stands there.
    pub field: String,
    pub spec: api::Subnet,
}

impl Subnet {
    /// The name of a pin of this subnet. It goes by name, since positions change.
    pub(in crate::cluster) fn pin(&self, what: &str) -> String {
        pin(self.id.name(), what)
    }
}

fn pin(subnet: &str, what: &str) -> String {
    format!("{FIELD}[{subnet}].{what}")
}

/// A subnet before its defaults.
struct Draft {
    name: String,
    role: Role,
    field: String,
    spec: api::Subnet,
}

pub(super) fn resolve(site: &mut Site, owner: &str) -> Result<(), Problem> {
    let mut drafts = written(site, owner)?;
    add_implicit(site, owner, &mut drafts);
    if let Some(bastion) = &site.spec.bastion_spec.azure_bastion {
        drafts.push(Draft {
            name: text(&bastion.subnet.name).unwrap_or("AzureBastionSubnet").to_owned(),
            role: Role::Bastion,
            field: "spec.bastionSpec.azureBastion.subnet".to_owned(),
            spec: bastion.subnet.clone(),
        });
    }
    let is_current = |key: &str| drafts.iter().any(|it| key.starts_with(&pin(&it.name, "")));
    site.pins.0.retain(|key, _| !key.starts_with(FIELD) || is_current(key));
    number_node_subnets(site, &drafts);

    // The cloud provider writes pod routes to the first node subnet's table alone, and the control
    // plane needs them too.
    let first = drafts.iter().find(|it| matches!(it.role, Role::Node | Role::Cluster));
    let pod_routes = first.map(|it| match (text(&it.spec.route_table.name), it.role) {
        (Some(name), _) => name.to_owned(),
        (None, Role::Node) => format!("{owner}-node-routetable"),
        (None, _) => format!("{owner}-routetable"),
    });
    for draft in drafts {
        let subnet = with_defaults(site, owner, draft, &pod_routes.clone().unwrap_or_default())?;
        if site.subnets.iter().any(|other| other.id == subnet.id) {
            let remedy = format!("another subnet is named {}; rename one", subnet.id.name());
            return Err(Problem::invalid(format!("{}.name", subnet.field), remedy));
        }
        site.subnets.push(subnet);
    }
    Ok(())
}

fn written(site: &Site, owner: &str) -> Result<Vec<Draft>, Problem> {
    let mut nodes = 0;
    let drafts = site.spec.network_spec.subnets.iter().enumerate().map(|(index, spec)| {
        let field = format!("{FIELD}[{index}]");
        let role = Role::ALL.into_iter().find(|it| it.as_str() == spec.role).ok_or_else(|| {
            let remedy = "must be control-plane, node, cluster or bastion";
            Problem::invalid(format!("{field}.role"), remedy)
        })?;
        nodes += usize::from(role == Role::Node);
        let name = text(&spec.name).map(str::to_owned).unwrap_or_else(|| match role {
            Role::ControlPlane => format!("{owner}-controlplane-subnet"),
            Role::Node => format!("{owner}-node-subnet-{nodes}"),
            Role::Cluster => format!("{owner}-subnet"),
            Role::Bastion => "AzureBastionSubnet".to_owned(),
        });
        Ok(Draft { name, role, field, spec: spec.clone() })
    });
    drafts.collect()
}

/// Adds a subnet for each role that has none. It stays when one is added later, since machines are
/// in it, until the spec has named it and so taken it over.
fn add_implicit(site: &mut Site, owner: &str, drafts: &mut Vec<Draft>) {
    let roles = [
        (Role::ControlPlane, "controlplane", site.spec.control_plane_enabled),
        (Role::Node, "node", true),
    ];
    for (role, word, needed) in roles {
        let name = format!("{owner}-{word}-subnet");
        let pinned = site.pins.0.remove(&pin(&name, "implicit")).is_some();
        let lacking = needed && !drafts.iter().any(|it| [role, Role::Cluster].contains(&it.role));
        let taken_over = drafts.iter().any(|it| it.role == role && it.name == name);
        if lacking || (pinned && !taken_over) {
            site.pins.0.insert(pin(&name, "implicit"), "true".to_owned());
            if role == Role::Node {
                site.pins.0.insert(pin(&name, "number"), "0".to_owned());
            }
            let field = format!("{FIELD}[{name}]");
            drafts.push(Draft { name, role, field, spec: api::Subnet::default() });
        }
    }
}

/// The number in a node subnet's default range and NAT gateway. The implicit subnet has 0.
fn number(site: &Site, subnet: &str) -> Option<usize> {
    site.pins.0.get(&pin(subnet, "number"))?.parse().ok()
}

/// A node subnet's number is its position when it is first seen, or the next that is free.
fn number_node_subnets(site: &mut Site, drafts: &[Draft]) {
    let nodes = || drafts.iter().filter(|it| it.role == Role::Node);
    for (position, draft) in (1..).zip(nodes()) {
        if number(site, &draft.name).is_none() {
            let taken: Vec<_> =
                nodes().filter_map(|it| Some(number(site, &it.name)?.max(1))).collect();
            let free = (position..).find(|it| !taken.contains(it)).unwrap_or(position);
            site.pins.0.insert(pin(&draft.name, "number"), free.to_string());
        }
    }
}

fn with_defaults(
    site: &mut Site,
    owner: &str,
    Draft { name, role, field, spec }: Draft,
    pod_routes: &str,
) -> Result<Subnet, Problem> {
    let number = number(site, &name).unwrap_or_default();
    let suffix = if number == 0 { String::new() } else { format!("-{number}") };
    let named = |word: &str| format!("{owner}-{word}");
    let none = String::new;
    let (cidr, security_group, route_table, nat_gateway) = match role {
        Role::ControlPlane => {
            let given = text(&spec.route_table.name);
            let routes = site.pins.or_default(&pin(&name, "routeTable.name"), given, pod_routes);
            ("10.0.0.0/16".to_owned(), named("controlplane-nsg"), routes, none())
        }
        Role::Node => (
            format!("10.{}.0.0/16", number.max(1)),
            named("node-nsg"),
            named("node-routetable"),
            named(&format!("node-natgw{suffix}")),
        ),
        Role::Cluster => {
            ("10.0.0.0/16".to_owned(), named("nsg"), named("routetable"), named("natgw"))
        }
        Role::Bastion => ("10.255.255.224/27".to_owned(), none(), none(), none()),
    };

    let has_ipv6 = |cidrs: &[String]| cidrs.iter().any(|cidr| cidr.contains(':'));
    let nat_gateway = match (role, text(&spec.nat_gateway.name)) {
        (Role::Bastion, _) => none(),
        (Role::ControlPlane, given) => given.unwrap_or_default().to_owned(),
        // A NAT gateway knows only IPv4, and an ID says that the subnet has its own way out.
        (_, given) => {
            let suits = !has_ipv6(&spec.cidr_blocks) && text(&spec.id).is_none();
            let default = if suits { nat_gateway } else { none() };
            site.pins.or_default(&pin(&name, "natGateway.name"), given, &default)
        }
    };
    let (cidrs, ipv6) = match (spec.cidr_blocks.as_slice(), site.pins.0.get(&pin(&name, "ipv6"))) {
        ([], Some(found)) => (vec![cidr], found == "true"),
        ([], None) => (vec![cidr], has_ipv6(&site.vnet_cidrs)),
        (given, _) => (given.to_vec(), has_ipv6(given)),
    };

    let attached = |group: &ArmId, r#type: &str, block: &str, name: &str| {
        let id = || network_id(group, r#type, &format!("{field}.{block}.name"), name);
        (!name.is_empty()).then(id).transpose()
    };
    let security_group = text(&spec.security_group.name).unwrap_or(&security_group);
    let route_table = text(&spec.route_table.name).unwrap_or(&route_table);
    let beside = &site.vnet_group;
    Ok(Subnet {
        id: site.vnet.nested("subnets", segment(&format!("{field}.name"), &name)?),
        security_group: attached(beside, "networkSecurityGroups", "securityGroup", security_group)?,
        route_table: attached(beside, "routeTables", "routeTable", route_table)?,
        nat_gateway: attached(&site.group, "natGateways", "natGateway", &nat_gateway)?,
        role,
        cidrs,
        ipv6,
        field,
        spec,
    })
}
