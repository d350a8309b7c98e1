//! Generates inputs at the problem's limits: the largest and smallest sizes, each with extreme, ordered and random
//! values.

use std::collections::{BTreeSet, HashSet};

use super::Input;
use super::draw::{Aim, Fill, Shape, Size, Style};
use super::random::{Making, Random};
use crate::problem::constraints::{Constraints, Domain, Role};
use crate::problem::formula::term::Arithmetic;
use crate::problem::formula::{Aggregate, Formula};
use crate::problem::value::fingerprint;

/// How many variables get inputs of their own, in which they are at one extreme and all other variables at another.
const CONTRASTED: usize = 8;
const SHAPES: [Shape; 6] =
    [Shape::Random, Shape::Path, Shape::Star, Shape::OrderedPath, Shape::Caterpillar, Shape::Binary];

/// How to draw each variable of one input, indexed by variable.
type Plan = Vec<Style>;

/// An iterator over the inputs at the problem's limits, with those likeliest to find a bug first. It yields `None` for
/// an input that could not be made legal.
pub struct LimitCases<'c> {
    plans: std::vec::IntoIter<(Plan, Making, Shape)>,
    random: Random<'c>,
    seen: HashSet<u64>,
}

impl<'c> LimitCases<'c> {
    pub fn new(constraints: &'c Constraints, seed: u64) -> Self {
        Self { plans: plans(constraints).into_iter(), random: Random::new(constraints, seed, 0), seen: HashSet::new() }
    }

    pub fn has_more(&self) -> bool {
        self.plans.len() > 0
    }

    /// Returns the size variables that stayed below their declared limits, because the input would have been too costly
    /// to generate or check.
    pub fn held_down(&self) -> &BTreeSet<usize> {
        &self.random.held_down
    }
}

impl Iterator for LimitCases<'_> {
    type Item = Option<Input>;

    fn next(&mut self) -> Option<Option<Input>> {
        let mut built =
            self.plans.by_ref().map(|(plan, making, shape)| self.random.insist_on(&plan, making, Aim::Limit(shape)));
        built.find(|input| input.as_ref().is_none_or(|input| self.seen.insert(fingerprint(input))))
    }
}

fn plans(constraints: &Constraints) -> Vec<(Plan, Making, Shape)> {
    let all = |size, fill| vec![Style { size, fill }; constraints.domains.len()];
    let fills = [Fill::Least, Fill::Rising, Fill::Alternating, Fill::Falling, Fill::Most, Fill::Edges, Fill::Few];
    let mut large = vec![all(Size::Most, Fill::Uniform), widest(constraints)];
    large.extend(fills.map(|fill| all(Size::Most, fill)));
    large.extend(contrasts(constraints));
    let mut plans: Vec<(Plan, Making, Shape)> = Vec::new();
    for (turn, mut plan) in large.into_iter().enumerate() {
        vary_sizes(constraints, &mut plan, turn);
        plans.push((plan, Making::Drawn, SHAPES[turn % SHAPES.len()]));
    }
    for (turn, fill) in [(2, Fill::Least), (3, Fill::Most)] {
        plans.insert(turn, (all(Size::Least, fill), Making::Drawn, Shape::Random));
    }
    plans.extend(SHAPES.iter().cycle().take(8).map(|&shape| (all(Size::Most, Fill::Uniform), Making::Edited, shape)));
    plans
}

/// Plans an input with the largest values, except that the `l` of each `l <= r` is smallest, so that intervals are as
/// long as possible.
fn widest(constraints: &Constraints) -> Plan {
    let lower_bounds = constraints.domains.iter().filter_map(|domain| domain.range().first());
    let starts: Vec<usize> = lower_bounds.flat_map(Formula::variables_read).collect();
    let style = |(variable, domain): (usize, &Domain)| match domain.role {
        Role::Form => Style { size: Size::Most, fill: Fill::Uniform },
        _ if starts.contains(&variable) => Style { size: Size::Most, fill: Fill::Least },
        _ => Style { size: Size::Most, fill: Fill::Most },
    };
    constraints.domains.iter().enumerate().map(style).collect()
}

/// Plans inputs that each have one variable at one extreme, and the other variables at another.
fn contrasts(constraints: &Constraints) -> Vec<Plan> {
    const OF_VALUES: [(Fill, Fill); 3] =
        [(Fill::Most, Fill::Least), (Fill::Least, Fill::Most), (Fill::Alternating, Fill::Least)];
    let drawn = constraints.domains.iter().enumerate().filter(|(_, domain)| domain.format.is_none());
    let (mut of_sizes, mut of_values) = (Vec::new(), Vec::new());
    for (variable, domain) in drawn.take(CONTRASTED) {
        let plan = |size, own, others| {
            let mut plan = vec![Style { size: Size::Most, fill: others }; constraints.domains.len()];
            plan[variable] = Style { size, fill: own };
            plan
        };
        if domain.role == Role::Size || constraints.layout.is_none() {
            of_sizes.push(plan(Size::Least, Fill::Most, Fill::Uniform));
        }
        if domain.role != Role::Size {
            of_values.extend(OF_VALUES.map(|(own, others)| plan(Size::Most, own, others)));
        }
    }
    [of_sizes, of_values].concat()
}

/// Varies the sizes from one plan to the next where they cannot all be at their maximum: one huge test and then very
/// many tiny ones, or a sparse graph and then a dense one.
fn vary_sizes(constraints: &Constraints, plan: &mut Plan, turn: usize) {
    const OF_TESTS: [Size; 6] = [Size::Least, Size::Least, Size::Least, Size::Most, Size::Least, Size::Root];
    const OF_VERTICES: [Size; 6] = [Size::Most, Size::Most, Size::Most, Size::Root, Size::Most, Size::Most];
    let sizes = constraints.leading_sizes();
    for &size in sizes.iter().filter(|&&size| constraints.domains[size].role == Role::Size) {
        let is_summed = |part: &Formula| match part {
            Formula::Gather(Aggregate::Sum, series) => {
                series.loops[0].to == Formula::Variable(size)
                    && series.body.variables().iter().all(|it| sizes.contains(it))
            }
            _ => false,
        };
        let has_pairs = |end: &Formula| end.has(&|part| is_quadratic_in(part, size));
        if constraints.conditions.iter().any(|condition| condition.has(&is_summed)) {
            plan[size].size = OF_TESTS[turn % OF_TESTS.len()];
        } else if plan[size].size == Size::Most
            && sizes.iter().any(|&it| constraints.domains[it].range().iter().any(has_pairs))
        {
            plan[size].size = OF_VERTICES[turn % OF_VERTICES.len()];
        }
    }
}

/// Whether a formula is a product whose factors both contain `variable`, as `n * (n - 1)` is for `n`.
fn is_quadratic_in(formula: &Formula, variable: usize) -> bool {
    let Formula::Arithmetic(Arithmetic::Multiply, factors) = formula else { return false };
    factors.iter().all(|factor| factor.variables().contains(&variable))
}
