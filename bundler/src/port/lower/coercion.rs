//! Borrows, dereferences, and the conversions that Rust makes unasked.

use super::{Form, Lowered, Lowerer, Value, refuse};
use crate::port::code::{Expr, Op};
use crate::port::ty::{Access, Std, Ty};

impl<'p> Lowerer<'p> {
    pub(super) fn borrowed(&mut self, value: Value<'p>, access: Access) -> Lowered<Value<'p>> {
        let ty = value.ty.clone().borrowed(access);
        let most = value.most.filter(|_| access == Access::Shared);
        let needs_address = self.is_pointer(&ty);
        let form = match value.form {
            Form::Nothing | Form::Callable(_) | Form::Entry(_) => value.form,
            Form::Plan(plan) => self.lent(*plan)?.into_value().form,
            Form::Tuple(_) | Form::Range(_) if access == Access::Shared && needs_address => self.pin(value)?.form,
            form if !needs_address || (access == Access::Shared && matches!(value.ty, Ty::Ref(..))) => match form {
                // The view may be of something that a call returned.
                Form::Code(code) if value.ty.is_unsized() => Form::Code(self.view(code, &ty)?),
                form => form,
            },
            Form::Code(code) if value.is_place && self.is_pointer(&value.ty) && code.op == Op::Deref => {
                Form::Code(code.address())
            }
            Form::Code(code) if value.is_place && !self.is_pointer(&value.ty) => Form::Code(code),
            _ => Form::Code(self.temporary(value)?),
        };
        Ok(Value::new(ty, form).at_most(most))
    }

    /// The code of an unsized place is a view or a container, of any access.
    fn view(&mut self, code: Expr, ty: &Ty) -> Lowered<Expr> {
        let spelled = self.spell(ty)?;
        Ok(match &code.op {
            Op::Whole(_) => code.loosened().under(Op::Whole(spelled)),
            Op::Implicit(_) => code.loosened().implicit(spelled),
            Op::Var(var) if self.vars[*var].ty == spelled => code,
            _ if spelled == "string_view" => code,
            _ => code.implicit(spelled),
        })
    }

    /// One step of `*`, by way of the user's `Deref` if need be.
    pub(super) fn dereferenced(&mut self, value: Value<'p>, access: Access) -> Lowered<Option<Value<'p>>> {
        let ty = value.ty.clone();
        let inner = value.ty.argument(0);
        Ok(Some(match &ty {
            Ty::Ref(own, _) => {
                let is_place = self.is_pointer(&ty) || inner.is_unsized();
                let value = match value.form {
                    Form::Code(code) if *own == Access::Mutable => self.loaded(code, &inner),
                    form => Value { ty: inner, form, is_place, ..value },
                };
                // What is behind a shared reference is never moved from, and a small one has no address.
                Value { is_place: value.is_place && (is_place || *own == Access::Mutable), ..value }
            }
            Ty::Std(Std::Box, _) => {
                let owner = self.place_of(value)?;
                self.loaded(owner.under(Op::Prefix("*")), &inner)
            }
            Ty::Std(Std::Vec, _) => {
                let vector = self.place_of(value)?;
                let slice = Ty::Slice(inner.into());
                Value::place(slice, vector.under(Op::Whole(String::new())))
            }
            Ty::Array(..) => Value::place(Ty::Slice(inner.into()), self.place_of(value)?.implicit("")),
            Ty::Std(Std::String, _) => Value::place(Ty::Str, self.place_of(value)?.implicit("string_view")),
            // A box of one is the thing itself.
            Ty::Function(..) | Ty::Iterator(_) | Ty::Std(Std::Error, _) => return Ok(None),
            _ => {
                let (name, method) =
                    if access == Access::Shared { ("Deref", "deref") } else { ("DerefMut", "deref_mut") };
                let found = self.implementation(name, method, |it| it.owner == ty);
                let found = found.or(self.implementation("Deref", "deref", |it| it.owner == ty));
                let Some(instance) = found else { return Ok(None) };
                let target = self.call_method(instance, vec![value])?;
                return self.dereferenced(target, access);
            }
        }))
    }

    /// Its own place, or else a temporary.
    pub(super) fn place_of(&mut self, value: Value<'p>) -> Lowered<Expr> {
        match value.form {
            Form::Code(code) if value.is_place || self.is_pointer(&value.ty) => Ok(code),
            _ => self.temporary(value),
        }
    }

    /// What is behind its references and boxes.
    pub(super) fn peeled(&mut self, mut value: Value<'p>) -> Lowered<Value<'p>> {
        while matches!(value.ty, Ty::Ref(..) | Ty::Std(Std::Box, _)) {
            value = self.referent_once(value)?;
        }
        Ok(value)
    }

    /// What is behind its references.
    pub(super) fn referent(&mut self, mut value: Value<'p>) -> Lowered<Value<'p>> {
        while let Ty::Ref(..) = value.ty {
            value = self.referent_once(value)?;
        }
        Ok(value)
    }

    /// One step of `*`, if it can be taken.
    pub(super) fn referent_once(&mut self, lent: Value<'p>) -> Lowered<Value<'p>> {
        Ok(self.dereferenced(lent.clone(), Access::Shared)?.unwrap_or(lent))
    }

    pub(super) fn coerced(&mut self, value: Value<'p>, ty: &Ty) -> Lowered<Value<'p>> {
        if value.ty == *ty || *ty == Ty::Never {
            return Ok(value);
        }
        match (value.form, ty) {
            (Form::Tuple(parts), Ty::Tuple(types)) => {
                let parts = parts.into_iter().zip(types.iter()).map(|(part, ty)| self.coerced(part, ty));
                parts.collect::<Lowered<_>>().map(Value::tuple)
            }
            (Form::Nothing, _) if value.ty == Ty::Never || ty.is_erased() => Ok(Value::nothing(ty.clone())),
            (form, _) => self.adjusted(Value { form, ..value }, ty),
        }
    }

    /// Dereferences, and then borrows if need be, as a method call does to its receiver.
    pub(super) fn adjusted(&mut self, value: Value<'p>, ty: &Ty) -> Lowered<Value<'p>> {
        self.reached(value, ty, ty.access().unwrap_or(Access::Shared))
    }

    /// The same, where `access` chooses between the user's `Deref` and `DerefMut`.
    pub(super) fn reached(&mut self, mut value: Value<'p>, ty: &Ty, access: Access) -> Lowered<Value<'p>> {
        let given = value.ty.clone();
        loop {
            // An endless range in a variable is kept as an iterator.
            if value.ty == *ty || (matches!(value.form, Form::Plan(_)) && ty.peeled().is_range()) {
                return Ok(value);
            }
            if let Ty::Ref(access, target) = ty
                && **target == value.ty
            {
                return self.borrowed(value, *access);
            }
            if let (Ty::Array(..), Ty::Std(Std::Vec, _)) = (&value.ty, ty) {
                return self.converted(value, ty);
            }
            let is_iterator = value.ty.is_range() || self.users_next(&value.ty).is_some();
            if is_iterator && matches!(ty.peeled(), Ty::Iterator(_)) {
                let value = if let Ty::Ref(..) = ty { self.borrowed(value, Access::Mutable)? } else { value };
                return Ok(self.plan_of(value)?.into_value().typed(ty.clone()));
            }
            match self.dereferenced(value.clone(), access)? {
                Some(inner) => value = inner,
                None if ty.is_erased() => return self.discard(value).map(|()| Value::nothing(ty.clone())),
                None => {
                    self.spell(ty)?;
                    self.spell(&given)?;
                    return refuse(format!("the conversion from `{given}` to `{ty}`"), "write it out");
                }
            }
        }
    }
}
