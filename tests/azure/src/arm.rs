//! What Resource Manager does for every type: routing, parents, locations and governance.

use std::collections::BTreeMap;

use http::Method;
use serde_json::{Value, json};

use crate::id::Id;
use crate::json::{self, text};
use crate::kinds;
use crate::message::{Error, Request};
use crate::operation::Operations;
use crate::rule::Rules;
use crate::store::{Resource, Store};
use crate::{Response, kubeconfig, listing};

#[derive(Default)]
pub struct Arm {
    pub store: Store,
    pub rules: Rules,
    pub operations: Operations,
}

impl Arm {
    pub fn handle(&mut self, request: &Request) -> Result<Response, Error> {
        if request.api_version.is_empty() {
            let message =
                "The api-version query parameter (?api-version=) is required for all requests.";
            return Err(Error::new(400, "MissingApiVersionParameter", message));
        }
        self.operations.end_orphans(&self.store);
        if request.method == Method::GET && self.operations.subject(request.path).is_some() {
            return Ok(self.operations.poll(&mut self.store, &self.rules, request));
        }
        let id = Id::new(request.path);
        self.rules.admit(&request.method, &id)?;
        if let Some(answer) = listing::answer(&mut self.store, request, &id) {
            return answer;
        }
        let answer = match request.method {
            Method::POST => self.post(&id),
            _ if !id.is_resource() => Err(not_simulated(request.method.as_str(), &id)),
            Method::GET => {
                self.find(&id).map(|found| Response::new(200, kinds::show(&self.store, found)))
            }
            Method::PUT => self.put(request, &id),
            Method::DELETE => self.delete(request, &id),
            _ => Err(not_simulated(request.method.as_str(), &id)),
        };
        // In Azure an operation ends whether or not anyone polls it. Here, being seen stands for time.
        if request.method == Method::GET {
            self.operations.end_where(&mut self.store, &self.rules, |subject| *subject == id);
        } else if answer.as_ref().is_err_and(|error| error.status == 409) {
            let family = id.top_level();
            let related = |subject: &Id| family.contains(subject) || subject.contains(&family);
            self.operations.end_where(&mut self.store, &self.rules, related);
        }
        answer
    }

    pub fn seed(&mut self, id: &Id, mut body: Value) {
        let state = body["properties"]["provisioningState"].clone();
        normalize(&mut body);
        kinds::of(id).write(&mut self.store, id, body);
        kinds::succeed(&mut self.store, id);
        if let Some(state) = state.as_str() {
            self.store.set_state(id, state);
        }
    }

    pub fn show(&self, id: &Id) -> Option<Value> {
        self.store.get(id).map(|resource| kinds::show(&self.store, resource))
    }

    pub fn show_all(&self, scope: &Id) -> BTreeMap<String, Value> {
        let shown =
            |resource: &Resource| (resource.id.to_string(), kinds::show(&self.store, resource));
        self.store.within(scope).map(shown).collect()
    }

    fn find(&self, id: &Id) -> Result<&Resource, Error> {
        self.store.get(id).ok_or_else(|| {
            self.check_parents(id).err().unwrap_or_else(|| kinds::of(id).not_found(id))
        })
    }

    fn check_parents(&self, id: &Id) -> Result<(), Error> {
        let (group, parent) = (id.group(), id.parent());
        if parent == id.subscription() {
            Ok(())
        } else if self.store.get(&group).is_none() {
            Err(kinds::of(&group).not_found(&group))
        } else if self.store.get(&parent).is_none() {
            Err(kinds::of(id).parent_not_found(id))
        } else {
            Ok(())
        }
    }

    /// The part of a PUT that comes before its operation. Returns whether the resource is new.
    pub fn check_and_write(&mut self, id: &Id, body: Option<Value>) -> Result<bool, Error> {
        let kind = kinds::modelled(id).ok_or_else(|| not_simulated("PUT", id))?;
        let is_resource = |body: &Value| {
            body.is_object() && (body["properties"].is_object() || body["properties"].is_null())
        };
        let mut body = body.filter(is_resource).ok_or_else(|| {
            Error::new(
                400,
                "InvalidRequestContent",
                "The request content was invalid and could not be deserialized.",
            )
        })?;
        normalize(&mut body);
        self.check_parents(id)?;
        if self.store.get(&id.group()).is_some_and(Resource::is_busy) {
            let message = format!("The resource group '{}' is being deleted.", id.group().name());
            return Err(Error::new(409, "ResourceGroupBeingDeleted", message));
        }
        if *id == id.top_level() && kind.is_located() {
            self.check_location(id, &body)?;
            self.rules.apply_policies(id, &mut body)?;
        }
        kind.check_put(&self.store, id, &body)?;

        let created = self.store.get(id).is_none();
        kind.write(&mut self.store, id, body);
        if self.rules.approves_connections(id) {
            kinds::private_endpoint::approve(&mut self.store, id);
        }
        if let Some(guest) = self.store.get_mut(id).and_then(|vm| vm.guest.as_mut()) {
            guest.joins &= !(created && self.rules.keeps_from_joining(id));
        }
        Ok(created)
    }

    fn put(&mut self, request: &Request, id: &Id) -> Result<Response, Error> {
        let created = self.check_and_write(id, request.body.clone())?;
        let style = kinds::of(id).style();
        let state = if created { style.creating } else { style.updating };
        match state {
            Some(state) => self.store.set_state(id, state),
            None => kinds::succeed(&mut self.store, id),
        }
        let status =
            if created || style.created_status == 202 { style.created_status } else { 200 };
        let mut response =
            Response::new(status, self.show(id).filter(|_| style.echoes).unwrap_or_default());
        if let Some(headers) = style.put {
            self.operations.begin(request, id, headers, &mut response);
            if state.is_none() {
                self.operations.end_where(&mut self.store, &self.rules, |subject| subject == id);
            }
        }
        Ok(response)
    }

    fn check_location(&self, id: &Id, body: &Value) -> Result<(), Error> {
        // CAPZ sends an empty location for a private endpoint whose spec has none.
        let tolerated = body["location"] == "" && id.is_a(kinds::private_endpoint::TYPE);
        if text(&body["location"]).is_empty() && !tolerated {
            return Err(Error::new(
                400,
                "LocationRequired",
                "The location property is required for this definition.",
            ));
        }
        match self.store.body(id)["location"].as_str() {
            Some(location) if body["location"] != location => {
                let code = if id.is_group() {
                    "InvalidResourceGroupLocation"
                } else {
                    "InvalidResourceLocation"
                };
                Err(Error::new(
                    409,
                    code,
                    format!("'{}' already exists in location '{location}'.", id.name()),
                ))
            }
            _ => Ok(()),
        }
    }

    fn delete(&mut self, request: &Request, id: &Id) -> Result<Response, Error> {
        self.check_parents(id)?;
        let kind = kinds::of(id);
        let Some(resource) = self.store.get(id) else {
            return if id.is_group() {
                Err(kind.not_found(id))
            } else {
                Ok(Response::new(204, Value::Null))
            };
        };
        let style = kind.style();
        if resource.state() != style.deleting {
            kind.check_delete(&self.store, resource)?;
            kinds::check_unused(&self.store, id)?;
        }
        let Some(headers) = style.delete else {
            kind.delete(&mut self.store, id)?;
            return Ok(Response::new(200, Value::Null));
        };
        self.store.set_state(id, style.deleting);
        let mut response = Response::new(202, Value::Null);
        self.operations.begin(request, id, headers, &mut response);
        Ok(response)
    }

    /// The only actions list a cluster's credentials. If that is allowed, the answer is the
    /// cluster, for [`kubeconfig::list`] to finish.
    fn post(&self, action: &Id) -> Result<Response, Error> {
        let credential =
            kubeconfig::credential(action).ok_or_else(|| not_simulated("POST", action))?;
        let cluster = self.find(&action.parent())?;
        kubeconfig::check(cluster, credential)?;
        Ok(Response::new(200, cluster.body.clone()))
    }
}

fn normalize(body: &mut Value) {
    json::drop_nulls(body);
    json::fill(body, json!({"properties": {}}));
    if let Some(location) = body["location"].as_str() {
        body["location"] = location.to_lowercase().replace(' ', "").into();
    }
}

fn not_simulated(method: &str, id: &Id) -> Error {
    Error::new(
        400,
        "InvalidResourceType",
        format!("The simulated Azure has no {method} for '{id}'."),
    )
}
