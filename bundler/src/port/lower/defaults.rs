//! `Default`, which is C++'s `T{}` where the two agree.

use super::value::Maybe;
use super::{Lowered, Lowerer, Value};
use crate::port::code::{Expr, Op};
use crate::port::ty::{Std, Ty};

impl<'p> Lowerer<'p> {
    /// What `Default::default()` gives.
    pub(super) fn default_of(&mut self, ty: &Ty) -> Lowered<Value<'p>> {
        if let Some(instance) = self.implementation("Default", "default", |it| it.owner == *ty) {
            return self.call_instance(instance, Vec::new());
        }
        let spelled = self.spell(ty)?;
        let code = match ty {
            Ty::Bool => Expr::literal(false),
            Ty::Int(_) => return self.integer(0, ty),
            _ if ty.is_float() => return Ok(self.float("0.0", ty)),
            Ty::Char => Expr::literal(0).cast(spelled),
            Ty::Std(Std::Option, _) => return Ok(Maybe::none().typed(ty.clone())),
            Ty::User(..) | Ty::Array(..) if self.starts_as_default(ty) => Expr::new(Op::Braces(spelled), []),
            _ if self.starts_as_default(ty) => Expr::new(Op::Construct(spelled), []),
            Ty::Array(element, _) => {
                let item = self.default_of(element)?;
                return self.repeated(item, ty);
            }
            Ty::Tuple(parts) => {
                return parts.iter().map(|it| self.default_of(it)).collect::<Lowered<_>>().map(Value::tuple);
            }
            Ty::User(..) => return self.derived_default(ty),
            _ => {
                let inner = self.default_of(&ty.argument(0))?;
                return self.wrapped(inner, ty);
            }
        };
        Ok(self.made(code, ty))
    }

    fn derived_default(&mut self, ty: &Ty) -> Lowered<Value<'p>> {
        let layout = self.layout(ty)?;
        let chosen = layout.record.variants.iter().position(|variant| variant.is_default).unwrap_or(0);
        let fields =
            layout.variants[chosen].fields.iter().map(|field| self.default_of(&field.ty)).collect::<Lowered<_>>()?;
        self.constructed(&layout.variants[chosen].name, fields, ty)
    }

    /// Whether C++'s `T{}` is Rust's default.
    pub(super) fn starts_as_default(&self, ty: &Ty) -> bool {
        let is_special = |ty: &Ty| match (ty, self.facts.shapes.get(ty)) {
            (_, Some(shape)) => (shape.record.is_enum || !shape.record.derives("Default")).then_some(true),
            (Ty::Std(Std::Box, _), _) => Some(true),
            (Ty::Tuple(_) | Ty::Array(..) | Ty::Std(Std::Reverse | Std::Wrapping, _), _) => None,
            _ => Some(false),
        };
        !self.holds(ty, is_special)
    }
}
