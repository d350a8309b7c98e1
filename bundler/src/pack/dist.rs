//! Writes the submissions to the `dist` folder, and first backs up any file there that the user has edited.

use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_128;

use crate::diagnostic::Result;
use crate::files::{self, Staged};

/// A backup of a file in `dist` that was about to be overwritten, and that differed from what the tool had written.
pub struct Backup {
    pub original: PathBuf,
    pub copy: PathBuf,
}

/// Writes the submissions, all in full before any is renamed into place, and returns the backups that it made. The
/// folder `records` holds hashes of what the tool wrote, and an old file that matches none counts as edited by the
/// user. So losing that folder costs only a needless backup.
pub fn write(submissions: &[(PathBuf, &[u8])], records: &Path) -> Result<Vec<Backup>> {
    let staged = submissions.iter().map(|(path, text)| Staged::new(path, text)).collect::<Result<Vec<_>>>()?;
    let mut backups = Vec::new();
    for &(ref path, text) in submissions {
        let record = records.join(fingerprint(path.as_os_str().as_encoded_bytes()));
        // The `files` module would record this read in the journal, and `watch` would then take the file's replacement
        // for a save by the user. So the old file is read directly.
        let old = if path.exists() { fs_err::read(path)? } else { text.to_owned() };
        let is_ours = std::fs::read_to_string(&record).is_ok_and(|written| written.contains(&fingerprint(&old)));
        if old != text && !is_ours {
            backups.push(Backup { original: path.clone(), copy: back_up(path, &old)? });
        }
        // `watch` may kill this run before the file is replaced, so both the old and the new content are recorded as
        // the tool's own. Neither then looks like an edit to the next run.
        files::write_atomic(&record, format!("{}\n{}\n", fingerprint(&old), fingerprint(text)))?;
    }
    staged.into_iter().try_for_each(Staged::commit)?;
    Ok(backups)
}

fn fingerprint(bytes: &[u8]) -> String {
    format!("{:032x}", xxh3_128(bytes))
}

/// Saves `content` beside `path` as `NAME.edited.EXTENSION`, or as `NAME.edited-N.EXTENSION` with the first free N.
fn back_up(path: &Path, content: &[u8]) -> Result<PathBuf> {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let mut copy = path.with_extension(format!("edited.{extension}"));
    let mut number = 1;
    while copy.symlink_metadata().is_ok() {
        number += 1;
        copy = path.with_extension(format!("edited-{number}.{extension}"));
    }
    files::write_atomic(&copy, content)?;
    Ok(copy)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs the steps, each of which either packs `a.cpp` or edits it as a user would. Returns the name and content of
    /// every other file in the folder.
    fn others_after(steps: &[&str]) -> Vec<String> {
        let (dist, records) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let file = dist.path().join("a.cpp");
        for step in steps {
            match step.split_once(' ').unwrap() {
                ("pack", text) => drop(write(&[(file.clone(), text.as_bytes())], records.path()).unwrap()),
                (_, text) => std::fs::write(&file, text).unwrap(),
            }
        }
        let describe = |path: PathBuf| {
            format!("{}: {}", path.file_name().unwrap().display(), std::fs::read_to_string(&path).unwrap())
        };
        files::list(dist.path()).into_iter().filter(|path| *path != file).map(describe).collect()
    }

    #[test]
    fn a_file_that_the_tool_wrote_is_replaced() {
        assert_eq!(others_after(&["pack 1", "pack 2", "pack 3"]), [""; 0]);
    }

    #[test]
    fn an_edit_is_kept_once() {
        assert_eq!(others_after(&["pack 1", "type fix", "pack 1", "pack 2"]), ["a.edited.cpp: fix"]);
    }

    #[test]
    fn a_second_edit_does_not_replace_the_first() {
        let others = others_after(&["pack 1", "type x", "pack 1", "type y", "pack 1"]);
        assert_eq!(others, ["a.edited-2.cpp: y", "a.edited.cpp: x"]);
    }

    #[test]
    fn a_file_of_unknown_origin_is_kept() {
        assert_eq!(others_after(&["type mine", "pack 1"]), ["a.edited.cpp: mine"]);
    }

    #[test]
    fn an_edit_that_the_sources_now_give_too_is_not_kept() {
        assert_eq!(others_after(&["pack 1", "type 2", "pack 2"]), [""; 0]);
    }
}
