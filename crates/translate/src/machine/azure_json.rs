//! The Secret `<name>-azure-json`, which configures the cloud provider on a machine. Bootstrap data
//! is made from it, so it cannot wait for any VM.

use capaso_api::cluster::CloudProviderConfigOverrides;
use capaso_api::machine::Identities;
use capaso_aso::kind::USER_IDENTITY;
use capaso_aso::{ArmId, Outcome};
use capaso_plan::{Content, Entry, Intent, Kind, Plan, Problem, Secret};
use serde_json::{Map, Value, json};

use super::home::{Ground, Home};
use super::vm::{given_id, resource};
use crate::cluster::Site;
use crate::fields;
use crate::pins::Pins;

const CONDITION: &str = "CloudProviderConfigReady";
const KEYS: [&str; 3] = ["azure.json", "control-plane-azure.json", "worker-node-azure.json"];

pub(super) fn user_identities(spec: &Identities) -> Result<Vec<ArmId>, Problem> {
    const FIELD: &str = "spec.userAssignedIdentities";
    match (spec.identity.as_str(), &spec.user_assigned_identities[..]) {
        ("UserAssigned", []) => {
            Err(Problem::invalid(FIELD, "must name an identity, for UserAssigned"))
        }
        ("UserAssigned", all) => {
            let ids = all.iter().enumerate();
            ids.map(|(index, it)| {
                given_id(&format!("{FIELD}[{index}].providerID"), &it.provider_id)
            })
            .collect()
        }
        _ => Ok(Vec::new()),
    }
}

/// Adds the owner's Secret to a plan, or the condition that says what it waits for.
pub(crate) fn add(home: &Home, identities: &Identities, plan: &mut Plan) -> Result<(), Problem> {
    let identity = user_identities(identities)?.into_iter().next();
    let state = config(home, identities).and_then(|mut config| {
        if let Some(id) = identity {
            config["userAssignedIdentityID"] = client_id(home, &id, plan)?.into();
        }
        let text = format!("{config:#}").into_bytes();
        let data = KEYS.map(|key| (key.to_owned(), text.clone()));
        let name = format!("{}-azure-json", home.seen.owner.key.name);
        let mut secret = Secret::new(name, "Opaque", Content::Data(data.into()));
        secret.labels.insert(home.seen.cluster_name().to_owned(), "owned".to_owned());
        plan.secrets.push(secret);
        Ok(())
    });
    plan.conditions.push((CONDITION, state));
    Ok(())
}

fn config(home: &Home, identities: &Identities) -> Result<Value, Problem> {
    let is_managed = ["SystemAssigned", "UserAssigned"].contains(&identities.identity.as_str());
    let mut config = match &home.ground {
        Ground::SelfManaged { site, .. } => self_managed(home, site, is_managed)?,
        Ground::Aks(aks) => aks.cloud_provider_config(),
    };
    let common = json!({
        "cloud": home.cloud,
        "subscriptionId": home.subscription,
        "resourceGroup": home.group.name(),
        "location": home.location,
        "vmType": "vmss",
        "enableVmssFlexNodes": true,
        "loadBalancerSku": "Standard",
        "maximumLoadBalancerRuleCount": 250,
        "useInstanceMetadata": true,
        "useManagedIdentityExtension": is_managed,
    });
    json_patch::merge(&mut config, &common);
    Ok(capaso_aso::without_empty_values(config))
}

fn self_managed(home: &Home, site: &Site, is_managed: bool) -> Result<Value, Problem> {
    let credential = match home.sign_in(site, String::new(), &site.subscription)?.content {
        Content::Data(data) => data,
        _ => Default::default(),
    };
    let value = |key: &str| credential.get(key).map(|it| String::from_utf8_lossy(it).into_owned());
    let name = |id: Option<&ArmId>| id.map_or("", ArmId::name).to_owned();
    let (subnet, edge_zone) = (site.node_subnets().next(), json!(site.spec.extended_location));
    let mut config = json!({
        "tenantId": value("AZURE_TENANT_ID"),
        // A machine with no identity of its own signs in as the cluster does.
        "aadClientId": value("AZURE_CLIENT_ID").filter(|_| !is_managed),
        "aadClientSecret": value("AZURE_CLIENT_SECRET").filter(|_| !is_managed),
        "extendedLocationType": edge_zone["type"],
        "extendedLocationName": edge_zone["name"],
        "vnetName": site.vnet.name(),
        "vnetResourceGroup": site.vnet_group.name(),
        "subnetName": name(subnet.map(|it| &it.id)),
        "securityGroupName": name(subnet.and_then(|it| it.security_group.as_ref())),
        "securityGroupResourceGroup": site.vnet_group.name(),
        "routeTableName": name(subnet.and_then(|it| it.route_table.as_ref())),
        "loadBalancerName": name(site.node_outbound.as_ref().map(|it| &it.id)),
    });
    if let Some(overrides) = &site.spec.cloud_provider_config_overrides {
        json_patch::merge(&mut config, &overridden(overrides)?);
    }
    Ok(config)
}

fn overridden(overrides: &CloudProviderConfigOverrides) -> Result<Value, Problem> {
    // The spec has quantities, such as `500m`, where the cloud provider reads numbers.
    let numbers = |block: Value| -> Result<Map<String, Value>, Problem> {
        let fields = block.as_object().cloned().unwrap_or_default().into_iter();
        let converted = fields.map(|(name, value)| match value {
            Value::String(_) => match fields::quantity(&value) {
                Some(number) => Ok((name, number.into())),
                None => {
                    let field =
                        format!("spec.cloudProviderConfigOverrides: {name} of the AzureCluster");
                    Err(Problem::invalid(field, "must be a number, such as \"1.5\""))
                }
            },
            _ => Ok((name, value)),
        });
        converted.collect()
    };
    let mut config = numbers(json!(overrides.back_offs))?;
    for limit in &overrides.rate_limits {
        let block = numbers(json!(limit.config))?;
        match limit.name.as_str() {
            "defaultRateLimit" => config.extend(block),
            name => drop(config.insert(name.to_owned(), block.into())),
        }
    }
    Ok(config.into())
}

/// What the cloud provider knows a user-assigned identity by. ASO reads its client ID once. Where it
/// cannot, the Azure ID serves, and costs each machine a lookup.
fn client_id(home: &Home, id: &ArmId, plan: &mut Plan) -> Result<String, Problem> {
    let (seen, pin) = (home.seen, format!("clientID of {}", id.folded()));
    let can_look = id.subscription().is_some_and(|it| it.eq_ignore_ascii_case(&home.subscription))
        && id.is_top_level()
        && seen.view.serves(&Kind::aso(USER_IDENTITY), USER_IDENTITY.version);
    let found = Pins::of(&seen.owner).0.remove(&pin).or_else(|| {
        let child = seen.resource(&Kind::aso(USER_IDENTITY), id);
        let client = child
            .as_ref()
            .and_then(|it| it.observed::<Value>()?["clientId"].as_str().map(str::to_owned));
        let has_ended = child.is_some_and(|it| it.outcome != Outcome::Pending);
        client.or((has_ended || !can_look).then(|| id.to_string()))
    });
    if let Some(found) = found {
        plan.pins.insert(pin, found.clone());
        return Ok(found);
    }
    let entry = resource(seen, USER_IDENTITY, id, "", json!({"location": home.location}));
    let credential = home.credential(&home.subscription, plan)?;
    plan.entries.push(Entry { intent: Intent::Observe, credential, ..entry });
    Err(Problem::waiting("Creating", format!("waiting for ASO to read {id}")))
}
