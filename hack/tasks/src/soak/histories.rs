//! One history after another, on every core.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use capaso_simulation::{History, Tally, check};

const REPORT_EVERY: Duration = Duration::from_secs(60);

pub fn run(from: u64, time: Duration) -> Result<()> {
    let (started, next) = (Instant::now(), AtomicU64::new(from));
    let (mut total, mut played, mut failed, mut reported) = (Tally::default(), 0u64, 0u64, started);
    let (sender, outcomes) = mpsc::channel();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            let (sender, next) = (sender.clone(), &next);
            scope.spawn(move || {
                while started.elapsed() < time {
                    let _ = sender.send(check(next.fetch_add(1, Ordering::Relaxed), None));
                }
            });
        }
        drop(sender);
        for outcome in outcomes {
            played += 1;
            match outcome {
                Ok(tally) => total += tally,
                Err(failure) => {
                    failed += 1;
                    println!("{failure}\n");
                }
            }
            if reported.elapsed() >= REPORT_EVERY {
                reported = Instant::now();
                println!("{played} histories, {failed} failed");
            }
        }
    });
    let Tally { steps, passes, writes, calls, crashes, moves, faults } = total;
    println!(
        "{played} histories from seed {from}, {failed} failed: {steps} steps, {passes} passes, {writes} writes, \
         {calls} PUTs and DELETEs, {crashes} crashes, {moves} moves, {faults} faults in Azure"
    );
    ensure!(failed == 0, "{failed} histories broke a rule");
    Ok(())
}

pub fn explain(seed: u64) -> Result<()> {
    let outcome = check(seed, None);
    let history = outcome.as_ref().map_or_else(|it| it.history.clone(), |_| History::of(seed));
    println!("{}", history.trace().join("\n"));
    if let Err(failure) = outcome {
        bail!("{failure}");
    }
    println!("seed {seed} breaks no rule");
    Ok(())
}
