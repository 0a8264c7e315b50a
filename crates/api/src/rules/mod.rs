//! What admission refuses, beyond the types and bounds of the schemas.
//!
//! Rules are CEL with one shorthand, which frees them from where the spec is and from testing each
//! level for presence:
//!
//! | Shorthand | Means |
//! |---|---|
//! | `$a.b` | `spec.a.b`, or the zero of its type if it is missing |
//! | `$old.a.b` | The same before the update |
//! | `has($a.b)` | Whether the field is there |
//!
//! Rules that need another object or a parser belong to translation.

mod control_plane;
mod control_plane_update;
mod identity;
mod machine_pool;
mod scope;

pub use self::scope::Scope;

/// The rules of one kind.
#[derive(Default)]
pub struct Rules {
    /// Rules in the CRD, which hold even where no policy is installed.
    pub in_schema: Vec<Rule>,
    /// Rules that read metadata or status, that objects stored by CAPZ may break, or that loop or
    /// match patterns: a CRD is charged for the longest string or list that a request could hold.
    pub in_policy: Vec<Rule>,
    /// What the policy's rules can use as `variables.<name>`. `variables.old` is the old object.
    pub variables: Vec<(&'static str, String)>,
}

pub struct Rule {
    /// The field to blame, from the root of the object.
    pub path: String,
    pub check: String,
    /// The rule and the remedy, worded to follow the path.
    pub message: String,
}

pub fn of(kind: &str) -> Rules {
    match kind {
        "AzureClusterIdentity" => identity::rules(),
        "AzureManagedControlPlane" => control_plane::rules(),
        "AzureManagedMachinePool" => machine_pool::rules(),
        _ => Rules::default(),
    }
}

const IMMUTABLE: &str = "cannot be changed; restore the earlier value, or replace this object";

fn rule(field: &str, check: impl Into<String>, message: impl Into<String>) -> Rule {
    Rule { path: format!("spec.{field}"), check: check.into(), message: message.into() }
}

/// A string that is empty or matches a pattern.
fn matches(field: &str, pattern: &str, message: &str) -> Rule {
    rule(field, format!("${field} == '' || ${field}.matches('{pattern}')"), message)
}

/// An integer that is missing or within bounds.
fn between(field: &str, min: i64, max: i64) -> Rule {
    rule(
        field,
        format!("!has(${field}) || ${field} >= {min} && ${field} <= {max}"),
        format!("must be from {min} to {max}; leave it out for the default"),
    )
}

/// A value that never changes. Missing equals zero.
fn immutable(field: &str) -> Rule {
    rule(field, format!("${field} == $old.{field}"), IMMUTABLE)
}

/// A string that never changes, where empty stands for the CEL expression `default`.
fn immutable_or(field: &str, default: &str) -> Rule {
    rule(field, same_or(field, default), IMMUTABLE)
}

fn same_or(field: &str, default: &str) -> String {
    format!(
        "${field} == $old.{field} || ${field} + $old.{field} == {default} && '' in [${field}, $old.{field}]"
    )
}

/// A switch that may be set late, but not changed afterwards.
fn immutable_once_set(field: &str) -> Rule {
    rule(field, format!("!has($old.{field}) || ${field} == $old.{field}"), IMMUTABLE)
}

/// A block that never changes. An empty member equals a missing one.
fn immutable_block(field: &str) -> Rule {
    rule(field, same_members(&format!("${field}"), &format!("$old.{field}")), IMMUTABLE)
}

fn same_members(new: &str, old: &str) -> String {
    format!(
        "[[{new}, {old}], [{old}, {new}]].all(pair, pair[0].all(key, key in pair[1] ? \
         pair[0][key] == pair[1][key] : dyn(pair[0][key]) in [dyn(''), dyn([]), dyn({{}})]))"
    )
}
