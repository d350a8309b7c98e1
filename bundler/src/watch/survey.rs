//! Scans a workspace for the problems that `watch` may follow, and for the files that belong to each.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cargo_metadata::{Package, Target};

use crate::diagnostic::{Result, fault};
use crate::files;
use crate::platform::paths;
use crate::project::{self, ArenaMetadata, Selection, WorkspaceMembers, member};

/// Identifies a problem to `pack`, by its package and if needed its binary.
#[derive(Clone, PartialEq)]
pub struct WatchedProblem {
    pub package: String,
    /// The problem's binary, if its package has several solutions.
    pub binary: Option<String>,
}

impl WatchedProblem {
    pub fn name(&self) -> &str {
        self.binary.as_ref().unwrap_or(&self.package)
    }

    pub fn package_flag(&self) -> Vec<OsString> {
        vec!["-p".into(), self.package.as_str().into()]
    }

    pub fn binary_flag(&self) -> Vec<OsString> {
        self.binary.iter().flat_map(|binary| ["--bin".into(), binary.into()]).collect()
    }
}

pub enum WatchScope {
    /// Watch the problems that the command line and the current folder select.
    Selected(Selection),
    /// Watch every problem of the workspace that `listen` fills, which may not exist yet.
    Round,
}

#[derive(Default)]
pub struct WorkspaceSurvey {
    pub problems: Vec<(WatchedProblem, Vec<PathBuf>)>,
    /// The manifests and folders in which a change may add a problem or a source file.
    pub layout: Vec<PathBuf>,
    /// The workspace's root folder.
    pub root: PathBuf,
    target_folder: PathBuf,
}

impl WorkspaceSurvey {
    pub fn take(scope: &WatchScope) -> Result<Self> {
        let selection = if let WatchScope::Selected(selection) = scope { selection } else { &Selection::default() };
        let manifest = selection.manifest()?;
        let WorkspaceMembers { metadata, inputs } = WorkspaceMembers::around(&manifest)?;
        let root = metadata.workspace_root.as_std_path();
        let mut problems = Vec::new();
        let here = matches!(scope, WatchScope::Selected(_)).then_some(manifest.as_path());
        for package in followed(&metadata.packages, selection, here, root)? {
            problems.extend(problems_of(package, selection, root));
        }
        if problems.is_empty() {
            return Err(
                fault!("there is no problem here to watch").help("start some with `cargo arena listen` or `new`")
            );
        }
        keep_only_own_files(&mut problems);
        let layout = inputs.into_iter().filter(|path| !path.ends_with("Cargo.lock")).collect();
        Ok(Self { problems, layout, root: root.to_owned(), target_folder: metadata.target_directory.clone().into() })
    }

    pub fn is_made_by_cargo(&self, path: &Path) -> bool {
        project::is_made_by_cargo(path, &self.target_folder)
    }

    /// Returns the problem that owns the most recently modified of the files that `counts` accepts. On a tie, the first
    /// problem wins.
    pub fn saved_last(&self, counts: impl Fn(&PathBuf) -> bool) -> Option<&WatchedProblem> {
        let saved = |path: &PathBuf| path.metadata().and_then(|file| file.modified()).unwrap_or(SystemTime::UNIX_EPOCH);
        let dated = self.problems.iter().filter_map(|(choice, files)| {
            let newest = files.iter().filter(|path| counts(path)).map(saved).max()?;
            Some((newest, choice))
        });
        dated.rev().max_by_key(|(newest, _)| *newest).map(|(_, choice)| choice)
    }
}

/// Returns the packages to watch. `here` is the manifest of the current folder, if its package should be preferred.
fn followed<'p>(
    members: &'p [Package],
    selection: &Selection,
    here: Option<&Path>,
    root: &Path,
) -> Result<Vec<&'p Package>> {
    if let Some(name) = &selection.package {
        return project::named_package(&Vec::from_iter(members), name).map(|package| vec![package]);
    }
    let is_runnable = |package: &Package| package.targets.iter().any(|target| selection.allows(target));
    let is_problem =
        |package: &Package| member::is_problem(package) && (is_runnable(package) || !selection.names_program());
    let is_here =
        |package: &Package| Some(package.manifest_path.as_std_path()) == here && member::folder_of(package) != root;
    let preferences: [&dyn Fn(&Package) -> bool; 3] =
        [&|package| is_here(package) && (is_problem(package) || is_runnable(package)), &is_problem, &is_runnable];
    let found = preferences.map(|prefers| members.iter().filter(|package| prefers(package)).collect::<Vec<_>>());
    Ok(found.into_iter().find(|found| !found.is_empty()).unwrap_or_default())
}

fn problems_of(package: &Package, selection: &Selection, root: &Path) -> Vec<(WatchedProblem, Vec<PathBuf>)> {
    let (manifest, name) = (package.manifest_path.as_std_path(), package.name.to_string());
    // A package with invalid metadata is still watched, and `pack` will report the error.
    let Ok(metadata) = ArenaMetadata::read(manifest, &root.join("Cargo.toml")) else {
        let sources = package.targets.iter().flat_map(|target| member::sources(package, target));
        return vec![(WatchedProblem { package: name, binary: None }, sources.chain([manifest.to_owned()]).collect())];
    };
    let solutions = member::solutions(package, &metadata);
    if solutions.len() > 1 && !selection.names_program() && package.default_run.is_none() {
        let of_binary = |target: &&Target| {
            let is_folder = target.src_path.ends_with("main.rs") && !target.src_path.ends_with("src/main.rs");
            let files = if is_folder { member::sources(package, target) } else { vec![target.src_path.clone().into()] };
            (WatchedProblem { package: name.clone(), binary: Some(target.name.clone()) }, files)
        };
        return solutions.iter().map(of_binary).collect();
    }
    let mut files = [vec![manifest.to_owned()], metadata.helper_files()].concat();
    files.extend(package.targets.iter().flat_map(|target| member::sources(package, target)));
    // Source files are watched but their folders are not, or creating a scratch file in one would count as a save.
    files.retain(|file| !file.is_dir());
    for path in metadata.port_and_cases() {
        files.extend(files::list(&path).into_iter().filter(|file| !paths::is_hidden(file)));
        files.push(path);
    }
    vec![(WatchedProblem { package: name, binary: None }, files)]
}

/// Removes the files that several problems share, because saving one does not show which problem the user is working
/// on.
fn keep_only_own_files(problems: &mut [(WatchedProblem, Vec<PathBuf>)]) {
    let mut owners: BTreeMap<PathBuf, usize> = BTreeMap::new();
    for (_, files) in problems.iter_mut() {
        files.sort();
        files.dedup();
        for file in files {
            *owners.entry(file.clone()).or_default() += 1;
        }
    }
    for (_, files) in problems {
        files.retain(|file| owners[file] == 1);
    }
}
