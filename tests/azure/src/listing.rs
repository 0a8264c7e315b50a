//! The lists and the tags API, which CAPZ calls and ASO does not.

use http::Method;
use serde_json::{Value, json};

use crate::id::Id;
use crate::json::text;
use crate::kinds::{self, agent_pool};
use crate::message::{Error, Request};
use crate::store::{Resource, Store};
use crate::{Response, nodes};

const TAGS: &str = "/providers/microsoft.resources/tags/default";

/// Answers a request, if it is one of these.
pub fn answer(store: &mut Store, request: &Request, id: &Id) -> Option<Result<Response, Error>> {
    if id.key().ends_with(TAGS) {
        return Some(tags(store, request, &id.parent()));
    }
    let found = match id.name().to_lowercase().as_str() {
        _ if request.method != Method::GET || id.is_resource() => return None,
        "skus" => skus(),
        "inboundnatrules" => {
            let rules = store.children(&id.parent(), "inboundNatRules");
            rules.map(|rule| kinds::show(store, rule)).collect()
        }
        "virtualmachinescalesets" => {
            pools_in(store, &id.group()).map(|it| scale_set(store, it)).collect()
        }
        "virtualmachines" => {
            let is_named = |pool: &&Resource| nodes::scale_set(pool) == id.parent().name();
            let pool = pools_in(store, &id.group()).find(is_named)?;
            let instance =
                |node: crate::Node| json!({"id": node.provider_id.trim_start_matches("azure://")});
            nodes::of_pool(store, pool).into_iter().map(instance).collect()
        }
        _ => return None,
    };
    Some(Ok(Response::new(200, json!({"value": found}))))
}

fn tags(store: &mut Store, request: &Request, id: &Id) -> Result<Response, Error> {
    store.get(id).ok_or_else(|| kinds::of(id).not_found(id))?;
    if let Some(body) = request.body.as_ref().filter(|_| request.method == Method::PATCH) {
        let mut tags = body["properties"]["tags"].clone();
        if body["operation"] == "Delete" {
            tags.as_object_mut().into_iter().flatten().for_each(|(_, value)| drop(value.take()));
        }
        store.edit(id, &json!({"tags": tags}));
    }
    Ok(Response::new(200, json!({"properties": {"tags": store.body(id)["tags"]}})))
}

/// One size, in one region.
fn skus() -> Vec<Value> {
    let sku = |r#type: &str, name: &str, capabilities: &[(&str, &str)]| {
        let capabilities = capabilities.iter().map(|(name, it)| json!({"name": name, "value": it}));
        json!({
            "resourceType": r#type,
            "name": name,
            "locations": ["westus2"],
            "locationInfo": [{"location": "westus2", "zones": ["1", "2", "3"]}],
            "capabilities": capabilities.collect::<Value>(),
        })
    };
    let size = [
        ("vCPUs", "2"),
        ("MemoryGB", "8"),
        ("AcceleratedNetworkingEnabled", "True"),
        ("CpuArchitectureType", "x64"),
    ];
    vec![
        sku("virtualMachines", "Standard_D2s_v3", &size),
        sku("availabilitySets", "Aligned", &[("MaximumPlatformFaultDomainCount", "3")]),
    ]
}

/// The agent pools whose scale sets are in a node resource group.
fn pools_in<'a>(store: &'a Store, group: &Id) -> impl Iterator<Item = &'a Resource> {
    let cluster = Id::new(text(&store.body(group)["managedBy"]));
    store.of_type(agent_pool::TYPE).filter(move |pool| pool.id.parent() == cluster)
}

fn scale_set(store: &Store, pool: &Resource) -> Value {
    let group = text(&store.body(&pool.id.parent())["properties"]["nodeResourceGroup"]);
    let group = pool.id.subscription().child("resourceGroups", group);
    let name = nodes::scale_set(pool);
    json!({
        "id": format!("{group}/providers/Microsoft.Compute/virtualMachineScaleSets/{name}"),
        "name": name,
        "tags": {"aks-managed-poolName": pool.id.name()},
    })
}
