//! Reads the LLVM IR of the project as Cargo builds it, which is the reference that a bundle is compared with.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use cargo_metadata::Artifact;

use super::ir::{Image, Module, NotUnderstood, Sharing};
use super::read_ir;
use crate::diagnostic::{Result, fault};
use crate::files;
use crate::host::cache::{self, Key, Watched};
use crate::rust::compiler::builds::Builds;
use crate::rust::compiler::cargo::linkable;
use crate::rust::compiler::graph::{CrateGraph, CrateOwner, CrateSupply};
use crate::rust::compiler::messages::{self, code_of};
use crate::rust::context::{BINARY, CrateId};

/// The compiler's output for one crate.
#[derive(Clone)]
pub struct Unit {
    pub krate: CrateId,
    /// The crate's metadata file, which its dependents are compiled against.
    pub metadata: PathBuf,
    pub ir: Rc<String>,
    /// The files that rustc read to compile the crate.
    pub sources: Vec<PathBuf>,
}

pub struct ReferenceBuild {
    /// The compiled crates, each after its dependencies.
    pub units: Vec<Unit>,
    /// The judge-provided crates and all their dependencies, which the bundle links with too.
    pub shared: BTreeSet<CrateId>,
}

impl ReferenceBuild {
    pub fn read(builds: &Builds<'_>) -> Result<Self> {
        // The bundle to submit and the bundle to translate are proven on two threads. One may have Cargo rebuild the
        // files that the other is reading, so they take turns.
        static READING: Mutex<()> = Mutex::new(());
        let _alone = READING.lock().unwrap_or_else(PoisonError::into_inner);
        let graph = builds.graph;
        let (mut units, mut is_stale) = (Vec::new(), false);
        for krate in graph.closure(BINARY).into_iter().filter(|&id| !graph.crates[id].target.is_proc_macro()) {
            let artifact = builds.artifact(krate)?.ok_or_else(|| builds.build_error(krate))?;
            let unit = Unit::read(graph, krate, artifact)?;
            if graph.crates[krate].owner != CrateOwner::ThirdParty && !unit.is_current(artifact, builds.started)? {
                fs_err::remove_file(&unit.metadata)?;
                is_stale = true;
            }
            units.push(unit);
        }
        if is_stale {
            let rebuilt = builds.run_cargo()?;
            if !rebuilt.succeeded {
                return Err(fault!("Cargo cannot build the project").detail(&rebuilt.errors));
            }
            for unit in &mut units {
                *unit = Unit::at(graph, unit.krate, unit.metadata.clone())?;
            }
        }
        let provided = graph.libraries().filter(|&id| graph.crates[id].supply == CrateSupply::Provided);
        let mut reference = Self { units, shared: provided.flat_map(|id| graph.closure(id)).collect() };
        reference.drop_unlinked_roots(builds)?;
        Ok(reference)
    }

    /// Removes the crates that no code names. rustc does not link those, so their `#[no_mangle]` items and global
    /// allocators are not in the program.
    fn drop_unlinked_roots(&mut self, builds: &Builds<'_>) -> Result<()> {
        let mut has_roots = false;
        for unit in self.units.iter().filter(|unit| unit.krate != BINARY && !self.shared.contains(&unit.krate)) {
            has_roots |= unit.has_roots()?;
        }
        if !has_roots {
            return Ok(());
        }
        let (mut linked, mut pending) = (self.shared.clone(), vec![BINARY]);
        while let Some(krate) = pending.pop() {
            if linked.insert(krate) {
                pending.extend(named_dependencies(builds, krate)?);
            }
        }
        self.units.retain(|unit| linked.contains(&unit.krate));
        Ok(())
    }

    pub fn image(&self, graph: &CrateGraph<'_>) -> Result<Image<'_>, NotUnderstood> {
        let (mut modules, mut sources) = (Vec::new(), Vec::new());
        for unit in self.units.iter().rev() {
            let sharing = if self.shared.contains(&unit.krate) { Sharing::Shared } else { Sharing::Own };
            modules.push(Module::read(&unit.ir, sharing)?);
            if sharing == Sharing::Own {
                sources.extend(unit.sources.iter().cloned());
            }
        }
        Ok(Image::new(graph.crates[BINARY].name, modules, graph.workspace.root(), sources))
    }

    /// Returns a hash of the project's IR, which changes whenever the program does.
    pub fn key(&self) -> Key {
        Key::of(Vec::from_iter(self.units.iter().map(|unit| &unit.ir)))
    }

    pub fn crate_of(&self, file: &Path) -> Option<CrateId> {
        self.units.iter().find(|unit| unit.sources.iter().any(|source| source == file)).map(|unit| unit.krate)
    }
}

impl Unit {
    fn read(graph: &CrateGraph<'_>, krate: CrateId, artifact: &Artifact) -> Result<Self> {
        let metadata =
            linkable(artifact).ok_or_else(|| fault!("Cargo names no output for `{}`", graph.crates[krate].label()))?;
        Self::at(graph, krate, metadata)
    }

    fn at(graph: &CrateGraph<'_>, krate: CrateId, metadata: PathBuf) -> Result<Self> {
        let ir = read_ir(&sibling(&metadata, "ll"))?.into();
        // Relative paths in a dep-info file start at the workspace's root, where Cargo runs rustc for local packages.
        let read = files::read_dependencies(&sibling(&metadata, "d"))?;
        let sources = read.iter().map(|file| path_clean::clean(graph.workspace.root().join(file))).collect();
        Ok(Self { krate, metadata, ir, sources })
    }

    /// Returns [`Module::has_roots`] for the crate. It is cached, because a library's IR can have megabytes and seldom
    /// changes.
    fn has_roots(&self) -> Result<bool> {
        cache::record("roots", Key::of(&self.ir), || {
            let has_roots = Module::read(&self.ir, Sharing::Own).is_ok_and(|module| module.has_roots());
            Ok((has_roots, Watched::default()))
        })
    }

    /// Returns whether the crate's build is up to date, by the content of its sources. Cargo compares modification
    /// times, so it misses a file that an older one has replaced.
    fn is_current(&self, artifact: &Artifact, started: SystemTime) -> Result<bool> {
        let contents: Vec<_> = self.sources.iter().map(|file| std::fs::read(file).ok()).collect();
        let (stamp, now) = (sibling(&self.metadata, "sources"), format!("{:?}", Key::of(contents)));
        let before = std::fs::read_to_string(&stamp).ok();
        if before.as_ref() != Some(&now) {
            files::write_atomic(&stamp, &now)?;
        }
        // Cargo calls an artifact fresh if it did not rebuild it, which includes one that a concurrent run of Cargo has
        // just built. That one is up to date even if the sources have changed.
        let is_just_built = (started..=SystemTime::now()).contains(&fs_err::metadata(&self.metadata)?.modified()?);
        Ok(!artifact.fresh || is_just_built || before == Some(now))
    }
}

/// Returns the path of `NAME.extension`, another output of the rustc that wrote the metadata file `libNAME.rmeta`.
pub fn sibling(metadata: &Path, extension: &str) -> PathBuf {
    let name = metadata.file_name().unwrap_or_default().to_string_lossy();
    metadata.with_file_name(name.strip_prefix("lib").unwrap_or(&name)).with_extension(extension)
}

/// Returns the direct dependencies that a crate's code uses, and that rustc therefore loads.
fn named_dependencies(builds: &Builds<'_>, id: CrateId) -> Result<Vec<CrateId>> {
    const LINT: &str = "unused_crate_dependencies";
    let (krate, scratch) = (&builds.graph.crates[id], cache::scratch()?);
    if krate.dependencies.is_empty() {
        return Ok(Vec::new());
    }
    let mut rustc = builds.checker(id, krate.edition)?;
    rustc.args(["--emit=metadata", "-Cdebug-assertions=off", "--force-warn", LINT, "--out-dir"]).arg(scratch.path());
    let compiled = messages::compile(rustc.args(builds.graph.workspace.config.cfg_arguments()).arg(krate.root_file()))?;
    let unused = compiled.messages.iter().filter(|message| code_of(message) == LINT);
    let unused: Vec<&str> = unused.filter_map(|message| message.message.split('`').nth(1)).collect();
    Ok(krate.dependencies.iter().filter(|(name, _)| !unused.contains(name)).map(|&(_, id)| id).collect())
}
