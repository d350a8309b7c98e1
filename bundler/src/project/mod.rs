//! Finds the package to work on, and its binary.

mod build_settings;
mod config;
mod features;
pub mod member;
mod metadata;
mod selection;
mod workspace;

use std::path::PathBuf;

use cargo_metadata::{Package, Target};

pub use build_settings::CodegenOptions;
pub use config::{CargoConfig, cfgs_among};
pub use features::Features;
pub use metadata::{ArenaMetadata, SharedTable};
use selection::choose_package;
pub use selection::{Selection, named_package};
pub use workspace::{Workspace, WorkspaceMembers, is_made_by_cargo, nearest_manifest};

use crate::diagnostic::{Result, fault};
use crate::files::{self, journal};
use crate::host::user_config;
use crate::judge::Judge;
use crate::problem::Problem;
use crate::problem::statement::input::FORMAT_FILE;
use crate::text::wording::listed;

pub struct Project {
    pub workspace: Workspace,
    pub package: Package,
    pub metadata: ArenaMetadata,
    selection: Selection,
}

impl Project {
    pub fn find(selection: &Selection) -> Result<Self> {
        let manifest = selection.manifest()?;
        let mut workspace = Workspace::load(&manifest, CargoConfig::load()?, Features::default())?;
        let package = choose_package(&workspace, &manifest, selection)?.clone();
        let metadata = ArenaMetadata::read(package.manifest_path.as_std_path(), &workspace.root_manifest())?;
        let features = metadata.features().with(&selection.features);
        if features != Features::default() {
            // The workspace is loaded again with the features, because they can add dependencies.
            workspace = Workspace::load(package.manifest_path.as_ref(), workspace.config, features)?;
        }
        for path in workspace.description() {
            journal::note(&path);
        }
        Ok(Self { workspace, package, metadata, selection: selection.clone() })
    }

    /// Builds the problem that the package describes. The `judge`'s profile supplies what the metadata leaves out.
    pub fn problem(&self, judge: &Judge) -> Result<Problem> {
        // In a package that holds a whole contest, each binary is a problem of its own.
        let chosen = self.selection.bin.as_deref().or(self.selection.example.as_deref());
        let whereabouts = member::whereabouts(&self.package, self.target().ok());
        let mut problem = self.metadata.problem(&self.package.name, chosen, &whereabouts, judge)?;
        problem.format_file = problem.class().is_none().then(|| self.format_file(&whereabouts.names));
        Ok(problem)
    }

    /// Returns the path of the file that describes the input format: `NAME.format.txt`, where NAME is one of the
    /// `names` that the program goes by, or plain `format.txt` if the program is the package's only solution.
    fn format_file(&self, names: &[String]) -> PathBuf {
        let home = member::folder_of(&self.package);
        let mut files: Vec<PathBuf> = names.iter().map(|name| home.join(format!("{name}.{FORMAT_FILE}"))).collect();
        let is_alone = self.selection.example.is_none() && member::solutions(&self.package, &self.metadata).len() <= 1;
        let usual = files.first().filter(|_| !is_alone).cloned().unwrap_or(home.join(FORMAT_FILE));
        files.push(usual.clone());
        files.into_iter().find(|file| files::is_file(file)).unwrap_or(usual)
    }

    /// Returns the `requested` judge's profile, or else that of the metadata's judge, or else an empty profile.
    pub fn judge(&self, requested: Option<&str>) -> Result<Judge> {
        self.metadata.judge(requested)
    }

    /// Returns the profile of the built-in `arena` judge, with the project's overrides.
    pub fn arena(&self) -> Result<Judge> {
        self.judge(Some("arena"))
    }

    /// Returns the project's files that the tool reads, other than the submissions' sources: manifests, configuration,
    /// helper programs and cases.
    pub fn files_read(&self) -> Vec<PathBuf> {
        let mut paths = self.workspace.description();
        let targets = self.workspace.metadata.packages.iter().flat_map(|package| &package.targets);
        paths.extend(targets.map(|target| target.src_path.clone().into()));
        paths.extend(user_config::judges_file());
        paths.extend(self.metadata.helper_files().into_iter().chain(self.metadata.files_in_commands()));
        if let Ok(problem) = self.problem(&Judge::default()) {
            paths.extend(problem.written_port().cloned());
            paths.extend(problem.format_file);
            paths.extend(problem.samples.suite.map(|suite| suite.path));
            for folder in problem.samples.folders.into_iter().chain([problem.cases]) {
                paths.extend(files::list(&folder));
                paths.push(folder);
            }
        }
        paths
    }

    pub fn has_program(&self) -> bool {
        self.selection.example.is_some() || !member::solutions(&self.package, &self.metadata).is_empty()
    }

    /// Returns the binary or example to submit. Fails if there is none, or several could be meant.
    pub fn target(&self) -> Result<&Target> {
        let Selection { bin, example, .. } = &self.selection;
        let meant = Selection { bin: bin.clone().or(self.package.default_run.clone()), ..self.selection.clone() };
        let found = if meant.names_program() {
            self.package.targets.iter().filter(|target| meant.allows(target)).collect()
        } else {
            member::solutions(&self.package, &self.metadata)
        };
        if let [only] = found[..] {
            return Ok(only);
        }
        let flag = |target: &Target| format!("--{} {}", if target.is_bin() { "bin" } else { "example" }, target.name);
        let candidates = listed(self.package.targets.iter().filter(|t| t.is_bin() || t.is_example()).map(flag));
        let error = match example.as_ref().or(bin.as_ref()) {
            Some(name) => fault!("package `{}` has no program called `{name}`", self.package.name),
            None if found.is_empty() => fault!("package `{}` has no binary", self.package.name),
            None => fault!("package `{}` has several binaries", self.package.name),
        };
        Err(error.help(if candidates.is_empty() {
            "add src/main.rs".into()
        } else {
            format!("choose one of: {candidates}")
        }))
    }
}
