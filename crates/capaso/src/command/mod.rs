//! One module for each command. An error means an unusable call, and ends in exit code 2.

pub mod catalogue;
mod files;
pub mod manifests;
pub mod render;
pub mod run;
pub mod validate;

use std::io::{ErrorKind, Write};

/// Writes to standard output. A reader that has left, such as `head`, is no error.
fn print(text: &str) -> std::io::Result<()> {
    match std::io::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Writes a line to standard error, whose reader may have left too.
fn complain(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}
