//! Inspects a workspace member: whether it is a contest problem, which binaries are solutions, and where their samples
//! might be.

use std::path::{Path, PathBuf};

use cargo_metadata::{Package, Target};
use walkdir::{DirEntry, WalkDir};

use super::ArenaMetadata;
use crate::platform::paths;
use crate::problem::case_files::CASES;
use crate::problem::samples::Whereabouts;

pub fn folder_of(package: &Package) -> &Path {
    package.manifest_path.parent().map_or(Path::new(""), |folder| folder.as_std_path())
}

pub fn has_metadata(package: &Package) -> bool {
    package.metadata.get("arena").is_some()
}

/// Returns whether a package is a contest problem: it has `[package.metadata.arena]`, or a binary with saved cases.
pub fn is_problem(package: &Package) -> bool {
    let has_cases =
        |program: &Target| folder_of(package).join(CASES).is_dir() || whereabouts(package, Some(program)).has_any();
    has_metadata(package) || package.targets.iter().filter(|target| target.is_bin()).any(has_cases)
}

/// Returns the package's binaries, except the problem's helper programs, such as its generator or checker.
pub fn solutions<'p>(package: &'p Package, metadata: &ArenaMetadata) -> Vec<&'p Target> {
    let helpers = metadata.helper_files();
    let is_helper = |target: &Target| helpers.iter().any(|helper| helper == target.src_path.as_std_path());
    package.targets.iter().filter(|target| target.is_bin() && !is_helper(target)).collect()
}

/// Returns the folders and the names under which the samples of a package's `program` might be saved.
pub fn whereabouts(package: &Package, program: Option<&Target>) -> Whereabouts {
    let home = folder_of(package);
    let mut found = Whereabouts { folders: vec![home.to_owned()], names: Vec::new() };
    let Some(Target { name, src_path, .. }) = program else { return found };
    found.folders.extend(src_path.parent().filter(|folder| *folder != home).map(Into::into));
    let entries = ["bin", "example"].map(|kind| &package.metadata["cargo-compete"][kind][name]);
    let alias = entries.into_iter().find_map(|entry| entry["alias"].as_str());
    let stem = src_path.file_stem().filter(|stem| *stem != "main");
    found.names = [alias, Some(name.as_str()), stem].into_iter().flatten().map(str::to_owned).collect();
    found
}

/// Guesses a target's sources without parsing it: the Rust files and folders in and below its root file's folder. If
/// that folder is the package's own or above it, only the root file is returned.
pub fn sources(package: &Package, target: &Target) -> Vec<PathBuf> {
    let root_file = target.src_path.as_std_path();
    let Some(folder) = root_file.parent().filter(|folder| !folder_of(package).starts_with(folder)) else {
        return vec![root_file.to_owned()];
    };
    let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| !paths::is_hidden(entry.path())).flatten();
    entries.map(DirEntry::into_path).filter(|path| path.is_dir() || path.extension() == Some("rs".as_ref())).collect()
}
