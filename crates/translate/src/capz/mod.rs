//! What CAPZ needs of an object in order to run it again.

mod aks;
mod cluster;
mod machine;

use capaso_aso::kind::{self, AsoKind};
use capaso_aso::{Policy, annotation};
use capaso_plan::{Child, Kind, Observed, Problem, Verdict, digest, keys};
use serde_json::Value;

pub use crate::cluster::ZONES;
use crate::{Settings, kinds};

/// The kinds that CAPZ makes ASO objects of. It makes all else by calling Azure.
pub const ASO_KINDS: [AsoKind; 10] = [
    kind::RESOURCE_GROUP,
    kind::VIRTUAL_NETWORK,
    kind::SUBNET,
    kind::MANAGED_CLUSTER,
    kind::AGENT_POOL,
    kind::FLEET_MEMBER,
    kind::EXTENSION,
    kind::PRIVATE_ENDPOINT,
    kind::NAT_GATEWAY,
    kind::BASTION,
];

/// Those of them that it leaves alone if they were brought.
const RESPECTED: [AsoKind; 4] =
    [kind::RESOURCE_GROUP, kind::VIRTUAL_NETWORK, kind::SUBNET, kind::FLEET_MEMBER];

/// Writes into the owner's manifest what CAPZ's webhook would have, with the values that capaso has
/// been using. Asked later, the webhook might choose others, and would refuse them as changes.
pub fn write_defaults(
    seen: &Observed,
    settings: &Settings,
    manifest: &mut Value,
) -> Result<(), Problem> {
    match &seen.owner.key.kind {
        kind if *kind == kinds::CONTROL_PLANE => {
            aks::control_plane(seen, settings, &mut manifest["spec"])
        }
        kind if *kind == kinds::MACHINE_POOL => {
            aks::pool(seen, manifest);
            Ok(())
        }
        kind if *kind == kinds::AZURE_CLUSTER => {
            cluster::write(seen, settings, &mut manifest["spec"])
        }
        kind if *kind == kinds::AZURE_MACHINE => {
            machine::write(seen, settings, &mut manifest["spec"])
        }
        _ => Ok(()),
    }
}

/// Why CAPZ could not run the owner, or would destroy something that capaso keeps.
pub fn obstacles(seen: &Observed) -> Vec<String> {
    let kind = &seen.owner.key.kind;
    let mut all = match kind {
        _ if *kind == kinds::CONTROL_PLANE => aks::obstacles(seen),
        _ if *kind == kinds::AZURE_CLUSTER => cluster::obstacles(seen),
        _ if [kinds::AZURE_MACHINE, kinds::AZURE_MACHINE_POOL].contains(kind) => {
            machine::obstacles(seen)
        }
        _ => Vec::new(),
    };
    let is_declared = kind.name.starts_with("AzureASOManaged");
    if seen.inherited_policy() != Policy::Manage && !seen.children.is_empty() {
        all.push(format!(
            "CAPZ ignores the {} on it or on its Namespace; remove that",
            annotation::POLICY
        ));
    } else if !is_declared {
        all.extend(seen.children.iter().filter_map(|child| of_child(seen, child)));
    }
    all
}

fn of_child(seen: &Observed, child: &Child) -> Option<String> {
    let is_among =
        |kinds: &[AsoKind]| kinds.iter().any(|it| Kind::aso(*it) == child.object.key.kind);
    let is_brought = Verdict::on(&child.object) == Some(Verdict::Brought);
    let has_hash = child.object.key.name.ends_with(&digest(&[child.id.folded()]));
    let why = if child.is_owned() && !seen.deletes(child) {
        "is kept by a policy or for another cluster, and CAPZ would delete it with this one"
    } else if is_brought && is_among(&ASO_KINDS) && !is_among(&RESPECTED) {
        "was brought, and CAPZ would take it over"
    } else if has_hash && is_among(&ASO_KINDS) {
        "shares its name with another resource, and CAPZ would take the two for one"
    } else if child.object.meta.annotations.has(keys::KEPT_FOR) {
        "is needed by something that stays, and CAPZ would delete it"
    } else {
        return None;
    };
    Some(format!("{} {why}", child.label()))
}

/// Sets a field that is unset or empty.
fn fill(block: &mut Value, path: &str, value: impl Into<Value>) {
    let (old, value) = (crate::fields::get(block, path), value.into());
    let is_empty =
        |it: &Value| it.is_null() || it == "" || it.as_array().is_some_and(Vec::is_empty);
    if is_empty(old) && !is_empty(&value) {
        crate::fields::set(block, path, value);
    }
}

/// The items of the list at a JSON pointer, if there is one.
fn each<'a>(block: &'a mut Value, pointer: &str) -> impl Iterator<Item = &'a mut Value> {
    block.pointer_mut(pointer).and_then(Value::as_array_mut).into_iter().flatten()
}
