//! The name resolver. It lists every item, expanding `macro_rules!` calls to see what they define, and tells what a
//! path means in a scope. Linking crates into one file and removing unused code both work from its results.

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
pub use node::{Call, CallPosition, Imported, Meanings, Mention, MethodCall, Node, NodeKind};
pub use table::{CrateTable, NodeId, OfNode, ScopeId};

use super::load::Sources;
use crate::diagnostic::Result;
use crate::rust::compiler::graph::CrateGraph;
use crate::rust::context::{BINARY, CrateId, Name, TokenId, TokenOrigin};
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

/// What a name resolves to: an item of the program, or something whose source was not read.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Target {
    Node(NodeId),
    /// The root of `std`, `core` or `alloc`.
    Standard(Name),
    /// The root of a crate whose source was not read.
    Crate(CrateId),
    /// An item, given by its last path segment, of an unread crate or (with `None`) of the standard library.
    Outside(Option<CrateId>, Name),
}

/// A scope in which names are declared: a module, a block that declares items, or an enum with its variants.
pub struct NameScope {
    pub parent: Option<ScopeId>,
    /// The nearest enclosing module, which is the scope itself if it is a module.
    pub module: ScopeId,
    pub node: NodeId,
    pub braces: TokenId,
    /// How deeply the scope's module is nested in its crate. The root has depth 0.
    pub depth: usize,
    pub names: FxHashMap<Name, Vec<NodeId>>,
    pub globs: Vec<NodeId>,
    /// The `macro_rules!` definitions, by name, whose textual scope lasts to the end of this scope.
    macros: FxHashMap<Name, Vec<NodeId>>,
    /// Whether the module has `#[macro_use]`, so that its macros stay visible to the end of its parent.
    leaks_macros: bool,
}

#[derive(Default)]
pub struct ResolvedCrate {
    pub root: Option<ScopeId>,
    /// The extern prelude: the crates that every module of this crate can name.
    pub prelude: FxHashMap<Name, Target>,
    /// The crate's `#[macro_use] extern crate` items.
    macro_uses: Vec<NodeId>,
    /// The names of the crate's macros, if it is a procedural macro crate.
    procedural: Vec<Name>,
    /// Each token that a `stringify!` turns into text, paired with that call.
    stringified: Vec<(NodeId, Token)>,
    /// The macros, each with a calling scope, whose rules were scanned for names because a call could not be expanded.
    unfollowed: FxHashSet<(NodeId, ScopeId)>,
    expanded_bytes: usize,
    /// The ids of the literals that macro expansions use other than as documentation.
    literals_in_use: FxHashSet<TokenId>,
    /// For each name, the scopes that declare or import it.
    declarers: FxHashMap<Name, Vec<ScopeId>>,
    /// The token tree that the crate was resolved from, which shows whether its source has changed since.
    source: Option<Token>,
}

/// The items, scopes and resolved names of all the crates that have been read.
pub struct ResolvedProgram<'g> {
    pub graph: &'g CrateGraph<'g>,
    pub nodes: CrateTable<OfNode, Node>,
    pub scopes: CrateTable<OfScope, NameScope>,
    pub crates: IndexVec<CrateId, ResolvedCrate>,
    pending_calls: Vec<NodeId>,
    /// A cache of each scope's index of glob imports. An entry is valid until the next glob is added or resolved.
    glob_indexes: RefCell<FxHashMap<ScopeId, Rc<GlobIndex>>>,
    /// A cache of name lookups. It is filled only once every name in the crate has been declared.
    lookups: RefCell<FxHashMap<(ScopeId, Name, Namespace), Rc<Found>>>,
}

impl<'g> ResolvedProgram<'g> {
    pub(super) fn empty(graph: &'g CrateGraph<'g>) -> Self {
        Self {
            graph,
            nodes: CrateTable::new(graph.closure(BINARY)),
            scopes: CrateTable::new(graph.closure(BINARY)),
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

    /// Iterates over each token that a `stringify!` turns into text, paired with that call.
    pub fn stringified(&self) -> impl Iterator<Item = &(NodeId, Token)> {
        self.crates.iter().flat_map(|krate| &krate.stringified)
    }

    /// Whether some macro expansion uses this literal as a value, and not only as documentation.
    pub fn uses_literal(&self, literal: TokenId) -> bool {
        self.crates.iter().any(|krate| krate.literals_in_use.contains(&literal))
    }

    /// Finds the innermost impl or trait around a node, which determines what `Self` means there.
    pub fn impl_or_trait_around(&self, node: NodeId) -> Option<NodeId> {
        self.ancestry(node).find(|&node| matches!(self.nodes[node].what, NodeKind::Impl | NodeKind::Trait))
    }

    /// Finds the function or constant directly around a node, whose local variables the node can see.
    pub fn function_around(&self, node: NodeId) -> Option<NodeId> {
        Some(self.owner(node)).filter(|&owner| matches!(self.nodes[owner].what, NodeKind::Value | NodeKind::Member))
    }

    /// Returns the node of a crate's root module, or `None` if the crate has not been read.
    pub fn root_of(&self, krate: CrateId) -> Option<NodeId> {
        self.crates[krate].root.map(|scope| self.scopes[scope].node)
    }

    /// Iterates over a node and its ancestors, innermost first.
    pub fn ancestry(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// Iterates over a scope and all the scopes around it, up to its crate's root.
    fn enclosing_scopes(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    /// Iterates over a scope and the blocks around it, ending with the nearest module.
    pub fn lexical_scopes(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| {
            self.scopes[scope].parent.filter(|_| self.scopes[scope].module != scope)
        })
    }

    /// Iterates over the node itself if it is a macro call, and then over the calls whose expansions produced it,
    /// innermost first.
    pub fn call_chain(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let chain = std::iter::successors(Some(node), |&node| self.nodes[node].expansion);
        chain.filter(|&node| self.nodes[node].call().is_some())
    }

    /// Finds the outermost `macro_rules!` call, written in the source, that this node is or that produced it.
    pub fn written_call(&self, node: NodeId) -> Option<NodeId> {
        self.call_chain(node).filter(|&call| self.nodes[call].followed_call().is_some()).last()
    }

    /// Returns the source position to report for a node: its own, or that of the macro call that produced it.
    pub fn written_at(&self, node: NodeId) -> TokenOrigin {
        self.nodes[self.written_call(node).unwrap_or(node)].at()
    }

    /// Iterates over the `macro_rules!` definitions that a path resolved to, each with its rules.
    pub fn macros_in<'a>(&'a self, found: &'a Found) -> impl Iterator<Item = (NodeId, &'a Rc<Rules>)> {
        found.nodes().filter_map(|node| {
            let node = if let NodeKind::Export(definition) = self.nodes[node].what { definition } else { node };
            if let NodeKind::Macro(rules) = &self.nodes[node].what { Some((node, rules)) } else { None }
        })
    }

    /// Returns the macro's name if this node calls a macro of the standard library, or one that resolves to nothing.
    pub fn standard_macro(&self, node: NodeId) -> Option<Name> {
        let call = self.nodes[node].call()?;
        match call.callee.targets[..] {
            [] => call.path.segments.last().map(Token::name),
            [Target::Outside(None, name), ..] => Some(name),
            _ => None,
        }
    }

    /// Returns the item that contains a node, such as the impl or trait of a method. Macro calls in between are
    /// skipped.
    pub fn owner(&self, member: NodeId) -> NodeId {
        self.ancestry(member).skip(1).find(|&node| self.nodes[node].call().is_none()).unwrap_or(member)
    }
}
