//! The resource types. To add one, implement [`Kind`] in a file of its own and list it in [`KINDS`].

pub mod agent_pool;
pub mod aks;
mod bastion;
mod disk;
mod extension;
mod fleet;
mod fleet_member;
mod identity;
mod inline;
mod load_balancer;
mod maintenance_configuration;
pub mod managed_cluster;
mod nat_gateway;
mod network_interface;
mod peering;
mod placement;
mod private_dns;
pub mod private_endpoint;
pub mod public_ip;
mod resource_group;
mod route_table;
mod security_group;
pub mod subnet;
pub mod virtual_machine;
mod virtual_network;
mod vm_extension;

use serde_json::Value;

use crate::id::Id;
use crate::json;
use crate::message::Error;
use crate::store::{Resource, Store};

const KINDS: &[(&str, &dyn Kind)] = &[
    (agent_pool::TYPE, &agent_pool::AgentPool),
    (bastion::TYPE, &bastion::Bastion),
    (disk::TYPE, &disk::Disk),
    (extension::TYPE, &extension::Extension),
    (fleet::TYPE, &fleet::Fleet),
    (fleet_member::TYPE, &fleet_member::FleetMember),
    (identity::ROLE_TYPE, &identity::RoleAssignment),
    (identity::TYPE, &identity::UserIdentity),
    (load_balancer::NAT_RULE_TYPE, &load_balancer::NatRule),
    (load_balancer::TYPE, &load_balancer::LoadBalancer),
    (maintenance_configuration::TYPE, &maintenance_configuration::MaintenanceConfiguration),
    (managed_cluster::TYPE, &managed_cluster::ManagedCluster),
    (nat_gateway::TYPE, &nat_gateway::NatGateway),
    (network_interface::TYPE, &network_interface::NetworkInterface),
    (peering::TYPE, &peering::Peering),
    (placement::AVAILABILITY_SET_TYPE, &placement::AvailabilitySet),
    (placement::SCALE_SET_TYPE, &placement::ScaleSet),
    (private_dns::AAAA_TYPE, &private_dns::Record),
    (private_dns::A_TYPE, &private_dns::Record),
    (private_dns::LINK_TYPE, &private_dns::Link),
    (private_dns::ZONE_TYPE, &private_dns::Zone),
    (private_endpoint::TYPE, &private_endpoint::PrivateEndpoint),
    (public_ip::TYPE, &public_ip::PublicIp),
    (resource_group::TYPE, &resource_group::ResourceGroup),
    (route_table::ROUTE_TYPE, &route_table::Route),
    (route_table::TYPE, &route_table::RouteTable),
    (security_group::RULE_TYPE, &security_group::SecurityRule),
    (security_group::TYPE, &security_group::SecurityGroup),
    (subnet::TYPE, &subnet::Subnet),
    (virtual_machine::TYPE, &virtual_machine::VirtualMachine),
    (virtual_network::TYPE, &virtual_network::VirtualNetwork),
    (vm_extension::TYPE, &vm_extension::VmExtension),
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
    /// 202 is the answer to an update too.
    pub created_status: u16,
    /// Whether the answer to a PUT shows the resource.
    pub echoes: bool,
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
        echoes: true,
        put: Some(Headers::AsyncOperation),
        delete: Some(Headers::Both),
        creating: Some("Creating"),
        updating: Some("Updating"),
        deleting: "Deleting",
    };
    const NETWORK: Self = Self { creating: Some("Updating"), ..Self::LONG_RUNNING };
    const NETWORK_AT_REST: Self = Self { updating: None, ..Self::NETWORK };
    const IMMEDIATE: Self =
        Self { put: None, delete: None, creating: None, updating: None, ..Self::LONG_RUNNING };
}

/// One resource type's rules. The bodies given to it are objects with `properties` and no nulls.
pub trait Kind {
    fn style(&self) -> Style {
        Style::LONG_RUNNING
    }

    /// Whether a resource directly in a group has a location and tags.
    fn is_located(&self) -> bool {
        true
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

    /// Fails the operation of a PUT that was accepted.
    fn check_outcome(&self, _store: &Store, _id: &Id) -> Result<(), Error> {
        Ok(())
    }

    /// Fills in what appears only when a PUT has succeeded.
    fn finish(&self, _store: &Store, _id: &Id, _body: &mut Value) {}

    fn check_delete(&self, _store: &Store, resource: &Resource) -> Result<(), Error> {
        check_idle(resource)
    }

    /// The status and code that refuse a DELETE while another resource refers to this one.
    fn in_use(&self) -> Option<(u16, &'static str)> {
        None
    }

    /// Carries out an accepted DELETE.
    fn delete(&self, store: &mut Store, id: &Id) -> Result<(), Error> {
        remove(store, id);
        Ok(())
    }

    /// The resources elsewhere that go when this one does.
    fn dependents(&self, _resource: &Resource) -> Vec<Id> {
        Vec::new()
    }

    /// Adds what a GET shows of other resources.
    fn show(&self, _store: &Store, _id: &Id, _body: &mut Value) {}

    fn not_found(&self, id: &Id) -> Error {
        match is_network_child(id) {
            true => Error::new(404, "NotFound", format!("Resource {id} not found.")),
            false => resource_not_found(id),
        }
    }

    fn parent_not_found(&self, id: &Id) -> Error {
        if is_network_child(id) {
            return resource_not_found(&id.parent());
        }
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
        .map(|resource| (resource.id.clone(), of(&resource.id).dependents(resource)))
        .collect();
    for (id, dependents) in &doomed {
        store.remove(id);
        for dependent in dependents {
            remove(store, dependent);
        }
    }
    !doomed.is_empty()
}

/// The resource that keeps this one from being deleted, if any of the chosen ones does.
fn user<'a>(store: &'a Store, id: &Id, chosen: impl Fn(&Id) -> bool) -> Option<&'a Id> {
    of(id).in_use()?;
    store.users(id).map(|user| &user.id).find(|user| chosen(user))
}

pub fn check_unused(store: &Store, id: &Id) -> Result<(), Error> {
    of(id).in_use().zip(user(store, id, |_| true)).map_or(Ok(()), |((status, code), user)| {
        let message = format!("{} is in use by {user} and cannot be deleted.", id.name());
        Err(Error::new(status, code, message))
    })
}

fn keep_zones(old: &Resource, body: &Value) -> Result<(), Error> {
    let zones = |body: &Value| json::meaning(&body["zones"]);
    if zones(&old.body) != zones(body) {
        let message = format!("Resource {} has an existing availability zone constraint.", old.id);
        return Err(Error::new(400, "ResourceAvailabilityZonesCannotBeModified", message));
    }
    Ok(())
}

/// As [`json::keep_immutable`], with the status that Compute gives.
fn keep_in_compute(old: &Resource, body: &Value, paths: &[&str]) -> Result<(), Error> {
    json::keep_immutable(&old.body, body, paths).map_err(|mut error| {
        error.status = 409;
        error
    })
}

fn is_network_child(id: &Id) -> bool {
    *id != id.top_level() && id.resource_type().to_lowercase().starts_with("microsoft.network/")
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
