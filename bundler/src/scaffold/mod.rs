//! Starts a project for a problem.

mod code;
mod manifest;
mod workspace;

use std::path::{Path, PathBuf};

use heck::ToKebabCase;

use crate::diagnostic::{Result, fault};
use crate::files::Staged;
use crate::paths;
use crate::problem::cases::example_text;
use crate::problem::statement::Statement;
use workspace::Host;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Languages {
    Rust,
    Cpp,
    Both,
    /// Rust, with the C++ derived from it.
    #[value(skip)]
    Derived,
}

/// Everything that would be written. Paths are absolute.
pub struct Plan {
    pub files: Vec<(PathBuf, String)>,
    /// The enclosing workspace's manifest, with the new member.
    pub edit: Option<(PathBuf, String)>,
    /// The files that the user is to fill in.
    pub to_solve: Vec<PathBuf>,
}

/// What the files are made from.
struct Blueprint<'a> {
    name: String,
    package: String,
    statement: Option<&'a Statement>,
    languages: Languages,
    host: Option<Host>,
}

pub fn plan(folder: &Path, statement: Option<&Statement>, languages: Languages) -> Result<Plan> {
    let folder = path_clean::clean(&std::path::absolute(folder)?);
    let own_name: String = folder
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' })
        .collect();
    let name = statement.map_or(own_name.trim_matches('-'), |statement| &statement.signature.class);
    let name = if name.is_empty() { "problem" } else { name }.to_owned();
    let package_folder = |in_workspace: bool| if in_workspace { folder.clone() } else { folder.join("solution") };
    if folder.join("Cargo.toml").exists() {
        return Err(exists(&folder.join("Cargo.toml")));
    }
    let host = Host::around(&folder)?;
    let package = package_name(&name, &folder, host.as_ref())?;
    let (home, blueprint) = (package_folder(host.is_some()), Blueprint { name, package, statement, languages, host });

    let mut plan = Plan {
        files: vec![(home.join("Cargo.toml"), manifest::package(&blueprint, &home))],
        edit: None,
        to_solve: Vec::new(),
    };
    match &blueprint.host {
        Some(host) => plan.edit = host.with_member(&folder)?,
        None => plan
            .files
            .push((folder.join("Cargo.toml"), "[workspace]\nmembers = [\"solution\"]\nresolver = \"2\"\n".into())),
    }
    if !folder.join(".gitignore").exists() {
        plan.files.push((folder.join(".gitignore"), "/target\n/dist\n".into()));
    }
    let rust = code::rust_files(&blueprint);
    plan.to_solve
        .extend(rust.first().filter(|_| languages != Languages::Cpp).map(|(name, _)| home.join("src").join(name)));
    plan.files.extend(rust.into_iter().map(|(name, text)| (home.join("src").join(name), text)));
    if matches!(languages, Languages::Cpp | Languages::Both) {
        let port = folder.join("cpp-template").join(format!("{}.cpp", blueprint.name));
        plan.to_solve.push(port.clone());
        plan.files.push((port, code::cpp_file(statement)?));
    }
    let cases = folder.join("tests/cases");
    match statement {
        Some(statement) => {
            let examples = statement
                .examples
                .iter()
                .enumerate()
                .map(|(number, case)| example_text(number, &case.args, case.expected.as_ref()));
            plan.files.push((cases.join("examples.txt"), examples.collect::<Vec<_>>().join("\n")));
        }
        None => plan.files.extend(["sample.in", "sample.out"].map(|name| (cases.join(name), String::new()))),
    }
    for (path, _) in &plan.files {
        let blocked = path.ancestors().skip(1).find(|above| above.is_file());
        blocked.or(path.symlink_metadata().is_ok().then_some(path)).map_or(Ok(()), |path| Err(exists(path)))?;
    }
    Ok(plan)
}

fn exists(path: &Path) -> crate::diagnostic::Diagnostic {
    fault!("{} already exists, so nothing was written", paths::shown(path)).help("choose another folder")
}

/// The problem's name, made into one that Cargo takes and that no other member has.
fn package_name(name: &str, folder: &Path, host: Option<&Host>) -> Result<String> {
    let plain = name.to_kebab_case();
    let is_usable = plain.starts_with(|c: char| c.is_ascii_alphabetic())
        && !code::is_rust_reserved(&plain)
        && !["std", "core", "alloc", "test", "build", "deps", "examples", "incremental", "proc-macro", "literal"]
            .contains(&&*plain);
    let plain = if is_usable { plain } else { format!("problem-{plain}") };
    let parent = folder
        .parent()
        .and_then(Path::file_name)
        .unwrap_or_default()
        .to_string_lossy()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-")
        .to_kebab_case();
    let is_free = |name: &String| host.is_none_or(|host| !host.has_package(name));
    [plain.clone(), format!("{plain}-{parent}")]
        .into_iter()
        .find(is_free)
        .ok_or_else(|| fault!("this workspace already has a package `{plain}`").help("rename or remove that one"))
}

impl Plan {
    pub fn write(&self) -> Result<()> {
        let staged = self.files.iter().chain(&self.edit).map(|(path, text)| Staged::new(path, text.as_bytes()));
        staged.collect::<Result<Vec<_>>>()?.into_iter().try_for_each(Staged::commit)
    }
}
