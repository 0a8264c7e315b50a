//! The rule that leads from a port of the API load balancer to a control plane machine's SSH.

use capaso_aso::ArmId;
use capaso_aso::kind::{LOAD_BALANCER, NAT_RULE};
use capaso_aso::status::{LoadBalancer, NatRule};
use capaso_plan::{Claim, Entry, Kind, Problem};
use serde_json::json;

use super::vm::{Vm, link, resource};
use crate::kinds;
use crate::pins::Pins;

const PORT: &str = "sshPort";

pub(super) fn entry(vm: &mut Vm) -> Result<Option<Entry>, Problem> {
    let home = vm.home;
    let api = home.site().and_then(|site| site.api.as_ref()).filter(|_| vm.order.control_plane);
    let Some((api, frontend)) = api.and_then(|api| Some((api, api.frontends.first()?))) else {
        return Ok(None);
    };
    let id = api.id.nested("inboundNatRules", vm.name());
    let chosen: i64 = vm.pinned(PORT, |vm| free_port(vm, &api.id))?.parse().unwrap_or_default();
    let child = vm.seen.resource(&Kind::aso(NAT_RULE), &id);
    let azures = child.and_then(|it| it.observed::<NatRule>()?.frontend_port);
    if let Some(port) = azures {
        vm.pins.0.insert(PORT.to_owned(), port.to_string());
    }
    let spec = json!({
        "frontendIPConfiguration": link(Some(frontend.id.as_str())),
        "frontendPort": azures.unwrap_or(chosen),
        "backendPort": 22,
        "protocol": "Tcp",
        "enableFloatingIP": false,
        "idleTimeoutInMinutes": 4,
    });
    let entry = resource(vm.seen, NAT_RULE, &id, "InboundNATRulesReady", spec);
    // It has no tags, and is named for the VM: whoever owns that owns the rule.
    let claim = if vm.child.as_ref().is_some_and(|it| it.is_owned()) {
        Claim::Adopted
    } else {
        Claim::Parent
    };
    Ok(Some(Entry { claim, ..entry }))
}

/// Machines choose in turn, since a pass that meets a sibling's unconfirmed pin waits for it.
fn free_port(vm: &Vm, balancer: &ArmId) -> Result<String, Problem> {
    let siblings = vm.seen.in_cluster(kinds::AZURE_MACHINE);
    let mut taken: Vec<String> =
        siblings.iter().filter_map(|it| Pins::of(it).0.remove(PORT)).collect();
    let balancer = vm.seen.resource(&Kind::aso(LOAD_BALANCER), balancer);
    let rules = balancer.and_then(|it| it.observed::<LoadBalancer>()).unwrap_or_default();
    let ports = rules.inbound_nat_rules.iter().filter_map(|rule| rule.frontend_port);
    taken.extend(ports.map(|port| port.to_string()));
    let mut ports = std::iter::once(22).chain(2201..2220).map(|port: u16| port.to_string());
    ports.find(|port| !taken.contains(port)).ok_or_else(|| {
        let message = "the API load balancer has no SSH port left of 22 and 2201 to 2219; \
            remove a control plane machine, or an inbound NAT rule";
        Problem::failed("NoFreePort", message)
    })
}
