//! `cargo xtask`: builds the program in `hack/tasks` and becomes it.
//!
//! Cargo picks the features of dependencies from the packages that a call selects, and `cargo run`
//! can select only one. Run directly, the tasks would compile kube and its neighbours once for
//! themselves and again for the tests. This launcher has no dependencies, and selects what
//! `cargo test --workspace` does.

use std::env;
use std::ffi::OsStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    if let Err(error) = launch() {
        eprintln!("error: cannot start the tasks: {error}");
    }
    ExitCode::FAILURE
}

/// Returns only on failure.
fn launch() -> io::Result<()> {
    // There are no examples; asking for them brings in the features of dev-dependencies.
    let build = ["build", "--workspace", "--examples", "--bin", "tasks"];
    if !command(env!("CARGO")).args(build).status()?.success() {
        return Ok(());
    }
    let tasks = env::current_exe()?.with_file_name("tasks");
    Err(command(tasks).args(env::args_os().skip(1)).exec())
}

/// Drops the variables with which `cargo run` describes this package. Some build scripts watch
/// them, and would run again whenever a call from here and one from a shell take turns.
fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
    command
}
