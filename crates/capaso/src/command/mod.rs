//! One module for each command. An error means an unusable call, and ends in exit code 2.

pub mod adopt;
mod capz_flags;
pub mod catalogue;
pub mod collect;
pub mod convert;
pub mod doctor;
mod dry_run;
mod files;
pub mod handback;
pub mod manifests;
pub mod plan;
pub mod render;
pub mod run;
pub mod status;
pub mod takeover;
pub mod validate;

use std::io::{ErrorKind, Write};

use anyhow::Result;
use serde::Serialize;

/// Writes to standard output. A reader that has left, such as `head`, is no error.
pub(crate) fn print(text: &str) -> std::io::Result<()> {
    try_print(text).map(drop)
}

/// The same, and tells whether the reader is still there.
fn try_print(text: &str) -> std::io::Result<bool> {
    write_out(text.as_bytes())
}

fn write_out(bytes: &[u8]) -> std::io::Result<bool> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        result => result.map(|()| true),
    }
}

/// Writes a line to standard error, whose reader may have left too.
pub(crate) fn complain(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// Writes manifests to the file of `-o`, or else to standard output.
fn deliver(file: Option<&std::path::Path>, text: &str) -> Result<()> {
    file.map_or_else(|| Ok(print(text)?), |file| crate::procedure::save(file, text))
}

/// One thread is enough, since all that takes time waits on the network.
fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}

/// The formats for scripts.
#[derive(Clone, Copy)]
enum Structured {
    Json,
    Yaml,
}

impl Structured {
    fn text(self, value: &impl Serialize) -> Result<String> {
        match self {
            Self::Json => Ok(serde_json::to_string_pretty(value)? + "\n"),
            Self::Yaml => yaml(&serde_json::to_value(value)?),
        }
    }
}

/// An ARM ID stays on its line, where grep finds it.
pub(crate) fn yaml(value: &serde_json::Value) -> Result<String> {
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    Ok(serde_saphyr::to_string_with_options(value, options)?)
}
