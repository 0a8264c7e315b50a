//! capaso's commands, run against a world, and the archive that a failing scenario leaves.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use capaso_bed::capaso_binary;
use serde_json::Value;

use crate::world::Context;
use crate::{OrFail, World, shared};

/// What a command did.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn exits_with(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {self:#?}"))
    }
}

impl World {
    /// capaso with the administrator's kubeconfig, and no other environment.
    pub fn capaso_command(&self) -> Command {
        self.context.capaso().or_fail()
    }

    /// Runs a command of capaso's as the administrator, in the first namespace.
    pub async fn capaso(&self, arguments: &[&str]) -> Ran {
        let mut command = self.capaso_command();
        command.args(arguments);
        if !arguments.contains(&"-A") {
            command.args(["--namespace", self.namespace()]);
        }
        let output = crate::world::run(command).await;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// Where the first namespace's archive goes if the scenario fails.
    pub fn evidence(&self) -> PathBuf {
        self.context.evidence(self.namespace())
    }
}

impl Context {
    fn capaso(&self) -> Result<Command> {
        let mut command = Command::new(capaso_binary()?);
        command.env_clear().env("KUBECONFIG", self.bed.management.server().kubeconfig());
        Ok(command)
    }

    fn evidence(&self, namespace: &str) -> PathBuf {
        self.controller.log().with_file_name(format!("{namespace}.tar.gz"))
    }

    /// Runs `capaso collect` for each namespace. The bed has no pods, so it hands over the logs.
    pub(crate) fn leave_evidence(&self) -> Result<()> {
        let beside_log = |name| self.controller.log().with_file_name(name);
        let (journal, metrics) = (beside_log("azure-journal.txt"), beside_log("capaso.metrics"));
        let calls = self.bed.cloud.azure().journal(&self.subscription).into_iter().map(|call| {
            let code = call.error_code.unwrap_or_default();
            format!("{} {} -> {} {code} {}\n", call.method, call.id, call.status, call.body)
        });
        std::fs::write(&journal, calls.collect::<String>())?;
        // This thread's own runtime cannot be entered while it unwinds.
        let scrape = || shared::RUNTIME.block_on(self.controller.metrics());
        if let Ok(Ok(text)) = std::thread::scope(|scope| scope.spawn(scrape).join()) {
            std::fs::write(&metrics, text)?;
        }
        let aso = self.bed.management.server().folder().join("aso.log");
        let files = [journal, metrics, self.controller.log().to_owned(), aso];
        for namespace in &self.namespaces {
            let mut command = self.capaso()?;
            command
                .args(["collect", "--namespace", namespace, "--output"])
                .arg(self.evidence(namespace));
            for file in files.iter().filter(|file| file.exists()) {
                command.arg("--include").arg(file);
            }
            let output = command.output()?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            eprint!("The evidence is in {}", String::from_utf8_lossy(&output.stdout));
        }
        Ok(())
    }
}

/// The files of an archive of `capaso collect`, by their paths within its one folder.
pub fn unpack(archive: &Path) -> BTreeMap<String, String> {
    let file = std::fs::File::open(archive).or_fail();
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(file));
    let entries = archive.entries().or_fail().map(|entry| {
        let (mut entry, mut content) = (entry.or_fail(), String::new());
        entry.read_to_string(&mut content).or_fail();
        let path: PathBuf = entry.path().or_fail().components().skip(1).collect();
        (path.display().to_string(), content)
    });
    entries.collect()
}
