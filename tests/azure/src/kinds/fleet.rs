//! Fleets. Deleting one takes its members, and leaves their clusters.

use serde_json::{Value, json};

use super::Kind;
use crate::cloud::Cloud;
use crate::id::Id;
use crate::json::{self, text};
use crate::store::Store;

pub const TYPE: &str = "Microsoft.ContainerService/fleets";

pub struct Fleet;

impl Kind for Fleet {
    fn write(&self, store: &mut Store, id: &Id, mut body: Value) {
        json::fill(
            &mut body["properties"],
            json!({"hubProfile": store.body(id)["properties"]["hubProfile"]}),
        );
        store.put(id, body);
    }

    fn finish(&self, _store: &Store, id: &Id, body: &mut Value) {
        let location = text(&body["location"]);
        let domain = format!("hcp.{location}.{}", Cloud::of_location(location).aks_domain);
        if let Some(hub) = body["properties"].get_mut("hubProfile") {
            let prefix = hub["dnsPrefix"].as_str().unwrap_or(id.name());
            let fqdn = format!("{prefix}-{:08x}.{domain}", id.number("fqdn") >> 96);
            json::fill(hub, json!({"fqdn": fqdn}));
        }
    }
}
