//! What admission refuses, beyond the types and bounds of the schemas.
//!
//! Rules are CEL with a shorthand, which frees them from where the spec is and from testing each
//! level for presence:
//!
//! | Shorthand | Means |
//! |---|---|
//! | `$a.b` | `spec.a.b`, or the zero of its type if it is missing or null |
//! | `$old.a.b` | The same before the update |
//! | `has($a.b)` | Whether the field is there, and not null |
//! | `it.a.b ?? ''` | A field of a list's item, or that literal if it is missing or null. It binds tightest |
//!
//! A template has the rules of its kind, apart from those marked `not_in_templates`, and those
//! marked `only_in_templates`.
//!
//! Rules that need another object or a parser belong to translation.

mod cluster;
mod cluster_update;
mod control_plane;
mod control_plane_update;
mod identity;
mod machine;
mod machine_pool;
mod pool;
mod scope;
mod vm;

pub use self::scope::Scope;
use crate::{PINNED_ANNOTATION, TEMPLATE_ANNOTATION};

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
    in_objects: bool,
    in_templates: bool,
}

impl Rule {
    /// For a field that templates lack, and for what CAPZ lets a template leave to its patches.
    fn not_in_templates(self) -> Self {
        Self { in_templates: false, ..self }
    }

    fn only_in_templates(self) -> Self {
        Self { in_objects: false, ..self }
    }
}

pub fn of(kind: &str) -> Rules {
    let made = kind.strip_suffix("Template");
    let mut rules = match made.unwrap_or(kind) {
        "AzureClusterIdentity" => identity::rules(),
        "AzureManagedControlPlane" => control_plane::rules(),
        "AzureManagedMachinePool" => machine_pool::rules(),
        "AzureCluster" => cluster::rules(),
        "AzureMachine" => machine::rules(),
        "AzureMachinePool" => pool::rules(),
        "AzureMachinePoolMachine" => pool::machine_rules(),
        _ => Rules::default(),
    };
    // Defaults come from the old object, so that a request cannot move one along with its field.
    let template = match made {
        Some(_) => "object.metadata.name".into(),
        None => entry("variables.old", "annotations", TEMPLATE_ANNOTATION),
    };
    let shared = [
        ("pinned", entry("variables.old", "annotations", PINNED_ANNOTATION)),
        ("template", template),
        ("namesake", "variables.template != '' ? variables.template : object.metadata.name".into()),
    ];
    rules.variables.splice(..0, shared);
    if made.is_some() {
        rules = for_template(rules);
    } else {
        rules.in_policy.retain(|rule| rule.in_objects);
    }
    drop_unused_variables(&mut rules);
    rules
}

/// One that no rule of a template reads may name a field that the template lacks.
fn drop_unused_variables(rules: &mut Rules) {
    let mut readers: String = rules.in_policy.iter().map(|rule| rule.check.clone() + " ").collect();
    rules.variables.reverse();
    rules.variables.retain(|(name, value)| {
        let mut uses = readers.split("variables.").skip(1).filter_map(|it| it.strip_prefix(name));
        let is_read = uses.any(|rest| !rest.starts_with(char::is_alphanumeric));
        if is_read {
            readers += &format!("{value} ");
        }
        is_read
    });
    rules.variables.reverse();
}

/// Rules about change go to the policy, since only that can recognize Cluster API's dry run.
fn for_template(rules: Rules) -> Rules {
    let moved = |rules: Vec<Rule>| {
        rules.into_iter().filter(|rule| rule.in_templates).map(|rule| {
            match rule.path.strip_prefix("spec.") {
                Some(field) => Rule { path: format!("spec.template.spec.{field}"), ..rule },
                None => rule,
            }
        })
    };
    let (mut in_policy, in_schema): (Vec<_>, _) =
        moved(rules.in_schema).partition(|rule| rule.check.contains("$old."));
    in_policy.extend(moved(rules.in_policy));
    Rules { in_schema, in_policy, variables: rules.variables }
}

/// A label or annotation, or an empty string.
fn entry(object: &str, map: &str, key: &str) -> String {
    let map = format!("dyn({object}.metadata).{map}");
    format!("has({map}) && '{key}' in {map} ? {map}['{key}'] : ''")
}

/// What the controller has pinned for a field, or else the CEL expression `default`.
fn pinned_or(field: &str, default: &str) -> String {
    // CEL cannot parse JSON. No name or address range holds a quote, so a pattern is enough.
    format!(
        r#"[variables.pinned.find('"spec.{field}" *: *"[^"]+"')].map(pin, pin != '' ? pin.split('"')[3] : {default})[0]"#
    )
}

const IMMUTABLE: &str = "cannot be changed; restore the earlier value, or replace this object";

fn rule(field: &str, check: impl Into<String>, message: impl Into<String>) -> Rule {
    Rule {
        path: format!("spec.{field}"),
        check: check.into(),
        message: message.into(),
        in_objects: true,
        in_templates: true,
    }
}

/// A list whose every item, called `item`, passes a check.
fn each(field: &str, item: &str, check: &str, message: &str) -> Rule {
    rule(field, format!("${field}.all({item}, {check})"), message)
}

/// Holds if no two items of the CEL expression `list` are equal.
fn unique(list: &str) -> String {
    format!("[{list}].all(list, list.all(one, list.exists_one(other, one == other)))")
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
    rule(field, same_block(field, &[]), IMMUTABLE)
}

/// The same for a block that holds the block `inner`.
fn immutable_blocks(field: &str, inner: &str) -> Rule {
    let checks = [same_block(field, &[inner]), same_block(&format!("{field}.{inner}"), &[])];
    rule(field, checks.join(" && "), IMMUTABLE)
}

fn same_block(field: &str, except: &[&str]) -> String {
    same_members(&format!("${field}"), &format!("$old.{field}"), except)
}

fn same_members(new: &str, old: &str, except: &[&str]) -> String {
    let except: String = except.iter().map(|name| format!("key == '{name}' || ")).collect();
    format!(
        "[[{new}, {old}], [{old}, {new}]].all(pair, pair[0].all(key, {except}\
         dyn(pair[0][key]) in [dyn(null), dyn(''), dyn([]), dyn({{}})] || \
         key in pair[1] && pair[0][key] == pair[1][key]))"
    )
}
