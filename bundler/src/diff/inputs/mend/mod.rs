//! Changes a drawn input until it meets the conditions. Drawing until one does would seldom end, and never in a corner.
//!
//! Each round sets every broken condition right, by itself and from the top of its formula down. That may break
//! another, so there are several rounds. The result is a candidate, which the caller still checks.

mod fit;
mod graphs;
mod knobs;
mod solve;

use std::collections::HashSet;

use rand::RngExt;
use rand::seq::IndexedRandom;

pub use fit::print;

use super::draw::Drawer;
use crate::problem::constraints::Constraints;
use crate::problem::formula::{Aggregate, Formula, Indices, Series, Setting};
use crate::problem::value::{self, Value};

const ROUNDS: usize = 40;
/// For a value that no other element has.
const TRIES: usize = 30;

struct Mender<'a> {
    constraints: &'a Constraints,
    drawer: &'a mut Drawer,
    variables: &'a mut [Value],
    /// Characters of which there were too many, so that no other is changed to them.
    scarce: Vec<u8>,
    changes: usize,
}

pub fn mend(constraints: &Constraints, drawer: &mut Drawer, variables: &mut [Value]) -> Option<()> {
    let mut mender = Mender { constraints, drawer, variables, scarce: Vec::new(), changes: 0 };
    for round in 0..ROUNDS {
        let start = mender.changes;
        mender.fit()?;
        let (fitted, mut is_broken) = (mender.changes, false);
        for condition in &constraints.conditions {
            let mut setting = Setting::at(mender.variables, &[]);
            if setting.holds(condition) {
                continue;
            }
            if setting.is_spent() {
                return None;
            }
            is_broken = true;
            if round == 0 {
                mender.sort_if_that_helps(condition);
            }
            mender.force(condition, true, Indices::default());
        }
        match is_broken {
            false if start == fitted => return Some(()),
            true if start == mender.changes => return None,
            _ => {}
        }
    }
    None
}

impl<'a> Mender<'a> {
    fn setting(&self, indices: Indices) -> Setting<'_> {
        Setting::new(self.variables, indices)
    }

    fn is(&self, formula: &Formula, truth: bool, indices: Indices) -> bool {
        self.setting(indices).truth(formula) == Some(truth)
    }

    fn turns(&self, series: &Series, indices: Indices) -> Vec<Indices> {
        let mut turns = Vec::new();
        self.setting(indices).each(series, &mut |setting| turns.push(setting.indices));
        turns
    }

    /// The turns at which the body has this truth.
    fn turns_where(&self, series: &Series, truth: bool, indices: Indices) -> Vec<Indices> {
        let mut turns = Vec::new();
        self.setting(indices).each(series, &mut |setting| {
            if setting.truth(&series.body) == Some(truth) {
                turns.push(setting.indices);
            }
        });
        turns
    }

    /// Tries to give a formula the wanted truth.
    fn force(&mut self, formula: &'a Formula, wanted: bool, indices: Indices) {
        if !self.is(formula, !wanted, indices) {
            return;
        }
        match (formula, wanted) {
            (Formula::Not(inner), _) => self.force(inner, !wanted, indices),
            (Formula::And(parts), true) | (Formula::Or(parts), false) => {
                for part in parts {
                    self.force(part, wanted, indices);
                }
            }
            (Formula::And(parts), false) | (Formula::Or(parts), true) => {
                let first = self.drawer.rng.random_range(0..parts.len());
                for part in parts[first..].iter().chain(&parts[..first]) {
                    if self.is(formula, !wanted, indices) {
                        self.force(part, wanted, indices);
                    }
                }
            }
            (Formula::Gather(Aggregate::All, series), true) => {
                for turn in self.turns_where(series, false, indices) {
                    self.force(&series.body, true, turn);
                }
            }
            (Formula::Gather(Aggregate::Any, series), false) => {
                for turn in self.turns_where(series, true, indices).into_iter().rev() {
                    if self.remove_item(series, turn).is_none() {
                        self.force(&series.body, false, turn);
                    }
                }
            }
            (Formula::Gather(Aggregate::All | Aggregate::Any, series), _) => {
                let added = self.add_item(series, indices);
                match added.or_else(|| self.turns(series, indices).choose(&mut self.drawer.rng).copied()) {
                    Some(turn) => self.force(&series.body, wanted, turn),
                    None => self.lengthen(series, indices),
                }
            }
            (Formula::Gather(Aggregate::Distinct, series), true) => self.make_distinct(series, indices),
            (Formula::Graph(property, graph), true) => {
                self.rewire(*property, graph, indices);
            }
            _ => self.solve(formula, wanted, indices),
        }
    }

    fn make_distinct(&mut self, series: &'a Series, indices: Indices) {
        let key = |mender: &Self, turn| format!("{:?}", mender.setting(turn).datum(&series.body));
        let mut seen = HashSet::new();
        let mut repeats = self.turns(series, indices);
        repeats.retain(|&turn| !seen.insert(key(self, turn)));
        let mut left = 0;
        for turn in repeats.into_iter().rev() {
            if self.remove_item(series, turn).is_some() {
                continue;
            }
            let is_new = (0..TRIES).any(|_| {
                self.scramble(&series.body, turn);
                seen.insert(key(self, turn))
            });
            left += usize::from(!is_new);
        }
        // There may be fewer values than elements.
        self.shorten(series, left, indices);
    }

    /// Neighbours that have to be in order would take a round for each element.
    fn sort_if_that_helps(&mut self, condition: &Formula) {
        let Formula::Gather(Aggregate::All, series) = condition else { return };
        let is_shifted = |position: &Formula| matches!(position, Formula::Arithmetic(..)) && position.has_index();
        let is_neighbour = |part: &Formula| matches!(part, Formula::At(pair) if is_shifted(&pair[1]));
        if !series.body.has(&is_neighbour) {
            return;
        }
        let broken = |mender: &Self| mender.turns_where(series, false, Indices::default()).len();
        let (mut best, mut fewest) = (self.variables.to_vec(), broken(self));
        for is_falling in [false, true] {
            for variable in series.body.variables_read() {
                if let Value::List(items) = &mut self.variables[variable] {
                    value::sort(items);
                    if is_falling {
                        items.reverse();
                    }
                }
            }
            let now = broken(self);
            if now * 2 < fewest {
                (best, fewest) = (self.variables.to_vec(), now);
                self.changes += 1;
            }
        }
        self.variables.swap_with_slice(&mut best);
    }
}
