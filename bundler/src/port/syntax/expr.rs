//! The expressions and statements of the Rust syntax tree.

use super::{ByteSpan, CommentLines, FnParam, Id, Pattern, format};
use crate::port::refusal::Refusal;

pub struct Expr {
    pub id: Id,
    pub span: ByteSpan,
    pub kind: ExprKind,
}

impl Expr {
    pub fn is_place(&self) -> bool {
        matches!(
            self.kind,
            ExprKind::Local(_) | ExprKind::Path(_) | ExprKind::Field(..) | ExprKind::Index(..) | ExprKind::Deref(_)
        )
    }

    pub fn path(&self) -> Option<&ExprPath> {
        if let ExprKind::Path(path) = &self.kind { Some(path) } else { None }
    }

    /// Returns whether the expression is a block, an `if`, a `match` or a `loop`, so that statements compute its value.
    pub fn branches(&self) -> bool {
        matches!(self.kind, ExprKind::Block(_) | ExprKind::If { .. } | ExprKind::Match(..) | ExprKind::Loop(_))
    }

    /// Finds the unsuffixed literal that would take its type from a cast of this expression, as `5` does in
    /// `-{ 5 } as i64`. Returns the nodes from this one down to the literal.
    pub fn way_to_cast_literal(&self) -> Option<Vec<&Self>> {
        let inner = match &self.kind {
            ExprKind::Literal(Literal::Int { suffix, .. } | Literal::Float { suffix, .. }) => {
                return suffix.is_empty().then(|| vec![self]);
            }
            ExprKind::Negate(inner) | ExprKind::Not(inner) | ExprKind::Const(inner) => inner,
            ExprKind::Block(block) => block.tail.as_ref()?,
            _ => return None,
        };
        Some([vec![self], inner.way_to_cast_literal()?].concat())
    }

    /// Splits a chain of `&&` into its operands.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match &self.kind {
            ExprKind::Binary("&&", left, right) => [left.conjuncts(), right.conjuncts()].concat(),
            _ => vec![self],
        }
    }
}

pub enum ExprKind {
    Literal(Literal),
    /// A local variable, identified by the id of its binding.
    Local(Id),
    /// A const generic parameter, identified by the id of its declaration.
    Known(Id),
    /// A `cfg!` call, whose value is learned from rustc.
    Cfg,
    Path(ExprPath),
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
    /// A compound assignment. The operator is stored without its `=`.
    Update(&'static str, Box<Expr>, Box<Expr>),
    /// A `_` on the left side of a destructuring assignment.
    Ignored,
    /// An `as` cast, with the source text of the target type.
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
    /// An inline `const { .. }` expression, which holds its block.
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
    /// A `break`, with the id of the loop or labelled block that it leaves, and its value.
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
    /// An integer literal. The suffix is its type suffix, such as `u8`, or is empty.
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
pub struct ExprPath {
    /// The last segment of the path.
    pub name: String,
    /// The segment before the last, such as `Vec` in `Vec::new`.
    pub qualifier: Option<String>,
    /// The source text of the path before its last segment.
    pub prefix: String,
    /// Whether the path names a function, as opposed to a constructor or a constant.
    pub is_function: bool,
}

pub enum Sink {
    String,
    /// The result of `format_args!`, which is written somewhere later.
    Arguments,
    Output,
    Errors,
    Writer(Box<Expr>),
}

pub struct Closure {
    pub params: Vec<FnParam>,
    pub body: Expr,
    pub is_move: bool,
    /// The source text of the closure's return type, if it declares one.
    pub result: Option<String>,
    /// The id and the name of each enclosing variable that the closure uses.
    pub captures: Vec<(Id, String)>,
}

pub struct Block {
    pub statements: Vec<Statement>,
    pub tail: Option<Box<Expr>>,
    /// Whether the block has a label, so that a `break` can leave it.
    pub is_labelled: bool,
    /// Pairs of a glob import in the block and an enclosing variable that the glob is assumed not to shadow. The
    /// instrumented program makes rustc check each assumption.
    pub glob_checks: Vec<(String, String)>,
    /// The offset just after the block's opening brace, or `None` for the synthetic block that replaces a `dbg!` call.
    pub opening: Option<usize>,
}

pub enum Statement {
    Comments(CommentLines),
    /// A comment that follows the previous statement on the same line.
    Remark(String),
    Let(Box<Let>),
    Expr(Expr),
}

pub struct Let {
    pub pattern: Pattern,
    pub annotation: Option<String>,
    pub value: Option<Expr>,
    pub otherwise: Option<Expr>,
    pub span: ByteSpan,
}

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
    pub comments: CommentLines,
}
