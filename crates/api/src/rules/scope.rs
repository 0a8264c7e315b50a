//! Turns the `$` shorthand of rules into plain CEL.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSONSchemaProps;

/// Where a rule runs: the schema of the spec, and the CEL names of the new and the old spec.
pub struct Scope<'a> {
    pub schema: &'a JSONSchemaProps,
    pub new: &'a str,
    pub old: &'a str,
    /// A CRD's rules take a null field for a missing one. A policy's have to be told to.
    pub sees_nulls: bool,
}

impl Scope<'_> {
    /// A path that the schema lacks keeps its `$`, so that the rule fails to compile.
    pub fn expand(&self, rule: &str) -> String {
        let rule = self.expand_plain_tests(&expand_fallbacks(rule));
        let mut pieces = rule.split('$');
        let mut cel = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (spec, text) = match piece.strip_prefix("old.") {
                Some(text) => (self.old, text),
                None => (self.new, piece),
            };
            match self.field(spec, text) {
                Some(field) if cel.ends_with("has(") => {
                    cel.truncate(cel.len() - "has(".len());
                    cel += &format!("({}{}", field.is_present, field.rest);
                }
                Some(field) => {
                    cel +=
                        &format!("({} ? {}){}", field.is_present, field.value_or_zero, field.rest)
                }
                None => cel += &format!("${piece}"),
            }
        }
        cel
    }

    /// Rewrites each `has(item.field)`, where `item` is a name of the rule's own.
    fn expand_plain_tests(&self, rule: &str) -> String {
        let is_path = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || c == '.');
        let mut pieces = rule.split("has(");
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |cel, piece| match piece.split_once(')') {
            Some((path, rest)) if is_path(path) => format!("{cel}({}){rest}", self.is_set(path)),
            _ => format!("{cel}has({piece}"),
        })
    }

    fn is_set(&self, path: &str) -> String {
        match self.sees_nulls {
            true => format!("has({path}) && dyn({path}) != null"),
            false => format!("has({path})"),
        }
    }

    /// Reads the longest path of fields that `text` starts with.
    fn field<'t>(&self, spec: &str, text: &'t str) -> Option<Field<'t>> {
        let (mut schema, mut path, mut tests) = (self.schema, spec.to_owned(), Vec::new());
        let (mut next, mut rest) = (Some(text), text);
        while let Some(text) = next {
            let end = text.find(|c: char| !c.is_ascii_alphanumeric());
            let (name, after) = text.split_at_checked(end.unwrap_or(text.len()))?;
            let Some(child) = schema.properties.as_ref().and_then(|fields| fields.get(name)) else {
                // Only a method may follow a field. Anything else is a misspelt path.
                if after.starts_with('(') {
                    break;
                }
                return None;
            };
            path = format!("{path}.{name}");
            tests.push(self.is_set(&path));
            (schema, rest, next) = (child, after, after.strip_prefix('.'));
        }
        let value_or_zero = match schema.type_.as_deref()? {
            "string" => format!("{path} : ''"),
            "boolean" => format!("{path} : false"),
            "integer" => format!("{path} : 0"),
            "array" => format!("{path} : []"),
            _ => format!("dyn({path}) : {{}}"),
        };
        Some(Field { is_present: tests.join(" && "), value_or_zero, rest })
    }
}

/// Rewrites each `item.a.b ?? literal` as a choice that tests every level.
fn expand_fallbacks(rule: &str) -> String {
    let mut pieces = rule.split(" ?? ");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |cel, piece| {
        let before = cel.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '.');
        let path = cel.strip_prefix(before).unwrap_or_default();
        let end = piece.find([' ', ',', ')']).unwrap_or(piece.len());
        let (literal, rest) = piece.split_at_checked(end).unwrap_or_default();
        let levels = path.match_indices('.').skip(1).filter_map(|(end, _)| path.get(..end));
        let tests: Vec<_> = levels.chain([path]).map(|level| format!("has({level})")).collect();
        format!("{before}({} ? dyn({path}) : {literal}){rest}", tests.join(" && "))
    })
}

struct Field<'t> {
    is_present: String,
    value_or_zero: String,
    rest: &'t str,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn expand(rule: &str) -> String {
        let block = json!({"type": "object", "properties": {"b": {"type": "string"}}});
        let schema = serde_json::from_value(json!({"properties": {"a": block}})).unwrap();
        Scope { schema: &schema, new: "new", old: "old", sees_nulls: false }.expand(rule)
    }

    #[test]
    fn a_missing_field_reads_as_zero() {
        assert_eq!(
            expand("$old.a.b.matches('^x$')"),
            "(has(old.a) && has(old.a.b) ? old.a.b : '').matches('^x$')"
        );
    }

    #[test]
    fn presence_is_tested_at_every_level() {
        assert_eq!(expand("!has($a.b)"), "!(has(new.a) && has(new.a.b))");
    }

    #[test]
    fn a_fallback_tests_every_level_of_an_item() {
        assert_eq!(
            expand_fallbacks("size(it.a.b ?? []) + it.c ?? 0"),
            "size((has(it.a) && has(it.a.b) ? dyn(it.a.b) : [])) + (has(it.c) ? dyn(it.c) : 0)"
        );
    }

    #[test]
    fn a_misspelt_path_does_not_become_cel() {
        assert_eq!(expand("$a.c == $d"), "$a.c == $d");
    }
}
