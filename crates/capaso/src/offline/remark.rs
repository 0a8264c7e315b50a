//! What is said about an object, and where that is in the files.

use std::fmt;

use capaso_plan::{Key, Problem};

use super::link::key;
use crate::input::{Document, Lines};

/// Reasons whose messages need no introduction.
pub(super) const NOT_IN_INPUT: &str = "NotInInput";
pub(super) const OUT_OF_REACH: &str = "OutOfReach";

#[derive(Clone)]
pub(super) struct Place {
    file: Box<str>,
    line: usize,
    lines: Lines,
}

impl Place {
    pub fn of(document: &Document) -> Self {
        Self { file: (*document.file).into(), line: document.line, lines: document.lines.clone() }
    }

    /// For an object that is cloned from the template here.
    pub fn of_clone(&self) -> Self {
        let mut place = self.clone();
        place.lines.of_template = true;
        place
    }

    /// For an object that is made from a field here, and has no lines of its own.
    pub fn document(&self, field: &str, object: serde_json::Value) -> Document {
        Document::new(&*self.file, self.lines.find(field).unwrap_or(self.line), object)
    }

    pub fn is_of_clone(&self) -> bool {
        self.lines.of_template
    }

    /// `file:line` of the field with which a message starts.
    pub fn of_field(&self, message: &str) -> String {
        let path = message.split([':', ' ', ',']).next().unwrap_or_default();
        format!("{}:{}", self.file, self.lines.find(path).unwrap_or(self.line))
    }
}

/// One line about one object.
pub struct Remark {
    pub is_error: bool,
    pub text: String,
}

impl Remark {
    /// If the message starts with a field's path, the remark names that field's line.
    pub fn error(document: &Document, message: impl fmt::Display) -> Self {
        Self::new(true, &Place::of(document), &key(&document.object), &message.to_string())
    }

    pub(super) fn new(is_error: bool, place: &Place, key: &Key, message: &str) -> Self {
        let text =
            format!("{}: {} {}: {message}", place.of_field(message), key.kind.name, key.name);
        // A name may hold a line break or a terminal's escape code.
        let shown =
            |it: char| if it.is_control() { it.escape_default().to_string() } else { it.into() };
        Self { is_error, text: text.chars().map(shown).collect() }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", if self.is_error { "error" } else { "warning" }, self.text)
    }
}

pub(super) fn absent(field: &str, key: &Key) -> Problem {
    Problem::missing(
        NOT_IN_INPUT,
        format!("{field}: {key} is not in the input; add its file with -f"),
    )
}
