//! Builds small Cargo projects for the unit tests of single bundling steps.

use super::compiler::builds::Builds;
use super::compiler::cargo::Depth;
use super::compiler::graph::CrateGraph;
use super::edition::Dialect;
use super::expand::load::LoadOptions;
use super::expand::{ExpandedProgram, Expander};
use crate::files;
use crate::host::toolchain::Edition;
use crate::project::{Project, Selection};

/// Expands a project whose crates are given as (name, code) pairs, and calls `test` with the expander. The first crate
/// is the binary, and each crate depends on all those after it.
pub fn with_expander<R>(crates: &[(&str, &str)], test: impl FnOnce(&mut Expander<'_>) -> R) -> R {
    let folder = tempfile::tempdir().unwrap();
    for (index, (name, code)) in crates.iter().enumerate() {
        let mut manifest = format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n[dependencies]\n");
        manifest.extend(crates[index + 1..].iter().map(|(name, _)| format!("{name}.path = \"../{name}\"\n")));
        let root = if index == 0 { "src/main.rs" } else { "src/lib.rs" };
        files::write_atomic(&folder.path().join(name).join("Cargo.toml"), manifest).unwrap();
        files::write_atomic(&folder.path().join(name).join(root), code).unwrap();
    }
    let manifest_path = Some(folder.path().join(crates[0].0).join("Cargo.toml"));
    let project = Project::find(&Selection { manifest_path, ..Selection::default() }).unwrap();
    let graph =
        CrateGraph::of(&project.workspace, &project.package, project.target().unwrap(), &Default::default()).unwrap();
    let builds = Builds::new(&graph, &project.workspace.config.rustc, Depth::Metadata);
    let dialect = Dialect { edition: Edition::E2021, minor_version: None };
    let mut expander =
        Expander::new(&builds, LoadOptions { dialect, commented: &[], targets: None, final_targets: None }).unwrap();
    for library in graph.libraries() {
        expander.read_crate(library).unwrap();
    }
    loop {
        let repairs = expander.resolve().unwrap();
        if repairs.is_empty() {
            return test(&mut expander);
        }
        expander.apply(repairs).unwrap();
    }
}

pub fn with_expanded<R>(crates: &[(&str, &str)], test: impl FnOnce(ExpandedProgram<'_>) -> R) -> R {
    with_expander(crates, |expander| test(expander.expanded()))
}
