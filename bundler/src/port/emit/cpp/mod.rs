//! A small C++ syntax tree, and the code that names, orders and prints it.

mod expr;
mod helpers;
mod layout;
mod lexing;
mod names;
mod print;
mod template;
mod ty;
mod unicode;
mod wrap;

use index_vec::IndexVec;

pub use expr::{CaptureMode, Expr, Lambda, Op};
pub use helpers::is_helper;
pub use layout::{FilePreamble, lay_out};
pub use names::{CppScope, name_locals};
pub use print::comments;
pub use template::{Filling, Sigil, parse_expr};
pub use ty::CppType;

use crate::port::ir::Label;
use crate::port::syntax::CommentLines;

index_vec::define_index_type! { pub struct VarId = u32; }

pub type Vars = IndexVec<VarId, Var>;

#[derive(Clone, Default)]
pub struct Var {
    /// The variable's preferred name, until `name_locals` replaces it with a final name that is free in its scope.
    pub name: String,
    pub ty: CppType,
    /// Whether the user chose the variable's name.
    pub is_users: bool,
    pub is_unread: bool,
    pub is_static: bool,
    /// Whether the variable is declared without an initialiser, because a `>>` assigns it immediately.
    pub is_read_into: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    Comments(CommentLines),
    /// A comment that goes at the end of the previous statement's line.
    Remark(String),
    Declare(VarId, Option<Expr>),
    /// A structured binding. Its type is `auto` or `auto&`.
    Unpack(CppType, Vec<VarId>, Expr),
    Expr(Expr),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    Loop(Head, Vec<Stmt>),
    /// A nested scope. If it has a label, the label is printed at its end, as the target of a `goto`.
    Block(Option<Label>, Vec<Stmt>),
    Goto(Label),
    Break,
    Continue,
    Return(Option<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Head {
    While(Expr),
    For { counter: VarId, start: Expr, condition: Expr, step: Option<Expr> },
    Each(VarId, Expr),
    EachUnpacked(CppType, Vec<VarId>, Expr),
}

pub enum CppDefinition {
    Function(Function),
    Record(Record),
    Enum {
        name: String,
        comments: CommentLines,
        base: Option<&'static str>,
        cases: Vec<Enumerator>,
    },
    /// A global variable. `reads` names the globals that its initialiser reads, directly or through calls, which C++
    /// must initialise first.
    Global {
        name: String,
        comments: CommentLines,
        ty: CppType,
        value: Expr,
        reads: Vec<String>,
    },
}

#[derive(Default)]
pub struct Function {
    pub name: String,
    pub comments: CommentLines,
    pub templates: Vec<String>,
    pub result: CppType,
    pub params: Vec<VarId>,
    pub receiver: CppReceiver,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum CppReceiver {
    #[default]
    Free,
    Static,
    Const,
    Mutable,
}

#[derive(Default)]
pub struct Record {
    pub name: String,
    pub comments: CommentLines,
    /// Whether this is the class that the judge calls.
    pub is_entry: bool,
    /// The variants, if the struct represents a Rust enum with data. Its first field is then the tag.
    pub cases: Vec<Enumerator>,
    pub fields: Vec<Field>,
    pub methods: Vec<Function>,
    /// The names of the structs that this one contains by value, which must be defined before it.
    pub embedded: Vec<String>,
}

pub struct Enumerator {
    pub name: String,
    pub value: Option<String>,
    pub comments: CommentLines,
}

pub struct Field {
    pub ty: CppType,
    pub name: String,
    pub comments: CommentLines,
}

impl Stmt {
    pub fn is_comment(&self) -> bool {
        matches!(self, Self::Comments(_) | Self::Remark(_))
    }

    pub fn is_declaration(&self) -> bool {
        matches!(self, Self::Declare(..) | Self::Unpack(..))
    }

    /// Returns the statement's own expressions, without those in its nested statements.
    fn exprs(&self) -> Vec<&Expr> {
        match self {
            Self::Declare(_, value) | Self::Return(value) => value.iter().collect(),
            Self::Unpack(_, _, expr) | Self::Expr(expr) | Self::If(expr, ..) => vec![expr],
            Self::Loop(Head::While(expr) | Head::Each(_, expr) | Head::EachUnpacked(_, _, expr), _) => vec![expr],
            Self::Loop(Head::For { start, condition, step, .. }, _) => {
                [start, condition].into_iter().chain(step).collect()
            }
            _ => Vec::new(),
        }
    }

    fn bodies(&self) -> Vec<&Vec<Self>> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Loop(_, body) | Self::Block(_, body) => vec![body],
            _ => Vec::new(),
        }
    }

    pub fn declared(&self) -> &[VarId] {
        match self {
            Self::Declare(var, _) | Self::Loop(Head::For { counter: var, .. } | Head::Each(var, _), _) => {
                std::slice::from_ref(var)
            }
            Self::Unpack(_, vars, _) | Self::Loop(Head::EachUnpacked(_, vars, _), _) => vars,
            _ => &[],
        }
    }

    /// Visits this statement and every statement nested in it, including those in lambda bodies.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        let mut bodies = self.bodies();
        bodies.extend(self.exprs().into_iter().flat_map(Expr::lambdas).map(|lambda| &lambda.body));
        for statement in bodies.into_iter().flatten() {
            statement.walk(visit);
        }
    }

    /// Visits every node of every expression in the statement, including those in nested statements and lambdas.
    fn walk_exprs(&self, visit: &mut impl FnMut(&Expr)) {
        self.walk(&mut |statement| {
            for expr in statement.exprs() {
                expr.walk(visit);
            }
        });
    }
}
