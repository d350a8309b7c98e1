//! Finds the package to work on, and its binary.

mod config;
mod features;
mod metadata;
mod workspace;

use std::path::{Path, PathBuf};

use cargo_metadata::{Package, Target};

pub use config::{CargoConfig, cfgs_among};
pub use features::Features;
pub use metadata::Settings;
pub use workspace::{Workspace, nearest_manifest};

use crate::diagnostic::{Result, fault};
use crate::judge::Judge;
use crate::problem::Problem;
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

pub struct Project {
    pub workspace: Workspace,
    pub package: Package,
    pub settings: Settings,
    selection: Selection,
}

impl Project {
    pub fn find(selection: &Selection) -> Result<Self> {
        let manifest = match &selection.manifest_path {
            Some(path) => fs_err::canonicalize(path)?,
            None => nearest_manifest(&std::env::current_dir()?).ok_or_else(|| {
                fault!("there is no Cargo.toml in this folder or above it")
                    .help("run this inside a Cargo project, or start one with `cargo arena new DIR`")
            })?,
        };
        let mut workspace = Workspace::load(&manifest, CargoConfig::load()?, Features::default())?;
        let package = choose_package(&workspace, &manifest, selection)?.clone();
        let settings = Settings::read(package.manifest_path.as_std_path(), &workspace.root_manifest())?;
        let features = settings.features().with(&selection.features);
        if features != Features::default() {
            // Features bring in dependencies.
            workspace = Workspace::load(package.manifest_path.as_ref(), workspace.config, features)?;
        }
        Ok(Self { workspace, package, settings, selection: selection.clone() })
    }

    pub fn problem(&self) -> Result<Problem> {
        // In a contest package, each binary is a problem of its own.
        let chosen = self.selection.bin.as_deref().or(self.selection.example.as_deref());
        self.settings.problem(&self.package.name, chosen)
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
        let mut paths = self.workspace.files_read();
        paths.extend(crate::judge::personal_file());
        paths.extend(self.settings.helper_files().into_iter().chain(self.settings.files_in_commands()));
        paths.extend(self.package.targets.iter().map(|target| target.src_path.clone().into()));
        if let Ok(problem) = self.problem() {
            paths.extend(problem.written_port().cloned());
            paths.extend(crate::files::list(&problem.cases).into_iter().chain([problem.cases]));
        }
        paths
    }

    pub fn has_program(&self) -> bool {
        self.selection.example.is_some() || !self.solutions().is_empty()
    }

    /// The binaries that are not one of the problem's helper programs.
    fn solutions(&self) -> Vec<&Target> {
        let helpers = self.settings.helper_files();
        let is_helper = |target: &Target| helpers.iter().any(|helper| helper == target.src_path.as_std_path());
        self.package.targets.iter().filter(|target| target.is_bin() && !is_helper(target)).collect()
    }

    /// The program to submit.
    pub fn target(&self) -> Result<&Target> {
        let Selection { bin, example, .. } = &self.selection;
        let found = match (example, bin.as_ref().or(self.package.default_run.as_ref())) {
            (Some(name), _) => self.package.targets.iter().filter(|t| t.is_example() && t.name == *name).collect(),
            (None, Some(name)) => self.package.targets.iter().filter(|t| t.is_bin() && t.name == *name).collect(),
            (None, None) => self.solutions(),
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

fn choose_package<'w>(workspace: &'w Workspace, manifest: &Path, selection: &Selection) -> Result<&'w Package> {
    let members = workspace.metadata.workspace_packages();
    let choices =
        |packages: &[&Package]| format!("choose one of: {}", listed(packages.iter().map(|p| format!("-p {}", p.name))));
    if let Some(name) = &selection.package {
        let named = members.iter().find(|package| package.name == name);
        return named.copied().ok_or_else(|| fault!("this workspace has no package `{name}`").help(choices(&members)));
    }
    let is_wanted = |target: &Target| match (&selection.example, &selection.bin) {
        (Some(name), _) => target.is_example() && target.name == *name,
        (None, Some(name)) => target.is_bin() && target.name == *name,
        (None, None) => target.is_bin(),
    };
    let is_named = selection.bin.is_some() || selection.example.is_some();
    let runnable = |package: &Package| package.targets.iter().any(is_wanted);
    let described = |package: &Package| package.metadata.get("arena").is_some() && (!is_named || runnable(package));
    let here = |package: &Package| package.manifest_path == manifest;
    let defaults = &workspace.metadata.workspace_default_members;
    let is_default = |package: &Package| defaults.is_available() && defaults.contains(&package.id);
    let preferences: [&dyn Fn(&Package) -> bool; 7] = [
        &|package| here(package) && described(package),
        // With several problems about, the package that the user stands in is the better guess.
        &|package| here(package) && runnable(package) && members.iter().filter(|p| described(p)).count() != 1,
        &described,
        &|package| is_default(package) && runnable(package),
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
