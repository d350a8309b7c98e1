//! Functions without a receiver, and `From`, `TryFrom` and `parse`.

use super::Call;
use crate::port::code::{Expr, Op, Role, quote};
use crate::port::lower::value::Maybe;
use crate::port::lower::{Lowered, Lowerer, Value, refuse};
use crate::port::ty::{Access, I32, Int, Std, Ty, U8};

impl<'p> Lowerer<'p> {
    pub(super) fn associated_function(&mut self, owner: &Ty, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        let first = call.arg(0);
        let result = call.result;
        Ok(Some(match (call.name, call.args.len()) {
            ("new", 1) if result.is(Std::Box) => self.wrapped(first, result)?,
            ("new", 1) if first.ty == *result || result.is(Std::Error) => self.converted(first, result)?,
            ("new" | "with_capacity", _) if result.is_erased() => {
                for arg in call.args.iter() {
                    self.discard(arg.clone())?;
                }
                Value::nothing(result.clone())
            }
            ("new", 0) if result.is(Std::ThreadBuilder) => self.usual_stack(),
            ("new" | "default", 0) => self.default_of(result)?,
            // Growing costs no more than a constant factor.
            ("with_capacity", 1) => {
                self.discard(first)?;
                self.default_of(result)?
            }
            ("leak", 1) => self.leaked(first, result)?,
            ("from", 1) => self.converted(first, result)?,
            ("try_from", 1) => self.tried_conversion(first, result)?,
            ("from_iter", 1) => {
                let plan = self.plan_of(first)?;
                self.collected(plan, result)?
            }
            ("from_str", 1) => {
                let text = self.peeled(first)?;
                self.parsed(text, result)?
            }
            _ => return self.tabled(owner, &format!("::{}", call.name), call),
        }))
    }

    /// `Into::into`
    pub fn converted(&mut self, value: Value<'p>, ty: &Ty) -> Lowered<Value<'p>> {
        if value.ty == *ty || value.ty == Ty::Never {
            return Ok(value);
        }
        if let Some(instance) = self.implementation("From", "from", |it| it.owner == *ty && it.params[0] == value.ty) {
            return self.call_instance(instance, vec![value]);
        }
        let source = value.ty.peeled().clone();
        let is_array_literal =
            matches!(source, Ty::Array(..)) && value.code().is_some_and(|code| matches!(code.op, Op::Braces(_)));
        match ty {
            _ if ty.is_erased() => {
                self.discard(value)?;
                Ok(Value::nothing(ty.clone()))
            }
            Ty::Std(Std::ExitCode, _) => self.cast(value, &I32).map(|status| status.typed(ty.clone())),
            _ if ty.is_scalar() && source.is_scalar() => {
                let value = self.referent(value)?;
                self.cast(value, ty)
            }
            Ty::Std(Std::String, _) if source.is_text() || source == Ty::Char => self.displayed(value),
            Ty::Std(Std::Option, _) => Ok(Maybe::some(value).typed(ty.clone())),
            Ty::Std(Std::Box, _) => self.wrapped(value, ty),
            Ty::Tuple(parts) if matches!(source, Ty::Array(..)) => {
                let items = self.pinned_code("", value)?;
                let element = |(index, ty)| self.taken(self.loaded(items.clone().index(Expr::literal(index)), ty));
                Ok(Value::tuple(parts.iter().enumerate().map(element).collect()))
            }
            Ty::Array(_, length) if matches!(source, Ty::Tuple(_)) => {
                let whole = self.pin(value)?;
                let parts = (0..*length).map(|index| self.field(whole.clone(), &index.to_string(), Access::Shared));
                let parts = parts.collect::<Lowered<_>>()?;
                self.listed(parts, ty)
            }
            Ty::Std(Std::Vec, _) if source.is_text() => self.by_table("into_bytes", value, ty),
            Ty::Std(Std::Vec, _) if source.is_contiguous() && matches!(value.ty, Ty::Ref(..)) => {
                self.by_table("to_vec", value, ty)
            }
            Ty::Std(Std::Vec, _) if is_array_literal => {
                let list = self.read(value)?;
                let items = match &list.args[..] {
                    [inner] if inner.op == Op::Braces(String::new()) => inner.args.clone(),
                    _ => list.args.clone(),
                };
                let (spelled, Ty::Array(_, length)) = (self.spell(ty)?, source) else { return self.halt() };
                Ok(Value::of(
                    ty.clone(),
                    if items.is_empty() {
                        Expr::literal(length).cast(spelled)
                    } else {
                        Expr::new(Op::Braces(spelled), items)
                    },
                ))
            }
            _ if ty.item().is_some() && source.item().is_some() && !matches!(ty, Ty::Array(..)) => {
                let plan = self.plan_of(value)?;
                self.collected(plan, ty)
            }
            _ => {
                self.spell(ty)?;
                refuse(format!("the conversion from `{}` to `{ty}`", value.ty), "write it out")
            }
        }
    }

    fn by_table(&mut self, name: &str, value: Value<'p>, result: &Ty) -> Lowered<Value<'p>> {
        let receiver = self.peeled(value)?;
        self.standard_method(name, vec![receiver], result)
    }

    /// `as_ref` and its like.
    pub(super) fn viewed_as(&mut self, value: Value<'p>, ty: &Ty) -> Lowered<Value<'p>> {
        let wants_bytes = value.ty.peeled().is_text() && *ty.peeled() == Ty::Slice(U8.into());
        if wants_bytes { self.by_table("as_bytes", value, ty) } else { self.adjusted(value, ty) }
    }

    pub(super) fn tried_conversion(&mut self, value: Value<'p>, result: &Ty) -> Lowered<Value<'p>> {
        let source = value.ty.clone();
        let ty = result.argument(0);
        if let Some(instance) =
            self.implementation("TryFrom", "try_from", |it| it.owner == ty && it.params[0] == source)
        {
            return self.call_instance(instance, vec![value]);
        }
        let maybe = match (&source, &ty) {
            _ if result.is_infallible() => Maybe::some(self.converted(value, &ty)?),
            (Ty::Int(_), Ty::Char) => {
                let call = Call { name: "from_u32", args: vec![value], result: &ty.clone().inside(Std::Option) };
                let made = self.associated_function(&ty, &call)?.unwrap_or_else(Value::unit);
                self.opened(made)?
            }
            (Ty::Int(_) | Ty::Char, Ty::Int(to)) => {
                let from = source.int().unwrap_or(Int { bits: 32, is_signed: false, is_size: false });
                let number = self.cast(value, &Ty::Int(from))?;
                let number = self.repeatable(number)?;
                Maybe::new(self.fits_in(&number, from, *to)?, self.cast(number, &ty)?)
            }
            (_, Ty::Array(_, length)) if source.peeled().is_contiguous() => {
                let whole = self.peeled(value.clone()).and_then(|items| self.lent_for_now(items, Access::Shared))?;
                let items = self.pinned_code("", whole)?.without_view();
                let array = self.declare("", Role::State, &ty, None)?;
                let copy = |this: &mut Self| {
                    this.run(quote("copy($0.begin(), $0.end(), %1.begin())", &[&items, &array.into()]));
                    Ok(this.result(array, &ty))
                };
                let error = if result.keeps_error() { Value::place(source, items.clone()) } else { Value::unit() };
                return Ok(self
                    .maybe_after(quote("$0.size() == $1", &[&items, &Expr::literal(length)]), copy)?
                    .failing(error)
                    .typed(result.clone()));
            }
            _ => return refuse(format!("the conversion from `{source}` to `{ty}`"), "write it out"),
        };
        Ok(maybe.failing(Value::nothing(result.argument(1))).typed(result.clone()))
    }

    fn fits_in(&mut self, number: &Value<'p>, from: Int, to: Int) -> Lowered<Expr> {
        let ty = Ty::Int(from);
        let mut fits = Expr::literal(true);
        if from.is_signed && (!to.is_signed || to.bits < from.bits) {
            let least = self.negative(if to.is_signed { to.max() + 1 } else { 0 }, &ty)?;
            fits = self.compared(">=", number.clone(), least)?;
        }
        if to.max() < from.max() {
            let most = self.integer(to.max(), &ty)?;
            fits = fits.and(self.compared("<=", number.clone(), most)?);
        }
        Ok(fits)
    }

    pub(super) fn parsed(&mut self, text: Value<'p>, result: &Ty) -> Lowered<Value<'p>> {
        let ty = result.argument(0);
        let text = self.adjusted(text, &Ty::Str.shared())?;
        if let Some(instance) = self.implementation("FromStr", "from_str", |it| it.owner == ty) {
            return self.call_instance(instance, vec![text]);
        }
        let maybe = match &ty {
            Ty::Std(Std::String, _) => Maybe::some(self.displayed(text)?),
            Ty::Bool => {
                let text = self.repeatable_code(text)?.into_view(&self.vars);
                Maybe::new(
                    quote(r#"$0 == "true" || $0 == "false""#, &[&text]),
                    Value::truth(quote(r#"$0 == "true""#, &[&text])),
                )
            }
            Ty::Char => {
                let rest = self.state("rest", text)?.into();
                let is_one = quote("!$0.empty() && first_chars($0, 1) == $0", &[&rest]);
                Maybe::new(is_one, Value::of(Ty::Char, quote("next_char(%0)", &[&rest])))
            }
            _ if ty.is_scalar() => {
                let name = format!("parse_{}<{}>", if ty.is_float() { "float" } else { "integer" }, self.spell(&ty)?);
                return Ok(Value::of(result.clone(), Expr::call(name, [self.read(text)?.without_view()])));
            }
            _ => return refuse(format!("parsing a `{ty}`"), "parse its parts"),
        };
        Ok(maybe.failing(Value::nothing(result.argument(1))).typed(result.clone()))
    }

    pub(super) fn leaked(&mut self, owner: Value<'p>, result: &Ty) -> Lowered<Value<'p>> {
        let ty = owner.ty.clone();
        let call = Expr::call(format!("leaked<{}>", self.spell(&ty)?), [self.stored(owner)?.loosened()]);
        let kept = self.alias("", Role::Named, Access::Mutable, &ty, call);
        self.adjusted(Value::place(ty, kept), result)
    }
}
