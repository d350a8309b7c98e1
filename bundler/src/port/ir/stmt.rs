//! The IR's statements, and functions that traverse them.

use super::{BinOp, Expr, Label, LocalId, Op};
use crate::port::syntax::CommentLines;

/// A sequence of statements that forms a scope: the locals that it declares end with it.
pub type Block = Vec<Stmt>;

#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    Comments(CommentLines),
    /// A comment that goes at the end of the previous statement's line.
    Remark(String),
    Let(LocalId, Option<Expr>),
    Assign(Expr, Expr),
    /// A compound assignment to a scalar or a C++ iterator, or a `+=` that appends to a string.
    Update(BinOp, Expr, Expr),
    Eval(Expr),
    /// Frees the memory that a place owns now, instead of when its local goes out of scope.
    Drop(Expr),
    If(Expr, Block, Block),
    Loop(Head, Block),
    /// A labelled block. An `Exit` with its label jumps to its end, which is how `break` and `continue` are
    /// represented.
    Block(Label, Block),
    Exit(Label),
    Return(Expr),
    /// A panic, which ends the program.
    Abort,
    /// A point that is assumed never to be reached, such as a panic in library code that the C++ need not check for.
    Unreachable,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Head {
    Forever,
    Count(Box<CountedRange>),
    /// A range-based loop over a container place. The local is bound to each element, or to a reference to it.
    Each(LocalId, Expr),
}

/// The header of a counted loop over integers, characters or C++ iterators. The counter never overflows, and nothing in
/// the loop changes the values that its bounds read.
#[derive(Clone, Debug, PartialEq)]
pub struct CountedRange {
    pub counter: LocalId,
    pub start: Expr,
    pub end: Expr,
    /// The step, as a `usize`. It is always 1 in a loop that counts down.
    pub step: Expr,
    pub is_inclusive: bool,
    pub direction: LoopDirection,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoopDirection {
    Up,
    /// The counter goes from the range's end down to its start.
    Down,
}

impl Stmt {
    pub fn when(condition: Expr, then: Block) -> Self {
        Self::If(condition, then, Vec::new())
    }

    pub fn is_comment(&self) -> bool {
        matches!(self, Self::Comments(_) | Self::Remark(_))
    }

    /// Returns the statement's own expressions, without those in its nested blocks.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let all = match self {
            Self::Let(_, value) => [value.as_ref(), None, None],
            Self::Assign(place, value) | Self::Update(_, place, value) => [Some(place), Some(value), None],
            Self::Eval(expr) | Self::Drop(expr) | Self::If(expr, ..) | Self::Return(expr) => [Some(expr), None, None],
            Self::Loop(Head::Each(_, items), _) => [Some(items), None, None],
            Self::Loop(Head::Count(count), _) => [Some(&count.start), Some(&count.end), Some(&count.step)],
            _ => [None; 3],
        };
        all.into_iter().flatten()
    }

    pub fn exprs_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let all = match self {
            Self::Let(_, value) => [value.as_mut(), None, None],
            Self::Assign(place, value) | Self::Update(_, place, value) => [Some(place), Some(value), None],
            Self::Eval(expr) | Self::Drop(expr) | Self::If(expr, ..) | Self::Return(expr) => [Some(expr), None, None],
            Self::Loop(Head::Each(_, items), _) => [Some(items), None, None],
            Self::Loop(Head::Count(count), _) => [Some(&mut count.start), Some(&mut count.end), Some(&mut count.step)],
            _ => [None, None, None],
        };
        all.into_iter().flatten()
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let all = match self {
            Self::If(_, then, otherwise) => [Some(then), Some(otherwise)],
            Self::Loop(_, body) | Self::Block(_, body) => [Some(body), None],
            _ => [None; 2],
        };
        all.into_iter().flatten()
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let all = match self {
            Self::If(_, then, otherwise) => [Some(then), Some(otherwise)],
            Self::Loop(_, body) | Self::Block(_, body) => [Some(body), None],
            _ => [None, None],
        };
        all.into_iter().flatten()
    }

    pub fn declared(&self) -> Option<LocalId> {
        match self {
            Self::Let(local, _) | Self::Loop(Head::Each(local, _), _) => Some(*local),
            Self::Loop(Head::Count(count), _) => Some(count.counter),
            _ => None,
        }
    }

    pub fn declared_mut(&mut self) -> Option<&mut LocalId> {
        match self {
            Self::Let(local, _) | Self::Loop(Head::Each(local, _), _) => Some(local),
            Self::Loop(Head::Count(count), _) => Some(&mut count.counter),
            _ => None,
        }
    }

    /// Visits this statement and every statement nested in it, including those in closure bodies.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        for expr in self.exprs() {
            walk_closures(expr, visit);
        }
        for statement in self.blocks().flatten() {
            statement.walk(visit);
        }
    }

    /// Returns whether `test` holds for this statement or any nested in it. Closure bodies are not searched.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.blocks().flatten().any(|inner| inner.any(test))
    }

    pub fn exits(&self, label: Label) -> bool {
        self.any(&|inner| matches!(inner, Self::Exit(target) if *target == label))
    }

    /// Returns whether the statement is or contains a jump to any label. Closure bodies are not searched.
    pub fn has_exit(&self) -> bool {
        self.any(&|inner| matches!(inner, Self::Exit(_)))
    }

    pub fn mentions(&self, local: LocalId) -> bool {
        self.exprs().any(|expr| expr.mentions(local)) || self.blocks().flatten().any(|inner| inner.mentions(local))
    }

    /// Returns the assigned value, if this statement is an assignment to the whole of `local`.
    pub fn value_for(&self, local: LocalId) -> Option<&Expr> {
        match self {
            Self::Assign(place, value) if place.op == Op::Local(local) => Some(value),
            _ => None,
        }
    }

    /// Calls `visit` on each block directly inside the statement, including the bodies of its outermost closures.
    pub fn inner_blocks(&mut self, visit: &mut impl FnMut(&mut Block)) {
        for expr in self.exprs_mut() {
            expr.closures_mut(&mut |closure| visit(&mut closure.body));
        }
        for block in self.blocks_mut() {
            visit(block);
        }
    }
}

fn walk_closures(expr: &Expr, visit: &mut impl FnMut(&Stmt)) {
    for arg in &expr.args {
        walk_closures(arg, visit);
    }
    if let Op::Closure(closure) = &expr.op {
        for statement in &closure.body {
            statement.walk(visit);
        }
    }
}

/// Visits every node of every expression in the statements, in pre-order.
pub fn walk_exprs(statements: &[Stmt], visit: &mut impl FnMut(&Expr)) {
    for statement in statements {
        for expr in statement.exprs() {
            expr.walk(visit);
        }
        for block in statement.blocks() {
            walk_exprs(block, visit);
        }
    }
}

/// Visits every node of every expression in the statements mutably, in post-order.
pub fn walk_exprs_mut(statements: &mut [Stmt], visit: &mut impl FnMut(&mut Expr)) {
    for statement in statements {
        for expr in statement.exprs_mut() {
            expr.walk_mut(visit);
        }
        for block in statement.blocks_mut() {
            walk_exprs_mut(block, visit);
        }
    }
}

/// Visits the block and all blocks nested in it, innermost first, including closure bodies.
pub fn for_each_block(block: &mut Block, visit: &mut impl FnMut(&mut Block)) {
    for statement in block.iter_mut() {
        statement.inner_blocks(&mut |inner| for_each_block(inner, visit));
    }
    visit(block);
}

/// Returns whether control can never reach the end of the statements.
pub fn diverges(statements: &[Stmt]) -> bool {
    match statements.iter().rfind(|statement| !statement.is_comment()) {
        Some(Stmt::Exit(_) | Stmt::Return(_) | Stmt::Abort | Stmt::Unreachable | Stmt::Loop(Head::Forever, _)) => true,
        Some(Stmt::If(_, then, otherwise)) => diverges(then) && diverges(otherwise),
        Some(Stmt::Block(label, body)) => diverges(body) && !body.iter().any(|inner| inner.exits(*label)),
        _ => false,
    }
}
