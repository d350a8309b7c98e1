//! The methods that pick one item: the first that passes a test, or the best.

use super::Plan;
use super::counted::Direction;
use crate::port::code::{Expr, Role, quote};
use crate::port::lower::value::Maybe;
use crate::port::lower::{Lowered, Lowerer, Value};
use crate::port::ty::{Access, Std, Ty};

impl<'p> Lowerer<'p> {
    /// Of equal items, `min` gives the first and `max` the last.
    pub(super) fn best(
        &mut self,
        name: &str,
        plan: Plan<'p>,
        function: Option<Value<'p>>,
        result: &Ty,
    ) -> Lowered<Value<'p>> {
        let is_min = name.starts_with("min");
        if let Some(items) = plan.integers().filter(|_| function.is_none()) {
            let best = quote(&format!("*{name}_element($0.begin(), $0.end())"), &[items]);
            return Ok(
                Maybe::new(quote("!$0.empty()", &[items]), Value::of(plan.item.clone(), best)).typed(result.clone())
            );
        }
        let is_plain_range = plan.numbering().is_some_and(|it| it.item.is_none() && it.direction == Direction::Up);
        if is_plain_range && function.is_none() {
            return if is_min {
                self.pulled(&plan).map(|it| it.typed(result.clone()))
            } else {
                self.last(plan, result)
            };
        }
        let key = match function.as_ref().filter(|_| name.ends_with("key")).map(|it| it.ty.signature().1) {
            Some(ty) => Some(self.declare("best_key", Role::State, &ty, None).map(|var| self.loaded(var.into(), &ty))?),
            None => None,
        };
        self.accumulated("best", Maybe::none().typed(result.clone()), plan, |this, best, item, _| {
            let mut item = this.pin(item)?;
            let sofar = this.opened(best.clone())?;
            let mut own_key = None;
            if let Some(function) = function.as_ref().filter(|_| key.is_some()) {
                let (same, made) = this.shown_to(function, item)?;
                (item, own_key) = (same, Some(this.pin_as("key", made)?));
            }
            let stays = this.both(sofar.condition, |this| match (key.clone().zip(own_key.clone()), &function) {
                (Some((old, new)), _) => this.compared(if is_min { ">=" } else { "<" }, new, old),
                (None, None) => this.compared(if is_min { ">=" } else { "<" }, item.clone(), sofar.value),
                (None, Some(compare)) => {
                    let pair =
                        vec![this.borrowed(sofar.value, Access::Shared)?, this.borrowed(item.clone(), Access::Shared)?];
                    let order = this.invoke(compare, pair)?;
                    this.sign_test(if is_min { "<=" } else { ">" }, order)
                }
            })?;
            this.only_if(stays.negated(), |this| {
                if let (Some(old), Some(new)) = (key.clone(), own_key) {
                    this.assign(old, new)?;
                }
                this.assign(best, Maybe::some(item).typed(result.clone()))
            })
        })
    }

    pub(super) fn searched(
        &mut self,
        name: &str,
        mut plan: Plan<'p>,
        test: &Value<'p>,
        result: &Ty,
    ) -> Lowered<Value<'p>> {
        if name.ends_with("position") {
            plan = self.enumerated(plan);
        }
        if name == "rposition" {
            plan = self.reversed(plan)?;
        }
        let truth = |truth: bool| Value::truth(Expr::literal(truth));
        let initial = if *result == Ty::Bool { truth(name == "all") } else { Maybe::none().typed(result.clone()) };
        self.accumulated(if name == "all" { "holds" } else { "found" }, initial, plan, |this, found, item, end| {
            let hit = match name {
                "find" => this.tested(test, item).map(|(item, is_hit)| Maybe::new(is_hit, item))?,
                "find_map" => {
                    let maybe = this.invoke(test, vec![item])?;
                    this.opened(maybe)?
                }
                "any" | "all" => {
                    let verdict = this.verdict(test, vec![item])?;
                    Maybe::new(if name == "any" { verdict } else { verdict.negated() }, truth(name == "any"))
                }
                _ => {
                    let [index, item] = this.halves(item)?;
                    Maybe::new(this.verdict(test, vec![item])?, index)
                }
            };
            this.only_if(hit.condition.clone(), |this| {
                let value = this.payload(hit)?;
                this.assign(
                    found,
                    if result.is(Std::Option) { Maybe::some(value).typed(result.clone()) } else { value },
                )?;
                this.jump(end)
            })
        })
    }
}
