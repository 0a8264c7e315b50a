//! The functions that a template can call.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value::{self, Array, Bool, Null, Number, Object, String as Text};

use super::{Failure, MAX_BYTES, too_large};

pub(super) fn call(name: &str, arguments: &[Value]) -> Result<Value, Failure> {
    let set = || arguments.iter().filter(|it| !it.is_null());
    // Each of these results is about as long as the product of two of its inputs.
    let bounded =
        |a: usize, b: usize| (a.saturating_mul(b) <= MAX_BYTES).then_some(()).ok_or_else(too_large);
    Ok(match (name, arguments) {
        // Any argument that would have ended them early has done so.
        ("and" | "or", [.., last]) => last.clone(),
        ("not" | "empty", [value]) => (!is_true(value)).into(),
        ("eq", [value, others @ ..]) => others.contains(value).into(),
        ("ne", [a, b]) => (a != b).into(),
        ("lt", [Number(a), Number(b)]) => (a.as_f64() < b.as_f64()).into(),
        ("le", [Number(a), Number(b)]) => (a.as_f64() <= b.as_f64()).into(),
        ("gt", [Number(a), Number(b)]) => (a.as_f64() > b.as_f64()).into(),
        ("ge", [Number(a), Number(b)]) => (a.as_f64() >= b.as_f64()).into(),
        ("default", [fallback, value]) => if is_true(value) { value } else { fallback }.clone(),
        ("coalesce", all) => all.iter().find(|it| is_true(it)).cloned().unwrap_or_default(),
        ("ternary", [yes, no, Bool(which)]) => if *which { yes } else { no }.clone(),
        ("fail", [Text(message)]) => return Err(message.as_str().into()),

        ("list", all) => all.into(),
        ("len", [Array(items)]) => items.len().into(),
        ("len", [Object(fields)]) => fields.len().into(),
        ("len", [Text(text)]) => text.len().into(),
        ("first", [Array(items)]) => items.first().cloned().unwrap_or_default(),
        ("last", [Array(items)]) => items.last().cloned().unwrap_or_default(),
        ("has", [item, Array(items)]) => items.contains(item).into(),
        ("hasKey", [Object(fields), Text(key)]) => fields.contains_key(key).into(),
        ("index", [value, keys @ ..]) => keys.iter().try_fold(value, index)?.clone(),
        ("dig", [keys @ .., fallback, map @ Object(_)]) => {
            keys.iter().try_fold(map, |at, key| at.get(key.as_str()?)).unwrap_or(fallback).clone()
        }

        ("quote", _) => joined(set().map(|it| Text(printed(it)).to_string()), " ").into(),
        ("squote", _) => joined(set().map(|it| format!("'{}'", printed(it))), " ").into(),
        ("toString", [value]) => printed(value).into(),
        ("toJson" | "toRawJson", [value]) => value.to_string().into(),
        ("printf", [Text(format), values @ ..]) => printf(format, values)?.into(),
        ("b64enc", [Text(text)]) => BASE64_STANDARD.encode(text).into(),
        ("lower", [Text(text)]) => text.to_lowercase().into(),
        ("upper", [Text(text)]) => text.to_uppercase().into(),
        ("trim", [Text(text)]) => text.trim().into(),
        ("trimPrefix", [Text(part), Text(text)]) => text.strip_prefix(part).unwrap_or(text).into(),
        ("trimSuffix", [Text(part), Text(text)]) => text.strip_suffix(part).unwrap_or(text).into(),
        ("hasPrefix", [Text(part), Text(text)]) => text.starts_with(part).into(),
        ("hasSuffix", [Text(part), Text(text)]) => text.ends_with(part).into(),
        ("contains", [Text(part), Text(text)]) => text.contains(part).into(),
        ("splitList", [Text(at), Text(text)]) if !at.is_empty() => text.split(at).collect(),
        ("join", [Text(between), Array(items)]) => {
            bounded(between.len(), items.len())?;
            joined(items.iter().map(printed), between).into()
        }
        ("replace", [Text(old), Text(new), Text(text)]) => {
            bounded(new.len(), text.matches(old).count())?;
            text.replace(old, new).into()
        }
        ("indent" | "nindent", [Number(width), Text(text)]) => {
            let width = width.as_u64().unwrap_or_default() as usize;
            bounded(width, text.split('\n').count())?;
            let indented = format!("\n{text}").replace('\n', &format!("\n{}", " ".repeat(width)));
            indented[usize::from(name == "indent")..].into()
        }
        ("regexMatch", [Text(pattern), Text(text)]) => regex(pattern)?.is_match(text).into(),
        ("regexReplaceAll", [Text(pattern), Text(text), Text(new)]) => {
            bounded(new.len(), text.len())?;
            regex(pattern)?.replace_all(text, new).into()
        }
        (_, [.., Null]) => {
            return Err(Failure::uses(&format!("the function {name} on a value that is not set")));
        }
        _ => {
            return Err(Failure::uses(&format!("the function {name} in a form that capaso lacks")));
        }
    })
}

pub(super) fn is_true(value: &Value) -> bool {
    match value {
        Null => false,
        Bool(flag) => *flag,
        Number(number) => number.as_f64() != Some(0.0),
        Text(text) => !text.is_empty(),
        Array(items) => !items.is_empty(),
        Object(fields) => !fields.is_empty(),
    }
}

/// As Go's `%v` does, for which every number of a variable is a float.
pub(super) fn printed(value: &Value) -> String {
    match value {
        Null => "<nil>".to_owned(),
        Text(text) => text.clone(),
        Array(items) => format!("[{}]", joined(items.iter().map(printed), " ")),
        Object(fields) => {
            let pairs = fields.iter().map(|(key, field)| format!("{key}:{}", printed(field)));
            format!("map[{}]", joined(pairs, " "))
        }
        _ => {
            let large = value.as_f64().filter(|it| it.abs() >= 1e6).map(|it| format!("{it:e}"));
            match large.as_deref().and_then(|it| it.split_once('e')) {
                Some((digits, exponent)) => format!("{digits}e+{exponent:0>2}"),
                None => value.to_string(),
            }
        }
    }
}

fn joined(parts: impl Iterator<Item = String>, between: &str) -> String {
    parts.collect::<Vec<_>>().join(between)
}

fn index<'a>(value: &'a Value, key: &Value) -> Result<&'a Value, Failure> {
    let found = match (value, key) {
        (Object(_), Text(key)) => Some(&value[key]),
        (Array(items), Number(at)) => at.as_u64().and_then(|at| items.get(at as usize)),
        _ => None,
    };
    found.ok_or_else(|| Failure::Broken(format!("index finds nothing at {key}")))
}

fn printf(format: &str, values: &[Value]) -> Result<String, Failure> {
    let (mut text, mut characters, mut values) = (String::new(), format.chars(), values.iter());
    while let Some(character) = characters.next() {
        if character != '%' {
            text.push(character);
            continue;
        }
        let verb = characters.next();
        match (verb, if verb == Some('%') { None } else { values.next() }) {
            (Some('%'), _) => text.push('%'),
            (Some('v'), Some(value)) | (Some('s'), Some(value @ Text(_))) => {
                text.push_str(&printed(value))
            }
            (Some('q'), Some(value @ Text(_))) => text.push_str(&value.to_string()),
            _ => return Err(Failure::uses("printf with more than %v, and %s or %q for text")),
        }
    }
    Ok(text)
}

fn regex(pattern: &str) -> Result<regex::Regex, Failure> {
    regex::Regex::new(pattern).map_err(|_| Failure::uses(&format!("the pattern {pattern}")))
}
