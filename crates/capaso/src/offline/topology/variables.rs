//! The values that a class's patches can read.

use capaso_plan::{Key, Problem};
use serde_json::{Map, Value, json};

use crate::admission;
use crate::manifest::{items, text};
use crate::offline::link;

pub(super) struct Variables<'a> {
    definitions: &'a [Value],
    class: String,
    values: Value,
}

impl<'a> Variables<'a> {
    /// The Cluster's own, with the class's defaults, and the built-in ones.
    pub fn of(cluster: &Value, class: &'a Value, class_key: &Key) -> Result<Self, Vec<Problem>> {
        let definitions = items(&class["variables"]);
        let mut variables = Self { definitions, class: class_key.to_string(), values: Value::Null };
        let (key, topology) = (link::key(cluster), &cluster["spec"]["topology"]);
        let (mut values, mut problems) =
            variables.read("spec.topology.variables", &topology["variables"]);
        for definition in definitions {
            let (name, schema) =
                (text(&definition["name"]), &definition["schema"]["openAPIV3Schema"]);
            if values.contains_key(name) {
                continue;
            }
            if let Some(mut default) = schema.get("default").cloned() {
                admission::apply_schema(schema, &mut default, name);
                values.insert(name.to_owned(), default);
            } else if definition["required"] == true {
                let remedy = format!("{class_key} requires the variable {name}; add it");
                problems.push(Problem::invalid("spec.topology.variables", remedy));
            }
        }
        if text(&topology["version"]).is_empty() {
            problems.push(Problem::invalid(
                "spec.topology.version",
                "must be a version such as v1.33.2",
            ));
        }

        let network = &cluster["spec"]["clusterNetwork"];
        let network = link::without_nulls(json!({
            "serviceDomain": network["serviceDomain"],
            "services": network["services"]["cidrBlocks"],
            "pods": network["pods"]["cidrBlocks"],
        }));
        let builtin = json!({"cluster": {
            "name": key.name,
            "namespace": key.namespace,
            "uid": cluster["metadata"]["uid"].as_str().unwrap_or(super::RANDOM),
            "metadata": link::merged(&[&cluster["metadata"]]),
            "network": Some(network).filter(|it| *it != json!({})),
            "topology": {
                "version": topology["version"],
                "class": class_key.name,
                "classNamespace": class_key.namespace,
                "classRef": {"name": class_key.name, "namespace": class_key.namespace},
            },
        }});
        values.insert("builtin".to_owned(), link::without_nulls(builtin));
        variables.values = values.into();
        if problems.is_empty() { Ok(variables) } else { Err(problems) }
    }

    pub fn all(&self) -> &Value {
        &self.values
    }

    /// The values for the control plane or a group of workers, whose topology is at `field`.
    pub fn within(
        &self,
        field: &str,
        topology: &Value,
        name: &str,
        builtin: Value,
    ) -> Result<Value, Vec<Problem>> {
        let field = format!("{field}.variables.overrides");
        let (overrides, problems) = self.read(&field, &topology["variables"]["overrides"]);
        let mut values = self.values.clone();
        overrides.into_iter().for_each(|(name, value)| values[name] = value);
        link::set(&mut values, &["builtin", name], link::without_nulls(builtin));
        if problems.is_empty() { Ok(values) } else { Err(problems) }
    }

    /// About a name that the class does not define.
    pub fn unknown<'b>(
        &self,
        field: &str,
        name: &str,
        known: impl Iterator<Item = &'b str> + Clone,
    ) -> Problem {
        let remedy = match admission::nearest(name, known.clone()) {
            Some(nearest) => format!("did you mean {nearest}?"),
            None => format!("it has [{}]", known.collect::<Vec<_>>().join(", ")),
        };
        Problem::invalid(field, format!("{} has no {name}; {remedy}", self.class))
    }

    fn read(&self, field: &str, list: &Value) -> (Map<String, Value>, Vec<Problem>) {
        let (mut values, mut problems) = (Map::new(), Vec::new());
        for (index, variable) in items(list).iter().enumerate() {
            let (name, mut value) = (text(&variable["name"]), variable["value"].clone());
            let Some(definition) = self.definitions.iter().find(|it| it["name"] == name) else {
                let known = self.definitions.iter().map(|it| text(&it["name"]));
                problems.push(self.unknown(&format!("{field}[{index}].name"), name, known));
                continue;
            };
            let (schema, path) =
                (&definition["schema"]["openAPIV3Schema"], format!("{field}[{index}].value"));
            let findings = admission::apply_schema(schema, &mut value, &path);
            problems.extend(findings.into_iter().map(|it| Problem::invalid(it.path, it.message)));
            values.insert(name.to_owned(), value);
        }
        (values, problems)
    }
}
