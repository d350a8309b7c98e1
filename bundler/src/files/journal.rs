//! The journal in which a run lists what it reads or looks for, so that `watch` knows which saves outdate it.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Result;

/// A run is a process, and its readers are everywhere.
static JOURNAL: OnceLock<File> = OnceLock::new();

/// Changes when a file is saved, made or deleted, and when the names in a folder change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp(u64);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let mut hasher = DefaultHasher::new();
        match path.metadata() {
            Ok(entry) if entry.is_dir() => lasting_names(path).hash(&mut hasher),
            Ok(entry) => (entry.modified().ok(), entry.len()).hash(&mut hasher),
            Err(_) => {}
        }
        Self(hasher.finish())
    }
}

/// Without the swap files and backups of editors.
fn lasting_names(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.retain(|name| !name.starts_with(['.', '#']) && !name.ends_with('~'));
    names.sort();
    names
}

pub fn keep_journal(file: &Path) -> Result<()> {
    let journal = fs_err::OpenOptions::new().create(true).append(true).open(file)?;
    JOURNAL.get_or_init(|| journal.into_file());
    Ok(())
}

/// Call this before reading, so that a save in between counts as a change.
pub fn note(path: &Path) {
    let Some(mut journal) = JOURNAL.get() else { return };
    let Ok(path) = std::path::absolute(path) else { return };
    if let Ok(line) = serde_json::to_string(&(&path, Stamp::of(&path))) {
        // One write, since threads share the file. If it fails, so will the run's own writing.
        let _ = journal.write_all(format!("{line}\n").as_bytes());
    }
}

/// What a run has noted so far, oldest first.
pub fn noted_in(journal: &Path) -> Vec<(PathBuf, Stamp)> {
    let bytes = std::fs::read(journal).unwrap_or_default();
    serde_json::Deserializer::from_slice(&bytes).into_iter().map_while(Result::ok).collect()
}
