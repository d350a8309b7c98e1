//! The code that ends a value: its own `drop`, and then the glue of each of its parts, in Rust's order.
//!
//! The glue does nothing to a value that was moved or has already ended, since a type with a `Drop` has a flag in C++,
//! and a box or a container is left empty. So no caller has to be sure that the value is still there.

use super::functions::Key;
use super::lookup::Selected;
use super::{Builder, Built, Operand, Place, refuse};
use crate::port::ir::{Function, Op, Stmt};
use crate::port::library::Body;
use crate::port::ty::{Access, Ty};

/// The methods of iterators whose models drop each item where Rust's do. The others may skip items, or hold them back.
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

impl Builder<'_> {
    pub(super) fn drop_place(&mut self, place: Place) -> Built<()> {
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
        // It needs a function if it is recursive.
        let head = Function { owner: Some(ty.clone()), takes_self: true, ..Function::new("destroy", Ty::unit()) };
        let lent = ty.clone().borrowed(Access::Mutable);
        let function = self.synthesised(Key::DropGlue(ty), head, &["self"], &lent, |this, mut places| {
            this.drop_whole(places.remove(0)).map(|()| Operand::unit())
        })?;
        let lent = self.borrow(place, Access::Mutable)?;
        self.evaluate(lent.0.under(Op::Call(function), Ty::unit())).map(drop)
    }

    fn drop_whole(&mut self, place: Place) -> Built<()> {
        let Some(instance) = self.implementations("drop", place.ty()).next() else { return self.drop_parts(place) };
        let lent = self.borrow(place.clone(), Access::Mutable)?;
        let is_alive = self.call_function("end_life", vec![lent], None)?;
        self.only_if(is_alive.0, |this| {
            let lent = this.borrow(place.clone(), Access::Mutable)?;
            this.call_instance(instance, vec![lent])?;
            this.drop_parts(place)
        })
    }

    fn drop_parts(&mut self, place: Place) -> Built<()> {
        let ty = place.ty().clone();
        if self.has_item(&ty, "destruct") {
            let lent = self.borrow(place.clone(), Access::Mutable)?;
            self.call_on(&ty, "destruct", vec![lent])?;
        }
        for (variant, fields) in self.types.variants(&ty).into_iter().enumerate() {
            if fields.iter().any(|field| self.ends_with_effect(field)) {
                self.only_if(self.is_variant(&place, variant), |this| {
                    (0..fields.len()).try_for_each(|index| this.drop_place(this.field(place.clone(), variant, index)))
                })?;
            }
        }
        Ok(())
    }

    /// Refuses a call into the library that may end or copy a value with glue at another time than Rust does.
    pub(super) fn check_drops(&self, selected: &Selected) -> Built<()> {
        let handled = |ty: &Ty| if ty.access() == Some(Access::Mutable) { ty.argument(0) } else { ty.clone() };
        let mut given = selected.params.iter().map(handled).filter(|ty| self.types.has_drop_glue(ty));
        let (name, culprit) = match selected.item.body {
            Body::Template { name, .. } => {
                let only_looks = selected.item.has_bound("Moves")
                    || selected.item.params.first().is_some_and(|it| it.follows_access());
                (name, given.next().filter(|_| !only_looks))
            }
            Body::Model(function) => {
                let has_such_items =
                    |ty: &Ty| self.result_of(ty, "next").is_some_and(|item| self.types.has_drop_glue(&item));
                let is_free = self.instance().is_none() || IN_ORDER.contains(&function.name.as_str());
                (function.name.as_str(), selected.params.iter().map(handled).find(has_such_items).filter(|_| !is_free))
            }
        };
        let Some(ty) = culprit else { return Ok(()) };
        let called = if self.instance().is_some() { format!("`{name}`") } else { "this call".to_owned() };
        refuse(
            format!("{called} on `{ty}`, which may run a `Drop`"),
            "use `push`, `pop`, `remove`, `swap` or a `for` loop",
        )
    }
}
