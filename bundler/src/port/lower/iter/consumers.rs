//! The methods that take items from an iterator.

use super::{ITERATOR_COMPARISONS, Kind, Plan, Progress, Source, Stage};
use crate::port::code::{Expr, Label, quote};
use crate::port::lower::value::{LONGEST, Maybe};
use crate::port::lower::{Lowered, Lowerer, Value, refuse};
use crate::port::ty::{Access, Ty, USIZE};

impl<'p> Plan<'p> {
    /// The code of a container of integers, if the plan is just its elements.
    pub(super) fn integers(&self) -> Option<&Expr> {
        let Kind::Container(container) = &self.kind else { return None };
        (container.is_verbatim && container.element.int().is_some() && !container.ty.is_text())
            .then_some(&container.items)
    }

    /// If it is known without taking the items.
    fn length(&self) -> Option<Expr> {
        match &self.kind {
            Kind::Container(container) => Some(quote("$0.size()", &[&container.items])),
            Kind::Counted(counted) => Some(counted.length()),
            Kind::Source(source) => Some(source.length.as_ref()?(&self.slot_codes())),
            _ => None,
        }
    }

    fn without_maps(&self) -> &Self {
        if let Kind::Stage(inner, Stage::Map(_)) = &self.kind { inner.without_maps() } else { self }
    }
}

impl<'p> Lowerer<'p> {
    /// `None` if there is no such method.
    pub(super) fn consumed(
        &mut self,
        name: &str,
        plan: Plan<'p>,
        mut args: Vec<Value<'p>>,
        result: &Ty,
    ) -> Lowered<Option<Value<'p>>> {
        let last =
            args.pop().map(|arg| if let Ty::Function(..) = arg.ty.peeled() { Ok(self.held(arg)?.0) } else { Ok(arg) });
        let value = match (name, last.transpose()?) {
            ("next_back" | "nth_back" | "rfind" | "rfold", last) => {
                let forwards = name.trim_end_matches("_back").trim_start_matches('r');
                args.extend(last);
                let plan = self.reversed(plan)?;
                return self.consumed(forwards, plan, args, result);
            }
            ("next", None) => self.pulled(&plan)?.typed(result.clone()),
            ("nth", Some(count)) => {
                let count = self.pin_as("count", count)?;
                let rest = self.by_count("skip", plan, count)?;
                self.pulled(&rest)?.typed(result.clone())
            }
            ("peek", None) => self.peeked(plan)?.typed(result.clone()),
            ("next_if" | "next_if_eq", Some(test)) => self.next_if(plan, test, result)?,
            ("len", None) => match plan.without_maps().length() {
                Some(length) => Value::of(USIZE, length),
                None => return refuse("`len` of this iterator", "collect it into a `Vec`"),
            },
            ("count", None) => self.count(plan)?,
            ("last", None) => self.last(plan, result)?,
            ("sum" | "product", None) => self.total(name, plan, result)?,
            ("min" | "max" | "min_by" | "max_by" | "min_by_key" | "max_by_key", function) => {
                self.best(name, plan, function, result)?
            }
            ("collect" | "unzip", None) => self.collected(plan, result)?,
            ("partition", Some(test)) => self.partitioned(plan, &test, result)?,
            ("for_each", Some(action)) => {
                self.each(plan, &mut |this, item, _| {
                    let done = this.invoke(&action, vec![item])?;
                    this.discard(done)
                })?;
                Value::unit()
            }
            ("fold", Some(function)) => self.accumulated("folded", args.remove(0), plan, |this, sofar, item, _| {
                let next = this.invoke(&function, vec![sofar.clone(), item])?;
                this.assign(sofar, next)
            })?,
            ("reduce", Some(function)) => self.reduced(plan, &function, result)?,
            ("try_fold" | "try_for_each", Some(function)) => self.tried(plan, args.pop(), &function, result)?,
            ("any" | "all" | "find" | "find_map" | "position" | "rposition", Some(test)) => {
                self.searched(name, plan, &test, result)?
            }
            (_, Some(other)) if ITERATOR_COMPARISONS.contains(&name) => self.sequences_compared(name, plan, other)?,
            _ => return Ok(None),
        };
        Ok(Some(value))
    }

    /// The last value of a variable that `step` may change for each item. The label ends the loop.
    pub fn accumulated(
        &mut self,
        name: &str,
        initial: Value<'p>,
        plan: Plan<'p>,
        mut step: impl FnMut(&mut Self, Value<'p>, Value<'p>, Label) -> Lowered<()>,
    ) -> Lowered<Value<'p>> {
        let ty = initial.ty.clone();
        let var = self.state(name, initial)?;
        self.labelled(|this, end| {
            this.each(plan, &mut |this, item, _| step(this, this.loaded(var.into(), &ty), item, end))
        })?;
        Ok(self.result(var, &ty))
    }

    fn peeked(&mut self, plan: Plan<'p>) -> Lowered<Maybe<'p>> {
        let plan = self.started(plan)?;
        let maybe = match &plan.kind {
            Kind::Source(Source { peek: Some(peek), .. }) => peek(self, &plan.slot_codes())?,
            _ => {
                let copy = self.forked(plan)?;
                self.pulled(&copy)?
            }
        };
        // The reference may outlast the branch that finds the item.
        let is_elsewhere = maybe.value.is_place
            || !self.is_pointer(&maybe.value.ty.clone().shared())
            || self.is_pointer(&maybe.value.ty);
        let maybe = if is_elsewhere {
            maybe
        } else {
            let copy = self.pin(maybe.optional())?;
            self.opened(copy)?
        };
        self.maybe_after(maybe.condition.clone(), |this| {
            let item = this.payload(maybe)?;
            this.borrowed(item, Access::Shared)
        })
    }

    fn next_if(&mut self, plan: Plan<'p>, test: Value<'p>, result: &Ty) -> Lowered<Value<'p>> {
        let plan = self.started(plan)?;
        let test = self.pin(test)?;
        let ahead = self.peeked(plan.clone())?;
        let is_wanted = self.both(ahead.condition.clone(), |this| {
            let item = this.payload(ahead)?;
            match test.ty.peeled() {
                Ty::Function(..) => this.verdict(&test, vec![item]),
                _ => this.compared("==", item, test),
            }
        })?;
        let taken = |this: &mut Self| {
            let next = this.pulled(&plan)?;
            this.unwrapped(next.typed(result.clone()))
        };
        Ok(self.maybe_after(is_wanted, taken)?.typed(result.clone()))
    }

    fn count(&mut self, plan: Plan<'p>) -> Lowered<Value<'p>> {
        if let Some(length) = plan.length().filter(|_| plan.progress == Progress::Fresh) {
            return Ok(Value::of(USIZE, length));
        }
        let zero = self.integer(0, &USIZE)?;
        let count = self.accumulated("count", zero, plan, |this, count, item, _| {
            this.discard(item)?;
            let one = this.integer(1, &USIZE)?;
            this.updated("+", count, one)
        })?;
        Ok(count.at_most(Some(LONGEST)))
    }

    pub(super) fn last(&mut self, plan: Plan<'p>, result: &Ty) -> Lowered<Value<'p>> {
        let has_no_effects = plan.progress == Progress::Fresh && plan.inner().is_empty();
        if let Some(backwards) = if has_no_effects { self.turned(&plan)? } else { None } {
            return Ok(self.pulled(&backwards)?.typed(result.clone()));
        }
        self.accumulated("last", Maybe::none().typed(result.clone()), plan, |this, last, item, _| {
            this.assign(last, Maybe::some(item).typed(result.clone()))
        })
    }

    fn total(&mut self, name: &str, plan: Plan<'p>, result: &Ty) -> Lowered<Value<'p>> {
        let (trait_name, operator, neutral) = if name == "sum" { ("Sum", "+", 0) } else { ("Product", "*", 1) };
        let iterator = Ty::Iterator(plan.item.clone().into());
        if let Some(instance) =
            self.implementation(trait_name, name, |it| it.owner == *result && it.params[0] == iterator)
        {
            return self.call_instance(instance, vec![plan.into_value()]);
        }
        let number = if result.is_maybe() { result.argument(0) } else { result.clone() };
        let initial = match number {
            Ty::Int(_) => self.integer(neutral, &number)?,
            _ if number.is_float() => self.float(if name == "sum" { "-0.0" } else { "1.0" }, &number),
            _ => return refuse(format!("`{name}` into `{result}`"), "use `fold`"),
        };
        if result.is_maybe() {
            return self.until_failure(plan, initial, result, |this, total, item| this.updated(operator, total, item));
        }
        if let Some(items) = plan.integers().filter(|_| name == "sum") {
            return Ok(Value::of(
                result.clone(),
                quote("accumulate($0.begin(), $0.end(), $1)", &[items, &self.read(initial)?]),
            ));
        }
        self.accumulated(name, initial, plan, |this, total, item, _| this.updated(operator, total, item))
    }

    fn reduced(&mut self, plan: Plan<'p>, function: &Value<'p>, result: &Ty) -> Lowered<Value<'p>> {
        self.accumulated("reduced", Maybe::none().typed(result.clone()), plan, |this, whole, item, _| {
            let item = this.pin(item)?;
            let sofar = this.opened(whole.clone())?;
            let combined = |this: &mut Self| this.invoke(function, vec![sofar.value, item.clone()]);
            let next = this.chosen(&result.argument(0), sofar.condition, combined, |_| Ok(item.clone()))?;
            this.assign(whole, Maybe::some(next).typed(result.clone()))
        })
    }

    fn tried(
        &mut self,
        plan: Plan<'p>,
        initial: Option<Value<'p>>,
        function: &Value<'p>,
        result: &Ty,
    ) -> Lowered<Value<'p>> {
        if !result.is_maybe() {
            return refuse(format!("a fold into `{result}`"), "use `Option` or `Result`");
        }
        let is_fold = initial.is_some();
        let start = Maybe::some(initial.unwrap_or_else(Value::unit)).typed(result.clone());
        self.accumulated("folded", start, plan, |this, whole, item, end| {
            let sofar = is_fold.then_some(this.opened(whole.clone())?.value);
            let next = this.invoke(function, sofar.into_iter().chain([item]).collect())?;
            this.assign(whole.clone(), next)?;
            let maybe = this.opened(whole)?;
            this.exit_if(maybe.condition.negated(), end)
        })
    }
}
