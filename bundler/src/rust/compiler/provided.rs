//! Decides which crates stay out of the bundle because the judge has them.

use std::collections::BTreeSet;

use semver::Version;

use super::graph::{Crate, Graph, Owner, Supply};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::judge::Judge;
use crate::wording::listed;

pub fn mark(graph: &mut Graph<'_>, judge: &Judge, excluded: &[String]) -> Result<()> {
    let is_called = |krate: &Crate<'_>, name: &str| krate.package.name == name || krate.name == name.replace('-', "_");
    if let Some(unknown) = excluded.iter().find(|name| !graph.crates.iter().skip(1).any(|krate| is_called(krate, name)))
    {
        let known: BTreeSet<_> = graph.crates.iter().skip(1).map(|krate| krate.package.name.as_str()).collect();
        return Err(fault!("cannot exclude `{unknown}`, which is not a dependency")
            .help(format!("the dependencies are: {}", if known.is_empty() { "none".into() } else { listed(known) })));
    }
    for krate in graph.crates.iter_mut().skip(1) {
        if excluded.iter().any(|name| is_called(krate, name)) || judge_has(judge, krate) {
            krate.supply = Supply::Provided;
        }
    }
    Ok(())
}

fn judge_has(judge: &Judge, krate: &Crate<'_>) -> bool {
    let Some((version, extra_features)) = judge.provided(&krate.package.name) else { return false };
    // A fork or a local copy may differ from the published crate in any way.
    let is_published =
        krate.owner == Owner::ThirdParty && krate.package.source.as_ref().is_some_and(|s| s.is_crates_io());
    let mut features = BTreeSet::new();
    let mut pending: Vec<&str> = extra_features.iter().map(String::as_str).chain(["default"]).collect();
    while let Some(feature) = pending.pop() {
        if features.insert(feature) {
            let enabled = krate.package.features.get(feature).into_iter().flatten();
            pending.extend(enabled.filter_map(|entry| entry.split('/').next()));
        }
    }
    is_published
        && compatible(version, &krate.package.version)
        && krate.features.iter().all(|feature| features.contains(feature.as_str()))
}

/// Cargo's rule: the first part that is not zero is the same.
fn compatible(a: &Version, b: &Version) -> bool {
    a.major == b.major && (a.major > 0 || (a.minor == b.minor && (a.minor > 0 || a.patch == b.patch)))
}

/// The check compiles against the local version, which may have more than the judge's.
pub fn warn_if_newer(judge: &Judge, krate: &Crate<'_>) -> Option<Diagnostic> {
    let (theirs, _) = judge.provided(&krate.package.name).filter(|(theirs, _)| **theirs < krate.package.version)?;
    Some(
        fault!(
            "{} has {} {theirs}, and this project was checked with {}",
            judge.name,
            krate.package.name,
            krate.package.version
        )
        .help(format!("to check with the judge's version, depend on \"={theirs}\"")),
    )
}
