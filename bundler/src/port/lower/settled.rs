//! Comparisons whose outcome is plain, of which g++ would warn.

use std::cmp::Ordering;

use super::{Lowered, Lowerer, Value};
use crate::port::code::{Expr, Op};
use crate::port::ty::Int;

fn holds(operator: &str, order: Ordering) -> bool {
    match operator {
        "==" => order.is_eq(),
        "!=" => order.is_ne(),
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        ">" => order.is_gt(),
        _ => order.is_ge(),
    }
}

/// The orders that a number of the type can have to the constant.
fn orders_within(int: Int, constant: i128) -> Vec<Ordering> {
    let most = i128::try_from(int.max()).unwrap_or(i128::MAX);
    let lowest = if int.is_signed { -1 - most } else { 0 }.cmp(&constant);
    let highest = most.cmp(&constant);
    [Ordering::Less, Ordering::Equal, Ordering::Greater]
        .into_iter()
        .filter(|it| (lowest..=highest).contains(it))
        .collect()
}

/// Whether it is an `&` or an `|` with a mask that the constant does not fit.
fn is_masked_from(code: &Expr, constant: i128) -> bool {
    let mask = code.args.iter().find_map(Expr::integer);
    match (&code.op, mask) {
        (Op::Implicit(_), _) => is_masked_from(&code.args[0], constant),
        (Op::Infix("&"), Some(mask)) => constant & mask != constant,
        (Op::Infix("|"), Some(mask)) => constant | mask != constant,
        _ => false,
    }
}

fn orders_to_constant(value: &Value<'_>, constant: &Value<'_>) -> Option<Vec<Ordering>> {
    let int = value.widened_from.or(value.ty.int())?;
    let constant = constant.integer()?;
    let mut orders = orders_within(int, constant);
    if is_masked_from(value.code()?, constant) {
        orders.retain(|order| order.is_ne());
    }
    Some(orders)
}

impl<'p> Lowerer<'p> {
    /// If there is an outcome, the operands have been dropped.
    pub(super) fn settled(&mut self, operator: &str, left: &Value<'p>, right: &Value<'p>) -> Lowered<Option<bool>> {
        let is_one_value = left.code() == right.code() && !left.ty.is_float() && self.is_pure(left);
        let orders = if is_one_value {
            vec![Ordering::Equal]
        } else if let Some(orders) = orders_to_constant(left, right) {
            orders
        } else {
            orders_to_constant(right, left).into_iter().flatten().map(Ordering::reverse).collect()
        };
        let outcomes: Vec<bool> = orders.into_iter().map(|order| holds(operator, order)).collect();
        if outcomes.contains(&true) == outcomes.contains(&false) {
            return Ok(None);
        }
        self.discard(left.clone())?;
        self.discard(right.clone())?;
        Ok(Some(outcomes[0]))
    }
}
