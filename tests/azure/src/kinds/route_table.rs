//! Route tables and their routes. A table's PUT replaces its list of routes.

use serde_json::Value;

use super::{Kind, Style, inline};
use crate::id::Id;
use crate::message::Error;
use crate::store::{Resource, Store};

pub const TYPE: &str = "Microsoft.Network/routeTables";
pub const ROUTE_TYPE: &str = "Microsoft.Network/routeTables/routes";

const ROUTES: &str = "routes";

pub struct RouteTable;

impl Kind for RouteTable {
    fn style(&self) -> Style {
        Style::NETWORK_AT_REST
    }

    fn inline_children(&self) -> Option<&'static str> {
        Some(ROUTES)
    }

    fn check_put(&self, store: &Store, id: &Id, _body: &Value) -> Result<(), Error> {
        check_idle(store, id)
    }

    fn write(&self, store: &mut Store, id: &Id, mut body: Value) {
        inline::write(store, id, ROUTES, &mut body);
        store.put(id, body);
    }

    fn in_use(&self) -> Option<(u16, &'static str)> {
        Some((400, "InUseRouteTableCannotBeDeleted"))
    }

    fn show(&self, store: &Store, id: &Id, body: &mut Value) {
        inline::show(store, id, ROUTES, body);
    }
}

pub struct Route;

impl Kind for Route {
    fn style(&self) -> Style {
        Style::NETWORK
    }

    fn check_put(&self, store: &Store, id: &Id, _body: &Value) -> Result<(), Error> {
        check_idle(store, &id.parent())
    }

    fn check_delete(&self, store: &Store, route: &Resource) -> Result<(), Error> {
        check_idle(store, &route.id.parent())
    }
}

/// A table and its routes take one operation at a time between them.
fn check_idle(store: &Store, table: &Id) -> Result<(), Error> {
    store.within(table).find(|resource| resource.is_busy()).map_or(Ok(()), |busy| {
        let message = format!("An operation on {} is updating resource {table}.", busy.id);
        Err(Error::new(429, "RetryableError", message))
    })
}
