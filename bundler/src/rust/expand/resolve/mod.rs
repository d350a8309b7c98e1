//! The name resolver. It lists every item, expanding `macro_rules!` calls to see what they define, and answers what a
//! path means in a scope. Linking and shaking both work from it.

mod calls;
mod collect;
mod globs;
mod lookup;
mod node;
mod scan;
mod search;
mod table;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

pub use lookup::{Found, Route};
pub use node::{Call, Imported, Meanings, Mention, MethodCall, Node, Position, What};
pub use table::{NodeId, OfNode, ScopeId, Table};

use super::load::Sources;
use crate::diagnostic::Result;
use crate::rust::compiler::graph::Graph;
use crate::rust::context::{BINARY, CrateId, Name, Origin, TokenId};
use crate::rust::syntax::macro_rules::Rules;
use crate::rust::syntax::token::Token;
use globs::GlobIndex;
use table::OfScope;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Namespace {
    Type,
    Value,
    Macro,
}

/// What a name means.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Target {
    Node(NodeId),
    /// The root of `std`, `core` or `alloc`.
    Standard(Name),
    /// The root of a crate whose source was not read.
    Crate(CrateId),
    /// Something inside one of those two, by its last segment.
    Outside(Option<CrateId>, Name),
}

/// A module, a block that declares items, or an enum.
pub struct Scope {
    pub parent: Option<ScopeId>,
    /// Itself, or the nearest module around it.
    pub module: ScopeId,
    pub node: NodeId,
    pub braces: TokenId,
    /// How many modules are around it, in its crate.
    pub depth: usize,
    pub names: FxHashMap<Name, Vec<NodeId>>,
    pub globs: Vec<NodeId>,
    /// The `macro_rules!` that reach to the end of this scope.
    macros: FxHashMap<Name, Vec<NodeId>>,
    /// `#[macro_use]`: its macros reach to the end of its parent.
    leaks_macros: bool,
}

#[derive(Default)]
pub struct ResolvedCrate {
    pub root: Option<ScopeId>,
    /// The crates that every module can name.
    pub prelude: FxHashMap<Name, Target>,
    /// `#[macro_use] extern crate` items.
    macro_uses: Vec<NodeId>,
    /// The macros of a procedural-macro crate.
    procedural: Vec<Name>,
    /// Tokens that `stringify!` turns into text, with the call.
    stringified: Vec<(NodeId, Token)>,
    /// The macros whose rules were read in place of an expansion, and where.
    unfollowed: FxHashSet<(NodeId, ScopeId)>,
    expanded_bytes: usize,
    /// The literals that expansions use other than as documentation.
    literals_in_use: FxHashSet<TokenId>,
    /// The scopes that have an item of each name.
    declarers: FxHashMap<Name, Vec<ScopeId>>,
    /// The code that all this was learnt from.
    source: Option<Token>,
}

pub struct Program<'g> {
    pub graph: &'g Graph<'g>,
    pub nodes: Table<OfNode, Node>,
    pub scopes: Table<OfScope, Scope>,
    pub crates: IndexVec<CrateId, ResolvedCrate>,
    pending_calls: Vec<NodeId>,
    /// These hold until the next glob is added or resolved.
    glob_indexes: RefCell<FxHashMap<ScopeId, Rc<GlobIndex>>>,
    /// Filled only once every name is known.
    lookups: RefCell<FxHashMap<(ScopeId, Name, Namespace), Rc<Found>>>,
}

impl<'g> Program<'g> {
    pub(super) fn empty(graph: &'g Graph<'g>) -> Self {
        Self {
            graph,
            nodes: Table::new(graph.closure(BINARY)),
            scopes: Table::new(graph.closure(BINARY)),
            crates: graph.crates.iter().map(|_| ResolvedCrate::default()).collect(),
            pending_calls: Vec::new(),
            glob_indexes: RefCell::default(),
            lookups: RefCell::default(),
        }
    }

    /// Resolves the crates whose source has changed since the last time, and those that depend on them.
    pub(super) fn resolve(&mut self, sources: &Sources<'g>) -> Result<()> {
        let mut stale = BTreeSet::new();
        for id in self.graph.closure(BINARY) {
            let Some(source) = &sources.crates[id] else {
                self.crates[id].procedural = sources.builds.macro_entries(id)?.iter().map(|entry| entry.name).collect();
                continue;
            };
            let is_unchanged = self.crates[id].source.as_ref().is_some_and(|old| old.is_same_group(&source.root));
            if is_unchanged && !self.graph.closure(id).iter().any(|dependency| stale.contains(dependency)) {
                continue;
            }
            stale.insert(id);
            self.glob_indexes.get_mut().clear();
            self.nodes.clear(id);
            self.scopes.clear(id);
            self.crates[id] = ResolvedCrate { source: Some(source.root.clone()), ..ResolvedCrate::default() };
            let root = self.collect_crate(source);
            self.expand_calls(root, source)?;
        }
        self.lookups.get_mut().retain(|(scope, ..), _| !stale.contains(&scope.krate));
        Ok(())
    }

    /// Tokens that `stringify!` turns into text, with the call.
    pub fn stringified(&self) -> impl Iterator<Item = &(NodeId, Token)> {
        self.crates.iter().flat_map(|krate| &krate.stringified)
    }

    /// Whether some expansion takes this literal as a value.
    pub fn uses_literal(&self, literal: TokenId) -> bool {
        self.crates.iter().any(|krate| krate.literals_in_use.contains(&literal))
    }

    /// The nearest one, which says what `Self` is.
    pub fn impl_or_trait_around(&self, node: NodeId) -> Option<NodeId> {
        self.ancestry(node).find(|&node| matches!(self.nodes[node].what, What::Impl | What::Trait))
    }

    /// The function or constant whose variables a node can see.
    pub fn function_around(&self, node: NodeId) -> Option<NodeId> {
        Some(self.owner(node)).filter(|&owner| matches!(self.nodes[owner].what, What::Value | What::Member))
    }

    /// The root module's node, for a crate that was read.
    pub fn root_of(&self, krate: CrateId) -> Option<NodeId> {
        self.crates[krate].root.map(|scope| self.scopes[scope].node)
    }

    /// The node and those around it, innermost first.
    pub fn ancestry(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// The scope and all those around it, up to its crate's root.
    fn enclosing_scopes(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    /// The scope and the blocks around it, up to and with its module.
    pub fn lexical_scopes(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| {
            self.scopes[scope].parent.filter(|_| self.scopes[scope].module != scope)
        })
    }

    /// The node, if it is a call, and the calls that it came out of.
    pub fn call_chain(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let chain = std::iter::successors(Some(node), |&node| self.nodes[node].expansion);
        chain.filter(|&node| self.nodes[node].call().is_some())
    }

    /// The `macro_rules!` call in the source that this node is, or came out of.
    pub fn written_call(&self, node: NodeId) -> Option<NodeId> {
        self.call_chain(node).filter(|&call| self.nodes[call].followed_call().is_some()).last()
    }

    /// Where the user would look for this node: at itself, or at the call that made it.
    pub fn written_at(&self, node: NodeId) -> Origin {
        self.nodes[self.written_call(node).unwrap_or(node)].at()
    }

    /// The `macro_rules!` nodes among these targets.
    pub fn macros_in<'a>(&'a self, found: &'a Found) -> impl Iterator<Item = (NodeId, &'a Rc<Rules>)> {
        found.nodes().filter_map(|node| {
            let node = if let What::Export(definition) = self.nodes[node].what { definition } else { node };
            if let What::Macro(rules) = &self.nodes[node].what { Some((node, rules)) } else { None }
        })
    }

    /// The name of the standard macro that this node calls.
    pub fn standard_macro(&self, node: NodeId) -> Option<Name> {
        let call = self.nodes[node].call()?;
        match call.callee.targets[..] {
            [] => call.path.segments.last().map(Token::name),
            [Target::Outside(None, name), ..] => Some(name),
            _ => None,
        }
    }

    /// The item that a node is in, such as the impl or trait of a member.
    pub fn owner(&self, member: NodeId) -> NodeId {
        self.ancestry(member).skip(1).find(|&node| self.nodes[node].call().is_none()).unwrap_or(member)
    }
}
