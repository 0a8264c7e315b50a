//! From bytes to JSON values, each with the line that it starts on.

use std::io::{self, Read};

use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, Options};

/// A line, and what is wrong there.
type Problem = (usize, String);

/// Decodes UTF-8, or the UTF-16 that PowerShell's `>` writes.
pub fn read(stream: impl Read, max_bytes: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    if stream.take(max_bytes + 1).read_to_end(&mut bytes)? as u64 > max_bytes {
        return Err(io::Error::other(format!(
            "it is larger than {} MiB; split it",
            max_bytes >> 20
        )));
    }
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| match bytes.as_chunks() {
        (pairs, []) => {
            char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok).collect()
        }
        _ => None,
    };
    match bytes.as_slice() {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] => String::from_utf8(rest.into()).ok(),
        _ => String::from_utf8(bytes).ok(),
    }
    .ok_or_else(|| io::Error::other("it is not text; save it as UTF-8"))
}

pub fn parse(text: &str) -> Result<Vec<(usize, Value)>, Problem> {
    // YAML takes a lone carriage return for the end of a line, and so must `split`.
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    // YAML can start with a brace too, and explains a mistake just as well.
    if text.trim_start().starts_with('{')
        && let Some(values) = json_stream(text)
    {
        return Ok(values);
    }
    split(text).into_iter().map(|(line, document)| yaml(line, &document)).collect()
}

fn json_stream(text: &str) -> Option<Vec<(usize, Value)>> {
    let newlines = |text: &str| text.matches('\n').count();
    let mut stream = serde_json::Deserializer::from_str(text).into_iter();
    let (mut values, mut start, mut line) = (Vec::new(), 0, 1);
    while let Some(value) = stream.next() {
        let source = text.get(start..stream.byte_offset())?;
        start = stream.byte_offset();
        line += newlines(source);
        values.push((line - newlines(source.trim_start()), value.ok()?));
    }
    Some(values)
}

/// Cuts before each `---` line, as kubectl does. Limits and anchors then apply to one document.
fn split(text: &str) -> Vec<(usize, String)> {
    let mut documents = Vec::new();
    let mut current = None;
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let after_marker = line
            .strip_prefix("---")
            .filter(|rest| rest.chars().next().is_none_or(char::is_whitespace));
        if after_marker.is_some() {
            documents.extend(current.take());
        }
        let content = after_marker.unwrap_or(line).trim();
        if current.is_some() || !(content.is_empty() || content.starts_with(['#', '%'])) {
            current.get_or_insert((number, String::new())).1.push_str(line);
        }
    }
    documents.extend(current);
    documents
}

fn yaml(first_line: usize, document: &str) -> Result<(usize, Value), Problem> {
    // The default budget bounds the depth, the nodes and the expansion of aliases.
    let mut options = Options::default();
    options.legacy_octal_numbers = true;
    options.duplicate_keys = DuplicateKeyPolicy::LastWins;
    // An excerpt could show a Secret.
    options.with_snippet = false;
    if let Some(budget) = &mut options.budget {
        // A List of many objects that share one anchor is no attack.
        budget.enforce_alias_anchor_ratio = false;
    }
    match serde_saphyr::from_str_with_options(document, options) {
        Ok(value) => Ok((first_line, value)),
        Err(error) => {
            let offset = error.location().map_or(0, |at| at.line().saturating_sub(1));
            // The parser counts lines from the start of the document, not of the file.
            let message = error.to_string();
            let message = message.split(" at line ").next().unwrap_or_default();
            Err((first_line + offset as usize, format!("invalid YAML: {message}")))
        }
    }
}
