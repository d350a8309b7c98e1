//! Lowers a total such as `sum(h[i] * w[i])` when changing one number is not enough, by clamping all its numbers to a
//! common upper bound, the level.

use super::Mender;
use super::knobs::{Cell, knobs};
use crate::problem::formula::{Aggregate, Formula, Indices};
use crate::problem::value::Value;

/// An integer that a formula reads: its location, its original value and its least legal value.
type CappedInteger = (Cell, i64, i64);

impl<'a> Mender<'a> {
    /// Caps all the formula's integers at the highest level at which the formula evaluates to `wanted`, found by binary
    /// search. If there is no such level, nothing changes.
    pub(super) fn level(&mut self, formula: &'a Formula, wanted: bool, indices: Indices) -> Option<()> {
        let mut terms = Vec::new();
        self.collect_terms(formula, indices, &mut terms)?;
        let highest = terms.iter().map(|&(_, value, _)| value).max()?;
        let (mut good, mut bad) = (terms.iter().map(|&(.., least)| least).min()?, highest);
        self.cut_to(good, &terms);
        if !self.is(formula, wanted, indices) {
            self.cut_to(highest, &terms);
            return None;
        }
        while bad.abs_diff(good) > 1 {
            let middle = good.midpoint(bad);
            self.cut_to(middle, &terms);
            *(if self.is(formula, wanted, indices) { &mut good } else { &mut bad }) = middle;
        }
        self.cut_to(good, &terms);
        self.changes += 1;
        Some(())
    }

    fn collect_terms(&self, formula: &Formula, indices: Indices, terms: &mut Vec<CappedInteger>) -> Option<()> {
        for knob in knobs(formula) {
            if let Formula::Gather(Aggregate::Sum, series) = knob {
                for iteration in self.iterations(series, indices) {
                    self.collect_terms(&series.body, iteration, terms)?;
                }
                continue;
            }
            let cell = self.cell(knob, indices)?;
            let value = self.variables[cell.variable].part(&cell.path)?.as_int()?;
            let (least, _) = self.constraints.domains[cell.variable].ints(self.variables, &cell.path);
            terms.push((cell, value, least));
        }
        Some(())
    }

    fn cut_to(&mut self, level: i64, terms: &[CappedInteger]) {
        for (Cell { variable, path, .. }, value, least) in terms {
            if let Some(part) = self.variables[*variable].part_mut(path) {
                *part = Value::Int(level.max(*least).min(*value));
            }
        }
    }
}
