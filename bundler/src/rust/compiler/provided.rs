//! Decides which crates stay out of the bundle because the judge has them.

use std::collections::{BTreeMap, BTreeSet};

use cargo_metadata::{DependencyKind, Package};
use semver::{Version, VersionReq};

use super::graph::{Crate, CrateGraph, CrateOwner, CrateSupply};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::judge::Judge;
use crate::rust::context::{BINARY, CrateId};
use crate::text::wording::listed;

pub fn mark(graph: &mut CrateGraph<'_>, judge: &Judge, excluded: &[String]) -> Result<()> {
    if let Some(unknown) = excluded.iter().find(|name| !graph.crates.iter().skip(1).any(|krate| is_called(krate, name)))
    {
        let known: BTreeSet<_> = graph.crates.iter().skip(1).map(|krate| krate.package.name.as_str()).collect();
        return Err(fault!("cannot exclude `{unknown}`, which is not a dependency")
            .help(format!("the dependencies are: {}", if known.is_empty() { "none".into() } else { listed(known) })));
    }
    // Cargo builds a crate once, with the features that any of its dependents asks for. So the judge's copy of a crate
    // also has the features that the other provided crates request.
    let mut requested_by_dependents: BTreeMap<CrateId, Vec<&str>> = BTreeMap::new();
    for id in graph.closure(BINARY).into_iter().rev().filter(|&id| id != BINARY) {
        let (krate, package) = (&graph.crates[id], graph.crates[id].package);
        let listed = judge
            .provided(&package.name)
            .filter(|(version, _)| is_published(krate) && compatible(version, &package.version));
        let mut wanted = requested_by_dependents.remove(&id).unwrap_or_default();
        wanted.extend(listed.iter().flat_map(|(_, features)| features.iter().map(String::as_str)).chain(["default"]));
        let features = enabled_by(package, wanted);
        let judge_has_it = listed.is_some() && krate.features.iter().all(|feature| features.contains(feature.as_str()));
        if !judge_has_it && !excluded.iter().any(|name| is_called(krate, name)) {
            continue;
        }
        for &(_, dependency) in &krate.dependencies {
            requested_by_dependents.entry(dependency).or_default().extend(requested_features(
                graph.crates[dependency].package,
                package,
                &features,
            ));
        }
        graph.crates[id].supply = CrateSupply::Provided;
    }
    Ok(())
}

/// Marks as provided each published crate that the C++ translator has its own implementation of. rustc finds a provided
/// crate by name, so a crate that the program has in two versions stays bundled.
pub fn mark_modelled(graph: &mut CrateGraph<'_>, modelled: &[(&str, VersionReq)]) {
    for (name, versions) in modelled {
        let named: Vec<CrateId> = graph.libraries().filter(|&id| graph.crates[id].package.name == *name).collect();
        if let [id] = named[..]
            && is_published(&graph.crates[id])
            && versions.matches(&graph.crates[id].package.version)
        {
            graph.crates[id].supply = CrateSupply::Provided;
        }
    }
}

/// Returns the crates that would exist twice: the user's bundled code names them and the judge does not list them, but
/// a crate that the judge provides depends on them too. Each is mapped to such a provided crate.
fn duplicated_crates(graph: &CrateGraph<'_>) -> BTreeMap<CrateId, CrateId> {
    let with_supply = |supply| graph.crates.indices().filter(move |&id| graph.crates[id].supply == supply);
    let mut users = BTreeMap::new();
    for provided in with_supply(CrateSupply::Provided) {
        users.extend(graph.closure(provided).into_iter().map(|dependency| (dependency, provided)));
    }
    let own = with_supply(CrateSupply::Bundled).filter(|id| !users.contains_key(id));
    let named = own.flat_map(|id| &graph.crates[id].dependencies).map(|&(_, id)| id);
    named
        .filter(|&id| graph.crates[id].supply == CrateSupply::Bundled)
        .filter_map(|id| Some((id, *users.get(&id)?)))
        .collect()
}

/// A way to avoid bundling a second copy of a crate that a judge-provided crate depends on. To rustc the copy is
/// another crate, whose types and statics are not the original's.
#[derive(Clone, Copy)]
pub enum Remedy {
    /// Use the judge's copy of the dependency if the judge lists it, although not with the features that are needed.
    TrustFeatures,
    /// Also bundle the judge-provided crates that use the dependency.
    BundleUsers,
    /// Use the judge's copy of the dependency although the judge does not list it. `BundleUsers` is tried first and
    /// bundles every other crate that uses that copy, so only those named in `--exclude` still do.
    TrustName,
}

impl Remedy {
    pub const IN_ORDER: [Self; 3] = [Self::TrustFeatures, Self::BundleUsers, Self::TrustName];

    /// Applies this remedy to each crate that would exist both in the bundle and at the judge, and returns whether the
    /// graph changed. For each that is now provided, adds a warning to `warnings`, paired with the package's name.
    pub fn apply(
        self,
        graph: &mut CrateGraph<'_>,
        judge: &Judge,
        excluded: &[String],
        warnings: &mut Vec<(String, Diagnostic)>,
    ) -> bool {
        let mut has_changed = false;
        for (id, user) in duplicated_crates(graph) {
            let (krate, listed) = (&graph.crates[id], judge.provided(&graph.crates[id].package.name).is_some());
            let help = match self {
                Self::BundleUsers => {
                    has_changed |= bundle_users_of(id, graph, excluded);
                    continue;
                }
                // The judge has an incompatible version of this crate, and the crate's name would resolve to that
                // version.
                _ if other_version(judge, krate).is_some() => continue,
                Self::TrustFeatures if listed && is_published(krate) => {
                    "check that the judge has it with these features"
                }
                Self::TrustFeatures => continue,
                Self::TrustName => "check that the judge lets a program name it, with these features",
            };
            let (label, user) = (krate.label(), graph.crates[user].label());
            let warning = fault!("{label} is left to the judge, since `{user}` depends on it and a copy would not do");
            warnings.push((label, warning.help(help)));
            graph.crates[id].supply = CrateSupply::Provided;
            has_changed = true;
        }
        has_changed
    }
}

/// Marks as bundled each provided crate that depends on `dependency` and is not excluded. Returns whether there was any
/// such crate.
fn bundle_users_of(dependency: CrateId, graph: &mut CrateGraph<'_>, excluded: &[String]) -> bool {
    let may_be_bundled = |krate: &Crate<'_>| {
        krate.supply == CrateSupply::Provided && !excluded.iter().any(|name| is_called(krate, name))
    };
    let users: Vec<CrateId> = graph
        .libraries()
        .filter(|&id| may_be_bundled(&graph.crates[id]) && graph.closure(id).contains(&dependency))
        .collect();
    for &user in &users {
        graph.crates[user].supply = CrateSupply::Bundled;
    }
    !users.is_empty()
}

fn is_called(krate: &Crate<'_>, name: &str) -> bool {
    krate.package.name == name || krate.name == name.replace('-', "_")
}

/// Returns the judge's version of a published crate, if it is not semver-compatible with the project's version.
pub fn other_version<'j>(judge: &'j Judge, krate: &Crate<'_>) -> Option<&'j Version> {
    let (theirs, _) = judge.provided(&krate.package.name)?;
    (is_published(krate) && !compatible(theirs, &krate.package.version)).then_some(theirs)
}

/// Returns the crates that some bundle of this graph may expect the judge to provide.
pub fn nameable(graph: &CrateGraph<'_>) -> Vec<CrateId> {
    let provided = graph.libraries().filter(|&id| graph.crates[id].supply == CrateSupply::Provided);
    let mut crates: Vec<CrateId> = provided.chain(duplicated_crates(graph).into_keys()).collect();
    // rustc finds a provided crate by name, so only one version of it can be listed. The lower id is kept, since that
    // version is nearer to the solution in the graph.
    crates.sort_by_key(|&id| (graph.crates[id].name, id));
    crates.dedup_by_key(|id| graph.crates[*id].name);
    crates
}

/// Returns whether a crate comes from crates.io. A fork or a local copy may differ from the published crate in any way.
fn is_published(krate: &Crate<'_>) -> bool {
    krate.owner == CrateOwner::ThirdParty && krate.package.source.as_ref().is_some_and(|source| source.is_crates_io())
}

/// Returns the features in `pending`, and all the features that they enable transitively.
fn enabled_by<'p>(package: &'p Package, mut pending: Vec<&'p str>) -> BTreeSet<&'p str> {
    let mut features = BTreeSet::new();
    while let Some(feature) = pending.pop() {
        if features.insert(feature) {
            let enabled = package.features.get(feature).into_iter().flatten();
            pending.extend(enabled.filter_map(|entry| entry.split('/').next()));
        }
    }
    features
}

/// Returns the features of `dependency` that the package `user` enables when it is built with `features`.
fn requested_features<'p>(dependency: &Package, user: &'p Package, features: &BTreeSet<&str>) -> Vec<&'p str> {
    let mut requested = Vec::new();
    for declared in user
        .dependencies
        .iter()
        .filter(|declared| declared.name == *dependency.name && declared.kind == DependencyKind::Normal)
    {
        requested.extend(declared.features.iter().map(String::as_str));
        let name = declared.rename.as_ref().unwrap_or(&declared.name);
        let entries = features.iter().filter_map(|&feature| user.features.get(feature)).flatten();
        let passed_on = entries.filter_map(|entry| entry.split_once('/'));
        requested.extend(passed_on.filter(|(to, _)| to.trim_end_matches('?') == name).map(|(_, feature)| feature));
    }
    requested
}

/// Returns whether two versions are compatible by Cargo's rule: they agree up to the first part that is not zero.
fn compatible(a: &Version, b: &Version) -> bool {
    a.major == b.major && (a.major > 0 || (a.minor == b.minor && (a.minor > 0 || a.patch == b.patch)))
}

/// Returns a warning if the project uses a newer version of a crate than the judge has. The bundle is checked against
/// the local version, which may have items that the judge's lacks.
pub fn warn_if_newer(judge: &Judge, krate: &Crate<'_>) -> Option<Diagnostic> {
    let (theirs, _) = judge.provided(&krate.package.name).filter(|(theirs, _)| **theirs < krate.package.version)?;
    let Package { name, version, .. } = krate.package;
    Some(fault!("{} has {name} {theirs}, not {version}: depend on \"={theirs}\"", judge.name))
}
