//! The project, with its crates moved to the bundle's side of edition 2021. That edition changed what closures capture
//! and how panics are made, so a bundle can match such a copy word for word where it cannot match the original.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::reference::{Reference, Unit, sibling};
use crate::cache::{self, Key};
use crate::diagnostic::{Result, fault};
use crate::rust::compiler::builds::{Builds, extern_arguments, search_argument};
use crate::rust::compiler::cargo::IR_FLAGS;
use crate::rust::compiler::messages::{self, remap};
use crate::rust::compiler::mirror::Mirror;
use crate::rust::context::{BINARY, CrateId};
use crate::rust::edition::migrate;
use crate::toolchain::Edition;

/// The edition to compile a crate in, if its own is on the other side.
pub fn destination(own: Edition, bundle: Edition) -> Option<Edition> {
    match (own < Edition::E2021, bundle < Edition::E2021) {
        (true, false) => Some(Edition::E2021),
        (false, true) => Some(Edition::E2018),
        _ => None,
    }
}

/// Compiles again each crate that has a `destinations` entry, and each that depends on one.
pub fn build(
    builds: &Builds<'_>,
    original: &Reference,
    destinations: &BTreeMap<CrateId, Edition>,
) -> Result<Reference> {
    let mut mover = Mover { builds, rebuilt: BTreeMap::new() };
    let mut units = Vec::new();
    for unit in &original.units {
        let krate = &builds.graph.crates[unit.krate];
        let destination = destinations.get(&unit.krate).copied();
        let has_new_dependency = krate.dependencies.iter().any(|(_, id)| mover.rebuilt.contains_key(id));
        if destination.is_some() || has_new_dependency {
            units.push(mover.rebuild(unit, destination.unwrap_or(krate.edition))?);
        } else {
            units.push(unit.clone());
        }
    }
    Ok(Reference { units, shared: original.shared.clone() })
}

struct Mover<'a> {
    builds: &'a Builds<'a>,
    /// The new metadata of each library.
    rebuilt: BTreeMap<CrateId, PathBuf>,
}

impl Mover<'_> {
    fn rebuild(&mut self, unit: &Unit, edition: Edition) -> Result<Unit> {
        let crates = &self.builds.graph.crates;
        let file_name = format!("lib{}.rmeta", crates[unit.krate].name);
        // The binary changes with every edit, so it is not worth keeping.
        let scratch = cache::scratch()?;
        let folder = if unit.krate == BINARY {
            self.compile(unit, edition, scratch.path())?;
            scratch.path().to_owned()
        } else {
            let dependencies: Vec<_> =
                crates[unit.krate].dependencies.iter().map(|(_, id)| self.rebuilt.get(id)).collect();
            let key = Key::of((fs_err::read(&unit.metadata)?, &unit.ir, edition, dependencies));
            cache::folder("moved", key, |folder| self.compile(unit, edition, folder))?
        };
        let metadata = folder.join(file_name);
        self.rebuilt.insert(unit.krate, metadata.clone());
        Ok(Unit { ir: super::read_ir(&sibling(&metadata, "ll"))?.into(), metadata, ..unit.clone() })
    }

    fn compile(&self, unit: &Unit, edition: Edition, folder: &Path) -> Result<()> {
        let (graph, krate) = (self.builds.graph, &self.builds.graph.crates[unit.krate]);
        let config = &graph.workspace.config;
        let mut rustc = self.builds.rustc_for_target(unit.krate, edition)?;
        rustc
            .args(config.codegen_flags())
            .args(config.cfg_arguments())
            .args(IR_FLAGS)
            .args(["--emit=metadata", "--out-dir"])
            .arg(folder);
        rustc.arg(format!("-Cmetadata={}", krate.package.id)).args(self.dependency_arguments(unit.krate)?);
        let migrated = migrate::migrate(self.builds, unit.krate, edition)?;
        let mirror = Mirror::of(if migrated.files.is_empty() { Vec::new() } else { unit.sources.clone() })?;
        for original in &mirror.originals {
            if let Some(text) = migrated.files.get(&fs_err::canonicalize(original)?) {
                fs_err::write(mirror.path_of(original), text)?;
            }
        }
        let is_mirrored = !mirror.originals.is_empty();
        if is_mirrored {
            mirror.redirect(&mut rustc);
        }
        let place = |path: &Path| if is_mirrored { mirror.path_of(path) } else { path.to_owned() };
        // Files get the names that Cargo gives them, which are relative inside the workspace. The last match counts.
        rustc.arg(remap(&place("/".as_ref()), "/"));
        if krate.package.source.is_none() {
            rustc.arg(remap(&place(graph.workspace.root()), ""));
        }
        let compiled = messages::compile(rustc.arg(place(krate.root_file())))?;
        if !compiled.succeeded {
            return Err(fault!("`{}` does not compile in edition {edition}", krate.label()));
        }
        Ok(())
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
