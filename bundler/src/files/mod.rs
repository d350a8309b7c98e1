//! Reading what users wrote, and writing without ever leaving half a file.

pub mod journal;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::diagnostic::{Diagnostic, Place, Result, fault};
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

/// The file's text, without a byte order mark and with LF line ends.
pub fn read_text(path: &Path) -> Result<String> {
    to_text(&read_bytes(path)?, &shown(path))
}

pub fn to_text(bytes: &[u8], name: &str) -> Result<String> {
    encoding::decode(bytes).ok_or_else(|| fault!("{name} is not UTF-8 text").help("save it as UTF-8"))
}

/// Reads a TOML file, with any error at its line.
pub fn parse_toml<T: serde::de::DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        Diagnostic::new(error.message()).at(error.span().map(|at| Place::offset(path, text, at.start)))
    })
}

/// A TOML file that can be changed and written again with its comments.
pub fn read_document(path: &Path) -> Result<toml_edit::DocumentMut> {
    let text = read_text(path)?;
    text.parse().map_err(|error: toml_edit::TomlError| {
        Diagnostic::new(error.message()).at(error.span().map(|at| Place::offset(path, &text, at.start)))
    })
}

/// The files that a compiler lists as read, in make's syntax. After the first rule, each has an empty rule of its own.
pub fn read_dependencies(list: &Path) -> Result<Vec<PathBuf>> {
    // MinGW writes paths in the locale's code page. One that is not UTF-8 comes out as a file that is not there.
    let text = encoding::decode_lossily(&read_bytes(list)?);
    let rules = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.strip_suffix(':'));
    Ok(rules.map(|path| PathBuf::from(path.replace("\\ ", " ").replace("\\#", "#").replace("$$", "$"))).collect())
}

/// A file that is written in full, and takes its name on [`Staged::commit`].
pub struct Staged(tempfile::NamedTempFile, PathBuf);

impl Staged {
    pub fn new(path: &Path, content: &[u8]) -> Result<Self> {
        refuse_device(path)?;
        // Writing through a link keeps the link.
        let path = paths::canonical(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().ok_or_else(|| fault!("cannot write to {}", path.display()))?;
        fs_err::create_dir_all(folder)?;
        // Unlike the default of a temporary file, `File::create_new` gives the usual permissions.
        let mut file = tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
        file.write_all(content)?;
        Ok(Self(file, path))
    }

    pub fn set_permissions(&self, permissions: std::fs::Permissions) -> Result<()> {
        Ok(self.0.as_file().set_permissions(permissions)?)
    }

    pub fn commit(self) -> Result<()> {
        let Self(file, path) = self;
        // Unlike `persist`, this can replace a file on Windows while another run is reading it.
        let mut staged = file.into_temp_path();
        replace(&staged, &path).map_err(|error| {
            fault!("cannot write {}: {error}", shown(&path))
                .help("it is as it was; check that it is a writable file, and close any program that has it open")
        })?;
        staged.disable_cleanup(true);
        Ok(())
    }
}

/// On Windows, a virus scanner or an indexer holds a file for a moment after each change.
fn replace(new: &Path, old: &Path) -> io::Result<()> {
    for milliseconds in [10, 100, 500] {
        match std::fs::rename(new, old) {
            Err(_) if cfg!(windows) => std::thread::sleep(Duration::from_millis(milliseconds)),
            renamed => return renamed,
        }
    }
    std::fs::rename(new, old)
}

/// On Windows, what is written to `con.rs` goes to the console.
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

/// Whether a file that is looked for is there.
pub fn is_file(path: &Path) -> bool {
    journal::note(path);
    path.is_file()
}

/// The entries of a folder, sorted. A missing folder has none.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|e| e.path()).collect();
    paths.sort();
    paths
}
