//! What any type may have: cloning, comparing, operators by name, and the free functions.

use super::Call;
use crate::port::code::{Expr, Op, Role, quote};
use crate::port::lower::comparison::operator_of;
use crate::port::lower::operators::OPERATORS;
use crate::port::lower::value::Maybe;
use crate::port::lower::{Form, Lowered, Lowerer, Sight, Value};
use crate::port::syntax::format::{Spec, Style};
use crate::port::ty::{Access, Std, Ty};

impl<'p> Lowerer<'p> {
    pub fn copy_of_referent(&mut self, lent: Value<'p>) -> Lowered<Value<'p>> {
        let value = self.referent_once(lent)?;
        self.copied(value)
    }

    pub(super) fn general_method(&mut self, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        let name = call.name;
        let first = call.receiver();
        let second = call.arg(1);
        let is_iterator = matches!(first.ty.peeled(), Ty::Iterator(_));
        if let Some(operator) = operator_of(name) {
            return self.compared(operator, first, second).map(|truth| Some(Value::truth(truth)));
        }
        if let Some(operator) = OPERATORS.iter().find(|operator| operator.method == name.trim_end_matches("_assign")) {
            if !name.ends_with("_assign") {
                return self.arithmetic(operator.symbol, first, second).map(Some);
            }
            self.updated(operator.symbol, first, second)?;
            return Ok(Some(Value::unit()));
        }
        Ok(Some(match (name, call.args.len()) {
            ("clone" | "to_owned", 1) if first.ty == *call.result => self.copied(first)?,
            ("clone", 1) if is_iterator => self.copied(first)?,
            ("clone_from", 2) => {
                let copy = self.copy_of_referent(second)?;
                self.assign(first, copy)?;
                Value::unit()
            }
            ("leak", 1) => self.leaked(first, call.result)?,
            ("to_string", 1) => self.displayed(first)?,
            ("cmp", 2) => self.ordering(first, second)?,
            ("partial_cmp", 2) if !is_iterator => self.partial_ordering(first, second)?,
            ("min" | "max", 2) => self.extreme(name, first, second)?,
            ("clamp", 3) => {
                let raised = self.extreme("max", second, first)?;
                self.extreme("min", raised, call.arg(2))?
            }
            ("neg", 1) => self.negated(first)?,
            ("not", 1) => self.complement(first)?,
            ("into" | "to_owned", 1) => {
                let whole = if first.ty.is_unsized() { self.borrowed(first, Access::Shared)? } else { first };
                self.converted(whole, call.result)?
            }
            ("try_into", 1) => self.tried_conversion(first, call.result)?,
            ("as_ref" | "as_mut" | "borrow" | "borrow_mut" | "deref" | "deref_mut", 1) => {
                self.viewed_as(first, call.result)?
            }
            ("then", 2) if first.ty == Ty::Bool => {
                let condition = self.read(first)?;
                self.maybe_after(condition, |this| this.invoke(&second, Vec::new()))?.typed(call.result.clone())
            }
            ("then_some", 2) => {
                let condition = self.pinned_code("", first)?;
                let value = self.pin(second)?;
                Maybe::new(condition, value).typed(call.result.clone())
            }
            ("then_with", 2) => {
                let order = self.pin_as("order", first)?;
                let is_decided = self.sign_test("!=", order.clone())?;
                self.chosen(call.result, is_decided, |_| Ok(order), |this| this.invoke(&second, Vec::new()))?
            }
            ("Display::fmt" | "Debug::fmt", 2) => {
                self.see(Sight::OptionsPassedOn);
                let spec =
                    Spec { style: if name == "Debug::fmt" { Style::Debug } else { Style::Display }, ..Spec::default() };
                let shown = self.shown(first, &spec, &[])?;
                let formatter = self.referent(second)?;
                self.write(formatter, vec![shown])?;
                Value::success()
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn range_method(&mut self, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        if !matches!(call.name, "contains" | "is_empty" | "start" | "end" | "start_bound" | "end_bound") {
            return Ok(None);
        }
        let range = self.repeatable(call.receiver())?;
        let bounds = self.bounds(range)?;
        let below = if bounds.is_inclusive { "<=" } else { "<" };
        let (low, high) = match (call.name, bounds.start, bounds.end) {
            ("start", Some(end), _) | ("end", _, Some(end)) => return self.borrowed(end, Access::Shared).map(Some),
            ("start_bound", start, _) => return self.bound("Included", start, call.result).map(Some),
            ("end_bound", _, end) => {
                let variant = if bounds.is_inclusive { "Included" } else { "Excluded" };
                return self.bound(variant, end, call.result).map(Some);
            }
            ("is_empty", Some(start), Some(end)) => {
                return Ok(Some(Value::truth(self.compared(below, start, end)?.negated())));
            }
            (_, start, end) => (start, end),
        };
        let item = self.peeled(call.arg(1))?;
        let item = self.repeatable(item)?;
        let is_above = low.map_or(Ok(Expr::literal(true)), |low| self.compared("<=", low, item.clone()))?;
        let is_below = |this: &mut Self| high.map_or(Ok(Expr::literal(true)), |high| this.compared(below, item, high));
        self.both(is_above, is_below).map(|truth| Some(Value::truth(truth)))
    }

    fn bound(&mut self, variant: &str, end: Option<Value<'p>>, ty: &Ty) -> Lowered<Value<'p>> {
        let Some(end) = end else { return Ok(Value::nothing(ty.clone())) };
        let lent = self.borrowed(end, Access::Shared)?;
        self.constructed(variant, vec![lent], ty)
    }

    pub(super) fn free_function(&mut self, path: &str, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        let first = call.arg(0);
        let second = call.arg(1);
        Ok(Some(match (path.split("::").nth(1).unwrap_or_default(), call.name) {
            ("cmp", "min" | "max") => self.extreme(call.name, first, second)?,
            ("mem", "swap") => {
                self.swapped(first, second)?;
                Value::unit()
            }
            ("mem", "replace") => {
                let place = self.referent_once(first)?;
                self.replaced(place, second)?
            }
            ("mem", "take") => {
                let place = self.referent_once(first)?;
                let empty = self.default_of(call.result)?;
                self.replaced(place, empty)?
            }
            ("mem", "drop" | "forget") => {
                self.dropped(first)?;
                Value::unit()
            }
            ("convert", "identity") | ("hint", "black_box") => first,
            ("array", "from_fn") => self.array_from(&first, call.result)?,
            ("iter", _) => {
                return Ok(self
                    .generated(call.name, call.args.clone(), &call.result.argument(0))?
                    .map(|plan| plan.into_value()));
            }
            ("char", _) => return self.associated_function(&Ty::Char, call),
            ("str", _) => return self.associated_function(&Ty::Str, call),
            _ => return self.stream_function(call),
        }))
    }

    /// A judge counts the memory that Rust would have given back.
    fn dropped(&mut self, value: Value<'p>) -> Lowered<()> {
        if !value.ty.is(Std::Vec) || !value.code().is_some_and(|code| code.op == Op::Move) {
            return self.discard(value);
        }
        let ty = value.ty.clone();
        let mut moved = self.read(value)?;
        let empty = self.default_of(&ty)?;
        self.assign(Value::place(ty, moved.args.remove(0)), empty)
    }

    /// Either may be a container's `char` that stands for a `bool`.
    fn swapped(&mut self, first: Value<'p>, second: Value<'p>) -> Lowered<()> {
        let first = self.referent_once(first)?;
        let second = self.referent_once(second)?;
        if let (Form::Code(a), Form::Code(b), false) =
            (&first.form, &second.form, first.ty == Ty::Bool || self.is_pointer(&first.ty))
        {
            self.run(quote("swap(%0, %1)", &[a, b]));
            return Ok(());
        }
        let first = self.repeatable(first)?;
        let second = self.repeatable(second)?;
        let old = self.replaced(first, second.clone())?;
        let old = self.pin(old)?;
        self.assign(second, old)
    }

    /// Gives the old value.
    pub(super) fn replaced(&mut self, place: Value<'p>, new: Value<'p>) -> Lowered<Value<'p>> {
        let ty = place.ty.clone();
        let target = match place.form {
            Form::Code(code) if self.is_pointer(&ty) => code.address(),
            Form::Code(code) => code,
            _ => return self.assign(place.clone(), new).map(|()| place),
        };
        let new = self.coerced(new, &ty)?;
        let new = self.stored(new)?;
        let new =
            if new.is_literal() || new.args.first() == Some(&Expr::name("nullopt")) { new.loosened() } else { new };
        let old = quote("exchange(%0, $1)", &[&target, &new]);
        Ok(self.made(if ty == Ty::Bool { old.cast("bool") } else { old }, &ty))
    }

    fn array_from(&mut self, function: &Value<'p>, ty: &Ty) -> Lowered<Value<'p>> {
        let array = self.declare("", Role::State, ty, None)?;
        let indices = Value::size(quote("$0.size()", &[&array.into()]));
        let plan = self.numbers_below(indices);
        self.each(plan, &mut |this, index, _| {
            let element = Expr::from(array).index(this.read(index.clone())?);
            let item = this.invoke(function, vec![index])?;
            this.assign(this.loaded(element, &ty.argument(0)), item)
        })?;
        Ok(self.result(array, ty))
    }
}
