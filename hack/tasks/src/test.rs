//! `cargo xtask test`: every test, in the order that wastes the least time on a new machine.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::thread::{self, JoinHandle};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};
use capaso_bed::{network, tools};

use crate::cargo::{self, Executable};

/// Scenarios mostly wait for other processes, so more of them run at once than there are cores.
const SCENARIOS_AT_ONCE: &str = "6";

#[derive(clap::Args)]
pub struct Options {
    /// A build of CAPZ's manager, for the scenarios that run beside the real CAPZ
    #[arg(long, value_name = "FILE", requires = "capz_source")]
    capz_manager: Option<PathBuf>,
    /// The source folder that it was built from
    #[arg(long, value_name = "FOLDER", requires = "capz_manager")]
    capz_source: Option<PathBuf>,
    /// Passed to every test program: parts of test names, `--exact`, `--skip NAME`, `--nocapture`
    #[arg(allow_hyphen_values = true)]
    filter: Vec<String>,
}

pub fn run(Options { capz_manager, capz_source, filter }: &Options) -> Result<()> {
    let mut capz: Vec<(&str, OsString)> = Vec::new();
    for (name, path) in [("CAPASO_CAPZ_MANAGER", capz_manager), ("CAPASO_CAPZ_SOURCE", capz_source)]
    {
        if let Some(path) = path {
            capz.push((
                name,
                path.canonicalize()
                    .with_context(|| format!("cannot find {}", path.display()))?
                    .into(),
            ));
        }
    }
    run_tests(filter, &capz)?;
    if capz.is_empty() && filter.is_empty() {
        eprintln!("Skipped the scenarios with the real CAPZ: no --capz-manager and --capz-source");
    }
    Ok(())
}

/// Runs some tests with more environment.
pub fn run_with(filter: &[&str], variables: &[(&str, &str)]) -> Result<()> {
    let filter: Vec<String> = filter.iter().map(|it| (*it).to_owned()).collect();
    run_tests(&filter, &variables.iter().map(|(name, it)| (*name, it.into())).collect::<Vec<_>>())
}

fn run_tests(filter: &[String], variables: &[(&str, OsString)]) -> Result<()> {
    let fetching = fetch_tools();

    let (mut quick, mut on_the_bed) = (Vec::new(), Vec::new());
    for test in cargo::tests()? {
        let listed = cargo::output(Command::new(&test.path).args(filter).arg("--list"))?;
        if listed.lines().any(|line| line.ends_with(": test")) {
            let uses_bed =
                fs::read_to_string(test.package.join("Cargo.toml"))?.contains("capaso-bed");
            if uses_bed { &mut on_the_bed } else { &mut quick }.push(test);
        }
    }
    ensure!(quick.len() + on_the_bed.len() > 0, "no test matches `{}`", filter.join(" "));

    let mut failed = Vec::new();
    let mut attempt = |name: &str, command: &mut Command| {
        eprintln!("Testing {name}");
        if let Err(error) = cargo::run(command.envs(variables.iter().cloned())) {
            eprintln!("{name}: {error:#}");
            failed.push(name.to_owned());
        }
    };
    for test in &quick {
        attempt(&test.name, command(test).args(filter));
    }
    if filter.is_empty() {
        attempt(
            "examples in docs",
            &mut cargo::command(&["test", "--workspace", "--doc", "--quiet"]),
        );
    }
    if !on_the_bed.is_empty() {
        let capaso = cargo::capaso()?;
        for tools in fetching {
            tools.join().map_err(|_| anyhow!("fetching the tools panicked"))??;
        }
        let threads = env::var_os("RUST_TEST_THREADS").unwrap_or(SCENARIOS_AT_ONCE.into());
        for test in &on_the_bed {
            attempt(
                &test.name,
                command(test)
                    .args(filter)
                    .env("CAPASO_BIN", &capaso)
                    .env("RUST_TEST_THREADS", &threads),
            );
        }
    }
    ensure!(failed.is_empty(), "tests failed in: {}", failed.join(", "));
    Ok(())
}

/// ASO takes longest to build, and much of that on one core, so it has a thread to itself.
fn fetch_tools() -> [JoinHandle<Result<()>>; 2] {
    let the_rest = || {
        capaso_bed::Options { aso: None, machines: true, ..Default::default() }.fetch_tools()?;
        tools::aso_crds()?;
        tools::for_scenarios()
    };
    [thread::spawn(the_rest), thread::spawn(|| tools::aso().map(drop))]
}

/// As cargo would start it, but with no network beyond loopback where the system allows that.
fn command(test: &Executable) -> Command {
    let mut command = network::isolated(&test.path).unwrap_or_else(|| Command::new(&test.path));
    command.current_dir(&test.package).env("CARGO_MANIFEST_DIR", &test.package);
    command
}
