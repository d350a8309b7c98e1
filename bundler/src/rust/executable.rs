//! Compiles finished Rust text to a program, as a judge would.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::check::bare_rustc;
use super::prepare::{Builds, messages};
use super::syntax::token::CrateId;
use crate::cache::{self, Key};
use crate::diagnostic::{Result, fault};
use crate::toolchain::{Edition, Rustc};

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Mode {
    Judge,
    /// With overflow checks and debug assertions, and for C++ the sanitizers.
    Sanitized,
}

/// The compiler and flags that go with one bundle.
pub struct Executables {
    program: OsString,
    arguments: Vec<OsString>,
    unset: Vec<OsString>,
    key: Key,
}

impl Executables {
    pub(super) fn new(builds: &Builds<'_>, edition: Edition, provided: &[CrateId]) -> Result<Self> {
        let (rustc, key) = bare_rustc(builds, edition, provided)?;
        let unset = rustc.get_envs().map(|(name, _)| name.to_owned()).collect();
        Ok(Self {
            program: rustc.get_program().to_owned(),
            arguments: rustc.get_args().map(Into::into).collect(),
            unset,
            key,
        })
    }

    /// For a file that is no part of any Cargo target.
    pub fn standalone(rustc: &Rustc, edition: Edition) -> Self {
        let arguments =
            ["--edition", &edition.to_string(), "--crate-name=main", "--error-format=json"].map(Into::into).into();
        Self { program: rustc.program().into(), arguments, unset: Vec::new(), key: Key::of((rustc, edition)) }
    }

    /// `failure` says what it means if `text` does not compile.
    pub fn build(&self, text: &str, mode: Mode, failure: &str) -> Result<PathBuf> {
        let folder = cache::folder("rust", Key::of((self.key, text, mode)), |folder: &Path| {
            fs_err::write(folder.join("main.rs"), text)?;
            let mut rustc = Command::new(&self.program);
            for name in &self.unset {
                rustc.env_remove(name);
            }
            rustc.args(&self.arguments).args(["-Copt-level=3", "-Cstrip=symbols", "-Awarnings"]);
            rustc.args(
                (mode == Mode::Sanitized)
                    .then_some(["-Coverflow-checks=on", "-Cdebug-assertions=on"])
                    .into_iter()
                    .flatten(),
            );
            // A panic then names a line of the submission, and not of the cache.
            rustc.arg(OsString::from_iter(["--remap-path-prefix=".as_ref(), folder.as_os_str(), "=".as_ref()]));
            let compiled = messages::compile(rustc.arg(folder.join("main.rs")).arg("-o").arg(folder.join("program")))?;
            if compiled.succeeded { Ok(()) } else { Err(fault!("{failure}").detail(&compiled.rendered_errors())) }
        })?;
        Ok(folder.join("program"))
    }
}
