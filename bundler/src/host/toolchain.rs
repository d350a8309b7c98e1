//! Finds rustc, Cargo and Python on this machine, and lists Rust's editions.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;
use std::sync::OnceLock;
use std::{env, fmt};

use semver::Version;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Result, fault};
use crate::process;

pub const INSTALL_RUST: &str = "install Rust from https://rustup.rs";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "toml::Value", into = "String")]
pub enum Edition {
    E2015 = 2015,
    E2018 = 2018,
    E2021 = 2021,
    E2024 = 2024,
}

impl Edition {
    pub const ALL: [Self; 4] = [Self::E2015, Self::E2018, Self::E2021, Self::E2024];

    pub fn next(self) -> Option<Self> {
        Self::ALL.into_iter().find(|&edition| edition > self)
    }

    /// Returns the newest edition that this version of rustc supports.
    pub fn newest_in(rust: &Version) -> Self {
        match rust.minor {
            85.. => Self::E2024,
            56.. => Self::E2021,
            31.. => Self::E2018,
            _ => Self::E2015,
        }
    }
}

impl fmt::Display for Edition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", *self as u32)
    }
}

impl FromStr for Edition {
    type Err = String;

    fn from_str(year: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|edition| edition.to_string() == year.trim());
        known.ok_or_else(|| format!("unknown edition `{year}`; the editions are 2015, 2018, 2021 and 2024"))
    }
}

impl TryFrom<toml::Value> for Edition {
    type Error = String;

    fn try_from(year: toml::Value) -> Result<Self, String> {
        year.as_str().map_or_else(|| year.to_string().parse(), str::parse)
    }
}

impl From<Edition> for String {
    fn from(edition: Edition) -> Self {
        edition.to_string()
    }
}

pub fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.env("CARGO_TERM_COLOR", "never");
    command
}

/// Returns the `rustc` to run when Cargo's configuration names none. If `RUSTUP_TOOLCHAIN` names the toolchain, this
/// bypasses rustup's proxy as Cargo does, because the proxy takes longer to start than the compiler.
pub fn default_rustc() -> PathBuf {
    let executable = |folder: &Path, name: &str| folder.join(name).with_extension(env::consts::EXE_EXTENSION);
    let size = |folder: &Path, name: &str| executable(folder, name).metadata().map(|file| file.len()).ok();
    let chosen = || {
        let folder = env::split_paths(&env::var_os("PATH")?).find(|folder| size(folder, "rustc").is_some())?;
        let is_proxy = size(&folder, "rustc") == size(&folder, "rustup");
        let toolchain =
            Path::new(&env::var_os("RUSTUP_HOME")?).join("toolchains").join(env::var_os("RUSTUP_TOOLCHAIN")?);
        Some(executable(&toolchain.join("bin"), "rustc")).filter(|rustc| is_proxy && rustc.is_file())
    };
    chosen().unwrap_or_else(|| "rustc".into())
}

/// The name of the Python interpreter on Unix, which is also how a problem's metadata names it on every system.
pub const PYTHON: &str = "python3";

/// Returns the Python 3 interpreter. Windows has three names for it, and two of them may only open the Microsoft Store,
/// so each is run and asked for its interpreter's path.
pub fn python() -> Result<PathBuf> {
    static FOUND: OnceLock<Option<PathBuf>> = OnceLock::new();
    if !cfg!(windows) {
        return Ok(PYTHON.into());
    }
    let ask = |name: &str| {
        // The script fails under Python 2, which has no `sys.stdout.buffer`.
        let script = "import sys; sys.stdout.buffer.write(sys.executable.encode())";
        process::stdout(Command::new(name).args(["-c", script]), "", "").ok().map(PathBuf::from)
    };
    FOUND.get_or_init(|| ["python", "py", PYTHON].into_iter().find_map(ask)).clone().ok_or_else(|| {
        fault!("cannot run Python 3 as `python`, `py` or `{PYTHON}`").help("install it, and add it to PATH")
    })
}

/// Returns the path at which a compiler is told to write its executable in `folder`.
pub fn program_in(folder: &Path) -> PathBuf {
    folder.join("program").with_extension(env::consts::EXE_EXTENSION)
}

/// Returns the values of a command-line flag, in order. A value is the word after `flag`, as in `--cfg x`, or is joined
/// to `prefix`, as in `--cfg=x`.
pub fn values_of_flag<'w>(words: &'w [String], flag: &'w str, prefix: &'w str) -> impl Iterator<Item = &'w str> {
    words.iter().enumerate().filter_map(move |(index, word)| {
        if word == flag { words.get(index + 1).map(String::as_str) } else { word.strip_prefix(prefix) }
    })
}

/// One installed `rustc`.
#[derive(Clone, Hash)]
pub struct Rustc {
    program: PathBuf,
    /// The whole output of `rustc -vV`, which tells any two builds of the compiler apart.
    identity: String,
    pub version: Version,
    pub host: String,
}

impl Rustc {
    /// Returns the compiler of the rustup toolchain with this major and minor version, if one is installed.
    pub fn installed(wanted: &Version) -> Option<Self> {
        let rustup = |args: &[&str]| process::stdout(Command::new("rustup").args(args), "", "").ok();
        let (list, prefix) = (rustup(&["toolchain", "list"])?, format!("{}.{}", wanted.major, wanted.minor));
        let mut names = list.lines().filter_map(|line| line.split_whitespace().next());
        let name = names.find(|name| name.strip_prefix(&prefix).is_some_and(|rest| rest.starts_with(['.', '-'])))?;
        Self::at(rustup(&["which", "--toolchain", name, "rustc"])?.trim().into()).ok()
    }

    pub fn at(program: PathBuf) -> Result<Self> {
        let identity = process::stdout(Command::new(&program).arg("-vV"), INSTALL_RUST, "`rustc -vV` failed")?;
        let described = rustc_version::version_meta_for(&identity).map_err(|error| {
            fault!("cannot read the version of rustc: {error}").detail(&identity).help(INSTALL_RUST)
        })?;
        Ok(Self { program, identity, version: described.semver, host: described.host })
    }

    /// Returns a command that runs this rustc. Do not change its working folder, or rustup may pick another toolchain.
    pub fn command(&self) -> Command {
        Command::new(&self.program)
    }

    pub fn program(&self) -> &Path {
        &self.program
    }
}
