//! The methods of `Option` and `Result`.

use super::Call;
use crate::port::code::Expr;
use crate::port::lower::value::Maybe;
use crate::port::lower::{Lowered, Lowerer, Value};
use crate::port::ty::{Access, Std, Ty};

impl<'p> Lowerer<'p> {
    pub(super) fn option_method(&mut self, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        if matches!(call.name, "unwrap" | "expect" | "unwrap_unchecked") {
            let value = self.unwrapped(call.receiver())?;
            let value = if call.args.iter().skip(1).all(|arg| self.is_pure(arg)) { value } else { self.pin(value)? };
            self.discard(call.arg(1))?;
            return Ok(Some(value));
        }
        // An argument is evaluated even if it is not needed.
        let mut args = call.args.clone();
        if args.iter().skip(1).any(|arg| !self.is_pure(arg)) {
            args = args.into_iter().map(|arg| self.pin(arg)).collect::<Lowered<_>>()?;
        }
        let call = &Call { args, ..*call };
        for family in [Self::option_in_place, Self::option_changed, Self::option_ended] {
            if let Some(value) = family(self, call)? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    /// Those that change their receiver.
    fn option_in_place(&mut self, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        let ty = call.owner();
        let argument = call.arg(1);
        match call.name {
            "take" if call.receiver().is_place => {
                return self.replaced(call.receiver(), Maybe::none().typed(ty.clone())).map(Some);
            }
            "take" => return Ok(Some(call.receiver())),
            "replace" => return self.replaced(call.receiver(), Maybe::some(argument).typed(ty.clone())).map(Some),
            "insert" | "get_or_insert" | "get_or_insert_with" | "get_or_insert_default" => {}
            _ => return Ok(None),
        }
        let place = self.repeatable(call.receiver())?;
        let maybe = self.opened(place.clone())?;
        self.only_if(if call.name == "insert" { Expr::literal(true) } else { maybe.condition.negated() }, |this| {
            let value = this.fallback(call.name, argument, Vec::new(), &ty.argument(0))?;
            this.assign(place, Maybe::some(value).typed(ty.clone()))
        })?;
        self.borrowed(maybe.value, Access::Mutable).map(Some)
    }

    /// The argument itself, or what it or `Default` makes, as the method's name says.
    pub(super) fn fallback(
        &mut self,
        name: &str,
        argument: Value<'p>,
        given: Vec<Value<'p>>,
        ty: &Ty,
    ) -> Lowered<Value<'p>> {
        match name {
            _ if name.ends_with("_default") => self.default_of(ty),
            _ if name.ends_with("_else") || name.contains("_with") => self.invoke(&argument, given),
            _ => Ok(argument),
        }
    }

    /// Those that give another `Option` or `Result`, which is there when the receiver is.
    fn option_changed(&mut self, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        let function = call.arg(1);
        let payload = call.result.argument(0);
        let change: &dyn Fn(&mut Self, Value<'p>) -> Lowered<Value<'p>> = match call.name {
            "map" => &|this, value| this.invoke(&function, vec![value]),
            "copied" | "cloned" => &Self::copy_of_referent,
            "as_ref" | "as_mut" => &|this, value| this.borrowed(value, call.access()),
            "as_deref" | "as_deref_mut" => &|this, value| this.adjusted(value, &payload),
            "ok" | "ok_or" => &|_, value| Ok(value),
            _ => return Ok(None),
        };
        let mut receiver = call.receiver();
        if call.name.starts_with("as_") && !receiver.is_place && !self.is_small(&receiver.ty) {
            receiver = Value::place(receiver.ty.clone(), self.place_of(receiver)?);
        }
        let maybe = self.opened(receiver)?;
        let error = match call.name {
            "ok" => Value::unit(),
            "ok_or" => function.clone(),
            "as_ref" | "as_mut" if call.result.keeps_error() => self.borrowed(maybe.error.clone(), call.access())?,
            _ => maybe.error.clone(),
        };
        let changed = self.maybe_after(maybe.condition.clone(), |this| {
            let value = this.payload(maybe)?;
            change(this, value)
        })?;
        Ok(Some(changed.failing(error).typed(call.result.clone())))
    }

    /// Those that do one thing with a value, and another without.
    fn option_ended(&mut self, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        type Arm<'a, 'p> = &'a dyn Fn(&mut Lowerer<'p>, Value<'p>) -> Lowered<Value<'p>>;
        let name = call.name;
        let result = call.result;
        let first = call.arg(1);
        let last = call.arg(call.args.len() - 1);
        let errors = |error: Value<'p>| if call.owner().is(Std::Result) { vec![error] } else { Vec::new() };
        let truth = |truth: bool| {
            move |this: &mut Self, value| {
                this.discard(value)?;
                Ok(Value::truth(Expr::literal(truth)))
            }
        };
        let some = |_: &mut Self, value| Ok(Maybe::some(value).typed(result.clone()));
        let none = |_: &mut Self, error| Ok(Maybe::none().failing(error).typed(result.clone()));
        let called = |this: &mut Self, value| this.invoke(&last, vec![value]);
        let otherwise = |this: &mut Self, error| this.fallback(name, first.clone(), errors(error), result);
        let (present, absent): (Arm<'_, 'p>, Arm<'_, 'p>) = match name {
            "is_some" | "is_ok" => (&truth(true), &truth(false)),
            "is_none" | "is_err" => (&truth(false), &truth(true)),
            "is_some_and" | "is_ok_and" => (&called, &truth(false)),
            "is_none_or" => (&called, &truth(true)),
            "is_err_and" => (&truth(false), &called),
            "unwrap_or" | "unwrap_or_else" | "unwrap_or_default" => (&|_, value| Ok(value), &otherwise),
            "map_or" | "map_or_else" => (&called, &otherwise),
            "or" | "or_else" => (&some, &otherwise),
            "and_then" => (&called, &none),
            "and" => (
                &|this, value| {
                    this.discard(value)?;
                    Ok(last.clone())
                },
                &none,
            ),
            "flatten" => (&|_, inner| Ok(inner), &none),
            "ok_or_else" | "map_err" => (&some, &|this, error| {
                let error = this.invoke(&last, errors(error))?;
                none(this, error)
            }),
            "err" => (
                &|this, value| {
                    this.discard(value)?;
                    none(this, Value::unit())
                },
                &some,
            ),
            "unwrap_err" | "expect_err" => (&|this, _| this.halt(), &|_, error| Ok(error)),
            "filter" => (
                &|this, value| {
                    this.tested(&last, value).map(|(value, is_kept)| Maybe::new(is_kept, value).typed(result.clone()))
                },
                &none,
            ),
            "xor" => (
                &|this, value| {
                    let other = this.opened(last.clone())?;
                    Ok(Maybe::new(this.is_present(other)?.negated(), value).typed(result.clone()))
                },
                &|_, _| Ok(last.clone()),
            ),
            "zip" => (
                &|this, left| {
                    let left = this.pin(left)?;
                    let right = this.opened(last.clone())?;
                    let pair =
                        |this: &mut Self| this.payload(right.clone()).map(|right| Value::tuple(vec![left, right]));
                    Ok(this.maybe_after(right.condition.clone(), pair)?.typed(result.clone()))
                },
                &none,
            ),
            _ => return Ok(None),
        };
        let maybe = self.opened(call.receiver())?;
        let condition = maybe.condition.clone();
        let error = maybe.error.clone();
        let then = |this: &mut Self| {
            let value = this.payload(maybe)?;
            present(this, value)
        };
        self.chosen(result, condition, then, |this| absent(this, error)).map(Some)
    }
}
