//! Finds the code that the program uses. Everything reachable from `main` is marked, and the rest can go.
//! Whatever is in doubt is marked.

mod calls;
mod headers;
mod impls;
mod marker;
mod members;
mod mentions;
mod removals;
mod standard;
mod templates;
#[cfg(test)]
mod tests;
mod traits;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

pub use calls::{Dropped, Trimming, plan_trimming};

use super::context::{CrateId, TokenId};
use super::expand::repair::unread;
use super::expand::resolve::{Node, NodeId, OfNode, Program, Table};
use super::syntax::use_tree::Path;
use marker::Marker;
use templates::Templates;

pub struct Liveness {
    live: Table<OfNode, bool>,
    extent: Extent,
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

    /// Keeps what `main`, the linker and the `extra` paths from the binary's root need.
    pub fn of(program: &Program<'_>, extra: &[Path]) -> Self {
        Marker::new(program, Self::new(program, Extent::Used)).run(extra)
    }

    /// Also keeps what type inference may go by although no code names it.
    pub fn cautious(program: &Program<'_>, extra: &[Path]) -> Self {
        Marker::new(program, Self::new(program, Extent::Cautious)).run(extra)
    }

    fn needed(program: &Program<'_>, extra: &[Path]) -> Self {
        Marker::new(program, Self::new(program, Extent::Needed)).run(extra)
    }

    fn new(program: &Program<'_>, extent: Extent) -> Self {
        Self {
            live: program.nodes.filled_with(extent == Extent::Complete),
            extent,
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

    /// The crates that live code names, and that have not been read.
    pub fn unread_crates(&self, program: &Program<'_>) -> BTreeSet<CrateId> {
        self.nodes(program).flat_map(|(_, node)| unread::named_by(program, node, &node.mentions)).collect()
    }
}
