//! Why something is not as it should be, in the words of a condition.

use std::fmt::Display;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Normal: it passes by itself.
    Info,
    /// Something is missing; all goes on once it appears.
    Warning,
    /// Somebody has to act.
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub severity: Severity,
    pub reason: &'static str,
    pub message: String,
}

impl Problem {
    /// The reason of [`Problem::invalid`].
    pub const INVALID: &str = "InvalidSpec";

    pub fn waiting(reason: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Info, reason, message: message.into() }
    }

    pub fn missing(reason: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, reason, message: message.into() }
    }

    pub fn failed(reason: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, reason, message: message.into() }
    }

    /// A field that only an edit can mend.
    pub fn invalid(field: impl Display, remedy: impl Display) -> Self {
        Self::failed(Self::INVALID, format!("{field}: {remedy}"))
    }

    /// The first of the most severe.
    pub fn worst(problems: impl IntoIterator<Item = Self>) -> Option<Self> {
        problems.into_iter().min_by_key(|problem| std::cmp::Reverse(problem.severity))
    }
}
