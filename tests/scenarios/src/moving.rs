//! The real `clusterctl move`, between a [`World`] and its [twin](World::twin).

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStderr, Command};

use crate::{Gate, OrFail, World};

/// A running `clusterctl move`.
pub struct Move<'a> {
    source: &'a World,
    process: Child,
    log: Lines<BufReader<ChildStderr>>,
}

impl World {
    /// Starts moving the first namespace's clusters.
    pub fn start_move(&self, target: &World) -> Move<'_> {
        let mut command = Command::from(self.bed().management.clusterctl().or_fail());
        // At this level it tells why it tries a request again.
        command.args(["move", "-v5", "--namespace", self.namespace(), "--to-kubeconfig"]);
        command.arg(target.bed().management.server().kubeconfig());
        command.stdin(Stdio::null()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut process = command.spawn().or_fail();
        let log = BufReader::new(process.stderr.take().unwrap()).lines();
        Move { source: self, process, log }
    }
}

impl Move<'_> {
    /// Waits until it has been refused at a gate, and suspends it until the next wait, so that it
    /// does not use up its attempts.
    pub async fn until_at(&mut self, gate: &Gate<'_>) {
        self.until_it_says(&gate.name).await;
        self.suspend(true);
    }

    /// Waits until it has paused the source, and found `block-move` there.
    pub async fn until_blocked(&mut self) {
        self.until_it_says("Move blocked by").await;
    }

    /// Waits until it has succeeded.
    pub async fn finish(mut self) {
        let said = self.read_until(None).await;
        assert!(self.process.wait().await.or_fail().success(), "{}", said.join("\n"));
    }

    /// Ends it as a lost connection would.
    pub async fn kill(mut self) {
        self.process.kill().await.or_fail();
    }

    fn suspend(&self, suspended: bool) {
        if let Some(id) = self.process.id() {
            capaso_bed::suspend(id, suspended).or_fail();
        }
    }

    async fn until_it_says(&mut self, words: &str) {
        let said = self.read_until(Some(words)).await;
        let found = said.last().is_some_and(|line| line.contains(words));
        assert!(found, "clusterctl ended without saying {words:?}:\n{}", said.join("\n"));
    }

    /// The next lines of its log, up to one with these words or to the end.
    async fn read_until(&mut self, words: Option<&str>) -> Vec<String> {
        self.suspend(false);
        let read = async {
            let mut said = Vec::new();
            while let Some(line) = self.log.next_line().await.or_fail() {
                // Shown if the scenario fails.
                eprintln!("clusterctl: {line}");
                let found = words.is_some_and(|words| line.contains(words));
                said.push(line);
                if found {
                    break;
                }
            }
            said
        };
        self.source.within("clusterctl move", read).await
    }
}
