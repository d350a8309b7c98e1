//! The Cargo workspace that new problems join, or start.

use std::path::{Path, PathBuf};

use cargo_metadata::Package;
use toml_edit::{Array, DocumentMut, Item, Table};

use super::{NewFile, ScaffoldPlan};
use crate::diagnostic::{Result, fault};
use crate::files;
use crate::host::user_config;
use crate::judge::Judge;
use crate::platform::paths;
use crate::problem::task::Task;
use crate::project::{SharedTable, WorkspaceMembers, member};

const NEW_WORKSPACE: &str = "[workspace]\nmembers = []\nresolver = \"2\"\n";

#[derive(Clone, Copy, PartialEq)]
enum ManifestState {
    New,
    Unchanged,
    Edited,
}

pub struct HostWorkspace {
    pub manifest: PathBuf,
    document: DocumentMut,
    state: ManifestState,
    packages: Vec<String>,
    /// The name and folder of each of the user's library crates, which new problems get as dependencies.
    pub libraries: Vec<(String, PathBuf)>,
}

impl HostWorkspace {
    /// Returns the existing workspace that a package in `folder` would belong to, if there is one.
    pub fn around(folder: &Path) -> Result<Option<Self>> {
        Self::manifest_around(folder)?.map(Self::read).transpose()
    }

    /// Returns the existing workspace that packages in all the `folders` would belong to. Fails if they would not all
    /// belong to the same one.
    pub fn of_all(folders: &[PathBuf]) -> Result<Option<Self>> {
        let first = Self::manifest_around(&folders[0])?;
        for folder in &folders[1..] {
            if Self::manifest_around(folder)? != first {
                let (one, other) = (paths::shown(&folders[0]), paths::shown(folder));
                return Err(fault!("{one} and {other} are not in the same workspace").help("start each alone"));
            }
        }
        first.map(Self::read).transpose()
    }

    /// Starts a workspace at `root`. If a standalone package is already there, it becomes the workspace's first member.
    pub fn starting_at(root: &Path) -> Result<Self> {
        let manifest = root.join("Cargo.toml");
        if manifest.exists() {
            return Self::read(manifest);
        }
        let document = NEW_WORKSPACE.parse().expect("valid TOML");
        Ok(Self { manifest, document, state: ManifestState::New, packages: Vec::new(), libraries: Vec::new() })
    }

    fn manifest_around(folder: &Path) -> Result<Option<PathBuf>> {
        for root in folder.ancestors().skip(1).filter(|above| above.join("Cargo.toml").is_file()) {
            let document = files::read_document(&root.join("Cargo.toml"))?;
            if document.contains_key("workspace") {
                let is_excluded = entries(&document, "exclude").any(|excluded| folder.starts_with(root.join(excluded)));
                return Ok((!is_excluded).then(|| root.join("Cargo.toml")));
            }
        }
        Ok(None)
    }

    fn read(manifest: PathBuf) -> Result<Self> {
        let document = files::read_document(&manifest)?;
        let mut host =
            Self { manifest, document, state: ManifestState::Unchanged, packages: Vec::new(), libraries: Vec::new() };
        // Cargo refuses to describe a workspace that has no member yet.
        if host.has_members() {
            host.register_members(&WorkspaceMembers::around(&host.manifest)?.metadata.packages);
        }
        host.register_shared_libraries();
        Ok(host)
    }

    fn has_members(&self) -> bool {
        let root = glob::Pattern::escape(&self.root().to_string_lossy());
        let exists = |member| glob::glob(&format!("{root}/{member}")).is_ok_and(|mut found| found.next().is_some());
        self.document.contains_key("package") || entries(&self.document, "members").any(exists)
    }

    fn register_members(&mut self, members: &[Package]) {
        let problems: Vec<&str> =
            members.iter().filter(|package| member::is_problem(package)).map(|package| package.name.as_str()).collect();
        for package in members {
            let is_of_a_problem = problems.contains(&package.name.as_str())
                || package.dependencies.iter().any(|used| problems.contains(&used.name.as_str()));
            if package.targets.iter().any(|target| target.is_lib()) && !is_of_a_problem {
                self.libraries.push((package.name.to_string(), member::folder_of(package).to_owned()));
            }
            self.packages.push(package.name.to_string());
        }
    }

    fn register_shared_libraries(&mut self) {
        let mut found = Vec::new();
        let shared = self.shared(&["dependencies"]).and_then(Item::as_table_like);
        for (name, entry) in shared.iter().flat_map(|table| table.iter()) {
            let is_new = entry.get("package").is_none() && self.libraries.iter().all(|(known, _)| known != name);
            if let Some(path) = entry.get("path").and_then(Item::as_str).filter(|_| is_new) {
                found.push((name.to_owned(), path_clean::clean(self.root().join(path))));
            }
        }
        self.libraries.extend(found);
    }

    pub fn root(&self) -> PathBuf {
        self.manifest.with_file_name("")
    }

    /// Returns the item at this path of keys under the root manifest's `[workspace]` table.
    pub fn shared(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter().try_fold(self.document.get("workspace")?, |item, key| item.get(key))
    }

    pub fn settings(&self) -> Result<SharedTable> {
        if self.state == ManifestState::New { Ok(SharedTable::default()) } else { SharedTable::read(&self.manifest) }
    }

    pub fn template(&self) -> Result<Option<PathBuf>> {
        Ok(self.settings()?.template.and_then(|written| user_config::path_in(&self.manifest, &written)))
    }

    pub fn judge_of(&self, task: &Task) -> Result<Option<Judge>> {
        task.url.as_ref().map_or(Ok(None), |url| Judge::at_address(url, &[&self.settings()?.judges]))
    }

    pub fn has_package(&self, name: &str) -> bool {
        let mut known = self.packages.iter().chain(self.libraries.iter().map(|(name, _)| name));
        known.any(|known| known.replace('_', "-") == name)
    }

    /// Adds `folder` to `workspace.members`, unless a glob there already matches it.
    pub fn add_member(&mut self, folder: &Path, package: String) -> Result<()> {
        self.packages.push(package);
        let member = paths::for_manifest(folder, &self.root());
        let options = glob::MatchOptions { require_literal_separator: true, ..Default::default() };
        let covers = |pattern: &str| {
            let pattern = glob::Pattern::new(&path_clean::clean(pattern).to_string_lossy());
            pattern.is_ok_and(|pattern| pattern.matches_with(&member, options))
        };
        if entries(&self.document, "members").any(covers) {
            return Ok(());
        }
        let workspace = self.document.entry("workspace").or_insert(Item::Table(Table::new())).as_table_like_mut();
        let members = workspace.and_then(|table| table.entry("members").or_insert(Array::new().into()).as_array_mut());
        let members = members.ok_or_else(|| fault!("`members` in {} is not a list", paths::shown(&self.manifest)))?;
        let gap = match members.iter().last().map(|last| last.decor().prefix()?.as_str()?.rsplit_once('\n')) {
            Some(Some((_, indent))) => format!("\n{indent}"),
            Some(None) => " ".into(),
            None => String::new(),
        };
        members.push_formatted(toml_edit::Value::from(glob::Pattern::escape(&member)).decorated(gap, ""));
        if self.state == ManifestState::Unchanged {
            self.state = ManifestState::Edited;
        }
        Ok(())
    }

    /// Adds a top-level table to the root manifest, but only if the workspace is new. Returns whether the manifest now
    /// has a table of that name.
    pub fn adopt_table(&mut self, key: &str, table: Item) -> bool {
        if self.state == ManifestState::New {
            self.document.insert(key, table);
        }
        self.document.contains_key(key)
    }

    pub fn add_to(self, plan: &mut ScaffoldPlan) -> Result<()> {
        let (text, ignored) = (self.document.to_string(), self.manifest.with_file_name(".gitignore"));
        match self.state {
            ManifestState::Unchanged => {}
            ManifestState::New => {
                plan.put(NewFile::new(self.manifest, text));
                if !ignored.exists() && plan.files.iter().all(|file| file.path != ignored) {
                    plan.put(NewFile::new(ignored, "/target\n"));
                }
            }
            ManifestState::Edited => {
                // The edited manifest keeps the original's line ends and byte order mark.
                let original = files::read_bytes(&self.manifest)?;
                let text = text.replace('\n', if original.contains(&b'\r') { "\r\n" } else { "\n" });
                let mark = if original.starts_with("\u{feff}".as_bytes()) { "\u{feff}" } else { "" };
                plan.edit = Some(NewFile::new(self.manifest, format!("{mark}{text}")));
            }
        }
        Ok(())
    }
}

fn entries<'d>(manifest: &'d DocumentMut, key: &str) -> impl Iterator<Item = &'d str> {
    let list = manifest.get("workspace").and_then(|workspace| workspace.get(key)?.as_array());
    list.into_iter().flatten().filter_map(|entry| entry.as_str())
}
