//! Builds a copy of the project in which each crate is older than edition 2021 exactly if the bundle is. That edition
//! changed what closures capture and how panics are lowered, so a bundle's IR can match the copy's exactly where it
//! cannot match the original's.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::read_ir;
use super::reference::{ReferenceBuild, Unit, sibling};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::host::cache::{self, Key};
use crate::host::toolchain::{Edition, INSTALL_RUST};
use crate::platform::paths;
use crate::process::Background;
use crate::rust::compiler::builds::{Builds, extern_arguments, search_argument};
use crate::rust::compiler::cargo::IR_FLAGS;
use crate::rust::compiler::messages::remap;
use crate::rust::compiler::mirror::Mirror;
use crate::rust::context::{BINARY, CrateId};
use crate::rust::edition::migrate;

/// Returns the edition to recompile a crate in, or `None` if its own is on the same side of 2021 as the bundle's.
pub fn destination(own: Edition, bundle: Edition) -> Option<Edition> {
    match (own < Edition::E2021, bundle < Edition::E2021) {
        (true, false) => Some(Edition::E2021),
        (false, true) => Some(Edition::E2018),
        _ => None,
    }
}

/// What to do when a library's build in the other edition is not in the cache.
#[derive(Clone, Copy, PartialEq)]
pub enum Uncached {
    Compile,
    GiveUp,
}

/// A copy of the project in another edition, whose libraries are ready and whose binary is still being compiled.
pub struct PendingCopy {
    /// The path of the new `.rmeta` file of each recompiled crate.
    rebuilt: BTreeMap<CrateId, PathBuf>,
    binary: RustcJob,
    /// The folder for the binary's output, which is not cached since it changes with every edit.
    _scratch: tempfile::TempDir,
}

impl PendingCopy {
    /// Recompiles each library that `destinations` gives another edition or that depends on a recompiled one, and then
    /// starts rustc on the binary.
    pub fn start(
        builds: &Builds<'_>,
        original: &ReferenceBuild,
        destinations: &BTreeMap<CrateId, Edition>,
        uncached: Uncached,
    ) -> Result<Self> {
        let mut builder = CopyBuilder { builds, destinations, rebuilt: BTreeMap::new() };
        let (binary, libraries) = original.units.split_last().expect("the binary is among the units");
        for unit in libraries {
            let dependencies = &builds.graph.crates[unit.krate].dependencies;
            let has_new_dependency = dependencies.iter().any(|(_, id)| builder.rebuilt.contains_key(id));
            if destinations.contains_key(&unit.krate) || has_new_dependency {
                builder.rebuild_library(unit, uncached)?;
            }
        }
        let scratch = cache::scratch()?;
        let job = builder.start_rustc(binary, scratch.path())?;
        builder.record(BINARY, scratch.path());
        Ok(Self { rebuilt: builder.rebuilt, binary: job, _scratch: scratch })
    }

    pub fn finish(self, original: &ReferenceBuild) -> Result<ReferenceBuild> {
        let replace = |unit: &mut Unit| -> Result<()> {
            if let Some(metadata) = self.rebuilt.get(&unit.krate) {
                unit.ir = read_ir(&sibling(metadata, "ll"))?.into();
                unit.metadata = metadata.clone();
            }
            Ok(())
        };
        let mut units = original.units.clone();
        let (binary, libraries) = units.split_last_mut().expect("the binary is among the units");
        // The libraries' IR is read while rustc is still compiling the binary.
        libraries.iter_mut().try_for_each(replace)?;
        self.binary.finish()?;
        replace(binary)?;
        Ok(ReferenceBuild { units, shared: original.shared.clone() })
    }
}

/// A rustc process that is compiling one crate in the background.
struct RustcJob {
    running: Background,
    failure: Diagnostic,
    _sources: Mirror,
}

impl RustcJob {
    fn finish(self) -> Result<()> {
        if self.running.finish()?.status.success() { Ok(()) } else { Err(self.failure) }
    }
}

struct CopyBuilder<'a> {
    builds: &'a Builds<'a>,
    destinations: &'a BTreeMap<CrateId, Edition>,
    rebuilt: BTreeMap<CrateId, PathBuf>,
}

impl CopyBuilder<'_> {
    fn edition_of(&self, id: CrateId) -> Edition {
        self.destinations.get(&id).copied().unwrap_or(self.builds.graph.crates[id].edition)
    }

    fn record(&mut self, id: CrateId, folder: &Path) {
        self.rebuilt.insert(id, folder.join(format!("lib{}.rmeta", self.builds.graph.crates[id].name)));
    }

    fn rebuild_library(&mut self, unit: &Unit, uncached: Uncached) -> Result<()> {
        let krate = &self.builds.graph.crates[unit.krate];
        let dependencies: Vec<_> = krate.dependencies.iter().map(|(_, id)| self.rebuilt.get(id)).collect();
        let key = Key::of((fs_err::read(&unit.metadata)?, &unit.ir, self.edition_of(unit.krate), dependencies));
        let folder = cache::folder("moved", key, |folder| match uncached {
            Uncached::Compile => self.start_rustc(unit, folder)?.finish(),
            Uncached::GiveUp => Err(fault!("`{}` has not been moved before", krate.label())),
        })?;
        self.record(unit.krate, &folder);
        Ok(())
    }

    fn start_rustc(&self, unit: &Unit, folder: &Path) -> Result<RustcJob> {
        let (graph, krate) = (self.builds.graph, &self.builds.graph.crates[unit.krate]);
        let (config, edition) = (&graph.workspace.config, self.edition_of(unit.krate));
        let mut rustc = self.builds.rustc_for_target(unit.krate, edition)?;
        rustc.args(config.codegen_flags()).args(config.cfg_arguments()).args(IR_FLAGS).arg("--out-dir").arg(folder);
        if unit.krate != BINARY {
            rustc.arg("--emit=metadata");
        }
        rustc.arg(format!("-Cmetadata={}", krate.package.id)).args(self.dependency_arguments(unit.krate)?);
        let migrated = migrate::migrate(self.builds, unit.krate, edition)?;
        let mirror = Mirror::of(if migrated.files.is_empty() { Vec::new() } else { unit.sources.clone() })?;
        for original in &mirror.originals {
            if let Some(text) = migrated.files.get(&paths::canonical(original)?) {
                fs_err::write(mirror.path_of(original), text)?;
            }
        }
        let is_mirrored = !mirror.originals.is_empty();
        if is_mirrored {
            mirror.redirect(&mut rustc);
        }
        let place = |path: &Path| if is_mirrored { mirror.path_of(path) } else { path.to_owned() };
        // Paths are remapped to those that Cargo would pass, which are relative inside the workspace. rustc uses the
        // last remapping that matches.
        rustc.arg(remap(&place("/".as_ref()), "/"));
        if krate.package.source.is_none() {
            rustc.arg(remap(&place(graph.workspace.root()), ""));
        }
        rustc.arg(place(krate.root_file()));
        Ok(RustcJob {
            running: Background::start(&mut rustc, INSTALL_RUST, folder)?,
            failure: fault!("`{}` does not compile in edition {edition}", krate.label()),
            _sources: mirror,
        })
    }

    fn dependency_arguments(&self, id: CrateId) -> Result<Vec<OsString>> {
        let mut arguments = self.builds.search_arguments()?;
        arguments.extend(self.rebuilt.values().map(|file| search_argument(&file.with_file_name(""))));
        for &(name, dependency) in &self.builds.graph.crates[id].dependencies {
            let file = self.rebuilt.get(&dependency).cloned().or(self.builds.library(dependency)?);
            arguments.extend(file.iter().flat_map(|file| extern_arguments(name, file)));
        }
        Ok(arguments)
    }
}
