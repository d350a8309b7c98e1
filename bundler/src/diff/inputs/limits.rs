//! Generates inputs at the problem's limits: the largest and smallest sizes, each with extreme, ordered and random
//! values.

use std::collections::{BTreeSet, HashSet};

use super::Input;
use super::draw::{Aim, DrawStyle, Fill, SizeStyle, TreeShape};
use super::random::{DrawMode, Random};
use crate::problem::constraints::{Constraints, Domain, VariableRole};
use crate::problem::formula::term::Arithmetic;
use crate::problem::formula::{Aggregate, Formula};
use crate::problem::value::fingerprint;

/// How many variables get inputs of their own, in which they are at one extreme and all other variables at another.
const CONTRASTED: usize = 8;
const SHAPES: [TreeShape; 6] = [
    TreeShape::Random,
    TreeShape::Path,
    TreeShape::Star,
    TreeShape::OrderedPath,
    TreeShape::Caterpillar,
    TreeShape::Binary,
];

/// How to draw each variable of one input, indexed by variable.
type StylePlan = Vec<DrawStyle>;

/// An iterator over the inputs at the problem's limits, with those likeliest to find a bug first. It yields `None` for
/// an input that could not be made legal.
pub struct LimitCases<'c> {
    plans: std::vec::IntoIter<(StylePlan, DrawMode, TreeShape)>,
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
    pub fn capped_sizes(&self) -> &BTreeSet<usize> {
        &self.random.capped_sizes
    }
}

impl Iterator for LimitCases<'_> {
    type Item = Option<Input>;

    fn next(&mut self) -> Option<Option<Input>> {
        let mut inputs =
            self.plans.by_ref().map(|(plan, mode, shape)| self.random.insist_on(&plan, mode, Aim::Limit(shape)));
        inputs.find(|input| input.as_ref().is_none_or(|input| self.seen.insert(fingerprint(input))))
    }
}

fn plans(constraints: &Constraints) -> Vec<(StylePlan, DrawMode, TreeShape)> {
    let all = |size, fill| vec![DrawStyle { size, fill }; constraints.domains.len()];
    let fills = [Fill::Least, Fill::Rising, Fill::Alternating, Fill::Falling, Fill::Most, Fill::Edges, Fill::Few];
    let mut large = vec![all(SizeStyle::Most, Fill::Uniform), widest(constraints)];
    large.extend(fills.map(|fill| all(SizeStyle::Most, fill)));
    large.extend(contrasts(constraints));
    let mut plans: Vec<(StylePlan, DrawMode, TreeShape)> = Vec::new();
    for (turn, mut plan) in large.into_iter().enumerate() {
        vary_sizes(constraints, &mut plan, turn);
        plans.push((plan, DrawMode::Drawn, SHAPES[turn % SHAPES.len()]));
    }
    for (turn, fill) in [(2, Fill::Least), (3, Fill::Most)] {
        plans.insert(turn, (all(SizeStyle::Least, fill), DrawMode::Drawn, TreeShape::Random));
    }
    plans.extend(
        SHAPES.iter().cycle().take(8).map(|&shape| (all(SizeStyle::Most, Fill::Uniform), DrawMode::Edited, shape)),
    );
    plans
}

/// Plans an input with the largest values, except that the `l` of each `l <= r` is smallest, so that intervals are as
/// long as possible.
fn widest(constraints: &Constraints) -> StylePlan {
    let lower_bounds = constraints.domains.iter().filter_map(|domain| domain.range().first());
    let starts: Vec<usize> = lower_bounds.flat_map(Formula::variables_read).collect();
    let style = |(variable, domain): (usize, &Domain)| match domain.role {
        VariableRole::Form => DrawStyle { size: SizeStyle::Most, fill: Fill::Uniform },
        _ if starts.contains(&variable) => DrawStyle { size: SizeStyle::Most, fill: Fill::Least },
        _ => DrawStyle { size: SizeStyle::Most, fill: Fill::Most },
    };
    constraints.domains.iter().enumerate().map(style).collect()
}

/// Plans inputs that each have one variable at one extreme, and the other variables at another.
fn contrasts(constraints: &Constraints) -> Vec<StylePlan> {
    const OF_VALUES: [(Fill, Fill); 3] =
        [(Fill::Most, Fill::Least), (Fill::Least, Fill::Most), (Fill::Alternating, Fill::Least)];
    let drawn = constraints.domains.iter().enumerate().filter(|(_, domain)| domain.format.is_none());
    let (mut of_sizes, mut of_values) = (Vec::new(), Vec::new());
    for (variable, domain) in drawn.take(CONTRASTED) {
        let plan = |size, own, others| {
            let mut plan = vec![DrawStyle { size: SizeStyle::Most, fill: others }; constraints.domains.len()];
            plan[variable] = DrawStyle { size, fill: own };
            plan
        };
        if domain.role == VariableRole::Size || constraints.layout.is_none() {
            of_sizes.push(plan(SizeStyle::Least, Fill::Most, Fill::Uniform));
        }
        if domain.role != VariableRole::Size {
            of_values.extend(OF_VALUES.map(|(own, others)| plan(SizeStyle::Most, own, others)));
        }
    }
    [of_sizes, of_values].concat()
}

/// Varies the sizes from one plan to the next where they cannot all be at their maximum: one huge test and then very
/// many tiny ones, or a sparse graph and then a dense one.
fn vary_sizes(constraints: &Constraints, plan: &mut StylePlan, turn: usize) {
    const OF_TESTS: [SizeStyle; 6] =
        [SizeStyle::Least, SizeStyle::Least, SizeStyle::Least, SizeStyle::Most, SizeStyle::Least, SizeStyle::Root];
    const OF_VERTICES: [SizeStyle; 6] =
        [SizeStyle::Most, SizeStyle::Most, SizeStyle::Most, SizeStyle::Root, SizeStyle::Most, SizeStyle::Most];
    let sizes = constraints.leading_sizes();
    for &size in sizes.iter().filter(|&&size| constraints.domains[size].role == VariableRole::Size) {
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
        } else if plan[size].size == SizeStyle::Most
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
