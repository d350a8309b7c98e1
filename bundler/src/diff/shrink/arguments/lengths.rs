//! The shrinking steps that make lists and strings shorter.

use super::sizes::{Cut, Labels};
use super::{ALL, ArgumentShrinker, leaves};
use crate::diagnostic::Result;
use crate::diff::inputs::Input;
use crate::diff::shrink::halves;
use crate::problem::constraints::Domain;
use crate::problem::value::Value;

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

/// Sets each integer of a variable to the top of its range, or to the bottom if the integer is negative.
fn enlarge(variable: usize, domain: &Domain, variables: &mut [Value]) {
    for path in leaves(&variables[variable], ALL) {
        let (low, high) = domain.ints(variables, &path);
        if let Some(Value::Int(number)) = variables[variable].part_mut(&path) {
            *number = if *number < 0 { low } else { high };
        }
    }
}

impl ArgumentShrinker<'_, '_> {
    /// Shrinks a size variable of standard input, such as `n`, by removing runs of the elements that it counts.
    pub(super) fn lower_size(&mut self, size: usize) -> Result<()> {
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

    /// Returns the argument `index`, and every argument that is linked to it by a constraint on length, including any
    /// integer that sets the length.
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

    /// Shrinks a list or a string by removing runs of its elements, alone or together with the same run of each
    /// argument whose length is linked to it.
    pub(super) fn shorten(&mut self, index: usize) -> Result<()> {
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
        // Removing any element may stop a sum from overflowing, so also try removing one while making the others as
        // large as possible.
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

    /// Shrinks a grid or a list of strings, by removing columns from all the rows at once, and spans from single rows.
    pub(super) fn shorten_rows(&mut self, index: usize) -> Result<()> {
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
}
