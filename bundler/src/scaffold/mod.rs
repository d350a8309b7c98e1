//! Creates the Cargo packages of new problems, with their metadata, samples and starter code.

mod blueprint;
mod class_code;
mod identity;
mod manifest;
mod metadata;
mod names;
mod package;
mod program_code;
mod round;
mod template;
mod workspace;

use std::fs::Permissions;
use std::path::{Path, PathBuf};

use path_clean::PathClean;
pub use round::{Arrival, Round};

use crate::diagnostic::{Diagnostic, Result, fault};
use crate::files::{self, Staged};
use crate::platform::paths;
use crate::problem::statement::ClassStatement;
use crate::problem::task::Task;
use blueprint::{Blueprint, PackageLayout};
use template::Template;
use workspace::HostWorkspace;

/// The message that starter code fails with until the user replaces it with a solution.
pub const UNSOLVED: &str = "not solved yet";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Languages {
    Rust,
    Cpp,
    Both,
    /// Rust, with the C++ derived from it.
    #[value(skip)]
    Derived,
}

/// What a new package is generated from: a class problem's statement, or a standard-input problem's description.
#[derive(Clone, Copy)]
pub enum ProblemSpec<'a> {
    Class(&'a ClassStatement),
    Program(&'a Task),
}

/// The user's choices for new problems: the languages to solve them in, and the template to start from.
pub struct Recipe {
    pub languages: Languages,
    /// The template that `--template` names, which overrides the configured default.
    pub template: Option<PathBuf>,
}

#[derive(Clone)]
pub struct NewFile {
    pub path: PathBuf,
    content: Vec<u8>,
    /// The permissions of the template file that this is a copy of, or `None` for the default permissions.
    permissions: Option<Permissions>,
}

impl NewFile {
    fn new(path: PathBuf, content: impl Into<Vec<u8>>) -> Self {
        Self { path, content: content.into(), permissions: None }
    }
}

/// Everything that creating some problems would write to disk. Its paths are absolute.
#[derive(Default)]
pub struct ScaffoldPlan {
    /// The root folder of the workspace that the problems belong to.
    pub root: PathBuf,
    pub files: Vec<NewFile>,
    /// The existing workspace's manifest with the new members added, if it has to change.
    pub edit: Option<NewFile>,
    /// The source files in which the user is to write the solutions.
    pub to_solve: Vec<PathBuf>,
    pub notes: Vec<String>,
}

/// Plans a new problem in each of the folders. A single problem outside any workspace gets a workspace of its own.
pub fn plan(folders: &[PathBuf], subject: ProblemSpec<'_>, recipe: &Recipe) -> Result<ScaffoldPlan> {
    folders.iter().try_for_each(|folder| files::refuse_device(folder))?;
    let folders = folders.iter().map(|folder| Ok(std::path::absolute(folder)?.clean())).collect::<Result<Vec<_>>>()?;
    for (index, folder) in folders.iter().enumerate() {
        if folder.join("Cargo.toml").exists() {
            return Err(exists(&folder.join("Cargo.toml")));
        }
        if let Some(other) =
            folders[..index].iter().find(|other| other.starts_with(folder) || folder.starts_with(other))
        {
            let (one, other) = (paths::shown(folder), paths::shown(other));
            return Err(fault!("{other} and {one} overlap").help("give each problem a folder of its own"));
        }
    }
    let (host, layout) = match (HostWorkspace::of_all(&folders)?, &folders[..]) {
        (Some(host), _) => (host, PackageLayout::Member),
        (None, [only]) => (HostWorkspace::starting_at(only)?, PackageLayout::Alone),
        (None, _) => (HostWorkspace::starting_at(&shared_root(&folders)?)?, PackageLayout::Member),
    };
    plan_in(host, layout, &folders, subject, recipe)
}

fn plan_in(
    mut host: HostWorkspace,
    layout: PackageLayout,
    folders: &[PathBuf],
    subject: ProblemSpec<'_>,
    recipe: &Recipe,
) -> Result<ScaffoldPlan> {
    let (template, mut plan) =
        (Template::chosen(recipe, &host)?, ScaffoldPlan { root: host.root(), ..ScaffoldPlan::default() });
    for folder in folders {
        let blueprint = Blueprint::new(folder, layout, subject, recipe.languages, &host, &template)?;
        blueprint.add_to(&mut plan)?;
        let Blueprint { home, package, .. } = blueprint;
        host.add_member(&home, package)?;
    }
    plan.notes.extend(template.share_with(&mut host));
    plan.notes.dedup();
    host.add_to(&mut plan)?;
    for NewFile { path, .. } in &plan.files {
        let file_above = path.ancestors().skip(1).find(|above| above.is_file());
        if let Some(blocked) = file_above.or(path.symlink_metadata().is_ok().then_some(path)) {
            return Err(exists(blocked));
        }
    }
    Ok(plan)
}

/// Chooses the root of a new workspace: the folders' common parent, or else the current folder if it contains them all.
fn shared_root(folders: &[PathBuf]) -> Result<PathBuf> {
    let here = std::env::current_dir()?;
    let parent = folders[0].parent().filter(|parent| folders.iter().all(|folder| folder.parent() == Some(parent)));
    let root = parent.or(folders.iter().all(|folder| folder.starts_with(&here)).then_some(&here));
    root.map(Path::to_owned).ok_or_else(|| {
        fault!("these folders are too far apart for one workspace").help("put them side by side, or start each alone")
    })
}

fn exists(path: &Path) -> Diagnostic {
    fault!("{} already exists, so nothing was written", paths::shown(path)).help("choose another folder")
}

impl ScaffoldPlan {
    /// Adds a file to the plan, replacing any earlier file at the same path.
    fn put(&mut self, file: NewFile) {
        self.files.retain(|earlier| earlier.path != file.path);
        self.files.push(file);
    }

    /// Writes the planned files. Each manifest is written after its package's other files, so that Cargo never sees
    /// half a package. The first problem is written last, because `watch` starts on the most recently modified problem.
    pub fn write(&self) -> Result<()> {
        let mut files: Vec<&NewFile> = self.files.iter().rev().chain(&self.edit).collect();
        files.sort_by_key(|file| (file.path.ends_with("Cargo.toml"), file.path.parent() == Some(&self.root)));
        let mut staged = Vec::new();
        for NewFile { path, content, permissions } in files {
            let file = Staged::new(path, content)?;
            if let Some(permissions) = permissions {
                file.set_permissions(permissions.clone())?;
            }
            staged.push(file);
        }
        staged.into_iter().try_for_each(Staged::commit)
    }
}
