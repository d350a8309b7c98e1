//! Generates drop glue: a value's own `Drop::drop`, and then the glue of each of its fields, in Rust's order.
//!
//! The glue does nothing to a value that was moved out or already dropped: a type with a `Drop` has a drop flag in C++,
//! and a box or a container is left empty. So a caller need not know whether the value is still there.

use super::functions::FunctionKey;
use super::lookup::SelectedItem;
use super::{BuildResult, IrBuilder, Operand, Place, refuse};
use crate::port::ir::{Function, Op, Stmt};
use crate::port::library::ItemBody;
use crate::port::ty::{Access, Ty};

/// The iterator methods whose models drop each item exactly when Rust's do. The other models may skip items, or drop
/// them later.
const IN_ORDER: [&str; 14] = [
    "next",
    "next_back",
    "into_iter",
    "rev",
    "map",
    "enumerate",
    "filter",
    "filter_map",
    "for_each",
    "fold",
    "collect",
    "extend",
    "from_iter",
    "by_ref",
];

impl IrBuilder<'_> {
    pub(super) fn drop_place(&mut self, place: Place) -> BuildResult<()> {
        let ty = place.ty().clone();
        if !self.types.has_drop_glue(&ty) {
            if self.types.has_destructor(&ty) {
                self.emit(Stmt::Drop(place.0));
            }
            return Ok(());
        }
        if !ty.is_users() && !ty.is_dyn() {
            return self.drop_parts(place);
        }
        // A user's type or a trait object is dropped by a generated function, since a recursive type cannot be dropped
        // inline.
        let head = Function { owner: Some(ty.clone()), takes_self: true, ..Function::new("destroy", Ty::unit()) };
        let self_ty = ty.clone().borrowed(Access::Mutable);
        let function = self.synthesised(FunctionKey::DropGlue(ty), head, &["self"], &self_ty, |this, mut places| {
            this.drop_whole(places.remove(0)).map(|()| Operand::unit())
        })?;
        let reference = self.borrow(place, Access::Mutable)?;
        self.evaluate(reference.0.under(Op::Call(function), Ty::unit())).map(drop)
    }

    fn drop_whole(&mut self, place: Place) -> BuildResult<()> {
        let Some(instance) = self.implementations("drop", place.ty()).next() else { return self.drop_parts(place) };
        let reference = self.borrow(place.clone(), Access::Mutable)?;
        let is_alive = self.call_function("end_life", vec![reference], None)?;
        self.only_if(is_alive.0, |this| {
            let reference = this.borrow(place.clone(), Access::Mutable)?;
            this.call_instance(instance, vec![reference])?;
            this.drop_parts(place)
        })
    }

    fn drop_parts(&mut self, place: Place) -> BuildResult<()> {
        let ty = place.ty().clone();
        if self.has_item(&ty, "destruct") {
            let reference = self.borrow(place.clone(), Access::Mutable)?;
            self.call_on(&ty, "destruct", vec![reference])?;
        }
        for (variant, fields) in self.types.variants(&ty).into_iter().enumerate() {
            if fields.iter().any(|field| self.has_drop_effect(field)) {
                self.only_if(self.is_variant(&place, variant), |this| {
                    (0..fields.len()).try_for_each(|index| this.drop_place(this.field(place.clone(), variant, index)))
                })?;
            }
        }
        Ok(())
    }

    /// Refuses a library call that might drop or copy a value with drop glue at a different time than Rust does.
    pub(super) fn check_drops(&self, selected: &SelectedItem) -> BuildResult<()> {
        let handled = |ty: &Ty| if ty.access() == Some(Access::Mutable) { ty.argument(0) } else { ty.clone() };
        let mut with_glue = selected.params.iter().map(handled).filter(|ty| self.types.has_drop_glue(ty));
        let (name, culprit) = match selected.item.body {
            ItemBody::Template { name, .. } => {
                let only_looks = selected.item.has_bound("Moves")
                    || selected.item.params.first().is_some_and(|it| it.follows_access());
                (name, with_glue.next().filter(|_| !only_looks))
            }
            ItemBody::Model(function) => {
                let has_such_items =
                    |ty: &Ty| self.result_of(ty, "next").is_some_and(|item| self.types.has_drop_glue(&item));
                let is_free = self.in_model() || IN_ORDER.contains(&function.name.as_str());
                (function.name.as_str(), selected.params.iter().map(handled).find(has_such_items).filter(|_| !is_free))
            }
        };
        let Some(ty) = culprit else { return Ok(()) };
        let called = if self.in_user_code() { format!("`{name}`") } else { "this call".to_owned() };
        refuse(
            format!("{called} on `{ty}`, which may run a `Drop`"),
            "use `push`, `pop`, `remove`, `swap` or a `for` loop",
        )
    }
}
