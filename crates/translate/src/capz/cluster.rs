//! An AzureCluster, as CAPZ stores it.

use capaso_api::AzureClusterSpec;
use capaso_plan::{Observed, Problem};
use serde_json::{Value, json};

use super::{each, fill};
use crate::cluster::{Address, LoadBalancer, Role, Subnet, resolve};
use crate::{Settings, fields};

const BASTION: &str = "/bastionSpec/azureBastion";

pub(super) fn write(seen: &Observed, settings: &Settings, spec: &mut Value) -> Result<(), Problem> {
    let site = resolve(&seen.owner, seen.cluster_name(), settings)?;
    fill(spec, "subscriptionID", &*site.subscription);
    fill(spec, "resourceGroup", site.group.name());
    fill(spec, "azureEnvironment", site.cloud.name);
    fill(spec, "networkSpec.vnet.name", site.vnet.name());
    fill(spec, "networkSpec.vnet.resourceGroup", site.vnet_group.name());
    fill(spec, "networkSpec.vnet.cidrBlocks", site.vnet_cidrs.clone());
    each(spec, "/networkSpec/vnet/peerings")
        .for_each(|it| fill(it, "resourceGroup", site.group.name()));

    let mut subnets: Vec<&Subnet> = site.subnets.iter().collect();
    if let Some((bastion, resolved)) =
        spec.pointer_mut(BASTION).and_then(|it| Some((it, subnets.pop()?)))
    {
        let name = format!("{}-azure-bastion", seen.owner.key.name);
        fill(bastion, "publicIP.name", format!("{name}-pip"));
        fill(bastion, "name", name);
        subnet(seen, resolved, &mut bastion["subnet"]);
    }
    // Those of the spec come first, in its order.
    let mut written: Vec<Value> = each(spec, "/networkSpec/subnets").map(Value::take).collect();
    written.resize(subnets.len(), json!({}));
    subnets.iter().zip(&mut written).for_each(|(resolved, it)| subnet(seen, resolved, it));
    let network = &mut spec["networkSpec"];
    network["subnets"] = written.into();

    if let Some(api) = &site.api {
        let described = &mut network["apiServerLB"];
        balancer(api, described);
        let has_private = each(described, "/frontendIPs").any(|it| it["privateIP"].is_string());
        if let Some(internal) = site.internal_api.as_ref().filter(|_| !has_private) {
            let all = [api, internal].into_iter().flat_map(frontends);
            described["frontendIPs"] = all.collect();
        }
    }
    let outbound = [
        ("nodeOutboundLB", &site.node_outbound),
        ("controlPlaneOutboundLB", &site.control_plane_outbound),
    ];
    for (field, resolved) in
        outbound.into_iter().filter_map(|(field, it)| Some((field, it.as_ref()?)))
    {
        let described = &mut network[field];
        // CAPZ writes these anew at each update, whatever the spec had.
        fields::set(described, "frontendIPs", Value::Null);
        fields::set(described, "frontendIPsCount", resolved.frontends.len().into());
        balancer(resolved, described);
    }
    Ok(())
}

fn subnet(seen: &Observed, resolved: &Subnet, described: &mut Value) {
    let child = seen.children.iter().find(|child| child.id == resolved.id);
    let is_brought = child.is_some_and(|child| !child.is_owned());
    let owns = |id: &capaso_aso::ArmId| {
        seen.children.iter().any(|child| child.id == *id && child.is_owned())
    };
    let status: Value = seen.owner.status();
    let mut published = status["subnets"].as_array().into_iter().flatten();
    let published = published.find(|it| it["name"] == resolved.id.name());

    fill(described, "name", resolved.id.name());
    fill(described, "role", resolved.role.as_str());
    fill(described, "cidrBlocks", published.map_or(Value::Null, |it| it["cidrBlocks"].clone()));
    fill(described, "cidrBlocks", resolved.cidrs.clone());
    fill(described, "securityGroup.name", resolved.security_group.as_ref().map(|it| it.name()));
    fill(described, "routeTable.name", resolved.route_table.as_ref().map(|it| it.name()));
    each(described, "/securityGroup/securityRules")
        .for_each(|rule| fill(rule, "direction", "Inbound"));
    match resolved.nat_gateway.as_ref().filter(|id| !is_brought || owns(id)) {
        Some(gateway) => {
            fill(described, "natGateway.name", gateway.name());
            fill(described, "natGateway.ip.name", format!("pip-{}", gateway.name()));
        }
        // Without this, CAPZ would make it a NAT gateway.
        None if matches!(resolved.role, Role::Node | Role::Cluster) => {
            fill(described, "id", resolved.id.as_str());
        }
        None => {}
    }
}

fn balancer(resolved: &LoadBalancer, described: &mut Value) {
    fill(described, "name", resolved.id.name());
    fill(described, "type", if resolved.is_internal() { "Internal" } else { "Public" });
    fill(described, "sku", "Standard");
    fill(described, "idleTimeoutInMinutes", resolved.idle_timeout);
    fill(described, "backendPool.name", resolved.pool.name());
    fill(described, "frontendIPs", frontends(resolved).collect::<Value>());
    let public = each(described, "/frontendIPs").filter(|it| it["publicIP"].is_object());
    for (frontend, ip) in public.zip(resolved.public_ips()) {
        fill(frontend, "publicIP.name", ip.id.name());
    }
}

fn frontends(balancer: &LoadBalancer) -> impl Iterator<Item = Value> {
    balancer.frontends.iter().map(|frontend| match &frontend.address {
        Address::Public(ip) => {
            json!({"name": frontend.id.name(), "publicIP": {"name": ip.id.name()}})
        }
        Address::Private { ip, .. } => json!({"name": frontend.id.name(), "privateIP": ip}),
    })
}

pub(super) fn obstacles(seen: &Observed) -> Vec<String> {
    let is_headless = seen.owner.spec().is_ok_and(|it: AzureClusterSpec| !it.control_plane_enabled);
    let why = "spec.controlPlaneEnabled: CAPZ fails on a cluster without an API load balancer";
    is_headless.then(|| why.to_owned()).into_iter().collect()
}
