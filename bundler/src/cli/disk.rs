//! Reports a full disk after a failed command. The programs that hit one seldom say so: a linker dies of a bus error,
//! and another program of a missing file.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, fault};
use crate::host::cache;
use crate::platform::paths;
use crate::process;

/// A disk with less free space than this counts as full. Zero would be too low: a build that runs out of space deletes
/// its partial output, so some space is free again by the time that it is measured.
const LEAST_FREE_BYTES: u64 = 16 << 20;

/// Returns an error if one of the disks that the tool writes to is full. Call it after a command has failed.
pub fn if_full() -> Option<Diagnostic> {
    let target = std::env::var_os("CARGO_TARGET_DIR").map(PathBuf::from);
    let folders = [Some(cache::location()), std::env::current_dir().ok(), target, Some(std::env::temp_dir())];
    first_full(folders.into_iter().flatten(), process::free_bytes)
}

fn first_full(folders: impl Iterator<Item = PathBuf>, free_bytes: impl Fn(&Path) -> Option<u64>) -> Option<Diagnostic> {
    for folder in folders {
        // The folder may not exist because it could not be created, so its nearest existing ancestor is measured.
        let free = folder.ancestors().find_map(&free_bytes);
        if let Some(free) = free.filter(|&free| free < LEAST_FREE_BYTES) {
            let (folder, cache) = (folder.display(), paths::shown(&cache::location()));
            let error = fault!("the disk is full: {folder} has {:.1} MB free", free as f64 / f64::from(1 << 20));
            return Some(
                error
                    .note("that may be the cause of the failure above")
                    .help(format!("make room, and run it again; `cargo clean` frees some, and {cache} can be deleted")),
            );
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(folders: &[&str]) -> Option<String> {
        let free_bytes = |folder: &Path| match folder.to_str()? {
            "/roomy" => Some(1 << 30),
            "/full" => Some(1 << 19),
            _ => None,
        };
        first_full(folders.iter().map(PathBuf::from), free_bytes).map(|error| error.to_string())
    }

    #[test]
    fn a_folder_that_could_not_be_made_is_judged_by_the_one_above_it() {
        assert_eq!(named(&["/roomy", "/full/cache"]).unwrap(), "the disk is full: /full/cache has 0.5 MB free");
    }

    #[test]
    fn a_disk_with_room_is_not_reported() {
        assert_eq!(named(&["/roomy/cache"]), None);
    }

    #[test]
    fn a_disk_of_unknown_size_is_not_reported() {
        assert_eq!(named(&["/elsewhere"]), None);
    }
}
