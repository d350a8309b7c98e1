//! The methods of vectors, slices and queues that take a range or make an iterator.

use super::Call;
use crate::port::code::{Expr, Op, quote};
use crate::port::lower::value::Bounds;
use crate::port::lower::{Form, Lowered, Lowerer, Value};
use crate::port::ty::{Access, Std, Ty};

impl<'p> Lowerer<'p> {
    pub(super) fn sequence_method(&mut self, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        let items = call.receiver();
        let argument = call.arg(1);
        Ok(Some(match call.name {
            "as_slice" | "as_mut_slice" => self.adjusted(items, call.result)?,
            "into_boxed_slice" | "into_vec" if items.ty == *call.result => items,
            "to_vec" if matches!(items.code(), Some(Expr { op: Op::Whole(_), .. })) => {
                let vector = self.read(items)?.loosened();
                self.copied(Value::place(call.result.clone(), vector))?
            }
            "extend" => {
                self.extend(items, argument)?;
                Value::unit()
            }
            "get" | "get_mut" if argument.ty.is_range() => self.checked_slice(items, argument, call.result)?,
            "drain" => {
                let removed = if call.args.len() == 1 { self.emptied(items)? } else { self.removed(items, argument)? };
                self.plan_of(removed)?.into_value()
            }
            "extend_from_within" => {
                let items = self.repeatable(items)?;
                let bounds = self.bounds(argument)?;
                let part = self.sliced(items.clone(), bounds)?;
                let copy = self.standard_method("to_vec", vec![part], &items.ty)?;
                self.extend(items, copy)?;
                Value::unit()
            }
            "pop_if" => self.popped_if(items, &argument, call.result)?,
            "splice" => self.spliced(items, argument, call.arg(2))?,
            "range" | "range_mut" => {
                let items = self.repeatable(items)?;
                let bounds = self.bounds(argument)?;
                let code = self.read(items.clone())?;
                let [start, end] = self.span(&code, bounds)?;
                let lent = self.borrowed(items, call.access())?;
                let mut plan = self.plan_of(lent)?;
                for (name, count) in [("take", end), ("skip", start)] {
                    plan = self.pin(count).and_then(|count| self.by_count(name, plan, count))?;
                }
                plan.into_value()
            }
            "copy_within" => {
                let items =
                    self.lent_for_now(items, Access::Mutable).and_then(|it| self.pinned_code("", it))?.without_view();
                let bounds = self.bounds(argument)?;
                let [start, end] = self.span(&items, bounds)?;
                let [start, end, target] =
                    [self.pinned_code("start", start)?, self.read(end)?, self.read(call.arg(2))?];
                let template = "memmove(%0.data() + ~3, $0.data() + ~1, ($2 - ~1) * sizeof($0[0]))";
                self.run(quote(template, &[&items, &start, &end, &target]));
                Value::unit()
            }
            "map" if matches!(items.ty, Ty::Array(..)) => self.mapped_array(items, &argument, call.result)?,
            name => match (self.with_callback(call)?, call.result) {
                (None, Ty::Iterator(item)) if call.args.len() == 2 => {
                    return Ok(self.slice_plan(name, items, argument, item)?.map(|plan| plan.into_value()));
                }
                (value, _) => return Ok(value),
            },
        }))
    }

    /// `get` with a range.
    pub(super) fn checked_slice(&mut self, whole: Value<'p>, range: Value<'p>, result: &Ty) -> Lowered<Value<'p>> {
        let is_text = whole.ty.is_text();
        let access = result.argument(0).access().unwrap_or(Access::Shared);
        let lent = self.lent_for_now(whole, access)?;
        let lent = self.repeatable(lent)?;
        let items = self.read(lent.clone())?.without_view();
        let range = self.pin(range)?;
        let bounds = self.bounds(range)?;
        let mut fits = Expr::literal(true);
        if let Some(end) = &bounds.end {
            fits = quote(
                if bounds.is_inclusive { "$0 < $1.size()" } else { "$0 <= $1.size()" },
                &[&self.read(end.clone())?, &items],
            );
        }
        let [start, end] = self.span(&items, bounds.clone())?;
        fits = fits.and(self.compared("<=", start.clone(), end.clone())?);
        if is_text && !self.is_ascii() {
            for edge in [start, end] {
                fits = fits.and(quote("is_boundary($0, ~1)", &[&items, &self.read(edge)?]));
            }
        }
        let take = |this: &mut Self| {
            let whole = this.referent_once(lent)?;
            let part = this.sliced(whole, bounds)?;
            this.borrowed(part, access)
        };
        Ok(self.maybe_after(fits, take)?.typed(result.clone()))
    }

    pub(super) fn emptied(&mut self, place: Value<'p>) -> Lowered<Value<'p>> {
        let empty = self.default_of(&place.ty)?;
        self.replaced(place, empty)
    }

    /// Takes a range out of a container, into one of the same type.
    pub(super) fn removed(&mut self, whole: Value<'p>, range: Value<'p>) -> Lowered<Value<'p>> {
        let ty = whole.ty.clone();
        let bounds = self.bounds(range)?;
        if let Bounds { start: None, end: None, .. } = bounds {
            return self.emptied(whole);
        }
        let items = self.repeatable_code(whole)?;
        let mut ends = Vec::new();
        for edge in self.span(&items, bounds)? {
            ends.push(quote("$0.begin() + ~1", &[&items, &self.pinned_code("edge", edge)?]));
        }
        let is_moved = self.owns_heap(&ty.argument(0));
        let sources: Vec<_> = ends
            .iter()
            .map(|end| if is_moved { Expr::call("make_move_iterator", [end.clone()]) } else { end.clone() })
            .collect();
        let part = Expr::new(Op::Construct(self.spell(&ty)?), sources);
        let part = self.state("removed", Value::of(ty.clone(), part))?;
        self.run(quote("%0.erase($1, $2)", &[&items, &ends[0], &ends[1]]));
        Ok(self.result(part, &ty))
    }

    fn popped_if(&mut self, items: Value<'p>, test: &Value<'p>, result: &Ty) -> Lowered<Value<'p>> {
        let items = self.repeatable(items)?;
        let lent = result.argument(0).borrowed(Access::Mutable).inside(Std::Option);
        let last = self.standard_method("last_mut", vec![items.clone()], &lent)?;
        let last = self.opened(last)?;
        let is_wanted = self.both(last.condition.clone(), |this| {
            let last = this.payload(last)?;
            this.verdict(test, vec![last])
        })?;
        let popped = self.maybe_after(is_wanted, |this| {
            let last = this.standard_method("pop", vec![items], result)?;
            this.unwrapped(last)
        })?;
        Ok(popped.typed(result.clone()))
    }

    fn spliced(&mut self, whole: Value<'p>, range: Value<'p>, new: Value<'p>) -> Lowered<Value<'p>> {
        let whole = self.repeatable(whole)?;
        let range = self.pin(range)?;
        let plan = self.plan_of(new)?;
        let new = self.collected(plan, &whole.ty)?;
        let new = self.state("new_items", new)?;
        let start = match &range.form {
            Form::Range(bounds) => bounds.start.clone(),
            _ => self.bounds(range.clone())?.start,
        };
        let start = start.map_or(Ok(Expr::literal(0)), |start| self.read(start))?;
        let removed = self.removed(whole.clone(), range)?;
        let removed = self.plan_of(removed)?;
        let whole = self.read(whole)?;
        self.run(quote("%0.insert($0.begin() + ~1, $2.begin(), $2.end())", &[&whole, &start, &new.into()]));
        Ok(removed.into_value())
    }

    fn mapped_array(&mut self, items: Value<'p>, function: &Value<'p>, ty: &Ty) -> Lowered<Value<'p>> {
        let plan = self.plan_of(items).map(|plan| self.enumerated(plan))?;
        let empty = Value::of(ty.clone(), Expr::new(Op::Braces(self.spell(ty)?), []));
        self.accumulated("mapped", empty, plan, |this, array, pair, _| {
            let [index, item] = this.halves(pair)?;
            let element = this.read(array)?.index(this.read(index)?);
            let item = this.invoke(function, vec![item])?;
            this.assign(this.loaded(element, &ty.argument(0)), item)
        })
    }
}
