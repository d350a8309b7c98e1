//! Makes paths relative, formats them for messages, and avoids the file names that Windows reserves.

use std::io;
use std::path::{Path, PathBuf};

use path_clean::PathClean;

/// Returns `path` relative to the folder `base`, or `path` unchanged if no relative path leads there.
pub fn relative(path: &Path, base: &Path) -> PathBuf {
    pathdiff::diff_paths(path, base).unwrap_or_else(|| path.to_owned())
}

/// Resolves every symbolic link in a path. The result has no `\\?\` prefix, which Windows would add and other tools do
/// not.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    Ok(dunce::simplified(&fs_err::canonicalize(path)?).to_owned())
}

/// Formats a path for a message: relative to the current folder if it is nearby, and with forward slashes, which every
/// shell and editor accepts.
pub fn shown(path: &Path) -> String {
    let path = dunce::simplified(path).clean();
    let near = std::env::current_dir().ok().map(|here| relative(&path, &here));
    let is_nearer = |near: &Path| !near.starts_with("../../..") && near.as_os_str().len() < path.as_os_str().len();
    let shown = match near {
        Some(near) if is_nearer(&near) => with_slashes(&near.clean()),
        _ => with_slashes(&path),
    };
    // dunce leaves the `\\?\` prefix on network paths and on very long paths.
    shown.replacen("//?/UNC/", "//", 1).replacen("//?/", "", 1)
}

/// Returns `path` relative to `base` with forward slashes, as a Cargo.toml spells it on any system.
pub fn for_manifest(path: &Path, base: &Path) -> String {
    with_slashes(&relative(path, base))
}

pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Returns whether Windows treats a file or folder name as a device, such as `CON` or `aux.rs`. An extension makes no
/// difference.
pub fn is_device_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end_matches(' ').to_ascii_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt")).and_then(|number| number.parse::<char>().ok());
    ["con", "prn", "aux", "nul", "conin$", "conout$"].contains(&stem.as_str())
        || port.is_some_and(|number| number.is_ascii_digit() || "¹²³".contains(number))
}

/// Joins a stem and an extension into a name for a file that the tool writes. On Windows, a device name gets an
/// underscore: `CON.rs` becomes `CON_.rs`.
pub fn file_name(stem: &str, extension: &str) -> String {
    let mark = if cfg!(windows) && is_device_name(stem) { "_" } else { "" };
    format!("{stem}{mark}.{extension}")
}

/// Returns the first file of this name in the folders of `PATH`.
pub fn on_path(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(name)).find(|file| file.is_file())
}

pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_is_known_in_any_case_and_with_any_extension() {
        assert_eq!(["CON", "aux.rs", "Nul .tar.gz", "com1", "LPT²"].map(is_device_name), [true; 5]);
    }

    #[test]
    fn a_name_that_only_starts_as_a_devices_does_is_a_files() {
        assert_eq!(["cone", "con-2", "com", "com10", "a.con"].map(is_device_name), [false; 5]);
    }

    #[cfg(windows)]
    #[test]
    fn a_verbatim_path_is_shown_as_people_write_it() {
        let shown = [r"\\?\Q:\a\b.rs", r"\\?\UNC\host\share\b.rs"].map(|path| shown(path.as_ref()));
        assert_eq!(shown, ["Q:/a/b.rs", "//host/share/b.rs"]);
    }
}
