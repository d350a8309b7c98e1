//! The user's own configuration files, which apply to every project.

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

/// Returns the path of the user's `config.toml`, which may not exist.
pub fn config_file() -> Option<PathBuf> {
    file("config.toml")
}

fn config() -> Result<Option<(Config, PathBuf)>> {
    let Some(file) = config_file().filter(|file| file.exists()) else { return Ok(None) };
    Ok(Some((files::parse_toml(&file, &files::read_text(&file)?)?, file)))
}

/// Returns the user's default project template, and the configuration file that names it.
pub fn template() -> Result<Option<(PathBuf, PathBuf)>> {
    Ok(config()?.and_then(|(config, file)| Some((path_in(&file, &config.template?)?, file))))
}

/// Returns the user's default command for submitting to a judge, and the configuration file that names it.
pub fn submit() -> Result<Option<(Vec<String>, PathBuf)>> {
    Ok(config()?.and_then(|(config, file)| Some((config.submit?, file))))
}

/// Resolves a path that is written in the configuration file `file`: relative to that file's folder, or to the user's
/// home if it starts with `~`. Returns `None` for an empty path.
pub fn path_in(file: &Path, written: &Path) -> Option<PathBuf> {
    match written.strip_prefix("~").ok().zip(dirs::home_dir()) {
        Some((rest, home)) => Some(home.join(rest)),
        None if written.as_os_str().is_empty() => None,
        None => Some(file.with_file_name("").join(written)),
    }
}
