//! The name resolver. It lists every item, expanding `macro_rules!` calls to see what they define, and answers what a
//! path means in a scope. Linking and shaking both work from it.

mod collect;
mod expand;
mod lookup;
mod scan;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use expand::is_standard_macro;
pub use lookup::{Found, Route};

use super::graph::Graph;
use super::load::Sources;
use super::load::cfg::Decisions;
use super::syntax::item::{Item, ItemKind};
use super::syntax::macro_rules::Rules;
use super::syntax::token::{CrateId, Name, Origin, Token, TokenId};
use super::syntax::use_tree::{Import, Path};
use crate::diagnostic::Result;

pub type NodeId = usize;
pub type ScopeId = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Namespace {
    Type,
    Value,
    Macro,
}

impl Namespace {
    pub const ALL: [Self; 3] = [Self::Type, Self::Value, Self::Macro];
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

/// An item, one import of a `use`, or a macro call.
pub struct Node {
    pub what: What,
    pub krate: CrateId,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    /// Where it is declared.
    pub scope: ScopeId,
    /// The innermost macro call that it came out of.
    pub expansion: Option<NodeId>,
    pub name: Name,
    /// The module outside which it cannot be named.
    visible_in: Option<ScopeId>,
    /// Whether it is under a `cfg` that is left to the judge.
    pub is_conditional: bool,
    pub mentions: Vec<Mention>,
    tokens: Vec<Token>,
    outline: (ItemKind, usize, usize),
}

pub enum What {
    Module(ScopeId),
    /// With the scope of its variants.
    Enum(ScopeId),
    Struct,
    Trait,
    Alias,
    /// A function, a constant or a static.
    Value,
    Impl,
    /// An item of a trait or an impl.
    Member,
    ExternBlock,
    ExternCrate(Target),
    Use,
    Import(Box<Imported>),
    Macro(Rc<Rules>),
    /// The name that `#[macro_export]` gives this macro at its crate's root.
    Export(NodeId),
    Call(Box<Call>),
}

pub struct Imported {
    pub import: Import,
    /// By namespace. For a glob, the modules that it opens.
    pub found: [Found; 3],
}

pub struct Call {
    pub path: Path,
    pub input: Token,
    pub position: Position,
    /// Nothing, for a macro of the standard library.
    pub callee: Found,
    /// Whether the expansion is known. If not, the input stands in for it.
    pub is_followed: bool,
    /// The transcribers that it expands by.
    pub rules_used: Vec<TokenId>,
    pub decisions: Decisions,
    depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Item,
    Member,
    Statement,
    /// Also a type or a pattern.
    Expression,
}

/// Something that a node's own code refers to.
pub enum Mention {
    Name(ScopeId, Name),
    Path(ScopeId, Path),
    /// An attribute or a derive.
    Macro(ScopeId, Path),
    /// `receiver.name(..)`. The receiver is known if it is `self` and fields of it.
    Method {
        scope: ScopeId,
        name: Name,
        arguments: Option<usize>,
        own_fields: Option<Vec<Name>>,
        /// The first word of its turbofish.
        generic: Name,
    },
    /// `<T>::name`, or a name in code whose shape is not known.
    Associated(ScopeId, Name),
    /// `pub(crate)`, by its two tokens.
    CrateVisibility(TokenId, Token),
    /// An operator or a format, by the name of the trait behind it.
    Implied(Name),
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
pub struct CrateScope {
    pub root: Option<ScopeId>,
    /// The crates that every module can name.
    pub prelude: FxHashMap<Name, Target>,
    /// `#[macro_use] extern crate` items.
    macro_uses: Vec<NodeId>,
    /// The macros of a procedural-macro crate.
    procedural: Vec<Name>,
}

pub struct Program<'g> {
    pub graph: &'g Graph<'g>,
    pub nodes: Vec<Node>,
    pub scopes: Vec<Scope>,
    pub crates: Vec<CrateScope>,
    /// Tokens that `stringify!` turns into text, with the call.
    pub stringified: Vec<(NodeId, Token)>,
    pending_calls: Vec<NodeId>,
    expanded_tokens: usize,
    unfollowed: FxHashSet<(NodeId, ScopeId)>,
    /// Filled only once every name is known.
    lookups: RefCell<FxHashMap<(ScopeId, Name, Namespace), Rc<Found>>>,
}

impl<'g> Program<'g> {
    pub fn resolve(sources: &Sources<'g>) -> Result<Self> {
        let graph = sources.graph;
        let mut program = Self {
            graph,
            nodes: Vec::new(),
            scopes: Vec::new(),
            crates: graph.crates.iter().map(|_| CrateScope::default()).collect(),
            stringified: Vec::new(),
            pending_calls: Vec::new(),
            expanded_tokens: 0,
            unfollowed: FxHashSet::default(),
            lookups: RefCell::default(),
        };
        for id in graph.closure(super::graph::BINARY) {
            match &sources.crates[id] {
                Some(source) => {
                    let first = program.nodes.len();
                    program.collect_crate(source);
                    program.expand_calls(first, source)?;
                }
                None => {
                    program.crates[id].procedural =
                        sources.builds.macro_entries(id)?.iter().map(|entry| entry.name).collect()
                }
            }
        }
        Ok(program)
    }

    /// The root module's node, for a crate that was read.
    pub fn root_of(&self, krate: CrateId) -> Option<NodeId> {
        self.crates[krate].root.map(|scope| self.scopes[scope].node)
    }

    /// The node and those around it, innermost first.
    pub fn ancestry(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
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
        self.call_chain(node).filter(|&call| self.nodes[call].call().is_some_and(|call| call.is_followed)).last()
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

    /// The impl or trait that a member belongs to.
    pub fn owner(&self, member: NodeId) -> NodeId {
        self.ancestry(member).skip(1).find(|&node| self.nodes[node].call().is_none()).unwrap_or(member)
    }
}

impl Node {
    pub fn item(&self) -> Item<'_> {
        let (kind, start, anchor) = self.outline;
        Item { kind, tokens: &self.tokens, start, anchor }
    }

    pub fn anchor(&self) -> &Token {
        &self.tokens[self.outline.2]
    }

    pub fn at(&self) -> Origin {
        self.tokens[self.outline.1].at
    }

    pub fn call(&self) -> Option<&Call> {
        if let What::Call(call) = &self.what { Some(call) } else { None }
    }

    pub fn imported(&self) -> Option<&Imported> {
        if let What::Import(imported) = &self.what { Some(imported) } else { None }
    }
}
