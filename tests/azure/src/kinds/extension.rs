//! Cluster extensions.

use serde_json::{Value, json};

use super::{Headers, Kind, Style};
use crate::id::Id;
use crate::json::{self, text};
use crate::message::Error;
use crate::store::Store;

pub const TYPE: &str = "Microsoft.KubernetesConfiguration/extensions";

pub struct Extension;

impl Kind for Extension {
    fn style(&self) -> Style {
        Style {
            put: Some(Headers::Both),
            delete: Some(Headers::AsyncOperation),
            ..Style::LONG_RUNNING
        }
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        if text(&body["properties"]["extensionType"]).is_empty() {
            return Err(Error::new(400, "BadRequest", "An extension needs an extensionType."));
        }
        store.get(id).map_or(Ok(()), |old| {
            super::check_idle(old)?;
            json::keep_immutable(&old.body, body, &["extensionType"])
        })
    }

    fn write(&self, store: &mut Store, id: &Id, mut body: Value) {
        json::take(&mut body["properties"], "configurationProtectedSettings");
        let defaults = json!({
            "autoUpgradeMinorVersion": true,
            "releaseTrain": "Stable",
            "currentVersion": store.body(id)["properties"]["currentVersion"],
        });
        json::fill(&mut body["properties"], defaults);
        store.put(id, body);
    }

    fn finish(&self, _store: &Store, id: &Id, body: &mut Value) {
        let properties = &mut body["properties"];
        if !text(&properties["version"]).is_empty() {
            properties["currentVersion"] = properties["version"].clone();
        }
        let identity = json!({"principalId": id.guid("principal"), "tenantId": id.tenant()});
        json::fill(properties, json!({"currentVersion": "1.0.0", "aksAssignedIdentity": identity}));
    }
}
