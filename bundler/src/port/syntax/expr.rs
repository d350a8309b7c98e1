//! Expressions and statements.

use super::{Comments, Id, Param, Pattern, Span, format};
use crate::port::refusal::Refusal;

pub struct Expr {
    pub id: Id,
    pub span: Span,
    pub kind: Kind,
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

    /// The way down to a literal without a suffix, which is last, if a cast of the whole gives that literal its type.
    pub fn way_to_cast_literal(&self) -> Option<Vec<&Self>> {
        let inner = match &self.kind {
            Kind::Literal(Literal::Int { suffix, .. } | Literal::Float { suffix, .. }) => {
                return suffix.is_empty().then(|| vec![self]);
            }
            Kind::Negate(inner) | Kind::Not(inner) | Kind::Const(inner) => inner,
            Kind::Block(block) => block.tail.as_ref()?,
            _ => return None,
        };
        Some([vec![self], inner.way_to_cast_literal()?].concat())
    }

    /// The conditions that `&&` joins.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Binary("&&", left, right) => [left.conjuncts(), right.conjuncts()].concat(),
            _ => vec![self],
        }
    }
}

pub enum Kind {
    Literal(Literal),
    /// By the id of its binding.
    Local(Id),
    /// A const parameter, by its id.
    Known(Id),
    /// A `cfg!`, which the compiler works out.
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
    RawBorrow(Box<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(&'static str, Box<Expr>, Box<Expr>),
    Assign(Box<Expr>, Box<Expr>),
    /// With the operator before the `=`.
    Update(&'static str, Box<Expr>, Box<Expr>),
    /// `_` on the left of an assignment.
    Ignored,
    /// With the type, as it is written.
    Cast(Box<Expr>, String),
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
    /// `const { .. }`, with its block.
    Const(Box<Expr>),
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
    /// Otherwise it names a constructor or a constant.
    pub is_function: bool,
}

pub enum Sink {
    String,
    /// `format_args!`
    Arguments,
    Output,
    Errors,
    Writer(Box<Expr>),
}

pub struct Closure {
    pub params: Vec<Param>,
    pub body: Expr,
    pub is_move: bool,
    /// As it is written.
    pub result: Option<String>,
    /// The bindings from outside that it names, with their names.
    pub captures: Vec<(Id, String)>,
}

pub struct Block {
    pub statements: Vec<Statement>,
    pub tail: Option<Box<Expr>>,
    /// Whether a `break` leaves it.
    pub is_labelled: bool,
    /// Each glob that it imports, with a variable from outside that is taken not to be hidden by that.
    pub unhidden: Vec<(String, String)>,
    /// Just inside the brace. The block that stands for a `dbg!` has none.
    pub opening: Option<usize>,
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
    pub annotation: Option<String>,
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
