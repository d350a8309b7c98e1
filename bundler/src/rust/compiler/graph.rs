//! The crates that Cargo would build for one program, with the features that it would give them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use cargo_metadata::{DependencyKind, Package, PackageId, Target};
use index_vec::IndexVec;

use crate::diagnostic::{Result, fault};
use crate::host::cache::{self, Key, Watched};
use crate::host::toolchain::{Edition, INSTALL_RUST};
use crate::judge::Judge;
use crate::process;
use crate::project::{Workspace, cfgs_among, member};
use crate::rust::context::{BINARY, Context, CrateId, Name, TokenOrigin};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum CrateOwner {
    /// The crate is the binary, or the library of the same package.
    Solution,
    /// The crate is a path dependency.
    User,
    /// The crate comes from a registry or from git.
    ThirdParty,
}

/// How a crate's code reaches the judge.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum CrateSupply {
    Bundled,
    /// The judge has the crate installed, so it stays out of the bundle.
    Provided,
    /// The crate defines procedural macros. Their calls are expanded, and the crate stays out of the bundle.
    Expanded,
}

pub struct Crate<'w> {
    pub package: &'w Package,
    pub target: &'w Target,
    pub name: Name,
    pub edition: Edition,
    pub features: BTreeSet<String>,
    /// The direct dependencies, each with the name that this crate's code uses for it.
    pub dependencies: Vec<(Name, CrateId)>,
    pub owner: CrateOwner,
    pub supply: CrateSupply,
}

impl Crate<'_> {
    pub fn root_file(&self) -> &Path {
        self.target.src_path.as_std_path()
    }

    pub fn folder(&self) -> &Path {
        member::folder_of(self.package)
    }

    pub fn has_build_script(&self) -> bool {
        self.package.targets.iter().any(Target::is_custom_build)
    }

    /// Returns the package's name for use in messages, with the version if the package is third-party.
    pub fn label(&self) -> String {
        match self.owner {
            CrateOwner::ThirdParty => format!("{} {}", self.package.name, self.package.version),
            _ => self.package.name.to_string(),
        }
    }

    /// Returns the environment variables that Cargo sets when it compiles this crate, which `env!` can read.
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
        if self.owner == CrateOwner::Solution {
            variables.push(("CARGO_PRIMARY_PACKAGE", "1".into()));
        }
        variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }

    /// Returns the manifest's `rust-version` as Cargo passes it to rustc. The parsed metadata turns the usual `1.70`
    /// into `1.70.0`, so a final `.0` is removed.
    fn declared_rust_version(&self) -> String {
        let version = self.package.rust_version.as_ref().map(ToString::to_string).unwrap_or_default();
        version.strip_suffix(".0").unwrap_or(&version).to_owned()
    }
}

pub struct CrateGraph<'w> {
    pub workspace: &'w Workspace,
    pub context: &'static Context,
    pub crates: IndexVec<CrateId, Crate<'w>>,
    /// The options that the judge passes to `--cfg`. Every build sets them, Cargo's included.
    pub judges_cfgs: Vec<String>,
}

impl<'w> CrateGraph<'w> {
    pub fn of(workspace: &'w Workspace, package: &'w Package, target: &'w Target, judge: &Judge) -> Result<Self> {
        let judges_cfgs = cfgs_among(judge.rust_flags()).map(str::to_owned).collect();
        let cargo_tree = cargo_tree_features(workspace, package, target)?;
        let mut graph = Self { workspace, context: Context::leaked(), crates: IndexVec::new(), judges_cfgs };
        graph.add(package, target, &cargo_tree)?;
        let is_missing =
            |feature: &&String| !feature.contains('/') && !graph.crates[BINARY].features.contains(*feature);
        if let Some(missing) = target.required_features.iter().find(is_missing) {
            return Err(
                fault!("`{}` needs the feature `{missing}`", target.name).help(format!("add `--features {missing}`"))
            );
        }
        let mut libraries: BTreeMap<&PackageId, CrateId> = BTreeMap::new();
        let mut next = BINARY;
        while next < graph.crates.next_idx() {
            for (name, dependency) in graph.declared_dependencies(next) {
                let Some(library) = library_of(dependency) else { continue };
                if !library.is_proc_macro() && features_of(dependency, &cargo_tree).is_none() {
                    continue;
                }
                let id = match libraries.get(&dependency.id) {
                    Some(&id) => id,
                    None => graph.add(dependency, library, &cargo_tree)?,
                };
                libraries.insert(&dependency.id, id);
                graph.crates[next].dependencies.push((name, id));
            }
            next += 1;
        }
        Ok(graph)
    }

    pub fn judges_cfg_arguments(&self) -> impl Iterator<Item = &str> {
        self.judges_cfgs.iter().flat_map(|flag| ["--cfg", flag])
    }

    /// Returns the packages that a crate's code may name, each with its name in that code. The list includes optional
    /// dependencies that may not be enabled.
    fn declared_dependencies(&self, id: CrateId) -> Vec<(Name, &'w Package)> {
        let (krate, mut declared) = (&self.crates[id], Vec::new());
        if krate.supply == CrateSupply::Expanded {
            return declared;
        }
        if id == BINARY
            && let Some(own) = library_of(krate.package)
        {
            declared.push((self.context.intern(&own.name.replace('-', "_")), krate.package));
        }
        let is_wanted =
            |kind| kind == DependencyKind::Normal || (kind == DependencyKind::Development && krate.target.is_example());
        for edge in self.workspace.dependencies_of(&krate.package.id) {
            if edge.dep_kinds.iter().any(|used| is_wanted(used.kind)) {
                declared.push((self.context.intern(&edge.name), &self.workspace.metadata[&edge.pkg]));
            }
        }
        declared
    }

    fn add(&mut self, package: &'w Package, target: &'w Target, cargo_tree: &str) -> Result<CrateId> {
        let owner = match self.crates.first() {
            Some(binary) if binary.package.id != package.id && package.source.is_none() => CrateOwner::User,
            Some(binary) if binary.package.id != package.id => CrateOwner::ThirdParty,
            _ => CrateOwner::Solution,
        };
        Ok(self.crates.push(Crate {
            package,
            target,
            name: self.context.intern(&target.name.replace('-', "_")),
            edition: target.edition.as_str().parse().map_err(|why| fault!("{}: {why}", package.name))?,
            features: features_of(package, cargo_tree).unwrap_or_default(),
            dependencies: Vec::new(),
            owner,
            supply: if target.is_proc_macro() { CrateSupply::Expanded } else { CrateSupply::Bundled },
        }))
    }

    /// Returns every crate but the binary.
    pub fn libraries(&self) -> impl Iterator<Item = CrateId> + use<> {
        self.crates.indices().skip(1)
    }

    /// Returns the position at the start of one of a crate's files.
    pub fn start_of(&self, path: &Path, krate: CrateId) -> TokenOrigin {
        self.context.start_of(path, krate, self.crates[krate].edition)
    }

    /// Returns `from` and its transitive dependencies, with each crate after its own dependencies.
    pub fn closure(&self, from: CrateId) -> Vec<CrateId> {
        fn visit(graph: &CrateGraph<'_>, id: CrateId, seen: &mut BTreeSet<CrateId>, order: &mut Vec<CrateId>) {
            if seen.insert(id) {
                for &(_, dependency) in &graph.crates[id].dependencies {
                    visit(graph, dependency, seen, order);
                }
                order.push(id);
            }
        }
        let mut order = Vec::new();
        visit(self, from, &mut BTreeSet::new(), &mut order);
        order
    }

    /// Returns the arguments that make Cargo build the graph's root crate.
    pub fn selection(&self) -> Vec<&str> {
        let Crate { package, target, .. } = &self.crates[BINARY];
        match (target.is_bin(), target.is_example()) {
            (true, _) => vec!["-p", &package.id.repr, "--bin", &target.name],
            (_, true) => vec!["-p", &package.id.repr, "--example", &target.name],
            _ => vec!["-p", &package.id.repr, "--lib"],
        }
    }
}

pub fn library_of(package: &Package) -> Option<&Target> {
    package
        .targets
        .iter()
        .find(|target| target.is_lib() || target.is_rlib() || target.is_dylib() || target.is_proc_macro())
}

/// Returns the enabled features of each package from `cargo tree`, as lines of `features|name version (source)`.
/// `cargo metadata` is not used, since it adds the features that dev-dependencies and other workspace members enable.
fn cargo_tree_features(workspace: &Workspace, package: &Package, target: &Target) -> Result<String> {
    let edges = if target.is_example() { "normal,dev,no-proc-macro" } else { "normal,no-proc-macro" };
    cache::record("features", Key::of((workspace.key, &package.id, edges)), || {
        let mut command = workspace.cargo("tree");
        command.args(["-p", &package.id.repr, "-e", edges, "--prefix", "none", "--format", "{f}|{p}"]);
        command.args(["--target", &workspace.config.target]);
        Ok((process::stdout(&mut command, INSTALL_RUST, "Cargo cannot list the dependencies")?, Watched::default()))
    })
}

fn features_of(package: &Package, cargo_tree: &str) -> Option<BTreeSet<String>> {
    let label = format!("{} v{}", package.name, package.version);
    let named = cargo_tree.lines().filter_map(|line| {
        let (features, described) = line.trim_end_matches(" (*)").split_once('|')?;
        Some((features, described.strip_prefix(&label).filter(|source| source.is_empty() || source.starts_with(' '))?))
    });
    // The same name and version can come from two sources. `cargo tree` prints every source but crates.io.
    let is_same_source = |source: &str| match &package.source {
        None => package.manifest_path.parent().is_some_and(|folder| source == format!(" ({folder})")),
        Some(origin) if origin.is_crates_io() => source.is_empty(),
        Some(_) => source.contains("://") || source.contains("registry"),
    };
    let (features, _) = named.max_by_key(|(_, source)| is_same_source(source))?;
    Some(features.split(',').filter(|feature| !feature.is_empty()).map(str::to_owned).collect())
}
