//! Reads the user's project template: the starter files and dependencies that each new problem gets.

use std::path::{Path, PathBuf};

use path_clean::PathClean;
use toml_edit::visit_mut::VisitMut;
use toml_edit::{DocumentMut, Formatted, Item, Value};
use walkdir::{DirEntry, WalkDir};

use super::workspace::HostWorkspace;
use super::{NewFile, Recipe};
use crate::diagnostic::{Result, fault};
use crate::files;
use crate::host::user_config;
use crate::platform::paths;
use crate::problem::case_files::CASES;

/// The Cargo.toml tables that Cargo honours only in a workspace's root manifest.
pub const ROOT_TABLES: [&str; 2] = ["profile", "patch"];
/// The paths in a template that are not copied: its manifest, which is adapted separately, and what building, testing
/// or git left there.
const NOT_COPIED: [&str; 6] = ["Cargo.toml", "Cargo.lock", ".git", "target", "dist", CASES];
const MAX_FILES: usize = 1000;
const MAX_BYTES: usize = 16 << 20;

/// A project template. The default value is an empty template.
#[derive(Default)]
pub struct Template {
    pub folder: PathBuf,
    /// The files to copy, with paths relative to the template's folder.
    pub files: Vec<NewFile>,
    pub manifest: DocumentMut,
}

impl Template {
    /// Reads the template that the command line names, or else the workspace's metadata, or else the user's
    /// configuration.
    pub fn chosen(recipe: &Recipe, host: &HostWorkspace) -> Result<Self> {
        let named = match (&recipe.template, host.template()?) {
            (Some(path), _) => Some((path.clone(), "`--template`".to_owned())),
            (None, Some(path)) => Some((path, paths::shown(&host.manifest))),
            (None, None) => user_config::template()?.map(|(path, file)| (path, paths::shown(&file))),
        };
        let Some((path, source)) = named else { return Ok(Self::default()) };
        Self::read(&std::path::absolute(path)?.clean())
            .map_err(|error| error.note(format!("{source} names the template")))
    }

    fn read(path: &Path) -> Result<Self> {
        let lone = match path.extension().and_then(|extension| extension.to_str()) {
            _ if path.is_dir() => return Self::of_folder(path),
            Some("rs") => "src/main.rs",
            Some("cpp" | "cc") => "main.cpp",
            _ => {
                return Err(fault!("there is no folder {}", paths::shown(path))
                    .help("a template is a folder with src/main.rs and perhaps a Cargo.toml, or one source file"));
            }
        };
        Ok(Self { files: vec![NewFile::new(lone.into(), files::read_bytes(path)?)], ..Self::default() })
    }

    fn of_folder(folder: &Path) -> Result<Self> {
        let manifest_path = folder.join("Cargo.toml");
        let manifest = if manifest_path.exists() { files::read_document(&manifest_path)? } else { DocumentMut::new() };
        if manifest.contains_key("workspace") && !manifest.contains_key("package") {
            return Err(fault!("the template {} is a workspace", paths::shown(folder)).help("name one of its packages"));
        }
        let mut template = Self { folder: folder.to_owned(), files: Vec::new(), manifest };
        // A package nested in the template is taken for a library. It is not copied: new problems depend on it by path.
        let is_copied = |entry: &DirEntry| {
            let is_excluded = NOT_COPIED.iter().any(|name| entry.path() == folder.join(name));
            !is_excluded && !entry.path().join("Cargo.toml").exists()
        };
        let mut bytes = 0;
        let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_copied) {
            let entry = entry.map_err(|error| fault!("cannot read the template: {error}"))?;
            if entry.file_type().is_file() {
                template.files.push(copy_of(entry.path(), folder)?);
                bytes += template.files.last().map_or(0, |file| file.content.len());
            }
            if template.files.len() > MAX_FILES || bytes > MAX_BYTES {
                return Err(fault!("the template is over the limit of {MAX_FILES} files or {} MiB", MAX_BYTES >> 20)
                    .help("make a library a dependency in its Cargo.toml, so that it is not copied"));
            }
        }
        if template.files.is_empty() && template.manifest.is_empty() {
            return Err(fault!("the template {} is empty", paths::shown(folder)).help("add src/main.rs to it"));
        }
        Ok(template)
    }

    fn find(&self, path: &str) -> Option<&Path> {
        self.files.iter().map(|file| file.path.as_path()).find(|known| *known == Path::new(path).clean())
    }

    pub fn has(&self, path: &str) -> bool {
        self.find(path).is_some()
    }

    /// Returns the template's Rust file that has `main`.
    pub fn program(&self) -> Option<&Path> {
        let declared = || self.find(self.manifest.get("bin")?.get(0)?.get("path")?.as_str()?);
        self.find("src/main.rs").or_else(declared)
    }

    /// Returns the template's C++ starter file, if it has one.
    pub fn port(&self) -> Option<&Path> {
        let declared = self.metadata().and_then(|table| self.find(table.get("cpp")?.as_str()?));
        let is_port = |path: &&Path| path.starts_with("cpp-template") && path.extension() == Some("cpp".as_ref());
        declared.or(self.find("main.cpp")).or(self.files.iter().map(|file| file.path.as_path()).find(is_port))
    }

    fn metadata(&self) -> Option<&Item> {
        self.manifest.get("package")?.get("metadata")?.get("arena")
    }

    /// Returns the entries of the template's `[package.metadata.arena]`, with paths adjusted for a package in `home`.
    pub fn metadata_for(&self, home: &Path) -> Vec<(String, Value)> {
        let mut entries = Vec::new();
        for (key, item) in self.metadata().and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter()) {
            let Ok(mut value) = item.clone().into_value() else { continue };
            Relocation { from: &self.folder, to: home }.visit_value_mut(&mut value);
            if let Value::InlineTable(table) = &mut value {
                table.set_dotted(false);
            }
            entries.push((key.to_owned(), value.decorated("", "")));
        }
        entries
    }

    /// Copies the template's `[profile]` and `[patch]` tables to the root manifest of a new workspace. An existing
    /// workspace does not get them, and a note is returned for each that it lacks.
    pub fn share_with(&self, host: &mut HostWorkspace) -> Vec<String> {
        let mut notes = Vec::new();
        for key in ROOT_TABLES {
            let Some(mut table) = self.manifest.get(key).cloned() else { continue };
            Relocation { from: &self.folder, to: &host.root() }.visit_item_mut(&mut table);
            if !host.adopt_table(key, table) {
                notes.push(format!(
                    "the template's [{key}] was left out; it belongs in {}",
                    paths::shown(&host.manifest)
                ));
            }
        }
        notes
    }
}

fn copy_of(file: &Path, folder: &Path) -> Result<NewFile> {
    // Permissions are copied so that a script stays executable, unless they are read-only: the copy is there to be
    // edited.
    let permissions = Some(fs_err::metadata(file)?.permissions()).filter(|permissions| !permissions.readonly());
    Ok(NewFile { permissions, ..NewFile::new(paths::relative(file, folder), files::read_bytes(file)?) })
}

/// A TOML visitor that rewrites each path starting with `..` to be relative to a new folder. Such a path leads out of
/// the template, to something that is not copied.
struct Relocation<'a> {
    from: &'a Path,
    to: &'a Path,
}

impl VisitMut for Relocation<'_> {
    fn visit_string_mut(&mut self, text: &mut Formatted<String>) {
        if Path::new(text.value()).starts_with("..") {
            *text = Formatted::new(paths::for_manifest(&self.from.join(text.value()).clean(), self.to));
        }
    }
}
