//! Plans from their other ends.

use std::rc::Rc;

use super::counted::Direction;
use super::steps::Turn;
use super::{Kind, Plan, Progress, Sieve, Source, Stage};
use crate::port::code::Role;
use crate::port::lower::{Lowered, Lowerer, Stop, Value, refuse};
use crate::port::ty::{Std, Ty};

impl<'p> Lowerer<'p> {
    pub(super) fn reversed(&mut self, plan: Plan<'p>) -> Lowered<Plan<'p>> {
        if let Some(reversed) = self.turned(&plan)? {
            return Ok(reversed);
        }
        if plan.progress != Progress::Fresh {
            return refuse("taking from the back of this iterator", "collect it into a `VecDeque`");
        }
        let items = self.buffered(plan, "`rev`")?;
        let buffer = self.plan_of(items)?;
        self.reversed(buffer)
    }

    /// `None` if an item depends on how many come before it.
    pub(super) fn turned(&mut self, plan: &Plan<'p>) -> Lowered<Option<Plan<'p>>> {
        let mut plan = plan.clone();
        if let Some(mut counted) = plan.numbering() {
            counted.direction = if counted.direction == Direction::Up { Direction::Down } else { Direction::Up };
            return Ok(Some(Plan { kind: Kind::Counted(Box::new(counted)), ..plan }));
        }
        let is_fresh = plan.progress == Progress::Fresh;
        match &mut plan.kind {
            Kind::Container(_) => {
                let source = self.resumable(plan)?;
                return self.turned(&source);
            }
            Kind::Steps(steps) => steps.turns.push(Turn::Reverse),
            Kind::Source(Source { front, back: Some(back), peek, .. }) => {
                std::mem::swap(front, back);
                *peek = None;
            }
            Kind::Chain(both) if is_fresh => both.reverse(),
            Kind::Flatten(outer) => {
                let backwards = |this: &mut Self, group| {
                    let inner = this.plan_of(group)?;
                    this.reversed(inner).map(Plan::into_value)
                };
                let groups = Ty::Iterator(plan.item.clone().into());
                **outer = (**outer).clone().mapped(groups, Rc::new(backwards));
            }
            Kind::Single(_) | Kind::Stage(_, Stage::Map(_) | Stage::Sift(_, Sieve::Stateless)) => {}
            _ => return Ok(None),
        }
        for inner in plan.inner_mut() {
            let Some(turned) = self.turned(inner)? else { return Ok(None) };
            *inner = turned;
        }
        Ok(Some(plan))
    }

    /// A vector of its items, for a `method` that Rust runs lazily. Nothing must be able to tell.
    pub(super) fn buffered(&mut self, plan: Plan<'p>, method: &str) -> Lowered<Value<'p>> {
        let vector = plan.item.clone().inside(Std::Vec);
        let own = plan.variables();
        let first_new = self.vars.0.next_idx();
        let (statements, items) = self.apart(|this| this.collected(plan, &vector))?;
        let writes = self.vars.effects_of_all(&statements).writes;
        let is_inside = |var| var >= first_new || own.contains(&var) || self.vars[var].role == Role::State;
        if !writes.into_iter().all(is_inside) || items.is_none() {
            return refuse(
                format!("{method} of an iterator that has side effects or no end"),
                "collect it into a `Vec` first",
            );
        }
        self.emit_all(statements);
        let var = self.state("", items.ok_or(Stop::Diverged)?)?;
        Ok(Value::place(vector, var))
    }
}
