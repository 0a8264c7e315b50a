//! What capaso makes of files, held against the real programs, and the catalogue's ConfigMap.

mod catalogue;
mod kubectl;
mod topology;

use std::fs;
use std::process::Command;

use capaso_bed::capaso_binary;
use serde_json::Value;

/// The ASO objects that `capaso render` gives for a text.
#[track_caller]
fn render(text: &str) -> Vec<Value> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    let mut command = Command::new(capaso_binary().unwrap());
    let output =
        command.env_clear().args(["render", "-o", "json", "-f"]).arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut list: Value = serde_json::from_slice(&output.stdout).unwrap();
    serde_json::from_value(list["items"].take()).unwrap()
}
