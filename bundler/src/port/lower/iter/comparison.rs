//! Compares two iterators, item by item.

use super::Plan;
use crate::port::code::Expr;
use crate::port::lower::comparison::operator_of;
use crate::port::lower::{Lowered, Lowerer, Value, refuse};
use crate::port::ty::Ty;

fn order<'p>(sign: i8) -> Value<'p> {
    Value::of(Ty::ordering(), Expr::literal(sign))
}

impl<'p> Lowerer<'p> {
    pub fn sequences_compared(&mut self, name: &str, first: Plan<'p>, second: Value<'p>) -> Lowered<Value<'p>> {
        let operator = operator_of(name.trim_start_matches("Iterator::"));
        let needs_order = !matches!(operator, Some("==" | "!="));
        if needs_order && !self.is_total(&first.item) {
            return refuse("the order of items that may hold a NaN", "compare them one by one");
        }
        let second = self.plan_of(second)?;
        let second = self.started(second)?;
        let verdict = self.accumulated("order", order(0), first, |this, verdict, left, end| {
            let left = this.pin(left)?;
            let right = this.pulled(&second)?;
            let has_right = right.condition.clone();
            let by_items = |this: &mut Self| {
                let right = this.payload(right)?;
                if needs_order {
                    return this.ordering(left, right);
                }
                Ok(Value::of(Ty::ordering(), this.compared("!=", left, right)?.cast("int")))
            };
            let found = this.chosen(&Ty::ordering(), has_right, by_items, |_| Ok(order(1)))?;
            this.assign(verdict.clone(), found)?;
            let is_decided = this.sign_test("!=", verdict)?;
            this.exit_if(is_decided, end)
        })?;
        let verdict = self.pin(verdict)?;
        let is_tied = self.sign_test("==", verdict.clone())?;
        let is_shorter = self.both(is_tied, |this| {
            let rest = this.pulled(&second)?;
            this.is_present(rest)
        })?;
        let verdict = self.chosen(&Ty::ordering(), is_shorter, |_| Ok(order(-1)), |_| Ok(verdict))?;
        match operator {
            Some(operator) => self.sign_test(operator, verdict).map(Value::truth),
            None => Ok(verdict),
        }
    }
}
