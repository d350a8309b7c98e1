//! Fields and elements.

use super::{Form, Lowered, Lowerer, Value, at, refuse};
use crate::port::code::{Expr, Op};
use crate::port::probe::Instance;
use crate::port::syntax::{self, Kind};
use crate::port::ty::{Access, Std, Ty};

impl<'p> Lowerer<'p> {
    /// `access` chooses between the user's `Index` and `IndexMut`.
    pub(super) fn place(&mut self, expr: &'p syntax::Expr, access: Access) -> Lowered<Value<'p>> {
        let place = match &expr.kind {
            Kind::Field(base, name) => self.place(base, access).and_then(|base| self.field(base, name, access)),
            Kind::Index(base, index) => self.indexed(base, index, access),
            Kind::Deref(inner) => self.place(inner, access).and_then(|inner| match inner.ty {
                Ty::Function(..) | Ty::Iterator(_) => Ok(inner),
                _ => {
                    let what = format!("`*` on `{}`", inner.ty);
                    self.dereferenced(inner, access)?.map_or_else(|| refuse(what, "use a reference or an index"), Ok)
                }
            }),
            _ => self.value(expr),
        };
        at(expr.span.start, place)
    }

    pub(super) fn field(&mut self, mut base: Value<'p>, name: &str, access: Access) -> Lowered<Value<'p>> {
        loop {
            if let Some(field) = self.own_field(&base, name)? {
                return Ok(field);
            }
            let what = format!("the field `{name}` of `{}`", base.ty);
            base = self.dereferenced(base, access)?.map_or_else(|| refuse(what, "use another type"), Ok)?;
        }
    }

    pub(super) fn halves(&mut self, pair: Value<'p>) -> Lowered<[Value<'p>; 2]> {
        match pair.form {
            Form::Tuple(parts) if matches!(pair.ty, Ty::Tuple(_)) && parts.iter().all(|part| self.is_pure(part)) => {
                Self::exactly(parts)
            }
            form => {
                let pair = self.repeatable(Value { form, ..pair })?;
                Ok([self.field(pair.clone(), "0", Access::Shared)?, self.field(pair, "1", Access::Shared)?])
            }
        }
    }

    fn own_field(&mut self, base: &Value<'p>, name: &str) -> Lowered<Option<Value<'p>>> {
        let (code, ty) = match (&base.ty, &base.form, name.parse::<usize>()) {
            (Ty::Tuple(_), Form::Tuple(parts), Ok(index)) => {
                let Form::Tuple(mut parts) = self.pinned_if_impure(base.clone(), parts)?.form else { return Ok(None) };
                return Ok(Some(parts.swap_remove(index)));
            }
            (Ty::Tuple(types), _, Ok(index)) => {
                (self.read(base.clone())?.tuple_part(index, types.len()), types[index].clone())
            }
            (Ty::Std(Std::Reverse | Std::Wrapping, inner), ..) => {
                (self.read(base.clone())?.member("value"), inner[0].clone())
            }
            (Ty::Std(Std::Range | Std::RangeFrom | Std::RangeTo | Std::RangeToInclusive, inner), ..) => {
                (self.read(base.clone())?.member(name), inner[0].clone())
            }
            (Ty::User(..), ..) => {
                let layout = self.layout(&base.ty)?;
                let field =
                    layout.variants.first().and_then(|only| only.field(name)).filter(|_| !layout.record.is_enum);
                let Some(field) = field else { return Ok(None) };
                (self.read(base.clone())?.member(&field.member), field.ty.clone())
            }
            _ => return Ok(None),
        };
        Ok(Some(self.part_of(base, code, &ty)))
    }

    fn pinned_if_impure(&mut self, whole: Value<'p>, parts: &[Value<'p>]) -> Lowered<Value<'p>> {
        if parts.iter().all(|part| self.is_pure(part)) { Ok(whole) } else { self.pin(whole) }
    }

    /// It is a place if the whole is.
    pub(super) fn part_of(&mut self, whole: &Value<'p>, code: Expr, ty: &Ty) -> Value<'p> {
        if whole.is_place { self.loaded(code, ty) } else { self.made(code, ty) }
    }

    fn indexed(&mut self, base: &'p syntax::Expr, index: &'p syntax::Expr, access: Access) -> Lowered<Value<'p>> {
        let operands = self.in_order(2, |this, position| {
            if position == 1 {
                return this.operand(index);
            }
            let mut base = this.place(base, access)?;
            while !this.can_be_indexed(&base.ty) {
                let what = format!("indexing of `{}`", base.ty);
                base = this.dereferenced(base, access)?.map_or_else(|| refuse(what, "use a `Vec`"), Ok)?;
            }
            this.lent_for_now(base, access)
        })?;
        let [base, index] = Self::exactly(operands)?;
        let base = self.referent(base)?;
        if let Ty::User(..) = base.ty {
            let (name, method) = if access == Access::Shared { ("Index", "index") } else { ("IndexMut", "index_mut") };
            let fits = |it: &Instance<'_>| it.owner == base.ty && it.params[1] == index.ty;
            let found = self.implementation(name, method, fits).or(self.implementation("Index", "index", fits));
            let Some(instance) = found else { return refuse("this use of `Index`", "call a method") };
            let element = self.call_method(instance, vec![base, index])?;
            return Ok(self.dereferenced(element.clone(), access)?.unwrap_or(element));
        }
        if base.ty.is_map() {
            let ty = base.ty.argument(1);
            let key = self.key(index, &base.ty.argument(0))?;
            let element = self.read(base)?.method("at", [key]);
            return Ok(self.loaded(element, &ty));
        }
        if index.ty.is_range() {
            let bounds = self.bounds(index)?;
            return self.sliced(base, bounds);
        }
        let ty = base.ty.argument(0);
        let index = self.subscript(index)?;
        let element = self.read(base)?.index(index);
        Ok(self.loaded(element, &ty))
    }

    /// An index that does not panic is in range, so a cast to `usize` changed nothing.
    fn subscript(&mut self, index: Value<'p>) -> Lowered<Expr> {
        let mut code = self.read(index)?;
        let is_plain_int = |var| ["int", "long long"].contains(&self.vars[var].ty.as_str());
        let is_needless = code.op == Op::Construct("size_t".into()) && code.args[0].var().is_some_and(is_plain_int);
        Ok(if is_needless { code.args.remove(0) } else { code })
    }

    fn can_be_indexed(&self, ty: &Ty) -> bool {
        let is_users = || {
            self.implementation("Index", "index", |it| it.owner == *ty).is_some()
                || self.implementation("IndexMut", "index_mut", |it| it.owner == *ty).is_some()
        };
        ty.is_sequence() || ty.is_text() || ty.is_map() || is_users()
    }

    /// As an operand that stands for a place, which `referent` gives back.
    pub(super) fn lent_for_now(&mut self, value: Value<'p>, access: Access) -> Lowered<Value<'p>> {
        let access = if value.ty == Ty::Str { Access::Shared } else { access };
        self.borrowed(value, access)
    }

    pub(super) fn exactly<const N: usize>(values: Vec<Value<'p>>) -> Lowered<[Value<'p>; N]> {
        values.try_into().or_else(|_| refuse("a call with these arguments", "write it another way"))
    }
}
