//! The part of Go's templates, and of the Sprig library, that classes commonly use.

mod functions;
mod parse;

use capaso_plan::Problem;
use serde_json::Value;

use self::functions::{is_true, printed};
use self::parse::{Block, Keyword, Node, Pipeline, Term};
use crate::offline::remark::OUT_OF_REACH;

/// For the text of one template, and for any text on the way to it.
const MAX_BYTES: usize = 1 << 20;
const MAX_STEPS: usize = 100_000;

#[derive(Debug, PartialEq)]
pub(super) enum Failure {
    /// Cluster API would fail too.
    Broken(String),
    /// Cluster API may well succeed.
    OutOfReach(String),
}

impl From<&str> for Failure {
    fn from(why: &str) -> Self {
        Self::Broken(why.to_owned())
    }
}

impl Failure {
    pub fn about(&self, what: &str) -> Problem {
        match self {
            Self::Broken(why) => Problem::invalid("spec.topology", format!("{what} fails: {why}")),
            Self::OutOfReach(why) => {
                let remedy =
                    "give the objects that Cluster API makes, as `kubectl get` exports them";
                Problem::missing(
                    OUT_OF_REACH,
                    format!("spec.topology: {what} is out of reach offline, since {why}; {remedy}"),
                )
            }
        }
    }

    fn uses(what: &str) -> Self {
        Self::OutOfReach(format!("it uses {what}"))
    }
}

pub(super) fn render(template: &str, data: &Value) -> Result<String, Failure> {
    let nodes = parse::parse(template)?;
    let mut run = Run { root: data, variables: Vec::new(), text: String::new(), steps: 0 };
    run.nodes(&nodes, data).map(|()| run.text)
}

/// Null stands for a value that is missing.
struct Run<'a> {
    root: &'a Value,
    variables: Vec<(&'a str, Value)>,
    text: String,
    steps: usize,
}

impl<'a> Run<'a> {
    fn nodes(&mut self, nodes: &'a [Node], dot: &Value) -> Result<(), Failure> {
        self.spend(1)?;
        for node in nodes {
            match node {
                Node::Text(text) => self.text.push_str(text),
                Node::Action(pipeline) => {
                    let value = self.pipeline(pipeline, dot)?;
                    match &pipeline.variables[..] {
                        [] if value.is_null() => self.text.push_str("<no value>"),
                        [] => self.text.push_str(&printed(&value)),
                        _ => self.assign(pipeline, [Value::Null, value])?,
                    }
                }
                Node::Block(block) => {
                    let outer = self.variables.len();
                    self.block(block, dot)?;
                    self.variables.truncate(outer);
                }
            }
            self.spend(1)?;
        }
        Ok(())
    }

    fn block(&mut self, block: &'a Block, dot: &Value) -> Result<(), Failure> {
        let value = self.pipeline(&block.pipeline, dot)?;
        if block.keyword != Keyword::Range {
            self.assign(&block.pipeline, [Value::Null, value.clone()])?;
        }
        let items: Vec<(Value, Value)> = match (block.keyword, value) {
            (_, value) if !is_true(&value) => return self.nodes(&block.otherwise, dot),
            (Keyword::If, _) => return self.nodes(&block.body, dot),
            (Keyword::With, value) => return self.nodes(&block.body, &value),
            (_, Value::Array(items)) => (0..).map(Value::from).zip(items).collect(),
            (_, Value::Object(fields)) => {
                fields.into_iter().map(|(key, it)| (key.into(), it)).collect()
            }
            _ => return Err(Failure::uses("range over what is neither a list nor a map")),
        };
        let outer = self.variables.len();
        for (key, item) in items {
            self.assign(&block.pipeline, [key, item.clone()])?;
            self.nodes(&block.body, &item)?;
            self.variables.truncate(outer);
        }
        Ok(())
    }

    /// Gives the pipeline's variables the last of a key and a value.
    fn assign(&mut self, pipeline: &'a Pipeline, values: [Value; 2]) -> Result<(), Failure> {
        for (name, value) in pipeline.variables.iter().rev().zip(values.into_iter().rev()) {
            match self.variables.iter_mut().rfind(|(known, _)| known == name) {
                _ if pipeline.declares => self.variables.push((name, value)),
                Some((_, variable)) => *variable = value,
                None => return Err(undefined(name)),
            }
        }
        Ok(())
    }

    fn pipeline(&mut self, pipeline: &Pipeline, dot: &Value) -> Result<Value, Failure> {
        let mut piped = None;
        for command in &pipeline.commands {
            piped = Some(match (&command[..], piped) {
                ([Term::Function(name), terms @ ..], piped) => {
                    self.call(name, terms, piped, dot)?
                }
                ([term], None) => self.term(term, dot)?,
                _ => return Err("only a function takes arguments".into()),
            });
        }
        Ok(piped.unwrap_or_default())
    }

    fn call(
        &mut self,
        name: &str,
        terms: &[Term],
        piped: Option<Value>,
        dot: &Value,
    ) -> Result<Value, Failure> {
        let mut arguments = Vec::new();
        for term in terms {
            let argument = self.term(term, dot)?;
            if name == if is_true(&argument) { "or" } else { "and" } {
                return Ok(argument);
            }
            arguments.push(argument);
        }
        arguments.extend(piped);
        let value = functions::call(name, &arguments)?;
        self.spend(weight(&value)).map(|()| value)
    }

    fn term(&mut self, term: &Term, dot: &Value) -> Result<Value, Failure> {
        let descend = |from: &Value, fields: &[&str]| {
            let value = fields.iter().try_fold(from, |at, name| match at {
                Value::Object(_) | Value::Null => Ok(&at[name]),
                _ => Err(Failure::Broken(format!("it reads .{name} of what is not a map"))),
            });
            value.cloned()
        };
        let value = match term {
            Term::Literal(value) => value.clone(),
            Term::Function(name) => self.call(name, &[], None, dot)?,
            Term::Group(pipeline, fields) => descend(&self.pipeline(pipeline, dot)?, fields)?,
            Term::Field("", fields) => descend(dot, fields)?,
            Term::Field("$", fields) => descend(self.root, fields)?,
            Term::Field(name, fields) => {
                let variable = self.variables.iter().rfind(|(known, _)| known == name);
                descend(&variable.ok_or_else(|| undefined(name))?.1, fields)?
            }
        };
        self.spend(weight(&value)).map(|()| value)
    }

    fn spend(&mut self, steps: usize) -> Result<(), Failure> {
        self.steps = self.steps.saturating_add(steps);
        match self.steps > MAX_STEPS || self.text.len() > MAX_BYTES {
            true => Err(too_large()),
            false => Ok(()),
        }
    }
}

/// The steps that it costs to copy a value. Depth counts, so that no loop can nest one without end.
fn weight(value: &Value) -> usize {
    fn at_depth(value: &Value, depth: usize) -> usize {
        let inner = |value| at_depth(value, depth + 1);
        depth
            + match value {
                Value::String(text) => text.len() / 64,
                Value::Array(items) => items.iter().map(inner).sum(),
                Value::Object(fields) => fields.values().map(inner).sum(),
                _ => 0,
            }
    }
    at_depth(value, 1)
}

fn too_large() -> Failure {
    Failure::OutOfReach(format!("it takes over {MAX_STEPS} steps or {} MiB", MAX_BYTES >> 20))
}

fn undefined(name: &str) -> Failure {
    Failure::Broken(format!("{name} is not defined; declare it with :="))
}

#[cfg(test)]
mod tests;
