//! `Option` and `Result` as objects, and `?`.

use super::jumps::Destination;
use super::value::Maybe;
use super::{Form, Lowered, Lowerer, Value};
use crate::port::code::{Expr, Op};
use crate::port::ty::{Std, Ty};

impl<'p> Lowerer<'p> {
    pub(super) fn opened(&mut self, value: Value<'p>) -> Lowered<Maybe<'p>> {
        let value = self.referent(value)?;
        let payload = value.ty.argument(0);
        let error = value.ty.argument(1);
        match value.form {
            Form::Maybe(maybe) => return Ok(*maybe),
            _ if value.ty.is_infallible() => {
                return Ok(Maybe::some(value.typed(payload)).failing(Value::nothing(error)));
            }
            Form::Code(ref code) if code.op == Op::Conditional && !value.ty.keeps_error() => {
                if let Some((condition, inner)) = unfolded(code) {
                    let (steps, inner) = self.apart(|this| Ok(this.made(inner, &payload)))?;
                    let maybe = Maybe::new(condition, inner.unwrap_or_else(Value::unit)).failing(Value::nothing(error));
                    return Ok(Maybe { steps, ..maybe });
                }
            }
            _ => {}
        }
        // What was handed over can be taken apart where it is.
        let value = match value.form {
            Form::Code(mut code) if code.op == Op::Move => Value::place(value.ty, code.args.remove(0)),
            _ => value,
        };
        let value = self.repeatable(value)?;
        let code = self.read(value.clone())?;
        let inner = self.part_of(&value, code.clone().under(Op::Prefix("*")), &payload);
        let error = if error.is_erased() {
            Value::nothing(error)
        } else {
            self.part_of(&value, code.clone().member("error"), &error)
        };
        Ok(Maybe::new(code.method("has_value", []), inner).failing(error))
    }

    /// One that is there if the condition holds, and is only then made.
    pub(super) fn maybe_after(
        &mut self,
        condition: Expr,
        make: impl FnOnce(&mut Self) -> Lowered<Value<'p>>,
    ) -> Lowered<Maybe<'p>> {
        if condition.truth() == Some(false) {
            return Ok(Maybe::none());
        }
        let (steps, value) = self.apart(make)?;
        Ok(Maybe { steps, ..Maybe::new(condition, value.unwrap_or(Value::nothing(Ty::Never))) })
    }

    /// Its value is dropped.
    pub(super) fn is_present(&mut self, maybe: Maybe<'p>) -> Lowered<Expr> {
        self.both(maybe.condition.clone(), |this| {
            let value = this.payload(maybe)?;
            this.discard(value)?;
            Ok(Expr::literal(true))
        })
    }

    /// Its value, on the path where its condition holds.
    pub(super) fn payload(&mut self, maybe: Maybe<'p>) -> Lowered<Value<'p>> {
        self.after(maybe.steps)?;
        Ok(maybe.value)
    }

    /// The same, with nothing left to do that only reading its value would do.
    pub(super) fn without_steps(&mut self, maybe: Maybe<'p>) -> Lowered<Maybe<'p>> {
        if maybe.steps.is_empty() && self.is_pure(&maybe.value) && self.is_pure(&maybe.error) {
            return Ok(maybe);
        }
        let ty = match &maybe.error.ty {
            error if *error == Ty::unit() => maybe.value.ty.clone().inside(Std::Option),
            error => Ty::Std(Std::Result, [maybe.value.ty.clone(), error.clone()].into()),
        };
        let object = self.pin(maybe.typed(ty))?;
        self.opened(object)
    }

    pub(super) fn unwrapped(&mut self, value: Value<'p>) -> Lowered<Value<'p>> {
        let value = self.referent(value)?;
        let payload = value.ty.argument(0);
        if let Some(code) = value.code().filter(|code| !value.ty.is_infallible() && unfolded(code).is_none()) {
            let code = code.clone().method("value", []);
            return Ok(self.part_of(&value, code, &payload));
        }
        let maybe = self.opened(value)?;
        if maybe.condition.truth() == Some(false) {
            return self.halt();
        }
        self.discard_code(maybe.condition.clone());
        self.payload(maybe)
    }

    pub(super) fn built_maybe(&mut self, maybe: Maybe<'p>, ty: &Ty) -> Lowered<Expr> {
        let spelled = self.spell(ty)?;
        match maybe.condition.truth() {
            Some(true) => {
                let value = self.payload(maybe)?;
                let value = self.coerced(value, &ty.argument(0))?;
                let code = self.stored(value)?;
                Ok(if ty.is_infallible() { code } else { code.implicit(spelled) })
            }
            Some(false) if ty.is_infallible() => self.halt(),
            Some(false) if ty.keeps_error() => {
                let error = self.spell(&ty.argument(1))?;
                let code = self.stored(maybe.error)?;
                Ok(Expr::new(Op::Braces(format!("Err<{error}>")), [code]).implicit(spelled))
            }
            Some(false) => {
                self.discard(maybe.error)?;
                Ok(Expr::name("nullopt").implicit(spelled))
            }
            None => {
                let object = self.gathered(ty, |this, destination| this.put_maybe(maybe, ty, destination))?;
                self.stored(object)
            }
        }
    }

    pub(super) fn put_maybe(&mut self, maybe: Maybe<'p>, ty: &Ty, to: &Destination) -> Lowered<()> {
        let condition = maybe.condition.clone();
        let failure = Maybe::none().failing(maybe.error.clone());
        let present = |this: &mut Self| {
            let value = this.payload(maybe)?;
            this.put(Maybe::some(value).typed(ty.clone()), to)
        };
        self.branch(condition, present, |this| this.put(failure.typed(ty.clone()), to))
    }

    /// `?`
    pub(super) fn propagated(&mut self, value: Value<'p>) -> Lowered<Value<'p>> {
        let maybe = self.opened(value)?;
        let way = self.frame.returns.clone();
        self.only_if(maybe.condition.clone().negated(), |this| {
            let Some(ty) = way.destination.ty() else { return this.halt() };
            let error = this.converted(this.taken(maybe.error.clone()), &ty.argument(1))?;
            this.leave(Maybe::none().failing(error).typed(ty.clone()), &way)
        })?;
        self.payload(maybe)
    }
}

/// The condition and the value of `c ? optional(value) : nullopt`.
fn unfolded(code: &Expr) -> Option<(Expr, Expr)> {
    let [condition, then, otherwise] = &code.args[..] else { return None };
    let inner = |branch: &Expr| {
        matches!(&branch.op, Op::Implicit(ty) if ty.starts_with("optional<")).then(|| branch.args[0].clone())
    };
    let then = inner(then)?;
    let otherwise = inner(otherwise)?;
    let none = Expr::name("nullopt");
    match (&code.op, then == none, otherwise == none) {
        (Op::Conditional, false, true) => Some((condition.clone(), then)),
        (Op::Conditional, true, false) => Some((condition.clone().negated(), otherwise)),
        _ => None,
    }
}
