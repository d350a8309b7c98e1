//! Shrinks the arguments of a class problem, within their constraints.

use super::{Outcome, Test, halves};
use crate::diagnostic::Result;
use crate::diff::inputs::{Input, simplest};
use crate::problem::constraints::{Constraints, Domain};
use crate::problem::value::Value;

struct Shrinker<'a, 't> {
    constraints: &'a Constraints,
    test: &'a mut Test<'t>,
    best: Input,
    steps: usize,
    is_out_of_time: bool,
}

/// Says whether the search ran to its end. The last input that failed the `test` is the smallest.
pub fn arguments(input: Input, constraints: &Constraints, test: &mut Test<'_>) -> Result<bool> {
    let mut shrinker = Shrinker { constraints, test, best: input, steps: 0, is_out_of_time: false };
    loop {
        let before = shrinker.steps;
        for &index in &constraints.order {
            shrinker.shorten(index)?;
        }
        for &index in &constraints.order {
            shrinker.simplify(index)?;
        }
        if shrinker.steps == before || shrinker.is_out_of_time {
            return Ok(!shrinker.is_out_of_time);
        }
    }
}

fn cut(value: &mut Value, start: usize, size: usize) {
    let span = |length: usize| start.min(length)..(start + size).min(length);
    match value {
        Value::Text(bytes) => drop(bytes.drain(span(bytes.len()))),
        Value::List(items) => drop(items.drain(span(items.len()))),
        _ => {}
    }
}

fn cut_columns(value: &mut Value, start: usize, size: usize) {
    if let Value::List(rows) = value {
        for row in rows {
            cut(row, start, size);
        }
    }
}

fn row_length(value: &Value, row: usize) -> usize {
    if let Value::List(rows) = value { rows.get(row).and_then(Value::length).unwrap_or(0) } else { 0 }
}

/// Sets the elements in `span`, and all their characters, to the simplest that the domain allows.
fn flatten(value: &mut Value, span: std::ops::Range<usize>, domain: &Domain, args: &[Value]) {
    match value {
        Value::Text(bytes) => {
            for byte in bytes.iter_mut().take(span.end).skip(span.start) {
                *byte = domain.alphabet[0];
            }
        }
        Value::List(items) => {
            for item in items.iter_mut().take(span.end).skip(span.start) {
                flatten(item, 0..usize::MAX, domain, args);
            }
        }
        Value::Int(number) => *number = simplest(domain.ints(args), 0),
        Value::Double(number) => *number = 0f64.max(domain.reals(args).0).min(domain.reals(args).1),
        Value::Char(character) => *character = domain.alphabet[0].into(),
        Value::Bool(truth) => *truth = false,
    }
}

/// Brings numbers back into ranges that have moved.
fn clamp(value: &mut Value, (low, high): (i64, i64)) {
    match value {
        Value::Int(number) => *number = (*number).min(high).max(low),
        Value::List(items) => {
            for item in items {
                clamp(item, (low, high));
            }
        }
        _ => {}
    }
}

fn element(input: &mut Input, index: usize, position: usize) -> Option<&mut Value> {
    match &mut input[index] {
        Value::List(items) => items.get_mut(position),
        single => Some(single),
    }
}

impl Shrinker<'_, '_> {
    /// Applies `change` to a copy of the best input, and keeps the result if it is legal and still fails.
    fn attempt(&mut self, change: impl FnOnce(&mut Input)) -> Result<bool> {
        if self.is_out_of_time {
            return Ok(false);
        }
        let mut candidate = self.best.clone();
        change(&mut candidate);
        for &index in &self.constraints.order {
            let (domain, range) = (&self.constraints.domains[index], self.constraints.domains[index].ints(&candidate));
            clamp(&mut candidate[index], range);
            domain.arrange(&mut candidate[index]);
        }
        let is_worth_running = candidate != self.best && self.constraints.allow(&candidate);
        // An empty input only asks for the time.
        let outcome = (self.test)(if is_worth_running { &candidate } else { const { &Vec::new() } })?;
        self.is_out_of_time = outcome == Outcome::OutOfTime;
        if outcome == Outcome::Fails {
            self.best = candidate;
            self.steps += 1;
            return Ok(true);
        }
        Ok(false)
    }

    /// The arguments whose lengths are tied to this one's, with itself and any number that sets them.
    fn tied(&self, index: usize) -> Vec<usize> {
        let links = |from: usize| {
            self.constraints.domains[from].sized_by().into_iter().chain(self.constraints.domains[from].same_length_as)
        };
        let mut tied = vec![index];
        while let Some(next) = (0..self.best.len()).find(|&other| {
            !tied.contains(&other)
                && tied.iter().any(|&known| links(known).any(|to| to == other) || links(other).any(|to| to == known))
        }) {
            tied.push(next);
        }
        tied
    }

    fn shorten(&mut self, index: usize) -> Result<()> {
        let tied = self.tied(index);
        let cut_tied = |input: &mut Input, start: usize, size: usize, columns: usize| {
            let lengths = input[index].length().unwrap_or(0);
            for &other in &tied {
                match &mut input[other] {
                    Value::Int(count) if count.abs_diff(lengths as i64) <= 1 => {
                        *count -= size.min(lengths - start) as i64
                    }
                    value => {
                        cut(value, start, size);
                        cut_columns(value, start, columns);
                    }
                }
            }
        };
        for size in halves(self.best[index].length().unwrap_or(0)) {
            let mut start = 0;
            while start < self.best[index].length().unwrap_or(0) && !self.is_out_of_time {
                let is_cut = self.attempt(|input| cut(&mut input[index], start, size))?
                    || (tied.len() > 1 && self.attempt(|input| cut_tied(input, start, size, 0))?)
                    || (row_length(&self.best[index], 0) > 0
                        && self.attempt(|input| cut_tied(input, start, size, size))?);
                start += if is_cut { 0 } else { size };
            }
        }
        for row in 0..self.best[index].length().unwrap_or(0) {
            for size in halves(row_length(&self.best[index], row)) {
                let mut start = 0;
                while start < row_length(&self.best[index], row) && !self.is_out_of_time {
                    let width = row_length(&self.best[index], 0);
                    let cut_all = |input: &mut Input| {
                        for &other in &tied {
                            match &mut input[other] {
                                Value::Int(count) if *count == width as i64 => *count -= size.min(width - start) as i64,
                                value => cut_columns(value, start, size),
                            }
                        }
                    };
                    let is_cut = (row == 0 && self.attempt(cut_all)?)
                        || self.attempt(|input| {
                            if let Some(row) = element(input, index, row) {
                                cut(row, start, size);
                            }
                        })?;
                    start += if is_cut { 0 } else { size };
                }
            }
        }
        Ok(())
    }

    fn simplify(&mut self, index: usize) -> Result<()> {
        let (constraints, length) = (self.constraints, self.best[index].length().unwrap_or(1));
        let domain = &constraints.domains[index];
        let alike: Vec<usize> =
            (0..self.best.len()).filter(|&other| constraints.domains[other].ty == domain.ty).collect();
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
        let elements = if domain.ty.is_list { length } else { 1 };
        for position in 0..elements {
            self.lower(index, position)?;
        }
        Ok(())
    }

    /// Moves one number, or each character of one string, towards the simplest.
    fn lower(&mut self, index: usize, position: usize) -> Result<()> {
        let domain = &self.constraints.domains[index];
        let set = |value: Value| {
            move |input: &mut Input| {
                if let Some(old) = element(input, index, position) {
                    *old = value;
                }
            }
        };
        match element(&mut self.best, index, position).cloned() {
            Some(Value::Int(number)) => {
                // A binary search between the simplest value and the failing one.
                let (mut passing, mut failing) = (i128::from(simplest(domain.ints(&self.best), 0)), i128::from(number));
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
                    for &letter in domain.alphabet.iter().take(3).filter(|&&letter| letter < old) {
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
