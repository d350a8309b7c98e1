//! Builds `clone`. C++'s own copy is used unless some part of the value has a hand-written `Clone`.

use super::functions::FunctionKey;
use super::{BuildResult, IrBuilder, Observation, Operand, Place};
use crate::port::ir::{Function, Op};
use crate::port::syntax::{self, ExprKind};
use crate::port::ty::{Access, Std, Ty};

/// Whether a `clone` method's body is just `*self`.
fn is_dereference(body: &syntax::Expr) -> bool {
    match &body.kind {
        ExprKind::Block(block) => block.statements.is_empty() && block.tail.as_deref().is_some_and(is_dereference),
        ExprKind::Deref(inner) => matches!(inner.kind, ExprKind::Local(_)),
        _ => false,
    }
}

impl IrBuilder<'_> {
    fn has_manual_clone(&self, ty: &Ty) -> bool {
        let (Some(clone), Some(shape)) = (self.called_impl("Clone", ty), self.source.facts.shapes.get(ty)) else {
            return false;
        };
        // By Rust's convention a `Copy` type's `clone` equals a copy, so a hand-written one can be ignored. But
        // `is_copy` finds an impl by the type's name alone, and that impl may have unmet bounds or belong to a
        // namesake. So it is trusted only for a type with scalar fields and a unique name.
        let has_namesake = self.source.program.records.iter().filter(|it| it.name == shape.record.name).count() > 1;
        let is_plain = shape.fields.values().all(|field| field.is_scalar() || field.is_erased());
        !(is_dereference(&clone.body) || (self.is_copy(ty) && is_plain && !has_namesake))
    }

    /// Whether cloning a value of the type calls a hand-written `clone` anywhere within it.
    pub(super) fn is_cloned_by_hand(&self, ty: &Ty) -> bool {
        self.types.holds(ty, |ty| match ty {
            Ty::Ref(..) | Ty::Std(Std::Rc | Std::Weak | Std::Pointer | Std::Cursor, _) => Some(false),
            _ => (ty.is_users() && self.has_manual_clone(ty)).then_some(true),
        })
    }

    /// Copies a place with C++'s own copy, never calling a hand-written `clone`.
    pub(super) fn duplicate(&mut self, place: Place) -> BuildResult<Operand> {
        let op =
            if self.types.owns_heap(place.ty()) || self.types.owns_cell(place.ty()) { Op::Clone } else { Op::Copy };
        self.evaluate(place.0.with(op))
    }

    pub(super) fn clone_of(&mut self, place: Place) -> BuildResult<Operand> {
        let ty = place.ty().clone();
        if self.types.owns(&ty, Ty::is_closure) {
            self.observe(Observation::ClosureCloned);
        }
        if !self.is_cloned_by_hand(&ty) {
            return self.duplicate(place);
        }
        if let Some(instance) = self.implementations("clone", &ty).next() {
            let reference = self.borrow(place, Access::Shared)?;
            return self.call_instance(instance, vec![reference]);
        }
        if self.types.variants(&ty).is_empty() {
            let reference = self.borrow(place, Access::Shared)?;
            return self.call_on(&ty, "clone_parts", vec![reference]);
        }
        if !ty.is_users() {
            return self.clone_fields(&place);
        }
        // A user's type is cloned by a generated function, since a recursive type cannot be cloned inline.
        let head = Function { owner: Some(ty.clone()), takes_self: true, ..Function::new("clone", ty.clone()) };
        let function =
            self.synthesised(FunctionKey::Clone(ty.clone()), head, &["self"], &ty.clone().shared(), |this, places| {
                this.clone_fields(&places[0])
            })?;
        let reference = self.borrow(place, Access::Shared)?;
        self.evaluate(reference.0.under(Op::Call(function), ty))
    }

    /// Clones a tuple, a struct or an enum field by field, as a derived `Clone` does.
    fn clone_fields(&mut self, place: &Place) -> BuildResult<Operand> {
        self.choose_by_variant(place, 0, &|this, variant| {
            let mut fields = Vec::new();
            for index in 0..this.types.variants(place.ty())[variant].len() {
                fields.push(this.clone_of(this.field(place.clone(), variant, index))?);
            }
            this.aggregate(place.ty(), variant, fields)
        })
    }
}
