//! An AKS cluster's maintenance windows.

use serde_json::{Value, json};

use super::{Kind, Style};
use crate::id::Id;
use crate::json;
use crate::message::Error;
use crate::store::Store;

pub const TYPE: &str = "Microsoft.ContainerService/managedClusters/maintenanceConfigurations";

const NAMES: [&str; 3] =
    ["default", "aksManagedAutoUpgradeSchedule", "aksManagedNodeOSUpgradeSchedule"];

pub struct MaintenanceConfiguration;

impl Kind for MaintenanceConfiguration {
    fn style(&self) -> Style {
        Style { created_status: 200, ..Style::IMMEDIATE }
    }

    fn check_put(&self, _store: &Store, id: &Id, _body: &Value) -> Result<(), Error> {
        if !NAMES.iter().any(|name| name.eq_ignore_ascii_case(id.name())) {
            return Err(Error::invalid_parameter(format!(
                "A maintenance configuration is named one of {}.",
                NAMES.join(", ")
            )));
        }
        Ok(())
    }

    fn finish(&self, _store: &Store, _id: &Id, body: &mut Value) {
        json::take(&mut body["properties"], "provisioningState");
        if let Some(window) = body["properties"].get_mut("maintenanceWindow") {
            json::fill(window, json!({"utcOffset": "+00:00"}));
        }
    }

    fn not_found(&self, id: &Id) -> Error {
        Error::new(
            404,
            "NotFound",
            format!("Could not find the maintenance configuration {}.", id.name()),
        )
    }
}
