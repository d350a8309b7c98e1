//! A scratch copy of a crate's files, which can be changed while the user's stay as they are.

use std::path::{Component, Path, PathBuf};
use std::process::Command;

use super::messages;
use crate::diagnostic::{Result, fault};
use crate::files;
use crate::host::cache;

pub struct Mirror {
    scratch: tempfile::TempDir,
    pub originals: Vec<PathBuf>,
}

/// Returns the files that `rustc` reads to compile the crate whose root file is `root`.
pub fn files_read(mut rustc: Command, root: &Path, label: &str) -> Result<Vec<PathBuf>> {
    let scratch = cache::scratch()?;
    let list = scratch.path().join("files.d");
    let compiled = messages::compile(rustc.arg(root).arg("--emit=dep-info").arg("-o").arg(&list))?;
    if !compiled.succeeded {
        return Err(fault!("`{label}` does not compile").detail(&compiled.rendered_errors()));
    }
    files::read_dependencies(&list)
}

impl Mirror {
    /// Copies each file to its own absolute path under a scratch folder, so that relative paths still work.
    pub fn of(originals: Vec<PathBuf>) -> Result<Self> {
        let mirror = Self { scratch: cache::scratch()?, originals };
        for original in &mirror.originals {
            let copy = mirror.path_of(original);
            fs_err::create_dir_all(copy.with_file_name(""))?;
            fs_err::write(copy, files::read_bytes(original)?)?;
        }
        Ok(mirror)
    }

    pub fn folder(&self) -> &Path {
        self.scratch.path()
    }

    pub fn path_of(&self, original: &Path) -> PathBuf {
        let relative = original.components().filter(|part| !matches!(part, Component::Prefix(_) | Component::RootDir));
        self.folder().join("files").join(relative.collect::<PathBuf>())
    }

    pub fn original_of(&self, copy: &Path) -> Option<&PathBuf> {
        self.originals.iter().find(|original| path_clean::clean(self.path_of(original)) == path_clean::clean(copy))
    }

    /// Points `OUT_DIR` and `CARGO_MANIFEST_DIR` into the scratch copy, so that `include!(concat!(env!(..), ..))` reads
    /// the copied files.
    pub fn redirect(&self, rustc: &mut Command) {
        let folders = rustc.get_envs().filter(|(name, _)| *name == "OUT_DIR" || *name == "CARGO_MANIFEST_DIR");
        let moved: Vec<_> =
            folders.filter_map(|(name, path)| Some((name.to_owned(), self.path_of(path?.as_ref())))).collect();
        rustc.envs(moved);
    }
}
