//! Installing, upgrading and uninstalling, as docs/install.md describes them.

mod clusterctl;
mod manifests;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use capaso_bed::{capaso_binary, manifest};
use serde_json::{Value, json};

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn capaso(arguments: &[&str]) -> Command {
    let mut command = Command::new(capaso_binary().unwrap());
    command.args(arguments);
    command
}

/// What `capaso manifests` prints.
fn installation(arguments: &[&str]) -> Vec<Value> {
    parse(capaso(&["manifests"]).args(arguments))
}

/// The objects that a command prints, spelt as the API server would: `1` for `1.0`, and no
/// `properties: {}`.
fn parse(command: &mut Command) -> Vec<Value> {
    fn respell(value: &mut Value) {
        match value {
            Value::Object(fields) => {
                fields.retain(|name, field| name != "properties" || *field != json!({}));
                fields.values_mut().for_each(respell);
            }
            Value::Array(items) => items.iter_mut().for_each(respell),
            Value::Number(number) => {
                *number = number.as_f64().unwrap().to_string().parse().unwrap();
            }
            _ => {}
        }
    }
    let mut objects = manifest::parse(&printed(command)).unwrap();
    objects.iter_mut().for_each(respell);
    objects
}

/// `cargo xtask release` for the capaso under test, without an image.
pub fn release(out: &Path, arguments: &[&str]) -> Command {
    let deps = std::env::current_exe().unwrap();
    let tasks: PathBuf = deps.ancestors().nth(2).unwrap().join("tasks");
    assert!(tasks.exists(), "run `cargo build --workspace` first, or use `cargo xtask test`");
    let mut command = Command::new(tasks);
    command.args(["release", "--no-image", "--binary"]).arg(capaso_binary().unwrap());
    command.arg("--out").arg(out).args(arguments);
    command
}

/// What a command printed, which must succeed.
#[track_caller]
pub fn printed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// Asserts that a command fails, and says these words.
#[track_caller]
fn assert_refused(command: &mut Command, words: &str) {
    let Output { status, stderr, .. } = command.output().unwrap();
    let said = String::from_utf8_lossy(&stderr);
    assert!(!status.success() && said.contains(words), "{command:?} ({status}): {said}");
}
