//! The names, folders and settings of one new problem, from which its files are generated.

use std::path::{Path, PathBuf};

use super::template::Template;
use super::workspace::HostWorkspace;
use super::{Languages, ProblemSpec, names};
use crate::diagnostic::Result;
use crate::judge::Judge;
use crate::platform::paths;

#[derive(Clone, Copy, PartialEq)]
pub enum PackageLayout {
    /// The problem's folder is the package, and is a member of an enclosing workspace.
    Member,
    /// The problem's folder is a workspace of its own, with the package in its `solution` subfolder.
    Alone,
}

/// Everything that the files of one new problem are generated from.
pub struct Blueprint<'a> {
    /// The problem's name, which is the stem of its submission files.
    pub name: String,
    pub package: String,
    pub folder: &'a Path,
    /// The folder that holds the package's Cargo.toml: the problem's folder, or its `solution` subfolder.
    pub home: PathBuf,
    pub subject: ProblemSpec<'a>,
    pub languages: Languages,
    /// The judge that hosts the problem's URL, if one is known.
    pub judge: Option<Judge>,
    pub host: &'a HostWorkspace,
    pub template: &'a Template,
}

impl<'a> Blueprint<'a> {
    pub fn new(
        folder: &'a Path,
        layout: PackageLayout,
        subject: ProblemSpec<'a>,
        languages: Languages,
        host: &'a HostWorkspace,
        template: &'a Template,
    ) -> Result<Self> {
        let (name, judge) = match subject {
            ProblemSpec::Class(statement) => (statement.signature.class.clone(), None),
            ProblemSpec::Program(task) => (names::of_folder(folder), host.judge_of(task)?),
        };
        let package = names::of_package(&name, folder, host);
        let home = if layout == PackageLayout::Alone { folder.join("solution") } else { folder.to_owned() };
        Ok(Self { name, package, folder, home, subject, languages, judge, host, template })
    }

    /// Spells a path as the package's Cargo.toml would: relative to the package, with forward slashes.
    pub fn manifest_path_to(&self, path: &Path) -> String {
        paths::for_manifest(path, &self.home)
    }

    pub fn is_rust_program(&self) -> bool {
        matches!(self.subject, ProblemSpec::Program(_)) && self.languages != Languages::Cpp
    }

    /// Returns the path of the C++ solution, if the user is to write one.
    pub fn port(&self) -> Option<PathBuf> {
        let own = self.folder.join("cpp-template").join(paths::file_name(&self.name, "cpp"));
        let port = self.template_port().map_or(own, |port| self.home.join(port));
        matches!(self.languages, Languages::Cpp | Languages::Both).then_some(port)
    }

    pub fn template_port(&self) -> Option<&Path> {
        self.template.port().filter(|_| matches!(self.subject, ProblemSpec::Program(_)))
    }
}
