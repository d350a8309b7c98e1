//! Shrinks the variables of a failing input, keeping them within the declared constraints.

mod lengths;
mod sizes;
mod values;

use super::{ShrinkOutcome, ShrinkTest};
use crate::diagnostic::Result;
use crate::diff::inputs::{Drawer, Input, Mending, mend, print};
use crate::problem::constraints::{Constraints, VariableRole};
use crate::problem::formula::Formula;
use crate::problem::value::Value;

const ALL: std::ops::Range<usize> = 0..usize::MAX;

struct ArgumentShrinker<'a, 't> {
    constraints: &'a Constraints,
    test: &'a mut ShrinkTest<'t>,
    /// The variables of the smallest failing input found so far.
    best: Vec<Value>,
    steps: usize,
    is_out_of_time: bool,
}

/// Shrinks `input` within its constraints. The result is the last input for which `test` reported a failure. Returns
/// whether shrinking finished before its time ran out.
pub fn arguments(input: Input, constraints: &Constraints, test: &mut ShrinkTest<'_>) -> Result<bool> {
    let Some(best) = constraints.variables(&input).map(Vec::from) else { return Ok(true) };
    let free = || constraints.order.iter().copied().filter(|&index| constraints.domains[index].format.is_none());
    let is_size = |index: usize| constraints.layout.is_some() && constraints.domains[index].role == VariableRole::Size;
    let mut shrinker = ArgumentShrinker { constraints, test, best, steps: 0, is_out_of_time: false };
    loop {
        let before = shrinker.steps;
        for index in free() {
            if constraints.layout.is_none() {
                shrinker.shorten(index)?;
                shrinker.shorten_rows(index)?;
            } else if is_size(index) {
                shrinker.lower_size(index)?;
            }
        }
        shrinker.lower_together()?;
        for index in free().filter(|&index| !is_size(index)) {
            shrinker.simplify(index)?;
        }
        if shrinker.steps == before || shrinker.is_out_of_time {
            return Ok(!shrinker.is_out_of_time);
        }
    }
}

/// Returns the index paths of all the scalars and strings in a nested list, under the outermost elements in `span`.
fn leaves(value: &Value, span: std::ops::Range<usize>) -> Vec<Vec<usize>> {
    let Value::List(items) = value else { return vec![Vec::new()] };
    let mut paths = Vec::new();
    for (index, item) in items.iter().enumerate().take(span.end).skip(span.start) {
        paths.extend(leaves(item, ALL).into_iter().map(|inner| [vec![index], inner].concat()));
    }
    paths
}

/// Measures a value for shrinking: first its number of elements and characters, and then the sum of their magnitudes.
fn weight(value: &Value) -> (usize, u128) {
    match value {
        Value::List(items) => total_weight(items),
        Value::Text(bytes) => (1 + bytes.len(), bytes.iter().map(|&byte| u128::from(byte)).sum()),
        Value::Int(number) => (1, number.unsigned_abs().into()),
        Value::Double(number) => (1, (number.abs() as u64).into()),
        Value::Char(character) => (1, u32::from(*character).into()),
        Value::Bool(truth) => (1, (*truth).into()),
    }
}

fn total_weight(values: &[Value]) -> (usize, u128) {
    values.iter().map(weight).fold((1, 0), |sum, next| (sum.0 + next.0, sum.1 + next.1))
}

impl ArgumentShrinker<'_, '_> {
    /// Applies `change` to a copy of the smallest failing input, and keeps the result if it is legal and still fails.
    fn attempt(&mut self, change: impl FnOnce(&mut Vec<Value>)) -> Result<bool> {
        if self.is_out_of_time {
            return Ok(false);
        }
        let mut candidate = self.best.clone();
        change(&mut candidate);
        let (candidate, input) = self.make_legal(candidate).filter(|(candidate, _)| *candidate != self.best).unzip();
        // An illegal or unchanged candidate is passed as an empty input, for which the test only checks its deadline.
        let outcome = (self.test)(&input.unwrap_or_default())?;
        self.is_out_of_time = outcome == ShrinkOutcome::OutOfTime;
        let Some(smaller) = candidate.filter(|_| outcome == ShrinkOutcome::Fails) else { return Ok(false) };
        self.best = smaller;
        self.steps += 1;
        Ok(true)
    }

    /// Mends a shrunk candidate until it meets the constraints. Returns its variables, and the input that they make.
    fn make_legal(&self, mut candidate: Vec<Value>) -> Option<(Vec<Value>, Input)> {
        let constraints = self.constraints;
        if let Some(input) = self.follow_bounds(&mut candidate).and_then(|()| constraints.input(candidate[..].into())) {
            return Some((candidate, input));
        }
        if (constraints.is_plain() && constraints.layout.is_none()) || candidate == self.best {
            return None;
        }
        // Mending may add as much as shrinking removed, so a mended candidate is kept only if it is still smaller.
        if mend(constraints, &mut Drawer::new(self.steps as u64, 0), &mut candidate) != Mending::Done {
            return None;
        }
        let input = constraints.input(candidate[..].into())?;
        (total_weight(&candidate) < total_weight(&self.best)).then_some((candidate, input))
    }

    /// Updates a candidate after a change: clamps numbers to ranges that have moved, sorts the lists that must be
    /// sorted, and reprints formatted strings.
    fn follow_bounds(&self, candidate: &mut [Value]) -> Option<()> {
        for &index in &self.constraints.order {
            let domain = &self.constraints.domains[index];
            if domain.format.is_some() {
                print(self.constraints, index, candidate)?;
            }
            if domain.is_whole() && !domain.range().iter().all(Formula::is_constant) {
                for path in leaves(&candidate[index], ALL) {
                    let (low, high) = domain.ints(candidate, &path);
                    if let Value::Int(number) = candidate[index].part_mut(&path)? {
                        *number = (*number).min(high).max(low);
                    }
                }
            }
            domain.arrange(&mut candidate[index]);
        }
        Some(())
    }
}
