//! Runs a plan: all of it in a loop, or one item at a time.

use super::counted::Container;
use super::{Body, Kind, Plan, Progress, Round, Sieve, Stage, Step};
use crate::port::code::{Expr, Head, Role, Stmt, quote};
use crate::port::lower::value::Maybe;
use crate::port::lower::{Lowered, Lowerer, Stop, Value};
use crate::port::ty::{Access, Std};

impl Plan<'_> {
    /// Whether it needs no loop to give one item.
    pub(super) fn gives_at_once(&self) -> bool {
        match &self.kind {
            Kind::Stage(inner, Stage::Map(_)) => inner.gives_at_once(),
            kind => matches!(kind, Kind::Source(_)),
        }
    }
}

impl<'p> Lowerer<'p> {
    pub fn each(&mut self, plan: Plan<'p>, body: &mut Body<'_, 'p>) -> Lowered<()> {
        self.each_while(plan, &Expr::literal(true), body)
    }

    /// No item is asked for unless the guard holds.
    pub(super) fn each_while(&mut self, mut plan: Plan<'p>, guard: &Expr, body: &mut Body<'_, 'p>) -> Lowered<()> {
        let is_resumed = plan.progress != Progress::Fresh;
        let needs_condition = guard.truth().is_none() && matches!(plan.kind, Kind::Container(_));
        if needs_condition {
            plan = match plan.numbering() {
                Some(counted) => Plan::counted(plan.item, counted),
                None => self.resumable(plan)?,
            };
        }
        if !is_resumed {
            self.declare_slots(&mut plan);
        }
        let slots = plan.slot_codes();
        match plan.kind.clone() {
            Kind::Container(container) => self.each_element(&container, body),
            Kind::Counted(counted) => self.each_counted(&counted, guard, body),
            Kind::Steps(steps) => self.each_step(&steps, guard, body),
            Kind::Single(maybe) => self.only_if(guard.clone().and(maybe.condition.clone()), |this| {
                this.labelled(|this, next| body(this, maybe.value, next))
            }),
            Kind::Source(source) => self.each_pulled(&source.front, &slots, guard, body),
            Kind::Stage(inner, Stage::Map(convert)) => self.each_while(*inner, guard, &mut |this, item, next| {
                let item = convert(this, item)?;
                body(this, item, next)
            }),
            Kind::Stage(inner, Stage::Sift(sift, sieve)) => {
                let guard = match sieve {
                    Sieve::Limited => guard.clone().and(quote("$0 > 0", &[&slots[0]])),
                    Sieve::Ending if is_resumed => guard.clone().and(slots[0].clone()),
                    _ => guard.clone(),
                };
                self.labelled(|this, end| {
                    this.each_while(*inner, &guard, &mut |this, item, next| {
                        let item = sift(this, item, Round { slots: &slots, next, end })?;
                        body(this, item, next)
                    })
                })
            }
            Kind::Zip(both) => self.each_pair(*both, guard, body),
            Kind::Chain(both) => {
                let [first, second] = *both;
                // The first may give more after its end, and a chain does not ask it again.
                let is_in_first = if is_resumed { slots[0].clone() } else { Expr::literal(true) };
                self.only_if(is_in_first, |this| this.each_while(first, guard, body))?;
                if is_resumed {
                    self.only_if(guard.clone(), |this| {
                        this.emit(Stmt::assign(slots[0].clone(), Expr::literal(false)));
                        Ok(())
                    })?;
                }
                self.each_while(second, guard, body)
            }
            Kind::Flatten(outer) => self.each_while(*outer, guard, &mut |this, group, _| {
                let inner = this.plan_of(group)?;
                this.each_while(inner, guard, body)
            }),
        }
    }

    fn each_element(&mut self, container: &Container<'p>, body: &mut Body<'_, 'p>) -> Lowered<()> {
        let Container { items, element, access, .. } = container;
        let is_copied = *access == Access::Shared && self.is_small(element);
        let var = if is_copied {
            self.variable("", Role::Shared, element)?
        } else {
            self.reference("item", Role::Shared, *access, element)
        };
        self.repeat(Head::Each(var, items.clone()), |this, next| {
            let item = (container.item)(this, this.loaded(var.into(), element))?;
            body(this, item, next)
        })
    }

    fn each_pulled(&mut self, step: &Step<'p>, slots: &[Expr], guard: &Expr, body: &mut Body<'_, 'p>) -> Lowered<()> {
        self.labelled(|this, end| {
            this.repeat(Head::While(Expr::literal(true)), |this, next| {
                let (statements, maybe) = this.apart(|this| step(this, slots))?;
                let mut condition = guard.clone();
                if !statements.is_empty() {
                    this.exit_if(std::mem::replace(&mut condition, Expr::literal(true)).negated(), end)?;
                }
                this.emit_all(statements);
                let maybe = maybe.ok_or(Stop::Diverged)?;
                this.exit_if(condition.and(maybe.condition.clone()).negated(), end)?;
                let item = this.payload(maybe)?;
                body(this, item, next)
            })
        })
    }

    fn each_pair(&mut self, [first, second]: [Plan<'p>; 2], guard: &Expr, body: &mut Body<'_, 'p>) -> Lowered<()> {
        let second = self.started(second)?;
        self.labelled(|this, end| {
            this.each_while(first, guard, &mut |this, left, next| {
                let left = this.pin(left)?;
                let right = this.pulled(&second)?;
                this.exit_if(right.condition.clone().negated(), end)?;
                let right = this.payload(right)?;
                body(this, Value::tuple(vec![left, right]), next)
            })
        })
    }

    /// The next item. A fresh plan is dropped after it.
    pub(super) fn pulled(&mut self, plan: &Plan<'p>) -> Lowered<Maybe<'p>> {
        if let Some(counted) = plan.numbering() {
            return self.first_counted(&counted);
        }
        match &plan.kind {
            Kind::Single(maybe) => Ok((**maybe).clone()),
            Kind::Stage(inner, Stage::Map(convert)) => {
                let maybe = self.pulled(inner)?;
                self.maybe_after(maybe.condition.clone(), |this| {
                    let item = this.payload(maybe)?;
                    convert(this, item)
                })
            }
            Kind::Source(source) if plan.progress != Progress::Fresh => (source.front)(self, &plan.slot_codes()),
            Kind::Source(_) | Kind::Container(_) => {
                let plan = self.started(plan.clone())?;
                self.pulled(&plan)
            }
            _ => {
                let option = plan.item.clone().inside(Std::Option);
                let found = self.state("found", Maybe::none().typed(option.clone()))?;
                self.labelled(|this, end| {
                    this.each(plan.clone(), &mut |this, item, _| {
                        this.assign(Value::place(option.clone(), found), Maybe::some(item).typed(option.clone()))?;
                        this.jump(end)
                    })
                })?;
                let found = self.result(found, &option);
                self.opened(found)
            }
        }
    }
}
