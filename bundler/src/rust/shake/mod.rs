//! Finds the code that the program uses. Everything reachable from `main` is marked, and the rest can go.
//! Whatever is in doubt is marked.

mod bounds;
mod calls;
mod candidate;
mod clues;
mod evidence;
mod guided;
mod headers;
mod impls;
mod marker;
mod members;
mod mentions;
mod operators;
mod presumed;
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
use super::expand::resolve::{Mention, Node, NodeId, OfNode, Program, Table};
use super::syntax::use_tree::Path;
use marker::Marker;
use templates::Templates;

pub struct Liveness {
    live: Table<OfNode, bool>,
    extent: Extent,
    /// As the smallest bundle always is.
    will_be_proven: bool,
    /// The node that made each one live. A root has none.
    reasons: FxHashMap<NodeId, NodeId>,
    /// The live functions whose bodies go.
    hollow: FxHashSet<NodeId>,
    /// What names reach, and the evidence keeps out.
    withheld: BTreeSet<NodeId>,
    /// The keywords of the items in macros that some expansion needs.
    needed_anchors: FxHashSet<TokenId>,
    templates: Templates,
}

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// All the code that was read.
    Complete,
    /// What is used, with every impl and member of the traits that are.
    Cautious,
    /// What is used, and what shares a macro's text with that.
    Used,
    /// What would be used if every macro call were written out.
    Needed,
}

impl Extent {
    /// Whether an item in a macro stays in all its expansions if it stays in one.
    fn shares_text(self) -> bool {
        matches!(self, Self::Cautious | Self::Used)
    }
}

impl Liveness {
    pub fn complete(program: &Program<'_>) -> Self {
        Self::new(program, Extent::Complete)
    }

    /// Keeps what `main`, the linker and the `extra` paths from the binary's root need, and no more than any `evidence`
    /// shows to be in use.
    pub fn of(program: &Program<'_>, extra: &[Path], evidence: Option<&Evidence>) -> Self {
        Marker::new(program, Self::new(program, Extent::Used), evidence).run(extra)
    }

    /// Also keeps what type inference may go by although no code names it.
    pub fn cautious(program: &Program<'_>, extra: &[Path], evidence: Option<&Evidence>) -> Self {
        Marker::new(program, Self::new(program, Extent::Cautious), evidence).run(extra)
    }

    fn needed(program: &Program<'_>, extra: &[Path]) -> Self {
        Marker::new(program, Self::new(program, Extent::Needed), None).run(extra)
    }

    fn new(program: &Program<'_>, extent: Extent) -> Self {
        Self {
            live: program.nodes.filled_with(extent == Extent::Complete),
            extent,
            will_be_proven: false,
            reasons: FxHashMap::default(),
            hollow: FxHashSet::default(),
            withheld: BTreeSet::new(),
            needed_anchors: FxHashSet::default(),
            templates: if extent.shares_text() { Templates::index(program) } else { Templates::default() },
        }
    }

    pub fn has(&self, node: NodeId) -> bool {
        self.live[node]
    }

    pub fn nodes<'a>(&'a self, program: &'a Program<'_>) -> impl Iterator<Item = (NodeId, &'a Node)> {
        program.nodes.iter().filter(|(id, _)| self.has(*id))
    }

    /// Those in the part of a node that stays.
    pub fn mentions<'a>(&self, id: NodeId, node: &'a Node) -> &'a [Mention] {
        if self.hollow.contains(&id) { node.signature().0 } else { &node.mentions }
    }

    pub fn has_hollow_functions(&self) -> bool {
        !self.hollow.is_empty()
    }

    pub fn withheld(&self) -> impl Iterator<Item = NodeId> {
        self.withheld.iter().copied().filter(|&node| !self.has(node))
    }

    /// The crates that live code names, and that have not been read.
    pub fn unread_crates(&self, program: &Program<'_>) -> BTreeSet<CrateId> {
        self.nodes(program).flat_map(|(id, node)| unread::named_by(program, node, self.mentions(id, node))).collect()
    }
}
