//! The flattened program as a small tree, read from syn's: the standard macros are parsed, local names are resolved,
//! and comments are in place. What is not understood is refused only if it is reached.

mod comments;
mod expressions;
pub mod format;
mod items;
mod macros;
mod patterns;
mod reader;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::refusal::Refusal;
pub use reader::read;

/// Names a node for the probes.
pub type Id = u32;
/// Bytes of the flattened program.
pub type Span = Range<usize>;
/// Lines, without their comment marks.
pub type Comments = Vec<String>;

#[derive(Default)]
pub struct Program {
    pub header: Comments,
    pub functions: Vec<Function>,
    pub records: Vec<Record>,
    pub imports: Vec<Import>,
    /// Constants that a trait declares without a value.
    pub required_constants: Vec<Declaration>,
    /// Of constants and statics, with the names that imports give them.
    pub constant_names: FxHashSet<String>,
    /// The name behind each `use .. as`.
    pub renames: FxHashMap<String, String>,
    /// Each trait and type that an impl joins, by their last words.
    pub impls: Vec<Owner>,
}

impl Program {
    pub fn original_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.renames.get(name).map_or(name, String::as_str)
    }

    pub fn has_mutable_static(&self) -> bool {
        self.functions.iter().any(|function| matches!(function.role, Role::MutableStatic(_)))
    }

    pub fn hand_written(&self, trait_name: &str, type_name: &str) -> Option<&Owner> {
        self.impls.iter().find(|owner| owner.trait_name.as_deref() == Some(trait_name) && owner.type_name == type_name)
    }
}

/// The impl or the trait that an item is in.
#[derive(Clone)]
pub struct Owner {
    pub trait_name: Option<String>,
    pub type_name: String,
    pub span: Span,
}

/// Code with types of its own: a function, or the value of a constant or a static.
pub struct Function {
    pub id: Id,
    pub name: String,
    pub role: Role,
    pub owner: Option<Owner>,
    /// Its own and its owner's.
    pub generics: Vec<Generic>,
    pub params: Vec<Param>,
    pub body: Expr,
    pub comments: Comments,
    pub span: Span,
}

impl Function {
    pub fn takes_self(&self) -> bool {
        self.params.first().is_some_and(|param| param.pattern.name() == Some("self"))
    }

    pub fn trait_name(&self) -> Option<&str> {
        self.owner.as_ref()?.trait_name.as_deref()
    }
}

pub enum Role {
    Function,
    ConstFunction,
    Constant(Declaration),
    MutableStatic(Declaration),
}

pub struct Declaration {
    pub name: String,
    pub visibility: String,
    pub ty: String,
    pub end: usize,
}

#[derive(Clone)]
pub enum Generic {
    Type(String),
    Const { id: Id, name: String, ty: String },
}

pub struct Param {
    pub id: Id,
    pub pattern: Pattern,
}

/// A struct, which has one variant, or an enum.
pub struct Record {
    pub id: Id,
    pub name: String,
    pub is_enum: bool,
    pub variants: Vec<Variant>,
    pub derives: Vec<String>,
    /// Where `Default` stands among them, with its comma.
    pub derived_default: Option<Span>,
    pub generics: RecordGenerics,
    pub comments: Comments,
    pub span: Span,
}

/// As an impl repeats them.
pub struct RecordGenerics {
    pub declared: String,
    pub arguments: String,
    pub bounds: String,
    /// Whether there is more to them than lifetimes.
    pub has_instances: bool,
}

pub struct Variant {
    pub id: Id,
    pub name: String,
    pub fields: Vec<Field>,
    pub has_discriminant: bool,
    pub is_default: bool,
    pub comments: Comments,
}

pub struct Field {
    pub id: Id,
    /// A number, in a tuple struct.
    pub name: String,
    pub ty: String,
    pub comments: Comments,
}

/// One name of a `use`.
pub struct Import {
    pub visibility: String,
    pub path: String,
    pub name: String,
    pub alias: String,
    pub end: usize,
}

pub struct Expr {
    pub id: Id,
    pub span: Span,
    pub kind: Kind,
}

pub enum Kind {
    Literal(Literal),
    /// By the id of its binding.
    Local(Id),
    /// A constant that the compiler works out: a const parameter, or a `cfg!`.
    Known(Id),
    Cfg,
    Path(Path),
    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    Repeat(Box<Expr>),
    Vec(Vec<Expr>),
    VecRepeat(Box<Expr>, Box<Expr>),
    Struct {
        name: String,
        fields: Vec<(String, Expr)>,
        rest: Option<Box<Expr>>,
    },
    Range {
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        is_inclusive: bool,
    },
    Field(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    Deref(Box<Expr>),
    Borrow(Access, Box<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(&'static str, Box<Expr>, Box<Expr>),
    Assign(Box<Expr>, Box<Expr>),
    /// With the operator before the `=`.
    Update(&'static str, Box<Expr>, Box<Expr>),
    /// `_` on the left of an assignment.
    Ignored,
    Cast(Box<Expr>),
    Try(Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    Method {
        receiver: Box<Expr>,
        name: String,
        name_offset: usize,
        args: Vec<Expr>,
    },
    Closure(Box<Closure>),
    Block(Block),
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Option<Box<Expr>>,
    },
    Let(Box<Pattern>, Box<Expr>),
    Match(Box<Expr>, Vec<Arm>),
    Matches(Box<Expr>, Box<Pattern>, Option<Box<Expr>>),
    Loop(Box<Expr>),
    While(Box<Expr>, Box<Expr>),
    For(Box<Pattern>, Box<Expr>, Box<Expr>),
    /// By the id of the loop or the block.
    Break(Id, Option<Box<Expr>>),
    Continue(Id),
    Return(Option<Box<Expr>>),
    Format(Sink, format::Format),
    Assert(Box<Expr>),
    Panic,
    Refused(Box<Refusal>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Shared,
    Mutable,
}

#[derive(Clone)]
pub enum Literal {
    /// With its suffix, which may be empty.
    Int {
        value: u128,
        radix: u32,
        suffix: String,
    },
    Float {
        digits: String,
        suffix: String,
    },
    Bool(bool),
    Char(char),
    Byte(u8),
    Str(String),
    Bytes(Vec<u8>),
}

#[derive(Clone)]
pub struct Path {
    /// The last segment.
    pub name: String,
    /// The one before it.
    pub qualifier: Option<String>,
    /// The text before the last segment.
    pub prefix: String,
}

impl Path {
    pub fn is_capitalised(&self) -> bool {
        self.name.starts_with(char::is_uppercase)
    }
}

pub enum Sink {
    String,
    Output,
    Errors,
    Writer(Box<Expr>),
}

pub struct Closure {
    pub params: Vec<Param>,
    pub body: Expr,
    pub is_move: bool,
    /// Whether it has a `return` or a `?` of its own.
    pub returns_early: bool,
    /// The bindings from outside that it names.
    pub captures: Vec<Id>,
    /// Those of which it names only fields.
    pub partly_captured: Vec<Id>,
}

pub struct Block {
    pub statements: Vec<Statement>,
    pub tail: Option<Box<Expr>>,
    /// Whether a `break` leaves it.
    pub is_labelled: bool,
    /// Just inside the brace.
    pub opening: usize,
}

pub enum Statement {
    Comments(Comments),
    /// At the end of the line of the statement before.
    Remark(String),
    Let(Box<Let>),
    Expr(Expr),
}

pub struct Let {
    pub pattern: Pattern,
    pub is_annotated: bool,
    pub value: Option<Expr>,
    pub otherwise: Option<Expr>,
    pub span: Span,
}

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
    pub comments: Comments,
}

pub struct Pattern {
    pub span: Span,
    pub kind: PatternKind,
}

pub enum PatternKind {
    Wild,
    /// `..`
    Rest,
    Binding(Binding, Option<Box<Pattern>>),
    Literal {
        literal: Literal,
        is_negative: bool,
    },
    /// A constant, a unit struct or a unit variant.
    Path(Box<Expr>),
    Range {
        start: Option<Box<Pattern>>,
        end: Option<Box<Pattern>>,
        is_inclusive: bool,
    },
    Tuple(Vec<Pattern>),
    TupleStruct(String, Vec<Pattern>),
    Struct(String, Vec<(String, Pattern)>),
    Slice(Vec<Pattern>),
    Deref(Box<Pattern>),
    Or(Vec<Pattern>),
    Refused(Box<Refusal>),
}

#[derive(Clone)]
pub struct Binding {
    pub id: Id,
    pub name: String,
    pub is_mutable: bool,
    /// For `ref` and `ref mut`.
    pub borrows: Option<Access>,
    pub offset: usize,
}

impl Pattern {
    /// If that is all there is to it.
    pub fn binding(&self) -> Option<&Binding> {
        match &self.kind {
            PatternKind::Binding(binding, None) if binding.borrows.is_none() => Some(binding),
            _ => None,
        }
    }

    pub fn name(&self) -> Option<&str> {
        self.binding().map(|binding| binding.name.as_str())
    }

    pub fn children(&self) -> Vec<&Self> {
        use PatternKind::*;
        match &self.kind {
            Wild | Rest | Literal { .. } | Path(_) | Refused(_) => Vec::new(),
            Binding(_, inner) => inner.as_deref().into_iter().collect(),
            Range { start, end, .. } => start.as_deref().into_iter().chain(end.as_deref()).collect(),
            Tuple(parts) | TupleStruct(_, parts) | Slice(parts) | Or(parts) => parts.iter().collect(),
            Struct(_, fields) => fields.iter().map(|(_, pattern)| pattern).collect(),
            Deref(inner) => vec![inner],
        }
    }

    pub fn bindings(&self) -> Vec<&Binding> {
        match &self.kind {
            PatternKind::Binding(binding, inner) => {
                [binding].into_iter().chain(inner.iter().flat_map(|inner| inner.bindings())).collect()
            }
            PatternKind::Or(cases) => cases[0].bindings(),
            _ => self.children().into_iter().flat_map(Self::bindings).collect(),
        }
    }

    /// Whether it is plain that no value matches both.
    fn excludes(&self, other: &Self) -> bool {
        use PatternKind::*;
        let any_part_excludes = |mine: &[Self], theirs: &[Self]| {
            let has_rest = mine.iter().chain(theirs).any(|part| matches!(part.kind, Rest));
            !has_rest && mine.iter().zip(theirs).any(|(mine, theirs)| mine.excludes(theirs))
        };
        match (&self.kind, &other.kind) {
            (TupleStruct(mine, _) | Struct(mine, _), TupleStruct(theirs, _) | Struct(theirs, _)) if mine != theirs => {
                mine != "Self" && theirs != "Self"
            }
            (Tuple(mine), Tuple(theirs)) | (TupleStruct(_, mine), TupleStruct(_, theirs)) => {
                any_part_excludes(mine, theirs)
            }
            (Deref(mine), Deref(theirs)) => mine.excludes(theirs),
            _ => false,
        }
    }

    /// Whether it is an `|` that may bind its names in two ways. Rust tries a guard with each.
    pub fn has_rival_choices(&self) -> bool {
        let PatternKind::Or(choices) = &self.kind else { return false };
        let has_rival = |(index, choice): (usize, &Self)| !choices[..index].iter().all(|other| other.excludes(choice));
        !self.bindings().is_empty() && choices.iter().enumerate().any(has_rival)
    }
}

impl Expr {
    pub fn is_place(&self) -> bool {
        matches!(self.kind, Kind::Local(_) | Kind::Path(_) | Kind::Field(..) | Kind::Index(..) | Kind::Deref(_))
    }

    pub fn path(&self) -> Option<&Path> {
        if let Kind::Path(path) = &self.kind { Some(path) } else { None }
    }

    /// Whether its value is made by statements.
    pub fn branches(&self) -> bool {
        matches!(self.kind, Kind::Block(_) | Kind::If { .. } | Kind::Match(..) | Kind::Loop(_))
    }

    /// The conditions that `&&` joins.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Binary("&&", left, right) => [left.conjuncts(), right.conjuncts()].concat(),
            _ => vec![self],
        }
    }
}
