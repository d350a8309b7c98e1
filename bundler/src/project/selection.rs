//! Chooses the package and the program that the user means, from the command line and the current folder.

use std::path::{Path, PathBuf};

use cargo_metadata::{Package, Target};

use super::{Features, Workspace, member, nearest_manifest};
use crate::diagnostic::{Result, fault};
use crate::platform::paths;
use crate::text::wording::listed;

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
            Some(path) => Ok(paths::canonical(path)?),
            None => nearest_manifest(&std::env::current_dir()?).ok_or_else(|| {
                fault!("there is no Cargo.toml in this folder or above it")
                    .help("run this inside a Cargo project, or start one with `cargo arena new DIR`")
            }),
        }
    }

    pub fn names_program(&self) -> bool {
        self.bin.is_some() || self.example.is_some()
    }

    /// Returns whether `target` matches `--bin` or `--example`. If neither flag was passed, any binary matches.
    pub fn allows(&self, target: &Target) -> bool {
        match (&self.example, &self.bin) {
            (Some(name), _) => target.is_example() && target.name == *name,
            (None, Some(name)) => target.is_bin() && target.name == *name,
            (None, None) => target.is_bin(),
        }
    }
}

fn choices(packages: &[&Package]) -> String {
    format!("choose one of: {}", listed(packages.iter().map(|package| format!("-p {}", package.name))))
}

pub fn named_package<'w>(members: &[&'w Package], name: &str) -> Result<&'w Package> {
    let named = members.iter().copied().find(|package| package.name == name);
    named.ok_or_else(|| fault!("this workspace has no package `{name}`").help(choices(members)))
}

pub fn choose_package<'w>(workspace: &'w Workspace, manifest: &Path, selection: &Selection) -> Result<&'w Package> {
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
        // The current folder's package wins even without metadata or cases, unless exactly one member has problem
        // metadata, which the next rule then picks.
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
