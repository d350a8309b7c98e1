//! Lets `watch` make each remark once. Its runs are processes of their own, so they keep a list in a file.

use std::collections::HashSet;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use xxhash_rust::xxh3::xxh3_64;

use crate::diagnostic::Result;

struct Memory {
    problem: String,
    /// A line for each remark of an earlier run, with its hash.
    earlier: HashSet<String>,
    list: Mutex<File>,
}

static MEMORY: OnceLock<Memory> = OnceLock::new();

/// From now on, what is on the `list` for this problem is not new.
pub fn remember_in(list: &Path, problem: &str) -> Result<()> {
    let earlier = fs_err::read_to_string(list)?.lines().map(str::to_owned).collect();
    let list = Mutex::new(File::options().append(true).open(list)?);
    MEMORY.get_or_init(|| Memory { problem: problem.to_owned(), earlier, list });
    Ok(())
}

/// Whether this process is one of `watch`'s runs.
pub fn are_remembered() -> bool {
    MEMORY.get().is_some()
}

/// Numbers do not count, since sizes, times and line numbers change with each save.
pub fn is_new(remark: &str) -> bool {
    let Some(Memory { problem, earlier, list }) = MEMORY.get() else { return true };
    let plain = anstream::adapter::strip_str(remark).to_string();
    let words: String = plain.chars().filter(|c| c.is_alphabetic()).collect();
    let hash = format!("{:016x}", xxh3_64(format!("{problem} {words}").as_bytes()));
    if earlier.contains(&hash) {
        return false;
    }
    // If this fails, the remark is only made again.
    let _ = list.lock().unwrap_or_else(PoisonError::into_inner).write_all(format!("{hash}\n").as_bytes());
    true
}
