//! Reads `[package.metadata.arena]`, the table in Cargo.toml that describes a contest problem.

mod class;
mod problem;
mod reference;
mod tables;

use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::Spanned;

use super::features::Features;
use crate::diagnostic::{Result, SourceLocation};
use crate::files;
use crate::judge::Judge;
use crate::problem::case_files::CASES;
pub use tables::SharedTable;
use tables::{HelperEntry, Manifest, RootManifest, Table};

const FIX: &str = "fix the arena metadata; `cargo arena new` writes a commented example";

/// A package's `[package.metadata.arena]` table, with the settings that it inherits from its workspace.
pub struct ArenaMetadata {
    manifest: PathBuf,
    text: String,
    /// The byte range of the metadata table in the manifest's text, if the manifest has one.
    span: Option<Range<usize>>,
    table: Table,
    shared: SharedTable,
    root: PathBuf,
}

impl SharedTable {
    pub fn read(root_manifest: &Path) -> Result<Self> {
        let root: RootManifest = files::parse_toml(root_manifest, &files::read_text(root_manifest)?)?;
        Ok(root.workspace.and_then(|workspace| workspace.metadata?.arena).unwrap_or_default())
    }
}

impl ArenaMetadata {
    pub fn read(manifest: &Path, root_manifest: &Path) -> Result<Self> {
        let text = files::read_text(manifest)?;
        let own: Manifest = files::parse_toml(manifest, &text).map_err(|error| error.help(FIX))?;
        let table = own.package.and_then(|package| package.metadata?.arena);
        Ok(Self {
            manifest: manifest.to_owned(),
            text,
            span: table.as_ref().map(Spanned::span),
            table: table.map(Spanned::into_inner).unwrap_or_default(),
            shared: SharedTable::read(root_manifest)?,
            root: root_manifest.with_file_name(""),
        })
    }

    pub fn judge(&self, requested: Option<&str>) -> Result<Judge> {
        let own = self.table.judge.as_ref().filter(|_| requested.is_none());
        let Some(name) = requested.or(own.map(|name| name.as_ref().as_str())).or(self.shared.judge.as_deref()) else {
            return Ok(Judge::default());
        };
        Judge::named(name, &[&self.shared.judges, &self.table.judges])
            .map_err(|error| error.at(own.map(|n| self.place(n.span()))))
    }

    pub fn features(&self) -> Features {
        let listed = self.table.features.as_ref().or(self.shared.features.as_ref());
        let has_default = self.table.default_features.or(self.shared.default_features).unwrap_or(true);
        Features { listed: listed.cloned().unwrap_or_default(), all: false, no_default: !has_default }
    }

    pub fn include_folders(&self) -> Vec<PathBuf> {
        let shared = self.shared.include.iter().map(|folder| self.root.join(folder));
        self.table.include.iter().map(|folder| self.path(folder)).chain(shared).collect()
    }

    /// Returns the paths of the problem's C++ file, if the metadata names one, and of its folder of saved cases.
    pub fn port_and_cases(&self) -> Vec<PathBuf> {
        let cases = self.table.cases.as_ref().map_or(Path::new(CASES), |cases| cases.as_ref());
        self.table.cpp.iter().map(|port| port.as_ref().as_path()).chain([cases]).map(|path| self.path(path)).collect()
    }

    /// Returns the problem's title and the URL of its page, which `listen` records when it receives the problem.
    pub fn title_and_url(&self) -> (Option<&str>, Option<&str>) {
        (self.table.title.as_deref(), self.table.url.as_deref())
    }

    /// Returns the command that submits to the judge, and the manifest that sets it: the package's or the workspace's.
    pub fn submit(&self) -> Option<(&[String], PathBuf)> {
        let shared = self.shared.submit.as_deref().map(|words| (words, self.root.join("Cargo.toml")));
        self.table.submit.as_deref().map(|words| (words, self.manifest.clone())).or(shared)
    }

    pub fn cpp_standard(&self) -> Option<u32> {
        self.table.cpp_standard
    }

    /// Returns the path of the Rust function that solves a class problem. The tests call it by this path, so shaking
    /// keeps it even if `main` does not use the path.
    pub fn function(&self) -> Option<&str> {
        self.table.function.as_ref().map(|function| function.as_ref().as_str())
    }

    pub fn function_place(&self) -> Option<SourceLocation> {
        self.table.function.as_ref().map(|function| self.place(function.span()))
    }

    fn helper_entries(&self) -> impl Iterator<Item = &HelperEntry> {
        let Table { interactor, generator, generators, validator, checker, reference, .. } = &self.table;
        let single = [interactor, generator, validator, checker, &reference.generator].into_iter();
        single.flatten().chain(generators).map(Spanned::as_ref)
    }

    /// Returns the source files of the reference solution and of the helper programs that the metadata names by path.
    pub fn helper_files(&self) -> Vec<PathBuf> {
        self.named_helper_files().chain(self.reference_file()).collect()
    }

    fn named_helper_files(&self) -> impl Iterator<Item = PathBuf> {
        self.helper_entries()
            .filter_map(|entry| if let HelperEntry::File(path) = entry { Some(self.path(path)) } else { None })
    }

    /// Returns every word of the helper programs' commands as a path, because any of them may name a file of the
    /// user's.
    pub fn files_in_commands(&self) -> Vec<PathBuf> {
        let commands = self
            .helper_entries()
            .filter_map(|entry| if let HelperEntry::Command(words) = entry { Some(words) } else { None });
        commands.flatten().map(|word| self.path(word.as_ref())).collect()
    }

    fn path(&self, relative: &Path) -> PathBuf {
        path_clean::clean(self.manifest.with_file_name("").join(relative))
    }

    fn place(&self, span: Range<usize>) -> SourceLocation {
        SourceLocation { column: None, ..SourceLocation::offset(&self.manifest, &self.text, span.start) }
    }
}
