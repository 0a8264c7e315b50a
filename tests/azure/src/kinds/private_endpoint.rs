//! Private endpoints. The services that they connect to need not exist, and their network
//! interfaces are named but not made.

use serde_json::{Value, json};

use super::{Kind, Style, subnet};
use crate::id::Id;
use crate::json::{self, items, text};
use crate::message::Error;
use crate::store::Store;

pub const TYPE: &str = "Microsoft.Network/privateEndpoints";

const AUTOMATIC: &str = "privateLinkServiceConnections";
const MANUAL: &str = "manualPrivateLinkServiceConnections";
const STATE: &str = "privateLinkServiceConnectionState";

pub struct PrivateEndpoint;

impl Kind for PrivateEndpoint {
    fn style(&self) -> Style {
        Style::NETWORK_AT_REST
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        let properties = &body["properties"];
        if let Some(old) = store.get(id) {
            super::check_idle(old)?;
            json::keep_immutable(&old.body, body, &["subnet.id", "customNetworkInterfaceName"])?;
        }
        if subnet::references(body).next().is_none() {
            return Err(Error::new(
                400,
                "InvalidRequestFormat",
                format!("Private endpoint {id} has no subnet."),
            ));
        }
        if items(&properties[AUTOMATIC]).is_empty() == items(&properties[MANUAL]).is_empty() {
            let message = format!("Private endpoint {id} needs either {AUTOMATIC} or {MANUAL}.");
            return Err(Error::new(400, "InvalidRequestFormat", message));
        }
        subnet::check_references(store, id, body)
    }

    fn write(&self, store: &mut Store, id: &Id, mut body: Value) {
        let interface = match text(&body["properties"]["customNetworkInterfaceName"]) {
            "" => format!("{}.nic.{}", id.name(), id.guid("interface")),
            custom => custom.into(),
        };
        let defaults = json!({
            "resourceGuid": id.guid("resource"),
            "networkInterfaces": [{"id": format!("{}/providers/Microsoft.Network/networkInterfaces/{interface}", id.group())}],
            "ipConfigurations": [],
            AUTOMATIC: [],
            MANUAL: [],
        });
        json::fill(&mut body["properties"], defaults);
        for (list, status) in [(AUTOMATIC, "Approved"), (MANUAL, "Pending")] {
            let earlier = items(&store.body(id)["properties"][list]);
            for connection in body["properties"][list].as_array_mut().into_iter().flatten() {
                let name = text(&connection["name"]).to_owned();
                if let Some(earlier) = earlier.iter().find(|earlier| earlier["name"] == name) {
                    json::fill(
                        connection,
                        json!({"properties": {STATE: earlier["properties"][STATE]}}),
                    );
                }
                let properties = json!({"provisioningState": "Succeeded", STATE: {"status": status, "actionsRequired": "None"}});
                json::fill(
                    connection,
                    json!({"id": format!("{id}/{list}/{name}"), "properties": properties}),
                );
            }
        }
        store.put(id, body);
    }
}

/// Approves the manual connections of every endpoint in the scope, as their services' owners would.
pub fn approve(store: &mut Store, scope: &Id) {
    let endpoints = store.within(scope).filter(|resource| resource.id.is_a(TYPE));
    for id in endpoints.map(|endpoint| endpoint.id.clone()).collect::<Vec<_>>() {
        let connections = store
            .get_mut(&id)
            .and_then(|endpoint| endpoint.body["properties"][MANUAL].as_array_mut());
        for connection in connections.into_iter().flatten() {
            json_patch::merge(connection, &json!({"properties": {STATE: {"status": "Approved"}}}));
        }
    }
}
