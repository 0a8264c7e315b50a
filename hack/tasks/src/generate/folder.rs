//! A folder whose every file is generated.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub struct Folder {
    pub path: PathBuf,
    /// What the folder should hold, by path within it.
    pub files: BTreeMap<PathBuf, String>,
}

impl Folder {
    /// The files that are missing, different or left over.
    pub fn stale(&self) -> Result<Vec<PathBuf>> {
        let mut stale = files_below(&self.path)?;
        stale.retain(|file| self.wanted(file).is_none());
        for (name, text) in &self.files {
            let file = self.path.join(name);
            if fs::read_to_string(&file).ok().as_ref() != Some(text) {
                stale.push(file);
            }
        }
        Ok(stale)
    }

    /// Makes the folder current, and returns the files that it had to touch.
    pub fn write(&self) -> Result<Vec<PathBuf>> {
        let stale = self.stale()?;
        for file in &stale {
            fs::create_dir_all(file.parent().unwrap_or(&self.path))?;
            match self.wanted(file) {
                Some(text) => fs::write(file, text),
                None => fs::remove_file(file),
            }
            .with_context(|| format!("cannot update {}", file.display()))?;
        }
        Ok(stale)
    }

    fn wanted(&self, file: &Path) -> Option<&String> {
        self.files.get(file.strip_prefix(&self.path).ok()?)
    }
}

/// Every file below `folder`, sorted. A folder that does not exist has none.
pub fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    if folder.exists() {
        for entry in
            fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?
        {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                files.extend(files_below(&entry.path())?);
            } else {
                files.push(entry.path());
            }
        }
    }
    files.sort();
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_edited_and_leftover_files_are_stale_until_written() {
        let temporary = tempfile::tempdir().unwrap();
        let path = temporary.path().to_owned();
        for (name, text) in [("current", "new"), ("edited", "old"), ("leftover", "old")] {
            fs::write(path.join(name), text).unwrap();
        }
        let files = ["current", "edited", "sub/missing"].map(|name| (name.into(), "new".into()));
        let folder = Folder { path: path.clone(), files: files.into() };

        let expected = ["leftover", "edited", "sub/missing"].map(|name| path.join(name));
        assert_eq!(folder.stale().unwrap(), expected);
        assert_eq!(folder.write().unwrap(), expected);
        assert!(folder.stale().unwrap().is_empty());
    }
}
