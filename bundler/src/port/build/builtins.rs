//! The built-in functions that models call for operations that Rust syntax cannot express, but the IR can.

use super::expectation::Expectation;
use super::{BuildResult, IrBuilder, Operand, untyped};
use crate::port::ir::{BinOp, Expr, Op, Stmt};
use crate::port::ty::{Access, Std, USIZE};

impl<'p> IrBuilder<'p> {
    /// Calls a free function, which is either a built-in or an item of the library.
    pub(super) fn call_free(
        &mut self,
        name: &str,
        mut args: Vec<Operand>,
        expected: Expectation<'_>,
    ) -> BuildResult<Operand> {
        if name == "drop" {
            let place = self.materialise(args.remove(0))?;
            let matters = self.types.owns_collection(place.ty()) || self.has_drop_effect(place.ty());
            self.draft.block.extend(matters.then_some(Stmt::Drop(place.0)));
            return Ok(Operand::unit());
        }
        if self.in_user_code() {
            return self.call_item(None, name, args, expected);
        }
        let ty = || expected.ty.cloned().ok_or_else(untyped);
        let target = |args: &mut Vec<Operand>| args.remove(0).pointee();
        match name {
            "unreachable" => self.end_with(Stmt::Unreachable),
            "length" => self.evaluate(target(&mut args).unsize().0.under(Op::Len, USIZE)),
            "clone" => self.clone_of(target(&mut args)),
            // `duplicate` makes a plain C++ copy, which calls no hand-written `clone`. A model uses it where the real
            // function moves or borrows a value, and the model cannot.
            "duplicate" => self.duplicate(target(&mut args)),
            "drop_in_place" => self.drop_place(target(&mut args)).map(|()| Operand::unit()),
            "interior" => self.borrow(target(&mut args).interior(), Access::Mutable),
            "in_cell" => {
                self.evaluate(Expr::new(Op::Aggregate(0), args[0].ty().clone().inside(Std::Cell), [args.remove(0).0]))
            }
            // `blank` is C++'s `T()`. A model uses it as a placeholder that it overwrites, or where `T()` is known to
            // equal Rust's value, as for an empty vector.
            "blank" => Ok(Operand(Expr::empty(ty()?))),
            "derived_default" => self.derived_default(&ty()?),
            "boxed" => {
                self.evaluate(Expr::new(Op::Aggregate(0), args[0].ty().clone().inside(Std::Box), [args.remove(0).0]))
            }
            // `reinterpret` converts between two Rust types that are one type in C++, such as `Vec<T>` and `Box<[T]>`.
            "reinterpret" => self.evaluate(args.remove(0).0.under(Op::Cast, ty()?)),
            "into_iterator" => self.iterator_of(args.remove(0)),
            "negated" => self.evaluate(args.remove(0).0.with(Op::Negate)),
            "lesser" => self.evaluate(args.remove(0).0.binary(BinOp::Min, args.remove(0).0)),
            "greater" => self.evaluate(args.remove(0).0.binary(BinOp::Max, args.remove(0).0)),
            "compare" => self.compare_natively(BinOp::Cmp, target(&mut args), target(&mut args)),
            "total_order" => self.total_order(target(&mut args), target(&mut args)),
            "partial_order" => self.partial_order(target(&mut args), target(&mut args)),
            _ => self.call_item(None, name, args, expected),
        }
    }
}
