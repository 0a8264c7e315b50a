//! A cluster's membership of a fleet.

use serde_json::Value;

use super::{Kind, Style, managed_cluster};
use crate::id::Id;
use crate::json::{self, text};
use crate::message::Error;
use crate::store::Store;

pub const TYPE: &str = "Microsoft.ContainerService/fleets/members";

pub struct FleetMember;

impl Kind for FleetMember {
    fn style(&self) -> Style {
        Style { creating: Some("Joining"), deleting: "Leaving", ..Style::LONG_RUNNING }
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        if let Some(old) = store.get(id) {
            super::check_idle(old)?;
            json::keep_immutable(&old.body, body, &["clusterResourceId"])?;
        }
        let cluster = cluster_of(body);
        if !cluster.is_a(managed_cluster::TYPE)
            || store.get(&cluster).is_none_or(|cluster| cluster.settled.is_null())
        {
            let message =
                format!("The cluster '{cluster}' was not found, or has not been provisioned.");
            return Err(Error::new(400, "DependentResourceNotFound", message));
        }
        match store.all().find(|other| {
            cluster_of(&other.body) == cluster && other.id.is_a(TYPE) && other.id != *id
        }) {
            Some(other) => {
                let message = format!(
                    "The cluster '{cluster}' is already a member of a fleet, as '{}'.",
                    other.id
                );
                Err(Error::new(409, "Conflict", message))
            }
            None => Ok(()),
        }
    }
}

fn cluster_of(member: &Value) -> Id {
    Id::new(text(&member["properties"]["clusterResourceId"]))
}
