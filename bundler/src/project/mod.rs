//! Finds the package to work on, and its binary.

mod config;
mod features;
pub mod member;
mod metadata;
mod workspace;

use std::path::{Path, PathBuf};

use cargo_metadata::{Package, Target};

pub use config::{CargoConfig, cfgs_among};
pub use features::Features;
pub use metadata::{Settings, SharedTable};
pub use workspace::{Members, Workspace, nearest_manifest};

use crate::diagnostic::{Result, fault};
use crate::judge::Judge;
use crate::problem::Problem;
use crate::reads;
use crate::wording::listed;

/// What the command line says about which package and program are meant.
#[derive(Clone, Default)]
pub struct Selection {
    pub manifest_path: Option<PathBuf>,
    pub package: Option<String>,
    pub bin: Option<String>,
    pub example: Option<String>,
    pub features: Features,
}

impl Selection {
    pub fn manifest(&self) -> Result<PathBuf> {
        match &self.manifest_path {
            Some(path) => Ok(fs_err::canonicalize(path)?),
            None => nearest_manifest(&std::env::current_dir()?).ok_or_else(|| {
                fault!("there is no Cargo.toml in this folder or above it")
                    .help("run this inside a Cargo project, or start one with `cargo arena new DIR`")
            }),
        }
    }

    pub fn names_program(&self) -> bool {
        self.bin.is_some() || self.example.is_some()
    }

    /// Whether this could be the program that is meant.
    pub fn allows(&self, target: &Target) -> bool {
        match (&self.example, &self.bin) {
            (Some(name), _) => target.is_example() && target.name == *name,
            (None, Some(name)) => target.is_bin() && target.name == *name,
            (None, None) => target.is_bin(),
        }
    }
}

pub struct Project {
    pub workspace: Workspace,
    pub package: Package,
    pub settings: Settings,
    selection: Selection,
}

impl Project {
    pub fn find(selection: &Selection) -> Result<Self> {
        let manifest = selection.manifest()?;
        let mut workspace = Workspace::load(&manifest, CargoConfig::load()?, Features::default())?;
        let package = choose_package(&workspace, &manifest, selection)?.clone();
        let settings = Settings::read(package.manifest_path.as_std_path(), &workspace.root_manifest())?;
        let features = settings.features().with(&selection.features);
        if features != Features::default() {
            // Features bring in dependencies.
            workspace = Workspace::load(package.manifest_path.as_ref(), workspace.config, features)?;
        }
        for path in workspace.description() {
            reads::note(&path);
        }
        Ok(Self { workspace, package, settings, selection: selection.clone() })
    }

    pub fn problem(&self) -> Result<Problem> {
        // In a contest package, each binary is a problem of its own.
        let chosen = self.selection.bin.as_deref().or(self.selection.example.as_deref());
        self.settings.problem(&self.package.name, chosen, &member::whereabouts(&self.package, self.target().ok()))
    }

    /// The judge that was `asked` for, or the metadata's, or one of which nothing is known.
    pub fn judge(&self, asked: Option<&str>) -> Result<Judge> {
        self.settings.judge(asked)
    }

    /// The arena's profile, with the project's changes to it.
    pub fn arena(&self) -> Result<Judge> {
        self.judge(Some("arena"))
    }

    /// What the tool reads of the project, beside the sources of its submissions.
    pub fn files_read(&self) -> Vec<PathBuf> {
        let mut paths = self.workspace.description();
        let targets = self.workspace.metadata.packages.iter().flat_map(|package| &package.targets);
        paths.extend(targets.map(|target| target.src_path.clone().into()));
        paths.extend(crate::personal::judges_file());
        paths.extend(self.settings.helper_files().into_iter().chain(self.settings.files_in_commands()));
        if let Ok(problem) = self.problem() {
            paths.extend(problem.written_port().cloned());
            paths.extend(problem.samples.suite.map(|suite| suite.path));
            for folder in problem.samples.folders.into_iter().chain([problem.cases]) {
                paths.extend(crate::files::list(&folder));
                paths.push(folder);
            }
        }
        paths
    }

    pub fn has_program(&self) -> bool {
        self.selection.example.is_some() || !member::solutions(&self.package, &self.settings).is_empty()
    }

    /// The program to submit.
    pub fn target(&self) -> Result<&Target> {
        let Selection { bin, example, .. } = &self.selection;
        let found = match (example, bin.as_ref().or(self.package.default_run.as_ref())) {
            (Some(name), _) => self.package.targets.iter().filter(|t| t.is_example() && t.name == *name).collect(),
            (None, Some(name)) => self.package.targets.iter().filter(|t| t.is_bin() && t.name == *name).collect(),
            (None, None) => member::solutions(&self.package, &self.settings),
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

fn choices(packages: &[&Package]) -> String {
    format!("choose one of: {}", listed(packages.iter().map(|package| format!("-p {}", package.name))))
}

pub fn named_package<'w>(members: &[&'w Package], name: &str) -> Result<&'w Package> {
    let named = members.iter().copied().find(|package| package.name == name);
    named.ok_or_else(|| fault!("this workspace has no package `{name}`").help(choices(members)))
}

fn choose_package<'w>(workspace: &'w Workspace, manifest: &Path, selection: &Selection) -> Result<&'w Package> {
    let members = workspace.metadata.workspace_packages();
    if let Some(name) = &selection.package {
        return named_package(&members, name);
    }
    let runnable = |package: &Package| package.targets.iter().any(|target| selection.allows(target));
    let described =
        |package: &Package| member::has_metadata(package) && (!selection.names_program() || runnable(package));
    let has_cases = |package: &Package| runnable(package) && member::is_problem(package);
    let here = |package: &Package| package.manifest_path == manifest;
    let defaults = &workspace.metadata.workspace_default_members;
    let is_default = |package: &Package| defaults.is_available() && defaults.contains(&package.id);
    let preferences: [&dyn Fn(&Package) -> bool; 8] = [
        &|package| here(package) && (described(package) || has_cases(package)),
        // With several problems about, the package that the user stands in is the better guess.
        &|package| here(package) && runnable(package) && members.iter().filter(|p| described(p)).count() != 1,
        &described,
        &|package| is_default(package) && runnable(package),
        &has_cases,
        &runnable,
        &here,
        &|_| true,
    ];
    let matching = |test: &&dyn Fn(&Package) -> bool| members.iter().copied().filter(|p| test(p)).collect::<Vec<_>>();
    match preferences.iter().map(matching).find(|found| !found.is_empty()).unwrap_or_default()[..] {
        [only] => Ok(only),
        [] => Err(fault!("this workspace has no package").help("start one with `cargo arena new DIR`")),
        ref several => Err(fault!("this workspace has several packages that could be meant").help(choices(several))),
    }
}
