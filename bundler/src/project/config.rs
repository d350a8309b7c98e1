//! Cargo's configuration, as it applies in the current folder.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use cargo_config2::{Config, ResolveOptions};
use serde::Deserialize;

use crate::diagnostic::{Diagnostic, Result, fault};
use crate::files;
use crate::host::toolchain::{self, Rustc};

/// The most configuration files that are read by following Cargo's `include` key. The limit is far above any real
/// setup, and only stops a cycle of includes, which Cargo itself reports.
const MAX_FILES: usize = 100;

pub struct CargoConfig {
    pub rustc: Rustc,
    /// The target triple that Cargo builds for.
    pub target: String,
    pub rustflags: Vec<String>,
    /// The variables that Cargo's `[env]` table sets, except those that the process's environment overrides.
    pub variables: BTreeMap<String, OsString>,
    /// Every configuration file that Cargo would read, whether it exists or not.
    pub files: Vec<PathBuf>,
}

impl CargoConfig {
    pub fn load() -> Result<Self> {
        let here = std::env::current_dir()?;
        let own: Vec<PathBuf> = cargo_config2::Walk::new(&here).collect();
        let mut layers = Vec::new();
        for file in &own {
            add_with_includes(file.clone(), &mut layers);
        }
        let mut config = Config::load_with_cwd(&here).map_err(unreadable)?;
        let folders =
            here.ancestors().map(|folder| folder.join(".cargo")).chain(config.cargo_home().map(Path::to_owned));
        let possible: Vec<PathBuf> =
            folders.flat_map(|folder| [folder.join("config.toml"), folder.join("config")]).collect();
        let stack = (layers.len() > own.len()).then(|| NestedConfigs::of(&layers)).transpose()?;
        if let Some(stack) = &stack {
            config = stack.load()?;
        }
        let restored = |path: &Path| stack.as_ref().map_or(path.to_owned(), |stack| stack.original_of(path));
        let rustc = Rustc::at(config.build.rustc.as_deref().map_or_else(toolchain::default_rustc, restored))?;
        let target = chosen_target(&config, &rustc.host);
        let rustflags = config.rustflags(&*target).map_err(unreadable)?.map(|flags| flags.flags).unwrap_or_default();
        let applying = config.env.iter().filter(|(name, set)| set.force || std::env::var_os(name).is_none());
        let variables = applying.map(|(name, set)| (name.clone(), restored(set.value.as_ref()).into())).collect();

        Ok(Self { rustc, target, rustflags, variables, files: [layers, possible].concat() })
    }

    pub fn cfgs(&self) -> impl Iterator<Item = &str> {
        cfgs_among(&self.rustflags)
    }

    pub fn cfg_arguments(&self) -> impl Iterator<Item = &str> {
        self.cfgs().flat_map(|flag| ["--cfg", flag])
    }

    /// Returns the rustflags that affect code generation: `-C`, `-Z` and `--codegen`, with their values.
    pub fn codegen_flags(&self) -> Vec<&str> {
        let is_wanted = |flag: &str| flag.starts_with("-C") || flag.starts_with("-Z") || flag.starts_with("--codegen");
        let takes_value = |flag: &str| matches!(flag, "-C" | "-Z" | "--codegen");
        let (mut flags, mut is_value) = (Vec::new(), false);
        for flag in &self.rustflags {
            if is_value || is_wanted(flag) {
                flags.push(flag.as_str());
            }
            is_value = takes_value(flag);
        }
        flags
    }
}

/// Returns the value of each `--cfg` among rustc's flags.
pub fn cfgs_among(flags: &[String]) -> impl Iterator<Item = &str> {
    toolchain::values_of_flag(flags, "--cfg", "--cfg=")
}

/// Returns the target that Cargo's `build.target` selects, or the host if it is unset. If it lists several, the host is
/// preferred because its programs can run here, and otherwise the first is used.
fn chosen_target(config: &Config, host: &str) -> String {
    let listed: Vec<&str> = config.build.target.iter().flatten().map(|target| target.triple()).collect();
    match listed.first() {
        Some(first) if !listed.contains(&host) && !listed.contains(&"host-tuple") => (*first).to_owned(),
        _ => host.to_owned(),
    }
}

fn unreadable(error: cargo_config2::Error) -> Diagnostic {
    let cause = std::error::Error::source(&error).map(ToString::to_string).unwrap_or_default();
    fault!("cannot read Cargo's configuration: {error}").detail(&cause).help("make `cargo check` work first")
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Includes {
    include: Vec<Include>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Include {
    Path(PathBuf),
    Table { path: PathBuf },
}

/// Appends a Cargo configuration file and the files that it includes to `layers`, highest precedence first. A file
/// overrides those that it includes, and a later include overrides an earlier one.
fn add_with_includes(file: PathBuf, layers: &mut Vec<PathBuf>) {
    let text = files::read_text(&file).unwrap_or_default();
    let Includes { include } = toml::from_str(&text).unwrap_or_default();
    layers.push(file.clone());
    for Include::Path(path) | Include::Table { path } in include.into_iter().rev() {
        if layers.len() < MAX_FILES {
            add_with_includes(file.with_file_name("").join(path), layers);
        }
    }
}

/// Copies of Cargo's configuration files in nested temporary folders. cargo-config2 does not follow `include`, but it
/// merges the files of nested folders by the same rules. So each file is copied to a folder of its own, inside the
/// folder of the file that it overrides.
struct NestedConfigs {
    _scratch: tempfile::TempDir,
    /// Each temporary folder, innermost first, with the real folder that its file's relative paths start from.
    folders: Vec<(PathBuf, PathBuf)>,
}

impl NestedConfigs {
    fn of(layers: &[PathBuf]) -> Result<Self> {
        let scratch = tempfile::tempdir().map_err(|error| fault!("{error}").help("set TMPDIR to a writable folder"))?;
        let (mut folder, mut folders) = (scratch.path().to_owned(), Vec::new());
        for file in layers.iter().rev().filter(|file| file.is_file()) {
            folder.push(".layer");
            fs_err::create_dir_all(folder.join(".cargo"))?;
            fs_err::copy(file, folder.join(".cargo/config.toml"))?;
            folders.insert(0, (folder.clone(), file.ancestors().nth(2).unwrap_or(file).to_owned()));
        }
        Ok(Self { _scratch: scratch, folders })
    }

    fn load(&self) -> Result<Config> {
        Config::load_with_options(&self.folders[0].0, ResolveOptions::default().cargo_home(None)).map_err(unreadable)
    }

    fn original_of(&self, path: &Path) -> PathBuf {
        let moved =
            self.folders.iter().find_map(|(folder, original)| Some(original.join(path.strip_prefix(folder).ok()?)));
        moved.unwrap_or_else(|| path.to_owned())
    }
}
