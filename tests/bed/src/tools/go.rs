//! Go programs, at the versions that `hack/tools/*/go.mod` pin.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::cache::Cache;
use super::on_path;
use crate::repository;

pub(super) struct Module {
    /// The folder in `hack/tools` whose `go.mod` requires it.
    pub(super) pins: &'static str,
    pub(super) path: &'static str,
}

impl Module {
    pub(super) fn version(&self) -> Result<String> {
        let file = self.folder().join("go.mod");
        let text = fs::read_to_string(&file);
        let text = text.with_context(|| format!("cannot read {}", file.display()))?;
        let version = text.lines().find_map(|line| {
            let mut words = line.trim_start_matches("require").split_whitespace();
            (words.next() == Some(self.path)).then(|| words.next()).flatten()
        });
        Ok(version.with_context(|| format!("{} lacks {}", file.display(), self.path))?.to_owned())
    }

    /// Builds the package at `subpath` of the module.
    pub(super) fn program(&self, name: &str, subpath: &str) -> Result<PathBuf> {
        let version = self.version()?;
        let folder = Cache::of_user()?.get(&format!("{name}-{version}"), |step| {
            let mut command = self.command(&go()?)?;
            command.args(["build", "-trimpath", "-ldflags=-s -w", "-o"]);
            command.arg(step.output.join(name)).arg(format!("{}{subpath}", self.path));
            // A build that is killed cannot clear away its temporary files.
            command.env("GOTMPDIR", &step.scratch);
            step.run(&format!("Building {name} {version}"), &mut command)
        })?;
        Ok(folder.join(name))
    }

    /// The module's source folder, downloaded if need be.
    pub(super) fn source(&self) -> Result<PathBuf> {
        let output =
            self.command(&go()?)?.args(["mod", "download", "-json", self.path]).output()?;
        let said = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        ensure!(output.status.success(), "cannot download {}: {}", self.path, said.concat());
        let module: Value = serde_json::from_slice(&output.stdout)?;
        Ok(module["Dir"].as_str().context("go named no folder for the module")?.into())
    }

    /// A command for `go`, or for a program that calls it, with this module's pins in force.
    pub(super) fn command(&self, program: &Path) -> Result<Command> {
        go()?;
        let mut command = Command::new(program);
        command.current_dir(self.folder()).env("CGO_ENABLED", "0").env("GOWORK", "off");
        Ok(command)
    }

    fn folder(&self) -> PathBuf {
        repository().join("hack/tools").join(self.pins)
    }
}

fn go() -> Result<PathBuf> {
    on_path("go").context("go is not on PATH: install it from https://go.dev/dl/")
}
