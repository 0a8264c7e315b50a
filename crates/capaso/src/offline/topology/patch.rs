//! A ClusterClass's inline patches.

use capaso_plan::{Key, Problem};
use serde_json::{Value, json};

use super::template::{self, Failure};
use crate::input;
use crate::manifest::{items, text};
use crate::offline::remark::Place;

/// What a template is used for.
#[derive(Clone, Copy)]
pub(super) enum Role<'a> {
    Infrastructure,
    ControlPlane,
    Worker { builtin: &'a str, class: &'a str },
}

pub(super) struct Patches<'a> {
    patches: &'a [Value],
    class: String,
    place: &'a Place,
}

impl<'a> Patches<'a> {
    pub fn of(class: &'a Value, key: &Key, place: &'a Place) -> Result<Self, Problem> {
        let patches = Self { patches: items(&class["patches"]), class: key.to_string(), place };
        match patches.patches.iter().position(|patch| !patch["external"].is_null()) {
            Some(index) => {
                let failure = Failure::OutOfReach("it calls a runtime extension".to_owned());
                Err(patches.problem(index, "external", &failure))
            }
            None => Ok(patches),
        }
    }

    pub fn apply(
        &self,
        template: &mut Value,
        role: Role,
        variables: &Value,
    ) -> Result<(), Problem> {
        for (index, patch) in self.patches.iter().enumerate() {
            for (number, definition) in items(&patch["definitions"]).iter().enumerate() {
                if !selects(&definition["selector"], template, role) {
                    continue;
                }
                if let Some(condition) = patch["enabledIf"].as_str().filter(|it| !it.is_empty()) {
                    let is_enabled = from_template(condition, variables);
                    if is_enabled.map_err(|why| self.problem(index, "enabledIf", &why))? != true {
                        break;
                    }
                }
                for (step, operation) in items(&definition["jsonPatches"]).iter().enumerate() {
                    operate(template, operation, variables).map_err(|why| {
                        self.problem(
                            index,
                            &format!("definitions[{number}].jsonPatches[{step}]"),
                            &why,
                        )
                    })?;
                }
            }
        }
        Ok(())
    }

    fn problem(&self, index: usize, field: &str, failure: &Failure) -> Problem {
        let place = self.place.of_field(&format!("spec.patches[{index}].{field}"));
        let name = self.patches.get(index).map_or("", |patch| text(&patch["name"]));
        failure.about(&format!("the patch {name} of {} ({place})", self.class))
    }
}

fn selects(selector: &Value, template: &Value, role: Role) -> bool {
    let resources = &selector["matchResources"];
    let has_role = match role {
        Role::Infrastructure => resources["infrastructureCluster"] == true,
        Role::ControlPlane => resources["controlPlane"] == true,
        Role::Worker { builtin, class } => {
            items(&resources[format!("{builtin}Class")]["names"]).iter().map(text).any(|name| {
                name == class
                    || name.strip_prefix('*').is_some_and(|end| class.ends_with(end))
                    || name.strip_suffix('*').is_some_and(|start| class.starts_with(start))
            })
        }
    };
    has_role && ["apiVersion", "kind"].into_iter().all(|field| selector[field] == template[field])
}

fn operate(template: &mut Value, operation: &Value, variables: &Value) -> Result<(), Failure> {
    let (op, path, from) =
        (text(&operation["op"]), text(&operation["path"]), &operation["valueFrom"]);
    if !["add", "replace", "remove"].contains(&op) || !path.starts_with("/spec/") {
        return Err("op must be add, replace or remove, and path must start with /spec/".into());
    }
    let value = match (from["variable"].as_str(), from["template"].as_str()) {
        (Some(path), _) => variable(variables, path)?,
        (_, Some(template)) => from_template(template, variables)?,
        _ => operation["value"].clone(),
    };
    let operation = serde_json::from_value(json!({"op": op, "path": path, "value": value}));
    let applied = operation.ok().and_then(|it| json_patch::patch_unsafe(template, &[it]).ok());
    applied.ok_or_else(|| {
        let remedy = if op == "add" { "add its parent first" } else { "the field must exist" };
        Failure::Broken(format!("it cannot {op} {path} in {}; {remedy}", text(&template["kind"])))
    })
}

/// The value at a path such as `proxy.hosts[0]`.
fn variable(variables: &Value, path: &str) -> Result<Value, Failure> {
    let pointer = format!("/{}", path.replace(['.', '['], "/").replace(']', ""));
    variables.pointer(&pointer).cloned().ok_or_else(|| {
        Failure::Broken(format!(
            "the variable {path} is not set; set it, or guard the patch with enabledIf"
        ))
    })
}

fn from_template(template: &str, variables: &Value) -> Result<Value, Failure> {
    input::value(&template::render(template, variables)?)
        .map_err(|why| Failure::Broken(format!("its template gives {why}")))
}
