//! Managed identities, and the roles that are assigned to them.

use serde_json::{Value, json};

use super::{Kind, Style};
use crate::id::Id;
use crate::json::{self, text};
use crate::message::Error;
use crate::store::Store;

pub const TYPE: &str = "Microsoft.ManagedIdentity/userAssignedIdentities";
pub const ROLE_TYPE: &str = "Microsoft.Authorization/roleAssignments";

pub struct UserIdentity;

impl Kind for UserIdentity {
    fn style(&self) -> Style {
        Style::IMMEDIATE
    }

    fn finish(&self, _store: &Store, id: &Id, body: &mut Value) {
        json::take(&mut body["properties"], "provisioningState");
        let (client, principal) = (id.guid("client"), id.guid("principal"));
        let ids = json!({"clientId": client, "principalId": principal, "tenantId": id.tenant()});
        json::fill(&mut body["properties"], ids);
    }
}

/// An assignment outlives its principal, and goes only with its scope.
pub struct RoleAssignment;

impl Kind for RoleAssignment {
    fn style(&self) -> Style {
        Style::IMMEDIATE
    }

    fn is_located(&self) -> bool {
        false
    }

    fn check_put(&self, store: &Store, id: &Id, body: &Value) -> Result<(), Error> {
        let principal = text(&body["properties"]["principalId"]);
        if !is_guid(id.name()) {
            let message = format!("The role assignment ID '{}' must be a GUID.", id.name());
            return Err(Error::new(400, "InvalidRoleAssignmentId", message));
        }
        if !is_guid(principal) {
            let message = format!("The Principal ID '{principal}' must be a GUID.");
            return Err(Error::new(400, "InvalidPrincipalId", message));
        }
        let grant = |body: &Value| {
            let role = Id::new(text(&body["properties"]["roleDefinitionId"]));
            (role.name().to_lowercase(), text(&body["properties"]["principalId"]).to_lowercase())
        };
        if let Some(old) = store.get(id) {
            let message =
                "Tenant ID, application ID, principal ID, and scope are not allowed to be updated.";
            let refusal = Error::new(400, "RoleAssignmentUpdateNotPermitted", message);
            return if grant(&old.body) == grant(body) { Ok(()) } else { Err(refusal) };
        }
        let mut others = store.of_type(ROLE_TYPE).filter(|other| other.id.parent() == id.parent());
        if others.any(|other| grant(&other.body) == grant(body)) {
            return Err(Error::new(
                409,
                "RoleAssignmentExists",
                "The role assignment already exists.",
            ));
        }
        // Given a type, Azure does not look the principal up.
        let is_it = |holder: &Value| holder["principalId"] == principal;
        if body["properties"]["principalType"].is_null()
            && !store.all().any(|it| {
                is_it(&it.body["identity"]) || (it.id.is_a(TYPE) && is_it(it.properties()))
            })
        {
            let message = format!("Principal {principal} does not exist in the directory.");
            return Err(Error::new(400, "PrincipalNotFound", message));
        }
        Ok(())
    }

    fn finish(&self, _store: &Store, id: &Id, body: &mut Value) {
        json::take(&mut body["properties"], "provisioningState");
        let defaults =
            json!({"scope": id.parent().to_string(), "principalType": "ServicePrincipal"});
        json::fill(&mut body["properties"], defaults);
    }

    fn not_found(&self, id: &Id) -> Error {
        let message = format!("The role assignment '{}' is not found.", id.name());
        Error::new(404, "RoleAssignmentNotFound", message)
    }
}

/// Refuses a body whose user-assigned identities do not exist.
pub fn check(store: &Store, body: &Value) -> Result<(), Error> {
    let users = body["identity"]["userAssignedIdentities"].as_object().into_iter().flatten();
    match users.map(|(id, _)| Id::new(id)).find(|id| store.get(id).is_none()) {
        Some(missing) => {
            let message = format!("Identity operation failed: '{missing}' was not found.");
            Err(Error::new(400, "FailedIdentityOperation", message))
        }
        None => Ok(()),
    }
}

/// Adds the IDs of a resource's identities. `principal` is for the one that Azure assigns.
pub fn fill(store: &Store, id: &Id, principal: &str, body: &mut Value) {
    let Some(identity) = body.get_mut("identity").filter(|it| it.is_object()) else { return };
    if text(&identity["type"]).contains("SystemAssigned") {
        identity["principalId"] = principal.into();
        identity["tenantId"] = id.tenant().into();
    }
    let users = identity.get_mut("userAssignedIdentities").and_then(Value::as_object_mut);
    for (user, ids) in users.into_iter().flatten() {
        let user = &store.body(&Id::new(user))["properties"];
        *ids = json!({"principalId": user["principalId"], "clientId": user["clientId"]});
    }
}

fn is_guid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
}
