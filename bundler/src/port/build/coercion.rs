//! Builds implicit coercions and `as` casts.

use super::{BuildResult, IrBuilder, Operand, Place, refuse};
use crate::port::ir::{Constant, Expr, Op};
use crate::port::syntax::{self, ExprKind, Literal};
use crate::port::ty::{Access, Callable, I32, Std, Ty, U8};

impl<'p> IrBuilder<'p> {
    /// Returns the type, followed by each type that repeated dereferencing gives.
    pub(super) fn autoderef_types(&self, ty: &Ty) -> Vec<Ty> {
        let next = |ty: &Ty| match ty {
            Ty::Ref(_, target) => Some((**target).clone()),
            _ if self.has_item(ty, "dereferenced") => self.result_for(ty, "dereferenced")?.pointee(),
            _ => ty.contents().or_else(|| {
                let instance = self.implementations("deref", ty).chain(self.implementations("deref_mut", ty)).next()?;
                self.source.facts.instances[instance].result.pointee()
            }),
        };
        // A `Deref` impl may lead back to its own type, so the number of steps is limited.
        const MOST_STEPS: usize = 32;
        std::iter::successors(Some(ty.clone()), next).take(MOST_STEPS).collect()
    }

    /// Whether a reference to `ty`, or a box of it, can be unsized to one of the `dyn` type `expected`.
    fn can_unsize(&self, ty: &Ty, expected: &Ty) -> bool {
        match expected {
            Ty::Function(Callable::Dyn, ..) => ty.signature().is_some() && ty.signature() == expected.signature(),
            _ if expected.is_dyn() => !ty.is_dyn() && !ty.is_unsized(),
            _ => expected.is_model("DynIterator") && self.has_method(ty, "next"),
        }
    }

    pub(super) fn can_coerce(&self, ty: &Ty, expected: &Ty) -> bool {
        match (ty, expected) {
            _ if ty == expected => true,
            (Ty::Ref(Access::Shared, _), Ty::Ref(Access::Mutable, _)) => false,
            (Ty::Ref(_, target), Ty::Ref(_, expected)) => {
                self.autoderef_types(target).contains(expected) || self.can_unsize(target, expected)
            }
            (Ty::Std(Std::Box, from), Ty::Std(Std::Box, to)) => {
                let is_array = matches!(from[0], Ty::Array(..)) && from[0].contents().as_ref() == Some(&to[0]);
                is_array || to[0].is_erased() || self.can_unsize(&from[0], &to[0])
            }
            (Ty::Std(Std::Rc | Std::Cell, from), Ty::Std(_, to)) if ty.std() == expected.std() => {
                let is_cell = ty.is(Std::Rc) && from[0].is(Std::Cell) && self.can_coerce(&from[0], &to[0]);
                is_cell || (from[0].is_closure() || to[0].is_dyn()) && self.can_unsize(&from[0], &to[0])
            }
            (Ty::Ref(_, target), Ty::Std(Std::Pointer, to)) => **target == to[0],
            (Ty::Function(..), Ty::Function(Callable::Pointer, ..)) => ty.signature() == expected.signature(),
            (Ty::Tuple(from), Ty::Tuple(to)) => {
                from.len() == to.len() && from.iter().zip(to.iter()).all(|(from, to)| self.can_coerce(from, to))
            }
            _ => false,
        }
    }

    pub(super) fn coerce(&mut self, value: Operand, expected: &Ty) -> BuildResult<Operand> {
        let ty = value.ty().clone();
        if ty == *expected {
            return Ok(value);
        }
        self.register_type(expected)?;
        match (&value.0.op, expected) {
            _ if expected.is_erased() => return Ok(Operand(Expr::empty(expected.clone()))),
            // An integer literal in a model takes whichever integer type is expected.
            (Op::Constant(Constant::Int(..)), Ty::Int(_)) => {
                return Ok(Operand(Expr { ty: expected.clone(), ..value.0 }));
            }
            _ if !self.can_coerce(&ty, expected) => {
                return refuse(format!("the conversion from `{ty}` to `{expected}`"), "write it out");
            }
            _ => {}
        }
        match expected {
            Ty::Ref(access, target) => self.reborrow(value.pointee(), *access, target),
            Ty::Std(Std::Pointer, _) => self.pointer_from(value),
            Ty::Std(Std::Rc, _)
                if self.types.holds(expected, |ty| ty.is_dyn().then_some(true)) && ty.signature().is_none() =>
            {
                self.shared_dyn(value, expected)
            }
            Ty::Std(Std::Box, parts) if parts[0].is_dyn() => {
                let inner = self.unbox(value)?;
                self.as_dyn(inner, expected)
            }
            Ty::Tuple(parts) => {
                let whole = self.materialise(value)?;
                let mut fields = Vec::new();
                for index in 0..parts.len() {
                    fields.push(self.copy_or_move(self.field(whole.clone(), 0, index))?);
                }
                self.aggregate(expected, 0, fields)
            }
            Ty::Std(Std::Box, parts) if parts[0].is_model("DynIterator") || parts[0].is_unsized() => {
                let inner = self.unbox(value)?;
                if parts[0].is_unsized() {
                    return self.call_on(expected, "from", vec![inner]);
                }
                let inner = self.call_function("into_dyn", vec![inner], None)?;
                self.evaluate(inner.0.under(Op::Aggregate(0), expected.clone()))
            }
            // The box holds a function pointer, a reference or another box, not a closure, so its content is converted
            // directly.
            Ty::Std(Std::Box, _) if !ty.argument(0).is_closure() => {
                let inner = self.unbox(value)?;
                if inner.ty().is(Std::Box) {
                    return self.coerce(inner, expected);
                }
                self.evaluate(inner.0.under(Op::Cast, expected.clone()))
            }
            _ => self.evaluate(value.0.under(Op::Cast, expected.clone())),
        }
    }

    /// Moves the value out of a box.
    fn unbox(&mut self, boxed: Operand) -> BuildResult<Operand> {
        let boxed = self.materialise(boxed)?;
        self.copy_or_move(boxed.unsize())
    }

    /// Dereferences the place until it has the type `target`, and borrows it. If no step gives that type, `target` is a
    /// `dyn`, and the borrow is unsized to it.
    pub(super) fn reborrow(&mut self, mut place: Place, access: Access, target: &Ty) -> BuildResult<Operand> {
        if !self.autoderef_types(place.ty()).contains(target) {
            let reference = self.borrow(place, access)?;
            if target.is_dyn() {
                return self.as_dyn(reference, &target.clone().borrowed(access));
            }
            if !target.is_model("DynIterator") {
                return self.evaluate(reference.0.under(Op::Cast, target.clone().borrowed(access)));
            }
            let erased = self.call_function("into_dyn", vec![reference], None)?;
            return self.temporary(erased).and_then(|place| self.borrow(place, access));
        }
        while place.ty() != target {
            place = self.autoderef(place, access)?.expect("the type was found by the same steps");
        }
        self.borrow(place, access)
    }

    /// Returns the type that Rust gives a literal that is cast, as in `300 as i64`. Such a literal takes its type from
    /// the cast where it can. A probe around it would prevent that, so it has none.
    fn literal_type(inner: &syntax::Expr, target: &Ty) -> Option<Ty> {
        Some(match inner.way_to_cast_literal()?.last()?.kind {
            ExprKind::Literal(Literal::Float { .. }) if target.is_float() => target.clone(),
            ExprKind::Literal(Literal::Float { .. }) => Ty::F64,
            _ if target.int().is_some() => target.clone(),
            _ if *target == Ty::Char => U8,
            _ => I32,
        })
    }

    pub(super) fn cast(&mut self, inner: &'p syntax::Expr, ty: &Ty) -> BuildResult<Operand> {
        let value = self.operand(inner, Self::literal_type(inner, ty).as_ref())?;
        // Only a model casts a reference to a scalar, where a generic operand may be either `T` or `&T`.
        let value = if ty.is_scalar() { self.scalar(value)? } else { value };
        if value.ty().is(Std::Pointer) || (ty.is(Std::Pointer) && !self.can_coerce(value.ty(), ty)) {
            return self.pointer_cast(value, ty);
        }
        if value.ty() == ty || !ty.is_scalar() {
            return self.coerce(value, ty);
        }
        if value.ty().signature().is_some() {
            return refuse("the address of a function", "compare something else, such as an enum");
        }
        self.evaluate(value.0.under(Op::Cast, ty.clone()))
    }

    /// Dereferences an operand through any number of references, and returns the scalar behind them.
    pub(super) fn scalar(&mut self, value: Operand) -> BuildResult<Operand> {
        if value.ty().access().is_none() {
            return Ok(value);
        }
        self.copy_or_move(self.peel(value.pointee()))
    }
}
