//! The crates that Cargo would build for one program, with the features that it would give them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use cargo_metadata::{DependencyKind, Package, PackageId, Target};

use super::syntax::token::{CrateId, Name, intern};
use crate::cache::{self, Key, Watched};
use crate::diagnostic::{Result, fault};
use crate::process;
use crate::project::Workspace;
use crate::toolchain::{Edition, INSTALL_RUST};

pub const BINARY: CrateId = 0;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Owner {
    /// The binary, and the library of its package.
    Solution,
    /// A path dependency.
    User,
    /// From a registry or from git.
    ThirdParty,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Supply {
    Bundled,
    /// The judge has it.
    Provided,
    /// A procedural macro, which is expanded and left behind.
    Expanded,
}

pub struct Crate<'w> {
    pub package: &'w Package,
    pub target: &'w Target,
    pub name: Name,
    pub edition: Edition,
    pub features: BTreeSet<String>,
    /// By the name that this crate knows each one by.
    pub dependencies: Vec<(Name, CrateId)>,
    pub owner: Owner,
    pub supply: Supply,
}

impl Crate<'_> {
    pub fn root_file(&self) -> &Path {
        self.target.src_path.as_std_path()
    }

    pub fn folder(&self) -> &Path {
        self.package.manifest_path.parent().map_or(Path::new(""), |folder| folder.as_std_path())
    }

    pub fn has_build_script(&self) -> bool {
        self.package.targets.iter().any(Target::is_custom_build)
    }

    /// For messages.
    pub fn label(&self) -> String {
        match self.owner {
            Owner::ThirdParty => format!("{} {}", self.package.name, self.package.version),
            _ => self.package.name.to_string(),
        }
    }

    /// The variables that Cargo sets for `env!`.
    pub fn variables(&self) -> Vec<(String, String)> {
        let Package { name, version, authors, description, homepage, repository, license, .. } = self.package;
        let text = |value: &Option<String>| value.clone().unwrap_or_default();
        let path = |value: &Option<cargo_metadata::camino::Utf8PathBuf>| value.clone().unwrap_or_default().to_string();
        let mut variables = vec![
            ("CARGO_CRATE_NAME", self.name.to_owned()),
            ("CARGO_MANIFEST_DIR", self.folder().display().to_string()),
            ("CARGO_MANIFEST_PATH", self.package.manifest_path.to_string()),
            ("CARGO_PKG_NAME", name.to_string()),
            ("CARGO_PKG_VERSION", version.to_string()),
            ("CARGO_PKG_VERSION_MAJOR", version.major.to_string()),
            ("CARGO_PKG_VERSION_MINOR", version.minor.to_string()),
            ("CARGO_PKG_VERSION_PATCH", version.patch.to_string()),
            ("CARGO_PKG_VERSION_PRE", version.pre.to_string()),
            ("CARGO_PKG_AUTHORS", authors.join(":")),
            ("CARGO_PKG_DESCRIPTION", text(description)),
            ("CARGO_PKG_HOMEPAGE", text(homepage)),
            ("CARGO_PKG_REPOSITORY", text(repository)),
            ("CARGO_PKG_LICENSE", text(license)),
            ("CARGO_PKG_LICENSE_FILE", path(&self.package.license_file)),
            ("CARGO_PKG_README", path(&self.package.readme)),
            ("CARGO_PKG_RUST_VERSION", self.declared_rust_version()),
        ];
        if self.target.is_bin() || self.target.is_example() {
            variables.push(("CARGO_BIN_NAME", self.target.name.clone()));
        }
        if self.owner == Owner::Solution {
            variables.push(("CARGO_PRIMARY_PACKAGE", "1".into()));
        }
        variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }

    /// Cargo passes it on as written, and its metadata adds a `.0` to the usual two parts.
    fn declared_rust_version(&self) -> String {
        let version = self.package.rust_version.as_ref().map(ToString::to_string).unwrap_or_default();
        version.strip_suffix(".0").unwrap_or(&version).to_owned()
    }
}

pub struct Graph<'w> {
    pub workspace: &'w Workspace,
    pub crates: Vec<Crate<'w>>,
}

impl<'w> Graph<'w> {
    pub fn of(workspace: &'w Workspace, package: &'w Package, target: &'w Target) -> Result<Self> {
        let built = built_features(workspace, package, target)?;
        let mut graph = Self { workspace, crates: Vec::new() };
        graph.add(package, target, Owner::Solution, &built)?;
        if let Some(missing) =
            target.required_features.iter().find(|f| !f.contains('/') && !graph.crates[0].features.contains(*f))
        {
            return Err(
                fault!("`{}` needs the feature `{missing}`", target.name).help("add it to the default features")
            );
        }
        let resolved: BTreeMap<_, _> =
            workspace.metadata.resolve.iter().flat_map(|r| &r.nodes).map(|n| (&n.id, n)).collect();
        let packages: BTreeMap<_, _> =
            workspace.metadata.packages.iter().map(|package| (&package.id, package)).collect();
        let mut libraries: BTreeMap<&PackageId, CrateId> = BTreeMap::new();
        let mut next = 0;
        while let Some(current) = graph.crates.get(next) {
            let is_wanted = |kind| {
                kind == DependencyKind::Normal || (kind == DependencyKind::Development && current.target.is_example())
            };
            let edges = resolved.get(&current.package.id).into_iter().flat_map(|node| &node.deps);
            let edges = edges.filter(|edge| edge.dep_kinds.iter().any(|used| is_wanted(used.kind)));
            let mut edges: Vec<(String, &Package)> =
                edges.filter_map(|e| Some((e.name.clone(), *packages.get(&e.pkg)?))).collect();
            if let Some(own) = library_of(package).filter(|_| next == BINARY) {
                edges.insert(0, (own.name.replace('-', "_"), package));
            }
            if current.supply == Supply::Expanded {
                edges.clear();
            }
            for (name, dependency) in edges {
                let Some(library) = library_of(dependency) else { continue };
                if !library.is_proc_macro() && features_of(dependency, &built).is_none() {
                    continue;
                }
                let id = match libraries.get(&dependency.id) {
                    Some(&id) => id,
                    None if dependency.id == package.id => graph.add(dependency, library, Owner::Solution, &built)?,
                    None if dependency.source.is_none() => graph.add(dependency, library, Owner::User, &built)?,
                    None => graph.add(dependency, library, Owner::ThirdParty, &built)?,
                };
                libraries.insert(&dependency.id, id);
                graph.crates[next].dependencies.push((intern(&name), id));
            }
            next += 1;
        }
        Ok(graph)
    }

    fn add(&mut self, package: &'w Package, target: &'w Target, owner: Owner, built: &str) -> Result<CrateId> {
        self.crates.push(Crate {
            package,
            target,
            name: intern(&target.name.replace('-', "_")),
            edition: target.edition.as_str().parse().map_err(|why| fault!("{}: {why}", package.name))?,
            features: features_of(package, built).unwrap_or_default(),
            dependencies: Vec::new(),
            owner,
            supply: if target.is_proc_macro() { Supply::Expanded } else { Supply::Bundled },
        });
        Ok(self.crates.len() - 1)
    }

    /// `from` and all that it depends on, each after its dependencies.
    pub fn closure(&self, from: CrateId) -> Vec<CrateId> {
        fn visit(graph: &Graph<'_>, id: CrateId, seen: &mut [bool], order: &mut Vec<CrateId>) {
            if !std::mem::replace(&mut seen[id], true) {
                graph.crates[id].dependencies.iter().for_each(|&(_, dependency)| visit(graph, dependency, seen, order));
                order.push(id);
            }
        }
        let mut order = Vec::new();
        visit(self, from, &mut vec![false; self.crates.len()], &mut order);
        order
    }

    /// The arguments that make Cargo build the binary.
    pub fn selection(&self) -> [&str; 4] {
        let Crate { package, target, .. } = &self.crates[BINARY];
        ["-p", &package.id.repr, if target.is_example() { "--example" } else { "--bin" }, &target.name]
    }
}

pub fn library_of(package: &Package) -> Option<&Target> {
    package
        .targets
        .iter()
        .find(|target| target.is_lib() || target.is_rlib() || target.is_dylib() || target.is_proc_macro())
}

/// Lines of `features|name version (source)`. `cargo metadata` would add the features of dev-dependencies and of
/// other members.
fn built_features(workspace: &Workspace, package: &Package, target: &Target) -> Result<String> {
    let edges = if target.is_example() { "normal,dev,no-proc-macro" } else { "normal,no-proc-macro" };
    cache::record("features", Key::of((workspace.key, &package.id, edges)), || {
        let mut command = workspace.cargo("tree");
        command.args(["-p", &package.id.repr, "-e", edges, "--prefix", "none", "--format", "{f}|{p}"]);
        Ok((process::stdout(&mut command, INSTALL_RUST, "Cargo cannot list the dependencies")?, Watched::default()))
    })
}

fn features_of(package: &Package, built: &str) -> Option<BTreeSet<String>> {
    let label = format!("{} v{}", package.name, package.version);
    let named = built.lines().filter_map(|line| {
        let (features, described) = line.trim_end_matches(" (*)").split_once('|')?;
        Some((features, described.strip_prefix(&label).filter(|source| source.is_empty() || source.starts_with(' '))?))
    });
    // One name and version can come from two sources. crates.io is the one that is not printed.
    let is_same_source = |source: &str| match &package.source {
        None => package.manifest_path.parent().is_some_and(|folder| source == format!(" ({folder})")),
        Some(origin) if origin.is_crates_io() => source.is_empty(),
        Some(_) => source.contains("://") || source.contains("registry"),
    };
    let (features, _) = named.max_by_key(|(_, source)| is_same_source(source))?;
    Some(features.split(',').filter(|feature| !feature.is_empty()).map(str::to_owned).collect())
}
