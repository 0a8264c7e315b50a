//! Folders that are made once, and appear whole or not at all.

use std::env;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::process::{POLL, Process};

const PROGRESS_EVERY: Duration = Duration::from_secs(30);

pub(super) struct Cache(pub(super) PathBuf);

/// The making of one entry.
pub(super) struct Step {
    /// Becomes the entry.
    pub(super) output: PathBuf,
    /// Is removed afterwards.
    pub(super) scratch: PathBuf,
}

impl Cache {
    pub(super) fn of_user() -> Result<Self> {
        let folder = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let root = folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")));
        Ok(Self(root.context("no cache folder: set XDG_CACHE_HOME or HOME")?.join("capaso")))
    }

    pub(super) fn within(self, folder: &str) -> Self {
        Self(self.0.join(folder))
    }

    /// The folder for `key`, which `make` fills if it is not there yet.
    pub(super) fn get(&self, key: &str, make: impl FnOnce(&Step) -> Result<()>) -> Result<PathBuf> {
        let entry = self.0.join(key);
        if entry.exists() {
            return Ok(entry);
        }
        let context = || format!("cannot write to {}", self.0.display());
        fs::create_dir_all(&self.0).with_context(context)?;
        let lock = File::create(self.0.join(format!("{key}.lock"))).with_context(context)?;
        let mut progress = Progress::new(format!("Waiting for another process to make {key}"));
        while let Err(error) = lock.try_lock() {
            if let fs::TryLockError::Error(error) = error {
                return Err(error).with_context(context);
            }
            progress.wait();
        }
        if entry.exists() {
            return Ok(entry);
        }

        let scratch = self.0.join(format!("{key}.partial"));
        let step = Step { output: scratch.join("output"), scratch };
        // An interrupted attempt leaves its files behind.
        let _ = fs::remove_dir_all(&step.scratch);
        fs::create_dir_all(&step.output).with_context(context)?;
        make(&step)?;
        fs::rename(&step.output, &entry).with_context(context)?;
        let _ = fs::remove_dir_all(&step.scratch);
        Ok(entry)
    }
}

impl Step {
    /// Runs a long command to its end. `doing` is the progress line.
    pub(super) fn run(&self, doing: &str, command: &mut Command) -> Result<()> {
        say(&format!("{doing} (first use only)"));
        let process = Process::spawn(command, &self.scratch.join("log"))?;
        let mut progress = Progress::new(doing.to_owned());
        loop {
            if let Some(status) = process.exit_status() {
                ensure!(status.success(), "{doing} failed ({status}). {}", process.last_words());
                return Ok(());
            }
            progress.wait();
        }
    }
}

struct Progress {
    doing: String,
    started: Instant,
    next: Duration,
}

impl Progress {
    fn new(doing: String) -> Self {
        Self { doing, started: Instant::now(), next: PROGRESS_EVERY }
    }

    fn wait(&mut self) {
        std::thread::sleep(POLL);
        if self.started.elapsed() >= self.next {
            let seconds = self.next.as_secs();
            say(&format!("{}: {}:{:02} so far", self.doing, seconds / 60, seconds % 60));
            self.next += PROGRESS_EVERY;
        }
    }
}

pub(super) fn say(line: &str) {
    // The test harness would hold back `eprintln!` until the test ends.
    let _ = writeln!(std::io::stderr(), "{line}");
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    #[test]
    fn an_entry_is_made_once_however_many_ask() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache(folder.path().into());
        let made = AtomicU32::new(0);
        let make = |step: &Step| {
            made.fetch_add(1, Ordering::SeqCst);
            std::thread::sleep(POLL);
            Ok(fs::write(step.output.join("tool"), "whole")?)
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    let entry = cache.get("tool-v1", make).unwrap();
                    assert_eq!(fs::read_to_string(entry.join("tool")).unwrap(), "whole");
                });
            }
        });
        assert_eq!(made.into_inner(), 1);
    }

    #[test]
    fn a_failed_step_shows_its_output_and_leaves_no_entry() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache(folder.path().into());
        let failed = cache.get("tool-v1", |step| {
            fs::write(step.output.join("half"), "")?;
            step.run("Building", Command::new("/bin/sh").args(["-c", "echo no space; exit 1"]))
        });
        assert!(failed.unwrap_err().to_string().ends_with("no space"));

        let entry = cache.get("tool-v1", |step| Ok(fs::write(step.output.join("tool"), "")?));
        let entry = entry.unwrap();
        assert!(entry.join("tool").exists() && !entry.join("half").exists());
    }
}
