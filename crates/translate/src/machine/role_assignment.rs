//! The role of a VM's system-assigned identity.

use capaso_aso::kind::ROLE_ASSIGNMENT;
use capaso_aso::status::VirtualMachine;
use capaso_plan::{Claim, Entry, Kind, Plan, Problem};
use serde_json::{Value, json};
use uuid::Uuid;

use super::vm::{Vm, given_id, resource};
use crate::fields::text;
use crate::names::segment;

const FIELD: &str = "spec.systemAssignedIdentityRole";
const CONTRIBUTOR: &str = "b24988ac-6180-42a0-ab88-20f7382dd24c";

/// The default role, in the subscription with this ARM ID.
pub(crate) fn contributor(subscription: &str) -> String {
    format!("{subscription}/providers/Microsoft.Authorization/roleDefinitions/{CONTRIBUTOR}")
}

pub(super) fn entry(vm: &Vm, plan: &mut Plan) -> Result<Option<Entry>, Problem> {
    let identities = &vm.spec.identities;
    if identities.identity != "SystemAssigned" {
        return Ok(None);
    }
    let role = identities.system_assigned_identity_role.clone().unwrap_or_default();
    let subscription = format!("/subscriptions/{}", vm.home.subscription);
    let contributor = contributor(&subscription);
    let scope = given_id(&format!("{FIELD}.scope"), text(&role.scope).unwrap_or(&subscription))?;
    let definition = text(&role.definition_id).unwrap_or(&contributor);
    let definition = given_id(&format!("{FIELD}.definitionID"), definition)?;

    // A VM that has gone keeps its status, and its assignment stays in the plan.
    let machine = vm.child.as_ref().filter(|it| it.object.is_controlled_by(&vm.seen.owner.key));
    let principal =
        machine.and_then(|it| it.object.status::<VirtualMachine>().identity.principal_id);
    let known = principal.clone().unwrap_or_else(|| Uuid::nil().to_string());
    let derived = format!("{} {} {known}", scope.folded(), definition.folded());
    let derived = Uuid::new_v5(&Uuid::NAMESPACE_URL, derived.as_bytes()).to_string();
    let name = text(&role.name).or(text(&identities.role_assignment_name)).unwrap_or(&derived);
    let id = scope.resource(
        "Microsoft.Authorization/roleAssignments",
        segment(&format!("{FIELD}.name"), name)?,
    );

    let spec = json!({
        "principalId": known,
        "principalType": "ServicePrincipal",
        "roleDefinitionReference": {"armId": definition.as_str()},
    });
    let mut entry = resource(vm.seen, ROLE_ASSIGNMENT, &id, "RoleAssignmentReady", spec);
    entry.spec["owner"] = json!({"armId": scope.as_str()});
    entry.name = format!("{}-role", crate::names::normalize(vm.name()));
    entry.prerequisites.push(vm.id.clone());
    entry.credential =
        vm.home.credential(scope.subscription().unwrap_or(&vm.home.subscription), plan)?;
    // It has no tags. One that exists is ours if it is for our VM.
    let azures =
        vm.seen.resource(&Kind::aso(ROLE_ASSIGNMENT), &id).and_then(|it| it.observed::<Value>());
    if azures.is_some_and(|it| it["principalId"] == *known)
        && machine.is_some_and(|it| it.is_owned())
    {
        entry.claim = Claim::Adopted;
    }
    if principal.is_none() {
        entry.hold(Problem::waiting("Creating", "waiting for the VM's identity"));
    }
    Ok(Some(entry))
}
