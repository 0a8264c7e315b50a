//! A VM's network interfaces. The cloud provider adds them to its load balancers, so they freeze.

use capaso_api::machine::{NetworkInterface, VmSpec};
use capaso_aso::ArmId;
use capaso_aso::kind::NETWORK_INTERFACE;
use capaso_plan::{Entry, Event, Intent, Plan, Problem};
use serde_json::{Value, json};

use super::home::Ground;
use super::vm::{Vm, link};

/// The pin of the number of addresses that pods on AKS need.
pub(super) const ADDRESSES: &str = "privateIPConfigs";
const ACCELERATED: &str = "acceleratedNetworking";
/// Azure's limit for one interface.
const MOST_ADDRESSES: i64 = 256;

/// The interfaces of the spec. The older single fields describe the first.
fn described(spec: &VmSpec) -> Vec<NetworkInterface> {
    let mut all = spec.network_interfaces.clone();
    if all.is_empty() {
        all.push(NetworkInterface::default());
    }
    if let Some(first) = all.first_mut() {
        first.subnet_name = first.subnet_name.take().or(spec.subnet_name.clone());
        first.accelerated_networking = first.accelerated_networking.or(spec.accelerated_networking);
    }
    all
}

fn field(vm: &Vm, index: usize) -> String {
    format!("{}.networkInterfaces[{index}]", vm.order.field)
}

pub(super) fn subnet(vm: &mut Vm, index: usize) -> Result<ArmId, Problem> {
    let (nic, field) = (described(&vm.spec.vm).get(index).cloned(), field(vm, index));
    if let Some(named) = vm.home.named_subnet(&field, &nic.unwrap_or_default())? {
        return Ok(named);
    }
    let default = |vm: &Vm| Ok(vm.home.default_subnet(&field, vm.order.control_plane)?.to_string());
    vm.pinned("subnet", default).map(ArmId::new)
}

pub(super) fn entries(
    vm: &mut Vm,
    address: Option<&Entry>,
    rule: Option<&Entry>,
    plan: &mut Plan,
) -> Result<Vec<Entry>, Problem> {
    let all = described(&vm.spec.vm);
    let mut entries = Vec::new();
    for (index, nic) in all.iter().enumerate() {
        let suffix = if all.len() > 1 { format!("-{index}") } else { String::new() };
        let name = format!("{}-nic{suffix}", vm.name());
        let id = vm.home.group.resource("Microsoft.Network/networkInterfaces", &name);
        let subnet = subnet(vm, index)?;
        let accelerated = match nic.accelerated_networking {
            Some(given) => given,
            None => vm.pinned(ACCELERATED, |vm| can_accelerate(vm, plan))? == "true",
        };

        let mut configurations = configurations(vm, &name, &subnet, addresses(vm, index, nic)?);
        let first = index == 0;
        let pools = if first { pools(vm, &subnet) } else { Vec::new() };
        // As with CAPZ, both are made and left unattached on the machines that cannot use them.
        let address = address.filter(|_| first && !vm.order.control_plane).map(|it| &it.id);
        let is_public =
            vm.home.site().and_then(|it| it.api.as_ref()).is_some_and(|it| !it.is_internal());
        let rule = rule.filter(|_| first && is_public).map(|it| &it.id);
        if let Some(primary) = configurations.first_mut() {
            primary["loadBalancerBackendAddressPools"] =
                pools.iter().map(|pool| link(Some(pool.as_str()))).collect();
            primary["loadBalancerInboundNatRules"] = json!([link(rule.map(ArmId::as_str))]);
            primary["publicIPAddress"] = link(address.map(ArmId::as_str));
        }
        let spec = json!({
            "extendedLocation": vm.edge_zone(),
            "enableAcceleratedNetworking": accelerated,
            "enableIPForwarding": vm.spec.enable_ip_forwarding.unwrap_or_default(),
            "dnsSettings": {"dnsServers": first.then_some(&vm.spec.dns_servers)},
            "ipConfigurations": configurations,
        });
        let mut entry = Entry {
            intent: Intent::Once,
            prerequisites: address.into_iter().chain(rule).cloned().collect(),
            ..vm.in_group(NETWORK_INTERFACE, &id, "NetworkInterfacesReady", None, spec)
        };
        if let Some(site) = vm.home.managed_site() {
            let subnet = site.subnets.iter().map(|it| it.id.clone()).filter(|it| *it == subnet);
            vm.await_others(&mut entry, subnet.chain(pools.iter().filter_map(ArmId::parent)));
        }
        entries.push(entry);
    }
    Ok(entries)
}

fn addresses(vm: &Vm, index: usize, nic: &NetworkInterface) -> Result<i64, Problem> {
    let for_pods = vm.pins.0.get(ADDRESSES).and_then(|it| it.parse().ok()).filter(|_| index == 0);
    let count = nic.private_ip_configs.filter(|count| *count > 1).or(for_pods).unwrap_or(1);
    if count > MOST_ADDRESSES {
        let remedy = format!("comes to {count}, and Azure allows {MOST_ADDRESSES} on an interface");
        return Err(Problem::invalid(format!("{}.privateIPConfigs", field(vm, index)), remedy));
    }
    Ok(count)
}

fn configurations(vm: &Vm, name: &str, subnet: &ArmId, count: i64) -> Vec<Value> {
    let in_subnet = link(Some(subnet.as_str()));
    let ipv4 = (0..count).map(|index| {
        json!({
            "name": if index == 0 { "pipConfig".to_owned() } else { format!("{name}-{index}") },
            "primary": index == 0,
            "privateIPAllocationMethod": "Dynamic",
            "subnet": in_subnet,
        })
    });
    let mut subnets = vm.home.site().into_iter().flat_map(|site| &site.subnets);
    let ipv6 = subnets.any(|it| it.id == *subnet && it.ipv6).then(|| {
        json!({
            "name": "ipConfigv6",
            "primary": false,
            "privateIPAddressVersion": "IPv6",
            "subnet": in_subnet,
        })
    });
    ipv4.chain(ipv6).collect()
}

/// The backend pools of the first address.
fn pools(vm: &Vm, subnet: &ArmId) -> Vec<ArmId> {
    let site = match &vm.home.ground {
        Ground::SelfManaged { site, .. } => site,
        Ground::Aks(aks) => return aks.outbound_pool().into_iter().collect(),
    };
    let balancers = if vm.order.control_plane {
        let is_internal = site.api.as_ref().is_some_and(|api| api.is_internal());
        let second = if is_internal { &site.control_plane_outbound } else { &site.internal_api };
        vec![&site.api, second]
    } else {
        let has_gateway =
            site.subnets.iter().any(|it| it.id == *subnet && it.nat_gateway.is_some());
        let has_way_out = has_gateway || vm.spec.allocate_public_ip == Some(true);
        if has_way_out { Vec::new() } else { vec![&site.node_outbound] }
    };
    balancers.into_iter().flatten().map(|balancer| balancer.pool.clone()).collect()
}

fn can_accelerate(vm: &Vm, plan: &mut Plan) -> Result<String, Problem> {
    let (catalogue, size) = (vm.home.settings.catalogue.read(vm.seen.view)?, &vm.spec.vm.vm_size);
    let known = catalogue.size(vm.order.location, size).and_then(|it| it.accelerated_networking);
    if known.is_none() {
        plan.events.push(Event {
            cause: (*vm.seen.owner.key).clone(),
            warning: true,
            reason: "UnknownSize",
            message: format!(
                "accelerated networking stays off, since the catalogue does not say whether {size} \
                 has it; set acceleratedNetworking, or {}",
                catalogue.remedy()
            ),
        });
    }
    Ok(known.unwrap_or_default().to_string())
}
