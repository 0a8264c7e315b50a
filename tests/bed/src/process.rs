//! Child processes that cannot outlive this one.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

/// Generous, because a compiler may be using the same cores.
pub(crate) const PATIENCE: Duration = Duration::from_secs(180);
pub(crate) const POLL: Duration = Duration::from_millis(100);

/// Stops a child process where it is, or lets it go on.
pub fn suspend(id: u32, suspended: bool) -> Result<()> {
    let signal = if suspended { Signal::SIGSTOP } else { Signal::SIGCONT };
    Ok(kill(Pid::from_raw(id.cast_signed()), signal)?)
}

/// A shell that runs a script when this is dropped, or when this process ends, even by SIGKILL.
///
/// It waits on a pipe whose only writer we are, which the kernel closes either way. It leads a
/// process group of its own, so that Ctrl-C does not end it before it has done its work.
pub(crate) struct Afterwards(Child);

impl Afterwards {
    pub(crate) fn run(script: &str, argument: &OsStr) -> Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("read -r _; {script}"), "sh"]).arg(argument).process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self(shell.spawn().context("cannot start /bin/sh")?))
    }
}

impl Drop for Afterwards {
    fn drop(&mut self) {
        // `wait` closes the pipe first.
        let _ = self.0.wait();
    }
}

/// A running program. It is killed, with all that it started, on drop or when this process ends.
pub struct Process {
    name: String,
    log: PathBuf,
    child: Mutex<Child>,
    group: Option<Afterwards>,
}

impl Process {
    /// Starts `command` as it is, with its output appended to `log`.
    pub fn spawn(command: &mut Command, log: &Path) -> Result<Self> {
        let program = Path::new(command.get_program()).to_owned();
        let output = File::options().create(true).append(true).open(log);
        let output = output.with_context(|| format!("cannot write {}", log.display()))?;
        let group = Afterwards::run("kill -s KILL 0", OsStr::new(""))?;
        command.process_group(group.0.id().cast_signed());
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        let child =
            command.spawn().with_context(|| format!("cannot start {}", program.display()))?;
        Ok(Self {
            name: program.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            log: log.to_owned(),
            child: Mutex::new(child),
            group: Some(group),
        })
    }

    pub fn id(&self) -> u32 {
        self.child().id()
    }

    /// `None` while it runs.
    pub fn exit_status(&self) -> Option<ExitStatus> {
        self.child().try_wait().ok().flatten()
    }

    /// Fails, with the end of the log, if the program has ended.
    pub fn check(&self) -> Result<()> {
        match self.exit_status() {
            Some(status) => bail!("{} ended ({status}). {}", self.name, self.last_words()),
            None => Ok(()),
        }
    }

    /// Sends SIGTERM and waits for the program to end.
    pub async fn terminate(&self) -> Result<ExitStatus> {
        if self.exit_status().is_none() {
            kill(Pid::from_raw(self.id().cast_signed()), Signal::SIGTERM)?;
        }
        let ended = tokio::time::timeout(PATIENCE, self.until_ended()).await;
        ended.with_context(|| format!("{} ignored SIGTERM. {}", self.name, self.last_words()))
    }

    pub(crate) async fn until_ended(&self) -> ExitStatus {
        loop {
            match self.exit_status() {
                Some(status) => return status,
                None => tokio::time::sleep(POLL / 5).await,
            }
        }
    }

    /// Polls `ready`, and gives up at once if the program ends.
    pub(crate) async fn until_ready<F>(&self, ready: impl Fn() -> F) -> Result<()>
    where
        F: Future<Output = bool>,
    {
        let started = Instant::now();
        while started.elapsed() < PATIENCE {
            self.check()?;
            if tokio::time::timeout(POLL * 100, ready()).await == Ok(true) {
                return Ok(());
            }
            tokio::time::sleep(POLL).await;
        }
        bail!("{} is not ready after {PATIENCE:?}. {}", self.name, self.last_words())
    }

    pub(crate) fn last_words(&self) -> String {
        last_words(&self.log, 15)
    }

    fn child(&self) -> MutexGuard<'_, Child> {
        self.child.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.group.take());
        let mut child = self.child();
        let _ = child.kill();
        let _ = child.wait();
    }
}

/// A log's path and its last lines.
pub(crate) fn last_words(log: &Path, count: usize) -> String {
    let text = fs::read(log).unwrap_or_default();
    let text = String::from_utf8_lossy(&text);
    let mut lines: Vec<_> = text.lines().rev().take(count).collect();
    lines.reverse();
    format!("The end of {}:\n{}", log.display(), lines.join("\n"))
}

/// A Go server with an empty environment, so that it finds no real cluster, proxy or credential.
pub(crate) fn go_server(program: &Path) -> Command {
    let mut command = Command::new(program);
    // Memory is easier to spare than processor time.
    command.env_clear().env("GOGC", "200");
    command
}
