//! Builds raw pointers: taking addresses, and casting between pointer types.

use super::{BuildResult, IrBuilder, Operand, Place, refuse};
use crate::port::ir::{Expr, Op, Stmt};
use crate::port::ty::{Access, Std, Ty};

impl IrBuilder<'_> {
    pub(super) fn address_of(&mut self, place: Place) -> BuildResult<Operand> {
        let base = place.0.base();
        if base.op == Op::Temporary || (base.op == Op::Deref && self.types.is_copied_reference(&base.args[0].ty)) {
            let what = format!("the address of a `{}` behind a shared reference", place.ty());
            return refuse(what, "take it from a `&mut`, or use an index");
        }
        let (owner, reference) = (place.ty().clone(), self.borrow(place, Access::Mutable)?);
        self.call_on(&owner, "address_mut", vec![reference])
    }

    /// Coerces a reference to a raw pointer. A shared reference to a small type, such as a scalar, is translated as a
    /// copy of the value. So the original address is known only if the previous statement made the borrow.
    pub(super) fn pointer_from(&mut self, reference: Operand) -> BuildResult<Operand> {
        let place = match self.draft.block.last() {
            Some(Stmt::Let(local, Some(value)))
                if matches!(value.op, Op::Borrow(_)) && reference.0.read_local() == Some(*local) =>
            {
                value.args[0].clone()
            }
            _ => reference.reusable().deref(),
        };
        self.address_of(Place(place))
    }

    /// Casts to or from a raw pointer. C++ lays values out differently from Rust, so only two casts may change the
    /// type: from a pointer to an array to a pointer to its first element, and from 0 to null.
    pub(super) fn pointer_cast(&mut self, value: Operand, ty: &Ty) -> BuildResult<Operand> {
        match value.ty().pointee() {
            _ if value.ty() == ty => Ok(value),
            Some(array @ Ty::Array(..)) if ty.is(Std::Pointer) && array.argument(0) == ty.argument(0) => {
                self.call_method(value.pointee(), "as_mut_ptr", Vec::new())
            }
            None if value.0.as_integer() == Some(0) => Ok(Operand(Expr::empty(ty.clone()))),
            _ => refuse(format!("a cast from `{}` to `{ty}`", value.ty()), "keep the pointer's type, or use an index"),
        }
    }
}
