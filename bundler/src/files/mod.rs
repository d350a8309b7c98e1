//! Reads the user's files within a size limit, and writes files atomically.

pub mod journal;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::diagnostic::{Diagnostic, Result, SourceLocation, fault};
use crate::platform::paths::{self, shown};
use crate::text::encoding;

pub const MAX_FILE_BYTES: u64 = 64 << 20;

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    journal::note(path);
    read_capped(fs_err::File::open(path)?, &shown(path))
}

pub fn read_capped(source: impl Read, name: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(fault!("{name} is over the limit of {} MiB for one file", MAX_FILE_BYTES >> 20));
    }
    Ok(bytes)
}

/// Reads a text file, without its byte order mark and with LF line ends.
pub fn read_text(path: &Path) -> Result<String> {
    to_text(&read_bytes(path)?, &shown(path))
}

pub fn to_text(bytes: &[u8], name: &str) -> Result<String> {
    encoding::decode(bytes).ok_or_else(|| fault!("{name} is not UTF-8 text").help("save it as UTF-8"))
}

/// Parses `text`, the content of the TOML file `path`. An error points at its line in that file.
pub fn parse_toml<T: serde::de::DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        Diagnostic::new(error.message()).at(error.span().map(|at| SourceLocation::offset(path, text, at.start)))
    })
}

/// Reads a TOML file as a document that can be edited and written back with its comments.
pub fn read_document(path: &Path) -> Result<toml_edit::DocumentMut> {
    let text = read_text(path)?;
    text.parse().map_err(|error: toml_edit::TomlError| {
        Diagnostic::new(error.message()).at(error.span().map(|at| SourceLocation::offset(path, &text, at.start)))
    })
}

/// Returns the files that a compiler read, from its dependency list in make's syntax. It parses only the empty rule
/// `FILE:` that the list has for each file, as rustc and `-MP` write it.
pub fn read_dependencies(list: &Path) -> Result<Vec<PathBuf>> {
    // MinGW writes paths in the locale's code page, so decoding is lossy. A garbled path names no file, and the cache
    // counts such a path as always changed.
    let text = encoding::decode_lossily(&read_bytes(list)?);
    let rules = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.strip_suffix(':'));
    Ok(rules.map(|path| PathBuf::from(path.replace("\\ ", " ").replace("\\#", "#").replace("$$", "$"))).collect())
}

/// A temporary file that is written in full, and is renamed to its destination on [`Staged::commit`].
pub struct Staged(tempfile::NamedTempFile, PathBuf);

impl Staged {
    pub fn new(path: &Path, content: &[u8]) -> Result<Self> {
        refuse_device(path)?;
        // If the destination is a symbolic link, the link's target is replaced, so that the link survives.
        let path = paths::canonical(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().ok_or_else(|| fault!("cannot write to {}", path.display()))?;
        fs_err::create_dir_all(folder)?;
        // By default only its owner can read a temporary file. `File::create_new` gives it the usual permissions.
        let mut file = tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
        file.write_all(content)?;
        Ok(Self(file, path))
    }

    pub fn set_permissions(&self, permissions: std::fs::Permissions) -> Result<()> {
        Ok(self.0.as_file().set_permissions(permissions)?)
    }

    pub fn commit(self) -> Result<()> {
        let Self(file, path) = self;
        // A plain rename can replace a file on Windows while another run is reading it, which tempfile's `persist`
        // cannot.
        let mut staged = file.into_temp_path();
        replace(&staged, &path).map_err(|error| {
            fault!("cannot write {}: {error}", shown(&path))
                .help("it is as it was; check that it is a writable file, and close any program that has it open")
        })?;
        staged.disable_cleanup(true);
        Ok(())
    }
}

/// Renames `new` over `old`. On Windows it retries, because a virus scanner or an indexer holds a file open for a
/// moment after each change.
fn replace(new: &Path, old: &Path) -> io::Result<()> {
    for milliseconds in [10, 100, 500] {
        match std::fs::rename(new, old) {
            Err(_) if cfg!(windows) => std::thread::sleep(Duration::from_millis(milliseconds)),
            renamed => return renamed,
        }
    }
    std::fs::rename(new, old)
}

/// Fails on Windows if a part of `path` is a device name: text written to `con.rs` would go to the console.
pub fn refuse_device(path: &Path) -> Result<()> {
    let mut names = path.iter().map(|name| name.to_string_lossy());
    match names.find(|name| cfg!(windows) && paths::is_device_name(name)) {
        Some(name) => {
            Err(fault!("on Windows, `{name}` names a device and cannot be a file").help("choose another name"))
        }
        None => Ok(()),
    }
}

pub fn write_atomic(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    Staged::new(path, content.as_ref())?.commit()
}

/// Returns whether a file exists, and records the look-up in the journal, so that `watch` notices if it appears.
pub fn is_file(path: &Path) -> bool {
    journal::note(path);
    path.is_file()
}

/// Returns the entries of a folder, sorted. A missing folder has none.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|e| e.path()).collect();
    paths.sort();
    paths
}
