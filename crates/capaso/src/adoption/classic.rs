//! An adopted cluster on the classic API.
//!
//! Each setting goes into the field that has its meaning, if admission takes it there. Whatever the
//! controller then makes differently of those fields becomes a patch.

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_aso::kind::{AGENT_POOL, MANAGED_CLUSTER};
use capaso_aso::{ArmId, NOT_SETTINGS, without_empty_values};
use capaso_plan::Kind;
use capaso_translate::kinds;
use serde_json::{Map, Value, json};

use super::manifests::{around, declared, version};
use super::probe::Found;
use super::{Wish, settings};
use crate::manifest::{is_owned_by, items, key_of, text};
use crate::rehearsal::Rehearsal;
use crate::{admission, native};

pub(super) fn manifests(
    wish: &Wish,
    found: &Found,
    rehearse: &dyn Fn(&[Value]) -> Rehearsal,
) -> Vec<Value> {
    let subnet = main_subnet(found);
    let name = wish.id.name().to_lowercase();
    let control_plane = control_plane(wish, found, &name);
    let pools = found.pools.iter().map(|it| pool(it, subnet.as_ref())).collect();
    let mut manifests = around(wish, found, &name, control_plane, pools);

    let rehearsal = rehearse(&manifests);
    let mut pools = found.pools.iter();
    for manifest in &mut manifests {
        let owner = key_of(manifest);
        let (kind, object, field) = match &owner.kind {
            kind if *kind == kinds::CONTROL_PLANE => {
                (MANAGED_CLUSTER, Some(&found.cluster), "asoManagedClusterPatches")
            }
            kind if *kind == kinds::MACHINE_POOL => {
                (AGENT_POOL, pools.next(), "asoManagedClustersAgentPoolPatches")
            }
            _ => continue,
        };
        let mut children = rehearsal.after().of_kind(&Kind::aso(kind));
        let made = children.find(|(_, child)| is_owned_by(child, &owner));
        let Some((object, (key, _))) = object.zip(made) else { continue };
        let mut made = rehearsal.after().stored_spec(key);
        // Without a key the controller repeats Azure's, which a rebuild from Git would not have.
        if manifest["spec"]["sshPublicKey"].is_null() {
            json_patch::merge(&mut made, &json!({"linuxProfile": null}));
        }
        let patch = patch(&declared(object), &settings::whole(object), &made, true);
        if let Some(patch) = patch {
            manifest["spec"][field] = json!([json!({"spec": patch}).to_string()]);
        }
    }
    manifests
}

/// The merge patch that gives `made` all that was `chosen`, and nothing that Azure does not have.
fn patch(chosen: &Value, azures: &Value, made: &Value, is_top: bool) -> Option<Value> {
    let blocks = [chosen, made].map(Value::as_object);
    if blocks == [None, None] {
        let is_lost = !chosen.is_null() && made.is_null();
        let is_wrong = !made.is_null() && !settings::means_the_same(azures, made);
        return (is_lost || is_wrong).then(|| azures.clone());
    }
    let names = blocks.into_iter().flatten().flat_map(Map::keys);
    let names = names.filter(|name| !(is_top && NOT_SETTINGS.contains(&name.as_str())));
    let fields = names.filter_map(|name| {
        Some((name.clone(), patch(&chosen[name], &azures[name], &made[name], false)?))
    });
    Some(fields.collect::<Map<_, _>>()).filter(|it| !it.is_empty()).map(Value::from)
}

/// The subnet of the first system pool, which the controller gives to pools that name none.
fn main_subnet(found: &Found) -> Option<ArmId> {
    let mut pools = items(&found.cluster["status"]["agentPoolProfiles"]).to_vec();
    pools.sort_by_key(|pool| pool["mode"] != "System");
    pools.iter().find_map(|pool| pool["vnetSubnetID"].as_str()).map(ArmId::new)
}

/// The fields that say where a cluster is, and who signs in.
pub(super) fn whereabouts(wish: &Wish) -> Value {
    let identity = wish.identity.as_ref().map(|key| {
        let namespace = Some(&key.namespace).filter(|it| **it != wish.cluster.namespace);
        json!({"apiVersion": capaso_api::API_VERSION, "kind": key.kind.name, "name": key.name, "namespace": namespace})
    });
    without_empty_values(json!({
        "subscriptionID": wish.id.subscription(),
        "resourceGroupName": wish.id.parent().as_ref().map(ArmId::name),
        "identityRef": identity,
    }))
}

fn control_plane(wish: &Wish, found: &Found, name: &str) -> Value {
    let it = &declared(&found.cluster);
    let (network, security) = (&it["networkProfile"], &it["securityProfile"]);
    let balancer = &network["loadBalancerProfile"];
    let ids = |list: &Value| -> Value {
        items(list).iter().map(|it| it["reference"]["armId"].clone()).collect()
    };
    // The field has room for one key, of one user.
    let linux = &it["linuxProfile"];
    let key = match items(&linux["ssh"]["publicKeys"]) {
        [key] if linux["adminUsername"] == "azureuser" => key["keyData"].as_str(),
        _ => None,
    };
    let addons = it["addonProfiles"].as_object().into_iter().flatten();
    let addons =
        addons.map(|(name, it)| json!({"name": name, "enabled": true, "config": it["config"]}));
    let autoscaler = it["autoScalerProfile"].as_object().into_iter().flatten();
    let autoscaler = autoscaler
        .filter(|(_, it)| it.is_string())
        .map(|(name, it)| (camel_case(name), it.clone()));
    let identity = &it["identity"];
    let kms = &security["azureKeyVaultKms"];

    let mut required = whereabouts(wish);
    json_patch::merge(
        &mut required,
        &json!({"location": it["location"], "version": version(&found.cluster)}),
    );
    let optional = json!({
        "dnsPrefix": it["dnsPrefix"].as_str().filter(|it| *it != name),
        "nodeResourceGroupName": it["nodeResourceGroup"],
        "additionalTags": it["tags"],
        "sku": {"tier": it["sku"]["tier"]},
        "sshPublicKey": key.map(|key| BASE64_STANDARD.encode(key)),
        "virtualNetwork": {"managedByAKS": main_subnet(found).is_none().then_some(true)},
        "networkPlugin": network["networkPlugin"],
        "networkPluginMode": network["networkPluginMode"],
        "networkPolicy": network["networkPolicy"],
        "networkDataplane": network["networkDataplane"],
        "outboundType": network["outboundType"],
        "loadBalancerSKU": (network["loadBalancerSku"] == "basic").then_some("Basic"),
        "dnsServiceIP": network["dnsServiceIP"].as_str().filter(|it| !it.ends_with(".10")),
        "loadBalancerProfile": {
            "managedOutboundIPs": balancer["managedOutboundIPs"]["count"],
            "outboundIPs": ids(&balancer["outboundIPs"]["publicIPs"]),
            "outboundIPPrefixes": ids(&balancer["outboundIPPrefixes"]["publicIPPrefixes"]),
            "allocatedOutboundPorts": balancer["allocatedOutboundPorts"],
            "idleTimeoutInMinutes": balancer["idleTimeoutInMinutes"],
        },
        "aadProfile": only(&it["aadProfile"], "managed adminGroupObjectIDs"),
        "disableLocalAccounts": it["disableLocalAccounts"],
        "addonProfiles": addons.collect::<Value>(),
        "apiServerAccessProfile": only(
            &it["apiServerAccessProfile"],
            "authorizedIPRanges enablePrivateCluster enablePrivateClusterPublicFQDN privateDNSZone",
        ),
        "autoscalerProfile": autoscaler.collect::<Value>(),
        "identity": (identity["type"] == "UserAssigned").then(|| json!({
            "type": identity["type"],
            "userAssignedIdentityResourceID": ids(&identity["userAssignedIdentities"])[0],
        })),
        "kubeletUserAssignedIdentity": it["identityProfile"]["kubeletidentity"]["resourceReference"]["armId"],
        "httpProxyConfig": only(&it["httpProxyConfig"], "httpProxy httpsProxy noProxy trustedCa"),
        "oidcIssuerProfile": it["oidcIssuerProfile"],
        "autoUpgradeProfile": only(&it["autoUpgradeProfile"], "upgradeChannel"),
        "securityProfile": {
            "azureKeyVaultKms": {
                "enabled": kms["enabled"],
                "keyID": kms["keyId"],
                "keyVaultNetworkAccess": kms["keyVaultNetworkAccess"],
                "keyVaultResourceID": kms["keyVaultResourceReference"]["armId"],
            },
            "defender": {
                "logAnalyticsWorkspaceResourceID": security["defender"]["logAnalyticsWorkspaceResourceReference"]["armId"],
                "securityMonitoring": security["defender"]["securityMonitoring"],
            },
            "imageCleaner": security["imageCleaner"],
            "workloadIdentity": security["workloadIdentity"],
        },
    });
    admitted(kinds::CONTROL_PLANE, name, required, optional)
}

fn pool(object: &Value, main_subnet: Option<&ArmId>) -> Value {
    let it = &declared(object);
    let required =
        json!({"name": object["status"]["name"], "mode": it["mode"], "sku": it["vmSize"]});
    let taints = items(&it["nodeTaints"]).iter().filter_map(|taint| {
        let (pair, effect) = text(taint).rsplit_once(':')?;
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        Some(json!({"key": key, "value": value, "effect": effect}))
    });
    let subnet = it["vnetSubnetReference"]["armId"].as_str().map(ArmId::new);
    let is_beside =
        |it: &ArmId| main_subnet.is_some_and(|main| main != it && main.parent() == it.parent());
    let mut linux = it["linuxOSConfig"].clone();
    if let Some(Value::Object(sysctls)) = linux.get_mut("sysctls") {
        let respell = |name: String| name.replace("4Tcp", "4TCP").replace("4Ip", "4IP");
        *sysctls =
            std::mem::take(sysctls).into_iter().map(|(name, it)| (respell(name), it)).collect();
    }
    let mut optional = only(
        it,
        "availabilityZones enableEncryptionAtHost enableFIPS enableNodePublicIP enableUltraSSD \
         kubeletConfig kubeletDiskType maxPods nodeLabels osDiskSizeGB osDiskType osType \
         scaleDownMode scaleSetPriority",
    );
    let renamed = json!({
        "additionalTags": it["tags"],
        "linuxOSConfig": linux,
        "nodePublicIPPrefixID": it["nodePublicIPPrefixReference"]["armId"],
        "scaling": {"minSize": it["minCount"], "maxSize": it["maxCount"]},
        "spotMaxPrice": it["spotMaxPrice"].as_f64().map(|price| price.to_string()),
        "subnetName": subnet.as_ref().filter(|it| is_beside(it)).map(ArmId::name),
        "taints": taints.collect::<Value>(),
    });
    json_patch::merge(&mut optional, &renamed);
    admitted(kinds::MACHINE_POOL, "any", required, optional)
}

/// The `required` fields, and as many of the `optional` ones as admission takes.
fn admitted(kind: Kind, name: &str, mut spec: Value, optional: Value) -> Value {
    let findings = |spec: &Value| {
        let object = native::object(&kind.key("any", name), spec.clone());
        admission::check(&object, None).len()
            + crate::offline::check(&admission::with_defaults(&object)).len()
    };
    let Value::Object(mut optional) = without_empty_values(optional) else { return spec };
    // One field may be allowed only beside another.
    loop {
        let (left, allowed) = (optional.len(), findings(&spec));
        optional.retain(|name, value| {
            let mut trial = spec.clone();
            trial[name] = value.clone();
            let fits = findings(&trial) <= allowed;
            if fits {
                spec = trial;
            }
            !fits
        });
        if optional.len() == left {
            return spec;
        }
    }
}

fn only(block: &Value, names: &str) -> Value {
    names.split_whitespace().map(|name| (name, block[name].clone())).collect()
}

fn camel_case(kebab: &str) -> String {
    let mut words = kebab.split('-');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| {
        let (head, tail) = word.split_at_checked(1).unwrap_or_default();
        name + &head.to_uppercase() + tail
    })
}
