//! What a process has used, by the kernel's account.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};
use capaso_bed::Controller;
use nix::time::{clock_getcpuclockid, clock_gettime};
use nix::unistd::Pid;
use serde_json::{Value, json};

fn id(process: &Controller) -> Result<u32> {
    process.check()?;
    process.id().context("the provider has stopped")
}

/// With that of threads that have ended.
pub fn cpu_seconds(process: &Controller) -> Result<f64> {
    let clock = clock_getcpuclockid(Pid::from_raw(id(process)?.cast_signed()))?;
    Ok(Duration::from(clock_gettime(clock)?).as_secs_f64())
}

/// All that is resident, the program's own pages too.
pub fn resident_mib(process: &Controller) -> Result<f64> {
    mib(process, "VmRSS:")
}

/// The most that was resident since the last call.
pub fn peak_mib(process: &Controller) -> Result<f64> {
    let peak = mib(process, "VmHWM:")?;
    fs::write(format!("/proc/{}/clear_refs", id(process)?), "5")?;
    Ok(peak)
}

fn mib(process: &Controller, field: &str) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{}/status", id(process)?))?;
    let line = status.lines().find_map(|line| line.strip_prefix(field));
    let kib: f64 = line.context("no memory is reported")?.trim_end_matches("kB").trim().parse()?;
    Ok(kib / 1024.0)
}

/// Waits for a second in which the process is all but idle.
pub async fn until_idle(process: &Controller) -> Result<()> {
    loop {
        let before = cpu_seconds(process)?;
        tokio::time::sleep(Duration::from_secs(1)).await;
        if cpu_seconds(process)? - before < 0.02 {
            return Ok(());
        }
    }
}

/// The median and the 99th percentile, in milliseconds.
pub fn percentiles(mut times: Vec<Duration>) -> Value {
    times.sort();
    let at = |percent: usize| {
        let time = times.get((times.len() * percent).div_ceil(100).checked_sub(1)?)?;
        Some(time.as_secs_f64() * 1000.0)
    };
    json!({"samples": times.len(), "medianMs": at(50), "p99Ms": at(99)})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_is_the_nearest_rank() {
        let seconds =
            |count: u64| percentiles((1..=count).rev().map(Duration::from_secs).collect());
        assert_eq!(seconds(200), json!({"samples": 200, "medianMs": 100e3, "p99Ms": 198e3}));
        assert_eq!(seconds(1), json!({"samples": 1, "medianMs": 1e3, "p99Ms": 1e3}));
        assert_eq!(seconds(0), json!({"samples": 0, "medianMs": null, "p99Ms": null}));
    }
}
