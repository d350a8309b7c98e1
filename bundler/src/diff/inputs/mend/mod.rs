//! Mends a random input, by changing it until it meets the problem's conditions. Rejection sampling would seldom
//! finish, and would never reach a corner case.
//!
//! Each round mends every broken condition on its own, from the root of its formula down. Mending one condition may
//! break another, so there are several rounds. The last round changes nothing, and so verifies the result.

mod fit;
mod graphs;
mod knobs;
mod level;
mod solve;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashSet;

pub use fit::print;
use knobs::knobs;

use super::caps::Cap;
use super::draw::Drawer;
use crate::problem::constraints::{Constraints, Domain, SortOrder};
use crate::problem::formula::{Aggregate, Environment, Formula, Indices, Series};
use crate::problem::value::{self, Value};
use crate::process;

const ROUNDS: usize = 40;
/// The total number of loop iterations that checking the conditions may take, over all rounds. A large input therefore
/// gets fewer rounds.
const MAX_STEPS: u64 = 10_000_000;
/// The total number of formula evaluations that may be spent on finding what to change in one input.
const MAX_EVALUATIONS: u64 = 15_000_000;
/// How many times a duplicate element is redrawn in search of an unused value.
const TRIES: usize = 30;
/// After this many duplicates in a row have found no unused value, the values are assumed to have run out.
const FAILURES: usize = 8;

struct Mender<'a> {
    constraints: &'a Constraints,
    /// The variables that have been given values, each after those that its bounds depend on.
    chosen: &'a [usize],
    drawer: &'a mut Drawer,
    variables: &'a mut [Value],
    /// Characters that exceeded a limit on their count, and that later changes therefore avoid writing.
    scarce: Vec<u8>,
    changes: usize,
    /// Whether this is the first round of mending. Where values must be distinct, it first redraws just one term of a
    /// duplicate. Later rounds redraw every term, or the duplicate might never go away.
    is_first_round: bool,
    evaluations: std::cell::Cell<u64>,
}

/// The result of trying to mend an input.
#[derive(Clone, Copy, PartialEq)]
pub enum Mending {
    /// Mending succeeded: each variable is in its domain, and each condition holds.
    Done,
    Failed,
    TooCostly,
}

pub fn mend(constraints: &Constraints, drawer: &mut Drawer, variables: &mut [Value]) -> Mending {
    mend_among(&constraints.order, constraints, drawer, variables)
}

/// Mends a partly drawn input, for only those conditions whose variables are all among the `chosen` ones.
pub(super) fn mend_among(
    chosen: &[usize],
    constraints: &Constraints,
    drawer: &mut Drawer,
    variables: &mut [Value],
) -> Mending {
    let is_due = |condition: &&Formula| {
        chosen.len() == variables.len() || condition.variables().iter().all(|it| chosen.contains(it))
    };
    let conditions: Vec<&Formula> = constraints.conditions.iter().filter(is_due).collect();
    drawer.cap = Cap::default();
    let (scarce, changes, evaluations) = Default::default();
    let mut mender =
        Mender { constraints, chosen, drawer, variables, scarce, changes, is_first_round: true, evaluations };
    let mut steps = 0;
    for round in 0..ROUNDS {
        mender.is_first_round = round == 0;
        let start = mender.changes;
        if mender.fit().is_none() {
            return Mending::Failed;
        }
        let (fitted, mut is_broken) = (mender.changes, false);
        for &condition in &conditions {
            let mut environment = Environment::at(mender.variables, &[]);
            let is_false = environment.truth(condition) == Some(false);
            steps += environment.steps;
            if !is_false && !environment.is_spent() {
                continue;
            }
            if steps > MAX_STEPS || mender.has_to_stop() {
                return Mending::TooCostly;
            }
            is_broken = true;
            if mender.is_first_round {
                mender.sort_if_that_helps(condition);
            }
            if is_false {
                mender.flip(condition, true, Indices::default());
            }
        }
        match is_broken {
            false if start == fitted => return Mending::Done,
            true if start == mender.changes => return Mending::Failed,
            _ => {}
        }
    }
    Mending::Failed
}

impl<'a> Mender<'a> {
    fn environment(&self, indices: Indices) -> Environment<'_> {
        self.evaluations.set(self.evaluations.get() + 1);
        Environment::new(self.variables, indices)
    }

    fn has_to_stop(&self) -> bool {
        self.evaluations.get() > MAX_EVALUATIONS || process::interrupted()
    }

    fn is(&self, formula: &Formula, truth: bool, indices: Indices) -> bool {
        self.environment(indices).truth(formula) == Some(truth)
    }

    /// Returns the values of the loop indices at each iteration of a comprehension that passes its filter.
    fn iterations(&self, series: &Series, indices: Indices) -> Vec<Indices> {
        let mut iterations = Vec::new();
        self.environment(indices).each(series, &mut |environment| iterations.push(environment.indices));
        iterations
    }

    /// Returns the loop indices of the iterations at which the comprehension's body evaluates to `truth`.
    fn iterations_where(&self, series: &Series, truth: bool, indices: Indices) -> Vec<Indices> {
        let mut iterations = Vec::new();
        self.environment(indices).each(series, &mut |environment| {
            if environment.truth(&series.body) == Some(truth) {
                iterations.push(environment.indices);
            }
        });
        iterations
    }

    /// Tries to change the input so that `formula` evaluates to `wanted`.
    fn force(&mut self, formula: &'a Formula, wanted: bool, indices: Indices) {
        if !self.has_to_stop() && self.is(formula, !wanted, indices) {
            self.flip(formula, wanted, indices);
        }
    }

    /// Tries to change the input so that `formula`, which is known to evaluate to `!wanted`, evaluates to `wanted`.
    fn flip(&mut self, formula: &'a Formula, wanted: bool, indices: Indices) {
        match (formula, wanted) {
            (Formula::Not(inner), _) => self.flip(inner, !wanted, indices),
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
                for iteration in self.iterations_where(series, false, indices) {
                    self.force(&series.body, true, iteration);
                }
            }
            (Formula::Gather(Aggregate::Any, series), false) => {
                for iteration in self.iterations_where(series, true, indices).into_iter().rev() {
                    if self.remove_item(series, iteration).is_none() {
                        self.force(&series.body, false, iteration);
                    }
                }
            }
            (Formula::Gather(Aggregate::All | Aggregate::Any, series), _) => {
                let added = self.add_item(series, indices);
                match added.or_else(|| self.iterations(series, indices).choose(&mut self.drawer.rng).copied()) {
                    Some(iteration) => self.force(&series.body, wanted, iteration),
                    None => self.lengthen(series, indices),
                }
            }
            (Formula::Gather(Aggregate::Distinct, series), true) => {
                let mut seen = FxHashSet::default();
                self.avoid(series, indices, &mut |value| seen.insert(value));
            }
            (Formula::Disjoint(both), true) => {
                let used: FxHashSet<u64> = self.environment(indices).fingerprints(&both[0]).into_iter().collect();
                self.avoid(&both[1], indices, &mut |value| !used.contains(&value));
            }
            (Formula::Graph(property, graph), true) => {
                self.rewire(*property, graph, indices);
            }
            _ => self.solve(formula, wanted, indices),
        }
    }

    /// Changes the input until `is_free` accepts the hash of the comprehension's value at every iteration. `is_free` is
    /// called once for each new value, so it may record them.
    fn avoid(&mut self, series: &'a Series, indices: Indices, is_free: &mut dyn FnMut(u64) -> bool) {
        let key = |mender: &Self, iteration| {
            mender.environment(iteration).datum(&series.body).as_ref().map(value::fingerprint)
        };
        let mut clashes = self.iterations(series, indices);
        let iterations = clashes.len();
        clashes.retain(|&iteration| !key(self, iteration).is_none_or(&mut *is_free));
        let (mut left, mut failures, parts) = (0, 0, knobs(&series.body));
        for iteration in clashes.into_iter().rev() {
            if self.has_to_stop() || self.remove_item(series, iteration).is_some() {
                continue;
            }
            let is_new = (0..if failures < FAILURES { TRIES } else { 0 }).any(|attempt| {
                if attempt == 0 && self.is_first_round {
                    self.scramble(&series.body, iteration);
                } else {
                    for &part in &parts {
                        self.scramble(part, iteration);
                    }
                }
                key(self, iteration).is_none_or(&mut *is_free)
            });
            failures = if is_new { 0 } else { failures + 1 };
            left += usize::from(!is_new);
        }
        // Drop as many iterations as found no unused value. If values still run out after the first round, other
        // conditions are competing for them, so drop at least a quarter of the iterations.
        if left > 0 && !self.is_first_round {
            left = left.max(iterations / 4);
        }
        self.shorten(series, left, indices);
    }

    /// Sorts the lists in a condition on neighbours, such as `a[i] <= a[i + 1]`, if that fixes most of its violations.
    /// Mending one pair at a time would take a round for each element.
    fn sort_if_that_helps(&mut self, condition: &Formula) {
        let Formula::Gather(Aggregate::All, series) = condition else { return };
        let is_shifted = |position: &Formula| matches!(position, Formula::Arithmetic(..)) && position.has_index();
        let is_neighbour = |part: &Formula| matches!(part, Formula::At(pair) if is_shifted(&pair[1]));
        if !series.body.has(&is_neighbour) {
            return;
        }
        let broken = |mender: &Self| mender.iterations_where(series, false, Indices::default()).len();
        let (mut best, mut fewest) = (self.variables.to_vec(), broken(self));
        for direction in [SortOrder::Rising, SortOrder::Falling] {
            for variable in series.body.variables_read() {
                let sorted = Domain { sorted: Some(direction), ..self.constraints.domains[variable].clone() };
                if sorted.depth() > 0 {
                    sorted.arrange(&mut self.variables[variable]);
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
