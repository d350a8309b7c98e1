//! Runs `cargo metadata` for a workspace, and caches the result until one of Cargo's inputs changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_metadata::{Metadata, NodeDep, PackageId};

use super::config::CargoConfig;
use super::features::Features;
use crate::diagnostic::{Result, fault};
use crate::host::cache::{self, Key, Watched};
use crate::host::toolchain::{self, INSTALL_RUST};
use crate::{files, process};

pub struct Workspace {
    pub metadata: Metadata,
    pub config: CargoConfig,
    /// A hash that changes whenever the output of Cargo's commands for this workspace might.
    pub key: Key,
    manifest: PathBuf,
    features: Features,
}

pub fn nearest_manifest(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().map(|folder| folder.join("Cargo.toml")).find(|manifest| manifest.is_file())
}

/// A workspace's members, from `cargo metadata --no-deps`. Unlike a full resolve, that leaves Cargo.lock untouched.
pub struct WorkspaceMembers {
    pub metadata: Metadata,
    /// The files and folders that Cargo read, or would have read if they existed.
    pub inputs: BTreeSet<PathBuf>,
}

impl WorkspaceMembers {
    pub fn around(manifest: &Path) -> Result<Self> {
        let failure = "Cargo cannot read the workspace around this folder";
        let metadata = parse(&ask_metadata(manifest, &["--no-deps".into()], failure)?)?;
        Ok(Self { inputs: inputs(&metadata, manifest), metadata })
    }
}

/// Returns whether a path is Cargo.lock or is in the target folder. Any run of Cargo may write such a file, even one
/// that an editor starts, so a change to it is not a save by the user.
pub fn is_made_by_cargo(path: &Path, target_folder: &Path) -> bool {
    path.starts_with(target_folder) || path.ends_with("Cargo.lock")
}

impl Workspace {
    /// Returns the folder inside Cargo's target folder that the tool keeps its own files in.
    pub fn arena_folder(&self) -> PathBuf {
        self.metadata.target_directory.join("arena").into()
    }

    /// Loads the workspace that `manifest` belongs to, with `features` enabled for that manifest's package.
    pub fn load(manifest: &Path, config: CargoConfig, features: Features) -> Result<Self> {
        let mut environment: Vec<_> = std::env::vars_os().collect();
        environment.retain(|(name, _)| {
            name.to_str().is_some_and(|name| name.starts_with("CARGO") || name.starts_with("RUST"))
        });
        environment.sort();
        let query =
            Key::of((manifest, &config.rustc, &config.target, &features, environment, std::env::current_dir()?));
        let (json, key): (String, Key) = cache::record("workspace", query, || {
            let started = std::time::SystemTime::now();
            let mut flags = features.flags();
            flags.push(format!("--filter-platform={}", config.target));
            let json = ask_metadata(manifest, &flags, "Cargo cannot read this project")?;
            let watched =
                Watched::since(started, inputs(&parse(&json)?, manifest).into_iter().chain(config.files.clone()));
            let key = Key::of((query, &json, &watched));
            Ok(((json, key), watched))
        })?;
        Ok(Self { metadata: parse(&json)?, config, key, manifest: manifest.to_owned(), features })
    }

    /// Returns a package's direct dependencies, as Cargo resolved them.
    pub fn dependencies_of(&self, package: &PackageId) -> &[NodeDep] {
        let mut nodes = self.metadata.resolve.iter().flat_map(|resolve| &resolve.nodes);
        nodes.find(|node| node.id == *package).map_or(&[], |node| &node.deps)
    }

    pub fn root(&self) -> &Path {
        self.metadata.workspace_root.as_std_path()
    }

    pub fn root_manifest(&self) -> PathBuf {
        self.root().join("Cargo.toml")
    }

    pub fn cargo(&self, subcommand: &str) -> Command {
        let mut command = toolchain::cargo();
        command.arg(subcommand).arg("--manifest-path").arg(&self.manifest).args(self.features.flags());
        command
    }

    /// Returns the files that describe the project to Cargo: the manifests, the lock file and the configuration files.
    pub fn description(&self) -> Vec<PathBuf> {
        let mut paths = vec![self.root_manifest(), self.root().join("Cargo.lock")];
        paths.extend(self.metadata.packages.iter().map(|package| package.manifest_path.clone().into()));
        paths.extend(self.config.files.iter().cloned());
        paths
    }
}

fn ask_metadata(manifest: &Path, flags: &[String], failure: &str) -> Result<String> {
    let mut command = toolchain::cargo();
    command.args(["metadata", "--format-version", "1"]).args(flags).arg("--manifest-path").arg(manifest);
    process::stdout(&mut command, INSTALL_RUST, failure)
}

fn parse(json: &str) -> Result<Metadata> {
    serde_json::from_str(json).map_err(|error| fault!("cannot read the output of `cargo metadata`: {error}"))
}

/// Returns every file that `cargo metadata` read, and every folder in which Cargo looks for targets or members.
fn inputs(metadata: &Metadata, manifest: &Path) -> BTreeSet<PathBuf> {
    let root = metadata.workspace_root.as_std_path();
    let mut paths = BTreeSet::from([root.join("Cargo.lock"), root.join("Cargo.toml"), manifest.to_owned()]);

    for package in &metadata.packages {
        let manifest = package.manifest_path.as_std_path();
        paths.insert(manifest.to_owned());
        let Some(folder) = manifest.parent().filter(|_| package.source.is_none()) else { continue };
        paths.extend(folder.ancestors().map(|above| above.join("Cargo.toml")));
        paths.insert(folder.join("build.rs"));
        for targets in ["src", "src/bin", "examples"].map(|name| folder.join(name)) {
            paths.extend(files::list(&targets).into_iter().filter(|entry| entry.is_dir()));
            paths.insert(targets);
        }
    }
    // A glob in `workspace.members` matches whichever folders exist, so the folders that it searches are inputs too.
    let listed =
        std::fs::read_to_string(root.join("Cargo.toml")).ok().and_then(|text| text.parse::<toml::Table>().ok());
    let members = listed.as_ref().and_then(|manifest| manifest.get("workspace")?.get("members")?.as_array());
    for pattern in members.into_iter().flatten().filter_map(toml::Value::as_str) {
        let mut folders = vec![root.to_owned()];
        for part in pattern.split('/') {
            folders = if part.contains(['*', '?', '[']) {
                paths.extend(folders.iter().cloned());
                folders.iter().flat_map(|folder| files::list(folder)).filter(|entry| entry.is_dir()).collect()
            } else {
                folders.iter().map(|folder| folder.join(part)).collect()
            };
        }
        paths.extend(folders.iter().map(|folder| folder.join("Cargo.toml")));
    }
    paths
}
