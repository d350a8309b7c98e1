//! Reads and sets knobs. A knob is a term of a formula that can be set to a number by changing the input: a variable,
//! an element, a length, a count, a sum, a minimum or a maximum.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::Mender;
use crate::problem::constraints::Leaf;
use crate::problem::formula::{Aggregate, Formula, Indices, Loop, Number, Series};
use crate::problem::value::Value;

/// The values to which a settable term of a formula can be set.
pub enum KnobRange<'a> {
    Wholes(i128, i128),
    Reals(f64, f64),
    Letters(&'a [u8]),
}

/// A location in the input: a variable, and the path of indices to a part of it.
pub struct Cell {
    pub variable: usize,
    pub path: Vec<usize>,
    /// The index of a character, if the location is inside a string.
    pub letter: Option<usize>,
}

/// Returns the outermost terms of a formula that can be set by changing the input, such as `a[i]` and `len(b)` in
/// `a[i] + 1 < len(b)`.
pub fn knobs(formula: &Formula) -> Vec<&Formula> {
    match formula {
        Formula::Variable(_) | Formula::At(_) | Formula::Length(_) | Formula::Gather(..) => vec![formula],
        _ => formula.parts().into_iter().flat_map(knobs).collect(),
    }
}

impl<'a> Mender<'a> {
    /// Resolves a formula such as `a[i][j]` to a location in the input. Returns `None` for a formatted string
    /// parameter, which is printed from its fields and cannot be set directly.
    pub(super) fn cell(&self, formula: &Formula, indices: Indices) -> Option<Cell> {
        let Formula::At(pair) = formula else {
            let (variable, _) = formula.root().filter(|&(it, _)| self.constraints.domains[it].format.is_none())?;
            return Some(Cell { variable, path: Vec::new(), letter: None });
        };
        let mut cell = self.cell(&pair[0], indices)?;
        let position = usize::try_from(self.environment(indices).int(&pair[1])?).ok()?;
        match self.variables[cell.variable].part(&cell.path)? {
            Value::List(items) if position < items.len() => cell.path.push(position),
            Value::Text(bytes) if position < bytes.len() => cell.letter = Some(position),
            _ => return None,
        }
        Some(cell)
    }

    /// Returns the list or string to resize in order to change the length of `sequence`, following `same-length-as`
    /// declarations.
    fn sizing_cell(&self, sequence: &Formula, indices: Indices) -> Option<Cell> {
        let mut cell = self.cell(sequence, indices)?;
        while let Some(model) = self.constraints.domains[cell.variable].levels.get(cell.path.len())?.same_as {
            cell.variable = model;
        }
        let domain = &self.constraints.domains[cell.variable];
        let is_word = cell.path.len() == domain.depth() && !domain.words().is_empty();
        (!is_word && domain.format.is_none()).then_some(cell)
    }

    pub(super) fn range_of(&self, knob: &Formula, indices: Indices) -> Option<KnobRange<'a>> {
        let domains = &self.constraints.domains;
        let wholes = |(low, high): (i64, i64)| (low <= high).then_some(KnobRange::Wholes(low.into(), high.into()));
        match knob {
            Formula::Length(sequence) => {
                let cell = self.sizing_cell(sequence, indices)?;
                wholes(domains[cell.variable].lengths(self.variables, &cell.path))
            }
            Formula::Gather(Aggregate::Count, series) => wholes((0, self.iterations(series, indices).len() as i64)),
            Formula::Gather(aggregate @ (Aggregate::Sum | Aggregate::Min | Aggregate::Max), series) => {
                let ends =
                    self.iterations(series, indices).into_iter().map(|iteration| self.ends(&series.body, iteration));
                let combine = |a: i128, b: i128| match aggregate {
                    Aggregate::Sum => a + b,
                    Aggregate::Min => a.min(b),
                    _ => a.max(b),
                };
                let ends = ends.collect::<Option<Vec<_>>>()?.into_iter();
                let (low, high) = ends.reduce(|a, b| (combine(a.0, b.0), combine(a.1, b.1))).unwrap_or_default();
                Some(KnobRange::Wholes(low, high))
            }
            _ => {
                let Cell { variable, path, letter } = self.cell(knob, indices)?;
                let domain = Some(&domains[variable]).filter(|domain| path.len() == domain.depth())?;
                match &domain.leaf {
                    Leaf::Whole { .. } | Leaf::Truth => wholes(domain.ints(self.variables, &path)),
                    Leaf::Real(_) => {
                        Some(domain.reals(self.variables, &path)).map(|(low, high)| KnobRange::Reals(low, high))
                    }
                    Leaf::Text { words, .. } if letter.is_none() || !words.is_empty() => None,
                    Leaf::Letter(_) | Leaf::Text { .. } => Some(KnobRange::Letters(domain.alphabet())),
                }
            }
        }
    }

    fn ends(&self, knob: &Formula, indices: Indices) -> Option<(i128, i128)> {
        if let KnobRange::Wholes(low, high) = self.range_of(knob, indices)? { Some((low, high)) } else { None }
    }

    pub(super) fn set(&mut self, knob: &'a Formula, number: Number, indices: Indices) -> Option<()> {
        match (knob, number) {
            (Formula::Length(sequence), Number::Int(length)) => {
                let Cell { variable, path, .. } = self.sizing_cell(sequence, indices)?;
                let is_even = self.constraints.domains[variable].levels[path.len()].is_even;
                let Some((_, outer)) = path.split_last().filter(|_| is_even) else {
                    return self.resize(variable, &path, length as usize);
                };
                for row in 0..self.variables[variable].part(outer)?.length()? {
                    self.resize(variable, &[outer, &[row]].concat(), length as usize)?;
                }
            }
            (Formula::Gather(Aggregate::Count, series), Number::Int(count)) => self.set_count(series, count, indices),
            (Formula::Gather(Aggregate::Sum, series), Number::Int(sum)) => self.set_sum(series, sum, indices)?,
            (Formula::Gather(aggregate, series), Number::Int(extreme)) => {
                let iterations = self.iterations(series, indices);
                let chosen = *iterations.choose(&mut self.drawer.rng)?;
                for iteration in iterations {
                    let (low, high) = self.ends(&series.body, iteration)?;
                    let allowed =
                        if *aggregate == Aggregate::Min { extreme.max(low)..=high } else { low..=extreme.min(high) };
                    if iteration == chosen && allowed.contains(&extreme) {
                        self.set(&series.body, Number::Int(extreme), iteration)?;
                    } else if !allowed.is_empty() && !allowed.contains(&self.environment(iteration).int(&series.body)?)
                    {
                        let within = self.drawer.rng.random_range(allowed);
                        self.set(&series.body, Number::Int(within), iteration)?;
                    }
                }
            }
            _ => {
                let Cell { variable, path, letter } = self.cell(knob, indices)?;
                match (self.variables[variable].part_mut(&path)?, number) {
                    (Value::Text(bytes), Number::Int(code)) => bytes[letter?] = code as u8,
                    (Value::Char(old), Number::Int(code)) => *old = (code as u8).into(),
                    (Value::Bool(old), Number::Int(new)) => *old = new != 0,
                    (Value::Int(old), Number::Int(new)) => *old = new as i64,
                    (Value::Double(old), Number::Real(new)) => *old = new,
                    _ => return None,
                }
                self.changes += 1;
            }
        }
        Some(())
    }

    fn set_count(&mut self, series: &'a Series, count: i128, indices: Indices) {
        let counted = self.iterations_where(series, true, indices);
        let surplus = counted.len() as i128 - count;
        let mut iterations = if surplus > 0 { counted } else { self.iterations_where(series, false, indices) };
        iterations.shuffle(&mut self.drawer.rng);
        if surplus > 0
            && let Formula::Compare(_, _, pair) = &series.body
            && !pair[1].has(&|part| matches!(part, Formula::Variable(_)))
            && let Some(code) = self.environment(indices).int(&pair[1])
        {
            self.scarce.extend(u8::try_from(code));
        }
        for &iteration in iterations.iter().take(surplus.unsigned_abs() as usize) {
            self.force(&series.body, surplus < 0, iteration);
        }
    }

    /// Changes the terms of a sum so that they total `sum`. Each term moves in proportion to the room in its range, and
    /// the rounding error goes to the first terms that can absorb it.
    fn set_sum(&mut self, series: &'a Series, sum: i128, indices: Indices) -> Option<()> {
        let mut terms = Vec::new();
        for iteration in self.iterations(series, indices) {
            terms.push((
                iteration,
                self.environment(iteration).int(&series.body)?,
                self.ends(&series.body, iteration)?,
            ));
        }
        terms.shuffle(&mut self.drawer.rng);
        let mut missing = sum - terms.iter().map(|(_, value, _)| value).sum::<i128>();
        let is_short = missing > 0;
        let room = |value: i128, (low, high): (i128, i128)| if is_short { high - value } else { low - value };
        let share = missing as f64 / terms.iter().map(|&(_, value, ends)| room(value, ends)).sum::<i128>() as f64;
        for (_, value, ends) in &mut terms {
            let moved = (*value + (room(*value, *ends) as f64 * share) as i128).clamp(ends.0, ends.1);
            missing -= moved - std::mem::replace(value, moved);
        }
        for (iteration, value, (low, high)) in terms {
            let moved = (value + missing).clamp(low, high);
            missing -= moved - value;
            self.set(&series.body, Number::Int(moved), iteration)?;
        }
        Some(())
    }

    /// Gives a new random value to one randomly chosen settable term of the formula.
    pub(super) fn scramble(&mut self, formula: &'a Formula, indices: Indices) -> Option<()> {
        let knob = *knobs(formula).choose(&mut self.drawer.rng)?;
        let number = match self.range_of(knob, indices) {
            Some(KnobRange::Wholes(low, high)) => Number::Int(self.drawer.rng.random_range(low..=high)),
            Some(KnobRange::Letters(letters)) => Number::Int((*letters.choose(&mut self.drawer.rng)?).into()),
            _ => {
                let Cell { variable, path, .. } = self.cell(knob, indices)?;
                return self.redraw(variable, &path);
            }
        };
        self.set(knob, number, indices)
    }

    /// If a comprehension has one loop, and that is over an inner list such as the items of one formatted string,
    /// returns that list and its range of lengths. Such items can be added and removed one at a time.
    fn items(&self, series: &'a Series, indices: Indices) -> Option<(Cell, (i64, i64))> {
        let [Loop { to: Formula::Length(list), .. }] = &series.loops[..] else { return None };
        let cell = self.sizing_cell(list, indices)?;
        let domain = &self.constraints.domains[cell.variable];
        let lengths = domain.lengths(self.variables, &cell.path);
        (cell.path.len() == 1 && domain.depth() == 2).then_some((cell, lengths))
    }

    /// Appends an item to the inner list that a comprehension loops over, and returns the loop indices of that item.
    /// Changing an existing item instead could break another condition.
    pub(super) fn add_item(&mut self, series: &'a Series, indices: Indices) -> Option<Indices> {
        let (Cell { variable, path, .. }, (_, most)) = self.items(series, indices)?;
        let length = self.variables[variable].part(&path)?.length().filter(|&length| (length as i64) < most)?;
        self.resize(variable, &path, length + 1)?;
        self.iterations(series, indices).pop()
    }

    pub(super) fn remove_item(&mut self, series: &'a Series, iteration: Indices) -> Option<()> {
        let (Cell { variable, path, .. }, (fewest, _)) = self.items(series, iteration)?;
        let Value::List(items) = self.variables[variable].part_mut(&path)? else { return None };
        let place = Some(iteration[series.loops[0].index] as usize)
            .filter(|&it| it < items.len() && items.len() as i64 > fewest)?;
        items.remove(place);
        self.changes += 1;
        Some(())
    }

    /// Adds a few iterations to a comprehension, by raising the upper bound of its outermost loop.
    pub(super) fn lengthen(&mut self, series: &'a Series, indices: Indices) {
        let more = self.drawer.rng.random_range(1..=8);
        self.change_iterations(series, more, indices);
    }

    pub(super) fn shorten(&mut self, series: &'a Series, fewer: usize, indices: Indices) {
        self.change_iterations(series, -(fewer as i128), indices);
    }

    fn change_iterations(&mut self, series: &'a Series, change: i128, indices: Indices) -> Option<()> {
        let length = &series.loops.first().filter(|_| change != 0)?.to;
        let (low, high) = self.ends(length, indices)?;
        let changed = self.environment(indices).int(length)? + change;
        self.set(length, Number::Int(changed.clamp(low, high)), indices)
    }
}
