//! Feeds a [`Tree`] from YAML.

use std::collections::HashMap;

use serde_json::{Map, Value};
use serde_saphyr::granit_parser::{self, Event, Parser, ScalarStyle};

use super::scalar;
use super::tree::{Anchored, Budget, Found, Mistake, Tree};

/// Reads every document, and returns the first mistake of each.
pub(super) fn parse_all(
    text: &str,
    budget: &mut Budget,
    take: &mut dyn FnMut(Found),
) -> Vec<Mistake> {
    let mut mistakes = Vec::new();
    for (line, document) in documents(text) {
        match parse(document, line, Tree::new(budget, Some(take))) {
            Ok(root) => root.into_iter().for_each(&mut *take),
            Err(mistake) => {
                mistakes.push(mistake);
                if budget.is_spent() {
                    break;
                }
            }
        }
    }
    mistakes
}

/// Cuts before each `---` line, as kubectl does, so that a mistake or an anchor concerns only one
/// document. Each comes with the number of its first line.
fn documents(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut lines = (1..).zip(text.split_inclusive('\n')).peekable();
    let mut offset = 0;
    std::iter::from_fn(move || {
        let (number, start) = loop {
            let (number, whole) = lines.next()?;
            offset += whole.len();
            // Files that were joined have a byte order mark each.
            let line = whole.trim_start_matches('\u{feff}');
            let content = after_marker(line).unwrap_or(line).trim();
            if !(content.is_empty() || content.starts_with(['#', '%'])) {
                break (number, offset - line.len());
            }
        };
        while let Some((_, line)) = lines.next_if(|(_, line)| after_marker(line).is_none()) {
            offset += line.len();
        }
        Some((number, text.get(start..offset)?))
    })
}

fn after_marker(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches('\u{feff}').strip_prefix("---");
    rest.filter(|rest| rest.chars().next().is_none_or(char::is_whitespace))
}

/// Reads one document.
pub(super) fn parse(text: &str, first_line: usize, tree: Tree) -> Result<Option<Found>, Mistake> {
    let mut options = granit_parser::Options::default();
    options.set_emit_comments(false);
    // The tree's limit is lower, and says more.
    options.flow_nesting_limit = 2 * options.simple_key_max_lookahead;
    let mut document = Document { tree, anchors: HashMap::new(), open: Vec::new() };
    let in_file = |line: usize| first_line + line.saturating_sub(1);
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, span) = event.map_err(|error| {
            // No excerpt is given, since it could show a Secret.
            let line = error.marker().line();
            let around: Vec<_> = text.lines().take(line).skip(line.saturating_sub(2)).collect();
            let hint = around.into_iter().rev().find_map(hint).unwrap_or_default();
            Mistake::at(in_file(line), format!("invalid YAML: {}{hint}", error.info()))
        })?;
        let line = in_file(span.start.line());
        document.take(event, line).map_err(|problem| Mistake::at(line, problem))?;
    }
    Ok(document.tree.finish())
}

/// The likely cause, from the line of a mistake or the one before it.
fn hint(line: &str) -> Option<&'static str> {
    Some(match line {
        _ if line.starts_with("```") => "; remove the Markdown fence",
        _ if line.trim_start().starts_with("//") => "; remove the // comment",
        _ if line.contains('\u{a0}') => {
            "; replace the no-break space here or just above with a plain one"
        }
        _ if line.trim_start_matches(' ').starts_with('\t') => "; indent with spaces",
        _ if line.contains("${") => "; if this is a template, fill it in with --envsubst",
        _ if line.contains("{{") => "; if this is a Helm chart, give the output of `helm template`",
        _ => return None,
    })
}

struct Document<'a> {
    tree: Tree<'a>,
    anchors: HashMap<usize, Anchored>,
    /// The anchor of each open map and list. Zero is none.
    open: Vec<usize>,
}

impl Document<'_> {
    fn take(&mut self, event: Event, line: usize) -> Result<(), String> {
        match event {
            Event::DocumentStart(..) if self.tree.is_complete() => {
                Err("invalid YAML: another document starts here; put --- before it".to_owned())
            }
            Event::MappingStart(_, anchor, _) => self.open(Map::new().into(), anchor, line),
            Event::SequenceStart(_, anchor, _) => self.open(Value::Array(Vec::new()), anchor, line),
            Event::MappingEnd | Event::SequenceEnd => {
                if let Some(anchor) = self.open.pop().filter(|anchor| *anchor != 0)
                    && let Some(value) = self.tree.innermost()
                {
                    self.remember(anchor, Tree::anchor(value))?;
                }
                self.tree.close()
            }
            Event::Scalar(text, style, anchor, tag) => {
                let is_plain = style == ScalarStyle::Plain;
                let is_merge = is_plain && text == "<<";
                let value = match &tag {
                    Some(tag) => {
                        scalar::tagged(&text, tag.suffix_in_namespace(scalar::TAGS).as_deref())?
                    }
                    None if is_plain => scalar::plain(&text)?,
                    None => text.into_owned().into(),
                };
                if anchor != 0 {
                    self.remember(anchor, Tree::anchor(&value))?;
                }
                self.tree.scalar(value, is_merge, line)
            }
            Event::Alias(anchor) => match self.anchors.get(&anchor) {
                Some(anchored) => self.tree.alias(anchored, line),
                None => Err("invalid YAML: an alias stands inside its own anchor".to_owned()),
            },
            _ => Ok(()),
        }
    }

    fn open(&mut self, empty: Value, anchor: usize, line: usize) -> Result<(), String> {
        self.open.push(anchor);
        self.tree.open(empty, anchor != 0, line)
    }

    fn remember(&mut self, anchor: usize, anchored: Anchored) -> Result<(), String> {
        self.tree.spend(&anchored)?;
        self.anchors.insert(anchor, anchored);
        Ok(())
    }
}
