//! Has Cargo build the project when something needs it, and sets rustc up as Cargo would.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;
use std::time::SystemTime;

use cargo_metadata::Artifact;

use super::cargo::{self, BuiltFor, CargoOutput, Depth, Script, linkable};
use super::graph::{CrateGraph, CrateSupply};
use super::macro_entry::MacroEntry;
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::host::cache::{self, Key};
use crate::host::toolchain::{Edition, INSTALL_RUST, Rustc};
use crate::process::Background;
use crate::rust::context::{BINARY, CrateId, Name};

/// Runs Cargo on demand, at most once, and answers questions about that build. The answers are never cached between
/// runs of the tool, since only Cargo knows when a build script must run again.
pub struct Builds<'g> {
    pub graph: &'g CrateGraph<'g>,
    pub rustc: Rustc,
    pub started: SystemTime,
    depth: Depth,
    running: RefCell<Option<Background>>,
    output: OnceCell<Result<CargoOutput>>,
    pub(super) entries: RefCell<BTreeMap<CrateId, Rc<[MacroEntry]>>>,
}

impl<'g> Builds<'g> {
    pub fn new(graph: &'g CrateGraph<'g>, rustc: &Rustc, depth: Depth) -> Self {
        let (running, entries) = Default::default();
        Self {
            graph,
            rustc: rustc.clone(),
            started: SystemTime::now(),
            depth,
            running,
            output: OnceCell::new(),
            entries,
        }
    }

    /// Starts Cargo in the background, for a caller that is sure to need its output.
    pub fn start(&self) -> Result<()> {
        self.running.replace(Some(self.spawn_cargo()?));
        Ok(())
    }

    fn spawn_cargo(&self) -> Result<Background> {
        Background::start(&mut cargo::command(self.graph, &self.rustc, self.depth)?, INSTALL_RUST, &cache::root()?)
    }

    pub fn cargo_output(&self) -> Result<&CargoOutput> {
        self.output.get_or_init(|| self.run_cargo()).as_ref().map_err(Diagnostic::clone)
    }

    /// Waits for the Cargo that `start` launched, or else runs Cargo anew, and returns its output.
    pub fn run_cargo(&self) -> Result<CargoOutput> {
        let running = match self.running.take() {
            Some(running) => running,
            None => self.spawn_cargo()?,
        };
        let for_target = cargo::folder(self.graph, &self.rustc, self.depth).join(&self.graph.workspace.config.target);
        Ok(CargoOutput::read(&running.finish()?, &for_target))
    }

    pub fn build_error(&self, id: CrateId) -> Diagnostic {
        let errors = self.cargo_output().map(|output| output.errors.as_str()).unwrap_or_default();
        let package = &self.graph.crates[id].package.name;
        fault!("Cargo cannot build `{package}`").detail(errors).help("make `cargo build --release` work first")
    }

    fn unit_key(&self, id: CrateId) -> (cargo_metadata::PackageId, BuiltFor) {
        let krate = &self.graph.crates[id];
        (krate.package.id.clone(), if krate.target.is_proc_macro() { BuiltFor::Host } else { BuiltFor::Target })
    }

    pub fn script(&self, id: CrateId) -> Result<Script> {
        if !self.graph.crates[id].has_build_script() {
            return Ok(Script::default());
        }
        self.cargo_output()?.scripts.get(&self.unit_key(id)).cloned().ok_or_else(|| self.build_error(id))
    }

    /// Returns a crate's artifact, or `None` if Cargo could not build the crate.
    pub fn artifact(&self, id: CrateId) -> Result<Option<&Artifact>> {
        let output = self.cargo_output()?;
        Ok(if id == BINARY { output.binary.as_ref() } else { output.libraries.get(&self.unit_key(id)) })
    }

    /// Returns whether Cargo can build the crate from its original source.
    pub fn compiles(&self, id: CrateId) -> bool {
        matches!(self.artifact(id), Ok(Some(_)))
    }

    /// Returns a cache key for a crate with its features and dependencies. Projects that build the crate in the same
    /// way get the same key.
    pub fn portable_key(&self, id: CrateId) -> Key {
        let described = self.graph.closure(id).into_iter().map(|id| &self.graph.crates[id]).map(|krate| {
            let names: Vec<_> = krate.dependencies.iter().map(|(name, _)| name).collect();
            (&krate.package.id, krate.root_file(), &krate.features, krate.edition, names)
        });
        let config = &self.graph.workspace.config;
        Key::of((
            described.collect::<Vec<_>>(),
            &self.rustc,
            &config.target,
            &config.rustflags,
            &self.graph.judges_cfgs,
        ))
    }

    /// Returns the compiled library to pass to rustc's `--extern` for a crate.
    pub fn library(&self, id: CrateId) -> Result<Option<PathBuf>> {
        match self.artifact(id)?.and_then(linkable) {
            // The graph also lists optional procedural-macro crates that no feature enables, and Cargo does not build
            // those.
            None if self.graph.crates[id].supply == CrateSupply::Expanded => Ok(None),
            None => Err(self.build_error(id)),
            found => Ok(found),
        }
    }

    /// Returns the `--extern` and `-L` arguments that let rustc find each of the crates under the name paired with it.
    pub fn externs(&self, crates: impl IntoIterator<Item = (Name, CrateId)>) -> Result<Vec<OsString>> {
        let mut arguments = Vec::new();
        for (name, id) in crates {
            arguments.extend(self.library(id)?.iter().flat_map(|file| extern_arguments(name, file)));
        }
        if !arguments.is_empty() {
            arguments.extend(self.search_arguments()?);
        }
        Ok(arguments)
    }

    /// Returns the `-L dependency=` arguments that let rustc find indirect dependencies.
    pub fn search_arguments(&self) -> Result<Vec<OsString>> {
        Ok(self.cargo_output()?.folders.iter().map(|folder| search_argument(folder)).collect())
    }

    /// Returns a hash of the compiled libraries of `crates` and of all their dependencies.
    pub fn externs_key(&self, crates: &[CrateId]) -> Result<Key> {
        let mut contents = Vec::new();
        for id in crates.iter().flat_map(|&id| self.graph.closure(id)) {
            contents.push(self.artifact(id)?.and_then(linkable).map(fs_err::read).transpose()?.map(Key::of));
        }
        Ok(Key::of(contents))
    }

    /// Returns a rustc command with the flags and environment that Cargo would use for a crate. The caller adds the
    /// input file and the dependencies.
    pub fn rustc_for<'f>(
        &self,
        id: CrateId,
        edition: Edition,
        features: impl IntoIterator<Item = &'f String>,
    ) -> Result<Command> {
        let (krate, script) = (&self.graph.crates[id], self.script(id)?);
        let mut command = self.rustc.command();
        command.args([
            "--crate-name",
            krate.name,
            "--edition",
            &edition.to_string(),
            "--error-format=json",
            "--cap-lints=allow",
        ]);
        for flag in features.into_iter().map(|feature| format!("feature={feature:?}")).chain(script.cfgs) {
            command.arg("--cfg").arg(flag);
        }
        command.envs(&self.graph.workspace.config.variables).envs(krate.variables()).envs(script.variables);
        Ok(command)
    }

    /// Returns the command of `rustc_for`, set up to compile a crate for Cargo's target platform with the judge's
    /// `cfg`s.
    pub fn rustc_for_target(&self, id: CrateId, edition: Edition) -> Result<Command> {
        let mut command = self.rustc_for(id, edition, &self.graph.crates[id].features)?;
        command.arg(if id == BINARY { "--crate-type=bin" } else { "--crate-type=lib" });
        command.args(["--target", &self.graph.workspace.config.target]).args(self.graph.judges_cfg_arguments());
        Ok(command)
    }

    /// Returns a rustc command that compiles one of the project's crates against its dependencies. The caller adds the
    /// input file.
    pub fn checker(&self, id: CrateId, edition: Edition) -> Result<Command> {
        let mut command = self.rustc_for_target(id, edition)?;
        command.args(self.externs(self.graph.crates[id].dependencies.iter().copied())?);
        Ok(command)
    }
}

impl Drop for Builds<'_> {
    /// Stops a Cargo that is still running. If the bundler refused a macro for expanding without end, Cargo's rustc is
    /// still expanding that macro.
    fn drop(&mut self) {
        if let Some(cargo) = self.running.take() {
            cargo.stop_with_children();
        }
    }
}

pub fn extern_arguments(name: &str, file: &Path) -> [OsString; 2] {
    ["--extern".into(), OsString::from_iter([name.as_ref(), "=".as_ref(), file.as_os_str()])]
}

pub fn search_argument(folder: &Path) -> OsString {
    OsString::from_iter(["-Ldependency=".as_ref(), folder.as_os_str()])
}
