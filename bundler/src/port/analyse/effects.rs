//! Computes what code may read and write, which decides whether it can be reordered with other code.

use super::Aliases;
use super::aliases::{Location, LocationRoot, LocationStep};
use crate::port::ir::{Expr, Head, Op, Purity, Stmt};
use crate::port::ty::{Access, Std, Ty};

#[derive(Default)]
pub struct Effects {
    pub reads: Vec<Location>,
    pub writes: Vec<Location>,
}

impl Effects {
    /// Returns whether the order of two pieces of code may matter, because one writes what the other reads or writes.
    /// Every pass that moves code checks this.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        let meet = |written: &[Location], used: &[Location]| written.iter().any(|a| used.iter().any(|b| a.overlaps(b)));
        meet(&self.writes, &other.reads) || meet(&self.writes, &other.writes) || meet(&other.writes, &self.reads)
    }

    /// Returns whether the code may do input or output, or use a mutable static.
    pub fn uses_world(&self) -> bool {
        self.reads.iter().chain(&self.writes).any(|location| location.root == LocationRoot::World)
    }
}

/// Returns whether the operation itself, apart from its operands, must run even if its result is unused.
pub fn has_side_effect(expr: &Expr) -> bool {
    match &expr.op {
        Op::Call(_) | Op::CallClosure | Op::Print(_) => true,
        Op::Intrinsic(intrinsic) => match intrinsic.purity {
            Purity::Projection => false,
            Purity::Arguments => {
                expr.args.iter().any(|arg| arg.ty.access() == Some(Access::Mutable) || arg.ty.signature().is_some())
            }
            Purity::Streams => true,
        },
        _ => false,
    }
}

impl Aliases<'_> {
    /// Returns the effects of evaluating a value, or of computing the address of a place.
    pub fn effects(&self, expr: &Expr) -> Effects {
        let mut effects = Effects::default();
        self.add_expr(expr, &mut effects);
        effects
    }

    /// Returns the effects of an expression's outermost operation, without those of its operands.
    pub fn own_effects(&self, expr: &Expr) -> Effects {
        let mut effects = Effects::default();
        self.add_own(expr, &mut effects);
        effects
    }

    pub fn effects_of_statement(&self, statement: &Stmt) -> Effects {
        let mut effects = Effects::default();
        self.add_statement(statement, &mut effects);
        effects
    }

    fn add_statement(&self, statement: &Stmt, effects: &mut Effects) {
        match statement {
            Stmt::Assign(place, _) | Stmt::Update(_, place, _) | Stmt::Drop(place) => {
                effects.writes.extend(self.locations(place));
                effects
                    .writes
                    .extend(self.types.has_destructor(&place.ty).then_some(Location::of(LocationRoot::World)));
            }
            Stmt::Let(_, Some(value)) if self.types.has_destructor(&value.ty) => {
                effects.writes.push(Location::of(LocationRoot::World))
            }
            Stmt::Loop(Head::Each(_, items), _) => effects.reads.extend(self.locations(items)),
            _ => {}
        }
        for expr in statement.exprs() {
            self.add_expr(expr, effects);
        }
        for inner in statement.blocks().flatten() {
            self.add_statement(inner, effects);
        }
    }

    fn add_expr(&self, expr: &Expr, effects: &mut Effects) {
        for arg in &expr.args {
            self.add_expr(arg, effects);
        }
        self.add_own(expr, effects);
    }

    fn add_own(&self, expr: &Expr, effects: &mut Effects) {
        let shape = |container: &Expr| self.locations(container).into_iter().map(|it| it.step(LocationStep::Shape));
        match &expr.op {
            Op::Move => effects.writes.extend(self.locations(&expr.args[0])),
            Op::Copy | Op::Clone | Op::IsVariant(_) => effects.reads.extend(self.locations(&expr.args[0])),
            Op::Borrow(_) if self.types.is_copied_reference(&expr.ty) => {
                effects.reads.extend(self.locations(&expr.args[0]))
            }
            Op::Contents => effects.reads.extend(shape(&expr.args[0])),
            Op::Len | Op::Index if !expr.args[0].ty.is_unsized() => effects.reads.extend(shape(&expr.args[0])),
            Op::Len if matches!(expr.args[0].ty, Ty::Slice(_)) => {
                effects.reads.extend(self.locations(&expr.args[0]).into_iter().filter_map(Location::owners_shape))
            }
            Op::Intrinsic(intrinsic) if intrinsic.purity == Purity::Projection && expr.ty.is(Std::Cursor) => {
                effects.reads.extend(shape(&expr.args[0].clone().deref()));
                effects.reads.extend(expr.args[1..].iter().flat_map(|key| self.loans_of(key)).map(|loan| loan.0));
            }
            Op::Binary(_) if expr.args[0].ty.is(Std::Cursor) => {}
            Op::Call(_) | Op::CallClosure | Op::Intrinsic(_) | Op::Print(_) | Op::Concat | Op::Binary(_) => {
                let may_write = has_side_effect(expr);
                for (location, access) in expr.args.iter().flat_map(|arg| self.loans_of(arg)) {
                    if may_write && access == Access::Mutable { &mut effects.writes } else { &mut effects.reads }
                        .push(location);
                }
            }
            _ => {}
        }
        let uses_world = match &expr.op {
            Op::Call(callee) => self.calls.uses_world[*callee],
            Op::Intrinsic(intrinsic) if intrinsic.purity == Purity::Streams => true,
            Op::Print(_) => true,
            _ => self.calls.uses_world_indirectly(expr),
        };
        effects.writes.extend(uses_world.then_some(Location::of(LocationRoot::World)));
    }
}
