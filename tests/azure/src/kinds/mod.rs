//! The resource types. To add one, implement [`Kind`] in a file of its own and list it in [`KINDS`].

pub mod agent_pool;
pub mod aks;
mod extension;
mod fleet;
mod fleet_member;
mod maintenance_configuration;
pub mod managed_cluster;
pub mod private_endpoint;
mod resource_group;
mod subnet;
mod virtual_network;

use serde_json::Value;

use crate::id::Id;
use crate::message::Error;
use crate::store::{Resource, Store};

const KINDS: &[(&str, &dyn Kind)] = &[
    (agent_pool::TYPE, &agent_pool::AgentPool),
    (extension::TYPE, &extension::Extension),
    (fleet::TYPE, &fleet::Fleet),
    (fleet_member::TYPE, &fleet_member::FleetMember),
    (maintenance_configuration::TYPE, &maintenance_configuration::MaintenanceConfiguration),
    (managed_cluster::TYPE, &managed_cluster::ManagedCluster),
    (private_endpoint::TYPE, &private_endpoint::PrivateEndpoint),
    (resource_group::TYPE, &resource_group::ResourceGroup),
    (subnet::TYPE, &subnet::Subnet),
    (virtual_network::TYPE, &virtual_network::VirtualNetwork),
];

/// The headers that lead to an operation.
#[derive(Clone, Copy, PartialEq)]
pub enum Headers {
    AsyncOperation,
    Location,
    Both,
}

/// How a type answers a PUT and a DELETE. `None` means that the work is done at once.
pub struct Style {
    pub created_status: u16,
    pub put: Option<Headers>,
    pub delete: Option<Headers>,
    /// The provisioning states while its operations run.
    pub creating: Option<&'static str>,
    pub updating: Option<&'static str>,
    pub deleting: &'static str,
}

impl Style {
    const LONG_RUNNING: Self = Self {
        created_status: 201,
        put: Some(Headers::AsyncOperation),
        delete: Some(Headers::Both),
        creating: Some("Creating"),
        updating: Some("Updating"),
        deleting: "Deleting",
    };
    const NETWORK: Self = Self { creating: Some("Updating"), ..Self::LONG_RUNNING };
    const IMMEDIATE: Self =
        Self { put: None, delete: None, creating: None, updating: None, ..Self::LONG_RUNNING };
}

/// One resource type's rules. The bodies given to it are objects with `properties` and no nulls.
pub trait Kind {
    fn style(&self) -> Style {
        Style::LONG_RUNNING
    }

    /// The collection of children that a PUT of this type can write too.
    fn inline_children(&self) -> Option<&'static str> {
        None
    }

    fn check_put(&self, store: &Store, id: &Id, _body: &Value) -> Result<(), Error> {
        store.get(id).map_or(Ok(()), check_idle)
    }

    /// Stores a body that was accepted or seeded, with what Azure fills in at once.
    fn write(&self, store: &mut Store, id: &Id, body: Value) {
        store.put(id, body);
    }

    /// Fills in what appears only when a PUT has succeeded.
    fn finish(&self, _store: &Store, _id: &Id, _body: &mut Value) {}

    fn check_delete(&self, _store: &Store, resource: &Resource) -> Result<(), Error> {
        check_idle(resource)
    }

    /// Carries out an accepted DELETE.
    fn delete(&self, store: &mut Store, id: &Id) -> Result<(), Error> {
        remove(store, id);
        Ok(())
    }

    /// A resource elsewhere that goes when this one does.
    fn dependent(&self, _resource: &Resource) -> Option<Id> {
        None
    }

    /// Adds what a GET shows of other resources.
    fn show(&self, _store: &Store, _id: &Id, _body: &mut Value) {}

    fn not_found(&self, id: &Id) -> Error {
        resource_not_found(id)
    }

    fn parent_not_found(&self, id: &Id) -> Error {
        let message = format!("The parent resource '{}' could not be found.", id.parent());
        Error::new(404, "ParentResourceNotFound", message)
    }
}

/// A seeded resource of a type that has no rules here. It can be read and deleted.
struct Opaque;

impl Kind for Opaque {
    fn style(&self) -> Style {
        Style::IMMEDIATE
    }
}

pub fn modelled(id: &Id) -> Option<&'static dyn Kind> {
    let resource_type = id.resource_type();
    KINDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(&resource_type)).map(|(_, kind)| *kind)
}

pub fn of(id: &Id) -> &'static dyn Kind {
    modelled(id).unwrap_or(&Opaque)
}

pub fn show(store: &Store, resource: &Resource) -> Value {
    let mut body = resource.body.clone();
    of(&resource.id).show(store, &resource.id, &mut body);
    body
}

/// Ends a PUT well.
pub fn succeed(store: &mut Store, id: &Id) {
    for id in written_with(store, id) {
        store.set_state(&id, "Succeeded");
        let mut body = store.body(&id).clone();
        of(&id).finish(store, &id, &mut body);
        if let Some(resource) = store.get_mut(&id) {
            resource.settled = body.clone();
            resource.body = body;
        }
    }
}

/// Ends an operation badly. As in Azure, the resource keeps what was asked for.
pub fn fail(store: &mut Store, id: &Id) {
    // A group has no failed state.
    let state = if id.is_group() { "Succeeded" } else { "Failed" };
    for id in written_with(store, id) {
        store.set_state(&id, state);
    }
}

/// The resource, and the inline children that its operation works on.
fn written_with(store: &Store, id: &Id) -> Vec<Id> {
    let children =
        of(id).inline_children().into_iter().flat_map(|collection| store.children(id, collection));
    let busy = children.filter(|child| child.is_busy()).map(|child| child.id.clone());
    std::iter::once(id.clone()).chain(busy).collect()
}

/// Removes a resource, all below it and all that depends on those. Returns whether there was any.
pub fn remove(store: &mut Store, id: &Id) -> bool {
    let doomed: Vec<_> = store
        .within(id)
        .map(|resource| (resource.id.clone(), of(&resource.id).dependent(resource)))
        .collect();
    for (id, dependent) in &doomed {
        store.remove(id);
        if let Some(dependent) = dependent {
            remove(store, dependent);
        }
    }
    !doomed.is_empty()
}

fn check_idle(resource: &Resource) -> Result<(), Error> {
    if resource.is_busy() {
        let message =
            format!("Another operation is in progress: '{}' is {}.", resource.id, resource.state());
        return Err(Error::new(409, "AnotherOperationInProgress", message));
    }
    Ok(())
}

fn resource_not_found(id: &Id) -> Error {
    let message = format!(
        "The Resource '{}/{}' under resource group '{}' was not found.",
        id.resource_type(),
        id.name(),
        id.group().name()
    );
    Error::new(404, "ResourceNotFound", message)
}
