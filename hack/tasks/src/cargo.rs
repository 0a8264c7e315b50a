//! Calls to cargo.
//!
//! Every build selects the whole workspace and its dev-dependencies, as the launcher in `hack/xtask`
//! does. Any narrower selection changes the features of dependencies, and so compiles them again.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::root;

pub fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments).current_dir(root());
    command
}

/// Runs a command in view of the user.
pub fn run(command: &mut Command) -> Result<()> {
    output(command.stdout(Stdio::inherit())).map(drop)
}

/// Runs a command, and returns what it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let program = PathBuf::from(command.get_program());
    let program = program.file_name().unwrap_or_default().display();
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot start {program}"))?;
    ensure!(output.status.success(), "{program} ended with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// A program that cargo built.
pub struct Executable {
    pub path: PathBuf,
    /// The name of its target.
    pub name: String,
    /// The folder of its package.
    pub package: PathBuf,
    pub is_test: bool,
}

/// Builds the `capaso` binary, unless `CAPASO_BIN` names one.
pub fn capaso() -> Result<PathBuf> {
    if let Some(given) = std::env::var_os("CAPASO_BIN") {
        return Ok(std::path::absolute(given)?);
    }
    let built = build(&["build", "--examples", "--bin", "capaso"])?;
    let capaso = built.into_iter().find(|executable| executable.name == "capaso");
    Ok(capaso.context("cargo built no capaso")?.path)
}

/// Builds every test program.
pub fn tests() -> Result<Vec<Executable>> {
    let mut built = build(&["test", "--no-run"])?;
    built.retain(|executable| executable.is_test);
    built.sort_by(|a, b| (&a.package, &a.name).cmp(&(&b.package, &b.name)));
    Ok(built)
}

fn build(arguments: &[&str]) -> Result<Vec<Executable>> {
    let messages = output(
        command(arguments).args(["--workspace", "--message-format=json-render-diagnostics"]),
    )?;
    let executable = |line| {
        let message: Value = serde_json::from_str(line).ok()?;
        Some(Executable {
            path: message["executable"].as_str()?.into(),
            name: message["target"]["name"].as_str()?.into(),
            package: PathBuf::from(message["manifest_path"].as_str()?).parent()?.into(),
            is_test: message["profile"]["test"] == true,
        })
    };
    Ok(messages.lines().filter_map(executable).collect())
}
