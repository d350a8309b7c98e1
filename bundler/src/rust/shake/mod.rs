//! Finds the code that the program uses, so that the rest can be removed. Everything reachable from `main` is marked
//! live, and so is anything whose use is in doubt.

mod bounds;
mod calls;
mod candidate;
mod clues;
mod evidence;
mod headers;
mod marker;
mod operators;
mod reasons;
mod removals;
mod standard;
mod templates;
#[cfg(test)]
mod tests;
mod traits;
mod wanted;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

pub use calls::{Dropped, Trimming, item_calls, plan_trimming};
pub use clues::Complaint;
pub use evidence::{Evidence, Instances, PutBack, lasting_key};
pub use reasons::{Explanation, Step};

use super::context::{CrateId, TokenId};
use super::expand::repair::unread;
use super::expand::resolve::{CrateTable, Mention, Node, NodeId, OfNode, ResolvedProgram};
use super::syntax::use_tree::SimplePath;
use marker::Marker;
use templates::Templates;

/// The result of dead code analysis: which nodes of the program stay in the bundle, and why.
pub struct Liveness {
    live: CrateTable<OfNode, bool>,
    retention: Retention,
    /// Whether the bundle must be proven the same program as Cargo's build, as it must under `--smallest`.
    will_be_proven: bool,
    /// Maps each live node to the node that made it live. Roots such as `main` have no entry.
    reasons: FxHashMap<NodeId, NodeId>,
    /// The live functions that never run, and whose bodies are replaced by `unreachable!()`.
    hollow: FxHashSet<NodeId>,
    /// The impls, derives and methods that are reachable by name, but are left out because rustc compiled no code for
    /// them.
    withheld: BTreeSet<NodeId>,
    /// The ids of the item keywords in macro rules, such as an `fn`, whose item is live in some expansion.
    needed_anchors: FxHashSet<TokenId>,
    templates: Templates,
}

/// How much of the program the dead code analysis keeps.
#[derive(Clone, Copy, PartialEq)]
enum Retention {
    /// Keeps all the code that was read.
    Complete,
    /// Keeps what `Used` does, every impl and member of each used trait of the bundle, and every impl of an outside
    /// trait for a used type.
    Cautious,
    /// Keeps the used code, and also the items that come from the same text in a macro's rule as a used item.
    Used,
    /// Keeps only the code that would be used if every macro call were replaced by its expansion.
    Needed,
}

impl Retention {
    /// Whether an item in a macro's rule is kept in all of its expansions once it is kept in one.
    fn shares_text(self) -> bool {
        matches!(self, Self::Cautious | Self::Used)
    }
}

impl Liveness {
    pub fn complete(program: &ResolvedProgram<'_>) -> Self {
        Self::new(program, Retention::Complete)
    }

    /// Marks what is reachable from `main`, from symbols that the linker uses, and from the `extra` paths, which start
    /// at the binary's root. With `evidence`, code that rustc did not compile is left out as well.
    pub fn of(program: &ResolvedProgram<'_>, extra: &[SimplePath], evidence: Option<&Evidence>) -> Self {
        Marker::new(program, Self::new(program, Retention::Used), evidence).run(extra)
    }

    /// Marks what [`Self::of`] does, and also the impls and trait members that no code names but type inference may
    /// depend on.
    pub fn cautious(program: &ResolvedProgram<'_>, extra: &[SimplePath], evidence: Option<&Evidence>) -> Self {
        Marker::new(program, Self::new(program, Retention::Cautious), evidence).run(extra)
    }

    fn needed(program: &ResolvedProgram<'_>, extra: &[SimplePath]) -> Self {
        Marker::new(program, Self::new(program, Retention::Needed), None).run(extra)
    }

    fn new(program: &ResolvedProgram<'_>, retention: Retention) -> Self {
        Self {
            live: program.nodes.filled_with(retention == Retention::Complete),
            retention,
            will_be_proven: false,
            reasons: FxHashMap::default(),
            hollow: FxHashSet::default(),
            withheld: BTreeSet::new(),
            needed_anchors: FxHashSet::default(),
            templates: if retention.shares_text() { Templates::index(program) } else { Templates::default() },
        }
    }

    pub fn has(&self, node: NodeId) -> bool {
        self.live[node]
    }

    pub fn nodes<'a>(&'a self, program: &'a ResolvedProgram<'_>) -> impl Iterator<Item = (NodeId, &'a Node)> {
        program.nodes.iter().filter(|(id, _)| self.has(*id))
    }

    /// Returns the references made by the part of a node that stays: only its signature, if its body is removed.
    pub fn mentions<'a>(&self, id: NodeId, node: &'a Node) -> &'a [Mention] {
        if self.hollow.contains(&id) { node.signature().0 } else { &node.mentions }
    }

    pub fn has_hollow_functions(&self) -> bool {
        !self.hollow.is_empty()
    }

    pub fn withheld(&self) -> impl Iterator<Item = NodeId> {
        self.withheld.iter().copied().filter(|&node| !self.has(node))
    }

    /// Returns the crates that live code names and that have not been read yet.
    pub fn unread_crates(&self, program: &ResolvedProgram<'_>) -> BTreeSet<CrateId> {
        self.nodes(program).flat_map(|(id, node)| unread::named_by(program, node, self.mentions(id, node))).collect()
    }
}
