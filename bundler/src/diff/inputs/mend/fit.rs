//! Brings each variable back into its domain, after a change to another variable that its bounds depend on.

use super::Mender;
use crate::diff::inputs::UNCHOSEN;
use crate::diff::inputs::draw::{DrawStyle, Fill, Spot, UsedValues};
use crate::problem::constraints::format::FormatTarget;
use crate::problem::constraints::{Constraints, VariableRole};
use crate::problem::value::{Value, are_distinct};

/// Prints a formatted string parameter from the variables that hold its fields. Items that do not fit in the
/// parameter's length are removed from those variables too.
pub fn print(constraints: &Constraints, own: usize, variables: &mut [Value]) -> Option<()> {
    let domain = &constraints.domains[own];
    let (format, columns) = domain.format.as_ref()?;
    let path: &[usize] = if format.holder == FormatTarget::String { &[] } else { &[0] };
    let widest = domain.lengths(variables, path).1 as usize;
    let (fewest, most) = domain.lengths(variables, &[]);
    let room = if format.holder == FormatTarget::Joined { widest.saturating_mul(most as usize) } else { widest };
    let mut texts = format.print(&variables[columns.clone()], room)?;
    variables[own] = match format.holder {
        FormatTarget::String => Value::Text(texts.pop()?),
        FormatTarget::EachElement => Value::List(texts.into_iter().map(Value::Text).collect()),
        FormatTarget::Joined => Value::List(split(&texts[0], widest, fewest as usize)),
    };
    let mut read = format.read(&variables[own])?;
    variables[columns.clone()].swap_with_slice(&mut read);
    Some(())
}

/// Splits a text into strings of `widest` bytes. If that gives fewer than `fewest` strings, splits it evenly into that
/// many.
fn split(text: &[u8], widest: usize, fewest: usize) -> Vec<Value> {
    let parts: Vec<Value> = text.chunks(widest.max(1)).map(|part| Value::Text(part.to_vec())).collect();
    if parts.len() >= fewest {
        return parts;
    }
    let border = |part: usize| text.len() * part / fewest;
    (0..fewest).map(|part| Value::Text(text[border(part)..border(part + 1)].to_vec())).collect()
}

impl Mender<'_> {
    pub(super) fn fit(&mut self) -> Option<()> {
        for &variable in self.chosen {
            let domain = &self.constraints.domains[variable];
            if let Some((_, columns)) = &domain.format {
                let before = self.variables[columns.clone()].to_vec();
                print(self.constraints, variable, self.variables)?;
                self.changes += usize::from(before != self.variables[columns.clone()]);
            } else if !domain.allows(&self.variables[variable], self.variables) {
                self.changes += 1;
                self.fit_part(variable, &[])?;
                if domain.distinct {
                    for row in domain.rows(&self.variables[variable]) {
                        self.replace_repeats(variable, &row)?;
                    }
                }
                domain.arrange(&mut self.variables[variable]);
            }
        }
        Some(())
    }

    fn fit_part(&mut self, variable: usize, path: &[usize]) -> Option<()> {
        let domain = &self.constraints.domains[variable];
        if domain.allows_part(self.variables[variable].part(path)?, self.variables, &mut path.to_vec()) {
            return Some(());
        }
        let can_be_resized = domain.words().is_empty() || path.len() < domain.depth();
        if can_be_resized && let Some(length) = self.variables[variable].part(path)?.length() {
            let (low, high) = Some(domain.lengths(self.variables, path)).filter(|(low, high)| low <= high)?;
            self.resize(variable, path, length.clamp(low as usize, high as usize))?;
        }
        let part = self.variables[variable].part(path)?;
        let Value::List(items) = part else {
            if let (VariableRole::Size, Some(size)) = (domain.role, part.as_int()) {
                // The kind of input chose each size on purpose, so a size is clamped to its range and not redrawn.
                let (low, high) = Some(domain.ints(self.variables, path)).filter(|(low, high)| low <= high)?;
                *self.variables[variable].part_mut(path)? = Value::Int(size.clamp(low, high));
            } else if part.length().is_none() || !domain.allows_part(part, self.variables, &mut path.to_vec()) {
                // Redraw a scalar, or a string that resizing has not made legal.
                self.redraw(variable, path)?;
            }
            return Some(());
        };
        let rows: Vec<Vec<usize>> = (0..items.len()).map(|index| [path, &[index]].concat()).collect();
        for row in &rows {
            self.fit_part(variable, row)?;
        }
        if domain.is_even_at(path.len() + 1) {
            let shortest = rows.iter().filter_map(|row| self.variables[variable].part(row)?.length()).min();
            for row in &rows {
                self.resize(variable, row, shortest?)?;
            }
        }
        Some(())
    }

    fn replace_repeats(&mut self, variable: usize, row: &[usize]) -> Option<()> {
        let domain = &self.constraints.domains[variable];
        let Value::List(items) = self.variables[variable].part(row)?.clone() else {
            let is_right = domain.allows(&self.variables[variable], self.variables);
            return if is_right { Some(()) } else { self.redraw(variable, &[]) };
        };
        if are_distinct(&items) {
            return Some(());
        }
        let (mut kept, mut used) = (Vec::new(), UsedValues::default());
        // Record all the values first, so that no duplicate is replaced by the value of a later element.
        let is_first_of_its_value: Vec<bool> = items.iter().map(|item| used.insert(item)).collect();
        for (index, item) in items.into_iter().enumerate() {
            if is_first_of_its_value[index] {
                kept.push(item);
                continue;
            }
            let path = [row, &[index]].concat();
            let spot =
                Spot { length: self.shared_length(variable, &path), ..Spot::alone(domain, self.variables, &path) };
            kept.extend(self.drawer.make_distinct(item, &spot, &mut used));
        }
        *self.variables[variable].part_mut(row)? = Value::List(kept);
        Some(())
    }

    /// Returns the length that an element must have, if all the elements of its list must be as long as the first.
    fn shared_length(&self, variable: usize, path: &[usize]) -> Option<usize> {
        let (_, outer) = path.split_last()?;
        let is_even = self.constraints.domains[variable].is_even_at(path.len());
        self.variables[variable].part(&[outer, &[0]].concat())?.length().filter(|_| is_even)
    }

    pub(super) fn redraw(&mut self, variable: usize, path: &[usize]) -> Option<()> {
        let domain = &self.constraints.domains[variable];
        let spot = Spot { length: self.shared_length(variable, path), ..Spot::alone(domain, self.variables, path) };
        *self.variables[variable].part_mut(path)? = self.drawer.part(&spot, DrawStyle::ANY)?;
        self.changes += 1;
        Some(())
    }

    /// Truncates a list or a string to `length`, or extends it with random elements.
    pub(super) fn resize(&mut self, variable: usize, path: &[usize], length: usize) -> Option<()> {
        let part = self.variables[variable].part_mut(path)?;
        let old = part.length()?;
        self.changes += usize::from(old != length);
        match part {
            Value::Text(bytes) => {
                let alphabet = self.constraints.domains[variable].alphabet();
                bytes.truncate(length);
                bytes.extend(self.drawer.letters(alphabet, length.saturating_sub(old), Fill::Uniform)?);
            }
            Value::List(items) => {
                items.resize(length, UNCHOSEN);
                for index in old..length {
                    self.redraw(variable, &[path, &[index]].concat())?;
                }
            }
            _ => {}
        }
        Some(())
    }
}
