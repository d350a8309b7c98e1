//! Paths from one folder to another, and as messages show them.

use std::path::{Path, PathBuf};

use path_clean::PathClean;

/// The way from the folder `base` to `path`, or the whole path if there is none.
pub fn relative(path: &Path, base: &Path) -> PathBuf {
    pathdiff::diff_paths(path, base).unwrap_or_else(|| path.to_owned())
}

/// A path for a message: relative to the current folder when it is near.
pub fn shown(path: &Path) -> String {
    let path = path.clean();
    let near = std::env::current_dir().ok().map(|here| relative(&path, &here));
    let is_nearer = |near: &Path| !near.starts_with("../../..") && near.as_os_str().len() < path.as_os_str().len();
    match near {
        Some(near) if is_nearer(&near) => near.clean().display().to_string(),
        _ => path.display().to_string(),
    }
}

/// The way from `base` to `path` as a Cargo.toml gives it, on any system.
pub fn for_manifest(path: &Path, base: &Path) -> String {
    relative(path, base).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
