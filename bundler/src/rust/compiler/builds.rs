//! Has Cargo build the project, and sets rustc up as Cargo would.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;
use std::time::SystemTime;

use cargo_metadata::{Artifact, Message, PackageId};
use serde::{Deserialize, Serialize};

use super::graph::{Graph, Owner, Supply};
use super::procedural;
use crate::cache::{self, Key, Watched};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::process;
use crate::rust::context::{BINARY, CrateId};
use crate::toolchain::{Edition, INSTALL_RUST, Rustc};

/// What a package's build script told Cargo.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Script {
    pub cfgs: Vec<String>,
    pub variables: Vec<(String, String)>,
    pub native_libraries: Vec<String>,
}

impl Script {
    pub fn flags(&self) -> impl Iterator<Item = (String, Option<String>)> {
        self.cfgs.iter().map(|flag| match flag.split_once('=') {
            Some((name, value)) => (name.trim().to_owned(), Some(value.trim().trim_matches('"').to_owned())),
            None => (flag.trim().to_owned(), None),
        })
    }
}

/// What one run of Cargo made, as far as it got.
#[derive(Default)]
pub(super) struct Built {
    pub(super) libraries: BTreeMap<PackageId, Vec<Artifact>>,
    scripts: BTreeMap<PackageId, Script>,
    succeeded: bool,
    errors: String,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Depth {
    /// Enough to check against.
    Metadata,
    /// Enough to link with.
    Code,
}

/// Runs Cargo on the project at most once, and only when something needs it.
pub struct Builds<'g> {
    pub graph: &'g Graph<'g>,
    pub rustc: Rustc,
    depth: Depth,
    built: OnceCell<Result<Built>>,
    pub(super) entries: RefCell<BTreeMap<CrateId, Rc<[procedural::Entry]>>>,
}

impl<'g> Builds<'g> {
    pub fn new(graph: &'g Graph<'g>, rustc: &Rustc, depth: Depth) -> Self {
        Self { graph, rustc: rustc.clone(), depth, built: OnceCell::new(), entries: RefCell::default() }
    }

    pub(super) fn built(&self) -> Result<&Built> {
        self.built.get_or_init(|| self.run_cargo()).as_ref().map_err(Diagnostic::clone)
    }

    fn run_cargo(&self) -> Result<Built> {
        let workspace = self.graph.workspace;
        let mut command = workspace.cargo(if self.depth == Depth::Code { "build" } else { "check" });
        command.args(["--release", "--keep-going", "--quiet", "--message-format=json-render-diagnostics"]);
        if self.rustc.version != workspace.rustc.version {
            let separate = workspace.metadata.target_directory.join(format!("rustc-{}", self.rustc.version));
            command.env("RUSTC", self.rustc.program()).arg("--target-dir").arg(separate);
        }
        let done = process::output(command.args(self.graph.selection()), INSTALL_RUST)?;
        let stderr = String::from_utf8_lossy(&done.stderr);
        let first_error = stderr.match_indices("error").find(|&(at, _)| at == 0 || stderr[..at].ends_with('\n'));
        let mut built = Built {
            succeeded: done.status.success(),
            errors: stderr[first_error.map_or(0, |(at, _)| at)..].to_owned(),
            ..Built::default()
        };
        for message in Message::parse_stream(&done.stdout[..]).flatten() {
            match message {
                Message::CompilerArtifact(made)
                    if !(made.target.is_custom_build() || made.target.is_bin() || made.target.is_example()) =>
                {
                    built.libraries.entry(made.package_id.clone()).or_default().push(made);
                }
                Message::BuildScriptExecuted(ran) => {
                    let variables = ran.env.into_iter().chain([("OUT_DIR".into(), ran.out_dir.into())]).collect();
                    let native_libraries = ran.linked_libs.iter().map(ToString::to_string).collect();
                    built.scripts.insert(ran.package_id, Script { cfgs: ran.cfgs, variables, native_libraries });
                }
                _ => {}
            }
        }
        Ok(built)
    }

    pub(super) fn unbuilt(&self, package: &str) -> Diagnostic {
        let errors = self.built().map(|built| built.errors.as_str()).unwrap_or_default();
        fault!("Cargo cannot build `{package}`").detail(errors).help("make `cargo build --release` work first")
    }

    pub fn script(&self, id: CrateId) -> Result<Script> {
        let krate = &self.graph.crates[id];
        let run =
            || self.built()?.scripts.get(&krate.package.id).cloned().ok_or_else(|| self.unbuilt(&krate.package.name));
        match krate.owner {
            _ if !krate.has_build_script() => Ok(Script::default()),
            Owner::ThirdParty => cache::record("script", self.key(id), || {
                let script = run()?;
                let output = script.variables.iter().filter(|(name, _)| name == "OUT_DIR").map(|(_, path)| path.into());
                let watched = Watched::since(SystemTime::now(), output);
                Ok((script, watched))
            }),
            // Only Cargo knows when the user's own script must run again.
            _ => run(),
        }
    }

    /// Whether Cargo can build the crate as it is.
    pub fn compiles(&self, id: CrateId) -> bool {
        let package = &self.graph.crates[id].package.id;
        self.built().is_ok_and(|built| built.succeeded || (id != BINARY && built.libraries.contains_key(package)))
    }

    /// Names a crate of this workspace, as it is configured now.
    pub(super) fn key(&self, id: CrateId) -> Key {
        Key::of((self.graph.workspace.key, self.portable_key(id)))
    }

    /// Names a crate with its features and dependencies, alike in every project that has the same.
    pub fn portable_key(&self, id: CrateId) -> Key {
        let described = self.graph.closure(id).into_iter().map(|id| &self.graph.crates[id]).map(|krate| {
            let names: Vec<_> = krate.dependencies.iter().map(|(name, _)| name).collect();
            (&krate.package.id, krate.root_file(), &krate.features, krate.edition, names)
        });
        Key::of((described.collect::<Vec<_>>(), &self.rustc))
    }

    /// The file to pass to `--extern`. A package that a macro also uses is built twice, with different features.
    fn library(&self, id: CrateId) -> Result<Option<PathBuf>> {
        let krate = &self.graph.crates[id];
        let builds = self.built()?.libraries.get(&krate.package.id).into_iter().flatten();
        let fitting =
            builds.max_by_key(|made| (made.features.iter().eq(&krate.features), made.profile.opt_level != "0"));
        match fitting.and_then(linkable) {
            // The graph also lists optional macros that are not switched on.
            None if krate.supply == Supply::Expanded => Ok(None),
            None => Err(self.unbuilt(&krate.package.name)),
            found => Ok(found),
        }
    }

    /// The arguments that let rustc find these crates by these names.
    pub fn externs(&self, crates: impl IntoIterator<Item = (&'static str, CrateId)>) -> Result<Vec<OsString>> {
        let mut arguments = Vec::new();
        for (name, id) in crates {
            arguments.extend(self.library(id)?.iter().flat_map(|file| extern_arguments(name, file)));
        }
        Ok(arguments)
    }

    /// What is in the files that `externs` names.
    pub fn externs_key(&self, crates: impl IntoIterator<Item = CrateId>) -> Result<Key> {
        let contents = crates.into_iter().map(|id| Ok(self.library(id)?.map(std::fs::read).transpose()?.map(Key::of)));
        Ok(Key::of(contents.collect::<Result<Vec<_>>>()?))
    }

    /// rustc, set up as Cargo would for this crate, but for the input file and the dependencies.
    pub(super) fn rustc_for(&self, id: CrateId, edition: Edition, features: &[&String]) -> Result<Command> {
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
        for flag in features.iter().map(|feature| format!("feature={feature:?}")).chain(script.cfgs) {
            command.arg("--cfg").arg(flag);
        }
        command.envs(krate.variables()).envs(script.variables);
        Ok(command)
    }

    /// rustc, set up to check a bundled crate.
    pub fn checker(&self, id: CrateId, edition: Edition) -> Result<Command> {
        let krate = &self.graph.crates[id];
        let mut command = self.rustc_for(id, edition, &krate.features.iter().collect::<Vec<_>>())?;
        command.arg(if id == BINARY { "--crate-type=bin" } else { "--crate-type=lib" });
        command.args(self.externs(krate.dependencies.iter().copied())?);
        Ok(command)
    }
}

pub(super) fn linkable(made: &Artifact) -> Option<PathBuf> {
    let with = |extension| made.filenames.iter().find(|file| file.extension() == Some(extension));
    with("rlib").or(with(std::env::consts::DLL_EXTENSION)).or(with("rmeta")).map(Into::into)
}

pub(super) fn extern_arguments(name: &str, file: &Path) -> [OsString; 4] {
    let joined = |prefix: &str, path: &Path| OsString::from_iter([prefix.as_ref(), path.as_os_str()]);
    // A library that was asked for by name is linked one folder up from its dependencies.
    let folder = file.with_file_name("");
    let folder = if folder.ends_with("deps") { folder } else { folder.join("deps") };
    ["--extern".into(), joined(&format!("{name}="), file), "-L".into(), joined("dependency=", &folder)]
}
