//! cargo-fuzz on each target of `tests/fuzz` in turn.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::{cargo, root};

const TARGETS: [&str; 4] = ["arm_id", "variables", "bootstrap_data", "kubeconfig"];

pub fn run(time: Duration) -> Result<()> {
    let is_installed = cargo::output(&mut cargo::command(&["fuzz", "--version"]));
    is_installed.context("run `cargo install cargo-fuzz`")?;
    let folder = root().join("target/fuzz");
    for target in TARGETS {
        let corpus = folder.join("corpus").join(target);
        fs::create_dir_all(&corpus)?;
        let mut command = cargo::command(&["fuzz", "run", "--fuzz-dir", "tests/fuzz", target]);
        // There is no unsafe code for a sanitizer to watch, and without one stable Rust will do.
        command
            .args([
                "--features",
                "libfuzzer",
                "--sanitizer",
                "none",
                "--codegen-units",
                "16",
                "--target-dir",
            ])
            .arg(&folder);
        // A panic is to show where it came from.
        command
            .envs([("CARGO_PROFILE_RELEASE_LTO", "off"), ("CARGO_PROFILE_RELEASE_STRIP", "none")]);
        command.arg(corpus).arg(format!("tests/fuzz/seeds/{target}")).arg("--");
        command.arg(format!("-max_total_time={}", time.as_secs() / TARGETS.len() as u64));
        command.arg(format!("-artifact_prefix={}/{target}-", folder.display()));
        cargo::run(command.args([
            "-timeout=5",
            "-verbosity=0",
            "-print_funcs=0",
            "-print_final_stats=1",
        ]))
        .with_context(|| format!("the target {target} failed"))?;
    }
    Ok(())
}
