//! Where the bed keeps its files.

use std::fs;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use nix::errno::Errno;
use nix::sys::signal::kill;
use nix::unistd::Pid;

/// How long the logs of an ended run are kept.
const KEEP: Duration = Duration::from_secs(3600);

/// The root of the checkout that this was built from.
pub fn repository() -> &'static Path {
    let bed = Path::new(env!("CARGO_MANIFEST_DIR"));
    bed.ancestors().nth(2).unwrap_or(bed)
}

/// Makes `target/bed/<process ID>/<number>-<part>`, which outlives the run for the sake of its logs.
pub(crate) fn create(part: &str) -> Result<PathBuf> {
    static SWEEP: Once = Once::new();
    static COUNT: AtomicU32 = AtomicU32::new(1);

    let runs = repository().join("target/bed");
    let run = runs.join(std::process::id().to_string());
    SWEEP.call_once(|| {
        // An earlier process may have had our ID.
        let _ = fs::remove_dir_all(&run);
        for old in fs::read_dir(&runs).into_iter().flatten().flatten() {
            if has_expired(&old) == Some(true) {
                let _ = fs::remove_dir_all(old.path());
            }
        }
    });

    let folder = run.join(format!("{}-{part}", COUNT.fetch_add(1, Ordering::Relaxed)));
    // It will hold credentials.
    let created = fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder);
    created.with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(folder)
}

fn has_expired(run: &fs::DirEntry) -> Option<bool> {
    let process = Pid::from_raw(run.file_name().to_str()?.parse().ok()?);
    let age = run.metadata().ok()?.modified().ok()?.elapsed().ok()?;
    Some(age > KEEP && kill(process, None) == Err(Errno::ESRCH))
}

/// Writes a file and returns its path, ready for a flag.
pub(crate) fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) -> Result<String> {
    let path = folder.join(name);
    fs::write(&path, content).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path.display().to_string())
}
