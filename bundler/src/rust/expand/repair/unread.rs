//! Finds the dependencies that still have to be read. A crate that only unused code names is never read, so it costs no
//! time and adds no bytes.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::rust::compiler::graph::CrateSupply;
use crate::rust::context::{CrateId, Name};
use crate::rust::expand::resolve::{Mention, Namespace, Node, NodeKind, ResolvedProgram, Route, Target};
use crate::rust::syntax::token::Token;

/// Returns the unread crates that matter whichever code is used: crates whose macros may define items, and crates that
/// are named only to be linked.
pub(super) fn with_effects(program: &ResolvedProgram<'_>) -> BTreeSet<CrateId> {
    let mut targets = Vec::new();
    for node in program.nodes.values() {
        match &node.what {
            NodeKind::Call(call) if node.makes_items() => targets.extend(&call.callee.targets),
            NodeKind::ExternCrate(target) if node.item().attribute("macro_use").is_some() => targets.push(*target),
            _ => {}
        }
        for mention in &node.mentions {
            if let Mention::Macro(scope, path) = mention {
                targets.extend(program.resolve_path(*scope, path, Namespace::Macro).targets);
            }
        }
    }
    let of_macros = targets.into_iter().filter_map(|target| unread(program, target));
    of_macros.chain(program.crates.indices().flat_map(|krate| only_linked_by(program, krate))).collect()
}

/// Returns the unread crates that `krate` names only to link them, as with `extern crate allocator;` or
/// `use allocator as _;` when no path uses the name.
fn only_linked_by(program: &ResolvedProgram<'_>, krate: CrateId) -> Vec<CrateId> {
    let nodes = || program.nodes.of_crate(krate).map(|(_, node)| node);
    let mut named: Vec<(Name, CrateId)> = Vec::new();
    for node in nodes() {
        let target = match &node.what {
            NodeKind::ExternCrate(target) => Some(*target),
            NodeKind::Import(imported) if !imported.import.is_glob => {
                imported.found[Namespace::Type].targets.first().copied()
            }
            _ => None,
        };
        if let Some(whole @ Target::Crate(_)) = target {
            named.extend(unread(program, whole).map(|id| (node.name, id)));
        }
    }
    if named.is_empty() {
        return Vec::new();
    }
    let parents = nodes().flat_map(Node::paths).flat_map(|path| path.segments.iter().rev().skip(1));
    let used: FxHashSet<Name> = parents.map(Token::name).collect();
    named.into_iter().filter(|(name, _)| !used.contains(name)).map(|(_, id)| id).collect()
}

/// Iterates over the unread crates that a node names, in the path that it imports or calls, or in `mentions`.
pub fn named_by(program: &ResolvedProgram<'_>, node: &Node, mentions: &[Mention]) -> impl Iterator<Item = CrateId> {
    let own = match &node.what {
        NodeKind::ExternCrate(target) => Route::Prelude(*target),
        NodeKind::Import(imported) => imported.found[Namespace::Type].route,
        NodeKind::Call(call) => call.callee.route,
        _ => Route::Scope,
    };
    let mentioned = mentions.iter().filter_map(|mention| {
        let (Mention::Path(scope, path) | Mention::Macro(scope, path)) = mention else { return None };
        let target = program.crates[node.krate].prelude.get(path.segments.first()?.name())?;
        unread(program, *target)?;
        // A local item or import may shadow the crate's name, so the path has to be resolved.
        Some(program.resolve_path(*scope, path, Namespace::Macro).route)
    });
    mentioned
        .chain([own])
        .filter_map(|route| if let Route::Prelude(target) = route { unread(program, target) } else { None })
}

fn unread(program: &ResolvedProgram<'_>, target: Target) -> Option<CrateId> {
    let (Target::Crate(krate) | Target::Outside(Some(krate), _)) = target else { return None };
    (program.graph.crates[krate].supply == CrateSupply::Bundled && program.root_of(krate).is_none()).then_some(krate)
}
