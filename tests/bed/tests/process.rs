//! No child outlives the process that started it.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use capaso_bed::Process;

/// Starts a child that starts another, which writes its process ID to the log.
fn spawn_family(log: &Path) -> Process {
    let script = "sleep 600 & echo $!; wait";
    Process::spawn(Command::new("/bin/sh").args(["-c", script]), log).expect("a shell")
}

fn until(what: &str, test: impl Fn() -> bool) {
    let started = Instant::now();
    while !test() {
        assert!(started.elapsed().as_secs() < 60, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

fn is_grandchild_running(log: &Path) -> bool {
    let id = fs::read_to_string(log).unwrap_or_default();
    let state = Command::new("ps").args(["-o", "stat=", "-p", id.trim()]).output().expect("ps");
    // An orphan that has ended may wait for ever to be reaped.
    state.status.success() && !state.stdout.starts_with(b"Z")
}

#[test]
fn dropping_a_process_ends_what_it_started() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    let process = spawn_family(&log);
    until("the start", || is_grandchild_running(&log));
    drop(process);
    until("the end", || !is_grandchild_running(&log));
}

#[test]
fn killing_the_parent_ends_its_children() {
    // This test starts itself again to play the parent, which lives until its input ends.
    if let Some(log) = env::var_os("PARENT_LOG") {
        let _process = spawn_family(log.as_ref());
        std::io::stdin().lines().for_each(drop);
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    let mut parent = Command::new(env::current_exe().unwrap());
    parent.arg("killing_the_parent").env("PARENT_LOG", &log);
    let mut parent = parent.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    until("the start", || is_grandchild_running(&log));
    parent.kill().unwrap();
    parent.wait().unwrap();
    until("the end", || !is_grandchild_running(&log));
}
