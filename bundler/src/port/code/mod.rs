//! A small C++ tree, and the way from it to text.

mod census;
mod effects;
mod expr;
mod helpers;
mod inline;
mod jumps;
mod layout;
mod names;
mod print;
mod self_moves;
mod sink;
mod template;
mod tidy;
mod unpack;
mod wrap;

use std::collections::BTreeSet;

use index_vec::IndexVec;

pub use effects::Effects;
pub use expr::{Capture, Expr, Lambda, Op};
pub use helpers::is_helper;
pub use layout::{Preamble, lay_out};
pub use names::Scope;
pub use print::comments;
pub use template::{Filling, Sigil, parse_expr, quote};
pub use tidy::{as_expression, discarded};

use super::syntax::{Access, Comments};

index_vec::define_index_type! { pub struct VarId = u32; }
index_vec::define_index_type! { pub struct Label = u32; }

/// Stands for the streams and the mutable statics.
pub const WORLD: VarId = VarId::from_raw_unchecked(0);
/// Stands for `*this`.
pub const SELF: VarId = VarId::from_raw_unchecked(1);

pub struct Vars(pub IndexVec<VarId, Var>);

#[derive(Clone, Default)]
pub struct Var {
    /// A wish, until the function is finished.
    pub name: String,
    pub ty: String,
    pub role: Role,
    pub holding: Holding,
    pub is_mutable: bool,
    /// Whether it is a C++ reference to a slice or a `string_view`, which may be pointed elsewhere.
    pub refers_to_view: bool,
    /// Whether it can reach other variables, and what it may do to them.
    pub borrows: Option<Access>,
    /// Those that it may reach.
    pub sources: BTreeSet<VarId>,
    /// Those that a call of it writes.
    pub changes: BTreeSet<VarId>,
    /// How many parts it has, if it is a pair or a tuple.
    pub arity: usize,
    pub usage: Usage,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    /// It has a name of the user's.
    #[default]
    Named,
    /// A result with one reader, which may take it over.
    Result,
    /// A value with several readers, none of which changes it.
    Shared,
    /// Part of an iterator or a closure.
    State,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Holding {
    /// A value that is cheap to copy.
    #[default]
    Small,
    Large,
    /// A C++ reference.
    Alias,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Usage {
    #[default]
    Read,
    Unread,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    Comments(Comments),
    /// At the end of the line before.
    Remark(String),
    Declare(VarId, Option<Expr>),
    /// A structured binding, after `auto` or `auto&`.
    Unpack(&'static str, Vec<VarId>, Expr),
    Expr(Expr),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    Loop(Head, Vec<Stmt>),
    /// Statements that an `Exit` goes to the end of.
    Labelled(Label, Vec<Stmt>),
    Exit(Label),
    Break,
    Continue,
    Return(Option<Expr>),
    /// A call that does not return.
    Halt(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Head {
    While(Expr),
    For { counter: VarId, start: Expr, condition: Expr, step: Option<Expr> },
    Each(VarId, Expr),
    EachUnpacked(&'static str, Vec<VarId>, Expr),
}

pub enum Definition {
    Function(Function),
    Record(Record),
    Enum { name: String, comments: Comments, base: Option<&'static str>, cases: Vec<Case> },
    Global { name: String, comments: Comments, ty: String, value: Expr },
}

#[derive(Default)]
pub struct Function {
    pub name: String,
    pub comments: Comments,
    pub templates: Vec<String>,
    pub result: String,
    pub params: Vec<VarId>,
    pub receiver: Receiver,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Receiver {
    #[default]
    Free,
    Static,
    Const,
    Mutable,
}

#[derive(Default)]
pub struct Record {
    pub name: String,
    pub comments: Comments,
    /// Whether it is the one that the judge calls.
    pub is_entry: bool,
    /// The variants, if it stands for an enum with data.
    pub cases: Vec<Case>,
    pub fields: Vec<Field>,
    pub methods: Vec<Function>,
    /// The records that its fields hold in place.
    pub embedded: Vec<String>,
}

pub struct Case {
    pub name: String,
    pub value: Option<String>,
    pub comments: Comments,
}

pub struct Field {
    pub ty: String,
    pub name: String,
    pub comments: Comments,
}

impl Default for Vars {
    fn default() -> Self {
        let hidden = Var { holding: Holding::Alias, is_mutable: true, ..Var::default() };
        Self(vec![hidden; 2].into())
    }
}

impl std::ops::Index<VarId> for Vars {
    type Output = Var;

    fn index(&self, id: VarId) -> &Var {
        &self.0[id]
    }
}

impl std::ops::IndexMut<VarId> for Vars {
    fn index_mut(&mut self, id: VarId) -> &mut Var {
        &mut self.0[id]
    }
}

impl Var {
    /// Whether it owns its elements, or is a reference to something that does.
    pub fn is_container(&self) -> bool {
        self.holding != Holding::Small && !self.refers_to_view
    }
}

impl Stmt {
    pub fn assign(target: Expr, value: Expr) -> Self {
        Self::Expr(target.infix("=", value))
    }

    pub fn when(condition: Expr, then: Vec<Self>) -> Self {
        Self::If(condition, then, Vec::new())
    }

    pub fn is_comment(&self) -> bool {
        matches!(self, Self::Comments(_) | Self::Remark(_))
    }

    /// Those outside its bodies.
    pub fn exprs(&self) -> Vec<&Expr> {
        match self {
            Self::Declare(_, value) | Self::Return(value) => value.iter().collect(),
            Self::Unpack(_, _, expr) | Self::Expr(expr) | Self::If(expr, ..) | Self::Halt(expr) => vec![expr],
            Self::Loop(Head::While(expr) | Head::Each(_, expr) | Head::EachUnpacked(_, _, expr), _) => vec![expr],
            Self::Loop(Head::For { start, condition, step, .. }, _) => {
                [start, condition].into_iter().chain(step).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Declare(_, value) | Self::Return(value) => value.iter_mut().collect(),
            Self::Unpack(_, _, expr) | Self::Expr(expr) | Self::If(expr, ..) | Self::Halt(expr) => vec![expr],
            Self::Loop(Head::While(expr) | Head::Each(_, expr) | Head::EachUnpacked(_, _, expr), _) => vec![expr],
            Self::Loop(Head::For { start, condition, step, .. }, _) => {
                [start, condition].into_iter().chain(step).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn bodies(&self) -> Vec<&Vec<Self>> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Loop(_, body) | Self::Labelled(_, body) => vec![body],
            _ => Vec::new(),
        }
    }

    pub fn bodies_mut(&mut self) -> Vec<&mut Vec<Self>> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Loop(_, body) | Self::Labelled(_, body) => vec![body],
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

    /// Visits it and every statement in it, those of lambdas too.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        let mut bodies = self.bodies();
        bodies.extend(self.exprs().into_iter().flat_map(Expr::lambdas).map(|lambda| &lambda.body));
        for statement in bodies.into_iter().flatten() {
            statement.walk(visit);
        }
    }

    /// Visits every node of every expression in it.
    pub fn walk_exprs(&self, visit: &mut impl FnMut(&Expr)) {
        self.walk(&mut |statement| {
            for expr in statement.exprs() {
                expr.walk(visit);
            }
        });
    }

    fn count_mentions(&self, var: VarId) -> usize {
        let mut count = 0;
        self.walk_exprs(&mut |expr| count += usize::from(expr.var() == Some(var)));
        count
    }

    /// What it assigns to all of the variable.
    fn value_for(&self, var: VarId) -> Option<&Expr> {
        let Self::Expr(Expr { op: Op::Infix("="), args }) = self else { return None };
        (args[0].var() == Some(var)).then(|| &args[1])
    }

    pub fn exits(&self, label: Label) -> bool {
        *self == Self::Exit(label) || self.bodies().into_iter().flatten().any(|inner| inner.exits(label))
    }

    /// Calls `change` on each list of statements directly in it, or in its lambdas.
    fn for_each_list(&mut self, change: &mut impl FnMut(&mut Vec<Self>)) {
        for lambda in self.exprs_mut().into_iter().flat_map(Expr::lambdas_mut) {
            change(&mut lambda.body);
        }
        self.bodies_mut().into_iter().for_each(change);
    }
}

/// Whether the end of the statements is never reached.
pub fn diverges(statements: &[Stmt]) -> bool {
    match statements.iter().rfind(|statement| !statement.is_comment()) {
        Some(Stmt::Exit(_) | Stmt::Break | Stmt::Continue | Stmt::Return(_) | Stmt::Halt(_)) => true,
        Some(Stmt::If(_, then, otherwise)) => diverges(then) && diverges(otherwise),
        _ => false,
    }
}

impl Function {
    /// Makes the body as a person would write it, and names its variables.
    pub fn finish(&mut self, vars: &mut Vars) {
        tidy::tidy(&mut self.body, &self.params, vars);
        names::name_locals(self, vars);
    }
}
