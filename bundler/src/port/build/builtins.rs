//! The functions that the models call for what only the IR can say.

use super::calls::Wanted;
use super::{Builder, Built, Operand, Place, untyped};
use crate::port::ir::{BinOp, Expr, Op, Stmt};
use crate::port::ty::{Access, Std, USIZE};

impl<'p> Builder<'p> {
    /// A function without an owner, which may be a builtin.
    pub(super) fn call_free(&mut self, name: &str, mut args: Vec<Operand>, wanted: Wanted<'_>) -> Built<Operand> {
        if name == "drop" {
            let place = self.materialise(args.remove(0))?;
            let matters = self.types.owns_collection(place.ty()) || self.ends_with_effect(place.ty());
            self.draft.block.extend(matters.then_some(Stmt::Drop(place.0)));
            return Ok(Operand::unit());
        }
        if self.instance().is_some() {
            return self.call_item(None, name, args, wanted);
        }
        let ty = || wanted.ty.cloned().ok_or_else(untyped);
        let target = |args: &mut Vec<Operand>| Place(args.remove(0).reusable().deref());
        match name {
            "unreachable" => self.end_with(Stmt::Unreachable),
            "length" => self.evaluate(target(&mut args).unsize().0.under(Op::Len, USIZE)),
            "clone" => self.clone_of(target(&mut args)),
            // Where Rust moves or borrows, and a model cannot.
            "duplicate" => self.duplicate(target(&mut args)),
            "drop_in_place" => self.drop_place(target(&mut args)).map(|()| Operand::unit()),
            "interior" => self.borrow(target(&mut args).interior(), Access::Mutable),
            "in_cell" => {
                self.evaluate(Expr::new(Op::Aggregate(0), args[0].ty().clone().inside(Std::Cell), [args.remove(0).0]))
            }
            // What C++ starts a variable as. It stands for a value only where the two are known to agree.
            "blank" => Ok(Operand(Expr::empty(ty()?))),
            "derived_default" => self.derived_default(&ty()?),
            "boxed" => {
                self.evaluate(Expr::new(Op::Aggregate(0), args[0].ty().clone().inside(Std::Box), [args.remove(0).0]))
            }
            // Between two types that are one in C++.
            "reinterpret" => self.evaluate(args.remove(0).0.under(Op::Cast, ty()?)),
            "into_iterator" => self.iterator_of(args.remove(0)),
            "negated" => self.evaluate(args.remove(0).0.with(Op::Negate)),
            "lesser" => self.evaluate(args.remove(0).0.binary(BinOp::Min, args.remove(0).0)),
            "greater" => self.evaluate(args.remove(0).0.binary(BinOp::Max, args.remove(0).0)),
            "compare" => self.natively(BinOp::Cmp, target(&mut args), target(&mut args)),
            "total_order" => self.total_order(target(&mut args), target(&mut args)),
            "partial_order" => self.partial_order(target(&mut args), target(&mut args)),
            _ => self.call_item(None, name, args, wanted),
        }
    }
}
