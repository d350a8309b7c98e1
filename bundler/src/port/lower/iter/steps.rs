//! Ranges that may come too near the limit of their type to be counted.

use std::rc::Rc;

use super::counted::{below, predecessor};
use super::{Body, Kind, Plan, Slot, Source, Step};
use crate::port::code::{Expr, Head, Op, Role, VarId, quote};
use crate::port::lower::operators::balanced;
use crate::port::lower::value::LONGEST;
use crate::port::lower::{Lowered, Lowerer, Value};
use crate::port::ty::USIZE;

#[derive(Clone)]
pub struct Steps<'p> {
    pub first: Value<'p>,
    pub end: Value<'p>,
    pub is_inclusive: bool,
    pub turns: Vec<Turn<'p>>,
}

#[derive(Clone)]
pub enum Turn<'p> {
    Reverse,
    StepBy(Box<Value<'p>>),
}

impl<'p> Lowerer<'p> {
    pub(super) fn steps_object(&mut self, steps: &Steps<'p>) -> Lowered<Slot> {
        let ty = &steps.first.ty;
        let number = self.spell(&steps.first.ty)?;
        let first = self.read(steps.first.clone())?;
        let end = self.read(steps.end.clone())?;
        let last = if steps.is_inclusive { Some(&end) } else { predecessor(&end) };
        let args = match last {
            Some(last) => vec![first.loosened(), last.clone().loosened()],
            None => {
                let has_items = below(first.clone(), end.clone(), ty);
                vec![first.loosened(), quote("$0 - $1", &[&end, &has_items.clone().cast("int")]), has_items]
            }
        };
        let mut code = Expr::new(Op::Construct(format!("Steps<{number}>")), args);
        for turn in &steps.turns {
            let (name, step) = match turn {
                Turn::Reverse => ("rev", None),
                Turn::StepBy(step) => ("step_by", Some(self.read((**step).clone())?.loosened())),
            };
            self.need_part(&format!("Steps.{name}"));
            code = code.method(name, step);
        }
        Ok(Slot::of_cpp("steps", &format!("Steps<{number}>"), code))
    }

    pub(super) fn steps_source(&mut self, steps: &Steps<'p>) -> Lowered<(Source<'p>, Vec<Slot>)> {
        let taker = |method: &'static str| -> Step<'p> {
            let ty = steps.first.ty.clone();
            Rc::new(move |this, slots| {
                this.need_part(&format!("Steps.{method}"));
                let number = Value::of(ty.clone(), slots[0].clone().written().method(method, []));
                this.maybe_after(slots[0].clone().member("has_more"), |this| this.pin_as("i", number))
            })
        };
        let source =
            Source { front: taker("pop"), back: Some(taker("pop_back")), is_pure: true, peek: None, length: None };
        Ok((source, vec![self.steps_object(steps)?]))
    }

    /// The head of a plain loop, if its counter cannot overflow.
    pub(super) fn plain_head(&mut self, steps: &Steps<'p>, counter: VarId, guard: &Expr) -> Lowered<Option<Head>> {
        let (ty, Some(int)) = (&steps.first.ty, steps.first.ty.int()) else { return Ok(None) };
        let first = self.read(steps.first.clone())?;
        let end = self.read(steps.end.clone())?;
        let can_pass_first = first.integer().is_some_and(|first| first > 0 || (first == 0 && int.is_signed));
        let stride = match &steps.turns[..] {
            [] => self.integer(1, &USIZE)?,
            [Turn::StepBy(stride)] => (**stride).clone(),
            [Turn::Reverse] if steps.is_inclusive && can_pass_first => {
                let condition = guard.clone().and(quote("$0 >= ~1", &[&counter.into(), &first]));
                return Ok(Some(Head::For {
                    counter,
                    start: end,
                    condition,
                    step: Some(quote("--$0", &[&counter.into()])),
                }));
            }
            _ => return Ok(None),
        };
        // No program lives to count from a small number to the limit of 64 bits in small steps.
        let is_too_far = int.bits >= 64 && steps.first.upper_bound() <= 2 * LONGEST && stride.upper_bound() <= 1 << 8;
        if !is_too_far && steps.end.upper_bound().saturating_add(stride.upper_bound()) > int.max() {
            return Ok(None);
        }
        let [left, right] = balanced(counter.into(), end, ty);
        let condition = guard.clone().and(left.ordered(if steps.is_inclusive { "<=" } else { "<" }, right));
        let template = if stride.integer() == Some(1) { "++$0" } else { "$0 += ~1" };
        let step = Some(quote(template, &[&counter.into(), &self.read(stride)?]));
        Ok(Some(Head::For { counter, start: first, condition, step }))
    }

    pub(super) fn each_step(&mut self, steps: &Steps<'p>, guard: &Expr, body: &mut Body<'_, 'p>) -> Lowered<()> {
        let ty = steps.first.ty.clone();
        let most = steps.end.most;
        let counter = self.variable("i", Role::Shared, &ty)?;
        let head = match self.plain_head(steps, counter, guard)? {
            Some(head) => head,
            None if guard.truth().is_some() => Head::Each(counter, self.steps_object(steps)?.code),
            None => {
                let source = self.resumable(Plan::new(ty, Kind::Steps(Box::new(steps.clone())), []))?;
                return self.each_while(source, guard, body);
            }
        };
        self.repeat(head, |this, next| body(this, Value::of(ty, counter).at_most(most), next))
    }
}
