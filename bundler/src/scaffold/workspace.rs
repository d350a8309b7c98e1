//! The Cargo workspace that a new problem joins.

use std::path::{Path, PathBuf};

use toml_edit::{Array, DocumentMut};

use crate::diagnostic::{Result, fault};
use crate::files;
use crate::paths;
use crate::project::Workspace;

pub struct Host {
    manifest: PathBuf,
    document: DocumentMut,
    packages: Vec<String>,
    /// The user's libraries, by name and folder.
    pub libraries: Vec<(String, PathBuf)>,
}

impl Host {
    pub fn around(folder: &Path) -> Result<Option<Self>> {
        for manifest in folder.ancestors().skip(1).map(|above| above.join("Cargo.toml")).filter(|path| path.is_file()) {
            let document: DocumentMut = files::read_text(&manifest)?
                .parse()
                .map_err(|error| fault!("cannot read {}", paths::shown(&manifest)).detail(&format!("{error}")))?;
            if !document.contains_key("workspace") {
                continue;
            }
            let mut host = Self { manifest, document, packages: Vec::new(), libraries: Vec::new() };
            if host.entries("exclude").any(|excluded| host.relative(folder).starts_with(excluded)) {
                return Ok(None);
            }
            host.find_packages()?;
            return Ok(Some(host));
        }
        Ok(None)
    }

    fn relative(&self, folder: &Path) -> PathBuf {
        paths::relative(folder, &self.manifest.with_file_name(""))
    }

    fn entries(&self, key: &str) -> impl Iterator<Item = &str> {
        self.document["workspace"]
            .get(key)
            .and_then(|list| list.as_array())
            .into_iter()
            .flatten()
            .filter_map(|entry| entry.as_str())
    }

    fn find_packages(&mut self) -> Result<()> {
        let root = self.manifest.with_file_name("");
        // Cargo refuses to describe a workspace that has no member yet.
        let has_members = self.document.contains_key("package")
            || self.entries("members").any(|member| {
                glob::glob(&format!("{}/{member}", glob::Pattern::escape(&root.to_string_lossy())))
                    .is_ok_and(|mut found| found.next().is_some())
            });
        if has_members {
            let members = Workspace::members(&self.manifest)?;
            let is_problem =
                |name: &str| members.iter().any(|member| member.name == name && member.metadata.get("arena").is_some());
            let is_library = |member: &&cargo_metadata::Package| {
                member.targets.iter().any(|target| target.is_lib())
                    && !is_problem(&member.name)
                    && !member.dependencies.iter().any(|used| is_problem(&used.name))
            };
            self.libraries = members
                .iter()
                .filter(is_library)
                .map(|member| (member.name.to_string(), member.manifest_path.with_file_name("").into()))
                .collect();
            self.packages = members.iter().map(|member| member.name.to_string()).collect();
        }
        let shared = self.document["workspace"].get("dependencies").and_then(|table| table.as_table_like());
        for (name, entry) in
            shared.iter().flat_map(|table| table.iter()).filter(|(_, entry)| entry.get("package").is_none())
        {
            let folder =
                entry.get("path").and_then(|path| path.as_str()).map(|path| path_clean::clean(root.join(path)));
            let folder = folder.filter(|_| self.libraries.iter().all(|(known, _)| known != name));
            self.libraries.extend(folder.map(|folder| (name.to_owned(), folder)));
        }
        Ok(())
    }

    pub fn has_package(&self, name: &str) -> bool {
        self.packages
            .iter()
            .chain(self.libraries.iter().map(|(name, _)| name))
            .any(|known| known.replace('_', "-") == name)
    }

    /// The manifest with `folder` among its members, unless a pattern already takes it in.
    pub fn with_member(&self, folder: &Path) -> Result<Option<(PathBuf, String)>> {
        let member = self.relative(folder);
        let options = glob::MatchOptions { require_literal_separator: true, ..Default::default() };
        let covers = |pattern: &str| {
            glob::Pattern::new(&path_clean::clean(pattern).to_string_lossy())
                .is_ok_and(|pattern| pattern.matches_path_with(&member, options))
        };
        if self.entries("members").any(covers) {
            return Ok(None);
        }
        let mut document = self.document.clone();
        let members = document["workspace"]["members"].or_insert(Array::new().into()).as_array_mut();
        let members = members.ok_or_else(|| fault!("`members` in {} is not a list", paths::shown(&self.manifest)))?;
        let indent = members
            .iter()
            .last()
            .and_then(|last| last.decor().prefix()?.as_str()?.rsplit_once('\n'))
            .map(|(_, indent)| format!("\n{indent}"));
        let entry = toml_edit::Value::from(glob::Pattern::escape(&member.to_string_lossy().replace('\\', "/")));
        members.push_formatted(entry.decorated(indent.unwrap_or(if members.is_empty() { "" } else { " " }.into()), ""));
        // The file keeps its line ends and its byte order mark.
        let original = files::read_bytes(&self.manifest)?;
        let text = document.to_string().replace('\n', if original.contains(&b'\r') { "\r\n" } else { "\n" });
        Ok(Some((
            self.manifest.clone(),
            if original.starts_with("\u{feff}".as_bytes()) { format!("\u{feff}{text}") } else { text },
        )))
    }
}
