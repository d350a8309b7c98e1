//! The conversions that Rust makes unasked, and `as`.

use super::{Builder, Built, Operand, Place, refuse};
use crate::port::ir::{Constant, Expr, Op};
use crate::port::syntax::{self, Kind, Literal};
use crate::port::ty::{Access, Callable, I32, Std, Ty, U8};

impl<'p> Builder<'p> {
    /// The type and each that `*` gives of it, in turn.
    pub(super) fn autoderef_types(&self, ty: &Ty) -> Vec<Ty> {
        let next = |ty: &Ty| match ty {
            Ty::Ref(_, target) => Some((**target).clone()),
            _ if self.has_item(ty, "dereferenced") => self.result_for(ty, "dereferenced")?.pointee(),
            _ => ty.contents().or_else(|| {
                let instance = self.implementations("deref", ty).chain(self.implementations("deref_mut", ty)).next()?;
                self.source.facts.instances[instance].result.pointee()
            }),
        };
        // A type may dereference to itself.
        const MOST_STEPS: usize = 32;
        std::iter::successors(Some(ty.clone()), next).take(MOST_STEPS).collect()
    }

    /// Whether a reference to, or a box of, the first may become one of the second.
    fn can_unsize(&self, ty: &Ty, wanted: &Ty) -> bool {
        match wanted {
            Ty::Function(Callable::Dyn, ..) => ty.signature().is_some() && ty.signature() == wanted.signature(),
            _ if wanted.is_dyn() => !ty.is_dyn() && !ty.is_unsized(),
            _ => wanted.is_model("DynIterator") && self.has(ty, "next"),
        }
    }

    pub(super) fn can_coerce(&self, ty: &Ty, wanted: &Ty) -> bool {
        match (ty, wanted) {
            _ if ty == wanted => true,
            (Ty::Ref(Access::Shared, _), Ty::Ref(Access::Mutable, _)) => false,
            (Ty::Ref(_, target), Ty::Ref(_, wanted)) => {
                self.autoderef_types(target).contains(wanted) || self.can_unsize(target, wanted)
            }
            (Ty::Std(Std::Box, from), Ty::Std(Std::Box, to)) => {
                let is_array = matches!(from[0], Ty::Array(..)) && from[0].contents().as_ref() == Some(&to[0]);
                is_array || to[0].is_erased() || self.can_unsize(&from[0], &to[0])
            }
            (Ty::Std(Std::Rc | Std::Cell, from), Ty::Std(_, to)) if ty.std() == wanted.std() => {
                let is_cell = ty.is(Std::Rc) && from[0].is(Std::Cell) && self.can_coerce(&from[0], &to[0]);
                is_cell || (from[0].is_closure() || to[0].is_dyn()) && self.can_unsize(&from[0], &to[0])
            }
            (Ty::Ref(_, target), Ty::Std(Std::Pointer, to)) => **target == to[0],
            (Ty::Function(..), Ty::Function(Callable::Pointer, ..)) => ty.signature() == wanted.signature(),
            (Ty::Tuple(from), Ty::Tuple(to)) => {
                from.len() == to.len() && from.iter().zip(to.iter()).all(|(from, to)| self.can_coerce(from, to))
            }
            _ => false,
        }
    }

    pub(super) fn coerce(&mut self, value: Operand, wanted: &Ty) -> Built<Operand> {
        let ty = value.ty().clone();
        if ty == *wanted {
            return Ok(value);
        }
        self.admit(wanted)?;
        match (&value.0.op, wanted) {
            _ if wanted.is_erased() => return Ok(Operand(Expr::empty(wanted.clone()))),
            // A model's literal takes the type that it is wanted as.
            (Op::Constant(Constant::Int(..)), Ty::Int(_)) => {
                return Ok(Operand(Expr { ty: wanted.clone(), ..value.0 }));
            }
            _ if !self.can_coerce(&ty, wanted) => {
                return refuse(format!("the conversion from `{ty}` to `{wanted}`"), "write it out");
            }
            _ => {}
        }
        match wanted {
            Ty::Ref(access, target) => self.reborrow(Place(value.reusable().deref()), *access, target),
            Ty::Std(Std::Pointer, _) => self.pointer_from(value),
            Ty::Std(Std::Rc, _)
                if self.types.holds(wanted, |ty| ty.is_dyn().then_some(true)) && ty.signature().is_none() =>
            {
                self.shared_dyn(value, wanted)
            }
            Ty::Std(Std::Box, parts) if parts[0].is_dyn() => {
                let inner = self.materialise(value).and_then(|boxed| self.take(boxed.unsize()))?;
                self.as_dyn(inner, wanted)
            }
            Ty::Tuple(parts) => {
                let whole = self.materialise(value)?;
                let mut fields = Vec::new();
                for index in 0..parts.len() {
                    fields.push(self.take(self.field(whole.clone(), 0, index))?);
                }
                self.aggregate(wanted, 0, fields)
            }
            Ty::Std(Std::Box, parts) if parts[0].is_model("DynIterator") || parts[0].is_unsized() => {
                let inner = self.materialise(value).and_then(|boxed| self.take(boxed.unsize()))?;
                if parts[0].is_unsized() {
                    return self.call_on(wanted, "from", vec![inner]);
                }
                let inner = self.call_function("into_dyn", vec![inner], None)?;
                self.evaluate(inner.0.under(Op::Aggregate(0), wanted.clone()))
            }
            // What is in the box is already a pointer to the function.
            Ty::Std(Std::Box, _) if !ty.argument(0).is_closure() => {
                let inner = self.materialise(value).and_then(|boxed| self.take(boxed.unsize()))?;
                if inner.ty().is(Std::Box) {
                    return self.coerce(inner, wanted);
                }
                self.evaluate(inner.0.under(Op::Cast, wanted.clone()))
            }
            _ => self.evaluate(value.0.under(Op::Cast, wanted.clone())),
        }
    }

    /// Dereferences the place until it has the type, and borrows that.
    pub(super) fn reborrow(&mut self, mut place: Place, access: Access, target: &Ty) -> Built<Operand> {
        if !self.autoderef_types(place.ty()).contains(target) {
            let lent = self.borrow(place, access)?;
            if target.is_dyn() {
                return self.as_dyn(lent, &target.clone().borrowed(access));
            }
            if !target.is_model("DynIterator") {
                return self.evaluate(lent.0.under(Op::Cast, target.clone().borrowed(access)));
            }
            let erased = self.call_function("into_dyn", vec![lent], None)?;
            return self.temporary(erased).and_then(|place| self.borrow(place, access));
        }
        while place.ty() != target {
            place = self.autoderef(place, access)?.expect("the type was found by the same steps");
        }
        self.borrow(place, access)
    }

    /// A literal under a cast has no probe, since it takes the cast's type if it can.
    fn literal_type(inner: &syntax::Expr, target: &Ty) -> Option<Ty> {
        Some(match inner.way_to_cast_literal()?.last()?.kind {
            Kind::Literal(Literal::Float { .. }) if target.is_float() => target.clone(),
            Kind::Literal(Literal::Float { .. }) => Ty::F64,
            _ if target.int().is_some() => target.clone(),
            _ if *target == Ty::Char => U8,
            _ => I32,
        })
    }

    pub(super) fn cast(&mut self, inner: &'p syntax::Expr, ty: &Ty) -> Built<Operand> {
        let value = self.operand(inner, Self::literal_type(inner, ty).as_ref())?;
        // Only a model casts a reference, where it stands for any operand of an operator.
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

    /// The value behind any references to a scalar.
    pub(super) fn scalar(&mut self, value: Operand) -> Built<Operand> {
        if value.ty().access().is_none() {
            return Ok(value);
        }
        self.take(self.peel(Place(value.reusable().deref())))
    }
}
