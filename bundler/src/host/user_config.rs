//! The user's own configuration, which holds in every project.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::diagnostic::Result;
use crate::files;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Config {
    template: Option<PathBuf>,
    submit: Option<Vec<String>>,
}

fn file(name: &str) -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("cargo-arena").join(name))
}

pub fn judges_file() -> Option<PathBuf> {
    std::env::var_os("CARGO_ARENA_JUDGES").map(PathBuf::from).or_else(|| file("judges.toml"))
}

/// It may not exist.
pub fn config_file() -> Option<PathBuf> {
    file("config.toml")
}

fn config() -> Result<Option<(Config, PathBuf)>> {
    let Some(file) = config_file().filter(|file| file.exists()) else { return Ok(None) };
    Ok(Some((files::parse_toml(&file, &files::read_text(&file)?)?, file)))
}

/// The default template, and the file that names it.
pub fn template() -> Result<Option<(PathBuf, PathBuf)>> {
    Ok(config()?.and_then(|(config, file)| Some((path_in(&file, &config.template?)?, file))))
}

/// The default command to submit with, and the file that names it.
pub fn submit() -> Result<Option<(Vec<String>, PathBuf)>> {
    Ok(config()?.and_then(|(config, file)| Some((config.submit?, file))))
}

/// A path as it is written in a file: from that file's folder, or after `~` from the user's home. An empty one
/// names nothing.
pub fn path_in(file: &Path, written: &Path) -> Option<PathBuf> {
    match written.strip_prefix("~").ok().zip(dirs::home_dir()) {
        Some((rest, home)) => Some(home.join(rest)),
        None if written.as_os_str().is_empty() => None,
        None => Some(file.with_file_name("").join(written)),
    }
}
