//! Fills in a template's variables, as `clusterctl generate` does.

use std::collections::HashSet;

use super::MAX_FILE_BYTES;
use super::tree::Mistake;

const MAX_NESTING: usize = 16;
/// Each gives the default to a variable that is unset or empty, whatever it does in a shell.
const DEFAULTS: [&str; 5] = [":=", ":-", ":?", ":+", "="];
const OTHERS: [&str; 7] = ["%%", "%", "##", "#", "^^", ",,", ""];
const MALFORMED: &str =
    "this ${…} cannot be filled in: write ${NAME}, ${NAME:=default}, or $${ for the text itself";

type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

pub(super) fn fill(text: &str, environment: Environment) -> Result<String, Vec<Mistake>> {
    let (mut filled, mut mistakes) = (String::with_capacity(text.len()), Vec::new());
    let (mut rest, mut line, mut met) = (text, 1, HashSet::new());
    while let Some((before, after)) = rest.split_once('$') {
        filled.push_str(before);
        line += before.matches('\n').count();
        let Some(inner) = after.strip_prefix('{') else {
            filled.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
            continue;
        };
        let variable = Variable::read(inner, environment, 0);
        let variable =
            variable.filter(|it| (filled.len() + it.value.len()) as u64 <= MAX_FILE_BYTES);
        let Some(Variable { name, value, is_missing, rest: after }) = variable else {
            mistakes.push(Mistake::at(line, MALFORMED));
            break;
        };
        // For clusterctl, the first use decides whether a variable may be unset.
        if met.insert(name) && is_missing {
            let problem = format!("the variable {name} is not set; export it");
            mistakes.push(Mistake::at(line, problem));
        }
        filled.push_str(&value);
        line += inner[..inner.len() - after.len()].matches('\n').count();
        rest = after;
    }
    filled.push_str(rest);
    if mistakes.is_empty() { Ok(filled) } else { Err(mistakes) }
}

struct Variable<'a> {
    name: &'a str,
    value: String,
    is_missing: bool,
    /// What follows its `}`.
    rest: &'a str,
}

impl<'a> Variable<'a> {
    /// Reads what follows a `${`.
    fn read(text: &'a str, environment: Environment, nesting: usize) -> Option<Self> {
        let text = text.trim_start();
        let (name, rest) = text.split_at(text.find(|it: char| !it.is_alphanumeric() && it != '_')?);
        let rest = rest.trim_start();
        let operator = DEFAULTS.into_iter().chain(OTHERS).find(|it| rest.starts_with(it))?;
        let (mut rest, mut argument) = (&rest[operator.len()..], String::new());
        let is_bare = rest.starts_with('}');
        if name.is_empty() || nesting > MAX_NESTING || (operator.is_empty() && !is_bare) {
            return None;
        }
        while !rest.starts_with('}') {
            if let Some(inner) = rest.strip_prefix("${") {
                let inner = Self::read(inner, environment, nesting + 1)?;
                argument.push_str(&inner.value);
                rest = inner.rest;
            } else {
                let mut characters = rest.chars();
                argument.push(characters.next()?);
                rest = characters.as_str();
            }
        }
        let value = environment(name);
        let is_missing = value.is_none() && (is_bare || !DEFAULTS.contains(&operator));
        let value = apply(operator, value.unwrap_or_default(), argument)?;
        Some(Self { name, value, is_missing, rest: &rest[1..] })
    }
}

fn apply(operator: &str, value: String, argument: String) -> Option<String> {
    match operator {
        "^^" => Some(value.to_uppercase()),
        ",," => Some(value.to_lowercase()),
        "%" | "%%" | "#" | "##" => trim(operator, &value, &argument),
        _ => Some(if value.is_empty() { argument } else { value }),
    }
}

/// Cuts off the shortest or longest end or start that matches a pattern with `*` and `?`.
fn trim(operator: &str, value: &str, pattern: &str) -> Option<String> {
    let pattern = regex::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".");
    let pattern = regex::Regex::new(&format!("(?s)^{pattern}$")).ok()?;
    let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let mut left = cuts.filter_map(|(start, end)| match operator.starts_with('#') {
        true => pattern.is_match(start).then_some(end),
        false => pattern.is_match(end).then_some(start),
    });
    let left = if matches!(operator, "#" | "%%") { left.next() } else { left.next_back() };
    Some(left.unwrap_or(value).to_owned())
}
