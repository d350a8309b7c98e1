//! The resolver's nodes, which stand for the items, imports and macro calls of a program.

use std::ops::Index;
use std::rc::Rc;

use super::{Found, Namespace, NodeId, ScopeId, Target};
use crate::rust::context::{CrateId, Name, TokenId, TokenOrigin};
use crate::rust::expand::load::cfg::Decisions;
use crate::rust::syntax::item::{Item, ItemKind};
use crate::rust::syntax::macro_rules::Rules;
use crate::rust::syntax::token::Token;
use crate::rust::syntax::use_tree::{Import, SimplePath};

/// A node of the resolved program: an item, one import of a `use`, or a macro call.
pub struct Node {
    pub what: NodeKind,
    pub krate: CrateId,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    /// The scope in which the node is declared.
    pub scope: ScopeId,
    /// The innermost macro call whose expansion produced the node, if any.
    pub expansion: Option<NodeId>,
    pub name: Name,
    /// The module to which the node's visibility is restricted, or `None` if it is public.
    pub(super) visible_in: Option<ScopeId>,
    /// Whether the node is under a `cfg` that is left for the judge's compiler to decide.
    pub is_conditional: bool,
    pub mentions: Vec<Mention>,
    /// For a function, how many of the first entries of `mentions` and of `children` come from its signature, and not
    /// from its body.
    pub(super) signature_length: (usize, usize),
    pub(super) outline: OwnedItem,
}

/// An [`Item`] that owns its tokens.
pub(super) struct OwnedItem {
    kind: ItemKind,
    tokens: Vec<Token>,
    start: usize,
    anchor: usize,
}

impl From<Item<'_>> for OwnedItem {
    fn from(Item { kind, tokens, start, anchor }: Item<'_>) -> Self {
        Self { kind, tokens: tokens.to_vec(), start, anchor }
    }
}

/// The kind of a node, with what the resolver knows about that kind.
pub enum NodeKind {
    Module(ScopeId),
    /// An enum, with the scope that declares its variants.
    Enum(ScopeId),
    Struct,
    Trait,
    Alias,
    /// A function, a constant or a static.
    Value,
    Impl,
    /// An associated item: a method, constant or type in a trait or an impl.
    Member,
    /// A built-in derive such as `Clone`. Its node is a child of the struct or enum.
    Derive,
    ExternBlock,
    ExternCrate(Target),
    Use,
    Import(Box<Imported>),
    Macro(Rc<Rules>),
    /// The name that `#[macro_export]` declares at the crate's root, with the node of the macro's definition.
    Export(NodeId),
    Call(Box<Call>),
}

pub struct Imported {
    pub import: Import,
    /// What the import resolves to. For a glob import, it is the modules or enums whose names the glob brings.
    pub found: Meanings,
}

/// What a path resolves to in each of the three namespaces: types, values and macros.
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

    /// Whether the path resolves to nothing, as with an import from a crate that only another platform depends on.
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
    pub path: SimplePath,
    pub input: Token,
    pub position: CallPosition,
    /// What the macro's path resolves to. It is empty for a standard macro that is called by its bare name.
    pub callee: Found,
    /// Whether the call was expanded. If it was not, its input was scanned for names in place of the expansion.
    pub is_followed: bool,
    /// The ids of the right-hand sides of the rules that the call matched, one for each definition that it may mean.
    pub rules_used: Vec<TokenId>,
    pub decisions: Decisions,
    pub(super) depth: usize,
}

/// The syntactic position of a macro call, which decides how its expansion is parsed.
#[derive(Clone, Copy, PartialEq)]
pub enum CallPosition {
    Item,
    Member,
    Statement,
    /// The position of an expression, a type or a pattern.
    Expression,
}

/// A reference from a node's own code, not counting its children's, to something else.
pub enum Mention {
    Name(ScopeId, Name),
    Path(ScopeId, SimplePath),
    /// The path of an attribute macro or a derive.
    Macro(ScopeId, SimplePath),
    Method(MethodCall),
    /// A name that may be an associated item of an unknown type: `<T>::name`, or any name in macro input of unknown
    /// grammar.
    Associated(ScopeId, Name),
    /// The path of a trait in a `dyn` type.
    Object(ScopeId, SimplePath),
    /// A `pub(crate)` visibility, given as the id of the `pub` and the parenthesised group.
    CrateVisibility(TokenId, Token),
    /// The name of a trait that code uses implicitly, through an operator such as `%` or a placeholder such as `{:x}`.
    Implied(Name),
}

/// A method call, `receiver.name(..)`.
pub struct MethodCall {
    pub scope: ScopeId,
    pub name: Name,
    /// The number of arguments besides the receiver, if they could be counted.
    pub arguments: Option<usize>,
    /// The fields between `self` and the method, such as `a` and `b` in `self.a.b.f()`. It is `None` for any other
    /// receiver.
    pub own_fields: Option<Vec<Name>>,
    /// The first token in the call's turbofish, such as `Vec` in `collect::<Vec<_>>()`.
    pub generic: Option<Name>,
}

impl Node {
    pub fn item(&self) -> Item<'_> {
        let OwnedItem { kind, ref tokens, start, anchor } = self.outline;
        Item { kind, tokens, start, anchor }
    }

    pub fn is_function(&self) -> bool {
        self.outline.kind == ItemKind::Fn
    }

    /// Returns the mentions and child nodes of a function's signature, leaving out those of its body.
    pub fn signature(&self) -> (&[Mention], &[NodeId]) {
        (&self.mentions[..self.signature_length.0], &self.children[..self.signature_length.1])
    }

    pub fn anchor(&self) -> &Token {
        &self.outline.tokens[self.outline.anchor]
    }

    pub fn at(&self) -> TokenOrigin {
        self.outline.tokens[self.outline.start].at
    }

    /// Iterates over the paths in the node's own code, and the path that it imports or calls as a macro.
    pub fn paths(&self) -> impl Iterator<Item = &SimplePath> {
        let mentioned = self
            .mentions
            .iter()
            .filter_map(|mention| if let Mention::Path(_, path) = mention { Some(path) } else { None });
        mentioned.chain(self.call().map(|call| &call.path)).chain(self.imported().map(|imported| &imported.import.path))
    }

    /// Returns the position that `line!` and `include!` use for this macro call. If a macro produced the call, that is
    /// the position of the outermost call in the source.
    pub fn call_site(&self) -> TokenOrigin {
        if self.anchor().is_at_call_site { self.anchor().at } else { self.at() }
    }

    /// If the node is a macro call that the resolver could expand, returns that call.
    pub fn followed_call(&self) -> Option<&Call> {
        self.call().filter(|call| call.is_followed)
    }

    /// Whether the node is a macro call in item position, including inside an impl or a trait.
    pub fn makes_items(&self) -> bool {
        self.call().is_some_and(|call| matches!(call.position, CallPosition::Item | CallPosition::Member))
    }

    pub fn call(&self) -> Option<&Call> {
        if let NodeKind::Call(call) = &self.what { Some(call) } else { None }
    }

    pub fn imported(&self) -> Option<&Imported> {
        if let NodeKind::Import(imported) = &self.what { Some(imported) } else { None }
    }
}
