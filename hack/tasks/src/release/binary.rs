//! The static binary for this machine's architecture.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{cargo, root};

pub fn build() -> Result<PathBuf> {
    let target = format!("{}-unknown-linux-musl", env::consts::ARCH);
    let mut rustc = Command::new("rustc");
    rustc.current_dir(root()).args(["--print", "target-libdir", "--target", &target]);
    if !PathBuf::from(cargo::output(&mut rustc)?.trim()).exists() {
        cargo::run(Command::new("rustup").current_dir(root()).args(["target", "add", &target]))
            .with_context(|| format!("install Rust's target {target}, or pass --binary"))?;
    }

    let mut build = cargo::command(&["build", "--release", "--locked", "--package", "capaso"]);
    build.args(["--target", &target, "--message-format=json-render-diagnostics"]);
    // The only C is ring's, which calls next to nothing in libc. So the system's compiler will do,
    // as long as it adds no calls to glibc's checked functions.
    let suffix = target.replace('-', "_");
    if env::var_os(format!("CC_{suffix}")).is_none() {
        build.env(format!("CC_{suffix}"), "cc");
        build.env(format!("CFLAGS_{suffix}"), "-U_FORTIFY_SOURCE");
    }
    let messages = cargo::output(&mut build)?;
    let mut messages = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let built = messages.find_map(|message| message["executable"].as_str().map(PathBuf::from));
    built.context("cargo built no capaso")
}
