//! The shrinking steps that move numbers towards zero, and characters towards the start of their alphabet.

use super::{ALL, ArgumentShrinker, leaves, total_weight};
use crate::diagnostic::Result;
use crate::diff::inputs::{Input, simplest};
use crate::diff::shrink::halves;
use crate::problem::constraints::{Domain, VariableRole};
use crate::problem::value::Value;

/// Sets the elements in `span` to the simplest values that the domain allows: the number nearest to zero, or the first
/// letter or word.
fn flatten(value: &mut Value, span: std::ops::Range<usize>, domain: &Domain, variables: &[Value]) {
    for path in leaves(value, span.clone()) {
        match value.part_mut(&path) {
            Some(Value::Text(bytes)) if !domain.words().is_empty() => bytes.clone_from(&domain.words()[0]),
            Some(Value::Text(bytes)) => {
                let span = if path.is_empty() { span.clone() } else { ALL };
                for byte in bytes.iter_mut().take(span.end).skip(span.start) {
                    *byte = domain.alphabet()[0];
                }
            }
            Some(Value::Int(number)) => *number = simplest(domain.ints(variables, &path), 0),
            Some(Value::Double(number)) => {
                let (low, high) = domain.reals(variables, &path);
                *number = 0f64.max(low).min(high);
            }
            Some(Value::Char(character)) => *character = domain.alphabet()[0].into(),
            Some(Value::Bool(truth)) => *truth = false,
            _ => {}
        }
    }
}

fn numbers_in<'v>(value: &'v mut Value, numbers: &mut Vec<&'v mut i64>) {
    match value {
        Value::Int(number) => numbers.push(number),
        Value::List(items) => {
            for item in items {
                numbers_in(item, numbers);
            }
        }
        _ => {}
    }
}

/// Replaces each number's magnitude by its rank among all the magnitudes, which keeps the numbers' signs and order.
fn to_ranks(numbers: &mut [&mut i64]) {
    let mut magnitudes: Vec<u64> = numbers.iter().map(|number| number.unsigned_abs()).chain([0]).collect();
    magnitudes.sort_unstable();
    magnitudes.dedup();
    for number in numbers {
        **number = number.signum() * magnitudes.partition_point(|&other| other < number.unsigned_abs()) as i64;
    }
}

fn to_halves(numbers: &mut [&mut i64]) {
    for number in numbers {
        **number /= 2;
    }
}

impl ArgumentShrinker<'_, '_> {
    /// Lowers all the numbers at once, to their ranks or their halves. If a failure needs numbers that are equal or in
    /// a certain order, none of them can be lowered alone.
    pub(super) fn lower_together(&mut self) -> Result<()> {
        let constraints = self.constraints;
        let to_all = |input: &mut Input, change: fn(&mut [&mut i64])| {
            let mut numbers = Vec::new();
            for (value, _) in
                input.iter_mut().zip(&constraints.domains).filter(|(_, it)| it.role == VariableRole::Value)
            {
                numbers_in(value, &mut numbers);
            }
            change(&mut numbers);
        };
        for change in [to_ranks, to_halves] {
            while self.is_lighter_after(|input| to_all(input, change)) && self.attempt(|input| to_all(input, change))? {
            }
        }
        Ok(())
    }

    /// Whether `change` makes the input smaller once the numbers are clamped to their ranges. Clamping may undo the
    /// change, or raise other numbers.
    fn is_lighter_after(&self, change: impl FnOnce(&mut Input)) -> bool {
        let mut candidate = self.best.clone();
        change(&mut candidate);
        self.follow_bounds(&mut candidate).is_some() && total_weight(&candidate) < total_weight(&self.best)
    }

    pub(super) fn simplify(&mut self, index: usize) -> Result<()> {
        let (constraints, length) = (self.constraints, self.best[index].length().unwrap_or(1));
        let domain = &constraints.domains[index];
        let alike: Vec<usize> =
            (0..self.best.len()).filter(|&other| constraints.domains[other].has_type_of(domain)).collect();
        for (size, start) in halves(length).flat_map(|size| (0..length).step_by(size).map(move |start| (size, start))) {
            let args = self.best.clone();
            let flatten_in = |input: &mut Input, which: &[usize]| {
                for &other in which {
                    flatten(&mut input[other], start..start + size, &constraints.domains[other], &args);
                }
            };
            // A failure that depends on two arguments being equal, or unequal, survives only a change to both.
            if !self.attempt(|input| flatten_in(input, &[index]))? && alike.len() > 1 {
                self.attempt(|input| flatten_in(input, &alike))?;
            }
            if self.is_out_of_time {
                return Ok(());
            }
        }
        for path in leaves(&self.best[index], ALL) {
            self.lower(index, &path)?;
        }
        Ok(())
    }

    /// Moves one number towards zero, or each character of one string towards the start of its alphabet.
    fn lower(&mut self, index: usize, path: &[usize]) -> Result<()> {
        let domain = &self.constraints.domains[index];
        let set = |value: Value| {
            move |input: &mut Input| {
                if let Some(old) = input[index].part_mut(path) {
                    *old = value;
                }
            }
        };
        match self.best[index].part(path).cloned() {
            Some(Value::Int(number)) => {
                // Binary search between the legal value nearest to zero, which passes, and the current value, which
                // fails.
                let (mut passing, mut failing) =
                    (i128::from(simplest(domain.ints(&self.best, path), 0)), i128::from(number));
                // The search assumes that the value nearest to zero passes. In a nested list, the earlier step tried it
                // only on whole rows, so try it on this element first.
                if path.len() > 1 && passing != failing && self.attempt(set(Value::Int(passing as i64)))? {
                    return Ok(());
                }
                while (failing - passing).abs() > 1 {
                    let middle = passing + (failing - passing) / 2;
                    if self.attempt(set(Value::Int(middle as i64)))? {
                        failing = middle;
                    } else {
                        passing = middle;
                    }
                }
            }
            Some(Value::Double(mut number)) => {
                while number.abs() >= 2.0 && self.attempt(set(Value::Double((number / 2.0).trunc())))? {
                    number = (number / 2.0).trunc();
                }
                for scale in [1.0, 10.0, 100.0, 1e4] {
                    if (number * scale).trunc() / scale == number
                        || self.attempt(set(Value::Double((number * scale).trunc() / scale)))?
                    {
                        break;
                    }
                }
            }
            Some(Value::Text(mut bytes)) => {
                for at in 0..bytes.len() {
                    let old = bytes[at];
                    for &letter in domain.alphabet().iter().take(3).filter(|&&letter| letter < old) {
                        bytes[at] = letter;
                        if self.is_out_of_time || self.attempt(set(Value::Text(bytes.clone())))? {
                            break;
                        }
                        bytes[at] = old;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }
}
