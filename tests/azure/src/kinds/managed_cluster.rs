//! AKS clusters. Their pools are stored as resources of their own, and listed inline by a GET.

use serde_json::{Value, json};

use super::agent_pool::{self, AgentPool};
use super::{Kind, aks};
use crate::cloud::Cloud;
use crate::id::Id;
use crate::json::{self, items, text};
use crate::message::Error;
use crate::store::{Resource, Store};
use crate::version::{self, Version};

pub const TYPE: &str = "Microsoft.ContainerService/managedClusters";

const IMMUTABLE: &[&str] = &[
    "apiServerAccessProfile.enablePrivateCluster",
    "diskEncryptionSetID",
    "dnsPrefix",
    "enableRBAC",
    "fqdnSubdomain",
    "linuxProfile.adminUsername",
    "linuxProfile.ssh",
    "networkProfile.dnsServiceIP",
    "networkProfile.loadBalancerSku",
    "networkProfile.serviceCidr",
    "nodeResourceGroup",
    "windowsProfile.adminUsername",
];

/// A load balancer profile has one of these.
const OUTBOUND_IPS: [&str; 3] = ["managedOutboundIPs", "outboundIPs", "outboundIPPrefixes"];

pub struct ManagedCluster;

impl Kind for ManagedCluster {
    fn inline_children(&self) -> Option<&'static str> {
        Some("agentPools")
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        let pools = inline_pools(id, &body["properties"]["agentPoolProfiles"]);
        match store.get(id) {
            Some(old) => check_update(store, old, body, &pools)?,
            None => check_create(store, id, body, &pools)?,
        }
        let cluster = updated(store, id, body.clone());
        let properties = &cluster["properties"];
        if properties["disableLocalAccounts"] == true && properties["aadProfile"]["managed"] != true
        {
            return Err(Error::new(
                400,
                "BadRequest",
                "disableLocalAccounts can only be set on a cluster with Entra integration.",
            ));
        }
        let version = check_version(store, id, body)?
            .or(Version::of(&properties["currentKubernetesVersion"]));
        pools
            .iter()
            .try_for_each(|(pool_id, pool)| agent_pool::check(store, pool_id, pool, version))
    }

    fn write(&self, store: &mut Store, id: &Id, mut body: Value) {
        let pools = json::take(&mut body["properties"], "agentPoolProfiles");
        let cluster = updated(store, id, body);
        let node_group = node_group(id, &cluster);
        if store.get(id).is_none() && store.get(&node_group).is_none() {
            store.put(
                &node_group,
                json!({"location": cluster["location"], "managedBy": id.to_string()}),
            );
            super::succeed(store, &node_group);
        }
        store.put(id, cluster);
        for (pool_id, pool) in inline_pools(id, &pools) {
            let state = if store.get(&pool_id).is_some() { "Updating" } else { "Creating" };
            AgentPool.write(store, &pool_id, pool);
            store.set_state(&pool_id, state);
        }
    }

    fn finish(&self, _store: &Store, id: &Id, body: &mut Value) {
        aks::reach_version(
            &mut body["properties"],
            "kubernetesVersion",
            "currentKubernetesVersion",
            None,
        );
        if !body["identity"].is_null() {
            let identities = format!(
                "{}/providers/Microsoft.ManagedIdentity/userAssignedIdentities",
                node_group(id, body)
            );
            let kubelet = json!({
                "resourceId": format!("{identities}/{}-agentpool", id.name()),
                "clientId": id.guid("kubelet client"),
                "objectId": id.guid("kubelet object"),
            });
            json::fill(
                &mut body["properties"],
                json!({"identityProfile": {"kubeletidentity": kubelet}}),
            );
        }
    }

    fn check_delete(&self, store: &Store, cluster: &Resource) -> Result<(), Error> {
        check_idle(store, cluster)
    }

    fn dependents(&self, cluster: &Resource) -> Vec<Id> {
        vec![node_group(&cluster.id, &cluster.body)]
    }

    fn show(&self, store: &Store, id: &Id, body: &mut Value) {
        let profile = |pool: &Resource| {
            let mut profile = pool.properties().clone();
            profile["name"] = pool.id.name().into();
            profile
        };
        body["properties"]["agentPoolProfiles"] =
            store.children(id, "agentPools").map(profile).collect();
    }
}

fn inline_pools(cluster: &Id, profiles: &Value) -> Vec<(Id, Value)> {
    let pool = |profile: &Value| {
        let mut properties = profile.clone();
        let name = json::take(&mut properties, "name");
        (cluster.child("agentPools", text(&name)), json!({"properties": properties}))
    };
    items(profiles).iter().filter(|profile| profile.is_object()).map(pool).collect()
}

fn node_group(id: &Id, body: &Value) -> Id {
    let name = match text(&body["properties"]["nodeResourceGroup"]) {
        "" => format!("MC_{}_{}_{}", id.group().name(), id.name(), text(&body["location"])),
        name => name.into(),
    };
    id.subscription().child("resourceGroups", &name)
}

fn check_idle(store: &Store, cluster: &Resource) -> Result<(), Error> {
    aks::check_idle(cluster)?;
    store.children(&cluster.id, "agentPools").try_for_each(aks::check_idle)
}

fn check_create(store: &Store, id: &Id, body: &Value, pools: &[(Id, Value)]) -> Result<(), Error> {
    let properties = &body["properties"];
    if !pools.iter().any(|(_, pool)| pool["properties"]["mode"] == "System") {
        return Err(Error::new(
            400,
            "MustDefineAtLeastOneSystemPool",
            "Must define at least one system pool.",
        ));
    }
    if text(&properties["dnsPrefix"]).is_empty() && text(&properties["fqdnSubdomain"]).is_empty() {
        return Err(Error::invalid_parameter("Required parameter dnsPrefix is missing."));
    }
    let node_group = node_group(id, body);
    if store.get(&node_group).is_some() {
        return Err(Error::invalid_parameter(format!(
            "The node resource group '{}' already exists.",
            node_group.name()
        )));
    }
    Ok(())
}

fn check_update(
    store: &Store,
    old: &Resource,
    body: &Value,
    pools: &[(Id, Value)],
) -> Result<(), Error> {
    check_idle(store, old)?;
    aks::check_running(old)?;
    json::keep_immutable(&old.body, body, IMMUTABLE)?;
    // The one change of plugin that AKS makes is the migration to an overlay.
    if body["properties"]["networkProfile"]["networkPluginMode"] != "overlay" {
        json::keep_immutable(&old.body, body, &["networkProfile.networkPlugin"])?;
    }
    for (profile, switch) in [("oidcIssuerProfile", "enabled"), ("aadProfile", "managed")] {
        if old.properties()[profile][switch] == true && body["properties"][profile][switch] == false
        {
            return Err(Error::new(
                400,
                "BadRequest",
                format!("{profile}.{switch} cannot be turned off."),
            ));
        }
    }
    match pools.iter().find(|(pool, _)| store.get(pool).is_none()) {
        Some((pool, _)) => {
            let message = format!(
                "A new agent pool '{}' was introduced. Adding agent pools to an existing cluster is not allowed \
                 through managed cluster operations.",
                pool.name()
            );
            Err(Error::new(400, "BadRequest", message))
        }
        None => Ok(()),
    }
}

/// The version that the PUT asks for, if it names one and may have it.
fn check_version(store: &Store, id: &Id, body: &Value) -> Result<Option<Version>, Error> {
    let running = Version::of(&store.body(id)["properties"]["currentKubernetesVersion"]);
    let requested = Version::requested(&body["properties"]["kubernetesVersion"], running)?;
    if let (Some(running), Some(requested)) = (running, requested) {
        if requested.minor > running.minor + 1 {
            let message = format!(
                "Upgrading Kubernetes version {running} to {requested} is not allowed: it skips a minor version."
            );
            return Err(Error::new(400, "OperationNotAllowed", message));
        }
        for pool in store.children(id, "agentPools") {
            agent_pool::check_skew(
                &pool.id,
                Version::of(&pool.properties()["currentOrchestratorVersion"]),
                Some(requested),
            )?;
        }
    }
    Ok(requested)
}

/// The cluster after a PUT of `sent`.
fn updated(store: &Store, id: &Id, mut sent: Value) -> Value {
    if let Some(properties) = sent["properties"].as_object_mut() {
        properties.retain(|_, value| *value != "");
    }
    let mut body = store.body(id).clone();
    let balancer = &sent["properties"]["networkProfile"]["loadBalancerProfile"];
    if OUTBOUND_IPS.iter().any(|way| !balancer[way].is_null())
        && let Some(old) = body.pointer_mut("/properties/networkProfile/loadBalancerProfile")
    {
        for way in OUTBOUND_IPS {
            json::take(old, way);
        }
    }
    aks::merge(&mut body, sent);
    aks::drop_empty(&mut body);
    for (profile, secret) in
        [("servicePrincipalProfile", "secret"), ("windowsProfile", "adminPassword")]
    {
        if let Some(profile) = body["properties"].get_mut(profile) {
            json::take(profile, secret);
        }
    }
    fill_defaults(id, &mut body);
    fill_network(&mut body["properties"]);
    fill_addresses(id, &mut body);
    body
}

fn fill_defaults(id: &Id, body: &mut Value) {
    let defaults = json!({
        "sku": {"name": "Base", "tier": "Free"},
        "properties": {
            "kubernetesVersion": version::DEFAULT,
            "nodeResourceGroup": node_group(id, body).name(),
            "powerState": {"code": "Running"},
            "enableRBAC": true,
            "maxAgentPools": 100,
            "supportPlan": "KubernetesOfficial",
            "oidcIssuerProfile": {"enabled": false},
            "resourceUID": format!("{:024x}", id.number("resource") >> 32),
        },
    });
    json::fill(body, defaults);
    if body["properties"]["currentKubernetesVersion"].is_null() {
        aks::reach_version(
            &mut body["properties"],
            "kubernetesVersion",
            "currentKubernetesVersion",
            None,
        );
    }
    if !body["identity"].is_null() {
        json::fill(
            &mut body["properties"],
            json!({"servicePrincipalProfile": {"clientId": "msi"}}),
        );
    }
    if body["identity"]["type"] == "SystemAssigned" {
        json::fill(
            &mut body["identity"],
            json!({"principalId": id.guid("principal"), "tenantId": id.tenant()}),
        );
    }
}

fn fill_network(properties: &mut Value) {
    let network = &mut properties["networkProfile"];
    if network["networkPlugin"].is_null() {
        json::fill(network, json!({"networkPlugin": "azure", "networkPluginMode": "overlay"}));
    }
    if network["networkPlugin"] == "kubenet" || network["networkPluginMode"] == "overlay" {
        json::fill(network, json!({"podCidr": "10.244.0.0/16"}));
    }
    let defaults = json!({
        "loadBalancerSku": "standard",
        "outboundType": "loadBalancer",
        "serviceCidr": network["serviceCidrs"][0].as_str().unwrap_or("10.0.0.0/16"),
        "dnsServiceIP": "10.0.0.10",
        "ipFamilies": ["IPv4"],
    });
    json::fill(network, defaults);
}

fn fill_addresses(id: &Id, body: &mut Value) {
    let location = text(&body["location"]).to_owned();
    let domain = format!("{location}.{}", Cloud::of_location(&location).aks_domain);
    let properties = &mut body["properties"];
    let prefix = properties["dnsPrefix"].as_str().unwrap_or(text(&properties["fqdnSubdomain"]));
    let host = format!("{prefix}-{:08x}", id.number("fqdn") >> 96);
    let access = &properties["apiServerAccessProfile"];
    let private = access["enablePrivateCluster"] == true;
    if private && access["enablePrivateClusterPublicFQDN"] == false {
        json::take(properties, "fqdn");
    } else {
        json::fill(properties, json!({"fqdn": format!("{host}.hcp.{domain}")}));
    }
    if private {
        json::fill(
            properties,
            json!({"privateFQDN": format!("{host}.{}.privatelink.{domain}", id.guid("zone"))}),
        );
    }
    json::fill(properties, json!({"azurePortalFQDN": format!("{host}.portal.hcp.{domain}")}));
    if properties["oidcIssuerProfile"]["enabled"] == true {
        let issuer = format!(
            "https://{location}.oic.prod-aks.azure.com/{}/{}/",
            id.tenant(),
            id.guid("issuer")
        );
        json::fill(&mut properties["oidcIssuerProfile"], json!({"issuerURL": issuer}));
    }
}
