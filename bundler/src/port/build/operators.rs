//! Builds arithmetic, logical and compound assignment operators.

use super::{BuildResult, IrBuilder, Operand, Place, refuse};
use crate::port::ir::{BinOp, Expr, Op, Stmt};
use crate::port::probe::Callee;
use crate::port::syntax::{self, ExprKind};
use crate::port::ty::{Access, Std, Ty};

fn named(symbol: &str) -> BinOp {
    BinOp::ALL.into_iter().find(|op| op.symbol() == symbol).expect("the reader knows only these operators")
}

fn is_primitive(ty: &Ty) -> bool {
    ty.peeled().is_scalar() || ty.is(Std::Cursor) || ty.is(Std::Pointer)
}

impl<'p> IrBuilder<'p> {
    pub(super) fn binary(
        &mut self,
        symbol: &str,
        left: &'p syntax::Expr,
        right: &'p syntax::Expr,
        hint: Option<&Ty>,
    ) -> BuildResult<Operand> {
        if symbol == "&&" || symbol == "||" {
            let first = self.condition(left)?.0;
            let second = |this: &mut Self| {
                if this.is_reached(right) { this.condition(right) } else { this.end_with(Stmt::Unreachable) }
            };
            let settled = |_: &mut Self| Ok(Operand(Expr::truth(symbol == "||")));
            return if symbol == "&&" {
                self.choose(first, second, settled)
            } else {
                self.choose(first, settled, second)
            };
        }
        let op = named(symbol);
        if op.is_comparison() {
            let left = self.autoref_operand(left, None)?;
            let right = self.autoref_operand(right, Some(left.ty().peeled()))?;
            return self.compare(op, left, right);
        }
        let left = self.operand(left, hint.filter(|ty| ty.is_scalar()))?;
        let right = self.operand(right, Some(left.ty().peeled()))?;
        self.arithmetic(op, left, right)
    }

    /// Evaluates an operand that Rust borrows implicitly instead of moving, such as those of `==` and `format!`.
    pub(super) fn autoref_operand(&mut self, expr: &'p syntax::Expr, hint: Option<&Ty>) -> BuildResult<Place> {
        let is_constant = |this: &Self| this.callee(expr.id).is_some();
        if !expr.is_place() || (expr.path().is_some() && !is_constant(self)) {
            let value = self.operand(expr, hint)?;
            let needs_no_storage = value.0.is_constant() && self.types.is_small(value.ty());
            return if needs_no_storage { Ok(Place(value.0.with(Op::Temporary))) } else { self.temporary(value) };
        }
        let place = self.place(expr, Access::Shared)?;
        if place.0.op == Op::Temporary {
            return Ok(place);
        }
        // A scalar or a reference is copied now, since evaluating the other operand may change it, as in
        // `x == { x += 1; x }`.
        if is_primitive(place.ty()) || place.ty().access().is_some() {
            return self.copy_or_move(place).and_then(|value| self.materialise(value));
        }
        Ok(self.borrow(place, Access::Shared)?.pointee())
    }

    pub(super) fn arithmetic(&mut self, op: BinOp, left: Operand, right: Operand) -> BuildResult<Operand> {
        if !is_primitive(left.ty()) || !is_primitive(right.ty()) {
            return self.call_on(&left.ty().clone(), &op.method(), vec![left, right]);
        }
        let (left, right) = (self.scalar(left)?, self.scalar(right)?);
        self.evaluate(left.0.binary(op, right.0))
    }

    pub(super) fn unary(&mut self, op: Op, value: Operand) -> BuildResult<Operand> {
        if !is_primitive(value.ty()) {
            return self.call_on(&value.ty().clone(), if op == Op::Not { "not" } else { "neg" }, vec![value]);
        }
        let value = self.scalar(value)?;
        match value.0.as_bool() {
            Some(truth) => Ok(Operand(Expr::truth(!truth))),
            None => self.evaluate(value.0.with(op)),
        }
    }

    pub(super) fn negation(&mut self, inner: &'p syntax::Expr, hint: Option<&Ty>) -> BuildResult<Operand> {
        let ExprKind::Literal(literal) = &inner.kind else {
            return self.operand(inner, hint).and_then(|value| self.unary(Op::Negate, value));
        };
        let ty = self.probed(inner.id)?.or(hint.cloned()).unwrap_or(Ty::Never);
        self.negative_literal(literal, &ty)
    }

    /// Builds a compound assignment such as `a += b`. For scalars, Rust evaluates the value before the place. For other
    /// types, and in generic code, it evaluates the place first.
    pub(super) fn update(
        &mut self,
        id: syntax::Id,
        symbol: &str,
        target: &'p syntax::Expr,
        source: &'p syntax::Expr,
    ) -> BuildResult<()> {
        let op = named(symbol);
        let found = self.buffered(|this| this.place(target, Access::Mutable))?;
        let ty = found.1.as_ref().map(|place| place.ty().clone());
        let computed = self.buffered(|this| this.operand(source, ty.as_ref()))?;
        let is_generic = matches!(self.callee(id), Some(Callee::Standard { path, .. }) if path.ends_with("_assign"));
        let is_value_first = !is_generic
            && ty.as_ref().is_none_or(Ty::is_scalar)
            && computed.1.as_ref().is_none_or(|it| it.ty().is_scalar());
        let (place, value) = if is_value_first {
            let value = self.emit_buffered(computed)?;
            (self.emit_buffered(found)?, value)
        } else {
            (self.emit_buffered(found)?, self.emit_buffered(computed)?)
        };
        if is_primitive(place.ty()) && is_primitive(value.ty()) {
            let value = self.scalar(value)?;
            self.emit(Stmt::Update(op, place.0, value.0));
            return Ok(());
        }
        if place.ty().is_model("Wrapping") || place.ty().is_model("OrderedFloat") {
            let old = self.copy_or_move(place.clone())?;
            let new = self.arithmetic(op, old, value)?;
            return self.assign(place, new);
        }
        if place.ty().is_erased() {
            return refuse(format!("`{symbol}=` on `{}`", place.ty()), "call a method");
        }
        self.call_method(place, &format!("{}_assign", op.method()), vec![value]).map(drop)
    }
}
