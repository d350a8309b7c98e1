//! Compiles finished Rust text to a program, as a judge would.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::builds::{Builds, extern_arguments};
use super::cargo::IR_FLAGS;
use super::messages;
use crate::diagnostic::origins::Origins;
use crate::diagnostic::{Result, fault};
use crate::host::cache::{self, Key};
use crate::host::toolchain::{self, Edition, Rustc};
use crate::judge::Judge;
use crate::platform::linker::Linker;
use crate::rust::context::{CrateId, Name};

/// The file name under which a submission is compiled, and which its panic messages show.
pub const SOURCE_NAME: &str = "main.rs";

/// The run-time checks that a submission is compiled with.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum BuildMode {
    Judge,
    /// Rust is built with debug assertions, and C++ with the sanitizers.
    Sanitized,
    OverflowChecked,
    /// Rust is built with overflow checks and with the line tables that a backtrace needs. The executable is ten times
    /// as large.
    OverflowTraced {
        opt_level: u8,
    },
}

/// The first error that rustc reports for a source text, with its byte offset in that text.
#[derive(Serialize, Deserialize)]
pub struct Rejection {
    pub message: String,
    pub offset: usize,
}

/// A rustc that runs without Cargo's environment variables, and sees only the crates that it is given. For a bundle,
/// those are the crates that the judge provides.
#[derive(Clone)]
pub struct LoneRustc {
    rustc: Rustc,
    arguments: Vec<OsString>,
    /// The target triple.
    target: String,
    /// The judge's flags and the linker's flags, which are used only to build an executable.
    flags: Vec<String>,
    /// A cache key that changes whenever compiling the same text might give another result.
    pub key: Key,
}

impl LoneRustc {
    pub fn new(rustc: &Rustc, edition: Edition) -> Self {
        let arguments =
            ["--edition", &edition.to_string(), "--crate-name=main", "--crate-type=bin", "--error-format=json"];
        Self {
            rustc: rustc.clone(),
            arguments: arguments.map(Into::into).into(),
            target: rustc.host.clone(),
            flags: Vec::new(),
            key: Key::of((rustc, edition)),
        }
    }

    pub fn with_flags_of(self, judge: &Judge) -> Self {
        Self { flags: judge.rust_flags().to_vec(), ..self }
    }

    pub fn with_stack(mut self, bytes: u64) -> Self {
        self.flags.extend(Linker::of_rust_target(&self.target).stack_flag_for_rustc(bytes));
        self
    }

    /// Compiles `text`, one of this tool's own libraries in edition 2018, and makes it available as the crate `name`.
    pub fn with_library(mut self, name: &str, text: &str) -> Result<Self> {
        let (key, file) = (Key::of((&self.rustc, &self.target, name, text)), format!("lib{name}.rlib"));
        let folder = cache::folder("library", key, |folder| {
            let source = folder.join(name).with_extension("rs");
            fs_err::write(&source, text)?;
            let mut rustc = self.rustc.command();
            rustc.args(["--edition=2018", "--crate-type=rlib", "-Copt-level=3", "--error-format=json"]);
            rustc.args(["--target", &self.target]).arg(messages::remap(folder, "")).arg(source);
            let compiled = messages::compile(rustc.arg("-o").arg(folder.join(&file)))?;
            if compiled.succeeded {
                return Ok(());
            }
            Err(fault!("rustc cannot build the test driver").detail(&compiled.rendered_errors()))
        })?;
        self.arguments.extend(extern_arguments(name, &folder.join(file)));
        Ok(Self { key: Key::of((self.key, key)), ..self })
    }

    pub(in crate::rust) fn with_crates(builds: &Builds<'_>, edition: Edition, provided: &[CrateId]) -> Result<Self> {
        let named: Vec<_> = provided.iter().map(|&id| (builds.graph.crates[id].name, id)).collect();
        Self::with_named_crates(builds, edition, &named)
    }

    pub(in crate::rust) fn with_named_crates(
        builds: &Builds<'_>,
        edition: Edition,
        crates: &[(Name, CrateId)],
    ) -> Result<Self> {
        let mut lone = Self::new(&builds.rustc, edition);
        let target = &builds.graph.workspace.config.target;
        lone.target = target.clone();
        lone.arguments.push(format!("--target={target}").into());
        lone.arguments.extend(builds.externs(crates.iter().copied())?);
        lone.arguments.extend(builds.graph.judges_cfg_arguments().map(Into::into));
        let (names, ids): (Vec<Name>, Vec<CrateId>) = crates.iter().copied().unzip();
        lone.key = Key::of((lone.key, target, &builds.graph.judges_cfgs, names, builds.externs_key(&ids)?));
        Ok(lone)
    }

    pub(in crate::rust) fn command(&self) -> Command {
        let mut command = self.rustc.command();
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("CARGO_") && name != "CARGO_HOME" {
                command.env_remove(name);
            }
        }
        command.args(&self.arguments);
        command
    }

    /// Compiles `text` to unoptimised LLVM IR, or returns its first compile error. The IR has every call as it is
    /// written, symbols that spell out their generic arguments, and debug information that lists each closure's
    /// captures.
    pub fn ir(&self, text: &str) -> Result<Result<String, Rejection>> {
        let scratch = cache::scratch()?;
        let (folder, mut rustc) = (scratch.path(), self.command());
        fs_err::write(folder.join(SOURCE_NAME), text)?;
        rustc.args(IR_FLAGS).args(["-Cdebuginfo=2", "-Cpanic=abort", "--cap-lints=allow", "--out-dir"]).arg(folder);
        let compiled = messages::compile(rustc.arg(folder.join(SOURCE_NAME)))?;
        if compiled.succeeded {
            return Ok(Ok(fs_err::read_to_string(folder.join("main.ll"))?));
        }
        let error = compiled.errors().next();
        let error = error.ok_or_else(|| fault!("rustc stopped without an error message").detail(&compiled.other))?;
        let span = messages::trail(error).find(|span| span.file_name.ends_with(SOURCE_NAME));
        Ok(Err(Rejection { message: error.message.clone(), offset: span.map_or(0, |span| span.byte_start as usize) }))
    }

    /// Compiles `text` to a cached executable and returns its path. If the text does not compile, the error has the
    /// message `failure`, and rustc's positions are mapped back to the source files through `origins`.
    pub fn build(&self, text: &str, mode: BuildMode, failure: &str, origins: &Origins) -> Result<PathBuf> {
        let folder = cache::folder("rust", Key::of((self.key, &self.flags, text, mode)), |folder: &Path| {
            fs_err::write(folder.join(SOURCE_NAME), text)?;
            let mut rustc = self.command();
            // Where two flags disagree, rustc takes the later.
            rustc.args(["-Copt-level=3", "-Cstrip=symbols", "-Awarnings"]).args(&self.flags);
            match mode {
                BuildMode::Judge => &mut rustc,
                BuildMode::Sanitized => rustc.args(["-Cdebug-assertions=on", "-Coverflow-checks=off"]),
                // One codegen unit takes less processor time in total, which matters as several builds run at once.
                BuildMode::OverflowChecked => rustc.args(["-Coverflow-checks=on", "-Ccodegen-units=1"]),
                // Without the remapping, a backtrace would prefix the file's name with rustc's working directory.
                BuildMode::OverflowTraced { opt_level } => rustc
                    .args([&format!("-Copt-level={opt_level}"), "-Cdebug-assertions=off"])
                    .args(["-Coverflow-checks=on", "-Cdebuginfo=line-tables-only", "-Cstrip=none"])
                    .arg(messages::remap(&std::env::current_dir()?, "")),
            };
            // With the cache folder remapped away, a panic message names the submission's file and not a cache path.
            rustc.arg(messages::remap(folder, ""));
            let compiled =
                messages::compile(rustc.arg(folder.join(SOURCE_NAME)).arg("-o").arg(toolchain::program_in(folder)))?;
            if compiled.succeeded {
                return Ok(());
            }
            Err(fault!("{failure}").detail(&origins.trace(SOURCE_NAME, &compiled.rendered_errors())))
        })?;
        Ok(toolchain::program_in(&folder))
    }
}
