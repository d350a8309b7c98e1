//! Picks the dependencies to read together with a registry crate. A crate is resolved again whenever one of its
//! dependencies is read, so reading the small ones at once costs less than finding out whether they are reached.

use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use crate::rust::compiler::graph::{Crate, CrateGraph, CrateOwner};
use crate::rust::context::{CrateId, Name};
use crate::rust::syntax::token::{Token, TokenSlice};

/// Returns the dependencies of a third-party crate that its `code` names, and whose source is smaller than its own.
pub fn of(graph: &CrateGraph<'_>, id: CrateId, code: &[Token]) -> Vec<CrateId> {
    let krate = &graph.crates[id];
    if krate.owner != CrateOwner::ThirdParty || krate.dependencies.is_empty() {
        return Vec::new();
    }
    let (heads, size) = (path_heads(code), source_bytes(krate));
    let named = krate.dependencies.iter().filter(|(name, _)| heads.contains(name)).map(|&(_, dependency)| dependency);
    named.filter(|&dependency| source_bytes(&graph.crates[dependency]) < size).collect()
}

fn source_bytes(krate: &Crate<'_>) -> u64 {
    let entries = WalkDir::new(krate.root_file().with_file_name("")).into_iter().flatten();
    let sources = entries.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "rs"));
    sources.flat_map(|entry| entry.metadata()).map(|file| file.len()).sum()
}

/// Collects the identifiers that may be the first segment of a path, and so may name a crate.
fn path_heads(tokens: &[Token]) -> FxHashSet<Name> {
    let mut names = FxHashSet::default();
    tokens.walk_lists(&mut |list| {
        let is_head = |&(index, _): &(usize, &Token)| {
            let is_later = list.before(index) == "::" && index >= 2 && list[index - 2].is_segment();
            (list.text(index + 1) == "::" && !is_later) || matches!(list.before(index), "use" | "crate")
        };
        names.extend(list.iter().enumerate().filter(is_head).map(|(_, token)| token.name()));
    });
    names
}
