//! Where a command's results go: standard output, standard error and files.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

/// Writes to standard output. A reader that has left, such as `head`, is no error.
pub fn print(text: &str) -> std::io::Result<()> {
    try_print(text).map(drop)
}

/// The same, and tells whether the reader is still there.
pub fn try_print(text: &str) -> std::io::Result<bool> {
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
pub fn complain(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// The formats for scripts.
#[derive(Clone, Copy)]
pub enum Structured {
    Json,
    Yaml,
}

impl Structured {
    pub fn text(self, value: &impl Serialize) -> Result<String> {
        match self {
            Self::Json => Ok(serde_json::to_string_pretty(value)? + "\n"),
            Self::Yaml => yaml(&serde_json::to_value(value)?),
        }
    }
}

/// An ARM ID stays on its line, where grep finds it.
pub fn yaml(value: &serde_json::Value) -> Result<String> {
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    Ok(serde_saphyr::to_string_with_options(value, options)?)
}

/// Whether the value of `-o` leaves a result on standard output.
pub fn is_stdout(file: Option<&Path>) -> bool {
    file.is_none_or(|it| it.as_os_str() == "-")
}

/// Writes to the file of `-o`, or else to standard output.
pub fn deliver(file: Option<&Path>, bytes: &[u8]) -> Result<()> {
    match file.filter(|_| !is_stdout(file)) {
        Some(file) => save(file, bytes),
        None => Ok(write_out(bytes).map(drop)?),
    }
}

/// Writes a file where it is. Only its owner can read a new one.
pub fn overwrite(path: &Path, bytes: &[u8]) -> std::io::Result<File> {
    let mut file =
        File::options().write(true).create(true).truncate(true).mode(0o600).open(path)?;
    file.write_all(bytes).map(|()| file)
}

/// Writes a file that only its owner can read, whole or not at all. A link stays, and so does a
/// pipe or a device.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        if fs::metadata(path).is_ok_and(|it| !it.is_file()) {
            return overwrite(path, bytes).map(drop);
        }
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
        let mut partial = path.as_os_str().to_owned();
        partial.push(".partial");
        overwrite(Path::new(&partial), bytes)?.sync_all()?;
        fs::rename(partial, path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
