//! Resource groups.

use serde_json::Value;

use super::{Headers, Kind, Style};
use crate::id::Id;
use crate::message::Error;
use crate::store::Store;

pub const TYPE: &str = "Microsoft.Resources/resourceGroups";

pub struct ResourceGroup;

impl Kind for ResourceGroup {
    fn style(&self) -> Style {
        Style { delete: Some(Headers::Location), ..Style::IMMEDIATE }
    }

    fn check_put(&self, _store: &Store, id: &Id, _body: &Value) -> Result<(), Error> {
        let name = id.name();
        let legal = name.chars().all(|c| c.is_alphanumeric() || "-_.()".contains(c));
        if !legal || name.ends_with('.') || name.chars().count() > 90 {
            return Err(Error::new(
                400,
                "InvalidResourceGroup",
                format!("The resource group name '{name}' is invalid."),
            ));
        }
        Ok(())
    }

    /// Azure deletes all that it can. What something outside the group uses stays, with all that
    /// it uses in turn, and so the group does.
    fn delete(&self, store: &mut Store, id: &Id) -> Result<(), Error> {
        let mut kept: Vec<Id> = Vec::new();
        loop {
            let stays = |user: &Id| !id.contains(user) || kept.contains(&user.top_level());
            let mut rest = store.within(id).map(|resource| &resource.id).filter(|it| !stays(it));
            let Some(used) = rest.find(|it| super::user(store, it, stays).is_some()) else { break };
            kept.push(used.top_level());
        }
        let Some(used) = kept.first() else {
            super::remove(store, id);
            return Ok(());
        };
        let others = store.within(id).map(|resource| resource.id.clone());
        let others: Vec<_> =
            others.filter(|other| other.parent() == *id && !kept.contains(other)).collect();
        for other in others {
            super::remove(store, &other);
        }
        let message = format!(
            "Deletion of resource group '{}' failed as '{used}' could not be deleted: it is in use.",
            id.name()
        );
        Err(Error::new(409, "ResourceGroupDeletionBlocked", message))
    }

    fn not_found(&self, id: &Id) -> Error {
        Error::new(
            404,
            "ResourceGroupNotFound",
            format!("Resource group '{}' could not be found.", id.name()),
        )
    }
}
