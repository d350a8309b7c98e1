//! Lets `watch` print each note and warning only once. Its runs are separate processes, so they share a list in a file.

use std::collections::HashSet;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use xxhash_rust::xxh3::xxh3_64;

use crate::diagnostic::Result;

struct RemarkLog {
    problem: String,
    /// The hashes of the notes and warnings that earlier runs have printed.
    earlier: HashSet<String>,
    list: Mutex<File>,
}

static LOG: OnceLock<RemarkLog> = OnceLock::new();

/// Loads the file `list` of remarks that were already printed. From then on, [`is_new`] is false for this problem's
/// remarks in it, and appends any others.
pub fn remember_in(list: &Path, problem: &str) -> Result<()> {
    let earlier = fs_err::read_to_string(list)?.lines().map(str::to_owned).collect();
    let list = Mutex::new(File::options().append(true).open(list)?);
    LOG.get_or_init(|| RemarkLog { problem: problem.to_owned(), earlier, list });
    Ok(())
}

/// Returns whether remarks are being deduplicated, which is so only in a run that `watch` started.
pub fn are_remembered() -> bool {
    LOG.get().is_some()
}

/// Returns whether no earlier run has printed this note or warning, and records it. Only its letters are compared,
/// because sizes, times and line numbers change with each save.
pub fn is_new(remark: &str) -> bool {
    let Some(RemarkLog { problem, earlier, list }) = LOG.get() else { return true };
    let plain = anstream::adapter::strip_str(remark).to_string();
    let words: String = plain.chars().filter(|c| c.is_alphabetic()).collect();
    let hash = format!("{:016x}", xxh3_64(format!("{problem} {words}").as_bytes()));
    if earlier.contains(&hash) {
        return false;
    }
    // If the write fails, the next run only prints the remark again.
    let _ = list.lock().unwrap_or_else(PoisonError::into_inner).write_all(format!("{hash}\n").as_bytes());
    true
}
