//! The journal in which a run lists the paths that it reads or looks for, so that `watch` knows which saves make the
//! run's result stale.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Result;

/// The open journal file. It is a global because a run is a whole process, and code all over the tool reads files.
static JOURNAL: OnceLock<File> = OnceLock::new();

/// A fingerprint of a path. It changes when a file is saved, created or deleted, and when a folder's entries change.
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

/// Lists the names in a folder, sorted, without hidden files and the swap files and backups of editors.
fn lasting_names(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.retain(|name| !name.starts_with(['.', '#']) && !name.ends_with('~'));
    names.sort();
    names
}

/// Makes this process append each path that it reads from now on to the journal `file`.
pub fn keep_journal(file: &Path) -> Result<()> {
    let journal = fs_err::OpenOptions::new().create(true).append(true).open(file)?;
    JOURNAL.get_or_init(|| journal.into_file());
    Ok(())
}

/// Records a path and its current stamp in the journal, if one is open. Call it before reading the file, so that a save
/// in between counts as a change.
pub fn note(path: &Path) {
    let Some(mut journal) = JOURNAL.get() else { return };
    let Ok(path) = std::path::absolute(path) else { return };
    if let Ok(line) = serde_json::to_string(&(&path, Stamp::of(&path))) {
        // Each line is one write, so that threads do not interleave. An error, such as a full disk, is ignored, because
        // it also fails the run's other writes, which report it.
        let _ = journal.write_all(format!("{line}\n").as_bytes());
    }
}

/// Returns the paths and stamps that a run has recorded in `journal` so far, oldest first.
pub fn noted_in(journal: &Path) -> Vec<(PathBuf, Stamp)> {
    let bytes = std::fs::read(journal).unwrap_or_default();
    serde_json::Deserializer::from_slice(&bytes).into_iter().map_while(Result::ok).collect()
}
