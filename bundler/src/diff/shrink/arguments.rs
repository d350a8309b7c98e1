//! Shrinks the variables of an input, within their constraints.

use super::sizes::{Cut, Labels};
use super::{Outcome, Test, halves};
use crate::diagnostic::Result;
use crate::diff::inputs::{Drawer, Input, mend, print, simplest};
use crate::problem::constraints::{Constraints, Domain, Role};
use crate::problem::formula::Formula;
use crate::problem::value::Value;

const ALL: std::ops::Range<usize> = 0..usize::MAX;

struct Shrinker<'a, 't> {
    constraints: &'a Constraints,
    test: &'a mut Test<'t>,
    /// The variables of the smallest input that has failed.
    best: Vec<Value>,
    steps: usize,
    is_out_of_time: bool,
}

/// Says whether the search ran to its end. The last input that failed the `test` is the smallest.
pub fn arguments(input: Input, constraints: &Constraints, test: &mut Test<'_>) -> Result<bool> {
    let Some(best) = constraints.variables(&input).map(Vec::from) else { return Ok(true) };
    let free = || constraints.order.iter().copied().filter(|&index| constraints.domains[index].format.is_none());
    let is_size = |index: usize| constraints.layout.is_some() && constraints.domains[index].role == Role::Size;
    let mut shrinker = Shrinker { constraints, test, best, steps: 0, is_out_of_time: false };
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

/// The paths to all that is inside the lists of a variable, for the outermost elements in `span`.
fn leaves(value: &Value, span: std::ops::Range<usize>) -> Vec<Vec<usize>> {
    let Value::List(items) = value else { return vec![Vec::new()] };
    let mut paths = Vec::new();
    for (index, item) in items.iter().enumerate().take(span.end).skip(span.start) {
        paths.extend(leaves(item, ALL).into_iter().map(|inner| [vec![index], inner].concat()));
    }
    paths
}

/// Sets the elements in `span`, and all their characters, to the simplest that the domain allows.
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

/// Moves each number of a variable to the end of its range that is on its side of zero.
fn enlarge(variable: usize, domain: &Domain, variables: &mut [Value]) {
    for path in leaves(&variables[variable], ALL) {
        let (low, high) = domain.ints(variables, &path);
        if let Some(Value::Int(number)) = variables[variable].part_mut(&path) {
            *number = if *number < 0 { low } else { high };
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

/// Each number keeps its sign, and its place among the others.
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

/// How many elements and characters a value has, and then how far they are from the simplest.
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

impl Shrinker<'_, '_> {
    /// Applies `change` to a copy of the best input, and keeps the result if it is legal and still fails.
    fn attempt(&mut self, change: impl FnOnce(&mut Vec<Value>)) -> Result<bool> {
        if self.is_out_of_time {
            return Ok(false);
        }
        let mut candidate = self.best.clone();
        change(&mut candidate);
        let (candidate, input) = self.made_legal(candidate).filter(|(candidate, _)| *candidate != self.best).unzip();
        // An empty input only asks for the time.
        let outcome = (self.test)(&input.unwrap_or_default())?;
        self.is_out_of_time = outcome == Outcome::OutOfTime;
        let Some(smaller) = candidate.filter(|_| outcome == Outcome::Fails) else { return Ok(false) };
        self.best = smaller;
        self.steps += 1;
        Ok(true)
    }

    fn made_legal(&self, mut candidate: Vec<Value>) -> Option<(Vec<Value>, Input)> {
        let constraints = self.constraints;
        if let Some(input) = self.follow_bounds(&mut candidate).and_then(|()| constraints.input(candidate[..].into())) {
            return Some((candidate, input));
        }
        if (constraints.is_plain() && constraints.layout.is_none()) || candidate == self.best {
            return None;
        }
        // Mending may add as much as was taken away.
        mend(constraints, &mut Drawer::new(self.steps as u64, 0), &mut candidate)?;
        let input = constraints.input(candidate[..].into())?;
        (total_weight(&candidate) < total_weight(&self.best)).then_some((candidate, input))
    }

    /// Brings numbers back into ranges that have moved, sorts what has to be sorted, and prints what has a format.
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

    /// Cuts runs out of what each value of a layout's size counts.
    fn lower_size(&mut self, size: usize) -> Result<()> {
        let constraints = self.constraints;
        for path in &leaves(&self.best[size], ALL) {
            let value = |best: &[Value]| best[size].part(path).and_then(Value::as_int).unwrap_or(0).max(0) as usize;
            let room = |best: &[Value]| {
                value(best).saturating_sub(constraints.domains[size].ints(best, path).0.max(0) as usize)
            };
            for count in halves(room(&self.best)) {
                let mut start = 0;
                while start < value(&self.best) && count <= room(&self.best) && !self.is_out_of_time {
                    let end = (start + count).min(value(&self.best));
                    let cut = Cut { size, path, span: end - count..end };
                    let mut is_cut = |labels| self.attempt(|input| _ = cut.apply(labels, constraints, input));
                    let has_labels = !cut.labels(constraints).is_empty();
                    if !((has_labels && is_cut(Labels::Renumbered)?) || is_cut(Labels::Kept)?) {
                        start += count;
                    }
                }
            }
        }
        Ok(())
    }

    /// Where a failure needs numbers that are equal or in a certain order, none of them can be lowered alone.
    fn lower_together(&mut self) -> Result<()> {
        let constraints = self.constraints;
        let to_all = |input: &mut Input, change: fn(&mut [&mut i64])| {
            let mut numbers = Vec::new();
            for (value, _) in input.iter_mut().zip(&constraints.domains).filter(|(_, it)| it.role == Role::Value) {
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

    /// The ranges may undo a change, or raise other numbers in return.
    fn is_lighter_after(&self, change: impl FnOnce(&mut Input)) -> bool {
        let mut candidate = self.best.clone();
        change(&mut candidate);
        self.follow_bounds(&mut candidate).is_some() && total_weight(&candidate) < total_weight(&self.best)
    }

    /// The arguments whose lengths are tied to this one's, with itself and any number that sets them.
    fn tied(&self, index: usize) -> Vec<usize> {
        let follows = |from: usize, to: usize| self.constraints.domains[from].sized_by().contains(&to);
        let mut tied = vec![index];
        let is_next = |tied: &[usize], other: usize| {
            !tied.contains(&other) && tied.iter().any(|&known| follows(known, other) || follows(other, known))
        };
        while let Some(next) = (0..self.best.len()).find(|&other| is_next(&tied, other)) {
            tied.push(next);
        }
        tied
    }

    /// Cuts runs of elements out, alone or with those of the tied arguments.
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
        // A sum that overflows needs every element until the others are made larger.
        let domain = &self.constraints.domains[index];
        while let Some(length @ 2..) = self.best[index].length().filter(|_| domain.is_whole()) {
            let cut_and_enlarge = |input: &mut Input| {
                cut_tied(input, length - 1, 1, 0);
                enlarge(index, domain, input);
            };
            if !self.attempt(cut_and_enlarge)? || self.best[index].length() >= Some(length) {
                break;
            }
        }
        Ok(())
    }

    /// Cuts columns out of all the rows at once, and parts out of each row.
    fn shorten_rows(&mut self, index: usize) -> Result<()> {
        let tied = self.tied(index);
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
                            if let Some(row) = input[index].part_mut(&[row]) {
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

    /// Moves one number, or each character of one string, towards the simplest.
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
                // A binary search between the simplest value and the failing one.
                let (mut passing, mut failing) =
                    (i128::from(simplest(domain.ints(&self.best, path), 0)), i128::from(number));
                // `simplify` has tried the simplest only for whole rows.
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
