//! Where plans start.

use std::rc::Rc;

use super::counted::Container;
use super::{Conversion, Kind, Plan, Slot, Source, Step};
use crate::port::code::{Expr, Op, Role, quote};
use crate::port::lower::value::{Bounds, Maybe};
use crate::port::lower::{Form, Lowered, Lowerer, Value, refuse};
use crate::port::ty::{Access, Std, Ty, U32};

impl<'p> Lowerer<'p> {
    /// What `into_iter` gives.
    pub fn plan_of(&mut self, value: Value<'p>) -> Lowered<Plan<'p>> {
        if let Form::Plan(plan) = value.form {
            return Ok(*plan);
        }
        if let Some(instance) = self.implementation("IntoIterator", "into_iter", |it| it.params[0] == value.ty) {
            let iterator = self.call_instance(instance, vec![value])?;
            return self.plan_of(iterator);
        }
        let lending = value.ty.access();
        match value.ty.peeled() {
            Ty::Iterator(_) | Ty::User(..) => self.object_plan(value),
            ty if ty.is_range() && lending.is_some() && value.code().is_some() => self.lent_range(value),
            ty if ty.is_range() => {
                let range = self.referent(value)?;
                self.range_plan(range)
            }
            ty if ty.is_maybe() => {
                let maybe = self.opened(value)?;
                let maybe = self.without_steps(maybe)?;
                let item =
                    lending.map_or(Ok(maybe.value.clone()), |access| self.borrowed(maybe.value.clone(), access))?;
                let item = Maybe::new(maybe.condition, item).optional();
                self.single(item)
            }
            _ => self.container_plan(value),
        }
    }

    pub fn single(&mut self, item: Value<'p>) -> Lowered<Plan<'p>> {
        let ty = item.ty.argument(0);
        let mut maybe = self.opened(item)?;
        match maybe.condition.truth() {
            Some(_) => maybe.value = self.pin(maybe.value)?,
            None => maybe = self.pin(maybe.typed(ty.clone().inside(Std::Option))).and_then(|it| self.opened(it))?,
        }
        Ok(Plan::new(ty, Kind::Single(Box::new(maybe)), []))
    }

    pub(super) fn single_source(&mut self, maybe: Maybe<'p>, item: &Ty) -> Lowered<(Source<'p>, Vec<Slot>)> {
        let ty = item.clone().inside(Std::Option);
        let slot = self.slot("pending", maybe.typed(ty.clone()))?;
        let source = Source::new(move |this, slots| {
            this.opened(Value::of(ty.clone(), quote("exchange(%0, nullopt)", &[&slots[0]])))
        });
        Ok((Source { back: Some(source.front.clone()), is_pure: true, ..source }, vec![slot]))
    }

    /// Code for a container or a view that can be repeated, and stays the same while it is borrowed.
    pub(super) fn steady(&mut self, lent: Value<'p>) -> Lowered<Expr> {
        let access = lent.ty.access().unwrap_or(Access::Shared);
        let owner = match lent.code() {
            Some(Expr { op: Op::Whole(_), args }) => {
                Some((args[0].clone(), lent.ty.peeled().argument(0).inside(Std::Vec)))
            }
            Some(Expr { op: Op::Implicit(_), args })
                if args[0].var().is_some_and(|var| self.vars[var].is_container()) =>
            {
                Some((args[0].clone(), Ty::string()))
            }
            _ => None,
        };
        let lent = owner.map_or(lent, |(code, ty)| Value::of(ty.borrowed(access), code));
        self.pinned_code("", lent).map(Expr::without_view)
    }

    fn container_plan(&mut self, value: Value<'p>) -> Lowered<Plan<'p>> {
        let Some(item) = value.ty.item() else {
            self.spell(&value.ty)?;
            return refuse(format!("a loop over `{}`", value.ty), "collect it into a `Vec`");
        };
        let mut ty = value.ty.peeled().clone();
        let lending = value.ty.access();
        let owned = if lending.is_none() { Some(self.state("", value.clone())?) } else { None };
        let mut items = owned.map_or_else(|| self.steady(value), |var| Ok(var.into()))?;
        if ty.is(Std::BinaryHeap) {
            (items, ty) = (Expr::call("contents", [items]), ty.argument(0).inside(Std::Vec));
        }
        let element = if ty.is_map() { Ty::tuple(ty.parts().to_vec()) } else { ty.argument(0) };
        let changes_owned = lending.is_none() && self.owns_heap(&element);
        let access = lending.unwrap_or(if changes_owned { Access::Mutable } else { Access::Shared });
        let is_verbatim = lending.is_none() || self.is_small(&element);
        let container =
            Container { items, item: lender(&ty, lending), ty, element, access, is_verbatim, is_plain: true };
        Ok(Plan { owned: Vec::from_iter(owned), changes_owned, ..Plan::new(item, Kind::Container(container), []) })
    }

    pub(super) fn whole_span(&mut self, container: &Container<'p>) -> (Source<'p>, Vec<Slot>) {
        span(container, container.items.ends())
    }

    /// `range` and `range_mut` of a `BTreeMap` or a `BTreeSet`.
    pub fn key_range(&mut self, lent: Value<'p>, range: Value<'p>) -> Lowered<Plan<'p>> {
        let key_type = lent.ty.peeled().argument(0);
        let plan = self.container_plan(lent)?;
        let Kind::Container(container) = &plan.kind else { return Ok(plan) };
        let mut ends = Vec::new();
        for (is_start, bound) in [true, false].into_iter().zip(self.key_bounds(range)?) {
            let Some((is_included, key)) = bound else {
                ends.push(container.items.clone().method(if is_start { "begin" } else { "end" }, []));
                continue;
            };
            let key = self.pin_as("key", key)?;
            let key = self.key(key, &key_type)?;
            ends.push(
                container
                    .items
                    .clone()
                    .method(if is_start == is_included { "lower_bound" } else { "upper_bound" }, [key]),
            );
        }
        let (source, slots) = span(container, [ends.remove(0), ends.remove(0)]);
        Ok(Plan::new(plan.item, Kind::Source(source), slots))
    }

    /// For each end, whether it is included, and its key.
    fn key_bounds(&mut self, range: Value<'p>) -> Lowered<Vec<Option<(bool, Value<'p>)>>> {
        let Form::Tuple(ends) = range.form else {
            let Bounds { start, end, is_inclusive } = self.bounds(range)?;
            return Ok(vec![start.map(|key| (true, key)), end.map(|key| (is_inclusive, key))]);
        };
        let bound = |end: Value<'p>| match end.form {
            Form::Tuple(mut parts) => Some((parts[0].code().and_then(Expr::truth)?, parts.pop()?)),
            _ => None,
        };
        Ok(ends.into_iter().map(bound).collect())
    }

    /// Its items go by way of their numbers.
    pub(super) fn character_range(&mut self, bounds: Bounds<'p>) -> Lowered<Plan<'p>> {
        const FIRST_SURROGATE: u128 = 0xd800;
        let end = bounds.end.filter(|end| end.upper_bound() < FIRST_SURROGATE || self.lessons.alphabet.is_narrow());
        let (Some(start), Some(end)) = (bounds.start, end) else {
            return refuse("a loop over this range", "loop over numbers, and use `char::from_u32`");
        };
        let start = Some(self.cast(start, &U32)?);
        let end = Some(self.cast(end, &U32)?);
        let numbers = Form::Range(Box::new(Bounds { start, end, is_inclusive: bounds.is_inclusive }));
        let plan = self.range_plan(Value::new(U32.inside(Std::Range), numbers))?;
        let character = |this: &mut Self, number: Value<'p>| {
            let most = number.most;
            let code = this.read(number)?;
            Ok(Value::of(Ty::Char, code.cast(this.spell(&Ty::Char)?)).at_most(most))
        };
        Ok(plan.converted(Ty::Char, Rc::new(character)))
    }

    /// The functions of `std::iter`. `None` if there is no such function.
    pub fn generated(&mut self, name: &str, mut args: Vec<Value<'p>>, item: &Ty) -> Lowered<Option<Plan<'p>>> {
        let option = item.clone().inside(Std::Option);
        let mut plan = Plan::empty(item.clone());
        let source = match name {
            "empty" => return Ok(Some(plan)),
            "once" => return self.single(Maybe::some(args.remove(0)).typed(option)).map(Some),
            "zip" => {
                return self
                    .iterator_method("zip", args, &Ty::Iterator(item.clone().into()))?
                    .map(|it| self.plan_of(it))
                    .transpose();
            }
            "repeat_n" => {
                let count = args.split_off(1);
                let Some(endless) = self.generated("repeat", args, item)? else { return Ok(None) };
                return self.adapted("take", endless, count, item)?.map(|it| self.plan_of(it)).transpose();
            }
            "repeat" => {
                let var = self.state("", args.remove(0))?;
                let repeated = self.loaded(var.into(), item);
                plan.owned.push(var);
                let source = Source::new(move |this, _| this.copied(repeated.clone()).map(Maybe::some));
                Source { back: Some(source.front.clone()), is_pure: true, ..source }
            }
            "repeat_with" | "from_fn" => {
                let function = self.hold(args.remove(0), &mut plan)?;
                let is_endless = name == "repeat_with";
                Source::new(move |this, _| {
                    let made = this.invoke(&function, Vec::new())?;
                    if is_endless { Ok(Maybe::some(made)) } else { this.opened(made) }
                })
            }
            "successors" => {
                let first = self.pin(args.remove(0))?;
                plan.slots.push(self.slot("upcoming", first)?);
                successors(self.hold(args.remove(0), &mut plan)?, option)
            }
            _ => return Ok(None),
        };
        Ok(Some(Plan { kind: Kind::Source(source), ..plan }))
    }

    /// `lines` and `bytes` of standard input.
    pub fn input_plan(&mut self, item: &Ty) -> Plan<'p> {
        let ty = item.clone();
        let payload = item.argument(0);
        let source = Source::new(move |this, _| {
            if !payload.is_text() {
                let byte = Value::of(payload.clone(), quote("uint8_t(cin.get())", &[]));
                return this.maybe_after(quote("cin.peek() != EOF", &[]), |this| Ok(this.pin(byte)?.typed(ty.clone())));
            }
            let line = this.declare("line", Role::State, &payload, None)?;
            let has_line = Expr::noisy_call("read_line", [Expr::from(line).written()]);
            Ok(Maybe::new(has_line, this.result(line, &ty)))
        });
        Plan::new(item.clone(), Kind::Source(source), [])
    }
}

/// Each item's successor is made before the item is given.
fn successors<'p>(function: Value<'p>, option: Ty) -> Source<'p> {
    Source::new(move |this, slots| {
        let upcoming = Value::place(option.clone(), slots[0].clone());
        let maybe = this.opened(upcoming.clone())?;
        this.maybe_after(maybe.condition, |this| {
            let current = this.state("current", maybe.value)?;
            let lent = this.borrowed(this.loaded(current.into(), &option.argument(0)), Access::Shared)?;
            let next = this.invoke(&function, vec![lent])?;
            this.assign(upcoming, next)?;
            Ok(this.result(current, &option.argument(0)))
        })
    })
}

/// Makes an item of an element.
fn lender<'p>(container: &Ty, lending: Option<Access>) -> Conversion<'p> {
    let is_map = container.is_map();
    Rc::new(move |this, element| match lending {
        None if !is_map => Ok(element),
        Some(access) if !is_map => this.borrowed(element, access),
        _ => {
            let types = element.ty.parts().to_vec();
            let entry = this.read(element)?;
            let [key, value] = [0, 1].map(|index| this.loaded(entry.clone().tuple_part(index, 2), &types[index]));
            Ok(Value::tuple(match lending {
                Some(access) => vec![this.borrowed(key, Access::Shared)?, this.borrowed(value, access)?],
                None => vec![this.copied(key)?, value],
            }))
        }
    })
}

/// What lies between two of a container's iterators.
fn span<'p>(container: &Container<'p>, [first, last]: [Expr; 2]) -> (Source<'p>, Vec<Slot>) {
    let step = |template: &'static str| -> Step<'p> {
        let container = container.clone();
        Rc::new(move |this, slots| {
            this.maybe_after(slots[0].clone().ordered("!=", slots[1].clone()), |this| {
                let place = quote(template, &[&slots[0], &slots[1]]);
                let element = this.alias("item", Role::Shared, container.access, &container.element, place);
                (container.item)(this, this.loaded(element.into(), &container.element))
            })
        })
    };
    let is_ordered = matches!(container.ty.std(), Some(Std::BTreeMap | Std::BTreeSet));
    let back = is_ordered.then(|| step("*--$1"));
    let source = Source { front: step("*$0++"), back, is_pure: true, peek: Some(step("*$0")), length: None };
    (source, vec![Slot::of_cpp("first", "auto", first), Slot::of_cpp("last", "auto", last)])
}
