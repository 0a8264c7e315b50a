//! What a recording of a self-managed cluster asks of capaso. A scale set's profile becomes a
//! demand on each VM that capaso has put in that set.

use std::collections::BTreeMap;

use capaso_scenarios::{Azure, text};
use serde_json::{Value, json};

/// By ID.
pub type Resources = BTreeMap<String, Value>;

const ROLES: &str = "/providers/microsoft.authorization/roleassignments/";
/// The fields in which ASO takes the images that are in no subscription.
const GALLERIES: [(&str, &str); 2] = [
    ("/CommunityGalleries/", "communityGalleryImageId"),
    ("/SharedGalleries/", "sharedGalleryImageId"),
];

/// The resources by ID in lower case, as `sent` has them too. Wrong counts go into `found`.
pub fn of(
    azure: &Azure,
    recorded: Resources,
    sent: &Resources,
    input: &str,
    found: &mut Vec<(String, String)>,
) -> Resources {
    let recorded: Resources =
        recorded.into_iter().map(|(id, it)| (id.to_lowercase(), it)).collect();
    let mut expected = Resources::new();
    for (id, resource) in &recorded {
        let is_instance = resource.get("_customData") == Some(&Value::Null);
        if is_instance || id.contains(ROLES) {
            continue;
        }
        let is_pool = resource["properties"]["virtualMachineProfile"].is_object();
        let mut vms = vec![id];
        if is_pool {
            let set =
                |vm: &Value| text(&vm["properties"]["virtualMachineScaleSet"]["id"]).to_lowercase();
            vms = sent.iter().filter(|(_, vm)| set(vm) == *id).map(|(id, _)| id).collect();
            if resource["sku"]["capacity"] != vms.len() {
                let capacity = &resource["sku"]["capacity"];
                found.push((id.clone(), format!("recorded {capacity} VMs, but has {}", vms.len())));
            }
            expected.insert(id.clone(), scale_set(resource));
            vms.iter().for_each(|vm| expected.extend(member(resource, vm, sent)));
        } else {
            expected.insert(id.clone(), plain(resource));
        }

        let principal = &resource["identity"]["principalId"];
        let roles = recorded.iter().filter(|(id, _)| id.contains(ROLES));
        for (role_id, role) in roles.filter(|(_, it)| it["properties"]["principalId"] == *principal)
        {
            let is_named = !is_pool && input.contains(text(&role["name"]));
            for vm in &vms {
                let principal = azure.get(vm).unwrap_or_default()["identity"]["principalId"].take();
                let ours = sent.iter().find(|(_, it)| it["properties"]["principalId"] == principal);
                let Some((_, name)) = ours.and_then(|(id, _)| id.split_once(ROLES)) else {
                    found.push(((*vm).clone(), format!("lacks the role {role_id}")));
                    continue;
                };
                let name = if is_named { text(&role["name"]) } else { name };
                let scope = role_id.split(ROLES).next().unwrap_or_default();
                let role = json!({"name": name, "properties": role["properties"]});
                expected.insert(format!("{scope}{ROLES}{name}"), role);
            }
        }
    }
    for vm in expected.values_mut().filter(|it| it["properties"]["storageProfile"].is_object()) {
        let storage = &mut vm["properties"]["storageProfile"];
        let image = &mut storage["imageReference"];
        for (prefix, field) in GALLERIES {
            if text(&image["id"]).starts_with(prefix) {
                image[field] = image["id"].take();
            }
        }
        storage["osDisk"]["deleteOption"] = "Delete".into();
        for disk in storage["dataDisks"].as_array_mut().into_iter().flatten() {
            disk["deleteOption"] = "Delete".into();
        }
    }
    expected
}

/// Adds the values that mean the same as their absence.
pub fn with_defaults(resource: &Value) -> Value {
    let defaults =
        json!({"enableIPForwarding": false, "osProfile": {"allowExtensionOperations": true}});
    let mut whole = json!({"properties": defaults});
    json_patch::merge(&mut whole, resource);
    let properties = &mut whole["properties"];
    for configuration in properties["ipConfigurations"].as_array_mut().into_iter().flatten() {
        let defaults = json!({"primary": false, "privateIPAddressVersion": "IPv4", "privateIPAllocationMethod": "Dynamic"});
        let recorded = std::mem::replace(&mut configuration["properties"], defaults);
        json_patch::merge(&mut configuration["properties"], &recorded);
    }
    whole
}

/// Without what the recording's simulator made up.
fn plain(resource: &Value) -> Value {
    let mut resource = resource.clone();
    let os = resource.get("_customData").map(|data| json!({"customData": data}));
    let properties = json!({"vmId": null, "ipAddress": null, "clientId": null});
    json_patch::merge(&mut resource, &json!({"_customData": null, "properties": properties}));
    if let Some(os) = os {
        json_patch::merge(&mut resource, &json!({"properties": {"osProfile": os}}));
    }
    let is_endpoint = text(&resource["id"]).contains("/privateEndpoints/");
    for list in ["ipConfigurations", "frontendIPConfigurations"] {
        for configuration in resource["properties"][list].as_array_mut().into_iter().flatten() {
            if !is_endpoint && configuration["properties"]["privateIPAllocationMethod"] != "Static"
            {
                configuration["properties"]["privateIPAddress"].take();
            }
        }
    }
    resource
}

fn scale_set(recorded: &Value) -> Value {
    let mut set = json!({
        "name": recorded["name"],
        "location": recorded["location"],
        "zones": recorded["zones"],
        "tags": recorded["tags"],
        "properties": {
            "orchestrationMode": "Flexible",
            "singlePlacementGroup": false,
            "zoneBalance": recorded["properties"]["zoneBalance"],
            "platformFaultDomainCount": recorded["properties"]["platformFaultDomainCount"].as_u64().unwrap_or(1),
        },
    });
    set["tags"]["capz-custom-data-hash"].take();
    set
}

/// A pool's VM with its interfaces and extensions. Their names are taken from what was sent.
fn member(set: &Value, id: &str, sent: &Resources) -> Resources {
    let ours = &sent[id];
    let named = |name: &Value, properties: Value| {
        let mut tags = scale_set(set)["tags"].take();
        tags["Name"] = name.clone();
        json!({"name": name, "location": set["location"], "tags": tags, "properties": properties})
    };
    let mut all = Resources::new();
    let mut vm = set["properties"]["virtualMachineProfile"].clone();

    for mut extension in list(vm["extensionProfile"]["extensions"].take()) {
        extension["location"] = set["location"].clone();
        all.insert(
            format!("{id}/extensions/{}", text(&extension["name"]).to_lowercase()),
            extension,
        );
    }
    let interfaces = list(vm["networkProfile"].take()["networkInterfaceConfigurations"].take());
    let mut links = Vec::new();
    for (index, mut interface) in interfaces.into_iter().enumerate() {
        let link = text(&ours["properties"]["networkProfile"]["networkInterfaces"][index]["id"]);
        let sent = sent.get(&link.to_lowercase()).unwrap_or(&Value::Null);
        let properties = &mut interface["properties"];
        links.push(
            json!({"id": link, "properties": {"primary": properties["primary"].take() == true}}),
        );
        for (index, it) in
            properties["ipConfigurations"].as_array_mut().unwrap().iter_mut().enumerate()
        {
            it["name"] = sent["properties"]["ipConfigurations"][index]["name"].clone();
        }
        let mut interface = named(&sent["name"], properties.take());
        interface["tags"]["sigs.k8s.io_cluster-api-provider-azure_role"].take();
        all.insert(link.to_lowercase(), interface);
    }

    let prefix = vm["osProfile"]["computerNamePrefix"].take();
    for disk in vm["storageProfile"]["dataDisks"].as_array_mut().into_iter().flatten() {
        disk["name"] = text(&disk["name"]).replacen(text(&prefix), text(&ours["name"]), 1).into();
    }
    let of_one_vm = json!({
        "additionalCapabilities": set["properties"]["additionalCapabilities"],
        "hardwareProfile": {"vmSize": set["sku"]["name"]},
        "networkProfile": {"networkInterfaces": links},
        "osProfile": {"computerName": ours["name"], "customData": set["_customData"]},
        "storageProfile": {"osDisk": {"name": format!("{}_OSDisk", text(&ours["name"]))}},
        "virtualMachineScaleSet": {"id": set["id"]},
    });
    json_patch::merge(&mut vm, &of_one_vm);
    let mut vm = named(&ours["name"], vm);
    vm["identity"] = set["identity"].clone();
    vm["plan"] = set["plan"].clone();
    // The simulated Azure has checked that this is one of the set's.
    vm["zones"] = ours["zones"].clone();
    all.insert(id.to_owned(), vm);
    all
}

fn list(items: Value) -> Vec<Value> {
    serde_json::from_value(items).unwrap_or_default()
}
