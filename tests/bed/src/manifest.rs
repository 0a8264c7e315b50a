//! Manifests as users write them: YAML documents with clusterctl's variables.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

/// The documents of a YAML or JSON text, without the empty ones.
pub fn parse(text: &str) -> Result<Vec<Value>> {
    // The default budget is too small for ASO's CRDs.
    let options = serde_saphyr::options! { budget: None };
    let documents: Vec<Value> = serde_saphyr::from_multiple_with_options(text, options)?;
    Ok(documents.into_iter().filter(|document| !document.is_null()).collect())
}

/// The objects of a file, or of a folder's `*.yaml` by name, leaving out `kustomization.yaml`.
pub fn read(path: &Path) -> Result<Vec<Value>> {
    let context = || format!("cannot read {}", path.display());
    if !path.is_dir() {
        return parse(&fs::read_to_string(path).with_context(context)?).with_context(context);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path).with_context(context)? {
        files.push(entry?.path());
    }
    files.retain(|file| {
        file.extension().is_some_and(|end| end == "yaml") && !file.ends_with("kustomization.yaml")
    });
    files.sort();
    Ok(files.iter().map(|file| read(file)).collect::<Result<Vec<_>>>()?.concat())
}

/// Fills `${NAME}`, `${NAME:=default}` and `${NAME:-default}`. A default may hold variables too,
/// and stands in for an empty value as well as a missing one.
pub fn fill(text: &str, variables: &BTreeMap<String, String>) -> Result<String> {
    let mut filled = String::new();
    let mut rest = text;
    while let Some((before, opened)) = rest.split_once("${") {
        let line = opened.lines().next().unwrap_or_default();
        let (inside, after) =
            split_at_closing_brace(opened).with_context(|| format!("`${{{line}` is not closed"))?;
        let (name, default) = match inside.split_once(':') {
            Some((name, rest)) if rest.starts_with(['=', '-']) => (name, rest.get(1..)),
            _ => (inside, None),
        };
        filled += before;
        match (variables.get(name), default) {
            (Some(value), _) if !value.is_empty() => filled += value,
            (_, Some(default)) => filled += &fill(default, variables)?,
            (value, None) => {
                filled += value.with_context(|| format!("the variable {name} has no value"))?;
            }
        }
        rest = after;
    }
    Ok(filled + rest)
}

fn split_at_closing_brace(text: &str) -> Option<(&str, &str)> {
    let mut depth = 1;
    let end = text.find(|letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        depth == 0
    })?;
    Some((text.get(..end)?, text.get(end + 1..)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(text: &str) -> Result<String> {
        fill(text, &[("NAME".into(), "prod".into()), ("EMPTY".into(), String::new())].into())
    }

    #[test]
    fn variables_and_defaults_are_filled() {
        for (text, expected) in [
            ("${NAME}-pool ${NAME:=other}", "prod-pool prod"),
            ("${GROUP:=${NAME}-rg}!", "prod-rg!"),
            ("${EMPTY:-2} [${EMPTY}]", "2 []"),
            ("key: ${KEY:=\"\"}", "key: \"\""),
            ("$HOME {} ${MAP:={a: b}}", "$HOME {} {a: b}"),
        ] {
            assert_eq!(filled(text).unwrap(), expected);
        }
    }

    #[test]
    fn a_bad_variable_is_named() {
        assert_eq!(filled("${GONE}").unwrap_err().to_string(), "the variable GONE has no value");
        assert_eq!(filled("${NAME\nb").unwrap_err().to_string(), "`${NAME` is not closed");
    }
}
