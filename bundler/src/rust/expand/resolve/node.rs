//! The items, imports and macro calls of a program.

use std::ops::Index;
use std::rc::Rc;

use super::{Found, Namespace, NodeId, ScopeId, Target};
use crate::rust::context::{CrateId, Name, Origin, TokenId};
use crate::rust::expand::load::cfg::Decisions;
use crate::rust::syntax::item::{Item, ItemKind};
use crate::rust::syntax::macro_rules::Rules;
use crate::rust::syntax::token::Token;
use crate::rust::syntax::use_tree::{Import, Path};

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
    pub(super) visible_in: Option<ScopeId>,
    /// Whether it is under a `cfg` that is left to the judge.
    pub is_conditional: bool,
    pub mentions: Vec<Mention>,
    /// For a function, how many of its mentions and of its children come before its body.
    pub(super) signature_length: (usize, usize),
    pub(super) outline: Outline,
}

/// An [`Item`] that owns its tokens.
pub(super) struct Outline {
    kind: ItemKind,
    tokens: Vec<Token>,
    start: usize,
    anchor: usize,
}

impl From<Item<'_>> for Outline {
    fn from(Item { kind, tokens, start, anchor }: Item<'_>) -> Self {
        Self { kind, tokens: tokens.to_vec(), start, anchor }
    }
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
    /// One of the compiler's own derives, under its type.
    Derive,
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
    /// For a glob, the modules that it opens.
    pub found: Meanings,
}

/// What a path means in each namespace.
#[derive(Default)]
pub struct Meanings([Found; 3]);

impl Meanings {
    pub fn new(find: impl Fn(Namespace) -> Found) -> Self {
        Self([Namespace::Type, Namespace::Value, Namespace::Macro].map(find))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Found> {
        self.0.iter()
    }

    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.iter().flat_map(|found| &found.targets)
    }

    /// Such as an import from a crate that only another platform has.
    pub fn is_unresolved(&self) -> bool {
        self.targets().next().is_none()
    }
}

impl Index<Namespace> for Meanings {
    type Output = Found;

    fn index(&self, namespace: Namespace) -> &Found {
        &self.0[namespace as usize]
    }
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
    pub(super) depth: usize,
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
    Method(MethodCall),
    /// `<T>::name`, or a name in code whose shape is not known.
    Associated(ScopeId, Name),
    /// A trait after `dyn`.
    Object(ScopeId, Path),
    /// `pub(crate)`, by its two tokens.
    CrateVisibility(TokenId, Token),
    /// An operator or a format, by the name of the trait behind it.
    Implied(Name),
}

/// `receiver.name(..)`.
pub struct MethodCall {
    pub scope: ScopeId,
    pub name: Name,
    /// How many, if they could be counted.
    pub arguments: Option<usize>,
    /// For a receiver `self.a.b`, the fields `a` and `b`.
    pub own_fields: Option<Vec<Name>>,
    /// The first word of its turbofish.
    pub generic: Option<Name>,
}

impl Node {
    pub fn item(&self) -> Item<'_> {
        let Outline { kind, ref tokens, start, anchor } = self.outline;
        Item { kind, tokens, start, anchor }
    }

    pub fn is_function(&self) -> bool {
        self.outline.kind == ItemKind::Fn
    }

    /// The mentions and the children that a function has without its body.
    pub fn signature(&self) -> (&[Mention], &[NodeId]) {
        (&self.mentions[..self.signature_length.0], &self.children[..self.signature_length.1])
    }

    pub fn anchor(&self) -> &Token {
        &self.outline.tokens[self.outline.anchor]
    }

    pub fn at(&self) -> Origin {
        self.outline.tokens[self.outline.start].at
    }

    /// Those in its own code, and the one that it imports or calls.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let mentioned = self
            .mentions
            .iter()
            .filter_map(|mention| if let Mention::Path(_, path) = mention { Some(path) } else { None });
        mentioned.chain(self.call().map(|call| &call.path)).chain(self.imported().map(|imported| &imported.import.path))
    }

    /// For a macro call, the place that `line!` and `include!` go by: that of the user's call which made this one.
    pub fn call_site(&self) -> Origin {
        if self.anchor().is_at_call_site { self.anchor().at } else { self.at() }
    }

    /// The call, if its expansion is known.
    pub fn followed_call(&self) -> Option<&Call> {
        self.call().filter(|call| call.is_followed)
    }

    /// Whether it is a call that stands where items do.
    pub fn makes_items(&self) -> bool {
        self.call().is_some_and(|call| matches!(call.position, Position::Item | Position::Member))
    }

    pub fn call(&self) -> Option<&Call> {
        if let What::Call(call) = &self.what { Some(call) } else { None }
    }

    pub fn imported(&self) -> Option<&Imported> {
        if let What::Import(imported) = &self.what { Some(imported) } else { None }
    }
}
