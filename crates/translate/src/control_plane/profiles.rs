//! The fields of a ManagedCluster, as the control plane's spec gives them.

use std::net::IpAddr;

use capaso_api::capi::{ClusterNetwork, NetworkRanges};
use capaso_api::{
    AutoscalerProfile, AzureManagedControlPlaneSpec, LoadBalancerProfile, SecurityProfile,
};
use capaso_aso::reference;
use capaso_plan::Problem;
use ipnet::IpNet;
use serde_json::{Value, json};

use super::site::Site;
use crate::aks::version;
use crate::fields::{text, without_empty_text};

pub(super) fn spec(site: &Site, ranges: &ClusterNetwork) -> Result<Value, Problem> {
    let (spec, name) = (&site.spec, site.id.name());
    if spec.location.trim().is_empty() {
        return Err(Problem::invalid(
            "spec.location",
            "is empty; name a region, such as westeurope",
        ));
    }
    if name.len() > 63 || name.contains('.') {
        let remedy = "is also the AKS cluster's name, so it takes up to 63 characters and no dot";
        return Err(Problem::invalid("metadata.name", remedy));
    }
    let node_group = format!("MC_{}_{name}_{}", site.group.name(), spec.location);
    let identity = spec.identity.clone().unwrap_or_default();
    let assigned = text(&identity.user_assigned_identity_resource_id)
        .filter(|_| identity.r#type == "UserAssigned");
    let tier = match spec.sku.as_ref().map_or("", |sku| &sku.tier) {
        "" => "Free",
        "Paid" => "Standard",
        tier => tier,
    };
    let entra = spec.aad_profile.as_ref().map(|it| {
        // CAPZ has one switch for both.
        json!({"managed": it.managed, "enableAzureRBAC": it.managed, "adminGroupObjectIDs": it.admin_group_object_ids})
    });
    let mut fields = without_empty_text(json!({
        "location": spec.location,
        "kubernetesVersion": version::without_v(&spec.version),
        "dnsPrefix": text(&spec.dns_prefix).unwrap_or(name),
        "nodeResourceGroup": text(&spec.node_resource_group_name).unwrap_or(&node_group),
        "enableRBAC": true,
        "sku": {"name": "Base", "tier": tier},
        "servicePrincipalProfile": {"clientId": "msi"},
        "identity": {"type": identity.r#type, "userAssignedIdentities": [{"reference": reference(assigned)}]},
        "identityProfile": {
            "kubeletidentity": {"resourceReference": reference(text(&spec.kubelet_user_assigned_identity))},
        },
        "disableLocalAccounts": entra.as_ref().and(spec.disable_local_accounts),
        "aadProfile": entra,
        "oidcIssuerProfile": {"enabled": spec.oidc_issuer_profile.as_ref().is_some_and(|it| it.enabled)},
        "networkProfile": network(spec, ranges)?,
        "apiServerAccessProfile": spec.api_server_access_profile,
        "httpProxyConfig": spec.http_proxy_config,
        "autoUpgradeProfile": spec.auto_upgrade_profile,
        "autoScalerProfile": spec.autoscaler_profile.as_ref().map(autoscaler),
        "securityProfile": spec.security_profile.as_ref().map(security),
    }));
    let addons = spec.addon_profiles.iter();
    fields["addonProfiles"] = addons
        .map(|it| (it.name.clone(), json!({"enabled": it.enabled, "config": it.config})))
        .collect();
    Ok(fields)
}

fn network(spec: &AzureManagedControlPlaneSpec, ranges: &ClusterNetwork) -> Result<Value, Problem> {
    let services = only_range("services", &ranges.services)?;
    let pods = only_range("pods", &ranges.pods)?;
    Ok(json!({
        "networkPlugin": spec.network_plugin,
        "networkPluginMode": spec.network_plugin_mode,
        "networkPolicy": spec.network_policy,
        "networkDataplane": spec.network_dataplane,
        "outboundType": spec.outbound_type,
        "loadBalancerSku": spec.load_balancer_sku.to_lowercase(),
        "loadBalancerProfile": spec.load_balancer_profile.as_ref().map(load_balancer),
        "podCidr": pods.map(|range| range.to_string()),
        "serviceCidr": services.map(|range| range.to_string()),
        "dnsServiceIP": dns_address(text(&spec.dns_service_ip), services)?,
    }))
}

fn only_range(name: &str, ranges: &NetworkRanges) -> Result<Option<IpNet>, Problem> {
    let invalid = |remedy: &str| {
        Problem::invalid(format!("spec.clusterNetwork.{name}.cidrBlocks of the Cluster"), remedy)
    };
    match ranges.cidr_blocks.as_slice() {
        [] => Ok(None),
        [range] => {
            range.parse().map(Some).map_err(|_| invalid("must be a range such as 192.168.0.0/16"))
        }
        _ => Err(invalid(
            "takes one range on AKS; set further ones with spec.asoManagedClusterPatches",
        )),
    }
}

fn dns_address(given: Option<&str>, services: Option<IpNet>) -> Result<Option<IpAddr>, Problem> {
    let Some(given) = given else {
        return Ok(services.map(|range| match range.addr() {
            IpAddr::V4(address) => IpAddr::V4((address.to_bits() & !0xff | 10).into()),
            IpAddr::V6(address) => IpAddr::V6((address.to_bits() & !0xff | 10).into()),
        }));
    };
    let address =
        given.parse().ok().filter(|it: &IpAddr| services.is_some_and(|range| range.contains(it)));
    address.map(Some).ok_or_else(|| {
        let remedy = "must be an address in spec.clusterNetwork.services.cidrBlocks of the Cluster";
        Problem::invalid("spec.dnsServiceIP", remedy)
    })
}

fn load_balancer(profile: &LoadBalancerProfile) -> Value {
    let references = |ids: &[String]| -> Value {
        ids.iter().map(|id| json!({"reference": reference(Some(id))})).collect()
    };
    json!({
        "managedOutboundIPs": {"count": profile.managed_outbound_ips},
        "outboundIPs": {"publicIPs": references(&profile.outbound_ips)},
        "outboundIPPrefixes": {"publicIPPrefixes": references(&profile.outbound_ip_prefixes)},
        "allocatedOutboundPorts": profile.allocated_outbound_ports,
        "idleTimeoutInMinutes": profile.idle_timeout_in_minutes,
    })
}

/// The same settings, under names in kebab case.
fn autoscaler(profile: &AutoscalerProfile) -> Value {
    let kebab = |name: &str| -> String {
        let letters = name
            .chars()
            .flat_map(|it| [it.is_uppercase().then_some('-'), Some(it.to_ascii_lowercase())]);
        letters.flatten().collect()
    };
    // An empty string keeps the schema from filling in its default.
    let (settings, defaults) = (json!(profile), json!(AutoscalerProfile::default()));
    let settings = settings.as_object().into_iter().flatten();
    settings
        .map(|(name, it)| (kebab(name), if it == "" { &defaults[name] } else { it }.clone()))
        .collect()
}

fn security(profile: &SecurityProfile) -> Value {
    json!({
        "azureKeyVaultKms": profile.azure_key_vault_kms.as_ref().map(|kms| json!({
            "enabled": kms.enabled,
            "keyId": kms.key_id,
            "keyVaultNetworkAccess": match kms.key_vault_network_access.as_str() {
                "" => "Public",
                access => access,
            },
            "keyVaultResourceReference": reference(text(&kms.key_vault_resource_id)),
        })),
        "defender": profile.defender.as_ref().map(|defender| json!({
            "logAnalyticsWorkspaceResourceReference": reference(Some(&defender.log_analytics_workspace_resource_id)),
            "securityMonitoring": {"enabled": defender.security_monitoring.enabled},
        })),
        "imageCleaner": profile.image_cleaner,
        "workloadIdentity": profile.workload_identity,
    })
}
