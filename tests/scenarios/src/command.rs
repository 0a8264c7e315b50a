//! capaso's commands, run against a world, and the archive that a failing scenario leaves.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use capaso_bed::capaso_binary;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};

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
        let output = crate::world::run(self.command_line(arguments)).await;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// Runs a command again and again, and kills it a little later each time, until it has made all
    /// its changes. Returns how often it was killed.
    pub async fn interrupt(&self, arguments: &[&str]) -> usize {
        let (mut allowed, mut killed) = (1, 0);
        loop {
            let mut command = tokio::process::Command::from(self.command_line(arguments));
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
            let mut child = command.kill_on_drop(true).spawn().or_fail();
            let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
            let mut made = 0;
            while made < allowed
                && let Some(line) =
                    self.within("the command's next step", lines.next_line()).await.or_fail()
            {
                made += usize::from(line.ends_with(": done"));
            }
            if made < allowed {
                let output = child.wait_with_output().await.or_fail();
                assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
                return killed;
            }
            child.kill().await.or_fail();
            (allowed, killed) = (allowed + 1 + allowed / 4, killed + 1);
        }
    }

    fn command_line(&self, arguments: &[&str]) -> Command {
        let mut command = self.capaso_command();
        command.args(arguments);
        if !arguments.iter().any(|it| ["-A", "-n", "takeover", "handback"].contains(it)) {
            command.args(["--namespace", self.namespace()]);
        }
        command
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
