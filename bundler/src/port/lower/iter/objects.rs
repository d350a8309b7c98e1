//! Iterators that are objects: the user's own, and a `Stream` for any other that must be stored or passed on.

use std::rc::Rc;

use super::{Kind, Plan, Progress, Slot, Source, Step};
use crate::port::code::{Expr, Head, Op, Role, Stmt, quote};
use crate::port::lower::jumps::Way;
use crate::port::lower::value::Maybe;
use crate::port::lower::{Lowered, Lowerer, Value, refuse};
use crate::port::probe::InstanceId;
use crate::port::ty::{Access, Std, Ty};

impl<'p> Lowerer<'p> {
    /// A `Stream` with a lambda that gives each item.
    pub fn stream(&mut self, plan: Plan<'p>, item: &Ty) -> Lowered<Expr> {
        // What a temporary object had peeked at would be lost with it.
        if plan.progress == Progress::Lent && !plan.names.is_empty() {
            self.needs_object(&plan)?;
        }
        let plan = self.started(plan)?;
        let option = item.clone().inside(Std::Option);
        let mut lambda = self.lambda(&[], &option, |this, _, destination| {
            let way = Way { destination: destination.clone(), label: None };
            let give = |this: &mut Self, item| this.leave(Maybe::some(item).typed(option.clone()), &way);
            if plan.gives_at_once() {
                let next = this.pulled(&plan)?;
                this.only_if(next.condition.clone(), |this| {
                    let item = this.payload(next)?;
                    give(this, item)
                })?;
            } else {
                this.each(plan.clone(), &mut |this, item, _| give(this, item))?;
            }
            this.put(Maybe::none().typed(option.clone()), destination)
        })?;
        lambda.captures = self.captures_of(&plan.variables());
        self.copy_constants(&mut lambda);
        Ok(Expr::new(Op::Braces(self.spell(&Ty::Iterator(item.clone().into()))?), [lambda.into()]))
    }

    pub(super) fn object_plan(&mut self, value: Value<'p>) -> Lowered<Plan<'p>> {
        let ty = value.ty.peeled().clone();
        let is_lent = matches!(value.ty, Ty::Ref(..));
        let (item, source) =
            if let Ty::User(..) = ty { self.users_source(&ty)? } else { (ty.argument(0), stream_source(&ty)) };
        let model = self.variable("", Role::State, &ty)?;
        let (code, progress) = if is_lent {
            (self.pinned_code("", value)?, Progress::Lent)
        } else {
            (self.state("", value)?.into(), Progress::Started)
        };
        let slot = Slot { model: self.vars[model].clone(), code };
        Ok(Plan { progress, ..Plan::new(item, Kind::Source(source), [slot]) })
    }

    pub fn users_next(&self, ty: &Ty) -> Option<InstanceId> {
        self.implementation("Iterator", "next", |it| it.owner == *ty)
    }

    fn users_source(&mut self, ty: &Ty) -> Lowered<(Ty, Source<'p>)> {
        let Some(next) = self.users_next(ty) else {
            return refuse(
                format!("a loop over `{ty}` that does not go by its `next`"),
                "call `next` in a `while let`",
            );
        };
        let step = |method: InstanceId| -> Step<'p> {
            let lent = ty.clone().borrowed(Access::Mutable);
            Rc::new(move |this, slots| {
                let item = this.call_instance(method, vec![Value::of(lent.clone(), slots[0].clone())])?;
                this.opened(item)
            })
        };
        let back = self.implementation("DoubleEndedIterator", "next_back", |it| it.owner == *ty).map(step);
        let source = Source { front: step(next), back, is_pure: false, peek: None, length: None };
        Ok((self.facts.instances[next].result.argument(0), source))
    }

    /// A range in a variable, which is advanced there.
    pub(super) fn lent_range(&mut self, lent: Value<'p>) -> Lowered<Plan<'p>> {
        if !lent.ty.peeled().is(Std::Range) {
            return refuse(
                "advancing an inclusive range in a variable",
                "write it with `..`, or call `peekable()` on it",
            );
        }
        let place = self.pinned_code("range", lent.clone())?;
        let range = self.referent(lent)?;
        let copy = self.range_plan(range)?;
        let mut plan = self.resumable(copy)?;
        for (slot, member) in plan.slots.iter_mut().zip(["start", "end"]) {
            slot.code = place.clone().member(member);
        }
        Ok(Plan { progress: Progress::Lent, ..plan })
    }

    /// The inner iterator lasts from one item to the next, so it is an object.
    pub(super) fn resumable_flatten(&mut self, outer: Plan<'p>, plan: &Plan<'p>) -> Lowered<Plan<'p>> {
        let outer = self.started(outer)?;
        let ty = Ty::Iterator(plan.item.clone().into());
        let owned = outer.variables();
        let empty = Expr::new(Op::Braces(self.spell(&ty)?), []);
        let slot = self.slot("inner", Value::of(ty.clone(), empty))?;
        let source = Source::new(move |this, slots| {
            let option = ty.argument(0).inside(Std::Option);
            let found = this.state("item", Value::of(option.clone(), next_of(&slots[0])))?;
            this.labelled(|this, end| {
                this.repeat(Head::While(quote("!$0.has_value()", &[&found.into()])), |this, _| {
                    let group = this.pulled(&outer)?;
                    this.exit_if(group.condition.clone().negated(), end)?;
                    let group = this.payload(group)?;
                    let inner = this.plan_of(group)?;
                    this.assign(Value::place(ty.clone(), slots[0].clone()), inner.into_value())?;
                    this.emit(Stmt::assign(found.into(), next_of(&slots[0])));
                    Ok(())
                })
            })?;
            let found = this.result(found, &option);
            this.opened(found)
        });
        let owned = [owned, plan.owned.clone()].concat();
        Ok(Plan { kind: Kind::Source(source), slots: vec![slot], owned, changes_owned: true, ..plan.clone() })
    }
}

/// Its lambda may do anything.
fn next_of(stream: &Expr) -> Expr {
    Expr::new(Op::Invoke, [stream.clone().written().member("next").under(Op::Noisy)])
}

fn stream_source<'p>(ty: &Ty) -> Source<'p> {
    let option = ty.argument(0).inside(Std::Option);
    let peeked = option.clone();
    let peek: Step<'p> = Rc::new(move |this, slots| {
        this.need_part("Stream.peek");
        let ahead = Expr::new(Op::Invoke, [slots[0].clone().written().member("peek").under(Op::Noisy)]);
        this.opened(Value::place(peeked.clone(), ahead))
    });
    Source {
        peek: Some(peek),
        ..Source::new(move |this, slots| this.opened(Value::of(option.clone(), next_of(&slots[0]))))
    }
}
