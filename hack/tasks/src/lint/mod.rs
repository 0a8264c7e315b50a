//! `cargo xtask lint`: every check that is not a test.

mod boundaries;

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::generate::folder::files_below;
use crate::{cargo, generate, root};

type Check = fn() -> Result<()>;

const CHECKS: &[(&str, Check)] = &[
    ("rustfmt", rustfmt),
    ("shellcheck", shellcheck),
    ("pure", boundaries::pure_crates),
    ("sdk", boundaries::azure_sdk),
    ("deny", deny),
    ("generated", generated),
    ("clippy", clippy),
];

#[derive(clap::Args)]
pub struct Options {
    /// Run only these checks
    #[arg(value_parser = CHECKS.iter().map(|(name, _)| *name).collect::<Vec<_>>())]
    checks: Vec<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let mut failed = Vec::new();
    for (name, check) in CHECKS {
        if options.checks.is_empty() || options.checks.iter().any(|wanted| wanted == name) {
            match check() {
                Ok(()) => println!("lint {name} ... ok"),
                Err(error) => {
                    println!("lint {name} ... FAILED: {error:#}");
                    failed.push(*name);
                }
            }
        }
    }
    ensure!(failed.is_empty(), "these checks failed: {}", failed.join(", "));
    Ok(())
}

fn rustfmt() -> Result<()> {
    cargo::run(&mut cargo::command(&["fmt", "--all", "--check"])).context("run `cargo fmt --all`")
}

fn clippy() -> Result<()> {
    cargo::run(&mut cargo::command(&[
        "clippy",
        "--workspace",
        "--all-targets",
        "--features=capaso-fuzz/libfuzzer,capaso-simulation/soak",
        "--",
        "-D",
        "warnings",
    ]))
}

fn deny() -> Result<()> {
    let installed = Command::new("cargo-deny").arg("--version").output().is_ok();
    ensure!(installed, "cargo-deny is missing; run `cargo install --locked cargo-deny`");
    cargo::run(&mut cargo::command(&[
        "deny",
        "--workspace",
        "--locked",
        "check",
        "licenses",
        "sources",
    ]))
}

fn generated() -> Result<()> {
    generate::run(&generate::Options { part: None, check: true })
}

fn shellcheck() -> Result<()> {
    let installed = Command::new("shellcheck").arg("--version").output().is_ok();
    ensure!(
        installed,
        "shellcheck is missing; install the package `shellcheck` with apt, brew or conda"
    );
    let mut scripts = Vec::new();
    for folder in [".ci", "hack", "manifests", "tests"] {
        scripts.extend(files_below(&root().join(folder))?);
    }
    scripts.retain(|file| {
        let text = fs::read_to_string(file).unwrap_or_default();
        let interpreter = text.lines().next().and_then(|line| line.strip_prefix("#!"));
        interpreter.is_some_and(|line| line.split_whitespace().any(|word| word.ends_with("sh")))
            || file.extension().is_some_and(|extension| extension == "sh")
    });
    cargo::run(Command::new("shellcheck").args(scripts))
}
