//! Has Cargo build the project when something needs it, and sets rustc up as Cargo would.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;
use std::time::SystemTime;

use cargo_metadata::Artifact;

use super::cargo::{self, Built, BuiltFor, Depth, Script, linkable};
use super::graph::{Graph, Supply};
use super::procedural;
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::host::cache::{self, Key};
use crate::host::toolchain::{Edition, INSTALL_RUST, Rustc};
use crate::process::Background;
use crate::rust::context::{BINARY, CrateId, Name};

/// Runs Cargo at most once. Its answers are never kept, since only it knows when a build script must run again.
pub struct Builds<'g> {
    pub graph: &'g Graph<'g>,
    pub rustc: Rustc,
    pub started: SystemTime,
    depth: Depth,
    running: RefCell<Option<Background>>,
    built: OnceCell<Result<Built>>,
    pub(super) entries: RefCell<BTreeMap<CrateId, Rc<[procedural::Entry]>>>,
}

impl<'g> Builds<'g> {
    pub fn new(graph: &'g Graph<'g>, rustc: &Rustc, depth: Depth) -> Self {
        let (running, entries) = Default::default();
        Self {
            graph,
            rustc: rustc.clone(),
            started: SystemTime::now(),
            depth,
            running,
            built: OnceCell::new(),
            entries,
        }
    }

    /// Starts Cargo without waiting for it, for a caller that is sure to need it.
    pub fn start(&self) -> Result<()> {
        self.running.replace(Some(self.spawn_cargo()?));
        Ok(())
    }

    fn spawn_cargo(&self) -> Result<Background> {
        Background::start(&mut cargo::command(self.graph, &self.rustc, self.depth)?, INSTALL_RUST, &cache::root()?)
    }

    pub fn built(&self) -> Result<&Built> {
        self.built.get_or_init(|| self.run_cargo()).as_ref().map_err(Diagnostic::clone)
    }

    /// What a new run of Cargo makes, or the one that was started.
    pub fn run_cargo(&self) -> Result<Built> {
        let running = match self.running.take() {
            Some(running) => running,
            None => self.spawn_cargo()?,
        };
        let for_target = cargo::folder(self.graph, &self.rustc, self.depth).join(&self.graph.workspace.config.target);
        Ok(Built::read(&running.finish()?, &for_target))
    }

    pub fn unbuilt(&self, id: CrateId) -> Diagnostic {
        let errors = self.built().map(|built| built.errors.as_str()).unwrap_or_default();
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
        self.built()?.scripts.get(&self.unit_key(id)).cloned().ok_or_else(|| self.unbuilt(id))
    }

    /// What Cargo made of a crate, if it could build it.
    pub fn artifact(&self, id: CrateId) -> Result<Option<&Artifact>> {
        let built = self.built()?;
        Ok(if id == BINARY { built.binary.as_ref() } else { built.libraries.get(&self.unit_key(id)) })
    }

    /// Whether Cargo can build the crate as it is.
    pub fn compiles(&self, id: CrateId) -> bool {
        matches!(self.artifact(id), Ok(Some(_)))
    }

    /// Names a crate with its features and dependencies, alike in every project that has the same.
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

    /// The file to pass to `--extern`.
    pub fn library(&self, id: CrateId) -> Result<Option<PathBuf>> {
        match self.artifact(id)?.and_then(linkable) {
            // The graph also lists optional macros that are not switched on.
            None if self.graph.crates[id].supply == Supply::Expanded => Ok(None),
            None => Err(self.unbuilt(id)),
            found => Ok(found),
        }
    }

    /// The arguments that let rustc find these crates by these names.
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

    /// The arguments that let rustc find what those crates depend on.
    pub fn search_arguments(&self) -> Result<Vec<OsString>> {
        Ok(self.built()?.folders.iter().map(|folder| search_argument(folder)).collect())
    }

    /// What is in the files that `externs` names, and in those of their dependencies.
    pub fn externs_key(&self, crates: &[CrateId]) -> Result<Key> {
        let mut contents = Vec::new();
        for id in crates.iter().flat_map(|&id| self.graph.closure(id)) {
            contents.push(self.artifact(id)?.and_then(linkable).map(fs_err::read).transpose()?.map(Key::of));
        }
        Ok(Key::of(contents))
    }

    /// rustc, set up as Cargo would for this crate, but for the input file and the dependencies.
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

    /// Likewise for a crate of the program, on the platform that Cargo builds for.
    pub fn rustc_for_target(&self, id: CrateId, edition: Edition) -> Result<Command> {
        let mut command = self.rustc_for(id, edition, &self.graph.crates[id].features)?;
        command.arg(if id == BINARY { "--crate-type=bin" } else { "--crate-type=lib" });
        command.args(["--target", &self.graph.workspace.config.target]).args(self.graph.judges_cfg_arguments());
        Ok(command)
    }

    /// rustc, set up to check a bundled crate.
    pub fn checker(&self, id: CrateId, edition: Edition) -> Result<Command> {
        let mut command = self.rustc_for_target(id, edition)?;
        command.args(self.externs(self.graph.crates[id].dependencies.iter().copied())?);
        Ok(command)
    }
}

impl Drop for Builds<'_> {
    /// If a macro was refused for growing without end, Cargo's rustc is still expanding it.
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
