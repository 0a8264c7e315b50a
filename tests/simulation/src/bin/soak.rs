//! `soak FIRST_SEED MINUTES`: one history after another, on every core.
//!
//! It is a program of its own so that `cargo xtask soak` can build it with full optimisation.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use capaso_simulation::{Tally, check};

/// Most of a history is the making and dropping of small JSON values.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const REPORT_EVERY: Duration = Duration::from_secs(60);

fn main() -> Result<()> {
    let numbers: Result<Vec<u64>, _> = std::env::args().skip(1).map(|it| it.parse()).collect();
    let Ok([from, minutes]) = numbers.as_deref() else {
        bail!("give the first seed and the minutes")
    };
    let (from, time) = (*from, Duration::from_secs(minutes.saturating_mul(60)));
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
